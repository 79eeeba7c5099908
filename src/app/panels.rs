//! The panels of controls, the timeline, the help and messages.

use std::collections::BTreeSet;

use egui::{Align2, ComboBox, Context, DragValue, RichText, Sense, Slider, Ui};

use super::action::Action;
use super::input::SHORTCUTS;
use super::overlay::{BAD, Counted, GOLD, GOOD, Timings, card};
use super::playback::Backends;
use super::tuning::Key;
use super::{App, cue_list};
use crate::Lens;
use crate::scene::{EFFECTS, Force, SCENES};

/// The forces that get controls.
const MAX_FORCES: usize = 12;
/// The points that the timeline's buttons and clock take, with the margins of the bottom panels.
const TIMELINE_BUTTONS: f32 = 294.0;

const GESTURES: [(&str, &str); 6] = [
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
    pub(super) fn panels(&mut self, context: &Context) {
        if self.overlay {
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
            card(context, "controls", Align2::RIGHT_TOP, |ui| self.controls(ui));
            // The cue list takes the right of the bottom edge, if there is room for both.
            let width = context.content_rect().width();
            if self.cue_list.is_empty() || width < 2.0 * cue_list::WIDTH + 60.0 {
                card(context, "timeline", Align2::CENTER_BOTTOM, |ui| {
                    self.timeline(ui, width * 0.5)
                });
            } else {
                let bar = width - cue_list::WIDTH - TIMELINE_BUTTONS;
                card(context, "timeline", Align2::LEFT_BOTTOM, |ui| self.timeline(ui, bar));
                card(context, "cues", Align2::RIGHT_BOTTOM, |ui| {
                    self.actions.extend(self.cue_list.show(ui, self.clock.time).map(Action::Seek))
                });
            }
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
        ui.set_max_width(220.0);
        egui::Grid::new("choices").show(ui, |ui| {
            self.choices(ui);
            self.picture_controls(ui);
            self.lens_control(ui);
            (0..self.document.scene.force.len().min(MAX_FORCES))
                .for_each(|index| self.force_controls(ui, index));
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
            (None, Backends::Both) => {
                drop(ui.colored_label(GOOD, "✔ CPU and GPU agree in every bit"))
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
    }

    fn choices(&mut self, ui: &mut Ui) {
        ui.label("scene");
        ComboBox::from_id_salt("scene")
            .selected_text(self.document.name())
            .width(150.0)
            .height(400.0)
            .show_ui(ui, |ui| {
                let own = (!SCENES.iter().any(|scene| self.first_source == *scene.name))
                    .then(|| self.first_source.clone());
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
        let (mut finish, scene, tuned) =
            (self.finish(), &mut self.document.scene, &mut self.document.tuned);
        let mut density = self.settings.density.unwrap_or(1.0);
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
            tuned.insert(Key::SCALE, vec![scene.model.scale]);
        }
        for (name, key, value, most, kept) in [
            ("exposure", Key::EXPOSURE, &mut finish.exposure, 8.0, &mut scene.render.exposure),
            ("bloom", Key::BLOOM, &mut finish.bloom, 2.0, &mut scene.render.bloom),
        ] {
            if slider(ui, name, Slider::new(value, 0.0..=most)).changed() {
                *kept = Some(*value);
                tuned.insert(key, vec![*value]);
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

    fn force_controls(&mut self, ui: &mut Ui, index: usize) {
        let force = &mut self.document.scene.force[index];
        let (name, key, values): (&str, &'static str, &mut [f32]) = match force {
            Force::Gravity { acceleration, .. } => {
                ("gravity", "acceleration", acceleration.as_mut())
            }
            Force::Wind { velocity, .. } => ("wind", "velocity", velocity.as_mut()),
            Force::Well { strength, .. } => ("well", "strength", std::slice::from_mut(strength)),
            Force::Vortex { strength, .. } => {
                ("vortex", "strength", std::slice::from_mut(strength))
            }
            Force::Turbulence { strength, .. } => {
                ("turbulence", "strength", std::slice::from_mut(strength))
            }
            Force::RandomVelocity { amount, .. } => ("random velocity", "amount", amount.as_mut()),
            Force::RandomAcceleration { amount, .. } => {
                ("random acceleration", "amount", amount.as_mut())
            }
            Force::Custom(custom) => ("custom", "parameters", custom.parameters.as_mut()),
        };
        ui.label(format!("{} {name}", index + 1));
        let (least, before) = (if key == "amount" { 0.0 } else { -1e9 }, values.to_vec());
        let speed = before.iter().fold(1.0, |most: f32, value| most.max(value.abs())) / 100.0;
        ui.horizontal(|ui| {
            for value in values.iter_mut() {
                ui.add(
                    DragValue::new(value)
                        .speed(speed)
                        .range(least..=1e9)
                        .clamp_existing_to_range(false)
                        .max_decimals(2),
                );
            }
        });
        ui.end_row();
        if values != before {
            self.document.tuned.insert(Key::Force(index, key), values.to_vec());
            self.actions.push(Action::ApplyForce(index));
        }
    }

    /// With a bar that is `width` points long.
    fn timeline(&mut self, ui: &mut Ui, width: f32) {
        ui.horizontal(|ui| {
            self.button(ui, "⏮", Action::Seek(0.0));
            self.button(ui, if self.clock.paused { "▶" } else { "⏸" }, Action::Pause);
            self.button(ui, "⏭", Action::Step);
            ui.add(
                DragValue::new(&mut self.clock.speed)
                    .range(1.0 / 64.0..=4.0)
                    .speed(0.01)
                    .max_decimals(2)
                    .suffix("×"),
            );

            let (plan, time) = (&self.playback.plan, self.clock.time);
            let length = plan.duration().unwrap_or(((time / 60.0).floor() + 1.0) * 60.0);
            let size = egui::vec2(width.max(40.0), if self.music.is_some() { 44.0 } else { 16.0 });
            let (response, painter) = ui.allocate_painter(size, Sense::CLICK | Sense::DRAG);
            let whole = response.rect.shrink2(egui::vec2(5.0, 0.0));
            let (area, wave) = whole.split_top_bottom_at_y(whole.top() + 16.0);
            let x =
                |time: f64| area.lerp_inside(egui::vec2((time / length).min(1.0) as f32, 0.0)).x;
            let track = area.shrink2(egui::vec2(0.0, 6.0));
            painter.rect_filled(track, 2.0, ui.visuals().widgets.inactive.bg_fill);
            painter.rect_filled(
                track.with_max_x(x(plan.time_of(self.playback.steps()).max(0.0))),
                2.0,
                ui.visuals().selection.bg_fill,
            );
            let each = length / f64::from(area.width());
            for point in 0..area.width() as u16 {
                let (across, start) =
                    (area.left().round() + f32::from(point), f64::from(point) * each);
                if self.cue_list.bursts_in(start..start + each) {
                    painter.vline(across, area.top()..=area.top() + 4.0, (1.0, GOLD));
                }
                if let Some(music) = &self.music {
                    let half =
                        (2.0 * music.level(start..start + each)).min(1.0) * wave.height() / 2.0;
                    let color = if start < time {
                        ui.visuals().text_color()
                    } else {
                        ui.visuals().weak_text_color()
                    };
                    painter.vline(
                        across,
                        wave.center().y - half..=wave.center().y + half,
                        (1.0, color),
                    );
                }
            }
            painter.circle_filled(egui::pos2(x(time), area.center().y), 5.0, egui::Color32::WHITE);
            if let Some(point) = response.interact_pointer_pos() {
                self.actions.push(Action::Seek(
                    f64::from(((point.x - area.left()) / area.width()).clamp(0.0, 0.999)) * length,
                ));
            }
            ui.monospace(if self.playback.is_seeking(time) {
                " seeking".into()
            } else {
                format!("{:2}:{:05.2}", (time / 60.0).floor(), (time % 60.0).min(59.99))
            });
        });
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
