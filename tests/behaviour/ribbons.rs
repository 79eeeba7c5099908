//! Ribbons, against closed forms.

use std::f32::consts::PI;

use starshell::image::Rgba32FImage;
use starshell::*;

use crate::support::*;

fn strip(world: &str, ribbon: &str, emitter: &str) -> String {
    format!(
        "{TENFOLD}\n{world}
        particle.a = {{ sprite = 'square', size = 1, ribbon = {{ {ribbon} }} }}
        emitter = [{{ particle = 'a', count = 1, {emitter} }}]"
    )
}

fn brightest(light: &Rgba32FImage) -> f32 {
    light.pixels().map(|pixel| pixel[0]).fold(0.0, f32::max)
}

#[test]
fn it_covers_its_seconds_of_the_path_between_steps_too() {
    let plan = plan(&strip("", "seconds = 0.5", "position = [-9, 0, 0], velocity = [10, 0, 0]"));
    for (time, left) in [(0.31, 10), (1.01, 61)] {
        for light in lights(&plan, time) {
            let right = (10.0 + 100.0 * time).round() as u32;
            assert_eq!(lit_box(&light), [left, 95, right, 105]);
            assert_near(total(&light), 10.0 * (right - left) as f32, 0.002);
        }
    }
}

#[test]
fn round_a_circle_it_has_no_gap_and_no_doubled_light() {
    let well = "force = [{ type = 'well', strength = 600, softening = 0 }]";
    let text =
        strip(well, "seconds = 3, segments = 48", "position = [6, 0, 0], velocity = [0, 10, 0]");
    for blend in ["additive", "alpha"] {
        for light in lights(
            &plan(
                &text.replace("size = 1,", &format!("size = 3, opacity = 0.6, blend = '{blend}',")),
            ),
            3.2,
        ) {
            assert_near(total(&light), 0.6 * 300.0 * 30.0, 0.004);
            assert_near(brightest(&light), 0.6, 0.002);
            let inside = light.enumerate_pixels().filter(|&(x, y, _)| {
                x < 100 && ((x as f32 - 99.5).hypot(y as f32 - 99.5) - 60.0).abs() < 13.0
            });
            inside.for_each(|(_, _, pixel)| assert_near(pixel[0], 0.6, 0.002));
        }
    }
}

#[test]
fn it_turns_at_the_point_of_a_bounce_with_one_layer_of_light() {
    let floor = "collider = [{ type = 'plane' }]";
    let plan =
        plan(&strip(floor, "seconds = 1", "position = [-4.1, 4.1, 0], velocity = [13, -13, 0]"));
    for light in lights(&plan, 0.7) {
        assert_eq!(lit_box(&light)[3], 105);
        assert_near(brightest(&light), 1.0, 0.002);
        // Two legs at a right angle share a square of half the width, and gain a quarter of a disc.
        assert_near(
            total(&light),
            0.7 * 130.0 * 2_f32.sqrt() * 10.0 - 25.0 + 25.0 * PI / 4.0,
            0.004,
        );
    }
}

#[test]
fn it_tapers_fades_and_is_textured_along_its_length() {
    let emitter = "position = [-9, 0, 0], velocity = [10, 0, 0]";
    let tapered =
        strip("", "seconds = 1, size_over_length = [2, 0], opacity_over_length = [1, 0]", emitter);
    lights(&plan(&tapered), 1.5)
        .iter()
        .for_each(|light| assert_near(total(light), 100.0 * 20.0 / 3.0, 0.01));

    let image = painted(4, 2, |x, y| [if x == 3 && y == 0 { 255 } else { 0 }, 0, 0, 255]);
    let textured = strip("", "seconds = 1", emitter).replace("'square'", "{ texture = 'a.png' }");
    for light in lights(&plan_with(&textured, &[("a.png", &image)]).unwrap(), 1.5) {
        assert_eq!(lit_box(&light), [135, 95, 160, 100]);
    }
}

#[test]
fn it_breaks_where_the_particle_wraps_or_is_recycled() {
    for (mode, length) in [("wrap", 50.0), ("recycle", 20.0)] {
        let bounds = format!("bounds = {{ min = [-8, -8, -8], max = [8, 8, 8], mode = '{mode}' }}");
        for light in lights(&plan(&strip(&bounds, "seconds = 0.5", "velocity = [10, 0, 0]")), 1.0) {
            assert_near(total(&light), 10.0 * length, 0.09);
        }
    }
}

const SHOWER: &str = "
    force = [{ type = 'gravity', acceleration = [0, -9, 0] }]
    collider = [{ type = 'plane', position = [0, -1, 0], bounce = 0.7 }]
    particle.a = { lifetime = [0.2, 1], RIBBON spawn = [{ particle = 'b', count = 3, speed = 2 }, { particle = 'c', rate = 9 }] }
    particle.b = { lifetime = 0.4, RIBBON contact = 'die' }
    particle.c = { lifetime = 0.3 }
    emitter = [{ particle = 'a', rate = 900, stop = 1, speed = 4 }, { particle = 'c', count = 50 }]";

#[test]
fn it_changes_neither_the_particles_nor_their_counts() {
    let [mut plain, mut ribboned] =
        ["", "ribbon = { seconds = 0.3 },"].map(|it| Both::new(&SHOWER.replace("RIBBON", it)));
    for time in [0.0, 0.5, 1.2, 3.0] {
        assert_eq!(ribboned.at(time).counts(), plain.at(time).counts());
        assert_eq!(ribboned.agreed().state_hash(), plain.agreed().state_hash());
    }
    let [plain, ribboned] = [plain, ribboned].map(|it| it.plan().peak().unwrap());
    assert!(ribboned.particles == plain.particles && ribboned.slots > 10 * plain.slots);
}

#[test]
fn a_particle_whose_ribbon_does_not_fit_is_dropped_whole() {
    let text =
        format!("capacity = 301\n{}", SHOWER.replace("RIBBON", "ribbon = { seconds = 0.3 },"));
    for threads in [Threads::Wide, Threads::Long] {
        let mut both = Both::on(&threaded(gpu(), threads), &plan(&text));
        for tenth in 1..30 {
            both.at(f64::from(tenth) / 10.0).agreed();
        }
        std::assert_matches!(both.counts(), [0, (500..), (500..)]);
    }
}

#[test]
fn seeking_gives_the_picture_of_a_whole_run() {
    let plan = plan(
        &SHOWER
            .replace("RIBBON", "ribbon = { seconds = 0.9, segments = 7 },")
            .replace("rate = 900, stop = 1", "rate = 30, start = 4, stop = 5"),
    );
    let mut whole = Runner::new(&plan, Some(gpu())).unwrap();
    whole.run_to(plan.steps_to(4.9), drop).unwrap();
    let sought = picture(&mut Runner::new(&plan, Some(gpu())).unwrap(), 4.9, [160, 120]);
    assert!(sought == picture(&mut whole, 4.9, [160, 120]) && sought.pixels().any(|it| it[0] > 0));
}
