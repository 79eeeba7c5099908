//! The clock of a simulation. For each step it says who is born and where things have moved.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec2, Vec3, Vec4};

use super::Input;
use super::driven::Driven;
use super::handles::{Fired, Handles};
use crate::camera::Moment;
use crate::exact::quaternion_rotate3;
use crate::layout::sim::*;
use crate::plan::{Driver, Mover, Plan, Schedule, Tables, TimedLight, max_substeps, quaternion};
use crate::scene::{Action, BoundsMode, Device};

/// Particles that blow up are removed at least this often, in steps.
const SWEEP: u64 = 64;
/// The noise of turbulence repeats after this many cells, so its drift can wrap.
const NOISE_PERIOD: f64 = 1024.0;
/// The noise is still at the corners of its cells. This keeps those off round coordinates.
const NOISE_OFFSET: Vec3 = Vec3::new(0.4142, 0.618, 0.2718);

/// The clock of a simulation, and the way to act on it while it runs. A restart undoes all that.
#[derive(Clone, Debug)]
pub struct Director {
    pub(crate) plan: Plan,
    /// The plan's tables with everything where it is in this step.
    pub(crate) tables: Tables,
    pub(crate) step: Step,
    pub(crate) batches: Vec<Batch>,
    /// For each kind, the births that emitters have asked for.
    pub(crate) requested: Vec<u64>,
    /// The spawners that this step changed.
    pub(crate) moved: Vec<usize>,
    /// The step for which the kinds' gravity or wind last changed.
    pub(crate) kinds_changed: u64,
    /// The same for the firings.
    pub(crate) firings_changed: u64,
    /// The last step before which a command may have ended lives.
    pub(super) sweep_at: u64,
    /// The schedules that were left out because they are over before the time sought.
    pub(crate) skipped: Vec<usize>,
    /// The step that it starts with, which moves nothing and emits what is due.
    pub(crate) first_step: u64,
    /// The step that it was started for.
    pub(crate) sought: u64,
    /// Whether it has been given a command, which a restart would undo.
    pub(crate) commanded: bool,
    pub(super) next: u64,
    /// Seconds of turning left, less those of turning right.
    pub(super) steering: f64,
    /// The schedules that have yet to start, last first.
    pub(super) waiting: Vec<usize>,
    pub(super) active: Vec<usize>,
    /// The schedules that were fired while running and are not over.
    pub(super) fired: Vec<Fired>,
    pub(super) handles: Handles,
    /// The scene's emitters whose births a program has taken over, by index.
    pub(super) driven: BTreeMap<usize, Driven>,
    pub(super) shots: u32,
    /// The lights of those shots that are not yet out.
    pub(super) lights: Vec<TimedLight>,
    /// The schedules of the scene's own emitters that follow a path or a control, and those of
    /// cues that recycle along a path. Other births read their paths themselves.
    pub(super) movers: Vec<usize>,
    /// Where spawners have been told to be.
    pub(super) placed: BTreeMap<usize, Vec3>,
    pub(super) turned: BTreeMap<usize, Vec4>,
    /// The spawners that commands have changed since the last step.
    pub(super) touched: Vec<usize>,
    /// What commands have changed, which a retune keeps.
    pub(super) moved_colliders: BTreeMap<usize, Vec3>,
    pub(super) moved_wells: BTreeMap<usize, Vec3>,
    pub(crate) changed_forces: BTreeSet<usize>,
    /// The plan that the next step goes over to.
    pub(super) retuned: Option<Plan>,
    pub(super) forces: Vec<crate::scene::Force>,
    pub(super) drivers: Vec<Driver>,
    /// The first time at which a particle can die or spawn.
    pub(super) first_event: f64,
    /// That of the last step.
    pub(super) input: Input,
    pointer: Option<Vec3>,
    /// Where the wells were in the last step.
    well_positions: Vec<Vec3>,
    /// For each control, how far the keys have moved what it holds.
    pub(super) shifts: Vec<Vec3>,
    /// The direction of the keys that are held, in the scene's axes.
    pub(super) keys: Vec3,
}

