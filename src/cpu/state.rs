//! A particle, and what every function of a step can see. The twin of `shaders/sim/state.wgsl`.

use glam::Vec3;

use super::clock::Fixed;
use crate::plan::tables::{Force, Kind, LOST, Step, Tables};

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
        self.age_at(step as u32) as f64 / (1_u64 << 32) as f64
    }

    pub(crate) fn birth(&self) -> Fixed {
        u64::from(self.born) << 32 | u64::from(self.tag & 0xffff_0000)
    }

    pub(crate) fn age_at(&self, now: u32) -> Fixed {
        (u64::from(now) << 32).wrapping_sub(self.birth())
    }

    pub(crate) fn is_lost(&self) -> bool {
        self.state & LOST != 0
    }
}

/// What has become of the particles so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
}

/// The tables and the constants of one step.
#[derive(Clone, Copy)]
pub struct World<'a> {
    pub tables: &'a Tables,
    pub step: &'a Step,
}

impl<'a> World<'a> {
    pub fn kind_of(self, particle: &Particle) -> &'a Kind {
        &self.tables.kinds[particle.kind() as usize]
    }

    /// Whether force or collider `row` acts on `particle`. Colliders are counted after the forces.
    pub fn applies(self, particle: &Particle, row: usize) -> bool {
        let word = || {
            self.tables.filters[particle.kind() as usize * self.tables.filter_words() + row / 32]
        };
        self.tables.filters.is_empty() || word() >> (row % 32) & 1 != 0
    }

    /// The forces that act on `particle`, with their rows.
    pub fn forces_on(self, particle: Particle) -> impl Iterator<Item = (usize, &'a Force)> {
        self.tables.forces.iter().enumerate().filter(move |(row, _)| self.applies(&particle, *row))
    }
}
