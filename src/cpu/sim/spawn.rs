//! The state of a new particle, from an emitter or a parent. The twin of `shaders/sim/spawn.wgsl`.

use glam::Vec3;

use super::firing::{handled_id, is_handled};
use super::inherit::tint_mask;
use super::lifetime::{Outcome, delay_of, lifespan, spawned_by, spawning_time};
use super::movement::{Movement, apply_movement};
use super::state::World;
use crate::cpu::common::clock::*;
use crate::exact::color::{pack_color, unpack_color};
use crate::exact::math::*;
use crate::exact::random::*;
use crate::layout::Particle;
use crate::layout::sim::*;

/// The emitter or the parent at the instant of one birth.
pub struct Origin {
    position: Vec3,
    velocity: Vec3,
    axis: Vec3,
    born: Fixed,
    family: u32,
    number: u32,
    /// The lineage that turns the pattern, which all the spawners of one parent share.
    burst: u32,
    /// The bits of a state that the parent passes on: its tint or colour, and whether it has sunk.
    state: u32,
    /// Its low bits are the row of the firings, if the kind is handled.
    firing: u32,
}

/// `local` turned so that its z lies along `axis`. Its x stays level.
fn from_axis_frame(axis: Vec3, local: Vec3) -> Vec3 {
    let helper = if axis.y.abs() > 0.99 { Vec3::NEG_Z } else { Vec3::Y };
    let x = unit_or(cross3(helper, axis), Vec3::X);
    x * local.x + cross3(axis, x) * local.y + axis * local.z
}

/// A uniform direction about z, whose z is at least one minus `spread`.
fn in_cone(spread: f32, id: u32, purpose: u32) -> Vec3 {
    let drop = spread * random(id, purpose);
    (circle(random(id, purpose + 1)) * root(drop * (2.0 - drop))).extend(1.0 - drop)
}

fn within_shape(spawner: &Spawner, id: u32) -> Vec3 {
    let draws = random3(id, FOR_SHAPE);
    match spawner.shape {
        POINT => Vec3::ZERO,
        LINE => spawner.extent * (draws.x - 0.5),
        BOX => spawner.extent * (draws - 0.5),
        RING => {
            let radius = spawner.radius * root(spawner.hollow + (1.0 - spawner.hollow) * draws.x);
            from_axis_frame(spawner.extent, (circle(draws.y) * radius).extend(0.0))
        }
        // The largest of three draws is distributed as the cube root of one.
        SPHERE => in_cone(2.0, id, FOR_DEPTH) * (spawner.radius * draws.max_element()),
        _ => in_cone(2.0, id, FOR_DEPTH) * spawner.radius,
    }
}

/// The id of child `number` of `family`. In a burst that varies it is the one of three whose lifetime
/// is nearest to that burst's, so that a shell has a burn time of its own and its stars store nothing.
pub fn child_id(spawner: &Spawner, family: u32, number: u32, burst: u32) -> u32 {
    let mut id = descend(family, number);
    if spawner.vary > 0.0 {
        let wanted = random(burst, FOR_SHELL + 2);
        for other in [descend(id, 1), descend(id, 2)] {
            if (random(other, FOR_LIFETIME) - wanted).abs()
                < (random(id, FOR_LIFETIME) - wanted).abs()
            {
                id = other;
            }
        }
    }
    id
}

/// What the speed of the star `id` along `direction` is multiplied by. Each `burst` has its own size, is
/// squashed along one axis, and is stronger on one side.
fn unevenness(spawner: &Spawner, direction: Vec3, burst: u32, id: u32) -> f32 {
    let along = dot3(direction, 2.0 * random3(burst, FOR_LOBES) - 1.0);
    let aside = dot3(direction, 2.0 * random3(burst, FOR_LOBES + 3) - 1.0);
    let (size, own) = (random(burst, FOR_SHELL) - 0.5, random(id, FOR_SHELL + 1) - 0.5);
    let off =
        size * 0.08 + own * 0.04 + (0.33 - along * along) * 0.06 + aside * (0.03 + along * 0.04);
    (1.0 + spawner.vary * off).max(0.1)
}

