//! The panels of controls, the timeline, the help and messages.

use std::collections::BTreeSet;

use egui::{Align2, ComboBox, Context, RichText, Slider, Ui};

use super::action::Action;
use super::input::SHORTCUTS;
use super::overlay::{BAD, Counted, GOLD, GOOD, Timings, card};
use super::playback::Backends;
use super::tuning::{Place, number};
use super::{App, cue_list};
use crate::Lens;
use crate::scene::{EFFECTS, SCENES};

/// The points that the timeline's buttons and clock take, with the margins of the bottom panels.
const TIMELINE_BUTTONS: f32 = 294.0;

/// The cards that a phone shows one at a time.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tab {
    Timings,
    Controls,
    Cues,
}

const GESTURES: [(&str, &str); 8] = [
    ("Ctrl Z, Ctrl Y", "undo or redo tuning"),
    ("two fingers", "pan and zoom"),
    ("click", "launch the chosen shell"),
    ("drag", "orbit, move a well, or slide the show over a photograph"),
    ("right drag", "pan, or orbit before a photograph"),
    ("wheel", "zoom, or the depth of a pointer that drives the scene"),
    ("pointer", "drive or flick, in scenes that take it"),
    ("arrows, WASD, Q, E", "drive scenes that take keys"),
];

/// A line of a grid with a slider for `value`. Returns its response.
fn slider(ui: &mut Ui, name: &str, slider: Slider) -> egui::Response {
    ui.label(name);
    let response = ui.add(slider.clamping(egui::SliderClamping::Edits).max_decimals(3));
    ui.end_row();
    response
}

impl App {
    fn timings(&mut self, context: &Context) {
        let (playback, mut hidden) = (&self.playback, self.hidden.clone());
        let (simulation, statistics) = (&playback.simulation, &playback.counter.latest);
        let timings = Timings {
            gpu: &self.gpu,
            simulations: &[Counted {
                plan: simulation.plan(),
                timers: simulation.timers(),
                statistics,
            }],
            history: &self.history,
            budget: self.budget,
            unfolded: false,
        };
        timings.show(context, Some(&mut hidden));
        hidden
            .symmetric_difference(&self.hidden)
            .for_each(|kind| playback.renderer.show_kind(kind, !hidden.contains(kind)));
        self.hidden = hidden;
    }

    fn cues(&mut self, ui: &mut Ui) {
        let start = self.document.scene.start_time;
        let clicked = self.cue_list.show(ui, self.clock.time + start);
        self.actions.extend(clicked.map(|time| Action::Seek((time - start).max(0.0))));
    }

    fn all_cards(&mut self, context: &Context) {
        self.timings(context);
        card(context, "controls", Align2::RIGHT_TOP, |ui| self.controls(ui));
        // The cue list takes the right of the bottom edge, if there is room for both.
        let width = context.content_rect().width();
        let inspecting = self.inspector.selected().is_some();
        if self.cue_list.is_empty() || inspecting || width < 2.0 * cue_list::WIDTH + 60.0 {
            card(context, "timeline", Align2::CENTER_BOTTOM, |ui| self.timeline(ui, width * 0.5));
        } else {
            let bar = width - cue_list::WIDTH - TIMELINE_BUTTONS;
            card(context, "timeline", Align2::LEFT_BOTTOM, |ui| self.timeline(ui, bar));
            card(context, "cues", Align2::RIGHT_BOTTOM, |ui| self.cues(ui));
        }
    }

    fn one_card(&mut self, context: &Context) {
        match self.tab {
            Some(Tab::Timings) => self.timings(context),
            Some(Tab::Controls) => {
                card(context, "controls", Align2::RIGHT_TOP, |ui| self.controls(ui))
            }
            Some(Tab::Cues) => card(context, "cues", Align2::RIGHT_TOP, |ui| self.cues(ui)),
            None => {}
        }
        card(context, "timeline", Align2::CENTER_BOTTOM, |ui| {
            ui.spacing_mut().interact_size.y = 26.0;
            ui.horizontal(|ui| {
                let cues = (!self.cue_list.is_empty()).then_some((Tab::Cues, "cues"));
                for (tab, name) in
                    [(Tab::Controls, "scene and controls"), (Tab::Timings, "timings")]
                        .into_iter()
                        .chain(cues)
                {
                    if ui.add(egui::Button::new(name).selected(self.tab == Some(tab))).clicked() {
                        self.tab = (self.tab != Some(tab)).then_some(tab);
                    }
                }
            });
            self.timeline(ui, context.content_rect().width() - TIMELINE_BUTTONS + 40.0);
        });
    }

    /// A `compact` screen shows one card at a time.
    pub(super) fn panels(&mut self, context: &Context, compact: bool) {
        match (self.overlay, compact) {
            (true, true) => self.one_card(context),
            (true, false) => self.all_cards(context),
            (false, _) => {}
        }
        if self.help {
            card(context, "help", Align2::CENTER_CENTER, help);
        }
        let width = context.content_rect().width();
        let wrapped = |ui: &mut Ui, text: RichText, most: f32| {
            ui.set_max_width(most.max(200.0));
            ui.add(egui::Label::new(text).wrap());
        };
        if let Some(error) = &self.error {
            let text = RichText::new(error).monospace().color(BAD);
            card(context, "error", Align2::CENTER_CENTER, |ui| wrapped(ui, text, width - 48.0));
        }
        if let Some((notice, _)) =
            self.notice.as_ref().filter(|(_, when)| when.elapsed().as_secs() < 4)
        {
            card(context, "notice", Align2::CENTER_TOP, |ui| {
                wrapped(ui, notice.into(), width - 680.0)
            });
        }
    }

    fn button(&mut self, ui: &mut Ui, text: &str, action: Action) {
        self.actions.extend(ui.button(text).clicked().then_some(action));
    }

