//! One frame of the app: input, panels, actions, steps, the picture and its timings.

use std::time::Duration;

use glam::{UVec2, Vec2};
use image::RgbaImage;
use miette::{GraphicalTheme, Result};
use web_time::Instant;
use wgpu::{TextureFormat, TextureView};

use super::action::Action;
use super::playback::Playback;
use super::timing::{FrameTimes, milliseconds, submit_timed};
use super::{App, LAYOUTS_PER_CHANGE, Request, drop_warning, explain};
use crate::headless::Recorder;

/// On a software driver, panels that nobody touches are painted again this often, or after
/// this many frames if that is longer.
const SOFTWARE_REFRESH: (Duration, f64) = (Duration::from_secs(1), 10.0);
/// In a smaller target than this many points, the panels shrink.
const MIN_FULL_SIZE: Vec2 = Vec2::new(900.0, 640.0);
/// A target with a shorter side than this many points is taken for a phone's.
const COMPACT_SIDE: f32 = 480.0;

impl App {
    /// Takes `input`, steps, draws into `target`, submits and calls `present`. `started` is when the
    /// host began to wait for `target`. An error means that the device has failed.
    pub fn frame(
        &mut self,
        started: Instant,
        target: &wgpu::Texture,
        input: egui::RawInput,
        present: impl FnOnce(),
    ) -> Result<Option<egui::PlatformOutput>> {
        let (gpu, wait) = (self.gpu.clone(), milliseconds(started));
        let previous = std::mem::replace(&mut self.last_frame, started);
        let wall = started.saturating_duration_since(previous).as_secs_f64() * 1e3;
        self.size = UVec2::new(target.width(), target.height());
        std::iter::from_fn(|| gpu.timers.poll()).for_each(|passes| self.history.arrived(passes));

        let mut output = self.lay_out(input, wall)?;
        let for_host = output.as_mut().map(|output| std::mem::take(&mut output.platform_output));
        self.update(wall)?;

        let mut recorder = Recorder::new(&gpu);
        gpu.timers.begin_frame(&mut recorder.encoder);
        self.playback.advance(&mut recorder, self.clock.time, wall, |share| self.input.at(share));
        let view = target.create_view(&Default::default());
        self.draw(&mut recorder, &view)?;
        if let Some(output) = output {
            self.painter.paint(&gpu, &mut recorder.encoder, self.size, &self.context, output);
        }
        self.painter.composite(&gpu, &mut recorder.encoder, &view);
        let encoded = submit_timed(&gpu, recorder);
        present();
        self.history.push(FrameTimes {
            time: self.clock.time,
            wall,
            encode: (encoded - started).as_secs_f64() * 1e3 - wait,
            wait,
            present: Some(milliseconds(encoded)),
            passes: Vec::new(),
            begun: Some(started),
        });
        self.playback.compare()?;
        Ok(gpu.health().map(|()| for_host)?)
    }

    /// Takes input and lays out the panels, unless they can stay as they are. `last_frame` is in
    /// milliseconds.
    fn lay_out(
        &mut self,
        input: egui::RawInput,
        last_frame: f64,
    ) -> Result<Option<egui::FullOutput>> {
        let context = self.context.clone();
        let resized = input
            .screen_rect
            .is_none_or(|area| area.max.distance(context.viewport_rect().max) > 0.5);
        if resized || !input.events.is_empty() {
            self.layouts_left = LAYOUTS_PER_CHANGE;
        }
        let (least, frames) = SOFTWARE_REFRESH;
        let refresh = least.max(Duration::from_secs_f64(frames * last_frame.max(0.0) / 1e3));
        if self.gpu.is_software() && self.layouts_left == 0 && self.laid_out.elapsed() < refresh {
            return Ok(None);
        }
        (self.layouts_left, self.laid_out) = (self.layouts_left.saturating_sub(1), Instant::now());
        let scale = input.viewport().native_pixels_per_point.unwrap_or(1.0);
        let room = self.size.as_vec2() / scale / MIN_FULL_SIZE;
        // A phone has one card at a time, at a size that a finger can use.
        let points = self.size.as_vec2() / scale;
        let compact = points.min_element() < COMPACT_SIDE;
        let zoom = if compact { points.min_element() / 360.0 } else { room.min_element() };
        context.set_zoom_factor(zoom.clamp(0.6, 1.0));
        let mut outcome = Ok(());
        let output = context.run_ui(input, |ui| {
            self.listen_to_keys(ui);
            outcome = self.listen_to_pointer(ui);
            self.panels(ui.ctx(), compact);
            self.input.typing = ui.ctx().text_edit_focused() || egui::Popup::is_any_open(ui.ctx());
        });
        self.recover(outcome).map(|()| Some(output))
    }

