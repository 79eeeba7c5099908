//! Colliders that are turned, that move, and that are meshes.

use starshell::glam::{Quat, Vec3};
use starshell::*;

use crate::support::*;

const CUBE: &str =
    "v -1 -1 -1\nv 1 -1 -1\nv 1 1 -1\nv -1 1 -1\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1
f 4 3 2 1\nf 5 6 7 8\nf 1 2 6 5\nf 3 4 8 7\nf 2 3 7 6\nf 4 1 5 8";
/// A closed wedge with an angle of two degrees.
const WEDGE: &str = "v 0 -1 -1\nv 0 -1 1\nv -0.035 1 -1\nv -0.035 1 1\nv 0.035 1 -1\nv 0.035 1 1
f 1 2 4 3\nf 1 5 6 2\nf 3 4 6 5\nf 1 3 5\nf 2 6 4";

fn with_mesh(mesh: &str, text: &str) -> Plan {
    plan_with(text, &[("a.obj", mesh.as_bytes())]).unwrap()
}

#[test]
fn on_a_slope_it_slides_as_coulomb_says() {
    let (sin, cos) = 30_f32.to_radians().sin_cos();
    for (solid, height) in [
        ("type = 'plane'", 0.0),
        ("type = 'box', size = [40, 2, 9]", 1.0),
        ("type = 'mesh', file = 'a.obj', scale = 9", 9.0),
    ] {
        for radius in [0.0, 0.3] {
            let start = Vec3::new(-sin, cos, 0.0) * (height + radius + 1e-4)
                + Vec3::new(cos, sin, 0.0) * 2.0;
            let text = format!(
                "{GRAVITY}\ncollider = [{{ {solid}, rotation = [0, 0, 30], bounce = 0, sliding_friction = 0.2 }}]
                particle.a = {{ radius = {radius} }}\nemitter = [{{ particle = 'a', count = 1, position = {start} }}]"
            );
            let slid = Both::on(gpu(), &with_mesh(CUBE, &text)).at(2.0).one("a").position - start;
            assert_at(
                slid,
                (Vec3::new(-cos, -sin, 0.0) * 2.0 * 9.81 * (sin - 0.2 * cos)).into(),
                0.01,
            );
        }
    }
}

#[test]
fn a_moving_collider_passes_its_velocity_on_and_is_never_passed_through() {
    let solids = [
        "type = 'box', size = [0.01, 4, 4]",
        "type = 'sphere', radius = 1",
        "type = 'plane', normal = [1, 0, 0]",
        "type = 'mesh', file = 'a.obj'",
    ];
    for (solid, speed) in solids.into_iter().zip([300.0, 5.0, 5.0, 300.0]) {
        let text = format!(
            "collider = [{{ {solid}, bounce = 0.5, path = [[0, [-4, 0, 0]], [2, [{}, 0, 0]]] }}]
            particle.a = {{}}\nemitter = [{{ particle = 'a', count = 1 }}]",
            2.0 * speed - 4.0
        );
        assert_at(
            Both::on(gpu(), &with_mesh(CUBE, &text)).at(1.5).one("a").velocity,
            [1.5 * speed, 0.0, 0.0],
            1e-3,
        );
    }
}

#[test]
fn a_platform_carries_what_rests_on_it_or_is_stuck_to_it() {
    let world = format!(
        "{GRAVITY}\ncollider = [{{ type = 'box', size = [9, 1, 9], bounce = 0, sliding_friction = 0.5, path = [[0, [0, -0.5, 0]], [9, [18, 8.5, 0]]] }}]"
    );
    let rested = one_particle(&world, "", "").at(3.0).one("a");
    assert_at(rested.velocity, [2.0, 1.0, 0.0], 1e-3);
    // The first blow gives it 0.5 of the platform's 2, and it slips for the rest.
    assert_at(rested.position, [6.0 - 1.5 * 1.5 / 9.81, 3.0, 0.0], 0.01);
    assert_at(
        one_particle(&world, "contact = 'stick'", "").at(3.0).one("a").position,
        [6.0, 3.0, 0.0],
        1e-3,
    );
}

#[test]
fn a_wall_pushes_a_particle_along_the_floor() {
    let world = format!(
        "{GRAVITY}\ncollider = [{{ type = 'plane', bounce = 0, sliding_friction = 0.5 }},
        {{ type = 'box', size = [1, 9, 9], bounce = 0, path = [[0, [-1, 0, 0]], [9, [8, 0, 0]]] }}]"
    );
    let pushed = one_particle(&world, "radius = 0.1", "").at(3.0).one("a");
    assert_at(pushed.position, [2.6, 0.1, 0.0], 1e-3);
    assert_at(pushed.velocity, [1.0, 0.0, 0.0], 1e-3);
}

#[test]
fn a_ball_bounces_off_an_edge_along_the_line_to_its_centre() {
    let text = "collider = [{ type = 'mesh', file = 'a.obj' }]\nparticle.a = { radius = 0.5 }
        emitter = [{ particle = 'a', count = 1, position = [1.3, 4, 0], velocity = [0, -10, 0] }]";
    assert_at(
        Both::on(gpu(), &with_mesh(CUBE, text)).at(0.5).one("a").velocity,
        [9.6, 2.8, 0.0],
        0.01,
    );
}

