//! The twins of `shaders/render`.

pub mod appearance;
mod bloom;
mod card;
pub mod finish;
pub mod float16;
mod image;
pub mod instance;
mod orientation;
pub mod project;
pub mod ribbon;
mod scenery;
pub mod shade;
pub mod solid;
pub mod spot;
pub mod sprite;
mod streak;
mod view;
