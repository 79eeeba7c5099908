//! How each kind looks: the tables that projection reads.

use glam::{UVec2, Vec2, Vec3, Vec4};

crate::layout::shared! {
    constants {
        /// `Look::shape`. From `TEXTURE` up, it counts the cells of the atlas.
        GLOW: u32 = 0;
        DISC: u32 = 1;
        BALL: u32 = 2;
        SQUARE: u32 = 3;
        TEXTURE: u32 = 4;
        /// From this up, a sprite's shape counts the extensions.
        EXTENSION: u32 = 4095;

        /// `Look::traits`.
        ALONG_VELOCITY: u32 = 1;
        IN_WORLD: u32 = 2;
        /// A sprite cannot hold it, so it is drawn as a card.
        AS_CARD: u32 = 4;
        RANDOM_START: u32 = 8;
        CROSSFADE: u32 = 16;
        /// The least radius of a glow, in pixels. At this radius the first zero of its spectrum
        /// falls on the pixel grid, so its light varies by under 1% as it crosses a pixel.
        GLOW_RADIUS: f32 = 1.76;
        /// A sprite of less than this half size, in pixels, is not turned. Its turn would not show,
        /// and only an upright one has exactly the same light wherever it is.
        MIN_TURNED_HALF: f32 = 1.0;
        /// The mean shade of a ball.
        BALL_MEAN: f32 = 0.55;
    }

    /// How a kind looks. A range is its least value and its width; angles are in turns.
    struct Look {
        size: Vec2,
        first_color: u32,
        colors: u32,
        /// In steps, as the simulation has them.
        lifetime: Vec2,
        delay: Vec2,
        first_key: u32,
        shape: u32,
        /// One if it covers what is behind it, zero if it only adds light.
        cover: f32,
        opacity: f32,
        intensity: f32,
        streak: f32,
        lit: f32,
        /// Height over width.
        aspect: f32,
        rotation: Vec2,
        spin: Vec2,
        spin_drag: f32,
        /// Turns for each second of steering.
        turn: f32,
        twinkle: f32,
        twinkle_rate: f32,
        strobe: Vec2,
        duty: f32,
        /// Zero plays the frames once over its life.
        fps: f32,
        frames: u32,
        mortal: u32,
        /// As in `Tint`.
        color_bits: u32,
        /// How many layers of itself a particle stands for, at a density other than one.
        layers: f32,
        /// The greatest alpha of its image.
        image_alpha: f32,
        /// Those of its kind.
        flags: u32,
        /// Width over height in place of `aspect`, unless it is zero.
        ratio: Vec2,
        orientation: Vec3,
        traits: u32,
        orientation_width: Vec3,
        /// The first key of its curves over speed, or `NONE`.
        speed_key: u32,
        tumble: Vec3,
        /// The speed of the last of those.
        top_speed: f32,
        tumble_width: Vec3,
        /// The row of its mesh, or `NONE`.
        mesh: u32,
        roll: Vec2,
        /// How far that mesh reaches from its origin.
        mesh_radius: f32,
        /// Those of its ribbon, the first key of its curves over length, and that length in steps.
        knots: u32,
        length_key: u32,
        ribbon_steps: f32,
        padding: UVec2,
    }

    /// A corner of a kind's curves over life, speed or length. The last key is past the end.
    struct Key {
        /// Premultiplied, so that the colour of a clear key does not show.
        color: Vec4,
        at: f32,
        opacity: f32,
        size: f32,
        intensity: f32,
        /// One over the distance to the next key.
        steepness: f32,
        padding_x: u32,
        padding: UVec2,
    }
}
