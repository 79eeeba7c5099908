//! OBJ and glTF files as exporters write them, seen through the particles that are born on them.

use serde_json::{Value, json};
use starshell::glam::Vec3;
use starshell::*;

use crate::support::*;

fn load(files: &[(&str, &[u8])]) -> Result<Plan> {
    let shape = format!("{{ type = 'mesh', file = '{}' }}", files[0].0);
    let kind = "particle.a = { sprite = 'square', size = 0.1, color = 'inherit' }";
    plan_with(
        &format!(
            "{TENFOLD}\n{kind}\nemitter = [{{ particle = 'a', count = 20_000, shape = {shape} }}]"
        ),
        files,
    )
}

#[track_caller]
fn points(files: &[(&str, &[u8])]) -> Vec<Vec3> {
    CpuSimulation::new(&load(files).unwrap()).unwrap().particles().map(|it| it.position).collect()
}

fn share(points: &[Vec3], test: impl Fn(&Vec3) -> bool) -> f32 {
    points.iter().filter(|it| test(it)).count() as f32 / points.len() as f32
}

#[test]
fn an_obj_can_have_quads_negative_indices_objects_and_triangles_with_no_area() {
    let text = b"\xef\xbb\xbfv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\nmtllib gone.mtl\r\nvn 0 0 0\r\nusemtl x\r\n\
        f 1//1 2//1 \\\r\n3//1 4//1\r\nf 1 1 2\r\nl 1 2\r\no second\r\ns off\r\n\
        v 0 0 5 1\r\nv 3 0 5\r\nv 0 2 5\r\nf -3 -2 -1\r\n";
    assert_near(share(&points(&[("a.OBJ", text)]), |it| it.z == 5.0), 0.75, 0.02);
}

#[test]
fn a_concave_face_keeps_its_notch() {
    let points = points(&[(
        "a.obj",
        b"# \xa9\nv 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nf 1 2 3 4 5 6",
    )]);
    assert_eq!(share(&points, |it| it.x > 1.0 && it.y > 1.0), 0.0);
    assert_near(share(&points, |it| it.y > 1.0), 1.0 / 3.0, 0.03);
}

/// One square, whose nodes are `nodes`.
fn gltf(nodes: Value, uri: Option<&str>) -> (Value, Vec<u8>) {
    let corners: [f32; 20] =
        [0., 0., 0., 0., 1., 1., 0., 0., 1., 1., 0., 1., 0., 0., 0., 1., 1., 0., 1., 0.];
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "mode": 5}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]},
            {"bufferView": 0, "byteOffset": 12, "componentType": 5126, "count": 4, "type": "VEC2"},
        ],
        "bufferViews": [{"buffer": 0, "byteLength": 80, "byteStride": 20}],
        "buffers": [{"byteLength": 80, "uri": uri}],
    });
    (file, corners.iter().flat_map(|it| it.to_le_bytes()).collect())
}

fn glb(file: &Value, buffer: &[u8]) -> Vec<u8> {
    let text = format!("{:1$}", file.to_string(), file.to_string().len().next_multiple_of(4));
    let word = |value: usize| (value as u32).to_le_bytes();
    let length = word(28 + text.len() + buffer.len());
    [
        b"glTF",
        &word(2)[..],
        &length,
        &word(text.len()),
        b"JSON",
        text.as_bytes(),
        &word(buffer.len()),
        b"BIN\0",
        buffer,
    ]
    .concat()
}

#[test]
fn gltf_nodes_place_their_meshes() {
    let nodes = json!([
        {"translation": [0, 0, 3], "children": [1], "mesh": 0},
        {"scale": [-3, 1, 1], "rotation": [0, 0, 0.5_f32.sqrt(), 0.5_f32.sqrt()], "mesh": 0},
    ]);
    let (text, buffer) = gltf(nodes.clone(), Some("my%20square.bin"));
    let apart = points(&[("m/a.gltf", text.to_string().as_bytes()), ("m/my square.bin", &buffer)]);
    assert_eq!(apart, points(&[("a.glb", &glb(&gltf(nodes, None).0, &buffer))]));
    assert_near(share(&apart, |it| it.x < 0.0 && it.y < 0.0), 0.75, 0.02);
    assert!(apart.iter().all(|it| (it.z - 3.0).abs() < 1e-5 && it.y > -3.001));
}

