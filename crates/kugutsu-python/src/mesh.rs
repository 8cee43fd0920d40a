//! Meshes, as the artist's polygons and as triangles.

use crate::arrays::{Array, rows, view};
use crate::handle::Handle;
use kugutsu::geometry::DrawMesh;
use kugutsu::scene;
use numpy::PyArray1;
use numpy::ndarray::{ArrayView1, Axis, Slice};
use pyo3::prelude::*;
use std::ops::Range;

/// A mesh in its own space, unposed. Its arrays are read-only views of the scene unless they say that they are copies.
///
/// `points` are the artist's vertices, which polygons share. `vertices` are what a renderer draws: a point is repeated
/// wherever its normal, UV or colour changes.
#[pyclass(frozen, eq, hash, module = "kugutsu")]
#[derive(PartialEq, Hash)]
pub struct Mesh(pub Handle<scene::Mesh>);

impl Mesh {
    fn draw(&self) -> &DrawMesh {
        self.0.loaded.model.draw_mesh(self.0.id)
    }

    fn vertex_columns<'py>(this: &Bound<'py, Self>, columns: Range<usize>) -> Array<'py> {
        view(this, |mesh| rows::<_, f32>(&mesh.draw().vertices).slice_axis_move(Axis(1), Slice::from(columns)))
    }
}

#[pymethods]
impl Mesh {
    /// Its position in `Scene.meshes`.
    #[getter]
    fn index(&self) -> usize {
        self.0.id.index()
    }

    /// As the artist wrote it. Not unique.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// Positions: (vertices, 3).
    #[getter]
    fn vertices<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        Self::vertex_columns(this, 0..3)
    }

    /// Unit normals: (vertices, 3).
    #[getter]
    fn normals<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        Self::vertex_columns(this, 3..6)
    }

    /// For each UV set, (vertices, 2), with the origin at the top left of the image.
    #[getter]
    fn uvs<'py>(this: &Bound<'py, Self>) -> Vec<Array<'py>> {
        let set = |set: usize| match set.checked_sub(1) {
            None => Self::vertex_columns(this, 6..8),
            Some(extra) => view(this, |mesh| rows::<_, f32>(&mesh.draw().extra_uvs[extra])),
        };
        (0..this.get().0.uv_sets.len()).map(set).collect()
    }

    /// For each colour set, linear RGB and alpha: (vertices, 4).
    #[getter]
    fn colors<'py>(this: &Bound<'py, Self>) -> Vec<Array<'py>> {
        let set = |set: usize| view(this, |mesh| rows::<_, f32>(&mesh.draw().colors[set]));
        (0..this.get().0.color_sets.len()).map(set).collect()
    }

    /// Indices of vertices, counter-clockwise: (triangles, 3).
    #[getter]
    fn triangles<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |mesh| rows::<_, u32>(mesh.draw().triangles()))
    }

    /// Each triangle's index into `Node.materials`, as a copy: (triangles,).
    #[getter]
    fn triangle_slots<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<u32>> {
        let slots = self.draw().parts.iter().flat_map(|part| std::iter::repeat_n(part.slot, part.indices.len() / 3));
        PyArray1::from_iter(py, slots)
    }

    /// Indices of vertices: (lines, 2).
    #[getter]
    fn lines<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |mesh| rows::<_, u32>(mesh.draw().line_segments()))
    }

    /// The four strongest of `Skin.joints`: (vertices, 4). None if it has no skin.
    #[getter]
    fn joints<'py>(this: &Bound<'py, Self>) -> Option<Array<'py>> {
        this.get().0.weights.as_ref().map(|_| view(this, |mesh| rows::<_, u16>(&mesh.draw().joints)))
    }

    /// Their weights, scaled to sum to 1: (vertices, 4). None if it has no skin.
    #[getter]
    fn weights<'py>(this: &Bound<'py, Self>) -> Option<Array<'py>> {
        this.get().0.weights.as_ref().map(|_| view(this, |mesh| rows::<_, f32>(&mesh.draw().weights)))
    }

    /// The point that each vertex comes from: (vertices,).
    #[getter]
    fn vertex_points<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |mesh| ArrayView1::from(&mesh.draw().source))
    }

    /// Positions: (points, 3).
    #[getter]
    fn points<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |mesh| rows::<_, f32>(&mesh.0.positions))
    }

    /// The point at each corner, polygon after polygon: (corners,).
    #[getter]
    fn corners<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |mesh| ArrayView1::from(&mesh.0.corners))
    }

    /// Where each polygon ends in `corners`: (polygons,).
    #[getter]
    fn polygon_ends<'py>(this: &Bound<'py, Self>) -> Array<'py> {
        view(this, |mesh| ArrayView1::from(&mesh.0.face_ends))
    }

    /// Every skin weight, however many a point has, as copies of one length: points, joints and weights.
    #[getter]
    fn influences<'py>(&self, py: Python<'py>) -> Option<(Array<'py>, Array<'py>, Array<'py>)> {
        let all = self.0.weights.as_ref()?;
        let points = (0..all.ends.len()).flat_map(|point| std::iter::repeat_n(point as u32, all.of(point).len()));
        Some((
            PyArray1::from_iter(py, points).into_any(),
            PyArray1::from_iter(py, all.influences.iter().map(|it| it.joint)).into_any(),
            PyArray1::from_iter(py, all.influences.iter().map(|it| it.weight)).into_any(),
        ))
    }

    fn __repr__(&self) -> String {
        let (vertices, triangles) = (self.draw().vertices.len(), self.draw().triangles().len());
        format!("<Mesh {} {:?} vertices={vertices} triangles={triangles}>", self.index(), self.name())
    }
}
