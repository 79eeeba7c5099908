//! Distances and sweeps against a plane, a sphere or a box. The twin of
//! `shaders/sim/colliders.wgsl`.
//!
//! A particle stops one *skin* short of a surface, so that rounding never leaves it inside. Within
//! half a skin of that it is touching. All flat surfaces share one skin, and a path must dip to a
//! quarter of it to hit a box, so a particle that slides on one box passes over the edge of the next.

use glam::{Vec3, Vec3Swizzles};

use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::sim::{BOX, Collider, HUGE, SKIN, SPHERE, TINY, TURNED};

/// The `amount` of a sweep that hits nothing.
pub const MISS: f32 = 2.0;

/// A surface's normal, with the gap to it or the share of a sweep that reaches it.
#[derive(Clone, Copy)]
pub struct Hit {
    pub normal: Vec3,
    pub amount: f32,
    /// It is a box's rounded edge or corner. A sweep then gives only a share that is safe to go.
    pub on_edge: bool,
}

pub fn sum_abs(v: Vec3) -> f32 {
    v.x.abs() + v.y.abs() + v.z.abs()
}

/// The skin for a move of `seconds`, which outweighs the rounding of any point on the way.
pub fn skin_for(particle: &Particle, seconds: f32) -> f32 {
    // The limit keeps the skin of a particle that is blowing up thinner than the gaps between walls.
    let travel = (2.0 * seconds * sum_abs(particle.velocity)).min(1000.0);
    (sum_abs(particle.position) + travel + 0.5) * SKIN
}

pub fn signs(v: Vec3) -> Vec3 {
    v.map(|part| if part < -TINY { -1.0 } else { 1.0 })
}

/// The largest of `amounts`, and the `side` of its axis.
fn largest_axis(amounts: Vec3, side: Vec3) -> Hit {
    let mut hit = Hit { normal: Vec3::new(0.0, side.y, 0.0), amount: amounts.y, on_edge: false };
    if amounts.x > hit.amount {
        (hit.normal, hit.amount) = (Vec3::new(side.x, 0.0, 0.0), amounts.x);
    }
    if amounts.z > hit.amount {
        (hit.normal, hit.amount) = (Vec3::new(0.0, 0.0, side.z), amounts.z);
    }
    hit
}

/// Along each axis, how far `point` is past the nearer face.
fn outside_box(collider: &Collider, point: Vec3) -> Vec3 {
    (collider.low - point).max(point - collider.high)
}

/// Along each axis, the sign of that face's normal.
fn side_of_box(collider: &Collider, point: Vec3) -> Vec3 {
    Vec3::select((collider.low - point).cmpgt(point - collider.high), Vec3::NEG_ONE, Vec3::ONE)
}

/// Whether a point that is this far `outside` a box is nearest to an edge or a corner.
fn faces_edge(outside: Vec3, skin: f32) -> bool {
    outside.min(outside.yzx()).max_element() > 0.5 * skin
}

/// `vector` in the axes of a turned box.
fn unturned(collider: &Collider, vector: Vec3) -> Vec3 {
    quaternion_rotate3(collider.turn.with_w(-collider.turn.w), vector)
}

/// The gap from a particle of `radius` at `point` to the skin of `collider`; negative inside it.
#[inline]
pub fn nearest(collider: &Collider, point: Vec3, radius: f32, skin: f32) -> Hit {
    let turned = collider.flags & TURNED != 0;
    let point = if turned { unturned(collider, point - collider.position) } else { point };
    let hit = nearest_upright(collider, point, radius, skin);
    if turned { Hit { normal: quaternion_rotate3(collider.turn, hit.normal), ..hit } } else { hit }
}

/// The same in the collider's own axes.
#[inline]
fn nearest_upright(collider: &Collider, point: Vec3, radius: f32, skin: f32) -> Hit {
    let margin = radius + skin;
    match collider.variant {
        SPHERE => {
            let offset = point - collider.position;
            let amount = length3(offset) - (collider.extent.x + margin);
            Hit { normal: unit_or(offset, Vec3::Y), amount, on_edge: false }
        }
        BOX => {
            let (outside, side) = (outside_box(collider, point), side_of_box(collider, point));
            if radius > 0.0 && faces_edge(outside, skin) {
                let offset = outside.max(Vec3::ZERO) * side;
                let amount = length3(offset) - margin;
                return Hit { normal: unit_or(offset, side), amount, on_edge: true };
            }
            largest_axis(outside - margin, side)
        }
        _ => {
            let amount = dot3(point - collider.low, collider.extent) - margin;
            Hit { normal: collider.extent, amount, on_edge: false }
        }
    }
}

/// The move that gains `depth` along `normal`, and does not undo the push along `last_normal`.
pub fn push_along(normal: Vec3, depth: f32, last_normal: Vec3) -> Vec3 {
    let cosine = dot3(normal, last_normal).min(0.0);
    (normal - last_normal * cosine) * (depth * reciprocal((1.0 - cosine * cosine).max(1e-6)))
}

/// `amount`, or zero if that is touching.
pub fn gap_beyond_skin(amount: f32, skin: f32) -> f32 {
    if amount < 0.5 * skin { 0.0 } else { amount }
}

