//! The forms that the scene's JSON Schema allows a value, and what each starts as.

use std::sync::LazyLock;

use serde_json::Value as Json;
use toml::{Table, Value};

static SCHEMA: LazyLock<Json> =
    LazyLock::new(|| crate::scene::schema().parse().unwrap_or_default());

/// The schema of the type called `name`.
pub fn definition(name: &str) -> &'static Json {
    &SCHEMA["definitions"][name]
}

/// One way to write a value.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Choice(&'static str),
    Truth,
    Whole,
    Number,
    Color,
    Text,
    /// With this many numbers.
    Vector(usize),
    /// With the schema of its items or of its values.
    List(&'static Json),
    Curve(&'static Json),
    Table(&'static Json),
}

pub fn forms_of(schema: &'static Json) -> Vec<Form> {
    if let Some(target) = schema["$ref"].as_str() {
        return forms_of(definition(target.rsplit('/').next().unwrap_or_default()));
    }
    if let Some(all) = ["allOf", "anyOf", "oneOf"].iter().find_map(|key| schema[key].as_array()) {
        return all.iter().flat_map(forms_of).collect();
    }
    let choices = schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]);
    let choices: Vec<Form> = choices.filter_map(Json::as_str).map(Form::Choice).collect();
    let form =
        match (schema["type"].as_str().or(schema["type"][0].as_str()), schema["format"].as_str()) {
            _ if !choices.is_empty() => return choices,
            (_, Some("color")) => Form::Color,
            (_, Some("curve")) => Form::Curve(&schema["items"]["anyOf"][0]),
            (Some("boolean"), _) => Form::Truth,
            (Some("integer"), _) => Form::Whole,
            (Some("number"), _) if schema["multipleOf"] == 1 => Form::Whole,
            (Some("number"), _) => Form::Number,
            (Some("string"), _) => Form::Text,
            (Some("array"), _) => schema["maxItems"]
                .as_u64()
                .map_or(Form::List(&schema["items"]), |count| Form::Vector(count as usize)),
            (Some("object"), _) => Form::Table(schema),
            _ => return Vec::new(),
        };
    vec![form]
}

/// The keys of a table's `schema`, with theirs.
pub fn keys_of(schema: &'static Json) -> impl Iterator<Item = (&'static str, &'static Json)> {
    schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, schema)| (name.as_str(), schema))
}

pub fn required(schema: &'static Json) -> impl Iterator<Item = &'static str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str)
}

/// The `type` that tells a table from the other forms of its value, if it has one.
pub fn tag_of(schema: &'static Json) -> Option<&'static str> {
    schema["properties"]["type"]["const"].as_str()
}

/// What a key with this `schema` is given when it is added.
pub fn initial(schema: &'static Json) -> Value {
    let stated = [&schema["default"], &schema["examples"][0]]
        .into_iter()
        .find_map(|it| Value::try_from(it).ok());
    let stated = stated.filter(|value| value.as_array().is_none_or(|items| !items.is_empty()));
    stated.or(forms_of(schema).first().map(|form| form.initial(None))).unwrap_or("".into())
}

impl Form {
    pub fn name(self) -> &'static str {
        match self {
            Self::Choice(name) => name,
            Self::Truth => "switch",
            Self::Whole | Self::Number => "number",
            Self::Color => "colour",
            Self::Text => "text",
            Self::Vector(2) => "range",
            Self::Vector(_) => "vector",
            Self::List(_) => "list",
            Self::Curve(_) => "curve",
            Self::Table(schema) => tag_of(schema).or(required(schema).next()).unwrap_or("table"),
        }
    }

    pub fn fits(self, value: &Value) -> bool {
        match (self, value) {
            (Self::Choice(name), Value::String(text)) => text.eq_ignore_ascii_case(name),
            (Self::Color, Value::String(text)) => csscolorparser::parse(text).is_ok(),
            (Self::Vector(count), Value::Array(items)) => items.len() == count,
            (Self::Table(schema), Value::Table(table)) => match tag_of(schema) {
                Some(tag) => table.get("type").is_some_and(|it| Self::Choice(tag).fits(it)),
                None => required(schema).all(|name| table.contains_key(name)),
            },
            (Self::Whole | Self::Number, Value::Integer(_) | Value::Float(_))
            | (Self::List(_) | Self::Curve(_), Value::Array(_))
            | (Self::Truth, Value::Boolean(_))
            | (Self::Text, Value::String(_)) => true,
            _ => false,
        }
    }

    /// A value of this form, which keeps what it can of the `old` one.
    pub fn initial(self, old: Option<&Value>) -> Value {
        // The first thing within the old value that has one of these forms.
        fn found(forms: &[Form], old: &Value) -> Option<Value> {
            let inner = || {
                old.as_array()
                    .into_iter()
                    .flatten()
                    .rev()
                    .chain(old.get("min"))
                    .find_map(|it| found(forms, it))
            };
            forms.iter().any(|form| form.fits(old)).then(|| old.clone()).or_else(inner)
        }
        let kept = |forms: &[Self]| old.and_then(|old| found(forms, old));
        let part =
            |schema: &'static Json| kept(&forms_of(schema)).unwrap_or_else(|| initial(schema));
        match self {
            Self::Choice(name) => name.into(),
            Self::Truth => true.into(),
            Self::Whole | Self::Number => kept(&[self]).unwrap_or(1.into()),
            Self::Color => kept(&[self]).unwrap_or("white".into()),
            Self::Text => "".into(),
            Self::Vector(3) => kept(&[self]).unwrap_or(vec![0, 1, 0].into()),
            Self::Vector(count) => vec![Self::Number.initial(old); count].into(),
            Self::List(item) => vec![part(item)].into(),
            Self::Curve(value) => [0, 1].map(|at| vec![at.into(), part(value)]).to_vec().into(),
            Self::Table(schema) => {
                let entry = |(name, own): (&str, &'static Json)| {
                    let shared = old
                        .and_then(|old| old.get(name))
                        .filter(|it| forms_of(own).iter().any(|form| form.fits(it)));
                    let fresh = || {
                        required(schema).any(|it| it == name).then(|| {
                            if old.is_some_and(Value::is_table) { initial(own) } else { part(own) }
                        })
                    };
                    Some((name.to_owned(), shared.cloned().or_else(fresh)?))
                };
                keys_of(schema).filter_map(entry).collect::<Table>().into()
            }
        }
    }
}

#[test]
fn every_key_of_the_schema_has_an_editor_that_fits_its_first_value() {
    let mut waiting: Vec<(&str, &Json)> =
        ["Kind", "Emitter", "Force", "Collider"].map(|name| (name, definition(name))).into();
    let mut seen = 0;
    while let Some((name, schema)) = waiting.pop() {
        let forms = forms_of(schema);
        assert!(forms.iter().any(|form| form.fits(&initial(schema))), "{name}");
        for form in forms {
            assert!(form.fits(&form.initial(None)), "{name} as {}", form.name());
            match form {
                Form::Table(table) => waiting.extend(keys_of(table)),
                Form::List(item) | Form::Curve(item) => waiting.push((name, item)),
                _ => {}
            }
        }
        seen += 1;
    }
    assert!(seen > 200, "{seen}");
}
