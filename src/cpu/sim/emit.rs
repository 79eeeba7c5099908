//! The last pass of a step: the new particles are made. The twin of `shaders/sim/emit.wgsl`.

use glam::Vec3;
use rayon::prelude::*;

use super::CHUNK;
use super::classify::Requester;
use super::knots::knot;
use super::state::World;
use crate::layout::Particle;
use crate::layout::sim::{Batch, UNUSED};

impl World<'_> {
    pub fn emit(
        self,
        requester: Requester,
        batches: &[Batch],
        old: &[Particle],
        new_slots: &mut [Particle],
    ) {
        let row = match requester {
            Requester::Batch(batch) => batches[batch as usize].spawner,
            Requester::Parent { spawner, .. } => spawner,
        };
        let spawner = &self.tables.spawners[row as usize];
        let each = self.tables.kinds[spawner.kind as usize].slots() as usize;
        let mut births = new_slots.par_chunks_exact_mut(each);
        // A particle whose knots do not all fit is dropped.
        births.take_remainder().fill(knot(Vec3::ZERO, 0, UNUSED));
        let births = births.with_min_len(CHUNK.div_ceil(each)).enumerate();
        match requester {
            Requester::Batch(batch) => births.for_each(|(index, slots)| {
                let origin = self.emitter_origin(spawner, &batches[batch as usize], index as u32);
                self.emit_particle(spawner, &origin, slots);
            }),
            Requester::Parent { slot, .. } => {
                let parent = &old[slot as usize];
                let kind = self.kind_of(parent);
                let outcome = self.outcome_of(parent, kind);
                births.for_each(|(index, slots)| {
                    let origin = self.child_origin(spawner, parent, kind, &outcome, index as u32);
                    self.emit_particle(spawner, &origin, slots);
                });
            }
        }
    }
}
