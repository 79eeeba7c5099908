//! Finding an adapter and opening a device, for programs that have none of their own.

use std::sync::Arc;

use pollster::block_on;
use wgpu::{DeviceType, DownlevelFlags};

use super::Gpu;
use crate::scene::limits;
use crate::{Error, Result};

/// An instance made from `descriptor` and wgpu's environment variables.
///
/// Starshell's own indirect calls stay within the limits. If nothing else runs on the instance,
/// removing `VALIDATION_INDIRECT_CALL` from the descriptor's flags saves a dispatch for each.
pub fn instance(descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    wgpu::Instance::new(descriptor.with_env())
}

/// What `adapter` lacks that Starshell needs, if anything.
pub fn adapter_lacks(adapter: &wgpu::Adapter) -> Option<String> {
    lacks(adapter.get_downlevel_capabilities().flags, &adapter.limits())
}

fn lacks(flags: DownlevelFlags, limits: &wgpu::Limits) -> Option<String> {
    let needed = DownlevelFlags::COMPUTE_SHADERS
        | DownlevelFlags::INDIRECT_EXECUTION
        | DownlevelFlags::VERTEX_STORAGE
        | DownlevelFlags::FRAGMENT_STORAGE;
    let mut missing: Vec<String> =
        (needed - flags).iter_names().map(|(name, _)| name.into()).collect();
    // The limits that every scene depends on. The size of textures is checked against each picture.
    let default = wgpu::Limits::default();
    let needed = wgpu::Limits {
        max_storage_buffers_per_shader_stage: default.max_storage_buffers_per_shader_stage,
        max_compute_workgroup_storage_size: default.max_compute_workgroup_storage_size,
        max_compute_invocations_per_workgroup: default.max_compute_invocations_per_workgroup,
        max_compute_workgroup_size_x: default.max_compute_workgroup_size_x,
        max_compute_workgroup_size_y: default.max_compute_workgroup_size_y,
        max_compute_workgroups_per_dimension: default.max_compute_workgroups_per_dimension,
        max_storage_buffer_binding_size: default.max_storage_buffer_binding_size,
        max_texture_array_layers: default.max_texture_array_layers,
        ..limits.clone()
    };
    needed.check_limits_with_fail_fn(limits, false, |name, needed, found| {
        missing.push(format!("{name} of {needed} (it has {found})"))
    });
    (!missing.is_empty()).then(|| missing.join(", "))
}

/// The adapters that have all that Starshell needs, best first.
pub fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    block_on(find_adapters(instance))
}

async fn find_adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    let mut adapters = if cfg!(target_arch = "wasm32") {
        // A browser offers one, and unless it is asked that is the frugal one.
        let power_preference = wgpu::PowerPreference::HighPerformance;
        let options = wgpu::RequestAdapterOptions { power_preference, ..Default::default() };
        instance.request_adapter(&options).await.into_iter().collect()
    } else {
        instance.enumerate_adapters(wgpu::Backends::all()).await
    };
    adapters.retain(|adapter| adapter_lacks(adapter).is_none());
    let frugal = wgpu::PowerPreference::from_env() == Some(wgpu::PowerPreference::LowPower);
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let rank = match info.device_type {
            DeviceType::DiscreteGpu => u8::from(frugal),
            DeviceType::IntegratedGpu => u8::from(!frugal),
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (rank, info.backend == wgpu::Backend::Gl)
    });
    adapters
}

pub(super) fn describe(info: &wgpu::AdapterInfo) -> String {
    let parts = [
        info.name.clone(),
        info.backend.to_string(),
        format!("{} {}", info.driver, info.driver_info),
    ];
    // A browser keeps most of this to itself.
    parts
        .iter()
        .map(|part| part.trim())
        .filter(|part| !part.is_empty())
        .collect::<Vec<&str>>()
        .join(", ")
}

pub(super) fn max_bytes(limits: &wgpu::Limits) -> u64 {
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size)
}

/// The largest capacity that `limits` allow. Memory may run out sooner.
pub fn particles_that_fit(device_limits: &wgpu::Limits) -> u64 {
    (max_bytes(device_limits) / 16).min(limits::CAPACITY)
}

