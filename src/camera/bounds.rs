//! The volume of `[bounds]`: a box, or the frustum of the scene's camera.

use glam::{Vec2, Vec3};

use crate::layout::sim::{Collider, OPEN, PLANE, RECYCLE, REMOVE, Volume, WRAP};
use crate::plan::Plan;
use crate::plan::colliders::placed;
use crate::scene::{Bounds, BoundsMode};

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
    /// The volume of `bounds` at `time`.
    pub(crate) fn volume(&self, bounds: &Bounds, time: f64) -> Volume {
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

impl Volume {
    /// The corner on the `side` of each axis, which is 1 or -1.
    pub(crate) fn corner(&self, side: Vec3) -> Vec3 {
        let widening = Vec3::new(self.slope_x, self.slope_y, 0.0) * (self.half.z * (side.z + 1.0));
        let local = side * (self.half + widening);
        self.center + self.right * local.x + self.up * local.y + self.forward * local.z
    }

    /// The six planes that enclose it.
    pub(crate) fn walls(&self, bounds: &Bounds) -> impl Iterator<Item = Collider> {
        let slopes = Vec3::new(self.slope_x, self.slope_y, 0.0);
        let near = self.center - self.forward * self.half.z;
        let axes = [(self.right, near), (self.up, near), (self.forward, self.center)];
        (0..6).map(move |wall| {
            let ((axis, middle), side) = (axes[wall / 2], [1.0, -1.0][wall % 2]);
            let normal = (self.forward * slopes[wall / 2] - axis * side).normalize();
            let (bounce, friction) = (bounds.bounce, bounds.sliding_friction);
            let row = Collider {
                variant: PLANE,
                extent: normal,
                bounce,
                friction,
                ..Collider::default()
            };
            placed(row, middle + axis * (side * self.half[wall / 2]), Vec3::ZERO)
        })
    }
}
