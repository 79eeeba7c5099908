// The colour and the depth of a card or a segment at one pixel. The twin of `src/cpu/render/spot.rs`.

@group(0) @binding(17) var<storage> extensions: array<Extension>;

struct Spot {
    color: vec4f,
    local: vec2f,
    half: vec2f,
    weight: f32,
    depth: f32,
}

struct Beside {
    share: f32,
    offset: vec2f,
    half: f32,
    margins: vec2f,
}

fn card_spot(card: Extension, rectangle: Sprite, offset: vec2f) -> Spot {
    let pixel = vec3f(offset, 1.0);
    let over_w = dot(card.third.xyz, pixel);
    let w = 1.0 / max(over_w, 1e-12);
    let uv = clamp(vec2f(dot(card.first.xyz, pixel), dot(card.second.xyz, pixel)) * w, vec2f(-1e4), vec2f(1e4));
    let across = (card.first.xy - card.third.xy * uv.x) * w;
    let down = (card.second.xy - card.third.xy * uv.y) * w;
    let half = 1.0 / clamp(vec2f(length(across), length(down)), vec2f(1e-6), vec2f(1e6));
    let local = uv * half;
    let depth = card.third.w + card.first.w * uv.x + card.second.w * uv.y;
    var color = decode_float16x4(card.head_color);
    var weight = box_coverage(local, half, 1.0);
    if GLOWS && card.style == GLOW {
        let wide = max(half, vec2f(GLOW_RADIUS));
        let level = max(1.0 - dot(local / wide, local / wide), 0.0);
        weight = level * level * level * (half.x / wide.x) * (half.y / wide.y);
    } else if (DISCS || BALLS) && card.style <= BALL {
        if BALLS && card.style == BALL {
            color = shade_ball(color, uv);
        }
        let radius = max(length(uv), 1e-6);
        let slope = length(across * uv.x + down * uv.y) / radius;
        weight = clamp((1.0 - radius) / max(slope, 1e-6) + 0.5, 0.0, min(2.0 * min(half.x, half.y), 1.0));
    }
    let room = rectangle.half + 0.5 - abs(vec2f(dot(offset, rectangle.axis), offset.y * rectangle.axis.x - offset.x * rectangle.axis.y));
    weight *= saturate(4.0 * min(room.x, room.y));
    return Spot(color, local, half, select(weight, 0.0, over_w <= 1e-12 || depth <= 0.0), depth);
}

fn beside(segment: Extension, pixel: vec2f) -> Beside {
    let from_head = pixel - segment.first.xy;
    let from_tail = pixel - segment.first.zw;
    let way = segment.first.zw - segment.first.xy;
    let share = saturate(dot(from_head, way) / max(dot(way, way), 1e-12));
    let margins = vec2f(dot(from_head, segment.second.xy), -dot(from_tail, segment.second.zw));
    return Beside(share, from_head - way * share, mix(segment.third.x, segment.third.y, share), margins);
}

fn between_cuts(segment: Extension, place: Beside) -> f32 {
    let sharp = vec2f(f32(place.margins.x >= 0.0), f32(place.margins.y > 0.0 || all(segment.second.zw == vec2f())));
    let shares = select(sharp, saturate(place.margins + 0.5), (vec2u(segment.style) & vec2u(HEAD_END, TAIL_END)) != vec2u());
    return max(shares.x + shares.y - 1.0, 0.0);
}

fn is_taken(index: u32, rivals: u32, pixel: vec2f, outside: f32) -> bool {
    let last = min(index + min(rivals >> 16u, MAX_RIVALS + 1u), SPRITES - 1u);
    for (var other = index - min(min(rivals & 0xffffu, MAX_RIVALS + 1u), index); other <= last; other++) {
        let rival = extensions[other];
        let place = beside(rival, pixel);
        let nearer = length(place.offset) - place.half < outside + select(-0.01, 0.01, other < index);
        if other != index && (rival.style & SEGMENT) != 0u && between_cuts(rival, place) > 0.5 && nearer {
            return true;
        }
    }
    return false;
}

fn segment_spot(segment: Extension, index: u32, pixel: vec2f) -> Spot {
    let place = beside(segment, pixel);
    let shape = segment.style & EXTENSION;
    let distance = length(place.offset);
    let half = max(place.half, 1e-6);
    var weight = clamp(half - distance + 0.5, 0.0, min(2.0 * half, 1.0));
    if GLOWS && shape == GLOW {
        let inverse = 1.0 / max(half, GLOW_RADIUS);
        let level = max(1.0 - distance * distance * inverse * inverse, 0.0);
        weight = level * level * level * half * inverse;
    }
    weight *= between_cuts(segment, place);
    if weight > 0.0 && segment.more != 0u {
        weight = select(weight, 0.0, is_taken(index, segment.more, pixel, distance - place.half));
    }
    var color = mix(decode_float16x4(segment.head_color), decode_float16x4(segment.tail_color), place.share);
    if BALLS && shape == BALL {
        color = shade_ball(color, place.offset / half);
    }
    let way = segment.first.xy - segment.first.zw;
    let covered = segment.third.w - segment.third.z;
    let whole = max(length(way) / max(covered, 1e-6), 1e-3);
    let along = 0.5 - (segment.third.z + covered * place.share);
    let across = select(distance, -distance, way.x * place.offset.y - way.y * place.offset.x < 0.0);
    return Spot(color, vec2f(along * whole, across), vec2f(0.5 * whole, half), weight, mix(segment.depths.x, segment.depths.y, place.share));
}

fn spot_of(sprite: Sprite, extension: Extension, pixel: vec2f) -> Spot {
    if RIBBONS {
        if !CARDS || (extension.style & SEGMENT) != 0u {
            return segment_spot(extension, extension_index(sprite), pixel);
        }
    }
    return card_spot(extension, sprite, pixel - sprite.center);
}

fn shade_spot(spot: Spot, extension: Extension) -> vec4f {
    let shape = extension.style & EXTENSION;
    if TEXTURES {
        if shape >= TEXTURE && spot.weight > 0.0 {
            var image = image_color(Sprite(vec4f(), vec2f(), spot.half, vec2f(), shape), spot.local, 1.0);
            if CROSSFADES && (extension.style & SEGMENT) == 0u && (extension.more >> 16u) > 0u {
                let next = image_color(Sprite(vec4f(), vec2f(), spot.half, vec2f(), extension.more & EXTENSION), spot.local, 1.0);
                image = mix(image, next, f32(extension.more >> 16u) / 65535.0);
            }
            return spot.color * image * spot.weight;
        }
    }
    return spot.color * spot.weight;
}

// Only on the GPU.

fn extension_index(sprite: Sprite) -> u32 {
    return min(sprite.shape - EXTENSION, SPRITES - 1u);
}

// That of a sprite with none is of no use.
fn extension_of(sprite: Sprite) -> Extension {
    if EXTENDED {
        return extensions[extension_index(sprite)];
    }
    return Extension();
}
