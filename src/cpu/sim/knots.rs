//! The points of ribbons. The twin of `shaders/sim/knots.wgsl`.
//!
//! A particle with a ribbon is born with a fixed number of *knots* in the slots after its own, and
//! they die with it. Compaction keeps order, so they stay together and need no links. The first knot
//! holds a bounce or a jump of the last step, if there was one. The rest are older and older points
//! of its path, and each step shifts them along as it copies them.

use glam::Vec3;

use super::movement::{Movement, apply_movement, start_movement};
use super::state::World;
use crate::cpu::common::clock::{Fixed, whole};
use crate::layout::Particle;
use crate::layout::sim::*;

/// The point that was passed at `time`.
pub fn knot(position: Vec3, time: Fixed, flags: u32) -> Particle {
    let tag = KNOT | time as u32 & 0xffff_0000;
    let point = Particle { position, tag, born: whole(time), ..Particle::default() };
    Particle { state: SUNK | flags, ..apply_movement(&point, &start_movement(&point, 0.0)) }
}

/// `point` as the knot that comes `rank` slots after its particle. One of rank zero was to belong
/// to a particle that there was no room for, and is removed.
pub fn ranked(point: Particle, rank: u32) -> Particle {
    Particle { state: point.state & 0xffff | rank << RANK_SHIFT, ..point }
}

impl World<'_> {
    /// The first knot after `movement`, which began at `start`.
    pub fn first_knot(self, movement: &Movement, start: Fixed) -> Particle {
        let point = match movement.contact {
            _ if movement.wrapped => knot(movement.position, join(self.step.end), JUMP),
            Some(contact) => knot(contact.position, self.after(start, contact.seconds), CORNER),
            None => knot(Vec3::ZERO, 0, UNUSED),
        };
        ranked(point, 1)
    }

    /// Knot `rank` of `particle`, which has just been born and has then made `movement`.
    pub fn newborn_knot(self, particle: &Particle, movement: &Movement, rank: u32) -> Particle {
        match rank {
            1 => self.first_knot(movement, particle.birth()),
            2 => ranked(knot(particle.position, particle.birth(), 0), rank),
            _ => ranked(knot(Vec3::ZERO, 0, UNUSED), rank),
        }
    }

    /// What knot `rank`, which is not the first, becomes. `old` starts with its particle.
    #[inline]
    pub fn shifted_knot(self, old: &[Particle], kind: &Kind, rank: u32) -> Particle {
        let before = self.step.now.wrapping_sub(1);
        let due = u32::from(before.is_multiple_of(kind.knot_steps));
        let added = due + u32::from(old[1].state & UNUSED == 0);
        let point = match rank - 2 < due {
            true => knot(old[0].position, u64::from(before) << 32, 0),
            false if rank - 2 < added => old[1],
            false => old[(rank - added) as usize],
        };
        ranked(point, rank)
    }
}

// Only on the CPU.

/// The slots of `particles`, whose ribbons start where they are at the end of step `now`.
pub(crate) fn with_knots(particles: &[Particle], kinds: &[Kind], now: u32) -> Vec<Particle> {
    let slots = |&particle: &Particle| {
        let point = move |rank: u32| match rank {
            0 => particle,
            2 => ranked(knot(particle.position, u64::from(now) << 32, 0), rank),
            _ => ranked(knot(Vec3::ZERO, 0, UNUSED), rank),
        };
        (0..kinds[particle.kind() as usize].slots()).map(point)
    };
    particles.iter().flat_map(slots).collect()
}
