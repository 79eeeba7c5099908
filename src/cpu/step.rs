//! A whole simulation on the CPU: the twin of `census.wgsl` and `advance.wgsl`, with plain loops
//! where they have marks and prefix sums.

use rayon::prelude::*;

use super::fate::{is_alive, litter};
use super::state::{Particle, World};
use super::travel::{Ending, landed};
use crate::plan::tables::*;
use crate::plan::{Births, Counts, Director, Events, Input, Plan};
use crate::{Error, Result};

/// Particles that one task takes.
const CHUNK: usize = 4096;

/// The reference simulation. It gives the same bits as [`Simulation`](crate::Simulation).
#[derive(Debug)]
pub struct CpuSimulation {
    director: Director,
    /// With those that are gone and not yet removed, as the GPU has them.
    slots: Vec<Particle>,
    spare: Vec<Particle>,
    /// For each kind, those that have been born, and those that parents have asked for.
    ledger: Vec<[u64; 2]>,
    /// The events that are kept, and how many there have been.
    events: (Vec<Record>, u64),
    /// The lost that have been removed.
    swept: u64,
}

/// What the census finds in one chunk.
#[derive(Default)]
struct Census {
    /// Indices in the chunk, rising.
    dead: Vec<usize>,
    litters: Vec<Litter>,
    events: Vec<Record>,
    lost: u64,
}

/// Births that have one source.
#[derive(Clone, Copy)]
struct Litter {
    source: Source,
    kind: u32,
    count: u32,
}

#[derive(Clone, Copy)]
enum Source {
    Batch(u32),
    Parent { slot: u32, rule: u32 },
}

impl CpuSimulation {
    /// The most memory that a particle takes: two copies of its state.
    pub const BYTES_A_PARTICLE: u64 = 2 * size_of::<Particle>() as u64;

    /// A simulation at time zero.
    pub fn new(plan: &Plan) -> Result<Self> {
        Self::seeking(plan, 0)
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
        slots.extend(&plan.compiled().given);
        let director = Director::new(plan, target);
        let mut simulation = Self {
            ledger: director.asked.iter().map(|&given| [given, 0]).collect(),
            director,
            slots,
            spare,
            events: Default::default(),
            swept: 0,
        };
        simulation.step(&Input::default());
        Ok(simulation)
    }

    /// Takes one step.
    pub fn step(&mut self, input: &Input) {
        self.director.advance(input);
        let Director { tables, step, batches, plan, .. } = &self.director;
        let world = World { tables, step };
        let emitted = |(index, batch): (u32, &Batch)| Litter {
            source: Source::Batch(index),
            kind: tables.launches[batch.launch as usize].kind,
            count: batch.count,
        };
        let mut litters: Vec<Litter> = (0..).zip(batches).map(emitted).collect();
        if step.compacts == 0 && self.director.moves() {
            self.slots.par_chunks_mut(CHUNK).for_each(|chunk| world.advance_in_place(chunk));
        } else if step.compacts != 0 {
            std::mem::swap(&mut self.slots, &mut self.spare);
            let chunks = self.spare.par_chunks(CHUNK);
            let found: Vec<Census> =
                chunks.enumerate().map(|(chunk, old)| world.census(chunk * CHUNK, old)).collect();
            world.compact(&self.spare, &found, &mut self.slots);
            for census in found {
                self.swept += census.lost;
                census.litters.iter().for_each(|litter| {
                    self.ledger[litter.kind as usize][1] += u64::from(litter.count)
                });
                let (kept, total) = &mut self.events;
                *total += census.events.len() as u64;
                kept.extend(census.events.iter().take(MOST_EVENTS as usize - kept.len()));
                litters.extend(census.litters);
            }
        }

        // Births are granted in order until there is no more room.
        let survivors = self.slots.len();
        let mut room = plan.capacity() - survivors as u32;
        for litter in &mut litters {
            litter.count = litter.count.min(room);
            room -= litter.count;
            self.ledger[litter.kind as usize][0] += u64::from(litter.count);
        }
        self.slots.resize((plan.capacity() - room) as usize, Particle::default());

        let cradles = split_into(
            &mut self.slots[survivors..],
            litters.iter().map(|litter| litter.count as usize),
        );
        let old = &self.spare;
        cradles
            .into_par_iter()
            .zip(litters)
            .for_each(|(cradle, litter)| world.bear(litter.source, batches, old, cradle));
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

    /// The plan that it runs.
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

    pub(crate) fn clock(&self) -> &Director {
        &self.director
    }

    pub(crate) fn slots(&self) -> &[Particle] {
        &self.slots
    }

    /// What has become of the particles that it has simulated.
    pub fn counts(&self) -> Counts {
        let live = self.particles().count() as u64;
        let lost =
            self.swept + self.slots.iter().filter(|particle| particle.is_lost()).count() as u64;
        Counts::new(live, lost, Births::of(self.ledger.iter().copied(), &self.director.asked))
    }
}

/// `all` cut into consecutive slices of these `lengths`.
fn split_into<T>(mut all: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.map_while(|length| all.split_off_mut(..length)).collect()
}

impl World<'_> {
    fn census(self, first_slot: usize, old: &[Particle]) -> Census {
        let mut census = Census::default();
        for (index, particle) in old.iter().enumerate() {
            let kind = self.kind_of(particle);
            let fate = self.fate_of(particle, kind);
            if fate.dies {
                census.dead.push(index);
                census.lost += u64::from(particle.is_lost());
            }
            let slot = (first_slot + index) as u32;
            if kind.flags & (BURST | COLLISION) != 0 && (fate.hit || fate.bequeaths) {
                census.events.extend(self.report(particle, kind, &fate, slot));
            }
            for (rule, launch) in (kind.first_rule..).zip(self.tables.rules(kind)) {
                let count = litter(launch, particle, kind, &fate);
                if count > 0 {
                    census.litters.push(Litter {
                        source: Source::Parent { slot, rule },
                        kind: launch.kind,
                        count,
                    });
                }
            }
        }
        census
    }

