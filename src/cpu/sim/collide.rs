//! Motion among colliders: bounces, sliding and rest. The twin of `shaders/sim/collide.wgsl`.
//!
//! The straight chord of the motion finds the first surface, so nothing is passed through. The
//! parabola then gives the time of contact, so a bounce keeps its energy. The two disagree a little
//! on the place: the particle is put on the chord, where it is known to be outside everything, and
//! the next chord aims from there at where the `physical` path ends.
//!
//! A rebound too small to outlast a step becomes rest. The surface then supports the particle,
//! which slides along it under Coulomb friction for what is left of the step. All of that is
//! worked out in the `frame` in which its supports stand still.

use glam::{UVec3, Vec3};

use super::colliders::*;
use super::movement::{Contact, Ending, Flight, Movement, start_movement};
use super::placed::{carried, shared_frame};
use super::state::World;
use super::supports::*;
use crate::exact::integrate;
use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::sim::*;

/// A straight move.
#[derive(Clone, Copy)]
struct Chord {
    start: Vec3,
    way: Vec3,
    seconds: f32,
    /// Seconds from its start to the end of the step.
    ahead: f32,
}

/// The first surface on a chord. Its `row` is `NONE` if there is none.
struct FirstHit {
    hit: Hit,
    row: u32,
}

/// Where `gap + lead s + bend s^2` falls through zero, for s from 0 to 1.
fn crossing(gap: f32, lead: f32, bend: f32) -> f32 {
    let spread = root(lead * lead - 4.0 * bend * gap);
    let share = if lead > TINY {
        (lead + spread) * reciprocal(-2.0 * bend)
    } else {
        2.0 * gap * reciprocal(spread - lead)
    };
    share.clamp(0.0, 1.0)
}

/// The acceleration that the air gives, by which a wind presses a particle to a wall.
fn drag_acceleration(kind: &Kind, velocity: Vec3) -> Vec3 {
    let air = kind.wind - velocity;
    let quadratic =
        if kind.quadratic_drag > 0.0 { kind.quadratic_drag * length3(air) } else { 0.0 };
    air * (kind.drag + quadratic)
}

/// What the speed of a particle that settles on a sphere is multiplied by.
///
/// It slides along tangents, and falls back from each. The part of the `impact` that such a fall
/// explains was taken from the sliding, and is given back.
fn curve_gain(radius: f32, sliding: Vec3, impact: f32, press: f32, dt: f32) -> f32 {
    let (squared, curvature) = (dot3(sliding, sliding), reciprocal(radius));
    let most = 1.5 * (dt * dt) * curvature * (squared * curvature + press);
    let gain = (impact * impact * reciprocal(squared)).min(most).min(1.0);
    1.0 + gain * reciprocal(1.0 + root(1.0 + gain))
}

