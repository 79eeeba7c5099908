//! A rate of births that follows a curve, and its integral.

use std::sync::Arc;

use crate::scene::Curve;

/// A key of the curve.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Knee {
    time: f64,
    rate: f64,
    /// The integral from time zero.
    due: f64,
}

/// Times are in steps, and rates in births a step.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RateCurve {
    /// The first is at time zero.
    knees: Arc<[Knee]>,
    period: Option<f64>,
}

impl RateCurve {
    /// `keys` times `share`, if it has any.
    pub fn new(keys: &Curve<f32>, period: Option<f64>, share: f64, step_rate: f64) -> Option<Self> {
        let first = (0.0, keys.0.first()?.1);
        let mut knees: Vec<Knee> = Vec::new();
        for &(seconds, rate) in std::iter::once(&first).chain(&keys.0) {
            let (time, rate) = (seconds * step_rate, f64::from(rate) * share / step_rate);
            let due = knees
                .last()
                .map_or(0.0, |last| last.due + (time - last.time) * last.rate.midpoint(rate));
            knees.push(Knee { time, rate, due });
        }
        Some(Self { knees: knees.into(), period: period.map(|seconds| seconds * step_rate) })
    }

    /// The last knee for which `is_past` holds, and the slope after it.
    fn piece(&self, is_past: impl Fn(&Knee) -> bool) -> (Knee, f64) {
        let next = self.knees.partition_point(is_past).max(1);
        let knee = self.knees[next - 1];
        let slope = |to: &Knee| (to.rate - knee.rate) / (to.time - knee.time).max(1e-12);
        (knee, self.knees.get(next).map_or(0.0, slope))
    }

    fn due_in_lap(&self, time: f64) -> f64 {
        let (knee, slope) = self.piece(|knee| knee.time <= time);
        let since = time - knee.time;
        knee.due + since * (knee.rate + slope * since / 2.0)
    }

    /// The births that are due by `time`.
    pub fn due(&self, time: f64) -> f64 {
        let time = time.max(0.0);
        match self.period {
            Some(period) => {
                (time / period).floor() * self.due_in_lap(period)
                    + self.due_in_lap(time - (time / period).floor() * period)
            }
            None => self.due_in_lap(time),
        }
    }

    /// When that many are `due`.
    pub fn time_of(&self, due: f64) -> f64 {
        let (period, each) = self.period.map_or((0.0, f64::MAX), |it| (it, self.due_in_lap(it)));
        let laps = ((due / each).ceil() - 1.0).max(0.0);
        let due = due - laps * each;
        let (knee, slope) = self.piece(|knee| knee.due < due);
        let more = due - knee.due;
        let reached = (knee.rate * knee.rate + 2.0 * slope * more).max(0.0).sqrt();
        laps * period + knee.time + 2.0 * more / (knee.rate + reached).max(1e-300)
    }

    /// The time from which it holds one rate for ever, and that rate. One that repeats is taken at
    /// its highest.
    pub fn tail(&self) -> (f64, f64) {
        let last = self.knees[self.knees.len() - 1];
        if self.period.is_some() {
            (0.0, self.greatest(0.0, f64::MAX))
        } else {
            (last.time, last.rate)
        }
    }

    /// Its highest rate `from` one time `to` another, in its first lap.
    pub fn greatest(&self, from: f64, to: f64) -> f64 {
        let at = |(knee, slope): (Knee, f64), time: f64| knee.rate + slope * (time - knee.time);
        let ends =
            [at(self.piece(|it| it.time <= from), from), at(self.piece(|it| it.time < to), to)];
        let within = self.knees.iter().filter(|knee| from < knee.time && knee.time < to);
        within.map(|knee| knee.rate).chain(ends).fold(0.0, f64::max)
    }
}
