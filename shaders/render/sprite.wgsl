// A sprite, packed for memory and unpacked for shading. The twin of `src/plan/sprite.rs`.

struct Sprite {
    color: vec4f,
    center: vec2f,
    half: vec2f,
    axis: vec2f,
    figure: u32,
}

fn pack(sprite: Sprite) -> Packed {
    var heading = LEVEL;
    if TURNS && any(sprite.axis != vec2f(1.0, 0.0)) {
        let diamond = sprite.axis.x * reciprocal(abs(sprite.axis.x) + abs(sprite.axis.y));
        heading = u32(i32((diamond + 1.0) * f32(HALF_HEADING) + 0.5)) | (u32(sprite.axis.y < 0.0) << 19u);
    }
    return Packed(sprite.center, shrink2(sprite.half), heading | (sprite.figure << 20u), shrink4(sprite.color));
}

fn unpack(packed: Packed) -> Sprite {
    var axis = vec2f(1.0, 0.0);
    if TURNS && (packed.style & 0xfffffu) != LEVEL {
        let x = f32(i32(packed.style & 0x7ffffu)) * (1.0 / f32(HALF_HEADING)) - 1.0;
        let y = select(1.0 - abs(x), abs(x) - 1.0, (packed.style & 0x80000u) != 0u);
        axis = vec2f(x, y) * inverse_root(x * x + y * y);
    }
    let figure = select(packed.style >> 20u, GLOW, !(DISCS || BALLS || SQUARES || TEXTURES));
    return Sprite(expand4(packed.color), packed.center, expand2(packed.half), axis, figure);
}

// Half its size with the half pixel over which a hard edge is smoothed.
fn outline(sprite: Sprite) -> vec2f {
    return sprite.half + select(0.5, 0.0, sprite.figure == GLOW);
}

// The first and the last pixel that it can touch.
fn pixels_of(sprite: Sprite, size: vec2f) -> vec4f {
    let half = outline(sprite);
    let axis = abs(sprite.axis);
    let reach = select(axis * half.x + axis.yx * half.y, axis * (half.x - half.y) + half.y, sprite.figure <= BALL);
    let first = max(floor(sprite.center - reach + 0.5), vec2f());
    return vec4f(first, min(floor(sprite.center + reach - 0.5), size - 1.0));
}
