//! Flat outlines, cut into triangles.

use glam::{Vec2, Vec3};
use lyon_tessellation::geometry_builder::{BuffersBuilder, Positions};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::path::Path;
use lyon_tessellation::{FillOptions, FillTessellator, VertexBuffers};

use super::area_vector;

/// The triangles that fill `outline`, each anticlockwise. Curves are followed within `tolerance`.
pub(super) fn fill(outline: &Path, tolerance: f32) -> Result<Vec<[Vec2; 3]>, String> {
    let mut filled = VertexBuffers::<Point, u32>::new();
    let options = FillOptions::non_zero().with_tolerance(tolerance);
    FillTessellator::new()
        .tessellate_path(outline, &options, &mut BuffersBuilder::new(&mut filled, Positions))
        .map_err(|error| format!("an outline cannot be filled: {error}"))?;
    let triangle = |indices: &[u32; 3]| {
        let [a, b, c] = indices.map(|index| Vec2::from(filled.vertices[index as usize].to_array()));
        if (b - a).perp_dot(c - a) < 0.0 { [a, c, b] } else { [a, b, c] }
    };
    Ok(filled.indices.as_chunks().0.iter().map(triangle).collect())
}

/// The triangles of the polygon through `corners`, as indices of those. It may be concave.
pub(super) fn triangulate(corners: &[Vec3]) -> Result<Vec<[usize; 3]>, String> {
    let fan: Vec<[usize; 3]> = (2..corners.len()).map(|last| [0, last - 1, last]).collect();
    let area = |indices: &[usize; 3]| area_vector(indices.map(|index| corners[index]));
    let normal: glam::DVec3 = fan.iter().map(area).sum();
    let Some(unit) = normal.try_normalize() else { return Ok(fan) };
    if fan.iter().all(|triangle| area(triangle).dot(normal) >= 0.0) {
        return Ok(fan);
    }
    let (x, y) = unit.any_orthonormal_pair();
    let flatten = |corner: &Vec3| {
        let offset = (*corner - corners[0]).as_dvec3() / normal.length().sqrt();
        Vec2::new(offset.dot(x) as f32, offset.dot(y) as f32)
    };
    let flat: Vec<Vec2> = corners.iter().map(flatten).collect();
    let mut outline = Path::builder().with_svg();
    outline.move_to(point(0.0, 0.0));
    for corner in &flat[1..] {
        outline.line_to(point(corner.x, corner.y));
    }
    outline.close();
    let index_of = |place: Vec2| {
        let gap = |index: &usize| flat[*index].distance_squared(place).to_bits();
        (0..flat.len()).min_by_key(gap).unwrap_or(0)
    };
    Ok(fill(&outline.build(), 1e-7)?.into_iter().map(|it| it.map(index_of)).collect())
}