/// Runs `text` for three seconds, and gives the positions in the collider's own axes.
fn held_by(mesh: &str, keys: &str, radius: f32, emitter: &str) -> Vec<Vec3> {
    let text = format!(
        "{GRAVITY}\ncollider = [{{ type = 'mesh', file = 'a.obj', {keys} }}]
        particle.a = {{ radius = {radius} }}\nemitter = [{{ particle = 'a', count = 1500, {emitter} }}]"
    );
    let plan = with_mesh(mesh, &text);
    let mut simulation = CpuSimulation::new(&plan).unwrap();
    (0..180).for_each(|_| simulation.step(&Input::default()));
    let collider = &plan.scene().collider[0];
    let [x, y, z] = collider.rotation.to_array().map(f32::to_radians);
    let turn = Quat::from_rotation_z(z) * Quat::from_rotation_y(y) * Quat::from_rotation_x(x);
    let center = collider.path.0.last().map_or(collider.position, |key| key.1);
    let points: Vec<Vec3> =
        simulation.particles().map(|it| turn.inverse() * (it.position - center)).collect();
    assert_eq!(points.len(), 1500);
    points
}

#[test]
fn nothing_leaks_out_of_a_closed_mesh() {
    let ball = ball_obj(2000);
    let shaken = "path = [[0, [0, 0, 0]], [0.3, [0, 4, 1]], [0.5, [3, 0, 0]], [3, [0, 0, 0]]]";
    for (bounce, radius) in [(1.0, 0.0), (0.0, 0.0), (0.5, 0.01), (0.0, 0.01)] {
        for (place, center) in [
            ("position = [0, 0, 0]", "[0, 0, 0]"),
            ("position = [300, -70, 20], rotation = [45, 35, 10]", "[300, -70, 20]"),
            (shaken, "[0, 0, 0]"),
        ] {
            let (keys, emitter) = (
                format!("bounce = {bounce}, {place}"),
                format!("position = {center}, speed = [0, 200]"),
            );
            let escaped = |mesh: &str, outside: fn(Vec3) -> f32| {
                held_by(mesh, &keys, radius, &emitter)
                    .into_iter()
                    .filter(|it| outside(*it) > 1e-4)
                    .count()
            };
            let wedge =
                |it: Vec3| (it.x.abs() - 0.0175 * (it.y + 1.0)).max(it.abs().max_element() - 1.0);
            let counts = [
                escaped(CUBE, |it| it.abs().max_element() - 1.0),
                escaped(&ball, |it| it.length() - 1.0),
                escaped(WEDGE, wedge),
            ];
            assert_eq!(counts, [0; 3], "{keys}, radius {radius}");
        }
    }
}

#[test]
fn nothing_gets_in_at_an_edge_or_a_corner() {
    for (aim, start) in [
        ("[-1, -1, -1]", "[3, 3, 3]"),
        ("[-1, -1, 0]", "[3, 3, 0]"),
        ("[0, -1, 0]", "[0, 3, 0]"),
        ("[-1, 0, 0]", "[3, 1, 0.5]"),
    ] {
        for spread in [0.0, 0.1] {
            let emitter = format!(
                "position = {start}, direction = {aim}, spread = {spread}, speed = [20, 9000]"
            );
            let points = held_by(CUBE, "bounce = 0", 0.0, &emitter);
            assert!(points.iter().all(|it| it.abs().max_element() >= 1.0), "{emitter}");
        }
    }
}

#[test]
fn a_shaken_mesh_is_identical_on_both_backends() {
    let text = format!(
        "{GRAVITY}\nrender = {{ guides = ['colliders'] }}\nparticle.a = {{ radius = 0.02 }}\nparticle.b = {{ contact = 'stick', streak = 0.1 }}
        collider = [{{ type = 'mesh', file = 'a.obj', bounce = 0.4, sliding_friction = 0.2, path = [[0, [0, 0, 0]], [1, [1, 1, 0]]], period = 1.5 }},
            {{ type = 'box', size = [3, 0.2, 1], rotation = [20, 30, 40], position = [0, -0.5, 0] }}]
        emitter = [{{ particle = 'a', count = 300, rate = 100, speed = 5 }}, {{ particle = 'b', count = 100, speed = 5 }}]"
    );
    assert_eq!(assert_parity(&with_mesh(&ball_obj(300), &text), 2.0).particles, 600);
}

#[test]
fn a_press_pushes_nothing_through_the_floor() {
    for floor in [
        "type = 'box', size = [200, 0.1, 200], position = [0, -0.05, 0]",
        "type = 'mesh', file = 'a.obj', scale = 100, position = [0, -100, 0]",
    ] {
        for press in [
            "type = 'box', size = [2, 2, 2]",
            "type = 'sphere', radius = 1",
            "type = 'mesh', file = 'a.obj'",
        ] {
            let text = format!(
                "{GRAVITY}\nparticle.a = {{ radius = 0.05 }}\nparticle.b = {{}}
                collider = [{{ {floor}, bounce = 0, sliding_friction = 9 }},
                    {{ {press}, bounce = 0, path = [[0, [0, 2, 0]], [0.5, [0, 0.9, 0]], [0.7, [0, 0.9, 0]], [1, [0, 3, 0]]] }}]
                emitter = [{{ particle = 'a', count = 50, position = [0, 0.1, 0], shape = {{ type = 'disc', radius = 0.6 }} }},
                    {{ particle = 'b', count = 50, position = [0, 0.1, 0], shape = {{ type = 'disc', radius = 0.6 }} }}]"
            );
            let mut both = Both::on(gpu(), &with_mesh(CUBE, &text));
            let lowest =
                both.at(1.2).agreed().particles().map(|it| it.position.y).fold(0.0, f32::min);
            assert_eq!(lowest, 0.0, "{floor}; {press}");
        }
    }
}
