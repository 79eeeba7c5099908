//! Checks of forces, colliders, bounds, controls and the view.

use super::*;
use crate::scene::{
    Action, Bounds, BoundsMode, Camera, Collider, Control, Device, Force, Model, Projection,
    Render, Solid,
};

pub(super) fn surroundings(
    forces: &[Force],
    colliders: &[Collider],
    kinds: &Kinds,
    assets: &Assets,
) -> Checked {
    each("force", forces, limits::FIELDS, |item| {
        item.check().and(kind_names(item.particles(), kinds))
    })?;
    each("collider", colliders, limits::FIELDS, |item| {
        collider(item, assets).and(kind_names(item.particles.as_deref(), kinds))
    })
}

impl Force {
    pub(crate) fn check(&self) -> Checked {
        let centred =
            |position: Vec3, strength: f32, falloff: Option<f32>, softening: Option<f32>| {
                vector("position", position)?;
                between::<f32>("strength", strength, -1e15, 1e15)?;
                between::<f32>("falloff", falloff, 0.0, 4.0)?;
                amount("softening", softening)
            };
        match self {
            Force::Custom(custom) => vector("parameters", custom.parameters),
            Force::Gravity { acceleration, .. } => vector("acceleration", *acceleration),
            Force::Wind { velocity, .. } => vector("velocity", *velocity),
            Force::Well {
                position,
                strength,
                falloff,
                softening,
                capture,
                receding,
                path: keys,
                period,
                ..
            } => {
                centred(*position, *strength, *falloff, *softening)?;
                amount("capture", *capture)
                    .and(amount("receding", *receding))
                    .and(path("path", keys, *period))
            }
            Force::Vortex { position, axis, strength, falloff, softening, .. } => {
                centred(*position, *strength, *falloff, *softening).and(direction("axis", *axis))
            }
            Force::Turbulence { strength, scale, velocity, .. } => signed("strength", *strength)
                .and(positive("scale", *scale))
                .and(vector("velocity", *velocity)),
            Force::RandomVelocity { amount, interval: every, .. }
            | Force::RandomAcceleration { amount, interval: every, .. } => {
                sizes("amount", *amount).and(interval("interval", *every))
            }
        }
    }
}

fn collider(collider: &Collider, assets: &Assets) -> Checked {
    for (key, solid, name, given) in [
        ("normal", Solid::Plane, "plane", collider.normal.is_some()),
        ("radius", Solid::Sphere, "sphere", collider.radius.is_some()),
        ("size", Solid::Box, "box", collider.size.is_some()),
        ("file", Solid::Mesh, "mesh", collider.file.is_some()),
        ("scale", Solid::Mesh, "mesh", collider.scale.is_some()),
    ] {
        let own = collider.solid == solid;
        require(own || !given, key, format_args!("only a {name} takes `{key}`"))?;
        require(
            !own || given || ["normal", "scale"].contains(&key),
            key,
            format_args!("a {name} needs a `{key}`"),
        )?;
    }
    vector("position", collider.position)?;
    path("path", &collider.path, collider.period)?;
    vector("rotation", collider.rotation).and(positive("scale", collider.scale))?;
    collider.file.iter().try_for_each(|file| mesh("file", file, assets))?;
    direction("normal", collider.normal)?;
    amount("radius", collider.radius)?;
    sizes("size", collider.size)?;
    surface(collider.bounce, collider.sliding_friction)
}

fn surface(bounce: f32, sliding_friction: f32) -> Checked {
    between::<f32>("bounce", bounce, 0.0, 10.0).and(amount("sliding_friction", sliding_friction))
}

pub(super) fn bounds(bounds: &Bounds, scene: &Scene) -> Checked {
    match (bounds.min, bounds.max, bounds.depth) {
        (Some(min), Some(max), None) => {
            vector("min", min).and(vector("max", max))?;
            require(min.cmple(max).all(), "max", "`max` must be at least `min` along each axis")?;
            let room = (max - min).min_element();
            for (name, kind) in scene.particle.iter().filter(|_| bounds.mode == BoundsMode::Bounce)
            {
                let cause = format_args!(
                    "the walls are {room} apart, too near for the `radius` of `{name}`"
                );
                require(2.0 * kind.radius <= room, "max", cause)?;
            }
        }
        (None, None, Some(depth)) => {
            positive("depth", depth)?;
            require(scene.camera.is_some(), "depth", "bounds with a `depth` need a [camera]")?;
        }
        _ => require(false, "depth", "bounds take `min` and `max`, or else `depth`")?,
    }
    positive("aspect", bounds.aspect)?;
    surface(bounds.bounce, bounds.sliding_friction)
}

