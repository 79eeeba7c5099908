// Distances and sweeps against the triangles of a mesh. The twin of `src/cpu/sim/mesh.rs`, which
// explains them.

fn normal_of(face: Face) -> vec3f {
    return vec3f(face.a.w, face.b.w, face.c.w);
}

fn outside_edge(edge: vec3f, normal: vec3f, offset: vec3f, skin: f32) -> f32 {
    return dot3(offset, cross3(edge, normal)) - 0.15 * skin * sum_abs(edge);
}

fn nearer(a: Hit, b: Hit) -> Hit {
    return Hit(select(a.normal, b.normal, b.amount < a.amount), select(a.amount, b.amount, b.amount < a.amount), false);
}

fn nearest_on_face(face: Face, point: vec3f, radius: f32, skin: f32) -> Hit {
    let normal = normal_of(face);
    var inside = true;
    var rim = Hit(normal, HUGE, false);
    var rest = face;
    for (var side = 0u; side < 3u; side++) {
        let edge = rest.b.xyz - rest.a.xyz;
        let offset = point - rest.a.xyz;
        inside &= outside_edge(edge, normal, offset, skin) <= 0.0;
        if RADII && radius > skin {
            let along = min(max(dot3(offset, edge) * reciprocal(dot3(edge, edge)), 0.0), 1.0);
            let away = offset - edge * along;
            rim = nearer(rim, Hit(unit_or(away, normal), length3(away) - (radius + skin), false));
        }
        rest = Face(rest.b, rest.c, rest.a);
    }
    let height = dot3(point - face.a.xyz, normal);
    if inside {
        return Hit(select(normal, -normal, height < -TINY), abs(height) - (radius + skin), false);
    }
    return rim;
}

fn clear_of(near: Hit, opposite: Hit, skin: f32) -> Hit {
    let push = near.normal * -near.amount;
    let left = opposite.amount + dot3(push, opposite.normal);
    if near.amount >= -0.5 * skin || left >= 0.0 || dot3(near.normal, opposite.normal) >= -0.5 {
        return near;
    }
    let way = push + push_along(opposite.normal, -left, near.normal);
    return Hit(unit_or(way, near.normal), -length3(way), false);
}

fn sweep_flat(face: Face, point: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    let front = normal_of(face);
    let signed = dot3(point - face.a.xyz, front);
    let normal = select(front, -front, signed < -TINY);
    let height = abs(signed);
    let approach = -dot3(chord, normal);
    let allowed = select(TINY, slack, height - approach > 0.5 * radius + 0.25 * skin);
    let plane = reach_plane(normal, gap_beyond_skin(height - (radius + skin), skin), chord, allowed);
    if plane.amount == MISS {
        return plane;
    }
    let slowness = reciprocal(approach);
    var enter = max((height - (radius + 0.25 * skin)) * slowness, 0.0);
    var exit = (height + 0.25 * skin) * slowness;
    var rest = face;
    for (var side = 0u; side < 3u; side++) {
        let edge = rest.b.xyz - rest.a.xyz;
        let outwards = dot3(chord, cross3(edge, front));
        let share = outside_edge(edge, front, point - rest.a.xyz, skin) * reciprocal(max(abs(outwards), TINY));
        exit = select(exit, min(exit, -share), outwards > TINY);
        enter = select(max(enter, share), enter, outwards > TINY);
        rest = Face(rest.b, rest.c, rest.a);
    }
    let from_the_side = height - approach * min(enter, exit) < radius - 0.5 * skin;
    let amount = select(plane.amount, enter, from_the_side);
    return Hit(normal, select(MISS, amount, enter <= exit && amount <= 1.0), false);
}

fn sweep_round(offset: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    let towards = -dot3(offset, chord);
    let inverse = reciprocal(dot3(chord, chord));
    let passing = min(towards * inverse, HUGE);
    let closest = offset + chord * max(passing, 0.0);
    let squared = dot3(closest, closest);
    let touch = radius + 0.25 * skin;
    let margin = radius + skin;
    if towards <= TINY || squared >= touch * touch {
        return Hit(vec3f(), MISS, false);
    }
    let amount = max(passing - root((margin * margin - squared) * inverse), TINY);
    let normal = unit_or(offset + chord * min(amount, 1.0), vec3f(0.0, 1.0, 0.0));
    return Hit(normal, select(MISS, amount, amount <= 1.0 && -dot3(chord, normal) * (1.0 - amount) > slack), false);
}

fn sweep_face(face: Face, point: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    var first = sweep_flat(face, point, chord, radius, skin, slack);
    if RADII && radius > skin {
        var rest = face;
        // A count that the compiler cannot know keeps one copy of this in the kernel.
        for (var side = unknown_zero(); side < 3u; side++) {
            let edge = rest.b.xyz - rest.a.xyz;
            let offset = point - rest.a.xyz;
            let axis = unit_or(edge, vec3f(1.0, 0.0, 0.0));
            let along = dot3(offset, axis);
            let onward = dot3(chord, axis);
            let flank = sweep_round(offset - axis * along, chord - axis * onward, radius, skin, slack);
            let reached = along + onward * flank.amount;
            if reached >= 0.0 && reached <= dot3(edge, axis) {
                first = nearer(first, flank);
            }
            first = nearer(first, sweep_round(offset, chord, radius, skin, slack));
            rest = Face(rest.b, rest.c, rest.a);
        }
    }
    return first;
}

fn next_leaf(nodes: vec2u, point: vec3f, slowness: vec3f, margin: f32, most: f32) -> u32 {
    var index = nodes.x;
    while index < nodes.y {
        let node = tables.nodes[index];
        let low = (node.low - margin - point) * slowness;
        let high = (node.high + margin - point) * slowness;
        let reached = max(-least3(-min(low, high)), 0.0) <= min(least3(max(low, high)), most);
        if reached && node.face != NONE {
            break;
        }
        index = select(max(node.skip, index + 1u), index + 1u, reached);
    }
    return index;
}

fn nearest_on_mesh(top: u32, point: vec3f, radius: f32, skin: f32) -> Hit {
    var near = Hit(vec3f(0.0, 1.0, 0.0), HUGE, false);
    var opposite = near;
    let end = tables.nodes[top].skip;
    for (var index = top; index < end; index++) {
        index = next_leaf(vec2u(index, end), point, vec3f(HUGE), radius + 4.0 * skin, 1.0);
        if index >= end {
            break;
        }
        let hit = nearest_on_face(tables.faces[tables.nodes[index].face], point, radius, skin);
        if dot3(hit.normal, near.normal) < -0.5 {
            if hit.amount < near.amount {
                opposite = near;
            } else {
                opposite = nearer(opposite, hit);
            }
        }
        near = nearer(near, hit);
    }
    return clear_of(near, opposite, skin);
}

fn sweep_mesh(top: u32, point: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    var first = Hit(vec3f(), MISS, false);
    let slowness = signs(chord) * reciprocal3(max(abs(chord), vec3f(TINY)));
    let end = tables.nodes[top].skip;
    for (var index = top; index < end; index++) {
        index = next_leaf(vec2u(index, end), point, slowness, radius + 2.0 * skin, min(first.amount, 1.0));
        if index >= end {
            break;
        }
        first = nearer(first, sweep_face(tables.faces[tables.nodes[index].face], point, chord, radius, skin, slack));
    }
    return first;
}
