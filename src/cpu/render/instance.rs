//! From a particle to an instance of its mesh. The twin of `shaders/render/instance.wgsl`.

use glam::{Vec3, Vec4Swizzles};

use super::appearance::Stage;
use super::orientation::{height_share, orientation_of};
use super::view::homogeneous;
use crate::exact::math::{length3, reciprocal};
use crate::layout::Particle;
use crate::layout::frame::FrameUniforms;
use crate::layout::sim::NONE;
use crate::layout::solid::Instance;

/// Whether any of a ball may be in the picture.
fn is_in_view(frame: &FrameUniforms, center: Vec3, radius: f32) -> bool {
    let seen = homogeneous(frame, center);
    let reach = 0.5 * frame.size * (seen.z + radius * length3(frame.w_row.xyz()))
        + 1.5 * radius * frame.scale;
    let in_front = seen.w + radius * length3(frame.depth_row.xyz()) > 0.0;
    in_front && (seen.xy() - 0.5 * frame.size * seen.z).abs().cmple(reach).all()
}

/// Unless it has no mesh, or is not seen.
pub fn instance_of(stage: Stage, particle: &Particle) -> Option<Instance> {
    let look = stage.looks.looks.get(particle.kind() as usize).filter(|look| look.mesh != NONE)?;
    let seen = stage.appearance(look, particle);
    let height = height_share(look, particle.id);
    let radius = look.mesh_radius * seen.size * height.max(1.0);
    let shows = seen.alive && seen.opacity * seen.color.w > 0.0 && radius > 1e-12;
    (shows && is_in_view(stage.frame, seen.position, radius)).then(|| Instance {
        position: seen.position,
        mesh: look.mesh,
        turn: orientation_of(stage.frame, look, particle, &seen),
        scale: seen.size * Vec3::new(1.0, height, height),
        padding: 0,
        color: seen.color * reciprocal(seen.color.w),
    })
}
