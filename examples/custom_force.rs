//! A force of your own, in WGSL and in Rust, and the test that holds the two together.

use starshell::exact::{Probe, cross3};
use starshell::glam::Vec3;
use starshell::scene::{CustomForce, Force};
use starshell::{Plan, Scene};

/// A magnetic field, which turns particles without changing their speed.
const MAGNET: &str = "
fn force(probe: Probe) -> vec3f {
    return cross3(probe.velocity, probe.parameters);
}";

/// The same operations in the same order give the same bits.
fn magnet(probe: &Probe) -> Vec3 {
    cross3(probe.velocity, probe.parameters)
}

fn plan() -> starshell::Result<Plan> {
    let mut scene = Scene::parse(
        "particle.ion = { lifetime = 4, color = 'cyan' }
        emitter = [{ particle = 'ion', rate = 2000, speed = [2, 4], spread = 60 }]",
    )?;
    let force =
        CustomForce { parameters: Vec3::Y * 2.0, twin: Some(magnet), ..CustomForce::new(MAGNET) };
    scene.force.push(Force::Custom(force));
    Plan::new(scene)
}

fn main() -> starshell::Result<()> {
    let comparison = starshell::assert_parity(&plan()?, 3.0);
    println!("{} particles agree to the bit for {} steps", comparison.particles, comparison.steps);
    Ok(())
}

#[test]
fn the_magnet_is_the_same_on_both_backends() {
    starshell::assert_parity(&plan().unwrap(), 3.0);
}
