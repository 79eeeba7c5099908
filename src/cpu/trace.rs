//! What became of one particle in the last step, for explaining a difference.

use std::sync::Arc;

use super::CpuSimulation;
use super::sim::CHUNK;
use super::sim::classify::Requester;
use super::sim::state::World;
use super::simulation::{compact, emit};
use crate::exact::Probe;
use crate::layout::Particle;

/// Where the particle in a slot came from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    /// It was this before the step.
    Itself(Particle),
    /// This spawned it.
    Parent(Particle),
    Emitter,
}

#[derive(Debug)]
pub(crate) struct Trace {
    pub source: Source,
    /// What the twins were asked about it and its parent, in order, with their rows of the forces.
    pub probes: Vec<(usize, Probe)>,
}

impl CpuSimulation {
    /// Takes the last step again from `before`, its slots at the start, and follows `slot`.
    pub(crate) fn trace(&self, before: &[Particle], slot: usize) -> Trace {
        let mut director = self.timeline().clone();
        let (mut slots, mut found) = (before.to_vec(), Vec::new());
        if director.step.compacts != 0 {
            found = compact(&director, before, &mut slots);
        }
        let dies = |index: &usize| {
            found
                .get(index / CHUNK)
                .is_some_and(|chunk| chunk.dead.binary_search(&(index % CHUNK)).is_ok())
        };
        let survivors = slots.len();
        let requests = emit(&director, &found, before, &mut slots);
        let mut requesters =
            requests.iter().flat_map(|it| std::iter::repeat_n(it.requester, it.count as usize));
        let source = match (0..before.len()).filter(|index| !dies(index)).nth(slot) {
            Some(index) if before[index].is_knot() => Source::Emitter,
            Some(index) => Source::Itself(before[index]),
            None => match requesters.nth(slot - survivors) {
                Some(Requester::Parent { slot, .. }) => Source::Parent(before[slot as usize]),
                _ => Source::Emitter,
            },
        };

        // Once more with that particle or parent alone, and with the twins' calls noted.
        let probes = director.tables.probes.insert(Arc::default()).clone();
        let mut alone = Vec::new();
        if let Source::Itself(particle) | Source::Parent(particle) = source {
            (director.batches, alone) = (Vec::new(), vec![particle]);
        }
        let world = World { tables: &director.tables, step: &director.step };
        match source {
            Source::Itself(_) => world.advance_in_place(&mut alone),
            _ => drop(emit(&director, &[world.classify(0, &alone)], &alone, &mut Vec::new())),
        }
        let ids = [self.slots().get(slot), alone.first()].map(|it| it.map(|particle| particle.id));
        let mut probes = probes.lock().map(|probes| probes.clone()).unwrap_or_default();
        probes.retain(|(_, probe)| ids.contains(&Some(probe.id)));
        Trace { source, probes }
    }
}
