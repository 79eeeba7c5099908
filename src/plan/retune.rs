//! Whether a run can go over from one plan to another while its particles live on.
//!
//! A particle names its kind by a row, and a command its emitter, so the rows must mean the same.

use std::sync::Arc;

use super::{Compiled, Plan};
use crate::layout::sim::{Kind, MORTAL};
use crate::{Error, Result};

/// Such changes add or remove rows.
const BIRTHS: &str = "which emitters, cues and spawns there are (as when a `rate` or `count` goes to \
    or from 0, a `count` passes 8, or two cues stop being alike)";

/// Whether `a` and `b` are as long, and their items agree in `part`.
fn agree<T, P: PartialEq>(a: &[T], b: &[T], part: impl Fn(&T) -> P) -> bool {
    a.iter().map(&part).eq(b.iter().map(&part))
}

impl Compiled {
    /// The first thing that `new` changes and a run cannot.
    fn obstacle(&self, new: &Self) -> Option<&'static str> {
        let (old_tables, tables) = (&self.tables, &new.tables);
        let kept = [
            (self.scene.step_rate == new.scene.step_rate, "`step_rate`"),
            (self.scene.start_time == new.scene.start_time, "`start_time`"),
            (self.scene.particle.keys().eq(new.scene.particle.keys()), "which kinds there are"),
            (self.names == new.names && self.kind_keys == new.kind_keys, BIRTHS),
            (
                agree(&old_tables.spawners, &tables.spawners, |spawner| spawner.kind)
                    && agree(&self.emitters, &new.emitters, |own| {
                        own.as_ref().map(|own| own.spawner)
                    })
                    && agree(&old_tables.kinds, &tables.kinds, |kind| kind.end_spawner),
                BIRTHS,
            ),
            (
                agree(&old_tables.kinds, &tables.kinds, |kind| kind.tint.color_bits),
                "whether a colour is inherited from a gradient",
            ),
            (
                agree(&old_tables.kinds, &tables.kinds, |kind| kind.knots),
                "the segments of a ribbon",
            ),
            (
                self.force_rows == new.force_rows
                    && agree(&old_tables.forces, &tables.forces, |force| force.variant),
                "which forces there are",
            ),
            (
                self.custom == new.custom
                    && agree(&old_tables.twins, &tables.twins, Option::is_some),
                "the code of a custom force",
            ),
            (self.scene.collider.len() == new.scene.collider.len(), "which colliders there are"),
            (self.scene.control.len() == new.scene.control.len(), "which controls there are"),
        ];
        kept.into_iter().find(|(same, _)| !same).map(|(_, what)| what)
    }

    /// Whether `new` has as many births at the same times, which live as long.
    fn counts_as(&self, new: &Self) -> bool {
        let life = |kind: &Kind| (kind.lifetime, kind.delay, kind.flags & MORTAL);
        let ordered = |compiled: &Self| {
            let mut schedules = compiled.schedules.clone();
            schedules.sort_by_key(|schedule| schedule.spawner);
            schedules
        };
        ordered(self).iter().zip(&ordered(new)).all(|(old, new)| old.is_timed_as(new))
            && agree(&self.tables.kinds, &new.tables.kinds, life)
            && agree(&self.tables.spawners, &new.tables.spawners, |it| {
                (it.count, it.rate, it.start, it.stop)
            })
    }
}

impl Plan {
    /// Refuses a `new` plan that a run of this one cannot go over to.
    pub(crate) fn check_retune(&self, new: &Self) -> Result<()> {
        if let Some(what) = self.compiled.obstacle(&new.compiled) {
            return Err(Error::Argument(format!("a change to {what} needs a new simulation")));
        }
        new.fit(self.capacity.ceiling.into(), "in this run")
    }

    /// `new`, as a run of this plan carries on with it. It has room for the particles of both.
    pub(crate) fn retuned(&self, new: &Self) -> Self {
        let (stated, wanted) = (new.scene().capacity.is_some(), new.capacity());
        let lingering = self.peak().filter(|_| !self.compiled.counts_as(&new.compiled));
        // The room that a tunable plan has to spare is there to be used up.
        let needed = new.peak().filter(|_| self.scene().tunable && !stated).map(|peak| peak.slots);
        let slots = needed.unwrap_or(wanted.into()) + lingering.map_or(0, |peak| peak.slots);
        let capacity =
            self.capacity.doubled(slots, if stated { wanted } else { self.capacity.ceiling });
        let mut plan =
            Self { compiled: new.compiled.clone(), capacity, origin: self.origin.clone() };
        // Particles that were born under one plan and spawn under the other are within neither peak.
        if new.can_grow() || lingering.is_some() {
            plan.allow_growth();
        }
        plan
    }

    /// Whether `other` is this plan, or the two are from one run that has been retuned.
    pub(crate) fn is_related_to(&self, other: &Self) -> bool {
        self.is(other) || Arc::ptr_eq(&self.origin, &other.origin)
    }

    /// Becomes related to all that `other` is retuned to.
    pub(crate) fn take_origin_of(&mut self, other: &Self) {
        self.origin.clone_from(&other.origin);
    }

    /// Whether `new` gives the same particles at birth, whatever becomes of them.
    #[cfg(feature = "app")]
    pub(crate) fn has_the_births_of(&self, new: &Self) -> bool {
        let (old, new) = (&self.compiled, &new.compiled);
        old.counts_as(new)
            && agree(&old.schedules, &new.schedules, |it| {
                it.mover.as_ref().map(|mover| (mover.path.0.clone(), mover.period))
            })
            && (&old.tables.spawners, &old.tables.points, &old.tables.facets)
                == (&new.tables.spawners, &new.tables.points, &new.tables.facets)
            && old.given == new.given
    }
}