#[test]
fn colours_come_from_materials_vertices_and_textures() {
    let image =
        painted(2, 2, |x, y| if (x, y) == (1, 0) { [255, 0, 0, 255] } else { [0, 0, 255, 255] });
    let red = |files: &[(&str, &[u8])]| {
        light(&mut Runner::new(&load(files).unwrap(), Some(gpu())).unwrap(), 0.0, [200, 200])
    };
    let square = "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nmtllib a.mtl\nusemtl m\nf 1/1 2/2 3/3 4/4";
    assert_near(
        total(&red(&[("a.obj", square.as_bytes()), ("a.mtl", b"newmtl m\nKd 0.25 0 1")])),
        5000.0,
        0.01,
    );
    assert_near(
        total(&red(&[("a.obj", b"v 0 0 0 1 0 0\nv 4 0 0 0 1 0\nv 0 4 0 0 0 1\nf 1 2 3")])),
        20_000.0 / 3.0,
        0.02,
    );

    let (mut file, buffer) = gltf(json!([{"mesh": 0, "scale": [4, 4, 4]}]), None);
    file["meshes"][0]["primitives"][0]["material"] = 0.into();
    file["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    (file["textures"], file["images"]) = (json!([{"source": 0}]), json!([{"uri": "a.png"}]));
    let of_obj = red(&[
        ("a.obj", square.as_bytes()),
        ("a.mtl", b"newmtl m\nmap_Kd a.png"),
        ("a.png", &image),
    ]);
    for light in [of_obj, red(&[("a.glb", &glb(&file, &buffer)), ("a.png", &image)])] {
        assert!(
            matches!(lit_box(&light), [119..=120, 59..=60, 140..=141, 80..=81]),
            "{:?}",
            lit_box(&light)
        );
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_its_cause() {
    let (good, buffer) = gltf(json!([{"mesh": 0}]), None);
    let changed = |pointer: &str, value: Value| {
        let mut file = good.clone();
        *file.pointer_mut(pointer).unwrap() = value;
        glb(&file, &buffer)
    };
    let mut draco = good.clone();
    draco["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    for (name, bytes, cause) in [
        ("a.obj", b"v 0 0 0\nv 1 x 0".to_vec(), "line 2"),
        ("a.obj", b"v 0 0 0\nf 1 2 3".to_vec(), "not there"),
        ("a.obj", b"v 0 0 0\nv nan 0 0\nv 0 1 0\nf 1 2 3".to_vec(), "not finite"),
        ("a.obj", Vec::new(), "no surface"),
        ("a.stl", Vec::new(), ".obj, .gltf or .glb"),
        ("a.glb", glb(&good, &buffer)[..90].to_vec(), "cut short"),
        ("a.glb", glb(&draco, &buffer), "KHR_draco"),
        ("a.glb", changed("/accessors/0/count", 5.into()), "does not fit"),
        ("a.glb", changed("/accessors/0/count", 0.into()), "does not fit"),
        ("a.glb", changed("/accessors/0/count", 4_000_000_000_u32.into()), "limit"),
        ("a.glb", changed("/accessors/1/type", "MAT4".into()), "wrong type"),
        ("a.glb", changed("/meshes/0/primitives/0/attributes/POSITION", 9.into()), "not there"),
        ("a.glb", changed("/nodes/0", json!({"mesh": 0, "children": [0]})), "itself"),
    ] {
        assert_says(load(&[(name, &bytes)]).unwrap_err(), &["scene.toml:3", name, cause]);
    }
}

#[test]
fn no_damaged_byte_makes_a_panic() {
    let (file, buffer) = gltf(json!([{"mesh": 0}]), None);
    let whole = glb(&file, &buffer);
    let outcomes = (0..whole.len()).flat_map(|at| {
        [0, b'0', b'9'].map(|byte| {
            load(&[("a.glb", &[&whole[..at], &[byte], &whole[at + 1..]].concat())]).is_ok()
        })
    });
    assert!((200..whole.len() * 2).contains(&outcomes.filter(|loads| *loads).count()));
}
