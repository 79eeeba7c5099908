// Distances and sweeps against a plane, a sphere or a box. The twin of `src/cpu/sim/colliders.rs`,
// which explains them.

const MISS = 2.0;

struct Hit {
    normal: vec3f,
    amount: f32,
    on_edge: bool,
}

fn sum_abs(v: vec3f) -> f32 {
    return abs(v.x) + abs(v.y) + abs(v.z);
}

fn skin_for(particle: Particle, seconds: f32) -> f32 {
    return (sum_abs(particle.position) + min(2.0 * seconds * sum_abs(particle.velocity), 1000.0) + 0.5) * SKIN;
}

fn signs(v: vec3f) -> vec3f {
    return select(vec3f(1.0), vec3f(-1.0), v < vec3f(-TINY));
}

fn largest_axis(amounts: vec3f, side: vec3f) -> Hit {
    var hit = Hit(vec3f(0.0, side.y, 0.0), amounts.y, false);
    if amounts.x > hit.amount {
        hit = Hit(vec3f(side.x, 0.0, 0.0), amounts.x, false);
    }
    if amounts.z > hit.amount {
        hit = Hit(vec3f(0.0, 0.0, side.z), amounts.z, false);
    }
    return hit;
}

fn outside_box(collider: Collider, point: vec3f) -> vec3f {
    return max(collider.low - point, point - collider.high);
}

fn side_of_box(collider: Collider, point: vec3f) -> vec3f {
    return select(vec3f(1.0), vec3f(-1.0), collider.low - point > point - collider.high);
}

fn faces_edge(outside: vec3f, skin: f32) -> bool {
    let past = outside > vec3f(0.5 * skin);
    return any(past & past.yzx);
}

fn unturned(collider: Collider, vector: vec3f) -> vec3f {
    return quaternion_rotate3(vec4f(collider.turn.xyz, -collider.turn.w), vector);
}

fn nearest(collider: Collider, point: vec3f, radius: f32, skin: f32) -> Hit {
    var own = point;
    if TURNED_BOXES && is_turned(collider) {
        own = unturned(collider, point - collider.position);
    }
    return turned_back(collider, nearest_upright(collider, own, radius, skin));
}

fn nearest_upright(collider: Collider, point: vec3f, radius: f32, skin: f32) -> Hit {
    let margin = radius + skin;
    if SPHERES && collider.variant == SPHERE {
        let offset = point - collider.position;
        return Hit(unit_or(offset, vec3f(0.0, 1.0, 0.0)), length3(offset) - (collider.extent.x + margin), false);
    }
    if BOXES && collider.variant == BOX {
        let outside = outside_box(collider, point);
        let side = side_of_box(collider, point);
        if RADII && radius > 0.0 && faces_edge(outside, skin) {
            let offset = max(outside, vec3f()) * side;
            return Hit(unit_or(offset, side), length3(offset) - margin, true);
        }
        return largest_axis(outside - margin, side);
    }
    return Hit(collider.extent, dot3(point - collider.low, collider.extent) - margin, false);
}

fn push_along(normal: vec3f, depth: f32, last_normal: vec3f) -> vec3f {
    let cosine = min(dot3(normal, last_normal), 0.0);
    return (normal - last_normal * cosine) * (depth * reciprocal(max(1.0 - cosine * cosine, 1e-6)));
}

fn gap_beyond_skin(amount: f32, skin: f32) -> f32 {
    return select(amount, 0.0, amount < 0.5 * skin);
}

fn reach_plane(normal: vec3f, gap: f32, chord: vec3f, slack: f32) -> Hit {
    let approach = -dot3(chord, normal);
    return Hit(normal, select(min(gap * reciprocal(approach), 1.0), MISS, approach <= gap + slack), false);
}

fn sweep_sphere(collider: Collider, point: vec3f, chord: vec3f, gap: f32, margin: f32) -> Hit {
    let offset = point - collider.position;
    let towards = -dot3(offset, chord);
    let clearance = gap * (gap + 2.0 * (collider.extent.x + margin));
    let discriminant = towards * towards - dot3(chord, chord) * clearance;
    let share = clearance * reciprocal(towards + root(discriminant));
    let hits = discriminant >= 0.0 && share <= 1.0;
    return Hit(unit_or(offset + chord * share, vec3f(0.0, 1.0, 0.0)), select(MISS, share, hits), false);
}

