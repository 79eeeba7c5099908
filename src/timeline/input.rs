//! The user's input for one step, as plain data.

use glam::Vec3;

use crate::plan::Plan;

/// What the pointer and the keys are doing during one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Input {
    /// Where the pointer is in the scene, if it is there at all.
    pub pointer: Option<Vec3>,
    /// The keys that are held, each axis from -1 to 1: right, up, and towards the viewer.
    pub keys: Vec3,
}

impl Plan {
    /// Scripted input for `step`: a pointer that sweeps the view and keys that come and go.
    /// It drives scenes with controls when there is no window.
    pub fn demo_input(&self, step: u64) -> Input {
        if self.scene().control.is_empty() {
            return Input::default();
        }
        let seconds = self.time_of(step);
        if step <= self.step_showing(0.0) && self.scene().start_time > 0.0 {
            return Input::default();
        }
        let wave = |rate: f64, phase: f64| libm::sin(seconds * rate + phase) as f32;
        let key = |rate: f64, phase: f64| (wave(rate, phase) * 1.3).trunc();
        let viewpoint = self.viewpoint(0.0, 16.0 / 9.0);
        let (right, up, forward) = viewpoint.axes();
        let sweep = right * (1.3 * wave(1.3, 0.0))
            + up * (0.7 * wave(2.1, 0.0))
            + forward * (0.2 * wave(0.7, 0.0));
        let pointer = viewpoint.target + sweep * viewpoint.half_height(viewpoint.distance());
        let pointer = self.world_from_model().inverse().transform_point3(pointer);
        Input {
            pointer: Some(pointer),
            keys: Vec3::new(key(1.7, 1.0), key(1.1, 0.9), key(0.9, 3.5)),
        }
    }
}
