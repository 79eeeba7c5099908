//! The sprites of a frame: projected, culled and put in order.

use std::mem::offset_of;

use bytemuck::{bytes_of, cast_slice};
use glam::Vec4;
use wgpu::BindingResource;

use super::Options;
use super::atlas::GpuAtlas;
use super::buffers::{IndirectArgs, Sizes, SpriteBytes, has_walls, looks_layout};
use crate::Result;
use crate::camera::CameraFrame;
use crate::gpu::{BoundKernel, Gpu, Kernel, Shader};
use crate::layout::frame::FrameUniforms;
use crate::layout::sim::{COLLIDER_LIST, Kind};
use crate::layout::sprite::PackedSprite;
use crate::plan::{Plan, Tables};
use crate::sim::{State, Streams};
use crate::sort::{SortBuffers, Sorter};

/// The offset and the bytes of each table that is constant over a plan.
pub(super) fn table_writes(plan: &Plan) -> Vec<(u64, Vec<u8>)> {
    let (layout, looks) = (looks_layout(plan), &plan.compiled().looks);
    let write = |name: &str, bytes: &[u8]| (layout.offset(name), bytes.to_vec());
    let mut writes = vec![
        write("looks", cast_slice(&looks.looks)),
        write("keys", cast_slice(&looks.keys)),
        write("colors", cast_slice(&looks.colors)),
    ];
    if has_walls(plan) {
        let Tables { kinds, lists, .. } = &plan.compiled().tables;
        let entries = |kind: &Kind| &lists[(kind.lists + COLLIDER_LIST) as usize..][..2];
        let entries: Vec<u32> = kinds.iter().flat_map(entries).copied().collect();
        writes.extend([
            write("collider_entries", cast_slice(&entries)),
            write("lists", cast_slice(lists)),
        ]);
    }
    writes
}

#[derive(Debug)]
pub(super) struct Sprites {
    pub frame: wgpu::Buffer,
    pub tables: wgpu::Buffer,
    /// The offset of the colliders in `tables`, if streaks need them.
    colliders: Option<u64>,
    firings: u64,
    /// The second holds those past [`Sizes::first_buffer_sprites`].
    packed: [wgpu::Buffer; 2],
    extensions: wgpu::Buffer,
    /// The depth buffer of the solids that were last drawn.
    pub solid_depths: Option<wgpu::TextureView>,
    boxes: wgpu::Buffer,
    keys: wgpu::Buffer,
    pub order: wgpu::Buffer,
    /// Starts with the frame's [`Progress`](super::buffers::Progress).
    pub bins: wgpu::Buffer,
    pub indirect: wgpu::Buffer,
    atlas: GpuAtlas,
    pub sampler: wgpu::Sampler,
    begin: Kernel,
    project: Kernel,
    pub sorter: Option<Sorter>,
}

