//! From a knot to the segment of its ribbon that ends there. The twin of `shaders/render/ribbon.wgsl`.
//!
//! A segment is all that is within half the ribbon's width of the line between two points. Each pixel
//! belongs to one segment, so a joint has neither a gap nor doubled light. At a gentle bend both are
//! cut along the same line. At a sharp one they overlap, and name their neighbours as *rivals*, of
//! which the nearest takes the pixel.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::appearance::{Appearance, Stage, cells_at, key_at};
use super::float16::encode_float16x4;
use super::streak::clip_streak;
use super::view::homogeneous;
use crate::cpu::common::clock::in_steps;
use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::frame::*;
use crate::layout::look::*;
use crate::layout::sim::*;
use crate::layout::sprite::*;

/// A point of a ribbon.
struct Bead {
    /// The pixel's x and y times w, then w, then the depth.
    seen: Vec4,
    /// In steps.
    age: f32,
    flags: u32,
}

/// One end of a segment, in the picture.
struct End {
    pixel: Vec2,
    half: f32,
    /// From 0 at the ribbon's head to 1 at its tail.
    along: f32,
    color: Vec4,
}

/// The point of this `rank` among `slots`, which start with the particle.
fn bead(
    frame: &FrameUniforms,
    slots: &[Particle],
    look: &Look,
    seen: &Appearance,
    rank: u32,
) -> Bead {
    let knot = &slots[rank.min(look.knots) as usize];
    if rank == 0 {
        return Bead { seen: homogeneous(frame, seen.position), age: 0.0, flags: 0 };
    }
    let age = in_steps(knot.age_at(frame.now)) - frame.lag;
    let flags = if rank > look.knots || age < -1e-3 { UNUSED } else { knot.state };
    Bead { seen: homogeneous(frame, knot.position), age: age.max(0.0), flags }
}

/// The way from `a` to `b` in the picture, or zero if they are too near to tell.
fn bearing(a: Vec4, b: Vec4) -> Vec2 {
    let scale = reciprocal(a.z.abs() + b.z.abs());
    let way = (b.xy() * (a.z * scale) - a.xy() * (b.z * scale)) * scale;
    let squared = way.x * way.x + way.y * way.y;
    if squared > 1e-6 { way * inverse_root(squared) } else { Vec2::ZERO }
}

/// The normal of the line that parts two segments with these bearings, or zero at a sharp bend.
fn mitre(a: Vec2, b: Vec2) -> Vec2 {
    if a.x * b.x + a.y * b.y > 0.7 {
        unit_or((a + b).extend(0.0), Vec3::X).truncate()
    } else {
        Vec2::ZERO
    }
}

/// How far past its end a segment along `axis` reaches, for each pixel of its half width.
fn overhang(axis: Vec2, cut: Vec2) -> f32 {
    if cut == Vec2::ZERO { 1.0 } else { 1.1 * (axis.x * cut.y - axis.y * cut.x).abs() }
}

fn end_at(stage: Stage, look: &Look, seen: &Appearance, point: Vec4, along: f32) -> End {
    let key = key_at(&stage.looks.keys[look.length_key as usize..], along);
    let inverse_w = reciprocal(point.z);
    End {
        pixel: point.xy() * inverse_w,
        half: (seen.size * key.size * (0.5 * stage.frame.scale * inverse_w))
            .min(0.5 * MAX_HALF_SIZE),
        along,
        color: stage.tone(look, seen.color * key.color, seen.opacity * key.opacity, point.w),
    }
}

/// How many segments before and after that of `rank` can share its pixels. Next to a bounce that is
/// all within a few widths, which is `reach` segments.
fn rivals_of(slots: &[Particle], look: &Look, rank: u32, reach: u32, sharp: bool) -> u32 {
    let (mut before, mut after) = if sharp { (2, 2) } else { (0, 0) };
    for other in rank.saturating_sub(reach + 1).max(1)..=(rank + reach).min(look.knots) {
        if slots[other as usize].state & CORNER != 0 {
            before = before.max(if other < rank { 3 * reach + 1 } else { 0 });
            after = after.max(if other >= rank { 3 * reach + 1 } else { 0 });
        }
    }
    before.min(rank - 1) | after.min(look.knots - rank) << 16
}

