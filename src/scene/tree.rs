//! TOML values that remember where they were written, across all the files of a scene.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::SceneError;
use super::error::unknown;

/// Keys whose values are named choices, which may be in any letter case.
const CHOICES: [&str; 14] = [
    "action",
    "align",
    "blend",
    "contact",
    "frame",
    "ground",
    "guides",
    "input",
    "mode",
    "on",
    "projection",
    "report",
    "tonemap",
    "type",
];
/// Keys whose values are files, which are found from the scene's own.
const PATHS: [&str; 9] =
    ["file", "font", "image", "mesh", "music", "shader", "sheet", "start_from", "texture"];
/// Keys whose tables are enums with a `type`.
const TAGGED: [&str; 2] = ["force", "shape"];

/// What the name of a built-in effect's file ends with.
pub(super) const BUILT_IN: &str = " (built in)";

pub(super) type Table = BTreeMap<String, Node>;

/// A value and its place in the offsets of [`Files`].
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub value: Value,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// A number, truth value or date, as TOML spells it.
    Literal(String),
    Text(String),
    List(Vec<Node>),
    Table(Table),
}

/// A cause, and its place in the offsets of [`Files`].
pub(super) struct Mistake(pub Range<usize>, pub String);

impl Node {
    /// `value` and all that it holds, as if written at `span`.
    pub fn from_value(value: toml::Value, span: &Range<usize>) -> Self {
        let node = |value: toml::Value| Self::from_value(value, span);
        let value = match value {
            toml::Value::Table(table) => {
                Value::Table(table.into_iter().map(|(key, value)| (key, node(value))).collect())
            }
            toml::Value::Array(items) => Value::List(items.into_iter().map(node).collect()),
            toml::Value::String(text) => Value::Text(text),
            literal => Value::Literal(literal.to_string()),
        };
        Self { value, span: span.clone() }
    }

    pub fn mistake<T>(&self, cause: impl Into<String>) -> Result<T, Mistake> {
        Err(Mistake(self.span.clone(), cause.into()))
    }

    /// Another value, written in the same place.
    pub fn with(&self, value: Value) -> Self {
        Self { value, span: self.span.clone() }
    }

    pub fn with_number(&self, number: f64) -> Self {
        self.with(Value::Literal(toml::Value::Float(number).to_string()))
    }

    pub fn table(&self) -> Result<&Table, Mistake> {
        match &self.value {
            Value::Table(table) => Ok(table),
            _ => self.mistake("expected a table"),
        }
    }

    /// The items of a list, or the value itself.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The entry or the item called `key`.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match &self.value {
            Value::Table(table) => table.get(key),
            Value::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        }
    }

    /// The deepest value that is written on the way down `path`.
    pub fn nearest(&self, path: &[String]) -> &Self {
        match path.split_first().and_then(|(key, rest)| Some((self.get(key)?, rest))) {
            Some((child, rest)) => child.nearest(rest),
            None => self,
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Mistake> {
        T::deserialize(ValueDeserializer::from(self.to_toml("")?)).map_err(|error| {
            Mistake(error.span().unwrap_or(self.span.clone()), reword(error.message()))
        })
    }

    /// The number that is the value of `key`, from `min` to `max`.
    pub fn number(&self, key: &str, min: f64, max: f64) -> Result<f64, Mistake> {
        match self.read()? {
            value if (min..=max).contains(&value) => Ok(value),
            value => self.mistake(format!("`{key}` must be from {min} to {max}, not {value}")),
        }
    }

    /// The value under `key`, in the form that serde reads without losing places.
    fn to_toml(&self, key: &str) -> Result<Spanned<DeValue<'_>>, Mistake> {
        let value = match &self.value {
            Value::Literal(text) => match DeValue::parse(text) {
                Ok(literal) => literal.into_inner(),
                Err(error) => return self.mistake(error.message()),
            },
            Value::Text(text) if CHOICES.contains(&key) => {
                DeValue::String(text.to_lowercase().into())
            }
            Value::Text(text) => DeValue::String(text.into()),
            Value::List(items) => {
                // serde would drop the surplus of a vector without a word.
                let numbers = items.iter().all(|item| matches!(item.value, Value::Literal(_)));
                let is_curve = key.contains("_over_") || key == "rate";
                if numbers && items.len() > 3 && !is_curve {
                    return self.mistake(format!("{} numbers are too many here", items.len()));
                }
                DeValue::Array(
                    items.iter().map(|item| item.to_toml(key)).collect::<Result<_, _>>()?,
                )
            }
            Value::Table(table) => {
                let tagged = TAGGED.contains(&key);
                let mut entries = DeTable::new();
                for (key, node) in table.iter().filter(|(key, _)| !tagged || *key != "type") {
                    // The keys under `particle` are the user's names, with no meaning of ours.
                    let named = matches!(node.value, Value::Table(_)) && key != "shape";
                    let value = node.to_toml(if named { "" } else { key })?;
                    // A rate with keys is read into a field of its own.
                    let keyed = key == "rate" && matches!(node.value, Value::List(_));
                    if (keyed || key.ends_with("_over_speed"))
                        && node.items().iter().any(|item| !matches!(item.value, Value::List(_)))
                    {
                        let along = if keyed { "time" } else { "speed" };
                        return node.mistake(format!("a list for `{key}` is of [{along}, value] keys, such as [[0, ..], [2, ..]]"));
                    }
                    let field = if keyed { "rate_curve" } else { key };
                    entries.insert(Spanned::new(node.span.clone(), field.into()), value);
                }
                if tagged {
                    let Some((tag, Some(name))) = table.get("type").map(|tag| (tag, tag.text()))
                    else {
                        return self.mistake(format!("this {key} needs a `type`"));
                    };
                    let inner = Spanned::new(self.span.clone(), DeValue::Table(entries));
                    entries = DeTable::new();
                    entries
                        .insert(Spanned::new(tag.span.clone(), name.to_lowercase().into()), inner);
                }
                DeValue::Table(entries)
            }
        };
        Ok(Spanned::new(self.span.clone(), value))
    }
}

