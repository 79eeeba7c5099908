//! The keys that one cue has no use for. Each is a mistake in the cue, or in `[defaults]` if no
//! other cue has a use for it.

use std::collections::BTreeSet;

use glam::Vec3;

use super::placing::{PLACING, Placing, SET_BY_FIRING};
use crate::scene::parameters::SIZES;
use crate::scene::{Emitter, Shape};

/// What decides which keys a cue can use.
pub(super) struct Uses<'a> {
    pub name: &'a str,
    /// The parameters that its effect is written with, or the keys that its description can use.
    pub parameters: &'a BTreeSet<String>,
    /// Whether it is the same from every side when it is upright.
    pub round: bool,
    pub placing: &'a Placing,
    pub armed: bool,
}

impl Uses<'_> {
    /// Why `key` can have no effect and what to do, or `None` if it can have one.
    pub fn why_not(&self, key: &str) -> Option<String> {
        let (name, placing) = (self.name, self.placing);
        let fix = match key {
            _ if self.armed && SET_BY_FIRING.contains(&key) => {
                "on an armed cue, which is fired when and where a program says; remove it or `armed`".into()
            }
            "interval" if placing.spaced && !placing.repeats => {
                "on one shot; add `repeat`, or a list such as `tilt = [-20, 0, 20]`".into()
            }
            "pan" if placing.panned && !placing.tilted && self.round => {
                format!("on an upright `{name}`; add a `tilt` for it to turn, or remove it")
            }
            _ if PLACING.contains(&key) || self.parameters.contains(key) => return None,
            "caliber" if SIZES.iter().any(|size| self.parameters.contains(*size)) => return None,
            _ => {
                let used: Vec<String> = self.parameters.iter().map(|name| format!("`{name}`")).collect();
                let used = if used.is_empty() { "no parameter".into() } else { used.join(", ") };
                format!("on `{name}`, which uses {used}; remove it")
            }
        };
        Some(format!("`{key}` has no effect {fix}"))
    }
}

/// Whether `emitter` is the same from every side, so that no turn about y changes it.
pub(super) fn is_round(emitter: &Emitter) -> bool {
    let upright = |vector: Vec3| vector.x == 0.0 && vector.z == 0.0;
    let shape = match emitter.shape {
        Shape::Line { size } | Shape::Box { size } => upright(size),
        Shape::Disc { normal, .. } | Shape::Ring { normal, .. } => normal.is_none_or(upright),
        Shape::Point {} | Shape::Sphere { .. } | Shape::SphereSurface { .. } => true,
        Shape::Mesh { .. } | Shape::Image { .. } | Shape::Text { .. } => false,
    };
    let vectors = [emitter.position, emitter.velocity.min, emitter.velocity.max];
    let path = emitter.path.0.iter().map(|&(_, point)| point);
    shape
        && emitter.pattern.is_none()
        && vectors.into_iter().chain(emitter.direction).chain(path).all(upright)
}
