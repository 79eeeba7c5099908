//! The births of an emitter that a program has taken over.

use crate::exact::descend;
use crate::plan::{Run, Schedule};

/// The steps for which room is kept for the children of particles that never die.
const MAX_WINDOW: f64 = 3600.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Running,
    Paused,
    Stopped,
}

/// An emitter whose births a program has taken over.
#[derive(Clone, Debug)]
pub(super) struct Driven {
    pub schedule: Schedule,
    pub state: State,
    /// Whether a command has taken it over, and not just a retune.
    pub commanded: bool,
    /// The births a step that it has been given, which it keeps when it starts again.
    pub rate: Option<f64>,
    /// The births of the next step's burst, and the fraction of one that density has left over.
    pub burst: f64,
    /// How often it has been started, and has burst.
    pub starts: u32,
    bursts: u32,
    /// The point of its pattern that the next burst starts with.
    point: u32,
    /// About the most descendants that one of its particles has at once.
    descendants: f64,
    /// Its births in this window of a family's span and in the one before, and when this one ends.
    recent: [f64; 2],
    window_end: f64,
}

impl Driven {
    /// It goes on as `schedule` has it.
    pub fn new(schedule: Schedule, descendants: f64) -> Self {
        let (rate, burst, starts, bursts, recent, window_end) = Default::default();
        Self {
            schedule,
            state: State::Running,
            commanded: false,
            rate,
            burst,
            starts,
            bursts,
            point: 0,
            descendants,
            recent,
            window_end,
        }
    }

    /// About the most descendants that its particles can have at once.
    pub fn headroom(&self) -> f64 {
        self.descendants * (self.recent[0] + self.recent[1])
    }

    /// Its births in the step that ends at `now`, of those that are due by `until`.
    pub fn take_runs(&mut self, now: f64, until: f64) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        match self.state {
            State::Running => runs.extend(self.schedule.runs(now - 1.0, until)),
            State::Paused => self.schedule = self.schedule.postponed(1.0, self.schedule.seed),
            State::Stopped => {}
        }
        let count = (self.burst + 1e-6).floor();
        if count > 0.0 && now <= until {
            (self.burst, self.bursts) = (self.burst - count, self.bursts.wrapping_add(1));
            let family = descend(descend(self.schedule.seed, u32::MAX), self.bursts);
            let (number, count) = (self.point, count as u64);
            let next = (u64::from(number) + count).checked_rem(self.schedule.points.into());
            self.point = next.unwrap_or(0) as u32;
            runs.push(Run { family, number, count, time: now, spacing: 0.0 });
        }
        if now > self.window_end {
            self.recent = [0.0, self.recent[0]];
            self.window_end = now + self.schedule.span.min(MAX_WINDOW);
        }
        self.recent[0] += runs.iter().map(|run| run.count as f64).sum::<f64>();
        runs
    }

    /// Takes the numbers of `new`, which replaces the schedule `old`, from `time` on.
    pub fn retune(&mut self, old: &Schedule, new: &Schedule, descendants: f64, time: f64) {
        if self.rate.is_none() && new.rate != old.rate && new.least_rate() == new.rate {
            self.schedule.set_rate(time, new.rate);
        }
        let own = &mut self.schedule;
        (own.count, own.share, own.span, own.mover) =
            (new.count, new.share, new.span, new.mover.clone());
        self.descendants = descendants;
    }
}
