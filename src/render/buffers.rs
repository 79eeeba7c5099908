//! The layouts and sizes of the renderer's buffers, which the shaders are built to match.

use glam::{UVec2, Vec4};

use super::Options;
use crate::gpu::{Gpu, Threads};
use crate::layout::BufferLayout;
use crate::layout::dispatch::DispatchArgs;
use crate::layout::look::{Key, Look};
use crate::layout::sim::{Collider, FiringRow};
use crate::layout::solid::Instance;
use crate::layout::sprite::{Extension, PackedSprite};
use crate::plan::{Compiled, Plan};
use crate::scene::limits;
use crate::sort::Sorter;
use crate::texture::Pages;

crate::layout::shared! {
    include crate::layout::dispatch::wgsl;

    constants {
        /// Pixels along the side of a block of the masks.
        BLOCK: u32 = 16;
        QUADS_PER_INSTANCE: u32 = 1024;
        WORKGROUP_SIZE: u32 = 128;
        /// Particles that one thread counts.
        COUNT_STRIDE: u32 = 128;
        /// The tasks of the `paint` kernel.
        FIRST_BATCH: u32 = 0;
        LATER_BATCH: u32 = 1;
        LATER_RUNS: u32 = 2;
    }

    /// How far a frame has got.
    struct Progress {
        /// The sprites to draw. The sort lowers this to those that are visible.
        sprites: u32,
        /// All that were projected.
        projected: u32,
        pairs: u32,
        /// The batches that have been begun.
        batches: u32,
        /// One if the instanced path or the masks draw this frame.
        untiled: u32,
    }

    /// The arguments of an indirect draw, as WebGPU reads them.
    struct DrawArgs {
        vertices: u32,
        instances: u32,
        first_vertex: u32,
        first_instance: u32,
    }

    /// The same for an indexed draw.
    struct DrawIndexedArgs {
        indices: u32,
        instances: u32,
        first_index: u32,
        base_vertex: u32,
        first_instance: u32,
    }

    /// All of a frame's indirect calls, which `shaders/render/bin.wgsl` fills in.
    struct IndirectArgs {
        project: DispatchArgs,
        measure: DispatchArgs,
        list: DispatchArgs,
        /// For painting the later runs.
        runs: DispatchArgs,
        merge_runs: DispatchArgs,
        /// For painting each tile's first run, and for `merge_batch`.
        tiles: DispatchArgs,
        copy_instanced: DispatchArgs,
        mark: DispatchArgs,
        paint_blocks: DispatchArgs,
        draw: DrawIndexedArgs,
        clear: DrawArgs,
    }
}

const MIN_PAIRS: u32 = 1 << 18;
/// About one for each pixel of a 1080p picture.
const PICTURE_PAIRS: u32 = 1 << 21;
const MAX_CHUNK_SIZE: u64 = 1 << 19;
/// lavapipe ends a thread's loops after 65,535 iterations in all.
const SOFTWARE_CHUNK_SIZE: u32 = 1 << 15;

/// The sizes that the shaders and the buffers agree on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sizes {
    /// The most sprites, guides included.
    pub sprites: u32,
    /// Those that fit in one buffer. Painting reads sprites at random, so each is kept in one
    /// piece, though that makes them the one thing that can need a second buffer.
    pub first_buffer_sprites: u32,
    pub threads: Threads,
    /// Pixels along a tile's side.
    pub tile: u32,
    /// The most sprites of one tile that are painted in turn.
    pub run_length: u32,
    /// Pairs of a tile and a sprite in one batch.
    pub pairs: u32,
    pub batches: u32,
    /// The sprites that one thread of `measure` takes.
    pub stride: u32,
    /// The pairs that one thread of `list` writes.
    pub pairs_per_thread: u32,
    pub scan_size: u32,
    /// The side of the square of pixels that one thread paints.
    pub patch: u32,
    pub groups_per_row: u32,
    /// The sprites in one pass of the masks.
    pub chunk_size: u32,
}

