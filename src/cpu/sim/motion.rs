//! One particle's motion over part of a step. The twin of `shaders/sim/motion.wgsl`.

use glam::Vec3;

use super::colliders::{signs, skin_for};
use super::firing::is_handled;
use super::movement::{Contact, Ending, Flight, Movement, headed, start_movement};
use super::state::World;
use crate::cpu::common::clock::in_steps;
use crate::exact::integrate;
use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::sim::*;

impl World<'_> {
    /// Along each axis of the bounds, the whole widths by which a particle is outside them.
    fn bounds_excess(self, position: Vec3, radius: f32) -> Vec3 {
        let volume = &self.step.volume;
        let offset = position - volume.center;
        let local = Vec3::new(
            dot3(offset, volume.right),
            dot3(offset, volume.up),
            dot3(offset, volume.forward),
        );
        let widening =
            Vec3::new(volume.slope_x, volume.slope_y, 0.0) * (local.z + volume.half.z).max(0.0);
        let limit = volume.half
            + widening
            + Vec3::new(volume.secant_x, volume.secant_y, 1.0) * radius
            + TINY;
        let outside = local.abs().cmpgt(limit);
        if !outside.any() {
            return Vec3::ZERO;
        }
        let laps = ((local.abs() + limit) * (2.0 * limit).map(reciprocal)).floor().max(Vec3::ONE);
        Vec3::select(outside, signs(local) * laps * (2.0 * limit), Vec3::ZERO)
    }

    /// One flight, with the forces sampled where it would be half way through.
    #[inline(always)]
    fn fly(self, particle: &Particle, kind: &Kind, flight: &Flight) -> Movement {
        let &Flight { seconds, drift, late, .. } = flight;
        let middle = particle.position + particle.velocity * (0.5 * seconds);
        let acceleration = self.acceleration_at(particle, kind, middle, late);
        let mut movement = start_movement(particle, seconds);
        if self.tables.colliders.is_empty() {
            let free = integrate(kind, particle.velocity, acceleration, kind.friction, seconds);
            movement.position = particle.position + (free.displacement + drift * seconds);
            movement.velocity = free.velocity;
        } else {
            movement = self.collide(particle, kind, flight, acceleration);
        }
        if self.captured(particle, movement.position, flight) {
            movement.ending = Ending::Died;
        }
        movement
    }

    fn fly_in_substeps(self, original: &Particle, kind: &Kind, whole: &Flight) -> Movement {
        // A newborn sets out later than the start of the step.
        let length = u64::from(self.step.end.x.wrapping_sub(1)) + 1;
        let start = (in_steps(length.saturating_sub(self.age_of(original))) - 0.5) * self.step.dt;
        let substeps = self.choose_substeps(original, whole.seconds, start);
        let mut flight = *whole;
        if substeps.count > 1 {
            let share = reciprocal(substeps.count as f32);
            (flight.seconds, flight.dt) = (whole.seconds * share, whole.dt * share);
        }
        let (mut particle, mut total) = (*original, start_movement(original, whole.seconds));
        for index in 0..substeps.count {
            let elapsed = flight.seconds * index as f32;
            flight.late = start + elapsed + 0.5 * flight.seconds;
            flight.ahead = whole.ahead - elapsed;
            let part = self.fly(&particle, kind, &flight);
            let dated =
                |contact: Contact| Contact { seconds: elapsed + contact.seconds, ..contact };
            let contact = total.contact.or(part.contact.map(dated));
            total = Movement { seconds: whole.seconds, contact, ..part };
            if part.ending != Ending::Alive || part.state & STUCK != 0 {
                total.seconds = elapsed + part.seconds;
                break;
            }
            total.velocity = self.conserve_energy(substeps.exact, &particle, &flight, &part);
            (particle.position, particle.velocity) = (total.position, total.velocity);
        }
        total
    }

    /// With `defer_contact`, it stops short at the first surface and leaves it to the next step.
    #[inline(always)]
    pub fn move_particle(
        self,
        original: &Particle,
        kind: &Kind,
        steps: f32,
        defer_contact: bool,
    ) -> Movement {
        let scaled;
        let kind = if is_handled(kind) {
            scaled = self.scaled_kind(kind, original.id);
            &scaled
        } else {
            kind
        };
        let mut particle = self.apply_controls(*original, kind);
        let (seconds, collides) = (steps * self.step.dt, !self.tables.colliders.is_empty());
        let skin = skin_for(&particle, seconds);
        let mut ahead = seconds;
        if self.tables.has_paths {
            // A life that ends within the step leaves some of it.
            ahead = steps.max(in_steps(self.age_of(original)).min(self.step.length)) * self.step.dt;
        }
        if collides && !particle.is_lost() {
            particle.position = self.depenetrate(&particle, kind.radius, skin, ahead);
            if self.tables.has_paths && particle.state & STUCK != 0 {
                particle.position = self.ride(&particle, kind.radius, skin, ahead);
            }
        }
        if particle.state & (STUCK | DORMANT | LOST) != 0 {
            return Movement {
                velocity: headed(original, kind, Vec3::ZERO),
                ..start_movement(&particle, seconds)
            };
        }
        let drift = self.random_velocity(&particle);
        let flight =
            Flight { drift, seconds, dt: self.step.dt, late: 0.0, ahead, skin, defer_contact };
        let mut movement = if self.step.max_substeps > 1 {
            self.fly_in_substeps(&particle, kind, &flight)
        } else {
            self.fly(&particle, kind, &flight)
        };
        movement.velocity = headed(original, kind, movement.velocity);
        if kind.flags & SINKS != 0 && movement.position.y < -TINY && movement.velocity.y < TINY {
            movement.state |= SUNK;
        }
        let volume = &self.step.volume;
        if volume.mode != OPEN {
            let over = self.bounds_excess(movement.position, kind.radius);
            if volume.mode == WRAP {
                movement.position -=
                    volume.right * over.x + volume.up * over.y + volume.forward * over.z;
                movement.wrapped = over != Vec3::ZERO;
                if collides && movement.wrapped {
                    particle.position = movement.position;
                    let skin = skin_for(&particle, 0.0);
                    movement.position = self.depenetrate(&particle, kind.radius, skin, 0.0);
                }
            } else if movement.ending == Ending::Alive && over != Vec3::ZERO {
                movement.ending = Ending::Outside;
            }
        }
        movement
    }
}
