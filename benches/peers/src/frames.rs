//! The particles that every side runs, and the check that each really ran them.
//!
//! Units are pixels. The particles are white 2 px squares, spread evenly over most of a 1920x1080
//! picture, and fall under gravity and drag.

use starshell::Gpu;
use starshell::glam::{UVec2, Vec3};
use starshell::image::RgbaImage;

use crate::ours::Ours;
use crate::{Result, medians, milliseconds};

pub const SIZE: UVec2 = UVec2::new(1920, 1080);
pub const CENTER: Vec3 = Vec3::new(0.0, 36.0, 0.0);
pub const BOX: Vec3 = Vec3::new(1880.0, 1000.0, 100.0);
/// Each part of a velocity is within plus or minus this.
pub const SPEED: f32 = 4.0;
pub const GRAVITY: f32 = -160.0;
pub const DRAG: f32 = 4.0;
pub const OPACITY: f32 = 0.05;
/// Steps before the timed ones: past one lifetime, and to the terminal speed.
const WARM_UP: u32 = 70;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Additive,
    Alpha,
    Step,
    /// Steps in which a sixtieth of the particles die, and as many are born.
    Churn,
    /// Frames of streaks and smoke, which `show.rs` describes.
    Show,
    /// Frames of ribbons that fall straight down, with as many segments in all as the count.
    Ribbons,
    /// Frames of opaque cubes, a tenth as many as the count.
    Cubes,
}

/// Each is a step long, and as long as it is wide.
pub const SEGMENTS: u32 = 16;
pub const RIBBON_SPEED: f32 = 120.0;

/// The number and the width of the cubes, which cover a fifth of the picture at any `count`.
pub fn cubes(count: u32) -> (u32, f32) {
    let cubes = (count / 10).max(1);
    (cubes, (0.25 * BOX.x * BOX.y / cubes as f32).sqrt())
}

pub trait Side {
    /// Takes one step of a sixtieth of a second, draws it if `draw` is set, and waits.
    fn frame(&mut self, draw: bool) -> Result<()>;
    /// What it would draw now.
    fn picture(&mut self) -> Result<RgbaImage>;
}

/// The mean linear light of a picture, and the row of its centre.
fn weigh(picture: &RgbaImage) -> (f64, f64) {
    let linear: Vec<f64> = (0..=255_u8)
        .map(|byte| starshell::scene::Color::from_srgb([f32::from(byte) / 255.0; 4]).0.x.into())
        .collect();
    let lights = picture
        .enumerate_pixels()
        .map(|(_, row, pixel)| (linear[usize::from(pixel[0])], f64::from(row)));
    let (sum, moment) =
        lights.fold((0.0, 0.0), |(sum, moment), (light, row)| (sum + light, moment + light * row));
    (sum / f64::from(SIZE.element_product()), moment / sum)
}

/// Our cubes are lit and the peer's are not, so only the pixels that they cover are compared.
fn picture_of(side: &mut dyn Side, work: Work) -> Result<RgbaImage> {
    let mut picture = side.picture()?;
    if work == Work::Cubes {
        picture.iter_mut().filter(|byte| **byte > 0).for_each(|byte| *byte = u8::MAX);
    }
    Ok(picture)
}

fn race(mut sides: [Box<dyn Side>; 2], work: Work) -> Result<[f64; 2]> {
    let draw = !matches!(work, Work::Step | Work::Churn);
    let mut before = Vec::new();
    for side in &mut sides {
        side.picture()?;
        (0..WARM_UP).try_for_each(|step| side.frame(draw && step + 2 >= WARM_UP))?;
        before.push(picture_of(side.as_mut(), work)?);
    }
    let times = medians(|side| milliseconds(|| sides[side].frame(draw)))?;

    let mut found = Vec::new();
    for (index, (side, before)) in sides.iter_mut().zip(&before).enumerate() {
        let after = picture_of(side.as_mut(), work)?;
        if std::env::var_os("SAVE_PICTURES").is_some() {
            after.save(format!("{work:?}-{index}.png"))?;
        }
        let changed = before.pixels().zip(after.pixels()).filter(|(old, new)| old != new).count();
        let lit = after.pixels().filter(|pixel| pixel[0] > 0).count();
        let ((_, from), (light, to)) = (weigh(before), weigh(&after));
        found.push((light, to - from, 2 * changed > lit));
    }
    let ((light, fall, moved), (their_light, their_fall, they_moved)) = (found[0], found[1]);
    let steady = matches!(work, Work::Churn | Work::Show);
    let tolerance = if work == Work::Show { crate::show::TOLERANCE } else { 0.05 };
    let fell_alike = steady || (fall > 5.0 && (their_fall / fall - 1.0).abs() < 0.1);
    match (their_light / light - 1.0).abs() < tolerance && fell_alike && moved && they_moved {
        true => Ok(times),
        false => {
            Err(format!("the sides did different work; light, fall and change: {found:?}").into())
        }
    }
}

pub fn against_hanabi(gpu: &Gpu, work: Work, count: u32) -> Result<[f64; 2]> {
    let theirs = hanabi(work, count, &gpu.device.adapter_info().name)?;
    race([Box::new(Ours::new(Some(gpu), work, count)?), theirs], work)
}

#[cfg(feature = "hanabi")]
fn hanabi(work: Work, count: u32, adapter: &str) -> Result<Box<dyn Side>> {
    Ok(Box::new(crate::hanabi::Hanabi::new(work, count, adapter)?))
}

#[cfg(not(feature = "hanabi"))]
fn hanabi(_: Work, _: u32, _: &str) -> Result<Box<dyn Side>> {
    Err("this row needs the feature `hanabi`".into())
}

pub fn cpu_against_gpu(gpu: &Gpu, work: Work, count: u32) -> Result<[f64; 2]> {
    race(
        [Box::new(Ours::new(None, work, count)?), Box::new(Ours::new(Some(gpu), work, count)?)],
        work,
    )
}
