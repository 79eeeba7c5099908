//! The scene that is open: its files, which are watched, and the values that have been tuned.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use miette::{IntoDiagnostic, Result, miette};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use starshell::Scene;
use starshell::scene::SCENES;
use toml_edit::{DocumentMut, Item, Value};

use crate::output::{Draft, free_name};

/// An editor can take several writes to save a file, so a reload waits for this much quiet.
const QUIET: Duration = Duration::from_millis(80);

/// Where a tuned value goes in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    In(&'static str, &'static str),
    Force(usize, &'static str),
}

pub struct Document {
    /// A file, or the name of a built-in scene.
    pub source: PathBuf,
    /// As it was loaded, and then tuned.
    pub scene: Scene,
    pub tuned: BTreeMap<Key, Vec<f64>>,
    watch: Watch,
}

struct Watch {
    files: BTreeSet<PathBuf>,
    events: Receiver<notify::Result<notify::Event>>,
    changed: Option<Instant>,
    _watcher: Option<RecommendedWatcher>,
}

impl Watch {
    /// Folders are watched, not files, since an editor may save by renaming.
    fn new<'a>(files: impl Iterator<Item = &'a Path>) -> Self {
        let in_real_folder = |file: &Path| {
            Some(
                std::path::absolute(file)
                    .ok()?
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(file.file_name()?),
            )
        };
        let files: BTreeSet<PathBuf> = files
            .flat_map(|file| [file.canonicalize().ok(), in_real_folder(file)])
            .flatten()
            .collect();
        let (sender, events) = channel();
        let watcher = notify::recommended_watcher(sender).and_then(|mut watcher| {
            let mut folders = files.iter().filter_map(|file| file.parent());
            folders
                .try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))
                .map(|()| watcher)
        });
        let watcher = watcher.inspect_err(|error| {
            crate::output::say(format_args!("Saving will not reload: {error}"))
        });
        Self { files, events, changed: None, _watcher: watcher.ok() }
    }
}

impl Document {
    pub fn open(source: &Path) -> Result<Self> {
        let scene = Scene::load(source)?;
        Ok(Self {
            source: source.into(),
            watch: Watch::new(scene.files()),
            scene,
            tuned: BTreeMap::new(),
        })
    }

    pub fn name(&self) -> String {
        self.source.file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Whether one of its files has been saved since this last said so.
    pub fn was_saved(&mut self) -> bool {
        let Watch { files, events, changed, .. } = &mut self.watch;
        let ours = |event: &notify::Event| {
            !event.kind.is_access() && event.paths.iter().any(|path| files.contains(path))
        };
        if events.try_iter().flatten().filter(ours).count() > 0 {
            *changed = Some(Instant::now());
        }
        changed.take_if(|when| when.elapsed() > QUIET).is_some()
    }

    /// Writes the tuned values into its file, or for a built-in scene into a new one.
    pub fn save(&self) -> Result<PathBuf> {
        let built_in = SCENES.iter().find(|scene| {
            !self.source.is_file() && self.source.as_os_str().eq_ignore_ascii_case(scene.name)
        });
        let (text, file) = match built_in {
            Some(scene) => (scene.text.into(), free_name(scene.name, "toml")),
            None => (std::fs::read_to_string(&self.source).into_diagnostic()?, self.source.clone()),
        };
        let text = with_values(&text, &self.tuned)?;
        Draft::new(&file)?.write(|file| Ok(file.write_all(text.as_bytes())?))?;
        Ok(file)
    }
}

/// `text` with `values` in place of the old ones, and every comment where it was.
fn with_values(text: &str, values: &BTreeMap<Key, Vec<f64>>) -> Result<String> {
    let mut document: DocumentMut = text.parse().into_diagnostic()?;
    for (&key, numbers) in values {
        let item = match key {
            Key::In(table, key) => document.entry(table).or_insert(toml_edit::table()).get_mut(key),
            Key::Force(index, key) => {
                document.get_mut("force").and_then(|forces| forces.get_mut(index)?.get_mut(key))
            }
        };
        let item = item.ok_or(miette!("the file has changed since it was loaded"))?;
        let short =
            |number: &f64| Value::from((*number as f32).to_string().parse().unwrap_or(*number));
        let mut value = if let [number] = &numbers[..] {
            short(number)
        } else {
            numbers.iter().map(short).collect()
        };
        item.as_value().iter().for_each(|old| value.decor_mut().clone_from(old.decor()));
        *item = Item::Value(value);
    }
    Ok(document.to_string())
}

#[test]
fn saving_keeps_comments() {
    let text = "# A test.\nseed = 1\n\n[[force]] # down\ntype = 'gravity'\nacceleration = [0, -1, 0] # weak\n";
    let values = [
        (Key::Force(0, "acceleration"), vec![0.0, -2.5, 0.0]),
        (Key::In("render", "bloom"), vec![0.1_f32.into()]),
    ];
    let expected = text.replace("[0, -1, 0]", "[0.0, -2.5, 0.0]") + "\n[render]\nbloom = 0.1\n";
    assert_eq!(with_values(text, &values.into()).unwrap(), expected);
}
