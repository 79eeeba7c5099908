//! How each kind looks, as the tables that drawing reads.

use glam::Vec4;

use super::colors::{Runs, palette};
use super::meshes::{Meshes, Shown, Source};
use super::spawner::{in_steps, span};
use crate::Result;
use crate::layout::look::*;
use crate::layout::sim::{self, MORTAL, NONE};
use crate::scene::{Align, Blend, Color, Curve, Kind, Paint, Scene, Sprite, SpriteShape};
use crate::texture::{Atlas, premultiplied};

#[derive(Debug, Default)]
pub(crate) struct Looks {
    /// One for each row of the kinds.
    pub looks: Vec<Look>,
    pub keys: Vec<Key>,
    pub colors: Vec<Vec4>,
    pub atlas: Atlas,
    pub meshes: Meshes,
    pub colliders: Vec<Shown>,
}

impl Looks {
    /// Whether any kind is drawn as cards or as ribbons.
    pub fn extends_sprites(&self) -> bool {
        self.looks.iter().any(|look| look.traits & AS_CARD != 0 || look.knots > 0)
    }

    /// Whether any kind is drawn as a mesh.
    pub fn has_mesh_kinds(&self) -> bool {
        self.looks.iter().any(|look| look.mesh != NONE)
    }

    /// Whether any kind or collider is.
    pub fn has_solids(&self) -> bool {
        !self.meshes.rows.is_empty()
    }
}

#[derive(Default)]
pub(crate) struct LookBuilder<'a> {
    built: Looks,
    /// The sprites that go in the atlas, and the looks that use each.
    pictures: Vec<(&'a Sprite, Vec<usize>)>,
    key_runs: Runs,
    color_runs: Runs,
}

impl<'a> LookBuilder<'a> {
    /// Adds the look of `kind`, each particle of which stands for `gain` of them.
    pub fn add(
        &mut self,
        scene: &Scene,
        kind: &'a Kind,
        motion: &sim::Kind,
        paint: &Paint,
        gain: f64,
        turn: f32,
    ) -> Result<()> {
        let mesh = kind.sprite.is_mesh().then(|| Source::Sprite(kind.sprite.clone()));
        let mesh = mesh.map(|source| self.built.meshes.row(source, &scene.assets)).transpose()?;
        let covers = kind.blend == Blend::Alpha || mesh.is_some();
        let (layers, brightness) = if covers { (gain as f32, 1.0) } else { (1.0, gain as f32) };
        let shape = match kind.sprite {
            _ if mesh.is_some() => GLOW,
            Sprite::Shape(SpriteShape::Glow) => GLOW,
            Sprite::Shape(SpriteShape::Disc) => DISC,
            Sprite::Shape(SpriteShape::Ball) => BALL,
            Sprite::Shape(SpriteShape::Square) => SQUARE,
            _ => {
                let row = self.built.looks.len();
                match self.pictures.iter_mut().find(|(sprite, _)| **sprite == kind.sprite) {
                    Some((_, users)) => users.push(row),
                    None => self.pictures.push((&kind.sprite, vec![row])),
                }
                TEXTURE
            }
        };
        let mut colors = palette(paint);
        if kind.color == Paint::Inherit {
            // A colour's alpha is the parent's opacity, which is not passed on.
            colors.iter_mut().for_each(|color| color.w = 1.0);
        }
        let mut add_keys = |curves: Curves, end: f64| {
            self.key_runs.intern(&mut self.built.keys, &keys(curves, end))
        };
        let none = Curve::default();
        let over_life = (
            &kind.color_over_life,
            [&kind.opacity_over_life, &kind.size_over_life, &kind.intensity_over_life],
        );
        let first_key = add_keys(over_life, 1.0);
        let over_speed =
            (&kind.color_over_speed, [&kind.opacity_over_speed, &kind.size_over_speed, &none]);
        let top_speed = corners(over_speed).reduce(f64::max);
        let speed_key = top_speed.map_or(NONE, |top| add_keys(over_speed, top));
        let ribbon = kind.ribbon.as_ref();
        let length_key = ribbon.map_or(NONE, |it| {
            add_keys(
                (&it.color_over_length, [&it.opacity_over_length, &it.size_over_length, &none]),
                1.0,
            )
        });
        let plain = mesh.is_none() && ribbon.is_none();
        let traits = traits(kind, shape, plain);
        self.built.looks.push(Look {
            traits,
            ratio: span(kind.aspect.unwrap_or_default(), 1.0),
            orientation: kind.orientation.min / 360.0,
            orientation_width: (kind.orientation.max - kind.orientation.min) / 360.0,
            tumble: kind.tumble.min / 360.0,
            tumble_width: (kind.tumble.max - kind.tumble.min) / 360.0,
            roll: span(kind.roll, 1.0 / 360.0),
            speed_key,
            top_speed: top_speed.unwrap_or(0.0) as f32,
            mesh: mesh.unwrap_or(NONE),
            mesh_radius: mesh.map_or(0.0, |row| self.built.meshes.rows[row as usize].radius),
            knots: motion.knots,
            length_key,
            ribbon_steps: ribbon.map_or(0.0, |it| in_steps(it.seconds, scene.step_rate) as f32),
            size: span(kind.size, 1.0),
            first_color: self.color_runs.intern(&mut self.built.colors, &colors),
            colors: colors.len() as u32,
            lifetime: motion.lifetime,
            delay: motion.delay,
            first_key,
            shape,
            cover: (covers && mesh.is_none()).into(),
            opacity: kind.opacity,
            intensity: kind.intensity * brightness,
            streak: if shape == GLOW && plain && traits & AS_CARD == 0 { kind.streak } else { 0.0 },
            lit: kind.lit,
            aspect: 1.0,
            rotation: span(kind.rotation, 1.0 / 360.0),
            spin: span(kind.spin, 1.0 / 360.0),
            spin_drag: kind.spin_drag,
            turn: turn / 360.0,
            twinkle: kind.twinkle,
            twinkle_rate: kind.twinkle_rate,
            strobe: span(kind.strobe, 1.0),
            duty: kind.strobe_duty,
            frames: 1,
            mortal: motion.flags & MORTAL,
            color_bits: motion.tint.color_bits,
            layers,
            image_alpha: 1.0,
            flags: motion.flags,
            ..Look::default()
        });
        Ok(())
    }

