//! The limits on a scene. Past one it is refused at once.

/// Bytes in a scene file.
pub const FILE_BYTES: u64 = 8 << 20;
/// Bytes in a cue sheet.
pub const SHEET_BYTES: u64 = 64 << 20;
/// Words, numbers and signs in a description.
pub const WORDS: usize = 2_000;
/// Parts in one effect.
pub const PARTS: usize = 1_024;
/// Files that a scene includes.
pub const INCLUDES: usize = 256;
/// Kinds, counting those of each different shell.
pub const KINDS: usize = 65_535;
/// Shells that differ in more than time and place.
pub const EFFECTS: usize = 10_000;
/// Shots in a show.
pub const CUES: usize = 250_000;
/// Emitters of effects that were fired while running, and still have births to come.
pub const FIRED: usize = 4_096;
/// Effects that have a handle and are still playing.
pub const HANDLES: usize = 1 << crate::layout::sim::FIRING_BITS;
/// Particles in one burst of an effect that has a handle. More would share their ids.
pub const HANDLED_BURST: u64 = 1 << (u32::BITS - crate::layout::sim::FIRING_BITS);
/// Bursts, and segments of paths with births on them, in one step. They fill 64 MiB of a table.
pub const BATCHES: usize = 1 << 20;
/// Emitters, forces, colliders, controls or keys in one list.
pub const LIST: usize = 100_000;
/// Forces or colliders that one particle meets.
pub const FIELDS: usize = 4_096;
/// Custom forces.
pub const CUSTOM_FORCES: usize = 64;
/// Spawns of one kind.
pub const SPAWNS: usize = 32;
/// Generations of children, and links of `extends`.
pub const NESTING: usize = 64;
/// Children of one spawn at one instant, or in one step.
pub const CHILDREN: u64 = 1 << 21;
/// Births of one emitter at one instant, or in one second.
pub const BIRTHS: f64 = 1e10;
/// Any time, in seconds.
pub const SECONDS: f64 = 2e6;
/// Steps a second.
pub const STEP_RATE: f64 = 1000.0;
/// Any length, speed or acceleration.
pub const LENGTH: f32 = 1e9;
/// Particles on either backend; a device may hold fewer.
pub const CAPACITY: u64 = 1 << 28;
/// Pixels along a texture's side.
pub const TEXTURE_SIDE: u32 = 8192;
/// Pixels of all textures together.
pub const TEXELS: u64 = 1 << 28;
/// Frames of all textures together. Built-in sprite shapes do not count.
pub const FRAMES: u32 = 256;
/// Pixels along a picture's side.
pub const PICTURE_SIDE: u32 = 8192;
/// Pixels of a background or a foreground.
pub const PHOTO_PIXELS: u64 = 1 << 27;
/// Seconds of one exposure.
pub const SHUTTER: f64 = 600.0;
/// Seconds of one sound.
pub const SOUND: f64 = 21_600.0;
/// Bytes in a mesh's file, in one of its buffers, or in a font.
pub const MESH_BYTES: u64 = 128 << 20;
/// Triangles in one mesh, in all mesh colliders together, and in all that is drawn as a mesh.
pub const TRIANGLES: usize = 1_000_000;
/// Different meshes that are drawn.
pub const MESHES: usize = 250;
/// Triangles and pixels of all the shapes of emitters and spawns together.
pub const FACETS: usize = 1 << 22;
/// Letters in a text shape.
pub const LETTERS: usize = 1_000;
/// Segments of a ribbon.
pub const SEGMENTS: u32 = 1_024;
/// Seconds of `start_time`.
pub const START_TIME: f64 = 3_600.0;
