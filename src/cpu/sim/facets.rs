//! Births on a mesh, an image or text. The twin of `shaders/sim/facets.wgsl`.

use glam::{UVec2, Vec3};

use super::state::World;
use crate::exact::random::{random_bits, random3};
use crate::layout::sim::*;

impl World<'_> {
    /// Each facet is chosen as often as its area, or its alpha, says.
    pub fn choose_facet(self, spawner: &Spawner, id: u32) -> Facet {
        let facets = &self.tables.facets[spawner.facets.x as usize..=spawner.facets.y as usize];
        let draw = random_bits(id, FOR_FACET);
        facets[facets.partition_point(|facet| facet.until < draw)]
    }

    pub fn on_facet(self, spawner: &Spawner, facet: &Facet, id: u32) -> Vec3 {
        let draws = random3(id, FOR_SHAPE).truncate();
        if spawner.shape == IMAGE {
            let pixel = UVec2::new(facet.place & 0xffff, facet.place >> 16).as_vec2() + draws;
            return (pixel * spawner.pixel - 0.5 * spawner.extent.truncate()).extend(0.0);
        }
        // The other half of the parallelogram is folded onto the triangle.
        let shares = if draws.x + draws.y > 1.0 { 1.0 - draws } else { draws };
        let [a, b, c] =
            [0, 1, 2].map(|at| self.tables.points[facet.place as usize + at].truncate());
        a + ((b - a) * shares.x + (c - a) * shares.y)
    }
}
