//! The simulation on the GPU.
//!
//! A step has three passes. `classify` finds which particles die and which spawn, and its prefix sums
//! give each survivor and each child a slot. `advance` moves the survivors and compacts them. `emit`
//! appends the new particles. The counts stay on the GPU and size the dispatches.

mod buffers;
mod growth;
mod kernels;
pub(crate) mod layout;
mod read;
pub(crate) mod shader;
mod traffic;

use std::borrow::Cow;
use std::mem::offset_of;

use bytemuck::bytes_of;

use buffers::Buffers;
pub use buffers::Streams;
use growth::Occupancy;
use kernels::Kernels;
use layout::{Counters, Layouts, SCAN_SIZES, WORKGROUP_SIZE};
pub(crate) use read::Snapshot;

use crate::Result;
use crate::cpu::{is_alive, with_knots};
use crate::gpu::{Gpu, Timers, particles_that_fit};
use crate::plan::Plan;
use crate::timeline::{Births, Counts, Director, Input};

/// Particles on the GPU. It records work into the caller's encoder and never blocks.
#[derive(Debug)]
pub struct Simulation {
    gpu: Gpu,
    director: Director,
    buffers: Buffers,
    kernels: Kernels,
    /// The side that holds the particles.
    side: usize,
    occupancy: Occupancy,
    /// Whether it grows by its own estimate, and not only when it is told to.
    pub(crate) looks_ahead: bool,
}

/// The particles at one time, once the work recorded so far has run.
pub(crate) struct State<'a> {
    pub director: Cow<'a, Director>,
    pub streams: &'a Streams,
    /// The buffer that has the number of slots in use, and the offset of that number.
    pub count: (&'a wgpu::Buffer, u64),
}

