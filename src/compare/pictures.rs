//! How far apart two pictures are.

use image::RgbaImage;

/// The differences between two pictures, in steps of 8-bit sRGB.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PictureDifference {
    /// No channel of 99.9% of the pixels differs by more. A mean would hide a few wrong sprites.
    pub percentile: u8,
    /// The largest difference.
    pub worst: u8,
    /// The pixels that differ by more than [`PictureDifference::USUAL`].
    pub pixels: u64,
    /// Each pixel's difference, 16 times as bright.
    pub image: RgbaImage,
}

impl PictureDifference {
    /// The most by which 99.9% of the pixels differ between backends and drawing paths.
    pub const USUAL: u8 = 2;
    /// The most by which any pixel does.
    pub const MOST: u8 = 12;

    /// Compares colours as they show, which is times their alpha, and the alphas too. Pictures of
    /// different sizes, or with no pixels, are as far apart as can be.
    pub fn new(a: &RgbaImage, b: &RgbaImage) -> Self {
        if a.dimensions() != b.dimensions() || a.pixels().len() == 0 {
            let (width, height) = (a.width().max(b.width()), a.height().max(b.height()));
            let image = RgbaImage::from_pixel(width, height, image::Rgba([255; 4]));
            return Self {
                percentile: 255,
                worst: 255,
                pixels: image.pixels().len() as u64,
                image,
            };
        }
        let shown = |&image::Rgba([red, green, blue, alpha]): &image::Rgba<u8>| {
            [red, green, blue, 255]
                .map(|channel| (u32::from(channel) * u32::from(alpha) / 255) as u8)
        };
        let (mut image, mut histogram) = (RgbaImage::new(a.width(), a.height()), [0_u64; 256]);
        for ((a, b), pixel) in a.pixels().zip(b.pixels()).zip(image.pixels_mut()) {
            let gap = shown(a)
                .into_iter()
                .zip(shown(b))
                .map(|(a, b)| a.abs_diff(b))
                .max()
                .unwrap_or_default();
            histogram[usize::from(gap)] += 1;
            let level = gap.saturating_mul(16);
            pixel.0 = [level, level, level, 255];
        }
        let above = |gap: u8| histogram[usize::from(gap) + 1..].iter().sum::<u64>();
        let within = |allowed: u64| (0..=255).find(|&gap| above(gap) <= allowed).unwrap_or(255);
        Self {
            percentile: within(a.pixels().len() as u64 / 1000),
            worst: within(0),
            pixels: above(Self::USUAL),
            image,
        }
    }

    /// Whether they agree within the stated tolerance.
    pub fn agrees(&self) -> bool {
        self.percentile <= Self::USUAL && self.worst <= Self::MOST
    }

    /// The same for pictures of `plan`. If it has solids, the last 0.1% may differ by any amount:
    /// rasterisers do not agree on a sample that lies on an edge.
    pub fn agrees_for(&self, plan: &crate::Plan) -> bool {
        self.agrees() || (plan.compiled().looks.has_solids() && self.percentile <= Self::USUAL)
    }
}
