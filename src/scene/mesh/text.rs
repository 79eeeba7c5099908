//! Text as triangles: it is shaped, and the outline of each glyph is filled.

use glam::Vec2;
use harfrust::Direction::{LeftToRight, RightToLeft};
use lyon_tessellation::math::point;
use lyon_tessellation::path::builder::WithSvg;
use lyon_tessellation::path::{BuilderImpl, Path};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::polygon::fill;
use super::{Corner, Mesh, Triangle};

/// How far a glyph's triangles may stray from its curves, as a share of a capital's height.
const TOLERANCE: f32 = 0.002;

struct Pen(WithSvg<BuilderImpl>);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(point(x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quadratic_bezier_to(point(cx, cy), point(x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.cubic_bezier_to(point(cx0, cy0), point(cx1, cy1), point(x, y));
    }

    fn close(&mut self) {
        self.0.close();
    }
}

/// Each glyph of `line` and where it is, from the middle of the baseline, in the font's units. A line can
/// mix runs of both directions, as numbers in Hebrew do.
fn shape(line: &str, font: &harfrust::Font) -> Result<Vec<(GlyphId, Vec2)>, String> {
    let (mut placed, mut x) = (Vec::new(), 0.0);
    if line.is_empty() {
        return Ok(placed);
    }
    let (levels, runs) =
        unicode_bidi::ParagraphBidiInfo::new(line, None).visual_runs(0..line.len());
    for (level, run) in runs.into_iter().map(|run| (levels[run.start], &line[run])) {
        let mut buffer = harfrust::Buffer::new();
        buffer.push_str(run);
        buffer.set_direction(if level.is_rtl() { RightToLeft } else { LeftToRight });
        buffer.guess_segment_properties();
        harfrust::shape(
            &harfrust::ShaperFont::new(font),
            &mut buffer,
            harfrust::ShapeOptions::new(),
        )
        .map_err(|error| format!("the text cannot be shaped: {error}"))?;
        for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
            if glyph.glyph_id == 0 {
                let letter = run.get(glyph.cluster as usize..).and_then(|rest| rest.chars().next());
                return Err(format!(
                    "the font has no {:?}; name a `font` that has",
                    letter.unwrap_or('?')
                ));
            }
            placed.push((
                GlyphId::new(glyph.glyph_id),
                Vec2::new(x + place.x_offset as f32, place.y_offset as f32),
            ));
            x += place.x_advance as f32;
        }
    }
    Ok(placed.into_iter().map(|(glyph, at)| (glyph, at - Vec2::X * (x / 2.0))).collect())
}

pub(super) fn outline(text: &str, bytes: Vec<u8>) -> Result<Mesh, String> {
    let not_a_font = "the font is not a TrueType or OpenType file";
    let font = FontRef::from_index(&bytes, 0).map_err(|_| not_a_font)?;
    let shaper =
        harfrust::Font::new(harfrust::font::Blob::from(bytes.clone()), 0).ok_or(not_a_font)?;
    let metrics = font.metrics(Size::unscaled(), LocationRef::default());
    let capital =
        metrics.cap_height.filter(|&it| it > 0.0).unwrap_or(0.7 * f32::from(metrics.units_per_em));
    let leading = metrics.ascent - metrics.descent + metrics.leading;

    let mut flat: Vec<[Vec2; 3]> = Vec::new();
    for (row, line) in text.replace('\t', " ").lines().enumerate() {
        for (glyph, at) in shape(line, &shaper)? {
            let Some(glyph) = font.outline_glyphs().get(glyph) else { continue };
            let mut pen = Pen(Path::builder().with_svg());
            let settings = DrawSettings::unhinted(Size::unscaled(), LocationRef::default());
            glyph
                .draw(settings, &mut pen)
                .map_err(|error| format!("the font is damaged: {error}"))?;
            let place = |corner: Vec2| (corner + at - Vec2::Y * (row as f32 * leading)) / capital;
            flat.extend(fill(&pen.0.build(), TOLERANCE * capital)?.iter().map(|it| it.map(place)));
        }
    }
    let corners = || flat.iter().flatten().copied();
    let Some((low, high)) = corners().reduce(Vec2::min).zip(corners().reduce(Vec2::max)) else {
        return Err("the text has no letters, or the font has no outlines for them".into());
    };
    let corner = |place: Vec2| Corner::at((place - low.midpoint(high)).extend(0.0));
    let mut mesh = Mesh::default();
    mesh.make_room(flat.len())?;
    mesh.triangles
        .extend(flat.iter().map(|it| Triangle { corners: it.map(corner), texture: None }));
    Ok(mesh)
}
