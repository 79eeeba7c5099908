//! A canvas, its device, and the `starshell::app::App` that draws on it.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use starshell::app::{App, Document, Request, Settings};
use starshell::glam::{UVec2, Vec2};
use starshell::scene::{Assets, SCENES, SceneError, limits};
use starshell::sound::{Music, Soundtrack};
use starshell::{Gpu, wgpu};
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;
use web_sys::js_sys::Promise;
use web_time::Instant;

use crate::events::PageEvent;

/// The most slots that a scene has unless a density is asked for: on a software driver, on a phone or
/// a tablet, and elsewhere.
const BUDGETS: [u64; 3] = [60_000, 400_000, 2_500_000];

fn failure(report: miette::Report) -> JsError {
    JsError::new(&report.to_string())
}

/// The text of the built-in scene `name`.
#[wasm_bindgen]
pub fn built_in(name: &str) -> Option<String> {
    SCENES.iter().find(|scene| scene.name == name).map(|scene| scene.text.into())
}

#[wasm_bindgen]
pub struct Viewer {
    gpu: Gpu,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    settings: Settings,
    assets: Assets,
    /// It has none until a scene has loaded.
    app: Option<App>,
    opened: Instant,
    events: Vec<egui::Event>,
    modifiers: egui::Modifiers,
    /// It is made when it is first heard.
    soundtrack: Option<Soundtrack>,
    song: Option<Arc<Music>>,
    screenshot: Option<Vec<u8>>,
}

