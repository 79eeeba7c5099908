//! The births of emitters in one step, as batches.
//!
//! A batch moves in a straight line, so an emitter on a path has one for each segment that the
//! step touches. The path is read here, in double precision, and no kernel searches its keys.

use glam::{Vec2, Vec3};

use super::Director;
use super::handles::Place;
use crate::layout::sim::{Batch, NONE};
use crate::plan::{Plan, Run, Schedule, Segment};
use crate::scene::Device;

/// Multiples of it fill the interval from 0 to 1 evenly.
const GOLDEN: f64 = 0.618_033_988_749_895;

impl Director {
    /// Fills in the batches of the step that ends at `now`, with the births that are due by `until`.
    pub(super) fn request_births(&mut self, plan: &Plan, now: f64, until: f64) {
        let (schedules, step_rate) = (&plan.compiled().schedules, plan.scene().step_rate);
        self.active.retain(|&index| schedules[index].stop > now - 1.0);
        while let Some(index) = self.waiting.pop_if(|index| schedules[*index].start <= now) {
            self.active.push(index);
        }
        self.fired.retain(|fired| fired.schedule.stop > now - 1.0);
        self.lights.retain(|light| !light.is_out_by((now - 1.0) / step_rate));
        let driven: Vec<Vec<Run>> =
            self.driven.values_mut().map(|it| it.take_runs(now, until)).collect();

        let home = Place::Offset(Vec3::ZERO);
        let scheduled = self.active.iter().map(|&index| (&schedules[index], home));
        let timed = scheduled.chain(self.fired.iter().map(|fired| (&fired.schedule, fired.place)));
        let timed = timed
            .flat_map(|(it, place)| it.runs(now - 1.0, until).map(move |run| (it, place, run)));
        let driven = self.driven.values().zip(driven);
        let driven = driven
            .flat_map(|(it, runs)| runs.into_iter().map(move |run| (&it.schedule, home, run)));

        let mut batches = std::mem::take(&mut self.batches);
        batches.clear();
        let (mut requested, capacity) = (0, u64::from(plan.max_capacity()));
        for (schedule, place, mut run) in timed.chain(driven) {
            let row = self.tables.spawners[schedule.spawner as usize].kind as usize;
            self.requested[row] = self.requested[row].wrapping_add(run.count);
            let each = self.tables.kinds[row].slots().into();
            while run.count > 0 && requested < capacity && batches.len() < plan.max_batches() {
                let segment = self.segment(schedule, run.time, now);
                let part = run.split_off(segment.left * step_rate);
                let (lag, slots) = ((now - part.time) as f32, part.count.saturating_mul(each));
                let (position, motion) = self.placed_at(place, &segment, lag);
                batches.push(Batch {
                    position,
                    motion,
                    spawner: schedule.spawner,
                    family: part.family,
                    number: part.number,
                    first: requested as u32,
                    lag,
                    spacing: part.spacing.min(1.0) as f32,
                    count: slots.min(capacity) as u32,
                    firing: if let Place::Firing(row) = place { row as u32 } else { 0 },
                    ..Batch::default()
                });
                requested = slots.saturating_add(requested);
            }
        }
        (self.step.batches, self.batches) = (batches.len() as u32, batches);
        self.step.emitted = requested.min(capacity) as u32;
    }

    /// Ends the births of every emitter.
    pub(crate) fn silence(&mut self) {
        (self.waiting, self.active, self.fired, self.driven) = Default::default();
    }

    /// Where the emitter of `schedule` is going at `time`, within the step that ends at `now`.
    fn segment(&self, schedule: &Schedule, time: f64, now: f64) -> Segment {
        self.path_segment(schedule, time, now).unwrap_or_else(|| {
            let spawner = &self.tables.spawners[schedule.spawner as usize];
            let lag = ((now - time) / self.plan.scene().step_rate) as f32;
            let position = spawner.position - spawner.motion * lag;
            Segment {
                position,
                velocity: spawner.motion,
                elapsed: f64::INFINITY,
                left: f64::INFINITY,
            }
        })
    }

    /// The same, if it follows a path. Keys shift a path, and the pointer or a program replaces it.
    fn path_segment(&self, schedule: &Schedule, time: f64, now: f64) -> Option<Segment> {
        let (scene, mover) = (self.plan.scene(), schedule.mover.as_ref()?);
        if self.placed.contains_key(&(schedule.spawner as usize)) {
            return None;
        }
        let mut segment = mover.segment((time - schedule.epoch) / scene.step_rate)?;
        if let Some(index) = mover.control {
            let control = Some(&scene.control[index]).filter(|it| it.input == Device::Keys)?;
            let velocity = self.keys * control.scale;
            segment.position +=
                self.shifts[index] - velocity * ((now - time) / scene.step_rate) as f32;
            segment.velocity += velocity;
        }
        Some(segment)
    }

    /// The `position`, `motion` and `window` of the spawner of `schedule`, if it follows a path.
    ///
    /// A step recycles particles along one segment. Each is chosen as often as its duration says.
    pub(super) fn window_on_path(
        &self,
        schedule: &Schedule,
        now: f64,
    ) -> Option<(Vec3, Vec3, Vec2)> {
        let kind = self.tables.spawners[schedule.spawner as usize].kind;
        let recycles = self.tables.kinds[kind as usize].respawner != NONE;
        let lag = if recycles { (now * GOLDEN).fract() } else { 0.0 };
        let (segment, step_rate) =
            (self.path_segment(schedule, now - lag, now)?, self.plan.scene().step_rate);
        let least = (lag - segment.left * step_rate).max(0.0);
        let most = (lag + segment.elapsed * step_rate).min(1.0);
        let position = segment.position + segment.velocity * ((lag - least) / step_rate) as f32;
        Some((position, segment.velocity, Vec2::new(least as f32, (most - least) as f32)))
    }
}
