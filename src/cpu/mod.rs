//! The CPU reference: the simulation and the picture in plain Rust, parallel with rayon.
//!
//! A file under `common`, `sim` or `render` is the twin of the shader with the same path: a function
//! has the same name on both sides, so the two read side by side. The explanations are on this side.
//! Every float operation of the simulation is done in the same order in both, which is why they agree
//! to the bit.

mod common;
mod picture;
mod raster;
mod render;
mod sim;
mod simulation;
mod skipped;
mod trace;

pub(crate) use render::finish::to_srgb;
pub(crate) use render::float16::finite;
pub(crate) use render::sprite::pack;
pub(crate) use sim::knots::with_knots;
pub(crate) use sim::lifetime::is_alive;
pub use simulation::CpuSimulation;
pub(crate) use skipped::with_skipped;
pub(crate) use trace::Source;
