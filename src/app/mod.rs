//! The viewer without its window: a scene that plays, its panels, its timings and its camera.
//!
//! A host, such as the `starshell` command or a web page, owns the surface and the event loop. For
//! each frame it gives [`App::frame`] a texture and egui's input, and then carries out the app's
//! [`Request`]s. Nothing here opens a window, writes a file or starts a process.
//!
//! [`Overlay`] puts its timings into any wgpu program. [`Profiler`] and [`TimedPictures`] give
//! them off screen; those two block, so they are not for a browser. [`Bench`] measures an adapter
//! without blocking.

mod action;
mod bench;
mod camera;
mod clock;
mod cue_list;
mod document;
mod frame;
mod identity;
mod input;
mod inspector;
mod orbit;
mod overlay;
mod panels;
mod playback;
mod profiler;
mod settings;
mod statistics;
mod timed_pictures;
mod timeline;
mod timing;
mod tuning;
mod undo;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3};
use image::RgbaImage;
use miette::{GraphicalReportHandler, GraphicalTheme, Result};
use web_time::Instant;

use action::Action;
pub use bench::{Bench, BenchReport, BenchTimes, Parity, SearchEnd, copy_bandwidth};
use clock::Clock;
use cue_list::CueList;
pub use document::Document;
pub use egui;
pub use identity::scene_hash;
use input::InputState;
use inspector::Inspector;
use orbit::Orbit;
pub use overlay::Overlay;
use overlay::Painter;
pub use playback::Backends;
use playback::Playback;
pub use profiler::Profiler;
pub use settings::Settings;
pub use statistics::{KindCounts, Statistics, drop_warning};
pub use timed_pictures::TimedPictures;
pub use timing::{FrameTimes, History, Summary, passes, paths};
use undo::Undo;

use crate::sound::Music;
use crate::{Counts, Difference, Finish, Gpu, Options, Plan, Readback, Renderer, Timers};

/// egui sizes a panel by what it held the time before, so a change takes this many layouts to show.
const LAYOUTS_PER_CHANGE: u32 = 3;

/// What only the host can do. A host ignores those that it has no means for.
#[derive(Debug)]
#[non_exhaustive]
pub enum Request {
    /// Print this message, which the panels show too.
    Log(String),
    /// Call [`App::reload`] when one of these files changes. They replace the earlier ones.
    Watch(Vec<PathBuf>),
    /// Play the sound of this plan, whose scene may name a song. Give that song to [`App::set_music`].
    Sound(Plan),
    /// Store [`App::document`] with its tuning, and then call [`App::saved`].
    Save,
    /// Store this picture.
    Screenshot(RgbaImage),
    /// Put this text on the clipboard.
    Copy(String),
    /// Enter or leave full screen.
    ToggleFullScreen,
    /// Close the window.
    Quit,
}

/// A scene that plays, with all that the user has done to it.
pub struct App {
    gpu: Gpu,
    context: egui::Context,
    painter: Painter,
    /// Of the last frame's target, in pixels.
    size: UVec2,
    settings: Settings,
    /// The last scene that was not built in, which stays in the list of scenes.
    own_source: Option<PathBuf>,
    document: Document,
    undo: Undo,
    inspector: Inspector,
    /// On a small screen, the one card that is open.
    tab: Option<panels::Tab>,
    cue_list: CueList,
    /// For its waveform.
    music: Option<Arc<Music>>,
    playback: Playback,
    /// The renderer of the previous plan, whose last picture is shown while the new one seeks.
    previous_renderer: Option<Renderer>,
    options: Options,
    clock: Clock,
    orbit: Orbit,
    input: InputState,
    /// The effect that a click launches.
    shell: Option<String>,
    /// The kinds that are not drawn.
    hidden: BTreeSet<String>,
    history: History,
    /// The milliseconds between two refreshes of the monitor.
    budget: f64,
    last_frame: Instant,
    /// When the panels were last laid out, and for how many more frames they must be.
    laid_out: Instant,
    layouts_left: u32,
    /// What the next frame is to do.
    actions: Vec<Action>,
    requests: Vec<Request>,
    /// Why the scene failed to load. It shows until one loads.
    error: Option<String>,
    /// A message that shows for a few seconds from that instant.
    notice: Option<(String, Instant)>,
    wants_screenshot: bool,
    screenshot: Option<(Readback<Vec<[u8; 4]>>, UVec2)>,
    overlay: bool,
    help: bool,
}

impl std::fmt::Debug for App {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("App").field("clock", &self.clock).finish_non_exhaustive()
    }
}

