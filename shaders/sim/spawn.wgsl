// The state of a new particle, from an emitter or a parent. The twin of `src/cpu/sim/spawn.rs`.

struct Origin {
    position: vec3f,
    velocity: vec3f,
    axis: vec3f,
    born: Fixed,
    family: u32,
    number: u32,
    burst: u32,
    state: u32,
    firing: u32,
}

fn from_axis_frame(axis: vec3f, local: vec3f) -> vec3f {
    let helper = select(vec3f(0.0, 1.0, 0.0), vec3f(0.0, 0.0, -1.0), abs(axis.y) > 0.99);
    let x = unit_or(cross3(helper, axis), vec3f(1.0, 0.0, 0.0));
    return x * local.x + cross3(axis, x) * local.y + axis * local.z;
}

fn in_cone(spread: f32, id: u32, purpose: u32) -> vec3f {
    let drop = spread * random(id, purpose);
    return vec3f(circle(random(id, purpose + 1u)) * root(drop * (2.0 - drop)), 1.0 - drop);
}

fn within_shape(spawner: Spawner, id: u32) -> vec3f {
    let draws = random3(id, FOR_SHAPE);
    if spawner.shape == LINE {
        return spawner.extent * (draws.x - 0.5);
    }
    if spawner.shape == BOX {
        return spawner.extent * (draws - 0.5);
    }
    if ROUND_SHAPES && spawner.shape == RING {
        let radius = spawner.radius * root(spawner.hollow + (1.0 - spawner.hollow) * draws.x);
        return from_axis_frame(spawner.extent, vec3f(circle(draws.y) * radius, 0.0));
    }
    if ROUND_SHAPES && spawner.shape != POINT {
        let depth = select(max(max(draws.x, draws.y), draws.z), 1.0, spawner.shape == SHELL);
        return in_cone(2.0, id, FOR_DEPTH) * (spawner.radius * depth);
    }
    return vec3f();
}

fn child_id(spawner: Spawner, family: u32, number: u32, burst: u32) -> u32 {
    var id = descend(family, number);
    if VARIES && spawner.vary > 0.0 {
        let wanted = random(burst, FOR_SHELL + 2u);
        let others = vec2u(descend(id, 1u), descend(id, 2u));
        id = select(id, others.x, abs(random(others.x, FOR_LIFETIME) - wanted) < abs(random(id, FOR_LIFETIME) - wanted));
        id = select(id, others.y, abs(random(others.y, FOR_LIFETIME) - wanted) < abs(random(id, FOR_LIFETIME) - wanted));
    }
    return id;
}

fn unevenness(spawner: Spawner, direction: vec3f, burst: u32, id: u32) -> f32 {
    let along = dot3(direction, 2.0 * random3(burst, FOR_LOBES) - 1.0);
    let aside = dot3(direction, 2.0 * random3(burst, FOR_LOBES + 3u) - 1.0);
    let size = random(burst, FOR_SHELL) - 0.5;
    let own = random(id, FOR_SHELL + 1u) - 0.5;
    let off = size * 0.08 + own * 0.04 + (0.33 - along * along) * 0.06 + aside * (0.03 + along * 0.04);
    return max(1.0 + spawner.vary * off, 0.1);
}

fn direction_of(spawner: Spawner, origin: Origin, id: u32) -> vec3f {
    var axis = origin.axis;
    if PATTERNS && spawner.tumble > 0.0 {
        axis = from_axis_frame(axis, in_cone(spawner.tumble, origin.burst, FOR_TUMBLE));
    }
    var local = in_cone(spawner.spread, id, FOR_DIRECTION);
    if PATTERNS && spawner.points > 0u {
        let point = tables.points[spawner.first_point + origin.number % spawner.points];
        let roll = circle(spawner.roll * (2.0 * random(origin.burst, FOR_ROLL) - 1.0));
        local = vec3f(point.x * roll.x - point.y * roll.y, point.x * roll.y + point.y * roll.x, point.z);
    }
    if PATTERNS && spawner.jitter > 0.0 {
        local = local + (2.0 * random3(id, FOR_JITTER) - 1.0) * spawner.jitter;
    }
    if VARIES && spawner.vary > 0.0 {
        local = local * unevenness(spawner, local, origin.burst, id);
    }
    return from_axis_frame(axis, local);
}

