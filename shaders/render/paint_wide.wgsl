// Painting on a GPU: a workgroup takes a run, with a thread for each pixel of the tile.
//
// The threads load and unpack one sprite each, into workgroup memory. Each sprite sets its bit in a
// mask for every column and every row that it reaches, and a pixel shades only the sprites whose bit
// is in both of its masks. So a spark costs the pixels that it covers, and not the whole tile.

// The words of one mask. With a mask for each column and each row, there is a word for each thread.
const MASK_WORDS = PIXELS / 32u;
const_assert 2u * TILE * MASK_WORDS == PIXELS;

var<workgroup> loaded: array<Sprite, PIXELS>;
var<workgroup> loaded_depths: array<f32, PIXELS>;
// For each 32 sprites, the columns' words and then the rows'.
var<workgroup> reached: array<atomic<u32>, PIXELS>;

// Whether the band that holds `sprite` crosses the tile. A diagonal streak misses most of its box.
fn band_crosses(sprite: Sprite, corner: vec2f) -> bool {
    let offset = corner + f32(TILE / 2u) - sprite.center;
    let across = offset.y * sprite.axis.x - offset.x * sprite.axis.y;
    return abs(across) <= outline(sprite).y + f32(TILE / 2u) * (abs(sprite.axis.x) + abs(sprite.axis.y));
}

fn load_sprite(pair: u32, place: u32, corner: vec2f) {
    let index = min(pair_sprites[pair], SPRITES - 1u);
    let sprite = unpack(packed_at(index));
    if TURNS && !band_crosses(sprite, corner) {
        return;
    }
    loaded[place] = sprite;
    if OCCLUDED {
        loaded_depths[place] = depth_of(index);
    }
    let bounds = vec4i(pixel_bounds(sprite, frame.size) - corner.xyxy);
    let first = max(bounds.xy, vec2i());
    let last = min(bounds.zw, vec2i(i32(TILE) - 1));
    let words = place / 32u * 2u * TILE;
    for (var x = first.x; x <= last.x; x++) {
        atomicOr(&reached[words + u32(x)], 1u << (place % 32u));
    }
    for (var y = first.y; y <= last.y; y++) {
        atomicOr(&reached[words + TILE + u32(y)], 1u << (place % 32u));
    }
}

@compute @workgroup_size(PIXELS)
fn paint(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let block = group_index(group);
    let run = run_of(block);
    if !run.painted {
        return;
    }
    // A subgroup gets a squarish patch, in which its lanes shade much the same sprites.
    let pixel = vec2u(local_index / 8u % TILE, local_index % 8u + local_index / (8u * TILE) * 8u);
    let corner = vec2f(tile_origin(run.tile));
    let center = corner + vec2f(pixel) + 0.5;
    let behind = depth_behind(center);
    var light = vec4f();
    for (var first = run.start; first < run.end; first += PIXELS) {
        atomicStore(&reached[local_index], 0u);
        workgroupBarrier();
        if first + local_index < run.end {
            load_sprite(first + local_index, local_index, corner);
        }
        workgroupBarrier();
        for (var word = 0u; word < min(divide_up(run.end - first, 32u), MASK_WORDS); word++) {
            let words = word * 2u * TILE;
            var bits = atomicLoad(&reached[words + pixel.x]) & atomicLoad(&reached[words + TILE + pixel.y]);
            for (; bits != 0u; bits &= bits - 1u) {
                let place = word * 32u + firstTrailingBit(bits);
                var depth = 0.0;
                if OCCLUDED {
                    depth = loaded_depths[place];
                }
                light = over(layer(loaded[place], extension_of(loaded[place]), depth, center, behind), light);
            }
        }
        workgroupBarrier();
    }
    tile_pixels[pixel_index(block, pixel)] = encode_float16x4(light);
}
