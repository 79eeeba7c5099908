//! The buffers of a simulation.

use bytemuck::cast_slice;

use super::layout::{Layouts, STREAM_STRIDES, StepDispatches};
use crate::gpu::Gpu;
use crate::layout::sim::{Spawner, Step};
use crate::plan::Tables;

/// The particles, as three arrays with the same order. `docs/library.md` gives their layout.
#[derive(Clone, Debug)]
pub struct Streams {
    /// `struct { position: vec3f, id: u32 }`
    pub places: wgpu::Buffer,
    /// `struct { velocity: vec3f, tag: u32 }`
    pub motions: wgpu::Buffer,
    /// `struct { born: u32, state: u32 }`
    pub lives: wgpu::Buffer,
}

#[derive(Debug)]
pub(super) struct Buffers {
    pub layouts: Layouts,
    pub step: wgpu::Buffer,
    pub tables: wgpu::Buffer,
    pub work: wgpu::Buffer,
    pub dispatches: wgpu::Buffer,
    pub records: wgpu::Buffer,
    /// Compaction moves the particles from one of these to the other.
    pub streams: [Streams; 2],
}

impl Buffers {
    pub fn new(gpu: &Gpu, layouts: Layouts) -> Self {
        let [places, motions, lives] = layouts.stream_bytes();
        let dispatch_bytes = size_of::<StepDispatches>() as u64;
        Self {
            step: gpu.uniform::<Step>("step"),
            tables: gpu.storage("tables", layouts.tables.size()),
            work: gpu.storage("work", layouts.work.size()),
            records: gpu.storage("events", layouts.event_bytes),
            dispatches: gpu.buffer("step dispatches", dispatch_bytes, wgpu::BufferUsages::INDIRECT),
            streams: [(); 2].map(|()| Streams {
                places: gpu.storage("places", places),
                motions: gpu.storage("motions", motions),
                lives: gpu.storage("lives", lives),
            }),
            layouts,
        }
    }

    /// The write of `rows` to the table `name`, from its row `first` on.
    pub fn table_write<'a, T: bytemuck::Pod>(
        &'a self,
        name: &str,
        first: usize,
        rows: &'a [T],
    ) -> (&'a wgpu::Buffer, u64, &'a [u8]) {
        let offset = self.layouts.tables.offset(name) + (first * size_of::<T>()) as u64;
        (&self.tables, offset, cast_slice(rows))
    }

    /// The write of the stretch of `spawners` that holds all of `rows`.
    pub fn spawner_write<'a>(
        &'a self,
        spawners: &'a [Spawner],
        rows: &[usize],
    ) -> (&'a wgpu::Buffer, u64, &'a [u8]) {
        let first = rows.iter().copied().min().unwrap_or(0);
        let end = rows.iter().max().map_or(0, |last| last + 1);
        self.table_write("spawners", first, &spawners[first..end])
    }

    /// The writes of all of `tables`.
    pub fn table_writes<'a>(
        &'a self,
        tables: &'a Tables,
    ) -> [(&'a wgpu::Buffer, u64, &'a [u8]); 11] {
        [
            self.table_write("kinds", 0, &tables.kinds),
            self.table_write("spawners", 0, &tables.spawners),
            self.table_write("forces", 0, &tables.forces),
            self.table_write("colliders", 0, &tables.colliders),
            self.table_write("points", 0, &tables.points),
            self.table_write("colors", 0, &tables.colors),
            self.table_write("nodes", 0, &tables.nodes),
            self.table_write("faces", 0, &tables.faces),
            self.table_write("facets", 0, &tables.facets),
            self.table_write("lists", 0, &tables.lists),
            self.table_write("firings", 0, &tables.firings),
        ]
    }

    /// The part of the work buffer that holds the counts.
    pub fn counts(&self) -> (&wgpu::Buffer, std::ops::Range<u64>) {
        (&self.work, 0..self.layouts.work.offset("blocks"))
    }

    /// The parts that carry over from one step to the next, with the first `slots` of `side`.
    pub fn state(&self, side: usize, slots: u32) -> [(&wgpu::Buffer, std::ops::Range<u64>); 8] {
        let (slots, marks) = (u64::from(slots), self.layouts.work.offset("marks"));
        let Streams { places, motions, lives } = &self.streams[side];
        let [place_range, motion_range, life_range] =
            STREAM_STRIDES.map(|stride| 0..stride * slots);
        [
            self.counts(),
            (&self.work, marks..marks + 4 * slots.div_ceil(32)),
            (&self.tables, 0..self.tables.size()),
            (&self.dispatches, 0..self.dispatches.size()),
            (&self.records, 0..self.records.size()),
            (places, place_range),
            (motions, motion_range),
            (lives, life_range),
        ]
    }

    /// What each kernel may use when it writes the particles to `side`.
    pub fn resources(&self, side: usize) -> [(&str, wgpu::BindingResource<'_>); 11] {
        let (new, old) = (&self.streams[side], &self.streams[1 - side]);
        [
            ("step_", &self.step),
            ("tables", &self.tables),
            ("work", &self.work),
            ("records", &self.records),
            ("dispatches", &self.dispatches),
            ("places", &new.places),
            ("motions", &new.motions),
            ("lives", &new.lives),
            ("old_places", &old.places),
            ("old_motions", &old.motions),
            ("old_lives", &old.lives),
        ]
        .map(|(name, buffer)| (name, buffer.as_entire_binding()))
    }
}
