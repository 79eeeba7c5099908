//! A sprite, packed into 24 bytes for memory and unpacked for shading. The twin of
//! `shaders/render/sprite.wgsl`.

use glam::{UVec2, Vec2, Vec2Swizzles};

use super::float16::*;
use crate::exact::math::{inverse_root, reciprocal};
use crate::layout::look::{BALL, EXTENSION, GLOW};
use crate::layout::sprite::*;

#[inline]
pub fn pack(sprite: &Sprite) -> PackedSprite {
    let mut axis_code = X_AXIS_CODE;
    if sprite.axis != Vec2::X {
        let diamond = sprite.axis.x * reciprocal(sprite.axis.x.abs() + sprite.axis.y.abs());
        axis_code = ((diamond + 1.0) * HALF_AXIS_CODE as f32 + 0.5) as u32
            | u32::from(sprite.axis.y < 0.0) << 19;
    }
    PackedSprite {
        center: sprite.center,
        half: encode_float16x2(sprite.half),
        style: axis_code | sprite.shape.min(EXTENSION) << 20,
        color: if sprite.shape >= EXTENSION {
            UVec2::X * sprite.shape
        } else {
            encode_float16x4(sprite.color)
        },
    }
}

#[inline]
pub fn unpack(&PackedSprite { center, half, style, color }: &PackedSprite) -> Sprite {
    let mut axis = Vec2::X;
    if style & 0xfffff != X_AXIS_CODE {
        let x = (style & 0x7ffff) as f32 * (1.0 / HALF_AXIS_CODE as f32) - 1.0;
        let y = if style & 0x80000 != 0 { x.abs() - 1.0 } else { 1.0 - x.abs() };
        axis = Vec2::new(x, y) * inverse_root(x * x + y * y);
    }
    Sprite {
        color: decode_float16x4(color),
        center,
        half: decode_float16x2(half),
        axis,
        shape: if style >> 20 == EXTENSION { color.x } else { style >> 20 },
    }
}

/// Half its size, with the half footprint over which a hard edge is antialiased.
#[inline]
fn outline(sprite: &Sprite) -> Vec2 {
    let margin = if sprite.axis.y == 0.0 { 0.5 } else { TURNED_MARGIN };
    sprite.half + if sprite.shape == GLOW { 0.0 } else { margin }
}

/// The first and the last pixel that it can touch. The first is past the last if there is none.
#[inline]
pub fn pixel_bounds(sprite: &Sprite, size: Vec2) -> (Vec2, Vec2) {
    let (half, axis) = (outline(sprite), sprite.axis.abs());
    let reach = match sprite.shape <= BALL {
        true => axis * (half.x - half.y) + half.y,
        false => axis * half.x + axis.yx() * half.y,
    };
    (
        (sprite.center - reach + 0.5).floor().max(Vec2::ZERO),
        (sprite.center + reach - 0.5).floor().min(size - 1.0),
    )
}
