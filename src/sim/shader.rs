//! The simulation's shader, made for one plan so that it pays only for the features that it uses.

use glam::{Vec2, Vec3};

use super::layout::{self, Layouts, WORKGROUP_SIZE};
use crate::gpu::{ShaderSource, files};
use crate::layout::sim::*;
use crate::plan::{Plan, custom_prefix};
use crate::scene;

/// The custom forces, and the function that calls one by its number.
fn custom_forces(plan: &Plan) -> String {
    let custom = &plan.compiled().custom;
    let call = |index: usize| {
        let (name, fields) = (
            custom_prefix(index),
            "position, particle.velocity, parameters, particle.id, clocks.x, clocks.y",
        );
        format!("if index == {index}u {{ return {name}force({name}Probe({fields})); }}\n")
    };
    let arguments =
        "index: u32, particle: Particle, position: vec3f, parameters: vec3f, clocks: vec2f";
    let calls: String = (0..custom.len()).map(call).collect();
    format!(
        "{}\nfn custom_force({arguments}) -> vec3f {{\n{calls}return vec3f(); }}\n",
        custom.concat()
    )
}

/// Its arithmetic has yet to be pinned.
pub(crate) fn source(
    plan: &Plan,
    layouts: &Layouts,
    groups_per_row: u32,
    substeps: bool,
) -> ShaderSource {
    let (scene, tables) = (plan.scene(), &plan.compiled().tables);
    let rows = |length: usize| length.max(1) as u32;
    let end = |variant: u32| tables.forces.partition_point(|force| force.variant <= variant) as u32;
    let kind = |test: fn(&Kind) -> bool| tables.kinds.iter().any(test);
    let spawner = |test: fn(&Spawner) -> bool| tables.spawners.iter().any(test);
    let force = |test: fn(&Force) -> bool| tables.forces.iter().any(test);
    let collider = |test: fn(&Collider) -> bool| tables.colliders.iter().any(test);
    let blows = |force: &scene::Force| matches!(force, scene::Force::Wind { .. });
    let rough_walls = scene.bounds.as_ref().is_some_and(|bounds| bounds.sliding_friction > 0.0);
    let odd =
        |force: &Force| force.variant <= VORTEX && force.falloff != 1.0 && force.falloff != 2.0;
    let windy = kind(|kind| kind.wind != Vec3::ZERO) || scene.force.iter().any(blows);
    let rough = kind(|kind| kind.friction > 0.0) || collider(|solid| solid.friction > 0.0);
    // The features that a change to a number can turn on.
    let by_value = [
        ("ODD_FALLOFF", force(odd)),
        ("RECEDING", force(|force| force.variant == WELL && force.receding != 1.0)),
        ("CAPTURES", force(|force| force.variant == WELL && force.reach > 0.0)),
        ("DRAG", kind(|kind| kind.drag > 0.0 || kind.quadratic_drag > 0.0)),
        ("QUADRATIC_DRAG", kind(|kind| kind.quadratic_drag > 0.0)),
        ("WIND", windy || tables.has_paths),
        ("FRICTION", rough || rough_walls),
        ("SPEED_LIMIT", kind(|kind| kind.max_speed < HUGE)),
        ("DELAYS", kind(|kind| kind.delay != Vec2::ZERO)),
        ("PATH_DEPENDENCE", kind(|kind| kind.flags & PATH_DEPENDENT != 0)),
        ("HEADINGS", kind(|kind| kind.flags & KEEPS_HEADING != 0)),
        ("SINKING", kind(|kind| kind.flags & SINKS != 0)),
        ("RADII", kind(|kind| kind.radius > 0.0)),
        ("TURNED_BOXES", collider(|solid| solid.flags & TURNED != 0)),
        ("VARIES", spawner(|spawner| spawner.vary > 0.0)),
        ("PATTERNS", spawner(|it| it.points > 0 || it.tumble > 0.0 || it.jitter > 0.0)),
    ];
    let common = files!("common/dispatch", "common/scan", "common/clock", "common/particle");
    let exact = files!("exact/random", "exact/math", "exact/damping", "exact/color");
    let motion = files!(
        "sim/state",
        "sim/firing",
        "sim/forces",
        "exact/integrate",
        "sim/movement",
        "sim/colliders",
        "sim/mesh",
        "sim/placed",
        "sim/depenetrate",
        "sim/supports",
        "sim/collide",
        "sim/substeps",
        "sim/motion"
    );
    ShaderSource::new(crate::layout::sim::wgsl() + &layout::wgsl() + common + exact + motion)
        .and(&(layouts.tables.wgsl() + &layouts.work.wgsl()))
        .and(files!("sim/lifetime", "sim/spawn", "sim/classify", "sim/advance", "sim/emit"))
        .and(files!("sim/inherit", "sim/facets", "sim/knots"))
        .and(&custom_forces(plan))
        .with(&[
            ("CAPACITY", layouts.capacity),
            ("WORKGROUP_SIZE", WORKGROUP_SIZE),
            ("SCAN_SIZE", layouts.scan_size),
            ("GROUPS_PER_ROW", groups_per_row),
            ("BLOCKS", layouts.blocks),
            ("KINDS", rows(tables.kinds.len())),
            ("SPAWNERS", rows(tables.spawners.len())),
            ("CLASSIFY_SPAN", layouts.classify_span()),
            ("COLLIDERS", tables.colliders.len() as u32),
            ("WELL_END", end(WELL)),
            ("VORTEX_END", end(VORTEX)),
            ("TURBULENCE_END", end(TURBULENCE)),
            ("CUSTOM_END", end(CUSTOM)),
            ("RANDOM_ACCELERATION_END", end(RANDOM_ACCELERATION)),
            ("CONTROL_ACCELERATION_END", end(CONTROL_ACCELERATION)),
            ("RANDOM_VELOCITY_END", end(RANDOM_VELOCITY)),
            ("CONTROL_VELOCITY_END", end(CONTROL_VELOCITY)),
            ("FLICK_END", end(FLICK)),
            ("BOUNDS", scene.bounds.as_ref().map_or(OPEN, |bounds| bounds.mode.row())),
        ])
        .with(&[
            ("FILTERED", tables.filtered),
            ("MORTALS", kind(|kind| kind.flags & MORTAL != 0)),
            ("HOLDS_COLORS", kind(|kind| kind.tint.color_bits > 0)),
            ("SPAWNS", tables.spawns()),
            ("REPORTS", tables.reports()),
            ("SUBSTEPS", substeps || (scene.tunable && end(VORTEX) > 0)),
            ("CREASES", tables.colliders.len() > 1 || !tables.nodes.is_empty()),
            ("SPHERES", collider(|solid| solid.variant == SPHERE)),
            ("BOXES", collider(|solid| solid.variant == BOX)),
            ("MESH_COLLIDERS", !tables.nodes.is_empty()),
            ("MOVING_COLLIDERS", tables.has_paths),
            ("SURFACES", !tables.facets.is_empty()),
            ("RIBBONS", tables.has_ribbons),
            ("HANDLES", tables.max_firings() > 0),
            ("ROUND_SHAPES", spawner(|spawner| (RING..=SHELL).contains(&spawner.shape))),
        ])
        .with(&by_value.map(|(name, used)| (name, used || scene.tunable)))
}
