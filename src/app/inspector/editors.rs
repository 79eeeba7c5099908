//! An editor for a value of any form. Each changes the value only when the user does.

use egui::{ComboBox, DragValue, Ui};
use serde_json::Value as Json;
use toml::{Table, Value};

use super::forms::{Form, forms_of, initial, keys_of, required, tag_of};
use super::graph::{Keys, color_of, graph, rounded};
use crate::app::tuning::as_number;

const NAME_WIDTH: f32 = 108.0;

fn number(ui: &mut Ui, value: &mut Value, whole: bool) {
    let before = as_number(value).unwrap_or(0.0);
    let mut number = before;
    let speed = (before.abs() / 100.0).max(if whole {
        0.1
    } else if before == 0.0 {
        0.01
    } else {
        0.001
    });
    let response = ui.add(
        DragValue::new(&mut number)
            .speed(speed)
            .max_decimals(if whole { 0 } else { 6 })
            .update_while_editing(false),
    );
    if number != before && number.is_finite() {
        let number = if response.dragged() { rounded(number) } else { number };
        *value = if whole || number.fract() == 0.0 && number.abs() < 1e15 {
            (number.round() as i64).into()
        } else {
            number.into()
        };
    }
}

fn color(ui: &mut Ui, value: &mut Value) {
    let before = color_of(value).unwrap_or([255; 4]);
    let mut color = before;
    if ui.color_edit_button_srgba_unmultiplied(&mut color).changed() && color != before {
        let [red, green, blue, alpha] = color;
        *value = csscolorparser::Color::from_rgba8(red, green, blue, alpha)
            .to_css_hex()
            .to_string()
            .into();
    }
}

/// A file's name is taken once it is whole, and not at each letter.
fn text(ui: &mut Ui, value: &mut Value) {
    let id = ui.next_auto_id().with("typed");
    let mut typed: String = ui
        .data(|data| data.get_temp(id))
        .unwrap_or_else(|| value.as_str().unwrap_or_default().into());
    let response = ui.add(egui::TextEdit::singleline(&mut typed).desired_width(120.0));
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, typed));
    } else if response.lost_focus() {
        ui.data_mut(|data| data.remove::<String>(id));
        *value = typed.into();
    }
}

/// The part of an editor that fits on one line: the choice of form, and a value that has no parts.
pub fn line(ui: &mut Ui, schema: &'static Json, value: &mut Value) -> Option<Form> {
    let forms = forms_of(schema);
    let current = forms.iter().copied().find(|form| form.fits(value));
    match current {
        Some(Form::Whole | Form::Number) => number(ui, value, current == Some(Form::Whole)),
        Some(Form::Vector(_)) => {
            value.as_array_mut().into_iter().flatten().for_each(|part| number(ui, part, false))
        }
        Some(Form::Color) => color(ui, value),
        Some(Form::Text) => text(ui, value),
        Some(Form::Truth) if let Value::Boolean(on) = value => drop(ui.checkbox(on, "")),
        _ => {}
    }
    if forms.len() > 1 {
        let named = matches!(current, Some(Form::Choice(_) | Form::Table(_)));
        let shown = current.filter(|_| named).map_or("", Form::name);
        ComboBox::from_id_salt("form").selected_text(shown).width(0.0).height(400.0).show_ui(
            ui,
            |ui| {
                for form in forms {
                    if ui.selectable_label(Some(form) == current, form.name()).clicked()
                        && Some(form) != current
                    {
                        *value = form.initial(Some(value));
                    }
                }
            },
        );
    }
    current
}

/// The rest of it, which goes under that line.
pub fn parts(ui: &mut Ui, form: Option<Form>, value: &mut Value) {
    match (form.filter(|form| form.fits(value)), value) {
        (Some(Form::Table(schema)), Value::Table(entries)) => table(ui, schema, entries),
        (Some(Form::List(item)), Value::Array(items)) => list(ui, item, items),
        (Some(Form::Curve(schema)), Value::Array(items)) => curve(ui, schema, items),
        _ => {}
    }
}

