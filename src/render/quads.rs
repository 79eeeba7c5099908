//! The instanced draw: quads through the rasteriser, with the count taken from the GPU.

use super::shader::{QUADS, Row, Sources};
use super::sprites::Sprites;
use crate::gpu::{GROUPS_BYTES, Gpu, Kernel, Shader, Threads};

#[derive(Debug)]
pub(super) struct Quads {
    shader: Shader,
    begin: Kernel,
    /// Wipe and blend, for the format that was last drawn into.
    painters: Option<(wgpu::TextureFormat, [Kernel<wgpu::RenderPipeline>; 2])>,
    indices: wgpu::Buffer,
}

impl Quads {
    pub fn new(gpu: &Gpu, sources: &Sources, bin: &Shader) -> Self {
        let corners: Vec<u16> = (0..QUADS as u16)
            .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner))
            .collect();
        let indices =
            gpu.buffer("quad indices", size_of_val(&corners[..]) as u64, wgpu::BufferUsages::INDEX);
        gpu.queue.write_buffer(&indices, 0, bytemuck::cast_slice(&corners));
        Self {
            shader: Shader::new(gpu, "quads", &sources.quads()),
            begin: bin.kernel("begin_quads"),
            painters: None,
            indices,
        }
    }

    /// Draws `sprites` into `light`. After the tiles, it draws only a frame that they passed on.
    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        sprites: &Sprites,
        depth: &wgpu::TextureView,
        light: &wgpu::TextureView,
        after_tiles: bool,
    ) {
        let format = light.texture().format();
        self.painters.take_if(|(old, _)| *old != format);
        let (_, [wipe, blend]) = self.painters.get_or_insert_with(|| {
            let over = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let painters =
                [(["whole", "wipe"], None), (["quad", "blend"], over)].map(|(entries, blend)| {
                    self.shader.painter(
                        entries,
                        wgpu::ColorTargetState { blend, ..format.into() },
                        1,
                        None,
                    )
                });
            (format, painters)
        });
        let mut resources = sprites.resources(&[]);
        resources.push(("host_depth", wgpu::BindingResource::TextureView(depth)));
        if !after_tiles {
            gpu.timers
                .compute(encoder, "draw", |pass| self.begin.bind(&resources).run(pass, [1, 1]));
        }
        // A GPU clears for less than it loads. A software driver would write every pixel.
        let wipes = after_tiles && gpu.threads == Threads::Long;
        gpu.timers.render(encoder, "draw", light, wipes, |pass| {
            if wipes {
                wipe.bind(&resources).set(pass);
                pass.draw_indirect(&sprites.calls, Row::Wipe as u64 * GROUPS_BYTES);
            }
            blend.bind(&resources).set(pass);
            pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed_indirect(&sprites.calls, Row::Draw as u64 * GROUPS_BYTES);
        });
    }
}
