//! From a path or from bytes to a scene.

use crate::error::Raise;
use crate::pool;
use crate::scene::Scene;
use kugutsu::{Cause, Encoding, Error, Limit, Limits, LoadOptions, ReadOptions};
use pyo3::exceptions::{PyLookupError, PyValueError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(FromPyObject)]
pub enum Source {
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
    #[pyo3(annotation = "os.PathLike")]
    Path(PathBuf),
}

/// Loads an FBX, MQO or MQOZ model from a path, or from the bytes of a file.
///
/// `clips` are files or folders whose clips are added to it. `textures=False` skips the search for images, and
/// `texture_dirs` widens it. `source_unit` is metres per unit of the file, in place of what it declares.
/// `control_mesh` leaves out Metasequoia's mirror, lathe and subdivision. `limits` are by name, as `{"keys": 10**9}`.
#[pyfunction]
#[pyo3(signature = (
    source, *, clips=None, textures=true, texture_dirs=None, encoding=None, source_unit=None, subdivide=0,
    control_mesh=false, limits=None,
))]
#[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
pub fn load(
    py: Python<'_>,
    source: Source,
    clips: Option<Vec<PathBuf>>,
    textures: bool,
    texture_dirs: Option<Vec<PathBuf>>,
    encoding: Option<&str>,
    source_unit: Option<f64>,
    subdivide: u32,
    control_mesh: bool,
    limits: Option<BTreeMap<String, u64>>,
) -> PyResult<Scene> {
    if let Some(unit) = source_unit.filter(|unit| !(*unit > 0.0 && unit.is_finite())) {
        return Err(PyValueError::new_err(format!("source_unit must be a positive number, not {unit}")));
    }
    let unknown = |label| PyLookupError::new_err(format!("unknown encoding: {label}"));
    let encoding = encoding.map(|label| Encoding::for_label(label.as_bytes()).ok_or_else(|| unknown(label)));
    let limits = limits.into_iter().flatten().try_fold(Limits::default(), with_limit)?;
    let read = ReadOptions { encoding: encoding.transpose()?, source_unit, control_mesh, limits, ..Default::default() };
    let clips = clips.unwrap_or_default();
    let mut options = LoadOptions { read, find_textures: textures, clips, subdivide, ..LoadOptions::default() };
    let load = || {
        for folder in texture_dirs.iter().flatten() {
            options.search.add_tree(folder).map_err(|error| Error::from(Cause::Io(error)).in_file(folder))?;
        }
        match &source {
            Source::Bytes(bytes) => Ok(Scene::new(options.load_bytes(bytes)?, limits, None)),
            Source::Path(path) => Ok(Scene::new(options.load(path)?, limits, Some(path.clone()))),
        }
    };
    pool::run(py, load).map_err(Error::raise)
}

fn with_limit(limits: Limits, (name, value): (String, u64)) -> PyResult<Limits> {
    let Some(limit) = Limit::ALL.into_iter().find(|limit| limit.name() == name) else {
        let names = Limit::ALL.map(Limit::name).join(", ");
        return Err(PyValueError::new_err(format!("there is no limit \"{name}\": the limits are {names}")));
    };
    Ok(limits.with(limit, value))
}

/// The FBX, MQO and MQOZ files in and below a folder, in order of name.
#[pyfunction]
pub fn find_models(py: Python<'_>, folder: PathBuf) -> PyResult<Vec<PathBuf>> {
    pool::run(py, || kugutsu::find_models(folder).collect::<Result<_, _>>()).map_err(Error::raise)
}
