// A particle, gathered from its three streams. Each is read as one vector, since some drivers would
// read a struct a member at a time.

struct Particle {
    position: vec3f,
    id: u32,
    velocity: vec3f,
    tag: u32,
    born: u32,
    state: u32,
}

fn gather(place: vec4u, motion: vec4u, life: vec2u) -> Particle {
    return Particle(bitcast<vec3f>(place.xyz), place.w, bitcast<vec3f>(motion.xyz), motion.w, life.x, life.y);
}

fn kind_row(particle: Particle) -> u32 {
    return select(particle.tag & 0xffffu, 0u, KINDS == 1u || is_knot(particle));
}

fn is_knot(particle: Particle) -> bool {
    return RIBBONS && (particle.tag & 0xffffu) == KNOT;
}

// How many slots a knot comes after its particle. Zero for a particle.
fn rank_of(particle: Particle) -> u32 {
    return select(0u, particle.state >> RANK_SHIFT, is_knot(particle));
}
