//! What all work on the GPU needs: a device, shader assembly, readback and timers.

mod bind_groups;
mod open;
mod prune;
mod readback;
mod shader;
mod timers;
mod upload;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use bind_groups::BindGroups;
pub use open::{adapter_lacks, adapters, instance, particles_that_fit};
pub use readback::Readback;
pub(crate) use shader::{BoundKernel, Kernel, Shader, ShaderSource, files};
#[cfg(feature = "app")]
pub(crate) use timers::is_within;
pub use timers::{PassTime, Timers};

use crate::{Error, Result};

/// The bytes that passes must move, by name: each element that a kernel reads or writes, once.
pub type Traffic = Vec<(&'static str, u64)>;

/// How work is shared among threads. Both ways give the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Threads {
    /// Many threads, each with little to do, that cooperate: for a GPU.
    Wide,
    /// Few threads that each work through a long run alone: for a software driver.
    Long,
}

/// A device and its queue. Cloning it is cheap.
#[derive(Clone, Debug)]
pub struct Gpu {
    /// The device.
    pub device: wgpu::Device,
    /// Its queue.
    pub queue: wgpu::Queue,
    /// The way that suits the device, unless it is changed before anything is made.
    pub threads: Threads,
    /// What times the passes. By default nothing does.
    pub timers: Timers,
    /// The first error of a device that was opened here.
    failure: Arc<OnceLock<String>>,
    staging: upload::Staging,
    /// How many shaders have been built on it and its clones.
    shaders: Arc<AtomicU64>,
    /// Where the kernels that are made on it keep their bind groups, if they do.
    pub(crate) bind_groups: Option<BindGroups>,
}

impl Gpu {
    /// The optional features that are put to use if a device has them.
    pub const FEATURES: wgpu::Features = wgpu::Features::SUBGROUP
        .union(wgpu::Features::TIMESTAMP_QUERY)
        .union(wgpu::Features::FLOAT32_BLENDABLE)
        .union(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);

    /// Works on the host's device, which needs no more than WebGPU's default limits.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        Self {
            device: device.clone(),
            queue: queue.clone(),
            threads: if software { Threads::Long } else { Threads::Wide },
            timers: Timers::default(),
            failure: Arc::default(),
            staging: upload::Staging::new(device),
            shaders: Arc::default(),
            bind_groups: None,
        }
    }

    /// The adapter's name, with its backend and driver.
    pub fn name(&self) -> String {
        open::describe(&self.device.adapter_info())
    }

    /// Whether the driver runs on the CPU.
    pub fn is_software(&self) -> bool {
        self.device.adapter_info().device_type == wgpu::DeviceType::Cpu
    }

    /// How many shaders have been built on it and its clones. Each can hold up a frame.
    pub fn shaders_built(&self) -> u64 {
        self.shaders.load(Ordering::Relaxed)
    }

    /// A clone whose passes are timed in a scope called `name`, to make a simulation and its
    /// renderers on. Scopes nest.
    pub fn scope(&self, name: &str) -> Self {
        Self { timers: self.timers.scope(name), ..self.clone() }
    }

    /// Records work with `record` and submits it.
    pub fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let result = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        result
    }

    /// Blocks until all that was submitted is done. In a browser it is an error.
    pub fn wait(&self) -> Result<()> {
        if cfg!(target_arch = "wasm32") {
            return Err(Error::Argument(
                "a browser cannot block; await `finished` or `arrival`".into(),
            ));
        }
        self.health()?;
        let polled = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.health()?;
        polled.map(drop).map_err(|error| Error::Device(error.to_string()))
    }

    /// An error if a device from [`Gpu::open`] has been lost or has run out of memory.
    pub fn health(&self) -> Result<()> {
        self.failure.get().map_or(Ok(()), |cause| Err(Error::Device(cause.clone())))
    }

    /// A clone whose kernels keep their bind groups from frame to frame.
    pub(crate) fn keeping_bind_groups(&self) -> Self {
        Self { bind_groups: Some(BindGroups::default()), ..self.clone() }
    }

    /// `wide` or `long`, whichever is for its threads.
    pub(crate) fn choose<T>(&self, wide: T, long: T) -> T {
        if self.threads == Threads::Wide { wide } else { long }
    }

    /// Workgroups in each row of a dispatch. Rows are short since lavapipe gives each core an
    /// equal stretch of the groups, so a long last row that is mostly empty would idle a core.
    pub(crate) fn groups_per_row(&self) -> u32 {
        self.choose(64, 16)
    }

    /// The dispatch of at least this many groups.
    pub(crate) fn dispatch_size(&self, groups: u32) -> [u32; 2] {
        [groups.min(self.groups_per_row()), groups.div_ceil(self.groups_per_row())]
    }

    /// The bytes of the largest buffer that a shader can be given.
    pub(crate) fn max_bytes(&self) -> u64 {
        open::max_bytes(&self.device.limits())
    }

    /// A buffer of zeros that shaders and copies can use, besides any `other` way.
    pub(crate) fn buffer(&self, label: &str, size: u64, other: wgpu::BufferUsages) -> wgpu::Buffer {
        use wgpu::BufferUsages as Use;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size: size.max(16).next_multiple_of(4),
            usage: Use::STORAGE | Use::COPY_SRC | Use::COPY_DST | other,
            mapped_at_creation: false,
        })
    }

    pub(crate) fn storage(&self, label: &str, size: u64) -> wgpu::Buffer {
        self.buffer(label, size, wgpu::BufferUsages::empty())
    }

    /// A buffer that holds `value`.
    pub(crate) fn constant(&self, label: &str, value: u32) -> wgpu::Buffer {
        let buffer = self.uniform::<u32>(label);
        self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&value));
        buffer
    }

    pub(crate) fn uniform<T>(&self, label: &str) -> wgpu::Buffer {
        self.buffer(label, size_of::<T>() as u64, wgpu::BufferUsages::UNIFORM)
    }

    /// A texture that can be drawn into, sampled and copied.
    pub fn texture(
        &self,
        label: &str,
        size: glam::UVec2,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        use wgpu::TextureUsages as Use;
        let texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: Use::RENDER_ATTACHMENT | Use::TEXTURE_BINDING | Use::COPY_SRC | Use::COPY_DST,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    }
}
