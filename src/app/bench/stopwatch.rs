//! Waiting for the GPU and timing it, as futures.

use std::task::{Context, Poll, Waker};

use web_time::Instant;

use crate::{Gpu, Result};

/// The batches that a time is the median of.
pub(super) const BATCHES: usize = 5;
/// Bounds the memory of the commands that are queued at once.
const MAX_REPEATS: f64 = 256.0;

/// Runs a future that waits for nothing but `gpu`.
pub(super) fn block_on<T>(gpu: &Gpu, future: impl Future<Output = Result<T>>) -> Result<T> {
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return result,
            Poll::Pending => gpu.wait()?,
        }
    }
}

/// Times work on a GPU.
#[derive(Clone, Copy)]
pub(super) struct Stopwatch<'a> {
    pub gpu: &'a Gpu,
    /// About how long one measurement may take.
    pub seconds: f64,
}

impl Stopwatch<'_> {
    /// The median time of the work that `submit` gives the GPU.
    ///
    /// It is repeated in batches with one wait each, since hearing that the queue is done can take
    /// longer than the work, above all in a browser.
    pub async fn milliseconds(self, mut submit: impl FnMut() -> Result<()>) -> Result<f64> {
        let mut batch = async |repeats: f64| {
            let start = Instant::now();
            (0..repeats as u32).try_for_each(|_| submit())?;
            self.gpu.finished().await.map(|()| start.elapsed().as_secs_f64() / repeats)
        };
        // Drivers compile a shader, and the system maps a buffer, at its first use.
        batch(1.0).await?;
        let batch_seconds = self.seconds / BATCHES as f64;
        let (mut each, mut times) = (batch(1.0).await?, Vec::new());
        for _ in 0..BATCHES {
            // A browser's clock can be too coarse to move in one repeat.
            let repeats = (batch_seconds / each.max(1e-6)).floor().clamp(1.0, MAX_REPEATS);
            each = batch(repeats).await?;
            times.push(each);
        }
        times.sort_by(f64::total_cmp);
        Ok(times[BATCHES / 2] * 1e3)
    }
}
