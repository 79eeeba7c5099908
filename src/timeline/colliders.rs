//! Colliders that move: along a path, or where a program puts them.

use glam::Vec3;

use super::Director;
use super::commands::{item, sound};
use crate::Result;
use crate::plan::colliders::placed;
use crate::plan::{Mover, Plan};

/// Where `mover` is after the `seconds` from `start`, and its velocity over them.
fn motion(mover: &Mover, start: f64, seconds: f64) -> Option<(Vec3, Vec3)> {
    let (first, last) = (mover.segment(start)?, mover.segment(start + seconds)?);
    let mean = (last.position - first.position) / seconds as f32;
    let velocity = match first.left >= seconds && last.elapsed >= seconds {
        true => first.velocity,
        // A jump gives no speed to what it lands on.
        false if mean.length() > 2.0 * first.velocity.length().max(last.velocity.length()) => {
            Vec3::ZERO
        }
        false => mean,
    };
    Some((last.position, crate::layout::sim::snapped(velocity)))
}

impl Director {
    /// Takes the scene's collider `index` off any path and puts it at `position`. It pushes aside
    /// the particles that it lands on, and gives them no speed.
    pub fn move_collider(&mut self, index: usize, position: Vec3) -> Result<()> {
        item(&self.plan.scene().collider, index, "collider")?;
        self.tables.colliders[index] =
            placed(self.tables.colliders[index], sound(position)?, Vec3::ZERO);
        self.moved_colliders.insert(index, position);
        self.commanded = true;
        Ok(())
    }

    /// Moves those on a path over the `length` steps from step `start`.
    pub(super) fn move_colliders(&mut self, plan: &Plan, start: f64, length: f64) {
        let step_rate = plan.scene().step_rate;
        for (index, mover) in &plan.compiled().collider_paths {
            if !self.moved_colliders.contains_key(index)
                && let Some((position, velocity)) =
                    motion(mover, start / step_rate, length / step_rate)
            {
                self.tables.colliders[*index] =
                    placed(self.tables.colliders[*index], position, velocity);
            }
        }
    }
}
