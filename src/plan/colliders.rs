//! Colliders as rows of the tables, and meshes as trees of boxes.

use glam::{DVec3, Mat3, Quat, Vec3, Vec4};

use super::spawner::euler_turn;
use super::{Mover, Tables};
use crate::Result;
use crate::exact::quaternion_rotate3;
use crate::layout::sim::*;
use crate::scene::mesh::{Mesh, area_vector};
use crate::scene::{self, Scene, SceneError, Solid, limits};

/// Makes the rows of colliders. Those of one mesh at one size and angle share its tree.
pub(super) struct ColliderBuilder<'a> {
    scene: &'a Scene,
    trees: Vec<(&'a scene::Collider, u32)>,
    /// That of every turned or moving flat collider. With one skin, flush faces stay flush.
    skin: f32,
    /// Whether a mesh moves, which a particle must not be put behind.
    moving_mesh: bool,
}

/// The index and the path of each of the scene's colliders that has one.
pub(super) fn paths(scene: &Scene) -> Vec<(usize, Mover)> {
    let mover = |(index, it): (usize, &scene::Collider)| {
        Some((index, Mover::new(scene, None, it.path.clone(), it.period)?))
    };
    scene.collider.iter().enumerate().filter_map(mover).collect()
}

/// The farthest that `collider` moves in a step, summed over the axes.
fn travel(collider: &scene::Collider, step_rate: f64) -> f32 {
    let each = collider.path.0.array_windows().filter(|[a, b]| a.0 < b.0);
    each.map(|[a, b]| (b.1 - a.1).abs().element_sum() / ((b.0 - a.0) * step_rate).max(1.0) as f32)
        .fold(0.0, f32::max)
}

impl<'a> ColliderBuilder<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let all = scene.collider.iter().chain(scene.effects.iter().flat_map(|it| &it.collider));
        let loose = all.filter(|it| it.rotation != Vec3::ZERO || !it.path.0.is_empty());
        let reach = |it: &scene::Collider| {
            it.size.unwrap_or_default().element_sum() + 2.0 * travel(it, scene.step_rate)
        };
        Self {
            scene,
            trees: Vec::new(),
            skin: loose.map(reach).fold(0.0, f32::max) * SKIN,
            moving_mesh: scene
                .collider
                .iter()
                .any(|it| it.solid == Solid::Mesh && !it.path.0.is_empty()),
        }
    }

    pub fn row(&mut self, described: &'a scene::Collider, tables: &mut Tables) -> Result<Collider> {
        let (turn, moves) = (euler_turn(described.rotation), !described.path.0.is_empty());
        let is_turned = described.rotation != Vec3::ZERO;
        let mut row = Collider {
            turn,
            bounce: described.bounce,
            friction: described.sliding_friction,
            skin: if moves || is_turned { self.skin } else { 0.0 },
            flags: match (moves, self.moving_mesh) {
                (true, _) => DATED_BY_CHORD | ON_A_PATH,
                (false, true) => DATED_BY_CHORD,
                (false, false) => 0,
            },
            ..Collider::default()
        };
        match described.solid {
            Solid::Plane => {
                let normal = described.normal.unwrap_or(Vec3::Y);
                let normal =
                    if is_turned { snapped(quaternion_rotate3(turn, normal)) } else { normal };
                (row.variant, row.extent) = (PLANE, normal.normalize());
            }
            Solid::Sphere => {
                (row.variant, row.extent) =
                    (SPHERE, Vec3::splat(described.radius.unwrap_or_default()))
            }
            Solid::Box => {
                (row.variant, row.extent) = (BOX, described.size.unwrap_or_default() / 2.0);
                row.flags |= if is_turned { TURNED } else { 0 };
            }
            Solid::Mesh => {
                row.root = self.tree(described, tables)?;
                let Node { low, high, .. } = tables.nodes[row.root as usize];
                (row.variant, row.extent, row.low, row.high) =
                    (MESH, (high - low) / 2.0, low, high);
                row.skin += 2.0 * SKIN * (-low).max(high).element_sum();
            }
        }
        Ok(placed(row, described.path.at(0.0).unwrap_or(described.position), Vec3::ZERO))
    }

    /// The root of the tree of `described`, which is a mesh.
    fn tree(&mut self, described: &'a scene::Collider, tables: &mut Tables) -> Result<u32> {
        let key = |it: &'a scene::Collider| (&it.file, it.scale, it.rotation);
        if let Some(&(_, root)) = self.trees.iter().find(|(other, _)| key(other) == key(described))
        {
            return Ok(root);
        }
        let mesh = Mesh::load(&described.file.clone().unwrap_or_default(), &self.scene.assets)?;
        if tables.faces.len() + mesh.triangles.len() > limits::TRIANGLES {
            let cause = format!(
                "the limit is {} triangles in all mesh colliders together",
                limits::TRIANGLES
            );
            return Err(SceneError::new(cause).into());
        }
        let transform = mesh_transform(described.rotation, described.scale);
        let face = |corners: [Vec3; 3]| {
            let normal = area_vector(corners).try_normalize()?.as_vec3();
            let normal = normal.map(|part| if part.abs() < 1e-9 { 0.0 } else { part });
            let [a, b, c] = [0, 1, 2].map(|at| corners[at].extend(normal[at]));
            Some(Face { a, b, c })
        };
        let corners =
            mesh.triangles.iter().map(|it| it.positions().map(|at| snapped(transform * at)));
        let mut faces: Vec<Face> = corners.filter_map(face).collect();
        let within = |face: &Face| {
            [face.a, face.b, face.c].iter().all(|it| it.abs().max_element() <= limits::LENGTH)
        };
        if faces.is_empty() || !faces.iter().all(within) {
            return Err(SceneError::new(
                "at its `scale`, a mesh collider has no area or reaches past 1e9",
            )
            .into());
        }
        let root = tables.nodes.len() as u32;
        grow(&mut tables.nodes, &mut faces, tables.faces.len() as u32);
        tables.faces.extend(faces);
        self.trees.push((described, root));
        Ok(root)
    }
}

