//! Meshes and their instances, as they are drawn.

use glam::{UVec2, Vec3, Vec4};

crate::layout::shared! {
    constants {
        /// Vertices are put on a grid this fine, which every rasteriser has, so all cover the same samples.
        SUBPIXELS: f32 = 16.0;
        /// A sprite that lies on a solid is drawn over it, if it is within this share of its depth.
        DEPTH_BIAS: f32 = 0.002;
    }

    struct Vertex {
        position: Vec3,
        padding: u32,
        normal: Vec3,
        more_padding: u32,
        color: Vec4,
    }

    /// Where a mesh is among the vertices and the indices.
    struct MeshRow {
        first_vertex: u32,
        vertices: u32,
        first_index: u32,
        indices: u32,
        /// Its indices are repeated for this many instances, since a GPU fills its lanes poorly with small ones.
        copies: u32,
        /// How far it reaches from its origin.
        radius: f32,
        padding: UVec2,
    }

    /// One particle or collider that is drawn as a mesh.
    struct Instance {
        position: Vec3,
        /// `HIDDEN` if it is not drawn.
        mesh: u32,
        turn: Vec4,
        scale: Vec3,
        padding: u32,
        color: Vec4,
    }
}
