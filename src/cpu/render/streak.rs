//! Clips a streak to colliders and to the space round the picture. The twin of `shaders/render/streak.wgsl`.
//!
//! An end that nears the plane of the eye runs off to infinity in the picture, and would take all
//! the light with it. So only the part within half a picture of the edges is drawn, with the light
//! of the time that the particle spent there.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::cpu::sim::colliders::{skin_for, sweep};
use crate::exact::math::reciprocal;
use crate::layout::Particle;
use crate::layout::frame::{FrameUniforms, STREAK_NEAR};
use crate::layout::look::GLOW_RADIUS;
use crate::layout::sim::{COLLIDER_LIST, MESH};
use crate::plan::Tables;

/// Each end is a pixel's x and y times w, then w, then the depth. All are linear along the streak.
pub struct Streak {
    pub head: Vec4,
    pub tail: Vec4,
    /// The shares of the whole streak that have been cut from its head and from its tail.
    pub cuts: Vec2,
}

/// The part of `way`, from `head`, before any collider of `particle` but a mesh. After a bounce its velocity
/// points back into the wall, where it never was.
pub fn open_way(tables: &Tables, particle: &Particle, head: Vec3, way: Vec3) -> Vec3 {
    if tables.colliders.is_empty() {
        return way;
    }
    let (skin, mut share) = (skin_for(particle, 0.0), 1.0_f32);
    let kind = &tables.kinds[particle.kind() as usize];
    for &row in tables.rows(kind, COLLIDER_LIST, COLLIDER_LIST + 1) {
        let collider = &tables.colliders[row as usize];
        if collider.variant != MESH {
            share = share.min(sweep(collider, head, way, 0.0, skin, 4.0 * skin).amount);
        }
    }
    way * share
}

/// How far `point` is inside each of the four sides. `radius` is in pixels where w is one.
fn side_margins(frame: &FrameUniforms, point: Vec4, radius: f32) -> Vec4 {
    let offset = point.xy() - 0.5 * frame.size * point.z;
    let reach = (frame.size + GLOW_RADIUS) * point.z + radius;
    Vec4::from((reach - offset, reach + offset))
}

/// The share that a plane cuts from the end that is `margin` inside it.
fn cut_off(margin: f32, other: f32) -> f32 {
    if margin >= 0.0 {
        return 0.0;
    }
    if other < 0.0 { 1.0 } else { -margin * reciprocal(other - margin) }
}

fn share_outside(margins: Vec4, others: Vec4) -> f32 {
    let across = cut_off(margins.x, others.x).max(cut_off(margins.z, others.z));
    across.max(cut_off(margins.y, others.y).max(cut_off(margins.w, others.w)))
}

pub fn clip_streak(frame: &FrameUniforms, head: Vec4, tail: Vec4, radius: f32) -> Streak {
    let near = STREAK_NEAR * head.w.max(tail.w);
    let (at_head, at_tail) = (side_margins(frame, head, radius), side_margins(frame, tail, radius));
    if head.w.min(tail.w) >= near && at_head.min(at_tail).cmpge(Vec4::ZERO).all() {
        return Streak { head, tail, cuts: Vec2::ZERO };
    }
    let front = share_outside(at_head, at_tail).max(cut_off(head.w - near, tail.w - near));
    let back = share_outside(at_tail, at_head).max(cut_off(tail.w - near, head.w - near));
    Streak {
        head: head + (tail - head) * front,
        tail: tail + (head - tail) * back,
        cuts: Vec2::new(front, back),
    }
}