impl Sprites {
    pub fn new(
        gpu: &Gpu,
        plan: &Plan,
        sizes: Sizes,
        options: &Options,
        project: &Shader,
        bin: &Shader,
    ) -> Result<Self> {
        let looks = &plan.compiled().looks;
        let bytes = SpriteBytes::new(plan, sizes, options);
        let sorts = options.sorts(plan);
        let (keys, order) =
            (gpu.storage("depth keys", bytes.keys), gpu.storage("order", bytes.order));
        let bins = gpu.storage("bins", sizes.bins_layout().size());
        let layout = looks_layout(plan);
        let tables = gpu.storage("looks", layout.size());
        for (offset, bytes) in table_writes(plan) {
            gpu.queue.write_buffer(&tables, offset, &bytes);
        }
        let buffers = SortBuffers { keys: &keys, values: &order, count: &bins };
        let linear = wgpu::FilterMode::Linear;
        Ok(Self {
            frame: gpu.uniform::<FrameUniforms>("frame"),
            tables,
            colliders: has_walls(plan).then(|| layout.offset("colliders")),
            firings: layout.offset("firings"),
            packed: bytes.packed.map(|bytes| gpu.storage("sprites", bytes)),
            extensions: gpu.storage("extensions", bytes.extensions),
            solid_depths: None,
            boxes: gpu.storage("boxes", bytes.boxes),
            indirect: gpu.buffer(
                "indirect arguments",
                size_of::<IndirectArgs>() as u64,
                wgpu::BufferUsages::INDIRECT,
            ),
            atlas: GpuAtlas::new(gpu, &looks.atlas)?,
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("linear"),
                mag_filter: linear,
                min_filter: linear,
                ..Default::default()
            }),
            begin: bin.kernel("begin_frame"),
            project: project.kernel("project"),
            sorter: sorts.then(|| Sorter::of_indices(gpu, buffers)).transpose()?,
            keys,
            order,
            bins,
        })
    }

    /// What any of the shaders for sprites may use, and `more`.
    pub fn resources<'a>(
        &'a self,
        more: &[(&'a str, &'a wgpu::Buffer)],
    ) -> Vec<(&'a str, BindingResource<'a>)> {
        let buffers = [
            ("frame", &self.frame),
            ("tables", &self.tables),
            ("sprites", &self.packed[0]),
            ("more_sprites", &self.packed[1]),
            ("extensions", &self.extensions),
            ("boxes", &self.boxes),
            ("keys", &self.keys),
            ("order", &self.order),
            ("bins", &self.bins),
            ("sprite_count", &self.bins),
            ("indirect", &self.indirect),
        ];
        buffers
            .iter()
            .chain(more)
            .map(|&(name, buffer)| (name, buffer.as_entire_binding()))
            .chain(self.atlas.resources())
            .chain(
                self.solid_depths
                    .iter()
                    .map(|it| ("solid_depths", BindingResource::TextureView(it))),
            )
            .chain([("linear_sampler", BindingResource::Sampler(&self.sampler))])
            .collect()
    }

    pub fn record(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        state: &State,
        frame: &CameraFrame,
        softness: f32,
    ) {
        let (uniforms, guides) = state.director.plan.frame_uniforms(frame, state.director.moment());
        let (z, w) = (frame.view.clip_from_view.z_axis, frame.view.clip_from_view.w_axis);
        let uniforms = FrameUniforms {
            unproject: Vec4::new(w.w, -w.z, z.w, -z.z),
            hardness: softness.max(1e-6).recip(),
            ..uniforms
        };
        let (packed, keys): (Vec<PackedSprite>, Vec<u32>) =
            guides.iter().map(|(sprite, key)| (crate::cpu::pack(sprite), *key)).unzip();
        let (offset, colliders) =
            self.colliders.map_or((0, &[][..]), |at| (at, &state.director.tables.colliders[..]));
        let writes = [
            (&self.tables, offset, cast_slice(colliders)),
            (&self.tables, self.firings, cast_slice(&state.director.tables.firings)),
            (&self.frame, 0, bytes_of(&uniforms)),
            (&self.packed[0], 0, cast_slice(&packed)),
            (&self.keys, 0, cast_slice(&keys)),
        ];
        gpu.upload(encoder, &writes);
        let slots = offset_of!(FrameUniforms, slots) as u64;
        encoder.copy_buffer_to_buffer(state.count.0, state.count.1, &self.frame, slots, 4);

        let Streams { places, motions, lives } = state.streams;
        let resources =
            self.resources(&[("places", places), ("motions", motions), ("lives", lives)]);
        let [begin, project]: [BoundKernel; 2] =
            [&self.begin, &self.project].map(|kernel| kernel.bind(&resources));
        gpu.timers.compute(encoder, "project", |pass| {
            begin.run(pass, [1, 1]);
            project.run_at(pass, &self.indirect, offset_of!(IndirectArgs, project));
        });
        self.sorter.iter().for_each(|sorter| sorter.sort(encoder));
    }

    pub fn bytes(&self) -> u64 {
        let buffers = [
            &self.tables,
            &self.packed[0],
            &self.packed[1],
            &self.extensions,
            &self.boxes,
            &self.keys,
            &self.order,
            &self.bins,
        ];
        buffers.map(wgpu::Buffer::size).iter().sum::<u64>()
            + self.atlas.bytes
            + self.sorter.as_ref().map_or(0, Sorter::memory_bytes)
    }
}
