//! The uniforms of one frame, which both renderers read.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use super::guides::Stroke;
use super::{CameraFrame, bloom_sizes};
use crate::layout::frame::*;
use crate::plan::{Plan, Tables, TimedLight};
use crate::scene::{Background, Color, Ground};

/// What a frame needs to know of a simulation's last step, besides its particles.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub step: u64,
    /// The step is a preview, whose particles are already where they are at the frame's time.
    pub previewed: bool,
    /// Seconds of turning left, less those of turning right.
    pub steering: f64,
    /// The lights of the shots that were fired while it ran.
    pub lights: &'a [TimedLight],
    pub tables: &'a Tables,
}

/// Multiplies the falloff of a light on the ground, which is too wide to shade as smoke is.
const GROUND_FALLOFF: f32 = 0.3;

impl Plan {
    /// The uniforms for `frame`, which is within the last step of `moment`, and its guides.
    pub(crate) fn frame_uniforms(
        &self,
        &CameraFrame { ref view, time, shutter, .. }: &CameraFrame,
        moment: Moment,
    ) -> (FrameUniforms, Vec<Stroke>) {
        let scene = self.scene();
        let (pixel_from_model, view_from_model) =
            (view.pixel_from_model(), view.view_from_world * view.world_from_model);
        let model_scale = view_from_model.x_axis.length();
        let elapsed = self.elapsed(time);
        let lights = self.compiled().lights.during(elapsed, elapsed).iter().chain(moment.lights);
        let mut lights: Vec<Light> = lights.filter_map(|light| light.at(elapsed)).collect();
        let rank = |light: &Light| {
            [-light.color.element_sum(), light.position.x, light.position.y, light.position.z]
        };
        lights.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).unwrap_or(std::cmp::Ordering::Equal));
        let lag = (moment.step as f64 - self.in_steps(time)).clamp(0.0, 1.0) as f32;
        let dt = scene.step_rate.recip() as f32;
        let mut frame = FrameUniforms {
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
            now: moment.step as u32,
            lag,
            rewind: if moment.previewed { 0.0 } else { lag * dt },
            dt,
            shutter: shutter as f32,
            steering: moment.steering as f32,
            light_count: MAX_LIGHTS.min(lights.len() as u32),
            lights: std::array::from_fn(|index| lights.get(index).copied().unwrap_or_default()),
            ..FrameUniforms::default()
        };
        let guides = self.guides(&frame, moment.tables, time);
        frame.guides = guides.len() as u32;
        if self.compiled().looks.has_solids() {
            frame = self.with_solids(frame, view);
        }
        (frame, guides)
    }

    /// The light that the show, and the shots that were `fired`, cast on the ground at the left, the
    /// middle and the right of `frame`. `middle` is the ground's there, in pixels times w.
    fn ground_light(&self, frame: &CameraFrame, fired: &[TimedLight], middle: Vec4) -> [Vec4; 3] {
        let (view, center) = (&frame.view, self.compiled().extent.center().with_y(0.0));
        let right = view.pixel_from_model().row(0).xyz()
            - view.pixel_from_model().row(3).xyz() * (middle.x / middle.w);
        let time = self.elapsed(frame.time);
        let lights = self.compiled().lights.during(time - frame.shutter, time).iter();
        let lights: Vec<Light> =
            lights.chain(fired).filter_map(|it| it.mean(time, frame.shutter)).collect();
        [0.0, 0.5, 1.0].map(|across: f32| {
            let way = right.with_y(0.0)
                * ((across * view.size.x as f32 * middle.w - middle.x) / right.length_squared());
            // The land stretches to both sides of each point, so the way to the side counts for less.
            let share = |light: &Light| {
                let offset = (light.position - center - way) * Vec3::new(0.6, 1.0, 0.6);
                (1.0 + offset.length_squared() * light.falloff * GROUND_FALLOFF).recip()
            };
            let sum: Vec3 = lights.iter().map(|light| light.color * share(light)).sum();
            // A finale lights the land many times more than one shell, and must not make it day.
            let shown = 3.0 * sum / (1.0 + sum.max_element()) * frame.finish.exposure;
            if shown.is_finite() { shown.extend(0.0) } else { Vec4::ZERO }
        })
    }

    /// The uniforms that finish `frame`, with the lights of the shots that were `fired`.
    pub(crate) fn backdrop(
        &self,
        frame @ &CameraFrame { ref view, ref finish, time, .. }: &CameraFrame,
        fired: &[TimedLight],
    ) -> Backdrop {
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
            (Background::Photo, _) => (PLAIN, Vec4::W),
            (Background::Night, Ground::None) => (SKY, Vec4::W),
            (Background::Night, Ground::Land) => (LAND, Vec4::W),
            (Background::Night, Ground::Water) => (WATER, Vec4::W),
        };
        let [left_light, middle_light, right_light] = if scenery == PLAIN {
            [Vec4::ZERO; 3]
        } else {
            self.ground_light(frame, fired, middle)
        };
        Backdrop {
            left_light,
            middle_light,
            right_light,
            whitening: if finish.white_point > 0.0 {
                finish.exposure / finish.white_point
            } else {
                0.0
            },
            color,
            ray: world_from_view.transform_vector3(Vec3::new(-size.x / 2.0 * pixel, slope, -1.0)),
            exposure: finish.exposure,
            ray_x: world_from_view.x_axis.xyz() * pixel,
            bloom: finish.bloom,
            ray_y: world_from_view.y_axis.xyz() * -pixel,
            level_weight: (bloom_sizes(view.size).len() as f32).recip(),
            size,
            shore: if middle.w > NEAR { middle.y / middle.w } else { 1e6 },
            ripple: (time / 500.0).fract() as f32,
            scenery,
            ..Backdrop::default()
        }
    }
}
