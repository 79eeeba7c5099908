//! The meshes that are drawn, as vertices and indices.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use crate::Result;
use crate::layout::solid::{MeshRow, Vertex};
use crate::scene::mesh::{Mesh, Triangle};
use crate::scene::{
    Assets, Guide, MeshFile, Scene, SceneError, Solid, Sprite, SpriteShape, limits,
};

/// A mesh's indices are repeated until they cover about this many vertices.
const VERTICES_PER_DRAW: u32 = 2048;
const GREY: Vec4 = Vec4::new(0.18, 0.19, 0.22, 1.0);

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Meshes {
    pub rows: Vec<MeshRow>,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    /// What each row was made from.
    sources: Vec<Source>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Source {
    Sprite(Sprite),
    /// Those that only colliders have. A sprite is then never faceted: seen from close by, one that is
    /// as large as a floor would have too few bits for its normal.
    Collider(Sprite),
    Disc,
    FineSphere,
}

/// A collider of the scene that is drawn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shown {
    pub collider: usize,
    pub mesh: u32,
    pub color: Vec4,
}

impl Meshes {
    /// The row of `source`, which is added unless it is there.
    pub(super) fn row(&mut self, source: Source, assets: &Assets) -> Result<u32> {
        if let Some(row) = self.sources.iter().position(|known| *known == source) {
            return Ok(row as u32);
        }
        let mesh = match &source {
            Source::Sprite(Sprite::Mesh(file)) | Source::Collider(Sprite::Mesh(file)) => {
                Mesh::load(&file.mesh, assets)?
            }
            Source::Sprite(Sprite::Shape(SpriteShape::Sphere)) => Arc::new(Mesh::sphere(2)),
            Source::Sprite(Sprite::Shape(SpriteShape::Rock)) => Arc::new(Mesh::rock()),
            Source::Sprite(Sprite::Shape(SpriteShape::Shard)) => Arc::new(Mesh::shard()),
            Source::Sprite(_) | Source::Collider(_) => Arc::new(Mesh::cube()),
            Source::Disc => Arc::new(Mesh::disc()),
            Source::FineSphere => Arc::new(Mesh::sphere(4)),
        };
        let held: usize = self.rows.iter().map(|row| row.indices as usize / 3).sum();
        if self.rows.len() >= limits::MESHES || held + mesh.triangles.len() > limits::TRIANGLES {
            let (meshes, triangles) = (limits::MESHES, limits::TRIANGLES);
            let cause = format!(
                "the limit of what is drawn is {meshes} different meshes, of {triangles} triangles in all"
            );
            return Err(SceneError::new(cause).into());
        }
        self.add(&mesh, matches!(source, Source::Sprite(_)) && mesh.is_faceted());
        self.sources.push(source);
        Ok(self.rows.len() as u32 - 1)
    }

    fn add(&mut self, mesh: &Mesh, faceted: bool) {
        let (first_vertex, first_index) = (self.vertices.len() as u32, self.indices.len());
        let mut known = HashMap::<[u32; 12], u32>::new();
        let radius = mesh
            .triangles
            .iter()
            .flat_map(Triangle::positions)
            .map(Vec3::length)
            .fold(0.0, f32::max);
        for triangle in &mesh.triangles {
            for (corner, own) in triangle.corners.iter().zip(Vec3::AXES) {
                // A texture is read a little way in, since a corner often lies on the edge of its patch.
                let color = if triangle.texture.is_some() {
                    mesh.color_at(triangle, own * 0.7 + 0.1)
                } else {
                    corner.color
                };
                let vertex = Vertex {
                    position: corner.position,
                    normal: if faceted { corner.position / radius } else { corner.normal },
                    color: color.extend(1.0),
                    ..Vertex::default()
                };
                self.indices.push(*known.entry(bytemuck::cast(vertex)).or_insert_with(|| {
                    self.vertices.push(vertex);
                    self.vertices.len() as u32 - 1 - first_vertex
                }));
            }
        }
        let (vertices, own) = (known.len() as u32, self.indices[first_index..].to_vec());
        let copies =
            (VERTICES_PER_DRAW / vertices).min(8 * VERTICES_PER_DRAW / own.len() as u32).max(1);
        let copy_bits = vertices.next_power_of_two().ilog2();
        self.indices.extend(
            (1..copies).flat_map(|copy| own.iter().map(move |index| index + (copy << copy_bits))),
        );
        let (first_index, indices) = (first_index as u32, own.len() as u32);
        self.rows.push(MeshRow {
            first_vertex,
            vertices,
            first_index,
            indices,
            copies,
            radius,
            copy_bits,
            faceted: faceted.into(),
        });
    }

    /// Adds the meshes of the colliders that `scene` draws.
    pub(super) fn add_colliders(&mut self, scene: &Scene) -> Result<Vec<Shown>> {
        let all = scene.render.guides.contains(&Guide::Solids).then_some(GREY);
        let mut shown = Vec::new();
        for (collider, described) in scene.collider.iter().enumerate() {
            let Some(color) = described.color.map(|color| color.0).or(all) else { continue };
            let source = match described.solid {
                Solid::Plane => Source::Disc,
                Solid::Sphere => Source::FineSphere,
                Solid::Box => Source::Collider(Sprite::Shape(SpriteShape::Cube)),
                Solid::Mesh => Source::Collider(Sprite::Mesh(MeshFile::new(
                    described.file.clone().unwrap_or_default(),
                ))),
            };
            shown.push(Shown { collider, mesh: self.row(source, &scene.assets)?, color });
        }
        Ok(shown)
    }
}
