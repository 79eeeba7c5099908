//! Where particles come from: emitters, and the spawns of other particles.

use std::path::PathBuf;

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::values::{Forms, deserialize_by_form};
use super::{Count, Curve, Range, VectorRange};

/// Defines an emitter or a spawn: its own fields, and the shared ones that place and aim a birth.
/// (`#[serde(flatten)]` would lose the line of a mistake and let misspelt keys through.)
macro_rules! spawner {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            /// The kind that is born.
            pub particle: String,
            /// Births at one instant.
            pub count: Count,
            /// Births a second.
            #[schemars(with = "super::schema::Rate")]
            pub rate: f64,
            /// In place of that, for an emitter: keys in time. A file calls this `rate` too.
            #[schemars(skip)]
            pub rate_curve: Curve<f32>,
            /// When births begin: the scene's time for an emitter, the parent's age for a spawn.
            pub start: f64,
            /// When they end.
            pub stop: Option<f64>,
            /// The region that births are spread over.
            pub shape: Shape,
            /// The velocity at birth, before `speed` is added.
            pub velocity: VectorRange,
            /// Added along a direction from the cone or the pattern.
            pub speed: Range,
            /// Adds the speed that carries a particle this far in its lifetime, against drag.
            pub reach: Range,
            /// Adds the velocity that ends its life this much higher, along `direction`.
            pub rise: Option<f32>,
            /// The axis of the cone or the pattern; up by default.
            #[schemars(with = "Option<[f32; 3]>")] pub direction: Option<Vec3>,
            /// The half-angle of the cone or the fan; 180 by default.
            pub spread: Option<f32>,
            /// Evenly spaced directions in place of random ones.
            pub pattern: Option<Pattern>,
            /// How many directions the pattern has; by default `count`.
            pub points: Option<Count>,
            /// Each burst leans its axis by up to this angle.
            pub tumble: f32,
            /// Each burst turns about its axis by up to this angle.
            pub roll: f32,
            /// Roughens directions by this share.
            pub jitter: f32,
            /// How unlike its bursts are, times the scene's `variation`.
            pub vary: f32,
            /// The share of the parent's or the emitter's velocity that is passed on.
            pub inherit: f32,
            $($(#[$field_meta])* pub $field: $type,)*
        }

        impl $name {
            pub(crate) fn settings(&self) -> SpawnSettings<'_> {
                SpawnSettings {
                    particle: &self.particle,
                    count: self.count.0,
                    rate: self.rate_curve.0.iter().map(|&(_, rate)| f64::from(rate)).reduce(f64::max).unwrap_or(self.rate),
                    start: self.start,
                    stop: self.stop,
                    shape: &self.shape,
                    velocity: self.velocity,
                    speed: self.speed,
                    reach: self.reach,
                    rise: self.rise,
                    direction: self.direction.unwrap_or(Vec3::Y),
                    spread: self.spread.unwrap_or(180.0),
                    pattern: self.pattern.as_ref(),
                    points: self.points.unwrap_or(self.count).0,
                    tumble: self.tumble,
                    roll: self.roll,
                    jitter: self.jitter,
                    vary: self.vary,
                    inherit: self.inherit,
                }
            }
        }
    };
}

spawner! {
    /// Emits particles at a place: `[[emitter]]`.
    Emitter {
        /// Lets a control move it, and a program find it.
        name: Option<String>,
        /// Its centre.
        #[schemars(with = "[f32; 3]")]
        position: Vec3,
        /// Keyframes of its centre, in place of `position`.
        path: Curve<Vec3>,
        /// Seconds after which the path and the keys of the rate start again.
        period: Option<f64>,
        /// Seconds between repeats of the burst of `count`.
        interval: Option<f64>,
        /// How many bursts there are; by default they go on until `stop`.
        repeat: Option<Count>,
        /// Seconds over which `count` is spread, with a birth at each end.
        duration: Option<f64>,
    }
}

impl Emitter {
    pub(crate) fn emits(&self) -> bool {
        self.count.0 > 0 || self.settings().rate > 0.0
    }
}

spawner! {
    /// Children of a particle: `[[particle.NAME.spawn]]`.
    Spawn {
        /// When they are born; by default during life if there is a `rate`, else at death.
        on: Option<Trigger>,
        /// What `direction` is measured from.
        frame: Frame,
        /// Gives each parent its own phase, so that parents do not spawn in step.
        stagger: bool,
    }
}

