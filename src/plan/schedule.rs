//! One emitter as a schedule of births.

use glam::Vec3;

use super::kinds::{KindKey, TableBuilder, ThinnedSpawner};
use super::lineage::Lineage;
use super::rate::RateCurve;
use super::spawner::{Aim, in_steps};
use super::{Mover, Tables};
use crate::Result;
use crate::exact::quaternion_rotate3;
use crate::exact::random::descend;
use crate::layout::Particle;
use crate::layout::sim::*;
use crate::scene::{BoundsMode, Cue, Curve, Emitter, Scene};

/// An emitter with this many births is a crowd, which density thins even if it has children.
const CROWD: f64 = 1000.0;
/// A step's births at a rate that follows a curve are cut into this many runs, each evenly spaced.
const CURVED_RUNS: u64 = 8;
/// The peak takes such a rate at its highest in each of this many pieces.
const PEAK_PIECES: u8 = 48;

/// An emitter in time, which is in steps.
#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    pub spawner: u32,
    /// Births in each burst.
    pub count: u64,
    pub(crate) seed: u32,
    pub(crate) start: f64,
    /// When its last birth is, at the latest.
    pub(crate) stop: f64,
    pub(crate) bursts: u64,
    pub(crate) interval: f64,
    /// Births a step; the most, if they follow a curve.
    pub(crate) rate: f64,
    /// That curve, and the time from which it is read.
    curve: Option<(RateCurve, f64)>,
    /// When that rate began, and the births that were due by then.
    since: f64,
    due: f64,
    /// When births at any rate would end.
    open_until: f64,
    /// What density multiplies its counts and rates by.
    pub(crate) share: f64,
    /// Whether `count` is spread from `start` to `stop` at that rate, with a birth at both ends.
    spread_out: bool,
    /// The directions of a pattern, which one burst after another goes on through.
    pub(crate) points: u32,
    /// When its cue is fired. Its path is read from then.
    pub(crate) epoch: f64,
    /// Whether it is an effect's, and not the scene's own.
    pub(crate) cued: bool,
    /// The most batches that it has in one step.
    pub(crate) max_batches: usize,
    /// How long one of its particles and all its descendants last.
    pub(crate) span: f64,
    /// Whether the number of its descendants follows from lifetimes alone.
    pub(crate) countable: bool,
    pub(crate) mover: Option<Mover>,
}

/// Births that share a family and come at equal intervals.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    pub family: u32,
    pub number: u32,
    pub count: u64,
    pub time: f64,
    pub spacing: f64,
}

impl Run {
    /// Takes the births of its first `steps` off it, and at least one.
    pub fn split_off(&mut self, steps: f64) -> Self {
        let within = if self.spacing > 0.0 { (steps / self.spacing).ceil() } else { f64::MAX };
        let first = Self { count: (within as u64).clamp(1, self.count), ..*self };
        self.count -= first.count;
        self.number = self.number.wrapping_add(first.count as u32);
        self.time += first.count as f64 * self.spacing;
        first
    }
}

impl Schedule {
    /// The same births, `steps` later and from another `seed`.
    pub fn delayed(&self, steps: f64, seed: u32) -> Self {
        let [start, stop, epoch, since, open_until] =
            [self.start, self.stop, self.epoch, self.since, self.open_until]
                .map(|time| time + steps);
        let curve = self.curve.clone().map(|(curve, origin)| (curve, origin + steps));
        Self { seed, start, stop, epoch, since, open_until, curve, ..self.clone() }
    }

    /// The same, but on a path that keeps its time.
    pub fn postponed(&self, steps: f64, seed: u32) -> Self {
        Self { epoch: self.epoch, ..self.delayed(steps, seed) }
    }

    /// Counts its rate from `steps` before its start.
    pub fn lead(&mut self, steps: f64) {
        self.since -= if self.spread_out { 0.0 } else { steps };
    }

    /// When the last of its descendants has died.
    pub fn end(&self) -> f64 {
        self.stop + self.span
    }

