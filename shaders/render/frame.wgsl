// What projecting, binning and drawing share: the frame's uniforms, and each sprite's box, which is
// the rectangle of tiles that it touches, packed into one word.

@group(0) @binding(0) var<uniform> frame: FrameUniforms;

// With a depth buffer, each sprite's depth follows its box.
const BOX_WORDS = 1u + u32(OCCLUDED);

fn tile_grid() -> vec2u {
    return (vec2u(frame.size) + TILE - 1u) / TILE;
}

fn tile_count() -> u32 {
    return tile_grid().x * tile_grid().y;
}

fn block_grid() -> vec2u {
    return (vec2u(frame.size) + BLOCK - 1u) / BLOCK;
}

// Ten bits for each coordinate of the first tile, and six for each side. A side of more than 32
// tiles is rounded up to a multiple of 32.
fn pack_box(tiles: vec4u) -> u32 {
    let more = tiles.zw - tiles.xy;
    let sides = select(more, 32u + more / 32u, more >= vec2u(32u));
    return tiles.x | (tiles.y << 10u) | (sides.x << 20u) | (sides.y << 26u);
}

// The first tile, then the width and height in tiles. A hidden sprite counts as one tile.
fn unpack_box(box: u32) -> vec4u {
    let first = vec2u(box, box >> 10u) & vec2u(1023u);
    let codes = vec2u(box >> 20u, box >> 26u) & vec2u(63u);
    let sides = min(select(codes + 1u, (codes - 31u) * 32u, codes >= vec2u(32u)), tile_grid() - first);
    return vec4u(first, select(sides, vec2u(1u), box == HIDDEN));
}