impl Simulation {
    /// A simulation at time zero. It submits the births of that instant, and the steps of any
    /// `start_time`.
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let mut simulation = Self::before_start(gpu, plan)?;
        let start = plan.step_showing(0.0);
        while simulation.steps() < start {
            let steps = (start - simulation.steps()).min(simulation.plan().steps_per_submit());
            gpu.submit(|encoder| {
                (0..steps).for_each(|_| simulation.step(encoder, &Input::default()))
            });
        }
        gpu.health().map(|()| simulation)
    }

    /// The same, with the steps of `start_time` still to take.
    pub(crate) fn before_start(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let rows = gpu.device.limits().max_compute_workgroups_per_dimension;
        let dispatchable = u64::from(rows) * u64::from(gpu.groups_per_row() * WORKGROUP_SIZE);
        let most = particles_that_fit(&gpu.device.limits()).min(dispatchable);
        plan.fit(most, "on this adapter")?;
        let plan = &plan.growing_up_to(most.min(plan.capacity_within(gpu.max_bytes())));
        let layouts = Layouts::new(plan, gpu.choose(SCAN_SIZES.0, SCAN_SIZES.1));
        if layouts.tables.size() > gpu.max_bytes() {
            let [needed, most] = [layouts.tables.size(), gpu.max_bytes()].map(|bytes| bytes >> 20);
            let cause = format!(
                "its meshes and shapes take {needed} MiB, and this adapter's limit is {most}"
            );
            return Err(crate::scene::SceneError::new(cause).into());
        }
        let buffers = Buffers::new(gpu, layouts);
        gpu.health()?;
        let director = Director::new(plan, 0);
        let kernels = Kernels::new(gpu, plan, &buffers, director.step.max_substeps > 1)?;
        let mut simulation = Self {
            gpu: gpu.clone(),
            director,
            buffers,
            kernels,
            side: 0,
            occupancy: Occupancy::default(),
            looks_ahead: true,
        };
        gpu.submit(|encoder| simulation.restart(encoder, plan.step_showing(0.0)));
        gpu.health().map(|()| simulation)
    }

    /// Starts again, at the latest step from which step `target` comes out exactly as it would
    /// from time zero. Cues that are over by then are left out.
    pub fn restart(&mut self, encoder: &mut wgpu::CommandEncoder, target: u64) {
        self.apply_retune(encoder);
        let fresh = Director::new(self.plan(), target);
        let earlier = std::mem::replace(&mut self.director, fresh);
        self.director.succeed(&earlier);
        self.occupancy = Occupancy::at_the_start_of(self.plan());
        let given =
            self.director.requested.iter().map(|&born| Births { born, dropped: 0 }).collect();
        let particles = &self.plan().compiled().given;
        let kinds = &self.director.tables.kinds;
        let live = particles.iter().filter(|particle| is_alive(particle, kinds, 0)).count();
        self.load(encoder, &with_knots(particles, kinds, 0), &Counts::new(live as u64, 0, given));
        self.step(encoder, &Input::default());
    }

    /// Records one step. Submit at least every [`Plan::steps_per_submit`] of them, or a driver's
    /// watchdog may reset the device.
    pub fn step(&mut self, encoder: &mut wgpu::CommandEncoder, input: &Input) {
        self.apply_retune(encoder);
        self.director.advance(input);
        if self.plan().can_grow() {
            self.look_ahead(encoder);
        }
        let step = self.director.step;
        if step.max_substeps > 1 && !self.kernels.substeps {
            self.kernels = Kernels::new(&self.gpu, self.plan(), &self.buffers, true)
                .expect("the plan's shader has been accepted before");
        }
        self.upload(encoder, &self.director);

        let compacts = step.compacts != 0;
        self.side ^= usize::from(compacts);
        let (kernels, side, timers) = (&self.kernels, self.side, &self.gpu.timers);
        timers.compute(encoder, "classify", |pass| kernels.classify(pass, side, compacts));
        if self.director.moves() {
            timers.compute(encoder, "advance", |pass| kernels.advance(pass, side, compacts));
        }
        if compacts || step.emitted > 0 {
            timers.compute(encoder, "emit", |pass| kernels.emit(pass, side));
        }
    }

    /// The particles at `time`. Within the next step, that takes a preview, which it records.
    pub(crate) fn state_at(&self, encoder: &mut wgpu::CommandEncoder, time: f64) -> State<'_> {
        let Some(preview) = self.director.preview(time) else {
            let director = Cow::Borrowed(&self.director);
            return State { director, streams: self.streams(), count: (&self.buffers.work, 0) };
        };
        let spare = 1 - self.side;
        self.upload(encoder, &preview);
        self.gpu.timers.compute(encoder, "preview", |pass| {
            self.kernels.classify(pass, spare, true);
            self.kernels.advance(pass, spare, true);
            self.kernels.emit(pass, spare);
        });
        // A step uploads only the spawners that it changes.
        let spawners = &self.director.tables.spawners;
        self.gpu.upload(encoder, &[self.buffers.spawner_write(spawners, &preview.moved)]);
        State {
            director: Cow::Owned(preview),
            streams: &self.buffers.streams[spare],
            count: (&self.buffers.work, offset_of!(Counters, filled) as u64),
        }
    }

    /// Records the writes of what `director` has worked out for its last step.
    fn upload(&self, encoder: &mut wgpu::CommandEncoder, director: &Director) {
        let (Director { tables, step, batches, moved, .. }, buffers) = (director, &self.buffers);
        let kinds_changed = director.kinds_changed == director.steps();
        let firings_changed = director.firings_changed == director.steps();
        let writes = [
            (&buffers.step, 0, bytes_of(step)),
            buffers.table_write("forces", 0, &tables.forces),
            buffers.table_write("colliders", 0, &tables.colliders),
            buffers.table_write("batches", 0, batches),
            buffers.spawner_write(&tables.spawners, moved),
            buffers.table_write("kinds", 0, if kinds_changed { &tables.kinds } else { &[] }),
            buffers.table_write("firings", 0, if firings_changed { &tables.firings } else { &[] }),
        ];
        self.gpu.upload(encoder, &writes);
    }

    /// Fires effects, moves things and changes forces.
    pub fn director(&mut self) -> &mut Director {
        &mut self.director
    }

    /// The timers that its passes are in.
    pub fn timers(&self) -> &Timers {
        &self.gpu.timers
    }

    pub(crate) fn timeline(&self) -> &Director {
        &self.director
    }

    /// The plan that it runs, with the capacity that it has grown to.
    pub fn plan(&self) -> &Plan {
        &self.director.plan
    }

    /// The steps that have been taken, counting those that are recorded and not yet run.
    pub fn steps(&self) -> u64 {
        self.director.steps()
    }

    /// The buffers that hold the particles after the steps recorded so far. They alternate
    /// between two sets, which are replaced when the capacity grows.
    pub fn streams(&self) -> &Streams {
        &self.buffers.streams[self.side]
    }

    /// A buffer whose first `u32` is the number of slots of the streams that are in use.
    pub fn count_buffer(&self) -> &wgpu::Buffer {
        &self.buffers.work
    }

    /// The bytes of GPU memory that it holds.
    pub fn memory_bytes(&self) -> u64 {
        self.buffers.layouts.bytes()
    }
}

/// The bytes of GPU memory that a simulation of `plan` takes.
pub(crate) fn memory_bytes(plan: &Plan) -> u64 {
    Layouts::new(plan, SCAN_SIZES.0).bytes()
}
