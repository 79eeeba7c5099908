//! The scene that is open, and the values in it that have been tuned.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::Vec3;
use miette::{Result, bail};

use super::tuning::{self, Key, Place, Tuned};
use crate::Scene;
use crate::plan::follow;
use crate::scene::{Assets, Force, SCENES, Shell};

/// A scene, where it came from, and what has been tuned since.
#[derive(Debug)]
pub struct Document {
    pub(super) source: PathBuf,
    /// The TOML that it was loaded from.
    pub(super) text: Arc<str>,
    /// The effects that have been armed for clicks.
    pub(super) armed: Vec<String>,
    /// As it was loaded, and then tuned.
    pub(super) scene: Scene,
    pub(super) tuned: Tuned,
}

impl Document {
    /// Loads `source` from `assets`, or else the built-in scene of that name.
    pub fn open(source: &Path, assets: Assets) -> Result<Self> {
        let scene = Scene::load_from(source, assets)?;
        let text = scene.texts.first().cloned().unwrap_or_default();
        Ok(Self { source: source.into(), text, armed: Vec::new(), scene, tuned: Tuned::new() })
    }

    /// Loads `source` from the same assets as this one.
    pub(super) fn open_beside(&self, source: &Path) -> Result<Self> {
        Self::open(source, self.scene.assets.clone())
    }

    /// Whether it is a built-in scene or a cue sheet, so that saving it makes a new scene file.
    pub fn needs_a_file(&self) -> bool {
        self.scene.files.first() != Some(&self.source)
    }

    /// The scene, as it has been tuned.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Its file, or the name of a built-in scene.
    pub fn source(&self) -> &Path {
        &self.source
    }

    /// That, unless it is the name of a built-in scene.
    pub(super) fn own_source(&self) -> Option<PathBuf> {
        SCENES.iter().all(|scene| self.source != *scene.name).then(|| self.source.clone())
    }

    /// Whether it has tuning that is not saved.
    pub fn is_tuned(&self) -> bool {
        !self.tuned.is_empty()
    }

