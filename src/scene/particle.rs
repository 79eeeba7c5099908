//! Kinds of particle: how they move, look and end.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer};

use super::values::{Forms, choice, deserialize_by_form};
use super::{Color, Curve, Paint, Range, Spawn, VectorRange};

/// A kind of particle: `[particle.NAME]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Kind {
    /// Seconds; `None` lives for ever.
    pub lifetime: Option<Range>,
    /// Seconds flown dark, before the lifetime begins.
    pub delay: Range,
    /// The seconds for which `reach` and `rise` are worked out; by default its delay and lifetime.
    pub flight_time: Option<f64>,
    /// For collisions and bounds.
    pub radius: f32,
    /// Speed relative to the air decays as exp(-drag t).
    pub drag: f32,
    /// Deceleration for each squared unit of air speed.
    pub quadratic_drag: f32,
    /// Constant deceleration, down to a dead stop.
    pub friction: f32,
    /// The speed limit.
    pub max_speed: Option<f32>,
    /// What it does when it hits a collider.
    pub contact: Contact,
    /// Lies still until it is flicked.
    pub dormant: bool,
    /// Whether density changes its numbers; by default, if it has no children.
    pub thin: Option<bool>,
    /// What of its life is reported as events.
    pub report: Vec<Report>,
    /// Its children.
    pub spawn: Vec<Spawn>,

    /// The sprite's width.
    pub size: Range,
    /// The sprite's shape.
    pub sprite: Sprite,
    /// Width over height; by default 1, or that of the texture.
    pub aspect: Option<Range>,
    /// Which way the sprite faces.
    pub align: Align,
    /// Draws a strip along its path, in place of its sprite.
    pub ribbon: Option<Ribbon>,
    /// The colour that it is born with.
    pub color: Paint,
    /// From 0 to 1; it also scales additive light.
    pub opacity: f32,
    /// Multiplies the colour, past white if need be.
    pub intensity: f32,
    /// How it combines with what is behind it.
    pub blend: Blend,
    /// Multiplies the size, over its life from 0 to 1.
    pub size_over_life: Curve<f32>,
    /// Multiplies the colour.
    pub color_over_life: Curve<Color>,
    /// Multiplies the opacity.
    pub opacity_over_life: Curve<f32>,
    /// Multiplies the intensity.
    pub intensity_over_life: Curve<f32>,
    /// Multiplies the size, by its speed.
    pub size_over_speed: Curve<f32>,
    /// Multiplies the colour.
    pub color_over_speed: Curve<Color>,
    /// Multiplies the opacity.
    pub opacity_over_speed: Curve<f32>,
    /// Degrees about x, then y, then z, for a mesh or a sprite that lies in the world.
    pub orientation: VectorRange,
    /// Degrees a second that each of those three changes by.
    pub tumble: VectorRange,
    /// Degrees that it rolls for each unit that it moves, so that it stops turning at rest.
    pub roll: Range,
    /// Degrees anticlockwise at birth.
    pub rotation: Range,
    /// Degrees a second at birth.
    pub spin: Range,
    /// Spin and tumble decay as exp(-spin_drag t).
    pub spin_drag: f32,
    /// Seconds of motion over which a glow is drawn out.
    pub streak: f32,
    /// How much of its light comes in random glints, from 0 to 1.
    pub twinkle: f32,
    /// Changes of twinkle a second.
    pub twinkle_rate: f32,
    /// Blinks a second, each particle out of step with the others.
    pub strobe: Range,
    /// The share of each blink for which it is lit.
    pub strobe_duty: f32,
    /// How strongly the bursts of cues light it.
    pub lit: f32,
}

impl Default for Kind {
    fn default() -> Self {
        Self {
            lifetime: None,
            delay: Range::default(),
            flight_time: None,
            radius: 0.0,
            drag: 0.0,
            quadratic_drag: 0.0,
            friction: 0.0,
            max_speed: None,
            contact: Contact::Bounce,
            dormant: false,
            thin: None,
            report: Vec::new(),
            spawn: Vec::new(),
            size: 0.2.into(),
            sprite: Sprite::Shape(SpriteShape::Glow),
            aspect: None,
            align: Align::Camera,
            ribbon: None,
            color: Paint::default(),
            opacity: 1.0,
            intensity: 1.0,
            blend: Blend::Additive,
            size_over_life: Curve::default(),
            color_over_life: Curve::default(),
            opacity_over_life: Curve::default(),
            intensity_over_life: Curve::default(),
            size_over_speed: Curve::default(),
            color_over_speed: Curve::default(),
            opacity_over_speed: Curve::default(),
            orientation: VectorRange::default(),
            tumble: VectorRange::default(),
            roll: Range::default(),
            rotation: Range::default(),
            spin: Range::default(),
            spin_drag: 0.0,
            streak: 0.0,
            twinkle: 0.0,
            twinkle_rate: 14.0,
            strobe: Range::default(),
            strobe_duty: 0.25,
            lit: 0.0,
        }
    }
}

/// What a particle does on hitting a collider.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Contact {
    /// Bounces, slides or comes to rest.
    Bounce,
    /// Stays where it hit.
    Stick,
    /// Dies there.
    Die,
}

/// What can be reported of a particle as an [`Event`](crate::Event).
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Report {
    /// Its death, unless that is from leaving the bounds.
    Burst,
    /// Its first hit in a step.
    Collision,
}

