//! Pictures with the timing overlay drawn into them.

use image::RgbaImage;
use miette::Result;

use super::overlay::{self, Counted, Painter, Timings};
use super::profiler::{FORMAT, Profiler};
use super::timing::{DEFAULT_BUDGET, History};
use crate::headless::Recorder;
use crate::{CameraFrame, DrawPath, Gpu, Plan, Runner};

/// The frames that are timed before the first picture, so that its graph is not empty.
const LEAD_IN: u64 = 30;

/// Takes pictures off screen, each with the timings of the frames up to it.
pub struct TimedPictures {
    profiler: Profiler,
    gpu: Gpu,
    history: History,
    context: egui::Context,
    painter: Painter,
}

impl std::fmt::Debug for TimedPictures {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("TimedPictures").finish_non_exhaustive()
    }
}

impl TimedPictures {
    /// Ready for a picture of `step`. `frame_at` gives the frames that are timed before it, and
    /// `progress` is given the steps that are left.
    pub fn new(
        gpu: &Gpu,
        plan: &Plan,
        path: Option<DrawPath>,
        step: u64,
        frame_at: impl Fn(f64) -> Result<CameraFrame>,
        progress: impl FnMut(u64),
    ) -> Result<Self> {
        let mut profiler = Profiler::new(plan, Some(gpu), path, true)?;
        let (first, mut history) = (step.saturating_sub(LEAD_IN), History::default());
        profiler.runner.seek(first, progress)?;
        let lead_in = |earlier: u64| frame_at(plan.time_of(earlier.min(step.max(1) - 1)));
        profiler.rehearse([first, step].into_iter().map(lead_in))?;
        for earlier in first..=step {
            let times = profiler.frame(&lead_in(earlier)?)?;
            // The first takes no step.
            if earlier > first {
                history.push(times);
            }
        }
        let (painter, context) = (Painter::new(gpu, FORMAT.into()), overlay::context());
        let gpu = profiler.gpu.clone().unwrap_or_else(|| gpu.clone());
        Ok(Self { profiler, gpu, history, context, painter })
    }

    /// The run that it takes pictures of.
    pub fn runner(&self) -> &Runner {
        &self.profiler.runner
    }

    /// Steps on to `frame` and takes it, as opaque sRGB.
    pub fn picture(&mut self, frame: &CameraFrame) -> Result<RgbaImage> {
        self.history.push(self.profiler.frame(frame)?);
        let (statistics, size, gpu) = (self.profiler.statistics()?, frame.view.size, &self.gpu);
        let (plan, scale) = (self.profiler.runner.plan(), size.y as f32 / 720.0);
        let Some(offscreen) = &self.profiler.offscreen else { return Ok(RgbaImage::default()) };
        let (history, budget, target) = (&self.history, DEFAULT_BUDGET, &offscreen.target);
        let simulations = &[Counted { plan, timers: &gpu.timers, statistics: &statistics }];
        let timings = Timings { gpu, simulations, history, budget, unfolded: false };
        let output = timings.lay_out(&self.context, size, scale);
        let mut recorder = Recorder::new(gpu);
        self.painter.paint(gpu, &mut recorder.encoder, size, &self.context, output);
        self.painter.composite(gpu, &mut recorder.encoder, target);
        let readback = recorder.read(target);
        recorder.submit();
        let mut picture =
            RgbaImage::from_raw(size.x, size.y, readback.wait(gpu)?).unwrap_or_default();
        picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
        Ok(picture)
    }
}
