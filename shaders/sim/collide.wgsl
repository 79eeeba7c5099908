// Motion among colliders: bounces, sliding and rest. The twin of `src/cpu/sim/collide.rs`, which
// explains it.

struct Chord {
    start: vec3f,
    way: vec3f,
    seconds: f32,
    ahead: f32,
}

struct FirstHit {
    hit: Hit,
    row: u32,
}

fn crossing(gap: f32, lead: f32, bend: f32) -> f32 {
    let spread = root(lead * lead - 4.0 * bend * gap);
    let rising = lead > TINY;
    let share = select(2.0 * gap, lead + spread, rising) * reciprocal(select(spread - lead, -2.0 * bend, rising));
    return min(max(share, 0.0), 1.0);
}

fn drag_acceleration(kind: Kind, velocity: vec3f) -> vec3f {
    if !DRAG {
        return vec3f();
    }
    let air = kind.wind - velocity;
    return air * select(kind.drag, kind.drag + kind.quadratic_drag * length3(air), QUADRATIC_DRAG);
}

fn curve_gain(radius: f32, sliding: vec3f, impact: f32, press: f32, dt: f32) -> f32 {
    let squared = dot3(sliding, sliding);
    let curvature = reciprocal(radius);
    let most = 1.5 * (dt * dt) * curvature * (squared * curvature + press);
    let gain = min(min(impact * impact * reciprocal(squared), most), 1.0);
    return 1.0 + gain * reciprocal(1.0 + root(1.0 + gain));
}

fn sweep_all(particle: Particle, chord: Chord, radius: f32, skin: f32, supports: Supports) -> FirstHit {
    var first = FirstHit(Hit(vec3f(), MISS, false), NONE);
    let noise = 4e-7 * sum_abs(chord.way) + TINY;
    let entries = colliders_of(particle);
    for (var entry = entries.x; entry < entries.y; entry++) {
        let row = row_at(entry);
        let collider = tables.colliders[row];
        let own_skin = skin + collider.skin;
        let slack = select(noise, noise + 0.25 * own_skin, any(supports.rows == vec3u(row)));
        let point = carried(chord.start, collider.velocity, chord.ahead);
        let hit = sweep_placed(collider, point, carried(chord.way, collider.velocity, -chord.seconds), radius, own_skin, slack);
        if hit.amount < first.hit.amount {
            first = FirstHit(hit, row);
        }
        if entry + 1u == entries.y {
            break;
        }
    }
    return first;
}

fn first_hit(particle: Particle, chord: Chord, radius: f32, skin: f32, supports: Supports) -> FirstHit {
    if !(BOXES && RADII) {
        return sweep_all(particle, chord, radius, skin, supports);
    }
    var first: FirstHit;
    var gone = 0.0;
    for (var round = 0u; round < MAX_APPROACHES; round++) {
        let rest = Chord(chord.start + chord.way * gone, chord.way * (1.0 - gone), chord.seconds * (1.0 - gone), chord.ahead - chord.seconds * gone);
        first = sweep_all(particle, rest, radius, skin, supports);
        gone = gone + (1.0 - gone) * first.hit.amount;
        if !first.hit.on_edge || first.hit.amount <= TINY {
            break;
        }
    }
    first.hit.amount = gone;
    return first;
}