/// serde's message in the words of a scene's author.
fn reword(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    for (theirs, ours) in [("unknown field", "key"), ("unknown variant", "choice")] {
        if message.starts_with(theirs) {
            return unknown(ours, quoted.next().unwrap_or_default(), quoted);
        }
    }
    if message == "invalid type: map, expected a sequence" {
        return "expected a list; the heading of each item has two brackets, as in [[emitter]]"
            .into();
    }
    let words =
        [("missing field", "missing key"), ("f32 values", "numbers"), ("a sequence", "a list")];
    let words = words.into_iter().chain([("f32", "a number"), ("f64", "a number")]);
    words.fold(message.to_owned(), |message, (theirs, ours)| message.replace(theirs, ours))
}

/// The texts that a scene was read from. They share one run of offsets, so a span names its file.
#[derive(Default)]
pub(super) struct Files(Vec<File>);

struct File {
    name: String,
    text: String,
    start: usize,
    /// Where each line ends.
    line_ends: Vec<usize>,
}

impl Files {
    /// Adds a text in any format, and returns the offset of its first byte. A mistake in a node
    /// whose span is within it is reported on its line.
    pub fn add(&mut self, name: String, text: &str) -> usize {
        let start = self.0.last().map_or(0, |file| file.start + file.text.len() + 1);
        let line_ends = text.match_indices('\n').map(|(offset, _)| start + offset).collect();
        self.0.push(File { name, text: text.into(), start, line_ends });
        start
    }

    /// Adds a value that has no text. A mistake in it is reported under `name`.
    pub fn add_value(&mut self, name: String, value: toml::Value) -> Node {
        let start = self.add(name, "");
        Node::from_value(value, &(start..start))
    }

    /// Parses one more file, whose paths are found from `folder`.
    pub fn parse(&mut self, name: &str, text: &str, folder: &Path) -> Result<Node, Mistake> {
        let start = self.add(name.into(), text);
        let root = DeTable::parse(text).map_err(|error| {
            let span = error.span().unwrap_or(0..0);
            Mistake(span.start + start..span.end + start, error.message().into())
        })?;
        Ok(adopt(Spanned::new(root.span(), DeValue::Table(root.into_inner())), "", start, folder))
    }

    fn holding(&self, span: &Range<usize>) -> Option<&File> {
        self.0[..self.0.partition_point(|file| file.start <= span.start)].last()
    }

    /// The line that `node` starts on, counted from 1.
    pub fn line(&self, node: &Node) -> usize {
        let before = |file: &File| file.line_ends.partition_point(|&end| end < node.span.start);
        1 + self.holding(&node.span).map_or(0, before)
    }

    /// Moves a mistake in a built-in effect to the `cue` whose values caused it.
    pub fn blame(&self, cue: &Node, Mistake(span, cause): Mistake) -> Mistake {
        match self.holding(&span).filter(|file| file.name.ends_with(BUILT_IN)) {
            Some(file) => {
                let used = &file.text[span.start - file.start..span.end - file.start];
                let used = used.lines().next().unwrap_or_default();
                Mistake(cue.span.clone(), format!("with this cue's values, {used} fails: {cause}"))
            }
            None => Mistake(span, cause),
        }
    }

    pub fn explain(&self, Mistake(span, cause): Mistake) -> SceneError {
        match self.holding(&span) {
            Some(file) if file.text.is_empty() => {
                SceneError::new(format!("{}: {cause}", file.name))
            }
            Some(file) => {
                let span = span.start - file.start..span.end - file.start;
                SceneError::at(cause, &file.name, &file.text, span)
            }
            None => SceneError::new(cause),
        }
    }
}

fn adopt(toml: Spanned<DeValue>, key: &str, start: usize, folder: &Path) -> Node {
    let span = toml.span().start + start..toml.span().end + start;
    let value = match toml.into_inner() {
        DeValue::Table(table) => {
            let entries = table.into_iter().map(|(key, value)| {
                let node = adopt(value, key.get_ref(), start, folder);
                (key.into_inner().into_owned(), node)
            });
            Value::Table(entries.collect())
        }
        DeValue::Array(items) => {
            Value::List(items.into_iter().map(|item| adopt(item, key, start, folder)).collect())
        }
        DeValue::String(path) if PATHS.contains(&key) && !path.starts_with('$') => {
            Value::Text(folder.join(&*path).to_string_lossy().into_owned())
        }
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Integer(whole) => Value::Literal(whole.to_string()),
        DeValue::Float(decimal) => Value::Literal(decimal.to_string()),
        DeValue::Boolean(truth) => Value::Literal(truth.to_string()),
        DeValue::Datetime(date) => Value::Literal(date.to_string()),
    };
    Node { value, span }
}
