//! What Starshell does, a module for each behaviour. One binary keeps linking quick.

mod assets;
#[cfg(feature = "command")]
mod bench;
mod between_steps;
mod births;
mod bounds;
mod capacity;
mod colliders;
mod colour;
#[cfg(feature = "command")]
mod command;
mod contacts;
mod controls;
mod counts;
mod cues;
mod defaults;
mod descriptions;
mod drawing;
mod driving;
mod embedding;
mod emitters;
mod explaining;
#[cfg(feature = "command")]
mod exports;
mod exposures;
#[cfg(all(feature = "command", unix))]
mod faults;
mod fields;
mod handles;
mod input;
mod layers;
mod manual;
mod mesh_files;
mod meshes;
mod motion;
mod oriented;
mod overlay;
mod parity;
mod parts;
mod paths;
mod picture;
mod pins;
#[cfg(feature = "command")]
mod previews;
mod random_scenes;
mod retuning;
mod ribbons;
mod seeking;
mod sheets;
mod shows;
mod sort;
mod sound;
mod sources;
mod structure;
mod support;
mod textures;
#[cfg(feature = "app")]
mod tuning;
mod variation;
mod views;
mod water;
#[cfg(all(feature = "command", target_os = "linux"))]
mod window;
#[cfg(feature = "command")]
mod workdir;
