// Stands in for the instanced path on a device that can only blend half floats, in which a sum of
// faint layers stalls. Unlike the tile list, its memory does not depend on the sprites' sizes.
//
// The picture is cut into blocks. Each column and each row of blocks has a mask, with a bit for each
// sprite that reaches it, back to front. A block's sprites are the bits of `column & row`, and a
// thread blends them for one pixel in 32-bit floats. A pass takes a chunk of `CHUNK_SIZE` sprites
// and paints over the result of the pass before.

const MASK_WORDS = CHUNK_SIZE / 32u;
const BLOCK_PIXELS = BLOCK * BLOCK;

@group(0) @binding(7) var<storage> order: array<u32>;
@group(0) @binding(8) var<storage> sprite_count: u32;
// The columns' masks, then the rows'.
@group(0) @binding(9) var<storage, read_write> masks: array<u32>;
@group(0) @binding(10) var<uniform> later_passes: u32;
@group(0) @binding(11) var earlier_light: texture_2d<f32>;
@group(0) @binding(12) var later_light: texture_storage_2d<rgba32float, write>;

// The first and the last block of each sprite of the workgroup.
var<workgroup> reached: array<vec4u, WORKGROUP_SIZE>;
// A stretch of the block's mask, and a bit for each of its words that is not zero.
var<workgroup> hits: array<u32, BLOCK_PIXELS>;
var<workgroup> occupied: array<atomic<u32>, BLOCK_PIXELS / 32u>;

struct Chunk {
    needed: bool,
    first: u32,
    sprites: u32,
}

// The chunks take the last passes, so that the picture always ends in the same texture.
fn own_chunk() -> Chunk {
    let chunks = max(divide_up(sprite_count, CHUNK_SIZE), 1u);
    let first = (chunks - 1u - later_passes) * CHUNK_SIZE;
    let needed = later_passes < chunks;
    return Chunk(needed, first, select(0u, min(sprite_count - first, CHUNK_SIZE), needed));
}

fn sprite_at(rank: u32) -> u32 {
    if SORTED {
        return order[rank];
    }
    return rank;
}

// A workgroup writes the bits of its sprites in every mask.
@compute @workgroup_size(WORKGROUP_SIZE)
fn mark(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let chunk = own_chunk();
    let start = group_index(group) * WORKGROUP_SIZE;
    if start >= chunk.sprites {
        return;
    }
    var box = HIDDEN;
    if start + local_index < chunk.sprites {
        box = boxes[sprite_at(chunk.first + start + local_index) * BOX_WORDS];
    }
    let tiles = unpack_box(box);
    reached[local_index] = select(vec4u(tiles.xy, tiles.xy + tiles.zw - 1u) * TILE / BLOCK, vec4u(1u, 1u, 0u, 0u), box == HIDDEN);
    workgroupBarrier();

    let grid = block_grid();
    let words = WORKGROUP_SIZE / 32u;
    for (var item = local_index; item < (grid.x + grid.y) * words; item += WORKGROUP_SIZE) {
        let line = item / words;
        let is_row = line >= grid.x;
        let place = select(line, line - grid.x, is_row);
        var bits = 0u;
        for (var bit = 0u; bit < 32u; bit++) {
            let blocks = reached[item % words * 32u + bit];
            let span = select(blocks.xz, blocks.yw, is_row);
            bits |= u32((span.x <= place) & (place <= span.y)) << bit;
        }
        masks[line * MASK_WORDS + start / 32u + item % words] = bits;
    }
}

// Blends the sprites of `bits`, whose ranks count from `first`, over `far`.
fn blend_word(far: vec4f, first: u32, bits: u32, pixel: vec2f, behind: Behind) -> vec4f {
    var light = far;
    var left = bits;
    loop {
        let index = sprite_at(first + firstTrailingBit(left));
        let sprite = unpack(packed_at(index));
        light = over(layer(sprite, extension_of(sprite), depth_of(index), pixel, behind), light);
        left &= left - 1u;
        if left == 0u {
            break;
        }
    }
    return light;
}

// A workgroup for each block. Its threads read the masks together, a word each, so that none has to
// step over the words that are zero.
@compute @workgroup_size(BLOCK_PIXELS)
fn paint_blocks(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let chunk = own_chunk();
    if !chunk.needed {
        return;
    }
    let pixel = group.xy * BLOCK + vec2u(local_index % BLOCK, local_index / BLOCK);
    let center = vec2f(pixel) + 0.5;
    let behind = depth_behind(center);
    let inside = all(center < frame.size);
    var light = vec4f();
    if chunk.first > 0u && inside {
        light = textureLoad(earlier_light, pixel, 0);
    }
    let words = divide_up(chunk.sprites, 32u);
    let lines = vec2u(group.x, block_grid().x + group.y) * MASK_WORDS;
    for (var start = 0u; start < words; start += BLOCK_PIXELS) {
        if local_index < BLOCK_PIXELS / 32u {
            atomicStore(&occupied[local_index], 0u);
        }
        workgroupBarrier();
        let word = start + local_index;
        if word < words {
            let bits = masks[lines.x + word] & masks[lines.y + word];
            hits[local_index] = bits;
            if bits != 0u {
                atomicOr(&occupied[local_index / 32u], 1u << (local_index % 32u));
            }
        }
        workgroupBarrier();
        for (var part = 0u; part < BLOCK_PIXELS / 32u; part++) {
            for (var left = atomicLoad(&occupied[part]); left != 0u; left &= left - 1u) {
                let hit = part * 32u + firstTrailingBit(left);
                light = blend_word(light, chunk.first + (start + hit) * 32u, hits[hit], center, behind);
            }
        }
        workgroupBarrier();
    }
    if inside {
        textureStore(later_light, pixel, light);
    }
}
