//! Pictures on the GPU.
//!
//! Particles are projected to sprites, culled, and sorted back to front if their order shows. One
//! of two paths then blends all of them, sparks and smoke together, into linear light:
//! tiles in compute, or instanced quads. Where the rasteriser cannot blend 32-bit floats, masks
//! stand in for the quads. Solids are drawn first, and lie under them. Bloom, the backdrop and the tonemap finish the picture in the host's pass.

mod atlas;
pub(crate) mod buffers;
mod film;
mod fullscreen;
mod masks;
mod options;
mod post;
mod quads;
pub(crate) mod shader;
mod solids;
mod sprites;
mod tiles;
mod traffic;

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use buffers::{COUNT_STRIDE, Progress, Sizes, WORKGROUP_SIZE, instance_room, looks_layout};
use fullscreen::Light;
pub(crate) use fullscreen::finest_format;
use fullscreen::{HALF_FLOAT, bytes_of_view, size_of_view};
use masks::Masks;
pub use options::{DrawPath, Options, Target};
use post::Post;
use quads::Quads;
use shader::Sources;
use solids::Solids;
use sprites::Sprites;
use tiles::Tiles;

use crate::camera::{CameraFrame, Exposure};
use crate::gpu::{Gpu, Kernel, Readback, Shader, Threads};
use crate::layout::look::{Look, TEXTURE};
use crate::plan::Plan;
use crate::sim::Simulation;
use crate::{Error, Result};

/// With fewer sprites than this, the passes of the compute path cost more than they save: on a GPU,
/// and on a software driver.
const MIN_SPRITES_FOR_TILES: (u32, u32) = (1_000, 20_000);

/// What one frame drew.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Drawn {
    /// The path that drew it.
    pub path: DrawPath,
    /// The live and the visible particles of each [`Particle::kind`](crate::Particle::kind).
    pub kinds: Vec<[u32; 2]>,
}

/// What draws a frame that the tiles do not.
#[derive(Debug)]
enum Untiled {
    Quads(Box<Quads>),
    Masks(Box<Masks>),
}

/// Draws one view of a [`Simulation`]. It records work into the caller's encoder and never blocks.
#[derive(Debug)]
pub struct Renderer {
    gpu: Gpu,
    plan: Plan,
    options: Options,
    /// What its shaders were made from.
    sources: Sources,
    /// The names of the kinds that are not shown.
    hidden: Mutex<BTreeSet<String>>,
    sprites: Sprites,
    solids: Option<Solids>,
    tiles: Option<Tiles>,
    untiled: Untiled,
    post: Post,
    count_kinds: Kernel,
    /// The stream that has the kinds of the particles that were last prepared.
    motions: Option<wgpu::Buffer>,
    /// What `untiled` blends the sprites into.
    light: wgpu::TextureView,
    /// The host's depth buffer, or a stand-in that is never read.
    depth: wgpu::TextureView,
}

impl Renderer {
    /// A renderer for simulations of `plan`. `options` can be just the target's format.
    pub fn new(gpu: &Gpu, plan: &Plan, options: impl Into<Options>) -> Result<Self> {
        let (gpu, options): (&Gpu, Options) = (&gpu.keeping_bind_groups(), options.into());
        let software = gpu.threads == Threads::Long;
        let sizes = Sizes::for_device(plan, gpu, options.path == Some(DrawPath::Compute));
        plan.fit(plan.capacity_within(gpu.max_bytes()), "on this adapter")?;
        let wide = gpu.device.features().contains(wgpu::Features::FLOAT32_BLENDABLE);
        let format = if wide { wgpu::TextureFormat::Rgba32Float } else { HALF_FLOAT };
        // A software driver would sample a texture, or work out a card or a ribbon, for every pixel of
        // every tile that is touched.
        let looks = &plan.compiled().looks;
        let costly =
            looks.extends_sprites() || looks.looks.iter().any(|look| look.shape >= TEXTURE);
        let slow = software && wide && costly;
        let has_sprites = plan.has_guides()
            || looks.looks.iter().any(|look| look.mesh == crate::layout::sim::NONE);
        let many = has_sprites
            && plan.capacity() >= gpu.choose(MIN_SPRITES_FOR_TILES.0, MIN_SPRITES_FOR_TILES.1);
        let tiled = options.path.map_or(many && !slow, |path| path == DrawPath::Compute);

        let sources = Sources::new(plan, sizes, &options);
        let bin = Shader::new(gpu, "bin", &sources.bin());
        let project = Shader::new(gpu, "project", &sources.project().map_err(Error::Argument)?);
        let has_solids = looks.has_solids();
        let renderer = Self {
            gpu: gpu.clone(),
            plan: plan.clone(),
            options,
            sprites: Sprites::new(gpu, plan, sizes, &options, &project, &bin)?,
            solids: has_solids.then(|| Solids::new(gpu, plan, &sources, &project)).transpose()?,
            tiles: tiled.then(|| Tiles::new(gpu, sizes, &sources, &bin)),
            untiled: if wide || options.path == Some(DrawPath::Instanced) {
                Untiled::Quads(Box::new(Quads::new(gpu, &sources, &bin, format, tiled)))
            } else {
                Untiled::Masks(Box::new(Masks::new(gpu, sizes, &sources, &bin)))
            },
            post: Post::new(gpu, sizes.tile),
            count_kinds: Shader::new(gpu, "count_kinds", &sources.count_kinds())
                .kernel("count_kinds"),
            motions: None,
            light: gpu.texture("light", glam::UVec2::ONE, format),
            depth: gpu.texture("no depth", glam::UVec2::ONE, HALF_FLOAT),
            hidden: Mutex::default(),
            sources,
        };
        gpu.health().map(|()| renderer)
    }

