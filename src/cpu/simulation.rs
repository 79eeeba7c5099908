//! A whole simulation on the CPU: its particles, its counts, and the three passes of a step.

use std::borrow::Cow;

use rayon::prelude::*;

use super::sim::classify::{Classified, Requester, SpawnRequest};
use super::sim::knots::with_knots;
use super::sim::lifetime::is_alive;
use super::sim::state::World;
use super::sim::{CHUNK, split_into};
use crate::layout::Particle;
use crate::layout::sim::*;
use crate::plan::Plan;
use crate::timeline::{Births, Counts, Director, Events, Input};
use crate::{Error, Result};

/// The reference simulation. It gives the same bits as [`Simulation`](crate::Simulation).
#[derive(Debug)]
pub struct CpuSimulation {
    director: Director,
    /// With those that are gone and not yet removed, as the GPU has them.
    slots: Vec<Particle>,
    spare: Vec<Particle>,
    /// For each kind, those that have been born, and those that parents have asked for.
    birth_counts: Vec<[u64; 2]>,
    /// The events that are kept, and how many there have been.
    events: (Vec<Record>, u64),
    /// The lost that have been removed.
    lost_removed: u64,
}

impl CpuSimulation {
    /// The most memory that a particle takes: two copies of its state.
    pub const BYTES_PER_PARTICLE: u64 = 2 * size_of::<Particle>() as u64;

    /// A simulation at time zero, which has run through any `start_time`.
    pub fn new(plan: &Plan) -> Result<Self> {
        let start = plan.step_showing(0.0);
        let mut simulation = Self::seeking(plan, start)?;
        while simulation.steps() < start {
            simulation.step(&Input::default());
        }
        Ok(simulation)
    }

    /// A simulation at the latest step from which step `target` comes out exactly as it would
    /// from time zero. Cues that are over by then are left out.
    pub fn seeking(plan: &Plan, target: u64) -> Result<Self> {
        plan.fit(u64::MAX, "on the CPU")?;
        let mut custom = plan.scene().force.iter().filter_map(crate::scene::Force::as_custom);
        if let Some(force) = custom.find(|force| force.twin.is_none()) {
            return Err(Error::NoTwin(force.shader.display().to_string()));
        }
        let (mut slots, mut spare, capacity) = (Vec::new(), Vec::new(), plan.capacity().into());
        // The system maps pages only as they are written, so a large capacity costs nothing yet.
        let reserve = |side: &mut Vec<Particle>| side.try_reserve_exact(capacity as usize);
        reserve(&mut slots).and(reserve(&mut spare)).map_err(|_| Error::NoMemory { capacity })?;
        slots.extend(with_knots(&plan.compiled().given, &plan.compiled().tables.kinds, 0));
        let director = Director::new(plan, target);
        let mut simulation = Self {
            birth_counts: director.requested.iter().map(|&given| [given, 0]).collect(),
            director,
            slots,
            spare,
            events: Default::default(),
            lost_removed: 0,
        };
        simulation.step(&Input::default());
        Ok(simulation)
    }

    /// Takes one step.
    pub fn step(&mut self, input: &Input) {
        self.director.apply_retune();
        self.director.advance(input);
        let Self { director, slots, spare, .. } = self;
        let mut found = Vec::new();
        if director.step.compacts != 0 {
            std::mem::swap(slots, spare);
            found = compact(director, spare, slots);
        } else if director.moves() {
            let world = World { tables: &director.tables, step: &director.step };
            slots.par_chunks_mut(CHUNK).for_each(|chunk| world.advance_in_place(chunk));
        }
        let kinds = director.tables.kinds.clone();
        let births = |it: SpawnRequest| u64::from(it.count / kinds[it.kind as usize].slots());
        for granted in emit(director, &found, spare, slots) {
            self.birth_counts[granted.kind as usize][0] += births(granted);
        }
        if self.slots.len() > self.plan().capacity() as usize {
            self.director.plan = self.plan().grown_to(self.slots.len() as u64);
        }
        for classified in found {
            self.lost_removed += classified.lost;
            for request in classified.requests {
                self.birth_counts[request.kind as usize][1] += births(request);
            }
            let (kept, total) = &mut self.events;
            *total += classified.events.len() as u64;
            kept.extend(classified.events.iter().take(MAX_EVENTS as usize - kept.len()));
        }
    }

