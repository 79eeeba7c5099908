//! A simulation and its pictures with no window, on either backend. Unlike the rest of the
//! library, it submits and waits.

mod growth;
mod pictures;
mod recorder;

pub(crate) use growth::without_drops;
pub use pictures::PendingPicture;
pub(crate) use pictures::{srgb_on_cpu, srgb_target};
pub(crate) use recorder::{Offscreen, Recorder};

use crate::Result;
use crate::cpu::{CpuSimulation, with_skipped};
use crate::gpu::Gpu;
use crate::layout::Particle;
use crate::plan::Plan;
use crate::render::DrawPath;
use crate::sim::Simulation;
use crate::timeline::{Counts, Director, Events, Input};

/// Runs a plan and takes pictures of it. A scene with controls is given [`Plan::demo_input`].
#[derive(Debug)]
pub struct Runner {
    engine: Engine,
    keeps_events: bool,
}

#[derive(Debug)]
enum Engine {
    Cpu(Box<CpuSimulation>),
    Gpu(Box<OnGpu>),
}

#[derive(Debug)]
struct OnGpu {
    gpu: Gpu,
    simulation: Simulation,
    path: Option<DrawPath>,
    /// Made for the first picture, and again when the format changes.
    offscreen: Option<Offscreen>,
}

impl OnGpu {
    fn take(&mut self, mut inputs: &[Input]) -> Result<()> {
        let Self { gpu, simulation, .. } = self;
        while !inputs.is_empty() {
            let taken = without_drops(gpu, simulation, |simulation| {
                let count = inputs.len().min(simulation.plan().steps_per_submit() as usize);
                let mut recorder = Recorder::new(gpu);
                inputs[..count].iter().for_each(|input| recorder.step(simulation, input));
                // Waiting for the previous batch only now overlaps it with this recording.
                gpu.wait()?;
                recorder.submit();
                Ok(count)
            })?;
            inputs = &inputs[taken..];
        }
        Ok(())
    }
}

impl Runner {
    /// A runner at time zero, on `gpu` or else on the CPU.
    pub fn new(plan: &Plan, gpu: Option<&Gpu>) -> Result<Self> {
        let engine = match gpu {
            None => Engine::Cpu(Box::new(CpuSimulation::new(plan)?)),
            Some(gpu) => {
                let simulation = Simulation::before_start(gpu, plan)?;
                Engine::Gpu(Box::new(OnGpu {
                    gpu: gpu.clone(),
                    simulation,
                    path: None,
                    offscreen: None,
                }))
            }
        };
        let mut runner = Self { engine, keeps_events: true };
        runner.run_to(plan.step_showing(0.0), drop).map(|()| runner)
    }

    /// Forces the GPU's drawing path, or leaves the choice to the renderer.
    pub fn with_path(mut self, path: Option<DrawPath>) -> Self {
        if let Engine::Gpu(on) = &mut self.engine {
            on.path = path;
        }
        self
    }

    /// Lets [`seek`](Self::seek) skip ahead even if that loses events, for a program that takes none.
    pub fn ignoring_events(mut self) -> Self {
        self.keeps_events = false;
        self
    }

    /// The plan that it runs, with the capacity that it has grown to.
    pub fn plan(&self) -> &Plan {
        &self.timeline().plan
    }

    /// The steps that have been taken.
    pub fn steps(&self) -> u64 {
        self.timeline().steps()
    }

    fn timeline(&self) -> &Director {
        match &self.engine {
            Engine::Cpu(simulation) => simulation.timeline(),
            Engine::Gpu(on) => on.simulation.timeline(),
        }
    }

    /// Fires effects, moves things and changes forces.
    pub fn director(&mut self) -> &mut Director {
        match &mut self.engine {
            Engine::Cpu(simulation) => simulation.director(),
            Engine::Gpu(on) => on.simulation.director(),
        }
    }

    /// The events since they were last taken.
    pub fn take_events(&mut self) -> Result<Events> {
        match &mut self.engine {
            Engine::Cpu(simulation) => Ok(simulation.take_events()),
            Engine::Gpu(on) => {
                on.gpu.submit(|encoder| on.simulation.take_events(encoder)).wait(&on.gpu)
            }
        }
    }

    /// The GPU's simulation, if it runs on one.
    pub fn simulation(&mut self) -> Option<&mut Simulation> {
        if let Engine::Gpu(on) = &mut self.engine { Some(&mut on.simulation) } else { None }
    }

    /// Goes to `step`. `progress` is given the steps that are left.
    ///
    /// From time zero or on the way back, it restarts and simulates only the cues that are still
    /// alive at `step`. On the way forward it keeps every command and every event.
    pub fn seek(&mut self, step: u64, progress: impl FnMut(u64)) -> Result<()> {
        if self.timeline().restarts_for(step, self.keeps_events) {
            match &mut self.engine {
                Engine::Cpu(simulation) => {
                    let mut fresh =
                        CpuSimulation::seeking(&simulation.timeline().next_plan(), step)?;
                    fresh.director().succeed(simulation.timeline());
                    **simulation = fresh;
                }
                Engine::Gpu(on) => on.gpu.submit(|encoder| on.simulation.restart(encoder, step)),
            }
        }
        self.run_to(step, progress)
    }

    /// Takes every step up to `step`. `progress` is given the steps that are left.
    pub fn run_to(&mut self, step: u64, mut progress: impl FnMut(u64)) -> Result<()> {
        while self.steps() < step {
            let (first, batch) = (self.steps() + 1, self.plan().steps_per_submit());
            progress(step + 1 - first);
            let inputs =
                (first..=step.min(first + batch - 1)).map(|step| self.plan().demo_input(step));
            self.take(&inputs.collect::<Vec<Input>>())?;
        }
        Ok(())
    }

    /// Takes one step for each of `inputs`.
    pub fn take(&mut self, inputs: &[Input]) -> Result<()> {
        match &mut self.engine {
            Engine::Cpu(simulation) => inputs.iter().for_each(|input| simulation.step(input)),
            Engine::Gpu(on) => on.take(inputs)?,
        }
        Ok(())
    }

    /// What has become of the particles since time zero, those of cues that it left out included.
    pub fn counts(&self) -> Result<Counts> {
        Ok(with_skipped(self.simulated_counts()?, self.timeline()))
    }

    /// The births that there has been no room for. It is quicker than [`counts`](Self::counts).
    pub fn dropped(&self) -> Result<u64> {
        Ok(self.simulated_counts()?.dropped)
    }

    fn simulated_counts(&self) -> Result<Counts> {
        match &self.engine {
            Engine::Cpu(simulation) => Ok(simulation.counts()),
            Engine::Gpu(on) => {
                on.gpu.submit(|encoder| on.simulation.read_counts(encoder)).wait(&on.gpu)
            }
        }
    }

    /// The live particles, in order.
    pub fn particles(&self) -> Result<Vec<Particle>> {
        match &self.engine {
            Engine::Cpu(simulation) => Ok(simulation.particles().copied().collect()),
            Engine::Gpu(on) => {
                let slots =
                    on.gpu.submit(|encoder| on.simulation.read_slots(encoder)).wait(&on.gpu)?;
                on.gpu
                    .submit(|encoder| on.simulation.read_particles(encoder, slots.into()))
                    .wait(&on.gpu)
            }
        }
    }
}
