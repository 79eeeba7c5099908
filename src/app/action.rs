//! What the keys and the panels can ask for, and how each is carried out.

use std::path::PathBuf;

use glam::Vec3;
use miette::{Result, bail};

use super::cue_list::CueList;
use super::document::Document;
use super::orbit::Orbit;
use super::playback::{Backends, Playback};
use super::settings::Settings;
use super::tuning::{self, Place, Tuned};
use super::undo::Undo;
use super::{App, Request};
use crate::scene::{Count, SceneError, Shell};
use crate::{Gpu, Options, Plan, Renderer};

/// Room for the shells that are launched by clicking.
const SPARE: Count = Count(1_000_000);

#[derive(Clone, Debug)]
pub enum Action {
    Pause,
    Step,
    /// Multiplies the speed.
    Speed(f64),
    Seek(f64),
    Open(PathBuf),
    Reload,
    /// Plans the tuned scene again.
    Replan,
    Save,
    /// The host has stored the document here.
    Saved(PathBuf),
    /// Shows this table in the inspector, or none.
    Select(Option<Place>),
    /// Gives that table these keys.
    Tune(Place, toml::Table),
    Undo,
    Redo,
    /// Sets the effect that a click launches.
    Choose(String),
    Launch(Vec3),
    RunOn(Backends),
    NextBackend,
    Draw(Options),
    HeatMap,
    ResetCamera,
    CopyCommand,
    Screenshot,
    FullScreen,
    Overlay,
    Help,
    Quit,
}

/// The plan of `document`, with room for clicks if the device has it. A `tunable` one is made so that
/// a change to its numbers builds no shader.
pub fn plan(gpu: &Gpu, settings: &Settings, document: &Document, tunable: bool) -> Result<Plan> {
    if settings.refuses_wgsl && document.scene.has_wgsl() {
        bail!("this scene runs WGSL of its own, which has not been allowed");
    }
    let mut scene = settings.apply(document.scene.clone());
    if let (Some(budget), None) = (settings.budget, settings.density) {
        // Powers of two, so that tuning seldom changes it.
        let slots = Plan::new(scene.clone())?.capacity();
        scene.density = (scene.density
            / (f64::from(slots) / budget as f64).log2().ceil().max(0.0).exp2())
        .max(1e-6);
    }
    let mut roomy = scene.clone();
    roomy.tunable = tunable;
    if !roomy.effects().is_empty() && roomy.spare.0 < SPARE.0 {
        roomy.spare = SPARE;
    }
    match Plan::new(roomy)? {
        plan if u64::from(plan.capacity()) <= plan.capacity_within(gpu.max_bytes()) => Ok(plan),
        _ => Ok(Plan::new(scene)?),
    }
}

impl App {
    pub(super) fn apply_force(&mut self, index: usize) -> Result<()> {
        self.playback.set_force(index, &self.document.scene.force[index])
    }

    /// A restart forgets the forces that have been tuned since the plan was made.
    pub(super) fn apply_tuned_forces(&mut self) -> Result<()> {
        let forces = self.document.tuned.keys().filter_map(|key| match key.place {
            Place::Item("force", index) => Some(index),
            _ => None,
        });
        forces.collect::<Vec<usize>>().into_iter().try_for_each(|index| self.apply_force(index))
    }

    fn plan_of(&self, document: &Document) -> Result<Plan> {
        plan(&self.gpu, &self.settings, document, self.inspector.selected().is_some())
    }

    /// Runs `plan` from the start, up to `time`.
    fn replay(&mut self, plan: Plan, backends: Backends, time: f64) -> Result<()> {
        let playback = Playback::new(&self.gpu, plan, backends, self.options, time)?;
        let old = std::mem::replace(&mut self.playback, playback);
        self.previous_renderer.get_or_insert(old.renderer);
        self.input = Default::default();
        self.hide_kinds();
        Ok(())
    }

    /// Plays `edits` into the live particles. It runs the scene again only if they change what there is.
    fn tune(&mut self, edits: Tuned) -> Result<()> {
        let document = self.document.edited(edits)?;
        let plan = self.plan_of(&document)?;
        if !self.playback.retune(&plan) {
            self.replay(plan, self.playback.backends, self.clock.time)?;
        }
        if document.files() != self.document.files() {
            self.requests.push(Request::Watch(document.files()));
        }
        self.document = document;
        Ok(())
    }

