//! Meshes and their instances, as they are drawn.

use glam::{Vec3, Vec4};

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
        /// Each copy's indices are higher than the last one's by 2 to this power.
        copy_bits: u32,
        /// Whether all its faces are flat. They then share their corners, which have their own place in
        /// place of a normal, and a face's normal is worked out from how that changes across it.
        faceted: u32,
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