    /// The director and the slots at `time`. Within the next step, that takes a preview.
    pub(crate) fn state_at(&self, time: f64) -> (Cow<'_, Director>, Cow<'_, [Particle]>) {
        let Some(preview) = self.director.preview(time) else {
            return (Cow::Borrowed(&self.director), Cow::Borrowed(&self.slots));
        };
        let mut slots = Vec::new();
        let found = compact(&preview, &self.slots, &mut slots);
        emit(&preview, &found, &self.slots, &mut slots);
        (Cow::Owned(preview), Cow::Owned(slots))
    }

    /// Fires effects, moves things and changes forces.
    pub fn director(&mut self) -> &mut Director {
        &mut self.director
    }

    /// The events since they were last taken.
    pub fn take_events(&mut self) -> Events {
        let (kept, total) = std::mem::take(&mut self.events);
        Events::new(kept, total)
    }

    /// The plan that it runs, with the capacity that it has grown to.
    pub fn plan(&self) -> &Plan {
        &self.director.plan
    }

    /// The steps that have been taken.
    pub fn steps(&self) -> u64 {
        self.director.steps()
    }

    /// The live particles, in order.
    pub fn particles(&self) -> impl Iterator<Item = &Particle> {
        let Director { tables, step, .. } = &self.director;
        self.slots.iter().filter(|particle| is_alive(particle, &tables.kinds, step.now))
    }

    /// A hash of every bit of the live particles, in order, for pinning a scene in a test.
    pub fn state_hash(&self) -> u64 {
        let words =
            self.particles().flat_map(|particle| bytemuck::cast::<Particle, [u32; 10]>(*particle));
        // FNV-1a, a word at a time.
        words.fold(0xcbf2_9ce4_8422_2325, |hash: u64, word| {
            (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3)
        })
    }

    /// Replaces all its particles.
    pub(crate) fn replace_slots(&mut self, particles: &[Particle]) {
        self.slots = with_knots(particles, &self.director.tables.kinds, self.director.step.now);
    }

    pub(crate) fn timeline(&self) -> &Director {
        &self.director
    }

    pub(crate) fn slots(&self) -> &[Particle] {
        &self.slots
    }

    /// What has become of the particles that it has simulated.
    pub fn counts(&self) -> Counts {
        let live = self.particles().count() as u64;
        let lost = self.lost_removed
            + self.slots.iter().filter(|particle| particle.has_blown_up()).count() as u64;
        Counts::new(
            live,
            lost,
            Births::of(self.birth_counts.iter().copied(), &self.director.requested),
        )
    }
}

/// Classifies `old`, and fills `slots` with its survivors at the end of `director`'s step.
pub(super) fn compact(
    director: &Director,
    old: &[Particle],
    slots: &mut Vec<Particle>,
) -> Vec<Classified> {
    let world = World { tables: &director.tables, step: &director.step };
    let chunks = (0..old.len().div_ceil(CHUNK)).into_par_iter();
    let found: Vec<Classified> = chunks.map(|chunk| world.classify(chunk * CHUNK, old)).collect();
    world.advance(old, &found, slots);
    found
}

/// Appends the births of the emitters, then those that were `found` among `old`. It grants them in
/// order until there is no more room, and returns what it granted.
pub(super) fn emit(
    director: &Director,
    found: &[Classified],
    old: &[Particle],
    slots: &mut Vec<Particle>,
) -> Vec<SpawnRequest> {
    let Director { tables, step, batches, plan, .. } = director;
    let emitted = (0..).zip(batches).map(|(index, batch)| SpawnRequest {
        requester: Requester::Batch(index),
        kind: tables.spawners[batch.spawner as usize].kind,
        count: batch.count,
    });
    let spawned = found.iter().flat_map(|classified| classified.requests.iter().copied());
    let mut requests: Vec<SpawnRequest> = emitted.chain(spawned).collect();
    let survivors = slots.len();
    let wanted: u64 = requests.iter().map(|request| u64::from(request.count)).sum();
    let mut capacity = plan.grown_to(survivors as u64 + wanted).capacity();
    if slots.try_reserve_exact(capacity as usize - survivors).is_err() {
        capacity = slots.capacity() as u32;
    }
    let mut room = capacity - survivors as u32;
    for request in &mut requests {
        request.count = request.count.min(room);
        room -= request.count;
    }
    slots.resize((capacity - room) as usize, Particle::default());

    let counts = requests.iter().map(|request| request.count as usize);
    split_into(&mut slots[survivors..], counts).into_par_iter().zip(&requests).for_each(
        |(new_slots, request)| {
            World { tables, step }.emit(request.requester, batches, old, new_slots)
        },
    );
    requests
}
