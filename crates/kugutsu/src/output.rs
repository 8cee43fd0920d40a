//! Writes files whole or not at all, and never over a model or its textures.

use crate::format::{holds_model, plain};
use crate::staged::Staged;
use crate::{Scene, Warning, export};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// Why a model or picture was not saved. What was in its place before is untouched.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SaveError {
    /// The path's extension names no format.
    #[error("{}: the name does not end in .glb, .gltf, .obj or .bvh", .0.display())]
    UnknownFormat(PathBuf),
    /// The format cannot hold the model.
    #[error(transparent)]
    Export(#[from] export::ExportError),
    /// A model or a texture is in the way.
    #[error("{}: it is {what}, and will not be overwritten; choose another output", file.display())]
    Protected {
        /// The file.
        file: PathBuf,
        /// "a model" or "a texture".
        what: &'static str,
    },
    /// The file could not be written.
    #[error("{}: cannot write it: {cause}", file.display())]
    Io {
        /// The file.
        file: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
}

/// Files that belong together, such as an OBJ with its MTL and images, and are not yet written.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The path and contents of each. The main file comes last.
    pub files: Vec<(PathBuf, Vec<u8>)>,
    /// What they could not hold.
    pub warnings: Vec<Warning>,
}

impl Output {
    /// One file.
    pub fn file(path: impl Into<PathBuf>, bytes: Vec<u8>) -> Self {
        Self { files: vec![(path.into(), bytes)], warnings: Vec::new() }
    }

    /// Writes the files, unless one would replace an FBX or Metasequoia model, or an image that `scene` was given.
    pub fn write(&self, scene: &Scene) -> Result<(), SaveError> {
        self.write_sparing(|file| texture_files(scene).any(|texture| texture == file))
    }

    /// The same for a batch. `is_texture` is asked about the canonical path of each file that would change.
    ///
    /// All are written out before any takes its place, so a full disk changes nothing.
    pub fn write_sparing(&self, is_texture: impl Fn(&Path) -> bool) -> Result<(), SaveError> {
        let failed = |file: &Path, cause| SaveError::Io { file: file.to_owned(), cause: plain(cause) };
        let mut staged = Vec::new();
        for (file, bytes) in &self.files {
            let protected = |what| Err(SaveError::Protected { file: file.clone(), what });
            match fs::metadata(file) {
                Ok(old) if old.is_dir() => return Err(failed(file, io::Error::other("it is a folder"))),
                // A pipe or a device is to be written to, not replaced.
                Ok(old) if !old.is_file() => fs::write(file, bytes).map_err(|cause| failed(file, cause))?,
                Ok(old) if old.len() == bytes.len() as u64 && fs::read(file).is_ok_and(|old| old == *bytes) => {
                    // Build tools go by the date, but the contents are right whether or not it can be set.
                    _ = File::open(file).and_then(|old| old.set_modified(std::time::SystemTime::now()));
                }
                Ok(_) if holds_model(file) => return protected("a model"),
                Ok(_) if file.canonicalize().is_ok_and(|real| is_texture(&real)) => return protected("a texture"),
                _ => staged.push((Staged::new(file, bytes, staged.len()).map_err(|cause| failed(file, cause))?, file)),
            }
        }
        staged.into_iter().try_for_each(|(staged, file)| staged.publish().map_err(|cause| failed(file, cause)))
    }
}

/// The canonical path of each image file that `scene` uses.
pub fn texture_files(scene: &Scene) -> impl Iterator<Item = PathBuf> {
    scene.images.iter().filter_map(|image| image.data.as_ref()?.file.as_ref()?.canonicalize().ok())
}
