// The instanced path: a quad for each sprite, blended by the rasteriser, back to front.

@group(0) @binding(7) var<storage> order: array<u32>;
@group(0) @binding(8) var<storage> sprite_count: u32;

struct Quad {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
    @location(1) @interpolate(flat) center_and_half: vec4f,
    @location(2) @interpolate(flat) axis_and_depth: vec3f,
    @location(3) @interpolate(flat) shape: u32,
}

// An instance is many quads, since GPUs fill their lanes poorly with instances of four vertices.
@vertex
fn quad(@builtin(vertex_index) vertex: u32, @builtin(instance_index) instance: u32) -> Quad {
    let rank = instance * QUADS_PER_INSTANCE + vertex / 4u;
    if rank >= sprite_count {
        return Quad();
    }
    var index = rank;
    if SORTED {
        index = order[rank];
    } else if boxes[index * BOX_WORDS] == HIDDEN {
        return Quad();
    }
    let sprite = unpack(packed_at(index));
    // The margin is for the rasteriser's grid, which is as coarse as a sixteenth of a pixel.
    let corner = (vec2f(f32(vertex & 1u) * 2.0, f32(vertex & 2u)) - 1.0) * (outline(sprite) + 0.07);
    let pixel = sprite.center + sprite.axis * corner.x + vec2f(-sprite.axis.y, sprite.axis.x) * corner.y;
    let clip = vec4f((pixel / frame.size - 0.5) * vec2f(2.0, -2.0), 0.0, 1.0);
    return Quad(clip, sprite.color, vec4f(sprite.center, sprite.half), vec3f(sprite.axis, depth_of(index)), sprite.shape);
}

@fragment
fn blend(quad: Quad) -> @location(0) vec4f {
    let sprite = Sprite(quad.color, quad.center_and_half.xy, quad.center_and_half.zw, quad.axis_and_depth.xy, quad.shape);
    return layer(sprite, extension_of(sprite), quad.axis_and_depth.z, quad.pixel.xy, depth_behind(quad.pixel.xy));
}

// An indirect draw of these clears the target only when the tile list overflows, which the CPU
// cannot know of.
@vertex
fn fullscreen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(f32(vertex & 2u) * 2.0 - 1.0, f32(vertex & 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn clear() -> @location(0) vec4f {
    return vec4f();
}
