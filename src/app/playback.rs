//! A plan that plays in real time, on either backend or on both. It never blocks.

use miette::Result;
use wgpu::TextureView;

use super::statistics::Counter;
use crate::compare::read_difference;
use crate::headless::Recorder;
use crate::scene::Force;
use crate::{
    CameraFrame, CpuSimulation, Difference, Director, Gpu, Input, Options, Plan, Readback,
    Renderer, Simulation,
};

/// While seeking, a frame takes as many steps as fit in about this many milliseconds.
const SEEKING_FRAME: f64 = 100.0;
/// It takes no more than this many, since a frame's time says little of work that is still queued.
const MAX_STEPS_PER_FRAME: u64 = 128;

/// Where the app simulates. It always draws on the GPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Backends {
    /// On the GPU.
    #[default]
    Gpu,
    /// On the CPU, whose particles are copied to the GPU in each frame.
    Cpu,
    /// On both, which are compared as often as the results come back.
    Both,
}

pub struct Playback {
    gpu: Gpu,
    pub plan: Plan,
    pub backends: Backends,
    pub simulation: Simulation,
    reference: Option<CpuSimulation>,
    pub renderer: Renderer,
    /// The first thing that the backends disagreed on, when both run.
    pub difference: Option<Difference>,
    /// The last step that they were compared at, and a comparison that is on its way.
    pub compared: Option<u64>,
    comparison: Option<(u64, Readback<Option<Difference>>)>,
    pub(super) counter: Counter,
    /// Whether the user has been told that births are dropped.
    pub reported_drops: bool,
    /// The most steps that a frame takes while seeking.
    stride: u64,
}

impl Playback {
    /// Ready to seek to `time`.
    pub fn new(
        gpu: &Gpu,
        plan: Plan,
        backends: Backends,
        options: Options,
        time: f64,
    ) -> Result<Self> {
        let mut playback = Self {
            gpu: gpu.clone(),
            reference: None,
            simulation: Simulation::before_start(gpu, &plan)?,
            renderer: Renderer::new(gpu, &plan, options)?,
            plan,
            backends,
            difference: None,
            compared: None,
            comparison: None,
            counter: Counter::default(),
            reported_drops: false,
            stride: 1,
        };
        playback.restart(time)?;
        Ok(playback)
    }

    fn restart(&mut self, time: f64) -> Result<()> {
        let target = self.plan.step_showing(time);
        let reference = (self.backends != Backends::Gpu)
            .then(|| CpuSimulation::seeking(&self.simulation.timeline().next_plan(), target));
        (self.reference, self.difference) = (reference.transpose()?, None);
        self.gpu.submit(|encoder| self.simulation.restart(encoder, target));
        Ok(())
    }

    fn timeline(&self) -> &Director {
        self.reference.as_ref().map_or(self.simulation.timeline(), CpuSimulation::timeline)
    }

    pub fn steps(&self) -> u64 {
        self.timeline().steps()
    }

    /// Restarts if that is the way to `time`, and says whether it did.
    pub fn restart_if_needed(&mut self, time: f64) -> Result<bool> {
        let restarts = self.timeline().restarts_for(self.plan.step_showing(time), false);
        if restarts {
            self.restart(time)?;
        }
        Ok(restarts)
    }

    /// Whether `time` is too far ahead for one frame.
    pub fn is_seeking(&self, time: f64) -> bool {
        self.plan.step_showing(time - 0.2) > self.steps() + 1
    }

    /// Takes steps towards `time`. `last_frame` is in milliseconds.
    pub fn advance(
        &mut self,
        recorder: &mut Recorder,
        time: f64,
        last_frame: f64,
        mut input: impl FnMut(f32) -> Input,
    ) {
        let mut steps = self.plan.step_showing(time).saturating_sub(self.steps());
        if self.is_seeking(time) {
            self.stride = if last_frame < SEEKING_FRAME {
                (self.stride + self.stride / 2 + 1).min(MAX_STEPS_PER_FRAME)
            } else {
                self.stride / 2 + 1
            };
            steps = steps.min(self.stride);
        }
        for step in 1..=steps {
            let input = input(step as f32 / steps as f32);
            self.reference.iter_mut().for_each(|reference| reference.step(&input));
            if self.backends != Backends::Cpu {
                if let Some(reference) = &self.reference {
                    self.simulation.reserve(&mut recorder.encoder, reference.slots().len() as u64);
                }
                recorder.step(&mut self.simulation, &input);
            }
        }
        if let Some(reference) = self
            .reference
            .as_ref()
            .filter(|_| self.backends == Backends::Cpu && steps > 0 && !self.is_seeking(time))
        {
            self.simulation.copy_from(&mut recorder.encoder, reference);
        }
    }

    /// Gives a command to each backend.
    pub fn direct(&mut self, command: impl Fn(&mut Director) -> crate::Result<()>) -> Result<()> {
        self.reference.iter_mut().try_for_each(|reference| command(reference.director()))?;
        Ok(command(self.simulation.director())?)
    }

    /// Goes over to `plan` at once, with its particles alive. It says whether it could.
    pub fn retune(&mut self, plan: &Plan) -> bool {
        let retune = |director: &mut Director| {
            let commanded = director.commanded;
            director.retune(plan)?;
            // The plan has the tuned forces, and a seek may still skip ahead.
            (director.commanded, director.changed_forces) = (commanded, Default::default());
            Ok(())
        };
        let done = self.direct(retune).is_ok();
        if done {
            self.reference.iter_mut().for_each(|reference| _ = reference.director().apply_retune());
            self.gpu.submit(|encoder| self.simulation.apply_retune(encoder));
            self.plan = plan.clone();
        }
        done
    }

    /// Replaces a force. The app does so again after each restart, so a seek may still skip ahead.
    pub fn set_force(&mut self, index: usize, force: &Force) -> Result<()> {
        self.direct(|director| {
            let commanded = director.commanded;
            director.set_force(index, force.clone())?;
            director.commanded = commanded;
            Ok(())
        })
    }

    /// The index and the place of each well.
    pub fn wells(&mut self) -> Vec<(usize, glam::Vec3)> {
        let director = self.simulation.director();
        (0..director.forces().len())
            .filter_map(|index| Some((index, director.well(index)?)))
            .collect()
    }

    /// Draws `frame`, and now and then asks for counts, which arrive in a later frame.
    pub fn draw(
        &mut self,
        recorder: &mut Recorder,
        frame: &CameraFrame,
        target: &TextureView,
    ) -> Result<()> {
        recorder.draw(&mut self.renderer, &self.simulation, frame, target)?;
        Ok(self.counter.update(&mut recorder.encoder, &self.simulation, Some(&self.renderer))?)
    }

    /// When both backends run, takes in the last comparison of them and starts the next.
    pub fn compare(&mut self) -> Result<()> {
        if let Some((step, readback)) = &mut self.comparison {
            let Some(difference) = readback.poll() else { return Ok(()) };
            (self.difference, self.compared, self.comparison) = (difference?, Some(*step), None);
        }
        if let (Backends::Both, Some(reference), None) =
            (self.backends, &self.reference, &self.difference)
        {
            self.comparison =
                Some((reference.steps(), read_difference(&self.gpu, reference, &self.simulation)));
        }
        Ok(())
    }
}
