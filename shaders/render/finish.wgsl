// The last pass: adds bloom and the backdrop to the blended sprites, tonemaps, and encodes the result
// for the target. The twin of `src/cpu/render/finish.rs`.

@group(0) @binding(2) var bloom_texture: texture_2d<f32>;
@group(0) @binding(5) var background: texture_2d<f32>;
@group(0) @binding(6) var foreground: texture_2d<f32>;
@group(0) @binding(7) var exposed: texture_2d<f32>;

// Rolls the brightest channel off towards one and scales the others with it, which keeps the hue.
// Only light many times brighter than white pales to white.
fn filmic(light: vec3f) -> vec3f {
    let peak = max(max(light.r, light.g), max(light.b, KNEE));
    let shown = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    let excess = peak - shown;
    return mix(light * (shown / peak), vec3f(shown), excess * excess / (excess * excess + 4.0 * excess + 60.0));
}

// Pales `shown` by how far the `sharp` light, which has no bloom, is past the white point.
fn burn_out(shown: vec3f, sharp: vec3f) -> vec3f {
    let level = min(max(max(sharp.r, sharp.g), sharp.b) * backdrop.whitening, 1e3);
    let cube = level * level * level;
    return mix(shown, vec3f(max(max(shown.r, shown.g), shown.b)), cube / (cube + 1.0));
}

fn encode_srgb(color: vec3f) -> vec3f {
    return select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308));
}

// Alpha is raised to the least that can carry the colour.
fn unpremultiply(color: vec4f) -> vec4f {
    let alpha = saturate(max(max(color.r, color.g), max(color.b, color.a)));
    return vec4f(color.rgb / max(alpha, 1e-6), alpha);
}

@fragment
fn finish(input: Fullscreen) -> @location(0) vec4f {
    let pixel = floor(input.place) + 0.5;
    let light = light_at(vec2u(pixel), input.size);
    var glow = light.rgb;
    var behind = input.behind;
    if BLURS {
        glow += bilinear(bloom_texture, 0.5 * pixel).rgb * (backdrop.bloom * backdrop.level_weight);
    }
    if NIGHT {
        let found = scenery(pixel);
        behind = vec4f(found.color, 1.0);
        glow += found.mirrored * saturate(1.0 - light.a);
    }
    if BACKGROUND {
        behind = vec4f(textureLoad(background, min(vec2u(pixel), input.size - 1u), 0).rgb, 1.0);
    }
    glow *= input.exposure;
    if FILMIC {
        glow = filmic(glow);
    }
    if FILMIC && BURNS_OUT {
        glow = burn_out(glow, light.rgb);
    }
    var color = vec4f(glow, light.a) + behind * saturate(1.0 - light.a);
    if NIGHT {
        // About one step of sRGB, which hides the banding of a dark gradient.
        let dither = random(u32(pixel.x) + (u32(pixel.y) << 16u), 0u) - 0.5;
        color = vec4f(max(color.rgb + dither * (sqrt(color.rgb) * 0.008 + 0.0001), vec3f()), color.a);
    }
    if FOREGROUND {
        let near = textureLoad(foreground, min(vec2u(pixel), input.size - 1u), 0);
        color = near + color * (1.0 - near.a);
    }
    if HEAT {
        color = vec4f(heat_color(light.r), 1.0);
    }
    if STRAIGHT && FLOAT_TARGET {
        return unpremultiply(color);
    }
    if STRAIGHT {
        let stored = unpremultiply(vec4f(encode_srgb(saturate(color.rgb)), color.a));
        return select(vec4f(decode_srgb(stored.rgb), stored.a), stored, ENCODES);
    }
    if ENCODES {
        color = vec4f(encode_srgb(saturate(color.rgb)), color.a);
    }
    return color;
}

// Only on the GPU.

// Adds one slice of an exposure to those before it.
@fragment
fn expose(input: Fullscreen) -> @location(0) vec4f {
    let pixel = vec2u(input.pixel.xy);
    return light_at(pixel, input.size) * backdrop.weights.x + textureLoad(exposed, pixel, 0) * backdrop.weights.y;
}

// Black through blue, red and yellow to white, which is 4,096 sprites on one pixel.
fn heat_color(sprites: f32) -> vec3f {
    let level = log2(1.0 + sprites) / 3.0;
    let ramp = saturate(vec3f(level - 1.0, level - 2.0, max(min(level, 2.0 - level), level - 3.0)));
    return ramp * ramp;
}
