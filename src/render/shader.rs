//! The renderer's shaders, made for one plan so that they pay only for the features that it uses.

use glam::{Vec2, Vec4};

use super::buffers::{Sizes, has_walls, is_occluded, looks_layout, wgsl};
use super::{Options, Target};
use crate::camera::Finish;
use crate::gpu::{ShaderSource, Threads, files};
use crate::layout::look::{self, *};
use crate::layout::{atlas, frame, sim, solid, sprite};
use crate::plan::Plan;
use crate::scene::{Background, Tonemap};

/// The parts that the shaders for sprites are put together from.
#[derive(Debug, PartialEq)]
pub(crate) struct Sources {
    common: ShaderSource,
    threads: Threads,
}

impl Sources {
    pub fn new(plan: &Plan, sizes: Sizes, options: &Options) -> Self {
        let looks = &plan.compiled().looks;
        let any = |test: fn(&Look) -> bool| looks.looks.iter().any(test);
        let (guides, tunable) = (plan.has_guides(), plan.scene().tunable);
        let streaks = options.motion_blur || tunable || any(|look| look.streak > 0.0);
        let spins = tunable
            || any(|look| {
                let turned =
                    look.rotation != Vec2::ZERO || look.spin != Vec2::ZERO || look.turn != 0.0;
                look.shape >= SQUARE && (turned || look.traits & ALONG_VELOCITY != 0)
            });
        let flat = |key: &Key| {
            key.color == Vec4::ONE && [key.opacity, key.size, key.intensity] == [1.0; 3]
        };
        let colliders = &plan.compiled().tables.colliders;
        let collider = |variant: u32| colliders.iter().any(|solid| solid.variant == variant);
        let rows = |length: usize| length.max(1) as u32;
        // Without `softness` the depth buffer is a stand-in, which has one sample.
        let multisampled = options.target.samples > 1 && options.softness.is_some();
        let depth = if multisampled { "texture_multisampled_2d" } else { "texture_2d" };
        // The features that a change to a number can turn on.
        let by_value = [
            ("CURVES", !looks.keys.iter().all(flat)),
            ("DELAYS", any(|look| look.delay != Vec2::ZERO)),
            ("TWINKLES", any(|look| look.twinkle > 0.0)),
            ("STROBES", any(|look| look.strobe != Vec2::ZERO)),
            ("THINNED", any(|look| look.layers != 1.0)),
            ("LIT", any(|look| look.lit > 0.0)),
            ("TURNED_BOXES", colliders.iter().any(|solid| solid.flags & sim::TURNED != 0)),
        ];
        let common = ShaderSource::new(
            [
                sim::wgsl(),
                look::wgsl(),
                atlas::wgsl(),
                frame::wgsl(),
                sprite::wgsl(),
                solid::wgsl(),
                wgsl(),
            ]
            .concat(),
        )
        .and(&(looks_layout(plan).wgsl() + &sizes.bins_layout().wgsl()))
        .and(&format!("alias HostDepth = {depth}<f32>;\n"))
        .and(files!("common/dispatch", "exact/math", "render/frame"))
        .and(files!("render/float16", "render/sprite"))
        .with(&[
            ("KINDS", rows(looks.looks.len())),
            ("COLORS", rows(plan.room_for(looks.colors.len()))),
            ("CELLS", rows(looks.atlas.cells.len())),
            ("MIP_LEVELS", rows(looks.atlas.levels.len())),
            ("SPRITES", sizes.sprites),
            ("FIRST_BUFFER_SPRITES", sizes.first_buffer_sprites),
            ("PAIRS_PER_BATCH", sizes.pairs),
            ("BATCHES", sizes.batches),
            ("STRIDE", sizes.stride),
            ("PAIRS_PER_THREAD", sizes.pairs_per_thread),
            ("SCAN_SIZE", sizes.scan_size),
            ("CHUNK_SIZE", sizes.chunk_size),
            ("TILE", sizes.tile),
            ("RUN_LENGTH", sizes.run_length),
            ("PATCH", sizes.patch),
            ("GROUPS_PER_ROW", sizes.groups_per_row),
        ])
        .with(&[
            ("SORTED", options.sorts(plan)),
            ("COVERS", plan.needs_order()),
            ("OCCLUDED", is_occluded(plan, options)),
            ("HOSTED", options.softness.is_some()),
            ("SOLIDS", looks.has_solids()),
            ("MESH_KINDS", looks.has_mesh_kinds()),
            ("EXTENDED", looks.extends_sprites()),
            ("PLAIN_SPRITES", guides || any(|look| look.knots == 0 && look.mesh == sim::NONE)),
            ("CARDS", any(|look| look.traits & AS_CARD != 0)),
            ("RIBBONS", any(|look| look.knots > 0)),
            ("BOUNCES", !colliders.is_empty()),
            ("ASPECTS", any(|look| look.ratio.x > 0.0)),
            ("HEADINGS", any(|look| look.traits & ALONG_VELOCITY != 0)),
            ("FLIPBOOKS", any(|look| look.frames > 1)),
            ("CROSSFADES", any(|look| look.traits & CROSSFADE != 0)),
            ("SPEED_CURVES", any(|look| look.speed_key != sim::NONE)),
            ("HEAT", options.heat_map),
            ("GUIDES", guides),
            ("GLOWS", any(|look| look.shape == GLOW)),
            ("DISCS", any(|look| look.shape == DISC)),
            ("BALLS", any(|look| look.shape == BALL)),
            ("SQUARES", guides || any(|look| look.shape == SQUARE)),
            ("TEXTURES", any(|look| look.shape >= TEXTURE)),
            ("DETAILS", looks.atlas.cells.iter().any(|cell| cell.detailed != 0)),
            ("STREAKS", streaks),
            ("BLURS_MOTION", options.motion_blur),
            ("WALLS", has_walls(plan)),
            ("SPHERES", collider(sim::SPHERE)),
            ("BOXES", collider(sim::BOX)),
            ("RADII", false),
            ("SPINS", spins),
            ("TURNS", streaks || spins || guides || looks.extends_sprites()),
            ("HOLDS_COLORS", any(|look| look.color_bits > 0)),
            ("HANDLES", plan.compiled().tables.max_firings() > 0),
        ])
        .with(&by_value.map(|(name, used)| (name, used || tunable)));
        Self { common, threads: sizes.threads }
    }

