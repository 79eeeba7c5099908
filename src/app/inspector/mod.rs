//! The editor of one kind, emitter, force or collider. It is built from the scene's JSON Schema, so a
//! new key needs no code here.

mod editors;
mod forms;
mod graph;

use egui::{ComboBox, Ui};
use toml::{Table, Value};

use super::Document;
use super::overlay::BAD;
use super::tuning::{Place, Tuned};
use crate::Scene;

/// The points under it that the timeline needs.
const FOOT: f32 = 96.0;

#[derive(Debug, Default)]
pub struct Inspector {
    selected: Option<Place>,
    /// The document's text and tuning that `draft` was taken from.
    taken_from: Option<(std::sync::Arc<str>, Tuned)>,
    /// The table as the user has it. It can be wrong on the way from one valid scene to another.
    draft: Option<Table>,
    /// Why the draft is not playing.
    pub error: Option<String>,
}

/// All that can be selected in `scene`, with its name.
fn places(scene: &Scene) -> Vec<(Place, String)> {
    let item = |list: &'static str, index: usize, name: &str| {
        (Place::Item(list, index), format!("{list} {} {name}", index + 1))
    };
    // A variant's name is the first word of its `Debug`.
    let word = |text: String| {
        text.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default().to_lowercase()
    };
    let kinds =
        scene.particle.keys().map(|name| (Place::Kind(name.clone()), format!("particle {name}")));
    let emitters = scene
        .emitter
        .iter()
        .enumerate()
        .map(|(index, it)| item("emitter", index, it.name.as_ref().unwrap_or(&it.particle)));
    let forces = scene.force.iter().enumerate().map(|(index, it)| {
        item("force", index, &it.name().map_or_else(|| word(format!("{it:?}")), String::from))
    });
    let colliders = scene.collider.iter().enumerate().map(|(index, it)| {
        item("collider", index, &it.name.clone().unwrap_or_else(|| word(format!("{:?}", it.solid))))
    });
    kinds.chain(emitters).chain(forces).chain(colliders).collect()
}

impl Inspector {
    pub fn selected(&self) -> Option<&Place> {
        self.selected.as_ref()
    }

    pub fn select(&mut self, place: Option<Place>) {
        *self = Self { selected: place, ..Self::default() };
    }

    /// A line of a grid with the list of what can be selected. It returns a new choice.
    pub fn chooser(&self, ui: &mut Ui, scene: &Scene) -> Option<Option<Place>> {
        let mut chosen = self.selected.clone();
        let shown = self
            .selected
            .as_ref()
            .and_then(|it| places(scene).into_iter().find(|(place, _)| place == it));
        ui.label("tune");
        let list = ComboBox::from_id_salt("tune")
            .selected_text(shown.as_ref().map_or("nothing", |(_, name)| name));
        list.width(150.0).height(400.0).show_ui(ui, |ui| {
            ui.selectable_value(&mut chosen, None, "nothing");
            places(scene).into_iter().for_each(|(place, name)| {
                drop(ui.selectable_value(&mut chosen, Some(place), name))
            });
        });
        ui.end_row();
        // What was selected may have gone with its scene.
        let chosen = chosen.filter(|it| shown.is_some() || Some(it) != self.selected.as_ref());
        (chosen != self.selected).then_some(chosen)
    }

    /// Shows what is selected, and returns its table if the user has changed that.
    pub fn show(&mut self, ui: &mut Ui, document: &Document) -> Option<(Place, Table)> {
        let place = self.selected.clone()?;
        let state = Some((document.text.clone(), document.tuned.clone()));
        if self.taken_from != state {
            (self.taken_from, self.draft, self.error) =
                (state, place.within(&document.tree()).cloned(), None);
        }
        let schema = forms::definition(match place {
            Place::Item("emitter", _) => "Emitter",
            Place::Item("force", _) => "Force",
            Place::Item(..) => "Collider",
            _ => "Kind",
        });
        let mut value = Value::Table(self.draft.clone()?);
        ui.separator();
        let height = (ui.ctx().content_rect().bottom() - ui.cursor().top() - FOOT).max(60.0);
        let area =
            egui::ScrollArea::vertical().id_salt(format!("{place:?}")).auto_shrink([false, true]);
        area.max_height(height).min_scrolled_height(height).show(ui, |ui| {
            let form = ui.horizontal(|ui| editors::line(ui, schema, &mut value)).inner;
            editors::parts(ui, form, &mut value);
        });
        self.error.iter().for_each(|error| drop(ui.colored_label(BAD, error)));
        let edited = value.as_table().filter(|table| Some(*table) != self.draft.as_ref())?;
        Some((place, self.draft.insert(edited.clone()).clone()))
    }
}
