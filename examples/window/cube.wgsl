// A cube 2 wide, as one strip of 14 vertices.

@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) world: vec3f,
}

@vertex
fn corner(@builtin(vertex_index) index: u32) -> Corner {
    let world = vec3f((vec3u(0x287au, 0x02afu, 0x31e3u) >> vec3u(index)) & vec3u(1u)) * 2.0 - 1.0;
    return Corner(clip_from_world * vec4f(world, 1.0), world);
}

@fragment
fn face(corner: Corner) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(corner.world), dpdx(corner.world)));
    return vec4f(vec3f(0.05, 0.07, 0.12) * (1.2 + dot(normal, vec3f(0.3, 0.9, 0.2))), 1.0);
}
