//! The built-in meshes. Each is about one unit wide, round the origin.

use glam::Vec3;

use super::{Corner, Mesh, Triangle, area_vector};
use crate::exact::{circle, random3};

impl Mesh {
    /// The mesh through these triangles, each turned to face away from the origin.
    fn convex(triangles: impl IntoIterator<Item = [Vec3; 3]>, smooth: bool) -> Self {
        let triangle = |[a, b, c]: [Vec3; 3]| {
            let normal = area_vector([a, b, c]).normalize().as_vec3();
            let (positions, flat) =
                if normal.dot(a) < 0.0 { ([a, c, b], -normal) } else { ([a, b, c], normal) };
            let corner = |it: Vec3| Corner {
                normal: if smooth { it.normalize() } else { flat },
                ..Corner::at(it)
            };
            Triangle { corners: positions.map(corner), texture: None }
        };
        Self { triangles: triangles.into_iter().map(triangle).collect(), ..Self::default() }
    }

    pub fn cube() -> Self {
        let face = |index: usize| {
            let [out, x, y] = [0, 1, 2].map(|turn| Vec3::AXES[(index + turn) % 3] / 2.0);
            let out = if index < 3 { out } else { -out };
            [[out - x - y, out + x - y, out + x + y], [out - x - y, out + x + y, out - x + y]]
        };
        Self::convex((0..6).flat_map(face), false)
    }

    /// With 8 times 4^`levels` faces.
    pub fn sphere(levels: u32) -> Self {
        Self::convex(geodesic(levels), true)
    }

    /// A rough stone with 32 faces.
    pub fn rock() -> Self {
        let rough = |corner: Vec3| {
            let seed = (corner * 64.0).round().as_ivec3().dot([1, 131, 17_161].into()) as u32;
            (corner + (random3(seed, 5) - 0.5) * 0.24) * Vec3::new(1.05, 0.75, 0.9)
        };
        Self::convex(geodesic(1).into_iter().map(|it| it.map(rough)), false)
    }

    /// A splinter with four faces, along x.
    pub fn shard() -> Self {
        let [a, b, c, d] =
            [[0.5, 0.0, 0.0], [-0.5, 0.1, -0.02], [-0.3, -0.12, 0.14], [-0.2, -0.07, -0.15]]
                .map(Vec3::from);
        Self::convex([[a, b, c], [a, b, d], [a, c, d], [b, c, d]], false)
    }

    /// A disc that faces +z, in rings that narrow towards its middle. A driver clips a huge triangle
    /// coarsely.
    pub fn disc() -> Self {
        let at = |ring: u8, spoke: u8| {
            let radius = if ring == 0 { 0.0 } else { 0.5 / f32::from(1_u8 << (8 - ring)) };
            (circle(f32::from(spoke % 32) / 32.0) * radius).extend(0.0)
        };
        let cell = |(ring, spoke): (u8, u8)| {
            let [a, b, c, d] = [
                at(ring, spoke),
                at(ring + 1, spoke),
                at(ring + 1, spoke + 1),
                at(ring, spoke + 1),
            ];
            std::iter::once([a, b, c]).chain((ring > 0).then_some([a, c, d]))
        };
        Self::convex(
            (0..8).flat_map(|ring| (0..32).map(move |spoke| (ring, spoke))).flat_map(cell),
            false,
        )
    }
}

/// An octahedron whose faces are quartered `levels` times, on a sphere.
fn geodesic(levels: u32) -> Vec<[Vec3; 3]> {
    let face = |signs: u8| {
        [0, 1, 2].map(|axis| Vec3::AXES[axis] * if signs >> axis & 1 == 0 { 0.5 } else { -0.5 })
    };
    let quarter = |[a, b, c]: [Vec3; 3]| {
        let [ab, bc, ca] = [a + b, b + c, c + a].map(|middle| middle.normalize() / 2.0);
        [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
    };
    (0..levels).fold((0..8).map(face).collect(), |faces: Vec<[Vec3; 3]>, _| {
        faces.into_iter().flat_map(quarter).collect()
    })
}
