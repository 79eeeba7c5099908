//! The page's input events, as egui's.

use egui::{Event, Modifiers, PointerButton, Pos2, TouchPhase};
use serde::Deserialize;

/// Places are in CSS pixels from the corner of the canvas.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PageEvent {
    Modifiers {
        alt: bool,
        shift: bool,
        command: bool,
    },
    Move {
        at: [f32; 2],
    },
    Button {
        at: [f32; 2],
        button: u8,
        pressed: bool,
    },
    Leave,
    /// `pressed` is absent while it moves.
    Touch {
        at: [f32; 2],
        finger: u64,
        pressed: Option<bool>,
    },
    Wheel {
        by: [f32; 2],
    },
    Key {
        name: String,
        pressed: bool,
    },
    Text {
        text: String,
    },
    Paste {
        text: String,
    },
    Focus {
        focused: bool,
    },
}

impl PageEvent {
    /// As egui has it, with its interface at this `zoom`. It keeps `modifiers` up to date.
    pub fn translate(self, modifiers: &mut Modifiers, zoom: f32) -> Option<Event> {
        let place = |at: [f32; 2]| Pos2::from(at) / zoom;
        Some(match self {
            Self::Modifiers { alt, shift, command } => {
                let now = Modifiers { alt, shift, ctrl: command, command, mac_cmd: false };
                (std::mem::replace(modifiers, now) != now)
                    .then_some(Event::ModifiersChanged(now))?
            }
            Self::Move { at } => Event::PointerMoved(place(at)),
            Self::Button { at, button, pressed } => {
                let buttons =
                    [PointerButton::Primary, PointerButton::Middle, PointerButton::Secondary];
                let button = *buttons.get(usize::from(button))?;
                Event::PointerButton { pos: place(at), button, pressed, modifiers: *modifiers }
            }
            Self::Leave => Event::PointerGone,
            Self::Touch { at, finger, pressed } => Event::Touch {
                device_id: egui::TouchDeviceId(0),
                id: finger.into(),
                phase: pressed.map_or(TouchPhase::Move, |down| {
                    if down { TouchPhase::Start } else { TouchPhase::End }
                }),
                pos: place(at),
                force: None,
            },
            Self::Wheel { by } => Event::MouseWheel {
                unit: egui::MouseWheelUnit::Point,
                delta: -place(by).to_vec2(),
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Unknown,
                modifiers: *modifiers,
            },
            Self::Key { name, pressed } => {
                let key = egui::Key::from_name(&name)?;
                Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers: *modifiers,
                }
            }
            Self::Text { text } => Event::Text(text),
            Self::Paste { text } => Event::Paste(text),
            Self::Focus { focused } => Event::WindowFocused(focused),
        })
    }
}