    /// Moves the clock on by `elapsed` milliseconds, and does what has been asked for.
    fn update(&mut self, elapsed: f64) -> Result<()> {
        if !self.playback.is_seeking(self.clock.time) {
            self.clock.tick(elapsed / 1e3, self.playback.plan.duration());
        }
        for action in std::mem::take(&mut self.actions) {
            self.layouts_left = LAYOUTS_PER_CHANGE;
            let loads = matches!(action, Action::Reload | Action::Open(_));
            match self.act(action) {
                Err(error) if loads => {
                    self.gpu.health()?;
                    let text = explain(error.as_ref(), GraphicalTheme::none());
                    self.requests.push(Request::Log(text.clone()));
                    (self.error, self.notice) = (Some(text), None);
                }
                outcome => self.recover(outcome)?,
            }
        }
        if !self.context.input(|input| input.pointer.any_down())
            && !self.context.text_edit_focused()
        {
            self.undo.settle(self.document.edits());
        }
        if self.playback.restart_if_needed(self.clock.time)? {
            self.apply_tuned_forces()?;
        }
        let Playback { plan, counter, reported_drops, .. } = &mut self.playback;
        if !*reported_drops && let Some(warning) = drop_warning(plan, counter.latest.counts.dropped)
        {
            *reported_drops = true;
            self.announce(warning);
        }
        let delivered = self.deliver_screenshot();
        self.recover(delivered)
    }

    fn draw(&mut self, recorder: &mut Recorder, target: &TextureView) -> Result<()> {
        if self.playback.plan.step_showing(self.clock.time) > self.playback.steps() {
            let renderer = self.previous_renderer.as_ref().unwrap_or(&self.playback.renderer);
            recorder.draw_prepared(renderer, target);
            return Ok(());
        }
        let mut frame = self.playback.plan.shot(self.clock.time, self.size);
        frame.view = self.viewpoint().view(self.world_from_model(), self.size);
        frame.finish = self.finish();
        self.playback.draw(recorder, &frame, target)?;
        self.previous_renderer = None;
        if self.screenshot.is_none() && std::mem::take(&mut self.wants_screenshot) {
            // A surface's texture need not allow copies, so the picture is drawn again.
            let copy = self.gpu.texture("screenshot", self.size, self.options.target.format);
            recorder.draw_prepared(&self.playback.renderer, &copy);
            self.screenshot = Some((recorder.read(&copy), self.size));
        }
        Ok(())
    }

    /// Hands the screenshot to the host, if it has arrived.
    fn deliver_screenshot(&mut self) -> Result<()> {
        let Some((pixels, size)) =
            self.screenshot.as_mut().and_then(|(readback, size)| Some((readback.poll()?, *size)))
        else {
            return Ok(());
        };
        self.screenshot = None;
        let swapped = self.options.target.format.remove_srgb_suffix() == TextureFormat::Bgra8Unorm;
        let opaque = |[first, green, third, _]: [u8; 4]| {
            if swapped { [third, green, first, 255] } else { [first, green, third, 255] }
        };
        let picture =
            RgbaImage::from_raw(size.x, size.y, pixels?.into_iter().flat_map(opaque).collect());
        self.requests.extend(picture.map(Request::Screenshot));
        Ok(())
    }
}
