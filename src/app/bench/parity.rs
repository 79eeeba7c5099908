//! Whether an adapter gives the CPU's bits, on one scene that uses much of the simulation.

use glam::UVec2;
use web_time::Instant;

use super::report::Parity;
use crate::{Gpu, Input, Pair, Plan, Result};

/// Within `MIN_STEPS`, particles are emitted, spawned, pulled, stirred and bounced, and die.
const SCENE: &str = "
    force = [
        { type = 'gravity', acceleration = [0, -9.81, 0] },
        { type = 'wind', velocity = [2, 0, 1] },
        { type = 'well', position = [1, 2, 0], strength = 10, softening = 0.5 },
        { type = 'turbulence', strength = 5 },
    ]
    collider = [
        { type = 'plane', bounce = 0.5, sliding_friction = 0.2 },
        { type = 'sphere', position = [-1, 1, 0], radius = 0.5 },
    ]
    [particle.star]
    lifetime = [0.1, 1]
    quadratic_drag = 0.05
    color = 'random'
    spawn = [{ particle = 'spark', rate = 20, speed = 1 }, { particle = 'smoke', count = 2 }]
    [particle.spark]
    lifetime = [0.1, 0.6]
    drag = 3
    color = 'inherit'
    [particle.smoke]
    lifetime = 1
    drag = 1
    blend = 'alpha'
    [[emitter]]
    particle = 'star'
    count = 2000
    rate = 10000
    position = [0, 1, 0]
    shape = { type = 'sphere', radius = 0.4 }
    speed = [2, 12]";
const MIN_STEPS: u64 = 20;
const MAX_STEPS: u64 = 600;

/// Compares every particle after every step for about `seconds`, and then the drawing order.
pub(super) async fn check(gpu: &Gpu, seconds: f64) -> Result<Parity> {
    let (start, plan) = (Instant::now(), Plan::parse(SCENE)?);
    let (mut pair, mut particles) = (Pair::new(gpu, &plan)?, 0);
    let mut difference = None;
    for step in 1..=MAX_STEPS {
        pair.step(&Input::default());
        particles = particles.max(pair.on_cpu.counts().live);
        difference = pair.read_difference().arrival(gpu).await?;
        if difference.is_some() || step >= MIN_STEPS && start.elapsed().as_secs_f64() > seconds {
            break;
        }
    }
    let steps = pair.on_cpu.steps();
    let frame = plan.shot(steps as f64 / plan.scene().step_rate, UVec2::new(640, 360));
    if difference.is_none()
        && let Some(order) = pair.read_order(&frame)?
    {
        difference = pair.order_difference(&frame, &order.arrival(gpu).await?);
    }
    Ok(Parity { steps, particles, first_difference: difference })
}
