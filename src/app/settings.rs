//! What a front end's options change in whichever scene is open.

use std::path::PathBuf;

use super::playback::Backends;
use crate::{DrawPath, Scene};

/// Choices that are not part of a scene's file. Make it with `default`, then change it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Settings {
    /// Replaces the scene's seed.
    pub seed: Option<u64>,
    /// Multiplies the scene's density.
    pub density: Option<f64>,
    /// Without a `density`, thins a scene whose peak takes more slots than this.
    pub budget: Option<u64>,
    /// Refuses a scene with WGSL in it, as for one from a stranger.
    pub refuses_wgsl: bool,
    /// Replaces the scene's file of particles to start from.
    pub start_from: Option<PathBuf>,
    /// Forces a drawing path.
    pub path: Option<DrawPath>,
    /// Where to simulate at first.
    pub backends: Backends,
    /// The name by which the adapter was chosen, for the command that profiles a moment.
    pub adapter: Option<String>,
}

impl Settings {
    /// `scene` with this seed, density and file of particles.
    pub fn apply(&self, mut scene: Scene) -> Scene {
        scene.seed = self.seed.unwrap_or(scene.seed);
        scene.start_from = self.start_from.clone().or(scene.start_from);
        scene.density *= self.density.unwrap_or(1.0);
        scene
    }
}
