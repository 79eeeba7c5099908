//! Meshes and colliders, which the rasteriser draws before the sprites. Their depths then hide sprites,
//! and their colours lie under those that show.
//!
//! Edges are smoothed by drawing at twice the size. A multisampled depth buffer cannot be read on OpenGL.

use std::mem::offset_of;

use bytemuck::{Pod, bytes_of, cast_slice};
use glam::UVec2;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureView};

use super::buffers::{DrawIndexedArgs, IndirectArgs, instance_room};
use super::fullscreen::{HALF_FLOAT, RenderKernel, bytes_of_view, size_of_view};
use super::shader::Sources;
use super::sprites::Sprites;
use crate::camera::CameraFrame;
use crate::gpu::{Gpu, Kernel, Shader};
use crate::layout::solid::Instance;
use crate::plan::{Meshes, Plan};
use crate::sim::{State, Streams};
use crate::sort::{Job, SortBuffers, Sorter};
use crate::{Error, Result};

const DEPTH: TextureFormat = TextureFormat::Depth32Float;

#[derive(Debug)]
pub(super) struct Solids {
    /// It has none if only colliders are drawn.
    place: Option<Kernel>,
    sorter: Sorter,
    find_ranges: Kernel,
    draw: RenderKernel,
    /// The buffers that do not change places in the sort, by name.
    buffers: [(&'static str, wgpu::Buffer); 6],
    /// The mesh and the index of each instance, before the sort.
    unsorted: [wgpu::Buffer; 2],
    indices: wgpu::Buffer,
    /// The number of each mesh, and its row.
    rows: Vec<[wgpu::Buffer; 2]>,
    pub colors: TextureView,
    pub depths: TextureView,
}

fn filled<T: Pod>(gpu: &Gpu, label: &str, rows: &[T], usage: BufferUsages) -> wgpu::Buffer {
    let buffer = gpu.buffer(label, size_of_val(rows) as u64, usage);
    gpu.queue.write_buffer(&buffer, 0, cast_slice(rows));
    buffer
}

fn depth_buffer(gpu: &Gpu, size: UVec2) -> TextureView {
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("solid depths"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: DEPTH,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

impl Solids {
    pub fn new(gpu: &Gpu, plan: &Plan, sources: &Sources, project: &Shader) -> Result<Self> {
        let looks = &plan.compiled().looks;
        let (Meshes { rows, vertices, indices, .. }, room) = (&looks.meshes, instance_room(plan));
        if size_of_val(&vertices[..]) as u64 > gpu.max_bytes() {
            let (asked, most) =
                (vertices.len(), gpu.max_bytes() as usize / size_of_val(&vertices[0]));
            return Err(Error::Argument(format!(
                "the meshes have {asked} vertices, and this adapter holds {most}"
            )));
        }
        let count = gpu.storage("instance count", 4);
        let unsorted =
            ["instance meshes", "instance order"].map(|label| gpu.storage(label, 4 * room));
        let job = Job { passes: 1, drops: true, ..Job::default() };
        let sorter = Sorter::for_job(
            gpu,
            SortBuffers { keys: &unsorted[0], values: &unsorted[1], count: &count },
            job,
        )?;
        let draws = (rows.len() * size_of::<DrawIndexedArgs>()) as u64;
        let nearer = wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        };
        let shader = Shader::new(gpu, "solids", &sources.solids().map_err(Error::Argument)?);
        Ok(Self {
            place: looks.has_mesh_kinds().then(|| project.kernel("place_instances")),
            sorter,
            find_ranges: Shader::new(gpu, "ranges", &sources.ranges()).kernel("find_ranges"),
            draw: shader.render_kernel(
                ["solid_vertex", "solid_fragment"],
                HALF_FLOAT.into(),
                1,
                Some(nearer),
            ),
            buffers: [
                ("instances", gpu.storage("instances", room * size_of::<Instance>() as u64)),
                ("instance_count", count),
                ("draws", gpu.buffer("mesh draws", draws, BufferUsages::INDIRECT)),
                ("ranges", gpu.storage("mesh ranges", 8 * rows.len() as u64)),
                ("meshes", filled(gpu, "meshes", rows, BufferUsages::empty())),
                ("vertices", filled(gpu, "vertices", vertices, BufferUsages::empty())),
            ],
            unsorted,
            indices: filled(gpu, "mesh indices", indices, BufferUsages::INDEX),
            rows: (0..)
                .zip(rows)
                .map(|(index, row)| {
                    [
                        gpu.constant("mesh row", index),
                        filled(gpu, "mesh", &[*row], BufferUsages::UNIFORM),
                    ]
                })
                .collect(),
            colors: gpu.texture("solid colors", UVec2::ONE, HALF_FLOAT),
            depths: depth_buffer(gpu, UVec2::ONE),
        })
    }

    pub fn instances(&self) -> &wgpu::Buffer {
        &self.buffers[0].1
    }

    /// Draws them, once `sprites` has the frame's uniforms.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (state, frame): (&State, &CameraFrame),
        sprites: &Sprites,
        host_depth: &TextureView,
    ) -> Result<()> {
        let (plan, most) = (&state.director.plan, gpu.device.limits().max_texture_dimension_2d);
        frame.fit(most / plan.solid_samples(&frame.view))?;
        let size = frame.view.size * plan.solid_samples(&frame.view);
        if size_of_view(&self.colors) != size {
            (self.colors, self.depths) =
                (gpu.texture("solid colors", size, HALF_FLOAT), depth_buffer(gpu, size));
        }
        let [(_, instances), (_, count), (_, draws), ..] = &self.buffers;
        let colliders = plan.collider_instances(&state.director.tables);
        let (meshes, order): (Vec<u32>, Vec<u32>) =
            colliders.iter().map(|it| it.mesh).zip(0..).unzip();
        gpu.upload(
            encoder,
            &[
                (instances, 0, cast_slice(&colliders)),
                (&self.unsorted[0], 0, cast_slice(&meshes)),
                (&self.unsorted[1], 0, cast_slice(&order)),
                (count, 0, bytes_of(&(colliders.len() as u32))),
            ],
        );

        let Streams { places, motions, lives } = state.streams;
        let own = self.buffers.each_ref().map(|(name, buffer)| (*name, buffer));
        let streams = [("places", places), ("motions", motions), ("lives", lives)];
        let [before, after] = [&self.unsorted, &self.sorter.sorted].map(|[meshes, order]| {
            let lists = [("instance_meshes", meshes), ("instance_order", order)];
            let mut all = sprites.resources(&[&own[..], &lists, &streams].concat());
            all.push(("host_depth", BindingResource::TextureView(host_depth)));
            all
        });
        gpu.timers.compute(encoder, "place", |pass| {
            if let Some(place) = &self.place {
                place.bind(&before).run_at(
                    pass,
                    &sprites.indirect,
                    offset_of!(IndirectArgs, project),
                );
            }
            self.sorter.record(pass);
            self.find_ranges.bind(&after).run(pass, [self.rows.len() as u32, 1]);
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("solids"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.colors,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depths,
                depth_ops: Some(Default::default()),
                stencil_ops: None,
            }),
            ..Default::default()
        };
        gpu.timers.render_pass(encoder, &descriptor, |pass| {
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
            for (index, [row, mesh]) in self.rows.iter().enumerate() {
                self.draw
                    .bind(
                        &[
                            &after[..],
                            &[
                                ("mesh_row", row.as_entire_binding()),
                                ("mesh", mesh.as_entire_binding()),
                            ],
                        ]
                        .concat(),
                    )
                    .set(pass);
                pass.draw_indexed_indirect(draws, (index * size_of::<DrawIndexedArgs>()) as u64);
            }
        });
        Ok(())
    }

    /// For its instances and meshes, and for the picture.
    pub fn bytes(&self) -> [u64; 2] {
        let buffers = self
            .buffers
            .iter()
            .map(|(_, buffer)| buffer)
            .chain(&self.unsorted)
            .chain([&self.indices]);
        [
            buffers.map(wgpu::Buffer::size).sum::<u64>() + self.sorter.memory_bytes(),
            bytes_of_view(&self.colors) + bytes_of_view(&self.depths),
        ]
    }
}
