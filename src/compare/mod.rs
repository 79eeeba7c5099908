//! The CPU against the GPU, step by step.

mod asserts;
mod case;
mod difference;
mod explain;
mod force;
mod golden;
mod pictures;

pub use asserts::{assert_case, assert_force_parity, assert_parity, assert_parity_with};
pub use case::Case;
pub use difference::Difference;
use explain::Evidence;
pub use force::{ForceDifference, check_force};
use glam::UVec2;
pub use golden::Golden;
use image::RgbaImage;
pub use pictures::PictureDifference;

use crate::camera::CameraFrame;
use crate::cpu::CpuSimulation;
use crate::gpu::{Gpu, Readback};
use crate::headless::{Offscreen, srgb_on_cpu, srgb_target};
use crate::layout::Particle;
use crate::plan::Plan;
use crate::render::{DrawPath, Options, Renderer};
use crate::sim::{Simulation, Snapshot};
use crate::timeline::{Counts, Director, Input};
use crate::{Error, Result};

/// What a comparison covers, besides every bit of every particle after every step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checks {
    /// Compares the last step's picture too, at this size.
    pub picture: Option<UVec2>,
    /// For drivers that are not exact: copies the CPU's state to the GPU before each step, and lets
    /// a position or a velocity differ by this share of its length after it.
    pub step_tolerance: Option<f32>,
}

/// What a comparison found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The steps that were taken.
    pub steps: u64,
    /// The most particles that were live.
    pub particles: u64,
    /// The births that there was no room for.
    pub dropped: u64,
    /// The first thing that the backends disagree on.
    pub difference: Option<Difference>,
    /// How far apart the pictures are, if they were compared.
    pub picture: Option<PictureDifference>,
    /// [`CpuSimulation::state_hash`] after the last step.
    pub state_hash: u64,
}

/// One plan on both backends.
#[derive(Debug)]
pub struct Pair {
    gpu: Gpu,
    /// The reference.
    pub on_cpu: CpuSimulation,
    /// The simulation that is checked against it.
    pub on_gpu: Simulation,
    /// The most particles that have been live in a step that was compared, and at least one if any
    /// held a slot.
    particles: u64,
}

impl Pair {
    /// Both at time zero.
    pub fn new(gpu: &Gpu, plan: &Plan) -> Result<Self> {
        let (on_gpu, start) = (Simulation::before_start(gpu, plan)?, plan.step_showing(0.0));
        // The GPU's plan grows only as far as its device, so both drop the same births.
        let on_cpu = CpuSimulation::seeking(on_gpu.plan(), start)?;
        let mut pair = Self { gpu: gpu.clone(), on_cpu, on_gpu, particles: 0 };
        while pair.on_cpu.steps() < start {
            pair.step(&Input::default());
        }
        Ok(pair)
    }

    /// Gives both the `commands`, which are called once.
    pub fn direct<T>(&mut self, commands: impl FnOnce(&mut Director) -> T) -> T {
        let result = commands(self.on_cpu.director());
        if self.on_cpu.timeline().commanded {
            self.on_gpu.adopt(self.on_cpu.timeline(), self.on_cpu.slots().len());
        }
        result
    }

    /// Takes one step on both.
    pub fn step(&mut self, input: &Input) {
        let Self { gpu, on_cpu, on_gpu, .. } = self;
        if on_gpu.timeline().next_plan().can_grow() {
            on_cpu.step(input);
            gpu.submit(|encoder| {
                on_gpu.reserve(encoder, on_cpu.slots().len() as u64);
                on_gpu.step(encoder, input);
            });
        } else {
            gpu.submit(|encoder| on_gpu.step(encoder, input));
            on_cpu.step(input);
        }
    }

    /// Compares every step up to `last`, and then the drawing order. It stops at the first
    /// difference. `progress` is given the steps that are left.
    pub fn run(
        &mut self,
        last: u64,
        checks: Checks,
        mut progress: impl FnMut(u64),
    ) -> Result<Comparison> {
        self.run_steps(last, checks, |step, _| {
            progress(last + 1 - step);
            Ok(())
        })
    }

    /// The same, with `commands` for both before each step, which is given that step's number.
    pub fn run_with(
        &mut self,
        last: u64,
        checks: Checks,
        mut commands: impl FnMut(u64, &mut Director) -> Result<()>,
    ) -> Result<Comparison> {
        self.run_steps(last, checks, |step, pair| pair.direct(|director| commands(step, director)))
    }

