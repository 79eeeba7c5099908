//! What `starshell bench` and `starshell compare` do, without blocking.

use serde_json::json;
use starshell::app::Bench;
use starshell::glam::UVec2;
use starshell::image::RgbaImage;
use starshell::scene::Assets;
use starshell::{
    DrawPath, Gpu, Options, Pair, PictureDifference, Plan, Readback, Renderer, Runner, Scene,
    Threads, wgpu,
};
use wasm_bindgen::prelude::*;
use web_sys::js_sys::Function;

const SIZE: UVec2 = UVec2::new(320, 180);

/// A device of its own, so that a check which fails leaves the viewer running.
async fn open() -> starshell::Result<Gpu> {
    let instance = starshell::instance(wgpu::InstanceDescriptor::new_without_display_handle());
    Ok(Gpu::request(&instance, None).await?.0)
}

/// The report of a bench that takes about `seconds`. `progress` is told what is measured next.
#[wasm_bindgen]
pub async fn bench(seconds: Option<f64>, progress: Function) -> Result<String, JsError> {
    let (gpu, mut bench) = (open().await?, Bench::default());
    bench.seconds = seconds.unwrap_or(bench.seconds);
    let report = bench.run(&gpu, |next| drop(progress.call1(&JsValue::NULL, &next.into()))).await;
    gpu.device.destroy();
    Ok(report?.to_string())
}

/// Runs the built-in scene `name` on both backends up to `time`, and gives the outcome as JSON. With
/// `wide` it uses a GPU's kernels and the compute path, even on a software driver.
#[wasm_bindgen]
pub async fn compare(name: String, density: f64, time: f64, wide: bool) -> Result<String, JsError> {
    let mut gpu = open().await?;
    gpu.threads = if wide { Threads::Wide } else { gpu.threads };
    let mut scene = Scene::load_from(name, Assets::memory())?;
    scene.density *= density;
    let plan = Plan::new(scene)?;
    let mut pair = Pair::new(&gpu, &plan)?;
    (pair.on_cpu.steps() + 1..=plan.steps_to(time))
        .for_each(|step| pair.step(&plan.demo_input(step)));
    let difference = pair.read_difference().arrival(&gpu).await?;

    let (frame, format) = (plan.shot(time, SIZE), wgpu::TextureFormat::Rgba8UnormSrgb);
    let mut options = Options::from(format);
    options.path = wide.then_some(DrawPath::Compute);
    let (mut renderer, target) =
        (Renderer::new(&gpu, pair.on_gpu.plan(), options)?, gpu.texture("picture", SIZE, format));
    let pixels = gpu.submit(|encoder| {
        renderer.prepare(encoder, &pair.on_gpu, &frame)?;
        gpu.timers.render(encoder, "finish", &target, false, |pass| renderer.draw(pass));
        starshell::Result::<_>::Ok(Readback::of_texture(&gpu, encoder, target.texture()))
    })?;
    let drawn =
        RgbaImage::from_raw(SIZE.x, SIZE.y, pixels.arrival(&gpu).await?).unwrap_or_default();
    let pictures = PictureDifference::new(&Runner::new(&plan, None)?.picture(&frame)?, &drawn);
    gpu.device.destroy();
    let hash = format!("{:016x}", pair.on_cpu.state_hash());
    Ok(json!({"difference": difference, "pictures_agree": pictures.agrees_for(&plan), "worst": pictures.worst, "state_hash": hash}).to_string())
}
