//! The camera as the user has moved it. Before a photograph, that is tuning which can be saved.

use glam::Vec3;

use super::App;
use super::orbit::Orbit;
use super::tuning::{self, Key, Place};
use crate::scene::Curve;
use crate::{Lens, Viewpoint};

impl App {
    fn viewpoint_at(&self, time: f64) -> Viewpoint {
        let size = self.size.as_vec2();
        self.orbit.apply(self.playback.plan.viewpoint(time, size.x / size.y))
    }

    pub(super) fn viewpoint(&self) -> Viewpoint {
        self.viewpoint_at(self.clock.time)
    }

    pub(super) fn has_a_photo(&self) -> bool {
        self.document.scene.render.photos().iter().any(Option::is_some)
    }

    /// Goes back to the scene's own camera unless the user's is waiting to be saved.
    pub(super) fn drop_saved_camera(&mut self) {
        if self.has_a_photo() && !self.document.tuned.keys().any(Key::is_of_the_camera) {
            self.orbit = Orbit::default();
        }
    }

    /// Notes the camera among the tuned values. One on a path takes its keyframes along.
    pub(super) fn tune_camera(&mut self) {
        self.document.tuned.retain(|key, _| !key.is_of_the_camera());
        if !self.has_a_photo() || self.orbit == Orbit::default() {
            return;
        }
        let camera = self.document.scene.camera.clone().unwrap_or_default();
        let start = self.document.scene.start_time;
        let tuned = |[still, moving]: [&'static str; 2],
                     path: &Curve<Vec3>,
                     part: fn(Viewpoint) -> Vec3| {
            let keys =
                path.0.iter().map(|&(time, _)| (time, part(self.viewpoint_at(time - start))));
            match path.0.is_empty() {
                true => (still, tuning::vector(part(self.viewpoint()))),
                false => (moving, tuning::path(keys)),
            }
        };
        let lens = match self.viewpoint().lens {
            Lens::Orthographic { height } => Some(("height", tuning::number(height))),
            Lens::Perspective { .. } => self.orbit.fov.map(|fov| ("fov", tuning::number(fov))),
        };
        let eye = tuned(["position", "path"], &camera.path, |seen| seen.position);
        let target = tuned(["target", "target_path"], &camera.target_path, |seen| seen.target);
        let all = [eye, target].into_iter().chain(lens);
        self.document
            .tuned
            .extend(all.map(|(key, value)| (Place::Table("camera").key(key), Some(value))));
    }
}