    fn run_steps(
        &mut self,
        last: u64,
        checks: Checks,
        mut prepare: impl FnMut(u64, &mut Self) -> Result<()>,
    ) -> Result<Comparison> {
        let (mut difference, mut before) = (self.compare(checks)?, Vec::new());
        while difference.is_none() && self.on_cpu.steps() < last {
            prepare(self.on_cpu.steps() + 1, self)?;
            difference = self.step_and_compare(checks, &mut before)?;
        }
        self.conclude(difference, checks)
    }

    /// Takes the one step of `case`. It must be at time zero, and `commands` must be those that led
    /// to the case.
    pub fn run_case(
        &mut self,
        case: Case,
        mut commands: impl FnMut(u64, &mut Director) -> Result<()>,
    ) -> Result<Comparison> {
        if self.on_cpu.steps() >= case.step {
            return Err(Error::Argument(format!("this pair is past step {}", case.step)));
        }
        let director = self.on_cpu.director();
        while director.steps() + 1 < case.step {
            let step = director.steps() + 1;
            commands(step, director)?;
            director.apply_retune();
            director.advance(&director.plan.demo_input(step));
        }
        commands(case.step, director)?;
        director.apply_retune();
        if let Some(particle) = case.particle {
            if !director.tables.holds(&particle) {
                let cause = "this case is from another plan, or from other commands";
                return Err(Error::Argument(cause.into()));
            }
            director.silence();
        }
        self.on_cpu.replace_slots(case.particle.as_slice());
        self.on_gpu = Simulation::before_start(&self.gpu, self.on_cpu.plan())?;
        self.gpu.submit(|encoder| self.on_gpu.copy_from(encoder, &self.on_cpu));
        self.particles = case.particle.is_some().into();
        let difference = self.step_and_compare(Checks::default(), &mut Vec::new())?;
        self.conclude(difference, Checks::default())
    }

    fn compare(&mut self, checks: Checks) -> Result<Option<Difference>> {
        let any = u64::from(!self.on_cpu.slots().is_empty());
        self.particles = self.particles.max(self.on_cpu.counts().live).max(any);
        difference_between(&self.gpu, &self.on_cpu, &self.on_gpu, checks.step_tolerance)
    }

    /// `before` is room for the slots at the start of the step.
    fn step_and_compare(
        &mut self,
        checks: Checks,
        before: &mut Vec<Particle>,
    ) -> Result<Option<Difference>> {
        if checks.step_tolerance.is_some() {
            self.gpu.submit(|encoder| self.on_gpu.copy_from(encoder, &self.on_cpu));
        }
        self.on_cpu.slots().clone_into(before);
        self.step(&self.on_cpu.plan().demo_input(self.on_cpu.steps() + 1));
        let difference = self.compare(checks)?;
        let evidence = Evidence { gpu: &self.gpu, on_cpu: &self.on_cpu, before };
        difference.map_or_else(|| evidence.blow_up(), |found| evidence.explain(found).map(Some))
    }

    /// Compares the drawing too, unless there is a `difference` already.
    fn conclude(
        &mut self,
        mut difference: Option<Difference>,
        checks: Checks,
    ) -> Result<Comparison> {
        let (plan, particles) = (self.on_cpu.plan().clone(), self.particles);
        let (steps, mut picture) = (self.on_cpu.steps(), None);
        if difference.is_none() {
            if particles == 0 {
                return Err(Error::Argument(
                    "no particle was alive in that time, so nothing was compared".into(),
                ));
            }
            if checks.step_tolerance.is_some() {
                self.gpu.submit(|encoder| self.on_gpu.copy_from(encoder, &self.on_cpu));
            }
            let frame =
                plan.shot(plan.time_of(steps), checks.picture.unwrap_or(UVec2::new(640, 360)));
            (difference, picture) = self.compare_drawing(&frame, checks)?;
        }
        Ok(Comparison {
            steps,
            particles,
            dropped: self.on_cpu.counts().dropped,
            difference,
            picture,
            state_hash: self.on_cpu.state_hash(),
        })
    }

    /// Submits a readback of what [`difference_between`] finds, for a caller that cannot block.
    pub fn read_difference(&self) -> Readback<Option<Difference>> {
        read_difference(&self.gpu, &self.on_cpu, &self.on_gpu)
    }

