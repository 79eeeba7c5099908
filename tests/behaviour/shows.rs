//! Fireworks: cues, effects, seeking and predictions.

use starshell::glam::{UVec2, Vec3};
use starshell::scene::{EFFECTS, Shell};
use starshell::*;

use crate::support::*;

fn thinned(name: &str, density: f64) -> Plan {
    let mut scene = Scene::load(name).unwrap();
    scene.density = density;
    Plan::new(scene).unwrap()
}

/// Calls `look` after each step, until the show is over.
fn watch(plan: &Plan, mut look: impl FnMut(&mut CpuSimulation)) {
    let mut simulation = CpuSimulation::new(plan).unwrap();
    while simulation.steps() <= plan.steps_to(plan.duration().unwrap()) {
        simulation.step(&Input::default());
        look(&mut simulation);
    }
}

#[test]
fn shells_burst_at_their_height_and_time_and_span_their_diameter() {
    let effects = [
        "peony",
        "dahlia",
        "chrysanthemum",
        "willow",
        "kamuro",
        "palm",
        "ring",
        "pistil",
        "strobe",
    ];
    for (effect, [height, diameter, lift_time]) in effects
        .into_iter()
        .zip([[190.0, 170.0, 4.0], [80.0, 50.0, 2.5], [330.0, 320.0, 6.3]].into_iter().cycle())
    {
        let plan = plan(&format!(
            "density = 0.001
            effect.shell = {{ extends = 'shell', particle.shell.report = ['burst'] }}
            cue = [{{ effect = '{effect}', time = 1, tilt = 10, height = {height}, diameter = {diameter}, lift_time = {lift_time} }}]"
        ));
        let (mut bursts, mut span) = (Vec::new(), 0.0_f32);
        watch(&plan, |simulation| {
            bursts.extend(simulation.take_events().list);
            let stars: Vec<Vec3> = of_kind(simulation, &format!("{effect}.star"))
                .iter()
                .map(|star| star.position)
                .collect();
            span = stars
                .iter()
                .flat_map(|a| stars.iter().map(|b| a.distance(*b)))
                .fold(span, f32::max);
        });
        assert_eq!(bursts.len(), 1, "{effect}");
        assert_near(bursts[0].position.y, height, 0.03);
        assert_near(bursts[0].step as f32 / 60.0 - 1.0, lift_time, 0.03);
        assert!((span / diameter - 1.0).abs() < 0.1, "{effect} spans {span} of {diameter}");
    }
}

#[test]
fn every_effect_runs_as_it_is_printed_and_is_in_the_picture() {
    for effect in EFFECTS {
        let plan = plan(&format!("density = 0.05\n{}", effect.text));
        let mut runner = Runner::new(&plan, None).unwrap();
        let brightest = (1..=6).map(|second| {
            let picture = picture(&mut runner, f64::from(second) + 0.15, [160, 90]);
            picture.pixels().flat_map(|pixel| &pixel.0[..3]).copied().max().unwrap()
        });
        assert!(brightest.max().unwrap() > 120, "{}", effect.name);
        assert_eq!(runner.counts().unwrap().dropped, 0);
    }
}

#[test]
fn lists_defaults_and_burst_times_make_the_shots() {
    let scene = Scene::parse(
        "defaults = { effect = 'peony', caliber = '6in', lift_time = 2 }
        cue = [{ burst_time = [5, 7], position = [[1, 0, 0], [2, 0, 0]] }, { time = 1, repeat = 2, interval = 0.5 }]",
    );
    let shots: Vec<_> = scene
        .unwrap()
        .cues()
        .iter()
        .map(|cue| (cue.time, cue.burst_time, cue.position.x))
        .collect();
    assert_eq!(shots, [(3.0, 5.0, 1.0), (5.0, 7.0, 2.0), (1.0, 3.0, 0.0), (1.5, 3.5, 0.0)]);
}

#[test]
fn an_included_effect_extends_another_and_its_parameters_reach_nested_kinds() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write(
        "mine.toml",
        "effect.few = { extends = 'peony', parameters = { dozens = 1, stars = '$dozens * 12' } }",
    );
    write(
        "show.toml",
        "include = ['mine.toml']\ncue = [{ effect = 'few', dozens = 3, lift_time = 1 }]",
    );
    let mut both = Both::on(gpu(), &Plan::load(folder.path().join("show.toml")).unwrap());
    assert_eq!(both.at(1.2).all("few.star").len(), 36);
}

