//! After the sprites: bloom, the backdrop and the tonemap.

use std::sync::Arc;

use glam::UVec2;
use wgpu::{BindingResource, TextureFormat, TextureView};

use super::Options;
use super::film::Film;
use super::fullscreen::{
    HALF_FLOAT, Light, RenderKernel, bytes_of_view, draw_fullscreen, size_of_view,
};
use super::shader::{Switches, finish_source, switches};
use crate::camera::bloom_sizes;
use crate::camera::{CameraFrame, Finish};
use crate::gpu::{BoundKernel, Gpu, Shader};
use crate::layout::frame::Backdrop;
use crate::texture::{Bitmap, Layers};
use crate::timeline::Director;

#[derive(Debug)]
pub(super) struct Post {
    /// The side of the canvas's tiles.
    tile: u32,
    backdrop: wgpu::Buffer,
    bloom_levels: Vec<TextureView>,
    /// Bloom's three pipelines and the last pass's, for the switches and the blending last used.
    pipelines: Option<((Switches, bool), [RenderKernel; 4])>,
    /// The background and the foreground as they were last fitted, and their textures.
    photos: (Arc<Layers>, [Option<TextureView>; 2]),
    /// It has none until there is an exposure.
    film: Option<Film>,
    /// What [`Post::draw`] draws.
    finish: Option<BoundKernel<wgpu::RenderPipeline>>,
}

impl Post {
    pub fn new(gpu: &Gpu, tile: u32) -> Self {
        Self {
            tile,
            backdrop: gpu.uniform::<Backdrop>("backdrop"),
            bloom_levels: Vec::new(),
            pipelines: None,
            photos: Default::default(),
            film: None,
            finish: None,
        }
    }

    /// Adds `share` of the light of `frame` to an exposure, which the next picture then shows.
    pub fn expose(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (frame, share): (&CameraFrame, f32),
        options: &Options,
        light: Light,
    ) {
        let source = || {
            finish_source(&switches(&frame.finish, options, light.parts(), [false; 2]), self.tile)
        };
        self.film.get_or_insert_with(|| Film::new(gpu)).add(
            gpu,
            encoder,
            light,
            (frame.view.size, share),
            source,
        );
    }

    pub fn record(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        (director, frame): (&Director, &CameraFrame),
        options: &Options,
        light: Light,
    ) {
        let film =
            self.film.as_mut().and_then(|film| std::mem::take(&mut film.exposed).then_some(&*film));
        let light = film.map_or(light, |film| Light {
            texture: film.sum(),
            canvas: None,
            solids: None,
            ..light
        });
        let backdrop = director.plan.backdrop(frame, director.moment().lights);
        gpu.upload(encoder, &[(&self.backdrop, 0, bytemuck::bytes_of(&backdrop))]);
        let photos = director.plan.compiled().photos.fitted(frame.view.size);
        if !Arc::ptr_eq(&photos, &self.photos.0) {
            let textures =
                photos.each_ref().map(|photo| photo.as_ref().map(|photo| upload(gpu, photo)));
            self.photos = (photos, textures);
        }
        let has_photos = self.photos.1.each_ref().map(Option::is_some);
        let sizes =
            if frame.finish.blurs() { bloom_sizes(frame.view.size) } else { vec![UVec2::ONE] };
        if !self.bloom_levels.iter().map(size_of_view).eq(sizes.iter().copied()) {
            self.bloom_levels =
                sizes.iter().map(|&size| gpu.texture("bloom", size, HALF_FLOAT)).collect();
        }
        let wanted = (
            switches(&frame.finish, options, light.parts(), has_photos),
            blends(&frame.finish, options),
        );
        self.pipelines.take_if(|(old, _)| *old != wanted);
        let (_, [first, down, up, finish]) = &*self
            .pipelines
            .get_or_insert_with(|| (wanted, pipelines(gpu, wanted, options, self.tile)));
        let bind = |kernel: &RenderKernel, source: &TextureView| {
            let mut resources = Light { texture: source, ..light }.resources();
            resources.push(("bloom_texture", BindingResource::TextureView(&self.bloom_levels[0])));
            resources.push(("backdrop", self.backdrop.as_entire_binding()));
            let photos = ["background", "foreground"].into_iter().zip(&self.photos.1);
            resources.extend(
                photos.filter_map(|(name, it)| {
                    Some((name, BindingResource::TextureView(it.as_ref()?)))
                }),
            );
            kernel.bind(&resources)
        };
        if frame.finish.blurs() {
            let levels = &self.bloom_levels;
            let mut blur =
                |way: &str, kernel: &RenderKernel, source: &TextureView, level: usize| {
                    let (name, keep) = (format!("bloom/{way} {}", level + 1), way == "up");
                    gpu.timers.render(encoder, &name, &levels[level], keep, |pass| {
                        draw_fullscreen(&bind(kernel, source), pass)
                    });
                };
            blur("down", first, light.texture, 0);
            (1..levels.len()).for_each(|level| blur("down", down, &levels[level - 1], level));
            (1..levels.len()).rev().for_each(|level| blur("up", up, &levels[level], level - 1));
        }
        self.finish = Some(bind(finish, light.texture));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass) {
        self.finish.iter().for_each(|finish| draw_fullscreen(finish, pass));
    }