impl Director {
    /// A director whose first step is the latest from which step `target` comes out exactly as
    /// it would from step 0.
    pub(crate) fn new(plan: &Plan, target: u64) -> Self {
        let compiled = plan.compiled();
        // Schedules are independent unless they compete for room or follow input.
        let independent = compiled.scene.control.is_empty()
            && compiled.given.is_empty()
            && compiled.peak.is_some_and(|peak| peak.slots <= plan.capacity().into());
        let schedules = &compiled.schedules;
        let over = |&index: &usize| {
            independent
                && schedules[index].countable
                && schedules[index].end() + 2.0 < target as f64
        };
        let (skipped, waiting): (Vec<usize>, Vec<usize>) =
            (0..schedules.len()).rev().partition(over);
        let first_birth =
            waiting.last().map_or(target, |&index| schedules[index].start.ceil() as u64);
        let first_step = if independent { first_birth.min(target) } else { 0 };
        let first_event = |row: u32, birth: f64| match &compiled.tables.kinds[row as usize] {
            kind if kind.flags & (PATH_DEPENDENT | SPAWNS_IN_LIFE) != 0 => birth,
            kind if kind.flags & MORTAL != 0 => birth + f64::from(kind.lifetime.x),
            _ => f64::INFINITY,
        };
        let emitted = schedules.iter().map(|schedule| {
            first_event(compiled.tables.spawners[schedule.spawner as usize].kind, schedule.start)
        });
        let given =
            compiled.given.iter().map(|particle| first_event(particle.kind(), -particle.age(0)));
        let mut requested = vec![0; compiled.tables.kinds.len()];
        compiled.given.iter().for_each(|particle| requested[particle.kind() as usize] += 1);
        let forces = &compiled.tables.forces;
        Self {
            plan: plan.clone(),
            tables: compiled.tables.clone(),
            step: Step {
                dt: compiled.scene.step_rate.recip() as f32,
                max_substeps: max_substeps(&compiled.scene, forces),
                ..Step::default()
            },
            batches: Vec::new(),
            moved: Vec::new(),
            skipped,
            requested,
            kinds_changed: 0,
            firings_changed: 0,
            sweep_at: 0,
            first_step,
            sought: target,
            commanded: false,
            next: first_step,
            placed: BTreeMap::new(),
            turned: BTreeMap::new(),
            touched: Vec::new(),
            moved_colliders: BTreeMap::new(),
            moved_wells: BTreeMap::new(),
            changed_forces: BTreeSet::new(),
            retuned: None,
            handles: Handles::default(),
            driven: BTreeMap::new(),
            forces: compiled.scene.force.clone(),
            drivers: compiled.drivers.clone(),
            steering: 0.0,
            movers: waiting
                .iter()
                .copied()
                .filter(|&index| compiled.moves_spawner(&schedules[index]))
                .collect(),
            waiting,
            active: Vec::new(),
            fired: Vec::new(),
            shots: 0,
            lights: Vec::new(),
            first_event: emitted.chain(given).fold(f64::INFINITY, f64::min),
            input: Input::default(),
            pointer: None,
            well_positions: vec![Vec3::ZERO; forces.partition_point(|force| force.variant == WELL)],
            keys: Vec3::ZERO,
            shifts: vec![Vec3::ZERO; compiled.scene.control.len()],
        }
    }

    /// The steps that have been taken.
    pub(crate) fn steps(&self) -> u64 {
        self.next.saturating_sub(1)
    }

