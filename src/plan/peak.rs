//! The most particles that a scene can have live, worked out without simulating.
//!
//! Each kind gets a curve that bounds how many particles one of it and its descendants make up at
//! each age. A spawner's curve is its child's, spread over the ages at which children can be born.
//! Parents are taken at their worst. Childless particles have independent lifetimes, so they are
//! counted at their mean, and a Chernoff margin that is passed less than once in 10^10 is added.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use super::Schedule;
use super::Tables;
use super::schedule::longest_life;
use crate::layout::Particle;
use crate::layout::sim::*;

/// The steps of endless spawning that [`headroom`] allows for.
const LOOK_AHEAD: f64 = 128.0;

/// The most particles that a scene can have live.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// How many.
    pub particles: u64,
    /// The most slots that they take, with those of their ribbons.
    pub slots: u64,
    /// About when, in seconds.
    pub time: f64,
    /// When, after that, fewer than a quarter as many are left; infinite if that never happens.
    pub ebb: f64,
}

/// A bound for each bin of age. The last holds for ever.
#[derive(Clone)]
struct Curve(Vec<f64>);

impl Curve {
    fn at(&self, bin: usize) -> f64 {
        self.0[bin.min(self.0.len() - 1)]
    }

    fn add(&mut self, other: &Self, scale: f64) {
        self.0.resize(self.0.len().max(other.0.len()), self.at(usize::MAX));
        self.0.iter_mut().enumerate().for_each(|(bin, value)| *value += scale * other.at(bin));
    }

    /// The worst that one birth between `from` and `to` bins later can give.
    fn once(&self, from: f64, to: f64) -> Self {
        let first = from as usize;
        // Once the window holds the whole curve, the worst is its top for ever.
        let last = if to.is_finite() { to.ceil() as usize } else { first + self.0.len() };
        let length = if to.is_finite() { last + self.0.len() } else { last };
        let mut falling: VecDeque<usize> = VecDeque::new();
        let worst = (first..length).map(|bin| {
            while falling.pop_back_if(|older| self.at(*older) <= self.at(bin - first)).is_some() {}
            falling.push_back(bin - first);
            falling.pop_front_if(|oldest| *oldest + last < bin);
            self.at(falling[0])
        });
        Self(std::iter::repeat_n(0.0, first).chain(worst).collect())
    }

    /// The worst that `count` births at equal intervals, `rate` a bin, from `from` to `to` give.
    fn stream(&self, from: f64, to: f64, rate: f64, count: f64) -> Option<Self> {
        let each = self.once(0.0, 1.0);
        if to.is_infinite() && each.at(usize::MAX) > 0.0 {
            return None;
        }
        let first = from as usize;
        let bins =
            if to.is_finite() { (to.ceil() as usize).saturating_sub(first) } else { usize::MAX };
        let length = each.0.len() + if to.is_finite() { bins } else { 0 };
        let mut sum = 0.0;
        let sums = (0..length).map(|bin| {
            sum += each.at(bin) - bin.checked_sub(bins).map_or(0.0, |gone| each.at(gone));
            // Rounding in the running sum must not leave a tail that lasts for ever.
            if sum < 1e-6 { 0.0 } else { sum * rate * count }
        });
        let mut total = Self(std::iter::repeat_n(0.0, first).chain(sums).collect());
        // Whole births can be one ahead of the rate.
        total.add(&self.once(from, to), count);
        Some(total)
    }
}

struct Predictor<'a> {
    tables: &'a Tables,
    /// Steps a bin.
    width: f64,
    /// Whether childless particles count at their mean.
    likely: bool,
    /// Whether it estimates where there is no bound: see [`headroom`].
    estimates: bool,
    /// Whether it counts slots, and not particles.
    in_slots: bool,
    /// `Some(None)` for a kind that has no bound, or that is being worked out.
    known: Vec<Option<Option<Curve>>>,
}

