//! Devices, and runs on both backends at once.

use std::sync::LazyLock;

use proptest::test_runner::{Config as ProptestConfig, RngSeed};
use starshell::glam::{UVec2, Vec3};
use starshell::image::{Rgba32FImage, RgbaImage};
use starshell::*;

pub const GRAVITY: &str = "force = [{ type = 'gravity', acceleration = [0, -9.81, 0] }]";

pub fn adapter() -> wgpu::Adapter {
    let instance = instance(wgpu::InstanceDescriptor::new_without_display_handle());
    Gpu::choose_adapter(adapters(&instance), None).unwrap_or_else(|error| panic!("{error}"))
}

pub fn gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::open_on(&adapter()).unwrap());
    &GPU
}

/// The device, sharing its work among threads in this way.
pub fn threaded(gpu: &Gpu, threads: Threads) -> Gpu {
    let mut gpu = gpu.clone();
    gpu.threads = threads;
    gpu
}

/// A device with no optional feature and exactly these limits.
pub fn limited(limits: wgpu::Limits) -> Gpu {
    Gpu::open_with(&adapter(), wgpu::Features::empty(), limits).unwrap()
}

#[track_caller]
pub fn plan(text: &str) -> Plan {
    Plan::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

/// A plan on both backends, which are held against each other whenever it is looked at.
pub struct Both {
    pub gpu: Gpu,
    pub pair: Pair,
}

impl Both {
    #[track_caller]
    pub fn new(text: &str) -> Self {
        Self::on(gpu(), &plan(text))
    }

    pub fn on(gpu: &Gpu, plan: &Plan) -> Self {
        Self { gpu: gpu.clone(), pair: Pair::new(gpu, plan).unwrap() }
    }

    pub fn plan(&self) -> &Plan {
        self.pair.on_cpu.plan()
    }

    pub fn at(&mut self, seconds: f64) -> &mut Self {
        self.with(seconds, |_| Input::default())
    }

    /// Runs to `seconds`, with the input for the time at the end of each step.
    pub fn with(&mut self, seconds: f64, input: impl Fn(f32) -> Input) -> &mut Self {
        let (last, rate) = (self.plan().steps_to(seconds), self.plan().scene().step_rate);
        let Pair { on_cpu, on_gpu, .. } = &mut self.pair;
        while on_cpu.steps() < last {
            self.gpu.submit(|encoder| {
                for step in on_cpu.steps() + 1..=last.min(on_cpu.steps() + 64) {
                    let input = input((step as f64 / rate) as f32);
                    on_gpu.step(encoder, &input);
                    on_cpu.step(&input);
                }
            });
        }
        self
    }

    #[track_caller]
    pub fn direct<T>(&mut self, command: impl FnOnce(&mut Director) -> Result<T>) -> T {
        self.pair.direct(command).unwrap()
    }

    #[track_caller]
    pub fn agreed(&self) -> &CpuSimulation {
        let Pair { on_cpu, on_gpu, .. } = &self.pair;
        if let Some(difference) = difference_between(&self.gpu, on_cpu, on_gpu, None).unwrap() {
            panic!("{difference}");
        }
        on_cpu
    }

    /// Live, born and dropped.
    #[track_caller]
    pub fn counts(&self) -> [u64; 3] {
        let counts = self.agreed().counts();
        [counts.live, counts.born, counts.dropped]
    }

    #[track_caller]
    pub fn all(&self, kind: &str) -> Vec<Particle> {
        of_kind(self.agreed(), kind)
    }

    #[track_caller]
    pub fn one(&self, kind: &str) -> Particle {
        let all = self.all(kind);
        assert_eq!(all.len(), 1, "the number of {kind}");
        all[0]
    }
}

/// One particle `a` of this kind, from this emitter, in this world.
pub fn one_particle(world: &str, kind: &str, emitter: &str) -> Both {
    Both::new(&format!(
        "{world}
        particle.a = {{ {kind} }}
        emitter = [{{ particle = 'a', count = 1, {emitter} }}]"
    ))
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    }
}

pub fn of_kind(simulation: &CpuSimulation, kind: &str) -> Vec<Particle> {
    let named = |particle: &&Particle| simulation.plan().kind_name(particle.kind()) == kind;
    simulation.particles().filter(named).copied().collect()
}

