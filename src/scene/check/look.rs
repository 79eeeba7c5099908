//! Checks of how a kind is drawn.

use super::*;
use crate::scene::{Align, Kind, Paint, Ribbon, Sprite, Texture};

pub(super) fn look(kind: &Kind, assets: &Assets) -> Checked {
    range("size", kind.size, 0.0, limits::LENGTH.into())?;
    if let Paint::Palette(colors) = &kind.color {
        require((1..=4096).contains(&colors.len()), "color", "a palette has 1 to 4096 colours")?;
    }
    share("opacity", kind.opacity)?;
    amount("intensity", kind.intensity)?;
    factors("size_over_life", &kind.size_over_life, 1.0, 1e6)?;
    factors("opacity_over_life", &kind.opacity_over_life, 1.0, 1.0)?;
    factors("intensity_over_life", &kind.intensity_over_life, 1.0, 1e6)?;
    curve("color_over_life", &kind.color_over_life, 1.0, |_| Ok(()))?;
    let fastest = limits::LENGTH.into();
    factors("size_over_speed", &kind.size_over_speed, fastest, 1e6)?;
    factors("opacity_over_speed", &kind.opacity_over_speed, fastest, 1.0)?;
    curve("color_over_speed", &kind.color_over_speed, fastest, |_| Ok(()))?;
    orientation(kind)?;
    if let Some(strip) = &kind.ribbon {
        under("ribbon", ribbon(strip))?;
        let cause =
            "a ribbon is drawn in place of a sprite, not of a mesh; spawn a child that has one";
        require(!kind.sprite.is_mesh(), "ribbon", cause)?;
    }
    range("rotation", kind.rotation, -1e6, 1e6)?;
    range("spin", kind.spin, -1e6, 1e6)?;
    amount("spin_drag", kind.spin_drag)?;
    between::<f32>("streak", kind.streak, 0.0, 100.0)?;
    share("twinkle", kind.twinkle)?;
    between::<f32>("twinkle_rate", kind.twinkle_rate, 0.0, 1000.0)?;
    range("strobe", kind.strobe, 0.0, 1000.0)?;
    share("strobe_duty", kind.strobe_duty)?;
    amount("lit", kind.lit)?;
    match &kind.sprite {
        Sprite::Texture(picture) => under("sprite", texture(picture, assets)),
        Sprite::Mesh(solid) => under("sprite", mesh("mesh", &solid.mesh, assets)),
        Sprite::Shape(_) => Ok(()),
    }
}

fn texture(Texture { texture, columns, rows, .. }: &Texture, assets: &Assets) -> Checked {
    let glam::UVec2 { x: width, y: height } = read("texture", assets.image_size(texture))?;
    let most = limits::TEXTURE_SIDE;
    let cause = format_args!("the texture is {width}x{height}, and the limit is {most} a side");
    require(width.max(height) <= most, "texture", cause)?;
    between::<u32>("columns", *columns, 1.0, width.min(limits::FRAMES).into())?;
    between::<u32>("rows", *rows, 1.0, height.min(limits::FRAMES / columns).into())
}

fn orientation(kind: &Kind) -> Checked {
    kind.aspect.iter().try_for_each(|&aspect| range("aspect", aspect, 1e-3, 1e3))?;
    vector_range("orientation", kind.orientation).and(vector_range("tumble", kind.tumble))?;
    range("roll", kind.roll, -1e6, 1e6)?;
    let in_space = kind.align == Align::World || kind.sprite.is_mesh();
    for (key, given) in [
        ("orientation", kind.orientation != VectorRange::default()),
        ("tumble", kind.tumble != VectorRange::default()),
        ("roll", kind.roll != Range::default()),
    ] {
        require(
            in_space || !given,
            key,
            format_args!("`{key}` needs a mesh, or `align = \"world\"`"),
        )?;
    }
    Ok(())
}

fn ribbon(ribbon: &Ribbon) -> Checked {
    between::<f64>("seconds", ribbon.seconds, 1e-3, 600.0)?;
    between::<u32>("segments", ribbon.segments, 1.0, limits::SEGMENTS.into())?;
    factors("size_over_length", &ribbon.size_over_length, 1.0, 1e6)?;
    factors("opacity_over_length", &ribbon.opacity_over_length, 1.0, 1.0)?;
    curve("color_over_length", &ribbon.color_over_length, 1.0, |_| Ok(()))
}

/// A curve up to `end`, whose values are from 0 to `most`.
pub(super) fn factors(key: &str, keys: &Curve<f32>, end: f64, most: f64) -> Checked {
    curve(key, keys, end, |value| between::<f32>(key, *value, 0.0, most))
}