impl World<'_> {
    #[inline]
    fn sweep_all(
        self,
        particle: &Particle,
        chord: Chord,
        radius: f32,
        skin: f32,
        supports: &Supports,
    ) -> FirstHit {
        let hit = Hit { normal: Vec3::ZERO, amount: MISS, on_edge: false };
        let mut first = FirstHit { hit, row: NONE };
        // A chord that runs along a surface leans into it by rounding alone.
        let noise = 4e-7 * sum_abs(chord.way) + TINY;
        for (row, collider) in self.colliders_for(particle) {
            let own_skin = skin + collider.skin;
            let is_support = supports.rows.cmpeq(UVec3::splat(row)).any();
            let slack = if is_support { noise + 0.25 * own_skin } else { noise };
            let point = carried(chord.start, collider.velocity, chord.ahead);
            let way = carried(chord.way, collider.velocity, -chord.seconds);
            let hit = self.sweep_placed(collider, point, way, radius, own_skin, slack);
            if hit.amount < first.hit.amount {
                first = FirstHit { hit, row };
            }
        }
        first
    }

    /// A rounded edge is approached in rounds, each as far as its tangent plane: Newton's method.
    #[inline]
    fn first_hit(
        self,
        particle: &Particle,
        chord: Chord,
        radius: f32,
        skin: f32,
        supports: &Supports,
    ) -> FirstHit {
        let (mut gone, mut round) = (0.0, 1);
        loop {
            let rest = Chord {
                start: chord.start + chord.way * gone,
                way: chord.way * (1.0 - gone),
                seconds: chord.seconds * (1.0 - gone),
                ahead: chord.ahead - chord.seconds * gone,
            };
            let FirstHit { hit, row } = self.sweep_all(particle, rest, radius, skin, supports);
            gone += (1.0 - gone) * hit.amount;
            if !hit.on_edge || hit.amount <= TINY || round == MAX_APPROACHES {
                return FirstHit { hit: Hit { amount: gone, ..hit }, row };
            }
            round += 1;
        }
    }

    #[inline]
    pub fn collide(
        self,
        particle: &Particle,
        kind: &Kind,
        flight: &Flight,
        acceleration: Vec3,
    ) -> Movement {
        let &Flight { seconds, dt, drift, skin, .. } = flight;
        let mut movement = start_movement(particle, seconds);
        let mut physical = movement.position;
        let (mut supports, mut reaction) = (unsupported(), Reaction::default());
        let (mut left, mut frame, mut pinched) = (seconds, Vec3::ZERO, false);
        for contact in 1..=MAX_CONTACTS {
            let (net, friction) = (acceleration + reaction.push, kind.friction + reaction.friction);
            let in_frame = (frame != Vec3::ZERO).then(|| Kind { wind: kind.wind - frame, ..*kind });
            let start = carried(movement.velocity, frame, -1.0);
            let free = integrate(in_frame.as_ref().unwrap_or(kind), start, net, friction, left);
            let displacement = free.displacement + drift * left;
            let way = constrained((physical - movement.position) + displacement, &supports);
            let (way, displacement) =
                (carried(way, frame, left), carried(displacement, frame, left));
            let ahead = flight.ahead - (seconds - left);
            let chord = Chord { start: movement.position, way, seconds: left, ahead };
            let FirstHit { hit: Hit { normal, amount, .. }, row } =
                self.first_hit(particle, chord, kind.radius, skin, &supports);
            if row == NONE {
                movement.position += way;
                movement.velocity = carried(constrained(free.velocity, &supports), frame, 1.0);
                break;
            }

            let collider = &self.tables.colliders[row as usize];
            let lead = (movement.velocity + drift) * left;
            let approach = dot3(carried(way, collider.velocity, -left), normal);
            let share = match collider.flags & DATED_BY_CHORD != 0 {
                true => amount,
                false => {
                    crossing(-approach * amount, dot3(lead, normal), approach - dot3(lead, normal))
                }
            };
            movement.position += way * amount;
            physical += (lead + (displacement - lead) * share) * share;
            physical -= normal * dot3(physical - movement.position, normal);
            movement.velocity += (free.velocity - start) * share;
            left -= left * share;
            if flight.defer_contact {
                movement.position = carried(movement.position, collider.velocity, left);
                break;
            }

            let outwards = dot3(carried(movement.velocity, collider.velocity, -1.0), normal);
            let impact = (-outwards).max(0.0);
            let pressing =
                acceleration + drag_acceleration(kind, movement.velocity - normal * outwards);
            let press = (-dot3(pressing + reaction.push, normal)).max(0.0);
            let rebound = outwards.max(impact * collider.bounce);
            // Between two walls that both touch it, it would bounce without end in no time.
            let clamped = -approach * amount <= skin && dot3(normal, supports.a) < -0.999;
            let rests = clamped || rebound <= press * dt + TINY;
            if !rests {
                supports = unsupported();
            }
            if self.tables.has_paths {
                frame = shared_frame(collider.velocity, normal, frame, supports.a);
            }
            supports = supported(&supports, row, normal, collider.friction);
            let incoming = carried(movement.velocity, frame, -1.0) - normal * outwards.max(0.0);
            let impulse = reaction_to(incoming, &supports);
            let mut sliding = incoming + impulse.push;
            if collider.variant == SPHERE && rests {
                sliding *= curve_gain(collider.extent.x + kind.radius, sliding, impact, press, dt);
            }
            let braking = impulse.friction * if rests { 1.0 } else { 1.0 + collider.bounce };
            let kept = (1.0 - braking * inverse_root(dot3(sliding, sliding))).max(0.0);
            let leaving = sliding * kept + normal * if rests { 0.0 } else { rebound };
            movement.velocity = carried(leaving, frame, 1.0);

            // Settling back on what it rests on is no hit.
            let stops = kind.flags & (STICKS | DIES_ON_CONTACT) != 0;
            if movement.contact.is_none() && (stops || impact > 1.5 * press * dt + TINY) {
                let (position, velocity) = (movement.position, movement.velocity);
                movement.contact =
                    Some(Contact { position, velocity, normal, seconds: seconds - left });
            }
            if stops {
                if kind.flags & STICKS != 0 {
                    movement.position = carried(
                        movement.position,
                        collider.velocity,
                        ahead - (chord.seconds - left),
                    );
                    (movement.velocity, movement.state) = (Vec3::ZERO, movement.state | STUCK);
                } else {
                    movement.ending = Ending::Died;
                }
                movement.seconds = seconds - left;
                break;
            }

            // A support that it is leaving carries no load. The push falls a little short, so that
            // rounding leaves it pressed to the others and never lifts it off.
            let held = reaction_to(leaving * reciprocal(dt) + pressing, &supports);
            reaction = Reaction { push: held.push * 0.9999, ..held };
            // The rest of the step is lost, but a collider that moves must not pass over it,
            // unless that would push it into one that stands still.
            pinched |= collider.flags & ON_A_PATH == 0;
            if contact == MAX_CONTACTS && !pinched {
                movement.position = carried(movement.position, collider.velocity, left);
            }
        }
        movement
    }
}
