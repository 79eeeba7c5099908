//! Textures and drawn figures as square layers of one size, each with all its mip levels.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};
use image::Rgba32FImage;
use image::imageops::{self, FilterType};

use crate::Result;
use crate::exact::random::{descend, random};
use crate::scene::{Color, Figure, SceneError, Sprite, Texture, limits};

/// The texels of all layers together are kept within this.
const MOST_TEXELS: u32 = 1 << 23;
/// The side at which built-in figures are drawn, unless a texture asks for more.
const FIGURE_SIDE: u32 = 256;

#[derive(Debug, Default)]
pub(crate) struct Atlas {
    /// A power of two.
    pub side: u32,
    pub layers: u32,
    /// For each mip level, the rows of all layers, in linear light and premultiplied.
    pub levels: Vec<Vec<Vec4>>,
}

/// Where a sprite is in the atlas.
pub(super) struct Entry {
    pub first_layer: u32,
    pub frames: u32,
    pub aspect: f32,
    pub fps: f32,
}

impl Atlas {
    pub(super) fn new<'a>(sprites: impl Iterator<Item = &'a Sprite>) -> Result<(Self, Vec<Entry>)> {
        let (mut frames, mut entries) = (Vec::new(), Vec::new());
        for sprite in sprites {
            let (own, fps) = match sprite {
                Sprite::Texture(texture) => (read(texture)?, texture.fps.unwrap_or(0) as f32),
                Sprite::Figure(figure) => (vec![paint(*figure)], 0.0),
            };
            let aspect = own[0].height() as f32 / own[0].width() as f32;
            entries.push(Entry {
                first_layer: frames.len() as u32,
                frames: own.len() as u32,
                aspect,
                fps,
            });
            frames.extend(own);
            if frames.len() > limits::FRAMES as usize {
                return Err(SceneError::new(format!(
                    "the limit is {} frames of texture",
                    limits::FRAMES
                ))
                .into());
            }
        }
        let layers = frames.len() as u32;
        // Small pictures are enlarged, so that their texels keep crisp edges.
        let widest =
            frames.iter().map(|frame| frame.width().max(frame.height()).max(64)).max().unwrap_or(1);
        let side =
            widest.next_power_of_two().min(1 << (MOST_TEXELS / layers.max(1)).isqrt().ilog2());
        let fit = |frame: &Rgba32FImage| {
            let blocky = frame.width().max(frame.height()) * 4 <= side;
            let filter = if blocky { FilterType::Nearest } else { FilterType::Triangle };
            imageops::resize(frame, side, side, filter)
                .pixels()
                .map(|texel| Vec4::from(texel.0))
                .collect::<Vec<Vec4>>()
        };
        let mut levels: Vec<Vec<Vec4>> = vec![frames.iter().flat_map(fit).collect()];
        for level in 1..=side.ilog2() as usize {
            let (finer, width) = (&levels[level - 1], side as usize >> level);
            let mean = |texel: usize| {
                let corner = texel / width * 4 * width + texel % width * 2;
                [0, 1, 2 * width, 2 * width + 1]
                    .map(|offset| finer[corner + offset])
                    .into_iter()
                    .sum::<Vec4>()
                    / 4.0
            };
            levels.push((0..finer.len() / 4).map(mean).collect());
        }
        Ok((Self { side, layers, levels }, entries))
    }
}

fn premultiplied(color: Vec4) -> [f32; 4] {
    (color.truncate() * color.w).extend(color.w).into()
}

/// The frames of a flipbook, row by row.
fn read(Texture { texture, columns, rows, .. }: &Texture) -> Result<Vec<Rgba32FImage>, SceneError> {
    let picture = image::ImageReader::open(texture)
        .and_then(image::ImageReader::with_guessed_format)
        .map_err(image::ImageError::from)
        .and_then(image::ImageReader::decode)
        .map_err(|error| SceneError::new(format!("cannot read {}: {error}", texture.display())))?;
    let (width, height) = (picture.width() / columns, picture.height() / rows);
    let frame = |index: u32| {
        let mut frame = picture
            .crop_imm(index % columns * width, index / columns * height, width, height)
            .into_rgba32f();
        frame.pixels_mut().for_each(|texel| texel.0 = premultiplied(Color::from_srgb(texel.0).0));
        frame
    };
    Ok((0..columns * rows).map(frame).collect())
}

