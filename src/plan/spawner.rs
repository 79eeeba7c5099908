//! The aim of an emitter or a spawn as a spawner's row, and the directions of patterns.

use std::f32::consts::{PI, TAU};

use glam::{Mat3, Vec2, Vec3, Vec4};

use super::aiming::Flight;
use crate::exact::{quaternion_product, quaternion_rotate3, random};
use crate::layout::sim::{BOX, LINE, POINT, RING, SHELL, SPHERE, Spawner};
use crate::scene::{Cue, Pattern, Range, Shape, SpawnSettings};

/// `range` times `scale`, as its least value and its width.
pub(crate) fn span(range: Range, scale: f64) -> Vec2 {
    Vec2::new((range.min * scale) as f32, ((range.max - range.min) * scale) as f32)
}

/// `seconds` in steps, on a whole step if only rounding keeps it off one.
pub(crate) fn in_steps(seconds: f64, step_rate: f64) -> f64 {
    let steps = seconds * step_rate;
    if (steps - steps.round()).abs() < 1e-6 { steps.round() } else { steps }
}

/// The rotation by `degrees` about the unit vector `axis`.
pub(crate) fn rotation(axis: Vec3, degrees: f32) -> Mat3 {
    let (sin, cos) = libm::sincos(f64::from(degrees).to_radians());
    let (sin, cos) = (sin as f32, cos as f32);
    let turn = |v: Vec3| v * cos + axis.cross(v) * sin + axis * (axis.dot(v) * (1.0 - cos));
    Mat3::from_cols(turn(Vec3::X), turn(Vec3::Y), turn(Vec3::Z))
}

/// The same rotation as a quaternion.
pub(crate) fn quaternion(axis: Vec3, degrees: f32) -> Vec4 {
    let (sin, cos) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
    (axis * sin as f32).extend(cos as f32)
}

/// The quaternion that turns by these `degrees` about x, then y, then z.
pub(crate) fn euler_turn(degrees: Vec3) -> Vec4 {
    let [x, y, z] = [0, 1, 2].map(|axis| quaternion(Vec3::AXES[axis], degrees[axis]));
    // A GPU would flush the products of smaller parts.
    quaternion_product(z, quaternion_product(y, x))
        .map(|part| if part.abs() < 1e-9 { 0.0 } else { part })
}

/// How a cue points its effect's emitters.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    /// Its tilt, and then its pan.
    pub turn: Vec4,
    /// Whether `rise` is met at this tilt. If not, it sets the speed that meets it upright.
    pub keeps_height: bool,
    /// What `rise` is multiplied by.
    pub stretch: f32,
}

/// At a variation of one, a shot's height is off by up to this share, and its tilt by these degrees.
const HEIGHT_VARIATION: f32 = 0.04;
const TILT_VARIATION: f32 = 2.0;

impl Aim {
    pub const UPRIGHT: Self = Self { turn: Vec4::W, keeps_height: false, stretch: 1.0 };

    pub fn of(cue: &Cue) -> Self {
        Self { turn: turn(cue.tilt, cue.pan), keeps_height: cue.keeps_height, stretch: 1.0 }
    }

    /// That of `cue`, with what it leaves open changed by `amount`, as `seed` draws.
    pub fn varied(cue: &Cue, amount: f32, seed: u32) -> Self {
        let (mut aim, off) =
            (Self::of(cue), |purpose: u32| amount * (2.0 * random(seed, purpose) - 1.0));
        if cue.open_height {
            aim.stretch += HEIGHT_VARIATION * off(1);
        }
        if cue.open_tilt && amount > 0.0 {
            aim.turn = turn(TILT_VARIATION * off(2), 180.0 * random(seed, 3));
        }
        aim
    }
}

/// The quaternion of a `tilt` and then a `pan`.
fn turn(tilt: f32, pan: f32) -> Vec4 {
    let (tilt, pan) = (quaternion(Vec3::NEG_Z, tilt), quaternion(Vec3::Y, pan));
    Vec4::new(pan.y * tilt.z, pan.y * tilt.w, pan.w * tilt.z, pan.w * tilt.w)
}

fn versine(degrees: f32) -> f32 {
    (1.0 - libm::cos(f64::from(degrees).to_radians())) as f32
}

/// `shape` as the `shape`, `extent`, `radius` and `hollow` of a spawner.
pub(crate) fn shape(shape: &Shape) -> (u32, Vec3, f32, f32) {
    let level = |normal: Option<Vec3>| normal.unwrap_or(Vec3::Y).normalize();
    match *shape {
        // The facets of the last three take the place of this.
        Shape::Point {} | Shape::Mesh { .. } | Shape::Image { .. } | Shape::Text { .. } => {
            (POINT, Vec3::ZERO, 0.0, 0.0)
        }
        Shape::Line { size } => (LINE, size, 0.0, 0.0),
        Shape::Box { size } => (BOX, size, 0.0, 0.0),
        Shape::Disc { radius, normal } => (RING, level(normal), radius, 0.0),
        Shape::Ring { radius, width, normal } => {
            let outer = radius + width.unwrap_or(0.0) / 2.0;
            let inner = if outer > 0.0 { (2.0 * radius - outer) / outer } else { 0.0 };
            (RING, level(normal), outer, inner * inner)
        }
        Shape::Sphere { radius } => (SPHERE, Vec3::ZERO, radius, 0.0),
        Shape::SphereSurface { radius } => (SHELL, Vec3::ZERO, radius, 0.0),
    }
}

