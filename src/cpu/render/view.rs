//! From the scene to the picture. The twin of `shaders/render/view.wgsl`.

use glam::{Vec3, Vec4, Vec4Swizzles};

use crate::exact::math::dot3;
use crate::layout::frame::FrameUniforms;

/// How a move by `way` changes the pixel's x and y times w, then w, then the depth.
pub fn displaced(frame: &FrameUniforms, way: Vec3) -> Vec4 {
    [frame.x_row, frame.y_row, frame.w_row, frame.depth_row].map(|row| dot3(row.xyz(), way)).into()
}

/// Those four at `position`.
pub fn homogeneous(frame: &FrameUniforms, position: Vec3) -> Vec4 {
    displaced(frame, position)
        + Vec4::new(frame.x_row.w, frame.y_row.w, frame.w_row.w, frame.depth_row.w)
}
