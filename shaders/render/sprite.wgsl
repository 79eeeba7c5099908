// A sprite, packed into 24 bytes for memory and unpacked for shading. The twin of
// `src/cpu/render/sprite.rs`; `src/layout/sprite.rs` describes the fields.

struct Sprite {
    color: vec4f,
    center: vec2f,
    half: vec2f,
    axis: vec2f,
    shape: u32,
}

fn pack(sprite: Sprite) -> PackedSprite {
    var axis_code = X_AXIS_CODE;
    if TURNS && any(sprite.axis != vec2f(1.0, 0.0)) {
        let diamond = sprite.axis.x * reciprocal(abs(sprite.axis.x) + abs(sprite.axis.y));
        axis_code = u32(i32((diamond + 1.0) * f32(HALF_AXIS_CODE) + 0.5)) | (u32(sprite.axis.y < 0.0) << 19u);
    }
    let extended = EXTENDED && sprite.shape >= EXTENSION;
    let style = axis_code | (select(sprite.shape, EXTENSION, extended) << 20u);
    return PackedSprite(sprite.center, encode_float16x2(sprite.half), style, select(encode_float16x4(sprite.color), vec2u(sprite.shape, 0u), extended));
}

fn unpack(packed: PackedSprite) -> Sprite {
    var axis = vec2f(1.0, 0.0);
    if TURNS && (packed.style & 0xfffffu) != X_AXIS_CODE {
        let x = f32(i32(packed.style & 0x7ffffu)) * (1.0 / f32(HALF_AXIS_CODE)) - 1.0;
        let y = select(1.0 - abs(x), abs(x) - 1.0, (packed.style & 0x80000u) != 0u);
        axis = vec2f(x, y) * inverse_root(x * x + y * y);
    }
    var shape = select(packed.style >> 20u, GLOW, !(DISCS || BALLS || SQUARES || TEXTURES || EXTENDED));
    shape = select(shape, packed.color.x, EXTENDED && shape == EXTENSION);
    return Sprite(decode_float16x4(packed.color), packed.center, decode_float16x2(packed.half), axis, shape);
}

// Half its size with the half footprint over which a hard edge is antialiased.
fn outline(sprite: Sprite) -> vec2f {
    let margin = select(0.5, TURNED_MARGIN, TURNS && sprite.axis.y != 0.0);
    return sprite.half + select(margin, 0.0, sprite.shape == GLOW);
}

// The first and the last pixel that it can touch. The first is past the last if there is none.
fn pixel_bounds(sprite: Sprite, size: vec2f) -> vec4f {
    let half = outline(sprite);
    let axis = abs(sprite.axis);
    let reach = select(axis * half.x + axis.yx * half.y, axis * (half.x - half.y) + half.y, sprite.shape <= BALL);
    let first = max(floor(sprite.center - reach + 0.5), vec2f());
    return vec4f(first, min(floor(sprite.center + reach - 0.5), size - 1.0));
}
