//! Solids on the CPU: a rasteriser that follows a GPU's rules, with a depth buffer.

use glam::{DVec2, DVec3, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use super::render::solid::{Shaded, light_solid, shade_vertex};
use crate::layout::frame::FrameUniforms;
use crate::layout::solid::{DEPTH_BIAS, Instance, Vertex};
use crate::plan::Meshes;

/// The rows of pixels that one task draws.
const BAND: usize = 32;

/// The solids at one pixel.
#[derive(Clone, Copy)]
pub(super) struct Solid {
    pub color: Vec4,
    /// For each sample, the greatest depth at which a sprite shows.
    pub depths: Vec4,
}

/// A corner of a triangle that has been clipped.
#[derive(Clone, Copy)]
struct Corner {
    sample: DVec2,
    /// The weights of the whole triangle's corners, over w.
    weights: DVec3,
}

/// The samples of a band: each one's colour, and its depth.
struct Band<'a> {
    frame: &'a FrameUniforms,
    top: usize,
    width: usize,
    samples: Vec<(Vec4, f32)>,
}

impl Band<'_> {
    /// The corners of the part of `triangle` that is not too near.
    fn clip(&self, triangle: &[Shaded; 3]) -> impl Iterator<Item = Corner> {
        let terms = self.frame.solid_depth.as_dvec4();
        let seen = triangle.map(|corner| corner.seen.as_dvec4());
        let margins = seen.map(|it| it.z - (terms.x * it.w + terms.y));
        (0..3).flat_map(move |from: usize| {
            let to = (from + 1) % 3;
            let at = |share: f64| {
                let point = seen[from].lerp(seen[to], share);
                Corner {
                    sample: point.xy() / point.z,
                    weights: DVec3::AXES[from].lerp(DVec3::AXES[to], share) / point.z,
                }
            };
            let own = (margins[from] >= 0.0).then(|| Corner {
                sample: triangle[from].sample.map_or(at(0.0).sample, |it| it.as_dvec2()),
                ..at(0.0)
            });
            let crosses = (margins[from] >= 0.0) != (margins[to] >= 0.0);
            own.into_iter()
                .chain(crosses.then(|| at(margins[from] / (margins[from] - margins[to]))))
        })
    }

    fn draw(&mut self, triangle: &[Shaded; 3]) {
        let mut corners = [None; 4];
        corners.iter_mut().zip(self.clip(triangle)).for_each(|(slot, corner)| *slot = Some(corner));
        for pair in corners[1..].array_windows() {
            if let (Some(a), &[Some(b), Some(c)]) = (corners[0], pair) {
                self.fill(triangle, [a, b, c]);
            }
        }
    }

    fn fill(&mut self, triangle: &[Shaded; 3], [a, b, c]: [Corner; 3]) {
        // The picture's y runs down, so a face that is anticlockwise has a negative area.
        let area = (b.sample - a.sample).perp_dot(c.sample - a.sample);
        let (front, corners) = (area < 0.0, if area < 0.0 { [a, c, b] } else { [a, b, c] });
        let rows = self.samples.len() / self.width;
        let low =
            (a.sample.min(b.sample).min(c.sample) - 0.5).ceil().max(DVec2::Y * self.top as f64);
        let limit = DVec2::new(self.width as f64, (self.top + rows) as f64);
        let end = ((a.sample.max(b.sample).max(c.sample) - 0.5).floor() + 1.0).min(limit);
        let edges = [1, 2, 0].map(|from: usize| {
            (corners[from].sample, corners[(from + 1) % 3].sample - corners[from].sample)
        });
        // A sample on an edge belongs to the triangle whose top or left edge that is.
        let owns = edges.map(|(_, edge)| edge.y < 0.0 || (edge.y == 0.0 && edge.x > 0.0));
        let depths = Vec3::from(triangle.map(|corner| corner.seen.w));
        for y in (low.y as usize..end.y as usize).filter(|_| area != 0.0) {
            for x in low.x as usize..end.x as usize {
                let center = DVec2::new(x as f64, y as f64) + 0.5;
                let sides = edges.map(|(from, edge)| edge.perp_dot(center - from));
                if !(0..3).all(|at| sides[at] > 0.0 || (sides[at] == 0.0 && owns[at])) {
                    continue;
                }
                let weights: DVec3 = (0..3).map(|at| corners[at].weights * sides[at]).sum();
                let weights = (weights / weights.element_sum()).as_vec3();
                let (depth, sample) = (
                    depths.x + (depths - depths.x).dot(weights),
                    &mut self.samples[(y - self.top) * self.width + x],
                );
                if depth < sample.1 {
                    let mixed = |part: fn(&Shaded) -> Vec3| {
                        (0..3).map(|at| part(&triangle[at]) * weights[at]).sum()
                    };
                    *sample = (
                        light_solid(
                            self.frame,
                            mixed(|it| it.normal),
                            mixed(|it| it.color),
                            depth,
                            front,
                        ),
                        depth,
                    );
                }
            }
        }
    }
}

