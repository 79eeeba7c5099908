// What hides sprites: the host's geometry, and the scene's own solids.

@group(0) @binding(6) var host_depth: HostDepth;
@group(0) @binding(18) var solid_depths: texture_2d<f32>;

// The depths at one pixel. The solids have one for each sample.
struct Behind {
    host: f32,
    solids: vec4f,
}

fn host_depth_at(pixel: vec2u) -> f32 {
    if HOSTED {
        let value = textureLoad(host_depth, min(pixel, textureDimensions(host_depth) - 1u), 0).x;
        let ratio = frame.unproject.xz * value + frame.unproject.yw;
        return select(ratio.x / ratio.y, 1e30, abs(ratio.y) < 1e-20);
    }
    return 0.0;
}

fn depth_behind(pixel: vec2f) -> Behind {
    var behind = Behind(host_depth_at(vec2u(pixel)), vec4f());
    if SOLIDS {
        let first = min(vec2u(pixel) * frame.samples, textureDimensions(solid_depths) - frame.samples);
        let last = first + frame.samples - 1u;
        let top = vec2f(textureLoad(solid_depths, first, 0).x, textureLoad(solid_depths, vec2u(last.x, first.y), 0).x);
        let values = vec4f(top, textureLoad(solid_depths, vec2u(first.x, last.y), 0).x, textureLoad(solid_depths, last, 0).x);
        let terms = frame.solid_depth;
        let depths = (terms.y - values * terms.w) / max(values * terms.z - terms.x, vec4f(1e-30));
        behind.solids = select(vec4f(1e30), depths * (1.0 + DEPTH_BIAS), values > vec4f());
    }
    return behind;
}

// The share of a sprite at `depth` that shows.
fn depth_fade(depth: f32, behind: Behind) -> f32 {
    var share = 1.0;
    if HOSTED {
        share = saturate((behind.host - depth) * frame.hardness);
    }
    if SOLIDS {
        share *= dot(step(vec4f(depth), behind.solids), vec4f(0.25));
    }
    return share;
}
