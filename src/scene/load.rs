//! From text to a checked [`Scene`].

use std::path::{Path, PathBuf};

use super::error::unknown;
use super::sheet::{self, Sheet};
use super::tree::{Mistake, Node, Value};
use super::{Assets, SCENES, Scene, SceneError, cue, limits};

/// The top-level keys that are taken out before the rest is read as a [`Scene`].
const SHOW_KEYS: [&str; 7] = ["include", "effect", "part", "words", "positions", "cue", "defaults"];

impl Scene {
    /// Reads the scene file or the cue sheet at `source` or, if there is none, the built-in scene of that name.
    pub fn load(source: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::load_from(source, Assets::files())
    }

    /// The same as [`load`](Self::load), with the scene and all that it names served by `assets`.
    pub fn load_from(source: impl AsRef<Path>, mut assets: Assets) -> Result<Self, SceneError> {
        assets.forget();
        let path = source.as_ref();
        let name = path.to_string_lossy();
        if !assets.contains(path) {
            if let Some(scene) = SCENES.iter().find(|scene| scene.name.eq_ignore_ascii_case(&name))
            {
                return Self::parse_named(scene.name, scene.text, Path::new(""), assets);
            }
            if !name.contains(['.', '/', '\\']) {
                let file = format!("{name}.toml");
                if assets.contains(&file) {
                    return Err(SceneError::new(format!(
                        "unknown scene `{name}`; did you mean `{file}`?"
                    )));
                }
                let names = SCENES.iter().map(|scene| scene.name);
                return Err(SceneError::new(unknown("scene", &name, names)));
            }
        }
        if sheet::is_at(path, &assets) {
            // Said here, a missing file is not put down to a line that nobody wrote.
            assets.open(path)?;
            let text = format!("sheet = {}\n", toml::Value::from(&*name));
            return Self::parse_named(&name, &text, Path::new(""), assets);
        }
        let text = assets.text(path)?;
        let mut scene = Self::parse_named(&name, &text, path.parent().unwrap_or(path), assets)?;
        scene.files.insert(0, path.into());
        Ok(scene)
    }

    /// Reads a scene from TOML. Paths in it are relative to the working directory.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        Self::parse_named("scene", text, Path::new(""), Assets::files())
    }

    /// The scene that `text` gives in place of its own, which was read from `source`.
    #[cfg(feature = "app")]
    pub(crate) fn rewritten(&self, source: &Path, text: &str) -> Result<Self, SceneError> {
        let own_file = self.files.first().filter(|file| *file == source);
        let folder = own_file.and_then(|file| file.parent()).unwrap_or(Path::new(""));
        let mut scene =
            Self::parse_named(&source.to_string_lossy(), text, folder, self.assets.clone())?;
        scene.files.splice(..0, own_file.cloned());
        Ok(scene)
    }

    fn parse_named(
        name: &str,
        text: &str,
        folder: &Path,
        assets: Assets,
    ) -> Result<Self, SceneError> {
        let mut reader = Reader { assets, texts: vec![text.into()], ..Reader::default() };
        reader.scene(name, text, folder).map_err(|mistake| reader.context.files.explain(mistake))
    }
}

#[derive(Default)]
struct Reader {
    assets: Assets,
    context: cue::Context,
    included: Vec<PathBuf>,
    texts: Vec<std::sync::Arc<str>>,
}

impl Reader {
    fn scene(&mut self, name: &str, text: &str, folder: &Path) -> Result<Scene, Mistake> {
        let root = self.context.files.parse(name, text, folder)?;
        self.take_definitions(&root, folder)?;
        let mut plain = root.table()?.clone();
        for (key, node) in &plain {
            // `Scene` does not know these keys, so it could not offer them.
            let near = |show: &&str| key != show && strsim::damerau_levenshtein(key, show) == 1;
            if let Some(show) = SHOW_KEYS.into_iter().find(near) {
                return node.mistake(unknown("key", key, [show].into_iter()));
            }
        }
        plain.retain(|key, _| !SHOW_KEYS.contains(&key.as_str()));
        let mut scene: Scene = root.with(Value::Table(plain)).read()?;
        scene.assets = self.assets.clone();
        let background = root.get("render").and_then(|render| render.get("background"));
        scene.render.photo =
            background.filter(|it| it.table().is_ok()).map(Node::read).transpose()?;
        scene.check().or_else(|fault| fault.within(&root))?;
        let mut cues = self.take_sheet(&root, &mut scene)?;
        cues.extend_from_slice(root.get("cue").map_or(&[][..], Node::items));
        root.get("positions").map_or(Ok(()), |it| self.context.positions.define(it))?;
        self.context.defaults =
            root.get("defaults").map(Node::table).transpose()?.cloned().unwrap_or_default();
        let stated_spare = root.get("spare").map(|_| scene.spare);
        cue::read(&cues, &mut self.context, &scene)?.add_to(&mut scene);
        scene.show |= !cues.is_empty();
        scene.spare = stated_spare.unwrap_or(scene.spare);
        scene.files = std::mem::take(&mut self.included);
        scene.texts = std::mem::take(&mut self.texts);
        Ok(scene)
    }

    /// The cues of the scene's sheet. It adds the sheet's positions, and its remarks to `scene`.
    fn take_sheet(&mut self, root: &Node, scene: &mut Scene) -> Result<Vec<Node>, Mistake> {
        let (Some(path), Some(key)) = (&scene.sheet, root.get("sheet")) else {
            return Ok(Vec::new());
        };
        let text =
            sheet::text(path, &self.assets).or_else(|error| key.mistake(error.to_string()))?;
        let cue::Context { files, vocabulary, positions, .. } = &mut self.context;
        let sheet = Sheet::read(&path.to_string_lossy(), &text, vocabulary, files)?;
        let places = sheet.positions.into_iter().map(|(name, place)| (name, place.to_vec().into()));
        positions.define(&Node::from_value(toml::Table::from_iter(places).into(), &key.span))?;
        scene.remarks = sheet.remarks;
        Ok(sheet
            .cues
            .into_iter()
            .map(|(keys, span)| Node::from_value(keys.into(), &span))
            .collect())
    }

    /// Adds the effects, parts and words of the files that `root` includes, then its own.
    fn take_definitions(&mut self, root: &Node, folder: &Path) -> Result<(), Mistake> {
        for include in root.get("include").map_or(&[][..], Node::items) {
            let path = folder.join(include.read::<PathBuf>()?);
            let text =
                self.assets.text(&path).or_else(|error| include.mistake(error.to_string()))?;
            let identity = self.assets.identity(&path);
            if self.included.contains(&identity) {
                continue;
            }
            if self.included.len() >= limits::INCLUDES {
                return include
                    .mistake(format!("the limit is {} included files", limits::INCLUDES));
            }
            self.included.push(identity);
            self.texts.push(text.as_str().into());
            let folder = path.parent().unwrap_or(folder);
            let other = self.context.files.parse(&path.to_string_lossy(), &text, folder)?;
            self.take_definitions(&other, folder)?;
        }
        let cue::Context { library, vocabulary, .. } = &mut self.context;
        root.get("words").map_or(Ok(()), |words| vocabulary.define(words))?;
        root.get("part").map_or(Ok(()), |parts| library.parts.define(parts))?;
        root.get("effect").map_or(Ok(()), |effects| library.define(effects))
    }
}