impl Predictor<'_> {
    fn family(&mut self, row: u32) -> Option<Curve> {
        if let Some(known) = &self.known[row as usize] {
            return known.clone();
        }
        self.known[row as usize] = Some(None);
        self.known[row as usize] = Some(self.curve(row, true));
        self.family(row)
    }

    /// The curve of the descendants of one particle, and if `with_itself` of that particle too.
    fn curve(&mut self, row: u32, with_itself: bool) -> Option<Curve> {
        let kind = &self.tables.kinds[row as usize];
        let spawners = self.tables.spawners_of(kind);
        let (delay, width) = (f64::from(kind.delay.element_sum()), self.width);
        // A particle that dies in the step of its birth is removed in the next one.
        let longest = longest_life(kind).max(1.0) / width;
        let shortest = if kind.flags & PATH_DEPENDENT != 0 {
            0.0
        } else {
            f64::from(kind.lifetime.x + kind.delay.x) / width
        };
        let sure = if self.likely && spawners.is_empty() && kind.flags & VARIED == 0 {
            (f64::from(kind.lifetime.x) + delay).max(1.0) / width
        } else {
            longest
        };
        let survival = |bin: usize| {
            if bin as f64 <= sure { 1.0 } else { (longest - bin as f64) / (longest - sure) }
        };
        let mut total = match longest.is_finite() {
            _ if !with_itself => Curve(vec![0.0]),
            true => Curve((0..longest.ceil() as usize).map(survival).chain([0.0]).collect()),
            false => Curve(vec![1.0]),
        };
        if self.in_slots {
            total.0.iter_mut().for_each(|value| *value *= f64::from(kind.slots()));
        }
        for spawner in spawners {
            let child = self.family(spawner.kind)?;
            let bins = |time: glam::UVec2| join(time) as f64 / ONE_STEP as f64 / width;
            match spawner.trigger {
                ON_LIFE => {
                    // Recycling starts a parent's spawning again.
                    let endless = spawner.stop == split(u64::MAX) || kind.respawner != NONE;
                    let to = if endless {
                        longest
                    } else {
                        longest.min(bins(spawner.stop) + delay / width)
                    };
                    let from = bins(spawner.start) + f64::from(kind.delay.x) / width;
                    let rate = join(spawner.rate) as f64 / ONE_STEP as f64 * width;
                    total.add(&self.stream(&child, [from.min(to), to], rate, 1.0)?, 1.0);
                }
                ON_COLLISION if kind.flags & PATH_DEPENDENT == 0 => {}
                // There is no telling how often it bounces.
                ON_COLLISION if kind.flags & (STICKS | DIES_ON_CONTACT) == 0 && !self.estimates => {
                    return None;
                }
                _ if kind.flags & (MORTAL | PATH_DEPENDENT) == 0 => {}
                _ => total.add(&child.once(shortest, longest), spawner.count.into()),
            }
        }
        Some(total)
    }

    /// [`Curve::stream`] of `each`. An estimate takes only the start of one that has no bound.
    fn stream(&self, each: &Curve, [from, to]: [f64; 2], rate: f64, count: f64) -> Option<Curve> {
        let start = || each.stream(from, from + LOOK_AHEAD / self.width, rate, count);
        each.stream(from, to, rate, count).or_else(|| self.estimates.then(start)?)
    }

    /// What one birth from an emitter counts for.
    fn emitted(&mut self, row: u32) -> Option<Curve> {
        if self.estimates { self.curve(row, false) } else { self.family(row) }
    }

    /// The most that the `given` particles come to. They are of any age, so each counts at the top of
    /// its curve.
    fn top_of_given(&mut self, given: &[Particle]) -> Option<f64> {
        let mut counts = vec![0.0; self.tables.kinds.len()];
        given.iter().for_each(|particle| counts[particle.kind() as usize] += 1.0);
        let kinds = (0..).zip(counts).filter(|(_, count)| *count > 0.0);
        kinds
            .map(|(row, count)| Some(count * self.emitted(row)?.0.into_iter().fold(0.0, f64::max)))
            .sum()
    }

    /// The curve of `schedule`, which emits `kind`, from the bin `offset` on.
    fn of_schedule(&mut self, schedule: &Schedule, kind: u32, offset: f64) -> Option<Curve> {
        let (family, count) = (self.emitted(kind)?, schedule.count as f64);
        let [from, to] = [schedule.start, schedule.stop].map(|time| time / self.width - offset);
        let mut own = Curve(vec![0.0]);
        if schedule.bursts == 1 {
            own.add(&family.once(from, from), count);
        } else if schedule.bursts > 1 {
            own.add(&self.stream(&family, [from, to], self.width / schedule.interval, count)?, 1.0);
        }
        for (span, rate) in schedule.greatest_rates() {
            let per_bin = rate * self.width.min(span[1] - span[0]);
            let [from, to] = span.map(|time| time / self.width - offset);
            own.add(&self.stream(&family, [from, to], per_bin, 1.0)?, 1.0);
        }
        Some(own)
    }

    /// The top of the sum of all schedules, its bin, and the next bin with under a quarter of it.
    fn top(&mut self, schedules: &[Schedule]) -> Option<(f64, usize, f64)> {
        // The change from each bin to the next, so that a schedule costs only its own length.
        let mut changes = vec![0.0];
        // The tubes of a show are single bursts, which have one of two curves for each kind.
        let mut singles: HashMap<(u32, u64, bool), Rc<Curve>> = HashMap::new();
        for schedule in schedules {
            let kind = self.tables.spawners[schedule.spawner as usize].kind;
            let offset = (schedule.start / self.width).floor();
            let single = schedule.bursts == 1 && schedule.rate == 0.0;
            let key = (kind, schedule.count, schedule.start / self.width > offset);
            let own = match singles.get(&key).filter(|_| single) {
                Some(known) => known.clone(),
                None => Rc::new(self.of_schedule(schedule, kind, offset)?),
            };
            if single {
                singles.entry(key).or_insert(own.clone());
            }
            changes.resize(changes.len().max(offset as usize + own.0.len()), 0.0);
            let mut last = 0.0;
            for (change, &value) in changes[offset as usize..].iter_mut().zip(&own.0) {
                *change += value - std::mem::replace(&mut last, value);
            }
        }
        let mut sum = 0.0;
        Some(changes.iter().enumerate().fold(
            (0.0, 0, f64::INFINITY),
            |(top, at, ebb), (bin, change)| {
                sum += change;
                match sum > top {
                    true => (sum, bin, f64::INFINITY),
                    false => (top, at, if sum < top / 4.0 { ebb.min(bin as f64) } else { ebb }),
                }
            },
        ))
    }
}

