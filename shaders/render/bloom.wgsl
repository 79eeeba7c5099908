// The halo round bright light. The twin of `src/cpu/bloom.rs`.

@group(0) @binding(0) var source: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

struct Corner {
    @builtin(position) pixel: vec4f,
    // From 0 to 1 across the viewport.
    @location(0) place: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> Corner {
    let place = vec2f(f32(vertex & 2u), f32((vertex & 1u) * 2u));
    return Corner(vec4f(place * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), place);
}

// By the bits, so that an infinity or a NaN from a half-float sum is caught too.
fn finite(light: vec4f) -> vec4f {
    return bitcast<vec4f>(min(bitcast<vec4u>(abs(light)), vec4u(bitcast<u32>(MOST_STORED))));
}

fn capped(light: vec4f) -> vec4f {
    return light * (MOST_LIGHT / max(max(light.r, light.g), max(light.b, MOST_LIGHT)));
}

fn bilinear(image: texture_2d<f32>, pixel: vec2f) -> vec4f {
    return textureSampleLevel(image, smooth_sampler, pixel / vec2f(textureDimensions(image)), 0.0);
}

fn spread(pixel: vec2f, reach: f32) -> vec4f {
    let falling = bilinear(source, pixel - reach) + bilinear(source, pixel + reach);
    let rising = bilinear(source, pixel + vec2f(reach, -reach)) + bilinear(source, pixel + vec2f(-reach, reach));
    return 0.25 * (falling + rising);
}

@fragment
fn gather(corner: Corner) -> @location(0) vec4f {
    let first = 2u * vec2u(corner.pixel.xy);
    let last = min(first + 1u, textureDimensions(source) - 1u);
    let top = finite(textureLoad(source, first, 0)) + finite(textureLoad(source, vec2u(last.x, first.y), 0));
    return capped(0.25 * (top + finite(textureLoad(source, vec2u(first.x, last.y), 0)) + finite(textureLoad(source, last, 0))));
}

@fragment
fn down(corner: Corner) -> @location(0) vec4f {
    return spread(2.0 * corner.pixel.xy, 0.75);
}

@fragment
fn up(corner: Corner) -> @location(0) vec4f {
    return spread(0.5 * corner.pixel.xy, 0.5);
}