    /// Plays `document` from `time`, in place of the open one. On an error that one plays on.
    pub fn show(&mut self, document: Document, time: f64) -> Result<()> {
        let another = document.source != self.document.source;
        let own = document.own_source();
        self.switch(Some(document), self.playback.backends, time)?;
        self.own_source = own.or(self.own_source.take());
        if another {
            std::mem::take(&mut self.hidden)
                .iter()
                .for_each(|kind| self.playback.renderer.show_kind(kind, true));
            self.orbit = Orbit::default();
        }
        self.layouts_left = super::LAYOUTS_PER_CHANGE;
        Ok(())
    }

    /// Plays `document`, or else the tuned scene. On an error the old plan plays on.
    fn switch(&mut self, document: Option<Document>, backends: Backends, time: f64) -> Result<()> {
        let plan = self.plan_of(document.as_ref().unwrap_or(&self.document))?;
        // An edit that leaves the births alone is played into the live particles. When time stands
        // still it could not show, so then the scene is run again.
        let edits = document.as_ref().is_some_and(|new| new.source == self.document.source);
        let live = edits
            && time == self.clock.time
            && !self.clock.paused
            && self.playback.plan.has_the_births_of(&plan);
        if !(live && self.playback.retune(&plan)) {
            self.replay(plan, backends, time)?;
        }
        (self.clock.time, self.error) = (time, None);
        if let Some(document) = document {
            self.shell = self
                .shell
                .take()
                .filter(|name| document.scene.effects().contains(&**name))
                .or(document.first_shell());
            self.requests.push(Request::Watch(document.files()));
            (self.cue_list, self.document) = (CueList::new(&document.scene), document);
            self.requests.push(Request::Sound(self.playback.plan.clone()));
            self.drop_saved_camera();
            self.undo = Undo::starting_at(self.document.edits());
        }
        Ok(())
    }

    /// Reads the document again, and keeps the tuning that the file does not overrule.
    fn load_again(&mut self) -> Result<()> {
        let (mut document, time) =
            (self.document.open_beside(&self.document.source)?, self.clock.time);
        let overruled = document.inherit_tuning(&self.document);
        let mut notice = format!("Reloaded {} at {time:.2} s", document.source.display());
        if !document.tuned.is_empty() {
            notice += ", with the tuning that is not saved yet";
        }
        if let Some(values) = tuning::describe(&overruled) {
            notice += &format!(". The file's edits replace this unsaved tuning: {values}");
        }
        notice.extend(document.scene.warning().map(|warning| format!(". {warning}")));
        self.switch(Some(document), self.playback.backends, time)?;
        self.announce(notice);
        Ok(())
    }

    fn hide_kinds(&self) {
        self.hidden.iter().for_each(|kind| self.playback.renderer.show_kind(kind, false));
    }