impl App {
    /// Plays `document` from `time` seconds, into targets of `format`. egui blends in sRGB, so the
    /// panels look best in a format that does not convert, such as `Bgra8Unorm`.
    pub fn new(
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        document: Document,
        settings: Settings,
        time: f64,
    ) -> Result<Self> {
        let mut gpu = gpu.clone();
        gpu.timers = Timers::new(&gpu);
        let options = Options { path: settings.path, ..format.into() };
        let plan = action::plan(&gpu, &settings, &document, false)?;
        let warning = document.scene.warning();
        let mut app = Self {
            context: overlay::context(),
            painter: Painter::new(&gpu, format.into()),
            size: UVec2::ONE,
            playback: Playback::new(&gpu, plan, settings.backends, options, time)?,
            previous_renderer: None,
            own_source: document.own_source(),
            shell: document.first_shell(),
            undo: Undo::default(),
            inspector: Inspector::default(),
            tab: None,
            music: None,
            cue_list: CueList::new(&document.scene),
            budget: timing::DEFAULT_BUDGET,
            clock: Clock::at(time),
            orbit: Orbit::default(),
            input: InputState::default(),
            hidden: BTreeSet::new(),
            history: History::default(),
            last_frame: Instant::now(),
            laid_out: Instant::now(),
            layouts_left: LAYOUTS_PER_CHANGE,
            actions: Vec::new(),
            requests: vec![Request::Watch(document.files())],
            error: None,
            notice: None,
            wants_screenshot: false,
            screenshot: None,
            overlay: true,
            help: false,
            gpu,
            settings,
            document,
            options,
        };
        app.requests.push(Request::Sound(app.playback.plan.clone()));
        warning.into_iter().for_each(|warning| app.announce(warning));
        Ok(app)
    }

    /// The context that the host's egui integration gathers input for.
    pub fn context(&self) -> &egui::Context {
        &self.context
    }

    /// What the host has been asked to do since the last call.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Sets the frame budget that the timings show, from the monitor's rate in hertz.
    pub fn set_refresh_rate(&mut self, rate: Option<f64>) {
        self.budget =
            rate.filter(|&rate| rate > 0.0).map_or(timing::DEFAULT_BUDGET, |rate| 1e3 / rate);
    }

    /// Loads the document again in the next frame, at the same moment.
    pub fn reload(&mut self) {
        self.actions.push(Action::Reload);
    }

    /// What it plans each scene with from now on.
    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }

    /// Answers [`Request::Save`]: the document is now stored as `source`.
    pub fn saved(&mut self, source: PathBuf) {
        self.actions.push(Action::Saved(source));
    }

    /// Shows `notice` for a few seconds.
    pub fn announce(&mut self, notice: String) {
        self.requests.push(Request::Log(notice.clone()));
        (self.notice, self.layouts_left) = (Some((notice, Instant::now())), LAYOUTS_PER_CHANGE);
    }

    /// Shows the error of an `outcome` and carries on. It returns an error only if the device has
    /// failed.
    pub fn recover(&mut self, outcome: Result<()>) -> Result<()> {
        if let Err(error) = outcome {
            self.gpu.health()?;
            self.announce(explain(error.as_ref(), GraphicalTheme::none()));
        }
        Ok(())
    }

    /// The scene that is open.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The time that is shown, in seconds of the scene.
    pub fn time(&self) -> f64 {
        self.clock.time
    }

    /// Whether that time runs as a clock does, so that sound can go with it.
    pub fn is_in_real_time(&self) -> bool {
        !self.clock.paused && self.clock.speed == 1.0 && !self.playback.is_seeking(self.clock.time)
    }

    /// Draws the waveform of `music` on the timeline.
    pub fn set_music(&mut self, music: Option<Arc<Music>>) {
        (self.music, self.layouts_left) = (music, LAYOUTS_PER_CHANGE);
    }

    /// Whether that time stands still.
    pub fn is_paused(&self) -> bool {
        self.clock.paused
    }

    /// Why the document last failed to load, while the one before it plays on.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// Where it simulates.
    pub fn backends(&self) -> Backends {
        self.playback.backends
    }

    /// The first thing that the backends disagreed on, when both run.
    pub fn difference(&self) -> Option<&Difference> {
        self.playback.difference.as_ref()
    }

    /// The last step at which they were compared.
    pub fn compared(&self) -> Option<u64> {
        self.playback.compared
    }

    /// The plan that is playing.
    pub fn plan(&self) -> &Plan {
        &self.playback.plan
    }

    /// The times of the latest frames.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Asks for the counts as they are now.
    pub fn read_counts(&self) -> Readback<Counts> {
        self.gpu.submit(|encoder| self.playback.simulation.read_counts(encoder))
    }

    /// The plan's, with the scale as it has been tuned.
    fn world_from_model(&self) -> Mat4 {
        let (planned, tuned) = (&self.playback.plan.scene().model, &self.document.scene.model);
        let factor = tuned.scale / planned.scale;
        let about_pivot = Mat4::from_translation(planned.pivot * (1.0 - factor))
            * Mat4::from_scale(Vec3::splat(factor));
        self.playback.plan.world_from_model() * about_pivot
    }

    /// The plan's, as it has been tuned.
    fn finish(&self) -> Finish {
        let (mut finish, tuned) = (self.playback.plan.finish(), &self.document.scene.render);
        (finish.exposure, finish.bloom) =
            (tuned.exposure.unwrap_or(finish.exposure), tuned.bloom.unwrap_or(finish.bloom));
        finish
    }
}

/// `error` as text, with the line that it is on if it is in a scene.
pub fn explain(error: &dyn miette::Diagnostic, theme: GraphicalTheme) -> String {
    let mut text = String::new();
    let handler = GraphicalReportHandler::new_themed(theme).with_wrap_lines(false);
    if handler.render_report(&mut text, error).is_err() {
        return error.to_string();
    }
    // A generated scene can be one very long line.
    let shortened = text.trim_end().lines().map(|line| line.chars().take(600).collect());
    shortened.collect::<Vec<String>>().join("\n")
}
