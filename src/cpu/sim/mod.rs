//! The twins of `shaders/sim`.

mod advance;
pub mod classify;
mod collide;
pub mod colliders;
mod depenetrate;
mod emit;
mod facets;
mod firing;
mod forces;
mod inherit;
pub mod knots;
pub mod lifetime;
mod mesh;
mod motion;
mod movement;
mod placed;
pub mod spawn;
pub mod state;
mod substeps;
mod supports;

/// Particles that one task takes.
pub const CHUNK: usize = 4096;

/// `all` cut into consecutive slices of these `lengths`.
pub fn split_into<T>(mut all: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map_while(|length| all.split_off_mut(..length)).collect()
}
