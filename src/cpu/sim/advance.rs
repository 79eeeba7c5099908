//! The second pass of a step: the survivors are moved and compacted. The twin of
//! `shaders/sim/advance.wgsl`.

use rayon::prelude::*;

use super::classify::Classified;
use super::knots::{knot, ranked};
use super::movement::{Ending, apply_movement};
use super::state::World;
use super::{CHUNK, split_into};
use crate::layout::Particle;
use crate::layout::sim::*;

impl World<'_> {
    /// Fills `slots` with the survivors of `old`, a step on and in the same order.
    pub fn advance(self, old: &[Particle], found: &[Classified], slots: &mut Vec<Particle>) {
        let survivors = old
            .chunks(CHUNK)
            .zip(found)
            .map(|(chunk, classified)| chunk.len() - classified.dead.len());
        slots.resize(survivors.clone().sum(), Particle::default());
        let tasks = split_into(slots, survivors).into_par_iter().zip(found).enumerate();
        tasks.for_each(|(chunk, (slots, classified))| {
            let mut dead = classified.dead.iter().peekable();
            let alive = (0..CHUNK).filter(|index| dead.next_if_eq(&index).is_none());
            for (slot, index) in slots.iter_mut().zip(alive.map(|index| chunk * CHUNK + index)) {
                let rank = if old[index].is_knot() { old[index].rank() } else { 0 };
                let own = &old[index - rank..];
                *slot = match rank {
                    0 | 1 => self.advance_particle(&own[0], rank == 1),
                    _ => self.shifted_knot(own, self.kind_of(&own[0]), rank as u32),
                };
            }
        });
    }

    pub fn advance_in_place(self, chunk: &mut [Particle]) {
        for particle in chunk {
            *particle = self.advance_particle(particle, false);
        }
    }

    /// `original` a step on, or else its `first_knot`.
    // Inlining all that this calls keeps a particle in registers, which halves the time of a step.
    #[inline(always)]
    fn advance_particle(self, original: &Particle, first_knot: bool) -> Particle {
        let kind = self.kind_of(original);
        let particle = Particle { state: original.state & !FRESH, ..*original };
        let movement = self.move_particle(&particle, kind, self.step.length, false);
        if self.step.volume.mode == RECYCLE && movement.ending == Ending::Outside {
            let reborn = self.respawn(original, kind);
            return match first_knot {
                true => ranked(knot(reborn.position, reborn.birth(), JUMP), 1),
                false => apply_movement(&reborn, &self.move_newborn(&reborn, kind)),
            };
        }
        if first_knot {
            return self.first_knot(&movement, u64::from(self.step.now.wrapping_sub(1)) << 32);
        }
        apply_movement(&particle, &movement)
    }
}
