//! The inspector, driven through the app's own input.

use std::time::Instant;

use starshell::app::egui::{self, Event, Modifiers, PointerButton, Pos2, pos2};
use starshell::app::{App, Document, Settings};
use starshell::scene::Assets;
use starshell::*;

use crate::support::*;

const TEXT: &str = "# Sparks.
[particle.spark] # the only kind
lifetime = 30
drag = 0 # none yet

[[emitter]]
particle = 'spark'
rate = 100 # steady
speed = 1
";

struct Session {
    gpu: Gpu,
    app: App,
    target: wgpu::TextureView,
    /// The label and the centre of each widget in the last frame.
    widgets: Vec<(String, Pos2)>,
}

impl Session {
    fn new() -> Self {
        let (gpu, format) =
            (Gpu::new(&gpu().device, &gpu().queue), wgpu::TextureFormat::Rgba8Unorm);
        let document =
            Document::open("s.toml".as_ref(), Assets::memory().with("s.toml", TEXT)).unwrap();
        let app = App::new(&gpu, format, document, Settings::default(), 1.0).unwrap();
        app.context().enable_accesskit();
        let mut session = Self {
            target: gpu.texture("target", [900, 640].into(), format),
            gpu,
            app,
            widgets: Vec::new(),
        };
        (0..12).for_each(|_| session.send([Event::PointerGone]));
        session
    }

    /// Gives each event a frame, and then two more for the panels to settle.
    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        for events in events.into_iter().map(|event| vec![event]).chain([vec![], vec![]]) {
            let screen_rect = Some(egui::Rect::from_min_max(Pos2::ZERO, pos2(900.0, 640.0)));
            let input = egui::RawInput { events, screen_rect, ..Default::default() };
            let output =
                self.app.frame(Instant::now(), self.target.texture(), input, || ()).unwrap();
            let Some(tree) = output.and_then(|output| output.accesskit_update) else { continue };
            let widget = |(_, node): &(_, egui::accesskit::Node)| {
                let area = node.bounds()?;
                Some((
                    node.label().or(node.value())?.into(),
                    pos2((area.x0 + area.x1) as f32 / 2.0, (area.y0 + area.y1) as f32 / 2.0),
                ))
            };
            self.widgets = tree.nodes.iter().filter_map(widget).collect();
        }
        self.gpu.wait().unwrap();
    }

    #[track_caller]
    fn place_of(&self, label: &str) -> Pos2 {
        self.widgets
            .iter()
            .find(|(other, _)| other == label)
            .unwrap_or_else(|| panic!("no {label} among {:?}", self.widgets))
            .1
    }

    #[track_caller]
    fn drag(&mut self, label: &str, way: f32) {
        let (from, moves) = (self.place_of(label), if way == 0.0 { 0 } else { 4_u8 });
        let along = |share: f32| from + egui::vec2(way * share, 0.0);
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        let moved = (1..=moves).map(|step| Event::PointerMoved(along(f32::from(step) / 4.0)));
        self.send(
            [Event::PointerMoved(from), button(from, true)]
                .into_iter()
                .chain(moved)
                .chain([button(along(1.0), false)]),
        );
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.drag(label, 0.0);
    }

    fn text(&self) -> String {
        self.app.document().tuned_text().unwrap()
    }

    fn born(&self) -> u64 {
        self.app.read_counts().wait(&self.gpu).unwrap().born
    }
}

#[test]
fn dragging_builds_no_shader_restarts_nothing_and_can_be_undone() {
    let mut session = Session::new();
    session.click("▮▮");
    session.click("nothing");
    session.click("particle spark");
    let (shaders, born) = (session.gpu.shaders_built(), session.born());
    session.drag("0.00", 40.0);
    let drag = session.app.plan().scene().particle["spark"].drag;
    assert!(drag > 0.0);
    let with_drag = TEXT.replace("drag = 0", &format!("drag = {drag}"));
    assert_eq!(session.text(), with_drag);

    session.click("particle spark");
    session.click("emitter 1 spark");
    session.drag("100", 60.0);
    assert!(session.app.plan().scene().emitter[0].rate > 120.0);
    assert_eq!((session.gpu.shaders_built(), session.born()), (shaders, born));

    let both = session.text();
    for (button, text) in
        [("Undo", &*with_drag), ("Undo", TEXT), ("Redo", &with_drag), ("Redo", &both)]
    {
        session.click(button);
        assert_eq!(session.text(), text);
    }
}

#[test]
fn a_wrong_value_is_explained_and_the_scene_plays_on() {
    let mut session = Session::new();
    session.click("nothing");
    session.click("particle spark");
    session.drag("0.00", -40.0);
    assert!(session.widgets.iter().any(|(label, _)| label.starts_with("`drag` must be from 0")));
    assert_eq!(session.text(), TEXT);
}