    /// The options that it was made with.
    pub fn options(&self) -> Options {
        self.options
    }

    /// Gives it the depth buffer that [`Options::softness`] hides particles behind. It must have
    /// `TEXTURE_BINDING` and the picture's size, and be drawn before [`prepare`](Self::prepare).
    /// The view's projection says what its values mean, so reversed depth needs nothing more.
    pub fn set_depth_buffer(&mut self, depth: &wgpu::TextureView) {
        self.depth = depth.clone();
    }

    /// Shows or hides the kinds called `name`, from the next submit on.
    pub fn show_kind(&self, name: &str, shown: bool) {
        match shown {
            true => self.hidden().remove(name),
            false => self.hidden().insert(name.into()),
        };
        self.gpu.queue.write_buffer(&self.sprites.tables, 0, bytemuck::cast_slice(&self.looks()));
    }

    fn hidden(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.hidden.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The plan's looks, with those of hidden kinds made clear.
    fn looks(&self) -> Vec<Look> {
        let hidden = self.hidden();
        let shown = |(row, look): (u32, &Look)| match hidden.contains(self.plan.kind_name(row)) {
            true => Look { opacity: 0.0, ..*look },
            false => *look,
        };
        (0..).zip(&self.plan.compiled().looks.looks).map(shown).collect()
    }

    /// Records all the work of a picture but the last pass, which [`draw`](Self::draw) records.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &Simulation,
        frame: &CameraFrame,
    ) -> Result<()> {
        self.record(encoder, simulation, frame, None, Some(frame))
    }

    /// Records slice `index` of `exposure`, for which `simulation` has stepped to that slice's time.
    /// After the last, the whole is prepared.
    pub(crate) fn expose(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &Simulation,
        exposure: &Exposure,
        index: usize,
    ) -> Result<()> {
        let share = (exposure.slices.len() > 1).then_some(exposure.share);
        let whole = (index + 1 == exposure.slices.len()).then(|| exposure.whole());
        self.record(encoder, simulation, &exposure.slices[index], share, whole.as_ref())
    }

