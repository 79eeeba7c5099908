//! From WGSL files and constants to pipelines, with resources bound by the names that they have in
//! the shader.

use std::borrow::Cow;

use super::bind_groups::BindGroups;
use super::prune::prune;
use super::timers::count_dispatch;
use super::{Gpu, Threads};
use crate::exact::{self, ShaderError};
use crate::layout::{Literal, constants};

/// The text of files under `shaders/`.
macro_rules! files {
    ($($name:literal),*) => {
        concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),*)
    };
}
pub(crate) use files;

/// Resources by name. Each entry point takes those that it uses.
pub(crate) type Resources<'a> = [(&'a str, wgpu::BindingResource<'a>)];

/// The text of a whole shader.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ShaderSource(String);

impl ShaderSource {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn and(self, text: &str) -> Self {
        Self(self.0 + text)
    }

    /// Adds constants. The code that they switch off costs nothing to run.
    pub fn with<T: Literal>(self, values: &[(&str, T)]) -> Self {
        self.and(&constants(values))
    }

    /// The same with exact float arithmetic.
    pub fn pinned(self) -> Result<Self, String> {
        exact::pin(&self.0).map(Self).map_err(|error| self.quote(error))
    }

    pub fn parse(&self) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
        exact::parse(&self.0).map_err(|error| self.quote(error))
    }

    /// The module as wgpu is given it.
    pub fn pruned(&self) -> Result<(naga::Module, naga::valid::ModuleInfo), String> {
        let (mut module, _) = self.parse()?;
        prune(&mut module);
        let info = exact::validate(&module, naga::valid::Capabilities::all())
            .map_err(|error| self.quote(error))?;
        Ok((module, info))
    }

    fn quote(&self, ShaderError { span, cause }: ShaderError) -> String {
        format!("{cause}: `{}`", &self.0[span])
    }
}

#[derive(Debug)]
pub(crate) struct Shader {
    device: wgpu::Device,
    bind_groups: Option<BindGroups>,
    module: wgpu::ShaderModule,
    /// For each use of a resource: the entry point, the resource's name and its binding.
    uses: Vec<(String, String, u32)>,
}

impl Shader {
    /// A shader that is all our own. Its indices are checked, and on a GPU its loops are not.
    ///
    /// naga bounds a loop with a 64-bit counter, which also keeps a driver from unrolling it. On
    /// RDNA 2 that is over a third of the instructions of the step and of the sort.
    pub fn new(gpu: &Gpu, label: &str, source: &ShaderSource) -> Self {
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: gpu.threads == Threads::Long,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: each loop under `shaders/` counts up to a bound, halves a range, clears bits, or
        // stops at an end that the crate's own tables and passes provide.
        #[allow(unsafe_code)]
        Self::made_by(gpu, label, source, |module| unsafe {
            gpu.device.create_shader_module_trusted(module, checks)
        })
    }

    /// A shader with a user's code in it, which keeps all of naga's checks.
    pub fn with_custom_code(gpu: &Gpu, label: &str, source: &ShaderSource) -> Self {
        Self::made_by(gpu, label, source, |module| gpu.device.create_shader_module(module))
    }

    /// A shader without the checks that naga adds to indices and loops.
    ///
    /// # Safety
    /// With all resources that it is ever given, every index must be in bounds and every loop
    /// must end.
    #[allow(unsafe_code)]
    pub unsafe fn unchecked(gpu: &Gpu, label: &str, source: &ShaderSource) -> Self {
        let checks = wgpu::ShaderRuntimeChecks {
            bounds_checks: false,
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: the caller vouches for the two checks that are left out.
        Self::made_by(gpu, label, source, |module| unsafe {
            gpu.device.create_shader_module_trusted(module, checks)
        })
    }

    fn made_by(
        gpu: &Gpu,
        label: &str,
        source: &ShaderSource,
        create: impl FnOnce(wgpu::ShaderModuleDescriptor) -> wgpu::ShaderModule,
    ) -> Self {
        let (parsed, info) =
            source.pruned().unwrap_or_else(|error| panic!("the {label} shader: {error}"));
        let mut uses = Vec::new();
        for (index, entry) in parsed.entry_points.iter().enumerate() {
            for (handle, variable) in parsed.global_variables.iter() {
                if let (Some(name), Some(binding)) = (&variable.name, &variable.binding)
                    && !info.get_entry_point(index)[handle].is_empty()
                {
                    uses.push((entry.name.clone(), name.clone(), binding.binding));
                }
            }
        }
        gpu.shaders.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let module = create(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Naga(Cow::Owned(parsed)),
        });
        Self { device: gpu.device.clone(), bind_groups: gpu.bind_groups.clone(), module, uses }
    }

