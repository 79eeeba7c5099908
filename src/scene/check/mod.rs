//! Validation. A fault carries the path of keys to its value, which loading turns into a line.

mod look;
mod particle;
mod world;

use std::fmt::Display;

use glam::Vec3;

use super::error::unknown;
use super::mesh::Mesh;
use super::tree::{Mistake, Node};
use super::{Assets, Curve, Effect, Kinds, Range, Scene, SceneError, VectorRange, limits};

/// What is wrong, and the keys that lead to it.
pub(crate) struct Fault {
    path: Vec<String>,
    cause: String,
}

type Checked = Result<(), Fault>;

impl Fault {
    pub(super) fn within<T>(self, root: &Node) -> Result<T, Mistake> {
        root.nearest(&self.path).mistake(self.cause)
    }
}

impl From<Fault> for SceneError {
    fn from(fault: Fault) -> Self {
        Self::new(format!("{}: {}", fault.path.join("."), fault.cause))
    }
}

/// Puts `key` in front of the path of a fault in `checked`.
fn under(key: impl Display, checked: Checked) -> Checked {
    checked.map_err(|mut fault| {
        fault.path.insert(0, key.to_string());
        fault
    })
}

fn require(holds: bool, key: &str, cause: impl Display) -> Checked {
    match holds {
        true => Ok(()),
        false => Err(Fault { path: vec![key.into()], cause: cause.to_string() }),
    }
}

fn each<T>(key: &str, items: &[T], most: usize, check: impl Fn(&T) -> Checked) -> Checked {
    require(items.len() <= most, key, format_args!("the limit is {most} of `{key}`"))?;
    under(key, items.iter().enumerate().try_for_each(|(index, item)| under(index, check(item))))
}

fn between<T: Into<f64>>(key: &str, value: impl Into<Option<T>>, least: f64, most: f64) -> Checked {
    value.into().map(T::into).map_or(Ok(()), |value| {
        let cause = format_args!("`{key}` must be from {least} to {most}, not {}", value as f32);
        require(value >= least * (1.0 - 1e-6 * least.signum()) && value <= most, key, cause)
    })
}

/// A size, or anything else that cannot be negative.
fn amount(key: &str, value: impl Into<Option<f32>>) -> Checked {
    between::<f32>(key, value, 0.0, limits::LENGTH.into())
}

fn positive(key: &str, value: impl Into<Option<f32>>) -> Checked {
    between::<f32>(key, value, 1e-6, limits::LENGTH.into())
}

fn signed(key: &str, value: impl Into<Option<f32>>) -> Checked {
    between::<f32>(key, value, (-limits::LENGTH).into(), limits::LENGTH.into())
}

fn share(key: &str, value: f32) -> Checked {
    between::<f32>(key, value, 0.0, 1.0)
}

fn seconds(key: &str, value: impl Into<Option<f64>>) -> Checked {
    between::<f64>(key, value, 0.0, limits::SECONDS)
}

fn interval(key: &str, value: Option<f64>) -> Checked {
    between::<f64>(key, value, 1e-3, limits::SECONDS)
}

fn vector(key: &str, value: impl Into<Option<Vec3>>) -> Checked {
    value.into().unwrap_or_default().to_array().into_iter().try_for_each(|part| signed(key, part))
}

fn sizes(key: &str, value: impl Into<Option<Vec3>>) -> Checked {
    value.into().unwrap_or_default().to_array().into_iter().try_for_each(|part| amount(key, part))
}

fn direction(key: &str, value: Option<Vec3>) -> Checked {
    vector(key, value)?;
    let points = value.is_none_or(|value| value.try_normalize().is_some());
    require(points, key, format_args!("`{key}` is zero, so it points nowhere"))
}

fn range(key: &str, Range { min, max }: Range, least: f64, most: f64) -> Checked {
    between::<f64>(key, min, least, most)?;
    between::<f64>(key, max, least, most)?;
    require(min <= max, key, format_args!("`{key}` is [min, max], but {min} is more than {max}"))
}

fn vector_range(key: &str, VectorRange { min, max }: VectorRange) -> Checked {
    vector(key, min).and(vector(key, max))?;
    require(min.cmple(max).all(), key, format_args!("the `min` of `{key}` is more than its `max`"))
}

