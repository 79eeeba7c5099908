//! The particles that a scene starts with, in the form in which they are simulated.

use std::collections::HashMap;

use glam::Vec3;

use super::kinds::TableBuilder;
use super::lineage::Lineage;
use crate::Result;
use crate::exact::descend;
use crate::layout::Particle;
use crate::layout::sim::*;
use crate::scene::{Given, Scene, SceneError};

pub(crate) fn particles<'a>(
    scene: &'a Scene,
    builder: &mut TableBuilder<'a>,
) -> Result<Vec<Particle>> {
    let read = scene.start_from.as_ref().map(|path| Given::read_csv_from(path, &scene.assets));
    let read = read.transpose()?.unwrap_or_default();
    let family = Lineage(2).whole(scene.seed).0;
    let mut known: HashMap<(&str, Option<u32>), u32> = HashMap::new();
    let mut particles = Vec::with_capacity(read.len() + scene.given.len());
    for (number, given) in (0..).zip(read.iter().chain(&scene.given)) {
        let fault = |cause: String| {
            let file = scene.start_from.as_ref().filter(|_| (number as usize) < read.len());
            let place = file.map_or("the given particles".into(), |file| file.to_string_lossy());
            SceneError::new(format!("{place}, particle {}: {cause}", number + 1))
        };
        given.check().map_err(fault)?;
        let row = match known.get(&(&given.particle, given.kind)) {
            Some(&row) => row,
            None => builder.named(&given.particle, given.kind).map_err(fault)?,
        };
        known.insert((&given.particle, given.kind), row);

        let id = given.id.unwrap_or(descend(family, number));
        let age = ((given.age * scene.step_rate * 65536.0).round() as u64) << 16;
        let birth = split(age.wrapping_neg());
        let kind = &builder.tables.kinds[row as usize];
        let newborn = if age < ONE_STEP { FRESH } else { 0 }
            | if kind.flags & BORN_DORMANT != 0 { DORMANT } else { 0 }
            | builder.tables.drawn_tint(row, id);
        let woken =
            if given.velocity.abs_diff_eq(Vec3::ZERO, 2.0 * CRAWL) { 0 } else { STUCK | DORMANT };
        particles.push(Particle {
            position: snapped(given.position),
            id,
            velocity: snapped(given.velocity),
            tag: row | birth.x,
            born: birth.y,
            state: given.state.unwrap_or(newborn) & !woken,
        });
    }
    Ok(particles)
}
