//! Triangle meshes, from OBJ and glTF files and from text.

mod gltf;
mod obj;
mod polygon;
mod solids;
mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Vec2, Vec3};
use image::RgbImage;

use super::assets::unreadable;
use super::{Assets, Color, SceneError, limits};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Corner {
    pub position: Vec3,
    /// On the side from which the corners run anticlockwise. A reader leaves it zero if it has none.
    pub normal: Vec3,
    /// In linear light.
    pub color: Vec3,
    /// From the top left of the texture, which repeats.
    pub uv: Vec2,
}

impl Corner {
    /// A white one with no normal.
    pub fn at(position: Vec3) -> Self {
        Self { position, normal: Vec3::ZERO, color: Vec3::ONE, uv: Vec2::ZERO }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Triangle {
    pub corners: [Corner; 3],
    /// Which of the mesh's textures multiplies its colour.
    pub texture: Option<u16>,
}

impl Triangle {
    /// The normal of its plane, or zero if it has no area.
    fn flat_normal(&self) -> Vec3 {
        area_vector(self.positions()).normalize_or_zero().as_vec3()
    }

    pub fn positions(&self) -> [Vec3; 3] {
        self.corners.map(|corner| corner.position)
    }
}

/// The normal of the triangle through `corners`, times its area.
pub(crate) fn area_vector(corners: [Vec3; 3]) -> glam::DVec3 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3());
    (b - a).cross(c - a) / 2.0
}

/// Triangles that all have an area, and normals.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Mesh {
    pub triangles: Vec<Triangle>,
    textures: Vec<RgbImage>,
    /// The materials, buffers and textures that its file names.
    pub files: Vec<PathBuf>,
}

impl Mesh {
    /// The mesh in the OBJ or glTF file at `path`.
    pub fn load(path: &Path, assets: &Assets) -> Result<Arc<Self>, SceneError> {
        assets.remembered(path, || {
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            let read = match extension.to_str() {
                Some("obj") => obj::read,
                Some("gltf" | "glb") => gltf::read,
                _ => return Err(unreadable(path, "a mesh is an .obj, .gltf or .glb file")),
            };
            let bytes = assets.bytes(path, limits::MESH_BYTES)?;
            read(&bytes, path.parent().unwrap_or(path), assets)
                .and_then(Self::finished)
                .map_err(|cause| unreadable(path, cause))
        })
    }

    /// The filled letters of `text`, centred and facing +z, with capitals that are one unit high.
    pub fn of_text(text: &str, font: Option<&Path>, assets: &Assets) -> Result<Self, SceneError> {
        let bytes = font.map(|font| assets.bytes(font, limits::MESH_BYTES)).transpose()?;
        let font = bytes.unwrap_or_else(|| epaint_default_fonts::UBUNTU_LIGHT.into());
        text::outline(text, font).and_then(Self::finished).map_err(SceneError::new)
    }

    /// The colour of `triangle` at the point that has these `weights` of its corners.
    pub fn color_at(&self, triangle: &Triangle, weights: Vec3) -> Vec3 {
        let [a, b, c] = triangle.corners;
        let color = a.color * weights.x + b.color * weights.y + c.color * weights.z;
        let Some(texture) = triangle.texture else { return color };
        let image = &self.textures[usize::from(texture)];
        let size = glam::UVec2::from(image.dimensions());
        let uv = (a.uv * weights.x + b.uv * weights.y + c.uv * weights.z).fract_gl();
        let texel = (uv * size.as_vec2()).as_uvec2().min(size - 1);
        let [red, green, blue] = image[texel.into()].0.map(|code| f32::from(code) / 255.0);
        color * Color::from_srgb([red, green, blue, 1.0]).0.truncate()
    }

    /// Whether each triangle has only its own normal, to the four places that exporters write.
    pub fn is_faceted(&self) -> bool {
        self.triangles.iter().all(|triangle| {
            let flat = triangle.flat_normal();
            triangle.corners.iter().all(|corner| corner.normal.abs_diff_eq(flat, 1e-3))
        })
    }

    /// Refuses `more` triangles if they would take it past the limit.
    fn make_room(&mut self, more: usize) -> Result<(), String> {
        if self.triangles.len().saturating_add(more) > limits::TRIANGLES {
            return Err(format!("it has more than the limit of {} triangles", limits::TRIANGLES));
        }
        self.triangles.reserve(more);
        Ok(())
    }

    /// Adds the image at `path`, and returns its number.
    fn add_texture(&mut self, path: &Path, assets: &Assets) -> Result<u16, String> {
        let size = assets
            .image_size(path)
            .map_err(|error| format!("{error}; a texture is a PNG or a JPEG"))?;
        let held: usize = self.textures.iter().map(|image| image.len() / 3).sum();
        if held as u64 + size.as_u64vec2().element_product() > limits::TEXELS {
            return Err(format!("its textures have more than {} pixels", limits::TEXELS));
        }
        self.textures.push(assets.image(path).map_err(|error| error.to_string())?.into_rgb8());
        u16::try_from(self.textures.len() - 1).map_err(|_| "it has too many textures".into())
    }

    /// Drops the triangles with no area, and makes good the normals.
    fn finished(mut self) -> Result<Self, String> {
        let mut positions = self.triangles.iter().flat_map(Triangle::positions);
        if let Some(far) = positions.find(|it| !it.abs().cmple(Vec3::splat(limits::LENGTH)).all()) {
            return Err(format!("it has a corner at {far}, which is not finite and within 1e9"));
        }
        self.triangles.retain_mut(|triangle| {
            let flat = triangle.flat_normal();
            for Corner { normal, color, .. } in &mut triangle.corners {
                let given = normal.normalize_or(flat);
                *normal = if given.dot(flat) < 0.0 { -given } else { given };
                *color = color.map(|part| if part.is_nan() { 1.0 } else { part.clamp(0.0, 1.0) });
            }
            flat != Vec3::ZERO
        });
        if self.triangles.is_empty() { Err("it has no surface".into()) } else { Ok(self) }
    }
}
