//! The small values that scenes are made of: ranges, counts, colours and curves.

use std::fmt;
use std::marker::PhantomData;

use glam::{Vec3, Vec4};
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, MapAccess, SeqAccess};

/// A value that can be written in several forms. Unlike an untagged enum, it keeps the message
/// and the place of a mistake inside one form.
pub(super) trait Forms: Sized {
    const EXPECTED: &str;

    fn number(_: f64) -> Result<Self, String> {
        Err(format!("expected {}, not a number", Self::EXPECTED))
    }

    fn text(_: &str) -> Result<Self, String> {
        Err(format!("expected {}, not text", Self::EXPECTED))
    }

    fn list<'de, D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom(format!("expected {}, not a list", Self::EXPECTED)))
    }

    fn table<'de, D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom(format!("expected {}, not a table", Self::EXPECTED)))
    }
}

pub(super) struct FormVisitor<T>(pub PhantomData<T>);

impl<'de, T: Forms> de::Visitor<'de> for FormVisitor<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(T::EXPECTED)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<T, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<T, E> {
        T::number(number).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<T, E> {
        T::text(text).map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::list(SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
        T::table(MapAccessDeserializer::new(table))
    }
}

macro_rules! deserialize_by_form {
    ($($name:ty),*) => {
        $(impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                input.deserialize_any($crate::scene::values::FormVisitor(std::marker::PhantomData))
            }
        })*
    };
}
pub(super) use deserialize_by_form;

deserialize_by_form!(Range, VectorRange, Count, Color, Paint, Background);

/// The choice called `name`, in any letter case.
pub(super) fn choice<T: de::DeserializeOwned>(name: &str) -> Result<T, String> {
    let input = de::value::StringDeserializer::<de::value::Error>::new(name.to_lowercase());
    T::deserialize(input).map_err(|error| error.to_string())
}

fn exactly<'de, const N: usize, D: Deserializer<'de>>(list: D) -> Result<[f64; N], D::Error> {
    let wrong = |found: Vec<f64>| format!("expected {N} numbers, not {}", found.len());
    Vec::deserialize(list)?.try_into().map_err(wrong).map_err(de::Error::custom)
}

/// A number drawn uniformly at birth: `2` or `[1, 3]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Range {
    /// The least value.
    pub min: f64,
    /// The greatest value.
    pub max: f64,
}

impl Range {
    pub(crate) fn mean(self) -> f64 {
        (self.min + self.max) / 2.0
    }
}

impl serde::Serialize for Range {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        if self.min == self.max {
            self.min.serialize(output)
        } else {
            [self.min, self.max].serialize(output)
        }
    }
}

impl From<f64> for Range {
    fn from(value: f64) -> Self {
        Self { min: value, max: value }
    }
}

impl From<[f64; 2]> for Range {
    fn from([min, max]: [f64; 2]) -> Self {
        Self { min, max }
    }
}

impl Forms for Range {
    const EXPECTED: &str = "a number or [min, max]";

    fn number(value: f64) -> Result<Self, String> {
        Ok(value.into())
    }

    fn list<'de, D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        exactly(list).map(Self::from)
    }
}

/// A vector drawn uniformly at birth: `[x, y, z]` or `{ min = [..], max = [..] }`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct VectorRange {
    /// The least value of each component.
    pub min: Vec3,
    /// The greatest value of each component.
    pub max: Vec3,
}

impl From<Vec3> for VectorRange {
    fn from(value: Vec3) -> Self {
        Self { min: value, max: value }
    }
}

impl Forms for VectorRange {
    const EXPECTED: &str = "[x, y, z] or { min = [..], max = [..] }";

    fn list<'de, D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        Ok(glam::DVec3::from(exactly(list)?).as_vec3().into())
    }

    fn table<'de, D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Ends {
            min: Vec3,
            max: Vec3,
        }
        Ends::deserialize(table).map(|Ends { min, max }| Self { min, max })
    }
}

/// A whole number, which may be written `1e6`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count(pub u64);

impl Forms for Count {
    const EXPECTED: &str = "a whole number, 0 or more";

    fn number(value: f64) -> Result<Self, String> {
        if value >= 0.0 && value.fract() == 0.0 {
            Ok(Self(value as u64))
        } else {
            Err(format!("expected {}, not {value}", Self::EXPECTED))
        }
    }
}

/// A colour in linear light, with its opacity in `w`. A file gives any CSS colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color(pub Vec4);

impl Color {
    pub(crate) const WHITE: Self = Self(Vec4::ONE);