pub(super) fn control(control: &Control, scene: &Scene) -> Checked {
    kind_names(control.particles.as_deref(), &scene.particle)?;
    signed("scale", control.scale).and(vector("origin", control.origin))?;
    signed("turn", control.turn).and(amount("radius", control.radius))?;
    between::<f64>("pause", control.pause, 0.0, 60.0)?;
    match control.action {
        Action::Steer => require(control.input == Device::Keys, "input", "only keys can steer"),
        Action::Flick => {
            require(control.input == Device::Pointer, "input", "only the pointer can flick")
        }
        Action::Move => {
            let wells = scene.force.iter().filter_map(|force| match force {
                Force::Well { name, .. } => name.as_deref(),
                _ => None,
            });
            let names =
                wells.chain(scene.emitter.iter().filter_map(|emitter| emitter.name.as_deref()));
            require(control.target.is_some(), "action", "`move` needs a `target`")?;
            let target = control.target.as_deref().unwrap_or_default();
            let found = names.clone().any(|name| name == target);
            require(found, "target", unknown("well or emitter", target, names))
        }
        _ => require(control.target.is_none(), "target", "only `move` takes a `target`"),
    }
}

pub(super) fn camera(camera: &Camera) -> Checked {
    vector("position", camera.position).and(vector("target", camera.target))?;
    path("path", &camera.path, camera.period)?;
    path("target_path", &camera.target_path, camera.period)?;
    between::<f32>("fov", camera.fov, 0.01, 179.0)?;
    positive("focal_length", camera.focal_length).and(positive("height", camera.height))?;
    let apart =
        camera.position != Some(camera.target.unwrap_or_default()) || !camera.path.0.is_empty();
    require(apart, "position", "the camera is on its target, so it looks nowhere")?;
    let pixels = camera.projection == Projection::Pixels;
    require(
        pixels == camera.size.is_some(),
        "size",
        "projection \"pixels\" and `size` go together",
    )?;
    camera
        .size
        .iter()
        .try_for_each(|size| positive("size", size.x).and(positive("size", size.y)))?;
    if camera.focal_length.is_some() {
        let flat = camera.projection == Projection::Orthographic;
        require(!flat, "focal_length", "an orthographic camera has no `focal_length`")?;
        require(camera.fov.is_none(), "fov", "give `fov` or `focal_length`, not both")?;
        let cause = "`focal_length` needs the `height` of the picture plane";
        require(pixels || camera.height.is_some(), "focal_length", cause)?;
    }
    Ok(())
}

pub(super) fn model(model: &Model) -> Checked {
    vector("position", model.position).and(vector("rotation", model.rotation))?;
    positive("scale", model.scale).and(vector("pivot", model.pivot))
}

pub(super) fn render(render: &Render, assets: &Assets) -> Checked {
    for (key, path) in ["background", "foreground"].into_iter().zip(render.photos()) {
        match path.map(|path| assets.image_size(path)) {
            Some(Err(error)) => require(false, key, error)?,
            Some(Ok(size)) => require(
                size.as_u64vec2().element_product() <= limits::PHOTO_PIXELS,
                key,
                format_args!(
                    "the image is {}x{}, and the limit is {} pixels",
                    size.x,
                    size.y,
                    limits::PHOTO_PIXELS
                ),
            )?,
            None => {}
        }
    }
    between::<f32>("white_point", render.white_point, 0.0, 1e6)?;
    between::<f32>("exposure", render.exposure, 0.0, 1e6)?;
    between::<f32>("bloom", render.bloom, 0.0, 100.0)?;
    render.fade.iter().try_for_each(|fade| {
        signed("fade", fade.x).and(signed("fade", fade.y))?;
        require(fade.x < fade.y, "fade", "`fade` is [near, far], with near the smaller")
    })
}
