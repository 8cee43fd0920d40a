//! Pictures of a scene.

use crate::arrays::Array;
use crate::error::Raise;
use crate::handle::Loaded;
use kugutsu::Output;
use kugutsu::animation::Pose;
use kugutsu::render::{Angle, Bitmap, CpuRenderer, Shot};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::path::Path;

#[derive(FromPyObject)]
pub enum View {
    #[pyo3(annotation = "str")]
    Named(String),
    #[pyo3(annotation = "(yaw, pitch)")]
    Degrees([f32; 2]),
}

impl View {
    pub fn angle(self) -> PyResult<Angle> {
        match self {
            Self::Degrees([yaw, pitch]) => Ok(Angle::new(yaw, pitch)),
            Self::Named(name) => Angle::preset(&name).ok_or_else(|| {
                let names = Angle::PRESETS.map(|(name, _)| name).join(", ");
                PyValueError::new_err(format!("there is no view \"{name}\": the views are {names}"))
            }),
        }
    }
}

pub fn draw(loaded: &Loaded, shot: &Shot, pose: &Pose, path: Option<&Path>) -> PyResult<Bitmap> {
    if let Some(path) = path.filter(|path| !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png"))) {
        return Err(PyValueError::new_err(format!("{}: a picture's name must end in .png", path.display())));
    }
    let bitmap = shot.still(&mut CpuRenderer::new(&loaded.model, &loaded.surfaces), pose).map_err(Raise::raise)?;
    if let Some(path) = path {
        Output::file(path, bitmap.to_png()).write(&loaded.model).map_err(Raise::raise)?;
    }
    Ok(bitmap)
}

pub fn into_array(py: Python<'_>, bitmap: Bitmap) -> PyResult<Array<'_>> {
    let shape = [bitmap.height as usize, bitmap.width as usize, 4];
    Ok(PyArray1::from_vec(py, bitmap.pixels.into_flattened()).reshape(shape)?.into_any())
}
