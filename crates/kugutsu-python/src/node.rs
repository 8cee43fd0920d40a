//! Nodes and skins.

use crate::arrays::{Array, rows, view};
use crate::handle::Handle;
use crate::material::Material;
use crate::mesh::Mesh;
use kugutsu::scene::{self, Role, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// A place in the hierarchy.
#[pyclass(frozen, eq, hash, module = "kugutsu")]
#[derive(PartialEq, Hash)]
pub struct Node(pub Handle<scene::Node>);

#[pymethods]
impl Node {
    /// Its position in `Scene.nodes`.
    #[getter]
    fn index(&self) -> usize {
        self.0.id.index()
    }

    /// As the artist wrote it. Not unique.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// None for a root.
    #[getter]
    fn parent(&self) -> Option<Self> {
        self.0.parent.map(|parent| Self(self.0.loaded.handle(parent)))
    }

    /// Whether it is a joint of a skeleton.
    #[getter]
    fn is_joint(&self) -> bool {
        self.0.role == Role::Joint
    }

    /// Whether its mesh shows in the default pose.
    #[getter]
    fn visible(&self) -> bool {
        self.0.visible
    }

    /// In the default pose, relative to the parent.
    #[getter]
    fn translation(&self) -> (f32, f32, f32) {
        self.0.transform.translation.into()
    }

    /// The same, as a quaternion: x, y, z, w.
    #[getter]
    fn rotation(&self) -> (f32, f32, f32, f32) {
        self.0.transform.rotation.into()
    }

    /// The same, along its own axes.
    #[getter]
    fn scale(&self) -> (f32, f32, f32) {
        self.0.transform.scale.into()
    }

    /// The mesh that it shows, or None.
    #[getter]
    fn mesh(&self) -> Option<Mesh> {
        Some(Mesh(self.0.loaded.handle(self.0.mesh.as_ref()?.mesh)))
    }

    /// The skin of that mesh, or None.
    #[getter]
    fn skin(&self) -> Option<Skin> {
        Some(Skin(self.0.loaded.handle(self.0.mesh.as_ref()?.skin?)))
    }

    /// The material of each slot of that mesh. A slot may have None, or lie past the end.
    #[getter]
    fn materials(&self) -> Vec<Option<Material>> {
        let slots = self.0.mesh.iter().flat_map(|shown| &shown.materials);
        slots.map(|slot| slot.map(|material| Material(self.0.loaded.handle(material)))).collect()
    }

    /// The artist's own properties.
    #[getter]
    fn properties<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let properties = PyDict::new(py);
        for (name, value) in &self.0.properties {
            match value {
                Value::Bool(value) => properties.set_item(name, value),
                Value::Integer(value) => properties.set_item(name, value),
                Value::Number(value) => properties.set_item(name, value),
                Value::Vector(value) => properties.set_item(name, value),
                Value::Text(value) => properties.set_item(name, value),
            }?;
        }
        Ok(properties)
    }

    fn __repr__(&self) -> String {
        format!("<Node {} {:?}>", self.index(), self.name())
    }
}

/// The joints that move a mesh.
#[pyclass(frozen, eq, hash, module = "kugutsu")]
#[derive(PartialEq, Hash)]
pub struct Skin(pub Handle<scene::Skin>);

#[pymethods]
impl Skin {
    /// The nodes that `Mesh.joints` counts.
    #[getter]
    fn joints(&self) -> Vec<Node> {
        self.0.joints.iter().map(|&joint| Node(self.0.loaded.handle(joint))).collect()
    }

    /// For each joint, from the mesh's space to the joint's in the bind pose: (joints, 4, 4).
    #[getter]
    fn inverse_binds<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |skin| {
            let columns = rows::<_, f32>(&skin.0.inverse_binds).into_shape_with_order((skin.0.joints.len(), 4, 4));
            columns.expect("each joint has a matrix").permuted_axes([0, 2, 1])
        })
    }

    fn __repr__(&self) -> String {
        format!("<Skin joints={}>", self.0.joints.len())
    }
}
