//! Seeded random scenes that mix the features.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use starshell::{Checks, Pair, Plan, Runner, Threads};

use crate::support::*;

const TOP: &[&str] = &[
    "step_rate = 37",
    "capacity = 700",
    "model = { rotation = [10, 20, 30], scale = 0.8 }",
    "render = { bloom = 0.5, fade = [5, 30], guides = ['axes', 'colliders', 'wells', 'bounds'] }",
];
const BOUNDS: &[&str] = &["min = [-#, -#, -#], max = [#, #, #]", "depth = 2#"];
const MODES: &[&str] = &["bounce", "wrap", "recycle", "remove"];
const KIND: &[&str] = &[
    "delay = [0, 0.#]",
    "radius = 0.0#",
    "drag = #",
    "quadratic_drag = 0.#",
    "friction = #",
    "max_speed = #",
    "blend = 'alpha'",
    "color = 'random'",
    "size = [0.01, 0.9]",
    "streak = 0.#",
    "spin = [-#, 9#]",
    "spin_drag = #",
    "twinkle = 0.#",
    "strobe = #",
    "opacity_over_life = [0, 1, 0.#]",
    "size_over_life = [1, #]",
    "aspect = [0.#, #]",
    "size_over_speed = [[0, 0.#], [#, 2]]",
    "color_over_speed = [[1, 'red'], [1#, 'white']]",
];
const SPRITES: &[&str] = &["glow", "disc", "ball", "square", "star", "smoke"];
/// What the sprite, which is `?`, becomes.
const FORMS: &[&str] = &[
    "sprite = '?'",
    "sprite = '?'",
    "sprite = '?', align = 'velocity'",
    "sprite = '?', align = 'world', orientation = { min = [0, 0, 0], max = [9#, 9#, 9#] }, tumble = @",
    "sprite = '?', ribbon = { seconds = 0.#, segments = 1#, size_over_length = [1, 0.#] }",
    "sprite = 'rock', roll = 9#",
    "sprite = { mesh = 'ball.obj' }, align = 'velocity'",
];
const CONTACTS: &[&str] = &["bounce", "bounce", "stick", "die"];
const AIM: &[&str] = &[
    "velocity = { min = [-#, 0, 0], max = [#, #, 0] }",
    "speed = [0, #]",
    "direction = @",
    "spread = 1#",
    "inherit = 0.#",
    "jitter = 0.#",
    "vary = 0.#",
    "tumble = 3#",
];
const SHAPES: &[&str] = &[
    "'point'",
    "'line', size = [#, 0, #]",
    "'box', size = [#, #, #]",
    "'disc', radius = #",
    "'ring', radius = #",
    "'sphere', radius = #",
    "'sphere_surface', radius = #",
    "'mesh', file = 'ball.obj', scale = 1.#",
    "'image', file = 'dots.png', width = #",
    "'text', text = '#g', height = #",
];
const TRIGGERS: &[&str] = &[
    "count = #",
    "count = 1#, pattern = 'ring', roll = 9#, frame = 'parent'",
    "rate = 2#, stagger = true",
    "on = 'collision', count = #, frame = 'surface'",
];
const FORCES: &[&str] = &[
    "type = 'gravity', acceleration = @",
    "type = 'wind', velocity = @",
    "type = 'well', position = @, strength = 3#",
    "type = 'well', strength = -#, falloff = 0.#, receding = #, capture = 0.#, particles = ['b']",
    "type = 'well', strength = 1#, falloff = 1, path = [[0, @], [1, @]], period = 1.#",
    "type = 'vortex', axis = @, strength = #",
    "type = 'turbulence', strength = #, scale = 0.#, velocity = @",
    "type = 'random_velocity', amount = [#, #, #], interval = 0.#",
    "type = 'random_acceleration', amount = [#, 0, #]",
];
const COLLIDERS: &[&str] = &[
    "type = 'plane', position = [0, -#, 0], bounce = 0.#, sliding_friction = 0.#",
    "type = 'plane', position = @, normal = @, particles = ['a']",
    "type = 'box', size = [#, 0.#, 1], rotation = [#, 3#, 2#], path = [[0, @], [1.#, [0, #, 0]]], color = 'teal'",
    "type = 'mesh', file = 'ball.obj', scale = #, rotation = @, bounce = 0.#",
    "type = 'sphere', position = @, radius = 1.#, bounce = 0.#",
    "type = 'box', position = @, size = [#, 0.#, #], bounce = 0, sliding_friction = 0.#",
];
const CONTROLS: &[&str] = &[
    "input = 'pointer', action = 'flick', radius = #",
    "input = 'keys', action = 'acceleration', scale = #",
];

