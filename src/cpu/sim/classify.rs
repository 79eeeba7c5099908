//! The first pass of a step: which particles die, and how many children each spawns. The twin of
//! `shaders/sim/classify.wgsl`, with a plain loop where that has marks and prefix sums.

use glam::Vec3;

use super::CHUNK;
use super::firing::is_handled;
use super::lifetime::{Outcome, spawn_count};
use super::state::World;
use crate::layout::Particle;
use crate::layout::sim::*;

/// What `classify` finds in one chunk.
#[derive(Default)]
pub struct Classified {
    /// Indices in the chunk, rising.
    pub dead: Vec<usize>,
    pub requests: Vec<SpawnRequest>,
    pub events: Vec<Record>,
    pub lost: u64,
}

/// The births that one batch, or one spawner of one parent, asks for.
#[derive(Clone, Copy)]
pub struct SpawnRequest {
    pub requester: Requester,
    pub kind: u32,
    /// In slots.
    pub count: u32,
}

#[derive(Clone, Copy)]
pub enum Requester {
    Batch(u32),
    Parent { slot: u32, spawner: u32 },
}

impl World<'_> {
    /// Classifies the chunk of `old` that starts at `first_slot`.
    pub fn classify(self, first_slot: usize, old: &[Particle]) -> Classified {
        let mut classified = Classified::default();
        for (index, particle) in old[first_slot..].iter().take(CHUNK).enumerate() {
            if particle.is_knot() {
                // It dies with the slot before it, which may be in another chunk.
                let head = &old[first_slot + index - particle.rank()];
                let dies = particle.rank() == 0
                    || match index.checked_sub(1) {
                        Some(before) => classified.dead.last() == Some(&before),
                        None => self.outcome_of(head, self.kind_of(head)).dies,
                    };
                classified.dead.extend(dies.then_some(index));
                continue;
            }
            let kind = self.kind_of(particle);
            let outcome = self.outcome_of(particle, kind);
            if outcome.dies {
                classified.dead.push(index);
                classified.lost += u64::from(particle.has_blown_up());
            }
            let slot = (first_slot + index) as u32;
            if kind.flags & (BURST | COLLISION) != 0 && (outcome.hit || outcome.spawns_on_death) {
                classified.events.extend(self.report(particle, kind, &outcome, slot));
            }
            for (row, spawner) in (kind.first_spawner..).zip(self.tables.spawners_of(kind)) {
                let count = spawn_count(spawner, particle, kind, &outcome);
                if count > 0 {
                    classified.requests.push(SpawnRequest {
                        requester: Requester::Parent { slot, spawner: row },
                        kind: spawner.kind,
                        count: count * self.tables.kinds[spawner.kind as usize].slots(),
                    });
                }
            }
        }
        classified
    }

    /// The events of `particle`, which is in `slot`, in this step.
    pub fn report(
        self,
        particle: &Particle,
        kind: &Kind,
        outcome: &Outcome,
        slot: u32,
    ) -> impl Iterator<Item = Record> {
        let movement = self.move_particle(particle, kind, outcome.steps, false);
        let contact = movement.contact.unwrap_or_default();
        let record = |what: u32, happened: bool, position: Vec3, velocity: Vec3| {
            let (step, id, wanted) = (self.step.now, particle.id, kind.flags & what != 0);
            (wanted && happened && movement.state & SUNK != SUNK).then(|| Record {
                position,
                kind: particle.kind(),
                velocity,
                id,
                what,
                step,
                slot,
                handle: if is_handled(kind) { self.firing_of(id).handle } else { 0 },
            })
        };
        let hit = record(COLLISION, outcome.hit, contact.position, contact.velocity);
        hit.into_iter().chain(record(
            BURST,
            outcome.spawns_on_death,
            movement.position,
            movement.velocity,
        ))
    }
}
