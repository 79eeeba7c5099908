// From a knot to the segment of its ribbon that ends there. The twin of `src/cpu/render/ribbon.rs`,
// which explains it. `slot` is always that of the ribbon's particle.

struct Bead {
    seen: vec4f,
    age: f32,
    flags: u32,
}

struct End {
    pixel: vec2f,
    half: f32,
    along: f32,
    color: vec4f,
}

fn bead(slot: u32, look: Look, seen: Appearance, rank: u32) -> Bead {
    let knot = particle_at(slot + min(rank, look.knots));
    let age = in_steps(minus(Fixed(0u, frame.now), birth_of(knot.tag, knot.born))) - frame.lag;
    let flags = select(knot.state, UNUSED, rank > look.knots || age < -1e-3);
    return Bead(homogeneous(select(knot.position, seen.position, rank == 0u)), select(max(age, 0.0), 0.0, rank == 0u), select(flags, 0u, rank == 0u));
}

fn bearing(a: vec4f, b: vec4f) -> vec2f {
    let scale = reciprocal(abs(a.z) + abs(b.z));
    let way = (b.xy * (a.z * scale) - a.xy * (b.z * scale)) * scale;
    let squared = way.x * way.x + way.y * way.y;
    return select(vec2f(), way * inverse_root(squared), squared > 1e-6);
}

fn mitre(a: vec2f, b: vec2f) -> vec2f {
    return select(vec2f(), unit_or(vec3f(a + b, 0.0), vec3f(1.0, 0.0, 0.0)).xy, a.x * b.x + a.y * b.y > 0.7);
}

fn overhang(axis: vec2f, cut: vec2f) -> f32 {
    return select(1.1 * abs(axis.x * cut.y - axis.y * cut.x), 1.0, all(cut == vec2f()));
}

fn end_at(look: Look, seen: Appearance, point: vec4f, along: f32) -> End {
    let key = key_at(look.length_key, along);
    let inverse_w = reciprocal(point.z);
    let half = min(seen.size * key.size * (0.5 * frame.scale * inverse_w), 0.5 * MAX_HALF_SIZE);
    return End(point.xy * inverse_w, half, along, tone(look, seen.color * key.color, seen.opacity * key.opacity, point.w));
}

fn rivals_of(slot: u32, look: Look, rank: u32, reach: u32, sharp: bool) -> u32 {
    var counts = vec2u(select(0u, 2u, sharp));
    if BOUNCES {
        for (var other = max(rank, reach + 2u) - (reach + 1u); other <= min(rank + reach, look.knots); other++) {
            if (lives[slot + other].y & CORNER) != 0u {
                counts = max(counts, select(vec2u(), vec2u(3u * reach + 1u), vec2((other < rank), (other >= rank))));
            }
        }
    }
    return min(counts.x, rank - 1u) | (min(counts.y, look.knots - rank) << 16u);
}

fn project_knot(slot: u32, particle: Particle, look: Look, seen: Appearance, rank: u32) -> Projected {
    let first = 1u + u32((bead(slot, look, seen, 1u).flags & UNUSED) != 0u);
    let newer = select(rank - 1u, 0u, rank <= first);
    let ahead = bead(slot, look, seen, select(newer - 1u, 0u, newer <= first));
    let head = bead(slot, look, seen, newer);
    let tail = bead(slot, look, seen, rank);
    let behind = bead(slot, look, seen, rank + 1u);
    let span = min(look.ribbon_steps, seen.lived);
    let axis = bearing(head.seen, tail.seen);
    if !seen.alive || (tail.flags & UNUSED) != 0u || (head.flags & JUMP) != 0u || head.age >= span || all(axis == vec2f()) {
        return Projected();
    }

    let kept = min((span - head.age) * reciprocal(tail.age - head.age), 1.0);
    let last = select(tail.seen, head.seen + (tail.seen - head.seen) * kept, kept < 1.0);
    let clipped = clip_streak(head.seen, last, seen.size * frame.scale);
    let ages = vec2f(head.age, min(tail.age, span)) * reciprocal(span);
    let start = end_at(look, seen, clipped.head, ages.x + (ages.y - ages.x) * clipped.cuts.x);
    let end = end_at(look, seen, clipped.tail, ages.y + (ages.x - ages.y) * clipped.cuts.y);
    let starts = rank <= first || (ahead.flags & JUMP) != 0u || clipped.cuts.x > 0.0;
    let ends = tail.age >= span - 1e-3 || (tail.flags & JUMP) != 0u || (behind.flags & UNUSED) != 0u || clipped.cuts.y > 0.0;
    let cap = select(axis, vec2f(), look.shape == GLOW);
    let head_cut = select(mitre(bearing(ahead.seen, head.seen), axis), cap, starts);
    let tail_cut = select(mitre(axis, bearing(tail.seen, behind.seen)), cap, ends);

    let way = end.pixel - start.pixel;
    let length = abs(way.x * axis.x + way.y * axis.y);
    let half = max(max(start.half, end.half), select(0.0, GLOW_RADIUS, look.shape == GLOW));
    let reach = u32(i32(1.0 + min(4.0 * half * reciprocal(length), f32(MAX_RIVALS / 3u - 1u))));
    let sharp = (!starts && all(head_cut == vec2f())) || (!ends && all(tail_cut == vec2f()));
    let past = (half + 0.5) * max(overhang(axis, head_cut), overhang(axis, tail_cut));
    let depth = 0.5 * (clipped.head.w + clipped.tail.w);
    let bright = any(max(start.color, end.color) > vec4f(MIN_FLOAT16)) && max(start.half, end.half) > 1e-6;
    if !bright || depth <= NEAR || clipped.cuts.x + clipped.cuts.y >= 1.0 {
        return Projected();
    }
    let flat = select(select(0u, HEAD_END, starts) | select(0u, TAIL_END, ends), 0u, look.shape == GLOW);
    let extension = Extension(
        vec4f(start.pixel, end.pixel),
        vec4f(head_cut, tail_cut),
        vec4f(start.half, end.half, start.along, end.along),
        encode_float16x4(start.color),
        encode_float16x4(end.color),
        vec2f(clipped.head.w, clipped.tail.w),
        cells_at(look, particle.id, seen).shown | SEGMENT | flat,
        rivals_of(slot, look, rank, reach, sharp),
    );
    let sprite = Sprite(vec4f(), 0.5 * (start.pixel + end.pixel), 1.002 * vec2f(0.5 * length + past, half), axis, EXTENSION);
    return Projected(sprite, depth, extension);
}
