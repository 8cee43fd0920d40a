//! The part of Kugutsu that knows no file format: the [`Scene`], its draw-ready [`geometry`] and its [`animation`].
//!
//! Most programs depend on the `kugutsu` crate, which re-exports all of this beside the readers and writers.

#![forbid(unsafe_code)]

pub mod animation;
mod error;
pub mod geometry;
pub mod instance;
mod model;
mod options;
pub mod scene;

pub use error::{Cause, Error, Place, Warning, WarningKind};
pub use glam;
pub use model::Model;
pub use options::{Limit, Limits, Progress, ReadOptions};
pub use scene::Scene;
