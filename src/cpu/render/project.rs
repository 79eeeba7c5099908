//! From a particle to a sprite. The twin of `shaders/render/project.wgsl`, and as exact as the
//! simulation, so both backends draw the same sprites in the same order.

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::appearance::{Stage, cells_at};
use super::card::{card_of, project_card, speck_radius};
use super::orientation::{height_share, picture_axis};
use super::streak::{Streak, clip_streak, open_way};
use super::view::homogeneous;
use crate::exact::math::*;
use crate::layout::Particle;
use crate::layout::frame::*;
use crate::layout::look::*;
use crate::layout::sim::NONE;
use crate::layout::sprite::{Extension, MIN_FLOAT16, Sprite};

/// The seconds over which a glow is drawn out. In an exposure that is a whole number of slices, so that
/// they overlap evenly.
fn streak_of(frame: &FrameUniforms, look: &Look) -> f32 {
    if frame.shutter > 0.0 && look.shape == GLOW && look.traits & AS_CARD == 0 {
        return frame.shutter * (look.streak * reciprocal(frame.shutter) + 0.5).floor().max(1.0);
    }
    look.streak
}

/// The sprite of `particle` and its depth, unless it is dark or behind the eye. A card fills in its
/// `extension` too.
#[inline]
pub fn project_particle(
    stage: Stage,
    particle: &Particle,
    extension: &mut Extension,
) -> Option<(Sprite, f32)> {
    let (frame, look) = (stage.frame, &stage.looks.looks[particle.kind() as usize]);
    let seen = stage.appearance(look, particle);
    if !seen.alive || look.mesh != NONE || look.knots > 0 {
        return None;
    }
    let mut streak =
        Streak { head: homogeneous(frame, seen.position), tail: Vec4::ZERO, cuts: Vec2::ZERO };
    let drawn_out = streak_of(frame, look);
    if drawn_out > 0.0 {
        let way = particle.velocity * -drawn_out.min(seen.age * frame.dt);
        let tail = seen.position + open_way(stage.tables, particle, seen.position, way);
        streak = clip_streak(
            frame,
            streak.head,
            homogeneous(frame, tail),
            seen.size * (0.5 * frame.scale),
        );
    }
    let depth = streak.head.w;
    let inverse_w = reciprocal(streak.head.z);
    let mut radius = (seen.size * (0.5 * frame.scale * inverse_w)).min(MAX_HALF_SIZE);
    let mut height = height_share(look, particle.id);
    let mut sprite = Sprite {
        color: stage.tone(look, seen.color, seen.opacity, depth),
        center: streak.head.xy() * inverse_w,
        half: Vec2::splat(radius),
        axis: Vec2::X,
        shape: look.shape,
    };
    if look.traits & AS_CARD != 0 {
        let card = card_of(frame, look, particle, &seen);
        let speck = speck_radius(&card);
        if speck < 0.0 {
            return project_card(
                frame,
                look,
                &card,
                cells_at(look, particle.id, &seen),
                sprite.color,
                extension,
            );
        }
        (radius, height, sprite.half) = (speck, 1.0, Vec2::splat(speck));
    }

    if look.shape == GLOW {
        let width = radius.max(GLOW_RADIUS);
        let mut stretch = 0.0;
        if drawn_out > 0.0 {
            let offset = 0.5 * (sprite.center - streak.tail.xy() * reciprocal(streak.tail.z));
            let length = root(offset.x * offset.x + offset.y * offset.y);
            let share = (1.0 - streak.cuts.x - streak.cuts.y).max(0.0);
            sprite.color *= share;
            if share > 0.0 && length > 0.01 {
                (stretch, sprite.axis, sprite.center) = (length, offset, sprite.center - offset);
            }
        }
        if frame.shutter > 0.0 {
            // Each round end has the light of this much length, and would make a bead at a joint.
            stretch = (stretch - 0.43 * width).max(0.0);
        }
        // Widening and stretching spread the same light over more pixels.
        sprite.half = Vec2::new(width + stretch, width);
        sprite.color *= radius * radius * reciprocal(width * (width + 2.328 * stretch));
    } else if look.shape <= BALL && radius < MIN_DISC_RADIUS {
        // The square of the same area, whose coverage of a pixel is exact.
        sprite.color = (sprite.color.xyz() * if look.shape == BALL { BALL_MEAN } else { 1.0 })
            .extend(sprite.color.w);
        (sprite.half, sprite.shape) = (sprite.half * 0.8862269, SQUARE);
    } else if look.shape >= SQUARE {
        if radius * height.max(1.0) >= MIN_TURNED_HALF {
            sprite.axis = picture_axis(frame, look, particle, seen.seconds, sprite.center);
        }
        sprite.half.y = radius * height;
        sprite.shape = cells_at(look, particle.id, &seen).0;
    }
    let bright = sprite.color.cmpgt(Vec4::splat(MIN_FLOAT16)).any() && radius > 1e-6;
    (bright && depth > NEAR).then_some((sprite, depth))
}
