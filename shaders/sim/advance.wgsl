// The second pass of a step: integrates the survivors and compacts them into the other set of
// streams. The twin of `src/cpu/sim/advance.rs`.
//
// A thread past the end, or whose particle has died, does the same work on a particle flagged `LOST`
// and stores nothing. An early return would put the rest in a branch, where lavapipe loads each
// constant once for every lane.

// With a `rank` of one it gives the particle's first knot.
fn advance_particle(original: Particle, kind: Kind, present: bool, rank: u32) -> Particle {
    var particle = original;
    var reborn = false;
    particle.state = select(LOST, particle.state & ~FRESH, present);
    var movement: Movement;
    if BOUNDS == RECYCLE {
        // A loop, which cannot be unrolled, so that the kernel holds one copy of `move_particle`.
        var steps = step_.length;
        for (var life = 0u; life < 2u + unknown_zero(); life++) {
            reborn = life > 0u;
            movement = move_particle(particle, kind, steps, reborn && (kind.flags & CONTACT_MATTERS) != 0u);
            if reborn || movement.ending != OUTSIDE {
                break;
            }
            particle = respawn(particle, kind);
            steps = steps_lived(particle, kind);
        }
    } else {
        movement = move_particle(particle, kind, step_.length, false);
    }
    if RIBBONS && rank == 1u {
        if reborn {
            return ranked(knot(particle.position, birth_of(particle.tag, particle.born), JUMP), rank);
        }
        return first_knot(movement, Fixed(0u, step_.now - 1u));
    }
    return apply_movement(particle, movement);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn advance(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let thread = group_index(group) * WORKGROUP_SIZE + local_index;
    let index = min(thread, work.header.counters.previous - 1u);
    let word = work.words[index / 32u].dead_and_before;
    let bit = 1u << (index % 32u);
    let present = (index == thread) & ((word.x & bit) == 0u);
    // A workgroup lies within one block, so a driver can load this once for all its lanes.
    let first = work.blocks[min(group_index(group) * WORKGROUP_SIZE / (32u * SCAN_SIZE), BLOCKS - 1u)].x + word.y;
    let slot = first + countOneBits(~word.x & (bit - 1u));
    var old = old_particle(index);
    let rank = rank_of(old);
    if RIBBONS {
        old = old_particle(index - rank);
    }
    let kind = tables.kinds[kind_row(old)];
    var particle = advance_particle(old, kind, present && rank < 2u, rank);
    if RIBBONS && rank >= 2u {
        particle = shifted_knot(index - rank, old, kind, rank);
    }
    if present {
        store(slot, particle);
    }
    mark(slot, particle, kind, present && rank == 0u);
}

// In a step in which nothing can die, particles stay in their slots.
@compute @workgroup_size(WORKGROUP_SIZE)
fn advance_in_place(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let thread = group_index(group) * WORKGROUP_SIZE + local_index;
    let slot = min(thread, work.header.counters.previous - 1u);
    let old = gather(places[slot], motions[slot], lives[slot]);
    let kind = tables.kinds[kind_row(old)];
    let particle = advance_particle(old, kind, slot == thread, 0u);
    if slot == thread {
        store_motion(slot, particle);
        if particle.born != old.born || particle.state != old.state {
            lives[slot] = vec2u(particle.born, particle.state);
        }
    }
    let ended = ((particle.state & ~old.state & LOST) != 0u) | (SINKING && (particle.state & SUNK) == SUNK);
    mark(slot, particle, kind, (slot == thread) & ended);
}

// Only on the GPU.

// Marks `particle`, now in `slot`, if it is `present` and may die or spawn in the next step.
fn mark(slot: u32, particle: Particle, kind: Kind, present: bool) {
    let lost = (particle.state & LOST) != 0u;
    let watched = (SPAWNS || PATH_DEPENDENCE) && (kind.flags & (SPAWNS_IN_LIFE | PATH_DEPENDENT)) != 0u;
    let life = lifespan(kind, particle.id);
    let age = age_of(particle);
    let dying = MORTALS && !before(plus(age, ONE_STEP), life);
    let born_expired = MORTALS && (((particle.state & (FRESH | LOST)) == FRESH) & !before(age, life));
    let expired = born_expired | ((SINKING || RIBBONS) && (particle.state & SUNK) == SUNK);
    if RIBBONS && present && kind.knots > 0u && !is_knot(particle) && !is_preview() {
        atomicAdd(&work.header.expired, kind.knots);
    }
    if present & (lost | watched | dying) & !is_preview() {
        atomicOr(&work.marks[slot / 32u], 1u << (slot % 32u));
        if expired {
            atomicAdd(&work.header.expired, 1u);
        } else if lost {
            atomicAdd(&work.header.lost, 1u);
        }
    }
}

// A function, since for Metal naga packs a struct's `vec3f` into a type that cannot be bitcast.
fn with_word(vector: vec3f, word: u32) -> vec4u {
    return vec4u(bitcast<vec3u>(vector), word);
}

fn store_motion(slot: u32, particle: Particle) {
    places[slot] = with_word(particle.position, particle.id);
    motions[slot] = with_word(particle.velocity, particle.tag);
}

fn store(slot: u32, particle: Particle) {
    store_motion(slot, particle);
    lives[slot] = vec2u(particle.born, particle.state);
}
