//! Births from images and text, at rates that follow a curve, and before time zero.

use starshell::glam::Vec3;
use starshell::*;

use crate::support::*;

fn from_shape(shape: &str, files: &[(&str, &[u8])]) -> Result<Plan> {
    let kind = "particle.a = { sprite = 'square', size = 0.1, color = 'inherit' }";
    plan_with(
        &format!(
            "{TENFOLD}\n{kind}\nemitter = [{{ particle = 'a', count = 30_000, shape = {{ {shape} }} }}]"
        ),
        files,
    )
}

#[test]
fn an_image_gives_births_by_its_alpha_and_in_its_colours() {
    let image = painted(4, 2, |x, y| match (x, y) {
        (0, 0) => [255, 0, 0, 255],
        (3, 1) => [0, 255, 0, 51],
        _ => [255, 255, 255, 0],
    });
    let plan =
        from_shape("type = 'image', file = 'a.png', width = 8", &[("a.png", &image)]).unwrap();
    assert!(
        Both::on(gpu(), &plan)
            .all("a")
            .iter()
            .all(|it| it.position.z == 0.0 && it.position.x.abs() >= 2.0)
    );
    for light in lights(&plan, 0.0) {
        assert_near(total(&light), 25_000.0, 0.015);
        assert_eq!(lit_box(&light), [59, 79, 81, 101]);
    }
    let clear = painted(2, 2, |_, _| [0; 4]);
    assert_says(
        from_shape("type = 'image', file = 'a.png', width = 8", &[("a.png", &clear)]).unwrap_err(),
        &["transparent"],
    );
}

#[test]
fn text_is_filled_centred_and_as_high_as_asked() {
    let of =
        |text: &str| from_shape(&format!("type = 'text', text = \"{text}\", height = 10"), &[]);
    let points = |text: &str| -> Vec<Vec3> {
        Both::on(gpu(), &of(text).unwrap()).all("a").iter().map(|it| it.position).collect()
    };
    let letter = points("H");
    let [low, high] =
        [Vec3::min, Vec3::max].map(|pick| letter.iter().copied().reduce(pick).unwrap());
    assert_at(low + high, [0.0; 3], 0.02);
    assert_near(high.y, 5.0, 0.003);
    assert!(points("O").iter().all(|it| it.length() > 3.0), "the hole is empty");
    assert!(points("T\\nT").iter().any(|it| it.y > 10.0));
    assert_says(of("年").unwrap_err(), &["scene.toml:3", "年", "`font`"]);
    assert_says(of(" ").unwrap_err(), &["no letters"]);
}

#[test]
fn births_follow_the_integral_of_the_rate_at_any_step_rate() {
    for step_rate in [7, 60, 144] {
        let text = format!(
            "step_rate = {step_rate}\nparticle.a = {{}}\nemitter = [{{ particle = 'a', rate = [[0, 0], [2, 1000], [4, 0]], velocity = [1, 0, 0] }}]"
        );
        let mut both = Both::new(&text);
        let born = [1.0, 2.0, 3.0, 4.0, 5.0].map(|time| both.at(time).counts()[1]);
        assert_eq!(born, [250, 1000, 1750, 2000, 2000]);
        for (index, particle) in both.all("a").iter().enumerate().take(1000) {
            assert!(
                (5.0 - particle.position.x - ((index + 1) as f32 / 250.0).sqrt()).abs() < 2e-4,
                "{index}"
            );
        }
        // The prediction rounds each piece of the curve out to whole steps.
        let most = if step_rate < 60 { 4000 } else { 2150 };
        assert!((2000..most).contains(&both.plan().peak().unwrap().particles));
    }
}

#[test]
fn a_rate_curve_repeats_waits_and_bounds_the_peak() {
    let keys = "rate = [[0, 0], [1, 0], [1, 4000], [1.5, 0]]";
    for (more, born) in [("", 1000), ("period = 2", 3000), ("start = 1.25", 250)] {
        let mut both = Both::new(&format!(
            "particle.a = {{ lifetime = 0.2 }}\nemitter = [{{ particle = 'a', {keys}, {more} }}]"
        ));
        assert_eq!(both.at(0.99).counts()[1], 0);
        assert_eq!(both.at(6.0).counts(), [0, born, 0], "{more}");
    }
    let spawn =
        "particle.a = { spawn = [{ particle = 'b', rate = [[0, 1], [1, 2]] }] }\nparticle.b = {}";
    assert_says(Plan::parse(spawn).unwrap_err(), &["scene:1", "only an emitter's"]);
}

#[test]
fn a_scene_with_a_start_time_is_that_far_on() {
    let text = "
        camera = { path = [[0, [0, 0, 9]], [9, [9, 0, 0]]] }
        force = [{ type = 'turbulence', strength = 2, velocity = [1, 0, 0] }]
        particle.a = { lifetime = 2 }
        emitter = [{ particle = 'a', rate = 300, stop = 6, path = [[0, [0, 0, 0]], [9, [3, 0, 0]]] }]";
    let (plain, started) = (plan(text), plan(&format!("start_time = 2.5\n{text}")));
    assert_eq!(Both::on(gpu(), &started).all("a"), Both::on(gpu(), &plain).at(2.5).all("a"));
    let simulation = Simulation::new(gpu(), &started).unwrap();
    assert_eq!(
        difference_between(gpu(), &CpuSimulation::new(&started).unwrap(), &simulation, None)
            .unwrap(),
        None
    );
    assert_eq!((started.time_of(simulation.steps()), started.duration()), (0.0, Some(5.5)));
    for gpu in [None, Some(gpu())] {
        let shown =
            |plan: &Plan, time| picture(&mut Runner::new(plan, gpu).unwrap(), time, [64, 64]);
        assert!(shown(&started, 1.125) == shown(&plain, 3.625));
    }
}

#[test]
fn artwork_is_upright_before_a_camera_in_pixels() {
    let top = painted(1, 2, |_, y| [255, 255, 255, if y == 0 { 255 } else { 0 }]);
    for shape in
        ["type = 'image', file = 'a.png', width = 9", "type = 'text', text = 'T', height = 9"]
    {
        let text = format!(
            "camera = {{ projection = 'pixels', size = [200, 200] }}\nparticle.a = {{}}
            emitter = [{{ particle = 'a', count = 999, shape = {{ {shape} }} }}]"
        );
        let simulation =
            CpuSimulation::new(&plan_with(&text, &[("a.png", &top)]).unwrap()).unwrap();
        assert!(simulation.particles().map(|it| it.position.y).sum::<f32>() < -999.0, "{shape}");
    }
}

#[test]
fn text_passes_on_the_colour_of_its_parent() {
    let text = format!(
        "{TENFOLD}\nparticle.b = {{ color = 'inherit', size = 1 }}\nemitter = [{{ particle = 'a', count = 1 }}]
        particle.a = {{ lifetime = 0.1, color = 'red', spawn = [{{ particle = 'b', count = 99, shape = {{ type = 'text', text = 'Hi', height = 9 }} }}] }}"
    );
    for light in lights(&plan(&text), 0.5) {
        let [red, green] = [0, 1].map(|at| light.pixels().map(|it| it[at]).fold(0.0, f32::max));
        assert!(red > 0.1 && green < 1e-6, "{red} {green}");
    }
}

#[test]
fn a_rate_that_looks_like_a_range_is_refused() {
    let text = "particle.a = {}\nemitter = [{ particle = 'a', rate = [50, 100] }]";
    assert_says(Plan::parse(text).unwrap_err(), &[":2", "[time, value]"]);
}
