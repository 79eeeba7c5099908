//! A sprite, as it is shaded and as it is stored.

use glam::{UVec2, Vec2, Vec4};

crate::layout::shared! {
    constants {
        /// The ends of the range of a packed number: 2^-40, and just under 2^24.
        MIN_FLOAT16: f32 = 1.0 / 1_099_511_627_776.0;
        MAX_FLOAT16: f32 = 16_700_000.0;
        /// An axis is scaled onto the diamond |x| + |y| = 1, and its code is (x + 1) times this.
        HALF_AXIS_CODE: u32 = (1 << 18) - 1;
        /// The code of the axis (1, 0).
        X_AXIS_CODE: u32 = 2 * HALF_AXIS_CODE;
        /// Half of the widest footprint of a pixel, which is that of a sprite at 45 degrees.
        TURNED_MARGIN: f32 = std::f32::consts::FRAC_1_SQRT_2;

        /// `Extension::style`, above the sprite shape: it is a segment of a ribbon, and not a card.
        SEGMENT: u32 = 1 << 12;
        /// The ribbon ends at the segment's head, or its tail, so that edge is antialiased.
        HEAD_END: u32 = 1 << 13;
        TAIL_END: u32 = 1 << 14;
        /// The most segments on each side that one can share pixels with.
        MAX_RIVALS: u32 = 24;
    }

    struct PackedSprite {
        center: Vec2,
        half: u32,
        /// The axis code in 19 bits, the sign of its y, then the sprite shape.
        style: u32,
        /// For one with an extension, its whole shape.
        color: UVec2,
    }

    /// The rest of a card or of a ribbon's segment, whose sprite is only a rectangle round it.
    struct Extension {
        /// For a card, the rows that take a pixel to its (u, v, 1) over w, and in `w` the depth that
        /// each of those adds. For a segment, each has the head and then the tail: their pixels; the
        /// normals of the lines that cut it there, or zero; and their half widths, and then how far
        /// along the ribbon they are.
        first: Vec4,
        second: Vec4,
        third: Vec4,
        /// Those of a segment's head and tail. A card has the first.
        head_color: UVec2,
        tail_color: UVec2,
        depths: Vec2,
        style: u32,
        /// A card's next cell and, in the high half, its share; or how many rivals a segment has before
        /// it and, in the high half, after it.
        more: u32,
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
    pub shape: u32,
}
