// Clips a streak to colliders and to the space round the picture. The twin of `src/cpu/render/streak.rs`.

struct Streak {
    head: vec4f,
    tail: vec4f,
    cuts: vec2f,
}

fn open_way(particle: Particle, head: vec3f, way: vec3f) -> vec3f {
    if !WALLS {
        return way;
    }
    let skin = skin_for(particle, 0.0);
    let entries = tables.collider_entries[kind_row(particle)];
    var share = 1.0;
    for (var entry = entries.x; entry < entries.y; entry++) {
        let collider = tables.colliders[tables.lists[entry]];
        if collider.variant != MESH {
            share = min(share, sweep(collider, head, way, 0.0, skin, 4.0 * skin).amount);
        }
        if entry + 1u == entries.y {
            break;
        }
    }
    return way * share;
}

fn side_margins(point: vec4f, radius: f32) -> vec4f {
    let offset = point.xy - 0.5 * frame.size * point.z;
    let reach = (frame.size + GLOW_RADIUS) * point.z + radius;
    return vec4f(reach - offset, reach + offset);
}

fn cut_off(margin: f32, other: f32) -> f32 {
    if margin >= 0.0 {
        return 0.0;
    }
    return select(-margin * reciprocal(other - margin), 1.0, other < 0.0);
}

fn share_outside(margins: vec4f, others: vec4f) -> f32 {
    let across = max(cut_off(margins.x, others.x), cut_off(margins.z, others.z));
    return max(across, max(cut_off(margins.y, others.y), cut_off(margins.w, others.w)));
}

fn clip_streak(head: vec4f, tail: vec4f, radius: f32) -> Streak {
    let near = STREAK_NEAR * max(head.w, tail.w);
    let at_head = side_margins(head, radius);
    let at_tail = side_margins(tail, radius);
    if min(head.w, tail.w) >= near && all(min(at_head, at_tail) >= vec4f()) {
        return Streak(head, tail, vec2f());
    }
    let front = max(share_outside(at_head, at_tail), cut_off(head.w - near, tail.w - near));
    let back = max(share_outside(at_tail, at_head), cut_off(tail.w - near, head.w - near));
    return Streak(head + (tail - head) * front, tail + (head - tail) * back, vec2f(front, back));
}
