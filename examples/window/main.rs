//! A winit program with its own device and depth-tested geometry, which sparks bounce off and hide
//! behind. `sparks.rs` is the part that uses Starshell. A number as the argument closes the window
//! after that many seconds.

mod cube;
mod sparks;

use std::sync::Arc;
use std::time::Instant;

use cube::{Cube, DEPTH};
use sparks::Sparks;
use starshell::glam::Vec3;
use starshell::glam::camera::rh::{proj::directx, view};
use starshell::wgpu::{self, CurrentSurfaceTexture::Suboptimal, CurrentSurfaceTexture::Success};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

struct Host {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    depth: Option<wgpu::TextureView>,
    cube: Cube,
    sparks: Sparks,
    time: f64,
    last_frame: Instant,
}

fn pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    color: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let load =
        if depth.is_some() { wgpu::LoadOp::Clear(wgpu::Color::BLACK) } else { wgpu::LoadOp::Load };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: color,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, ..Default::default() },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(1.0),
                ..Default::default()
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

impl Host {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("Sparks"))?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle(display).with_env(),
        );
        let surface = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).ok_or("the window has no format")?;
        let cube = Cube::new(&device, configuration.format);
        let sparks = Sparks::new(&device, &queue, configuration.format.into())?;
        Ok(Self {
            window,
            surface,
            configuration,
            device,
            queue,
            depth: None,
            cube,
            sparks,
            time: 0.0,
            last_frame: Instant::now(),
        })
    }

    fn resize(&mut self) -> &wgpu::TextureView {
        let [width, height] = <[u32; 2]>::from(self.window.inner_size()).map(|side| side.max(1));
        self.depth.take_if(|depth| {
            (depth.texture().width(), depth.texture().height()) != (width, height)
        });
        self.depth.get_or_insert_with(|| {
            (self.configuration.width, self.configuration.height) = (width, height);
            self.surface.configure(&self.device, &self.configuration);
            let texture = self.device.create_texture(&wgpu::TextureDescriptor {
                label: Some("depth"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: DEPTH,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT
                    | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            texture.create_view(&Default::default())
        })
    }

    fn frame(&mut self) -> Result<()> {
        self.window.request_redraw();
        let depth = self.resize().clone();
        let (Success(frame) | Suboptimal(frame)) = self.surface.get_current_texture() else {
            self.depth = None;
            return Ok(());
        };
        self.time += std::mem::replace(&mut self.last_frame, Instant::now())
            .elapsed()
            .as_secs_f64()
            .min(0.1);
        let (sine, cosine) = (0.3 * self.time as f32 + 0.5).sin_cos();
        let view_from_world =
            view::look_at_mat4(Vec3::new(8.0 * sine, 2.5, 8.0 * cosine), Vec3::ZERO, Vec3::Y);
        let aspect = self.configuration.width as f32 / self.configuration.height as f32;
        let clip_from_view = directx::perspective(0.8, aspect, 0.1, 100.0);

        let color = frame.texture.create_view(&Default::default());
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.cube.draw(
            &self.queue,
            &mut pass(&mut encoder, &color, Some(&depth)),
            clip_from_view * view_from_world,
        );
        self.sparks.prepare(&mut encoder, self.time, [view_from_world, clip_from_view], &depth)?;
        self.sparks.renderer.draw(&mut pass(&mut encoder, &color, None));
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

struct App {
    host: Option<Host>,
    seconds: f64,
}

impl winit::application::ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.host = Some(Host::new(events).expect("a window with a device"));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(host) = &mut self.host else { return };
        if event == WindowEvent::CloseRequested || host.time > self.seconds {
            self.host = None;
            events.exit();
        } else if event == WindowEvent::RedrawRequested {
            host.frame().expect("a frame");
        }
    }
}

fn main() -> Result<()> {
    let seconds = std::env::args().nth(1).map_or(Ok(f64::INFINITY), |text| text.parse())?;
    Ok(EventLoop::new()?.run_app(&mut App { host: None, seconds })?)
}
