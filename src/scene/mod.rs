//! The scene format: what a TOML file says, read and checked. `docs/scenes.md` gives every key.
//!
//! A file becomes a tree that remembers where each value was written. Effects are templates over
//! that tree, which cues fill in. What comes out is a [`Scene`] of plain values.

mod assets;
mod builtin;
pub(crate) mod check;
mod cue;
mod custom;
mod description;
mod effect;
mod emitter;
mod error;
mod given;
pub mod limits;
mod load;
pub(crate) mod mesh;
mod notation;
mod parameters;
mod particle;
mod parts;
mod schema;
mod sheet;
mod shell;
mod template;
mod tree;
mod values;
mod view;
mod world;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

pub use assets::Assets;
pub use builtin::{BuiltIn, EFFECTS, PARTS, SCENES, WORDS};
pub use cue::{Cue, Listed, Remark, Tube};
pub use custom::{CustomForce, Twin};
pub(crate) use effect::EARTH;
pub use effect::{Effect, Light, Noise, Sound};
pub(crate) use emitter::SpawnSettings;
pub use emitter::{Emitter, Frame, Pattern, Shape, Spawn, Trigger};
pub use error::SceneError;
#[doc(hidden)]
pub use error::unknown;
pub use given::Given;
pub use notation::clock;
pub use particle::{
    Align, Blend, Contact, Kind, MeshFile, Report, Ribbon, Sprite, SpriteShape, Texture,
};
pub use schema::schema;
pub use sheet::import_sheet;
pub use shell::Shell;
pub use values::{Background, Color, Count, Curve, Paint, Range, VectorRange};
pub use view::{Camera, Ground, Guide, Model, Photo, Projection, Render, Tonemap};
pub use world::{Action, Bounds, BoundsMode, Collider, Control, Device, Force, Solid};

/// Kinds of particle by name.
pub type Kinds = BTreeMap<String, Kind>;

/// Everything that is simulated and how it is shown. Fields are named as the file's keys.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Scene {
    /// The root of every random value.
    pub seed: u64,
    /// Fixed steps a second.
    pub step_rate: f64,
    /// How long it has already run at time 0.
    pub start_time: f64,
    /// Where the window loops and a video ends.
    pub duration: Option<f64>,
    /// The most particles live at once; by default, enough that none drops.
    pub capacity: Option<Count>,
    /// Room, besides the capacity, for effects that are fired while it runs.
    pub spare: Count,
    /// Thins or multiplies the particles and keeps the look.
    pub density: f64,
    /// How unlike one another the shells of a show are; at 0 they differ only in their stars.
    pub variation: f32,
    /// A song that starts at time zero.
    pub music: Option<std::path::PathBuf>,
    /// The view; by default one that frames the scene.
    pub camera: Option<Camera>,
    /// Places the particles in the world for drawing.
    pub model: Model,
    /// How the picture is finished.
    pub render: Render,
    /// The kinds of particle.
    pub particle: Kinds,
    /// What emits them.
    pub emitter: Vec<Emitter>,
    /// What accelerates them.
    pub force: Vec<Force>,
    /// What they hit.
    pub collider: Vec<Collider>,
    /// The volume that holds them.
    pub bounds: Option<Bounds>,
    /// What the pointer and the keys do.
    pub control: Vec<Control>,
    /// A CSV file of particles that are there at time zero.
    pub start_from: Option<std::path::PathBuf>,
    /// More such particles.
    #[serde(skip)]
    pub given: Vec<Given>,
    /// A cue sheet whose rows are cues of it. It is read when the scene is.
    pub sheet: Option<std::path::PathBuf>,
    /// Makes shaders and room for values that it does not have yet, so that a
    /// [`retune`](crate::Director::retune) seldom builds anything. Steps and frames take longer.
    #[serde(skip)]
    pub tunable: bool,
    /// Serves the files that it names.
    #[serde(skip)]
    pub assets: Assets,
    /// The effects that the cues fire, with their parameters filled in.
    #[serde(skip)]
    pub(crate) effects: Vec<Effect>,
    #[serde(skip)]
    pub(crate) cues: Vec<Cue>,
    /// The shots of the armed cues, from the origin at time zero.
    #[serde(skip)]
    pub(crate) armed: Vec<Cue>,
    #[serde(skip)]
    listed: Vec<Listed>,
    #[serde(skip)]
    remarks: Vec<Remark>,
    #[serde(skip)]
    show: bool,
    #[serde(skip)]
    pub(crate) files: Vec<std::path::PathBuf>,
    /// Its own TOML as it was read, and then that of each file that it includes.
    #[serde(skip)]
    pub(crate) texts: Vec<std::sync::Arc<str>>,
}