    pub(super) fn act(&mut self, action: Action) -> Result<()> {
        let (backends, time) = (self.playback.backends, self.clock.time);
        match action {
            Action::Pause => self.clock.paused ^= true,
            Action::Step => {
                self.clock.paused = true;
                self.clock.time =
                    self.playback.plan.time_of(self.playback.plan.step_showing(time) + 1);
            }
            Action::Speed(factor) => {
                self.clock.speed = (self.clock.speed * factor).clamp(1.0 / 64.0, 4.0)
            }
            Action::Seek(time) => self.clock.time = time,
            Action::Open(source) => {
                let unsaved = self.document.unsaved();
                self.show(self.document.open_beside(&source)?, 0.0)?;
                self.orbit = Orbit::default();
                unsaved.into_iter().for_each(|notice| self.announce(notice));
            }
            Action::Reload => self.load_again()?,
            Action::Replan => self.switch(None, backends, time)?,
            Action::Save => self.requests.push(Request::Save),
            Action::Saved(source) => {
                self.document.source = source;
                self.document.tuned.clear();
                self.load_again()?;
                self.announce(format!("Saved {}", self.document.source.display()));
            }
            Action::Select(place) => {
                let changes_plan = place.is_some() != self.inspector.selected().is_some();
                self.inspector.select(place);
                if changes_plan {
                    self.tune(self.document.edits())?;
                }
            }
            Action::Tune(place, table) => {
                let outcome = self.tune(self.document.edits_for(&place, &table));
                self.gpu.health()?;
                self.inspector.error =
                    outcome.err().map(|error| match error.downcast_ref::<SceneError>() {
                        Some(error) => error.cause().into(),
                        None => error.to_string(),
                    });
            }
            Action::Undo | Action::Redo => {
                self.undo.settle(self.document.edits());
                if let Some(edits) = self.undo.step(matches!(action, Action::Undo)) {
                    self.tune(edits)?;
                }
            }
            Action::Choose(name) => {
                if !self.playback.plan.scene().effects().contains(&*name) {
                    self.document.scene.add_shells([Shell::new(&name).armed()])?;
                    self.document.armed.push(name.clone());
                    self.act(Action::Replan)?;
                }
                self.shell = Some(name);
            }
            Action::Launch(position) => {
                if let Some(shell) = self.shell.clone() {
                    self.playback.direct(|director| director.fire(&shell, position))?;
                    self.announce(format!("Launched a {shell}"));
                }
            }
            Action::RunOn(backends) => self.switch(None, backends, time)?,
            Action::NextBackend => self.act(Action::RunOn(match backends {
                Backends::Gpu => Backends::Cpu,
                Backends::Cpu => Backends::Both,
                Backends::Both => Backends::Gpu,
            }))?,
            Action::Draw(options) => {
                (self.playback.renderer, self.options) =
                    (Renderer::new(&self.gpu, self.playback.simulation.plan(), options)?, options);
                self.hide_kinds();
            }
            Action::HeatMap => {
                let mut options = self.options;
                options.heat_map ^= true;
                self.act(Action::Draw(options))?;
            }
            Action::ResetCamera => {
                self.orbit = Orbit::default();
                self.tune_camera();
            }
            Action::CopyCommand => {
                let command = self.profile_command();
                self.requests.push(Request::Copy(command.clone()));
                self.announce(format!("Copied: {command}"));
            }
            Action::Screenshot => self.wants_screenshot = true,
            Action::FullScreen => self.requests.push(Request::ToggleFullScreen),
            Action::Overlay => self.overlay ^= true,
            Action::Help => self.help ^= true,
            Action::Quit => self.requests.push(Request::Quit),
        }
        Ok(())
    }

    /// What the scene's own density is multiplied by.
    pub fn density(&self) -> f64 {
        self.settings
            .density
            .unwrap_or(self.playback.plan.scene().density / self.document.scene.density)
    }

    /// The command that profiles this moment from this camera.
    fn profile_command(&self) -> String {
        let (seen, size) = (self.viewpoint(), self.size);
        let point = |point: Vec3| format!("{},{},{}", point.x, point.y, point.z);
        let options = [
            ("time", Some(format!("{:.3}", self.clock.time))),
            ("size", Some(format!("{}x{}", size.x, size.y))),
            ("eye", Some(point(seen.position))),
            ("target", Some(point(seen.target))),
            ("density", Some(self.density()).filter(|it| *it != 1.0).map(|it| it.to_string())),
            ("seed", self.settings.seed.map(|seed| seed.to_string())),
            ("draw", self.options.path.map(|path| path.name().into())),
            ("adapter", self.settings.adapter.clone()),
            (
                "start-from",
                self.settings.start_from.as_ref().map(|file| file.display().to_string()),
            ),
            ("backend", (self.playback.backends == Backends::Cpu).then(|| "cpu".into())),
        ];
        let options = options
            .into_iter()
            .filter_map(|(name, value)| Some([format!("--{name}"), value?]))
            .flatten();
        let source = self.document.source.display().to_string();
        let source = if source.starts_with('-') { format!("./{source}") } else { source };
        let words: Vec<String> =
            ["starshell".into(), "profile".into(), source].into_iter().chain(options).collect();
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}
