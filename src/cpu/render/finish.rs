//! The last pass: bloom, the backdrop, the tonemap and the encoding. The twin of
//! `shaders/render/finish.wgsl`.

use std::sync::LazyLock;

use glam::{U8Vec3, Vec3, Vec4, Vec4Swizzles};

use super::bloom::{bloom, for_each_pixel};
use super::float16::finite;
use super::scenery::scenery;
use crate::camera::CameraFrame;
use crate::exact::random::random;
use crate::layout::frame::{Backdrop, KNEE, PLAIN};
use crate::scene::{Background, Tonemap};
use crate::texture::Layers;

/// Rolls the brightest channel off towards one and scales the others with it, which keeps the hue.
/// Only light many times brighter than white pales to white.
fn filmic(light: Vec3) -> Vec3 {
    let peak = light.max_element();
    if peak <= KNEE {
        return light;
    }
    let shown = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    let excess = peak - shown;
    (light * (shown / peak))
        .lerp(Vec3::splat(shown), excess * excess / (excess * excess + 4.0 * excess + 60.0))
}

/// Pales `shown` by how far the `sharp` light, which has no bloom, is past the white point. So a star
/// is white in its middle, and its halo keeps the colour.
fn burn_out(backdrop: &Backdrop, shown: Vec3, sharp: Vec3) -> Vec3 {
    let cube = (sharp.max_element() * backdrop.whitening).min(1e3).powi(3);
    shown.lerp(Vec3::splat(shown.max_element()), cube / (cube + 1.0))
}

fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.0031308 { linear * 12.92 } else { 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055 }
}

/// Alpha is raised to the least that can carry the colour.
fn unpremultiply(color: Vec4) -> Vec4 {
    let alpha = color.max_element().min(1.0);
    (color.xyz() / alpha.max(1e-6)).extend(alpha)
}

/// Adds bloom and the backdrop to `pixels`, and applies the tonemap.
pub fn finish(pixels: &mut [Vec4], frame: &CameraFrame, backdrop: &Backdrop, photos: &Layers) {
    let [background, foreground] = photos.each_ref().map(Option::as_ref);
    let background = background.filter(|_| frame.finish.background == Background::Photo);
    let bloom = frame.finish.blurs().then(|| bloom(pixels, frame.view.size));
    for_each_pixel(pixels, frame.view.size.x, |color, pixel| {
        let light = finite(*color);
        let (mut glow, mut behind) = (light.xyz(), backdrop.color);
        if let Some(bloom) = &bloom {
            glow += bloom.sample(0.5 * pixel).xyz() * (backdrop.bloom * backdrop.level_weight);
        }
        if backdrop.scenery != PLAIN {
            let (color, mirrored) = scenery(backdrop, bloom.as_ref(), pixel);
            (behind, glow) = (color.extend(1.0), glow + mirrored * (1.0 - light.w).clamp(0.0, 1.0));
        }
        if let Some(background) = background {
            behind = background.at(pixel.x as u32, pixel.y as u32).with_w(1.0);
        }
        glow *= backdrop.exposure;
        if frame.finish.tonemap == Tonemap::Filmic {
            glow = burn_out(backdrop, filmic(glow), light.xyz());
        }
        *color = glow.extend(light.w) + behind * (1.0 - light.w).clamp(0.0, 1.0);
        if backdrop.scenery != PLAIN {
            // About one step of sRGB, which hides the banding of a dark gradient.
            let dither = random(pixel.x as u32 + ((pixel.y as u32) << 16), 0) - 0.5;
            *color =
                (*color + dither * (color.sqrt() * 0.008 + 0.0001)).max(Vec4::ZERO).with_w(color.w);
        }
        if let Some(foreground) = foreground {
            let near = foreground.at(pixel.x as u32, pixel.y as u32);
            *color = near + *color * (1.0 - near.w);
        }
    });
}

// Only on the CPU.

/// A premultiplied colour as sRGB with straight alpha. Viewers, browsers and ffmpeg multiply the
/// encoded values by alpha, so it is encoded first and divided after.
#[inline]
pub fn to_srgb(color: Vec4) -> [u8; 4] {
    const STEPS: f32 = 65_535.0;
    static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
        (0..=u16::MAX)
            .map(|step| (encode_srgb(f32::from(step) / STEPS) * 255.0 + 0.5) as u8)
            .collect()
    });
    let [red, green, blue] =
        (color.xyz() * STEPS + 0.5).as_u16vec3().to_array().map(|step| ENCODED[usize::from(step)]);
    if color.w >= 1.0 {
        return [red, green, blue, 255];
    }
    let on_black = (U8Vec3::new(red, green, blue).as_vec3() / 255.0).extend(color.w);
    (unpremultiply(on_black) * 255.0 + 0.5).as_u8vec4().into()
}
