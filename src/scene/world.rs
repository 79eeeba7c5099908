//! What acts on particles: forces, colliders, bounds and the user's controls.

use std::path::PathBuf;

use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Color, Curve, CustomForce};

/// A force: `[[force]]`. `particles` limits it to those kinds.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[schemars(tag = "type")]
#[allow(missing_docs, reason = "docs/scenes.md gives each field with its formula")]
#[non_exhaustive]
pub enum Force {
    /// A constant acceleration.
    Gravity {
        name: Option<String>,
        #[schemars(with = "[f32; 3]")]
        acceleration: Vec3,
        particles: Option<Vec<String>>,
    },
    /// The air's velocity, felt through drag.
    Wind {
        name: Option<String>,
        #[serde(default)]
        #[schemars(with = "[f32; 3]")]
        velocity: Vec3,
        particles: Option<Vec<String>>,
    },
    /// A pull of strength / r^falloff towards a point.
    Well {
        name: Option<String>,
        #[serde(default)]
        #[schemars(with = "[f32; 3]")]
        position: Vec3,
        #[serde(default)]
        path: Curve<Vec3>,
        period: Option<f64>,
        strength: f32,
        falloff: Option<f32>,
        softening: Option<f32>,
        #[serde(default)]
        capture: f32,
        receding: Option<f32>,
        particles: Option<Vec<String>>,
    },
    /// A push of strength / r^falloff round an axis.
    Vortex {
        name: Option<String>,
        #[serde(default)]
        #[schemars(with = "[f32; 3]")]
        position: Vec3,
        #[schemars(with = "Option<[f32; 3]>")]
        axis: Option<Vec3>,
        strength: f32,
        falloff: Option<f32>,
        softening: Option<f32>,
        particles: Option<Vec<String>>,
    },
    /// Curl noise, with eddies about `scale` wide that drift at `velocity`.
    Turbulence {
        name: Option<String>,
        strength: f32,
        scale: Option<f32>,
        #[serde(default)]
        #[schemars(with = "[f32; 3]")]
        velocity: Vec3,
        particles: Option<Vec<String>>,
    },
    /// An extra velocity within plus or minus `amount`, drawn afresh each `interval`.
    RandomVelocity {
        name: Option<String>,
        #[schemars(with = "[f32; 3]")]
        amount: Vec3,
        interval: Option<f64>,
        particles: Option<Vec<String>>,
    },
    /// An acceleration within plus or minus `amount`, drawn afresh each `interval`.
    RandomAcceleration {
        name: Option<String>,
        #[schemars(with = "[f32; 3]")]
        amount: Vec3,
        interval: Option<f64>,
        particles: Option<Vec<String>>,
    },
    /// A function in WGSL.
    Custom(CustomForce),
}

impl Force {
    /// A constant acceleration of every kind.
    pub fn gravity(acceleration: Vec3) -> Self {
        Self::Gravity { name: None, acceleration, particles: None }
    }

    /// A wind on every kind.
    pub fn wind(velocity: Vec3) -> Self {
        Self::Wind { name: None, velocity, particles: None }
    }

    /// An inverse-square pull on every kind.
    pub fn well(position: Vec3, strength: f32) -> Self {
        let (name, period, falloff, softening, receding, particles) = Default::default();
        let (path, capture) = (Curve::default(), 0.0);
        Self::Well {
            name,
            position,
            path,
            period,
            strength,
            falloff,
            softening,
            capture,
            receding,
            particles,
        }
    }

    pub(crate) fn as_custom(&self) -> Option<&CustomForce> {
        if let Self::Custom(custom) = self { Some(custom) } else { None }
    }

    /// The name that a program finds it by.
    pub fn name(&self) -> Option<&str> {
        let (Self::Gravity { name, .. }
        | Self::Wind { name, .. }
        | Self::Well { name, .. }
        | Self::Vortex { name, .. }
        | Self::Turbulence { name, .. }
        | Self::RandomVelocity { name, .. }
        | Self::RandomAcceleration { name, .. }
        | Self::Custom(CustomForce { name, .. })) = self;
        name.as_deref()
    }

    pub(crate) fn particles(&self) -> Option<&[String]> {
        let (Self::Gravity { particles, .. }
        | Self::Wind { particles, .. }
        | Self::Well { particles, .. }
        | Self::Vortex { particles, .. }
        | Self::Turbulence { particles, .. }
        | Self::RandomVelocity { particles, .. }
        | Self::RandomAcceleration { particles, .. }
        | Self::Custom(CustomForce { particles, .. })) = self;
        particles.as_deref()
    }
}

/// A solid that particles hit: `[[collider]]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Collider {
    /// The name that a program finds it by.
    pub name: Option<String>,
    /// Its shape: `type` in a file.
    #[serde(rename = "type")]
    pub solid: Solid,
    /// A point on a plane, the centre of a sphere or a box, or the origin of a mesh.
    #[serde(default)]
    #[schemars(with = "[f32; 3]")]
    pub position: Vec3,
    /// Keyframes of that, in place of `position`.
    #[serde(default)]
    pub path: Curve<Vec3>,
    /// Seconds after which the path starts again.
    pub period: Option<f64>,
    /// Degrees about x, then y, then z.
    #[serde(default)]
    #[schemars(with = "[f32; 3]")]
    pub rotation: Vec3,
    /// The side of a plane that is open; up by default.
    #[schemars(with = "Option<[f32; 3]>")]
    pub normal: Option<Vec3>,
    /// A sphere's radius.
    pub radius: Option<f32>,
    /// A box's size.
    #[schemars(with = "Option<[f32; 3]>")]
    pub size: Option<Vec3>,
    /// A mesh's OBJ or glTF file.
    pub file: Option<PathBuf>,
    /// Multiplies a mesh's size.
    pub scale: Option<f32>,
    /// Draws it as a solid of this colour.
    pub color: Option<Color>,
    /// The share of the normal speed that is kept.
    #[serde(default = "one")]
    pub bounce: f32,
    /// The Coulomb coefficient.
    #[serde(default)]
    pub sliding_friction: f32,
    /// The kinds that hit it; all by default.
    pub particles: Option<Vec<String>>,
}

