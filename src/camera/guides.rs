//! Guides as thin sprites, which take their place among the particles by depth.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};

use crate::exact::quaternion_rotate3;
use crate::layout::frame::{FrameUniforms, MAX_HALF_SIZE, NEAR, depth_key};
use crate::layout::look::SQUARE;
use crate::layout::sim::{BOX, MESH, PLANE, Volume, WELL};
use crate::layout::sprite::Sprite;
use crate::plan::{Plan, Tables};
use crate::scene::Guide;

/// A line is cut into this many sprites, so that each has about one depth.
const PIECES: u16 = 12;
const GREY: Vec4 = Vec4::new(0.2, 0.24, 0.32, 0.7);

/// A piece of a guide, and its depth key.
pub(crate) type Stroke = (Sprite, u32);

struct Pen<'a> {
    frame: &'a FrameUniforms,
    sprites: Vec<Stroke>,
}

impl Pen<'_> {
    fn stroke(&mut self, from: Vec2, to: Vec2, depth: f32, color: Vec4) {
        let half = Vec2::new(from.distance(to) / 2.0, (self.frame.size.y / 1400.0).max(0.5));
        let seen =
            from.max(to).cmpgt(Vec2::ZERO).all() && from.min(to).cmplt(self.frame.size).all();
        if seen && half.x < MAX_HALF_SIZE && self.sprites.len() < Plan::MAX_GUIDES as usize {
            let color = (color.truncate() * color.w).extend(color.w);
            let (center, axis) = (from.midpoint(to), (to - from).normalize_or(Vec2::X));
            self.sprites
                .push((Sprite { color, center, half, axis, shape: SQUARE }, depth_key(depth)));
        }
    }

    /// Draws the curve that `point` traces from 0 to 1.
    fn trace(&mut self, pieces: u16, color: Vec4, point: impl Fn(f32) -> Vec3) {
        let FrameUniforms { x_row, y_row, w_row, depth_row, .. } = *self.frame;
        let seen = |piece: u16| {
            let point = point(f32::from(piece) / f32::from(pieces)).extend(1.0);
            (Vec2::new(x_row.dot(point), y_row.dot(point)) / w_row.dot(point), depth_row.dot(point))
        };
        for piece in 0..pieces {
            let ((from, near), (to, far)) = (seen(piece), seen(piece + 1));
            if near.min(far) > NEAR {
                self.stroke(from, to, near.max(far), color);
            }
        }
    }

    fn line(&mut self, from: Vec3, to: Vec3, color: Vec4) {
        self.trace(PIECES, color, |share| from.lerp(to, share));
    }

    fn circle(&mut self, center: Vec3, normal: Vec3, radius: f32, color: Vec4) {
        let (x, y) = normal.any_orthonormal_pair();
        self.trace(4 * PIECES, color, |turns| {
            center + (x * (turns * TAU).cos() + y * (turns * TAU).sin()) * radius
        });
    }

    fn edges(&mut self, corner: impl Fn(Vec3) -> Vec3) {
        for (axis, [a, b]) in (0..3).flat_map(|axis| {
            [[1.0, 1.0], [1.0, -1.0], [-1.0, 1.0], [-1.0, -1.0]].map(|sides| (axis, sides))
        }) {
            let across = Vec3::AXES[(axis + 1) % 3] * a + Vec3::AXES[(axis + 2) % 3] * b;
            self.line(corner(across - Vec3::AXES[axis]), corner(across + Vec3::AXES[axis]), GREY);
        }
    }
}

impl Plan {
    pub(crate) fn guides(&self, frame: &FrameUniforms, tables: &Tables, time: f64) -> Vec<Stroke> {
        let mut pen = Pen { frame, sprites: Vec::new() };
        let scene = self.scene();
        let reach = || {
            let viewpoint = self.viewpoint(0.0, 16.0 / 9.0);
            viewpoint.half_height(viewpoint.distance())
        };
        for guide in &scene.render.guides {
            match guide {
                Guide::Axes => {
                    for axis in Vec3::AXES {
                        pen.line(Vec3::ZERO, axis * reach() / 2.0, (axis * 0.8 + 0.08).extend(0.9));
                    }
                }
                Guide::VanishingPoint => {
                    for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
                        pen.stroke(
                            corner * frame.size,
                            frame.size / 2.0,
                            f32::MAX,
                            GREY.with_w(0.35),
                        );
                    }
                }
                Guide::Bounds => {
                    let volume: Option<Volume> =
                        scene.bounds.as_ref().map(|bounds| self.volume(bounds, time));
                    volume.iter().for_each(|volume| pen.edges(|side| volume.corner(side)));
                }
                Guide::Colliders => {
                    for solid in tables.colliders.iter().take(scene.collider.len()) {
                        match solid.variant {
                            BOX => pen.edges(|side| {
                                solid.position + quaternion_rotate3(solid.turn, side * solid.extent)
                            }),
                            MESH => pen.edges(|side| {
                                solid.position + solid.low + (side + 1.0) * solid.extent
                            }),
                            PLANE => (1..=6_u8).for_each(|ring| {
                                pen.circle(
                                    solid.position,
                                    solid.extent,
                                    reach() * f32::from(ring) / 4.0,
                                    GREY.with_w(0.4),
                                );
                            }),
                            _ => Vec3::AXES.iter().for_each(|axis| {
                                pen.circle(solid.position, *axis, solid.extent.x, GREY)
                            }),
                        }
                    }
                }
                Guide::Solids => {}
                Guide::Wells => {
                    for well in tables.forces.iter().filter(|force| force.variant == WELL) {
                        let facing = frame.depth_row.truncate().normalize();
                        let radius = well.reach.max(reach() / 40.0);
                        pen.circle(well.position, facing, radius, Vec4::new(0.9, 0.8, 0.5, 0.9));
                    }
                }
            }
        }
        pen.sprites
    }
}
