//! A picture on the CPU: sprites are sorted, binned into bands of rows, and painted back to
//! front. The GPU does the same with a radix sort and tiles.

use std::ops::Range;

use glam::{Vec2, Vec4};
use rayon::prelude::*;

use super::CpuSimulation;
use super::raster::{Solid, draw_solids};
use super::render::appearance::Stage;
use super::render::finish::finish;
use super::render::instance::instance_of;
use super::render::project::project_particle;
use super::render::ribbon::project_knot;
use super::render::shade::shade;
use super::render::spot::{shade_spot, spot_of};
use super::render::sprite::{pack, pixel_bounds, unpack};
use crate::Result;
use crate::camera::CameraFrame;
use crate::layout::frame::{FrameUniforms, HIDDEN, MAX_DEPTH_KEY, depth_key};
use crate::layout::look::EXTENSION;
use crate::layout::solid::Instance;
use crate::layout::sprite::{Extension, PackedSprite};

/// The rows that one task paints.
const BAND: usize = 16;
/// The sprites that one task bins.
const CHUNK: usize = 16_384;

/// All that one frame draws.
struct Projection {
    uniforms: FrameUniforms,
    /// The guides' sprites and then the particles', with their depth keys.
    sprites: Vec<(PackedSprite, u32)>,
    /// One for each sprite, if any has one.
    extensions: Vec<Extension>,
    /// Those of each mesh in turn.
    instances: Vec<Instance>,
}

impl CpuSimulation {
    fn project(&self, frame: &CameraFrame) -> Projection {
        let (director, slots) = self.state_at(frame.time);
        let (uniforms, guides) = self.plan().frame_uniforms(frame, director.moment());
        let mut sprites: Vec<(PackedSprite, u32)> =
            guides.iter().map(|(sprite, key)| (pack(sprite), *key)).collect();
        let looks = &self.plan().compiled().looks;
        let stage = Stage { frame: &uniforms, looks, tables: &director.tables };
        let project = |slot: usize, extension: &mut Extension| {
            let (mut sprite, depth) = match &slots[slot] {
                knot if knot.is_knot() && knot.rank() == 0 => None,
                knot if knot.is_knot() => {
                    project_knot(stage, &slots[slot - knot.rank()..], knot.rank() as u32, extension)
                }
                particle => project_particle(stage, particle, extension),
            }?;
            sprite.shape +=
                if sprite.shape == EXTENSION { (guides.len() + slot) as u32 } else { 0 };
            Some((pack(&sprite), depth_key(depth)))
        };
        let (hidden, mut extensions) = ((PackedSprite::default(), HIDDEN), Vec::new());
        if looks.extends_sprites() {
            extensions.resize(guides.len() + slots.len(), Extension::default());
            let each = extensions[guides.len()..].par_iter_mut().with_min_len(CHUNK).enumerate();
            sprites.par_extend(
                each.map(|(slot, extension)| project(slot, extension).unwrap_or(hidden)),
            );
        } else {
            let each = (0..slots.len()).into_par_iter().with_min_len(CHUNK);
            sprites.par_extend(
                each.map(|slot| project(slot, &mut Extension::default()).unwrap_or(hidden)),
            );
        }
        sprites.par_iter_mut().with_min_len(CHUNK).for_each(|(packed, key)| {
            let (first, last) = pixel_bounds(&unpack(packed), uniforms.size);
            *key = if first.cmple(last).all() { *key } else { HIDDEN };
        });
        let mut instances = Vec::new();
        if looks.has_solids() {
            instances = self.plan().collider_instances(&director.tables);
            instances.par_extend(slots.par_iter().filter_map(|it| instance_of(stage, it)));
            instances.par_sort_by_key(|instance| instance.mesh);
        }
        Projection { uniforms, sprites, extensions, instances }
    }

    /// The indices of the sprites that `frame` shows, back to front. Guides come before particles.
    pub(crate) fn order(&self, frame: &CameraFrame) -> Vec<u32> {
        back_to_front(&self.project(frame).sprites, true)
    }

    /// The picture for `frame`, row by row, in linear light and premultiplied.
    pub fn draw(&self, frame: &CameraFrame) -> Result<Vec<Vec4>> {
        let mut light = self.sprite_light(frame)?;
        self.finish(&mut light, frame);
        Ok(light)
    }

    /// Adds bloom and the backdrop to the sprites' `light`, and applies the tonemap.
    pub(crate) fn finish(&self, light: &mut [Vec4], frame: &CameraFrame) {
        let (plan, fired) = (self.plan(), self.timeline().moment().lights);
        finish(
            light,
            frame,
            &plan.backdrop(frame, fired),
            &plan.compiled().photos.fitted(frame.view.size),
        );
    }

