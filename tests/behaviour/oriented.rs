//! Sprites with an aspect, that follow their motion or lie in the world; curves over speed; flipbooks.

use std::f32::consts::PI;

use crate::support::*;

fn one(camera: &str, kind: &str, emitter: &str) -> starshell::Plan {
    plan(&format!(
        "{camera}\nparticle.a = {{ {kind} }}\nemitter = [{{ particle = 'a', count = 1, {emitter} }}]"
    ))
}

#[test]
fn a_sprite_is_as_wide_as_its_size_and_follows_its_velocity() {
    let kind = "sprite = 'square', size = 8, aspect = 4, align = 'velocity'";
    for (velocity, wanted) in [("[3, 0, 0]", [60, 90, 140, 110]), ("[0, 3, 5]", [90, 60, 110, 140])]
    {
        for light in lights(&one(TENFOLD, kind, &format!("velocity = {velocity}")), 0.0) {
            assert_eq!(lit_box(&light), wanted);
        }
    }
}

#[test]
fn round_shapes_become_ellipses_with_the_light_of_their_area() {
    for (sprite, mean) in [("disc", 1.0), ("glow", 0.25)] {
        for aspect in [4.0, 200.0] {
            let kind = format!("sprite = '{sprite}', size = 16, aspect = {aspect}, rotation = 30");
            for light in lights(&one(TENFOLD, &kind, ""), 0.0)
                .iter()
                .filter(|_| sprite == "glow" || aspect < 9.0)
            {
                assert_near(total(light), mean * PI * 80.0 * 80.0 / aspect, 0.01);
            }
        }
    }
}

#[test]
fn a_sprite_in_the_world_is_a_trapezium_in_perspective() {
    let camera = "camera = { position = [0, 0, 5], fov = 90 }";
    let kind = "sprite = 'square', size = 4, align = 'world', orientation = [-60, 0, 0]";
    // The top edge leans away, to y = 1 and z = -sqrt(3).
    let [far, near] = [5.0 + 3_f32.sqrt(), 5.0 - 3_f32.sqrt()].map(|depth| 100.0 / depth);
    for light in lights(&one(camera, kind, ""), 0.0) {
        assert_near(total(&light), 2.0 * (far + near) * (far + near), 0.005);
        let [_, top, _, bottom] = lit_box(&light);
        assert_eq!([top, bottom], [100.0 - far, 100.0 + near].map(|row| row.round() as u32));
    }
}

#[test]
fn a_sprite_that_passes_under_the_eye_is_clipped() {
    let camera = "camera = { position = [0, 1, 0], target = [0, 1, -1], fov = 90 }";
    let kind = "sprite = 'square', size = 20, align = 'world', orientation = [90, 0, 0]";
    for light in lights(&one(camera, kind, "position = [0, 0, 5]"), 0.0) {
        assert_eq!(lit_box(&light), [0, 120, 200, 200]);
    }
}

#[test]
fn angles_turn_about_x_then_y_then_z_and_tumble_adds_to_them() {
    let kind = "sprite = 'square', size = 8, aspect = 4, align = 'world', orientation = [0, 0, 90], tumble = [0, 60, 0]";
    for light in lights(&one(TENFOLD, kind, ""), 1.0) {
        assert_eq!(lit_box(&light), [90, 80, 110, 120]);
    }
}

#[test]
fn curves_over_speed_are_read_in_units_a_second() {
    let kind = "sprite = 'square', size = 2, size_over_speed = [[0, 1], [20, 5]], opacity_over_speed = [[10, 1], [30, 0]], \
        color_over_speed = [[0, 'black'], [30, 'red']]";
    for light in lights(&one(TENFOLD, kind, "velocity = [9, 12, 0]"), 0.0) {
        assert_near(total(&light), 80.0 * 80.0 * 0.75 * 0.5, 0.002);
    }
}

#[test]
fn a_flipbook_starts_at_random_and_crossfades() {
    let strip = painted(4, 1, |x, _| [if x == 1 { 255 } else { 0 }, 0, 0, 255]);
    let sheet = |keys: &str, count: u32| {
        let sprite = format!("{{ texture = 'strip.png', columns = 4, fps = 1, {keys} }}");
        let text = format!(
            "{TENFOLD}\nparticle.a = {{ size = 1, sprite = {sprite} }}\nemitter = [{{ particle = 'a', count = {count} }}]"
        );
        plan_with(&text, &[("strip.png", &strip)]).unwrap()
    };
    for (time, share) in [(0.25, 0.25), (1.0, 1.0), (1.4, 0.6)] {
        lights(&sheet("crossfade = true", 1), time)
            .iter()
            .for_each(|it| assert_near(total(it), 100.0 * share, 0.005));
    }
    lights(&sheet("random_start = true", 4000), 0.5)
        .iter()
        .for_each(|it| assert_near(total(it), 100.0 * 1000.0, 0.08));
}

#[test]
fn it_keeps_its_heading_at_rest() {
    for stop in ["contact = 'stick'", "friction = 30"] {
        let plan = one(
            &format!("{TENFOLD}\ncollider = [{{ type = 'plane', position = [0, -4, 0] }}]"),
            &format!("sprite = 'square', size = 4, aspect = 4, align = 'velocity', {stop}"),
            "velocity = [0, -10, 0]",
        );
        assert!(Both::on(gpu(), &plan).at(2.0).one("a").velocity.length() < 2e-9);
        for light in lights(&plan, 2.0) {
            let [left, top, right, bottom] = lit_box(&light);
            assert_eq!([right - left, bottom - top], [10, 40], "{stop}");
        }
    }
}
