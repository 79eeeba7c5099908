//! Cues that are built in Rust.

use glam::Vec3;
use toml::{Table, Value};

use super::{Count, Cue, Scene, SceneError};

/// A cue of a built-in effect, for [`Scene::add_shells`].
#[derive(Clone, Debug)]
pub struct Shell(Table);

impl Shell {
    /// `effect` from the origin at time zero.
    pub fn new(effect: &str) -> Self {
        Self(Table::new()).with("effect", effect)
    }

    /// Launches it at `time` from `position`.
    pub fn at(self, time: f64, position: Vec3) -> Self {
        self.with("time", time).with("position", position.to_array().to_vec())
    }

    /// Only makes it ready for [`Director::fire`](crate::Director::fire).
    pub fn armed(self) -> Self {
        self.with("armed", true)
    }

    /// Sets any key that a `[[cue]]` takes.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.into(), value.into());
        self
    }
}

impl Scene {
    /// Adds cues to the show.
    pub fn add_shells(
        &mut self,
        shells: impl IntoIterator<Item = Shell>,
    ) -> Result<(), SceneError> {
        let cues: Vec<Table> = shells.into_iter().map(|shell| shell.0).collect();
        let show = Self::parse(&Table::from_iter([("cue".into(), cues.into())]).to_string())?;
        let first = self.effects.len();
        self.cues
            .extend(show.cues.into_iter().map(|cue| Cue { instance: first + cue.instance, ..cue }));
        self.effects.extend(show.effects);
        self.spare = Count(self.spare.0.max(show.spare.0));
        Ok(())
    }
}