    /// Has `rate` births a step from `time` on, and loses no fraction of one.
    pub fn set_rate(&mut self, time: f64, rate: f64) {
        let since = time.max(self.since);
        self.due = match self.spread_out {
            true => self.totals(time).1 as f64,
            false => self.due_by(since),
        };
        self.curve = None;
        (self.since, self.rate, self.stop, self.spread_out) = (since, rate, self.open_until, false);
    }

    /// Whether it has `other`'s births, at the same times.
    pub fn is_timed_as(&self, other: &Self) -> bool {
        let timing = |it: &Self| {
            (it.spawner, it.count, it.bursts, [it.start, it.stop, it.interval, it.rate])
        };
        timing(self) == timing(other) && self.curve == other.curve
    }

    /// Whether both are streams, and have the same timing but for their rates.
    pub fn streams_as(&self, other: &Self) -> bool {
        let streams = |it: &Self| it.rate > 0.0 && !it.spread_out && it.curve.is_none();
        streams(self)
            && streams(other)
            && Self { rate: other.rate, ..self.clone() }.is_timed_as(other)
    }

    /// The single births that are due by `time`, with the fraction of the next.
    fn due_by(&self, time: f64) -> f64 {
        let until = time.min(self.stop).max(self.since);
        self.due
            + match &self.curve {
                Some((curve, origin)) => curve.due(until - origin) - curve.due(self.since - origin),
                None => (until - self.since) * self.rate,
            }
    }

    /// A rate that it keeps up from start to stop.
    pub fn least_rate(&self) -> f64 {
        if self.curve.is_some() { 0.0 } else { self.rate }
    }

    /// Stretches of time that hold all its single births, each with the highest rate in it.
    pub fn greatest_rates(&self) -> Vec<([f64; 2], f64)> {
        let mut stretches = vec![([self.start, self.stop], self.rate)];
        if let Some((curve, origin)) = &self.curve {
            let (steady, rate) = curve.tail();
            let steady = (origin + steady).min(self.stop).max(self.start);
            let at = |piece: u8| {
                self.start + (steady - self.start) * f64::from(piece) / f64::from(PEAK_PIECES)
            };
            let piece = |index: u8| {
                (
                    [at(index), at(index + 1)],
                    curve.greatest(at(index) - origin, at(index + 1) - origin),
                )
            };
            stretches = (0..PEAK_PIECES).map(piece).chain([([steady, self.stop], rate)]).collect();
            stretches.retain(|([from, to], _)| from < to);
        }
        stretches.retain(|(_, rate)| *rate > 0.0);
        stretches
    }

    /// Piece `index` of `run`, whose first birth is single birth `first`, at the times of the curve.
    fn curved(&self, run: Run, first: u64, index: u64, [from, to]: [f64; 2]) -> Run {
        let Some((curve, origin)) = &self.curve else { return run };
        let [start, end] = [index, index + 1].map(|piece| run.count * piece / CURVED_RUNS);
        let before = curve.due(self.since - origin) - self.due + first as f64;
        let [time, last] = [start + 1, end]
            .map(|birth| (origin + curve.time_of(before + birth as f64)).clamp(from, to));
        let (count, number) = (end - start, run.number.wrapping_add(start as u32));
        Run { number, count, time, spacing: (last - time) / (count.max(2) - 1) as f64, ..run }
    }

    /// The bursts and the single births that there have been by `time`.
    fn totals(&self, time: f64) -> (u64, u64) {
        if time < self.start {
            return (0, 0);
        }
        let elapsed = time.min(self.stop) - self.start;
        let whole = |due: f64| (due * (1.0 + 1e-15) + 1e-9) as u64;
        let singles = match self.spread_out {
            true if time >= self.stop => self.count,
            true => (whole(elapsed * self.rate) + 1).min(self.count),
            false => whole(self.due_by(time)),
        };
        (whole(elapsed / self.interval).saturating_add(1).min(self.bursts), singles)
    }

