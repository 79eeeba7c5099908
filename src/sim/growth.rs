//! Room that grows while a simulation runs, for a scene that has no bound and states no capacity.
//!
//! No particle depends on the capacity until a birth is dropped, so growing at any time before
//! that gives the same bits. The capacity doubles. The shaders are built for one capacity, so they
//! are built again.
//!
//! A simulation cannot wait for its count, so it looks ahead from the last one that came back. A
//! caller that does wait can be exact: it takes a [`Checkpoint`], and rolls back if births were
//! dropped.

use wgpu::CommandEncoder;

use super::Simulation;
use super::buffers::Buffers;
use super::kernels::Kernels;
use super::layout::Layouts;
use crate::gpu::Readback;
use crate::plan::Plan;
use crate::timeline::Director;

/// Steps between two requests for the count.
const COUNT_INTERVAL: u64 = 4;

/// What is known of the slots in use, without waiting for the GPU.
#[derive(Debug, Default)]
pub(super) struct Occupancy {
    /// The last count that came back, and all that emitters have asked for since.
    slots: u64,
    /// A count that is on its way, and what emitters have asked for since that.
    pending: Option<(Readback<u32>, u64)>,
}

impl Occupancy {
    pub fn of(slots: usize) -> Self {
        Self { slots: slots as u64, pending: None }
    }

    /// A plan that cannot grow is not counted, so its peak stands in until a command lets it.
    pub fn at_the_start_of(plan: &Plan) -> Self {
        let peak = plan.peak().filter(|_| !plan.can_grow());
        Self::of(peak.map_or(plan.compiled().given.len(), |peak| peak.slots as usize))
    }
}

/// All that the next step of a simulation starts from.
pub(crate) struct Checkpoint {
    director: Director,
    slots: u32,
    /// A copy of each of [`Buffers::state`].
    copies: Vec<wgpu::Buffer>,
}

impl Simulation {
    /// Grows to hold `slots`, as far as it can.
    pub(crate) fn reserve(&mut self, encoder: &mut CommandEncoder, slots: u64) {
        self.apply_retune(encoder);
        let plan = self.plan().grown_to(slots);
        if plan.capacity() > self.plan().capacity() {
            self.director.plan = plan;
            self.rebuild(encoder);
        }
    }

    /// Goes over to the plan that the director has been given, if any.
    pub(crate) fn apply_retune(&mut self, encoder: &mut CommandEncoder) {
        if self.director.apply_retune() {
            self.rebuild(encoder);
            self.gpu.upload(encoder, &self.buffers.table_writes(&self.director.tables));
        }
    }

    /// Makes the buffers and the kernels again, unless they suit the plan.
    fn rebuild(&mut self, encoder: &mut CommandEncoder) {
        let (gpu, plan) = (&self.gpu, &self.director.plan);
        let layouts = Layouts::new(plan, self.buffers.layouts.scan_size);
        let moves = layouts != self.buffers.layouts;
        if moves {
            let old = std::mem::replace(&mut self.buffers, Buffers::new(gpu, layouts));
            let parts = [&old, &self.buffers].map(|it| it.state(self.side, old.layouts.capacity));
            let [old_parts, new_parts] = parts;
            for ((from, part), (to, place)) in old_parts.into_iter().zip(new_parts) {
                let size = (part.end - part.start).min(place.end - place.start);
                encoder.copy_buffer_to_buffer(from, part.start, to, place.start, size);
            }
        }
        if moves || !self.kernels.suit(gpu, plan, &self.buffers) {
            self.kernels = Kernels::new(gpu, plan, &self.buffers, self.kernels.substeps)
                .expect("the plan's custom forces have been accepted before");
        }
    }

    /// Takes over `director`, whose `slots` are about to be put in place, and keeps its capacity.
    pub(crate) fn adopt(&mut self, director: &Director, slots: usize) {
        let old = std::mem::replace(&mut self.director, director.clone());
        self.director.plan.take_capacity_of(&old.plan);
        self.occupancy = Occupancy::of(slots);
    }

    /// The slots that a picture at `time` fills.
    pub(crate) fn read_slots_at(&self, encoder: &mut CommandEncoder, time: f64) -> Readback<u32> {
        let (buffer, offset) = self.state_at(encoder, time).count;
        let parts = [(buffer, offset..offset + 4)];
        Readback::of_buffers(&self.gpu, encoder, &parts, |parts| {
            bytemuck::pod_read_unaligned(parts[0])
        })
    }

    /// Makes room for the step that the director has worked out, and for those until the next count.
    pub(super) fn look_ahead(&mut self, encoder: &mut CommandEncoder) {
        let mut known = std::mem::take(&mut self.occupancy);
        if let Some((count, since)) = &mut known.pending
            && let Some(count) = count.poll()
        {
            known.slots = count.map_or(known.slots, |slots| u64::from(slots) + *since);
            known.pending = None;
        }
        if known.pending.is_none() && self.steps().is_multiple_of(COUNT_INTERVAL) {
            known.pending = Some((self.read_slots(encoder), 0));
        }
        let emitted = u64::from(self.director.step.emitted);
        known.slots += emitted;
        known.pending.iter_mut().for_each(|(_, since)| *since += emitted);
        if self.looks_ahead && self.director.moves() {
            // A picture before the next step previews its births.
            let margin = emitted + if self.director.tables.spawns() { known.slots / 4 } else { 0 };
            self.reserve(encoder, known.slots + margin + self.director.headroom());
        }
        self.occupancy = known;
    }

    /// Copies its state, of which `slots` are in use.
    pub(crate) fn checkpoint(&self, encoder: &mut CommandEncoder, slots: u32) -> Checkpoint {
        let copy = |(from, range): (&wgpu::Buffer, std::ops::Range<u64>)| {
            let copy = self.gpu.storage("checkpoint", range.end - range.start);
            encoder.copy_buffer_to_buffer(from, range.start, &copy, 0, range.end - range.start);
            copy
        };
        let copies = self.buffers.state(self.side, slots).map(copy).into();
        Checkpoint { director: self.director.clone(), slots, copies }
    }

    /// Goes back to `checkpoint`, and keeps its present capacity.
    pub(crate) fn roll_back(&mut self, encoder: &mut CommandEncoder, checkpoint: &Checkpoint) {
        self.adopt(&checkpoint.director, checkpoint.slots as usize);
        encoder.clear_buffer(&self.buffers.work, 0, None);
        let parts = self.buffers.state(self.side, checkpoint.slots);
        for ((to, range), copy) in parts.into_iter().zip(&checkpoint.copies) {
            encoder.copy_buffer_to_buffer(copy, 0, to, range.start, range.end - range.start);
        }
    }
}
