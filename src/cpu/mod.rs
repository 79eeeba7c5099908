//! The CPU reference: the simulation and the picture in plain Rust, parallel with rayon.
//!
//! Each file has a shader of the same name, with the same functions and variables, so the two read
//! side by side. The explanations are on this side. Every float operation of the simulation is done
//! in the same order in both, which is why they agree to the bit.

mod birth;
mod bloom;
mod clock;
mod collide;
mod fate;
mod finish;
mod forces;
mod glide;
mod paint;
mod project;
mod scenery;
mod shade;
mod skipped;
mod solids;
mod state;
mod step;
mod travel;

pub(crate) use fate::is_alive;
pub(crate) use finish::to_srgb;
pub(crate) use skipped::with_skipped;
pub use step::CpuSimulation;
