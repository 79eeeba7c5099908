//! Which way a sprite or a mesh is turned. The twin of `shaders/render/orientation.wgsl`.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::appearance::Appearance;
use super::view::displaced;
use crate::exact::math::*;
use crate::exact::random::{random_in, random3};
use crate::layout::Particle;
use crate::layout::frame::FrameUniforms;
use crate::layout::look::*;
use crate::layout::sim::*;

/// The seconds at its first rate that give as much turning as `seconds` against its drag.
fn spun(look: &Look, seconds: f32) -> f32 {
    if look.spin_drag * seconds > 1e-3 {
        return (1.0 - power(std::f32::consts::E, -look.spin_drag * seconds))
            * reciprocal(look.spin_drag);
    }
    seconds
}

/// How far it has turned in its own plane.
fn turns_of(frame: &FrameUniforms, look: &Look, id: u32, spun_for: f32) -> f32 {
    random_in(look.rotation, id, FOR_ROTATION)
        + random_in(look.spin, id, FOR_SPIN) * spun_for
        + look.turn * frame.steering
}

/// Its height over its width.
pub fn height_share(look: &Look, id: u32) -> f32 {
    if look.ratio.x > 0.0 { reciprocal(random_in(look.ratio, id, FOR_ASPECT)) } else { look.aspect }
}

/// The x axis of a sprite at the pixel `center`. Turns are anticlockwise, and the picture's y runs down.
pub fn picture_axis(
    frame: &FrameUniforms,
    look: &Look,
    particle: &Particle,
    seconds: f32,
    center: Vec2,
) -> Vec2 {
    let turns = turns_of(frame, look, particle.id, spun(look, seconds));
    let axis = circle(turns.floor() - turns);
    if look.traits & ALONG_VELOCITY == 0 {
        return axis;
    }
    let change = displaced(frame, unit_or(particle.velocity, Vec3::ZERO));
    let way = unit_or((change.xy() - center * change.z).extend(0.0), Vec3::X);
    Vec2::new(way.x * axis.x - way.y * axis.y, way.y * axis.x + way.x * axis.y)
}

/// The quaternion of these `turns` about the unit vector `axis`.
fn about(axis: Vec3, turns: f32) -> Vec4 {
    let half = circle(0.5 * (turns - turns.floor()));
    (axis * half.y).extend(half.x)
}

/// The quaternion that takes x to the way that `velocity` goes, and keeps z level.
fn heading(velocity: Vec3) -> Vec4 {
    let way = unit_or(velocity, Vec3::X);
    let level = unit_or(way.with_y(0.0), Vec3::X);
    // Half an angle is the bisector of its two sides.
    let yaw = unit_or(level + Vec3::X, Vec3::Z);
    let pitch = unit_or(Vec3::new(1.0 + dot3(way, level), way.y, 0.0), Vec3::X);
    quaternion_product(Vec4::new(0.0, -yaw.z, 0.0, yaw.x), Vec4::new(0.0, 0.0, pitch.y, pitch.x))
}

/// The quaternion that turns a mesh, or a sprite that lies in the world.
pub fn orientation_of(
    frame: &FrameUniforms,
    look: &Look,
    particle: &Particle,
    seen: &Appearance,
) -> Vec4 {
    let (id, spun_for) = (particle.id, spun(look, seen.seconds));
    let tumble = look.tumble + look.tumble_width * random3(id, FOR_TUMBLING);
    let turns = look.orientation
        + look.orientation_width * random3(id, FOR_ORIENTATION)
        + tumble * spun_for;
    let mut turn = about(Vec3::Z, turns_of(frame, look, id, spun_for));
    for (axis, turns) in Vec3::AXES.into_iter().zip(turns.to_array()) {
        turn = quaternion_product(about(axis, turns), turn);
    }
    if look.roll != Vec2::ZERO {
        let rolled = seen.position * random_in(look.roll, id, FOR_ROLLING);
        turn = quaternion_product(about(Vec3::X, rolled.z + rolled.y), turn);
        turn = quaternion_product(about(Vec3::Z, -rolled.x), turn);
    }
    if look.traits & ALONG_VELOCITY != 0 {
        turn = quaternion_product(heading(particle.velocity), turn);
    }
    turn
}
