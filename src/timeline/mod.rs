//! What runs on the CPU beside a simulation: its clock, the births that each step asks for, the
//! user's input and commands, and the counts and events that come back.
//!
//! Whatever is constant over a step is computed here, once, so the backends cannot disagree on it.

mod births;
mod colliders;
mod commands;
mod counts;
mod director;
mod driven;
mod effects;
mod emitters;
mod events;
mod handles;
mod input;
mod preview;
mod retune;
mod seek;

pub use counts::{Births, Counts};
pub use director::Director;
pub use effects::Firing;
pub use events::{Event, Events};
pub use handles::Handle;
pub use input::Input;