impl Gpu {
    /// Opens the best adapter, or the best whose name contains `name` or `WGPU_ADAPTER_NAME`.
    pub fn open(name: Option<&str>) -> Result<Self> {
        let instance = instance(wgpu::InstanceDescriptor::new_without_display_handle());
        block_on(Self::request(&instance, name)).map(|(gpu, _)| gpu)
    }

    /// The same without blocking, as a browser needs. It gives the adapter too, for a surface.
    pub async fn request(
        instance: &wgpu::Instance,
        name: Option<&str>,
    ) -> Result<(Self, wgpu::Adapter)> {
        let adapter = Self::choose_adapter(find_adapters(instance).await, name)?;
        Ok((Self::request_on(&adapter).await?, adapter))
    }

    /// The first of `adapters`, or the first whose name contains `name` or `WGPU_ADAPTER_NAME`.
    pub fn choose_adapter(
        adapters: Vec<wgpu::Adapter>,
        name: Option<&str>,
    ) -> Result<wgpu::Adapter> {
        let name =
            name.map(String::from).or(std::env::var("WGPU_ADAPTER_NAME").ok()).unwrap_or_default();
        let names: Vec<String> =
            adapters.iter().map(|adapter| describe(&adapter.get_info())).collect();
        match names.iter().position(|other| other.to_lowercase().contains(&name.to_lowercase())) {
            Some(index) => Ok(adapters[index].clone()),
            None if names.is_empty() => Err(Error::NoAdapter),
            None => Err(Error::UnknownAdapter { name, available: names.join("; ") }),
        }
    }

    /// Opens `adapter` with its full limits and those of [`Gpu::FEATURES`] that it has.
    pub fn open_on(adapter: &wgpu::Adapter) -> Result<Self> {
        block_on(Self::request_on(adapter))
    }

    /// The same without blocking.
    pub async fn request_on(adapter: &wgpu::Adapter) -> Result<Self> {
        if let Some(missing) = adapter_lacks(adapter) {
            return Err(Error::Device(format!("{} lacks {missing}", adapter.get_info().name)));
        }
        Self::request_with(adapter, adapter.features() & Self::FEATURES, adapter.limits()).await
    }

    /// Opens `adapter` with exactly these features and limits.
    pub fn open_with(
        adapter: &wgpu::Adapter,
        features: wgpu::Features,
        limits: wgpu::Limits,
    ) -> Result<Self> {
        block_on(Self::request_with(adapter, features, limits))
    }

    /// The same without blocking.
    pub async fn request_with(
        adapter: &wgpu::Adapter,
        features: wgpu::Features,
        limits: wgpu::Limits,
    ) -> Result<Self> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("starshell"),
            required_features: features,
            required_limits: limits,
            ..Default::default()
        };
        let (device, queue) = adapter
            .request_device(&descriptor)
            .await
            .map_err(|error| Error::Device(error.to_string()))?;
        let gpu = Self::new(&device, &queue);
        let failure = gpu.failure.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            failure.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => {
                    "it ran out of memory; lower the density or the size".into()
                }
                other => other.to_string(),
            });
        }));
        let failure = gpu.failure.clone();
        device.set_device_lost_callback(move |_, message| {
            failure.get_or_init(|| format!("it was lost. {message}").trim().into());
        });
        Ok(gpu)
    }
}

#[test]
fn an_adapter_under_the_limits_that_are_used_is_passed_over() {
    let (all, default) = (DownlevelFlags::all(), wgpu::Limits::default());
    assert_eq!(lacks(all, &wgpu::Limits { max_vertex_buffers: 0, ..default.clone() }), None);
    assert_eq!(
        lacks(all, &wgpu::Limits { max_storage_buffers_per_shader_stage: 4, ..default.clone() })
            .unwrap(),
        "max_storage_buffers_per_shader_stage of 8 (it has 4)"
    );
    assert!(
        lacks(all, &wgpu::Limits { max_compute_invocations_per_workgroup: 128, ..default.clone() })
            .is_some()
    );
    assert_eq!(lacks(all - DownlevelFlags::VERTEX_STORAGE, &default).unwrap(), "VERTEX_STORAGE");
}
