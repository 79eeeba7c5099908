//! The world between two steps.
//!
//! A picture at such a time is drawn from a *preview*: the next step, taken only as far as that
//! time and then thrown away. It has the bounces, births and deaths that have happened by then.

use super::Director;
use crate::layout::sim::ONE_STEP;

/// A particle keeps its time of birth to this many parts of a step.
const TICKS: u64 = 1 << 16;

impl Director {
    /// A copy that has worked out the preview for `time`, if that is within the next step. It
    /// takes the input to be as it was.
    pub(crate) fn preview(&self, time: f64) -> Option<Self> {
        let share = self.plan.in_steps(time) - self.steps() as f64;
        (share > 0.0 && share < 1.0).then(|| {
            let ticks = ((share * TICKS as f64).ceil() as u64).min(TICKS - 1);
            let mut preview = self.clone();
            preview.advance_by(&self.input, ticks * (ONE_STEP / TICKS));
            preview.step.max_substeps = self.step.max_substeps;
            preview
        })
    }
}
