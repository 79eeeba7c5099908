//! Any collider, where it is at some instant of a step. The twin of `shaders/sim/placed.wgsl`.
//!
//! A collider's row is for the end of the step, and `ahead` is the seconds until then. One that
//! moves is swept in its own frame, where it stands still and the particle has the other motion too.

use glam::Vec3;

use super::colliders::{Hit, nearest, sweep};
use super::state::World;
use crate::exact::math::{dot3, reciprocal};
use crate::layout::Particle;
use crate::layout::sim::{Collider, MESH};

/// `vector`, with what `velocity` adds to it in `seconds`.
#[inline(always)]
pub fn carried(vector: Vec3, velocity: Vec3, seconds: f32) -> Vec3 {
    if velocity == Vec3::ZERO { vector } else { vector + velocity * seconds }
}

/// The velocity of a frame in which neither a new support nor the last one comes or goes. The new
/// one has this `velocity` and `normal`.
pub fn shared_frame(velocity: Vec3, normal: Vec3, last_frame: Vec3, last_normal: Vec3) -> Vec3 {
    let cosine = dot3(normal, last_normal);
    let missing = dot3(last_frame - velocity, last_normal);
    velocity
        + (last_normal - normal * cosine)
            * (missing * reciprocal((1.0 - cosine * cosine).max(0.02)))
}

impl World<'_> {
    #[inline]
    pub fn nearest_placed(
        self,
        collider: &Collider,
        point: Vec3,
        radius: f32,
        skin: f32,
        ahead: f32,
    ) -> Hit {
        let point = carried(point, collider.velocity, ahead);
        if collider.variant == MESH {
            return self.nearest_on_mesh(collider.root, point - collider.position, radius, skin);
        }
        nearest(collider, point, radius, skin)
    }

    /// `point` and `chord` are in the collider's frame.
    #[inline]
    pub fn sweep_placed(
        self,
        collider: &Collider,
        point: Vec3,
        chord: Vec3,
        radius: f32,
        skin: f32,
        slack: f32,
    ) -> Hit {
        if collider.variant == MESH {
            return self.sweep_mesh(
                collider.root,
                point - collider.position,
                chord,
                radius,
                skin,
                slack,
            );
        }
        sweep(collider, point, chord, radius, skin, slack)
    }

    /// Where a stuck `particle` is at the end of the step, if what it touches moves.
    pub fn ride(self, particle: &Particle, radius: f32, common_skin: f32, ahead: f32) -> Vec3 {
        for (_, collider) in
            self.colliders_for(particle).filter(|(_, it)| it.velocity != Vec3::ZERO)
        {
            let skin = common_skin + collider.skin;
            let near = self.nearest_placed(collider, particle.position, radius, skin, ahead);
            if near.amount < 2.0 * skin + 1e-4 * (1.0 + radius) {
                return carried(particle.position, collider.velocity, ahead)
                    - near.normal * near.amount;
            }
        }
        particle.position
    }
}
