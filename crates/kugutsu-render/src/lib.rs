//! Pictures of models.
//!
//! What to draw is stated once for every [`Backend`]: the [`Camera`] and its [`Framing`], the [`Lights`], each
//! material's [`Look`], the [`DrawList`] and the overlay [`Lines`]. [`CpuRenderer`] is the back end that needs no GPU,
//! and a [`Shot`] has any back end make a still, a GIF or a contact [`Sheet`].
//!
//! ```
//! use kugutsu_core::{Limits, Model, animation::Pose};
//! use kugutsu_render::{CpuRenderer, Shot};
//! use kugutsu_texture::Surfaces;
//!
//! # let model = Model::new(Default::default());
//! let surfaces = Surfaces::new(&model, &Limits::default());
//! let picture = Shot::default().still(&mut CpuRenderer::new(&model, &surfaces), &Pose::new(&model))?;
//! let png: Vec<u8> = picture.to_png();
//! # Ok::<(), kugutsu_render::RenderError>(())
//! ```

#![forbid(unsafe_code)]

mod camera;
mod color;
mod cpu;
mod frame;
mod framing;
mod gif;
mod look;
mod maps;
mod motion;
mod order;
mod overlay;
mod shading;
mod sheet;
mod shot;
mod survey;

pub use camera::{Angle, Camera, View};
pub use cpu::CpuRenderer;
pub use frame::{Backend, Frame, Instance, RenderError};
pub use framing::Framing;
pub use kugutsu_texture::Bitmap;
pub use look::{Blending, Faces, Look, Pass};
pub use maps::{LOD_BIAS, MAP_IS_SRGB, half_size, maps, uv_checker};
pub use motion::Motion;
pub use order::{Draw, DrawList, Shown};
pub use overlay::{Line, LineVertex, Lines, Overlays};
pub use shading::{Lights, Point};
pub use sheet::Sheet;
pub use shot::Shot;
pub use survey::has_reversed_normals;
