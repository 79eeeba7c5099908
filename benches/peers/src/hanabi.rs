//! bevy_hanabi's side of the frames: no window, no MSAA, no tonemap, and a fixed step.

use std::sync::mpsc::channel;
use std::time::Duration;

use bevy::camera::{RenderTarget, ScalingMode};
use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::render_resource::{PollType, TextureFormat, TextureUsages};
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice};
use bevy::time::TimeUpdateStrategy;
use bevy::window::ExitCondition;
use bevy_hanabi::AlphaMode::{Add, Blend, Opaque};
use bevy_hanabi::prelude::*;
use starshell::image::RgbaImage;

use crate::frames::*;
use crate::{Result, show};

/// A streak faces the camera's position, even if that is orthographic, so from nearer it would be
/// foreshortened.
const CAMERA_DISTANCE: f32 = 1e5;

pub struct Hanabi {
    app: App,
    camera: Entity,
    target: Handle<Image>,
}

/// One effect of flat quads, which are born all over `BOX`.
#[derive(Clone, Copy)]
struct Quads {
    count: u32,
    /// They live for a second and are replaced, or else for ever.
    mortal: bool,
    /// Each part of a velocity is within plus or minus this.
    speed: Vec3,
    gravity: f32,
    drag: f32,
    size: Vec2,
    opacity: f32,
    blend: bevy_hanabi::AlphaMode,
}

fn quads(work: Work, count: u32) -> Vec<Quads> {
    let squares = Quads {
        count,
        mortal: matches!(work, Work::Churn | Work::Show),
        speed: Vec3::splat(SPEED),
        gravity: GRAVITY,
        drag: DRAG,
        size: Vec2::splat(2.0),
        opacity: OPACITY,
        blend: if work == Work::Alpha { Blend } else { Add },
    };
    if work == Work::Cubes {
        let (count, size) = cubes(count);
        return vec![Quads {
            count,
            size: Vec2::splat(size),
            opacity: 1.0,
            blend: Opaque,
            ..squares
        }];
    }
    if work != Work::Show {
        return vec![squares];
    }
    // A glow has a quarter of the light of its disc, and 0.765 is the mean radius of a square.
    let glow = std::f32::consts::PI / 16.0;
    let length = show::SPARK_SIZE + 0.765 * show::SPARK_SPEED * show::STREAK_SECONDS;
    let puffs = (show::SMOKE_SHARE * count as f32) as u32;
    let sparks = Quads {
        count: count - puffs,
        speed: Vec2::splat(show::SPARK_SPEED).extend(0.0),
        drag: 0.0,
        size: Vec2::new(length, show::SPARK_SIZE),
        opacity: show::spark_opacity(count) * glow * show::SPARK_SIZE / length,
        ..squares
    };
    let (size, opacity) = (Vec2::splat(show::SMOKE_SIZE), show::SMOKE_OPACITY * glow);
    let smoke =
        Quads { count: puffs, gravity: 0.0, drag: 0.0, size, opacity, blend: Blend, ..squares };
    vec![sparks, smoke]
}

fn effect(
    Quads { count, mortal, speed, gravity, drag, size, opacity, blend }: Quads,
) -> EffectAsset {
    let writer = ExprWriter::new();
    let within = |center: Vec3, size: Vec3| {
        ((writer.rand(VectorType::VEC3F) - writer.lit(0.5)) * writer.lit(size) + writer.lit(center))
            .expr()
    };
    let position = within(CENTER.to_array().into(), BOX.to_array().into());
    let velocity = within(Vec3::ZERO, 2.0 * speed);
    let (age, life) =
        (writer.lit(0.0).expr(), writer.lit(if mortal { 1.0 } else { 1000.0 }).expr());
    let (gravity, drag) = (writer.lit(Vec3::Y * gravity).expr(), writer.lit(drag).expr());
    let (capacity, spawner) = match mortal {
        true => (count + count / 25, SpawnerSettings::rate((count as f32).into())),
        false => (count, SpawnerSettings::once((count as f32).into())),
    };
    let effect = EffectAsset::new(capacity, spawner, writer.finish())
        .with_simulation_condition(SimulationCondition::Always)
        .with_alpha_mode(blend)
        .init(SetAttributeModifier::new(Attribute::POSITION, position))
        .init(SetAttributeModifier::new(Attribute::VELOCITY, velocity))
        .init(SetAttributeModifier::new(Attribute::AGE, age))
        .init(SetAttributeModifier::new(Attribute::LIFETIME, life))
        .update(AccelModifier::new(gravity))
        .update(LinearDragModifier::new(drag))
        .render(SetSizeModifier { size: size.extend(size.y).into() })
        .render(SetColorModifier::new(Vec3::ONE.extend(opacity)));
    match size.x > size.y {
        true => effect.render(OrientModifier::new(OrientMode::AlongVelocity)),
        false => effect,
    }
}

