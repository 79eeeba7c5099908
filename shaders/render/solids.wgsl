// Draws the instances of one mesh, opaque and with a depth buffer.

@group(0) @binding(1) var<uniform> mesh: MeshRow;
@group(0) @binding(2) var<storage> vertices: array<Vertex>;
@group(0) @binding(3) var<storage> instances: array<Instance>;
@group(0) @binding(4) var<storage> instance_order: array<u32>;
// Where each mesh's instances start and end in that order.
@group(0) @binding(5) var<storage> ranges: array<vec2u>;
@group(0) @binding(7) var<uniform> mesh_row: u32;

// One instance of the draw is `copies` of ours.
@vertex
fn solid_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) batch: u32) -> Shaded {
    let range = ranges[mesh_row];
    let rank = range.x + batch * mesh.copies + (index >> mesh.copy_bits);
    let vertex = vertices[mesh.first_vertex + (index & ((1u << mesh.copy_bits) - 1u))];
    var shaded = shade_vertex(instances[instance_order[min(rank, range.y - 1u)]], vertex, mesh.faceted != 0u);
    shaded.clip = select(shaded.clip, vec4f(2.0, 2.0, 0.0, 1.0), rank >= range.y);
    return shaded;
}

@fragment
fn solid_fragment(shaded: Shaded, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    // That of a flat face always comes out on the side that is seen.
    let normal = select(shaded.normal, cross(dpdy(shaded.normal), dpdx(shaded.normal)), mesh.faceted != 0u);
    if HOSTED {
        if shaded.color_and_depth.w > host_depth_at(vec2u(shaded.clip.xy) / frame.samples) {
            discard;
        }
    }
    return light_solid(normal, shaded.color_and_depth.xyz, shaded.color_and_depth.w, front || mesh.faceted != 0u);
}
