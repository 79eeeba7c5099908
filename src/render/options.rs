//! What a renderer draws into, and how.

use crate::plan::Plan;

/// The attachments of the pass that [`Renderer::draw`](crate::Renderer::draw) is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    /// The colour format. sRGB and plain formats give the same bytes; float ones get linear light.
    pub format: wgpu::TextureFormat,
    /// The sample count, of the host's depth buffer too.
    pub samples: u32,
    /// The format of the pass's depth attachment, if it has one. It is not tested or written.
    pub depth: Option<wgpu::TextureFormat>,
    /// Replaces the target's pixels with straight alpha, as PNG wants, in place of blending. Colour
    /// times alpha, both as the target stores them, is the picture on black.
    pub straight_alpha: bool,
}

impl Target {
    /// The state of a pipeline that leaves its depth attachment alone.
    pub(crate) fn ignored_depth(&self) -> Option<wgpu::DepthStencilState> {
        self.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(false),
            depth_compare: Some(wgpu::CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        })
    }

    pub(crate) fn is_float(&self) -> bool {
        use wgpu::TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        matches!(self.format, Rgba16Float | Rgba32Float | Rg11b10Ufloat)
    }
}

impl From<wgpu::TextureFormat> for Target {
    fn from(format: wgpu::TextureFormat) -> Self {
        Self { format, samples: 1, depth: None, straight_alpha: false }
    }
}

/// A way to draw sprites. Their pictures agree within the tolerance in `docs/parity.md`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawPath {
    /// Quads through the rasteriser, which suits few or large sprites. Without
    /// `FLOAT32_BLENDABLE` it blends half floats, so it is used only if it is forced.
    Instanced,
    /// Tiles in compute shaders, which suits many small sprites.
    Compute,
}

impl DrawPath {
    /// `instanced` or `compute`.
    pub fn name(self) -> &'static str {
        if self == Self::Compute { "compute" } else { "instanced" }
    }
}

/// How a renderer works. Make it from a [`Target`] or a texture format, then change it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// What it draws into.
    pub target: Target,
    /// Forces a path. By default it is chosen from the scene, the view and the adapter.
    pub path: Option<DrawPath>,
    /// Sorts back to front if any sprite covers another. Turning it off shows what that costs.
    pub sort: bool,
    /// Hides particles behind the host's depth buffer, fading them out over this much depth.
    pub softness: Option<f32>,
    /// Shows how many sprites cover each pixel, in place of the picture.
    pub heat_map: bool,
    /// Draws glows out over a frame's [`shutter`](crate::CameraFrame::shutter), which is else ignored.
    pub motion_blur: bool,
}

impl Options {
    pub(super) fn sorts(&self, plan: &Plan) -> bool {
        self.sort && plan.needs_order()
    }
}

impl From<Target> for Options {
    fn from(target: Target) -> Self {
        Self { target, path: None, sort: true, softness: None, heat_map: false, motion_blur: false }
    }
}

impl From<wgpu::TextureFormat> for Options {
    fn from(format: wgpu::TextureFormat) -> Self {
        Target::from(format).into()
    }
}