/// A ribbon is a chain of particles that are born where its head is, and stay there. The heads are
/// not simulated: their places follow from the time, which spares the peer a second effect.
fn ribbons(count: u32) -> EffectAsset {
    let (writer, ribbons) = (ExprWriter::new(), count / SEGMENTS);
    let id = writer.attr(Attribute::PARTICLE_COUNTER).rem(writer.lit(ribbons));
    // The R2 sequence, in fixed point.
    let [x, y] = [(3_242_174_889_u32, BOX.x), (2_447_445_414, BOX.y)].map(|(step, size)| {
        let fraction =
            (id.clone() * writer.lit(step)).cast(ScalarType::Float) / writer.lit(2_f32.powi(32));
        (fraction - writer.lit(0.5)) * writer.lit(size)
    });
    let y = y + writer.lit(CENTER.y) - writer.time() * writer.lit(RIBBON_SPEED);
    let position = x.vec3(y, writer.lit(0.0)).expr();
    let (age, life) = (writer.lit(0.0).expr(), writer.lit((SEGMENTS as f32 + 1.5) / 60.0).expr());
    let (id, spawner) = (id.expr(), SpawnerSettings::rate((60.0 * ribbons as f32).into()));
    EffectAsset::new(ribbons * (SEGMENTS + 3), spawner, writer.finish())
        .with_simulation_condition(SimulationCondition::Always)
        .with_motion_integration(MotionIntegration::None)
        .with_alpha_mode(Add)
        .init(SetAttributeModifier::new(Attribute::POSITION, position))
        .init(SetAttributeModifier::new(Attribute::AGE, age))
        .init(SetAttributeModifier::new(Attribute::LIFETIME, life))
        .init(SetAttributeModifier::new(Attribute::RIBBON_ID, id))
        .render(SetSizeModifier { size: Vec3::splat(2.0).into() })
        .render(SetColorModifier::new(Vec3::ONE.extend(OPACITY)))
}

impl Hanabi {
    pub fn new(work: Work, count: u32, adapter: &str) -> Result<Self> {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<PipelinedRenderingPlugin>()
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<bevy::log::LogPlugin>();
        app.add_plugins((plugins, HanabiPlugin));
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(
            1.0 / 60.0,
        )));
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();

        let world = app.world_mut();
        let theirs = &world.resource::<RenderAdapterInfo>().name;
        if theirs != adapter {
            return Err(format!("Bevy chose {theirs}; set WGPU_ADAPTER_NAME").into());
        }
        let mut image =
            Image::new_target_texture(SIZE.x, SIZE.y, TextureFormat::Rgba8UnormSrgb, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = world.resource_mut::<Assets<Image>>().add(image);
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: SIZE.y as f32 };
        let camera = world.spawn((
            Camera3d::default(),
            Camera { clear_color: Color::BLACK.into(), ..default() },
            RenderTarget::Image(target.clone().into()),
            Projection::Orthographic(OrthographicProjection {
                scaling_mode,
                far: 2.0 * CAMERA_DISTANCE,
                ..OrthographicProjection::default_3d()
            }),
            Transform::from_xyz(0.0, 0.0, CAMERA_DISTANCE),
            (Msaa::Off, Tonemapping::None, DebandDither::Disabled),
        ));
        let camera = camera.id();
        let effects = match work {
            Work::Ribbons => vec![ribbons(count)],
            _ => quads(work, count).into_iter().map(effect).collect(),
        };
        for effect in effects {
            let effect = world.resource_mut::<Assets<EffectAsset>>().add(effect);
            let entity = world.spawn(ParticleEffect::new(effect)).id();
            if work == Work::Cubes {
                let cube = world.resource_mut::<Assets<Mesh>>().add(Cuboid::from_length(1.0));
                world.entity_mut(entity).insert(EffectMesh(cube));
            }
        }
        Ok(Self { app, camera, target })
    }
}

impl Side for Hanabi {
    fn frame(&mut self, draw: bool) -> Result<()> {
        self.app.world_mut().get_mut::<Camera>(self.camera).ok_or("no camera")?.is_active = draw;
        self.app.update();
        Ok(self
            .app
            .world()
            .resource::<RenderDevice>()
            .poll(PollType::wait_indefinitely())
            .map(drop)?)
    }

    fn picture(&mut self) -> Result<RgbaImage> {
        // A readback takes a few frames, during which nothing may move.
        self.app.world_mut().resource_mut::<Time<Virtual>>().pause();
        self.frame(true)?;
        let (sender, receiver) = channel();
        let mut reader = self.app.world_mut().spawn(Readback::texture(self.target.clone()));
        let reader = reader
            .observe(move |done: On<ReadbackComplete>| drop(sender.send(done.data.clone())))
            .id();
        let arrived = (0..20).find_map(|_| self.frame(false).ok().and(receiver.try_recv().ok()));
        self.app.world_mut().despawn(reader);
        self.app.world_mut().resource_mut::<Time<Virtual>>().unpause();
        Ok(arrived
            .and_then(|bytes| RgbaImage::from_raw(SIZE.x, SIZE.y, bytes))
            .ok_or("Bevy gave no picture")?)
    }
}
