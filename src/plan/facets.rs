//! Meshes, images and text as facets that particles are born on.

use glam::{DVec2, UVec2, Vec3};

use super::Tables;
use super::colliders::mesh_transform;
use crate::exact::color::pack_color;
use crate::layout::sim::{FACET_COLOR_BITS, Facet, IMAGE, MESH, Spawner, TEXT, snapped};
use crate::scene::mesh::{Mesh, Triangle, area_vector};
use crate::scene::{Scene, SceneError, Shape, limits};
use crate::texture::Bitmap;

/// A larger image is scaled down to this many pixels a side.
const IMAGE_SIDE: u32 = 1024;
/// Where colours are wanted and vary within triangles, a mesh is cut into about this many facets.
const COLORED_FACETS: f64 = 65_536.0;

/// The shape of a spawner, for facets that are in the tables.
#[derive(Clone, Copy)]
pub(super) struct Surface {
    shape: u32,
    facets: UVec2,
    low: Vec3,
    high: Vec3,
    pixel: f32,
}

impl Surface {
    /// Adds the facets of `shape`, if it has any. Without `colored`, their colours may be rough.
    pub fn new(
        shape: &Shape,
        colored: bool,
        scene: &Scene,
        tables: &mut Tables,
    ) -> Result<Option<Self>, SceneError> {
        let (first, assets, up) = (tables.facets.len(), &scene.assets, scene.up().y);
        let (surface, weights) = match *shape {
            Shape::Mesh { ref file, scale, rotation } => add_mesh(
                &*Mesh::load(file, assets)?,
                mesh_transform(rotation, scale),
                colored,
                tables,
            ),
            Shape::Text { ref text, height, ref font } => {
                let mesh = Mesh::of_text(text, font.as_deref(), assets)?;
                let upright = glam::Mat3::from_diagonal(Vec3::new(1.0, up, 1.0) * height);
                let (surface, areas) = add_mesh(&mesh, upright, false, tables);
                (Self { shape: TEXT, ..surface }, areas)
            }
            Shape::Image { ref file, width } => add_image(&assets.image(file)?, width, up, tables),
            _ => return Ok(None),
        };
        let total: f64 = weights.iter().sum();
        if !total.is_normal() {
            return Err(SceneError::new("its `shape` is wholly transparent, or has no area"));
        }
        if tables.facets.len() > limits::FACETS {
            return Err(SceneError::new(format!(
                "the limit is {} triangles and pixels in all shapes",
                limits::FACETS
            )));
        }
        let mut sum = 0.0;
        for (facet, weight) in tables.facets[first..].iter_mut().zip(weights) {
            sum += weight;
            facet.until = (sum / total * 2_f64.powi(32)) as u32;
        }
        Ok(Some(Self {
            facets: UVec2::new(first as u32, tables.facets.len() as u32 - 1),
            ..surface
        }))
    }

    pub fn has_colors(self) -> bool {
        self.shape != TEXT
    }

    pub fn shaping(self, spawner: Spawner) -> Spawner {
        let Self { shape, facets, low, high, pixel } = self;
        Spawner { shape, facets, center: low.midpoint(high), extent: high - low, pixel, ..spawner }
    }
}

fn facet(color: Vec3, place: u32) -> Facet {
    Facet { until: 0, color: pack_color(color, FACET_COLOR_BITS), place }
}

/// Returns the area of each facet too.
fn add_mesh(
    mesh: &Mesh,
    transform: glam::Mat3,
    colored: bool,
    tables: &mut Tables,
) -> (Surface, Vec<f64>) {
    let area = |triangle: &Triangle| area_vector(triangle.positions()).length();
    let total: f64 = mesh.triangles.iter().map(area).sum();
    let (mut weights, mut low, mut high) = (Vec::new(), Vec3::MAX, Vec3::MIN);
    let (facets, points) = (&mut *tables.facets, &mut *tables.points);
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.corners.map(|corner| corner.color);
        let varies = colored && (triangle.texture.is_some() || a != b || b != c);
        let cuts =
            if varies { (area(triangle) / total * COLORED_FACETS).sqrt().ceil() as u16 } else { 1 };
        let corners = triangle.positions().map(|position| transform * position);
        let whole = glam::Mat3::from_cols(corners[0], corners[1], corners[2]);
        (low, high) =
            corners.iter().fold((low, high), |(low, high), &at| (low.min(at), high.max(at)));
        for piece in pieces(cuts) {
            let color = mesh.color_at(triangle, piece.iter().sum::<Vec3>() / 3.0);
            facets.push(facet(color, points.len() as u32));
            points.extend(piece.map(|shares| snapped(whole * shares).extend(0.0)));
            weights.push(area(triangle) / f64::from(cuts).powi(2));
        }
    }
    (Surface { shape: MESH, facets: UVec2::ZERO, low, high, pixel: 0.0 }, weights)
}

/// The equal triangles that one is cut into by dividing each side in `cuts`. Each corner is given as
/// the weights of the whole one's.
fn pieces(cuts: u16) -> impl Iterator<Item = [Vec3; 3]> {
    let at =
        move |x: u16, y: u16| Vec3::from([cuts - x - y, x, y].map(f32::from)) / f32::from(cuts);
    (0..cuts).flat_map(move |y| (0..cuts - y).map(move |x| (x, y))).flat_map(move |(x, y)| {
        let inverted = (x + y + 1 < cuts).then(|| [at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)]);
        std::iter::once([at(x, y), at(x + 1, y), at(x, y + 1)]).chain(inverted)
    })
}

/// Returns the alpha of each facet too.
fn add_image(
    image: &image::DynamicImage,
    width: f32,
    up: f32,
    tables: &mut Tables,
) -> (Surface, Vec<f64>) {
    let whole = UVec2::new(image.width(), image.height());
    let mut bitmap = Bitmap::cut_from(image, UVec2::ZERO, whole);
    if whole.max_element() > IMAGE_SIDE {
        let size = (whole * IMAGE_SIDE + whole.max_element() / 2) / whole.max_element();
        bitmap = bitmap.resampled(DVec2::ZERO, whole.as_dvec2(), size.max(UVec2::ONE));
    }
    let (size, mut weights) = (bitmap.size, Vec::new());
    for (x, y) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))) {
        let color = bitmap.at(x, if up > 0.0 { size.y - 1 - y } else { y });
        if color.w > 0.0 {
            tables.facets.push(facet(color.truncate() / color.w, x | y << 16));
            weights.push(color.w.into());
        }
    }
    let pixel = width / size.x as f32;
    let high = (size.as_vec2() * pixel / 2.0).extend(0.0);
    (Surface { shape: IMAGE, facets: UVec2::ZERO, low: -high, high, pixel }, weights)
}
