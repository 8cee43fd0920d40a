//! What a back end is given, and what it gives back.

use crate::{Lines, Shown, View};
use glam::{Mat4, Vec4};
use kugutsu_core::animation::Pose;
use kugutsu_core::instance::Appearance;
use kugutsu_core::{Cause, Model};
use kugutsu_texture::Bitmap;

/// One showing of a model.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    /// A pose of the model, with its world matrices up to date.
    pub pose: &'a Pose,
    /// From the model's world to the picture's.
    pub placement: Mat4,
    /// Changes to its materials.
    pub appearance: &'a Appearance,
    /// Which of its nodes are drawn.
    pub shown: &'a Shown,
}

impl<'a> Instance<'a> {
    /// The model in `pose`, where it is and as it looks.
    pub fn new(pose: &'a Pose) -> Self {
        Self { pose, placement: Mat4::IDENTITY, appearance: Appearance::UNCHANGED, shown: Shown::DEFAULT }
    }
}

/// Everything in one picture. The lights are [`Lights::studio`](crate::Lights::studio).
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The camera.
    pub view: View,
    /// Linear colour, and alpha.
    pub background: Vec4,
    /// The showings of the back end's model. Only their triangles are drawn.
    pub instances: &'a [Instance<'a>],
    /// The lines of their meshes, and overlays.
    pub lines: &'a Lines,
}

/// Draws one model: four samples of coverage and depth for each pixel, one shade, and blending in linear light.
pub trait Backend {
    /// The model that it draws.
    fn model(&self) -> &Model;

    /// Draws `frame`, as sRGB with straight alpha.
    fn draw(&mut self, frame: &Frame<'_>) -> Result<Bitmap, RenderError>;
}

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RenderError {
    /// The picture would be past a limit.
    #[error(transparent)]
    Refused(#[from] Cause),
    /// The request makes no sense, or the back end or file format cannot meet it. The text says why.
    #[error("{0}")]
    Impossible(String),
    /// The output could not be written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
