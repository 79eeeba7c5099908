//! Moves a particle out of the colliders that it is inside. The twin of
//! `shaders/sim/depenetrate.wgsl`.
//!
//! Each collider pushes it along its own normal, round after round. Where colliders touch or
//! overlap, they can push it into one another for ever. It then searches along the six axes of the
//! world, and takes the nearest place that is outside them all. That could be under a floor, so one that
//! a moving collider has pinched is only kept out of those that stand still.

use glam::Vec3;

use super::colliders::{exit_distance, push_along, sweep};
use super::placed::carried;
use super::state::World;
use crate::cpu::common::clock::in_steps;
use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::sim::*;

struct Escape {
    position: Vec3,
    /// It may still be inside a collider by more than rounding.
    buried: bool,
}

impl World<'_> {
    /// It leaves spheres and boxes along `axis`, or along their normals if that is zero. It passes
    /// over the colliders that have one of the flags `ignored`.
    #[inline]
    fn escape_along(
        self,
        particle: &Particle,
        radius: f32,
        common_skin: f32,
        axis: Vec3,
        ignored: u32,
        ahead: f32,
    ) -> Escape {
        let mut escape = Escape { position: particle.position, buried: false };
        let mut last_normal = Vec3::ZERO;
        for round in 0..MAX_PUSHES {
            // Deep in a pile, it passes all that is ahead in one round.
            let leaps = std::mem::take(&mut escape.buried) && round >= NEAR_PUSHES;
            let mut moved = false;
            for (_, collider) in
                self.colliders_for(particle).filter(|(_, it)| it.flags & ignored == 0)
            {
                let skin = common_skin + collider.skin;
                let near = self.nearest_placed(collider, escape.position, radius, skin, ahead);
                // A ball may fit a gap exactly, but a point may not lie in a seam.
                let deep = near.amount < -(3.0 * skin).min(radius + 0.75 * skin);
                if axis != Vec3::ZERO && collider.variant < PLANE && (deep || leaps) {
                    let own = carried(escape.position, collider.velocity, ahead);
                    let distance = exit_distance(collider, own, axis, radius + skin);
                    escape.position += axis * distance;
                    escape.buried |= distance > 0.0;
                    moved |= distance > 0.0;
                    last_normal = Vec3::ZERO;
                } else if near.amount < -0.5 * skin {
                    // Whether its normal holds over the whole of the push.
                    let flat = !deep || collider.variant >= PLANE;
                    let if_flat = |normal: Vec3| if flat { normal } else { Vec3::ZERO };
                    escape.position += push_along(near.normal, -near.amount, if_flat(last_normal));
                    escape.buried |= deep;
                    moved = true;
                    last_normal = if_flat(near.normal);
                }
            }
            if !moved {
                break;
            }
        }
        escape
    }

    fn may_be_pinched(self, particle: &Particle) -> bool {
        self.tables.has_paths && in_steps(self.age_of(particle)) > 1.5
    }

    /// Where `particle` is once it is out of whatever it was born or put inside.
    #[inline]
    pub fn depenetrate(self, particle: &Particle, radius: f32, skin: f32, ahead: f32) -> Vec3 {
        let direct = self.escape_along(particle, radius, skin, Vec3::ZERO, 0, ahead);
        let (mut best, mut least) = (direct.position, HUGE * HUGE);
        if direct.buried && self.may_be_pinched(particle) {
            best = self.escape_along(particle, radius, skin, Vec3::ZERO, ON_A_PATH, ahead).position;
        } else if direct.buried {
            for axis in [Vec3::Y, Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z, Vec3::NEG_Y] {
                let escape = self.escape_along(particle, radius, skin, axis, 0, ahead);
                let offset = escape.position - particle.position;
                if !escape.buried && dot3(offset, offset) < least {
                    (best, least) = (escape.position, dot3(offset, offset));
                }
            }
        }
        if self.tables.nodes.is_empty() && !self.tables.has_paths {
            best
        } else {
            self.short_of_walls(particle, best, skin, ahead)
        }
    }

    /// As far towards `wanted` as `particle` gets before a mesh, which has no inside to push it back
    /// from, or before a thin solid that a moving one would push it through.
    fn short_of_walls(
        self,
        particle: &Particle,
        wanted: Vec3,
        common_skin: f32,
        ahead: f32,
    ) -> Vec3 {
        let (way, mut share) = (wanted - particle.position, 1.0_f32);
        for (_, collider) in self.colliders_for(particle) {
            if collider.variant == MESH && way != Vec3::ZERO {
                let point =
                    carried(particle.position, collider.velocity, ahead) - collider.position;
                let skin = common_skin + collider.skin;
                share = share.min(
                    self.sweep_mesh(collider.root, point, way, 0.0, 0.5 * skin, 0.05 * skin).amount,
                );
            } else if collider.flags & ON_A_PATH == 0
                && way != Vec3::ZERO
                && self.may_be_pinched(particle)
            {
                let skin = common_skin + collider.skin;
                share = share.min(
                    sweep(collider, particle.position, way, 0.0, 0.5 * skin, 0.05 * skin).amount,
                );
            }
        }
        if share < 1.0 { particle.position + way * share } else { wanted }
    }
}
