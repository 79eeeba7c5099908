//! What drawing solids needs in one frame: their depth buffer, their light and the colliders.

use glam::{Quat, Vec3, Vec4};

use super::View;
use crate::layout::frame::FrameUniforms;
use crate::layout::sim::{MESH, PLANE};
use crate::layout::solid::Instance;
use crate::plan::{Plan, Tables};

/// As multiples of the distance that the scene is seen from: the nearest solid that a perspective
/// shows, the farthest in an orthographic view, and the width of a plane.
const NEAREST: f32 = 1e-3;
const FARTHEST: f32 = 256.0;
const PLANE_WIDTH: f32 = 200.0;
/// A picture with a longer side takes one sample a pixel, since twice that is past most devices.
const MAX_SAMPLED_SIDE: u32 = 4096;

impl Plan {
    fn viewing_distance(&self) -> f32 {
        self.viewpoint(0.0, 16.0 / 9.0).distance()
    }

    /// The side of the square of samples that solids take in each pixel of `view`.
    pub(crate) fn solid_samples(&self, view: &View) -> u32 {
        let smooth = self.scene().render.antialias != Some(false);
        1 + u32::from(smooth && view.size.max_element() <= MAX_SAMPLED_SIDE)
    }

    /// `frame` with what solids need. Nearer is greater in their depth buffer.
    pub(super) fn with_solids(&self, frame: FrameUniforms, view: &View) -> FrameUniforms {
        let (lens, distance) = (view.clip_from_view, self.viewing_distance());
        let (per_depth, at_the_eye) = (-lens.z_axis.w, lens.w_axis.w);
        let solid_depth = match per_depth > 0.0 {
            true => Vec4::new(0.0, per_depth * NEAREST * distance, per_depth, at_the_eye),
            false => Vec4::new(-at_the_eye / (FARTHEST * distance), at_the_eye, 0.0, at_the_eye),
        };
        let (upright, model_from_world) = (self.scene().up().y, view.world_from_model.inverse());
        let toward = |way: Vec3| {
            model_from_world
                .transform_vector3(way * Vec3::new(1.0, upright, upright))
                .normalize_or(Vec3::Y)
        };
        let mirror = (view.view_from_world * view.world_from_model).determinant()
            * lens.x_axis.x
            * lens.y_axis.y;
        FrameUniforms {
            solid_depth,
            sun: toward(Vec3::new(-0.5, 0.75, 0.55)),
            up: toward(Vec3::Y),
            samples: self.solid_samples(view),
            colliders: self.compiled().looks.colliders.len() as u32,
            clip_scale: 2.0 / (view.size * self.solid_samples(view)).as_vec2(),
            handedness: mirror.signum(),
            ..frame
        }
    }

    /// The colliders that are drawn, where `tables` has them.
    pub(crate) fn collider_instances(&self, tables: &Tables) -> Vec<Instance> {
        let (scene, distance) = (self.scene(), self.viewing_distance());
        let instances = self.compiled().looks.colliders.iter().map(|shown| {
            let row = &tables.colliders[shown.collider];
            let (turn, scale) = match row.variant {
                PLANE => (
                    Quat::from_rotation_arc(Vec3::Z, row.extent).into(),
                    Vec3::splat(PLANE_WIDTH * distance / scene.model.scale),
                ),
                MESH => {
                    (row.turn, Vec3::splat(scene.collider[shown.collider].scale.unwrap_or(1.0)))
                }
                _ => (row.turn, 2.0 * row.extent),
            };
            Instance {
                position: row.position,
                mesh: shown.mesh,
                turn,
                scale,
                padding: 0,
                color: shown.color,
            }
        });
        instances.collect()
    }
}
