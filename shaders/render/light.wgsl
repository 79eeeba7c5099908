// The input of bloom and the last pass: the blended sprites, from the compute path's canvas or else
// from the instanced path's texture, over any solids.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(3) var<uniform> backdrop: Backdrop;
@group(0) @binding(4) var<storage> canvas: array<vec2u>;
@group(0) @binding(8) var solids: texture_2d<f32>;

// A vertex of a full-screen triangle. It carries the constants that every pixel needs,
// which a software driver reads faster from here than from a buffer.
struct Fullscreen {
    @builtin(position) pixel: vec4f,
    // In the picture's pixels, wherever the viewport is.
    @location(0) place: vec2f,
    @location(1) @interpolate(flat) size: vec2u,
    @location(2) @interpolate(flat) behind: vec4f,
    @location(3) @interpolate(flat) exposure: f32,
}

@vertex
fn fullscreen(@builtin(vertex_index) vertex: u32) -> Fullscreen {
    let share = vec2f(f32(vertex & 2u), f32((vertex & 1u) * 2u));
    let clip = vec4f(share * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
    return Fullscreen(clip, share * backdrop.size, vec2u(backdrop.size), backdrop.color, backdrop.exposure);
}

// Clamps to the edge.
fn light_at(wanted: vec2u, size: vec2u) -> vec4f {
    let pixel = min(wanted, size - 1u);
    let light = sprites_at(pixel, size);
    if SOLIDS {
        // The middle of a pixel is the corner of its four samples, so this is their mean.
        let solid = textureSampleLevel(solids, linear_sampler, (vec2f(pixel) + 0.5) / vec2f(size), 0.0);
        return light + solid * saturate(1.0 - light.a);
    }
    return light;
}

fn sprites_at(pixel: vec2u, size: vec2u) -> vec4f {
    if TILED {
        let column = pixel.y / TILE * ((size.x + TILE - 1u) / TILE * TILE) + pixel.x;
        return min(decode_float16x4(canvas[column * TILE + pixel.y % TILE]) - MIN_FLOAT16, vec4f(MAX_STORED));
    } else {
        return finite(textureLoad(source, pixel, 0));
    }
}
