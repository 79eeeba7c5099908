// Painting on a software driver: a thread shades a patch of `PATCH` by `PATCH` pixels for each sprite
// of a run. That is the whole tile, unless the scene has images.

// The sprites that a thread loads before it shades any, so that the latencies overlap.
const PREFETCH = 3u;

// For each pixel of the thread's patch: the blended colour, and the depths of what can hide sprites.
var<private> light: array<array<vec4f, PATCH>, PATCH>;
var<private> behind: array<array<Behind, PATCH>, PATCH>;

// Where a thread's patch starts in its tile.
fn patch_origin(thread: u32) -> vec2u {
    return vec2u(thread % PATCHES % (TILE / PATCH), thread % PATCHES / (TILE / PATCH)) * PATCH;
}

struct Loaded {
    packed: PackedSprite,
    depth: f32,
}

// The sprites from `pair` on. Past `end` the last one is repeated.
fn prefetch(pair: u32, end: u32) -> array<Loaded, PREFETCH> {
    var indices: array<u32, PREFETCH>;
    for (var slot = 0u; slot < PREFETCH; slot++) {
        indices[slot] = min(pair_sprites[min(pair + slot, end - 1u)], SPRITES - 1u);
    }
    var queue: array<Loaded, PREFETCH>;
    for (var slot = 0u; slot < PREFETCH; slot++) {
        queue[slot] = Loaded(packed_at(indices[slot]), depth_of(indices[slot]));
    }
    return queue;
}

fn blend_sprite(loaded: Loaded, first: vec2f) {
    let sprite = unpack(loaded.packed);
    let extension = extension_of(sprite);
    for (var y = 0u; y < PATCH; y++) {
        for (var x = 0u; x < PATCH; x++) {
            let near = layer(sprite, extension, loaded.depth, first + vec2f(f32(x), f32(y)), behind[y][x]);
            light[y][x] = over(near, light[y][x]);
        }
    }
}

// The loops test at their ends: lavapipe runs a body once more after a test at its start has failed.
fn blend_range(corner: vec2u, start: u32, end: u32) {
    if start >= end {
        return;
    }
    let first = vec2f(corner) + 0.5;
    for (var y = 0u; y < PATCH; y++) {
        for (var x = 0u; x < PATCH; x++) {
            behind[y][x] = depth_behind(first + vec2f(f32(x), f32(y)));
        }
    }
    var pair = start;
    loop {
        var queue = prefetch(pair, end);
        let stop = min(pair + PREFETCH, end);
        loop {
            blend_sprite(queue[0], first);
            for (var slot = 1u; slot < PREFETCH; slot++) {
                queue[slot - 1u] = queue[slot];
            }
            pair++;
            if pair == stop {
                break;
            }
        }
        if pair == end {
            break;
        }
    }
}

@compute @workgroup_size(PIXELS)
fn paint(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let thread = group_index_by_column(group, dispatch_for(block_count(), PATCH * PATCH)) * PIXELS + local_index;
    let block = thread / PATCHES;
    let run = run_of(block);
    if !run.painted {
        return;
    }
    let patch_start = patch_origin(thread);
    blend_range(tile_origin(run.tile) + patch_start, run.start, run.end);
    for (var y = 0u; y < PATCH; y++) {
        for (var x = 0u; x < PATCH; x++) {
            tile_pixels[pixel_index(block, patch_start + vec2u(x, y))] = encode_float16x4(light[y][x]);
        }
    }
}
