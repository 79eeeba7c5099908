//! Forces, controls, colliders and bounds as rows of the tables, and the kinds that each applies to.

use std::collections::HashMap;

use glam::Vec3;

use super::Mover;
use super::colliders::ColliderBuilder;
use super::kinds::{KindKey, TableBuilder};
use super::stiffness::softening_for;
use crate::Result;
use crate::layout::sim::*;
use crate::scene::{self, Action, BoundsMode, Scene, SceneError, limits};

/// What changes a force from step to step.
#[derive(Clone, Debug)]
pub(crate) enum Driver {
    Nothing,
    /// With where it is when nothing moves it.
    Mover(Mover, Vec3),
    /// Noise that drifts at this many cells a second.
    Drift(Vec3),
    /// The control with this index.
    Control(usize),
}

/// A list of kinds, and the effect that it was written in.
type Filter<'a> = (Option<&'a [String]>, Option<usize>);

/// Adds `row` for the kinds of `filter`. Effects, which come in their order, share equal rows.
fn share<'a, T: PartialEq, D>(
    rows: &mut Vec<(T, D, Vec<Filter<'a>>)>,
    row: T,
    driver: D,
    filter: Filter<'a>,
) {
    let same = |(other, _, filters): &&mut (T, D, Vec<Filter>)| {
        *other == row && filters.last().is_some_and(|(_, last)| last.is_some() && *last < filter.1)
    };
    match rows.iter_mut().find(same) {
        Some((_, _, filters)) => filters.push(filter),
        None => rows.push((row, driver, vec![filter])),
    }
}

/// What [`add`] finds besides the tables.
pub(crate) struct Fields {
    /// What drives each row of the forces.
    pub drivers: Vec<Driver>,
    /// The row of each of the scene's own forces that has one.
    pub rows: Vec<Option<usize>>,
}

/// Fills in the forces, colliders and filters.
pub(crate) fn add(scene: &Scene, builder: &mut TableBuilder) -> Result<Fields> {
    let (mut forces, mut colliders) = (Vec::new(), Vec::new());
    let mut solids = ColliderBuilder::new(scene);
    let effects = scene.effects.iter().enumerate();
    let lists = effects.map(|(index, effect)| (&effect.force, &effect.collider, Some(index)));
    for (own_forces, own_colliders, effect) in
        std::iter::once((&scene.force, &scene.collider, None)).chain(lists)
    {
        for described in own_forces {
            if let Some((row, driver)) = force(scene, described) {
                share(&mut forces, row, driver, (described.particles(), effect));
            }
        }
        for described in own_colliders {
            share(
                &mut colliders,
                solids.row(described, &mut builder.tables)?,
                (),
                (described.particles.as_deref(), effect),
            );
        }
        if forces.len().max(colliders.len()) > limits::FIELDS {
            let cause = format!("the limit is {} different forces or colliders", limits::FIELDS);
            return Err(SceneError::new(cause).into());
        }
    }
    for (index, described) in scene.control.iter().enumerate() {
        if let Some(row) = control(described, scene.step_rate) {
            share(&mut forces, row, Driver::Control(index), (described.particles.as_deref(), None));
        }
    }
    // The sort is stable, so the scene's own come first in each variant, in their order.
    forces.sort_by_key(|(force, _, _)| force.variant);
    let mut next: Vec<usize> = (0..=FLICK)
        .map(|variant| forces.partition_point(|(force, _, _)| force.variant < variant))
        .collect();
    let row_of = |described: &scene::Force| {
        let next = &mut next[force(scene, described)?.0.variant as usize];
        Some(std::mem::replace(next, *next + 1))
    };
    let own_rows: Vec<Option<usize>> = scene.force.iter().map(row_of).collect();
    builder.tables.twins = vec![None; forces.len()];
    for (described, row) in scene.force.iter().zip(&own_rows) {
        if let Some((custom, row)) = described.as_custom().zip(*row) {
            builder.tables.twins[row] = custom.twin;
        }
    }
    // The walls come last; the director puts them in place.
    let mode = scene.bounds.as_ref().map(|bounds| bounds.mode);
    for _ in 0..if mode == Some(BoundsMode::Bounce) { 6 } else { 0 } {
        share(&mut colliders, Collider { variant: PLANE, ..Collider::default() }, (), (None, None));
    }

    let tables = &mut builder.tables;
    tables.has_paths = scene.collider.iter().any(|collider| !collider.path.0.is_empty());
    tables.forces = forces.iter().map(|(force, _, _)| *force).collect();
    tables.colliders = colliders.iter().map(|(collider, _, _)| *collider).collect();
    let mut known: HashMap<[Vec<u32>; 2], u32> = HashMap::new();
    let owners = [by_owner(&forces), by_owner(&colliders)];
    for (key, kind) in builder.kind_keys.iter().zip(tables.kinds.iter_mut()) {
        let rows = owners.each_ref().map(|owners| rows_for(key, owners));
        tables.filtered |= rows[0].len() + rows[1].len() < forces.len() + colliders.len();
        let mut acting = rows[0].iter().map(|&row| &tables.forces[row as usize]);
        let path_dependent = mode == Some(BoundsMode::Remove)
            || (mode == Some(BoundsMode::Recycle) && kind.respawner == NONE)
            || acting.any(|force| force.variant == WELL && force.reach > 0.0)
            || (kind.flags & CONTACT_MATTERS != 0 && !rows[1].is_empty());
        kind.flags |= if path_dependent { PATH_DEPENDENT } else { 0 };
        kind.lists = *known
            .entry(rows)
            .or_insert_with_key(|rows| add_lists(&mut tables.lists, &tables.forces, rows));
    }
    Ok(Fields {
        drivers: forces.into_iter().map(|(_, driver, _)| driver).collect(),
        rows: own_rows,
    })
}

