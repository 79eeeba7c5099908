//! A sprite, packed into 24 bytes for memory and unpacked for shading. The twin of
//! `shaders/render/sprite.wgsl` and `short.wgsl`.
//!
//! Colours and sizes are 16-bit floats with no sign and six bits of exponent. A half float would
//! round the light of a far spark to nothing, and drivers round half floats differently.

use glam::{UVec2, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::look::{BALL, GLOW};
use crate::exact::math::{inverse_root, reciprocal};

crate::layout::shared! {
    constants {
        /// The ends of the range of a packed number: 2^-40, and just under 2^24.
        FAINTEST: f32 = 1.0 / 1_099_511_627_776.0;
        BRIGHTEST: f32 = 16_700_000.0;
        HALF_HEADING: u32 = (1 << 18) - 1;
        /// The heading of a sprite whose axis is x.
        LEVEL: u32 = 2 * HALF_HEADING;
    }

    struct Packed {
        center: Vec2,
        half: u32,
        /// The axis, as a point on a diamond, in 20 bits; then the figure.
        style: u32,
        color: UVec2,
    }
}

/// A particle in the picture, in pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Sprite {
    /// Premultiplied; an additive sprite has no alpha.
    pub color: Vec4,
    pub center: Vec2,
    /// Half its size along and across its axis.
    pub half: Vec2,
    pub axis: Vec2,
    pub figure: u32,
}

fn shrink2(pair: Vec2) -> u32 {
    let shrink = |value: f32| {
        (value.clamp(FAINTEST, BRIGHTEST).to_bits() - FAINTEST.to_bits() + 0x1000) >> 13
    };
    shrink(pair.x) | shrink(pair.y) << 16
}

fn expand2(bits: u32) -> Vec2 {
    [bits & 0xffff, bits >> 16].map(|part| f32::from_bits((part << 13) + FAINTEST.to_bits())).into()
}

impl Sprite {
    #[inline]
    pub fn pack(&self) -> Packed {
        let mut heading = LEVEL;
        if self.axis != Vec2::X {
            let diamond = self.axis.x * reciprocal(self.axis.x.abs() + self.axis.y.abs());
            heading = ((diamond + 1.0) * HALF_HEADING as f32 + 0.5) as u32
                | u32::from(self.axis.y < 0.0) << 19;
        }
        Packed {
            center: self.center,
            half: shrink2(self.half),
            style: heading | self.figure << 20,
            color: UVec2::new(shrink2(self.color.xy()), shrink2(self.color.zw())),
        }
    }

    /// The first and the last pixel that it can touch. The first is past the last if there is none.
    #[inline]
    pub fn pixels(&self, size: Vec2) -> (Vec2, Vec2) {
        let half = self.half + if self.figure == GLOW { 0.0 } else { 0.5 };
        let axis = self.axis.abs();
        let round = self.figure <= BALL;
        let reach = if round {
            axis * (half.x - half.y) + half.y
        } else {
            axis * half.x + axis.yx() * half.y
        };
        (
            (self.center - reach + 0.5).floor().max(Vec2::ZERO),
            (self.center + reach - 0.5).floor().min(size - 1.0),
        )
    }
}

impl Packed {
    #[inline]
    pub fn unpack(&self) -> Sprite {
        let Self { center, half, style, color } = *self;
        let mut axis = Vec2::X;
        if style & 0xfffff != LEVEL {
            let x = (style & 0x7ffff) as f32 * (1.0 / HALF_HEADING as f32) - 1.0;
            let y = if style & 0x80000 != 0 { x.abs() - 1.0 } else { 1.0 - x.abs() };
            axis = Vec2::new(x, y) * inverse_root(x * x + y * y);
        }
        let color = Vec4::from((expand2(color.x), expand2(color.y)));
        Sprite { color, center, half: expand2(half), axis, figure: style >> 20 }
    }
}