#[wasm_bindgen]
impl Viewer {
    /// Without a `density`, scenes are thinned to suit the device, which may be `handheld`.
    pub async fn open(
        canvas: HtmlCanvasElement,
        density: Option<f64>,
        handheld: bool,
    ) -> Result<Viewer, JsError> {
        let instance = starshell::instance(wgpu::InstanceDescriptor::new_without_display_handle());
        let (gpu, adapter) = Gpu::request(&instance, None).await?;
        let surface = instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas))?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).ok_or(starshell::Error::NoAdapter)?;
        let mut settings = Settings::default();
        settings.density = density;
        settings.budget =
            Some(BUDGETS[if gpu.is_software() { 0 } else { 2 - usize::from(handheld) }]);
        let (app, events, modifiers, soundtrack, song, screenshot) = Default::default();
        let (assets, opened) = (Assets::memory(), Instant::now());
        Ok(Self {
            gpu,
            surface,
            configuration,
            settings,
            assets,
            app,
            opened,
            events,
            modifiers,
            soundtrack,
            song,
            screenshot,
        })
    }

    /// Serves `bytes` to the scenes that name `path`.
    pub fn add_file(&mut self, path: &str, bytes: Vec<u8>) {
        self.assets.insert(path, bytes);
    }

    /// Plays `text` as the file `name`, from `time` or else from now. If it cannot, the last scene
    /// plays on, and it gives JSON with the `cause`, any `line`, and whether it `needs_consent`.
    pub fn load(
        &mut self,
        name: &str,
        text: &str,
        time: Option<f64>,
        allows_wgsl: bool,
        keeps_tuning: bool,
    ) -> Option<String> {
        let document = Document::open(name.as_ref(), self.assets.clone().with(name, text));
        let needs_consent = !allows_wgsl && document.as_ref().is_ok_and(|it| it.scene().has_wgsl());
        self.settings.refuses_wgsl = !allows_wgsl;
        let time = time.map(|time| time.clamp(0.0, limits::SECONDS));
        let shown = document.and_then(|mut document| match &mut self.app {
            Some(app) => {
                app.settings_mut().refuses_wgsl = !allows_wgsl;
                if keeps_tuning && document.source() == app.document().source() {
                    document.keep_tuning_of(app.document());
                }
                app.show(document, time.unwrap_or(app.time()))
            }
            None => App::new(
                &self.gpu,
                self.configuration.format,
                document,
                self.settings.clone(),
                time.unwrap_or(0.0),
            )
            .map(|app| self.app = Some(app)),
        });
        let error = shown.err()?;
        let mistake = error.downcast_ref::<SceneError>().or(match error.downcast_ref() {
            Some(starshell::Error::Scene(mistake)) => Some(mistake),
            _ => None,
        });
        let own = mistake.filter(|mistake| mistake.to_string().starts_with(&format!("{name}:")));
        let (cause, line) =
            (own.map_or(error.to_string(), |it| it.cause().into()), own.and_then(SceneError::line));
        Some(json!({"cause": cause, "line": line, "needs_consent": needs_consent}).to_string())
    }

    /// Takes a [`PageEvent`] as JSON.
    pub fn event(&mut self, json: &str) -> Result<(), JsError> {
        let zoom = self.app.as_ref().map_or(1.0, |app| app.context().zoom_factor());
        self.events
            .extend(serde_json::from_str::<PageEvent>(json)?.translate(&mut self.modifiers, zoom));
        Ok(())
    }

    /// Draws a frame of this size in CSS pixels, each of which is `scale` pixels of the canvas. It gives
    /// the app's state and its requests as JSON. An error means that the device has failed.
    pub fn frame(
        &mut self,
        width: f32,
        height: f32,
        scale: f32,
    ) -> Result<Option<String>, JsError> {
        self.gpu.health()?;
        let most = self.gpu.device.limits().max_texture_dimension_2d.min(limits::PICTURE_SIDE);
        let (started, scale) = (Instant::now(), scale.min(most as f32 / width.max(height)));
        let size = (Vec2::new(width, height) * scale).round().as_uvec2();
        let Some(app) = self.app.as_mut().filter(|_| size.min_element() > 0) else {
            return Ok(None);
        };
        if size != UVec2::new(self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = size.into();
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        let wgpu::CurrentSurfaceTexture::Success(texture) = self.surface.get_current_texture()
        else {
            return Ok(None);
        };

        let points = size.as_vec2() / (scale * app.context().zoom_factor());
        let mut input = egui::RawInput {
            screen_rect: Some(egui::Rect::from_min_size(
                egui::Pos2::ZERO,
                points.to_array().into(),
            )),
            time: Some(self.opened.elapsed().as_secs_f64()),
            max_texture_side: Some(most as usize),
            events: std::mem::take(&mut self.events),
            ..Default::default()
        };
        input.viewports.entry(egui::ViewportId::ROOT).or_default().native_pixels_per_point =
            Some(scale);
        let target = texture.texture.clone();
        let output = app
            .frame(started, &target, input, || self.gpu.queue.present(texture))
            .map_err(failure)?;
        let mut state = json!({
            "name": app.document().source(),
            "time": app.time(),
            "in_real_time": app.is_in_real_time(),
            "tuned": app.document().is_tuned(),
            "density": app.density(),
            "compared": app.compared(),
            "differs": app.difference().is_some(),
            "cursor": output.map(|output| format!("{:?}", output.cursor_icon)),
        });
        let requests = app.take_requests();
        state["requests"] =
            requests.into_iter().filter_map(|request| self.serve(request)).collect();
        Ok(Some(state.to_string()))
    }

    /// Ends when the GPU has done all the frames so far.
    pub fn finished(&self) -> Promise {
        let gpu = self.gpu.clone();
        wasm_bindgen_futures::future_to_promise(
            async move { Ok(gpu.finished().await.is_ok().into()) },
        )
    }

    /// The scene's text with what has been tuned in the panels.
    pub fn tuned_text(&self) -> Option<String> {
        self.app.as_ref()?.document().tuned_text().ok()
    }

    /// The files that the scene needs.
    pub fn files(&self) -> Vec<String> {
        let files: Vec<PathBuf> = self.app.iter().flat_map(|app| app.document().files()).collect();
        files.iter().map(|file| file.to_string_lossy().into()).collect()
    }

    /// Shows `notice` for a few seconds.
    pub fn announce(&mut self, notice: String) {
        self.app.iter_mut().for_each(|app| app.announce(notice.clone()));
    }

    /// The last screenshot as a PNG.
    pub fn take_screenshot(&mut self) -> Option<Vec<u8>> {
        self.screenshot.take()
    }

    /// Gives it the song's two channels, which are empty if there is none.
    pub fn set_song(&mut self, rate: u32, left: &[f32], right: &[f32]) {
        let samples = left.iter().zip(right).map(|(&left, &right)| Vec2::new(left, right));
        self.song = (!left.is_empty()).then(|| Arc::new(Music::new(rate, samples)));
        self.app.iter_mut().for_each(|app| app.set_music(self.song.clone()));
    }

    /// `count` samples of the show and its song from `time` on: all the left, and then all the right.
    pub fn samples(&mut self, time: f64, count: usize) -> Vec<f32> {
        let Some(plan) = self.app.as_ref().map(App::plan) else { return vec![0.0; 2 * count] };
        let track = self
            .soundtrack
            .get_or_insert_with(|| Soundtrack::new(plan, |time| plan.viewpoint(time, 16.0 / 9.0)));
        track.music.clone_from(&self.song);
        let samples =
            track.samples((time * f64::from(starshell::sound::RATE)).round() as u64, count);
        [0, 1].into_iter().flat_map(|channel| samples.iter().map(move |it| it[channel])).collect()
    }
}

impl Viewer {
    /// What the page has to do about `request`.
    fn serve(&mut self, request: Request) -> Option<Value> {
        Some(match request {
            Request::Sound(plan) => {
                self.soundtrack = None;
                json!({"type": "sound", "song": plan.scene().music})
            }
            Request::Screenshot(picture) => {
                let mut png = Cursor::new(Vec::new());
                picture.write_to(&mut png, starshell::image::ImageFormat::Png).ok()?;
                self.screenshot = Some(png.into_inner());
                json!({"type": "screenshot"})
            }
            Request::Save => json!({"type": "save"}),
            Request::Copy(text) => json!({"type": "copy", "text": text}),
            Request::ToggleFullScreen => json!({"type": "full_screen"}),
            _ => return None,
        })
    }
}
