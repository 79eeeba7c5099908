//! Writing frames and particles to files.

pub mod particles;
mod video;

use std::ops::Range;
use std::path::PathBuf;

use miette::{Result, bail, miette};
use starshell::Plan;
use starshell::glam::UVec2;
use starshell::image::codecs::gif::{GifEncoder, Repeat};
use starshell::image::{Delay, Frame, ImageFormat, RgbaImage};

use crate::args::Render;
use crate::output::{Draft, extension, spare_inputs};
use video::Video;

/// The frames that are asked for.
#[derive(Clone)]
pub struct Frames {
    /// Counted from time zero.
    pub numbers: Range<u64>,
    pub fps: f64,
    pub size: UVec2,
    pub transparent: bool,
}

/// Where frames go.
pub enum Sink {
    Folder(PathBuf),
    Gif(Draft, f64),
    Video(Video),
}

pub fn write_png(draft: Draft, picture: &RgbaImage) -> Result<()> {
    draft.write(|file| Ok(picture.write_to(file, ImageFormat::Png)?))
}

fn frame_name(number: u64) -> String {
    format!("{number:05}.png")
}

impl Sink {
    pub fn folder(
        Render { output, audio, .. }: &Render,
        frames: &Frames,
        plan: &Plan,
    ) -> Result<Self> {
        if audio.is_some() {
            bail!("`--audio` needs a .mp4 or .webm");
        }
        for input in plan.scene().files() {
            let number = input.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            let clash = number.filter(|number| frames.numbers.contains(number));
            clash
                .map_or(Ok(()), |number| spare_inputs(&output.join(frame_name(number)), [input]))?;
        }
        std::fs::create_dir_all(output)
            .map_err(|error| miette!("cannot make {}: {error}", output.display()))?;
        Draft::new(&output.join(frame_name(frames.numbers.start)))?;
        Ok(Self::Folder(output.clone()))
    }

    pub fn file(Render { output, audio, resume, .. }: &Render, frames: &Frames) -> Result<Self> {
        match extension(output).as_str() {
            _ if *resume => bail!("`--resume` needs a folder of frames, written DIR/"),
            "gif" if audio.is_some() => bail!("`--audio` needs a .mp4 or .webm"),
            "gif" => Ok(Self::Gif(Draft::new(output)?, frames.fps)),
            "mp4" | "webm" => Video::new(output, audio.as_deref(), frames).map(Self::Video),
            _ => bail!(
                "{} must end in .png, .exr, .mp4, .webm or .gif, or in / for a folder",
                output.display()
            ),
        }
    }

    /// Whether an earlier run has left frame `number`. One of another `size` is an error.
    pub fn has(&self, number: u64, size: UVec2) -> Result<bool> {
        let Self::Folder(folder) = self else { return Ok(false) };
        let file = folder.join(frame_name(number));
        match starshell::image::image_dimensions(&file) {
            Ok((width, height)) if UVec2::new(width, height) != size => {
                bail!("cannot resume: {} is {width}x{height}, from another run", file.display())
            }
            found => Ok(found.is_ok()),
        }
    }

    pub fn keeps_alpha(&self) -> bool {
        match self {
            Self::Folder(_) => true,
            Self::Gif(..) => false,
            Self::Video(video) => video.keeps_alpha(),
        }
    }

    /// Writes numbered frames. After an error, nothing is left under a file's name.
    pub fn write(self, mut frames: impl Iterator<Item = Result<(u64, RgbaImage)>>) -> Result<()> {
        match self {
            Self::Folder(folder) => frames.try_for_each(|frame| {
                let (number, picture) = frame?;
                write_png(Draft::new(&folder.join(frame_name(number)))?, &picture)
            }),
            Self::Video(video) => video.write(frames.map(|frame| Ok(frame?.1))),
            Self::Gif(draft, fps) => draft.write(|file| {
                let mut encoder = GifEncoder::new_with_speed(file, 10);
                encoder.set_repeat(Repeat::Infinite)?;
                // Delays are whole hundredths of a second, so they are rounded without drifting.
                let hundredths = |number: u64| (number as f64 * 100.0 / fps).round() as u32;
                frames.try_for_each(|frame| {
                    let (number, picture) = frame?;
                    let delay = Delay::from_numer_denom_ms(
                        10 * (hundredths(number + 1) - hundredths(number)),
                        1,
                    );
                    Ok(encoder.encode_frame(Frame::from_parts(picture, 0, 0, delay))?)
                })
            }),
        }
    }
}