impl Sizes {
    /// With `forced`, the compute path has been asked for, and gets more batches.
    pub fn new(
        plan: &Plan,
        threads: Threads,
        groups_per_row: u32,
        max_bytes: u64,
        forced: bool,
    ) -> Self {
        let guides = if plan.has_guides() { Plan::MAX_GUIDES } else { 0 };
        let sprites = plan.capacity().saturating_add(guides).max(1);
        let [tile, run_length, stride, pairs_per_thread, scan_size, patch] =
            if threads == Threads::Wide {
                [16, 2048, 4, 4, 256, 1]
            } else {
                [8, 256, 32, 136, 8, 8]
            };
        let (pairs, batches) = tile_list_size(sprites, threads, max_bytes);
        let (pairs, batches) =
            (pairs.next_multiple_of(run_length), batches.max(if forced { 32 } else { 1 }));
        // lavapipe would compile the sampling of an image once for each pixel of a patch.
        let looks = &plan.compiled().looks;
        let patch = if !looks.atlas.cells.is_empty() {
            1
        } else if looks.extends_sprites() {
            patch.min(2)
        } else {
            patch
        };
        let first_buffer_sprites =
            (max_bytes / size_of::<PackedSprite>() as u64).min(sprites.into()) as u32;
        // The masks of the largest picture have to fit in a buffer.
        let max_chunk = (max_bytes / u64::from(2 * limits::PICTURE_SIDE / BLOCK) * 8)
            .min(MAX_CHUNK_SIZE) as u32;
        Self {
            chunk_size: sprites.next_multiple_of(WORKGROUP_SIZE).min(1 << max_chunk.ilog2()),
            sprites,
            first_buffer_sprites,
            threads,
            tile,
            run_length,
            pairs,
            batches,
            stride,
            pairs_per_thread,
            scan_size,
            patch,
            groups_per_row,
        }
    }

    pub fn for_device(plan: &Plan, gpu: &Gpu, forced: bool) -> Self {
        let sizes = Self::new(plan, gpu.threads, gpu.groups_per_row(), gpu.max_bytes(), forced);
        let most = if gpu.is_software() { SOFTWARE_CHUNK_SIZE } else { u32::MAX };
        Self { chunk_size: sizes.chunk_size.min(most), ..sizes }
    }

    pub fn tiles_in(&self, size: UVec2) -> u32 {
        size.map(|side| side.div_ceil(self.tile)).element_product()
    }

    /// The bytes of this many tiles of pixels.
    pub fn block_bytes(&self, blocks: u32) -> u64 {
        u64::from(blocks) * u64::from(self.tile * self.tile) * 8
    }

    /// The frame's progress, and the prefix sums of the sprites' pairs: one for each workgroup of
    /// `measure`, and one for each of its threads, from the start of its workgroup.
    pub fn bins_layout(&self) -> BufferLayout {
        let blocks = self.sprites.div_ceil(self.stride * self.scan_size) as usize;
        BufferLayout::new("Bins")
            .value::<Progress>("progress")
            .array::<u32>("block_offsets", blocks)
            .array::<u32>("thread_offsets", blocks * self.scan_size as usize)
    }
}

/// The pairs in a batch, and the batches. A frame with more is drawn without tiles: its sprites are
/// then so large that the rasteriser is as fast.
fn tile_list_size(sprites: u32, threads: Threads, max_bytes: u64) -> (u32, u32) {
    let up_to = |most: u32| sprites.saturating_mul(64).clamp(MIN_PAIRS, most);
    if threads == Threads::Wide {
        // Each dispatch drains a GPU, even an empty one, so it has one batch.
        let most = (max_bytes / 4).min(1 << 30) as u32;
        let pairs = sprites.saturating_mul(2).saturating_add(up_to(PICTURE_PAIRS));
        return (pairs.min(most - most % MIN_PAIRS).max(MIN_PAIRS), 1);
    }
    // A software driver's rasteriser is slow, so it has 16 pairs for each sprite, in batches.
    let pairs = up_to(if sprites > 1 << 23 { 2 * PICTURE_PAIRS } else { PICTURE_PAIRS });
    (pairs, (sprites + MIN_PAIRS / 16).div_ceil(pairs / 16))
}

