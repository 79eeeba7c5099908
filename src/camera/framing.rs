//! The scene's own camera. What `[camera]` leaves out is chosen so that the particles fit.

use glam::{Mat4, UVec2, Vec3};

use super::roll::Track;
use super::{Lens, View, Viewpoint};
use crate::plan::{Plan, follow, rotation};
use crate::scene::{Camera, Projection};

impl Plan {
    /// The scene's own view at `time`.
    pub fn view(&self, time: f64, size: UVec2) -> View {
        self.viewpoint(time, size.x as f32 / size.y as f32).view(self.world_from_model(), size)
    }

    /// The scene's `[model]` as a matrix.
    pub fn world_from_model(&self) -> Mat4 {
        let model = &self.scene().model;
        let turn = rotation(Vec3::Z, model.rotation.z)
            * rotation(Vec3::Y, model.rotation.y)
            * rotation(Vec3::X, model.rotation.x);
        let linear = turn * model.scale;
        Mat4::from_translation(model.position + model.pivot - linear * model.pivot)
            * Mat4::from_mat3(linear)
    }

    /// The scene's own viewpoint at `time`, for a picture that is `aspect` times as wide as high.
    pub fn viewpoint(&self, time: f64, aspect: f32) -> Viewpoint {
        self.viewpoint_from(time, aspect, None, None)
    }

    /// The same with its `eye` or its `target` held at another place.
    pub fn viewpoint_from(
        &self,
        time: f64,
        aspect: f32,
        eye: Option<Vec3>,
        target: Option<Vec3>,
    ) -> Viewpoint {
        let time = self.elapsed(time);
        let own = self.level_viewpoint(time, aspect);
        let now = Viewpoint {
            position: eye.unwrap_or(own.position),
            target: target.unwrap_or(own.target),
            ..own
        };
        let moves = |camera: &&Camera| {
            let placed = eye.or(camera.position).is_some() || !camera.path.0.is_empty();
            (eye.is_none() && !camera.path.0.is_empty())
                || (target.is_none() && !camera.target_path.0.is_empty() && placed)
        };
        let Some(camera) = self.scene().camera.as_ref().filter(moves) else { return now };
        let level = |time: f64| Viewpoint {
            position: eye
                .or(follow(&camera.path, camera.period, time))
                .or(camera.position)
                .unwrap_or(now.position),
            target: target
                .or(follow(&camera.target_path, camera.period, time))
                .unwrap_or(now.target),
            ..now
        };
        Viewpoint { up: Track { camera, level }.up_at(time), ..now }
    }

    fn level_viewpoint(&self, time: f64, aspect: f32) -> Viewpoint {
        let default = Camera::default();
        let camera = self.scene().camera.as_ref().unwrap_or(&default);
        let model = self.world_from_model();
        let extent = self.compiled().extent;
        let half = (glam::Mat3::from_mat4(model).abs() * extent.half()).max(Vec3::splat(1e-7));
        let show = self.scene().is_show();

        let position = follow(&camera.path, camera.period, time).or(camera.position);
        let target = follow(&camera.target_path, camera.period, time).or(camera.target);
        let pixels = camera.size.map(|size| (size.extend(0.0) / 2.0, size.y.max(size.x / aspect)));
        // A show leaves room below for its reflection.
        let framed = model.transform_point3(extent.center())
            - Vec3::Y * if show { 0.13 * half.y } else { 0.0 };
        let middle = pixels
            .map_or(if position.is_some() { Vec3::ZERO } else { framed }, |(middle, _)| middle);
        let target = target.unwrap_or(middle);
        let fitted = 2.0 * (half.y * if show { 1.17 } else { 1.1 }).max(1.05 * half.x / aspect);
        let height = camera.height.or(pixels.map(|(_, height)| height)).unwrap_or(fitted);

        let slope = match camera.focal_length {
            Some(focal_length) => height / 2.0 / focal_length,
            None => {
                libm::tanf(camera.fov.unwrap_or(if show { 32.0 } else { 45.0 }).to_radians() / 2.0)
            }
        };
        let flat = camera.projection != Projection::Perspective && camera.focal_length.is_none();
        let lens = if flat { Lens::Orthographic { height } } else { Lens::Perspective { slope } };
        let depth = if show { 0.5 * half.z } else { half.z };
        let distance = height / 2.0 / slope + if pixels.is_some() { 0.0 } else { depth };
        let mut back = Vec3::Z * self.scene().up().y * distance;
        if show {
            // A show is watched from near the ground.
            back.y = -0.75 * half.y;
        }
        let back = position.map_or(back, |position| position - target);
        let back = camera.focal_length.map_or(back, |length| back.normalize_or(Vec3::Z) * length);
        Viewpoint { position: target + back, target, up: self.scene().up(), lens }
    }

    /// The direction in which the scene's camera sees `point`.
    pub(crate) fn line_of_sight(&self, time: f64, point: Vec3) -> Vec3 {
        let (viewpoint, model) =
            (self.level_viewpoint(self.elapsed(time), 16.0 / 9.0), self.world_from_model());
        let sight = match viewpoint.lens {
            Lens::Perspective { .. } => model.transform_point3(point) - viewpoint.position,
            Lens::Orthographic { .. } => viewpoint.axes().2,
        };
        model.inverse().transform_vector3(sight).normalize_or(Vec3::NEG_Z)
    }
}