    /// Its name, with no folder or extension.
    pub fn name(&self) -> String {
        self.source.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// The text of its source as it is now, with the tuned values in it.
    pub fn tuned_text(&self) -> Result<String> {
        let text = match self.needs_a_file() {
            true => self.text.to_string(),
            false => self.scene.assets.text(&self.source)?,
        };
        let Some(keys) = self.keys_in(&text).into_iter().collect::<Option<Vec<Key>>>() else {
            bail!("{} has changed since it was loaded, so it is not saved", self.source.display());
        };
        tuning::with_values(&text, keys.iter().zip(self.tuned.values()))
    }

    /// Where each tuned value goes in `text`, or `None` if what it replaces has been edited.
    fn keys_in(&self, text: &str) -> Vec<Option<Key>> {
        tuning::find_again(&self.text, text, self.tuned.keys())
    }

    /// The top level of its file, with the tuned values in it.
    pub(super) fn tree(&self) -> toml::Table {
        tuning::with_values(&self.text, &self.tuned)
            .ok()
            .and_then(|text| text.parse().ok())
            .unwrap_or_default()
    }

    /// Its tuning but for the camera's, which follows the user's view and is not undone.
    pub(super) fn edits(&self) -> Tuned {
        self.tuned.clone().into_iter().filter(|(key, _)| !key.is_of_the_camera()).collect()
    }

    /// The same document with these `edits` in place of its own, unless they make a wrong scene.
    pub(super) fn edited(&self, mut edits: Tuned) -> Result<Self> {
        let mut scene =
            self.scene.rewritten(&self.source, &tuning::with_values(&self.text, &edits)?)?;
        scene.add_shells(self.armed.iter().map(|name| Shell::new(name).armed()))?;
        edits.extend(self.tuned.clone().into_iter().filter(|(key, _)| key.is_of_the_camera()));
        Ok(Self {
            source: self.source.clone(),
            text: self.text.clone(),
            armed: self.armed.clone(),
            scene,
            tuned: edits,
        })
    }

    /// Its edits, with those that make the table at `place` equal `wanted`.
    pub(super) fn edits_for(&self, place: &Place, wanted: &toml::Table) -> Tuned {
        let (root, mut edits) = (self.text.parse().unwrap_or_default(), self.edits());
        let written = place.within(&root).cloned().unwrap_or_default();
        edits.retain(|key, _| key.place != *place);
        let changed = written
            .keys()
            .chain(wanted.keys())
            .filter(|name| written.get(*name) != wanted.get(*name));
        edits.extend(changed.map(|name| (place.clone().key(name), wanted.get(name).cloned())));
        edits
    }

    /// Takes over the tuning of an `earlier` load of the same file, but for the values that have
    /// been edited since or no longer suit. It returns those.
    pub(super) fn inherit_tuning(&mut self, earlier: &Self) -> Tuned {
        let mut overruled = Tuned::new();
        for ((old, value), key) in earlier.tuned.iter().zip(earlier.keys_in(&self.text)) {
            match key {
                Some(key) => self.tuned.insert(key, value.clone()),
                None => overruled.insert(old.clone(), value.clone()),
            };
        }
        if !self.edits().is_empty() {
            match self.edited(self.edits()) {
                Ok(tuned) => *self = tuned,
                Err(_) => overruled.append(&mut self.tuned),
            }
        }
        overruled
    }

    /// Takes over the tuning of an `earlier` load of the same file, where its text has not changed.
    pub fn keep_tuning_of(&mut self, earlier: &Self) {
        self.inherit_tuning(earlier);
    }

    /// A message with the values that have been tuned and not saved, if there are any. A host
    /// shows it when it closes.
    pub fn unsaved(&self) -> Option<String> {
        let values = tuning::describe(&self.tuned)?;
        Some(format!("This tuning of {} was not saved: {values}", self.source.display()))
    }

    /// Moves well `index` so that it is at `to` at `time`. One that has a path takes it along.
    pub(super) fn move_well(&mut self, index: usize, time: f64, to: Vec3) {
        let Force::Well { position, path, period, .. } = &mut self.scene.force[index] else {
            return;
        };
        let (key, value) = match follow(path, *period, time) {
            Some(from) => {
                path.0.iter_mut().for_each(|(_, point)| *point += to - from);
                ("path", tuning::path(path.0.iter().copied()))
            }
            None => {
                *position = to;
                ("position", tuning::vector(to))
            }
        };
        self.tuned.insert(Place::Item("force", index).key(key), Some(value));
    }

    /// Its own file, and all that it needs.
    pub fn files(&self) -> Vec<PathBuf> {
        let others = self.scene.mesh_files().into_iter().chain(self.scene.music.clone());
        self.scene.files().map(PathBuf::from).chain(others).collect()
    }

    /// The effect that a click launches until another is chosen.
    pub(super) fn first_shell(&self) -> Option<String> {
        let effects = self.scene.effects();
        let first = self.scene.cues().first().map(|cue| cue.effect.as_str());
        let shell = effects.get("chrysanthemum").copied().or(first).or(effects.first().copied());
        shell.map(String::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WELL: &str = "[[force]]
        type = 'well'
        strength = 1
        path = [
          [0, [0, 0, 0]],  # rests
          [8, [0, 0, 0]],  # leaves
          [10, [5, 0, 0]],
        ]\n";

    fn open(text: &str) -> Document {
        Document::open("s.toml".as_ref(), Assets::memory().with("s.toml", text)).unwrap()
    }

    #[test]
    fn a_dragged_well_keeps_its_keyframes_and_their_comments() {
        let mut document = open(WELL);
        document.move_well(0, 9.0, Vec3::new(2.5, 1.5, 0.0));
        assert_eq!(document.tuned_text().unwrap(), WELL.replace(", 0, 0]]", ", 1.5, 0]]"));
    }

    #[test]
    fn a_reload_keeps_the_tuning_of_what_was_not_edited() {
        let mut tuned = open(WELL);
        tuned.move_well(0, 0.0, Vec3::Y);
        tuned.tuned.insert(Place::Table("render").key("bloom"), Some(0.5.into()));
        let edited = format!("render.bloom = 1\n[[force]]\ntype = 'wind'\n{WELL}");
        let mut reloaded = open(&edited);
        let overruled = reloaded.inherit_tuning(&tuned);
        assert_eq!(tuning::describe(&overruled).unwrap(), "render.bloom = 0.5");
        assert_eq!(reloaded.tuned_text().unwrap(), edited.replace(", 0, 0]]", ", 1.0, 0]]"));
        assert!(
            matches!(&reloaded.scene.force[1], Force::Well { path, .. } if path.0[0].1 == Vec3::Y)
        );
    }
}