/// What scales a mesh, and then turns it by these `degrees`.
pub(crate) fn mesh_transform(degrees: Vec3, scale: Option<f32>) -> Mat3 {
    Mat3::from_quat(Quat::from_vec4(euler_turn(degrees))) * scale.unwrap_or(1.0)
}

/// Adds the tree of `faces`, which it puts in the order of its leaves. The first is row `first`.
fn grow(nodes: &mut Vec<Node>, faces: &mut [Face], first: u32) {
    let own = nodes.len();
    if let [Face { a, b, c }] = *faces {
        let [low, high] = [a.min(b).min(c), a.max(b).max(c)].map(Vec4::truncate);
        return nodes.push(Node { low, skip: own as u32 + 1, high, face: first });
    }
    let middle = |face: &Face| (face.a + face.b + face.c).truncate();
    let (low, high) = faces
        .iter()
        .map(middle)
        .fold((Vec3::MAX, Vec3::MIN), |(low, high), at| (low.min(at), high.max(at)));
    let (axis, half) = ((high - low).max_position(), faces.len() / 2);
    // Unlike a selection, a stable sort gives the same tree with every release of Rust.
    faces.sort_by(|a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    nodes.push(Node::default());
    let (left, right) = faces.split_at_mut(half);
    grow(nodes, left, first);
    let second = nodes.len();
    grow(nodes, right, first + half as u32);
    let (a, b) = (nodes[own + 1], nodes[second]);
    nodes[own] = Node { low: a.low.min(b.low), skip: b.skip, high: a.high.max(b.high), face: NONE };
}

/// `row` at another `position`, with this `velocity`.
pub(crate) fn placed(row: Collider, position: Vec3, velocity: Vec3) -> Collider {
    let row = Collider { position, velocity, ..row };
    match row.variant {
        PLANE => {
            let normal = row.extent.as_dvec3().normalize_or_zero();
            Collider { low: (normal * normal.dot(as_written(position))).as_vec3(), ..row }
        }
        BOX if row.flags & TURNED != 0 => Collider { low: -row.extent, high: row.extent, ..row },
        BOX => {
            let (center, half) = (as_written(position), as_written(2.0 * row.extent) / 2.0);
            Collider { low: (center - half).as_vec3(), high: (center + half).as_vec3(), ..row }
        }
        SPHERE => Collider { skin: (position.abs().element_sum() + row.extent.x) * SKIN, ..row },
        _ => row,
    }
}

/// The shortest decimals that round to `vector`. Faces that are flush in the scene file then stay
/// flush, however large their boxes are.
fn as_written(vector: Vec3) -> DVec3 {
    vector.to_array().map(|part| part.to_string().parse().unwrap_or(f64::from(part))).into()
}
