// A mesh's vertices in the picture, and its light. The twin of `src/cpu/render/solid.rs`.

struct Shaded {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) color_and_depth: vec4f,
}

fn shade_vertex(instance: Instance, vertex: Vertex, faceted: bool) -> Shaded {
    let seen = homogeneous(instance.position + quaternion_rotate3(instance.turn, vertex.position * instance.scale));
    let scaled = seen.xy * f32(frame.samples);
    let on_grid = floor(scaled * reciprocal(seen.z) * SUBPIXELS + 0.5) * (1.0 / SUBPIXELS);
    let place = select(scaled, on_grid * seen.z, max(abs(scaled.x), abs(scaled.y)) < 30000.0 * seen.z);
    let clip = (place * frame.clip_scale - seen.z) * vec2f(1.0, -1.0);
    let shares = instance.scale * reciprocal(max(max(instance.scale.x, instance.scale.y), instance.scale.z)) + 1e-4;
    return Shaded(
        vec4f(clip, frame.solid_depth.x * seen.w + frame.solid_depth.y, seen.z),
        quaternion_rotate3(instance.turn, vertex.normal * select(shares.yzx * shares.zxy, shares, faceted)),
        vec4f(instance.color.xyz * vertex.color.xyz, seen.w),
    );
}

fn light_solid(interpolated: vec3f, color: vec3f, depth: f32, front: bool) -> vec4f {
    let normal = unit_or(interpolated, frame.up) * select(-frame.handedness, frame.handedness, front);
    let sun = vec3f(0.85, 0.8, 0.72) * max(dot3(normal, frame.sun), 0.0);
    let sky = vec3f(0.15, 0.16, 0.2) + vec3f(0.07, 0.09, 0.13) * dot3(normal, frame.up);
    return vec4f(min(color * (sun + sky), vec3f(MAX_STORED)), 1.0) * saturate((frame.fade.x - depth) * frame.fade.y);
}