    /// The births after `from`, up to and including `to`.
    pub fn runs(&self, from: f64, to: f64) -> impl Iterator<Item = Run> {
        let ((first_burst, first), (bursts, singles)) = (self.totals(from), self.totals(to));
        // Where a curve is flat, rounding could take its integral back.
        let singles = singles.max(first);
        let bursts = (first_burst..bursts).map(|burst| Run {
            family: descend(self.seed, burst as u32),
            number: burst.wrapping_mul(self.count).checked_rem(self.points.into()).unwrap_or(0)
                as u32,
            count: self.count,
            time: self.start + burst as f64 * self.interval,
            spacing: 0.0,
        });
        // Each 2^32 births are a family of their own.
        let (span, pieces) = ([from, to], if self.curve.is_some() { CURVED_RUNS } else { 1 });
        let streams = (first >> 32..=singles >> 32).flat_map(move |family| {
            let (from, to) = (first.max(family << 32), singles.min((family + 1) << 32));
            let run = Run {
                family: descend(!self.seed, family as u32),
                number: from as u32,
                count: to - from,
                time: self.since
                    + ((from + u64::from(!self.spread_out)) as f64 - self.due) / self.rate,
                spacing: self.rate.recip(),
            };
            (0..pieces).map(move |index| self.curved(run, from, index, span))
        });
        bursts.chain(streams).filter(|run| run.count > 0)
    }
}

/// What sets an emitter going.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Scheduled,
    /// Firings share their spawners, so they have no place to recycle a particle to.
    Fired,
    Handled,
}

/// The most batches in one step of `rate` births. Rounding can split a segment's births in two, and
/// so can the start of a new family.
pub(super) fn max_streams(mover: Option<&Mover>, step_rate: f64, rate: f64) -> usize {
    let segments = mover.map_or(1, |mover| mover.max_segments(step_rate.recip()));
    if rate > 0.0 { (2 * segments).min(rate.min(1e9) as usize + 2) + 2 } else { 0 }
}

pub(super) fn schedule<'a>(
    scene: &'a Scene,
    builder: &mut TableBuilder<'a>,
    emitter: &'a Emitter,
    cue: Option<&Cue>,
    seed: u32,
    started: Start,
) -> Result<Schedule> {
    // All the emitters of a shot are off alike, so that a tail stays with its shell.
    let amount = if started == Start::Scheduled { emitter.vary * scene.variation } else { 0.0 };
    let aimed = |cue: &Cue| {
        let shot = Lineage(2).whole(scene.seed ^ cue.seed).number(cue.time).vector(cue.position);
        Aim::varied(cue, amount, shot.number(cue.tilt).whole(cue.number.into()).0)
    };
    let (delay, base, aim) =
        cue.map_or((0.0, Vec3::ZERO, Aim::UPRIGHT), |cue| (cue.time, cue.position, aimed(cue)));
    let place = |point: Vec3| base + quaternion_rotate3(aim.turn, point);
    let row = builder.tables.spawners.len();
    builder.tables.spawners.push(Spawner::default());
    let recycles = scene.bounds.as_ref().is_some_and(|bounds| bounds.mode == BoundsMode::Recycle);
    let respawner = if recycles && started == Start::Scheduled { row as u32 } else { NONE };
    let crowd = cue.is_none() && emitter.settings().rate.max(emitter.count.0 as f64) >= CROWD;
    let mut parent = KindKey::root(cue.map(|cue| cue.instance), &emitter.particle);
    parent.handled = started == Start::Handled;
    let ThinnedSpawner { spawner, count, rate, share } =
        builder.spawner(&emitter.settings(), parent, aim, crowd, respawner)?;

    let path = emitter.path.0.iter().map(|&(time, point)| (time, place(point)));
    let name = emitter.name.as_ref().filter(|_| cue.is_none());
    let mover = Mover::new(scene, name, Curve(path.collect()), emitter.period);
    let position =
        mover.as_ref().and_then(|mover| mover.on_path(0.0)).unwrap_or(place(emitter.position));
    builder.tables.spawners[row] = Spawner { position, seed, trigger: NEVER, ..spawner };

    let steps = |seconds: f64| in_steps(seconds, scene.step_rate);
    let start = steps(delay + emitter.start);
    let interval = steps(emitter.interval.unwrap_or(1.0));
    let spread_until = steps(delay + emitter.start + emitter.duration.unwrap_or(0.0));
    let mut count = if emitter.duration.is_some() && rate > 0.0 { 0 } else { count };
    let spread_out = count > 1 && emitter.interval.is_none() && spread_until > start + 1e-6;
    let bursts = match (count, emitter.interval, emitter.repeat) {
        (0, _, _) => 0,
        _ if spread_out => 0,
        (_, None, _) => 1,
        (_, _, repeat) => repeat.map_or(u64::MAX, |repeat| repeat.0),
    };
    let stated_stop = emitter.stop.map(|stop| steps(delay + stop));
    let open_until =
        stated_stop.or(emitter.duration.map(|_| spread_until)).unwrap_or(f64::INFINITY);
    let mut stop = open_until;
    if rate == 0.0 && bursts < u64::MAX && !spread_out {
        stop = stop.min(start + bursts.saturating_sub(1) as f64 * interval);
    }
    let mut rate = rate / scene.step_rate;
    if spread_out {
        (stop, rate) = (stop.min(spread_until), (count - 1) as f64 / (spread_until - start));
        count = count.min(((stop - start) * rate + 1.0 + 1e-6) as u64);
    }
    let mut streams = max_streams(mover.as_ref(), scene.step_rate, rate);
    let curve = RateCurve::new(&emitter.rate_curve, emitter.period, share, scene.step_rate)
        .filter(|_| rate > 0.0 && !spread_out);
    if let Some(curve) = &curve {
        streams += 2 * CURVED_RUNS as usize;
        if let ((end, 0.0), ..=1) = (curve.tail(), bursts) {
            stop = stop.min((steps(delay) + end).max(start));
        }
    }
    Ok(Schedule {
        spawner: row as u32,
        count,
        seed,
        start,
        stop,
        bursts,
        interval,
        rate,
        curve: curve.map(|curve| (curve, steps(delay))),
        since: start,
        due: 0.0,
        open_until,
        share,
        spread_out,
        points: spawner.points,
        epoch: steps(delay),
        cued: cue.is_some(),
        max_batches: bursts.min(interval.recip() as u64 + 2) as usize + streams,
        span: 0.0,
        countable: false,
        mover,
    })
}

