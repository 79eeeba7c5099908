// Any collider, where it is at some instant of a step. The twin of `src/cpu/sim/placed.rs`, which
// explains it.

fn carried(vector: vec3f, velocity: vec3f, seconds: f32) -> vec3f {
    if MOVING_COLLIDERS {
        return vector + velocity * seconds;
    }
    return vector;
}

fn shared_frame(velocity: vec3f, normal: vec3f, last_frame: vec3f, last_normal: vec3f) -> vec3f {
    let cosine = dot3(normal, last_normal);
    let missing = dot3(last_frame - velocity, last_normal);
    return velocity + (last_normal - normal * cosine) * (missing * reciprocal(max(1.0 - cosine * cosine, 0.02)));
}

fn nearest_placed(collider: Collider, point: vec3f, radius: f32, skin: f32, ahead: f32) -> Hit {
    let own = carried(point, collider.velocity, ahead);
    if MESH_COLLIDERS {
        if collider.variant == MESH {
            return nearest_on_mesh(collider.root, own - collider.position, radius, skin);
        }
    }
    return nearest(collider, own, radius, skin);
}

fn sweep_placed(collider: Collider, point: vec3f, chord: vec3f, radius: f32, skin: f32, slack: f32) -> Hit {
    if MESH_COLLIDERS {
        if collider.variant == MESH {
            return sweep_mesh(collider.root, point - collider.position, chord, radius, skin, slack);
        }
    }
    return sweep(collider, point, chord, radius, skin, slack);
}

fn ride(particle: Particle, radius: f32, common_skin: f32, ahead: f32) -> vec3f {
    let entries = colliders_of(particle);
    for (var entry = entries.x; entry < entries.y; entry++) {
        let collider = tables.colliders[row_at(entry)];
        if any(collider.velocity != vec3f()) {
            let skin = common_skin + collider.skin;
            let near = nearest_placed(collider, particle.position, radius, skin, ahead);
            if near.amount < 2.0 * skin + 1e-4 * (1.0 + radius) {
                return carried(particle.position, collider.velocity, ahead) - near.normal * near.amount;
            }
        }
    }
    return particle.position;
}
