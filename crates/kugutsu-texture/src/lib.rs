//! Finds a model's images, decodes them, and resolves its materials into what a renderer samples.
//!
//! - [`Search::find_images`] fills in the images that a scene only names, and [`assign_texture`] adds one.
//! - [`decode`] turns any image [`Format`] into a [`Bitmap`].
//! - [`Surfaces`] gives each material as a [`Surface`]: glTF's terms, with one [`Picture`] for each map.

#![forbid(unsafe_code)]

mod bitmap;
mod decode;
mod find;
mod surface;

pub use bitmap::Bitmap;
pub use decode::{DecodeError, Format, Header, decode};
pub use find::{AssignError, Search, assign_texture};
pub use surface::{Picture, Surface, SurfaceMap, Surfaces};
