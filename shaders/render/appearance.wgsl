// A particle's size and colour, however it is drawn. The twin of `src/cpu/render/appearance.rs`.

@group(0) @binding(1) var<storage> tables: Looks;
@group(0) @binding(2) var<storage> places: array<vec4u>;
@group(0) @binding(3) var<storage> motions: array<vec4u>;
@group(0) @binding(4) var<storage> lives: array<vec2u>;

struct Appearance {
    position: vec3f,
    size: f32,
    color: vec4f,
    opacity: f32,
    age: f32,
    lived: f32,
    seconds: f32,
    progress: f32,
    alive: bool,
}

struct Cells {
    shown: u32,
    next: u32,
    share: f32,
}

// The values of the curves that start with the key `first`, at `progress`.
fn key_at(first: u32, progress: f32) -> Key {
    if !CURVES {
        return Key(vec4f(1.0), 0.0, 1.0, 1.0, 1.0, 0.0, 0u, vec2u());
    }
    var row = first;
    while tables.keys[row + 1u].at <= progress {
        row++;
    }
    let a = tables.keys[row];
    let b = tables.keys[row + 1u];
    let share = (progress - a.at) * a.steepness;
    let numbers = vec3f(a.opacity, a.size, a.intensity);
    let mixed = numbers + (vec3f(b.opacity, b.size, b.intensity) - numbers) * share;
    return Key(a.color + (b.color - a.color) * share, progress, mixed.x, mixed.y, mixed.z, 0.0, 0u, vec2u());
}

// What twinkle and strobe multiply the light by. Twinkle keeps its mean.
fn flicker(look: Look, id: u32, seconds: f32) -> f32 {
    var level = 1.0;
    if TWINKLES && look.twinkle > 0.0 {
        let tick = u32(i32(seconds * look.twinkle_rate + random(id, FOR_BLINK)));
        let draw = random(descend(id, tick), FOR_TWINKLE);
        level = 1.0 + look.twinkle * (draw * draw * (draw * draw) * 5.0 - 1.0);
    }
    if STROBES && look.strobe.x + look.strobe.y > 0.0 {
        let phase = seconds * random_in(look.strobe, id, FOR_STROBE) + random(id, FOR_BLINK);
        level = select(0.0, level, phase - floor(phase) < look.duty);
    }
    return level;
}

// The light that the frame's first `lights` point lights cast on `position`.
fn lighting_at(position: vec3f, lights: u32) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < lights; index++) {
        let light = frame.lights[index];
        let offset = light.position - position;
        let share = reciprocal(1.0 + dot3(offset, offset) * light.falloff);
        sum = sum + light.color * (share * share);
    }
    return sum;
}

// The alpha of `layers` layers of `alpha`. Series keep the digits that `1 - x` would lose.
fn layered(alpha: f32, layers: f32) -> f32 {
    let faint = alpha < 0.0625;
    let y = select(1.0 - power(1.0 - alpha, 0.03125), alpha, faint);
    let thickness = y * (1.0 + y * (0.5 + y * (0.33333334 + y * 0.25))) * select(32.0 * layers, layers, faint);
    return select(1.0 - power(2.7182817, -thickness), thickness * (1.0 - 0.5 * thickness), thickness < 0.004);
}

fn cells_at(look: Look, id: u32, seen: Appearance) -> Cells {
    if !FLIPBOOKS {
        return Cells(look.shape, look.shape, 0.0);
    }
    let played = select(seen.progress * f32(look.frames), seen.seconds * look.fps, look.fps > 0.0);
    let cell = u32(i32(played * 1.000001 + 1e-3));
    let last = select(look.frames - 1u, NONE, look.fps > 0.0);
    let start = select(0u, u32(i32(random(id, FOR_FRAME) * f32(look.frames))), (look.traits & RANDOM_START) != 0u);
    let both = look.shape + (start + min(vec2u(cell, cell + 1u), vec2u(last))) % look.frames;
    return Cells(both.x, both.y, saturate(played - to_float(cell)));
}

fn appearance(look: Look, particle: Particle) -> Appearance {
    let id = particle.id;
    let age = in_steps(minus(Fixed(0u, frame.now), birth_of(particle.tag, particle.born))) - frame.lag;
    let lived = age - select(0.0, random_in(look.delay, id, FOR_DELAY), DELAYS);
    let seconds = max(lived, 0.0) * frame.dt;
    let lifetime = random_in(look.lifetime, id, FOR_LIFETIME);
    let progress = select(0.0, clamp(lived * reciprocal(lifetime), 0.0, 1.0), look.mortal != 0u);
    var key = key_at(look.first_key, progress);
    if SPEED_CURVES && look.speed_key != NONE {
        let more = key_at(look.speed_key, min(length3(particle.velocity), look.top_speed));
        key.color = key.color * more.color;
        key.opacity = key.opacity * more.opacity;
        key.size = key.size * more.size;
    }

    let position = particle.position - particle.velocity * frame.rewind;
    var size = random_in(look.size, id, FOR_SIZE) * key.size;
    var firing = FiringRow();
    if HANDLES && (look.flags & HANDLED) != 0u {
        firing = tables.firings[id & FIRING_MASK];
        size = size * firing.scale;
    }
    var base_color = tables.colors[select(look.first_color + palette_index(particle.state, look.colors), 0u, COLORS == 1u)];
    if HANDLES && (look.flags & RECOLORED) != 0u && firing.recolors != 0u {
        base_color = vec4f(firing.color, base_color.w);
    }
    if HOLDS_COLORS && look.color_bits > 0u {
        base_color = vec4f(unpack_color(particle.state, look.color_bits), 1.0);
    }
    var light = vec3f(look.intensity * key.intensity * flicker(look, id, seconds));
    if LIT {
        light = light + lighting_at(position, select(0u, frame.light_count, look.lit > 0.0)) * look.lit;
    }
    let color = vec4f(base_color.xyz * key.color.xyz * light, key.color.w);
    let alive = lived > -1e-3 && (look.mortal == 0u || lived < lifetime) && (particle.state & LOST) == 0u;
    return Appearance(position, size, color, base_color.w * look.opacity * key.opacity, age, lived, seconds, progress, alive);
}

fn tone(look: Look, color: vec4f, own_opacity: f32, depth: f32) -> vec4f {
    var opacity = own_opacity * saturate((frame.fade.x - depth) * frame.fade.y);
    if THINNED && look.layers != 1.0 {
        let alpha = min(opacity * color.w * look.image_alpha, 1.0);
        opacity = opacity * (layered(alpha, look.layers) * reciprocal(alpha));
    }
    return vec4f(color.xyz, look.cover * color.w) * opacity;
}

// Only on the GPU.

fn particle_at(slot: u32) -> Particle {
    return gather(places[slot], motions[slot], lives[slot]);
}
