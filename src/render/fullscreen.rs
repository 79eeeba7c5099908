//! What the passes over a whole picture share.

use glam::UVec2;
use wgpu::{BindingResource, TextureFormat, TextureView};

use crate::gpu::{BoundKernel, Gpu, Kernel};

pub(super) type RenderKernel = Kernel<wgpu::RenderPipeline>;

pub(super) const HALF_FLOAT: TextureFormat = TextureFormat::Rgba16Float;

/// The light of a frame, as `shaders/render/light.wgsl` reads it.
#[derive(Clone, Copy)]
pub(super) struct Light<'a> {
    /// The blended sprites, unless they are in the compute path's `canvas`.
    pub texture: &'a TextureView,
    pub canvas: Option<&'a wgpu::Buffer>,
    pub solids: Option<&'a TextureView>,
    pub sampler: &'a wgpu::Sampler,
}

impl<'a> Light<'a> {
    pub fn resources(self) -> Vec<(&'static str, BindingResource<'a>)> {
        let all = [
            Some(("source", BindingResource::TextureView(self.texture))),
            Some(("linear_sampler", BindingResource::Sampler(self.sampler))),
            self.canvas.map(|canvas| ("canvas", canvas.as_entire_binding())),
            self.solids.map(|solids| ("solids", BindingResource::TextureView(solids))),
        ];
        all.into_iter().flatten().collect()
    }

    /// Whether it has a canvas, and solids.
    pub fn parts(self) -> [bool; 2] {
        [self.canvas.is_some(), self.solids.is_some()]
    }
}

pub(super) fn size_of_view(view: &TextureView) -> UVec2 {
    UVec2::new(view.texture().width(), view.texture().height())
}

pub(super) fn bytes_of_view(view: &TextureView) -> u64 {
    view.texture().format().theoretical_memory_footprint(view.texture().size())
}

pub(super) fn draw_fullscreen(
    bind: &BoundKernel<wgpu::RenderPipeline>,
    pass: &mut wgpu::RenderPass,
) {
    bind.set(pass);
    pass.draw(0..3, 0..1);
}

/// The most precise format that `gpu` draws into. wgpu's OpenGL backend cannot use 32-bit floats.
pub(crate) fn finest_format(gpu: &Gpu) -> TextureFormat {
    let gl = gpu.device.adapter_info().backend == wgpu::Backend::Gl;
    if gl { HALF_FLOAT } else { TextureFormat::Rgba32Float }
}