/// For each effect, and for the scene: the rows that it has, and its list of kinds for each.
type Owners<'a> = HashMap<Option<usize>, Vec<(u32, Option<&'a [String]>)>>;

fn by_owner<'a, T, D>(rows: &[(T, D, Vec<Filter<'a>>)]) -> Owners<'a> {
    let mut owners = Owners::new();
    for (index, (_, _, filters)) in (0..).zip(rows) {
        filters
            .iter()
            .for_each(|&(names, effect)| owners.entry(effect).or_default().push((index, names)));
    }
    owners
}

/// The indices of the rows that act on the kind `key`, in order.
fn rows_for(key: &KindKey, owners: &Owners) -> Vec<u32> {
    let of = |owner: Option<usize>| {
        let acting = owners.get(&owner).into_iter().flatten();
        acting.filter(move |(_, names)| key.is_among(*names, owner)).map(|(index, _)| *index)
    };
    let mut rows: Vec<u32> =
        of(None).chain(key.effect.into_iter().flat_map(|it| of(Some(it)))).collect();
    rows.sort_unstable();
    rows
}

/// Adds a kind's part to [`Tables::lists`](super::Tables::lists), and returns where it starts.
fn add_lists(lists: &mut Vec<u32>, all: &[Force], [forces, colliders]: &[Vec<u32>; 2]) -> u32 {
    let start = lists.len() as u32;
    let before = |list: u32| forces.partition_point(|&row| all[row as usize].variant < list);
    let starts =
        (0..COLLIDER_LIST).map(before).chain([forces.len(), forces.len() + colliders.len()]);
    lists.extend(starts.map(|entry| start + COLLIDER_LIST + 2 + entry as u32));
    lists.extend(forces.iter().chain(colliders));
    start
}

fn steps(seconds: Option<f64>, step_rate: f64) -> u32 {
    seconds.map_or(1, |seconds| (seconds * step_rate).round().max(1.0) as u32)
}

/// The row for `force`, unless it is one that the kinds carry themselves.
pub(crate) fn force(scene: &Scene, force: &scene::Force) -> Option<(Force, Driver)> {
    let noise = |variant: u32, vector: Vec3, interval: Option<f64>| {
        (
            Force {
                variant,
                vector,
                interval: steps(interval, scene.step_rate),
                ..Force::default()
            },
            Driver::Nothing,
        )
    };
    Some(match *force {
        scene::Force::Gravity { .. } | scene::Force::Wind { .. } => return None,
        scene::Force::Custom(ref custom) => noise(CUSTOM, custom.parameters, None),
        scene::Force::Well {
            ref name,
            position,
            ref path,
            period,
            strength,
            falloff,
            softening,
            capture,
            receding,
            ..
        } => {
            let mover = Mover::new(scene, name.as_ref(), path.clone(), period);
            let row = Force {
                variant: WELL,
                position: path.at(0.0).unwrap_or(position),
                strength,
                falloff: falloff.unwrap_or(2.0),
                reach: capture,
                receding: receding.unwrap_or(1.0),
                ..Force::default()
            };
            let row = Force { softening: softening_for(scene, &row, softening), ..row };
            (row, mover.map_or(Driver::Nothing, |mover| Driver::Mover(mover, row.position)))
        }
        scene::Force::Vortex { position, axis, strength, falloff, softening, .. } => {
            let row = Force {
                variant: VORTEX,
                position,
                axis: axis.unwrap_or(Vec3::Y).normalize(),
                strength,
                falloff: falloff.unwrap_or(1.0),
                ..Force::default()
            };
            (Force { softening: softening_for(scene, &row, softening), ..row }, Driver::Nothing)
        }
        scene::Force::Turbulence { strength, scale, velocity, .. } => {
            let cells = scale.unwrap_or(1.0).recip();
            let row = Force {
                variant: TURBULENCE,
                strength,
                cells,
                vector: velocity,
                ..Force::default()
            };
            (row, Driver::Drift(velocity * cells))
        }
        scene::Force::RandomVelocity { amount, interval, .. } => {
            noise(RANDOM_VELOCITY, amount, interval)
        }
        scene::Force::RandomAcceleration { amount, interval, .. } => {
            noise(RANDOM_ACCELERATION, amount, interval)
        }
    })
}

fn control(control: &scene::Control, step_rate: f64) -> Option<Force> {
    let variant = match control.action {
        Action::Move => return None,
        Action::Position => CONTROL_POSITION,
        Action::Velocity => CONTROL_VELOCITY,
        Action::Acceleration | Action::Steer => CONTROL_ACCELERATION,
        Action::Flick => FLICK,
    };
    let interval = control.pause_steps(step_rate);
    Some(Force { variant, reach: control.radius, interval, ..Force::default() })
}
