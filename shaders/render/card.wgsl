// From a particle to a card: a flat sprite in true perspective. The twin of `src/cpu/render/card.rs`,
// which explains it.

struct Card {
    center: vec4f,
    across: vec4f,
    down: vec4f,
}

fn card_of(look: Look, particle: Particle, seen: Appearance) -> Card {
    let center = homogeneous(seen.position);
    let half = 0.5 * seen.size * vec2f(1.0, height_share(look, particle.id));
    if (look.traits & IN_WORLD) != 0u {
        let turn = orientation_of(look, particle, seen);
        return Card(center, displaced(quaternion_rotate3(turn, vec3f(half.x, 0.0, 0.0))), displaced(quaternion_rotate3(turn, vec3f(0.0, -half.y, 0.0))));
    }
    let axis = picture_axis(look, particle, seen.seconds, center.xy * reciprocal(center.z)) * frame.scale;
    return Card(center, vec4f(axis * half.x, 0.0, 0.0), vec4f(perpendicular(axis) * half.y, 0.0, 0.0));
}

fn seen_as(card: Card, way: vec4f) -> vec2f {
    let inverse_w = reciprocal(card.center.z);
    return (way.xy - card.center.xy * inverse_w * way.z) * inverse_w;
}

fn speck_radius(card: Card) -> f32 {
    let across = seen_as(card, card.across);
    let down = seen_as(card, card.down);
    let small = max(longest(across), longest(down)) < 0.5 && card.center.w > NEAR;
    return select(-1.0, root(abs(across.x * down.y - across.y * down.x)), small);
}

fn rectangle_round(card: Card, margin: f32) -> Sprite {
    let across = seen_as(card, card.across);
    let down = seen_as(card, card.down);
    let longer = select(across, down, longest(down) > longest(across));
    let axis = unit_or(vec3f(clamp(longer, vec2f(-1e9), vec2f(1e9)), 0.0), vec3f(1.0, 0.0, 0.0)).xy;
    var low = vec2f(1e9);
    var high = vec2f(-1e9);
    var bounded = true;
    for (var index = 0u; index < 4u; index++) {
        let corner = card.center + card.across * select(-1.0, 1.0, (index & 1u) != 0u) + card.down * select(-1.0, 1.0, index >= 2u);
        bounded &= corner.w > NEAR && longest(corner.xy) < 30000.0 * corner.z;
        let pixel = corner.xy * reciprocal(max(corner.z, 1e-12));
        let local = vec2f(pixel.x * axis.x + pixel.y * axis.y, pixel.y * axis.x - pixel.x * axis.y);
        low = min(low, local);
        high = max(high, local);
    }
    if !bounded {
        return Sprite(vec4f(), 0.5 * frame.size, frame.size, vec2f(1.0, 0.0), EXTENSION);
    }
    let middle = 0.5 * (low + high);
    return Sprite(vec4f(), axis * middle.x + perpendicular(axis) * middle.y, 0.501 * (high - low) + margin, axis, EXTENSION);
}

fn project_card(look: Look, card: Card, cells: Cells, color: vec4f) -> Projected {
    let sprite = rectangle_round(card, select(0.25, GLOW_RADIUS, look.shape == GLOW));
    let scale = reciprocal(abs(card.center.z) + abs(card.across.z) + abs(card.down.z));
    let center = vec3f(card.center.xy - sprite.center * card.center.z, card.center.z) * scale;
    let across = vec3f(card.across.xy - sprite.center * card.across.z, card.across.z) * scale;
    let down = vec3f(card.down.xy - sprite.center * card.down.z, card.down.z) * scale;
    let third = cross3(across, down);
    let area = dot3(center, third);
    let inverse = reciprocal(abs(area)) * select(1.0, -1.0, area < 0.0);
    let blend = select(0u, u32(i32(cells.share * 65535.0)), (look.traits & CROSSFADE) != 0u);
    let extension = Extension(
        vec4f(cross3(down, center) * inverse, card.across.w),
        vec4f(cross3(center, across) * inverse, card.down.w),
        vec4f(third * inverse, card.center.w),
        encode_float16x4(color),
        vec2u(),
        vec2f(),
        cells.shown,
        cells.next | (blend << 16u),
    );
    let farthest = card.center.w + abs(card.across.w) + abs(card.down.w);
    let shows = any(color > vec4f(MIN_FLOAT16)) && abs(area) > 1e-6 && farthest > NEAR;
    return Projected(sprite, select(0.0, max(card.center.w, 2.0 * NEAR), shows), extension);
}

// Only on the GPU.

fn perpendicular(v: vec2f) -> vec2f {
    return vec2f(-v.y, v.x);
}

fn longest(v: vec2f) -> f32 {
    return max(abs(v.x), abs(v.y));
}