/// The peak of `schedules` and `given`, or `None` if they have no bound.
pub(crate) fn predict(
    tables: &Tables,
    schedules: &[Schedule],
    given: &[Particle],
    step_rate: f64,
) -> Option<Peak> {
    let width = bin_width(tables, schedules);
    let known = vec![None; tables.kinds.len()];
    let bound = |in_slots: bool| {
        let predictor = |likely: bool| Predictor {
            tables,
            width,
            likely,
            estimates: false,
            in_slots,
            known: known.clone(),
        };
        let mut worst = predictor(false);
        let (sure, likely) =
            rayon::join(|| worst.top(schedules), || predictor(true).top(schedules));
        let ((sure, ..), (mean, bin, ebb)) = (sure?, likely?);
        let besides = worst.top_of_given(given)?.ceil();
        let largest =
            tables.kinds.iter().map(Kind::slots).max().filter(|_| in_slots).map_or(1.0, f64::from);
        let likely = mean + 7.0 * (mean * largest).sqrt() + 20.0 * largest;
        Some((((sure + 1e-6).floor().min(likely) + besides) as u64, bin, ebb))
    };
    let (particles, bin, ebb) = bound(false)?;
    let slots = if tables.has_ribbons { bound(true)?.0 } else { particles };
    Some(Peak {
        particles,
        slots,
        time: bin as f64 * width / step_rate,
        ebb: ebb * width / step_rate,
    })
}

/// An estimate of the most children that can appear while a count is on its way back from the GPU.
///
/// It is the peak of all descendants, where a particle that bounces does so once, and endless
/// spawning stops after [`LOOK_AHEAD`] steps.
pub(crate) fn headroom(tables: &Tables, schedules: &[Schedule], given: &[Particle]) -> u64 {
    let (width, known) = (bin_width(tables, schedules), vec![None; tables.kinds.len()]);
    let mut predictor =
        Predictor { tables, width, likely: true, estimates: true, in_slots: true, known };
    let emitted = predictor.top(schedules).map_or(0.0, |(top, ..)| top);
    (emitted + predictor.top_of_given(given).unwrap_or(0.0)).min(u32::MAX.into()) as u64
}

/// The same estimate for one particle of the kind `row`.
pub(crate) fn descendants(tables: &Tables, row: u32) -> f64 {
    let (width, known) = (bin_width(tables, &[]), vec![None; tables.kinds.len()]);
    let mut predictor =
        Predictor { tables, width, likely: true, estimates: true, in_slots: true, known };
    predictor.emitted(row).map_or(0.0, |curve| curve.0.into_iter().fold(0.0, f64::max))
}

/// The steps in a bin.
fn bin_width(tables: &Tables, schedules: &[Schedule]) -> f64 {
    let finite = |times: &mut dyn Iterator<Item = f64>| {
        times.filter(|time| time.is_finite()).fold(0.0, f64::max)
    };
    let horizon =
        finite(&mut schedules.iter().flat_map(|schedule| [schedule.start, schedule.stop]));
    let ages = tables
        .spawners
        .iter()
        .flat_map(|spawner| [spawner.start.y, spawner.stop.y])
        .filter(|&age| age != u32::MAX);
    let delays = tables.kinds.iter().map(|kind| kind.delay.element_sum().into());
    let life =
        finite(&mut tables.kinds.iter().map(longest_life).chain(ages.map(f64::from)).chain(delays));
    // Coarser bins loosen the bound, and keep the work in proportion to the scene.
    let lasting: f64 = schedules
        .iter()
        .map(|schedule| schedule.stop - schedule.start)
        .filter(|span| span.is_finite())
        .sum();
    let work = lasting + life * (schedules.len() + tables.kinds.len()) as f64;
    (horizon / 1e6).max(life / 1e5).max(work / 3e7).max(1.0).ceil()
}
