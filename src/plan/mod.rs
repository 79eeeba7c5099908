//! Compiles a scene to the flat tables that both backends read, the schedule of its births, and a
//! capacity.
//!
//! Functions that are not exact in IEEE 754 come from `libm`, so a plan is the same on every
//! platform.

mod aiming;
mod ballistics;
mod capacity;
pub(crate) mod colliders;
mod colors;
mod emitters;
mod extent;
mod facets;
pub(crate) mod forces;
mod given;
mod kinds;
mod lights;
mod lineage;
mod looks;
mod meshes;
mod path;
mod peak;
mod rate;
mod retune;
mod schedule;
mod shared;
mod spawner;
mod stiffness;
mod tables;
mod water;

use std::collections::BTreeMap;
use std::sync::Arc;

use capacity::Capacity;
pub use capacity::DEFAULT_CAPACITY;
pub(crate) use emitters::Armed;
pub(crate) use forces::Driver;
pub(crate) use kinds::gravity_and_wind;
pub(crate) use lights::TimedLight;
pub(crate) use looks::Looks;
pub(crate) use meshes::Meshes;
pub(crate) use path::{Mover, Segment, follow};
pub use peak::Peak;
pub(crate) use peak::descendants;
pub(crate) use schedule::{Run, Schedule};
pub(crate) use spawner::{in_steps, quaternion, rotation};
pub(crate) use stiffness::max_substeps;
pub(crate) use tables::Tables;

use crate::Result;
use crate::layout::Particle;
use crate::layout::sim::NONE;
use crate::scene::{Force, Scene, SceneError};
use crate::texture::Photos;

/// A scene made ready to run. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Plan {
    compiled: Arc<Compiled>,
    capacity: Capacity,
    /// The same for a plan and those that a run of it has been retuned to.
    origin: Arc<()>,
}

/// The contents of a [`Plan`].
#[derive(Debug)]
pub(crate) struct Compiled {
    pub scene: Scene,
    pub tables: Tables,
    pub looks: Looks,
    pub photos: Photos,
    /// In the order of their births.
    pub schedules: Vec<Schedule>,
    /// What each effect's name fires.
    pub armed: BTreeMap<String, emitters::Armed>,
    pub max_batches: usize,
    /// The name of each row of the kinds.
    pub names: Vec<String>,
    /// The effect that each row of the kinds is from, and its name there.
    pub kind_keys: Vec<(Option<usize>, String)>,
    /// The particles that are there at time zero.
    pub given: Vec<Particle>,
    /// The step by which all has died.
    pub end: f64,
    /// The schedule of each of the scene's emitters, and the row of each of its forces.
    pub emitters: Vec<Option<Schedule>>,
    pub force_rows: Vec<Option<usize>>,
    /// The WGSL of each custom force, with [`custom_prefix`] before every name.
    pub custom: Vec<String>,
    /// What moves each force.
    pub drivers: Vec<forces::Driver>,
    /// The row of each collider that moves, and what moves it.
    pub collider_paths: Vec<(usize, Mover)>,
    /// The spawners that follow a steered heading.
    pub exhausts: Vec<kinds::Exhaust>,
    pub lights: lights::Lights,
    pub extent: extent::Extent,
    pub peak: Option<Peak>,
    /// For a scene with no bound, the room to keep free for the children of live particles.
    pub headroom: u64,
}

impl Compiled {
    /// Whether each step must move the spawner of `schedule` along with its emitter.
    pub fn moves_spawner(&self, schedule: &Schedule) -> bool {
        let kind =
            &self.tables.kinds[self.tables.spawners[schedule.spawner as usize].kind as usize];
        schedule.mover.is_some() && (kind.respawner != NONE || !schedule.cued)
    }
}

