//! Starshell's side of the frames.

use starshell::glam::Vec3;
use starshell::image::RgbaImage;
use starshell::wgpu::{TextureFormat, TextureView};
use starshell::{Gpu, Input, Plan, Renderer, Runner};

use crate::frames::*;
use crate::{Result, show};

pub struct Ours {
    runner: Runner,
    drawing: Option<(Gpu, Renderer, TextureView)>,
}

fn particles(work: Work, count: u32) -> String {
    let blend = if work == Work::Alpha { "alpha" } else { "additive" };
    let (life, births) = if work == Work::Churn { (1, "rate") } else { (1000, "count") };
    let squares = format!("sprite = 'square', size = 2, opacity = {OPACITY}, blend = '{blend}'");
    let (mut look, mut count, mut gravity, mut drag) = (squares, count, GRAVITY, DRAG);
    let mut velocity = format!("{{ min = {}, max = {} }}", Vec3::splat(-SPEED), Vec3::splat(SPEED));
    match work {
        Work::Show => return show::scene(count),
        Work::Ribbons => {
            look += &format!(", ribbon = {{ seconds = {} }}", f64::from(SEGMENTS) / 60.0);
            (count, gravity, drag) = (count / SEGMENTS, 0.0, 0.0);
            velocity = format!("[0, -{RIBBON_SPEED}, 0]");
        }
        Work::Cubes => {
            look = format!("sprite = 'cube', size = {}", cubes(count).1);
            count = cubes(count).0;
        }
        _ => {}
    }
    format!(
        "force = [{{ type = 'gravity', acceleration = [0, {gravity}, 0] }}]
        particle.dot = {{ {look}, drag = {drag}, lifetime = {life} }}
        [[emitter]]
        particle = 'dot'
        {births} = {count}
        position = {CENTER}
        shape = {{ type = 'box', size = {BOX} }}
        velocity = {velocity}"
    )
}

impl Ours {
    pub fn new(gpu: Option<&Gpu>, work: Work, count: u32) -> Result<Self> {
        let particles = particles(work, count);
        let plan = Plan::parse(&format!(
            "camera = {{ projection = 'orthographic', position = [0, 0, 500], height = 1080 }}
            render = {{ tonemap = 'none', antialias = false }}
            {particles}"
        ))?;
        let format = TextureFormat::Rgba8UnormSrgb;
        let drawing = gpu.map(|gpu| {
            Renderer::new(gpu, &plan, format)
                .map(|renderer| (gpu.clone(), renderer, gpu.texture("target", SIZE, format)))
        });
        Ok(Self { runner: Runner::new(&plan, gpu)?, drawing: drawing.transpose()? })
    }
}

impl Side for Ours {
    fn frame(&mut self, draw: bool) -> Result<()> {
        let frame = self.runner.plan().shot((self.runner.steps() + 1) as f64 / 60.0, SIZE);
        let Some(((gpu, renderer, target), simulation)) =
            self.drawing.as_mut().zip(self.runner.simulation())
        else {
            self.runner.take(&[Input::default()])?;
            return Ok(draw.then(|| self.runner.picture(&frame)).transpose().map(drop)?);
        };
        gpu.submit(|encoder| {
            simulation.step(encoder, &Input::default());
            if draw {
                renderer.prepare(encoder, simulation, &frame)?;
                gpu.timers.render(encoder, "finish", target, false, |pass| renderer.draw(pass));
            }
            starshell::Result::<()>::Ok(())
        })?;
        Ok(gpu.wait()?)
    }

    fn picture(&mut self) -> Result<RgbaImage> {
        let frame = self.runner.plan().shot(self.runner.steps() as f64 / 60.0, SIZE);
        Ok(self.runner.picture(&frame)?)
    }
}
