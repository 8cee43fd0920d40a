//! Writes a model as [`gltf`], [`obj`] or [`bvh`].
//!
//! Each writer sends the main file to a [`Write`](std::io::Write), in large pieces, and returns the files that belong
//! beside it. None touches the disk. The same model gives the same bytes, on any number of threads.

#![forbid(unsafe_code)]

pub mod bvh;
pub mod gltf;
mod images;
pub mod obj;
mod text;

use kugutsu_core::{Cause, Warning};

/// What a writer has made besides its main file.
#[derive(Clone, Debug, Default)]
pub struct Exported {
    /// The files that the main file refers to.
    pub companions: Vec<Companion>,
    /// What the format could not hold. Damaged images are in [`Surfaces::warnings`](kugutsu_texture::Surfaces::warnings).
    pub warnings: Vec<Warning>,
}

/// A file to be saved in the same folder as the main one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Companion {
    /// A file name with no folder. It starts with the main file's stem and a dot: `hero.bin`, `hero.skin.png`.
    pub name: String,
    /// The contents.
    pub bytes: Vec<u8>,
}

/// Why a model could not be written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The output refused the bytes.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file would have this many bytes, which GLB's header cannot count.
    #[error("{0} bytes are more than a GLB file can hold; write a .gltf file instead")]
    TooLargeForGlb(u64),
    /// BVH was asked for, and there is nothing to put in it.
    #[error("the model has no skeleton, and no node that moves")]
    NoSkeleton,
    /// The output would be larger than a limit allows.
    #[error(transparent)]
    PastLimit(#[from] Cause),
}
