//! Moving a simulation's state between the GPU and the CPU.

use bytemuck::{bytes_of, cast_slice, pod_read_unaligned};
use glam::UVec2;
use rayon::prelude::*;

use super::Simulation;
use super::buffers::{HEADER, Streams};
use super::shader::Counters;
use crate::cpu::{Counts, CpuSimulation, Particle};
use crate::gpu::Readback;
use crate::plan::tables::*;

/// What follows the counters in the work buffer.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct Header {
    counters: Counters,
    children: UVec2,
    lost: u32,
    padding: u32,
}

impl Header {
    fn counts(&self) -> Counts {
        let Counters { slots, swept, born, emitted, .. } = self.counters;
        let asked = join(emitted).wrapping_add(join(self.children));
        let live = slots.wrapping_sub(self.lost.wrapping_sub(swept)).into();
        Counts {
            live,
            born: join(born),
            dropped: asked.wrapping_sub(join(born)),
            lost: self.lost.into(),
        }
    }
}

/// The first slots of a simulation, as they lie in mapped memory.
pub(crate) struct Snapshot<'a> {
    pub counts: Counts,
    places: &'a [Place],
    motions: &'a [Motion],
    lives: &'a [Life],
}

impl<'a> Snapshot<'a> {
    /// From the `parts` that [`Simulation::read`] copies.
    pub fn new(parts: &[&'a [u8]]) -> Self {
        let (header, places): (Header, &[Place]) =
            (pod_read_unaligned(parts[0]), cast_slice(parts[1]));
        let places = &places[..places.len().min(header.counters.slots as usize)];
        Self {
            counts: header.counts(),
            places,
            motions: cast_slice(parts[2]),
            lives: cast_slice(parts[3]),
        }
    }

    /// With those that are lost and not yet removed.
    pub fn slots(&self) -> impl IndexedParallelIterator<Item = Particle> {
        (self.places, self.motions, self.lives).into_par_iter().map(
            |(&Place { position, id }, &Motion { velocity, tag }, life)| Particle {
                position,
                id,
                velocity,
                tag,
                born: life.born,
                state: life.state,
            },
        )
    }
}

impl Simulation {
    /// What has become of the particles that it has simulated.
    pub fn read_counts(&self, encoder: &mut wgpu::CommandEncoder) -> Readback<Counts> {
        let parts = [(&self.buffers.work, 0..HEADER)];
        Readback::of_buffers(&self.gpu, encoder, &parts, |parts| {
            pod_read_unaligned::<Header>(parts[0]).counts()
        })
    }

    /// The live particles among the first `most` slots, in order.
    pub fn read_particles(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        most: u64,
    ) -> Readback<Vec<Particle>> {
        self.read(encoder, most, |snapshot| {
            let mut particles: Vec<Particle> = snapshot.slots().collect();
            particles.retain(|particle| !particle.is_lost());
            particles
        })
    }

    pub(crate) fn read<T>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        most: u64,
        decode: impl Fn(Snapshot) -> T + Send + 'static,
    ) -> Readback<T> {
        let slots = most.min(self.sizes.capacity.into()).max(1);
        let Streams { places, motions, lives } = self.streams();
        let parts = [
            (&self.buffers.work, 0..HEADER),
            (places, 0..16 * slots),
            (motions, 0..16 * slots),
            (lives, 0..8 * slots),
        ];
        Readback::of_buffers(&self.gpu, encoder, &parts, move |parts| decode(Snapshot::new(parts)))
    }

    /// Takes over the particles and the clock of `reference`.
    ///
    /// # Panics
    /// If `reference` runs another plan.
    pub fn copy_from(&mut self, encoder: &mut wgpu::CommandEncoder, reference: &CpuSimulation) {
        assert!(self.plan().is(reference.plan()), "the two run different plans");
        self.director = reference.director().clone();
        self.clear(encoder);
        let (all, counts) = (reference.slots(), reference.counts());
        let slots = all.len() as u32;
        let places: Vec<Place> =
            all.par_iter().map(|&Particle { position, id, .. }| Place { position, id }).collect();
        let motions: Vec<Motion> = all
            .par_iter()
            .map(|&Particle { velocity, tag, .. }| Motion { velocity, tag })
            .collect();
        let lives: Vec<Life> =
            all.par_iter().map(|&Particle { born, state, .. }| Life { born, state }).collect();
        let counters = Counters {
            slots,
            swept: (counts.lost + counts.live) as u32 - slots,
            born: split(counts.born),
            emitted: split(counts.born.wrapping_add(counts.dropped)),
            ..Counters::default()
        };
        let header =
            Header { counters, children: UVec2::ZERO, lost: counts.lost as u32, padding: 0 };
        // The next census looks at every particle.
        let marks: Vec<u32> = (0..slots)
            .step_by(32)
            .map(|first| u32::MAX >> (32 - (slots - first).min(32)))
            .collect();
        let groups = slots.div_ceil(32 * self.sizes.scan_lanes);
        let census = [groups.min(self.sizes.fold), groups.div_ceil(self.sizes.fold), 1];
        let (buffers, streams) = (&self.buffers, self.streams());
        let work = [
            (&buffers.work, 0, bytes_of(&header)),
            (&buffers.work, buffers.marks, cast_slice(&marks)),
        ];
        self.gpu.upload(encoder, &[work[0], work[1], (&buffers.dispatches, 0, bytes_of(&census))]);
        // One at a time, since together they can be larger than a buffer.
        self.gpu.upload(encoder, &[(&streams.places, 0, cast_slice(&places))]);
        self.gpu.upload(encoder, &[(&streams.motions, 0, cast_slice(&motions))]);
        self.gpu.upload(encoder, &[(&streams.lives, 0, cast_slice(&lives))]);
    }
}
