//! The JSON Schema of scene files, for editors.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};

use super::*;

/// Gives a schema to the values that can be written in several forms.
macro_rules! forms {
    ($($name:ident: |$generator:pat_param| $schema:tt,)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema($generator: &mut SchemaGenerator) -> Schema {
                json_schema!($schema)
            }
        }
    )*};
}

/// Stands for the two fields that an emitter's `rate` is read into.
pub(super) struct Rate;

forms! {
    Rate: |of| {"anyOf": [{"type": "number"}, of.subschema_for::<Curve<f32>>()]},
    Count: |_| {"type": "number", "minimum": 0, "multipleOf": 1},
    Color: |_| {"type": "string", "format": "color"},
    Background: |of| {"anyOf": [{"type": "string", "examples": ["night", "transparent", "#000000"]}, of.subschema_for::<Photo>()]},
    Range: |of| {"anyOf": [{"type": "number"}, of.subschema_for::<[f64; 2]>()]},
    Paint: |of| {"anyOf": [of.subschema_for::<Color>(), {"enum": ["random", "inherit"]}, of.subschema_for::<Vec<Color>>()]},
    Sprite: |of| {"anyOf": [of.subschema_for::<SpriteShape>(), of.subschema_for::<Texture>(), of.subschema_for::<MeshFile>()]},
    Pattern: |of| {"anyOf": [{"enum": ["sphere", "ring", "heart", "fan"]}, of.subschema_for::<Vec<[f32; 2]>>()]},
    VectorRange: |of| {"anyOf": [
        of.subschema_for::<[f32; 3]>(),
        {"type": "object", "required": ["min", "max"], "additionalProperties": false,
         "properties": {"min": of.subschema_for::<[f32; 3]>(), "max": of.subschema_for::<[f32; 3]>()}},
    ]},
}

/// What a curve can hold.
trait Keyed {
    fn schema(generator: &mut SchemaGenerator) -> Schema;
}

impl Keyed for f32 {
    fn schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "number"})
    }
}

impl Keyed for Color {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        Self::json_schema(generator)
    }
}

impl Keyed for glam::Vec3 {
    fn schema(generator: &mut SchemaGenerator) -> Schema {
        <[f32; 3]>::json_schema(generator)
    }
}

impl<T: Keyed> JsonSchema for Curve<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Curve".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let value = T::schema(generator);
        let key = json_schema!({"type": "array", "items": [{"type": "number"}, value], "minItems": 2, "maxItems": 2});
        json_schema!({"type": "array", "format": "curve", "items": {"anyOf": [value, key]}})
    }
}

/// The JSON Schema of scene files, as text. Effects hold `$parameters`, so it leaves their values open.
pub fn schema() -> String {
    let said = |description: &str| json_schema!({"description": description});
    let cue = json_schema!({"type": "object", "properties": {
        "effect": {"type": "string", "examples": EFFECTS.iter().map(|effect| effect.name).collect::<Vec<&str>>()},
        "description": said("In place of `effect`: what it is in words, such as '3\" Red Peony w/ Gold Tail'."),
        "name": said("With a description: the name of the product."),
        "category": said("With a description: what it is if that does not say, such as \"Cakes\"."),
        "prefire": said("With a description: the lift time of its first shot or, under 0.5 s, a delay."),
        "duration": said("With a description: how long a cake fires, or the stars of one shot burn."),
        "shots": said("With a description: how many tubes it has."),
        "spin": said("With a description: degrees about its own axis, before the tilt."),
        "time": said("When it is launched, in seconds or as \"1:02.5\"; a list fires several."),
        "burst_time": said("In place of `time`: when it bursts, or starts if it is a ground effect."),
        "position": said("Where it is launched from: a vector, a name from [positions], or a list of them."),
        "tilt": said("Degrees from upright, towards +x."),
        "pan": said("Degrees about y, after the tilt."),
        "repeat": said("How many shots there are."),
        "interval": said("Seconds from one shot to the next."),
        "seed": said("Another roll of the same shot."),
        "armed": said("Makes it ready to fire while running, and does not fire it."),
        "color": said("A colour or a list of colours."),
        "caliber": said("Millimetres, or a size such as \"6in\"."),
        "height": said("The height of the burst."),
        "diameter": said("The width of the burst."),
        "lift_time": said("Seconds from launch to burst."),
    }});
    let show = json_schema!({
        "include": said("Files whose effects, parts and words this scene can use."),
        "effect": {"type": "object", "additionalProperties": {"type": "object"}},
        "part": {"type": "object", "additionalProperties": {"type": "object"}},
        "words": {"type": "object", "additionalProperties": {"type": ["string", "object"]}},
        "positions": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "number"}}},
        "defaults": cue,
        "cue": {"type": "array", "items": cue},
    });
    let mut schema = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Scene>();
    if let Some(keys) = schema.get_mut("properties").and_then(|keys| keys.as_object_mut()) {
        keys.extend(show.as_object().cloned().unwrap_or_default());
    }
    format!("{:#}", schema.as_value())
}