impl Default for Scene {
    fn default() -> Self {
        Self {
            seed: 0,
            step_rate: 60.0,
            start_time: 0.0,
            duration: None,
            capacity: None,
            spare: Count(0),
            density: 1.0,
            variation: 1.0,
            music: None,
            camera: None,
            model: Model::default(),
            render: Render::default(),
            particle: Kinds::new(),
            emitter: Vec::new(),
            force: Vec::new(),
            collider: Vec::new(),
            bounds: None,
            control: Vec::new(),
            start_from: None,
            given: Vec::new(),
            sheet: None,
            tunable: false,
            assets: Assets::default(),
            effects: Vec::new(),
            cues: Vec::new(),
            armed: Vec::new(),
            listed: Vec::new(),
            remarks: Vec::new(),
            show: false,
            files: Vec::new(),
            texts: Vec::new(),
        }
    }
}

impl Scene {
    /// Every shot of the show, in the file's order.
    pub fn cues(&self) -> &[Cue] {
        &self.cues
    }

    /// Each cue that fires, as a list shows it, in the file's order.
    pub fn cue_list(&self) -> &[Listed] {
        &self.listed
    }

    /// What its descriptions and its sheet held that is not shown as it may have been meant.
    pub fn remarks(&self) -> &[Remark] {
        &self.remarks
    }

    /// One line that sums those up, if there are any.
    pub fn warning(&self) -> Option<String> {
        let first = self.remarks.iter().min_by_key(|remark| (remark.word.is_none(), remark.row))?;
        let more = match self.remarks.len() - 1 {
            0 => String::new(),
            more => format!(" `starshell check` lists this and {more} more."),
        };
        Some(format!("Row {}: {}.{more}", first.row, first.text))
    }

    /// Whether it has a custom force, whose code runs on the GPU.
    pub fn has_wgsl(&self) -> bool {
        self.force.iter().any(|force| force.as_custom().is_some())
    }

    /// Whether it is a fireworks show, which has a night sky and a view from the ground by default.
    pub(crate) fn is_show(&self) -> bool {
        self.show
    }

    /// The names of the effects that can be fired while it runs: those of its cues.
    pub fn effects(&self) -> std::collections::BTreeSet<&str> {
        self.effects.iter().map(|effect| effect.name.as_str()).collect()
    }

    /// The materials, buffers and textures that its meshes name.
    pub fn mesh_files(&self) -> Vec<std::path::PathBuf> {
        let meshes = self.files().filter_map(|file| mesh::Mesh::load(file, &self.assets).ok());
        meshes.flat_map(|mesh| mesh.files.clone()).collect()
    }

    /// The way that is up in the picture. With a camera in pixels, y runs down.
    pub(crate) fn up(&self) -> glam::Vec3 {
        let pixels = self.camera.as_ref().is_some_and(|camera| camera.size.is_some());
        if pixels { glam::Vec3::NEG_Y } else { glam::Vec3::Y }
    }

    /// The scene file, and all the files that it names.
    pub fn files(&self) -> impl Iterator<Item = &std::path::Path> {
        let effects = || self.effects.iter();
        let kinds = || self.particle.values().chain(effects().flat_map(|it| it.particle.values()));
        let emitters = self.emitter.iter().chain(effects().flat_map(|it| &it.emitter));
        let shapes = emitters
            .map(|it| &it.shape)
            .chain(kinds().flat_map(|it| &it.spawn).map(|it| &it.shape));
        let colliders = self.collider.iter().chain(effects().flat_map(|it| &it.collider));
        let artwork = (kinds().filter_map(|kind| kind.sprite.file()))
            .chain(shapes.filter_map(Shape::file))
            .chain(colliders.filter_map(|collider| collider.file.as_ref()));
        let shaders =
            self.force.iter().filter_map(Force::as_custom).filter(|custom| custom.wgsl.is_none());
        let others =
            shaders.map(|custom| &custom.shader).chain(&self.start_from).chain(&self.sheet);
        let others = others.chain(self.render.photos().into_iter().flatten());
        self.files.iter().chain(artwork).chain(others).map(|path| path.as_path())
    }
}
