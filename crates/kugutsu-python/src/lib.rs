//! Kugutsu's Python package. The comments on what Python sees are its docstrings, and `kugutsu.pyi` has its types.

mod arrays;
mod clip;
mod error;
mod handle;
mod load;
mod material;
mod mesh;
mod node;
mod picture;
mod pool;
mod scene;

use pyo3::prelude::*;

/// Loads, animates, draws and converts FBX and Metasequoia models.
///
/// A scene is right-handed and Y up, in metres and seconds, whatever the file was.
#[pymodule(name = "kugutsu")]
mod package {
    #[pymodule_export]
    use crate::{
        clip::Clip,
        error::{LimitError, ModelError},
        load::{find_models, load},
        material::{Image, Material},
        mesh::Mesh,
        node::{Node, Skin},
        scene::{LoadWarning, Scene},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
