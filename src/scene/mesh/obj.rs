//! Wavefront OBJ files, with the diffuse colours and textures of their materials.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use super::polygon::triangulate;
use super::{Corner, Mesh, Triangle};
use crate::scene::{Assets, Color, limits};

/// The corners of one face. Cutting a concave one takes time as their square.
const MAX_CORNERS: usize = 4096;

fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into()
}

/// Row `index` of `values`, of which each row has `N`.
fn row<const N: usize>(values: &[f32], index: Option<&u32>) -> Option<[f32; N]> {
    values.as_chunks().0.get(*index? as usize).copied()
}

/// What follows `map_Kd`: the file's name, and the scale and the offset among the options before it.
fn texture_map(statement: &str) -> (String, [Vec2; 2]) {
    let mut words = statement.split_whitespace().peekable();
    let (mut scale, mut offset) = (Vec2::ONE, Vec2::ZERO);
    while let Some(option) = words.next_if(|word| word.starts_with('-') && !word.contains('.')) {
        let numbers: Vec<f32> =
            std::iter::from_fn(|| words.next_if_map(|word| word.parse().or(Err(word)))).collect();
        match (option, &numbers[..]) {
            (_, []) => drop(words.next()),
            ("-s", [u, rest @ ..]) => scale = Vec2::new(*u, rest.first().copied().unwrap_or(1.0)),
            ("-o", [u, rest @ ..]) => offset = Vec2::new(*u, rest.first().copied().unwrap_or(0.0)),
            _ => {}
        }
    }
    (words.collect::<Vec<&str>>().join(" "), [scale, offset])
}

/// Meshes are often passed on without their materials, so those that are missing leave it white.
pub(super) fn read(bytes: &[u8], folder: &Path, assets: &Assets) -> Result<Mesh, String> {
    let beside = |name: &str| folder.join(name.replace('\\', "/"));
    let libraries: RefCell<Vec<PathBuf>> = RefCell::default();
    let read_library = |name: &Path| {
        let path = beside(&name.to_string_lossy());
        let bytes = assets.bytes(&path, limits::FILE_BYTES);
        let bytes = bytes.map_err(|_| tobj::LoadError::OpenFileFailed)?;
        libraries.borrow_mut().push(path);
        tobj::load_mtl_buf(&mut text(&bytes).as_bytes())
    };
    // A backslash continues a line.
    let lines = text(bytes).replace("\\\r\n", " ").replace("\\\n", " ");
    let mut unread = lines.as_bytes();
    let options =
        tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let (models, materials) =
        tobj::load_obj_buf(&mut unread, &options, read_library).map_err(|error| {
            use tobj::LoadError::{
                FaceNormalOutOfBounds, FaceTexCoordOutOfBounds, FaceVertexOutOfBounds,
            };
            let line = lines[..lines.len() - unread.len()].lines().count();
            match error {
                FaceVertexOutOfBounds | FaceNormalOutOfBounds | FaceTexCoordOutOfBounds => {
                    format!("a face at or before line {line} names a vertex that is not there")
                }
                _ => format!("line {line}: {error}"),
            }
        })?;

    let materials = materials.unwrap_or_default();
    let mut mesh = Mesh { files: libraries.into_inner(), ..Mesh::default() };
    let mut textures: HashMap<PathBuf, u16> = HashMap::new();
    for tobj::Model { mesh: part, .. } in &models {
        let material = part.material_id.and_then(|id| materials.get(id));
        let (name, [scale, offset]) =
            texture_map(material.and_then(|it| it.diffuse_texture.as_deref()).unwrap_or(""));
        // Exporters often write the path that it had on the artist's machine.
        let places = [&name, name.rsplit(['/', '\\']).next().unwrap_or("")].map(beside);
        let image =
            places.into_iter().find(|path| assets.contains(path) && !part.texcoords.is_empty());
        if let Some(path) = image.as_ref().filter(|path| !textures.contains_key(*path)) {
            textures.insert(path.clone(), mesh.add_texture(path, assets)?);
            mesh.files.push(path.clone());
        }
        let texture = image.map(|path| textures[&path]);
        // Exporters write a material's colour in linear light, and a vertex's in sRGB.
        let diffuse = material.and_then(|it| it.diffuse).filter(|_| texture.is_none());
        let linear =
            |[red, green, blue]: [f32; 3]| Color::from_srgb([red, green, blue, 1.0]).0.truncate();
        let corner = |at: usize| Corner {
            position: row(&part.positions, part.indices.get(at)).unwrap_or_default().into(),
            normal: row(&part.normals, part.normal_indices.get(at)).unwrap_or_default().into(),
            color: row(&part.vertex_color, part.indices.get(at))
                .map(linear)
                .or(diffuse.map(Vec3::from))
                .unwrap_or(Vec3::ONE),
            uv: row(&part.texcoords, part.texcoord_indices.get(at)).map_or(Vec2::ZERO, |uv| {
                Vec2::Y + (Vec2::from(uv) * scale + offset) * Vec2::new(1.0, -1.0)
            }),
        };
        // A model of triangles alone lists no sizes.
        let mut sizes = part.face_arities.iter().map(|&size| size as usize);
        let mut first = 0;
        while first < part.indices.len() {
            let size = sizes.next().unwrap_or(3);
            if size > MAX_CORNERS {
                return Err(format!("a face has {size} corners, and the limit is {MAX_CORNERS}"));
            }
            let corners: Vec<Corner> = (first..first + size).map(corner).collect();
            let cut = triangulate(&corners.iter().map(|it| it.position).collect::<Vec<Vec3>>())?;
            mesh.make_room(cut.len())?;
            let triangle =
                |indices: [usize; 3]| Triangle { corners: indices.map(|at| corners[at]), texture };
            mesh.triangles.extend(cut.into_iter().map(triangle));
            first += size;
        }
    }
    Ok(mesh)
}

#[test]
fn a_texture_can_have_options_before_its_name() {
    let (name, mapping) = texture_map("-s 2 3 1 -clamp off -o -0.5 C:\\my art\\a.png");
    assert_eq!(name, "C:\\my art\\a.png");
    assert_eq!(mapping, [Vec2::new(2.0, 3.0), Vec2::new(-0.5, 0.0)]);
}
