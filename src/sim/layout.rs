//! The buffers that a step works in, declared once for Rust and WGSL.

use glam::{UVec2, Vec4};

use crate::layout::dispatch::DispatchArgs;
use crate::layout::sim::*;
use crate::layout::{Atomic, BufferLayout};
use crate::plan::Plan;

crate::layout::shared! {
    include crate::layout::dispatch::wgsl;

    constants {
        /// A parent's entry in `Work::child_counts` stops at this.
        MANY_CHILDREN: u32 = 255;
        /// The two 64-bit counters that each kind has in `Work::birth_counts`: those born, and
        /// those that parents have asked for.
        BORN: u32 = 0;
        REQUESTED: u32 = 2;
    }

    /// The counts that one thread keeps.
    struct Counters {
        /// The slots that are in use, and those that were before this step.
        slots: u32,
        previous: u32,
        survivors: u32,
        /// The slots that the last step or preview filled.
        filled: u32,
        /// The particles that blew up and have been removed.
        lost_removed: u32,
    }

    /// The start of the work buffer.
    struct WorkHeader {
        counters: Counters,
        /// All the particles that have blown up.
        lost: Atomic,
        /// Those that hold a slot and are not alive: the sunk, and newborns whose life is over.
        expired: Atomic,
        /// The events since they were last taken.
        events: Atomic,
    }

    /// What `classify` finds among 32 particles: a bit for each that dies and for each that spawns,
    /// and the number of their children.
    struct Tally {
        dead: Atomic,
        parents: Atomic,
        children: Atomic,
    }

    /// A tally with its prefix sums. The sums start again in each block of words.
    struct Word {
        /// A bit for each that dies, and the survivors before the word. They are read together.
        dead_and_before: UVec2,
        /// A bit for each that spawns.
        parents: u32,
        children_before: u32,
    }

    /// The indirect dispatches of a step.
    struct StepDispatches {
        classify: DispatchArgs,
        scan_words: DispatchArgs,
        advance: DispatchArgs,
        emit: DispatchArgs,
    }
}

/// Threads in a workgroup that has one for each particle.
pub(super) const WORKGROUP_SIZE: u32 = 128;
/// Threads in a workgroup that makes a prefix sum, on a GPU and on a software driver.
pub(super) const SCAN_SIZES: (u32, u32) = (256, 8);

/// The bytes of a particle in each of its three streams.
pub(super) const STREAM_STRIDES: [u64; 3] =
    [size_of::<Place>() as u64, size_of::<Motion>() as u64, size_of::<Life>() as u64];

/// The layouts of one plan's buffers.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layouts {
    pub capacity: u32,
    pub scan_size: u32,
    /// The workgroups of `scan_words`, each of which takes `scan_size` words of 32 particles.
    pub blocks: u32,
    pub tables: BufferLayout,
    pub work: BufferLayout,
    pub event_bytes: u64,
}

impl Layouts {
    pub fn new(plan: &Plan, scan_size: u32) -> Self {
        let (tables, capacity) = (&plan.compiled().tables, plan.capacity());
        let words = capacity.max(1).div_ceil(32);
        let blocks = words.div_ceil(scan_size);
        let events = if tables.reports() { MAX_EVENTS } else { 1 };
        Self {
            capacity,
            scan_size,
            blocks,
            tables: BufferLayout::new("Tables")
                .array::<Kind>("kinds", tables.kinds.len())
                .array::<Spawner>("spawners", tables.spawners.len())
                .array::<Force>("forces", tables.forces.len())
                .array::<Collider>("colliders", tables.colliders.len())
                .array::<Vec4>("points", plan.room_for(tables.points.len()))
                .array::<Vec4>("colors", plan.room_for(tables.colors.len()))
                .array::<Node>("nodes", tables.nodes.len())
                .array::<Face>("faces", tables.faces.len())
                .array::<Facet>("facets", tables.facets.len())
                .array::<u32>("lists", tables.lists.len())
                .array::<FiringRow>("firings", tables.max_firings())
                .array::<Batch>("batches", plan.max_batches()),
            work: BufferLayout::new("Work")
                .value::<WorkHeader>("header")
                .array::<Atomic>("birth_counts", 4 * tables.kinds.len().max(1))
                // The survivors and the children before each block.
                .array::<UVec2>("blocks", blocks as usize)
                .array::<Word>("words", words as usize)
                .array::<Tally>("tallies", words as usize)
                // A bit for each particle that may die or spawn in the next step.
                .array::<Atomic>("marks", words as usize)
                // A byte for each parent: its number of children.
                .array::<Atomic>(
                    "child_counts",
                    if tables.spawns() { 8 * words as usize } else { 0 },
                ),
            event_bytes: u64::from(events) * size_of::<Record>() as u64,
        }
    }

    /// The particles that one thread of `classify` takes.
    pub fn classify_span(&self) -> u32 {
        if self.scan_size == SCAN_SIZES.0 { 1 } else { 32 }
    }

    /// The bytes of the three streams of particles.
    pub fn stream_bytes(&self) -> [u64; 3] {
        STREAM_STRIDES.map(|stride| stride * u64::from(self.capacity))
    }

    /// The bytes of all the buffers. There are two sets of streams.
    pub fn bytes(&self) -> u64 {
        let streams: u64 = self.stream_bytes().iter().sum();
        2 * streams + self.tables.size() + self.work.size() + self.event_bytes
    }
}