/// The share of `chord` that closes the `gap` to a plane. Up to `slack` more than the gap is a miss.
pub fn reach_plane(normal: Vec3, gap: f32, chord: Vec3, slack: f32) -> Hit {
    let approach = -dot3(chord, normal);
    let amount = if approach <= gap + slack { MISS } else { (gap * reciprocal(approach)).min(1.0) };
    Hit { normal, amount, on_edge: false }
}

fn sweep_sphere(collider: &Collider, point: Vec3, chord: Vec3, gap: f32, margin: f32) -> Hit {
    let offset = point - collider.position;
    let towards = -dot3(offset, chord);
    let clearance = gap * (gap + 2.0 * (collider.extent.x + margin));
    let discriminant = towards * towards - dot3(chord, chord) * clearance;
    let share = clearance * reciprocal(towards + root(discriminant));
    let amount = if discriminant >= 0.0 && share <= 1.0 { share } else { MISS };
    Hit { normal: unit_or(offset + chord * share, Vec3::Y), amount, on_edge: false }
}

/// Where the endless ray along `chord` enters the box grown by `margin`, or `HUGE` if it does not.
fn enter_box(collider: &Collider, point: Vec3, chord: Vec3, margin: f32) -> Hit {
    let (side, outside) = (side_of_box(collider, point), outside_box(collider, point) - margin);
    let inwards = (-side * chord).cmpgt(Vec3::splat(TINY));
    let slowness = chord.abs().max(Vec3::splat(TINY)).map(reciprocal);
    let never = outside.map(|part| if part > 0.0 { HUGE } else { -1.0 });
    let entries = Vec3::select(inwards, (outside * slowness).min(Vec3::splat(HUGE)), never);
    let entry = largest_axis(entries, side);
    let through = outside + (collider.high - collider.low + 2.0 * margin);
    let exits = Vec3::select(inwards, through, -outside) * slowness;
    Hit { amount: if entry.amount <= exits.min_element() { entry.amount } else { HUGE }, ..entry }
}

/// How far along `chord` a particle of `radius` gets from `point` before it hits `collider`.
#[inline]
pub fn sweep(
    collider: &Collider,
    point: Vec3,
    chord: Vec3,
    radius: f32,
    skin: f32,
    slack: f32,
) -> Hit {
    let turned = collider.flags & TURNED != 0;
    let (point, chord) = match turned {
        true => (unturned(collider, point - collider.position), unturned(collider, chord)),
        false => (point, chord),
    };
    let hit = sweep_upright(collider, point, chord, radius, skin, slack);
    if turned { Hit { normal: quaternion_rotate3(collider.turn, hit.normal), ..hit } } else { hit }
}

/// The same in the collider's own axes.
#[inline]
fn sweep_upright(
    collider: &Collider,
    point: Vec3,
    chord: Vec3,
    radius: f32,
    skin: f32,
    slack: f32,
) -> Hit {
    let near = nearest_upright(collider, point, radius, skin);
    let gap = gap_beyond_skin(near.amount, skin);
    // A convex solid lies wholly behind the plane that touches it.
    let tangent = reach_plane(near.normal, gap, chord, slack);
    match collider.variant {
        _ if tangent.amount == MISS => tangent,
        SPHERE if gap > 0.0 => sweep_sphere(collider, point, chord, gap, radius + skin),
        BOX => {
            let entry = enter_box(collider, point, chord, radius + 0.25 * skin);
            if entry.amount == HUGE {
                return Hit { amount: MISS, ..tangent };
            }
            let at_entry = outside_box(collider, point + chord * entry.amount);
            let on_edge = radius > 0.0 && faces_edge(at_entry, skin);
            if entry.amount > 0.0 && !on_edge {
                let height =
                    dot3(outside_box(collider, point), entry.normal.abs()) - (radius + skin);
                return reach_plane(entry.normal, gap_beyond_skin(height, skin), chord, slack);
            }
            // Never quite zero, so that a face which hides this edge comes first.
            Hit { normal: near.normal, amount: tangent.amount.max(TINY), on_edge: true }
        }
        _ => tangent,
    }
}

/// How far it is from `point`, along an `axis` of the world, to the far side of a sphere or a box
/// grown by `margin`. Zero if it is not in the way.
pub fn exit_distance(collider: &Collider, point: Vec3, axis: Vec3, margin: f32) -> f32 {
    if collider.variant == SPHERE {
        let offset = collider.position - point;
        let along = dot3(offset, axis);
        let (across, radius) = (offset - axis * along, collider.extent.x + margin);
        let squared = radius * radius - dot3(across, across);
        return if squared > 0.0 { (along + root(squared)).max(0.0) } else { 0.0 };
    }
    if collider.flags & TURNED != 0 {
        let (point, axis) =
            (unturned(collider, point - collider.position), unturned(collider, axis));
        let slowness = axis.abs().max(Vec3::splat(TINY)).map(reciprocal);
        let (ahead, half) = (-signs(axis) * point, collider.extent + margin);
        let exit = ((ahead + half) * slowness).min_element();
        return if ((ahead - half) * slowness).max_element() < exit { exit.max(0.0) } else { 0.0 };
    }
    let beside = outside_box(collider, point).cmpge(Vec3::splat(margin)) & axis.cmpeq(Vec3::ZERO);
    let far = dot3(collider.low - point, axis).max(dot3(collider.high - point, axis));
    if beside.any() { 0.0 } else { (far + margin).max(0.0) }
}