    pub fn project(&self) -> Result<ShaderSource, String> {
        let text = files!(
            "render/streak",
            "render/card",
            "render/ribbon",
            "render/project",
            "render/instance"
        );
        self.common
            .clone()
            .and(files!(
                "exact/random",
                "exact/color",
                "sim/colliders",
                "common/clock",
                "common/particle"
            ))
            .and(files!("render/view", "render/appearance", "render/orientation"))
            .and(text)
            .pinned()
    }

    pub fn solids(&self) -> Result<ShaderSource, String> {
        let exact = self.common.clone().and(files!("render/view", "render/solid")).pinned()?;
        Ok(exact.and(files!("render/depth", "render/solids")))
    }

    pub fn ranges(&self) -> ShaderSource {
        self.common.clone().and(files!("render/ranges"))
    }

    /// What every way of blending sprites starts with.
    fn shading(&self) -> ShaderSource {
        self.common.clone().and(files!(
            "render/image",
            "render/depth",
            "render/shade",
            "render/spot"
        ))
    }

    pub fn bin(&self) -> ShaderSource {
        self.common.clone().and(files!("common/scan", "render/bin"))
    }

    pub fn paint(&self) -> ShaderSource {
        let kernel = match self.threads {
            Threads::Wide => files!("render/paint_wide"),
            Threads::Long => files!("render/paint_long"),
        };
        self.shading().and(files!("render/paint")).and(kernel)
    }

    pub fn quads(&self) -> ShaderSource {
        self.shading().and(files!("render/quads"))
    }

    pub fn masks(&self) -> ShaderSource {
        self.shading().and(files!("render/masks"))
    }

    pub fn count_kinds(&self) -> ShaderSource {
        self.common.clone().and(files!("render/count"))
    }
}

/// The switches of the shader that finishes a picture.
pub(crate) type Switches = [(&'static str, bool); 12];

pub(crate) fn switches(
    finish: &Finish,
    options: &Options,
    [tiled, solids]: [bool; 2],
    [background, foreground]: [bool; 2],
) -> Switches {
    let Target { format, straight_alpha, .. } = options.target;
    let float = options.target.is_float();
    [
        ("TILED", tiled),
        ("SOLIDS", solids),
        ("BLURS", finish.blurs()),
        ("NIGHT", finish.background == Background::Night),
        ("FILMIC", finish.tonemap == Tonemap::Filmic),
        ("BURNS_OUT", finish.white_point > 0.0),
        ("BACKGROUND", background && finish.background == Background::Photo),
        ("FOREGROUND", foreground),
        ("HEAT", options.heat_map),
        ("STRAIGHT", straight_alpha && !finish.is_opaque()),
        ("FLOAT_TARGET", float),
        ("ENCODES", !float && !format.is_srgb()),
    ]
}

pub(crate) fn finish_source(switches: &Switches, tile: u32) -> ShaderSource {
    ShaderSource::new([frame::wgsl(), sprite::wgsl(), wgsl()].concat())
        .and(files!("exact/random", "common/srgb", "render/float16", "render/light"))
        .and(files!("render/bloom", "render/scenery", "render/finish"))
        .with(switches)
        .with(&[("TILE", tile)])
}