/// The velocity that the `rise` of `settings` adds, before it is turned by `aim`.
fn lift(settings: &SpawnSettings, aim: Aim, flight: &Flight) -> Result<Vec3, String> {
    let Some(rise) = settings.rise.map(|rise| rise * aim.stretch) else { return Ok(Vec3::ZERO) };
    let turn = if aim.keeps_height { aim.turn } else { Vec4::W };
    let direction = quaternion_rotate3(turn, settings.direction).normalize();
    if direction.y < 0.1 {
        return Err("its cue tilts it too low to `rise` to the stated `height`".into());
    }
    let beside = quaternion_rotate3(turn, settings.velocity.min.midpoint(settings.velocity.max));
    let velocity = flight.velocity_to_rise(direction * (rise / direction.y), beside.with_y(0.0))?;
    Ok(quaternion_rotate3(turn.with_w(-turn.w), velocity))
}

/// The row for `settings`, whose particles have this `flight`; or why they cannot arrive.
pub(crate) fn row(settings: &SpawnSettings, aim: Aim, flight: &Flight) -> Result<Spawner, String> {
    let lift = lift(settings, aim, flight)?;
    let reach = Range {
        min: flight.speed_to_reach(settings.reach.min)?,
        max: flight.speed_to_reach(settings.reach.max)?,
    };
    if settings.rise.is_some()
        && reach.max > 0.0
        && !flight.is_linear(lift.length() + reach.max as f32)
    {
        return Err("`rise` and `reach` do not add up under `quadratic_drag`, `friction` or \
            `max_speed`; keep one of the two, or use `drag`"
            .into());
    }
    let speed = Range { min: settings.speed.min + reach.min, max: settings.speed.max + reach.max };
    let (shape, extent, radius, hollow) = shape(settings.shape);
    Ok(Spawner {
        shape,
        extent,
        radius,
        hollow,
        turn: aim.turn,
        window: Vec2::Y,
        velocity: settings.velocity.min + lift,
        velocity_width: settings.velocity.max - settings.velocity.min,
        inherit: settings.inherit,
        direction: settings.direction.normalize(),
        spread: versine(settings.spread),
        speed: span(speed, 1.0),
        tumble: versine(settings.tumble),
        roll: settings.roll / 360.0,
        jitter: settings.jitter,
        ..Spawner::default()
    })
}

/// Scales the directions of an outline so that each arrives at its share of `reach`, which under
/// `quadratic_drag` or `friction` does not take that share of the speed.
pub(crate) fn keep_outline(
    directions: &mut [Vec3],
    reach: f64,
    flight: &Flight,
) -> Result<(), String> {
    const SAMPLES: u32 = 64;
    let longest = directions.iter().map(|direction| direction.length()).fold(0.0, f32::max);
    let whole = flight.speed_to_reach(reach)?;
    let sample = |index: u32| {
        let length = f64::from(longest) * f64::from(index) / f64::from(SAMPLES);
        Ok((length, Vec3::splat((flight.speed_to_reach(length * reach)? / whole) as f32)))
    };
    let speeds = crate::scene::Curve((0..=SAMPLES).map(sample).collect::<Result<_, String>>()?);
    for direction in directions {
        let speed = speeds.at(direction.length().into()).unwrap_or_default();
        *direction = direction.normalize_or_zero() * speed;
    }
    Ok(())
}

/// The `points` directions of `pattern`, with its axis along z.
pub(crate) fn directions(pattern: &Pattern, points: u32, spread: f32) -> Vec<Vec3> {
    let circle = |turns: f32| Vec2::new(libm::cosf(turns * TAU), libm::sinf(turns * TAU));
    let each = |direction: &dyn Fn(f32) -> Vec3| {
        (0..points).map(|index| direction(index as f32)).collect()
    };
    let count = points as f32;
    match pattern {
        // Equal areas from pole to pole, a golden angle apart.
        Pattern::Sphere => each(&|index| {
            let z = 1.0 - versine(spread) * (index + 0.5) / count;
            let turns = (f64::from(index) * 0.381_966_011_250_105).fract() as f32;
            (circle(turns) * (1.0 - z * z).max(0.0).sqrt()).extend(z)
        }),
        Pattern::Ring => each(&|index| circle(index / count).extend(0.0)),
        Pattern::Fan => each(&|index| {
            let across = if points > 1 { 2.0 * index / (count - 1.0) - 1.0 } else { 0.0 };
            let along = circle(across * spread / 360.0);
            Vec3::new(along.y, 0.0, along.x)
        }),
        Pattern::Heart => {
            let corner = |step: u32| {
                let t = step as f32 * PI / 128.0;
                let wave = |harmonic: f32| libm::cosf(harmonic * t);
                let y = 13.0 * wave(1.0) - 5.0 * wave(2.0) - 2.0 * wave(3.0) - wave(4.0);
                Vec2::new(libm::powf(libm::sinf(t), 3.0), (y + 2.0) / 16.0)
            };
            along(&(0..256).map(corner).collect::<Vec<Vec2>>(), points)
        }
        Pattern::Outline(corners) => along(corners, points),
    }
}

/// `points` points at equal distances round the closed outline through `corners`.
fn along(corners: &[Vec2], points: u32) -> Vec<Vec3> {
    let mut length = 0.0;
    let mut last = corners[0];
    let keys = corners.iter().chain(&corners[..1]).map(|&corner| {
        length += f64::from(corner.distance(std::mem::replace(&mut last, corner)));
        (length, corner.extend(0.0))
    });
    let outline = crate::scene::Curve(keys.collect());
    (0..points)
        .filter_map(|index| outline.at(length * f64::from(index) / f64::from(points)))
        .collect()
}
