// What a move is given and what it yields. The twin of `src/cpu/sim/movement.rs`.

const ALIVE = 0u;
const DIED = 1u;
const OUTSIDE = 2u;

struct Flight {
    drift: vec3f,
    seconds: f32,
    dt: f32,
    late: f32,
    ahead: f32,
    skin: f32,
    defer_contact: bool,
}

struct Contact {
    position: vec3f,
    velocity: vec3f,
    normal: vec3f,
    seconds: f32,
}

struct Movement {
    position: vec3f,
    velocity: vec3f,
    state: u32,
    ending: u32,
    seconds: f32,
    hit: bool,
    contact: Contact,
    wrapped: bool,
}

fn start_movement(particle: Particle, seconds: f32) -> Movement {
    return Movement(particle.position, particle.velocity, particle.state, ALIVE, seconds, false, Contact(), false);
}

fn headed(original: Particle, kind: Kind, velocity: vec3f) -> vec3f {
    if HEADINGS {
        let rests = (kind.flags & KEEPS_HEADING) != 0u && all(abs(velocity) < vec3f(AT_REST));
        return select(velocity, unit_or(original.velocity, vec3f()) * CRAWL, rests);
    }
    return velocity;
}

fn apply_movement(original: Particle, movement: Movement) -> Particle {
    let lost = any(max(magnitudes(movement.position), magnitudes(movement.velocity)) > vec3u(bitcast<u32>(HUGE)));
    var particle = original;
    particle.position = snapped(movement.position, lost);
    particle.velocity = snapped(movement.velocity, lost);
    particle.state = select(movement.state, (movement.state & ~STUCK) | LOST, lost);
    return particle;
}

// Only on the GPU.

// By the bits, since a driver may assume that there is no NaN and ignore the sign of zero.
fn magnitudes(v: vec3f) -> vec3u {
    return bitcast<vec3u>(v) & vec3u(0x7fffffffu);
}

fn snapped(v: vec3f, lost: bool) -> vec3f {
    let tiny = magnitudes(v) < vec3u(bitcast<u32>(TINY));
    return bitcast<vec3f>(select(bitcast<vec3u>(v), vec3u(), tiny | vec3(lost)));
}
