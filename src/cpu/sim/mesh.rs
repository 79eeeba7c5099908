//! Distances and sweeps against the triangles of a mesh. The twin of `shaders/sim/mesh.wgsl`.
//!
//! A triangle is solid from both sides, and a particle stops a skin short of its plane. Its edges
//! are moved out by a part of the skin that outweighs rounding, so neighbours overlap and no path
//! slips between them. A ball also hits the cylinders round its edges and the spheres round its
//! corners. The tree of boxes is walked in the order in which it is stored, with no stack.

use glam::Vec3;

use super::colliders::*;
use super::state::World;
use crate::exact::math::*;
use crate::layout::sim::*;

fn normal_of(face: &Face) -> Vec3 {
    Vec3::new(face.a.w, face.b.w, face.c.w)
}

/// How far `offset` is outside the widened `edge`, times the edge's length.
fn outside_edge(edge: Vec3, normal: Vec3, offset: Vec3, skin: f32) -> f32 {
    dot3(offset, cross3(edge, normal)) - 0.15 * skin * sum_abs(edge)
}

fn nearer(a: Hit, b: Hit) -> Hit {
    if b.amount < a.amount { b } else { a }
}

fn nearest_on_face(face: &Face, point: Vec3, radius: f32, skin: f32) -> Hit {
    let normal = normal_of(face);
    let (mut inside, mut rim) = (true, Hit { normal, amount: HUGE, on_edge: false });
    for (corner, edge) in edges_of(face) {
        let offset = point - corner;
        inside &= outside_edge(edge, normal, offset, skin) <= 0.0;
        if radius > skin {
            let along = (dot3(offset, edge) * reciprocal(dot3(edge, edge))).clamp(0.0, 1.0);
            let away = offset - edge * along;
            let amount = length3(away) - (radius + skin);
            rim = nearer(rim, Hit { normal: unit_or(away, normal), amount, on_edge: false });
        }
    }
    let height = dot3(point - face.a.truncate(), normal);
    let normal = if height < -TINY { -normal } else { normal };
    if inside {
        Hit { normal, amount: height.abs() - (radius + skin), on_edge: false }
    } else {
        rim
    }
}

/// `near`, turned and lengthened so that a push out of it is not into the face `opposite`. In a narrow
/// wedge that leads along both faces to where there is room.
fn clear_of(near: Hit, opposite: Hit, skin: f32) -> Hit {
    let push = near.normal * -near.amount;
    let (left, cosine) =
        (opposite.amount + dot3(push, opposite.normal), dot3(near.normal, opposite.normal));
    if near.amount >= -0.5 * skin || left >= 0.0 || cosine >= -0.5 {
        return near;
    }
    let way = push + push_along(opposite.normal, -left, near.normal);
    Hit { normal: unit_or(way, near.normal), amount: -length3(way), on_edge: false }
}

/// The sweep against the flat part of `face`.
fn sweep_flat(face: &Face, point: Vec3, chord: Vec3, radius: f32, skin: f32, slack: f32) -> Hit {
    let front = normal_of(face);
    let signed = dot3(point - face.a.truncate(), front);
    let (normal, height) = (if signed < -TINY { -front } else { front }, signed.abs());
    let approach = -dot3(chord, normal);
    // No slack may ever add up to a crossing.
    let allowed = if height - approach > 0.5 * radius + 0.25 * skin { slack } else { TINY };
    let plane =
        reach_plane(normal, gap_beyond_skin(height - (radius + skin), skin), chord, allowed);
    if plane.amount == MISS {
        return plane;
    }
    // The part of the ray that is near the plane, and within all three edges.
    let slowness = reciprocal(approach);
    let mut enter = ((height - (radius + 0.25 * skin)) * slowness).max(0.0);
    let mut exit = (height + 0.25 * skin) * slowness;
    for (corner, edge) in edges_of(face) {
        let outside = outside_edge(edge, front, point - corner, skin);
        let outwards = dot3(chord, cross3(edge, front));
        let share = outside * reciprocal(outwards.abs().max(TINY));
        if outwards > TINY {
            exit = exit.min(-share);
        } else {
            enter = enter.max(share);
        }
    }
    let from_the_side = height - approach * enter.min(exit) < radius - 0.5 * skin;
    let amount = if from_the_side { enter } else { plane.amount };
    Hit { amount: if enter <= exit && amount <= 1.0 { amount } else { MISS }, ..plane }
}

