//! The colour and the depth of a card or a segment at one pixel. The twin of `shaders/render/spot.wgsl`.

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::float16::decode_float16x4;
use super::image::image_color;
use super::shade::{box_coverage, shade_ball};
use crate::layout::look::*;
use crate::layout::sprite::*;
use crate::texture::Atlas;

/// A pixel, as if on an upright sprite that has the scale which the card or the segment has there.
pub struct Spot {
    color: Vec4,
    local: Vec2,
    half: Vec2,
    /// How much of the pixel the shape fills, before any image.
    weight: f32,
    pub depth: f32,
}

/// Where a pixel is beside a segment.
struct Beside {
    /// From 0 at its head to 1 at its tail.
    share: f32,
    /// From the nearest point of its middle line.
    offset: Vec2,
    half: f32,
    /// How far it is inside the lines that cut the two ends.
    margins: Vec2,
}

fn card_spot(card: &Extension, rectangle: &Sprite, offset: Vec2) -> Spot {
    let pixel = offset.extend(1.0);
    let over_w = card.third.xyz().dot(pixel);
    let w = over_w.max(1e-12).recip();
    let uv = Vec2::new(card.first.xyz().dot(pixel), card.second.xyz().dot(pixel)) * w;
    let uv = uv.clamp(Vec2::splat(-1e4), Vec2::splat(1e4));
    let across = (card.first.xy() - card.third.xy() * uv.x) * w;
    let down = (card.second.xy() - card.third.xy() * uv.y) * w;
    let half = Vec2::new(across.length(), down.length())
        .clamp(Vec2::splat(1e-6), Vec2::splat(1e6))
        .recip();
    let (local, depth) = (uv * half, card.third.w + card.first.w * uv.x + card.second.w * uv.y);
    let mut color = decode_float16x4(card.head_color);
    let weight = match card.style {
        _ if over_w <= 1e-12 || depth <= 0.0 => 0.0,
        GLOW => {
            // Widening spreads the same light over more pixels.
            let wide = half.max(Vec2::splat(GLOW_RADIUS));
            (1.0 - (local / wide).length_squared()).max(0.0).powi(3)
                * (half / wide).element_product()
        }
        DISC | BALL => {
            color = if card.style == BALL { shade_ball(color, uv) } else { color };
            let radius = uv.length().max(1e-6);
            let slope = (across * uv.x + down * uv.y).length() / radius;
            ((1.0 - radius) / slope.max(1e-6) + 0.5).clamp(0.0, (2.0 * half.min_element()).min(1.0))
        }
        _ => box_coverage(local, half, 1.0),
    };
    // The blurred edge of a card that is nearly edge on would reach past its rectangle.
    let placed = Vec2::new(offset.dot(rectangle.axis), rectangle.axis.perp_dot(offset));
    let within = (4.0 * (rectangle.half + 0.5 - placed.abs()).min_element()).clamp(0.0, 1.0);
    Spot { color, local, half, weight: weight * within, depth }
}

fn beside(segment: &Extension, pixel: Vec2) -> Beside {
    let (from_head, from_tail) = (pixel - segment.first.xy(), pixel - segment.first.zw());
    let way = segment.first.zw() - segment.first.xy();
    let share = (from_head.dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0);
    Beside {
        share,
        offset: from_head - way * share,
        half: segment.third.x + (segment.third.y - segment.third.x) * share,
        margins: Vec2::new(from_head.dot(segment.second.xy()), -from_tail.dot(segment.second.zw())),
    }
}

/// How much of the pixel is between the cuts. One that lies on a joint goes to the older segment.
fn between_cuts(segment: &Extension, place: &Beside) -> f32 {
    let smooth = (place.margins + 0.5).clamp(Vec2::ZERO, Vec2::ONE);
    let past_head = f32::from(place.margins.x >= 0.0);
    let before_tail = f32::from(place.margins.y > 0.0 || segment.second.zw() == Vec2::ZERO);
    let head = if segment.style & HEAD_END != 0 { smooth.x } else { past_head };
    let tail = if segment.style & TAIL_END != 0 { smooth.y } else { before_tail };
    (head + tail - 1.0).max(0.0)
}

/// Whether a rival of segment `index` takes `pixel`, which is this far `outside` its own edge. A tie
/// goes to the first.
fn is_taken(extensions: &[Extension], index: usize, pixel: Vec2, outside: f32) -> bool {
    let rivals = extensions[index].more as usize;
    (index - (rivals & 0xffff)..=index + (rivals >> 16)).any(|other| {
        let rival = &extensions[other];
        other != index && rival.style & SEGMENT != 0 && {
            let place = beside(rival, pixel);
            let lead = if other < index { 0.01 } else { -0.01 };
            between_cuts(rival, &place) > 0.5 && place.offset.length() - place.half < outside + lead
        }
    })
}

fn segment_spot(extensions: &[Extension], index: usize, pixel: Vec2) -> Spot {
    let segment = &extensions[index];
    let (place, shape) = (beside(segment, pixel), segment.style & EXTENSION);
    let (distance, half) = (place.offset.length(), place.half.max(1e-6));
    let mut weight = between_cuts(segment, &place)
        * if shape == GLOW {
            let wide = half.max(GLOW_RADIUS);
            (1.0 - (distance / wide).powi(2)).max(0.0).powi(3) * half / wide
        } else {
            (half - distance + 0.5).clamp(0.0, (2.0 * half).min(1.0))
        };
    if weight > 0.0
        && segment.more != 0
        && is_taken(extensions, index, pixel, distance - place.half)
    {
        weight = 0.0;
    }
    let mut color = decode_float16x4(segment.head_color)
        .lerp(decode_float16x4(segment.tail_color), place.share);
    if shape == BALL {
        color = shade_ball(color, place.offset / half);
    }
    // An image runs from the tail on its left to the head on its right.
    let (way, covered) =
        (segment.first.xy() - segment.first.zw(), segment.third.w - segment.third.z);
    let length = (way.length() / covered.max(1e-6)).max(1e-3);
    let along = 0.5 - (segment.third.z + covered * place.share);
    let across = if way.perp_dot(place.offset) < 0.0 { -distance } else { distance };
    let depth = segment.depths.x + (segment.depths.y - segment.depths.x) * place.share;
    Spot {
        color,
        local: Vec2::new(along * length, across),
        half: Vec2::new(0.5 * length, half),
        weight,
        depth,
    }
}

pub fn spot_of(sprite: &Sprite, extensions: &[Extension], pixel: Vec2) -> Spot {
    let index = (sprite.shape - EXTENSION) as usize;
    match extensions[index].style & SEGMENT != 0 {
        true => segment_spot(extensions, index, pixel),
        false => card_spot(&extensions[index], sprite, pixel - sprite.center),
    }
}

pub fn shade_spot(spot: &Spot, extension: &Extension, atlas: &Atlas) -> Vec4 {
    let shape = extension.style & EXTENSION;
    if shape < TEXTURE || spot.weight <= 0.0 {
        return spot.color * spot.weight;
    }
    let cell = |shape: u32| {
        image_color(atlas, &Sprite { half: spot.half, shape, ..Sprite::default() }, spot.local, 1.0)
    };
    let mut image = cell(shape);
    if extension.style & SEGMENT == 0 && extension.more >> 16 > 0 {
        image =
            image.lerp(cell(extension.more & EXTENSION), (extension.more >> 16) as f32 / 65_535.0);
    }
    spot.color * image * spot.weight
}