/// A built-in figure. It fills the square from -1 to 1, with y up.
fn paint(figure: Figure) -> Rgba32FImage {
    let star: Vec<[f32; 2]> = (0..10_u8)
        .map(|corner| {
            Vec2::from_angle((f32::from(corner) / 10.0 + 0.25) * TAU)
                * [0.98, 0.42][usize::from(corner % 2)]
        })
        .map(Into::into)
        .collect();
    let arrow = [
        [0.98, 0.0],
        [0.1, 0.62],
        [0.1, 0.24],
        [-0.9, 0.24],
        [-0.9, -0.24],
        [0.1, -0.24],
        [0.1, -0.62],
    ];
    let ship = [[0.98, 0.0], [-0.7, 0.66], [-0.3, 0.0], [-0.7, -0.66]];
    let texel = 2.0 / FIGURE_SIDE as f32;
    let edge = |depth: f32| (depth / texel + 0.5).clamp(0.0, 1.0);
    Rgba32FImage::from_fn(FIGURE_SIDE, FIGURE_SIDE, |x, y| {
        let point = Vec2::new((x as f32 + 0.5) * texel - 1.0, 1.0 - (y as f32 + 0.5) * texel);
        let color = match figure {
            Figure::Ring => Vec3::ONE.extend(edge(0.09 - (point.length() - 0.9).abs())),
            Figure::Star => Vec3::ONE.extend(edge(depth_inside(&star, point))),
            Figure::Arrow => Vec3::ONE.extend(edge(depth_inside(&arrow, point))),
            Figure::Ship => {
                Vec3::splat(0.55 + 0.45 * edge(point.y)).extend(edge(depth_inside(&ship, point)))
            }
            Figure::Smoke => {
                let billow: f32 =
                    [2.0, 4.3, 9.1].iter().map(|scale| (noise(point * *scale) - 0.5) / scale).sum();
                let body = (1.0 - point.length_squared()).max(0.0);
                Vec3::ONE.extend((body * body * (0.75 + 2.2 * billow)).clamp(0.0, 1.0))
            }
            _ => {
                let dark = ((point.x * 2.0).floor() + (point.y * 2.0).floor()) % 2.0 == 0.0;
                let ground =
                    if dark { Vec3::new(0.02, 0.12, 0.35) } else { Vec3::new(0.05, 0.3, 0.6) };
                let framed = ground.lerp(Vec3::ONE, edge(point.abs().max_element() - 0.94));
                let pointer = edge(0.7 * depth_inside(&arrow, Vec2::new(point.y, point.x) / 0.7));
                framed.lerp(Vec3::new(1.0, 0.55, 0.05), pointer).extend(1.0)
            }
        };
        image::Rgba(premultiplied(color))
    })
}

/// How far `point` is inside the polygon through `corners`; negative outside it.
fn depth_inside(corners: &[[f32; 2]], point: Vec2) -> f32 {
    let (mut nearest, mut sign) = (f32::MAX, -1.0);
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (offset, side) = (point - Vec2::from(*from), Vec2::from(*to) - Vec2::from(*from));
        nearest = nearest.min(
            offset.distance(side * (offset.dot(side) / side.length_squared()).clamp(0.0, 1.0)),
        );
        if (from[1] > point.y) != (to[1] > point.y) && offset.x < side.x * offset.y / side.y {
            sign = -sign;
        }
    }
    sign * nearest
}

/// Smooth noise from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let (cell, within) = ((point + 64.0).floor().as_uvec2(), (point + 64.0).fract());
    let share = within * within * (3.0 - 2.0 * within);
    let corner = |x: u32, y: u32| random(descend(cell.x + x, cell.y + y), 0);
    let row = |y: u32| corner(0, y) + (corner(1, y) - corner(0, y)) * share.x;
    row(0) + (row(1) - row(0)) * share.y
}
