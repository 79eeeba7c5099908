// Functions built from +, - and * alone, so that every driver gives the same bits.
// The twin of `src/exact/math.rs`.

fn dot3(a: vec3f, b: vec3f) -> f32 {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

fn cross3(a: vec3f, b: vec3f) -> vec3f {
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

fn quaternion_rotate3(quaternion: vec4f, v: vec3f) -> vec3f {
    return v + cross3(quaternion.xyz, cross3(quaternion.xyz, v) + v * quaternion.w) * 2.0;
}

fn quaternion_product(second: vec4f, first: vec4f) -> vec4f {
    return vec4f(first.xyz * second.w + second.xyz * first.w + cross3(second.xyz, first.xyz), second.w * first.w - dot3(second.xyz, first.xyz));
}

fn reciprocal(value: f32) -> f32 {
    let x = min(max(value, 1e-30), 1e30);
    var y = bitcast<f32>(0x7ef311c7u - bitcast<u32>(x));
    y = y * (2.0 - x * y);
    y = y * (2.0 - x * y);
    return y * (2.0 - x * y);
}

fn inverse_root(value: f32) -> f32 {
    let x = max(value, 1e-30);
    let half = 0.5 * x;
    var y = bitcast<f32>(0x5f375a86u - (bitcast<u32>(x) >> 1u));
    y = y * (1.5 - half * y * y);
    y = y * (1.5 - half * y * y);
    return y * (1.5 - half * y * y);
}

fn root(x: f32) -> f32 {
    return select(x * inverse_root(x), 0.0, x < 1e-30);
}

fn length3(v: vec3f) -> f32 {
    return root(dot3(v, v));
}

fn unit_or(v: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot3(v, v);
    return select(v * inverse_root(squared), fallback, squared < 1e-30);
}

fn logarithm2(x: f32) -> f32 {
    let whole = (bitcast<i32>(x) - 0x3f3504f3) >> 23u;
    let mantissa = bitcast<f32>(bitcast<i32>(x) - (whole << 23u));
    let t = (mantissa - 1.0) * reciprocal(mantissa + 1.0);
    let t2 = t * t;
    return f32(whole) + t * (2.88539 + t2 * (0.9617967 + t2 * (0.577078 + t2 * 0.4121986)));
}

fn power(x: f32, exponent: f32) -> f32 {
    let y = min(max(exponent * logarithm2(x), -100.0), 100.0);
    let nearest = floor(y + 0.5);
    let f = y - nearest;
    let tail = 0.05550411 + f * (0.009618129 + f * (0.0013333558 + f * 0.0001540353));
    let fraction = 1.0 + f * (0.693147 + f * (0.2402265 + f * tail));
    return fraction * bitcast<f32>((i32(nearest) + 127) << 23u);
}

fn circle(turns: f32) -> vec2f {
    let quarter = floor(turns * 4.0 + 0.5);
    let x = (turns - quarter * 0.25) * 6.2831855;
    let x2 = x * x;
    let sine = x + x * x2 * (-0.16666667 + x2 * (0.008333333 + x2 * (-0.0001984127 + x2 * 2.7557319e-6)));
    let cosine = 1.0 + x2 * (-0.5 + x2 * (0.041666668 + x2 * (-0.0013888889 + x2 * 2.4801588e-5)));
    let turned = select(vec2f(cosine, sine), vec2f(-sine, cosine), (i32(quarter) & 1) != 0);
    return select(turned, -turned, (i32(quarter) & 2) != 0);
}

fn to_float(whole: u32) -> f32 {
    return f32(i32(whole >> 16u)) * 65536.0 + f32(i32(whole & 0xffffu));
}
