//! Checks of kinds and of their emitters and spawns.

use std::collections::{BTreeSet, HashMap};

use super::look::{factors, look};
use super::*;
use crate::scene::{Emitter, Kind, Pattern, Shape, Spawn, SpawnSettings, Trigger};

const LENGTH: f64 = limits::LENGTH as f64;
/// The kinds whose spelling is checked, since each is held against all the others.
const MAX_SPELL_CHECKED: usize = 32;

/// Checks the kinds and emitters of `scene`, or of one of its effects.
pub(super) fn family(kinds: &Kinds, emitters: &[Emitter], scene: &Scene) -> Checked {
    require(
        kinds.len() <= limits::KINDS,
        "particle",
        format_args!("the limit is {} kinds", limits::KINDS),
    )?;
    let all = |check: &mut dyn FnMut(&String, &Kind) -> Checked| {
        under("particle", kinds.iter().try_for_each(|(name, kind)| under(name, check(name, kind))))
    };
    all(&mut |_, kind| motion(kind, kinds, &scene.assets).and(look(kind, &scene.assets)))?;
    let mut depths = HashMap::new();
    all(&mut |name, _| {
        let depth =
            generations(name, kinds, &mut depths, 0, scene.capacity.is_some()).map_err(|name| {
                format!("`{name}` spawns itself without end; state a `capacity` to hold it")
            });
        let cause = format!("children are nested more than {} deep", limits::NESTING);
        let shallow = depth.as_ref().is_ok_and(|&depth| depth <= limits::NESTING);
        require(shallow, "spawn", depth.err().unwrap_or(cause))
    })?;
    each("emitter", emitters, limits::LIST, |item| emitter(item, kinds, &scene.assets))
}

/// Misspelling an inherited kind would make a new one that nothing emits, and change nothing.
pub(super) fn spelling(kinds: &Kinds, emitters: &[Emitter]) -> Checked {
    let spawned = kinds.values().flat_map(|kind| &kind.spawn).map(|spawn| &spawn.particle);
    let emitted: BTreeSet<&String> =
        spawned.chain(emitters.iter().map(|emitter| &emitter.particle)).collect();
    for name in kinds.keys().filter(|name| !emitted.contains(name)).take(MAX_SPELL_CHECKED) {
        if let Some(near) =
            emitted.iter().find(|other| strsim::damerau_levenshtein(name, other) == 1)
        {
            return under(
                "particle",
                require(
                    false,
                    name,
                    format_args!("nothing emits `{name}`; did you mean `{near}`?"),
                ),
            );
        }
    }
    Ok(())
}

/// How many generations descend from `name`, or a kind that descends from itself.
fn generations<'a>(
    name: &str,
    kinds: &'a Kinds,
    depths: &mut HashMap<&'a str, Option<usize>>,
    level: usize,
    cycles_allowed: bool,
) -> Result<usize, &'a str> {
    let Some((name, kind)) = kinds.get_key_value(name) else { return Ok(0) };
    match depths.get(name.as_str()) {
        Some(Some(depth)) => return Ok(*depth),
        Some(None) if cycles_allowed => return Ok(0),
        Some(None) => return Err(name),
        None if level > limits::NESTING => return Ok(level),
        None => depths.insert(name, None),
    };
    let mut depth = 0;
    for spawn in kind.spawn.iter().filter(|spawn| spawn.count.0 > 0 || spawn.rate > 0.0) {
        depth =
            depth.max(1 + generations(&spawn.particle, kinds, depths, level + 1, cycles_allowed)?);
    }
    depths.insert(name, Some(depth));
    Ok(depth)
}

fn motion(kind: &Kind, kinds: &Kinds, assets: &Assets) -> Checked {
    range("lifetime", kind.lifetime.unwrap_or_default(), 0.0, limits::SECONDS / 2.0)?;
    range("delay", kind.delay, 0.0, limits::SECONDS / 2.0)?;
    interval("flight_time", kind.flight_time)?;
    amount("radius", kind.radius)?;
    amount("drag", kind.drag)?;
    amount("quadratic_drag", kind.quadratic_drag)?;
    amount("friction", kind.friction)?;
    amount("max_speed", kind.max_speed)?;
    each("spawn", &kind.spawn, limits::SPAWNS, |item| spawn(item, kinds, assets))
}

fn emitter(emitter: &Emitter, kinds: &Kinds, assets: &Assets) -> Checked {
    factors("rate", &emitter.rate_curve, limits::SECONDS, limits::BIRTHS)?;
    under("shape", shape(&emitter.shape, assets))?;
    spawn_settings(&emitter.settings(), kinds, limits::BIRTHS, limits::BIRTHS)?;
    vector("position", emitter.position)?;
    path("path", &emitter.path, emitter.period)?;
    interval("interval", emitter.interval)?;
    seconds("duration", emitter.duration)?;
    let timed = emitter.repeat.is_none() || emitter.interval.is_some();
    require(timed, "repeat", "`repeat` needs an `interval` between the bursts")
}

