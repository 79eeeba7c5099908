// One particle's motion over part of a step: controls, forces, colliders and bounds. The twin of
// `src/cpu/sim/motion.rs`.

fn bounds_excess(position: vec3f, radius: f32) -> vec3f {
    let volume = step_.volume;
    let offset = position - volume.center;
    let local = vec3f(dot3(offset, volume.right), dot3(offset, volume.up), dot3(offset, volume.forward));
    let widening = vec3f(volume.slope_x, volume.slope_y, 0.0) * max(local.z + volume.half.z, 0.0);
    let limit = volume.half + widening + vec3f(volume.secant_x, volume.secant_y, 1.0) * radius + TINY;
    let laps = max(floor((abs(local) + limit) * reciprocal3(2.0 * limit)), vec3f(1.0));
    return select(vec3f(), signs(local) * laps * (2.0 * limit), abs(local) > limit);
}

fn fly(particle: Particle, kind: Kind, flight: Flight) -> Movement {
    let middle = particle.position + particle.velocity * (0.5 * flight.seconds);
    let acceleration = acceleration_at(particle, kind, middle, flight.late);
    var movement = start_movement(particle, flight.seconds);
    if COLLIDERS > 0u {
        movement = collide(particle, kind, flight, acceleration);
    } else {
        let free = integrate(kind, particle.velocity, acceleration, kind.friction, flight.seconds);
        let drifts = RANDOM_VELOCITY_END > CONTROL_ACCELERATION_END;
        movement.position = particle.position + select(free.displacement, free.displacement + flight.drift * flight.seconds, drifts);
        movement.velocity = free.velocity;
    }
    if CAPTURES && captured(particle, movement.position, flight) {
        movement.ending = DIED;
    }
    return movement;
}

fn fly_in_substeps(original: Particle, kind: Kind, whole: Flight) -> Movement {
    let length = Fixed(step_.end.x, u32(step_.end.x == 0u));
    let start = (in_steps(since(length, age_of(original))) - 0.5) * step_.dt;
    let substeps = choose_substeps(original, whole.seconds, start);
    var flight = whole;
    let share = select(1.0, reciprocal(f32(i32(substeps.count))), substeps.count > 1u);
    flight.seconds = whole.seconds * share;
    flight.dt = whole.dt * share;
    var particle = original;
    var total = start_movement(original, whole.seconds);
    for (var index = 0u; index < substeps.count; index++) {
        let elapsed = flight.seconds * f32(i32(index));
        flight.late = start + elapsed + 0.5 * flight.seconds;
        flight.ahead = whole.ahead - elapsed;
        let part = fly(particle, kind, flight);
        total.position = part.position;
        total.velocity = part.velocity;
        total.state = part.state;
        total.ending = part.ending;
        if part.hit && !total.hit {
            total.hit = true;
            total.contact = part.contact;
            total.contact.seconds = elapsed + part.contact.seconds;
        }
        if part.ending != ALIVE || (part.state & STUCK) != 0u {
            total.seconds = elapsed + part.seconds;
            break;
        }
        total.velocity = conserve_energy(substeps.exact, particle, flight, part);
        particle.position = total.position;
        particle.velocity = total.velocity;
        if index + 1u == substeps.count {
            break;
        }
    }
    return total;
}

fn move_particle(original: Particle, planned: Kind, steps: f32, defer_contact: bool) -> Movement {
    var kind = planned;
    if HANDLES && is_handled(planned) {
        kind = scaled_kind(planned, original.id);
    }
    var particle = apply_controls(original, kind);
    let seconds = steps * step_.dt;
    let skin = skin_for(particle, seconds);
    var ahead = seconds;
    if MOVING_COLLIDERS {
        ahead = max(steps, min(in_steps(age_of(original)), step_.length)) * step_.dt;
    }
    if COLLIDERS > 0u && (particle.state & LOST) == 0u {
        particle.position = depenetrate(particle, kind.radius, skin, ahead);
        if MOVING_COLLIDERS {
            if (particle.state & STUCK) != 0u {
                particle.position = ride(particle, kind.radius, skin, ahead);
            }
        }
    }
    var movement = start_movement(particle, seconds);
    if (particle.state & (STUCK | DORMANT | LOST)) != 0u {
        movement.velocity = headed(original, kind, vec3f());
        return movement;
    }
    let flight = Flight(random_velocity(particle), seconds, step_.dt, 0.0, ahead, skin, defer_contact);
    if SUBSTEPS {
        movement = fly_in_substeps(particle, kind, flight);
    } else {
        movement = fly(particle, kind, flight);
    }
    movement.velocity = headed(original, kind, movement.velocity);
    if SINKING && (kind.flags & SINKS) != 0u && movement.position.y < -TINY && movement.velocity.y < TINY {
        movement.state |= SUNK;
    }
    if BOUNDS != OPEN {
        let over = bounds_excess(movement.position, kind.radius);
        if BOUNDS == WRAP {
            let volume = step_.volume;
            movement.position = movement.position - (volume.right * over.x + volume.up * over.y + volume.forward * over.z);
            movement.wrapped = any(over != vec3f());
            if COLLIDERS > 0u && movement.wrapped {
                particle.position = movement.position;
                movement.position = depenetrate(particle, kind.radius, skin_for(particle, 0.0), 0.0);
            }
        } else if movement.ending == ALIVE && any(over != vec3f()) {
            movement.ending = OUTSIDE;
        }
    }
    return movement;
}
