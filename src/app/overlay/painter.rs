//! Paints what egui has laid out into a layer, which is composited over each frame. A software
//! driver takes many times longer to paint than to composite, so there a layer serves many frames.

use egui::epaint::ClippedShape;
use egui::{Context, FullOutput, Rect};
use glam::UVec2;

use crate::gpu::{BoundKernel, Kernel, Shader, ShaderSource, files};
use crate::{Gpu, Target};

/// egui blends in sRGB, so the layer does not convert.
const LAYER: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Painter {
    egui: egui_wgpu::Renderer,
    composite: Kernel<wgpu::RenderPipeline>,
    layer: Option<(wgpu::TextureView, BoundKernel<wgpu::RenderPipeline>)>,
    /// That of the layer, in pixels.
    size: UVec2,
    /// The parts of the layer that hold anything, in pixels. They do not overlap.
    parts: Vec<Rect>,
}

/// Rectangles that hold all of `shapes`, and do not overlap.
fn parts(shapes: &[ClippedShape], scale: f32, size: UVec2) -> Vec<Rect> {
    let whole = Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(size.x as f32, size.y as f32));
    let mut parts: Vec<Rect> = Vec::new();
    for ClippedShape { clip_rect, shape, .. } in shapes {
        let part = (shape.visual_bounding_rect().intersect(*clip_rect) * scale)
            .expand(1.0)
            .intersect(whole);
        if part.is_positive() {
            let mut part = Rect::from_min_max(part.min.floor(), part.max.ceil());
            while let Some(index) = parts.iter().position(|other| other.intersects(part)) {
                part = part.union(parts.swap_remove(index));
            }
            parts.push(part);
        }
    }
    parts
}

impl Painter {
    pub fn new(gpu: &Gpu, target: Target) -> Self {
        let linear = target.is_float() || target.format.is_srgb();
        let source =
            ShaderSource::new(files!("common/srgb", "overlay")).with(&[("LINEAR_TARGET", linear)]);
        // Not every device can blend 32-bit floats.
        let blends = target.format != wgpu::TextureFormat::Rgba32Float;
        let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let composite = Shader::new(gpu, "overlay", &source).render_kernel(
            ["cover", "composite"],
            wgpu::ColorTargetState { blend, ..target.format.into() },
            target.samples,
            target.ignored_depth(),
        );
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let egui = egui_wgpu::Renderer::new(&gpu.device, LAYER, options);
        Self { egui, composite, layer: None, size: UVec2::ZERO, parts: Vec::new() }
    }

    /// Paints `output` into a layer of `size` pixels.
    pub fn paint(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        size: UVec2,
        context: &Context,
        mut output: FullOutput,
    ) {
        let Gpu { device, queue, .. } = gpu;
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas.iter().for_each(|delta| self.egui.update_texture(device, queue, id, delta));
        }
        if std::mem::replace(&mut self.size, size) != size {
            self.layer = None;
        }
        let (layer, _) = self.layer.get_or_insert_with(|| {
            let layer = gpu.texture("overlay", size, LAYER);
            let bound =
                self.composite.bind(&[("layer", wgpu::BindingResource::TextureView(&layer))]);
            (layer, bound)
        });
        self.parts = parts(&output.shapes, output.pixels_per_point, size);
        if !self.parts.is_empty() {
            let screen = egui_wgpu::ScreenDescriptor {
                size_in_pixels: size.into(),
                pixels_per_point: output.pixels_per_point,
            };
            let meshes = context.tessellate(output.shapes, output.pixels_per_point);
            self.egui.update_buffers(device, queue, encoder, &meshes, &screen);
            gpu.timers.render(encoder, "overlay", layer, false, |pass| {
                self.egui.render(pass, &meshes, &screen)
            });
        }
        output.textures_delta.free.drain().for_each(|id| self.egui.free_texture(&id));
    }

    /// Blends what was last painted over `target`, if it fits.
    pub fn composite(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
    ) {
        let size = UVec2::new(target.texture().width(), target.texture().height());
        if size == self.size && !self.parts.is_empty() {
            gpu.timers.render(encoder, "overlay", target, true, |pass| self.draw(pass));
        }
    }

    /// Blends what was last painted into `pass`, whose target has the layer's size.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        let Some((_, composite)) = &self.layer else { return };
        composite.set(pass);
        for part in &self.parts {
            let (corner, size) = (part.min, part.size());
            pass.set_scissor_rect(corner.x as u32, corner.y as u32, size.x as u32, size.y as u32);
            pass.draw(0..3, 0..1);
        }
        pass.set_scissor_rect(0, 0, self.size.x, self.size.y);
    }
}