    /// Blends the sprites of `frame`, adds any `share` of them to an exposure, and prepares the
    /// picture `finished` if there is one.
    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &Simulation,
        frame: &CameraFrame,
        share: Option<f32>,
        finished: Option<&CameraFrame>,
    ) -> Result<()> {
        self.follow(encoder, simulation.plan())?;
        let (gpu, size) = (&self.gpu, frame.view.size);
        gpu.health()?;
        frame.fit(gpu.device.limits().max_texture_dimension_2d)?;
        if self.options.softness.is_some()
            && (size_of_view(&self.depth) != size
                || !self.depth.texture().format().has_depth_aspect())
        {
            return Err(Error::Argument(
                "`softness` needs `set_depth_buffer` with a buffer of the picture's size".into(),
            ));
        }
        gpu.bind_groups.iter().for_each(|kept| kept.begin_frame());
        let mut tiles =
            self.tiles.as_mut().filter(|tiles| tiles.canvas_bytes(size) <= gpu.max_bytes());
        let tiled = tiles.is_some();

        let state = simulation.state_at(encoder, frame.time);
        self.motions = Some(state.streams.motions.clone());
        self.sprites.record(gpu, encoder, &state, frame, self.options.softness.unwrap_or_default());
        if let Some(solids) = &mut self.solids {
            solids.record(gpu, encoder, (&state, frame), &self.sprites, &self.depth)?;
            self.sprites.solid_depths = Some(solids.depths.clone());
        }
        if let Some(tiles) = &mut tiles {
            tiles.record(gpu, encoder, &self.sprites, &self.depth, size)?;
        }
        match &mut self.untiled {
            Untiled::Quads(quads) => {
                if size_of_view(&self.light) != size {
                    self.light = gpu.texture("light", size, self.light.texture().format());
                }
                quads.record(gpu, encoder, &self.sprites, &self.depth, &self.light, tiled);
            }
            Untiled::Masks(masks) => {
                self.light =
                    masks.record(gpu, encoder, &self.sprites, &self.depth, size, tiled).clone();
            }
        }
        let canvas = tiles.and_then(|tiles| tiles.canvas(gpu, encoder, &self.sprites, &self.light));
        let solids = self.solids.as_ref().filter(|_| !self.options.heat_map).map(|it| &it.colors);
        let light = Light { texture: &self.light, canvas, solids, sampler: &self.sprites.sampler };
        if let Some(share) = share {
            self.post.expose(gpu, encoder, (frame, share), &self.options, light);
        }
        if let Some(frame) = finished {
            self.post.record(gpu, encoder, (simulation.timeline(), frame), &self.options, light);
        }
        gpu.health()
    }

    /// Takes on a simulation's `plan` if that has grown or been retuned. It is made again, with the
    /// same depth buffer and hidden kinds, only if its shaders, buffers or images no longer suit.
    fn follow(&mut self, encoder: &mut wgpu::CommandEncoder, plan: &Plan) -> Result<()> {
        if !self.plan.is_related_to(plan) {
            return Err(Error::Argument("this renderer was made for another plan".into()));
        }
        if self.plan.is(plan) && self.plan.capacity() >= plan.capacity() {
            self.plan.take_origin_of(plan);
            return Ok(());
        }
        let sizes =
            Sizes::for_device(plan, &self.gpu, self.options.path == Some(DrawPath::Compute));
        if self.sources == Sources::new(plan, sizes, &self.options)
            && looks_layout(&self.plan) == looks_layout(plan)
            && self.plan.compiled().looks.atlas == plan.compiled().looks.atlas
            && self.plan.compiled().looks.meshes == plan.compiled().looks.meshes
            && instance_room(&self.plan) == instance_room(plan)
        {
            self.plan = plan.clone();
        } else {
            let old = std::mem::replace(self, Self::new(&self.gpu, plan, self.options)?);
            (self.depth, self.hidden) = (old.depth, old.hidden);
        }
        let (tables, looks) = (&self.sprites.tables, self.looks());
        let writes = sprites::table_writes(plan);
        let writes = writes.iter().map(|(offset, bytes)| (tables, *offset, &bytes[..]));
        let writes: Vec<_> = writes.chain([(tables, 0, bytemuck::cast_slice(&looks))]).collect();
        self.gpu.upload(encoder, &writes);
        Ok(())
    }

    /// Records only the projection and the sort.
    pub(crate) fn project(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &Simulation,
        frame: &CameraFrame,
    ) {
        let state = simulation.state_at(encoder, frame.time);
        self.sprites.record(&self.gpu, encoder, &state, frame, 0.0);
    }

    /// Draws the picture that was last prepared over the viewport of `pass`.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.post.draw(pass);
    }

    /// Counts what was last prepared. Call it before `simulation` takes another step.
    pub fn read_drawn(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        simulation: &Simulation,
    ) -> Readback<Drawn> {
        let rows = self.plan.compiled().looks.looks.len();
        let kind_counts = self.gpu.storage("kind_counts", 8 * rows as u64);
        let call = self.count_kinds.bind(&self.sprites.resources(&[
            ("motions", self.motions.as_ref().unwrap_or(&simulation.streams().motions)),
            ("kind_counts", &kind_counts),
            ("instances", self.solids.as_ref().map_or(&kind_counts, Solids::instances)),
        ]));
        let groups =
            self.gpu.dispatch_size(self.plan.capacity().div_ceil(WORKGROUP_SIZE * COUNT_STRIDE));
        call.run(&mut encoder.begin_compute_pass(&Default::default()), groups);
        let parts = [
            (&self.sprites.bins, 0..size_of::<Progress>() as u64),
            (&kind_counts, 0..kind_counts.size()),
        ];
        let quads = matches!(self.untiled, Untiled::Quads(_));
        Readback::of_buffers(&self.gpu, encoder, &parts, move |parts| {
            let instanced =
                quads && bytemuck::pod_read_unaligned::<Progress>(parts[0]).untiled != 0;
            let kinds = bytemuck::cast_slice(parts[1])[..rows].to_vec();
            Drawn { path: if instanced { DrawPath::Instanced } else { DrawPath::Compute }, kinds }
        })
    }

    /// The indices of the visible sprites, back to front, if it sorts.
    pub(crate) fn read_order(
        &self,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Option<Readback<Vec<u32>>> {
        let parts =
            [(&self.sprites.bins, 0..4), (&self.sprites.order, 0..self.sprites.order.size())];
        let decode = |parts: &[&[u8]]| {
            bytemuck::cast_slice(parts[1])[..bytemuck::pod_read_unaligned::<u32>(parts[0]) as usize]
                .to_vec()
        };
        self.options
            .sorts(&self.plan)
            .then(|| Readback::of_buffers(&self.gpu, encoder, &parts, decode))
    }

    /// The bytes of GPU memory that it holds: for its particles, and for the picture.
    pub fn memory_bytes(&self) -> [u64; 2] {
        let [instances, samples] = self.solids.as_ref().map_or([0; 2], Solids::bytes);
        [
            self.sprites.bytes() + instances,
            samples
                + self.tiles.as_ref().map_or(0, Tiles::bytes)
                + bytes_of_view(&self.light)
                + if let Untiled::Masks(masks) = &self.untiled { masks.bytes() } else { 0 }
                + self.post.bytes(),
        ]
    }
}