/// The sweep of a ball that is `offset` from a point.
fn sweep_round(offset: Vec3, chord: Vec3, radius: f32, skin: f32, slack: f32) -> Hit {
    let (towards, inverse) = (-dot3(offset, chord), reciprocal(dot3(chord, chord)));
    let passing = (towards * inverse).min(HUGE);
    let closest = offset + chord * passing.max(0.0);
    let (squared, touch, margin) = (dot3(closest, closest), radius + 0.25 * skin, radius + skin);
    if towards <= TINY || squared >= touch * touch {
        return Hit { normal: Vec3::ZERO, amount: MISS, on_edge: false };
    }
    // Never quite zero, so that a face which hides this edge comes first.
    let amount = (passing - root((margin * margin - squared) * inverse)).max(TINY);
    let normal = unit_or(offset + chord * amount.min(1.0), Vec3::Y);
    let hits = amount <= 1.0 && -dot3(chord, normal) * (1.0 - amount) > slack;
    Hit { normal, amount: if hits { amount } else { MISS }, on_edge: false }
}

fn sweep_face(face: &Face, point: Vec3, chord: Vec3, radius: f32, skin: f32, slack: f32) -> Hit {
    let mut first = sweep_flat(face, point, chord, radius, skin, slack);
    if radius > skin {
        for (corner, edge) in edges_of(face) {
            let (offset, axis) = (point - corner, unit_or(edge, Vec3::X));
            let (along, onward) = (dot3(offset, axis), dot3(chord, axis));
            let side =
                sweep_round(offset - axis * along, chord - axis * onward, radius, skin, slack);
            let reached = along + onward * side.amount;
            if reached >= 0.0 && reached <= dot3(edge, axis) {
                first = nearer(first, side);
            }
            first = nearer(first, sweep_round(offset, chord, radius, skin, slack));
        }
    }
    first
}

impl World<'_> {
    /// The first leaf from node `first` up to `end` that is within `margin` of the ray, up to the
    /// share `most` of it; or else `end`.
    #[inline]
    fn next_leaf(
        self,
        [first, end]: [u32; 2],
        point: Vec3,
        slowness: Vec3,
        margin: f32,
        most: f32,
    ) -> u32 {
        let mut index = first;
        while index < end {
            let node = &self.tables.nodes[index as usize];
            let low = (node.low - margin - point) * slowness;
            let high = (node.high + margin - point) * slowness;
            let reached =
                low.min(high).max_element().max(0.0) <= low.max(high).min_element().min(most);
            if reached && node.face != NONE {
                break;
            }
            index = if reached { index + 1 } else { node.skip };
        }
        index
    }

    /// As [`nearest`], for a `point` that is measured from the collider. A gap of more than a few
    /// skins is `HUGE`.
    pub fn nearest_on_mesh(self, top: u32, point: Vec3, radius: f32, skin: f32) -> Hit {
        let mut near = Hit { normal: Vec3::Y, amount: HUGE, on_edge: false };
        let mut opposite = near;
        let (mut index, end) = (top, self.tables.nodes[top as usize].skip);
        loop {
            index =
                self.next_leaf([index, end], point, Vec3::splat(HUGE), radius + 4.0 * skin, 1.0);
            if index >= end {
                return clear_of(near, opposite, skin);
            }
            let hit = nearest_on_face(self.face_of(index), point, radius, skin);
            if dot3(hit.normal, near.normal) < -0.5 {
                opposite = if hit.amount < near.amount { near } else { nearer(opposite, hit) };
            }
            near = nearer(near, hit);
            index += 1;
        }
    }

    /// As [`sweep`], for such a point.
    pub fn sweep_mesh(
        self,
        top: u32,
        point: Vec3,
        chord: Vec3,
        radius: f32,
        skin: f32,
        slack: f32,
    ) -> Hit {
        let mut first = Hit { normal: Vec3::ZERO, amount: MISS, on_edge: false };
        let slowness = signs(chord) * chord.abs().max(Vec3::splat(TINY)).map(reciprocal);
        let (mut index, end) = (top, self.tables.nodes[top as usize].skip);
        loop {
            index = self.next_leaf(
                [index, end],
                point,
                slowness,
                radius + 2.0 * skin,
                first.amount.min(1.0),
            );
            if index >= end {
                return first;
            }
            first =
                nearer(first, sweep_face(self.face_of(index), point, chord, radius, skin, slack));
            index += 1;
        }
    }

    // Only on the CPU.

    fn face_of(&self, leaf: u32) -> &Face {
        &self.tables.faces[self.tables.nodes[leaf as usize].face as usize]
    }
}

/// Each corner of `face`, and the way to the next.
fn edges_of(face: &Face) -> [(Vec3, Vec3); 3] {
    let [a, b, c] = [face.a, face.b, face.c].map(|corner| corner.truncate());
    [(a, b - a), (b, c - b), (c, a - c)]
}
