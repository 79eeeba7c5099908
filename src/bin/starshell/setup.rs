//! From the common options to a plan, a backend and a frame.

use std::path::Path;

use miette::{Result, bail};
use starshell::app::{Backends, Settings};
use starshell::sound::Soundtrack;
use starshell::{CameraFrame, DrawPath, Error, Exposure, Finish, Gpu, Peak, Plan, Scene, wgpu};

use crate::args::{self, Backend, Common, Picture, Render};
use crate::output::say;

/// An instance for the command's own devices. Only Starshell's shaders size their indirect calls,
/// always within the limits, so wgpu need not spend a dispatch on checking each.
pub fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    starshell::instance(descriptor)
}

impl Common {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (settings.seed, settings.density, settings.path) = (self.seed, self.density, self.path());
        (settings.start_from, settings.adapter) = (self.start_from.clone(), self.adapter.clone());
        if self.backend == Some(Backend::Cpu) {
            settings.backends = Backends::Cpu;
        }
        settings
    }

    /// Loads `source`, and says so if any of it is not understood.
    pub fn scene(&self, source: &Path) -> Result<Scene> {
        let scene = self.settings().apply(Scene::load(source)?);
        scene.warning().iter().for_each(say);
        Ok(scene)
    }

    pub fn plan(&self, source: &Path) -> Result<Plan> {
        Ok(Plan::new(self.scene(source)?)?)
    }

    /// The GPU, for work that cannot do without one.
    pub fn open_gpu(&self) -> starshell::Result<Gpu> {
        let instance = instance(wgpu::InstanceDescriptor::new_without_display_handle());
        Gpu::open_on(&Gpu::choose_adapter(starshell::adapters(&instance), self.adapter.as_deref())?)
    }

    /// The GPU to use, or `None` for the CPU.
    pub fn gpu(&self) -> Result<Option<Gpu>> {
        if self.backend == Some(Backend::Cpu) {
            return Ok(None);
        }
        match self.open_gpu() {
            Err(Error::NoAdapter) if self.backend.is_none() && self.adapter.is_none() => {
                say("There is no graphics adapter, so this runs on the CPU.");
                Ok(None)
            }
            opened => Ok(Some(opened?)),
        }
    }

    pub fn path(&self) -> Option<DrawPath> {
        self.draw.map(|path| {
            if path == args::Path::Compute { DrawPath::Compute } else { DrawPath::Instanced }
        })
    }
}

impl Picture {
    /// The scene's own frame at `time`, at this size and from this camera.
    pub fn frame(&self, plan: &Plan, time: f64) -> Result<CameraFrame> {
        let aspect = self.size.x as f32 / self.size.y as f32;
        let viewpoint = plan.viewpoint_from(time, aspect, self.eye, self.target);
        if viewpoint.distance() == 0.0 && self.eye.or(self.target).is_some() {
            bail!("the camera is on its target, so it looks nowhere");
        }
        let mut frame = plan.shot(time, self.size);
        frame.view = viewpoint.view(plan.world_from_model(), self.size);
        Ok(frame)
    }
}

impl Render {
    /// Its song: that of `--audio`, or else the scene's.
    pub fn song<'a>(&'a self, plan: &'a Plan) -> Option<&'a Path> {
        self.audio.as_deref().or(plan.scene().music.as_deref())
    }

    /// The show's own sound, from the camera.
    pub fn soundtrack(&self, plan: &Plan) -> Soundtrack {
        let Picture { size, eye, target } = self.picture;
        let listener =
            |time: f64| plan.viewpoint_from(time, size.x as f32 / size.y as f32, eye, target);
        if self.mute { Soundtrack::default() } else { Soundtrack::new(plan, listener) }
    }

    /// The picture of `time`, with the finish that `adjust` leaves.
    pub fn exposure(
        &self,
        plan: &Plan,
        time: f64,
        adjust: impl Fn(&mut Finish),
    ) -> Result<Exposure> {
        let last = self.picture.frame(plan, time)?;
        let frame_at = |time: f64| {
            let mut frame = self.picture.frame(plan, time).unwrap_or(last);
            frame.time = time;
            frame.finish.exposure *= self.exposure.unwrap_or(1.0) as f32;
            adjust(&mut frame.finish);
            frame
        };
        Ok(Exposure::new(plan, time, self.shutter.unwrap_or(0.0), frame_at)?)
    }
}

/// A moment at which there is much to see: near the peak, once a burst has had time to open.
pub fn best_time(plan: &Plan) -> f64 {
    let first = plan.scene().emitter.iter().map(|emitter| emitter.start).reduce(f64::min);
    let opened = |peak: Peak| peak.time + ((peak.ebb - peak.time) * 0.3).min(2.0);
    let time =
        plan.peak().map_or((first.unwrap_or(0.0) + 2.0 - plan.scene().start_time).max(0.0), opened);
    time.min(plan.scene().duration.map_or(f64::INFINITY, |duration| 0.9 * duration))
}
