// The points of ribbons. The twin of `src/cpu/sim/knots.rs`, which explains them.

fn knot(position: vec3f, time: Fixed, flags: u32) -> Particle {
    var point = Particle(position, 0u, vec3f(), KNOT | (time.x & 0xffff0000u), time.y, 0u);
    point = apply_movement(point, start_movement(point, 0.0));
    point.state = SUNK | flags;
    return point;
}

fn ranked(point: Particle, rank: u32) -> Particle {
    var result = point;
    result.state = (point.state & 0xffffu) | (rank << RANK_SHIFT);
    return result;
}

fn first_knot(movement: Movement, start: Fixed) -> Particle {
    if movement.wrapped {
        return ranked(knot(movement.position, step_.end, JUMP), 1u);
    }
    if movement.hit {
        return ranked(knot(movement.contact.position, after(start, movement.contact.seconds), CORNER), 1u);
    }
    return ranked(knot(vec3f(), Fixed(), UNUSED), 1u);
}

fn newborn_knot(particle: Particle, movement: Movement, rank: u32) -> Particle {
    let birth = birth_of(particle.tag, particle.born);
    if rank == 1u {
        return first_knot(movement, birth);
    }
    if rank == 2u {
        return ranked(knot(particle.position, birth, 0u), rank);
    }
    return ranked(knot(vec3f(), Fixed(), UNUSED), rank);
}

// `head` is the old slot of `particle`.
fn shifted_knot(head: u32, particle: Particle, kind: Kind, rank: u32) -> Particle {
    let earlier_step = step_.now - 1u;
    let due = u32(earlier_step % kind.knot_steps == 0u);
    let added = due + u32((old_lives[head + 1u].y & UNUSED) == 0u);
    if rank - 2u < due {
        return ranked(knot(particle.position, Fixed(0u, earlier_step), 0u), rank);
    }
    return ranked(old_particle(head + select(rank - added, 1u, rank - 2u < added)), rank);
}

// Only on the GPU.

// The slots that one particle of the kind `row` takes.
fn slots_of(row: u32) -> u32 {
    if !RIBBONS {
        return 1u;
    }
    return 1u + tables.kinds[row].knots;
}

// Counts the `count` slots from `first` on among the dead.
fn end_knots(first: u32, count: u32) {
    let end = first + count;
    for (var slot = first; slot < end; slot = (slot | 31u) + 1u) {
        let bits = min(end - slot, 32u - slot % 32u);
        atomicOr(&work.tallies[slot / 32u].dead, (0xffffffffu >> (32u - bits)) << (slot % 32u));
    }
}
