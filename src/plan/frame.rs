//! What is constant over one picture, for both renderers.

use glam::{Mat4, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::guides::Stroke;
use super::look::palette;
use super::source::{in_steps, turn_of};
use super::{Director, Plan, View};
use crate::scene::{Background, Color, Cue, Ground, Scene, Tonemap, limits};
use crate::{Error, Result};

crate::layout::shared! {
    constants {
        MOST_LIGHTS: u32 = 16;
        /// Nothing nearer than this is drawn.
        NEAR: f32 = 1e-9;
        /// The depth key of a particle that is not drawn.
        HIDDEN: u32 = u32::MAX;
        /// A depth key is this less the bits of the depth.
        FARTHEST: u32 = f32::INFINITY.to_bits();
        /// The largest half size of a sprite, in pixels.
        MOST_HALF: f32 = 60_000.0;
        /// A disc of a smaller radius is drawn as the square of its area, which keeps its light.
        LEAST_DISC: f32 = 1.5;
        /// Light is scaled down to this before bloom, so that the sum of its levels fits a half float.
        MOST_LIGHT: f32 = 4096.0;
        /// Light is clamped to this, which with its halo still fits a half float.
        MOST_STORED: f32 = 60_000.0;
        /// The filmic tonemap leaves light below this as it is.
        KNEE: f32 = 0.5;

        /// `Backdrop::scenery`.
        PLAIN: u32 = 0;
        SKY: u32 = 1;
        LAND: u32 = 2;
        WATER: u32 = 3;
    }

    struct Light {
        position: Vec3,
        /// One over its radius squared.
        falloff: f32,
        color: Vec3,
        padding: u32,
    }

    /// What projecting needs. Each row takes a particle's position, with a one appended.
    struct Frame {
        /// The rows that give a pixel's coordinates once divided by that of `w_row`.
        x_row: Vec4,
        y_row: Vec4,
        w_row: Vec4,
        depth_row: Vec4,
        size: Vec2,
        /// The depth at which fading ends, and one over the length of the fade.
        fade: Vec2,
        /// Pixels for each unit of size where w is one.
        scale: f32,
        now: u32,
        /// How long before `now` the picture is, in steps.
        lag: f32,
        dt: f32,
        /// Zero, which the shader compiler cannot know.
        zero: u32,
        steering: f32,
        /// The sprites of guides, which come before those of particles.
        guides: u32,
        light_count: u32,
        /// From a depth buffer's value v to a depth: (x v + y) / (z v + w).
        unproject: Vec4,
        /// One over the depth over which sprites fade into what the depth buffer holds.
        hardness: f32,
        /// The slots of the simulation that are in use. The GPU fills this in.
        slots: u32,
        padding: UVec2,
        lights: [Light; MOST_LIGHTS as usize],
    }

    /// What finishing needs.
    struct Backdrop {
        /// Premultiplied.
        color: Vec4,
        /// The direction of view through the top left corner, and its change for each pixel.
        ray: Vec3,
        exposure: f32,
        ray_x: Vec3,
        bloom: f32,
        ray_y: Vec3,
        /// One over the number of levels that the halo is the sum of.
        level_weight: f32,
        size: Vec2,
        /// The row that the water mirrors the picture about.
        shore: f32,
        /// The phase of the ripples, in turns.
        ripple: f32,
        scenery: u32,
        padding_x: u32,
        padding: UVec2,
    }
}

/// All that makes one picture of a simulation what it is.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// The time to show, within the simulation's last step.
    pub time: f64,
    /// The matrices and the size.
    pub view: View,
    /// The background, bloom and tonemap.
    pub finish: Finish,
}

impl Shot {
    /// Refuses a picture with no pixels, or a side that is longer than `most`.
    pub(crate) fn fit(&self, most: u32) -> Result<()> {
        let (size, most) = (self.view.size, most.min(limits::PICTURE_SIDE));
        match size.min_element() > 0 && size.max_element() <= most {
            true => Ok(()),
            false => Err(Error::Argument(format!(
                "a picture's sides are from 1 to {most}, not {}x{}",
                size.x, size.y
            ))),
        }
    }
}

/// The finish of a picture: a scene's `[render]` with the defaults filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finish {
    /// What lies behind the particles.
    pub background: Background,
    /// What lies below a night sky.
    pub ground: Ground,
    /// How light past white is shown.
    pub tonemap: Tonemap,
    /// Multiplies the particles' light.
    pub exposure: f32,
    /// The share of the light that is added again as a halo.
    pub bloom: f32,
}

impl Finish {
    /// Whether it needs the blurred copies of the light.
    pub(crate) fn blurs(&self) -> bool {
        self.bloom > 0.0 || (self.background == Background::Night && self.ground == Ground::Water)
    }
}

/// The sizes of the blurred copies of a picture, each half the last, down to about eight rows.
pub(crate) fn halo_sizes(size: UVec2) -> Vec<UVec2> {
    let levels = (size.y as f32 / 8.0).log2().round().max(1.0) as u32;
    (1..=levels).map(|level| size.map(|side| side.div_ceil(1 << level))).collect()
}

/// The light of one shot.
#[derive(Clone, Debug)]
pub(super) struct Lamp {
    light: Light,
    seconds: std::ops::Range<f64>,
}

impl Lamp {
    /// The light of `cue`, if its effect has one.
    pub fn of(scene: &Scene, cue: &Cue) -> Option<Self> {
        let light = scene.effects[cue.instance].light.as_ref()?;
        let (colors, axis) = (palette(&light.color), turn_of(cue).y_axis);
        let color =
            colors.iter().sum::<Vec4>().xyz() * light.intensity / colors.len().max(1) as f32;
        let position = cue.position + axis * (light.height / axis.y);
        let start = cue.time + light.start;
        Some(Self {
            light: Light { position, falloff: light.radius.powi(-2), color, padding: 0 },
            seconds: start..start + light.duration,
        })
    }

