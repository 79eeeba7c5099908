//! How a scene is seen: camera, model transform and the finish of the picture.

use std::path::PathBuf;

use glam::{Vec2, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Background, Curve};

/// The scene's own view: `[camera]`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Camera {
    /// The eye; by default far enough along +z to frame the scene.
    #[schemars(with = "Option<[f32; 3]>")]
    pub position: Option<Vec3>,
    /// What it looks at; by default the origin, or without a `position` the scene's middle.
    #[schemars(with = "Option<[f32; 3]>")]
    pub target: Option<Vec3>,
    /// Keyframes of the position.
    pub path: Curve<Vec3>,
    /// Keyframes of the target.
    pub target_path: Curve<Vec3>,
    /// Seconds after which the paths start again.
    pub period: Option<f64>,
    /// The kind of lens.
    pub projection: Projection,
    /// The vertical field of view; 45 by default.
    pub fov: Option<f32>,
    /// In place of `fov`: the distance from the eye to the picture plane, which holds the target.
    pub focal_length: Option<f32>,
    /// The height of an orthographic view, or of the picture plane.
    pub height: Option<f32>,
    /// The width and height of a view in pixel coordinates.
    #[schemars(with = "Option<[f32; 2]>")]
    pub size: Option<Vec2>,
}

/// The kind of lens.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Projection {
    /// Far things are small.
    #[default]
    Perspective,
    /// Size does not depend on depth.
    Orthographic,
    /// The origin is at the top left, y runs down and z into the picture.
    Pixels,
}

/// Places the particles in the world for drawing: `[model]`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Model {
    /// Added last.
    #[schemars(with = "[f32; 3]")]
    pub position: Vec3,
    /// Degrees about x, then y, then z.
    #[schemars(with = "[f32; 3]")]
    pub rotation: Vec3,
    /// Scales positions and sizes.
    pub scale: f32,
    /// The point that rotation and scale leave in place.
    #[schemars(with = "[f32; 3]")]
    pub pivot: Vec3,
}

impl Default for Model {
    fn default() -> Self {
        Self { position: Vec3::ZERO, rotation: Vec3::ZERO, scale: 1.0, pivot: Vec3::ZERO }
    }
}

/// The finish of the picture: `[render]`. What is left out suits the scene: a show gets a night
/// sky, water and bloom, and anything else a black background.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Render {
    /// What lies behind the particles.
    pub background: Option<Background>,
    /// The image of a background that is written `{ image = "FILE" }`. It overrules `background`.
    #[serde(skip)]
    pub photo: Option<Photo>,
    /// An image that hides what is behind it, by its alpha.
    pub foreground: Option<Photo>,
    /// What lies below the night sky.
    pub ground: Option<Ground>,
    /// How light past white is shown.
    pub tonemap: Tonemap,
    /// Multiplies the particles' light; 1 by default.
    pub exposure: Option<f32>,
    /// The share of the light that is added again blurred, as a glow round bright things.
    pub bloom: Option<f32>,
    /// Light of this level is shown half white, as a camera's sensor burns out; 0 turns that off.
    pub white_point: Option<f32>,
    /// Particles fade out between these two depths.
    #[schemars(with = "Option<[f32; 2]>")]
    pub fade: Option<Vec2>,
    /// Whether the edges of meshes and solids are smoothed; by default they are.
    pub antialias: Option<bool>,
    /// Lines that show how the scene is built.
    pub guides: Vec<Guide>,
}

/// A PNG or JPEG that fills the picture, cropped evenly where its shape differs.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Photo {
    /// The file. A scene file gives it relative to itself.
    pub image: PathBuf,
}

/// How light past white is shown.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Tonemap {
    /// Rolls off towards white and keeps the hue.
    #[default]
    Filmic,
    /// Clamps.
    None,
}

/// What lies below the night sky.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Ground {
    /// More sky.
    None,
    /// Dark land.
    Land,
    /// Water that mirrors the show.
    Water,
}

/// Lines that show how the scene is built.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Guide {
    /// x in red, y in green and z in blue.
    Axes,
    /// Lines from the picture's corners to where depth converges.
    VanishingPoint,
    /// The edges of the bounds.
    Bounds,
    /// The outlines of the colliders.
    Colliders,
    /// Every collider as a solid, in grey if it has no `color`.
    Solids,
    /// A ring round each well.
    Wells,
}

impl Render {
    /// Whether a show has water or land under it.
    pub(crate) fn shows_ground(&self) -> bool {
        let outdoors = self.background.is_none_or(|it| it == Background::Night);
        (outdoors || self.photo.is_some()) && self.ground != Some(Ground::None)
    }

    /// The files of its background and its foreground.
    pub(crate) fn photos(&self) -> [Option<&PathBuf>; 2] {
        [&self.photo, &self.foreground].map(|photo| photo.as_ref().map(|photo| &photo.image))
    }
}
