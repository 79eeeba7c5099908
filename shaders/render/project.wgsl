// Projects each particle to a sprite, culls it, and writes its depth key and its box of tiles. The
// arithmetic is exact. The twin of `src/cpu/render/project.rs`.

@group(0) @binding(5) var<storage, read_write> sprites: array<PackedSprite>;
@group(0) @binding(6) var<storage, read_write> more_sprites: array<PackedSprite>;
@group(0) @binding(7) var<storage, read_write> keys: array<u32>;
@group(0) @binding(8) var<storage, read_write> boxes: array<u32>;
@group(0) @binding(9) var<storage, read_write> extensions: array<Extension>;

struct Projected {
    sprite: Sprite,
    // Zero if it is not to be drawn.
    depth: f32,
    extension: Extension,
}

// The seconds over which a glow is drawn out.
fn streak_of(look: Look) -> f32 {
    if BLURS_MOTION && frame.shutter > 0.0 && look.shape == GLOW && (look.traits & AS_CARD) == 0u {
        return frame.shutter * max(floor(look.streak * reciprocal(frame.shutter) + 0.5), 1.0);
    }
    return look.streak;
}

fn project_particle(particle: Particle, look: Look, seen: Appearance) -> Projected {
    let alive = seen.alive && !(MESH_KINDS && look.mesh != NONE) && !(RIBBONS && look.knots > 0u);
    var streak = Streak(homogeneous(seen.position), vec4f(), vec2f());
    let drawn_out = streak_of(look);
    if STREAKS && drawn_out > 0.0 {
        let tail = seen.position + open_way(particle, seen.position, particle.velocity * -min(drawn_out, seen.age * frame.dt));
        streak = clip_streak(streak.head, homogeneous(tail), seen.size * (0.5 * frame.scale));
    }
    let depth = streak.head.w;
    let inverse_w = reciprocal(streak.head.z);
    var radius = min(seen.size * (0.5 * frame.scale * inverse_w), MAX_HALF_SIZE);
    var height = height_share(look, particle.id);
    var sprite = Sprite(tone(look, seen.color, seen.opacity, depth), streak.head.xy * inverse_w, vec2f(radius), vec2f(1.0, 0.0), look.shape);
    if CARDS {
        if alive && (look.traits & AS_CARD) != 0u {
            let card = card_of(look, particle, seen);
            radius = speck_radius(card);
            if radius < 0.0 {
                return project_card(look, card, cells_at(look, particle.id, seen), sprite.color);
            }
            height = 1.0;
            sprite.half = vec2f(radius);
        }
    }

    if GLOWS && look.shape == GLOW {
        let width = max(radius, GLOW_RADIUS);
        var stretch = 0.0;
        if STREAKS {
            let offset = 0.5 * (sprite.center - streak.tail.xy * reciprocal(streak.tail.z));
            let length = root(offset.x * offset.x + offset.y * offset.y);
            let share = max(1.0 - streak.cuts.x - streak.cuts.y, 0.0);
            sprite.color = sprite.color * share;
            if drawn_out > 0.0 && share > 0.0 && length > 0.01 {
                stretch = length;
                sprite.axis = offset;
                sprite.center = sprite.center - offset;
            }
        }
        if BLURS_MOTION && frame.shutter > 0.0 {
            stretch = max(stretch - 0.43 * width, 0.0);
        }
        // Widening and stretching spread the same light over more pixels.
        sprite.half = vec2f(width + stretch, width);
        sprite.color = sprite.color * (radius * radius * reciprocal(width * (width + 2.328 * stretch)));
    } else if (DISCS || BALLS) && look.shape <= BALL && radius < MIN_DISC_RADIUS {
        // The square of the same area, whose coverage of a pixel is exact.
        sprite.color = vec4f(sprite.color.xyz * select(1.0, BALL_MEAN, look.shape == BALL), sprite.color.w);
        sprite.half = sprite.half * 0.8862269;
        sprite.shape = SQUARE;
    } else {
        if SPINS && look.shape >= SQUARE && radius * max(height, 1.0) >= MIN_TURNED_HALF {
            sprite.axis = picture_axis(look, particle, seen.seconds, sprite.center);
        }
        if TEXTURES || ASPECTS {
            sprite.half.y = radius * height;
            sprite.shape = cells_at(look, particle.id, seen).shown;
        }
    }
    let bright = any(sprite.color > vec4f(MIN_FLOAT16)) && radius > 1e-6;
    return Projected(sprite, select(0.0, depth, bright && alive && depth > NEAR), Extension());
}

// Only on the GPU.

fn project_slot(slot: u32) -> Projected {
    var particle = particle_at(slot);
    let rank = rank_of(particle);
    if RIBBONS {
        particle = particle_at(slot - rank);
    }
    let look = tables.looks[kind_row(particle)];
    let seen = appearance(look, particle);
    if RIBBONS {
        if rank > 0u {
            return project_knot(slot - rank, particle, look, seen, rank);
        }
    }
    return project_particle(particle, look, seen);
}

// Threads past the end return late, for the reason that `shaders/sim/advance.wgsl` gives.
@compute @workgroup_size(WORKGROUP_SIZE)
fn project(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let index = group_index(group) * WORKGROUP_SIZE + local_index;
    let slot = min(index - frame.guides, max(frame.slots, 1u) - 1u);
    var seen = project_slot(slot);
    if EXTENDED && seen.sprite.shape == EXTENSION {
        seen.sprite.shape += index;
    }
    var packed = pack(seen.sprite);
    var depth = seen.depth;
    if GUIDES && index < frame.guides {
        packed = sprites[index];
        depth = bitcast<f32>(MAX_DEPTH_KEY - keys[index]);
    }
    let pixels = pixel_bounds(unpack(packed), frame.size);
    let visible = depth > 0.0 && all(pixels.xy <= pixels.zw);
    if index >= frame.guides + frame.slots {
        return;
    }
    if SPRITES == FIRST_BUFFER_SPRITES || index < FIRST_BUFFER_SPRITES {
        sprites[index] = packed;
    } else if SPRITES > FIRST_BUFFER_SPRITES {
        more_sprites[index - FIRST_BUFFER_SPRITES] = packed;
    }
    if EXTENDED {
        if seen.sprite.shape >= EXTENSION {
            extensions[index] = seen.extension;
        } else if RIBBONS {
            // A rival looks at this.
            extensions[index].style = 0u;
        }
    }
    boxes[index * BOX_WORDS] = select(HIDDEN, pack_box(vec4u(vec4i(pixels)) / TILE), visible);
    if OCCLUDED {
        boxes[index * BOX_WORDS + 1u] = bitcast<u32>(depth);
    }
    if SORTED {
        keys[index] = select(HIDDEN, MAX_DEPTH_KEY - bitcast<u32>(depth), visible);
    }
}