/// The bands that `instance` can reach, if its mesh is within `radius`.
fn bands_of(
    frame: &FrameUniforms,
    instance: &Instance,
    radius: f32,
) -> std::ops::RangeInclusive<usize> {
    let row = |corner: u8| {
        let position =
            Vec3::from([1, 2, 4].map(|bit| if corner & bit == 0 { -radius } else { radius }));
        let sample =
            shade_vertex(frame, instance, &Vertex { position, ..Vertex::default() }, false).sample;
        sample.map_or([0.0, f32::MAX], |it| {
            [-1.0, 1.0].map(|margin| it.y / frame.samples as f32 + margin)
        })
    };
    let [top, bottom] =
        (0..8).map(row).fold([f32::MAX, 0.0], |[top, bottom], [a, b]| [top.min(a), bottom.max(b)]);
    top as usize / BAND..=bottom.min(frame.size.y - 1.0) as usize / BAND
}

/// The picture of `instances`, row by row. Of two at one depth, the first shows.
pub(super) fn draw_solids(
    frame: &FrameUniforms,
    meshes: &Meshes,
    instances: &[Instance],
) -> Vec<Solid> {
    let (width, height, side) =
        (frame.size.x as usize, frame.size.y as usize, frame.samples as usize);
    let reach = |it: &Instance| bands_of(frame, it, meshes.rows[it.mesh as usize].radius);
    let reached: Vec<std::ops::RangeInclusive<usize>> = instances.par_iter().map(reach).collect();
    let mut solids = vec![Solid { color: Vec4::ZERO, depths: Vec4::MAX }; width * height];
    solids.par_chunks_mut(width * BAND).with_max_len(1).enumerate().for_each(|(index, pixels)| {
        let samples = vec![(Vec4::ZERO, 1e30); pixels.len() * side * side];
        let (mut band, mut shaded) =
            (Band { frame, top: index * BAND * side, width: width * side, samples }, Vec::new());
        for (instance, _) in
            instances.iter().zip(&reached).filter(|(_, bands)| bands.contains(&index))
        {
            let mesh = &meshes.rows[instance.mesh as usize];
            let vertices = &meshes.vertices[mesh.first_vertex as usize..][..mesh.vertices as usize];
            let faceted = mesh.faceted != 0;
            shaded.clear();
            shaded.extend(
                vertices.iter().map(|vertex| shade_vertex(frame, instance, vertex, faceted)),
            );
            for triangle in
                meshes.indices[mesh.first_index as usize..][..mesh.indices as usize].as_chunks().0
            {
                let corners = triangle.map(|at: u32| shaded[at as usize]);
                let [a, b, c] = corners.map(|corner| corner.normal);
                let flat =
                    || corners.map(|corner| Shaded { normal: (b - a).cross(c - a), ..corner });
                band.draw(&if faceted { flat() } else { corners });
            }
        }
        for (at, pixel) in pixels.iter_mut().enumerate() {
            let (first, last) = ((at / width * band.width + at % width) * side, side - 1);
            let four = [0, last, last * band.width, last * band.width + last]
                .map(|it| band.samples[first + it]);
            pixel.color = four.iter().map(|(color, _)| color).sum::<Vec4>() / 4.0;
            pixel.depths = Vec4::from(four.map(|(_, depth)| depth * (1.0 + DEPTH_BIAS)));
        }
    });
    solids
}