    pub fn is_out_by(&self, time: f64) -> bool {
        self.seconds.end < time
    }

    fn at(&self, time: f64) -> Option<Light> {
        let left = ((self.seconds.end - time) / (self.seconds.end - self.seconds.start)) as f32;
        self.seconds
            .contains(&time)
            .then(|| Light { color: self.light.color * left * left, ..self.light })
    }
}

impl View {
    /// From the model's coordinates to pixels, before the division by w.
    pub(super) fn pixel_from_model(&self) -> Mat4 {
        let half = self.size.as_vec2() / 2.0;
        let pixel_from_clip = Mat4::from_translation(half.extend(0.0))
            * Mat4::from_scale(Vec3::new(half.x, -half.y, 1.0));
        pixel_from_clip * self.clip_from_view * self.view_from_world * self.world_from_model
    }
}

impl Plan {
    /// The scene's own finish.
    pub fn finish(&self) -> Finish {
        let (render, show) = (&self.scene().render, !self.scene().cues.is_empty());
        let black = Background::Plain(Color(Vec4::W));
        Finish {
            background: render.background.unwrap_or(if show { Background::Night } else { black }),
            ground: render.ground.unwrap_or(Ground::Water),
            tonemap: render.tonemap,
            exposure: render.exposure.unwrap_or(1.0),
            bloom: render.bloom.unwrap_or(if show { 0.35 } else { 0.0 }),
        }
    }

    /// Whether the order of its sprites shows, which it does if any covers what is behind it.
    pub fn needs_order(&self) -> bool {
        !self.scene().render.guides.is_empty()
            || self.compiled().looks.looks.iter().any(|look| look.cover > 0.0)
    }

    /// The scene's own picture of `time`.
    pub fn shot(&self, time: f64, size: UVec2) -> Shot {
        Shot { time, view: self.view(time, size), finish: self.finish() }
    }

    /// The frame for `shot`, which is within the last step of `director`, and its guides.
    pub(crate) fn frame(
        &self,
        &Shot { ref view, time, .. }: &Shot,
        director: &Director,
    ) -> (Frame, Vec<Stroke>) {
        let scene = self.scene();
        let (pixel_from_model, view_from_model) =
            (view.pixel_from_model(), view.view_from_world * view.world_from_model);
        let model_scale = view_from_model.x_axis.length();
        let lamps = self.compiled().lamps.iter().chain(&director.lamps);
        let mut lights: Vec<Light> = lamps.filter_map(|lamp| lamp.at(time)).collect();
        let rank = |light: &Light| {
            [-light.color.element_sum(), light.position.x, light.position.y, light.position.z]
        };
        lights.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        let mut frame = Frame {
            x_row: pixel_from_model.row(0),
            y_row: pixel_from_model.row(1),
            w_row: pixel_from_model.row(3),
            depth_row: -view_from_model.row(2),
            size: view.size.as_vec2(),
            fade: scene
                .render
                .fade
                .map_or(Vec2::new(1e30, 1.0), |fade| Vec2::new(fade.y, (fade.y - fade.x).recip())),
            scale: view.clip_from_view.y_axis.y.abs() * view.size.y as f32 / 2.0 * model_scale,
            now: director.steps() as u32,
            lag: (director.steps() as f64 - in_steps(time, scene.step_rate)).clamp(0.0, 1.0) as f32,
            dt: scene.step_rate.recip() as f32,
            steering: director.steering as f32,
            light_count: MOST_LIGHTS.min(lights.len() as u32),
            lights: std::array::from_fn(|index| lights.get(index).copied().unwrap_or_default()),
            ..Frame::default()
        };
        let guides = self.guides(&frame, &director.tables, time);
        frame.guides = guides.len() as u32;
        (frame, guides)
    }

    pub(crate) fn backdrop(&self, &Shot { ref view, ref finish, time }: &Shot) -> Backdrop {
        let (size, world_from_view) = (view.size.as_vec2(), view.view_from_world.inverse());
        // An orthographic view has no directions of its own, so its sky is seen through a lens.
        let slope = if view.clip_from_view.w_axis.w == 0.0 {
            view.clip_from_view.y_axis.y.recip()
        } else {
            0.3
        };
        let pixel = 2.0 * slope / size.y;
        let middle =
            view.pixel_from_model() * self.compiled().extent.center().with_y(0.0).extend(1.0);
        let (scenery, color) = match (finish.background, finish.ground) {
            (Background::Plain(Color(color)), _) => {
                (PLAIN, (color.xyz() * color.w).extend(color.w))
            }
            (Background::Night, Ground::None) => (SKY, Vec4::W),
            (Background::Night, Ground::Land) => (LAND, Vec4::W),
            (Background::Night, Ground::Water) => (WATER, Vec4::W),
        };
        Backdrop {
            color,
            ray: world_from_view.transform_vector3(Vec3::new(-size.x / 2.0 * pixel, slope, -1.0)),
            exposure: finish.exposure,
            ray_x: world_from_view.x_axis.xyz() * pixel,
            bloom: finish.bloom,
            ray_y: world_from_view.y_axis.xyz() * -pixel,
            level_weight: (halo_sizes(view.size).len() as f32).recip(),
            size,
            shore: if middle.w > NEAR { middle.y / middle.w } else { 1e6 },
            ripple: (time / 500.0).fract() as f32,
            scenery,
            ..Backdrop::default()
        }
    }
}

/// The key that puts a `depth` in painter's order.
pub(crate) fn depth_key(depth: f32) -> u32 {
    FARTHEST - depth.to_bits()
}