/// One key or item, with its parts under it. It says whether it is to be taken out.
fn entry(
    ui: &mut Ui,
    name: &str,
    schema: &'static Json,
    value: &mut Value,
    optional: bool,
) -> bool {
    let row = ui.horizontal(|ui| {
        let removed = ui
            .add_visible(optional, egui::Button::new("×").frame(false))
            .on_hover_text("Take out")
            .clicked();
        let start = ui.cursor().left();
        let label = ui.label(name);
        if let Some(meaning) = schema["description"].as_str() {
            label.on_hover_text(meaning);
        }
        ui.add_space((NAME_WIDTH - (ui.cursor().left() - start)).max(0.0));
        (removed, line(ui, schema, value))
    });
    let (removed, form) = row.inner;
    if matches!(form, Some(Form::Table(_) | Form::List(_) | Form::Curve(_))) {
        ui.indent("parts", |ui| parts(ui, form, value));
    }
    removed
}

fn table(ui: &mut Ui, schema: &'static Json, entries: &mut Table) {
    let keys = || keys_of(schema).filter(|(name, _)| *name != "type" || tag_of(schema).is_none());
    for (name, own) in keys() {
        let optional = required(schema).all(|it| it != name);
        if entries
            .get_mut(name)
            .is_some_and(|value| ui.push_id(name, |ui| entry(ui, name, own, value, optional)).inner)
        {
            entries.remove(name);
        }
    }
    let absent: Vec<(&str, &Json)> =
        keys().filter(|(name, _)| !entries.contains_key(*name)).collect();
    if !absent.is_empty() {
        ComboBox::from_id_salt("add").selected_text("add a key").height(400.0).show_ui(ui, |ui| {
            for (name, own) in absent {
                let choice = ui.selectable_label(false, name);
                if choice.on_hover_text(own["description"].as_str().unwrap_or(name)).clicked() {
                    entries.insert(name.into(), initial(own));
                }
            }
        });
    }
}

fn list(ui: &mut Ui, schema: &'static Json, items: &mut Vec<Value>) {
    let mut number = 0;
    items.retain_mut(|item| {
        number += 1;
        !ui.push_id(number, |ui| entry(ui, &number.to_string(), schema, item, true)).inner
    });
    if ui.small_button("add").clicked() {
        items.push(items.last().cloned().unwrap_or_else(|| initial(schema)));
    }
}

fn curve(ui: &mut Ui, schema: &'static Json, items: &mut Vec<Value>) {
    let last = items.len().saturating_sub(1).max(1) as f64;
    let key = |(index, item): (usize, &Value)| match item.as_array().map(Vec::as_slice) {
        Some([at, value]) => (as_number(at).unwrap_or(0.0), value.clone()),
        _ => (index as f64 / last, item.clone()),
    };
    let before: Keys = items.iter().enumerate().map(key).collect();
    let (mut keys, mut row) = (before.clone(), 0);
    graph(ui, &mut keys);
    keys.retain_mut(|(at, value)| {
        row += 1;
        let shown = |ui: &mut Ui| {
            let (removed, mut place) =
                (ui.add(egui::Button::new("×").frame(false)).clicked(), Value::from(*at));
            ui.weak("at");
            number(ui, &mut place, false);
            *at = as_number(&place).unwrap_or(*at);
            line(ui, schema, value);
            !removed
        };
        ui.push_id(row, |ui| ui.horizontal(shown).inner).inner
    });
    if ui.small_button("add").clicked() {
        // In the middle of the widest gap.
        let gap = |after: &usize| (keys[*after].0 - keys[after - 1].0).to_bits();
        match (1..keys.len()).max_by_key(gap) {
            Some(after) => keys.insert(
                after,
                (rounded(keys[after].0.midpoint(keys[after - 1].0)), keys[after - 1].1.clone()),
            ),
            None => {
                keys.push(keys.first().map_or((0.0, initial(schema)), |(at, value)| {
                    (at.floor() + 1.0, value.clone())
                }))
            }
        }
    }
    if keys != before {
        // Values that were spread evenly stay written so, for as long as they are.
        let even = keys.iter().map(|key| key.0).eq(before.iter().map(|key| key.0));
        let is_bare = |index: usize| even && items[index].as_array().is_none_or(|it| it.len() != 2);
        let written = |(index, (at, value)): (usize, (f64, Value))| {
            if is_bare(index) { value } else { vec![at.into(), value].into() }
        };
        *items = keys.into_iter().enumerate().map(written).collect();
    }
}