    /// From sRGB components between 0 and 1.
    pub fn from_srgb([red, green, blue, alpha]: [f32; 4]) -> Self {
        let linear = |value: f32| match value.clamp(0.0, 1.0) {
            value if value <= 0.04045 => value / 12.92,
            value => libm::powf((value + 0.055) / 1.055, 2.4),
        };
        Self(Vec4::new(linear(red), linear(green), linear(blue), alpha.clamp(0.0, 1.0)))
    }
}

impl Forms for Color {
    const EXPECTED: &str = "a CSS colour such as \"gold\" or \"#ff8000\"";

    fn text(text: &str) -> Result<Self, String> {
        let color = csscolorparser::parse(text).ok().map(|color| color.to_array());
        let color = color.filter(|parts| parts.iter().all(|part| part.is_finite()));
        color.map(Self::from_srgb).ok_or(format!("`{text}` is not {}", Self::EXPECTED))
    }
}

/// Where a particle's colour comes from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Paint {
    /// Each particle draws one of these.
    Palette(Vec<Color>),
    /// `"random"`: any hue.
    AnyHue,
    /// `"inherit"`: the parent's colour.
    Inherit,
}

impl Default for Paint {
    fn default() -> Self {
        Self::Palette(vec![Color::WHITE])
    }
}

impl std::str::FromStr for Paint {
    type Err = super::SceneError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::text(text).map_err(super::SceneError::new)
    }
}

impl Forms for Paint {
    const EXPECTED: &str = "a colour, a list of colours, \"random\" or \"inherit\"";

    fn text(text: &str) -> Result<Self, String> {
        match text.to_lowercase().as_str() {
            "random" => Ok(Self::AnyHue),
            "inherit" => Ok(Self::Inherit),
            _ => Color::text(text).map(|color| Self::Palette(vec![color])),
        }
    }

    fn list<'de, D: Deserializer<'de>>(list: D) -> Result<Self, D::Error> {
        Vec::deserialize(list).map(Self::Palette)
    }
}

/// What lies behind the particles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// One colour, which may be `"transparent"`.
    Plain(Color),
    /// `"night"`: a night sky with stars.
    Night,
    /// `{ image = "FILE" }`: the scene's [`photo`](super::Render::photo), or black if it has none.
    Photo,
}

impl Forms for Background {
    const EXPECTED: &str = "a colour, \"transparent\", \"night\" or { image = \"FILE\" }";

    /// The file is taken from the tree when the scene is loaded, so that a background stays `Copy`.
    fn table<'de, D: Deserializer<'de>>(table: D) -> Result<Self, D::Error> {
        de::IgnoredAny::deserialize(table).map(|_| Self::Photo)
    }

    fn text(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("night") {
            Ok(Self::Night)
        } else {
            Color::text(text).map(Self::Plain)
        }
    }
}

/// Values joined by straight lines: `[[at, value], ..]`, or `[value, ..]` spread evenly from 0
/// to 1. Two keys at one place make a hard step.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve<T>(pub Vec<(f64, T)>);

impl<T> Default for Curve<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Curve<T> {
    /// The keys on either side of `at` and the share of the second, or `None` without keys.
    /// On a hard step `after` chooses the side.
    pub(crate) fn around(&self, at: f64, after: bool) -> Option<(&T, &T, f32)> {
        let next = self.0.partition_point(|(key, _)| *key < at || (after && *key == at));
        let (from, first) = self.0.get(next.saturating_sub(1))?;
        let (to, second) = self.0.get(next).or(self.0.last())?;
        let share = if to > from { (at - from) / (to - from) } else { 0.0 };
        Some((first, second, share as f32))
    }
}

impl Curve<Vec3> {
    /// The point that a path has reached at `time`.
    pub(crate) fn at(&self, time: f64) -> Option<Vec3> {
        self.around(time, true).map(|(from, to, share)| *from + (*to - *from) * share)
    }
}

impl<'de, T: de::DeserializeOwned> Deserialize<'de> for Curve<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let keys = Vec::<toml::Value>::deserialize(input)?;
        let last = keys.len().saturating_sub(1).max(1) as f64;
        let read = |(index, key): (usize, toml::Value)| match key.as_array().map(Vec::len) {
            Some(2) => key.try_into(),
            _ => key.try_into().map(|value| (index as f64 / last, value)),
        };
        let keys: Result<Vec<(f64, T)>, toml::de::Error> =
            keys.into_iter().enumerate().map(read).collect();
        keys.map(Self).map_err(|error| de::Error::custom(error.message()))
    }
}
