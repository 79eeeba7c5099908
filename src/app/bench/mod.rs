//! A report on one adapter: whether it is exact, and how fast it is.
//!
//! Every time is by the wall clock, over work that is queued back to back, so it needs no
//! timestamps. The work grows only while the time that is left allows.

mod bandwidth;
mod parity;
mod report;
mod search;
mod stopwatch;
mod workload;

use glam::UVec2;
use web_time::Instant;

pub use bandwidth::copy_bandwidth;
pub use report::{BenchReport, BenchTimes, Parity, SearchEnd};
use search::{Next, Trial};
use stopwatch::Stopwatch;
use workload::Workload;

use crate::{DrawPath, Error, Gpu, Result, particles_that_fit};

/// The counts at which the step and the sort are timed too. The first is the fewest that is tried.
const COUNTS: [u32; 4] = [1_000, 10_000, 100_000, 1_000_000];
/// Shares of the whole time: for one measurement, for parity, and by which `COUNTS` must be done.
const MEASUREMENT_SHARE: f64 = 0.025;
const PARITY_SHARE: f64 = 0.2;
const COUNTS_SHARE: f64 = 0.7;

/// How to measure an adapter. The default is what `starshell bench` does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bench {
    /// About how long it may take. However short this is, each figure is measured once.
    pub seconds: f64,
    /// The size of the frames, in pixels.
    pub size: UVec2,
    /// Forces a drawing path.
    pub path: Option<DrawPath>,
}

impl Default for Bench {
    fn default() -> Self {
        Self { seconds: 60.0, size: UVec2::new(1920, 1080), path: None }
    }
}

impl Bench {
    /// Measures `gpu`. `progress` is told what is measured next.
    ///
    /// It never blocks: it is woken when the queue is done. A browser sees to that, and elsewhere
    /// the host must keep polling the device, or call [`wait`](Self::wait).
    pub async fn run(self, gpu: &Gpu, mut progress: impl FnMut(&str)) -> Result<BenchReport> {
        if !(self.seconds >= 0.0 && self.seconds.is_finite()) {
            let cause = format!("a bench cannot take {} seconds", self.seconds);
            return Err(Error::Argument(cause));
        }
        let start = Instant::now();
        let elapsed = || start.elapsed().as_secs_f64();
        let stopwatch = Stopwatch { gpu, seconds: self.seconds * MEASUREMENT_SHARE };

        progress("comparing with the CPU");
        let parity = parity::check(gpu, self.seconds * PARITY_SHARE).await?;
        progress("copying");
        let copy_gb_per_s = bandwidth::measure(stopwatch).await?;

        let most = particles_that_fit(&gpu.device.limits()).min(u32::MAX.into()) as u32;
        let (mut times, mut trials) = (Vec::new(), Vec::<Trial>::new());
        let fits = |trials: &[Trial], count: u32, share: f64| {
            trials.is_empty() || elapsed() + search::cost(trials, count) < self.seconds * share
        };
        for count in COUNTS.into_iter().filter(|&count| count <= most) {
            if !fits(&trials, count, COUNTS_SHARE) {
                break;
            }
            progress(&format!("{count} particles"));
            let (trial, mut workload) = self.trial(stopwatch, count).await?;
            let step_ms = Some(stopwatch.milliseconds(|| workload.step()).await?);
            drop(workload);
            let sort_ms = Some(workload::time_sort(stopwatch, count).await?);
            times.push(BenchTimes { particles: count, step_ms, sort_ms, frame_ms: trial.frame_ms });
            trials.push(trial);
        }
        let search_end = loop {
            let count = match search::next(&trials, most) {
                Next::Try(count) if fits(&trials, count, 1.0) => count,
                Next::Try(_) => break SearchEnd::Time,
                Next::Stop(end) => break end,
            };
            progress(&format!("{count} particles"));
            let trial = self.trial(stopwatch, count).await?.0;
            let frame_ms = trial.frame_ms;
            times.push(BenchTimes { particles: count, step_ms: None, sort_ms: None, frame_ms });
            trials.push(trial);
        };
        times.sort_by_key(|row| row.particles);

        let info = gpu.device.adapter_info();
        Ok(BenchReport {
            version: env!("CARGO_PKG_VERSION"),
            platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH).trim().into(),
            adapter: gpu.name(),
            driver: format!("{} {}", info.driver, info.driver_info).trim().into(),
            software: gpu.is_software(),
            features: (gpu.device.features() & Gpu::FEATURES)
                .iter_names()
                .map(|(name, _)| name)
                .collect(),
            subgroup_sizes: [info.subgroup_min_size, info.subgroup_max_size],
            identical: parity.first_difference.is_none(),
            parity,
            copy_gb_per_s,
            size: self.size.into(),
            forced_path: self.path.map(DrawPath::name),
            times,
            particles_at_60_fps: search::best(&trials).map_or(0, |trial| trial.count),
            search_end,
            seconds: elapsed(),
        })
    }

    /// Blocks until [`run`](Self::run) is done, so it is not for a browser.
    pub fn wait(self, gpu: &Gpu, progress: impl FnMut(&str)) -> Result<BenchReport> {
        stopwatch::block_on(gpu, self.run(gpu, progress))
    }

    async fn trial(self, stopwatch: Stopwatch<'_>, count: u32) -> Result<(Trial, Workload)> {
        // The last trial's memory is freed only once the device has been polled.
        stopwatch.gpu.finished().await?;
        let start = Instant::now();
        let mut workload = Workload::new(stopwatch.gpu, count, self.size, self.path)?;
        let frame_ms = stopwatch.milliseconds(|| workload.frame()).await?;
        Ok((Trial { count, frame_ms, seconds: start.elapsed().as_secs_f64() }, workload))
    }
}