fn spawn(spawn: &Spawn, kinds: &Kinds, assets: &Assets) -> Checked {
    require(
        spawn.rate_curve.0.is_empty(),
        "rate",
        "a spawn's `rate` is one number; only an emitter's has keys",
    )?;
    under("shape", shape(&spawn.shape, assets))?;
    spawn_settings(&spawn.settings(), kinds, limits::CHILDREN as f64, limits::CHILDREN as f64)?;
    if matches!(spawn.trigger(), Trigger::Life | Trigger::Thrust) {
        return require(
            spawn.count.0 == 0,
            "count",
            "a spawn during life takes `rate`, not `count`",
        );
    }
    require(spawn.rate == 0.0, "rate", "a spawn on death or collision takes `count`, not `rate`")?;
    let (off, cause) = (spawn.count.0 == 0, "only a spawn during life takes `start` and `stop`");
    require(off || spawn.start == 0.0, "start", cause)?;
    require(off || spawn.stop.is_none(), "stop", cause)
}

fn spawn_settings(
    settings: &SpawnSettings,
    kinds: &Kinds,
    max_count: f64,
    max_rate: f64,
) -> Checked {
    kind_name("particle", settings.particle, kinds)?;
    between::<f64>("count", settings.count as f64, 0.0, max_count)?;
    between::<f64>("rate", settings.rate, 0.0, max_rate)?;
    seconds("start", settings.start)?;
    between::<f64>("stop", settings.stop, settings.start, limits::SECONDS)?;
    vector_range("velocity", settings.velocity)?;
    range("speed", settings.speed, -LENGTH, LENGTH)?;
    range("reach", settings.reach, 0.0, LENGTH)?;
    signed("rise", settings.rise)?;
    direction("direction", Some(settings.direction))?;
    for (key, angle) in
        [("spread", settings.spread), ("tumble", settings.tumble), ("roll", settings.roll)]
    {
        between::<f32>(key, angle, 0.0, 180.0)?;
    }
    amount("jitter", settings.jitter)?;
    share("vary", settings.vary)?;
    signed("inherit", settings.inherit)?;

    let kind = &kinds[settings.particle];
    let timed = kind.lifetime.is_some_and(|lifetime| lifetime.mean() >= 1e-3);
    let cause = format_args!("this needs `{}` to have a lifetime", settings.particle);
    require(timed || settings.reach.max == 0.0, "reach", cause)?;
    let too_far = f64::from(kind.quadratic_drag) * settings.reach.max > 10.0;
    require(!too_far, "reach", "no speed gets this far against so much `quadratic_drag`")?;
    let moves = !kind.dormant || (settings.reach.max == 0.0 && settings.rise.is_none());
    require(moves, "particle", "a `dormant` kind lies still, so it takes no `reach` or `rise`")?;
    if settings.rise.is_some() {
        require(timed, "rise", cause)?;
        require(
            settings.direction.normalize().y > 0.1,
            "rise",
            "`rise` needs an upward `direction`",
        )?;
    }
    if let Some(pattern) = settings.pattern.filter(|_| settings.count > 0 || settings.rate > 0.0) {
        require(
            settings.points > 0,
            "pattern",
            "a pattern with a `rate` needs its number of `points`",
        )?;
        between::<f64>("points", settings.points as f64, 1.0, 1e6)?;
        if let Pattern::Outline(corners) = pattern {
            let sound = corners.len() >= 2 && corners.iter().all(|corner| corner.length() <= 1e3);
            require(sound, "pattern", "an outline has two or more points, each within 1000")?;
        }
    }
    Ok(())
}

fn shape(shape: &Shape, assets: &Assets) -> Checked {
    match *shape {
        Shape::Mesh { ref file, scale, rotation } => positive("scale", scale)
            .and(vector("rotation", rotation))
            .and(mesh("file", file, assets)),
        Shape::Image { ref file, width } => {
            let (size, most) = (read("file", assets.image_size(file))?, limits::TEXTURE_SIDE);
            let cause =
                format_args!("the image is {}x{}, and the limit is {most} a side", size.x, size.y);
            require(size.max_element() <= most, "file", cause).and(positive("width", width))
        }
        Shape::Text { ref text, height, ref font } => {
            let cause = format_args!("the limit is {} letters", limits::LETTERS);
            require(text.chars().count() <= limits::LETTERS, "text", cause)?;
            read("text", Mesh::of_text(text, font.as_deref(), assets))
                .and(positive("height", height))
        }
        Shape::Point {} => Ok(()),
        Shape::Line { size } => vector("size", size),
        Shape::Box { size } => sizes("size", size),
        Shape::Sphere { radius } | Shape::SphereSurface { radius } => amount("radius", radius),
        Shape::Disc { radius, normal } => amount("radius", radius).and(direction("normal", normal)),
        Shape::Ring { radius, width, normal } => amount("radius", radius)
            .and(between::<f32>("width", width, 0.0, 2.0 * f64::from(radius)))
            .and(direction("normal", normal)),
    }
}