    fn binder(&self, entries: &[&str], layout: wgpu::BindGroupLayout) -> Binder {
        let used = self.uses.iter().filter(|(entry, _, _)| entries.contains(&entry.as_str()));
        let mut slots: Vec<(u32, String)> =
            used.map(|(_, name, binding)| (*binding, name.clone())).collect();
        slots.sort();
        slots.dedup();
        Binder {
            device: self.device.clone(),
            kept: self.bind_groups.clone(),
            label: entries.join(" and "),
            layout,
            slots,
        }
    }

    pub fn kernel(&self, entry: &str) -> Kernel<wgpu::ComputePipeline> {
        self.kernel_with(entry, &[])
    }

    /// The compute entry point `entry`, with values for the shader's `override`s.
    pub fn kernel_with(
        &self,
        entry: &str,
        constants: &[(&str, f64)],
    ) -> Kernel<wgpu::ComputePipeline> {
        let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &self.module,
            entry_point: Some(entry),
            // Our shaders write their workgroup memory before they read it.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Kernel { binder: self.binder(&[entry], pipeline.get_bind_group_layout(0)), pipeline }
    }

    /// A pipeline that draws triangles from no vertex buffer.
    pub fn render_kernel(
        &self,
        [vertex, fragment]: [&str; 2],
        target: wgpu::ColorTargetState,
        samples: u32,
        depth_stencil: Option<wgpu::DepthStencilState>,
    ) -> Kernel<wgpu::RenderPipeline> {
        let pipeline = self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(fragment),
            layout: None,
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil,
            multisample: wgpu::MultisampleState { count: samples, ..Default::default() },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            multiview_mask: None,
            cache: None,
        });
        Kernel {
            binder: self.binder(&[vertex, fragment], pipeline.get_bind_group_layout(0)),
            pipeline,
        }
    }
}

#[derive(Debug)]
struct Binder {
    device: wgpu::Device,
    kept: Option<BindGroups>,
    label: String,
    layout: wgpu::BindGroupLayout,
    slots: Vec<(u32, String)>,
}

/// A pipeline that has yet to be given its resources.
#[derive(Debug)]
pub(crate) struct Kernel<Pipeline = wgpu::ComputePipeline> {
    pipeline: Pipeline,
    binder: Binder,
}

impl<Pipeline: Clone> Kernel<Pipeline> {
    pub fn bind(&self, resources: &Resources) -> BoundKernel<Pipeline> {
        let Binder { device, kept, label, layout, slots } = &self.binder;
        let entry = |(binding, name): &(u32, String)| {
            let found = resources.iter().find(|(other, _)| other == name);
            let (_, resource) = found.unwrap_or_else(|| panic!("{label} needs `{name}`"));
            wgpu::BindGroupEntry { binding: *binding, resource: resource.clone() }
        };
        let entries: Vec<wgpu::BindGroupEntry> = slots.iter().map(entry).collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries };
        let create = || device.create_bind_group(&descriptor);
        let group = kept.as_ref().map_or_else(create, |kept| kept.find(layout, &entries, create));
        BoundKernel { pipeline: self.pipeline.clone(), group }
    }
}

/// A pipeline with its resources.
#[derive(Debug)]
pub(crate) struct BoundKernel<Pipeline = wgpu::ComputePipeline> {
    pipeline: Pipeline,
    group: wgpu::BindGroup,
}

impl BoundKernel {
    fn set(&self, pass: &mut wgpu::ComputePass) {
        count_dispatch();
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
    }

    pub fn run(&self, pass: &mut wgpu::ComputePass, [x, y]: [u32; 2]) {
        self.set(pass);
        pass.dispatch_workgroups(x, y, 1);
    }

    /// Runs as many groups as the `DispatchArgs` at byte `offset` of `arguments` say.
    pub fn run_at(&self, pass: &mut wgpu::ComputePass, arguments: &wgpu::Buffer, offset: usize) {
        self.set(pass);
        pass.dispatch_workgroups_indirect(arguments, offset as u64);
    }
}

impl BoundKernel<wgpu::RenderPipeline> {
    pub fn set(&self, pass: &mut wgpu::RenderPass) {
        count_dispatch();
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
    }
}