impl Collider {
    /// A level, smooth plane at `height`.
    pub fn floor(height: f32, bounce: f32) -> Self {
        let (normal, radius, size, particles) = Default::default();
        let (path, period, rotation, file, scale, color) = Default::default();
        Self {
            path,
            period,
            rotation,
            file,
            scale,
            color,
            name: None,
            solid: Solid::Plane,
            position: Vec3::Y * height,
            normal,
            radius,
            size,
            bounce,
            sliding_friction: 0.0,
            particles,
        }
    }

    /// A smooth box of `size` round `position`.
    pub fn cuboid(position: Vec3, size: Vec3, bounce: f32) -> Self {
        Self { solid: Solid::Box, position, size: Some(size), ..Self::floor(0.0, bounce) }
    }

    /// The smooth mesh in `file`.
    pub fn mesh(file: impl Into<PathBuf>, bounce: f32) -> Self {
        Self { solid: Solid::Mesh, file: Some(file.into()), ..Self::floor(0.0, bounce) }
    }
}

fn one() -> f32 {
    1.0
}

/// The shape of a collider.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Solid {
    /// Everything behind a plane.
    Plane,
    /// A ball.
    Sphere,
    /// A box.
    Box,
    /// Triangles, which are solid from both sides.
    Mesh,
}

/// The volume that holds the particles: `[bounds]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Bounds {
    /// The low corner of a box.
    #[schemars(with = "Option<[f32; 3]>")]
    pub min: Option<Vec3>,
    /// The high corner.
    #[schemars(with = "Option<[f32; 3]>")]
    pub max: Option<Vec3>,
    /// In place of a box: what the scene's camera sees, out to this depth.
    pub depth: Option<f32>,
    /// The width of that view over its height; 16:9 by default.
    pub aspect: Option<f32>,
    /// What happens at the edge.
    #[serde(default)]
    pub mode: BoundsMode,
    /// The share of the normal speed that a bounce keeps.
    #[serde(default = "one")]
    pub bounce: f32,
    /// The Coulomb coefficient of the walls.
    #[serde(default)]
    pub sliding_friction: f32,
}

impl Bounds {
    /// A box with smooth, elastic walls.
    pub fn new(min: Vec3, max: Vec3, mode: BoundsMode) -> Self {
        Self {
            min: Some(min),
            max: Some(max),
            depth: None,
            aspect: None,
            mode,
            bounce: 1.0,
            sliding_friction: 0.0,
        }
    }
}

/// What happens to a particle at the edge of the bounds.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum BoundsMode {
    /// It bounces off six walls.
    #[default]
    Bounce,
    /// Once wholly outside, it comes in at the opposite side.
    Wrap,
    /// Once wholly outside, it is born again at its emitter.
    Recycle,
    /// Once wholly outside, it is gone.
    Remove,
}

/// What the pointer or the keys do: `[[control]]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Control {
    /// What drives it.
    pub input: Device,
    /// What it does.
    pub action: Action,
    /// The kinds that it acts on; all by default.
    pub particles: Option<Vec<String>>,
    /// The name of the well or emitter that `move` moves.
    pub target: Option<String>,
    /// Multiplies the input.
    #[serde(default = "one")]
    pub scale: f32,
    /// Where a position starts, and what the pointer's offset is measured from.
    #[serde(default)]
    #[schemars(with = "[f32; 3]")]
    pub origin: Vec3,
    /// Degrees a second that `steer` turns; 180 by default.
    pub turn: Option<f32>,
    /// How far a `flick` reaches past a particle's radius.
    #[serde(default)]
    pub radius: f32,
    /// Seconds before a particle can be flicked again; 0.5 by default.
    pub pause: Option<f64>,
}

impl Control {
    /// `action` on every kind, driven by `input`.
    pub fn new(input: Device, action: Action) -> Self {
        let (particles, target, origin, turn, radius, pause) = Default::default();
        Self { input, action, particles, target, scale: 1.0, origin, turn, radius, pause }
    }
}

/// An input device.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Device {
    /// The pointer, with the wheel for depth.
    Pointer,
    /// Three pairs of keys.
    Keys,
}

/// What a control does.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action {
    /// Sets the particles' position.
    Position,
    /// Sets their velocity.
    Velocity,
    /// Accelerates them.
    Acceleration,
    /// Moves a well or an emitter.
    Move,
    /// Left and right turn them; up thrusts.
    Steer,
    /// Gives the pointer's velocity to those that it touches.
    Flick,
}

impl Control {
    /// The steps before a particle that it has flicked can be flicked again.
    pub(crate) fn pause_steps(&self, step_rate: f64) -> u32 {
        (self.pause.unwrap_or(0.5) * step_rate).round().max(1.0) as u32
    }
}
