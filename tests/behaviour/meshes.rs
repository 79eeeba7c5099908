//! Mesh particles and solid colliders: their size, and what hides what.

use starshell::*;

use crate::support::*;

#[test]
fn a_mesh_is_scaled_by_its_size_and_turned() {
    let bar = b"v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4";
    for (keys, wanted) in [
        ("", [100, 70, 160, 100]),
        ("orientation = [0, 0, 90]", [70, 40, 100, 100]),
        ("align = 'velocity'", [100, 100, 130, 160]),
        ("aspect = 3", [100, 90, 160, 100]),
    ] {
        let text = format!(
            "{TENFOLD}\nparticle.a = {{ sprite = {{ mesh = 'bar.obj' }}, size = 3, intensity = 3, {keys} }}
            emitter = [{{ particle = 'a', count = 1, velocity = [0, -1, 0] }}]"
        );
        for light in lights(&plan_with(&text, &[("bar.obj", bar)]).unwrap(), 0.0) {
            assert_eq!(lit_box(&light), wanted, "{keys}");
        }
    }
}

#[test]
fn meshes_and_sprites_hide_one_another_by_depth() {
    let text = "
        particle.red = { sprite = 'cube', size = 6, color = 'red' }
        particle.green = { sprite = 'cube', size = 6, color = 'lime' }
        particle.light = { sprite = 'square', size = 1, color = 'blue' }
        particle.veil = { sprite = 'square', size = 1, color = 'black', blend = 'alpha', opacity = 0.5 }
        collider = [{ type = 'box', position = [-4, 0, 9], size = [1, 1, 1], color = 'white' }]
        emitter = [
            { particle = 'green', count = 1, position = [2, 0, -1] },
            { particle = 'red', count = 1, position = [-2, 0, 0] },
            { particle = 'light', count = 1, position = [-2, 2, 2] },
            { particle = 'light', count = 1, position = [4, 2, 2.5] },
            { particle = 'light', count = 1, position = [0, 7, -9] },
            { particle = 'veil', count = 1, position = [-2, -2, 4] },
        ]";
    for camera in [TENFOLD, "camera = { position = [0, 0, 300], fov = 3.818 }"] {
        for light in lights(&plan(&format!("{camera}\n{text}")), 0.0) {
            let has = |x, y| [0, 1, 2].map(|channel| u8::from(light[(x, y)][channel] > 0.01));
            let wanted = [[1, 0, 0], [0, 1, 0], [1, 0, 0], [0, 1, 1], [0, 0, 1], [1, 1, 1]];
            assert_eq!(
                [
                    has(100, 100),
                    has(130, 100),
                    has(80, 80),
                    has(140, 80),
                    has(100, 30),
                    has(60, 100)
                ],
                wanted
            );
            assert_near(light[(80, 120)][0], 0.5 * light[(80, 100)][0], 0.003);
        }
    }
}

#[test]
fn a_sprite_in_the_world_is_hidden_from_where_it_enters_a_solid() {
    let text = format!(
        "{TENFOLD}\nparticle.a = {{ sprite = 'square', size = 16, align = 'world', orientation = [0, 60, 0] }}
        collider = [{{ type = 'plane', normal = [0, 0, 1], color = 'black', particles = [] }}]
        emitter = [{{ particle = 'a', count = 1 }}]"
    );
    for light in lights(&plan(&text), 0.0) {
        assert!(matches!(lit_box(&light), [60, 20, 100..=101, 180]), "{:?}", lit_box(&light));
    }
}

#[test]
fn colliders_are_drawn_only_on_request_and_where_they_are() {
    let text = |render: &str| {
        format!(
            "{TENFOLD}\nrender = {{ exposure = 20, {render} }}
            collider = [{{ type = 'box', size = [6, 2, 2], rotation = [0, 0, 90], path = [[0, [0, 0, 0]], [2, [8, 0, 0]]] }}]"
        )
    };
    lights(&plan(&text("")), 1.0).iter().for_each(|light| assert!(total(light) < 1e-3));
    for light in lights(&plan(&text("guides = ['solids']")), 1.025) {
        assert_eq!(lit_box(&light), [131, 70, 151, 130]);
    }
}

#[test]
fn a_scene_without_them_has_none_of_their_passes_or_memory() {
    let bytes = |keys: &str| {
        plan(&format!("particle.a = {{ {keys} }}\nemitter = [{{ particle = 'a', count = 1e6 }}]"))
            .memory_bytes()
            / 1_000_000
    };
    let plain = bytes("");
    assert_eq!(
        [
            bytes("sprite = 'square', aspect = 2, align = 'velocity'"),
            bytes("align = 'world'"),
            bytes("sprite = 'cube'")
        ]
        .map(|it| it - plain),
        [0, 80, 84]
    );

    let mut gpu = gpu().clone();
    gpu.timers = Timers::new(&gpu);
    for (sprite, drawn) in [("glow", 0), ("cube", 1)] {
        let plan = plan(&format!(
            "particle.a = {{ sprite = '{sprite}' }}\nemitter = [{{ particle = 'a', count = 9 }}]"
        ));
        let (simulation, mut renderer) = (
            Simulation::new(&gpu, &plan).unwrap(),
            Renderer::new(&gpu, &plan, wgpu::TextureFormat::Rgba8Unorm).unwrap(),
        );
        gpu.submit(|encoder| {
            gpu.timers.begin_frame(encoder);
            renderer.prepare(encoder, &simulation, &plan.shot(0.0, [8, 8].into())).unwrap();
            gpu.timers.resolve(encoder);
        });
        assert_eq!(
            [gpu.timers.dispatches("solids"), gpu.timers.dispatches("place").min(1)],
            [drawn; 2]
        );
    }
}
