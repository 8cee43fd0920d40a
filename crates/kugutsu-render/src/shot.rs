//! How a model is to be pictured, and the still picture.

use crate::color::Srgb;
use crate::{Angle, Backend, Camera, Frame, Framing, Instance, Lines, Overlays, RenderError, Shown, overlay};
use kugutsu_core::animation::Pose;
use kugutsu_core::instance::Appearance;
use kugutsu_core::scene::Bounds;
use kugutsu_core::{Limit, Limits, Model};
use kugutsu_texture::Bitmap;

/// How to picture a model. The default is 512 by 512 pixels, from a good angle, on dark grey.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    /// Width and height in pixels.
    pub size: [u32; 2],
    /// The direction to look from. `None` chooses one that suits the model's shape.
    pub angle: Option<Angle>,
    /// Rays are parallel.
    pub orthographic: bool,
    /// At 1 the model just fits, and at 2 it is twice as large.
    pub zoom: f32,
    /// sRGB colour, and alpha.
    pub background: [u8; 4],
    /// Lines that explain the model.
    pub overlays: Overlays,
    /// Which nodes are drawn.
    pub shown: Shown,
    /// Changes to the materials.
    pub appearance: Appearance,
    /// Of these, [`Limit::PicturePixels`] applies.
    pub limits: Limits,
}

impl Default for Shot {
    fn default() -> Self {
        Self {
            size: [512, 512],
            angle: None,
            orthographic: false,
            zoom: 1.0,
            background: Self::BACKGROUND,
            overlays: Overlays::default(),
            shown: Shown::default(),
            appearance: Appearance::default(),
            limits: Limits::default(),
        }
    }
}

/// A camera, and the box around what it was aimed at.
pub(crate) struct Aim {
    pub camera: Camera,
    pub bounds: Bounds,
}

impl Shot {
    /// The default background, on which both black and white models stand out.
    pub const BACKGROUND: [u8; 4] = [62, 67, 77, 255];

    /// The back end's model in `pose`, which fills the picture.
    pub fn still(&self, backend: &mut (impl Backend + ?Sized), pose: &Pose) -> Result<Bitmap, RenderError> {
        self.check()?;
        let model = backend.model();
        let mut framing = self.framing(self.angle_for(model, pose));
        self.include(&mut framing, model, pose);
        self.draw(backend, pose, &self.aim(&framing))
    }

    pub(crate) fn check(&self) -> Result<(), RenderError> {
        let [width, height] = self.size;
        self.limits.check(Limit::PicturePixels, u64::from(width) * u64::from(height))?;
        let angle = self.angle.unwrap_or_default();
        let fault = if width == 0 || height == 0 {
            format!("a picture of {width}x{height} has no pixels")
        } else if !(self.zoom > 0.0 && self.zoom.is_finite()) {
            format!("the zoom must be a positive number, not {}", self.zoom)
        } else if !(angle.yaw.is_finite() && angle.pitch.is_finite()) {
            format!("the camera's angle must be two numbers, not {}, {}", angle.yaw, angle.pitch)
        } else {
            return Ok(());
        };
        Err(RenderError::Impossible(fault))
    }

    fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }

    pub(crate) fn angle_for(&self, model: &Model, pose: &Pose) -> Angle {
        self.angle.unwrap_or_else(|| Angle::suiting(model, pose, &self.shown))
    }

    pub(crate) fn framing(&self, angle: Angle) -> Framing {
        Framing::new(&Camera { angle, orthographic: self.orthographic, ..Camera::default() }, self.aspect())
    }

    /// Adds to `framing` what this shot shows of `pose`.
    pub(crate) fn include(&self, framing: &mut Framing, model: &Model, pose: &Pose) {
        framing.add_pose(model, pose, &self.shown);
        if self.overlays.skeleton {
            framing.add(overlay::bones(model, pose).flatten());
        }
    }

    pub(crate) fn aim(&self, framing: &Framing) -> Aim {
        // A narrower view magnifies evenly, and never takes the camera into the model.
        let camera = framing.camera();
        let fov = 2.0 * ((camera.fov.to_radians() * 0.5).tan() / self.zoom).atan().to_degrees();
        Aim { camera: Camera { fov, ..camera }, bounds: framing.bounds() }
    }

    pub(crate) fn draw(
        &self,
        backend: &mut (impl Backend + ?Sized),
        pose: &Pose,
        aim: &Aim,
    ) -> Result<Bitmap, RenderError> {
        let instance = Instance { appearance: &self.appearance, shown: &self.shown, ..Instance::new(pose) };
        let mut lines = Lines::default();
        lines.add(backend.model(), &instance, self.overlays, &aim.bounds);
        let (view, background) = (aim.camera.view(self.aspect()), Srgb::tables().decode(self.background));
        backend.draw(&Frame { size: self.size, view, background, instances: &[instance], lines: &lines })
    }
}
