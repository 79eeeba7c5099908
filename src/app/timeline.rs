//! The timeline: its buttons, its bar with the bursts and the music, and its clock.

use egui::{DragValue, Sense, Ui};

use super::App;
use super::action::Action;
use super::overlay::GOLD;

impl App {
    /// With a bar that is `width` points long.
    pub(super) fn timeline(&mut self, ui: &mut Ui, width: f32) {
        ui.horizontal(|ui| {
            self.actions.extend(ui.button("▮◀").clicked().then_some(Action::Seek(0.0)));
            let play = ui.button(if self.clock.paused { "▶" } else { "▮▮" });
            self.actions.extend(play.clicked().then_some(Action::Pause));
            self.actions.extend(ui.button("▶▮").clicked().then_some(Action::Step));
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
                if self.cue_list.bursts_in(plan.elapsed(start)..plan.elapsed(start + each)) {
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