/// Some of `options`, each put in place of the `?` in `form`.
fn some(options: &'static [&'static str], form: &'static str) -> impl Strategy<Value = String> {
    subsequence(options, 0..=options.len())
        .prop_map(move |chosen| chosen.iter().map(|one| form.replace('?', one)).collect())
}

fn aim() -> impl Strategy<Value = String> {
    (some(AIM, "?, "), select(SHAPES))
        .prop_map(|(keys, shape)| format!("{keys} shape = {{ type = {shape} }}"))
}

fn kind() -> impl Strategy<Value = String> {
    (some(KIND, "?, "), select(FORMS), select(SPRITES), select(CONTACTS)).prop_map(
        |(keys, form, sprite, contact)| {
            let sprite = form.replace('?', sprite);
            format!("{keys} {sprite}, contact = '{contact}', lifetime = [0.#, 1.5]")
        },
    )
}

fn load(text: &str) -> starshell::Result<Plan> {
    let dots = painted(5, 3, |x, y| [255, 50 * x as u8, 0, 100 * y as u8]);
    plan_with(text, &[("ball.obj", ball_obj(40).as_bytes()), ("dots.png", &dots)])
}

/// In the templates, `#` is a digit from 1 to 9 and `@` is a vector.
fn scene() -> impl Strategy<Value = String> {
    let bounds = (select(BOUNDS), select(MODES))
        .prop_map(|(volume, mode)| format!("bounds = {{ {volume}, mode = '{mode}' }}"));
    let world = (
        some(TOP, "?\n"),
        prop::option::of(bounds),
        some(FORCES, "{ ? },"),
        some(COLLIDERS, "{ ? },"),
        some(CONTROLS, "{ ? },"),
    );
    let life = (kind(), kind(), select(TRIGGERS), aim(), aim());
    (world, life, any::<u32>()).prop_map(
        |((top, bounds, forces, colliders, controls), (a, b, trigger, spawn, emitter), seed)| {
            let template = format!(
                "seed = {seed}\n{top}{}
            camera = {{ position = [1, 2, 12] }}
            force = [{forces}]
            collider = [{colliders}]
            control = [{controls}]
            particle.a = {{ {a}, spawn = [{{ particle = 'b', {trigger}, {spawn} }}] }}
            particle.b = {{ {b} }}
            emitter = [{{ particle = 'a', count = 100, rate = {}, {emitter} }}]",
                bounds.unwrap_or_default(),
                ["150", "[[0, 0], [2, 300]]"][seed as usize % 2],
            );
            let digit = |place: usize| {
                char::from(b'1' + (starshell::exact::descend(seed, place as u32) % 9) as u8)
            };
            let template = template.replace('@', "[0.#, -1.#, #]");
            template
                .char_indices()
                .map(|(place, letter)| if letter == '#' { digit(place) } else { letter })
                .collect()
        },
    )
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn they_are_identical_on_both_backends(scene in scene(), wide: bool) {
        let gpu = threaded(gpu(), if wide { Threads::Wide } else { Threads::Long });
        let checks = Checks { picture: Some([160, 120].into()), ..Checks::default() };
        prop_assert_eq!(Pair::new(&gpu, &load(&scene)?)?.run(120, checks, drop)?.difference, None);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn they_stay_finite_and_account_for_every_birth(scene in scene()) {
        let plan = load(&scene)?;
        let mut runner = Runner::new(&plan, None)?;
        runner.run_to(plan.steps_to(2.0), drop)?;
        let (counts, particles) = (runner.counts()?, runner.particles()?);
        prop_assert!(particles.iter().all(|particle| particle.position.is_finite() && particle.velocity.is_finite()));
        prop_assert_eq!(counts.live, particles.len() as u64);
        let emitted = (0..).zip(&counts.kinds).filter(|(kind, _)| plan.kind_name(*kind) == "a");
        prop_assert_eq!(emitted.map(|(_, births)| births.born + births.dropped).sum::<u64>(), 400);
        prop_assert!(counts.dropped == 0 || plan.scene().capacity.is_some());
    }

    #[test]
    fn a_damaged_one_runs_or_is_refused(scene in scene(), place: prop::sample::Index, damage in select(&["", "-", "e9", "e-9", "0", "nan", "[", "'"][..])) {
        let digits: Vec<usize> = scene.match_indices(char::is_numeric).map(|(place, _)| place).collect();
        let (before, after) = scene.split_at(*place.get(&digits));
        match load(&format!("{before}{damage}{}", &after[1..])) {
            Ok(plan) if plan.capacity() < 2_000_000 => prop_assert!(Runner::new(&plan, None)?.picture(&plan.shot(0.1, [8, 8].into())).is_ok()),
            Ok(_) => {}
            Err(error) => prop_assert!(error.to_string().len() > 10),
        }
    }
}
