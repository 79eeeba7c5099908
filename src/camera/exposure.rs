//! A picture for which the shutter stays open.

use glam::{DVec2, Vec3, Vec4Swizzles};

use super::{CameraFrame, View};
use crate::layout::look::{AS_CARD, GLOW, Look};
use crate::layout::sim::NONE;
use crate::plan::Plan;
use crate::scene::limits;
use crate::{Error, Result};

/// The fewest slices in an exposure, and in a second.
const MIN_SLICES: f64 = 6.0;
const MIN_RATE: f64 = 60.0;
/// The most slices in a second that brief and flashing kinds can ask for.
const MAX_RATE: f64 = 1000.0;
/// Only glows are drawn out, so other sprites take this many slices a step.
const SLICES_PER_STEP: f64 = 4.0;
/// The pixels by which a camera may move the picture in one slice.
const SHIFT: f64 = 1.5;
/// A camera's cut is no motion to follow, so it can add only this many slices, or three times as many.
const CAMERA_SLICES: f64 = 256.0;

/// The slices a second that the kinds of `plan` need.
fn slice_rate(plan: &Plan) -> f64 {
    let (steps, least) = (plan.scene().step_rate, plan.scene().step_rate.max(MIN_RATE));
    let rate = |look: &Look| {
        // A range is its start and its width.
        let (longest, fastest) = (look.lifetime.element_sum(), look.strobe.element_sum());
        let brief = if longest > 0.0 { 2.0 * steps as f32 / longest } else { 0.0 };
        // Not a whole number of slices a flash, which would always meet it at the same moments.
        let flashing = 4.382 * fastest;
        let glows = look.shape == GLOW && look.traits & AS_CARD == 0 && look.mesh == NONE;
        let drawn_out = if glows { 1.0 } else { SLICES_PER_STEP };
        f64::from(brief.max(flashing)).min(MAX_RATE).max(least * drawn_out)
    };
    plan.compiled().looks.looks.iter().map(rate).fold(least, f64::max)
}

/// The most pixels by which what is as far away as `middle` moves `from` one view `to` another.
fn shift(from: &View, to: &View, middle: Vec3) -> f64 {
    let [before, after] = [from, to].map(|view| view.pixel_from_model().as_dmat4());
    let (depth, onward) = (before * middle.as_dvec3().extend(1.0), after * before.inverse());
    let moved = |corner: DVec2| {
        let pixel = corner * from.size.as_dvec2();
        let then = onward * (pixel * depth.w).extend(depth.z).extend(depth.w);
        pixel.distance(then.xy() / then.w)
    };
    [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(moved).into_iter().fold(0.0, f64::max)
}

/// The mean light over a stretch of time, as the frames that are its slices.
///
/// Their sprites are summed, and bloom, the backdrop and the tonemap are then applied once.
#[derive(Clone, Debug)]
pub struct Exposure {
    /// In the order of their times. There is at least one.
    pub(crate) slices: Vec<CameraFrame>,
    /// The share of the whole that each is.
    pub(crate) share: f32,
    pub(crate) seconds: f64,
}

impl From<CameraFrame> for Exposure {
    /// One instant.
    fn from(frame: CameraFrame) -> Self {
        Self { slices: vec![frame], share: 1.0, seconds: frame.shutter }
    }
}

impl Exposure {
    /// The `seconds` up to `time` in `plan`, of which any before time zero are dark. `frame_at`
    /// gives the frame of each instant, such as [`Plan::shot`] does.
    pub fn new(
        plan: &Plan,
        time: f64,
        seconds: f64,
        frame_at: impl Fn(f64) -> CameraFrame,
    ) -> Result<Self> {
        if !(0.0..=limits::SHUTTER).contains(&seconds) {
            let cause = format!("a shutter is open for 0 to {} s, not {seconds}", limits::SHUTTER);
            return Err(Error::Argument(cause));
        }
        let open = seconds.min(plan.elapsed(time));
        if open <= 0.0 {
            return Ok(frame_at(time).into());
        }
        let slices = |count: f64| -> Vec<CameraFrame> {
            let shutter = open / count;
            let slice = |before: u32| CameraFrame {
                shutter,
                ..frame_at(time - f64::from(before) * shutter)
            };
            (0..count as u32).rev().map(slice).collect()
        };
        let fewest = (open * slice_rate(plan) - 1e-6).ceil().max(MIN_SLICES);
        let (few, middle) = (slices(fewest), plan.compiled().extent.center());
        let moved =
            few.array_windows().map(|[a, b]| shift(&a.view, &b.view, middle)).fold(0.0, f64::max);
        let count =
            (fewest * moved / SHIFT).ceil().clamp(fewest, fewest + CAMERA_SLICES.max(3.0 * fewest));
        Ok(Self {
            slices: if count > fewest { slices(count) } else { few },
            share: (open / count / seconds) as f32,
            seconds,
        })
    }

    /// When it begins.
    pub fn start(&self) -> f64 {
        self.slices[0].time
    }

    /// Its last frame, with the whole of its time as that frame's shutter.
    pub fn whole(&self) -> CameraFrame {
        CameraFrame { shutter: self.seconds, ..self.slices[self.slices.len() - 1] }
    }
}