impl Plan {
    /// Checks `scene` and lays it out.
    pub fn new(scene: Scene) -> Result<Self> {
        scene.check().map_err(SceneError::from)?;
        let mut builder = kinds::TableBuilder::new(&scene);
        let (mut schedules, mut emitters) = emitters::gather(&scene, &mut builder)?;
        let mut armed = emitters::armed(&scene, &mut builder)?;
        let given = given::particles(&scene, &mut builder)?;
        // These come last, since stored particles name their kinds by number.
        emitters::add_idle(&scene, &mut builder, &mut emitters)?;
        emitters::add_handled(&scene, &mut builder, &mut armed)?;
        let max_batches = emitters::max_batches(&schedules, &emitters, &armed, scene.step_rate)?;
        let fired = armed.values().flat_map(|armed| &armed.schedules);
        water::mark_sinking(&scene, schedules.iter().chain(fired), &mut builder);
        let forces::Fields { drivers, rows: force_rows } = forces::add(&scene, &mut builder)?;
        let custom = scene.force.iter().filter_map(Force::as_custom).enumerate();
        let custom = custom
            .map(|(index, force)| force.sealed(&custom_prefix(index), &scene.assets))
            .collect::<Result<_, _>>()?;
        let kinds::Finished { tables, looks, names, kind_keys, exhausts } = builder.finish()?;
        let handled = armed.values_mut().flat_map(|armed| armed.handled.iter_mut().flatten());
        let all = schedules.iter_mut().chain(emitters.iter_mut().flatten()).chain(handled);
        let end = schedule::find_spans(all, &given, &tables);
        let end = schedules.iter().map(Schedule::end).fold(end.max(1.0), f64::max);
        let peak = peak::predict(&tables, &schedules, &given, scene.step_rate);
        let capacity = Capacity::new(&scene, &tables, peak, &schedules, &given)?;
        let headroom = if peak.is_none() { peak::headroom(&tables, &schedules, &given) } else { 0 };
        // A show with nothing but armed cues is framed as if they were fired from the origin.
        let unfired = armed.values().filter(|_| scene.is_show() && scene.cues.is_empty());
        let framed = schedules.iter().chain(unfired.flat_map(|armed| &armed.schedules));
        let extent = extent::estimate(&scene, &tables, &looks, framed, &given);
        let lights = lights::Lights::of(&scene);
        let compiled = Compiled {
            collider_paths: colliders::paths(&scene),
            photos: Photos::new(&scene.render, &scene.assets)?,
            scene,
            tables,
            looks,
            schedules,
            armed,
            max_batches,
            names,
            kind_keys,
            given,
            end,
            emitters,
            force_rows,
            custom,
            drivers,
            exhausts,
            lights,
            extent,
            peak,
            headroom,
        };
        Ok(Self { compiled: Arc::new(compiled), capacity, origin: Arc::default() })
    }

    /// Plans the file at `source`, or the built-in scene of that name.
    pub fn load(source: impl AsRef<std::path::Path>) -> Result<Self> {
        Self::new(Scene::load(source)?)
    }

    /// Plans a scene that is given as TOML.
    pub fn parse(text: &str) -> Result<Self> {
        Self::new(Scene::parse(text)?)
    }

    pub(crate) fn compiled(&self) -> &Compiled {
        &self.compiled
    }

    /// Whether `other` is a clone of it.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.compiled, &other.compiled)
    }

    /// The scene that it was made from.
    pub fn scene(&self) -> &Scene {
        &self.compiled.scene
    }

    /// Whether the order of its sprites shows, which it does if any covers what is behind it.
    pub(crate) fn needs_order(&self) -> bool {
        self.has_guides() || self.compiled().looks.looks.iter().any(|look| look.cover > 0.0)
    }

    /// Whether it has guides that are drawn as sprites.
    pub(crate) fn has_guides(&self) -> bool {
        self.scene().render.guides.iter().any(|guide| *guide != crate::scene::Guide::Solids)
    }

    /// The most particles that the scene can ask to have live, or `None` if it has no bound.
    pub fn peak(&self) -> Option<Peak> {
        let shown = |time: f64| (time - self.scene().start_time).max(0.0);
        self.compiled.peak.map(|peak| Peak { time: shown(peak.time), ebb: shown(peak.ebb), ..peak })
    }

    /// Where the window loops and a video ends: the scene's `duration`, or else when all has
    /// died. `None` if that never happens.
    pub fn duration(&self) -> Option<f64> {
        let Compiled { scene, end, .. } = &*self.compiled;
        let left = (end / scene.step_rate - scene.start_time).max(scene.step_rate.recip());
        scene.duration.or(end.is_finite().then_some(left))
    }

    /// The most batches of births that one step can have.
    pub(crate) fn max_batches(&self) -> usize {
        self.room_for(self.compiled.max_batches).min(crate::scene::limits::BATCHES)
    }

    /// The name of the kind in [`Particle::kind`](crate::Particle::kind).
    pub fn kind_name(&self, kind: u32) -> &str {
        self.compiled.names.get(kind as usize).map_or("", String::as_str)
    }

    /// The number of steps that is nearest to `time`. Those of any `start_time` count.
    pub fn steps_to(&self, time: f64) -> u64 {
        (self.elapsed(time) * self.compiled.scene.step_rate).round() as u64
    }

    /// The last step that ends at or before `time`, which is the one to draw `time` from.
    pub fn step_showing(&self, time: f64) -> u64 {
        self.in_steps(time).floor() as u64
    }

    /// The time at the end of `step`.
    pub fn time_of(&self, step: u64) -> f64 {
        step as f64 / self.scene().step_rate - self.scene().start_time
    }

    /// How long it has run at `time`, which is what the times in its file count.
    pub(crate) fn elapsed(&self, time: f64) -> f64 {
        time + self.scene().start_time
    }

    /// The same in steps.
    pub(crate) fn in_steps(&self, time: f64) -> f64 {
        in_steps(self.elapsed(time), self.scene().step_rate)
    }

    /// The rows that a buffer has for a table of this `length`, which tuning can change.
    pub(crate) fn room_for(&self, length: usize) -> usize {
        if self.scene().tunable { (2 * length).max(1024).next_power_of_two() } else { length }
    }
}

/// What the names in the WGSL of custom force `index` start with.
pub(crate) fn custom_prefix(index: usize) -> String {
    format!("custom{index}_")
}