/// The longest that a particle of `kind` lives. Recycling starts a life again.
pub(crate) fn longest_life(kind: &Kind) -> f64 {
    match kind.flags & MORTAL == 0 || kind.respawner != NONE {
        true => f64::INFINITY,
        false => (kind.lifetime.element_sum() + kind.delay.element_sum()).into(),
    }
}

/// Fills in how long each schedule's families last, and returns when those of `given` have died.
pub(crate) fn find_spans<'a>(
    schedules: impl Iterator<Item = &'a mut Schedule>,
    given: &[Particle],
    tables: &Tables,
) -> f64 {
    /// How long a particle and its descendants last, and whether they can be counted.
    fn family(tables: &Tables, row: u32, known: &mut [Option<(f64, bool)>]) -> (f64, bool) {
        if let Some(family) = known[row as usize] {
            return family;
        }
        // This stands if the kind descends from itself.
        known[row as usize] = Some((f64::INFINITY, false));
        let kind = &tables.kinds[row as usize];
        let life = longest_life(kind);
        let own = (life, kind.flags & PATH_DEPENDENT == 0);
        let whole = tables.spawners_of(kind).iter().fold(own, |(span, countable), spawner| {
            let (child_span, child_countable) = family(tables, spawner.kind, known);
            // A child that dies in the step of its birth is removed in the next one.
            (span.max(life + child_span.max(1.0)), countable && child_countable)
        });
        known[row as usize] = Some(whole);
        whole
    }
    let mut known = vec![None; tables.kinds.len()];
    for schedule in schedules {
        (schedule.span, schedule.countable) =
            family(tables, tables.spawners[schedule.spawner as usize].kind, &mut known);
    }
    given.iter().map(|particle| family(tables, particle.kind(), &mut known).0).fold(0.0, f64::max)
}
