//! An effect: the kinds, emitters and light that a cue places in space and time.

use glam::Vec3;
use serde::Deserialize;

use super::{Collider, Emitter, Force, Kinds, Paint, Report, Trigger};

/// The gravity of an effect's kinds where it gives them none.
pub(crate) const EARTH: Vec3 = Vec3::new(0.0, -9.81, 0.0);

/// An effect with its parameters filled in: a small scene that a cue places in space and time.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Effect {
    /// Its kinds, whose names are its own.
    pub particle: Kinds,
    /// Its emitters, measured from the cue's time and position.
    pub emitter: Vec<Emitter>,
    /// Forces on its own kinds. With no gravity among them it has the Earth's.
    pub force: Vec<Force>,
    /// Colliders for its own kinds, in the scene's coordinates.
    pub collider: Vec<Collider>,
    /// The light that it throws on smoke.
    pub light: Option<Light>,
    /// What is heard of it; by default a lift, and a burst if it has one.
    pub sound: Option<Vec<Sound>>,
    #[serde(skip)]
    pub(crate) name: String,
    /// Its name and parameters, which tell it from the other effects of the scene.
    #[serde(skip)]
    pub(crate) signature: String,
    /// The cue's `color`.
    #[serde(skip)]
    pub(crate) color: Option<Paint>,
    /// In millimetres.
    #[serde(skip)]
    pub(crate) caliber: f64,
}

impl Effect {
    /// Whether a firing's own colour replaces `paint`. It does if that is the cue's, or if no kind
    /// has the cue's.
    pub(crate) fn recolors(&self, paint: &Paint) -> bool {
        let is_the_cues = |paint: &Paint| self.color.as_ref() == Some(paint);
        is_the_cues(paint) || !self.particle.values().any(|kind| is_the_cues(&kind.color))
    }

    /// Whether all that it fires goes along its tube.
    pub(super) fn rises_straight(&self) -> bool {
        self.emitter.iter().all(|emitter| emitter.direction.is_none_or(|it| it == Vec3::Y))
    }

    /// Seconds from its firing to its burst, which is zero for a ground effect.
    ///
    /// A burst is the death of a shell that has children then, or an emitter that waits for the
    /// `lift_time`. A shell is fired once, alone or to a height.
    pub(super) fn prefire(&self, lift_time: f64) -> f64 {
        let burst = |emitter: &Emitter| {
            let kind = &self.particle[&emitter.particle];
            let once = emitter.settings().rate == 0.0
                && emitter.interval.is_none()
                && emitter.duration.is_none();
            let lifted = emitter.count.0 == 1 || emitter.rise.is_some_and(|rise| rise > 0.0);
            let bursts = kind.report.contains(&Report::Burst)
                || kind
                    .spawn
                    .iter()
                    .any(|spawn| spawn.trigger() == Trigger::Death && spawn.count.0 > 0);
            match kind.lifetime {
                _ if emitter.start == lift_time => Some(lift_time),
                Some(life) if once && lifted && bursts => {
                    Some(emitter.start + kind.delay.mean() + life.mean())
                }
                _ => None,
            }
        };
        let emitters = self.emitter.iter().filter(|emitter| emitter.emits());
        emitters.filter_map(burst).reduce(f64::min).unwrap_or(0.0)
    }
}

/// The light that an effect throws on kinds that are `lit`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Light {
    /// Its colour; a palette is averaged.
    pub color: Paint,
    /// Its strength at the centre when it comes on.
    pub intensity: f32,
    /// Seconds from the cue until it comes on.
    pub start: f64,
    /// Seconds over which it dies away.
    pub duration: f64,
    /// Its height above the cue, along the cue's tilt.
    pub height: f32,
    /// The distance at which a quarter of it is left.
    pub radius: f32,
}

/// The sounds that can be synthesised.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Noise {
    /// The thump of a tube.
    Lift,
    /// The boom of a shell.
    Burst,
    /// A much harder one.
    Salute,
    /// Many small pops.
    Crackle,
    /// A falling shriek.
    Whistle,
    /// Something that burns.
    Hiss,
}

/// One sound of an effect.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Sound {
    /// Which it is. A file calls this `type`.
    #[serde(rename = "type")]
    pub noise: Noise,
    /// Seconds from the launch.
    #[serde(default)]
    pub start: f64,
    /// How long a crackle, a whistle or a hiss goes on.
    #[serde(default = "one")]
    pub duration: f64,
    /// How far along the tube's line it comes from.
    #[serde(default)]
    pub height: f32,
    /// Multiplies the loudness that the calibre gives.
    #[serde(default = "one")]
    pub volume: f32,
}

fn one<T: From<u8>>() -> T {
    1.into()
}
