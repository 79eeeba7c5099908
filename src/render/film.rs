//! The sum of the slices of an exposure.

use glam::{UVec2, Vec2};
use wgpu::{BindingResource, TextureView};

use super::fullscreen::{
    Light, RenderKernel, bytes_of_view, draw_fullscreen, finest_format, size_of_view,
};
use crate::gpu::{Gpu, Shader, ShaderSource};
use crate::layout::frame::Backdrop;

/// Two textures that take turns to hold the sum, since not every device blends 32-bit floats.
#[derive(Debug)]
pub(super) struct Film {
    sums: [TextureView; 2],
    uniforms: wgpu::Buffer,
    /// For light from a texture, and from the compute path's canvas.
    kernels: [Option<RenderKernel>; 2],
    /// Whether it holds any slice.
    pub exposed: bool,
}

impl Film {
    pub fn new(gpu: &Gpu) -> Self {
        let sums = [(); 2].map(|()| gpu.texture("exposure", UVec2::ONE, finest_format(gpu)));
        Self {
            sums,
            uniforms: gpu.uniform::<Backdrop>("exposure"),
            kernels: [None, None],
            exposed: false,
        }
    }

    /// Adds `share` of the light, which is of `size`. `source` gives the shader that reads it.
    pub fn add(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        light: Light,
        (size, share): (UVec2, f32),
        source: impl FnOnce() -> ShaderSource,
    ) {
        let format = self.sum().texture().format();
        if size_of_view(self.sum()) != size {
            self.sums = [(); 2].map(|()| gpu.texture("exposure", size, format));
        }
        let weights = Vec2::new(share, std::mem::replace(&mut self.exposed, true).into());
        let uniforms = Backdrop { size: size.as_vec2(), weights, ..Backdrop::default() };
        gpu.upload(encoder, &[(&self.uniforms, 0, bytemuck::bytes_of(&uniforms))]);
        let kernel = self.kernels[usize::from(light.canvas.is_some())].get_or_insert_with(|| {
            Shader::new(gpu, "expose", &source()).render_kernel(
                ["fullscreen", "expose"],
                format.into(),
                1,
                None,
            )
        });
        self.sums.reverse();
        let mut resources = light.resources();
        resources.push(("exposed", BindingResource::TextureView(&self.sums[1])));
        resources.push(("backdrop", self.uniforms.as_entire_binding()));
        let bound = kernel.bind(&resources);
        gpu.timers
            .render(encoder, "expose", &self.sums[0], false, |pass| draw_fullscreen(&bound, pass));
    }

    pub fn sum(&self) -> &TextureView {
        &self.sums[0]
    }

    pub fn bytes(&self) -> u64 {
        self.sums.iter().map(bytes_of_view).sum()
    }
}
