// Which way a sprite or a mesh is turned. The twin of `src/cpu/render/orientation.rs`.

fn spun(look: Look, seconds: f32) -> f32 {
    if look.spin_drag * seconds > 1e-3 {
        return (1.0 - power(2.7182817, -look.spin_drag * seconds)) * reciprocal(look.spin_drag);
    }
    return seconds;
}

fn turns_of(look: Look, id: u32, spun_for: f32) -> f32 {
    return random_in(look.rotation, id, FOR_ROTATION) + random_in(look.spin, id, FOR_SPIN) * spun_for + look.turn * frame.steering;
}

fn height_share(look: Look, id: u32) -> f32 {
    if ASPECTS && look.ratio.x > 0.0 {
        return reciprocal(random_in(look.ratio, id, FOR_ASPECT));
    }
    return look.aspect;
}

fn picture_axis(look: Look, particle: Particle, seconds: f32, center: vec2f) -> vec2f {
    let turns = turns_of(look, particle.id, spun(look, seconds));
    let axis = circle(floor(turns) - turns);
    if HEADINGS && (look.traits & ALONG_VELOCITY) != 0u {
        let change = displaced(unit_or(particle.velocity, vec3f()));
        let way = unit_or(vec3f(change.xy - center * change.z, 0.0), vec3f(1.0, 0.0, 0.0));
        return vec2f(way.x * axis.x - way.y * axis.y, way.y * axis.x + way.x * axis.y);
    }
    return axis;
}

fn about(axis: vec3f, turns: f32) -> vec4f {
    let half = circle(0.5 * (turns - floor(turns)));
    return vec4f(axis * half.y, half.x);
}

fn heading(velocity: vec3f) -> vec4f {
    let x = vec3f(1.0, 0.0, 0.0);
    let way = unit_or(velocity, x);
    let level = unit_or(vec3f(way.x, 0.0, way.z), x);
    let yaw = unit_or(level + x, vec3f(0.0, 0.0, 1.0));
    let pitch = unit_or(vec3f(1.0 + dot3(way, level), way.y, 0.0), x);
    return quaternion_product(vec4f(0.0, -yaw.z, 0.0, yaw.x), vec4f(0.0, 0.0, pitch.y, pitch.x));
}

fn orientation_of(look: Look, particle: Particle, seen: Appearance) -> vec4f {
    let id = particle.id;
    let spun_for = spun(look, seen.seconds);
    let tumble = look.tumble + look.tumble_width * random3(id, FOR_TUMBLING);
    let turns = look.orientation + look.orientation_width * random3(id, FOR_ORIENTATION) + tumble * spun_for;
    var turn = about(vec3f(0.0, 0.0, 1.0), turns_of(look, id, spun_for));
    turn = quaternion_product(about(vec3f(1.0, 0.0, 0.0), turns.x), turn);
    turn = quaternion_product(about(vec3f(0.0, 1.0, 0.0), turns.y), turn);
    turn = quaternion_product(about(vec3f(0.0, 0.0, 1.0), turns.z), turn);
    if any(look.roll != vec2f()) {
        let rolled = seen.position * random_in(look.roll, id, FOR_ROLLING);
        turn = quaternion_product(about(vec3f(1.0, 0.0, 0.0), rolled.z + rolled.y), turn);
        turn = quaternion_product(about(vec3f(0.0, 0.0, 1.0), -rolled.x), turn);
    }
    if HEADINGS && (look.traits & ALONG_VELOCITY) != 0u {
        turn = quaternion_product(heading(particle.velocity), turn);
    }
    return turn;
}
