//! A particle, and what both backends report of particles.

use glam::Vec3;

use super::tables::{BURST, LOST, ONE_STEP, Record};

/// One particle: all the 40 bytes of its state.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Particle {
    /// Where it is.
    pub position: Vec3,
    /// A hash of its lineage, which is the root of all its random values.
    pub id: u32,
    /// How fast it moves.
    pub velocity: Vec3,
    pub(crate) tag: u32,
    pub(crate) born: u32,
    pub(crate) state: u32,
}

impl Particle {
    /// Its kind, which [`Plan::kind_name`](crate::Plan::kind_name) names.
    pub fn kind(&self) -> u32 {
        self.tag & 0xffff
    }

    /// Its age in steps, at the end of `step`.
    pub fn age(&self, step: u64) -> f64 {
        self.age_at(step as u32) as f64 / ONE_STEP as f64
    }

    /// When it was born, as a fixed time.
    pub(crate) fn birth(&self) -> u64 {
        u64::from(self.born) << 32 | u64::from(self.tag & 0xffff_0000)
    }

    pub(crate) fn age_at(&self, now: u32) -> u64 {
        (u64::from(now) << 32).wrapping_sub(self.birth())
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.state & LOST != 0
    }
}

/// The births of one kind so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Births {
    /// Those that have been born.
    pub born: u64,
    /// Those that were asked for and not born, for lack of room.
    pub dropped: u64,
}

impl Births {
    /// For each kind, from those born and asked for by parents, and those asked for by emitters.
    pub(crate) fn of(ledger: impl Iterator<Item = [u64; 2]>, emitted: &[u64]) -> Vec<Self> {
        let births = |([born, children], emitted): ([u64; 2], &u64)| Self {
            born,
            dropped: emitted.wrapping_add(children).wrapping_sub(born),
        };
        ledger.zip(emitted).map(births).collect()
    }
}

/// What has become of the particles so far.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Those that are alive.
    pub live: u64,
    /// Those that have been born.
    pub born: u64,
    /// Those that were asked for and not born, for lack of room.
    pub dropped: u64,
    /// Those that were removed because their position or velocity blew up.
    pub lost: u64,
    /// The births of each [`Particle::kind`].
    pub kinds: Vec<Births>,
}

impl Counts {
    pub(crate) fn new(live: u64, lost: u64, kinds: Vec<Births>) -> Self {
        let sum = |part: fn(&Births) -> u64| kinds.iter().map(part).fold(0, u64::wrapping_add);
        Self { live, born: sum(|kind| kind.born), dropped: sum(|kind| kind.dropped), lost, kinds }
    }
}

/// Something that happened to a particle whose kind has a `report`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// What happened.
    pub what: crate::scene::Report,
    /// The step in which it did.
    pub step: u32,
    /// The particle's [`kind`](Particle::kind).
    pub kind: u32,
    /// Its [`id`](Particle::id).
    pub id: u32,
    /// Where it happened.
    pub position: Vec3,
    /// The particle's velocity; for a collision, that with which it left the surface.
    pub velocity: Vec3,
}

/// The events since they were last taken.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Events {
    /// By step, and within a step in the order of the particles.
    pub list: Vec<Event>,
    /// Those that came after the first 65,536, for which there was no room.
    pub missed: u64,
}

impl Events {
    /// From the `records` that were kept of `total`.
    pub(crate) fn new(mut records: Vec<Record>, total: u64) -> Self {
        use crate::scene::Report;
        records.sort_by_key(|record| (record.step, record.slot, record.what == BURST));
        let event = |&Record { what, step, kind, id, position, velocity, .. }: &Record| {
            let what = if what == BURST { Report::Burst } else { Report::Collision };
            Event { what, step, kind, id, position, velocity }
        };
        Self { list: records.iter().map(event).collect(), missed: total - records.len() as u64 }
    }
}