    /// What a frame needs to know of the last step.
    pub(crate) fn moment(&self) -> Moment<'_> {
        let Self { tables, lights, steering, .. } = self;
        let previewed = self.step.end.x != 0;
        Moment { step: self.steps(), previewed, steering: *steering, lights, tables }
    }

    /// Whether the step that was last worked out moves particles.
    pub(crate) fn moves(&self) -> bool {
        self.steps() > self.first_step
    }

    /// Works out the next step.
    pub(crate) fn advance(&mut self, input: &Input) {
        self.advance_by(input, ONE_STEP);
    }

    /// Works out as much of the next step as the fixed time `length`.
    pub(super) fn advance_by(&mut self, input: &Input, length: u64) {
        let plan = self.plan.clone();
        let now = self.next;
        self.next += 1;
        self.input = *input;
        let (short, share) = (ONE_STEP - length, length as f64 / ONE_STEP as f64);
        self.step.now = now as u32;
        self.step.end = split((now << 32).wrapping_sub(short));
        self.step.length = if self.moves() { share as f32 } else { 0.0 };
        // One step early, since a step marks those to whom something happens in the next.
        let eventful = now as f64 + 2.0 >= self.first_event || now % SWEEP == SWEEP - 1;
        // Knots cannot be shifted in place.
        let copies = eventful || short > 0 || self.tables.has_ribbons;
        self.step.compacts = (self.moves() && copies).into();
        self.step.sweeps = (self.sweep_at == now).into();
        self.animate(&plan, now as f64, input);
        self.move_colliders(&plan, now as f64 - 1.0, share);
        self.track_wells();
        self.request_births(&plan, now as f64, now as f64 - 1.0 + share);
        self.handles.end_step(now as f64, &self.tables.firings);
    }

    /// Finds whether the step needs substeps, and if so how fast each well moves through them.
    fn track_wells(&mut self) {
        self.step.max_substeps = max_substeps(self.plan.scene(), &self.tables.forces);
        let (tracks, dt) = (self.step.max_substeps > 1 && self.moves(), self.step.dt);
        for (well, before) in self.tables.forces.iter_mut().zip(&mut self.well_positions) {
            let way = well.position - std::mem::replace(before, well.position);
            well.vector = if tracks { way / dt } else { Vec3::ZERO };
        }
    }

    fn animate(&mut self, plan: &Plan, now: f64, input: &Input) {
        let compiled = plan.compiled();
        let scene = &compiled.scene;
        let (dt, seconds) = (scene.step_rate.recip(), now / scene.step_rate);
        let pointer = input.pointer.filter(|pointer| pointer.abs().cmplt(Vec3::splat(1e9)).all());
        let before = std::mem::replace(&mut self.pointer, pointer);
        let held = if input.keys.is_finite() {
            input.keys.clamp(Vec3::NEG_ONE, Vec3::ONE)
        } else {
            Vec3::ZERO
        };
        // In pixel coordinates y runs down and z away.
        let upright = plan.scene().up().y;
        let keys = held * Vec3::new(1.0, upright, upright);
        self.keys = keys;
        self.steering -= f64::from(held.x) * dt;
        let heading = |turn: f32| {
            quaternion(Vec3::Z * upright, (f64::from(turn) * self.steering % 360.0) as f32)
        };
        for (shift, control) in self.shifts.iter_mut().zip(&scene.control) {
            *shift += keys * (control.scale * dt as f32);
        }
        // Where a control holds something that starts at `home` and is now `at`.
        let held_at = |control: usize, home: Vec3, at: Vec3| match scene.control[control].input {
            Device::Pointer => pointer.unwrap_or(at),
            Device::Keys => home + self.shifts[control],
        };
        let moved = |mover: &Mover, seconds: f64, home: Vec3, at: Vec3| {
            let home = mover.on_path(seconds).unwrap_or(home);
            mover.control.map_or(home, |control| held_at(control, home, at))
        };

        for (force, driver) in self.tables.forces.iter_mut().zip(&self.drivers) {
            // Fields are sampled in the middle of the step.
            let middle = seconds - dt / 2.0;
            match *driver {
                Driver::Nothing => {}
                Driver::Mover(ref mover, home) => {
                    force.position = moved(mover, middle, home, force.position)
                }
                Driver::Drift(cells) => {
                    force.position =
                        (cells.as_dvec3() * middle % NOISE_PERIOD).as_vec3() + NOISE_OFFSET
                }
                Driver::Control(index) => {
                    let control = &scene.control[index];
                    let present = control.input == Device::Keys || pointer.is_some();
                    force.strength = present.into();
                    force.position = held_at(index, control.origin, control.origin);
                    force.vector = control.scale
                        * match (control.action, control.input) {
                            (Action::Steer, _) => {
                                quaternion_rotate3(heading(control.turn.unwrap_or(180.0)), Vec3::X)
                                    * held.y.max(0.0)
                            }
                            (Action::Flick, _) => pointer
                                .zip(before)
                                .map_or(Vec3::ZERO, |(to, from)| (to - from) / dt as f32),
                            (_, Device::Pointer) => force.position - control.origin,
                            (_, Device::Keys) => keys,
                        };
                    if control.action == Action::Flick {
                        force.strength = (force.vector != Vec3::ZERO).into();
                        force.axis = plan.line_of_sight(seconds - scene.start_time, force.position);
                    }
                }
            }
        }

        let swept = |row: usize, from: Vec3, to: Vec3| (row, to, (to - from) / dt as f32, Vec2::Y);
        let idle = compiled.emitters.iter().zip(&scene.emitter).filter(|(_, it)| !it.emits());
        let idle = idle.filter_map(|(schedule, _)| schedule.as_ref());
        let schedules = self.movers.iter().map(|&index| &compiled.schedules[index]).chain(idle);
        let free = |schedule: &&Schedule| !self.placed.contains_key(&(schedule.spawner as usize));
        let followed = schedules.filter(free).filter_map(|schedule| {
            let (row, mover) = (schedule.spawner as usize, schedule.mover.as_ref()?);
            if let Some((position, motion, window)) = self.window_on_path(schedule, now) {
                return Some((row, position, motion, window));
            }
            let at = self.tables.spawners[row].position;
            let to = moved(mover, seconds, compiled.tables.spawners[row].position, at);
            // A pointer that has just come in has swept nothing on its way.
            let arrived =
                scene.control[mover.control?].input == Device::Pointer && before.is_none();
            Some(swept(row, if arrived { to } else { at }, to))
        });
        let placed = self
            .placed
            .iter()
            .map(|(&row, &to)| swept(row, self.tables.spawners[row].position, to));
        let places: Vec<(usize, Vec3, Vec3, Vec2)> = followed.chain(placed).collect();
        self.moved = std::mem::take(&mut self.touched);
        for (row, position, motion, window) in places {
            let spawner = &mut self.tables.spawners[row];
            if (position, motion, window) != (spawner.position, spawner.motion, spawner.window) {
                (spawner.position, spawner.motion, spawner.window) = (position, motion, window);
                self.moved.push(row);
            }
        }
        for exhaust in &compiled.exhausts {
            let spawner = &mut self.tables.spawners[exhaust.spawner];
            spawner.turn = heading(exhaust.turn);
            spawner.trigger = if held.y > 0.0 { ON_LIFE } else { NEVER };
            self.moved.push(exhaust.spawner);
        }

        if let Some(bounds) = &scene.bounds {
            self.step.volume = plan.volume(bounds, seconds - scene.start_time);
            if bounds.mode == BoundsMode::Bounce {
                let walls = self.step.volume.walls(bounds);
                self.tables
                    .colliders
                    .iter_mut()
                    .rev()
                    .zip(walls)
                    .for_each(|(row, wall)| *row = wall);
            }
        }
    }
}

impl Plan {
    /// The step that a simulation which is restarted for `target` starts with.
    #[doc(hidden)]
    pub fn first_step_for(&self, target: u64) -> u64 {
        Director::new(self, target).first_step
    }
}
