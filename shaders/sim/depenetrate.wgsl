// Moves a particle out of the colliders that it is inside. The twin of `src/cpu/sim/depenetrate.rs`,
// which explains it.

struct Escape {
    position: vec3f,
    buried: bool,
}

fn escape_along(particle: Particle, radius: f32, common_skin: f32, axis: vec3f, ignored: u32, ahead: f32) -> Escape {
    var escape = Escape(particle.position, false);
    var last_normal = vec3f();
    let entries = colliders_of(particle);
    for (var round = 0u; round < MAX_PUSHES; round++) {
        let leaps = escape.buried && round >= NEAR_PUSHES;
        var moved = false;
        escape.buried = false;
        for (var entry = entries.x; entry < entries.y; entry++) {
            let collider = tables.colliders[row_at(entry)];
            let skin = common_skin + collider.skin;
            var near = nearest_placed(collider, escape.position, radius, skin, ahead);
            if MOVING_COLLIDERS {
                near.amount = select(near.amount, HUGE, (collider.flags & ignored) != 0u);
            }
            let deep = near.amount < -min(3.0 * skin, radius + 0.75 * skin);
            if (SPHERES || BOXES) && any(axis != vec3f()) && collider.variant < PLANE && (deep || leaps) {
                let distance = exit_distance(collider, carried(escape.position, collider.velocity, ahead), axis, radius + skin);
                escape.position = escape.position + axis * distance;
                escape.buried |= distance > 0.0;
                moved |= distance > 0.0;
                last_normal = vec3f();
            } else if near.amount < -0.5 * skin {
                let flat = !deep || collider.variant >= PLANE;
                escape.position = escape.position + push_along(near.normal, -near.amount, select(vec3f(), last_normal, flat));
                escape.buried |= deep;
                moved = true;
                last_normal = select(vec3f(), near.normal, flat);
            }
            if entry + 1u == entries.y {
                break;
            }
        }
        if !moved {
            break;
        }
    }
    return escape;
}

fn may_be_pinched(particle: Particle) -> bool {
    return MOVING_COLLIDERS && in_steps(age_of(particle)) > 1.5;
}

fn depenetrate(particle: Particle, radius: f32, skin: f32, ahead: f32) -> vec3f {
    if !(SPHERES || BOXES || MESH_COLLIDERS || MOVING_COLLIDERS) {
        return escape_along(particle, radius, skin, vec3f(), 0u, ahead).position;
    }
    var best = particle.position;
    var least = HUGE * HUGE;
    for (var attempt = 0u; attempt <= 6u; attempt++) {
        let axis = vec3f(vec3i(vec3u(attempt) == vec3u(2u, 1u, 3u)) - vec3i(vec3u(attempt) == vec3u(4u, 6u, 5u)));
        let pinched = attempt == 1u && may_be_pinched(particle);
        let escape = escape_along(particle, radius, skin, select(axis, vec3f(), pinched), select(0u, ON_A_PATH, pinched), ahead);
        let offset = escape.position - particle.position;
        if attempt == 0u || pinched {
            best = escape.position;
        } else if !escape.buried && dot3(offset, offset) < least {
            best = escape.position;
            least = dot3(offset, offset);
        }
        if pinched || (attempt == 0u && !escape.buried) {
            break;
        }
    }
    if MESH_COLLIDERS || MOVING_COLLIDERS {
        return short_of_walls(particle, best, skin, ahead);
    }
    return best;
}

fn short_of_walls(particle: Particle, wanted: vec3f, common_skin: f32, ahead: f32) -> vec3f {
    let way = wanted - particle.position;
    var share = 1.0;
    let entries = colliders_of(particle);
    for (var entry = entries.x; entry < entries.y; entry++) {
        let collider = tables.colliders[row_at(entry)];
        let skin = common_skin + collider.skin;
        if MESH_COLLIDERS {
            if collider.variant == MESH && any(way != vec3f()) {
                let point = carried(particle.position, collider.velocity, ahead) - collider.position;
                share = min(share, sweep_mesh(collider.root, point, way, 0.0, 0.5 * skin, 0.05 * skin).amount);
            }
        }
        if MOVING_COLLIDERS {
            if collider.variant != MESH && (collider.flags & ON_A_PATH) == 0u && any(way != vec3f()) && may_be_pinched(particle) {
                share = min(share, sweep(collider, particle.position, way, 0.0, 0.5 * skin, 0.05 * skin).amount);
            }
        }
    }
    return select(wanted, particle.position + way * share, share < 1.0);
}
