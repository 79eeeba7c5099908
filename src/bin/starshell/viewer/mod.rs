//! The window: a workbench for building a show and for finding where its frames go.

mod clock;
mod document;
mod frame;
mod hands;
mod orbit;
mod panels;
mod screen;
mod show;
mod workbench;

use std::time::Duration;

use miette::Result;
use serde_json::json;
use winit::application::ApplicationHandler;
use winit::event::{StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::args::{Common, View};
use crate::output::print;
use document::Document;
use screen::Screen;
use workbench::Workbench;

/// The density at which the bare command starts on a software driver.
const SOFTWARE_DENSITY: f64 = 0.04;

/// There is no display, or no driver that can draw on it.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("no window can be opened: {0}")]
pub struct NoWindow(String);

impl NoWindow {
    fn because(cause: impl ToString) -> Self {
        Self(cause.to_string())
    }
}

struct Viewer<'a> {
    view: &'a View,
    common: &'a Common,
    /// Whether the command was given no arguments.
    bare: bool,
    /// Until there is a window to put it in.
    document: Option<Document>,
    workbench: Option<Workbench>,
    outcome: Result<()>,
}

pub fn run(view: &View, common: &Common, bare: bool) -> Result<()> {
    let document = Some(Document::open(&view.scene)?);
    let events = EventLoop::new().map_err(|_| NoWindow::because("there is no display"))?;
    let mut viewer = Viewer { view, common, bare, document, workbench: None, outcome: Ok(()) };
    let ran = events.run_app(&mut viewer);
    viewer.outcome?;
    ran.map_err(|error| miette::miette!("the display failed: {error}"))
}

impl Viewer<'_> {
    fn open(&self, events: &ActiveEventLoop, document: Document) -> Result<Workbench> {
        let screen = Screen::open(events, self.view.size, self.common.adapter.as_deref())?;
        let thinned = self.bare && screen.gpu.is_software() && self.common.density.is_none();
        let density = self.common.density.or(thinned.then_some(SOFTWARE_DENSITY));
        let mut workbench =
            Workbench::new(screen, document, self.view, Common { density, ..self.common.clone() })?;
        if thinned {
            workbench.announce(format!(
                "This is a software driver, so the show starts at --density {SOFTWARE_DENSITY}."
            ));
        }
        Ok(workbench)
    }

    fn fail(&mut self, events: &ActiveEventLoop, error: miette::Report) {
        (self.outcome, self.workbench) = (Err(error), None);
        events.exit();
    }
}

impl ApplicationHandler for Viewer<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match self.document.take().map(|document| self.open(events, document)) {
            Some(Ok(workbench)) => self.workbench.insert(workbench).screen.window.request_redraw(),
            Some(Err(error)) => self.fail(events, error),
            None => {}
        }
    }

    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        if let (StartCause::ResumeTimeReached { .. }, Some(workbench)) = (cause, &self.workbench) {
            workbench.screen.window.request_redraw();
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(workbench) = self.workbench.as_mut().filter(|workbench| !workbench.done) else {
            return;
        };
        let _ = workbench.egui.on_window_event(&workbench.screen.window, &event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => workbench.done = true,
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => {
                workbench.budget = workbench.screen.budget()
            }
            WindowEvent::RedrawRequested => match workbench.frame() {
                Ok(true) => {
                    events.set_control_flow(ControlFlow::Wait);
                    workbench.screen.window.request_redraw();
                    let paused = if workbench.clock.paused { " (paused)" } else { "" };
                    workbench
                        .screen
                        .set_title(format!("{}{paused} - Starshell", workbench.document.name()));
                }
                Ok(false) => {
                    events.set_control_flow(ControlFlow::wait_duration(Duration::from_millis(50)))
                }
                Err(error) => return self.fail(events, error),
            },
            _ => {}
        }
        if workbench.done {
            events.exit();
        }
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The clipboard and the surface must go before the display does.
        if let Some(workbench) = self.workbench.take().filter(|_| self.common.json) {
            self.outcome = report(&workbench);
        }
    }
}

/// Prints how things stood when the window closed.
fn report(Workbench { screen, show, clock, history, error, .. }: &Workbench) -> Result<()> {
    let counts = show.counts()?;
    print(json!({
        "adapter": screen.gpu.name(),
        "size": screen.size(),
        "time": clock.time,
        "paused": clock.paused,
        "live": counts.live,
        "born": counts.born,
        "dropped": counts.dropped,
        "error": error,
        "backend": format!("{:?}", show.backends).to_lowercase(),
        "first_difference": show.difference,
        "frame_ms": history.summary(|frame| Some(frame.wall)),
        "encode_ms": history.summary(|frame| Some(frame.encode)),
        "gpu_ms": history.summary(crate::stats::FrameTimes::gpu),
        "passes": history.passes().into_iter().collect::<std::collections::BTreeMap<&str, _>>(),
    }))
}
