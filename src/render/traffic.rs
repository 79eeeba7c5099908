//! The bytes that the passes of a picture must move. Tables and images stay in the caches, and are
//! left out.

use super::Renderer;
use super::buffers::{Progress, is_occluded};
use super::fullscreen::{bytes_of_view, size_of_view};
use super::tiles::Tiles;
use crate::gpu::{Readback, Traffic};
use crate::layout::sim::{Life, Motion, Place};
use crate::layout::solid::Instance;
use crate::layout::sprite::{Extension, PackedSprite};
use crate::sort::{Job, Sorter};

const WORD: u64 = size_of::<u32>() as u64;
const PARTICLE: u64 = (size_of::<Place>() + size_of::<Motion>() + size_of::<Life>()) as u64;

impl Renderer {
    /// The bytes that the picture that was last prepared had to move.
    pub fn read_traffic(&self, encoder: &mut wgpu::CommandEncoder) -> Readback<Traffic> {
        let sorts = u64::from(self.options.sorts(&self.plan));
        let depth = WORD * u64::from(is_occluded(&self.plan, &self.options));
        let extension =
            usize::from(self.plan.compiled().looks.extends_sprites()) * size_of::<Extension>();
        let sprite = (size_of::<PackedSprite>() + extension) as u64 + depth;
        let tiles = self.tiles.as_ref().and_then(Tiles::sort_and_canvas_bytes);
        let light = bytes_of_view(&self.light);
        let canvas = tiles.map_or(0, |(_, canvas)| canvas);
        let source = if tiles.is_some() { canvas } else { light };
        let pixel = self.options.target.format.block_copy_size(None).unwrap_or_default();
        let target = u64::from(size_of_view(&self.light).element_product()) * u64::from(pixel);
        let [bloom, finish] = self.post.traffic(source);
        // An instance, with its mesh and its rank.
        let instance = size_of::<Instance>() as u64 + 2 * WORD;
        let has_mesh_kinds = self.plan.compiled().looks.has_mesh_kinds();
        let solid_picture = self.solids.as_ref().map(|solids| solids.bytes()[1]);

        let mut parts = vec![(&self.sprites.bins, 0..size_of::<Progress>() as u64)];
        parts.extend(self.sprites.sorter.as_ref().map(Sorter::sorting_passes));
        Readback::of_buffers(&self.gpu, encoder, &parts, move |parts| {
            let progress: Progress = bytemuck::pod_read_unaligned(parts[0]);
            let [projected, sprites, pairs, untiled] =
                [progress.projected, progress.sprites, progress.pairs, progress.untiled]
                    .map(u64::from);
            let sorting: Option<u32> =
                parts.get(1).map(|bytes| bytemuck::pod_read_unaligned(bytes));
            // `measure` and `list` each read a box. If there is an order, both read that too, and
            // the boxes are stored by rank.
            let listing = sprites * WORD * (2 + 3 * sorts) + pairs * 2 * WORD;
            let placed = if has_mesh_kinds { projected } else { 0 };
            let solids = solid_picture.map(|picture| {
                [("place", placed * (PARTICLE + instance)), ("solids", placed * instance + picture)]
            });
            let mut passes = vec![
                ("project", projected * (PARTICLE + sprite + WORD * (1 + sorts))),
                (
                    "sort",
                    sorting.map_or(0, |passes| Job::INDICES.traffic(projected, sprites, passes)),
                ),
                (
                    "bin",
                    listing + tiles.map_or(0, |(sort, _)| sort.traffic(pairs, pairs, sort.passes)),
                ),
                ("paint", pairs * (WORD + sprite) + canvas),
                (
                    "draw",
                    untiled
                        * (sprites * (WORD + sprite) + light + (light + canvas) * canvas.min(1)),
                ),
                ("bloom", bloom),
                ("finish", finish + target),
            ];
            passes.extend(solids.into_iter().flatten());
            passes
        })
    }
}
