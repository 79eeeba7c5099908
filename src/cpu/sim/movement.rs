//! What a move is given and what it yields. The twin of `shaders/sim/movement.wgsl`.

use glam::Vec3;

use crate::exact::math::unit_or;
use crate::layout::Particle;
use crate::layout::sim::*;

/// A stretch of time over which the forces are held constant.
#[derive(Clone, Copy)]
pub struct Flight {
    /// The random velocity that carries the particle.
    pub drift: Vec3,
    pub seconds: f32,
    /// The length of a whole step or substep, which a newborn's flight is a part of.
    pub dt: f32,
    /// Seconds from the middle of the step to its own middle, which is when wells are sampled.
    pub late: f32,
    /// Seconds from its start to the end of the step.
    pub ahead: f32,
    pub skin: f32,
    /// It stops short at the first surface, and leaves the contact to the next step.
    pub defer_contact: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Alive,
    /// On a collider or in a well.
    Died,
    /// Wholly outside the bounds.
    Outside,
}

/// The first hit of a movement, with the velocity after it.
#[derive(Clone, Copy, Default)]
pub struct Contact {
    pub position: Vec3,
    pub velocity: Vec3,
    pub normal: Vec3,
    pub seconds: f32,
}

pub struct Movement {
    pub position: Vec3,
    pub velocity: Vec3,
    pub state: u32,
    pub ending: Ending,
    /// How long it lasted.
    pub seconds: f32,
    pub contact: Option<Contact>,
    /// Whether it has come in at the other side of the bounds.
    pub wrapped: bool,
}

pub fn start_movement(particle: &Particle, seconds: f32) -> Movement {
    let &Particle { position, velocity, state, .. } = particle;
    Movement {
        position,
        velocity,
        state,
        ending: Ending::Alive,
        seconds,
        contact: None,
        wrapped: false,
    }
}

/// The `velocity` that `original` has come to, or if that is rest, the crawl that keeps its heading.
#[inline(always)]
pub fn headed(original: &Particle, kind: &Kind, velocity: Vec3) -> Vec3 {
    if kind.flags & KEEPS_HEADING != 0 && velocity.abs().cmplt(Vec3::splat(AT_REST)).all() {
        return unit_or(original.velocity, Vec3::ZERO) * CRAWL;
    }
    velocity
}

/// `original` at the end of `movement`, with tiny values snapped to zero and a blow-up caught.
#[inline(always)]
pub fn apply_movement(original: &Particle, movement: &Movement) -> Particle {
    let sound = |v: Vec3| v.abs().cmple(Vec3::splat(HUGE)).all();
    if !(sound(movement.position) && sound(movement.velocity)) {
        let state = movement.state & !STUCK | LOST;
        return Particle { position: Vec3::ZERO, velocity: Vec3::ZERO, state, ..*original };
    }
    Particle {
        position: snapped(movement.position),
        velocity: snapped(movement.velocity),
        state: movement.state,
        ..*original
    }
}