/// The value of `outcome`, or its error as the fault of `key`.
fn read<T>(key: &str, outcome: Result<T, SceneError>) -> Result<T, Fault> {
    outcome.map_err(|error| Fault { path: vec![key.into()], cause: error.to_string() })
}

fn mesh(key: &str, file: &std::path::Path, assets: &Assets) -> Checked {
    read(key, Mesh::load(file, assets)).map(drop)
}

fn curve<T>(key: &str, curve: &Curve<T>, end: f64, check: impl Fn(&T) -> Checked) -> Checked {
    require(
        curve.0.len() <= limits::FIELDS,
        key,
        format_args!("the limit is {} keys", limits::FIELDS),
    )?;
    let ordered = curve.0.is_sorted_by_key(|(at, _)| *at);
    let within = curve.0.iter().all(|(at, _)| (0.0..=end).contains(at));
    require(
        ordered && within,
        key,
        format_args!("the keys of `{key}` must rise from 0 to at most {end}"),
    )?;
    curve.0.iter().try_for_each(|(_, value)| check(value))
}

fn path(key: &str, keys: &Curve<Vec3>, period: Option<f64>) -> Checked {
    interval("period", period)?;
    curve(key, keys, limits::SECONDS, |point| vector(key, *point))
}

fn kind_name(key: &str, name: &str, kinds: &Kinds) -> Checked {
    require(
        !name.is_empty() || kinds.contains_key(name),
        key,
        format_args!("missing key `{key}`"),
    )?;
    if kinds.contains_key(name) {
        return Ok(());
    }
    require(false, key, unknown("particle", name, kinds.keys().map(String::as_str)))
}

fn kind_names(names: Option<&[String]>, kinds: &Kinds) -> Checked {
    names.unwrap_or_default().iter().try_for_each(|name| kind_name("particles", name, kinds))
}

impl Scene {
    pub(crate) fn check(&self) -> Checked {
        between::<f64>("step_rate", self.step_rate, 1.0, limits::STEP_RATE)?;
        between::<f64>("density", self.density, 1e-6, 1e6)?;
        between::<f32>("variation", self.variation, 0.0, 4.0)?;
        between::<f64>("start_time", self.start_time, 0.0, limits::START_TIME)?;
        interval("duration", self.duration)?;
        let kinds = &self.particle;
        particle::family(kinds, &self.emitter, self)?;
        world::surroundings(&self.force, &self.collider, kinds, &self.assets)?;
        let custom = self.force.iter().filter_map(super::Force::as_custom).count();
        require(
            custom <= limits::CUSTOM_FORCES,
            "force",
            format_args!("the limit is {} custom forces", limits::CUSTOM_FORCES),
        )?;
        each("control", &self.control, limits::FIELDS, |control| world::control(control, self))?;
        self.bounds.iter().try_for_each(|bounds| under("bounds", world::bounds(bounds, self)))?;
        self.camera.iter().try_for_each(|camera| under("camera", world::camera(camera)))?;
        under("model", world::model(&self.model))?;
        under("render", world::render(&self.render, &self.assets))
    }
}

impl Effect {
    pub(super) fn check(&self, scene: &Scene) -> Checked {
        particle::family(&self.particle, &self.emitter, scene)?;
        world::surroundings(&self.force, &self.collider, &self.particle, &scene.assets)?;
        particle::spelling(&self.particle, &self.emitter)?;
        let plain = self.force.iter().all(|force| force.as_custom().is_none());
        require(plain, "force", "a custom force belongs to the scene, not to an effect")?;
        let still = self.collider.iter().all(|it| it.path.0.is_empty() && it.color.is_none());
        require(
            still,
            "collider",
            "a collider with a `path` or a `color` belongs to the scene, not to an effect",
        )?;
        each("sound", self.sound.as_deref().unwrap_or_default(), limits::FIELDS, |sound| {
            seconds("start", sound.start)?;
            between::<f64>("duration", sound.duration, 0.0, limits::SOUND)?;
            signed("height", sound.height).and(between::<f32>("volume", sound.volume, 0.0, 100.0))
        })?;
        self.light.iter().try_for_each(|light| {
            let checked = amount("intensity", light.intensity)
                .and(seconds("start", light.start))
                .and(interval("duration", Some(light.duration)))
                .and(signed("height", light.height))
                .and(positive("radius", light.radius));
            under("light", checked)
        })
    }
}