    /// Fills `slots` with the survivors of `old`, a step on and in the same order.
    fn compact(self, old: &[Particle], found: &[Census], slots: &mut Vec<Particle>) {
        let survivors =
            old.chunks(CHUNK).zip(found).map(|(chunk, census)| chunk.len() - census.dead.len());
        slots.resize(survivors.clone().sum(), Particle::default());
        let tasks =
            split_into(slots, survivors).into_par_iter().zip(old.par_chunks(CHUNK)).zip(found);
        tasks.for_each(|((slots, old), census)| {
            let mut dead = census.dead.iter().peekable();
            let alive =
                old.iter().enumerate().filter(|(index, _)| dead.next_if_eq(&index).is_none());
            slots
                .iter_mut()
                .zip(alive)
                .for_each(|(slot, (_, particle))| *slot = self.advanced(particle));
        });
    }

    fn advance_in_place(self, chunk: &mut [Particle]) {
        for particle in chunk {
            *particle = self.advanced(particle);
        }
    }

    // Inlining all that this calls keeps a particle in registers, which halves the time of a step.
    #[inline(always)]
    fn advanced(self, original: &Particle) -> Particle {
        let kind = self.kind_of(original);
        let particle = Particle { state: original.state & !FRESH, ..*original };
        let flight = self.travel(&particle, kind, 1.0, false);
        if self.step.volume.mode == RECYCLE && flight.ending == Ending::Outside {
            return self.reborn(original, kind);
        }
        landed(&particle, &flight)
    }

    fn bear(self, source: Source, batches: &[Batch], old: &[Particle], cradle: &mut [Particle]) {
        let slots = cradle.par_iter_mut().with_min_len(CHUNK).enumerate();
        match source {
            Source::Batch(batch) => {
                let batch = &batches[batch as usize];
                let launch = &self.tables.launches[batch.launch as usize];
                slots.for_each(|(index, slot)| {
                    *slot = self.newborn(launch, &self.emitted(batch, index as u32))
                });
            }
            Source::Parent { slot, rule } => {
                let (parent, rule) = (&old[slot as usize], &self.tables.launches[rule as usize]);
                let kind = self.kind_of(parent);
                let fate = self.fate_of(parent, kind);
                slots.for_each(|(index, slot)| {
                    *slot =
                        self.newborn(rule, &self.spawned(rule, parent, kind, &fate, index as u32))
                });
            }
        }
    }
}