fn enter_box(collider: Collider, point: vec3f, chord: vec3f, margin: f32) -> Hit {
    let side = side_of_box(collider, point);
    let outside = outside_box(collider, point) - margin;
    let inwards = -side * chord > vec3f(TINY);
    let slowness = reciprocal3(max(abs(chord), vec3f(TINY)));
    let never = select(vec3f(-1.0), vec3f(HUGE), outside > vec3f());
    var entry = largest_axis(select(never, min(outside * slowness, vec3f(HUGE)), inwards), side);
    let exits = select(-outside, outside + (collider.high - collider.low + 2.0 * margin), inwards) * slowness;
    entry.amount = select(HUGE, entry.amount, entry.amount <= least3(exits));
    return entry;
}

fn sweep(collider: Collider, point: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    var own = point;
    var way = chord;
    if TURNED_BOXES && is_turned(collider) {
        own = unturned(collider, point - collider.position);
        way = unturned(collider, chord);
    }
    return turned_back(collider, sweep_upright(collider, own, way, radius, skin, slack));
}

fn sweep_upright(collider: Collider, point: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    let near = nearest_upright(collider, point, radius, skin);
    let gap = gap_beyond_skin(near.amount, skin);
    let tangent = reach_plane(near.normal, gap, chord, slack);
    if tangent.amount == MISS {
        return tangent;
    }
    if SPHERES && collider.variant == SPHERE && gap > 0.0 {
        return sweep_sphere(collider, point, chord, gap, radius + skin);
    }
    if BOXES && collider.variant == BOX {
        let entry = enter_box(collider, point, chord, radius + 0.25 * skin);
        if entry.amount == HUGE {
            return Hit(near.normal, MISS, false);
        }
        let on_edge = RADII && radius > 0.0 && faces_edge(outside_box(collider, point + chord * entry.amount), skin);
        if entry.amount > 0.0 && !on_edge {
            let height = dot3(outside_box(collider, point), abs(entry.normal)) - (radius + skin);
            return reach_plane(entry.normal, gap_beyond_skin(height, skin), chord, slack);
        }
        return Hit(near.normal, max(tangent.amount, TINY), true);
    }
    return tangent;
}

fn exit_distance(collider: Collider, point: vec3f, axis: vec3f, margin: f32) -> f32 {
    if SPHERES && collider.variant == SPHERE {
        let offset = collider.position - point;
        let along = dot3(offset, axis);
        let across = offset - axis * along;
        let radius = collider.extent.x + margin;
        let squared = radius * radius - dot3(across, across);
        return select(0.0, max(along + root(squared), 0.0), squared > 0.0);
    }
    if TURNED_BOXES && is_turned(collider) {
        let way = unturned(collider, axis);
        let slowness = reciprocal3(max(abs(way), vec3f(TINY)));
        let ahead = -signs(way) * unturned(collider, point - collider.position);
        let half = collider.extent + margin;
        let exit = least3((ahead + half) * slowness);
        return select(0.0, max(exit, 0.0), -least3(-((ahead - half) * slowness)) < exit);
    }
    let beside = (outside_box(collider, point) >= vec3f(margin)) & (axis == vec3f());
    let far = max(dot3(collider.low - point, axis), dot3(collider.high - point, axis));
    return select(max(far + margin, 0.0), 0.0, any(beside));
}

// Only on the GPU.

fn reciprocal3(v: vec3f) -> vec3f {
    return vec3f(reciprocal(v.x), reciprocal(v.y), reciprocal(v.z));
}

fn least3(v: vec3f) -> f32 {
    return min(min(v.x, v.y), v.z);
}

fn is_turned(collider: Collider) -> bool {
    return (collider.flags & TURNED) != 0u;
}

fn turned_back(collider: Collider, hit: Hit) -> Hit {
    if TURNED_BOXES {
        if is_turned(collider) {
            return Hit(quaternion_rotate3(collider.turn, hit.normal), hit.amount, hit.on_edge);
        }
    }
    return hit;
}
