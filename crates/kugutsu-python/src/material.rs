//! Materials and images.

use crate::arrays::{Array, view};
use crate::error::ModelError;
use crate::handle::Handle;
use crate::pool;
use kugutsu::scene;
use numpy::ndarray::ArrayView3;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::Path;

type Color = (f32, f32, f32);

/// How a surface looks. A map multiplies the value that it belongs to.
#[pyclass(frozen, eq, hash, module = "kugutsu")]
#[derive(PartialEq, Hash)]
pub struct Material(pub Handle<scene::Material>);

#[pymethods]
impl Material {
    /// As the artist wrote it. Not unique.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// Linear, as in glTF.
    #[getter]
    fn base_color(&self) -> Color {
        self.0.pbr.base_color.into()
    }

    /// From 0 to 1.
    #[getter]
    fn metallic(&self) -> f32 {
        self.0.pbr.metallic
    }

    /// From 0 to 1.
    #[getter]
    fn roughness(&self) -> f32 {
        self.0.pbr.roughness
    }

    /// Linear emitted light.
    #[getter]
    fn emissive(&self) -> Color {
        self.0.pbr.emissive.into()
    }

    /// From 0 (invisible) to 1.
    #[getter]
    fn opacity(&self) -> f32 {
        self.0.opacity
    }

    /// The diffuse colour of fixed-function lighting.
    #[getter]
    fn diffuse(&self) -> Color {
        self.0.classic.diffuse.into()
    }

    /// Its ambient colour.
    #[getter]
    fn ambient(&self) -> Color {
        self.0.classic.ambient.into()
    }

    /// Its specular colour.
    #[getter]
    fn specular(&self) -> Color {
        self.0.classic.specular.into()
    }

    /// Its specular exponent.
    #[getter]
    fn power(&self) -> f32 {
        self.0.classic.power
    }

    /// Whether back faces are drawn too.
    #[getter]
    fn double_sided(&self) -> bool {
        self.0.double_sided
    }

    /// The images of each map, such as "base-color" or "normal", bottom layer first.
    #[getter]
    fn maps(&self) -> BTreeMap<&str, Vec<Image>> {
        let images = |map: &scene::Map| map.layers.iter().map(|it| Image(self.0.loaded.handle(it.image))).collect();
        self.0.maps.iter().map(|map| (map.kind.name(), images(map))).collect()
    }

    fn __repr__(&self) -> String {
        format!("<Material {:?}>", self.name())
    }
}

/// An image file that the model names or embeds.
#[pyclass(frozen, eq, hash, module = "kugutsu")]
#[derive(PartialEq, Hash)]
pub struct Image(pub Handle<scene::Image>);

#[pymethods]
impl Image {
    /// The file name, without folders.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// Where it was found. None if it is embedded or missing.
    #[getter]
    fn path(&self) -> Option<&Path> {
        self.0.data.as_ref()?.file.as_deref()
    }

    /// Whether it is embedded or was found.
    #[getter]
    fn found(&self) -> bool {
        self.0.data.is_some()
    }

    /// RGBA from the top left, decoded on first use: (height, width, 4). None if it was not found.
    #[getter]
    fn pixels<'py>(this: &Bound<'py, Self>) -> PyResult<Option<Array<'py>>> {
        let image = this.get();
        let Some(bitmap) = pool::run(this.py(), || image.0.loaded.surfaces.image(image.0.id).pixels()) else {
            let damaged = || ModelError::new_err(format!("{} cannot be decoded", image.name()));
            return if image.found() { Err(damaged()) } else { Ok(None) };
        };
        let shape = (bitmap.height as usize, bitmap.width as usize, 4);
        Ok(Some(view(this, |_| ArrayView3::from_shape(shape, bitmap.as_bytes()).expect("a bitmap is whole"))))
    }

    fn __repr__(&self) -> String {
        format!("<Image {:?}{}>", self.name(), if self.found() { "" } else { " (not found)" })
    }
}