    fn controls(&mut self, ui: &mut Ui) {
        ui.set_max_width(if self.inspector.selected().is_some() { 310.0 } else { 220.0 });
        egui::Grid::new("choices").show(ui, |ui| {
            self.choices(ui);
            self.picture_controls(ui);
            self.lens_control(ui);
            self.actions
                .extend(self.inspector.chooser(ui, &self.document.scene).map(Action::Select));
        });
        ui.horizontal(|ui| {
            let mut options = self.options;
            ui.checkbox(&mut options.sort, "sort");
            ui.checkbox(&mut options.heat_map, "overdraw");
            self.actions.extend((options != self.options).then_some(Action::Draw(options)));
        });
        match (&self.playback.difference, self.playback.backends) {
            (Some(difference), _) => {
                drop(ui.colored_label(BAD, format!("They differ at {difference}")))
            }
            (None, Backends::Both) if self.playback.compared.is_some() => {
                drop(ui.colored_label(GOOD, "CPU and GPU agree in every bit"))
            }
            _ => {}
        }
        ui.horizontal(|ui| {
            ui.add_enabled_ui(!self.document.tuned.is_empty(), |ui| {
                self.button(ui, "Save", Action::Save)
            });
            self.button(ui, "Copy profile command", Action::CopyCommand);
            self.button(ui, "Help", Action::Help);
        });
        let [undoes, redoes] = self.undo.offers();
        if undoes || redoes || self.inspector.selected().is_some() {
            ui.horizontal(|ui| {
                ui.add_enabled_ui(undoes, |ui| self.button(ui, "Undo", Action::Undo));
                ui.add_enabled_ui(redoes, |ui| self.button(ui, "Redo", Action::Redo));
            });
        }
        let edit = self.inspector.show(ui, &self.document);
        self.actions.extend(edit.map(|(place, table)| Action::Tune(place, table)));
    }

    fn choices(&mut self, ui: &mut Ui) {
        ui.label("scene");
        ComboBox::from_id_salt("scene")
            .selected_text(self.document.name())
            .width(150.0)
            .height(400.0)
            .show_ui(ui, |ui| {
                let own = self.own_source.clone();
                for source in own.into_iter().chain(SCENES.iter().map(|scene| scene.name.into())) {
                    if ui
                        .selectable_label(source == self.document.source, source.to_string_lossy())
                        .clicked()
                    {
                        self.actions.push(Action::Open(source));
                    }
                }
            });
        ui.end_row();
        ui.label("shell");
        ComboBox::from_id_salt("shell")
            .selected_text(self.shell.as_deref().unwrap_or("none"))
            .width(150.0)
            .height(400.0)
            .show_ui(ui, |ui| {
                let names: BTreeSet<&str> = EFFECTS
                    .iter()
                    .map(|effect| effect.name)
                    .chain(self.document.scene.effects())
                    .collect();
                for name in names {
                    if ui.selectable_label(self.shell.as_deref() == Some(name), name).clicked() {
                        self.actions.push(Action::Choose(name.into()));
                    }
                }
            });
        ui.end_row();
        ui.label("run on");
        ui.horizontal(|ui| {
            for (backends, name) in
                [(Backends::Gpu, "GPU"), (Backends::Cpu, "CPU"), (Backends::Both, "both")]
            {
                self.actions.extend(
                    ui.selectable_label(self.playback.backends == backends, name)
                        .clicked()
                        .then_some(Action::RunOn(backends)),
                );
            }
        });
        ui.end_row();
    }

    fn picture_controls(&mut self, ui: &mut Ui) {
        let mut density = self.density();
        let (mut finish, scene, tuned) =
            (self.finish(), &mut self.document.scene, &mut self.document.tuned);
        let response =
            slider(ui, "density", Slider::new(&mut density, 0.001..=1000.0).logarithmic(true));
        if response.changed() {
            self.settings.density = Some(density);
        }
        self.actions.extend(
            (response.drag_stopped() || (response.changed() && !response.dragged()))
                .then_some(Action::Replan),
        );
        if slider(ui, "scale", Slider::new(&mut scene.model.scale, 0.1..=10.0).logarithmic(true))
            .changed()
        {
            tuned.insert(Place::Table("model").key("scale"), Some(number(scene.model.scale)));
        }
        for (name, value, most, kept) in [
            ("exposure", &mut finish.exposure, 8.0, &mut scene.render.exposure),
            ("bloom", &mut finish.bloom, 2.0, &mut scene.render.bloom),
        ] {
            if slider(ui, name, Slider::new(value, 0.0..=most)).changed() {
                *kept = Some(*value);
                tuned.insert(Place::Table("render").key(name), Some(number(*value)));
            }
        }
    }

    /// A photograph's lens must be matched for the show to sit in it.
    fn lens_control(&mut self, ui: &mut Ui) {
        let by_fov = self.document.scene.camera.as_ref().is_none_or(|it| it.focal_length.is_none());
        if let (Lens::Perspective { slope }, true) =
            (self.viewpoint().lens, by_fov && self.has_a_photo())
        {
            let mut fov = 2.0 * slope.atan().to_degrees();
            if slider(ui, "fov", Slider::new(&mut fov, 5.0..=120.0)).changed() {
                self.orbit.fov = Some(fov.clamp(1.0, 170.0));
                self.tune_camera();
            }
        }
    }
}

fn help(ui: &mut Ui) {
    egui::Grid::new("help").show(ui, |ui| {
        for (how, what) in
            GESTURES.into_iter().chain(SHORTCUTS.map(|(key, _, what)| (key.symbol_or_name(), what)))
        {
            ui.colored_label(GOLD, how);
            ui.label(what);
            ui.end_row();
        }
    });
}
