//! The one resolver of everything that a scene names by path. Nothing else in the library opens
//! a file, so a scene also runs where there is no file system.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use glam::UVec2;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageReader};

use super::{SceneError, limits};

/// Serves a scene's text, includes, images, meshes, shaders and particle lists: from memory if they
/// were inserted, or else from the file system. A clone shares the bytes.
#[derive(Clone, Default)]
pub struct Assets {
    /// By [`normalized`] path.
    memory: BTreeMap<PathBuf, Arc<[u8]>>,
    memory_only: bool,
    /// What has been made from files, which checking and planning both need.
    parsed: Arc<Mutex<BTreeMap<PathBuf, Arc<dyn Any + Send + Sync>>>>,
}

/// An open asset.
pub(crate) trait Stream: BufRead + Seek {}

impl<T: BufRead + Seek> Stream for T {}

impl Assets {
    /// Reads files, relative to the working directory. This is the default.
    pub fn files() -> Self {
        Self::default()
    }

    /// Serves only what is inserted, and never touches the file system.
    pub fn memory() -> Self {
        Self { memory_only: true, ..Self::default() }
    }

    /// Serves `bytes` as the file at `path`, in place of any file that is there.
    pub fn insert(&mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) {
        self.memory.insert(normalized(path.as_ref()), bytes.into().into());
        self.forget();
    }

    /// The same as [`insert`](Self::insert), for chaining.
    pub fn with(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.insert(path, bytes);
        self
    }

    /// Whether there is an asset at `path`. A pipe is one, and a folder is not.
    pub fn contains(&self, path: impl AsRef<Path>) -> bool {
        let path = path.as_ref();
        self.in_memory(path).is_some() || (!self.memory_only && path.exists() && !path.is_dir())
    }

    /// The bytes at `path`, of which there may be at most `max_bytes`.
    pub fn bytes(&self, path: impl AsRef<Path>, max_bytes: u64) -> Result<Vec<u8>, SceneError> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let mut stream = self.open(path)?.take(max_bytes.saturating_add(1));
        stream.read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
        if bytes.len() as u64 > max_bytes {
            let cause = format!("{} is over the limit of {max_bytes} bytes", path.display());
            return Err(SceneError::new(cause));
        }
        Ok(bytes)
    }

    /// The UTF-8 text at `path`, of at most [`limits::FILE_BYTES`].
    pub fn text(&self, path: impl AsRef<Path>) -> Result<String, SceneError> {
        String::from_utf8(self.bytes(&path, limits::FILE_BYTES)?)
            .map_err(|_| unreadable(path.as_ref(), "it is not text in UTF-8"))
    }

    /// The image at `path`, turned upright as its EXIF says.
    pub(crate) fn image(&self, path: &Path) -> Result<DynamicImage, SceneError> {
        let (decoder, orientation) = self.decoder(path)?;
        if is_cut_jpeg(self.open(path)?).unwrap_or(true) {
            return Err(unreadable(path, "the file is cut short"));
        }
        let mut image =
            DynamicImage::from_decoder(decoder).map_err(|error| unreadable(path, error))?;
        image.apply_orientation(orientation);
        Ok(image)
    }

    /// The size of that image, without decoding it.
    pub(crate) fn image_size(&self, path: &Path) -> Result<UVec2, SceneError> {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let (decoder, orientation) = self.decoder(path)?;
        let (width, height) = decoder.dimensions();
        let sideways = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        Ok(if sideways { UVec2::new(height, width) } else { UVec2::new(width, height) })
    }

    /// The format is told from the contents. As in a viewer, broken EXIF turns nothing.
    fn decoder(&self, path: &Path) -> Result<(impl ImageDecoder, Orientation), SceneError> {
        let reader = ImageReader::new(self.open(path)?).with_guessed_format();
        let decoder = reader.map_err(Into::into).and_then(ImageReader::into_decoder);
        let mut decoder = decoder.map_err(|error| unreadable(path, error))?;
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        Ok((decoder, orientation))
    }

    /// Opens `path`, for an asset that may be too large to hold twice.
    pub(crate) fn open(&self, path: &Path) -> Result<Box<dyn Stream>, SceneError> {
        let stream: io::Result<Box<dyn Stream>> = match self.in_memory(path) {
            Some(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            None if self.memory_only => Err(io::Error::other("it is not among the assets")),
            None => std::fs::File::open(path).map(|file| Box::new(BufReader::new(file)) as _),
        };
        stream.map_err(|error| unreadable(path, error))
    }

    /// What `parse` makes of the file at `path`. It is called once for this and all its clones.
    pub(super) fn remembered<T: Any + Send + Sync>(
        &self,
        path: &Path,
        parse: impl FnOnce() -> Result<T, SceneError>,
    ) -> Result<Arc<T>, SceneError> {
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = parsed.get(path).and_then(|known| known.clone().downcast().ok()) {
            return Ok(known);
        }
        let fresh = Arc::new(parse()?);
        parsed.insert(path.into(), fresh.clone());
        Ok(fresh)
    }

    /// Makes it read again the files that it remembers.
    pub(super) fn forget(&mut self) {
        self.parsed = Arc::default();
    }

    /// A path that is the same however the asset at `path` is named.
    pub(super) fn identity(&self, path: &Path) -> PathBuf {
        if self.memory_only || self.in_memory(path).is_some() {
            return normalized(path);
        }
        path.canonicalize().unwrap_or_else(|_| path.into())
    }

    fn in_memory(&self, path: &Path) -> Option<&Arc<[u8]>> {
        self.memory.get(&normalized(path))
    }
}

impl fmt::Debug for Assets {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Assets")
            .field("memory", &self.memory.keys())
            .field("memory_only", &self.memory_only)
            .finish()
    }
}

/// Whether `stream` is a JPEG with no end marker after its headers. The decoder would fill it with grey.
fn is_cut_jpeg(mut stream: Box<dyn Stream>) -> io::Result<bool> {
    let mut start = [0; 2];
    stream.read_exact(&mut start)?;
    if start != [0xff, 0xd8] {
        return Ok(false);
    }
    loop {
        stream.skip_until(0xff)?;
        match stream.fill_buf()?.first() {
            None => return Ok(true),
            Some(0xd9) => return Ok(false),
            // A segment with a length. It can hold a thumbnail, with an end of its own.
            Some(0xc0..=0xcf | 0xda..=0xfe) => {
                let mut header = [0; 3];
                stream.read_exact(&mut header)?;
                stream.seek_relative(i64::from(
                    u16::from_be_bytes([header[1], header[2]]).saturating_sub(2),
                ))?;
            }
            Some(_) => {}
        }
    }
}

pub(super) fn unreadable(path: &Path, cause: impl Display) -> SceneError {
    SceneError::new(format!("cannot read {}: {cause}", path.display()))
}

/// `path` with `.` and `..` worked out, without asking the file system.
fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => drop(result.pop()),
            _ => result.push(part),
        }
    }
    result
}