/// The CPU, then the GPU on each of its drawing paths.
pub fn on_every_path(plan: &Plan) -> [Runner; 3] {
    [None, Some(DrawPath::Instanced), Some(DrawPath::Compute)]
        .map(|path| Runner::new(plan, path.map(|_| gpu())).unwrap().with_path(path))
}

pub fn picture(runner: &mut Runner, time: f64, size: [u32; 2]) -> RgbaImage {
    runner.picture(&runner.plan().shot(time, UVec2::from(size))).unwrap()
}

pub fn light(runner: &mut Runner, time: f64, size: [u32; 2]) -> Rgba32FImage {
    let mut frame = runner.plan().shot(time, UVec2::from(size));
    (frame.finish.tonemap, frame.finish.background) =
        (scene::Tonemap::None, scene::Background::Plain(scene::Color(glam::Vec4::W)));
    runner.light(&frame).unwrap()
}

/// The sum of the red light.
pub fn total(light: &Rgba32FImage) -> f32 {
    light.pixels().map(|pixel| f64::from(pixel[0])).sum::<f64>() as f32
}

#[track_caller]
pub fn assert_near(found: f32, wanted: f32, share: f32) {
    assert!(
        (found - wanted).abs() <= share * wanted.abs(),
        "{found} is not {wanted} within {share}"
    );
}

#[track_caller]
pub fn assert_at(found: Vec3, wanted: [f32; 3], distance: f32) {
    assert!(
        found.distance(wanted.into()) <= distance,
        "{found} is not {wanted:?} within {distance}"
    );
}

#[track_caller]
pub fn assert_alike(a: &RgbaImage, b: &RgbaImage, what: &str) {
    let difference = PictureDifference::new(a, b);
    let PictureDifference { percentile, worst, .. } = difference;
    assert!(difference.agrees(), "{what}: 99.9% are within {percentile}, and all within {worst}");
}

#[track_caller]
pub fn assert_says(message: impl ToString, words: &[&str]) {
    let message = message.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

/// The built-in effects that have no shell.
pub const GROUND: [&str; 10] = [
    "comet",
    "mine",
    "cake",
    "fountain",
    "waterfall",
    "pearl",
    "candle",
    "flame",
    "strobe-pot",
    "fireball",
];

/// A view in which one unit is ten pixels of a picture that is 200 high.
pub const TENFOLD: &str =
    "camera = { projection = 'orthographic', position = [0, 0, 50], height = 20 }";

/// The plan of `text`, which can name these `files`.
#[track_caller]
pub fn plan_with(text: &str, files: &[(&str, &[u8])]) -> Result<Plan> {
    let assets =
        files.iter().fold(scene::Assets::memory(), |all, (name, bytes)| all.with(name, *bytes));
    Plan::new(Scene::load_from("scene.toml", assets.with("scene.toml", text))?)
}

pub fn painted(width: u32, height: u32, color: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| color(x, y).into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

/// The light of `plan` in a picture of 200 by 200, on the CPU and on each drawing path.
pub fn lights(plan: &Plan, time: f64) -> [Rgba32FImage; 3] {
    on_every_path(plan).map(|mut runner| light(&mut runner, time, [200, 200]))
}

/// The least and the greatest x and y of the pixels whose red is over a half, as edges.
pub fn lit_box(light: &Rgba32FImage) -> [u32; 4] {
    let lit = light.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 0.5);
    lit.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    })
}

/// An OBJ of a closed ball of radius one, with about `triangles` of them.
pub fn ball_obj(triangles: u32) -> String {
    let rings = (f64::from(triangles) / 4.0).sqrt() as u32;
    let spokes = 2 * rings;
    let mut text = String::new();
    for (ring, spoke) in (0..=rings).flat_map(|ring| (0..spokes).map(move |spoke| (ring, spoke))) {
        let [down, round] =
            [ring, spoke].map(|it| f64::from(it) / f64::from(rings) * std::f64::consts::PI);
        let radius = if ring % rings == 0 { 0.0 } else { down.sin() };
        text += &format!(
            "v {:.6} {:.6} {:.6}\n",
            radius * round.cos(),
            down.cos(),
            radius * round.sin()
        );
    }
    for (ring, spoke) in (0..rings).flat_map(|ring| (0..spokes).map(move |spoke| (ring, spoke))) {
        let at = |down: u32, on: u32| (ring + down) * spokes + (spoke + on) % spokes + 1;
        text += &format!("f {} {} {} {}\n", at(0, 0), at(0, 1), at(1, 1), at(1, 0));
    }
    text
}
