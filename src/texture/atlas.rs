//! Every image of a scene, cut into cells. Each cell keeps its own texels and has its own mip levels.

use std::path::PathBuf;

use glam::{DVec2, UVec2};

use super::bitmap::Bitmap;
use super::sprite_shapes::paint;
use crate::layout::atlas::Cell;
use crate::scene::{Assets, SceneError, Sprite, SpriteShape, Texture, limits};

/// A cell of no more texels a side than this is pixel art, and its texels keep crisp edges.
const PIXEL_ART_SIDE: f64 = 16.0;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Atlas {
    pub cells: Vec<Cell>,
    pub levels: Vec<Bitmap>,
    /// The longest side of a cell from a file, and the file.
    pub largest: Option<(u32, PathBuf)>,
}

/// Where a sprite is in the atlas.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub first_cell: u32,
    pub frames: u32,
    pub aspect: f32,
    pub fps: f32,
    /// The greatest alpha of its texels.
    pub alpha: f32,
}

impl Atlas {
    /// The atlas of `sprites`, and the entry of each.
    pub(crate) fn new<'a>(
        sprites: impl Iterator<Item = &'a Sprite>,
        assets: &Assets,
    ) -> Result<(Self, Vec<Entry>), SceneError> {
        let (mut images, mut uses) = (Vec::new(), Vec::new());
        for sprite in sprites {
            let mut image = sprite.clone();
            let mut fps = 0.0;
            if let Sprite::Texture(texture) = &mut image {
                // A rate that never reaches the next frame holds a random one.
                let held = texture.random_start && texture.fps == Some(0);
                fps = if held { 1e-12 } else { texture.fps.unwrap_or(0) as f32 };
                (texture.fps, texture.random_start, texture.crossfade) = Default::default();
            }
            let known = images.iter().position(|other| *other == image);
            uses.push((known.unwrap_or(images.len()), fps));
            images.extend(known.is_none().then_some(image));
        }
        check_limits(&images, assets)?;
        let mut atlas = Self::default();
        let entries: Vec<Entry> =
            images.iter().map(|image| atlas.add(image, assets)).collect::<Result<_, _>>()?;
        Ok((atlas, uses.into_iter().map(|(image, fps)| Entry { fps, ..entries[image] }).collect()))
    }

    fn add(&mut self, image: &Sprite, assets: &Assets) -> Result<Entry, SceneError> {
        let first_cell = self.cells.len();
        match image {
            Sprite::Texture(texture) => self.add_file(texture, assets)?,
            Sprite::Mesh(_) => unreachable!("a mesh has no image"),
            Sprite::Shape(shape) => {
                let bitmap = paint(*shape);
                let extent = bitmap.size.as_dvec2();
                self.add_cell(bitmap, DVec2::ZERO, extent, *shape != SpriteShape::Smoke);
            }
        }
        let cells = &self.cells[first_cell..];
        let alphas =
            cells.iter().map(|cell| self.levels[cell.first_level as usize].greatest_alpha());
        Ok(Entry {
            first_cell: first_cell as u32,
            frames: cells.len() as u32,
            aspect: cells[0].extent.y / cells[0].extent.x,
            fps: 0.0,
            alpha: alphas.fold(0.0, f32::max),
        })
    }

    /// Adds the frames of a flipbook, row by row. Each has the texels whose centres are in it.
    fn add_file(&mut self, texture: &Texture, assets: &Assets) -> Result<(), SceneError> {
        let picture = assets.image(&texture.texture)?;
        let grid = UVec2::new(texture.columns, texture.rows);
        let extent = UVec2::new(picture.width(), picture.height()).as_dvec2() / grid.as_dvec2();
        for index in 0..grid.element_product() {
            let place = UVec2::new(index % grid.x, index / grid.x);
            let [start, end] = [place, place + 1].map(|place| place.as_dvec2() * extent);
            let (corner, size) = (start.round(), (end.round() - start.round()).as_uvec2());
            self.add_cell(
                Bitmap::cut_from(&picture, corner.as_uvec2(), size),
                start - corner,
                extent,
                true,
            );
        }
        let own = (extent.max_element().ceil() as u32, texture.texture.clone());
        self.largest = self.largest.take().max(Some(own));
        Ok(())
    }

    /// Adds the rectangle of `extent` from `start` in `finest`. A texel of level k is at least
    /// 2^k of the finest wide, unless it is the only one.
    fn add_cell(&mut self, finest: Bitmap, start: DVec2, extent: DVec2, detailed: bool) {
        let first_level = self.levels.len() as u32;
        let (mut level, mut area, mut size) = (finest, (start, extent), extent.as_uvec2());
        while level.size != UVec2::ONE {
            size = (size / 2).max(UVec2::ONE);
            let coarser = level.resampled(area.0, area.1, size);
            self.levels.push(std::mem::replace(&mut level, coarser));
            area = (DVec2::ZERO, size.as_dvec2());
        }
        self.levels.push(level);
        let side = extent.max_element();
        self.cells.push(Cell {
            extent: extent.as_vec2(),
            middle: (start + extent / 2.0).as_vec2(),
            first_level,
            last_level: self.levels.len() as u32 - 1,
            softness: if side <= PIXEL_ART_SIDE { side / 64.0 } else { 1.0 } as f32,
            detailed: detailed.into(),
        });
    }
}

/// Refuses too many frames or texels, before any image is decoded.
fn check_limits(images: &[Sprite], assets: &Assets) -> Result<(), SceneError> {
    let (mut frames, mut texels) = (0, 0);
    for image in images {
        let Sprite::Texture(Texture { texture, columns, rows, .. }) = image else { continue };
        frames += u64::from(columns * rows);
        texels += assets.image_size(texture)?.as_u64vec2().element_product();
        for (sum, most, unit) in
            [(frames, limits::FRAMES.into(), "frames"), (texels, limits::TEXELS, "pixels")]
        {
            if sum > most {
                return Err(SceneError::new(format!(
                    "with {} the textures have {sum} {unit}, and the limit is {most} {unit} of texture",
                    texture.display()
                )));
            }
        }
    }
    Ok(())
}
