//! The premultiplied colour that a sprite gives one pixel. The twin of `shaders/render/shade.wgsl`.
//!
//! Glow, disc, ball and square are formulas here. Every other sprite shape is an image in the atlas,
//! drawn by `src/texture/sprite_shapes.rs`, and a new one goes there.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::image::image_color;
use crate::layout::look::{BALL, DISC, GLOW, SQUARE};
use crate::layout::sprite::Sprite;
use crate::texture::Atlas;

/// The side of the square, along the sprite's axes, that stands for a pixel. With it a turned edge
/// covers whole rows or columns of pixels, and so keeps its light as it moves.
fn footprint_of(sprite: &Sprite) -> f32 {
    sprite.axis.abs().max_element().recip()
}

/// The share of a pixel that a rectangle covers, so that its light is the same wherever it is.
pub fn box_coverage(distance: Vec2, half: Vec2, footprint: f32) -> f32 {
    let density = footprint.recip();
    let shares = ((half - distance.abs()) * density + 0.5).max(Vec2::ZERO);
    shares.min((2.0 * density * half).min(Vec2::ONE)).element_product()
}

/// A glossy sphere, lit from the upper left.
pub fn shade_ball(color: Vec4, place: Vec2) -> Vec4 {
    let normal = place.extend((1.0 - place.length_squared()).max(0.0).sqrt());
    let diffuse = normal.dot(Vec3::new(-0.42, -0.56, 0.714)).max(0.0);
    let gloss = (normal.dot(Vec3::new(-0.227, -0.302, 0.926)) * 14.0 - 13.0).max(0.0);
    let gloss = gloss * gloss * gloss * 0.6 * color.xyz().max_element();
    (color.xyz() * (0.07 + 0.93 * diffuse) + gloss).extend(color.w)
}

#[inline(always)]
pub fn shade(sprite: &Sprite, pixel: Vec2, atlas: &Atlas) -> Vec4 {
    let offset = pixel - sprite.center;
    let local = Vec2::new(offset.dot(sprite.axis), sprite.axis.perp_dot(offset));
    let inverse_width = sprite.half.y.recip();
    let disc = || (sprite.half.x + 0.5 - local.length()).clamp(0.0, 1.0);
    match sprite.shape {
        GLOW => {
            let along = (local.x.abs() - (sprite.half.x - sprite.half.y)).max(0.0) * inverse_width;
            let across = local.y * inverse_width;
            let level = (1.0 - across * across - along * along).max(0.0);
            sprite.color * (level * level * level)
        }
        DISC => sprite.color * disc(),
        BALL => shade_ball(sprite.color, local * inverse_width) * disc(),
        shape => {
            let weight = box_coverage(local, sprite.half, footprint_of(sprite));
            if shape == SQUARE || weight == 0.0 {
                return sprite.color * weight;
            }
            sprite.color * image_color(atlas, sprite, local, footprint_of(sprite)) * weight
        }
    }
}
