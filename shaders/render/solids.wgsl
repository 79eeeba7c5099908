// Draws the instances of one mesh, opaque and with a depth buffer.

@group(0) @binding(1) var<storage> meshes: array<MeshRow>;
@group(0) @binding(2) var<storage> vertices: array<Vertex>;
@group(0) @binding(3) var<storage> instances: array<Instance>;
@group(0) @binding(4) var<storage> instance_order: array<u32>;
// Where each mesh's instances start and end in that order.
@group(0) @binding(5) var<storage> ranges: array<vec2u>;
@group(0) @binding(7) var<uniform> mesh_row: u32;

// One instance of the draw is `copies` of ours.
@vertex
fn solid_vertex(@builtin(vertex_index) index: u32, @builtin(instance_index) batch: u32) -> Shaded {
    let mesh = meshes[mesh_row];
    let range = ranges[mesh_row];
    let rank = range.x + batch * mesh.copies + index / mesh.vertices;
    var shaded = shade_vertex(instances[instance_order[min(rank, range.y - 1u)]], vertices[mesh.first_vertex + index % mesh.vertices]);
    shaded.clip = select(shaded.clip, vec4f(2.0, 2.0, 0.0, 1.0), rank >= range.y);
    return shaded;
}

@fragment
fn solid_fragment(shaded: Shaded, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    if HOSTED {
        if shaded.color_and_depth.w > host_depth_at(vec2u(shaded.clip.xy) / frame.samples) {
            discard;
        }
    }
    return light_solid(shaded.normal, shaded.color_and_depth.xyz, shaded.color_and_depth.w, front);
}
