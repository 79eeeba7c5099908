// Whether a particle dies in this step, and how many children it spawns. The twin of
// `src/cpu/sim/lifetime.rs`.

struct Outcome {
    dies: bool,
    spawns_on_death: bool,
    hit: bool,
    since: Fixed,
    stored_age: Fixed,
    until: Fixed,
    steps: f32,
}

fn delay_of(kind: Kind, id: u32) -> Fixed {
    if !DELAYS {
        return Fixed();
    }
    return fixed(random_in(kind.delay, id, FOR_DELAY));
}

fn lifespan(kind: Kind, id: u32) -> Fixed {
    if !MORTALS {
        return Fixed(NONE);
    }
    let life = plus(delay_of(kind, id), fixed(random_in(kind.lifetime, id, FOR_LIFETIME)));
    return select(Fixed(NONE), life, (kind.flags & MORTAL) != 0u);
}

fn outcome_of(particle: Particle, kind: Kind) -> Outcome {
    let age = age_of(particle);
    let life = lifespan(kind, particle.id);
    var outcome = Outcome();
    outcome.dies = !before(age, life);
    outcome.spawns_on_death = outcome.dies;
    outcome.stored_age = earlier(minus(Fixed(0u, step_.now - 1u), birth_of(particle.tag, particle.born)), life);
    outcome.since = select(outcome.stored_age, Fixed(), (particle.state & FRESH) != 0u);
    outcome.until = earlier(age, life);
    outcome.steps = in_steps(minus(outcome.until, outcome.stored_age));
    if PATH_DEPENDENCE && (kind.flags & PATH_DEPENDENT) != 0u {
        let movement = move_particle(particle, kind, outcome.steps, false);
        outcome.hit = movement.hit;
        if movement.ending == DIED || (movement.ending == OUTSIDE && kind.respawner == NONE) {
            outcome.dies = true;
            outcome.spawns_on_death = movement.ending == DIED;
            outcome.until = earlier(outcome.until, after(outcome.stored_age, movement.seconds));
        }
    }
    let killed = HANDLES && is_handled(kind) && firing_of(particle.id).killed != 0u;
    if killed || is_knot(particle) || (particle.state & SUNK) == LOST || ((particle.state & LOST) != 0u && kind.first_spawner == kind.end_spawner) {
        outcome = Outcome();
        outcome.dies = rank_of(particle) == 0u;
    }
    return outcome;
}

fn after(age: Fixed, seconds: f32) -> Fixed {
    return plus(age, fixed(seconds * reciprocal(step_.dt) + (1.0 / 131072.0)));
}

fn spawning_time(spawner: Spawner, kind: Kind, id: u32, age: Fixed) -> Fixed {
    return since(earlier(since(age, delay_of(kind, id)), spawner.stop), spawner.start);
}

fn spawned_by(spawner: Spawner, kind: Kind, id: u32, age: Fixed) -> Fixed {
    let phase = random_bits(id ^ spawner.seed, FOR_PHASE) & spawner.stagger;
    return plus(times(spawning_time(spawner, kind, id, age), spawner.rate), Fixed(phase, 0u));
}

fn spawn_count(spawner: Spawner, particle: Particle, kind: Kind, outcome: Outcome) -> u32 {
    if spawner.trigger == ON_LIFE && (particle.state & DORMANT) == 0u {
        return spawned_by(spawner, kind, particle.id, outcome.until).y - spawned_by(spawner, kind, particle.id, outcome.since).y;
    }
    let due = (spawner.trigger == ON_DEATH && outcome.spawns_on_death) || (spawner.trigger == ON_COLLISION && outcome.hit);
    return select(0u, spawner.count, due);
}
