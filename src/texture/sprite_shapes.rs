//! The built-in sprite shapes that are drawn into the atlas, from their signed distances.
//!
//! A new shape is a variant of [`SpriteShape`] and an arm of [`paint`]. Both backends sample the
//! result, so no shader changes.

use std::f32::consts::TAU;

use glam::{UVec2, Vec2, Vec3};

use super::bitmap::{Bitmap, premultiplied};
use crate::exact::random::{descend, random};
use crate::scene::SpriteShape;

/// The side at which the shapes are drawn.
const SHAPE_SIDE: u32 = 256;

/// The image of `shape`. It fills the square from -1 to 1, with y up.
pub(super) fn paint(shape: SpriteShape) -> Bitmap {
    let star: Vec<[f32; 2]> = (0..10_u8)
        .map(|corner| {
            Vec2::from_angle((f32::from(corner) / 10.0 + 0.25) * TAU)
                * [0.98, 0.42][usize::from(corner % 2)]
        })
        .map(Into::into)
        .collect();
    let arrow = [
        [0.98, 0.0],
        [0.1, 0.62],
        [0.1, 0.24],
        [-0.9, 0.24],
        [-0.9, -0.24],
        [0.1, -0.24],
        [0.1, -0.62],
    ];
    let ship = [[0.98, 0.0], [-0.7, 0.66], [-0.3, 0.0], [-0.7, -0.66]];
    let texel = 2.0 / SHAPE_SIDE as f32;
    let edge = |depth: f32| (depth / texel + 0.5).clamp(0.0, 1.0);
    Bitmap::from_fn(UVec2::splat(SHAPE_SIDE), |UVec2 { x, y }| {
        let point = Vec2::new((x as f32 + 0.5) * texel - 1.0, 1.0 - (y as f32 + 0.5) * texel);
        let color = match shape {
            SpriteShape::Ring => Vec3::ONE.extend(edge(0.09 - (point.length() - 0.9).abs())),
            SpriteShape::Star => Vec3::ONE.extend(edge(depth_inside(&star, point))),
            SpriteShape::Arrow => Vec3::ONE.extend(edge(depth_inside(&arrow, point))),
            SpriteShape::Ship => {
                Vec3::splat(0.55 + 0.45 * edge(point.y)).extend(edge(depth_inside(&ship, point)))
            }
            SpriteShape::Smoke => {
                let billow: f32 =
                    [2.0, 4.3, 9.1].iter().map(|scale| (noise(point * *scale) - 0.5) / scale).sum();
                let body = (1.0 - point.length_squared()).max(0.0);
                Vec3::ONE.extend((body * body * (0.75 + 2.2 * billow)).clamp(0.0, 1.0))
            }
            SpriteShape::Glow | SpriteShape::Disc | SpriteShape::Ball | SpriteShape::Square => {
                unreachable!("`shade` has a formula for {shape:?}")
            }
            SpriteShape::Cube | SpriteShape::Sphere | SpriteShape::Rock | SpriteShape::Shard => {
                unreachable!("{shape:?} is a mesh")
            }
            SpriteShape::Tile => {
                let dark = ((point.x * 2.0).floor() + (point.y * 2.0).floor()) % 2.0 == 0.0;
                let ground =
                    if dark { Vec3::new(0.02, 0.12, 0.35) } else { Vec3::new(0.05, 0.3, 0.6) };
                let framed = ground.lerp(Vec3::ONE, edge(point.abs().max_element() - 0.94));
                let pointer = edge(0.7 * depth_inside(&arrow, Vec2::new(point.y, point.x) / 0.7));
                framed.lerp(Vec3::new(1.0, 0.55, 0.05), pointer).extend(1.0)
            }
        };
        premultiplied(color)
    })
}

/// How far `point` is inside the polygon through `corners`; negative outside it.
fn depth_inside(corners: &[[f32; 2]], point: Vec2) -> f32 {
    let (mut nearest, mut sign) = (f32::MAX, -1.0);
    for (from, to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (offset, side) = (point - Vec2::from(*from), Vec2::from(*to) - Vec2::from(*from));
        nearest = nearest.min(
            offset.distance(side * (offset.dot(side) / side.length_squared()).clamp(0.0, 1.0)),
        );
        if (from[1] > point.y) != (to[1] > point.y) && offset.x < side.x * offset.y / side.y {
            sign = -sign;
        }
    }
    sign * nearest
}

/// Smooth noise from 0 to 1.
fn noise(point: Vec2) -> f32 {
    let (cell, within) = ((point + 64.0).floor().as_uvec2(), (point + 64.0).fract());
    let share = within * within * (3.0 - 2.0 * within);
    let corner = |x: u32, y: u32| random(descend(cell.x + x, cell.y + y), 0);
    let row = |y: u32| corner(0, y) + (corner(1, y) - corner(0, y)) * share.x;
    row(0) + (row(1) - row(0)) * share.y
}
