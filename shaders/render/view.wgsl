// From the scene to the picture. The twin of `src/cpu/render/view.rs`.

fn displaced(way: vec3f) -> vec4f {
    return vec4f(dot3(frame.x_row.xyz, way), dot3(frame.y_row.xyz, way), dot3(frame.w_row.xyz, way), dot3(frame.depth_row.xyz, way));
}

fn homogeneous(position: vec3f) -> vec4f {
    return displaced(position) + vec4f(frame.x_row.w, frame.y_row.w, frame.w_row.w, frame.depth_row.w);
}

// Only on the GPU.

// Exact arithmetic XORs this into each result, so that the compiler cannot fuse operations.
fn unknown_zero() -> u32 {
    return frame.zero;
}
