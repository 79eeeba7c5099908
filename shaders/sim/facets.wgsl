// Births on a mesh, an image or text. The twin of `src/cpu/sim/facets.rs`.

fn choose_facet(spawner: Spawner, id: u32) -> Facet {
    let draw = random_bits(id, FOR_FACET);
    var first = spawner.facets.x;
    var last = spawner.facets.y;
    while first < last {
        let middle = (first + last) / 2u;
        if tables.facets[middle].until < draw {
            first = middle + 1u;
        } else {
            last = middle;
        }
    }
    return tables.facets[first];
}

fn on_facet(spawner: Spawner, facet: Facet, id: u32) -> vec3f {
    let draws = random3(id, FOR_SHAPE).xy;
    if spawner.shape == IMAGE {
        let pixel = vec2f(vec2i(vec2u(facet.place & 0xffffu, facet.place >> 16u))) + draws;
        return vec3f(pixel * spawner.pixel - 0.5 * spawner.extent.xy, 0.0);
    }
    let shares = select(draws, 1.0 - draws, draws.x + draws.y > 1.0);
    let a = tables.points[facet.place].xyz;
    return a + ((tables.points[facet.place + 1u].xyz - a) * shares.x + (tables.points[facet.place + 2u].xyz - a) * shares.y);
}