fn collide(particle: Particle, kind: Kind, flight: Flight, acceleration: vec3f) -> Movement {
    var movement = start_movement(particle, flight.seconds);
    var physical = movement.position;
    var supports = unsupported();
    var reaction = Reaction();
    var left = flight.seconds;
    var frame = vec3f();
    var pinched = false;
    for (var contact = 0u; contact < MAX_CONTACTS; contact++) {
        var in_frame = kind;
        in_frame.wind = carried(kind.wind, frame, -1.0);
        let start = carried(movement.velocity, frame, -1.0);
        let free = integrate(in_frame, start, acceleration + reaction.push, kind.friction + reaction.friction, left);
        let own = free.displacement + flight.drift * left;
        let way = carried(constrained((physical - movement.position) + own, supports), frame, left);
        let displacement = carried(own, frame, left);
        let chord = Chord(movement.position, way, left, flight.ahead - (flight.seconds - left));
        let first = first_hit(particle, chord, kind.radius, flight.skin, supports);
        if first.row == NONE {
            movement.position = movement.position + way;
            movement.velocity = carried(constrained(free.velocity, supports), frame, 1.0);
            break;
        }

        let collider = tables.colliders[first.row];
        let normal = first.hit.normal;
        let lead = (movement.velocity + flight.drift) * left;
        let approach = dot3(carried(way, collider.velocity, -left), normal);
        var share = crossing(-approach * first.hit.amount, dot3(lead, normal), approach - dot3(lead, normal));
        if MOVING_COLLIDERS && (collider.flags & DATED_BY_CHORD) != 0u {
            share = first.hit.amount;
        }
        movement.position = movement.position + way * first.hit.amount;
        physical = physical + (lead + (displacement - lead) * share) * share;
        physical = physical - normal * dot3(physical - movement.position, normal);
        movement.velocity = movement.velocity + (free.velocity - start) * share;
        left = left - left * share;
        if flight.defer_contact {
            movement.position = carried(movement.position, collider.velocity, left);
            break;
        }

        let outwards = dot3(carried(movement.velocity, collider.velocity, -1.0), normal);
        let impact = max(-outwards, 0.0);
        let pressing = acceleration + drag_acceleration(kind, movement.velocity - normal * outwards);
        let press = max(-dot3(pressing + reaction.push, normal), 0.0);
        let rebound = max(outwards, impact * collider.bounce);
        let clamped = -approach * first.hit.amount <= flight.skin && dot3(normal, supports.a) < -0.999;
        let rests = clamped || rebound <= press * flight.dt + TINY;
        if !rests {
            supports = unsupported();
        }
        if MOVING_COLLIDERS {
            frame = shared_frame(collider.velocity, normal, frame, supports.a);
        }
        supports = supported(supports, first.row, normal, collider.friction);
        let incoming = carried(movement.velocity, frame, -1.0) - normal * max(outwards, 0.0);
        let impulse = reaction_to(incoming, supports);
        var sliding = incoming + impulse.push;
        if SPHERES && collider.variant == SPHERE && rests {
            sliding = sliding * curve_gain(collider.extent.x + kind.radius, sliding, impact, press, flight.dt);
        }
        let braking = impulse.friction * select(1.0 + collider.bounce, 1.0, rests);
        let kept = max(1.0 - braking * inverse_root(dot3(sliding, sliding)), 0.0);
        let leaving = sliding * kept + normal * select(rebound, 0.0, rests);
        movement.velocity = carried(leaving, frame, 1.0);

        let stops = (kind.flags & (STICKS | DIES_ON_CONTACT)) != 0u;
        if !movement.hit && (stops || impact > 1.5 * press * flight.dt + TINY) {
            movement.hit = true;
            movement.contact = Contact(movement.position, movement.velocity, normal, flight.seconds - left);
        }
        if stops {
            let riding = carried(movement.position, collider.velocity, chord.ahead - (chord.seconds - left));
            movement.position = select(movement.position, riding, (kind.flags & STICKS) != 0u);
            movement.velocity = select(movement.velocity, vec3f(), (kind.flags & STICKS) != 0u);
            movement.state |= select(0u, STUCK, (kind.flags & STICKS) != 0u);
            movement.ending = select(ALIVE, DIED, (kind.flags & DIES_ON_CONTACT) != 0u);
            movement.seconds = flight.seconds - left;
            break;
        }

        let held = reaction_to(leaving * reciprocal(flight.dt) + pressing, supports);
        reaction = Reaction(held.push * 0.9999, held.friction);
        if MOVING_COLLIDERS {
            pinched |= (collider.flags & ON_A_PATH) == 0u;
            if contact + 1u == MAX_CONTACTS && !pinched {
                movement.position = carried(movement.position, collider.velocity, left);
            }
        }
    }
    return movement;
}
