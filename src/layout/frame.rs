//! The uniforms of one frame.

use glam::{Vec2, Vec3, Vec4};

crate::layout::shared! {
    constants {
        MAX_LIGHTS: u32 = 16;
        /// Nothing nearer than this is drawn.
        NEAR: f32 = 1e-9;
        /// A streak is clipped at this share of its far end's depth, which rounding cannot cross.
        STREAK_NEAR: f32 = 1e-4;
        /// The depth key of a particle that is not drawn.
        HIDDEN: u32 = u32::MAX;
        /// A depth key is this less the bits of the depth.
        MAX_DEPTH_KEY: u32 = f32::INFINITY.to_bits();
        /// The largest half size of a sprite, in pixels.
        MAX_HALF_SIZE: f32 = 60_000.0;
        /// A disc of a smaller radius is drawn as the square of its area, which keeps its light.
        MIN_DISC_RADIUS: f32 = 1.5;
        /// Light is scaled down to this before bloom, so that the sum of its levels fits a half float.
        MAX_BLOOM_INPUT: f32 = 4096.0;
        /// Light is clamped to this, which with its bloom still fits a half float.
        MAX_STORED: f32 = 60_000.0;
        /// The filmic tonemap leaves light below this as it is.
        KNEE: f32 = 0.5;

        /// `Backdrop::scenery`.
        PLAIN: u32 = 0;
        SKY: u32 = 1;
        LAND: u32 = 2;
        WATER: u32 = 3;
    }

    struct Light {
        position: Vec3,
        /// One over its radius squared.
        falloff: f32,
        color: Vec3,
        padding: u32,
    }

    /// What projecting needs. Each row takes a particle's position, with a one appended.
    struct FrameUniforms {
        /// The rows that give a pixel's coordinates once divided by that of `w_row`.
        x_row: Vec4,
        y_row: Vec4,
        w_row: Vec4,
        depth_row: Vec4,
        size: Vec2,
        /// The depth at which fading ends, and one over the length of the fade.
        fade: Vec2,
        /// Pixels for each unit of size where w is one.
        scale: f32,
        now: u32,
        /// How long before `now` the picture is, in steps.
        lag: f32,
        dt: f32,
        /// Zero, which the shader compiler cannot know.
        zero: u32,
        steering: f32,
        /// The sprites of guides, which come before those of particles.
        guides: u32,
        light_count: u32,
        /// From a depth buffer's value v to a depth: (x v + y) / (z v + w).
        unproject: Vec4,
        /// One over the depth over which sprites fade into what the depth buffer holds.
        hardness: f32,
        /// The slots of the simulation that are in use. The GPU fills this in.
        slots: u32,
        /// Seconds by which to carry particles back, for a picture before the end of the last step.
        rewind: f32,
        /// The seconds of an exposure that this frame stands for, or zero.
        shutter: f32,
        /// The solids' depth buffer holds (x d + y) / (z d + w) at a depth d.
        solid_depth: Vec4,
        /// Towards the light on solids, and the way that is up.
        sun: Vec3,
        /// The side of the square of samples that solids take in a pixel.
        samples: u32,
        up: Vec3,
        /// The instances of colliders, which come before those of particles.
        colliders: u32,
        /// Minus one if the view is a mirror image, which turns faces inside out.
        handedness: f32,
        padding: u32,
        /// From the solids' samples to clip space.
        clip_scale: Vec2,
        lights: [Light; MAX_LIGHTS as usize],
    }

    /// What finishing needs.
    struct Backdrop {
        /// Premultiplied.
        color: Vec4,
        /// The direction of view through the top left corner, and its change for each pixel.
        ray: Vec3,
        exposure: f32,
        ray_x: Vec3,
        bloom: f32,
        ray_y: Vec3,
        /// One over the number of levels that bloom sums.
        level_weight: f32,
        size: Vec2,
        /// The row that the water mirrors the picture about.
        shore: f32,
        /// The phase of the ripples, in turns.
        ripple: f32,
        scenery: u32,
        /// One over the white point, or zero.
        whitening: f32,
        /// What a slice of an exposure is multiplied by, and the sum of those before it.
        weights: Vec2,
        /// The light of the bursts on the ground at the left, the middle and the right of the picture.
        left_light: Vec4,
        middle_light: Vec4,
        right_light: Vec4,
    }
}

/// The key that puts a `depth` in painter's order.
pub(crate) fn depth_key(depth: f32) -> u32 {
    MAX_DEPTH_KEY - depth.to_bits()
}
