//! Commands to forces and colliders, and what all commands share. Each takes effect in the next step.

use std::mem::discriminant;

use glam::{Quat, Vec3, Vec4};

use super::Director;
use crate::layout::sim::Force;
use crate::plan::{Driver, forces, gravity_and_wind};
use crate::scene::{self, SceneError, limits, unknown};
use crate::{Error, Result};

pub(super) fn sound(vector: Vec3) -> Result<Vec3> {
    match vector.abs().cmple(Vec3::splat(limits::LENGTH)).all() {
        true => Ok(vector),
        false => Err(Error::Argument(format!("{vector} is not finite and within 1e9"))),
    }
}

/// `rotation` as a spawner holds it.
pub(super) fn turn_of(rotation: Quat) -> Result<Vec4> {
    let turn = Vec4::from(rotation).as_dvec4().try_normalize();
    let cause = || format!("{rotation} is not a rotation; was it made from a direction of zero?");
    let turn = turn.ok_or_else(|| Error::Argument(cause()))?;
    // A GPU would flush the products of smaller parts.
    Ok(turn.as_vec4().map(|part| if part.abs() < 1e-9 { 0.0 } else { part }))
}

pub(super) fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    let missing =
        || Error::Argument(format!("there is no {what} {index}; the scene has {}", list.len()));
    list.get(index).ok_or_else(missing)
}

/// The index of the one of `names` that is `name`.
pub(super) fn find<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = Option<&'a str>> + Clone,
) -> Result<usize> {
    let mut found = names.clone().enumerate().filter(|(_, other)| *other == Some(name));
    match (found.next(), found.next()) {
        (Some((index, _)), None) => Ok(index),
        (Some(_), Some(_)) => {
            Err(Error::Argument(format!("more than one {what} is called `{name}`")))
        }
        (None, _) => Err(Error::Argument(unknown(what, name, names.flatten()))),
    }
}

impl Director {
    /// Notes a command that adds particles, which may die or spawn from the next step on.
    pub(super) fn expect_births(&mut self) {
        self.commanded = true;
        self.first_event = self.first_event.min(self.next as f64);
    }

    /// The index of the scene's force that has this `name`.
    pub fn find_force(&self, name: &str) -> Result<usize> {
        find("force", name, self.next_scene().force.iter().map(scene::Force::name))
    }

    /// The index of the scene's collider that has this `name`.
    pub fn find_collider(&self, name: &str) -> Result<usize> {
        find("collider", name, self.next_scene().collider.iter().map(|it| it.name.as_deref()))
    }

    /// The scene's forces, as they have been changed.
    pub fn forces(&self) -> &[scene::Force] {
        &self.forces
    }

    /// Where the scene's force `index` has its centre now, if it is a well.
    pub fn well(&self, index: usize) -> Option<Vec3> {
        let row = (*self.plan.compiled().force_rows.get(index)?)?;
        matches!(self.forces[index], scene::Force::Well { .. })
            .then(|| self.tables.forces[row].position)
    }

    /// Takes the scene's force `index`, which is a well, off any path and moves it to `position`.
    pub fn move_well(&mut self, index: usize, to: Vec3) -> Result<()> {
        let mut force = item(&self.forces, index, "force")?.clone();
        let scene::Force::Well { position, path, .. } = &mut force else {
            return Err(Error::Argument(format!("force {index} is not a well")));
        };
        (*position, *path) = (to, scene::Curve::default());
        let replaced = self.changed_forces.contains(&index);
        self.set_force(index, force)?;
        if !replaced {
            self.changed_forces.remove(&index);
            self.moved_wells.insert(index, to);
        }
        Ok(())
    }

    /// Replaces the scene's force `index`. The shader was made for the old one, so the type, the
    /// kinds, the falloff and a custom force's code must stay, and `capture` and `receding` can be
    /// changed but not switched on or off. A custom force that is given no twin keeps the old one.
    pub fn set_force(&mut self, index: usize, mut force: scene::Force) -> Result<()> {
        let plan = self.plan.clone();
        let (compiled, old) = (plan.compiled(), item(&self.forces, index, "force")?);
        force.check().map_err(SceneError::from)?;
        let shape = |force: &scene::Force| {
            let row =
                forces::force(&compiled.scene, force).map_or(Force::default(), |(row, _)| row);
            let code = force.as_custom().map(|custom| (custom.shader.clone(), custom.wgsl.clone()));
            (discriminant(force), row.falloff, row.reach > 0.0, row.receding != 1.0, code)
        };
        if shape(old) != shape(&force) || old.particles() != force.particles() {
            return Err(Error::Argument(format!("this change to force {index} needs a new plan")));
        }
        let changed = compiled.force_rows[index].zip(forces::force(&compiled.scene, &force));
        if let (scene::Force::Custom(custom), Some(row)) = (&mut force, compiled.force_rows[index])
        {
            custom.twin = custom.twin.or(self.tables.twins[row]);
            self.tables.twins[row] = custom.twin;
        }
        self.commanded = true;
        self.forces[index] = force;
        self.changed_forces.insert(index);
        self.moved_wells.remove(&index);
        if let Some((row, (mut new, driver))) = changed {
            // A picture that is taken before the next step shows the well on its path.
            if let Driver::Mover(mover, _) = &driver {
                let seconds = self.steps() as f64 / compiled.scene.step_rate;
                new.position = mover.on_path(seconds).unwrap_or(new.position);
            }
            (self.tables.forces[row], self.drivers[row]) = (new, driver);
        } else {
            for (kind, (effect, name)) in self.tables.kinds.iter_mut().zip(&compiled.kind_keys) {
                (kind.gravity, kind.wind) =
                    gravity_and_wind(&compiled.scene, &self.forces, *effect, name);
            }
            self.kinds_changed = self.next;
        }
        Ok(())
    }
}