/// The rectangle round the segment of knot `rank` and its depth, if that shows. `slots` start with
/// its particle.
pub fn project_knot(
    stage: Stage,
    slots: &[Particle],
    rank: u32,
    extension: &mut Extension,
) -> Option<(Sprite, f32)> {
    let (frame, look) = (stage.frame, &stage.looks.looks[slots[0].kind() as usize]);
    let seen = stage.appearance(look, &slots[0]);
    let at = |rank: u32| bead(frame, slots, look, &seen, rank);
    // The first knot is mostly unused, and is then passed over.
    let first = 1 + u32::from(at(1).flags & UNUSED != 0);
    let newer = |rank: u32| if rank <= first { 0 } else { rank - 1 };
    let (ahead, head, tail, behind) =
        (at(newer(newer(rank))), at(newer(rank)), at(rank), at(rank + 1));
    let span = look.ribbon_steps.min(seen.lived);
    let axis = bearing(head.seen, tail.seen);
    if !seen.alive
        || tail.flags & UNUSED != 0
        || head.flags & JUMP != 0
        || head.age >= span
        || axis == Vec2::ZERO
    {
        return None;
    }

    let kept = ((span - head.age) * reciprocal(tail.age - head.age)).min(1.0);
    let last = if kept < 1.0 { head.seen + (tail.seen - head.seen) * kept } else { tail.seen };
    let clipped = clip_streak(frame, head.seen, last, seen.size * frame.scale);
    let ages = Vec2::new(head.age, tail.age.min(span)) * reciprocal(span);
    let start =
        end_at(stage, look, &seen, clipped.head, ages.x + (ages.y - ages.x) * clipped.cuts.x);
    let end = end_at(stage, look, &seen, clipped.tail, ages.y + (ages.x - ages.y) * clipped.cuts.y);
    let starts = rank <= first || ahead.flags & JUMP != 0 || clipped.cuts.x > 0.0;
    let ends = tail.age >= span - 1e-3
        || tail.flags & JUMP != 0
        || behind.flags & UNUSED != 0
        || clipped.cuts.y > 0.0;
    // A glow has round ends, and the other shapes square ones.
    let cap = if look.shape == GLOW { Vec2::ZERO } else { axis };
    let head_cut = if starts { cap } else { mitre(bearing(ahead.seen, head.seen), axis) };
    let tail_cut = if ends { cap } else { mitre(axis, bearing(tail.seen, behind.seen)) };

    let way = end.pixel - start.pixel;
    let length = (way.x * axis.x + way.y * axis.y).abs();
    let half = start.half.max(end.half).max(if look.shape == GLOW { GLOW_RADIUS } else { 0.0 });
    let reach = (1.0 + (4.0 * half * reciprocal(length)).min((MAX_RIVALS / 3 - 1) as f32)) as u32;
    let sharp = (!starts && head_cut == Vec2::ZERO) || (!ends && tail_cut == Vec2::ZERO);
    let past = (half + 0.5) * overhang(axis, head_cut).max(overhang(axis, tail_cut));
    let depth = 0.5 * (clipped.head.w + clipped.tail.w);
    let bright = start.color.max(end.color).cmpgt(Vec4::splat(MIN_FLOAT16)).any()
        && start.half.max(end.half) > 1e-6;
    if !bright || depth <= NEAR || clipped.cuts.x + clipped.cuts.y >= 1.0 {
        return None;
    }
    let flat = |end: bool, flag: u32| if end && look.shape != GLOW { flag } else { 0 };
    *extension = Extension {
        first: (start.pixel, end.pixel).into(),
        second: (head_cut, tail_cut).into(),
        third: Vec4::new(start.half, end.half, start.along, end.along),
        head_color: encode_float16x4(start.color),
        tail_color: encode_float16x4(end.color),
        depths: Vec2::new(clipped.head.w, clipped.tail.w),
        style: cells_at(look, slots[0].id, &seen).0
            | SEGMENT
            | flat(starts, HEAD_END)
            | flat(ends, TAIL_END),
        more: rivals_of(slots, look, rank, reach, sharp),
    };
    let half = 1.002 * Vec2::new(0.5 * length + past, half);
    Some((
        Sprite {
            color: Vec4::ZERO,
            center: 0.5 * (start.pixel + end.pixel),
            half,
            axis,
            shape: EXTENSION,
        },
        depth,
    ))
}
