//! Functions built from +, - and * alone, so that every driver gives the same bits.
//! The twin of `shaders/exact/math.wgsl`.

use glam::{Vec2, Vec3, Vec4};

/// The dot product.
pub fn dot3(a: Vec3, b: Vec3) -> f32 {
    a.x * b.x + a.y * b.y + a.z * b.z
}

/// The cross product.
pub fn cross3(a: Vec3, b: Vec3) -> Vec3 {
    Vec3::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
}

/// `v` turned by the unit `quaternion`, whose scalar part is `w`.
pub fn quaternion_rotate3(quaternion: Vec4, v: Vec3) -> Vec3 {
    let axis = quaternion.truncate();
    v + cross3(axis, cross3(axis, v) + v * quaternion.w) * 2.0
}

/// The quaternion that turns by `first` and then by `second`.
pub fn quaternion_product(second: Vec4, first: Vec4) -> Vec4 {
    let (a, b) = (second.truncate(), first.truncate());
    (b * second.w + a * first.w + cross3(a, b)).extend(second.w * first.w - dot3(a, b))
}

/// 1 / `value`, for a positive value: a guess from its bits, and three Newton steps.
pub fn reciprocal(value: f32) -> f32 {
    let x = value.clamp(1e-30, 1e30);
    let guess = f32::from_bits(0x7ef3_11c7_u32.wrapping_sub(x.to_bits()));
    (0..3).fold(guess, |y, _| y * (2.0 - x * y))
}

/// 1 / sqrt(`value`), in the same way.
pub fn inverse_root(value: f32) -> f32 {
    let x = value.max(1e-30);
    let half = 0.5 * x;
    let guess = f32::from_bits(0x5f37_5a86 - (x.to_bits() >> 1));
    (0..3).fold(guess, |y, _| y * (1.5 - half * y * y))
}

/// The square root, or zero for anything less than 1e-30.
pub fn root(x: f32) -> f32 {
    if x < 1e-30 { 0.0 } else { x * inverse_root(x) }
}

/// The length of `v`.
pub fn length3(v: Vec3) -> f32 {
    root(dot3(v, v))
}

/// `v` at unit length, or `fallback` if it has none.
pub fn unit_or(v: Vec3, fallback: Vec3) -> Vec3 {
    let squared = dot3(v, v);
    if squared < 1e-30 { fallback } else { v * inverse_root(squared) }
}

/// The logarithm to base 2 of `x`, which is positive.
pub fn logarithm2(x: f32) -> f32 {
    // The mantissa is taken between sqrt(1/2) and sqrt(2).
    let whole = (x.to_bits() as i32).wrapping_sub(0x3f35_04f3) >> 23;
    let mantissa = f32::from_bits(x.to_bits().wrapping_sub((whole << 23) as u32));
    let t = (mantissa - 1.0) * reciprocal(mantissa + 1.0);
    let t2 = t * t;
    whole as f32 + t * (2.88539 + t2 * (0.9617967 + t2 * (0.577078 + t2 * 0.4121986)))
}

/// `x`, which is positive, to the power of `exponent`, through a series for exp2.
#[expect(clippy::approx_constant, reason = "the digits must be those of the shader")]
pub fn power(x: f32, exponent: f32) -> f32 {
    let y = (exponent * logarithm2(x)).clamp(-100.0, 100.0);
    let nearest = (y + 0.5).floor();
    let f = y - nearest;
    let tail = 0.05550411 + f * (0.009618129 + f * (0.0013333558 + f * 0.0001540353));
    let fraction = 1.0 + f * (0.693147 + f * (0.2402265 + f * tail));
    fraction * f32::from_bits(((nearest as i32 + 127) << 23) as u32)
}

/// The cosine and sine of an angle in turns.
pub fn circle(turns: f32) -> Vec2 {
    let quarter = (turns * 4.0 + 0.5).floor();
    let x = (turns - quarter * 0.25) * std::f32::consts::TAU;
    let x2 = x * x;
    let sine =
        x + x * x2 * (-0.16666667 + x2 * (0.008333333 + x2 * (-0.0001984127 + x2 * 2.7557319e-6)));
    let cosine = 1.0 + x2 * (-0.5 + x2 * (0.041666668 + x2 * (-0.0013888889 + x2 * 2.4801588e-5)));
    let turned =
        if quarter as i32 & 1 != 0 { Vec2::new(-sine, cosine) } else { Vec2::new(cosine, sine) };
    if quarter as i32 & 2 != 0 { -turned } else { turned }
}

/// `whole` as a float, in two halves, since WGSL does not say which way a conversion rounds.
pub fn to_float(whole: u32) -> f32 {
    (whole >> 16) as f32 * 65536.0 + (whole & 0xffff) as f32
}

#[test]
fn exact_functions_are_close_to_the_true_ones() {
    for step in 0..4000 {
        let x = 1.01_f32.powi(step - 2000);
        let close = |ours: f32, truth: f64, within: f64| {
            assert!((f64::from(ours) / truth - 1.0).abs() < within, "{x}")
        };
        close(reciprocal(x), f64::from(x).recip(), 3e-7);
        close(inverse_root(x), f64::from(x).sqrt().recip(), 3e-7);
        close(power(x, 1.5), f64::from(x).powf(1.5), 5e-6);
        let turns = step as f32 / 2000.0 - 1.0;
        let (sine, cosine) = (f64::from(turns) * std::f64::consts::TAU).sin_cos();
        assert!(circle(turns).as_dvec2().distance(glam::DVec2::new(cosine, sine)) < 2e-7);
    }
}
