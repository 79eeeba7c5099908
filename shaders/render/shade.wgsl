// The premultiplied colour that a sprite gives one pixel, on either drawing path. The twin of
// `src/cpu/render/shade.rs`.
//
// Glow, disc, ball and square are formulas here. Every other sprite shape is an image in the atlas,
// drawn by `src/texture/sprite_shapes.rs`, and a new one goes there.

@group(0) @binding(1) var<storage> sprites: array<PackedSprite>;
@group(0) @binding(2) var<storage> more_sprites: array<PackedSprite>;
@group(0) @binding(3) var<storage> boxes: array<u32>;

// The side of the square, along the sprite's axes, that stands for a pixel. With it a turned edge
// covers whole rows or columns of pixels, and so keeps its light as it moves.
fn footprint_of(sprite: Sprite) -> f32 {
    return select(1.0, 1.0 / max(abs(sprite.axis.x), abs(sprite.axis.y)), TURNS);
}

// The share of a pixel that a rectangle covers, so that its light is the same wherever it is.
fn box_coverage(distance: vec2f, half: vec2f, footprint: f32) -> f32 {
    let density = 1.0 / footprint;
    let shares = clamp((half - abs(distance)) * density + 0.5, vec2f(), min(2.0 * density * half, vec2f(1.0)));
    return shares.x * shares.y;
}

// A glossy sphere, lit from the upper left.
fn shade_ball(color: vec4f, place: vec2f) -> vec4f {
    let normal = vec3f(place, sqrt(max(1.0 - dot(place, place), 0.0)));
    let diffuse = max(dot(normal, vec3f(-0.42, -0.56, 0.714)), 0.0);
    var gloss = max(dot(normal, vec3f(-0.227, -0.302, 0.926)) * 14.0 - 13.0, 0.0);
    gloss = gloss * gloss * gloss * 0.6 * max(color.r, max(color.g, color.b));
    return vec4f(color.rgb * (0.07 + 0.93 * diffuse) + gloss, color.a);
}

fn shade(sprite: Sprite, pixel: vec2f) -> vec4f {
    var local = pixel - sprite.center;
    if TURNS {
        local = vec2f(dot(local, sprite.axis), local.y * sprite.axis.x - local.x * sprite.axis.y);
    }
    if HEAT {
        return vec4f(f32(all(abs(local) < outline(sprite))), 0.0, 0.0, 0.0);
    }
    var color = sprite.color;
    var weight = 0.0;
    let inverse_width = 1.0 / sprite.half.y;
    if GLOWS {
        let along = select(local.x, max(abs(local.x) - (sprite.half.x - sprite.half.y), 0.0), STREAKS) * inverse_width;
        let across = local.y * inverse_width;
        let level = max(1.0 - across * across - along * along, 0.0);
        weight = level * level * level;
    }
    if DISCS || BALLS {
        weight = select(saturate(sprite.half.x + 0.5 - length(local)), weight, sprite.shape == GLOW);
    }
    if BALLS && sprite.shape == BALL {
        color = shade_ball(color, local * inverse_width);
    }
    if DISCS || BALLS || SQUARES || TEXTURES {
        weight = select(box_coverage(local, sprite.half, footprint_of(sprite)), weight, (GLOWS || DISCS || BALLS) && sprite.shape < SQUARE);
    }
    if TEXTURES && sprite.shape >= TEXTURE && weight > 0.0 {
        color *= image_color(sprite, local, footprint_of(sprite));
    }
    return color * weight;
}

// Only on the GPU.

fn over(near: vec4f, far: vec4f) -> vec4f {
    if !COVERS {
        return vec4f(near.rgb + far.rgb, 0.0);
    }
    return near + far * (1.0 - near.a);
}

fn packed_at(index: u32) -> PackedSprite {
    var packed = sprites[min(index, FIRST_BUFFER_SPRITES - 1u)];
    if SPRITES > FIRST_BUFFER_SPRITES {
        if index >= FIRST_BUFFER_SPRITES {
            packed = more_sprites[min(index, SPRITES - 1u) - FIRST_BUFFER_SPRITES];
        }
    }
    return packed;
}

fn depth_of(sprite: u32) -> f32 {
    if !OCCLUDED {
        return 0.0;
    }
    return bitcast<f32>(boxes[sprite * BOX_WORDS + 1u]);
}

// What any sprite at `depth` adds to `pixel`, in front of what is `behind` it.
fn layer(sprite: Sprite, extension: Extension, depth: f32, pixel: vec2f, behind: Behind) -> vec4f {
    if EXTENDED && !HEAT {
        if sprite.shape >= EXTENSION || !PLAIN_SPRITES {
            let spot = spot_of(sprite, extension, pixel);
            return shade_spot(spot, extension) * depth_fade(spot.depth, behind);
        }
    }
    return shade(sprite, pixel) * depth_fade(depth, behind);
}