/// The bytes of the buffers that have an element for each sprite.
pub(super) struct SpriteBytes {
    /// The second holds the sprites that the first has no room for.
    pub packed: [u64; 2],
    pub extensions: u64,
    pub boxes: u64,
    pub keys: u64,
    pub order: u64,
}

impl SpriteBytes {
    pub fn new(plan: &Plan, sizes: Sizes, options: &Options) -> Self {
        let words = |each: bool| 4 * u64::from(each) * u64::from(sizes.sprites);
        let sorts = options.sorts(plan);
        let first = sizes.first_buffer_sprites;
        Self {
            packed: [first, (sizes.sprites - first).max(1)]
                .map(|count| size_of::<PackedSprite>() as u64 * u64::from(count)),
            extensions: words(plan.compiled().looks.extends_sprites()) / 4
                * size_of::<Extension>() as u64,
            boxes: words(true) + words(is_occluded(plan, options)),
            keys: words(sorts || plan.has_guides()),
            order: words(sorts),
        }
    }
}

/// Whether a depth buffer hides sprites: the host's, or that of the solids.
pub(super) fn is_occluded(plan: &Plan, options: &Options) -> bool {
    options.softness.is_some() || plan.compiled().looks.has_solids()
}

/// The most instances of meshes.
pub(super) fn instance_room(plan: &Plan) -> u64 {
    let looks = &plan.compiled().looks;
    looks.colliders.len() as u64 + if looks.has_mesh_kinds() { plan.capacity().into() } else { 0 }
}

/// Whether any streak can meet a collider.
pub(super) fn has_walls(plan: &Plan) -> bool {
    let Compiled { looks, tables, .. } = plan.compiled();
    let streaks = plan.scene().tunable || looks.looks.iter().any(|look| look.streak > 0.0);
    streaks && !tables.colliders.is_empty()
}

/// The tables that projection reads. The last three are for streaks that meet colliders.
pub(super) fn looks_layout(plan: &Plan) -> BufferLayout {
    let Compiled { looks, tables, .. } = plan.compiled();
    let walls = usize::from(has_walls(plan));
    BufferLayout::new("Looks")
        .array::<Look>("looks", looks.looks.len())
        .array::<Key>("keys", plan.room_for(looks.keys.len()))
        .array::<Vec4>("colors", plan.room_for(looks.colors.len()))
        .array::<FiringRow>("firings", tables.max_firings())
        .array::<Collider>("colliders", walls * tables.colliders.len())
        .array::<UVec2>("collider_entries", walls * tables.kinds.len())
        .array::<u32>("lists", walls * tables.lists.len())
}

impl Plan {
    /// The bytes of GPU memory that simulating and drawing it take, besides the picture and its tile lists.
    pub fn memory_bytes(&self) -> u64 {
        let options = Options::from(wgpu::TextureFormat::Rgba8UnormSrgb);
        let sizes = Sizes::new(self, Threads::Wide, 1, u64::MAX, false);
        let SpriteBytes { packed, extensions, boxes, keys, order } =
            SpriteBytes::new(self, sizes, &options);
        let sort = if options.sorts(self) { Sorter::scratch_bytes(sizes.sprites) } else { 0 };
        let atlas = Pages::new(&self.compiled().looks.atlas, limits::TEXTURE_SIDE).bytes();
        let tables = looks_layout(self).size() + sizes.bins_layout().size() + atlas;
        let meshes = &self.compiled().looks.meshes;
        let geometry = size_of_val(&meshes.vertices[..]) + size_of_val(&meshes.indices[..]);
        // Each instance is sorted as a key and a value.
        let solids = instance_room(self) * (size_of::<Instance>() as u64 + 16) + geometry as u64;
        crate::sim::memory_bytes(self)
            + extensions
            + solids
            + packed[0]
            + packed[1]
            + boxes
            + keys
            + order
            + sort
            + tables
    }
}