fn initialize(spawner: Spawner, kind: Kind, origin: Origin) -> Particle {
    let id = select(child_id(spawner, origin.family, origin.number, origin.burst), handled_id(origin.family, origin.number, origin.firing), is_handled(kind));
    var offset = within_shape(spawner, id);
    var inherited = origin.state;
    if SURFACES && spawner.shape >= MESH {
        let facet = choose_facet(spawner, id);
        offset = on_facet(spawner, facet, id);
        if spawner.shape != TEXT {
            inherited = pack_color(unpack_color(facet.color, FACET_COLOR_BITS), kind.tint.color_bits);
        }
    }
    var drawn = spawner.velocity + spawner.velocity_width * random3(id, FOR_VELOCITY);
    var aimed = direction_of(spawner, origin, id) * random_in(spawner.speed, id, FOR_SPEED);
    if any(spawner.turn.xyz != vec3f()) {
        offset = quaternion_rotate3(spawner.turn, offset);
        drawn = quaternion_rotate3(spawner.turn, drawn);
        aimed = select(aimed, quaternion_rotate3(spawner.turn, aimed), spawner.frame == WORLD_FRAME);
    }
    var velocity = origin.velocity * spawner.inherit + drawn + aimed;
    if HANDLES && is_handled(kind) {
        let firing = firing_of(id);
        offset = offset * firing.scale;
        velocity = (drawn + aimed) * firing.scale;
        if spawner.trigger == NEVER {
            offset = quaternion_rotate3(firing.turn, offset);
            velocity = quaternion_rotate3(firing.turn, velocity) + firing.velocity;
        }
        velocity = origin.velocity * spawner.inherit + velocity;
    }
    let tint = select(random_bits(id, FOR_TINT), inherited, (kind.flags & INHERITS_TINT) != 0u);
    let sunk = select(0u, SUNK, SINKING && (origin.state & SUNK) == SUNK);
    let state = FRESH | sunk | (tint & tint_mask(kind)) | select(0u, DORMANT, (kind.flags & BORN_DORMANT) != 0u);
    let tag = spawner.kind | (origin.born.x & 0xffff0000u);
    return Particle(origin.position + offset, id, velocity, tag, origin.born.y, state);
}

fn steps_lived(particle: Particle, kind: Kind) -> f32 {
    return in_steps(earlier(age_of(particle), lifespan(kind, particle.id)));
}

fn emit_particle(spawner: Spawner, origin: Origin, rank: u32) -> Particle {
    let kind = tables.kinds[spawner.kind];
    let particle = initialize(spawner, kind, origin);
    let movement = move_particle(particle, kind, steps_lived(particle, kind), (kind.flags & CONTACT_MATTERS) != 0u);
    if RIBBONS && rank > 0u {
        return newborn_knot(particle, movement, rank);
    }
    return apply_movement(particle, movement);
}

fn emitter_origin(spawner: Spawner, batch: Batch, index: u32) -> Origin {
    let later = to_float(index) * batch.spacing;
    let position = batch.position + batch.motion * (later * step_.dt);
    let born = minus(step_.end, since(fixed(max(batch.lag - later, 0.0)), Fixed(0u - step_.end.x, 0u)));
    return Origin(position, batch.motion, spawner.direction, born, batch.family, batch.number + index, batch.family, 0u, batch.firing);
}

fn respawn(old: Particle, kind: Kind) -> Particle {
    let spawner = tables.spawners[kind.respawner];
    let earlier_by = spawner.window.y * random(old.id, FOR_RESPAWN);
    var batch = Batch();
    batch.position = spawner.position - spawner.motion * (earlier_by * step_.dt);
    batch.motion = spawner.motion;
    batch.family = spawner.seed;
    batch.number = old.id;
    batch.lag = spawner.window.x + earlier_by;
    return initialize(spawner, kind, emitter_origin(spawner, batch, 0u));
}

fn child_origin(spawner: Spawner, parent: Particle, kind: Kind, outcome: Outcome, index: u32) -> Origin {
    var family = descend(parent.id, spawner.seed);
    var number = index;
    var age = outcome.until;
    var steps = outcome.steps;
    if spawner.trigger == ON_LIFE {
        let total = spawned_by(spawner, kind, parent.id, outcome.until);
        number = spawned_by(spawner, kind, parent.id, outcome.since).y + index;
        let ago = fixed(in_steps(Fixed(total.x, total.y - 1u - number)) * spawner.period);
        let began = plus(delay_of(kind, parent.id), spawner.start);
        age = plus(began, since(spawning_time(spawner, kind, parent.id, outcome.until), ago));
        steps = in_steps(since(age, outcome.stored_age));
    }
    let movement = move_particle(parent, kind, steps, false);
    var position = movement.position - movement.velocity * (in_steps(since(outcome.stored_age, age)) * step_.dt);
    var velocity = movement.velocity;
    if COLLIDERS > 0u && spawner.trigger == ON_COLLISION {
        family = descend(family, outcome.stored_age.y);
        position = movement.contact.position;
        velocity = movement.contact.velocity;
        age = earlier(outcome.until, after(outcome.stored_age, movement.contact.seconds));
    }
    var axis = spawner.direction;
    if spawner.frame != WORLD_FRAME {
        axis = unit_or(select(movement.contact.normal, velocity, spawner.frame == PARENT_FRAME), axis);
    }
    let born = plus(birth_of(parent.tag, parent.born), age);
    return Origin(position, velocity, axis, born, family, number, parent.id, (movement.state & SUNK) | inherited_tint(spawner, parent, kind, age), parent.id);
}
