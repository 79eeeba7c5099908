//! Viewpoints and the matrices that they give.

use glam::camera::rh::{proj::directx, view};
use glam::{Mat4, UVec2, Vec2, Vec3};

use super::Plan;
use super::launch::rotation;
use super::source::follow;
use super::tables::{OPEN, RECYCLE, REMOVE, Volume, WRAP};
use crate::scene::{Bounds, BoundsMode, Camera, Projection};

/// The matrices and the size of one picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Places the particles in the world.
    pub world_from_model: Mat4,
    /// Right-handed, looking along -z.
    pub view_from_world: Mat4,
    /// Only its x, y and w are used: whatever is in front of the eye is drawn.
    pub clip_from_view: Mat4,
    /// In pixels.
    pub size: UVec2,
}

/// How depth affects size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Far things are small.
    Perspective {
        /// The tangent of half the vertical field of view.
        slope: f32,
    },
    /// Depth has no effect.
    Orthographic {
        /// The height of the view.
        height: f32,
    },
}

/// An eye, what it looks at, and its lens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The eye.
    pub position: Vec3,
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// Roughly the top of the picture.
    pub up: Vec3,
    /// The lens.
    pub lens: Lens,
}

impl Viewpoint {
    /// The picture's right and up, and the direction of view.
    pub fn axes(&self) -> (Vec3, Vec3, Vec3) {
        let forward = (self.target - self.position).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(self.up).normalize_or(Vec3::X);
        (right, right.cross(forward), forward)
    }

    /// From the eye to the target.
    pub fn distance(&self) -> f32 {
        self.position.distance(self.target)
    }

    /// Half the height of what is seen at `depth`.
    pub fn half_height(&self, depth: f32) -> f32 {
        match self.lens {
            Lens::Perspective { slope } => slope * depth,
            Lens::Orthographic { height } => height / 2.0,
        }
    }

    /// The point at `depth` that is seen at `place`, whose y runs up the picture from -1 to 1.
    pub fn unproject(&self, place: Vec2, depth: f32) -> Vec3 {
        let (right, up, forward) = self.axes();
        self.position + forward * depth + (right * place.x + up * place.y) * self.half_height(depth)
    }

    /// The matrices for a picture of `size`.
    pub fn view(&self, world_from_model: Mat4, size: UVec2) -> View {
        let (_, up, forward) = self.axes();
        let top = self.half_height(1.0);
        let right = top * size.x as f32 / size.y as f32;
        let clip_from_view = match self.lens {
            Lens::Perspective { .. } => directx::frustum(-right, right, -top, top, 1.0, 1e9),
            Lens::Orthographic { .. } => directx::orthographic(-right, right, -top, top, 0.0, 1e9),
        };
        let view_from_world = view::look_to_mat4(self.position, forward, up);
        View { world_from_model, view_from_world, clip_from_view, size }
    }
}

impl BoundsMode {
    /// As [`Volume::mode`].
    pub(crate) fn row(self) -> u32 {
        match self {
            Self::Bounce => OPEN,
            Self::Wrap => WRAP,
            Self::Recycle => RECYCLE,
            Self::Remove => REMOVE,
        }
    }
}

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

    pub(super) fn up(&self) -> Vec3 {
        let pixels = self.scene().camera.as_ref().is_some_and(|camera| camera.size.is_some());
        if pixels { Vec3::NEG_Y } else { Vec3::Y }
    }

    /// The scene's own viewpoint at `time`, for a picture that is `aspect` times as wide as high.
    pub fn viewpoint(&self, time: f64, aspect: f32) -> Viewpoint {
        let default = Camera::default();
        let camera = self.scene().camera.as_ref().unwrap_or(&default);
        let model = self.world_from_model();
        let extent = self.compiled().extent;
        let half = (glam::Mat3::from_mat4(model).abs() * extent.half()).max(Vec3::splat(1e-7));
        let show = !self.scene().cues.is_empty();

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
        let mut back = Vec3::Z * self.up().y * distance;
        if show {
            // A show is watched from near the ground.
            back.y = -0.75 * half.y;
        }
        let back = position.map_or(back, |position| position - target);
        let back = camera.focal_length.map_or(back, |length| back.normalize_or(Vec3::Z) * length);
        Viewpoint { position: target + back, target, up: self.up(), lens }
    }

    /// The direction in which the scene's camera sees `point`.
    pub(super) fn line_of_sight(&self, time: f64, point: Vec3) -> Vec3 {
        let (viewpoint, model) = (self.viewpoint(time, 16.0 / 9.0), self.world_from_model());
        let sight = match viewpoint.lens {
            Lens::Perspective { .. } => model.transform_point3(point) - viewpoint.position,
            Lens::Orthographic { .. } => viewpoint.axes().2,
        };
        model.inverse().transform_vector3(sight).normalize_or(Vec3::NEG_Z)
    }

    /// The volume of `bounds` at `time`.
    pub(super) fn volume(&self, bounds: &Bounds, time: f64) -> Volume {
        let mode = bounds.mode.row();
        let (right, up, forward) = (Vec3::X, Vec3::Y, Vec3::Z);
        let (min, max) = (bounds.min.unwrap_or_default(), bounds.max.unwrap_or_default());
        let (center, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let block = Volume {
            center,
            mode,
            right,
            up,
            forward,
            half,
            secant_x: 1.0,
            secant_y: 1.0,
            ..Volume::default()
        };
        let Some(depth) = bounds.depth else { return block };

        let pixels = self.scene().camera.as_ref().and_then(|camera| camera.size);
        let aspect = bounds.aspect.or(pixels.map(|size| size.x / size.y)).unwrap_or(16.0 / 9.0);
        let viewpoint = self.viewpoint(time, aspect);
        let (right, up, forward) = viewpoint.axes();
        let model_from_world = self.world_from_model().inverse();
        let axis = |axis: Vec3| model_from_world.transform_vector3(axis).normalize();
        let near = viewpoint.half_height(0.0);
        let slope = Vec2::new(aspect, 1.0) * (viewpoint.half_height(1.0) - near);
        Volume {
            center: model_from_world.transform_point3(viewpoint.position + forward * depth / 2.0),
            right: axis(right),
            up: axis(up),
            forward: axis(forward),
            half: Vec3::new(near * aspect, near, depth / 2.0) / self.scene().model.scale,
            slope_x: slope.x,
            slope_y: slope.y,
            secant_x: (1.0 + slope.x * slope.x).sqrt(),
            secant_y: (1.0 + slope.y * slope.y).sqrt(),
            mode,
        }
    }
}
