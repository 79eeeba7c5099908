//! Tuned values, and how they go into the text of a scene with all else left as it was written.

use std::collections::BTreeMap;
use std::fmt;

use glam::Vec3;
use miette::{IntoDiagnostic, Result, miette};
use toml::{Table, Value};
use toml_edit::{DocumentMut, Item, TableLike};

/// A table of a scene's file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Table(&'static str),
    Kind(String),
    /// One of the list with this name.
    Item(&'static str, usize),
}

impl Place {
    /// What the file whose top level is `root` has there.
    pub fn within<'a>(&self, root: &'a Table) -> Option<&'a Table> {
        match self {
            Self::Table(name) => root.get(*name),
            Self::Kind(name) => root.get("particle")?.get(name),
            Self::Item(list, index) => root.get(*list)?.get(index),
        }?
        .as_table()
    }

    fn within_document<'a>(&self, document: &'a mut DocumentMut) -> Option<&'a mut dyn TableLike> {
        match self {
            Self::Table(name) => document.entry(name).or_insert(toml_edit::table()),
            Self::Kind(name) => document.get_mut("particle")?.get_mut(name)?,
            Self::Item(list, index) => document.get_mut(list)?.get_mut(index)?,
        }
        .as_table_like_mut()
    }

    pub fn key(self, name: &str) -> Key {
        Key { place: self, name: name.into() }
    }
}

/// Where a tuned value goes in the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub place: Place,
    pub name: String,
}

impl Key {
    pub fn is_of_the_camera(&self) -> bool {
        self.place == Place::Table("camera")
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Place::Table(table) => write!(out, "{table}.{}", self.name),
            Place::Kind(kind) => write!(out, "particle.{kind}.{}", self.name),
            Place::Item(list, index) => write!(out, "{list} {}: {}", index + 1, self.name),
        }
    }
}

/// For each key its value, or `None` if it is taken out.
pub type Tuned = BTreeMap<Key, Option<Value>>;

/// `value` with the fewest digits that read back the same.
pub fn number(value: f32) -> Value {
    value.to_string().parse().unwrap_or(f64::from(value)).into()
}

pub fn vector(value: Vec3) -> Value {
    value.to_array().map(number).to_vec().into()
}

pub fn path(keys: impl Iterator<Item = (f64, Vec3)>) -> Value {
    Value::Array(keys.map(|(time, point)| vec![time.into(), vector(point)].into()).collect())
}

/// `value` as a number, whether it was written with a point or not.
pub fn as_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|whole| whole as f64))
}

/// `tuned` on one line, if it has anything.
pub fn describe(tuned: &Tuned) -> Option<String> {
    let describe = |(key, value): (&Key, &Option<Value>)| match value {
        Some(value) => format!("{key} = {value}"),
        None => format!("{key} taken out"),
    };
    (!tuned.is_empty()).then(|| tuned.iter().map(describe).collect::<Vec<String>>().join("; "))
}

/// Where each of `keys` of the `old` text is in the `new`, or `None` if it has been edited. An item of
/// a list is found by its contents, since others may have been added or removed.
pub fn find_again<'a>(
    old: &str,
    new: &str,
    keys: impl Iterator<Item = &'a Key>,
) -> Vec<Option<Key>> {
    let [old, new] = [old, new].map(|text| text.parse::<Table>().unwrap_or_default());
    let find = |key: &Key| match key.place {
        Place::Item(list, index) => {
            let [old, new] = [&old, &new].map(|root| root.get(list).and_then(Value::as_array));
            let (old, item) = (old?, old?.get(index)?);
            let equals_before = old[..index].iter().filter(|other| *other == item).count();
            let mut equals = new?.iter().enumerate().filter(|(_, other)| *other == item);
            equals.nth(equals_before).map(|(index, _)| Place::Item(list, index).key(&key.name))
        }
        Place::Kind(_) if key.place.within(&new).is_none() => None,
        _ => {
            let [old, new] = [&old, &new].map(|root| key.place.within(root)?.get(&key.name));
            (old == new).then(|| key.clone())
        }
    };
    keys.map(find).collect()
}

