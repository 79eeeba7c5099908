//! One particle, gathered from its three streams.

use glam::Vec3;

use super::sim::{KNOT, LOST, ONE_STEP, RANK_SHIFT, SUNK};

/// One particle: all the 40 bytes of its state.
#[repr(C)]
#[derive(
    Clone, Copy, Debug, Default, PartialEq, serde::Serialize, bytemuck::Pod, bytemuck::Zeroable,
)]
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

    /// Its flags and what it has inherited, for [`Given::state`](crate::scene::Given::state). The bit
    /// 2 is set if it is stuck, and the bit 4 if it is dormant.
    pub fn state(&self) -> u32 {
        self.state
    }

    /// When it was born, as a fixed time.
    pub(crate) fn birth(&self) -> u64 {
        u64::from(self.born) << 32 | u64::from(self.tag & 0xffff_0000)
    }

    pub(crate) fn age_at(&self, now: u32) -> u64 {
        (u64::from(now) << 32).wrapping_sub(self.birth())
    }

    /// Whether this slot holds a point of a ribbon, and no particle.
    pub(crate) fn is_knot(&self) -> bool {
        self.kind() == KNOT
    }

    /// How many slots a knot comes after its particle.
    pub(crate) fn rank(&self) -> usize {
        (self.state >> RANK_SHIFT) as usize
    }

    /// Whether it has blown up or sunk.
    pub(crate) fn is_lost(&self) -> bool {
        self.state & LOST != 0
    }

    pub(crate) fn has_blown_up(&self) -> bool {
        self.state & SUNK == LOST
    }
}