    pub fn finish(mut self, scene: &Scene) -> Result<Looks> {
        self.built.colliders = self.built.meshes.add_colliders(scene)?;
        let (atlas, entries) =
            Atlas::new(self.pictures.iter().map(|(sprite, _)| *sprite), &scene.assets)?;
        for ((_, users), entry) in self.pictures.iter().zip(entries) {
            for &row in users {
                let look = &mut self.built.looks[row];
                (look.shape, look.frames) = (TEXTURE + entry.first_cell, entry.frames);
                (look.aspect, look.fps, look.image_alpha) = (entry.aspect, entry.fps, entry.alpha);
            }
        }
        // Solid things keep the area that they cover, and clouds how much they let through.
        let Looks { looks, keys, colors, .. } = &mut self.built;
        for look in looks.iter_mut().filter(|look| look.layers < 1.0) {
            if look.mesh != NONE || is_solid(look, keys, colors) {
                (look.size, look.layers) = (look.size * look.layers.sqrt(), 1.0);
            }
        }
        Ok(Looks { atlas, ..self.built })
    }
}

/// Whether a particle of `look` is ever opaque, however its alpha is written.
fn is_solid(look: &Look, keys: &[Key], colors: &[Vec4]) -> bool {
    let colors = &colors[look.first_color as usize..][..look.colors as usize];
    let life = if look.mortal == 0 { 0.0 } else { 1.0 };
    let mut keys = keys[look.first_key as usize..].iter().take_while(|key| key.at <= life);
    look.opacity * look.image_alpha == 1.0
        && colors.iter().any(|color| color.w == 1.0)
        && keys.any(|key| key.opacity * key.color.w == 1.0)
}

/// [`Look::traits`]. A `plain` kind has neither a mesh nor a ribbon.
fn traits(kind: &Kind, shape: u32, plain: bool) -> u32 {
    let (random_start, crossfade) = match &kind.sprite {
        Sprite::Texture(it) => (it.random_start, it.crossfade && it.columns * it.rows > 1),
        _ => (false, false),
    };
    let oval = shape <= BALL && kind.aspect.is_some();
    let traits = [
        (ALONG_VELOCITY, kind.align == Align::Velocity),
        (IN_WORLD, kind.align == Align::World),
        (AS_CARD, plain && (kind.align == Align::World || oval || crossfade)),
        (RANDOM_START, random_start),
        (CROSSFADE, crossfade),
    ];
    traits.into_iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum()
}

/// The curves of colour, and of opacity, size and intensity.
type Curves<'a> = (&'a Curve<Color>, [&'a Curve<f32>; 3]);

/// Where any of the curves has a key.
fn corners((colors, numbers): Curves<'_>) -> impl Iterator<Item = f64> {
    let corners = numbers.into_iter().flat_map(|curve| curve.0.iter().map(|(at, _)| *at));
    corners.chain(colors.0.iter().map(|(at, _)| *at))
}

/// The curves, which are read up to `end`, as one list of keys.
fn keys(curves @ (colors, numbers): Curves, end: f64) -> Vec<Key> {
    let mut corners: Vec<f64> = corners(curves).chain([0.0, 2.0 * end.max(1.0)]).collect();
    corners.sort_by(f64::total_cmp);
    corners.dedup();
    let key = |at: f64, after: bool| {
        let number = |curve: &Curve<f32>| {
            curve.around(at, after).map_or(1.0, |(a, b, share)| a + (b - a) * share)
        };
        let color = colors
            .around(at, after)
            .map_or(Vec4::ONE, |(a, b, share)| premultiplied(a.0).lerp(premultiplied(b.0), share));
        let [opacity, size, intensity] = numbers.map(number);
        Key { color, at: at as f32, opacity, size, intensity, ..Key::default() }
    };
    let mut keys: Vec<Key> =
        corners.into_iter().flat_map(|at| [key(at, false), key(at, true)]).collect();
    keys.dedup();
    for index in 1..keys.len() {
        keys[index - 1].steepness = (keys[index].at - keys[index - 1].at).max(1e-9).recip();
    }
    keys
}
