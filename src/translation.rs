//! Every shader translates to the language of every platform. This needs no adapter.

use naga::back::{hlsl, msl, pipeline_constants, spv, wgsl};

use crate::gpu::{ShaderSource, Threads};
use crate::render::buffers::Sizes;
use crate::render::shader::{Sources, finish_source, switches};
use crate::sort::{Job, Method};
use crate::{Options, Plan, sim};

fn translate(source: &ShaderSource) {
    [source.parse(), source.pruned()].map(Result::unwrap).into_iter().for_each(translate_module);
}

fn translate_module((module, info): (naga::Module, naga::valid::ModuleInfo)) {
    let text = wgsl::write_string(&module, &info, wgsl::WriterFlags::empty()).unwrap();
    // `web/test` gives these to a browser's compiler.
    if let Some(folder) = std::env::var_os("STARSHELL_SHADERS") {
        let name = format!("{}-{}.wgsl", module.entry_points[0].name, text.len());
        std::fs::write(std::path::Path::new(&folder).join(name), text).unwrap();
    }
    let (module, info) =
        pipeline_constants::process_overrides(&module, &info, None, &Default::default()).unwrap();
    spv::write_vec(
        &module,
        &info,
        &spv::Options { lang_version: (1, 3), ..Default::default() },
        None,
    )
    .unwrap();
    let options = msl::Options { lang_version: (2, 4), ..Default::default() };
    let (_, metal) = msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(metal.entry_point_names.iter().all(Result::is_ok));
    let options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
    let direct = hlsl::Writer::new(&mut String::new(), &options, &Default::default())
        .write(&module, &info, None)
        .unwrap();
    assert!(direct.entry_point_names.iter().all(Result::is_ok));
}

/// A feature that is switched off is translated before pruning, so one scene covers them all.
#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    let plan = Plan::load("catalogue").unwrap();
    translate(
        &sim::shader::source(&plan, &sim::layout::Layouts::new(&plan, 256), 4096, true)
            .pinned()
            .unwrap(),
    );
    let mut options = Options::from(wgpu::TextureFormat::Rgba8Unorm);
    for (threads, samples) in [(Threads::Wide, 1), (Threads::Long, 4)] {
        (options.target.samples, options.softness) = (samples, Some(1.0));
        options.motion_blur = samples > 1;
        let sources = Sources::new(&plan, Sizes::new(&plan, threads, 64, 1 << 27, false), &options);
        [
            sources.project().unwrap(),
            sources.solids().unwrap(),
            sources.ranges(),
            sources.bin(),
            sources.paint(),
            sources.quads(),
            sources.masks(),
            sources.count_kinds(),
        ]
        .iter()
        .for_each(translate);
    }
    translate(&finish_source(&switches(&plan.finish(), &options, [true; 2], [true; 2]), 16));
    translate(
        &ShaderSource::new(crate::gpu::files!("common/srgb", "overlay"))
            .with(&[("LINEAR_TARGET", true)]),
    );
    translate(&ShaderSource::new(crate::gpu::files!("copy")));
    let ballots = [(32, wgpu::Backend::Vulkan), (4, wgpu::Backend::Metal)]
        .map(|(narrowest, backend)| Method::for_subgroups(narrowest, 64, backend));
    for method in [Method::Long, Method::Masks].into_iter().chain(ballots) {
        translate(&method.source(Job { passes: 4, ..Job::default() }, 1000, 4096));
    }
}
