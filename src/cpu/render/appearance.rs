//! A particle's size and colour, however it is drawn. The twin of `shaders/render/appearance.wgsl`.
//!
//! A particle stores nothing of its look. All of it follows from its kind, its id, its age and its speed.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::cpu::common::clock::in_steps;
use crate::exact::color::{palette_index, unpack_color};
use crate::exact::math::*;
use crate::exact::random::{descend, random, random_in};
use crate::layout::Particle;
use crate::layout::frame::*;
use crate::layout::look::*;
use crate::layout::sim::*;
use crate::plan::{Looks, Tables};

/// What every function of a frame can see.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub frame: &'a FrameUniforms,
    pub looks: &'a Looks,
    pub tables: &'a Tables,
}

pub struct Appearance {
    pub position: Vec3,
    pub size: f32,
    /// Its colour times its light, and the alpha that its curves have multiplied into that.
    pub color: Vec4,
    pub opacity: f32,
    /// The steps since its birth, and since the end of its delay.
    pub age: f32,
    pub lived: f32,
    pub seconds: f32,
    /// Through its life, from 0 to 1.
    pub progress: f32,
    pub alive: bool,
}

/// The values of the curves that start with `keys`, at `progress`.
pub fn key_at(keys: &[Key], progress: f32) -> Key {
    let row = keys[1..].iter().take_while(|key| key.at <= progress).count();
    let (a, b) = (&keys[row], &keys[row + 1]);
    let share = (progress - a.at) * a.steepness;
    let numbers = Vec3::new(a.opacity, a.size, a.intensity);
    let [opacity, size, intensity] =
        (numbers + (Vec3::new(b.opacity, b.size, b.intensity) - numbers) * share).into();
    Key { color: a.color + (b.color - a.color) * share, opacity, size, intensity, ..Key::default() }
}

/// What twinkle and strobe multiply the light by. Twinkle keeps its mean.
fn flicker(look: &Look, id: u32, seconds: f32) -> f32 {
    let mut level = 1.0;
    if look.twinkle > 0.0 {
        let tick = (seconds * look.twinkle_rate + random(id, FOR_BLINK)) as i32 as u32;
        let draw = random(descend(id, tick), FOR_TWINKLE);
        level = 1.0 + look.twinkle * (draw * draw * (draw * draw) * 5.0 - 1.0);
    }
    if look.strobe != Vec2::ZERO {
        let phase = seconds * random_in(look.strobe, id, FOR_STROBE) + random(id, FOR_BLINK);
        level = if phase - phase.floor() < look.duty { level } else { 0.0 };
    }
    level
}

/// The light that `lights` cast on `position`.
fn lighting_at(position: Vec3, lights: &[Light]) -> Vec3 {
    lights.iter().fold(Vec3::ZERO, |sum, light| {
        let offset = light.position - position;
        let share = reciprocal(1.0 + dot3(offset, offset) * light.falloff);
        sum + light.color * (share * share)
    })
}

/// The alpha of `layers` layers of `alpha`. Series keep the digits that `1 - x` would lose.
fn layered(alpha: f32, layers: f32) -> f32 {
    let (y, scale) = if alpha < 0.0625 {
        (alpha, layers)
    } else {
        (1.0 - power(1.0 - alpha, 0.03125), 32.0 * layers)
    };
    let thickness = y * (1.0 + y * (0.5 + y * (0.33333334 + y * 0.25))) * scale;
    if thickness < 0.004 {
        thickness * (1.0 - 0.5 * thickness)
    } else {
        1.0 - power(std::f32::consts::E, -thickness)
    }
}

/// Which cell of its flipbook shows, then the next, and how far it is towards that. One that is due
/// at this very instant does show, despite rounding.
pub fn cells_at(look: &Look, id: u32, seen: &Appearance) -> (u32, u32, f32) {
    let played =
        if look.fps > 0.0 { seen.seconds * look.fps } else { seen.progress * look.frames as f32 };
    let cell = (played * 1.000001 + 1e-3) as i32 as u32;
    let last = if look.fps > 0.0 { u32::MAX } else { look.frames - 1 };
    let start = if look.traits & RANDOM_START != 0 {
        (random(id, FOR_FRAME) * look.frames as f32) as u32
    } else {
        0
    };
    let [shown, next] =
        [cell, cell + 1].map(|cell| look.shape + (start + cell.min(last)) % look.frames);
    (shown, next, (played - to_float(cell)).clamp(0.0, 1.0))
}

impl Stage<'_> {
    #[inline(always)]
    pub fn appearance(self, look: &Look, particle: &Particle) -> Appearance {
        let (Self { frame, looks, tables }, id) = (self, particle.id);
        let age = in_steps(particle.age_at(frame.now)) - frame.lag;
        let lived = age - random_in(look.delay, id, FOR_DELAY);
        let seconds = lived.max(0.0) * frame.dt;
        let lifetime = random_in(look.lifetime, id, FOR_LIFETIME);
        let progress =
            if look.mortal != 0 { (lived * reciprocal(lifetime)).clamp(0.0, 1.0) } else { 0.0 };
        let mut key = key_at(&looks.keys[look.first_key as usize..], progress);
        if look.speed_key != NONE {
            let speed = length3(particle.velocity).min(look.top_speed);
            let more = key_at(&looks.keys[look.speed_key as usize..], speed);
            (key.color, key.opacity, key.size) =
                (key.color * more.color, key.opacity * more.opacity, key.size * more.size);
        }

        let position = particle.position - particle.velocity * frame.rewind;
        let firing =
            (look.flags & HANDLED != 0).then(|| &tables.firings[(id & FIRING_MASK) as usize]);
        let base_color = if look.color_bits > 0 {
            unpack_color(particle.state, look.color_bits).extend(1.0)
        } else {
            let drawn = looks.colors
                [(look.first_color + palette_index(particle.state, look.colors)) as usize];
            let own = firing.filter(|firing| look.flags & RECOLORED != 0 && firing.recolors != 0);
            own.map_or(drawn, |firing| firing.color.extend(drawn.w))
        };
        let mut light = Vec3::splat(look.intensity * key.intensity * flicker(look, id, seconds));
        if look.lit > 0.0 {
            light += lighting_at(position, &frame.lights[..frame.light_count as usize]) * look.lit;
        }
        Appearance {
            position,
            size: random_in(look.size, id, FOR_SIZE) * key.size * firing.map_or(1.0, |it| it.scale),
            color: (base_color.xyz() * key.color.xyz() * light).extend(key.color.w),
            opacity: base_color.w * look.opacity * key.opacity,
            age,
            lived,
            seconds,
            progress,
            alive: lived > -1e-3 && (look.mortal == 0 || lived < lifetime) && !particle.is_lost(),
        }
    }

    /// The premultiplied colour of a sprite at `depth`, from those of its [`Appearance`].
    #[inline(always)]
    pub fn tone(self, look: &Look, color: Vec4, opacity: f32, depth: f32) -> Vec4 {
        let mut opacity =
            opacity * ((self.frame.fade.x - depth) * self.frame.fade.y).clamp(0.0, 1.0);
        if look.layers != 1.0 {
            let alpha = (opacity * color.w * look.image_alpha).min(1.0);
            opacity *= layered(alpha, look.layers) * reciprocal(alpha);
        }
        color.with_w(look.cover * color.w) * opacity
    }
}