#[test]
fn a_show_built_in_rust_equals_its_toml() {
    let mut scene = Scene::default();
    scene.add_shells([Shell::new("ring").at(0.5, Vec3::X).with("lift_time", 1)]).unwrap();
    let hash = |plan: Plan| Both::on(gpu(), &plan).at(2.0).agreed().state_hash();
    let toml = plan("cue = [{ effect = 'ring', time = 0.5, position = [1, 0, 0], lift_time = 1 }]");
    assert_eq!(hash(Plan::new(scene).unwrap()), hash(toml));
}

#[test]
fn seeking_equals_running_through() {
    let plan = thinned("fireworks", 0.005);
    let mut through = Runner::new(&plan, None).unwrap();
    let mut seekers = [None, Some(gpu())].map(|gpu| Runner::new(&plan, gpu).unwrap());
    for step in [700, 2400, 3500] {
        through.run_to(step, drop).unwrap();
        for seeker in &mut seekers {
            seeker.seek(step, drop).unwrap();
            assert!(seeker.particles().unwrap() == through.particles().unwrap(), "step {step}");
            assert_eq!(seeker.counts().unwrap(), through.counts().unwrap());
        }
        let time = step as f64 / 60.0;
        assert!(
            picture(&mut seekers[0], time, [160, 90]) == picture(&mut through, time, [160, 90])
        );
    }
    assert!(plan.first_step_for(3500) > 2000);
}

#[test]
fn minute_19_takes_the_steps_that_minute_1_does_unless_births_can_drop() {
    let show = "cue = [{ effect = 'peony', repeat = 600, interval = 2 }]";
    let steps = |plan: &Plan, minute: u64| 3600 * minute - plan.first_step_for(3600 * minute);
    assert_eq!(steps(&plan(show), 19), steps(&plan(show), 1));
    assert!(steps(&plan(&format!("capacity = 100\n{show}")), 19) > 3600 * 18);
}

#[test]
fn the_predicted_peak_is_never_under_and_within_a_quarter() {
    for name in ["fireworks", "finale", "catalogue"] {
        let plan = thinned(name, 0.05);
        let mut most = 0;
        watch(&plan, |simulation| most = most.max(simulation.particles().count() as u64));
        let predicted = plan.peak().unwrap().particles;
        assert!(
            most <= predicted && predicted <= most + most / 4,
            "{name}: {predicted} for {most}"
        );
    }
}

#[test]
fn the_fireworks_have_two_million_particles_at_ten_seconds() {
    let mut runner = Runner::new(&Plan::load("fireworks").unwrap(), None).unwrap();
    runner.seek(600, drop).unwrap();
    let counts = runner.counts().unwrap();
    assert!(counts.live >= 2_000_000 && counts.dropped == 0, "{}", counts.live);
}

#[test]
fn brightness_does_not_change_with_resolution_or_density() {
    let mean = |density: f64, size: UVec2| {
        let plan = plan(&format!("density = {density}\ncue = [{{ effect = 'chrysanthemum' }}]"));
        total(&light(&mut Runner::new(&plan, None).unwrap(), 5.2, size.into()))
            / size.element_product() as f32
    };
    let usual = mean(1.0, UVec2::new(640, 360));
    assert_near(mean(1.0, UVec2::new(160, 90)), usual, 0.03);
    assert_near(mean(0.1, UVec2::new(640, 360)), usual, 0.03);
}

#[test]
fn the_filmic_tonemap_keeps_reds_red_and_blues_blue() {
    for (color, channel) in [("red", 0), ("blue", 2)] {
        let plan = plan(&format!(
            "particle.a = {{ sprite = 'square', color = '{color}', intensity = 3 }}
            emitter = [{{ particle = 'a', count = 1 }}]"
        ));
        let pixel = picture(&mut Runner::new(&plan, Some(gpu())).unwrap(), 0.0, [32, 32])[(16, 16)];
        assert!(
            pixel[channel] > 240 && pixel[1] < 80 && pixel[2 - channel] == pixel[1],
            "{pixel:?}"
        );
    }
}
