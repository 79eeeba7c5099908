//! The tables that a simulation reads.

use std::sync::{Arc, Mutex};

use glam::Vec4;

use super::shared::Shared;
use crate::exact::Probe;
use crate::layout::Particle;
use crate::layout::sim::{
    BURST, COLLISION, Collider, FIRING_MASK, Face, Facet, FiringRow, Force, HANDLED, Kind, Node,
    Spawner,
};

/// The row and the probe of each call of a twin.
type Calls = Vec<(usize, Probe)>;

/// A scene as flat tables.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tables {
    pub kinds: Shared<Kind>,
    pub spawners: Shared<Spawner>,
    pub forces: Vec<Force>,
    pub colliders: Vec<Collider>,
    /// The trees of the mesh colliders, and their triangles.
    pub nodes: Shared<Node>,
    pub faces: Shared<Face>,
    /// Whether any collider follows a path.
    pub has_paths: bool,
    /// Whether any kind has knots.
    pub has_ribbons: bool,
    pub facets: Shared<Facet>,
    /// The directions of all patterns, with the axis along z, and the corners of facets.
    pub points: Shared<Vec4>,
    /// The palettes and gradients that held colours are made from. A stop has its place in `w`.
    pub colors: Shared<Vec4>,
    /// The rows of the forces and colliders that act on each kind. A kind's part has the start of
    /// each of its lists, the end of the last, and then the lists. Kinds with equal lists share it.
    pub lists: Shared<u32>,
    /// Whether any kind is spared any force or collider.
    pub filtered: bool,
    /// One for each handle that has been given out.
    pub firings: Vec<FiringRow>,
    /// For each row of the forces that is custom, its Rust function if it has one.
    pub twins: Vec<Option<crate::scene::Twin>>,
    /// Where the CPU notes each call of a twin, with its row, while it traces a particle.
    pub probes: Option<Arc<Mutex<Calls>>>,
}

impl Tables {
    /// Whether any kind has children.
    pub fn spawns(&self) -> bool {
        self.kinds.iter().any(|kind| kind.end_spawner > kind.first_spawner)
    }

    /// Whether any kind reports events.
    pub fn reports(&self) -> bool {
        self.kinds.iter().any(|kind| kind.flags & (BURST | COLLISION) != 0)
    }

    /// Whether it has the kind of `particle`, and its firing if it has one.
    pub fn holds(&self, particle: &Particle) -> bool {
        let fired = ((particle.id & FIRING_MASK) as usize) < self.firings.len();
        self.kinds
            .get(particle.kind() as usize)
            .is_some_and(|kind| kind.flags & HANDLED == 0 || fired)
    }

    /// The rows that a buffer needs for the firings.
    pub fn max_firings(&self) -> usize {
        let handled = self.kinds.iter().any(|kind| kind.flags & HANDLED != 0);
        if handled { crate::scene::limits::HANDLES } else { 0 }
    }

    /// The rows in the lists of `kind` from `first` up to `end`.
    #[inline(always)]
    pub fn rows(&self, kind: &Kind, first: u32, end: u32) -> &[u32] {
        let start_of = |list: u32| self.lists[(kind.lists + list) as usize] as usize;
        &self.lists[start_of(first)..start_of(end)]
    }

    pub fn spawners_of(&self, kind: &Kind) -> &[Spawner] {
        &self.spawners[kind.first_spawner as usize..kind.end_spawner as usize]
    }
}
