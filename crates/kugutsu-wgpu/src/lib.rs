//! Draws Kugutsu models in real time, on your wgpu device and into your render pass.
//!
//! A model is uploaded once. Skinning and blend shapes run on the GPU, so a frame sends only joints and weights, and
//! all instances of a model share their draw calls.
//!
//! ```
//! use kugutsu_core::{Model, animation::Pose};
//! use kugutsu_render::{Camera, Instance, Lines};
//! use kugutsu_wgpu::{Error, GpuModel, Renderer};
//!
//! fn frame(renderer: &mut Renderer, model: &GpuModel, pose: &Pose, pass: &mut wgpu::RenderPass) -> Result<(), Error> {
//!     let view = Camera::default().view(16.0 / 9.0);
//!     renderer.prepare(&view, &[(model, &[Instance::new(pose)])], &Lines::default())?;
//!     renderer.draw(pass);
//!     Ok(())
//! }
//! ```
//!
//! With no pass of your own, a [`Canvas`] draws into a texture, and [`Offscreen`] is a
//! [`Backend`](kugutsu_render::Backend) on one.

#![forbid(unsafe_code)]

mod batches;
mod buffer;
mod canvas;
mod device;
mod maps;
mod mesh;
mod model;
mod pipelines;
mod poses;
mod renderer;

pub use canvas::{Canvas, Offscreen, attachment};
pub use device::{device_descriptor, headless};
pub use model::GpuModel;
pub use pipelines::Target;
pub use renderer::Renderer;
pub use wgpu;

/// Why something cannot be drawn on the GPU.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system has no graphics adapter, or none that is capable enough.
    #[error("no usable graphics adapter: {0}")]
    NoAdapter(String),
    /// A buffer would be past the device's limits.
    #[error("{what} would take {needed} bytes in one buffer, and the graphics device allows {allowed}")]
    TooLarge {
        /// What the buffer holds.
        what: String,
        /// Its size.
        needed: u64,
        /// The device's limit.
        allowed: u64,
    },
    /// The device ran out of memory, or was lost.
    #[error("the graphics device failed: {0}")]
    Device(String),
}

impl From<Error> for kugutsu_render::RenderError {
    fn from(error: Error) -> Self {
        Self::Impossible(error.to_string())
    }
}

/// Compiles the example in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/wgpu.md")]
struct Manual;
