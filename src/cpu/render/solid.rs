//! A mesh's vertices in the picture, and its light. The twin of `shaders/render/solid.wgsl`.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::view::homogeneous;
use crate::exact::math::*;
use crate::layout::frame::{FrameUniforms, MAX_STORED};
use crate::layout::solid::*;

#[derive(Clone, Copy)]
pub struct Shaded {
    /// The sample's x and y times w, then w, then the depth.
    pub seen: Vec4,
    /// That sample on the rasteriser's grid, if it is near enough to the picture to be put there.
    pub sample: Option<Vec2>,
    pub normal: Vec3,
    pub color: Vec3,
}

pub fn shade_vertex(
    frame: &FrameUniforms,
    instance: &Instance,
    vertex: &Vertex,
    faceted: bool,
) -> Shaded {
    let Instance { position, turn, scale, color, .. } = *instance;
    let seen = homogeneous(frame, position + quaternion_rotate3(turn, vertex.position * scale));
    let scaled = seen.xy() * frame.samples as f32;
    let on_grid = (scaled * reciprocal(seen.z) * SUBPIXELS + 0.5).floor() * (1.0 / SUBPIXELS);
    let shares = scale * reciprocal(scale.max_element()) + 1e-4;
    Shaded {
        seen: (scaled, seen.zw()).into(),
        sample: (scaled.abs().max_element() < 30_000.0 * seen.z).then_some(on_grid),
        normal: quaternion_rotate3(
            turn,
            vertex.normal * if faceted { shares } else { shares.yzx() * shares.zxy() },
        ),
        color: color.xyz() * vertex.color.xyz(),
    }
}

/// A warm sun, and a cool sky over a dark ground. Both sides of a face are lit.
pub fn light_solid(
    frame: &FrameUniforms,
    normal: Vec3,
    color: Vec3,
    depth: f32,
    front: bool,
) -> Vec4 {
    let normal =
        unit_or(normal, frame.up) * if front { frame.handedness } else { -frame.handedness };
    let sun = Vec3::new(0.85, 0.8, 0.72) * dot3(normal, frame.sun).max(0.0);
    let sky = Vec3::new(0.15, 0.16, 0.2) + Vec3::new(0.07, 0.09, 0.13) * dot3(normal, frame.up);
    (color * (sun + sky)).min(Vec3::splat(MAX_STORED)).extend(1.0)
        * ((frame.fade.x - depth) * frame.fade.y).clamp(0.0, 1.0)
}