    /// The blended sprites of `frame`, over its solids.
    pub(crate) fn sprite_light(&self, frame: &CameraFrame) -> Result<Vec<Vec4>> {
        frame.fit(u32::MAX)?;
        let (size, width) = (frame.view.size.as_vec2(), frame.view.size.x as usize);
        let Projection { uniforms, sprites, extensions, instances } = self.project(frame);
        let looks = &self.plan().compiled().looks;
        let solids = if looks.has_solids() {
            draw_solids(&uniforms, &looks.meshes, &instances)
        } else {
            Vec::new()
        };
        let band_count = (frame.view.size.y as usize).div_ceil(BAND);
        let bin = |chunk: &[u32]| {
            let mut bands: Vec<Vec<(PackedSprite, u32)>> = vec![Vec::new(); band_count];
            // Gathering first lets the cache misses overlap.
            let gathered: Vec<(PackedSprite, u32)> =
                chunk.iter().map(|&index| sprites[index as usize]).collect();
            for (packed, key) in gathered {
                let (first, last) = pixel_bounds(&unpack(&packed), size);
                bands[first.y as usize / BAND..=last.y as usize / BAND]
                    .iter_mut()
                    .for_each(|band| band.push((packed, key)));
            }
            bands
        };
        let binned: Vec<Vec<Vec<(PackedSprite, u32)>>> =
            back_to_front(&sprites, self.plan().needs_order()).par_chunks(CHUNK).map(bin).collect();

        let mut light = vec![Vec4::ZERO; width * frame.view.size.y as usize];
        light.par_chunks_mut(width * BAND).with_max_len(1).enumerate().for_each(|(band, rows)| {
            let top = band * BAND;
            for (packed, key) in binned.iter().flat_map(|bands| &bands[band]) {
                let (sprite, depth) = (unpack(packed), f32::from_bits(MAX_DEPTH_KEY - key));
                let (first, last) = pixel_bounds(&sprite, size);
                let (left, right) = (first.x as usize, last.x as usize + 1);
                let lines = (first.y as usize).max(top)..(last.y as usize + 1).min(top + BAND);
                if sprite.shape < EXTENSION && solids.is_empty() {
                    blend(rows, width, top, lines, left..right, |_, center| {
                        shade(&sprite, center, &looks.atlas)
                    });
                    continue;
                }
                blend(rows, width, top, lines, left..right, |pixel, center| {
                    let (near, depth) = match sprite.shape.checked_sub(EXTENSION) {
                        Some(index) => {
                            let spot = spot_of(&sprite, &extensions, center);
                            (
                                shade_spot(&spot, &extensions[index as usize], &looks.atlas),
                                spot.depth,
                            )
                        }
                        None => (shade(&sprite, center, &looks.atlas), depth),
                    };
                    let shown = |solid: &Solid| {
                        solid.depths.cmpge(Vec4::splat(depth)).bitmask().count_ones()
                    };
                    near * solids.get(pixel).map_or(1.0, |solid| shown(solid) as f32 / 4.0)
                });
            }
        });
        light
            .par_iter_mut()
            .zip(&solids)
            .for_each(|(light, solid)| *light += solid.color * (1.0 - light.w).max(0.0));
        Ok(light)
    }
}

/// Blends a rectangle over `rows`, which start at the line `top`. `near` is given the index and the
/// centre of each pixel.
#[inline(always)]
fn blend(
    rows: &mut [Vec4],
    width: usize,
    top: usize,
    lines: Range<usize>,
    columns: Range<usize>,
    near: impl Fn(usize, Vec2) -> Vec4,
) {
    for y in lines {
        let mut center = Vec2::new(columns.start as f32, y as f32) + 0.5;
        for (x, pixel) in columns.clone().zip(&mut rows[(y - top) * width..][columns.clone()]) {
            let near = near(y * width + x, center);
            *pixel = near + *pixel * (1.0 - near.w);
            center.x += 1.0;
        }
    }
}

/// The indices of the visible sprites. Those with equal keys keep their order.
fn back_to_front(sprites: &[(PackedSprite, u32)], sorted: bool) -> Vec<u32> {
    let visible = sprites.iter().zip(0_u64..).filter(|((_, key), _)| *key != HIDDEN);
    let mut keyed: Vec<u64> =
        visible.map(|((_, key), index)| u64::from(*key) << 32 | index).collect();
    if sorted {
        keyed.par_sort_unstable();
    }
    keyed.iter().map(|&pair| pair as u32).collect()
}
