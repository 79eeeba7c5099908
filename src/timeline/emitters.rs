//! Commands to the scene's own emitters, each of which is given by its index.

use glam::{Quat, Vec3};

use super::Director;
use super::commands::{find, item, sound, turn_of};
use super::driven::{Driven, State};
use crate::exact::descend;
use crate::plan::descendants;
use crate::scene::limits;
use crate::{Error, Result};

/// An emitter starts this many steps after the end of the last, so that its first burst is in the next.
const TICK: f64 = 1.0 / 65_536.0;

impl Director {
    /// The index of the scene's emitter that has this `name`.
    pub fn find_emitter(&self, name: &str) -> Result<usize> {
        find("emitter", name, self.next_scene().emitter.iter().map(|it| it.name.as_deref()))
    }

    /// The row of emitter `index` among the spawners, unless it can never emit.
    fn spawner_of(&self, index: usize) -> Result<Option<usize>> {
        let schedule = item(&self.plan.compiled().emitters, index, "emitter")?;
        Ok(schedule.as_ref().map(|schedule| schedule.spawner as usize))
    }

    /// Takes emitter `index` off any path or control and moves it to `position`. The births of that
    /// step are spread along the way.
    pub fn move_emitter(&mut self, index: usize, position: Vec3) -> Result<()> {
        let position = sound(position)?;
        if let Some(row) = self.spawner_of(index)? {
            self.commanded = true;
            self.placed.insert(row, position);
        }
        Ok(())
    }

    /// The same, with no births on the way.
    pub fn teleport_emitter(&mut self, index: usize, position: Vec3) -> Result<()> {
        self.move_emitter(index, position)?;
        if let Some(row) = self.spawner_of(index)? {
            self.tables.spawners[row].position = position;
            self.touched.push(row);
        }
        Ok(())
    }

    /// Turns the shape, the velocities and the directions of emitter `index` by `rotation`, from how
    /// the scene has them.
    pub fn turn_emitter(&mut self, index: usize, rotation: Quat) -> Result<()> {
        let turn = turn_of(rotation)?;
        if let Some(row) = self.spawner_of(index)? {
            (self.commanded, self.tables.spawners[row].turn) = (true, turn);
            self.turned.insert(row, turn);
            self.touched.push(row);
        }
        Ok(())
    }

    /// Takes emitter `index` out of the plan's schedules, if it is still among them.
    fn drive(&mut self, index: usize) -> Result<&mut Driven> {
        let plan = self.plan.clone();
        let compiled = plan.compiled();
        let Some(schedule) = item(&compiled.emitters, index, "emitter")? else {
            let cause =
                format!("emitter {index} needs a `name`, a `count` or a `rate` to be driven");
            return Err(Error::Argument(cause));
        };
        self.commanded = true;
        let driven = self.driven.entry(index).or_insert_with(|| {
            let other = |&other: &usize| compiled.schedules[other].spawner != schedule.spawner;
            self.waiting.retain(other);
            self.active.retain(other);
            let kind = compiled.tables.spawners[schedule.spawner as usize].kind;
            Driven::new(schedule.clone(), descendants(&compiled.tables, kind))
        });
        driven.commanded = true;
        Ok(driven)
    }

    /// Notes a command that may add more particles than the plan has room for.
    fn expect_more_births(&mut self) {
        self.expect_births();
        self.plan.allow_growth();
    }

    /// Ends the births of emitter `index`. Its particles live on.
    pub fn stop_emitter(&mut self, index: usize) -> Result<()> {
        self.drive(index).map(|driven| driven.state = State::Stopped)
    }

    /// Holds the births of emitter `index` until it is started, and then it goes on where it was.
    pub fn pause_emitter(&mut self, index: usize) -> Result<()> {
        let driven = self.drive(index)?;
        if driven.state == State::Running {
            driven.state = State::Paused;
        }
        Ok(())
    }

    /// Resumes emitter `index` if it is paused, and leaves it alone if it is emitting. Otherwise it
    /// begins its births again now, without waiting for its `start`.
    pub fn start_emitter(&mut self, index: usize) -> Result<()> {
        let (time, plan) = (self.steps() as f64, self.plan.clone());
        let driven = self.drive(index)?;
        let emitting = driven.schedule.start <= time + TICK && time < driven.schedule.stop;
        match std::mem::replace(&mut driven.state, State::Running) {
            State::Running if emitting => return Ok(()),
            State::Paused => {}
            _ => {
                let planned = plan.compiled().emitters[index].as_ref().unwrap_or(&driven.schedule);
                driven.starts = driven.starts.wrapping_add(1);
                let seed = descend(planned.seed, driven.starts);
                driven.schedule = planned.postponed(time + TICK - planned.start, seed);
                driven.schedule.lead(TICK);
                driven.rate.into_iter().for_each(|rate| driven.schedule.set_rate(time, rate));
            }
        }
        self.expect_more_births();
        Ok(())
    }

    /// Gives emitter `index` this many births a second, which density thins as it does the scene's.
    /// It keeps to its `start` and `stop`.
    pub fn set_rate(&mut self, index: usize, rate: f64) -> Result<()> {
        if !(0.0..=limits::BIRTHS).contains(&rate) {
            return Err(Error::Argument(format!("a rate must be from 0 to 1e10, not {rate}")));
        }
        let (time, step_rate) = (self.steps() as f64, self.plan.scene().step_rate);
        let driven = self.drive(index)?;
        let rate = rate * driven.schedule.share / step_rate;
        driven.rate = Some(rate);
        driven.schedule.set_rate(time, rate);
        if self.plan.compiled().emitters[index]
            .as_ref()
            .is_some_and(|planned| rate > planned.least_rate())
        {
            self.expect_more_births();
        }
        Ok(())
    }

    /// Adds `count` births at the end of the next step, whether emitter `index` runs or not.
    pub fn burst_emitter(&mut self, index: usize, count: u32) -> Result<()> {
        let driven = self.drive(index)?;
        driven.burst += f64::from(count) * driven.schedule.share;
        self.expect_more_births();
        Ok(())
    }

    /// The room to keep free for the children of live particles, in a run that can grow.
    pub(crate) fn headroom(&self) -> u64 {
        let compiled = self.plan.compiled();
        let planned = compiled.peak.filter(|_| self.tables.spawns()).map(|peak| peak.slots);
        let fired = self.shots > 0 && !self.driven.is_empty();
        let spare =
            if fired { compiled.scene.spare.0 as f64 * compiled.scene.density } else { 0.0 };
        let more = self.driven.values().map(Driven::headroom).sum::<f64>() + spare;
        planned.unwrap_or(compiled.headroom) + more.min(u32::MAX.into()) as u64
    }
}
