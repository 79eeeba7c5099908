//! How many particles a run has room for.
//!
//! A scene with a bound gets its predicted peak. One with neither a bound nor a stated capacity
//! starts at a default, and each run doubles that as it needs to. So does a run in which a program
//! adds births to an emitter.

use super::{Peak, Plan, Schedule, Tables};
use crate::layout::Particle;
use crate::layout::sim::{Kind, Place};
use crate::layout::solid::Instance;
use crate::layout::sprite::Extension;
use crate::scene::{Count, Scene, SceneError, limits};
use crate::{Error, Result};

/// The capacity that a scene starts with if it has no bound and states none, besides its bursts.
pub const DEFAULT_CAPACITY: u64 = 1_000_000;
/// No capacity that grows is smaller.
const MIN_GROWING: u64 = DEFAULT_CAPACITY / 100;
/// The least and the most that a tunable scene has room for besides its peak.
const TUNING_ROOM: (u64, u64) = (100_000, 500_000);

/// The part of a plan that differs from run to run.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    now: u32,
    /// What it can grow to.
    max: u32,
    /// What its device holds.
    pub ceiling: u32,
}

impl Capacity {
    /// For a scene that starts with `given` particles.
    pub fn new(
        scene: &Scene,
        tables: &Tables,
        peak: Option<Peak>,
        schedules: &[Schedule],
        given: &[Particle],
    ) -> Result<Self> {
        let slots = |kind: u32| u64::from(tables.kinds[kind as usize].slots());
        let given: u64 = given.iter().map(|particle| slots(particle.kind())).sum();
        // A scene counts particles, and each may need the slots of a ribbon.
        let most = tables.kinds.iter().map(Kind::slots).max().unwrap_or(1).into();
        let known = peak.filter(|peak| peak.particles > 0 && scene.armed.is_empty());
        let each = known.map_or(most, |peak| (peak.slots as f64 / peak.particles as f64).min(most));
        let thinned = |count: u64| (count as f64 * scene.density).ceil() as u64;
        let in_slots = |count: Count| (thinned(count.0) as f64 * each).ceil() as u64;
        let burst = |it: &Schedule| {
            it.count.saturating_mul(slots(tables.spawners[it.spawner as usize].kind))
        };
        let requested = match (scene.capacity, peak) {
            (Some(stated), _) => in_slots(stated),
            (None, Some(peak)) => peak.slots,
            (None, None) => schedules.iter().map(burst).fold(
                thinned(DEFAULT_CAPACITY).clamp(MIN_GROWING, DEFAULT_CAPACITY) + given,
                u64::saturating_add,
            ),
        };
        if given > requested {
            let cause =
                format!("it starts with {given} particles, and its capacity is {requested}");
            return Err(SceneError::new(cause).into());
        }
        let mut now = requested.saturating_add(in_slots(scene.spare));
        if scene.tunable && scene.capacity.is_none() {
            now =
                now.saturating_add(requested.saturating_mul(7).clamp(TUNING_ROOM.0, TUNING_ROOM.1));
        }
        let now = u32::try_from(now).unwrap_or(u32::MAX);
        let grows = scene.capacity.is_none() && peak.is_none();
        let ceiling = now.max(limits::CAPACITY as u32);
        Ok(Self { now, max: if grows { ceiling } else { now }, ceiling })
    }

    /// Doubled until it holds `slots`, or is `most`.
    pub fn doubled(self, slots: u64, most: u32) -> Self {
        let mut now = u64::from(self.now);
        while now < slots.min(most.into()) {
            now = (2 * now).max(MIN_GROWING).min(most.into());
        }
        Self { now: now as u32, max: self.max.max(now as u32), ..self }
    }
}

impl Plan {
    /// The most sprites that guides take.
    pub(crate) const MAX_GUIDES: u32 = 16_384;

    /// The slots that there is room for. A particle takes one, and its ribbon more. Unless it [can grow](Self::can_grow), births past it
    /// are dropped and counted.
    pub fn capacity(&self) -> u32 {
        self.capacity.now
    }

    /// Whether a run raises the capacity when it needs more, up to what its device holds. It does
    /// if the scene has no bound and states no capacity. A simulation's own `plan` has the capacity
    /// that it has reached.
    pub fn can_grow(&self) -> bool {
        self.capacity.now < self.capacity.max
    }

    /// The most particles that can ever be live at once.
    pub(crate) fn max_capacity(&self) -> u32 {
        self.capacity.max
    }

    /// The same, with its capacity doubled until it holds `slots` or can grow no more.
    pub(crate) fn grown_to(&self, slots: u64) -> Self {
        let capacity = self.capacity.doubled(slots, self.capacity.max);
        Self { capacity, ..self.clone() }
    }

    /// The same, growing no further than `most`.
    pub(crate) fn growing_up_to(&self, most: u64) -> Self {
        let Capacity { now, max, ceiling } = self.capacity;
        let ceiling = most.clamp(now.into(), ceiling.into()) as u32;
        Self { capacity: Capacity { now, max: max.min(ceiling), ceiling }, ..self.clone() }
    }

    /// Lets it grow, unless the scene states a capacity.
    pub(crate) fn allow_growth(&mut self) {
        if self.scene().capacity.is_none() {
            self.capacity.max = self.capacity.ceiling;
        }
    }

    /// Takes the capacity that `other`, a run of the same plan, has reached.
    pub(crate) fn take_capacity_of(&mut self, other: &Self) {
        let Capacity { now, ceiling, .. } = other.capacity;
        self.capacity = Capacity { now, max: self.capacity.max.clamp(now, ceiling), ceiling };
    }

    /// The largest capacity that can be simulated and drawn with buffers of up to `max_bytes`.
    pub(crate) fn capacity_within(&self, max_bytes: u64) -> u64 {
        let looks = &self.compiled().looks;
        let (widest, others) = match (looks.extends_sprites(), looks.has_mesh_kinds()) {
            (true, _) => (size_of::<Extension>(), looks.colliders.len()),
            (_, true) => (size_of::<Instance>(), looks.colliders.len()),
            _ => (size_of::<Place>(), 0),
        };
        let guides = if self.has_guides() { Self::MAX_GUIDES } else { 0 };
        (max_bytes / widest as u64)
            .saturating_sub(others as u64 + u64::from(guides))
            .min(limits::CAPACITY)
    }

    /// Refuses a capacity past `most`, which is what fits in `place`.
    pub(crate) fn fit(&self, most: u64, place: &'static str) -> Result<()> {
        let (asked, most) = (self.capacity().into(), most.min(limits::CAPACITY));
        if asked > most { Err(Error::TooMany { asked, most, place }) } else { Ok(()) }
    }
}
