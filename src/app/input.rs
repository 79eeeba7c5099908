//! What the pointer and the keys do.

use egui::{Key, PointerButton, Sense, Ui};
use glam::{Vec2, Vec3};
use miette::Result;

use super::App;
use super::action::Action;
use crate::Input;
use crate::scene::{self, Device};

/// The keys that do something once, as the help panel lists them.
pub const SHORTCUTS: [(Key, Action, &str); 13] = [
    (Key::Space, Action::Pause, "pause or play"),
    (Key::Period, Action::Step, "one step"),
    (Key::OpenBracket, Action::Speed(0.5), "slower"),
    (Key::CloseBracket, Action::Speed(2.0), "faster"),
    (Key::R, Action::Seek(0.0), "restart"),
    (Key::C, Action::ResetCamera, "the scene's own camera"),
    (Key::B, Action::NextBackend, "GPU, CPU or both"),
    (Key::M, Action::HeatMap, "overdraw heat map"),
    (Key::O, Action::Overlay, "hide or show the panels"),
    (Key::P, Action::Screenshot, "screenshot"),
    (Key::F, Action::FullScreen, "full screen"),
    (Key::H, Action::Help, "this help"),
    (Key::Escape, Action::Quit, "quit"),
];

/// How near a well the pointer grabs it, in half heights of the picture.
const GRAB_RADIUS: f32 = 0.06;

/// What the pointer and the keys are doing, between frames.
#[derive(Default)]
pub struct InputState {
    /// Whether a field or a list had the keys in the last frame. Escape has closed it by this one.
    pub typing: bool,
    /// This frame's input for the scene, and where the pointer was at the last step.
    current: Input,
    earlier: Option<Vec3>,
    /// The logarithm of the pointer's depth over that of the camera's target.
    depth: f32,
    /// The well that is being dragged, and its depth.
    held: Option<(usize, f32)>,
}

impl InputState {
    /// The input for a step that ends `share` of the way through the frame.
    pub fn at(&mut self, share: f32) -> Input {
        let between = self.current.pointer.map(|now| self.earlier.unwrap_or(now).lerp(now, share));
        if share == 1.0 {
            self.earlier = self.current.pointer;
        }
        Input { pointer: between, ..self.current }
    }
}

impl App {
    pub(super) fn listen_to_keys(&mut self, ui: &Ui) {
        let typing = self.input.typing;
        ui.input(|input| {
            // Ctrl may be up again by the time of a slow frame, so each press has its own modifiers.
            for event in input.events.iter().filter(|_| !typing) {
                let egui::Event::Key { key, pressed: true, modifiers, .. } = event else {
                    continue;
                };
                self.actions.extend(match (modifiers.command, key) {
                    (false, _) => SHORTCUTS.iter().find(|it| it.0 == *key).map(|it| it.1.clone()),
                    (true, Key::Z) if !modifiers.shift => Some(Action::Undo),
                    (true, Key::Z | Key::Y) => Some(Action::Redo),
                    (true, _) => None,
                });
            }
            let down =
                |keys: &[Key]| f32::from(!typing && keys.iter().any(|key| input.key_down(*key)));
            self.input.current.keys = Vec3::new(
                down(&[Key::ArrowRight, Key::D]) - down(&[Key::ArrowLeft, Key::A]),
                down(&[Key::ArrowUp, Key::W]) - down(&[Key::ArrowDown, Key::S]),
                down(&[Key::E]) - down(&[Key::Q]),
            );
        });
    }

    pub(super) fn listen_to_pointer(&mut self, ui: &mut Ui) -> Result<()> {
        let (area, before) = (ui.max_rect(), self.orbit);
        // Without the focus, the arrow keys are not taken for moving between widgets.
        let response = ui.allocate_rect(area, Sense::CLICK | Sense::DRAG);
        let upright = |offset: egui::Vec2| Vec2::new(offset.x, -offset.y) * 2.0 / area.height();
        let place = |point: egui::Pos2| upright(point - area.center());
        let (seen, world_from_model) = (self.viewpoint(), self.world_from_model());
        let in_scene = |place: Vec2, depth: f32| {
            world_from_model.inverse().transform_point3(seen.unproject(place, depth))
        };

        let controls = self.playback.plan.scene().control.iter();
        let pointed: Vec<scene::Action> = controls
            .filter(|control| control.input == Device::Pointer)
            .map(|control| control.action)
            .collect();
        let (scroll, pinch) =
            ui.input(|input| (input.smooth_scroll_delta.y / 500.0, input.zoom_delta().ln()));
        if response.hovered() && pointed.iter().any(|action| *action != scene::Action::Flick) {
            self.input.depth = (self.input.depth + scroll).clamp(-3.0, 3.0);
            self.orbit.zoom(pinch);
        } else if response.hovered() {
            self.orbit.zoom(scroll + pinch);
        }
        // A finger cannot hover, so in a scene that takes the pointer it drives and does not orbit.
        let drives = !pointed.is_empty() && ui.input(|input| input.any_touches());
        let hover = response.hover_pos().filter(|_| drives || !response.dragged());
        self.input.current.pointer =
            hover.map(|point| in_scene(place(point), seen.distance() * self.input.depth.exp()));

        if let Some(start) =
            ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started())
        {
            let grabbed = |(index, well): (usize, Vec3)| {
                let depth =
                    (world_from_model.transform_point3(well) - seen.position).dot(seen.axes().2);
                let gap = world_from_model
                    .transform_point3(well)
                    .distance(seen.unproject(place(start), depth));
                (gap < GRAB_RADIUS * seen.half_height(depth)).then_some((index, depth))
            };
            self.input.held = self.playback.wells().into_iter().find_map(grabbed);
        }
        let (at, moved) = (
            response.interact_pointer_pos().map(place).unwrap_or_default(),
            upright(response.drag_delta()),
        );
        let plain =
            response.dragged_by(PointerButton::Primary) && !ui.input(|it| it.modifiers.shift);
        match self.input.held {
            _ if response.clicked() => {
                self.actions.push(Action::Launch(in_scene(at, seen.distance()).with_y(0.0)))
            }
            _ if let Some(fingers) = ui.input(|input| input.multi_touch()) => {
                self.orbit.pan(upright(fingers.translation_delta), &seen)
            }
            _ if drives || !response.dragged() => {}
            Some((index, depth)) if plain => {
                self.document.move_well(
                    index,
                    self.playback.plan.elapsed(self.clock.time),
                    in_scene(at, depth),
                );
                self.apply_force(index)?;
            }
            // Before a photograph, a plain drag slides the show over it.
            _ if plain == self.has_a_photo() => self.orbit.pan(moved, &seen),
            _ => self.orbit.turn(moved),
        }
        if self.orbit != before {
            self.tune_camera();
        }
        Ok(())
    }
}
