//! From a particle to a card: a flat sprite in true perspective. The twin of `shaders/render/card.wgsl`.
//!
//! The point (u, v) of a card, each from -1 to 1, is seen at `center + u across + v down`. That is a
//! homography, so its inverse takes a pixel back to the card, even one that passes behind the eye.

use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::appearance::Appearance;
use super::float16::encode_float16x4;
use super::orientation::{height_share, orientation_of, picture_axis};
use super::view::{displaced, homogeneous};
use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::frame::*;
use crate::layout::look::*;
use crate::layout::sprite::{Extension, MIN_FLOAT16, Sprite};

/// Each is a pixel's x and y times w, then w, then the depth.
pub struct Card {
    center: Vec4,
    across: Vec4,
    down: Vec4,
}

pub fn card_of(frame: &FrameUniforms, look: &Look, particle: &Particle, seen: &Appearance) -> Card {
    let center = homogeneous(frame, seen.position);
    let half = 0.5 * seen.size * Vec2::new(1.0, height_share(look, particle.id));
    if look.traits & IN_WORLD != 0 {
        let turn = orientation_of(frame, look, particle, seen);
        let across = displaced(frame, quaternion_rotate3(turn, Vec3::new(half.x, 0.0, 0.0)));
        let down = displaced(frame, quaternion_rotate3(turn, Vec3::new(0.0, -half.y, 0.0)));
        return Card { center, across, down };
    }
    let axis =
        picture_axis(frame, look, particle, seen.seconds, center.xy() * reciprocal(center.z))
            * frame.scale;
    Card {
        center,
        across: (axis * half.x, Vec2::ZERO).into(),
        down: (axis.perp() * half.y, Vec2::ZERO).into(),
    }
}

/// How far `way` moves the pixel of the card's centre, at first.
fn seen_as(card: &Card, way: Vec4) -> Vec2 {
    let inverse_w = reciprocal(card.center.z);
    (way.xy() - card.center.xy() * inverse_w * way.z) * inverse_w
}

/// For a card too small for its shape to show, half the side of the square of its area. Else -1.
pub fn speck_radius(card: &Card) -> f32 {
    let (across, down) = (seen_as(card, card.across), seen_as(card, card.down));
    let small = across.abs().max(down.abs()).max_element() < 0.5 && card.center.w > NEAR;
    if small { root((across.x * down.y - across.y * down.x).abs()) } else { -1.0 }
}

/// A rectangle that holds the card: the whole picture if it reaches far outside that.
fn rectangle_round(frame: &FrameUniforms, card: &Card, margin: f32) -> Sprite {
    let (across, down) = (seen_as(card, card.across), seen_as(card, card.down));
    let longer = if down.abs().max_element() > across.abs().max_element() { down } else { across };
    let axis =
        unit_or(longer.clamp(Vec2::splat(-1e9), Vec2::splat(1e9)).extend(0.0), Vec3::X).truncate();
    let (mut low, mut high, mut bounded) = (Vec2::splat(1e9), Vec2::splat(-1e9), true);
    for [u, v] in [[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]] {
        let corner = card.center + card.across * u + card.down * v;
        bounded &= corner.w > NEAR && corner.xy().abs().max_element() < 30_000.0 * corner.z;
        let pixel = corner.xy() * reciprocal(corner.z.max(1e-12));
        let local =
            Vec2::new(pixel.x * axis.x + pixel.y * axis.y, pixel.y * axis.x - pixel.x * axis.y);
        (low, high) = (low.min(local), high.max(local));
    }
    let whole = Sprite {
        center: 0.5 * frame.size,
        half: frame.size,
        axis: Vec2::X,
        shape: EXTENSION,
        color: Vec4::ZERO,
    };
    let middle = 0.5 * (low + high);
    let center = axis * middle.x + axis.perp() * middle.y;
    if bounded {
        Sprite { center, half: 0.501 * (high - low) + margin, axis, ..whole }
    } else {
        whole
    }
}

/// The rectangle round `card` and its depth, unless it is dark, edge on or behind the eye.
pub fn project_card(
    frame: &FrameUniforms,
    look: &Look,
    card: &Card,
    (cell, next_cell, share): (u32, u32, f32),
    color: Vec4,
    extension: &mut Extension,
) -> Option<(Sprite, f32)> {
    let sprite = rectangle_round(frame, card, if look.shape == GLOW { GLOW_RADIUS } else { 0.25 });
    let scale = reciprocal(card.center.z.abs() + card.across.z.abs() + card.down.z.abs());
    let [center, across, down] = [card.center, card.across, card.down]
        .map(|it| (it.xy() - sprite.center * it.z).extend(it.z) * scale);
    let third = cross3(across, down);
    let area = dot3(center, third);
    let inverse = reciprocal(area.abs()) * if area < 0.0 { -1.0 } else { 1.0 };
    let blend = if look.traits & CROSSFADE != 0 { (share * 65_535.0) as u32 } else { 0 };
    *extension = Extension {
        first: (cross3(down, center) * inverse).extend(card.across.w),
        second: (cross3(center, across) * inverse).extend(card.down.w),
        third: (third * inverse).extend(card.center.w),
        head_color: encode_float16x4(color),
        tail_color: UVec2::ZERO,
        depths: Vec2::ZERO,
        style: cell,
        more: next_cell | blend << 16,
    };
    let farthest = card.center.w + card.across.w.abs() + card.down.w.abs();
    let shows = color.cmpgt(Vec4::splat(MIN_FLOAT16)).any() && area.abs() > 1e-6 && farthest > NEAR;
    shows.then_some((sprite, card.center.w.max(2.0 * NEAR)))
}