impl Spawn {
    pub(crate) fn trigger(&self) -> Trigger {
        self.on.unwrap_or(if self.rate > 0.0 { Trigger::Life } else { Trigger::Death })
    }
}

/// What emitters and spawns have in common, with the defaults filled in.
#[derive(Clone, Copy)]
pub(crate) struct SpawnSettings<'a> {
    pub particle: &'a str,
    pub count: u64,
    /// The highest, if it follows a curve.
    pub rate: f64,
    pub start: f64,
    pub stop: Option<f64>,
    pub shape: &'a Shape,
    pub velocity: VectorRange,
    pub speed: Range,
    pub reach: Range,
    pub rise: Option<f32>,
    pub direction: Vec3,
    pub spread: f32,
    pub pattern: Option<&'a Pattern>,
    pub points: u64,
    pub tumble: f32,
    pub roll: f32,
    pub jitter: f32,
    pub vary: f32,
    pub inherit: f32,
}

/// When children are born.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Trigger {
    /// `count` when the parent dies.
    Death,
    /// `count` when it hits a collider.
    Collision,
    /// `rate` a second while it lives.
    Life,
    /// `rate` a second while the keys that steer it give thrust, with `direction` turned as it is.
    Thrust,
}

/// The axis of a spawn's cone or pattern.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Frame {
    /// `direction`, as given.
    #[default]
    World,
    /// The way that the parent is going.
    Parent,
    /// The normal of the surface that it hit.
    Surface,
}

/// The region that births are spread over, uniformly.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "type")]
#[allow(missing_docs, reason = "the fields are the sizes that their names say")]
#[non_exhaustive]
pub enum Shape {
    /// One point.
    Point {},
    /// A segment centred on the emitter or the parent, from -size/2 to size/2.
    Line {
        #[schemars(with = "[f32; 3]")]
        size: Vec3,
    },
    /// A filled box.
    Box {
        #[schemars(with = "[f32; 3]")]
        size: Vec3,
    },
    /// A filled circle, level unless it has another normal.
    Disc {
        radius: f32,
        #[schemars(with = "Option<[f32; 3]>")]
        normal: Option<Vec3>,
    },
    /// A circle, or a band `width` wide.
    Ring {
        radius: f32,
        width: Option<f32>,
        #[schemars(with = "Option<[f32; 3]>")]
        normal: Option<Vec3>,
    },
    /// A filled sphere.
    Sphere { radius: f32 },
    /// The surface of a sphere.
    SphereSurface { radius: f32 },
    /// The surface of a mesh, scaled and then turned by degrees about x, y and z.
    Mesh {
        file: PathBuf,
        scale: Option<f32>,
        #[serde(default)]
        #[schemars(with = "[f32; 3]")]
        rotation: Vec3,
    },
    /// The pixels of an image by their alpha, facing +z.
    Image { file: PathBuf, width: f32 },
    /// Filled letters that face +z, with capitals that are `height` high.
    Text { text: String, height: f32, font: Option<PathBuf> },
}

impl Shape {
    pub(super) fn file(&self) -> Option<&PathBuf> {
        match self {
            Self::Mesh { file, .. } | Self::Image { file, .. } => Some(file),
            Self::Text { font, .. } => font.as_ref(),
            _ => None,
        }
    }
}

impl Default for Shape {
    fn default() -> Self {
        Self::Point {}
    }
}

/// Evenly spaced directions. Flat patterns lie across the axis.
#[derive(Clone, Debug, Deserialize, PartialEq)]
#[serde(remote = "Self", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Pattern {
    /// Over a sphere, or the part of it within `spread`.
    Sphere,
    /// Round a circle.
    Ring,
    /// Round a heart.
    Heart,
    /// Side by side, `spread` to the left and right of the axis.
    Fan,
    /// Round a closed outline, given as `[[x, y], ..]`.
    #[serde(skip)]
    Outline(Vec<Vec2>),
}

impl Forms for Pattern {
    const EXPECTED: &str = "a pattern's name or an outline [[x, y], ..]";

    fn text(name: &str) -> Result<Self, String> {
        use serde::de::value::{Error, StringDeserializer};
        Self::deserialize(StringDeserializer::<Error>::new(name.to_lowercase()))
            .map_err(|error| error.to_string())
    }

    fn list<'de, D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        Vec::deserialize(list).map(Self::Outline)
    }
}

deserialize_by_form!(Pattern);