/// How a sprite combines with what is behind it, in linear light.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Blend {
    /// Adds light.
    Additive,
    /// Covers.
    Alpha,
}

/// Which way a sprite faces.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Align {
    /// It faces the camera.
    Camera,
    /// Its x axis follows its motion.
    Velocity,
    /// It lies in the world, turned by its `orientation`.
    World,
}

/// A strip along a particle's own path.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ribbon {
    /// How much of its path it covers.
    #[schemars(example = 0.5)]
    pub seconds: f64,
    /// The most straight pieces that it is made of; 32 by default.
    #[schemars(example = 32)]
    pub segments: Option<u32>,
    /// Multiplies the size, from the head at 0 to the tail at 1.
    #[serde(default)]
    pub size_over_length: Curve<f32>,
    /// Multiplies the colour.
    #[serde(default)]
    pub color_over_length: Curve<Color>,
    /// Multiplies the opacity.
    #[serde(default)]
    pub opacity_over_length: Curve<f32>,
}

impl Ribbon {
    /// An even strip over this many `seconds`.
    pub fn new(seconds: f64) -> Self {
        let (size_over_length, color_over_length, opacity_over_length) = Default::default();
        Self { seconds, segments: None, size_over_length, color_over_length, opacity_over_length }
    }
}

/// What a particle is drawn as.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Sprite {
    /// A built-in shape.
    Shape(SpriteShape),
    /// A picture from a file.
    Texture(Texture),
    /// A solid from a file.
    Mesh(MeshFile),
}

impl Sprite {
    pub(super) fn file(&self) -> Option<&PathBuf> {
        match self {
            Self::Shape(_) => None,
            Self::Texture(Texture { texture: file, .. }) | Self::Mesh(MeshFile { mesh: file }) => {
                Some(file)
            }
        }
    }

    /// Whether it is drawn as a solid.
    pub(crate) fn is_mesh(&self) -> bool {
        use SpriteShape::{Cube, Rock, Shard, Sphere};
        matches!(self, Self::Mesh(_) | Self::Shape(Cube | Rock | Shard | Sphere))
    }
}

/// A mesh in an OBJ or a glTF file.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct MeshFile {
    /// The file. A scene file gives it relative to itself.
    pub mesh: PathBuf,
}

impl MeshFile {
    /// The mesh at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { mesh: path.into() }
    }
}

/// The built-in sprites.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SpriteShape {
    /// A soft round light.
    Glow,
    /// A flat circle.
    Disc,
    /// A flat square.
    Square,
    /// A shaded sphere.
    Ball,
    /// An open circle.
    Ring,
    /// A star with five points.
    Star,
    /// An arrow that points right.
    Arrow,
    /// A dart that points right.
    Ship,
    /// A ragged puff.
    Smoke,
    /// A chequered tile, marked so that its orientation shows.
    Tile,
    /// A solid cube.
    Cube,
    /// A solid sphere.
    Sphere,
    /// A solid stone.
    Rock,
    /// A solid splinter that points along x.
    Shard,
}

/// A PNG or JPEG picture, or a flipbook of them in a grid.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq, Hash)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Texture {
    /// The file. A scene file gives it relative to itself.
    pub texture: PathBuf,
    /// Frames across.
    #[serde(default = "one")]
    pub columns: u32,
    /// Frames down.
    #[serde(default = "one")]
    pub rows: u32,
    /// Frames a second, looping; by default the frames play once over the lifetime.
    pub fps: Option<u32>,
    /// Each particle starts at a frame of its own.
    #[serde(default)]
    pub random_start: bool,
    /// Each frame fades into the next.
    #[serde(default)]
    pub crossfade: bool,
}

impl Texture {
    /// The whole image at `path`, as one frame.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            texture: path.into(),
            columns: 1,
            rows: 1,
            fps: None,
            random_start: false,
            crossfade: false,
        }
    }
}

fn one() -> u32 {
    1
}

impl Forms for Sprite {
    const EXPECTED: &str = "a sprite's name, { texture = \"FILE\" } or { mesh = \"FILE\" }";

    fn text(name: &str) -> Result<Self, String> {
        choice(name).map(Self::Shape)
    }

    fn table<'de, D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Keys {
            mesh: Option<PathBuf>,
            texture: Option<PathBuf>,
            columns: Option<u32>,
            rows: Option<u32>,
            fps: Option<u32>,
            #[serde(default)]
            random_start: bool,
            #[serde(default)]
            crossfade: bool,
        }
        let Keys { mesh, texture, columns, rows, fps, random_start, crossfade } =
            Keys::deserialize(table)?;
        let has_frames = columns.or(rows).or(fps).is_some() || random_start || crossfade;
        let (columns, rows) = (columns.unwrap_or(1), rows.unwrap_or(1));
        match (mesh, texture) {
            (Some(mesh), None) if !has_frames => Ok(Self::Mesh(MeshFile { mesh })),
            (Some(_), _) => {
                Err(serde::de::Error::custom("a `mesh` takes no `texture` and no frames"))
            }
            (None, Some(texture)) => {
                Ok(Self::Texture(Texture { texture, columns, rows, fps, random_start, crossfade }))
            }
            (None, None) => Err(serde::de::Error::custom("missing key `texture` or `mesh`")),
        }
    }
}

deserialize_by_form!(Sprite);
