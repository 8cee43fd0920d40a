//! Pictures of models: what to draw, stated once for every [`Backend`].

#![forbid(unsafe_code)]

mod camera;
mod frame;
mod framing;
mod order;
mod overlay;
mod shading;
mod surface;

pub use camera::{Angle, Camera, View};
pub use frame::{Backend, Frame, Instance, Picture, RenderError};
pub use framing::Framing;
pub use order::{Draw, DrawList, Shown};
pub use overlay::{Line, LineVertex, Lines, Overlays};
pub use shading::{Lights, Point};
pub use surface::{Blending, Faces, Pass, Surface};
