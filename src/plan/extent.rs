//! Roughly where a scene's particles go, so that a view can frame them.

use std::collections::HashMap;

use glam::Vec3;

use super::Schedule;
use super::Tables;
use super::ballistics::estimate_flight;
use super::looks::Looks;
use super::schedule::longest_life;
use crate::exact::quaternion_rotate3;
use crate::layout::Particle;
use crate::layout::sim::*;
use crate::scene::Scene;

/// Flight is followed for this many seconds if nothing ends it, and at most in a show.
const HORIZON: f64 = 8.0;

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub min: Vec3,
    pub max: Vec3,
}

impl Extent {
    fn around(center: Vec3, half: Vec3) -> Self {
        Self { min: center - half, max: center + half }
    }

    fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn plus(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    pub fn center(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    pub fn half(self) -> Vec3 {
        (self.max - self.min) / 2.0
    }
}

/// The seconds for which the flight of `kind` is followed.
fn followed(scene: &Scene, kind: &Kind) -> f64 {
    let life = (longest_life(kind) / scene.step_rate).min(scene.duration.unwrap_or(f64::INFINITY));
    if life.is_finite() && !scene.is_show() { life } else { life.min(HORIZON) }
}

struct Estimator<'a> {
    scene: &'a Scene,
    tables: &'a Tables,
    looks: &'a Looks,
    /// Spawners left to follow from one emitter, since a family tree can be wide.
    budget: u32,
}

impl Estimator<'_> {
    /// Where the particles of `spawner` and their descendants go, measured from where it is.
    fn reach(&mut self, spawner: &Spawner, parent_velocity: Vec3) -> Extent {
        let kind = &self.tables.kinds[spawner.kind as usize];
        let life = followed(self.scene, kind);
        let turned = |vector: Vec3| quaternion_rotate3(spawner.turn, vector);
        // The size along the axes of a turned box.
        let widened =
            |size: Vec3| Vec3::AXES.map(|axis| turned(axis * size).abs()).iter().sum::<Vec3>();
        let (axis, width) =
            (turned(spawner.direction).normalize(), widened(spawner.velocity_width));
        let middle = turned(spawner.velocity + spawner.velocity_width / 2.0)
            + parent_velocity * spawner.inherit;
        let speed = spawner.speed.element_sum();
        let open = spawner.tumble > 0.0 || spawner.frame != WORLD_FRAME || spawner.points > 0;
        let widest = if open && spawner.spread > 1.0 { 2.0 } else { spawner.spread };
        let mut path = Extent::around(Vec3::ZERO, Vec3::ZERO);
        let mut ends: Option<Extent> = None;
        let flights: [_; 12] = std::array::from_fn(|twelfth| {
            estimate_flight(kind, life * ((twelfth + 1) as f64 / 12.0))
        });
        for side in [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z] {
            // The direction in the cone that is nearest to `side`.
            let along = side.dot(axis).max(1.0 - widest);
            let across = side.reject_from_normalized(axis).normalize_or_zero();
            let direction = axis * along + across * (1.0 - along * along).max(0.0).sqrt();
            let velocity = middle + side * width / 2.0 + direction * speed;
            let at = |twelfth: usize| Extent::around(flights[twelfth](velocity).0, Vec3::ZERO);
            path = (0..12).map(at).fold(path, Extent::join);
            ends = Some(ends.map_or(at(11), |ends| ends.join(at(11))));
        }
        let look = &self.looks.looks[spawner.kind as usize];
        let size =
            look.size.element_sum() * if look.mesh == NONE { 1.0 } else { 2.0 * look.mesh_radius };
        let mut whole = path.plus(Extent::around(Vec3::ZERO, Vec3::splat(size / 2.0)));
        for spawner in self.tables.spawners_of(kind) {
            let Some(budget) = self.budget.checked_sub(1) else { break };
            self.budget = budget;
            let from = if spawner.trigger == ON_DEATH { ends.unwrap_or(path) } else { path };
            whole =
                whole.join(from.plus(self.reach(spawner, middle * flights[11](middle).1 / 2.0)));
        }
        let shape = match spawner.shape {
            RING => {
                (Vec3::ONE - turned(spawner.extent) * turned(spawner.extent)).max(Vec3::ZERO).sqrt()
                    * spawner.radius
            }
            LINE => turned(spawner.extent).abs() / 2.0,
            _ => widened(spawner.extent) / 2.0 + spawner.radius,
        };
        whole.plus(Extent::around(turned(spawner.center), shape))
    }
}

pub(crate) fn estimate<'a>(
    scene: &Scene,
    tables: &Tables,
    looks: &Looks,
    schedules: impl Iterator<Item = &'a Schedule>,
    given: &[Particle],
) -> Extent {
    if let Some((min, max)) = scene.bounds.as_ref().and_then(|bounds| bounds.min.zip(bounds.max)) {
        return Extent { min, max };
    }
    let point = |position: Vec3| Extent::around(position, Vec3::ZERO);
    let wells = tables.forces.iter().filter(|force| force.variant == WELL);
    // Most tubes of a show differ from others only in their places and their seeds.
    let mut known: HashMap<Vec<u8>, Extent> = HashMap::new();
    let each = schedules.map(|schedule| {
        let spawner = &tables.spawners[schedule.spawner as usize];
        let path = schedule.mover.iter().flat_map(|mover| &mover.path.0);
        let from =
            path.fold(point(spawner.position), |all, &(_, position)| all.join(point(position)));
        let key =
            bytemuck::bytes_of(&Spawner { position: Vec3::ZERO, seed: 0, ..*spawner }).to_vec();
        let estimate = || Estimator { scene, tables, looks, budget: 64 }.reach(spawner, Vec3::ZERO);
        let mut reach = *known.entry(key).or_insert_with(estimate);
        if let Some(well) = wells.clone().next() {
            let distance = spawner.position.distance(well.position);
            if well.strength < 0.0 {
                // They leave at about the speed that the push gives over their distance from it.
                let near = (distance + spawner.radius).max(well.softening.sqrt()).max(1e-6);
                let speed = (-2.0 * well.strength * libm::powf(near, 1.0 - well.falloff)).sqrt();
                let life = followed(scene, &tables.kinds[spawner.kind as usize]) as f32;
                reach =
                    reach.plus(Extent::around(Vec3::ZERO, Vec3::splat((speed * life).min(HUGE))));
            } else {
                // Particles in orbit stay about as far from a well as they start.
                let orbit =
                    Vec3::splat(1.5 * (1.5 * distance + spawner.radius + spawner.extent.length()));
                reach = Extent { min: reach.min.max(-orbit), max: reach.max.min(orbit) };
            }
        }
        from.plus(reach)
    });
    let mut whole = each
        .chain(wells.clone().map(|well| point(well.position)))
        .chain(given.iter().map(|particle| point(particle.position)))
        .reduce(Extent::join)
        .unwrap_or(Extent::around(Vec3::ZERO, Vec3::ONE));
    // Nothing is seen below a floor, or below the ground that a show is fired from.
    let floors =
        tables.colliders.iter().filter(|solid| solid.variant == PLANE && solid.extent == Vec3::Y);
    let ground = scene.cues.iter().map(|cue| cue.position.y).fold(0.0, f32::min);
    let ground = scene.is_show().then_some(ground);
    for floor in floors.map(|floor| floor.position.y).chain(ground) {
        whole.min.y = whole.min.y.max(floor).min(whole.max.y);
    }
    whole.min.y = ground.map_or(whole.min.y, |ground| ground.min(whole.min.y));
    whole
}
