//! The camera, and all else that is constant over one picture.

mod bounds;
mod exposure;
mod frame;
mod framing;
mod guides;
mod roll;
mod solids;
mod uniforms;
mod viewpoint;

pub use exposure::Exposure;
pub(crate) use frame::bloom_sizes;
pub use frame::{CameraFrame, Finish};
pub(crate) use uniforms::Moment;
pub use viewpoint::{Lens, View, Viewpoint};
