//! Renders a shell to a PNG with no window: `cargo run --example headless -- peony.png`.

use starshell::glam::{UVec2, Vec3};
use starshell::scene::Shell;
use starshell::{Gpu, Plan, Runner, Scene};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::default();
    scene.add_shells([Shell::new("peony").at(0.0, Vec3::ZERO).with("color", "crimson")])?;
    let plan = Plan::new(scene)?;

    let mut runner = Runner::new(&plan, Some(&Gpu::open(None)?))?;
    let picture = runner.picture(&plan.shot(5.0, UVec2::new(1280, 720)))?;

    let file = std::env::args().nth(1).unwrap_or("peony.png".into());
    picture.save(&file)?;
    println!("{file} shows {} particles", runner.counts()?.live);
    Ok(())
}