    /// Submits the sort for `frame` and a readback of its order, if the plan needs one.
    pub(crate) fn read_order(&self, frame: &CameraFrame) -> Result<Option<Readback<Vec<u32>>>> {
        if !self.on_gpu.plan().needs_order() {
            return Ok(None);
        }
        // The instanced path has the least to set up.
        let options = Options { path: Some(DrawPath::Instanced), ..srgb_target().into() };
        let renderer = Renderer::new(&self.gpu, self.on_gpu.plan(), options)?;
        Ok(self.gpu.submit(|encoder| {
            renderer.project(encoder, &self.on_gpu, frame);
            renderer.read_order(encoder)
        }))
    }

    /// How the GPU's `order` for `frame` differs from the CPU's.
    pub(crate) fn order_difference(
        &self,
        frame: &CameraFrame,
        order: &[u32],
    ) -> Option<Difference> {
        difference::between_orders(self.on_cpu.steps(), &self.on_cpu.order(frame), order)
    }

    fn compare_drawing(
        &self,
        frame: &CameraFrame,
        checks: Checks,
    ) -> Result<(Option<Difference>, Option<PictureDifference>)> {
        let (gpu, plan, step, size) =
            (&self.gpu, self.on_gpu.plan(), self.on_cpu.steps(), frame.view.size);
        let (theirs, order) = if checks.picture.is_some() {
            let mut offscreen = Offscreen::new(gpu, plan, srgb_target().into())?;
            let theirs: Vec<u8> = offscreen.picture(gpu, &self.on_gpu, frame)?;
            (Some(theirs), gpu.submit(|encoder| offscreen.renderer.read_order(encoder)))
        } else {
            (None, self.read_order(frame)?)
        };
        let order = order
            .map(|order| order.wait(gpu))
            .transpose()?
            .filter(|_| checks.step_tolerance.is_none());
        let disorder = order.and_then(|order| self.order_difference(frame, &order));
        let Some(theirs) = theirs else { return Ok((disorder, None)) };
        let ours = srgb_on_cpu(&self.on_cpu, frame)?;
        let image = |bytes: Vec<u8>| RgbaImage::from_raw(size.x, size.y, bytes).unwrap_or_default();
        let picture = PictureDifference::new(&image(ours), &image(theirs));
        let unlike = (!picture.agrees_for(self.on_cpu.plan()))
            .then(|| Difference::new(step, "picture", 0, picture.worst, picture.pixels));
        Ok((disorder.or(unlike), Some(picture)))
    }
}

/// Blocks, and compares every slot and count of `on_gpu` with `on_cpu`, which is at the same step.
pub fn difference_between(
    gpu: &Gpu,
    on_cpu: &CpuSimulation,
    on_gpu: &Simulation,
    tolerance: Option<f32>,
) -> Result<Option<Difference>> {
    let (slots, step) = (on_cpu.slots(), on_cpu.steps());
    let readback = gpu.submit(|encoder| on_gpu.read(encoder, slots.len() as u64, |_| ()));
    readback.wait_and(gpu, |parts| {
        let snapshot = Snapshot::new(parts, &on_gpu.timeline().requested);
        state_difference(on_cpu.plan(), step, (slots, &on_cpu.counts()), &snapshot, tolerance)
    })
}

/// The same with no tolerance, and without blocking.
pub(crate) fn read_difference(
    gpu: &Gpu,
    on_cpu: &CpuSimulation,
    on_gpu: &Simulation,
) -> Readback<Option<Difference>> {
    let (plan, step) = (on_cpu.plan().clone(), on_cpu.steps());
    let (slots, counts) = (on_cpu.slots().to_vec(), on_cpu.counts());
    gpu.submit(|encoder| {
        on_gpu.read(encoder, slots.len() as u64, move |snapshot| {
            state_difference(&plan, step, (&slots, &counts), &snapshot, None)
        })
    })
}

/// How the GPU's `snapshot` differs from the CPU's slots and counts.
fn state_difference(
    plan: &Plan,
    step: u64,
    (slots, counts): (&[Particle], &Counts),
    snapshot: &Snapshot,
    tolerance: Option<f32>,
) -> Option<Difference> {
    difference::between_particles(plan, step, slots, snapshot.slots(), tolerance)
        .or(difference::between_counts(step, counts, &snapshot.counts))
}