/// `text` with the `tuned` values in place of the old ones, and every comment where it was.
pub fn with_values<'a>(
    text: &str,
    tuned: impl IntoIterator<Item = (&'a Key, &'a Option<Value>)>,
) -> Result<String> {
    let mut document: DocumentMut = text.parse().into_diagnostic()?;
    for (key, value) in tuned {
        let table = key.place.within_document(&mut document);
        set_entry(
            table.ok_or(miette!("the file has changed since it was loaded"))?,
            &key.name,
            value.as_ref(),
        );
    }
    // toml_edit ends the lines that it writes with a line feed alone.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") {
        edited.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        edited
    })
}

fn set_entry(table: &mut dyn TableLike, name: &str, value: Option<&Value>) {
    match (table.get_mut(name), value) {
        (_, None) => drop(table.remove(name)),
        (Some(Item::Value(old)), Some(new)) => set_value(old, new),
        (Some(Item::Table(old)), Some(Value::Table(new))) => set_table(old, new),
        (Some(Item::ArrayOfTables(old)), Some(Value::Array(new))) if !new.is_empty() => {
            (new.len()..old.len()).rev().for_each(|index| _ = old.remove(index));
            (old.len()..new.len()).for_each(|_| old.push(toml_edit::Table::new()));
            old.iter_mut()
                .zip(new.iter().filter_map(Value::as_table))
                .for_each(|(old, new)| set_table(old, new));
        }
        (_, Some(new)) => drop(table.insert(name, Item::Value(fresh(new)))),
    }
}

fn set_table(old: &mut dyn TableLike, new: &Table) {
    let names: Vec<String> =
        old.iter().map(|(name, _)| name.into()).chain(new.keys().cloned()).collect();
    names.iter().for_each(|name| set_entry(old, name, new.get(name)));
}

/// Replaces only the parts of `old` that differ from `new`.
fn set_value(old: &mut toml_edit::Value, new: &Value) {
    let written = old.as_float().or(old.as_integer().map(|whole| whole as f64));
    match (&mut *old, new) {
        (toml_edit::Value::Array(old), Value::Array(new)) => {
            let multiline = old.iter().last().map(|last| last.decor().prefix().cloned());
            (new.len()..old.len()).rev().for_each(|index| drop(old.remove(index)));
            old.iter_mut().zip(new).for_each(|(old, new)| set_value(old, new));
            for added in &new[old.len()..] {
                let lead = multiline
                    .clone()
                    .flatten()
                    .and_then(|it| Some(it.as_str()?.rsplit_once('\n')?.1.to_owned()));
                match lead {
                    Some(indent) => {
                        old.push_formatted(fresh(added).decorated(format!("\n{indent}"), ""))
                    }
                    None => old.push(fresh(added)),
                }
            }
        }
        (toml_edit::Value::InlineTable(old), Value::Table(new)) => set_table(old, new),
        _ if written.is_some() && written == as_number(new) => {}
        (toml_edit::Value::String(text), Value::String(new)) if text.value() == new => {}
        _ => {
            let decor = old.decor().clone();
            *old = fresh(new);
            *old.decor_mut() = decor;
        }
    }
}

fn fresh(value: &Value) -> toml_edit::Value {
    value.to_string().parse().unwrap_or_else(|_| "".into())
}

#[test]
fn saving_keeps_comments_and_order() {
    let text = "# A test.
        [particle.a] # first
        size = [1, 2] # wide
        drag = 1
        color = 'red'
        [[particle.a.spawn]] # tail
        rate = 5 # few
        particle = 'a'
        [[force]] # down
        type = 'gravity'
        acceleration = [0, -1, 0] # weak\n";
    let kind = |name: &str, value: Option<&str>| {
        (Place::Kind("a".into()).key(name), value.map(|it| it.parse().unwrap()))
    };
    let values: Tuned = [
        (Place::Item("force", 0).key("acceleration"), Some(vector(Vec3::new(0.0, -2.5, 0.0)))),
        (Place::Table("render").key("bloom"), Some(number(0.1))),
        kind("size", Some("[1, 3]")),
        kind("drag", None),
        kind("color", Some("'red'")),
        kind("spawn", Some("[{ particle = 'a', rate = 7 }]")),
    ]
    .into();
    let changes = [("-1,", "-2.5,"), ("2]", "3]"), ("        drag = 1\n", ""), ("= 5", "= 7")];
    let expected = changes.iter().fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(with_values(text, &values).unwrap(), expected + "\n[render]\nbloom = 0.1\n");
}
