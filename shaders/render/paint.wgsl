// Drawing in compute: each tile's sprites are blended in registers, back to front.
//
// A burst piles thousands of sprites on one tile, so long lists of pairs are cut at every `RUN`. The
// runs after a tile's first are painted apart and then folded together, which premultiplied colours
// allow. A thread paints a square of `PATCH` pixels: one pixel on a GPU, and a whole tile on a
// software driver.
//
// This shader runs without bounds checks, so it must keep its own indices in bounds.

// Whether this is a batch after the first.
override LATER: bool = false;

const LEAST_HALF = 0x1p-14;
const PIXELS = TILE * TILE;
const PATCHES = PIXELS / (PATCH * PATCH);

@group(0) @binding(8) var<storage> pair_tiles: array<u32>;
@group(0) @binding(9) var<storage> pair_sprites: array<u32>;
@group(0) @binding(10) var<storage> starts: array<u32>;
@group(0) @binding(11) var<storage, read_write> runs: array<vec4f>;
@group(0) @binding(12) var<storage, read_write> canvas: array<vec2u>;

var<private> light: array<array<vec4f, PATCH>, PATCH>;

fn over(near: vec4f, far: vec4f) -> vec4f {
    if !COVERS {
        return vec4f(near.rgb + far.rgb, 0.0);
    }
    return near + far * (1.0 - near.a);
}

// Where a thread's patch starts in its tile.
fn patch_of(thread: u32) -> vec2u {
    return vec2u(thread % PATCHES % (TILE / PATCH), thread % PATCHES / (TILE / PATCH)) * PATCH;
}

fn corner_of(tile: u32) -> vec2u {
    return vec2u(tile % tiles_across().x, tile / tiles_across().x) * TILE;
}

fn tile_count() -> u32 {
    return tiles_across().x * tiles_across().y;
}

fn tile_of(run: u32) -> u32 {
    return min(pair_tiles[min(run * RUN, PAIRS - 1u)], tile_count() - 1u);
}

// Where `tile`'s first run ends. A short list is not cut.
fn first_end(tile: u32) -> u32 {
    let start = starts[tile];
    let end = starts[tile + 1u];
    return select((start / RUN + 1u) * RUN, end, end - start <= RUN);
}

fn paint(corner: vec2u, start: u32, end: u32) {
    let first = vec2f(corner) + 0.5;
    var behind: array<array<f32, PATCH>, PATCH>;
    for (var y = 0u; y < PATCH; y++) {
        for (var x = 0u; x < PATCH; x++) {
            behind[y][x] = depth_behind(first + vec2f(f32(x), f32(y)));
        }
    }
    for (var pair = start; pair < end; pair++) {
        let index = min(pair_sprites[pair], SPRITES - 1u);
        let sprite = sprite_at(index);
        let depth = depth_of(index);
        for (var y = 0u; y < PATCH; y++) {
            for (var x = 0u; x < PATCH; x++) {
                let near = shade(sprite, first + vec2f(f32(x), f32(y))) * unhidden(depth, behind[y][x]);
                light[y][x] = over(near, light[y][x]);
            }
        }
    }
}

@compute @workgroup_size(PIXELS)
fn paint_runs(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let thread = unfold(group) * PIXELS + lane;
    let run = thread / PATCHES;
    if run * RUN >= starts[tile_count()] {
        return;
    }
    let tile = tile_of(run);
    if first_end(tile) > run * RUN {
        return;
    }
    let own = patch_of(thread);
    paint(corner_of(tile) + own, run * RUN, min((run + 1u) * RUN, starts[tile + 1u]));
    for (var y = 0u; y < PATCH; y++) {
        for (var x = 0u; x < PATCH; x++) {
            runs[run * PIXELS + (own.y + y) * TILE + own.x + x] = light[y][x];
        }
    }
}

// The canvas has half floats, in rows that are a multiple of 32 pixels long.
fn cell_of(pixel: vec2u) -> u32 {
    return pixel.y * divide_up(u32(frame.size.x), 32u) * 32u + pixel.x;
}

fn load(cell: u32) -> vec4f {
    let halves = canvas[cell];
    return vec4f(unpack2x16float(halves.x), unpack2x16float(halves.y));
}

// In place of `pack2x16float`, which some drivers round down, so that a pixel would darken with
// every batch, and which is slow on lavapipe. Adding the least normal half lines up a subnormal one.
fn store(cell: u32, sum: vec4f) {
    let small = sum < vec4f(LEAST_HALF);
    let lined_up = bitcast<vec4u>(clamp(sum, vec4f(), vec4f(MOST_STORED)) + select(vec4f(), vec4f(LEAST_HALF), small));
    let halves = ((lined_up + 0x1000u) >> vec4u(13u)) - select(vec4u(112u << 10u), vec4u(113u << 10u), small);
    canvas[cell] = halves.xz | (halves.yw << vec2u(16u));
}

// Each tile's first run. The first batch writes every tile, and the later ones paint over it.
@compute @workgroup_size(PIXELS)
fn paint_tiles(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let thread = unfold(group) * PIXELS + lane;
    let tile = thread / PATCHES;
    if tile >= tile_count() || (LATER && starts[tile] == starts[tile + 1u]) {
        return;
    }
    let corner = corner_of(tile) + patch_of(thread);
    paint(corner, starts[tile], first_end(tile));
    for (var y = 0u; y < PATCH; y++) {
        for (var x = 0u; x < PATCH; x++) {
            let cell = cell_of(corner + vec2u(x, y));
            if LATER {
                store(cell, over(light[y][x], load(cell)));
            } else {
                store(cell, light[y][x]);
            }
        }
    }
}

// A tile's second run lays itself and all the later ones over the canvas.
@compute @workgroup_size(PIXELS / PATCH)
fn fold_runs(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let run = unfold(group);
    let tile = tile_of(run);
    let folds = run * RUN < starts[tile_count()] && first_end(tile) == run * RUN;
    let end = divide_up(starts[tile + 1u], RUN);
    for (var pixel = select(PIXELS, lane, folds); pixel < PIXELS; pixel += PIXELS / PATCH) {
        let cell = cell_of(corner_of(tile) + vec2u(pixel % TILE, pixel / TILE));
        var sum = load(cell);
        for (var nearer = run; nearer < end; nearer++) {
            sum = over(runs[nearer * PIXELS + pixel], sum);
        }
        store(cell, sum);
    }
}