    /// The bytes that bloom moves, and those that the last pass reads, with `source` bytes of light.
    pub fn traffic(&self, source: u64) -> [u64; 2] {
        let levels: Vec<u64> = self.bloom_levels.iter().map(bytes_of_view).collect();
        let first = source + levels.first().unwrap_or(&0);
        // A level is read on the way down and blended into on the way up. The next is written and read.
        [first + levels.windows(2).map(|pair| 3 * pair[0] + 2 * pair[1]).sum::<u64>(), first]
    }

    pub fn bytes(&self) -> u64 {
        let textures = self.bloom_levels.iter().chain(self.photos.1.iter().flatten());
        textures.map(bytes_of_view).sum::<u64>() + self.film.as_ref().map_or(0, Film::bytes)
    }
}

/// `photo` as a texture.
fn upload(gpu: &Gpu, photo: &Bitmap) -> TextureView {
    let view = gpu.texture("photo", photo.size, HALF_FLOAT);
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(8 * photo.size.x), ..Default::default() };
    let texture = view.texture();
    gpu.queue.write_texture(
        texture.as_image_copy(),
        bytemuck::cast_slice(&photo.texels),
        layout,
        texture.size(),
    );
    view
}

/// Whether the picture is blended with what its target holds. An opaque one need not read that.
fn blends(finish: &Finish, Options { target, .. }: &Options) -> bool {
    !finish.is_opaque() && !target.straight_alpha && target.format != TextureFormat::Rgba32Float
}

fn pipelines(
    gpu: &Gpu,
    (switches, blends): (Switches, bool),
    Options { target, .. }: &Options,
    tile: u32,
) -> [RenderKernel; 4] {
    use wgpu::{BlendComponent, BlendFactor, BlendState, ColorTargetState};
    let shader = Shader::new(gpu, "finish", &finish_source(&switches, tile));
    let add = BlendComponent { dst_factor: BlendFactor::One, ..BlendComponent::REPLACE };
    let blur = |entry: &str, blend: Option<BlendState>| {
        shader.render_kernel(
            ["fullscreen", entry],
            ColorTargetState { blend, ..HALF_FLOAT.into() },
            1,
            None,
        )
    };
    let blend = blends.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let finish = shader.render_kernel(
        ["fullscreen", "finish"],
        ColorTargetState { blend, ..target.format.into() },
        target.samples,
        target.ignored_depth(),
    );
    [
        blur("downsample_light", None),
        blur("downsample", None),
        blur("upsample", Some(BlendState { color: add, alpha: add })),
        finish,
    ]
}