impl World<'_> {
    fn direction_of(self, spawner: &Spawner, origin: &Origin, id: u32) -> Vec3 {
        let mut axis = origin.axis;
        if spawner.tumble > 0.0 {
            axis = from_axis_frame(axis, in_cone(spawner.tumble, origin.burst, FOR_TUMBLE));
        }
        let mut local = in_cone(spawner.spread, id, FOR_DIRECTION);
        if spawner.points > 0 {
            let point =
                self.tables.points[(spawner.first_point + origin.number % spawner.points) as usize];
            let roll = circle(spawner.roll * (2.0 * random(origin.burst, FOR_ROLL) - 1.0));
            local = Vec3::new(
                point.x * roll.x - point.y * roll.y,
                point.x * roll.y + point.y * roll.x,
                point.z,
            );
        }
        if spawner.jitter > 0.0 {
            local += (2.0 * random3(id, FOR_JITTER) - 1.0) * spawner.jitter;
        }
        if spawner.vary > 0.0 {
            local *= unevenness(spawner, local, origin.burst, id);
        }
        from_axis_frame(axis, local)
    }

    /// A particle at the instant of its birth.
    fn initialize(self, spawner: &Spawner, kind: &Kind, origin: &Origin) -> Particle {
        let id = match is_handled(kind) {
            true => handled_id(origin.family, origin.number, origin.firing),
            false => child_id(spawner, origin.family, origin.number, origin.burst),
        };
        let (mut offset, mut inherited) = (within_shape(spawner, id), origin.state);
        if spawner.shape >= MESH {
            let facet = self.choose_facet(spawner, id);
            offset = self.on_facet(spawner, &facet, id);
            if spawner.shape != TEXT {
                inherited =
                    pack_color(unpack_color(facet.color, FACET_COLOR_BITS), kind.tint.color_bits);
            }
        }
        let mut drawn = spawner.velocity + spawner.velocity_width * random3(id, FOR_VELOCITY);
        let mut aimed =
            self.direction_of(spawner, origin, id) * random_in(spawner.speed, id, FOR_SPEED);
        if spawner.turn.truncate() != Vec3::ZERO {
            (offset, drawn) =
                (quaternion_rotate3(spawner.turn, offset), quaternion_rotate3(spawner.turn, drawn));
            if spawner.frame == WORLD_FRAME {
                aimed = quaternion_rotate3(spawner.turn, aimed);
            }
        }
        let mut velocity = origin.velocity * spawner.inherit + drawn + aimed;
        if is_handled(kind) {
            let firing = self.firing_of(id);
            (offset, velocity) = (offset * firing.scale, (drawn + aimed) * firing.scale);
            // Of the spawners that give births, only an emitter has no trigger.
            if spawner.trigger == NEVER {
                offset = quaternion_rotate3(firing.turn, offset);
                velocity = quaternion_rotate3(firing.turn, velocity) + firing.velocity;
            }
            velocity += origin.velocity * spawner.inherit;
        }
        let tint =
            if kind.flags & INHERITS_TINT != 0 { inherited } else { random_bits(id, FOR_TINT) };
        let state = FRESH
            | if origin.state & SUNK == SUNK { SUNK } else { 0 }
            | tint & tint_mask(kind)
            | if kind.flags & BORN_DORMANT != 0 { DORMANT } else { 0 };
        let tag = spawner.kind | origin.born as u32 & 0xffff_0000;
        Particle {
            position: origin.position + offset,
            id,
            velocity,
            tag,
            born: whole(origin.born),
            state,
        }
    }

    fn steps_lived(self, particle: &Particle, kind: &Kind) -> f32 {
        in_steps(self.age_of(particle).min(lifespan(kind, particle.id)))
    }

    /// Fills `slots` with a new particle and its knots.
    #[inline]
    pub fn emit_particle(self, spawner: &Spawner, origin: &Origin, slots: &mut [Particle]) {
        let kind = &self.tables.kinds[spawner.kind as usize];
        let particle = self.initialize(spawner, kind, origin);
        let movement = self.move_newborn(&particle, kind);
        slots[0] = apply_movement(&particle, &movement);
        for (rank, slot) in (1..).zip(&mut slots[1..]) {
            *slot = self.newborn_knot(&particle, &movement, rank);
        }
    }

    /// Birth `index` of `batch`.
    pub fn emitter_origin(self, spawner: &Spawner, batch: &Batch, index: u32) -> Origin {
        let later = to_float(index) * batch.spacing;
        // A lag counts back from `now`, which a preview stops short of.
        let short = self.step.end.x.wrapping_neg();
        let lag = fixed((batch.lag - later).max(0.0)).saturating_sub(short.into());
        Origin {
            position: batch.position + batch.motion * (later * self.step.dt),
            velocity: batch.motion,
            axis: spawner.direction,
            born: join(self.step.end).wrapping_sub(lag),
            family: batch.family,
            number: batch.number + index,
            burst: batch.family,
            state: 0,
            firing: batch.firing,
        }
    }

    /// `old` born again at its emitter, at a random instant so that none clump.
    #[inline(always)]
    pub fn respawn(self, old: &Particle, kind: &Kind) -> Particle {
        let spawner = &self.tables.spawners[kind.respawner as usize];
        let earlier_by = spawner.window.y * random(old.id, FOR_RESPAWN);
        let batch = Batch {
            position: spawner.position - spawner.motion * (earlier_by * self.step.dt),
            motion: spawner.motion,
            family: spawner.seed,
            number: old.id,
            lag: spawner.window.x + earlier_by,
            ..Batch::default()
        };
        self.initialize(spawner, kind, &self.emitter_origin(spawner, &batch, 0))
    }

    /// Child `index` of those that `spawner` gives `parent` in this step.
    pub fn child_origin(
        self,
        spawner: &Spawner,
        parent: &Particle,
        kind: &Kind,
        outcome: &Outcome,
        index: u32,
    ) -> Origin {
        let mut family = descend(parent.id, spawner.seed);
        let (mut number, mut age, mut steps) = (index, outcome.until, outcome.steps);
        if spawner.trigger == ON_LIFE {
            let total = spawned_by(spawner, kind, parent.id, outcome.until);
            number = whole(spawned_by(spawner, kind, parent.id, outcome.since)).wrapping_add(index);
            let ago = fixed(
                in_steps(total.wrapping_sub(u64::from(number.wrapping_add(1)) << 32))
                    * spawner.period,
            );
            let began = delay_of(kind, parent.id) + join(spawner.start);
            age =
                began + spawning_time(spawner, kind, parent.id, outcome.until).saturating_sub(ago);
            steps = in_steps(age.saturating_sub(outcome.stored_age));
        }
        let movement = self.move_particle(parent, kind, steps, false);
        let contact = movement.contact.unwrap_or_default();
        // A fresh parent's first children were due before the position that it has stored.
        let mut position = movement.position
            - movement.velocity * (in_steps(outcome.stored_age.saturating_sub(age)) * self.step.dt);
        let mut velocity = movement.velocity;
        if spawner.trigger == ON_COLLISION {
            family = descend(family, whole(outcome.stored_age));
            (position, velocity) = (contact.position, contact.velocity);
            age = outcome.until.min(self.after(outcome.stored_age, contact.seconds));
        }
        let axis = match spawner.frame {
            PARENT_FRAME => unit_or(velocity, spawner.direction),
            SURFACE_FRAME => unit_or(contact.normal, spawner.direction),
            _ => spawner.direction,
        };
        let born = parent.birth().wrapping_add(age);
        Origin {
            position,
            velocity,
            axis,
            born,
            family,
            number,
            burst: parent.id,
            state: movement.state & SUNK | self.inherited_tint(spawner, parent, kind, age),
            firing: parent.id,
        }
    }
}

// Only on the CPU.

impl World<'_> {
    /// Moves a new particle to the end of the step. Its death, its hits and its own children wait for
    /// the next step, which dates them correctly.
    pub fn move_newborn(self, particle: &Particle, kind: &Kind) -> Movement {
        let (steps, defer_contact) =
            (self.steps_lived(particle, kind), kind.flags & CONTACT_MATTERS != 0);
        self.move_particle(particle, kind, steps, defer_contact)
    }
}
