//! Clips, sampled whole into arrays.

use crate::arrays::{Array, filled};
use crate::error::Raise;
use crate::handle::{Handle, Loaded};
use crate::node::Node;
use kugutsu::animation::{self, Pose};
use kugutsu::edit::{self, EditError};
use kugutsu::glam::Mat4;
use kugutsu::scene::{ClipId, NodeId};
use numpy::PyArray1;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use std::sync::Arc;

/// An animation that starts at 0 s.
///
/// Its methods sample it at every multiple of `1 / rate` seconds up to its end, by default at its own frame rate.
#[pyclass(frozen, eq, hash, module = "kugutsu")]
#[derive(PartialEq, Hash)]
pub struct Clip(pub Handle<animation::Clip>);

/// The ways to name a clip.
#[derive(FromPyObject)]
pub enum ClipKey<'py> {
    #[pyo3(annotation = "Clip")]
    Clip(Bound<'py, Clip>),
    #[pyo3(annotation = "int")]
    Index(isize),
    #[pyo3(annotation = "str")]
    Name(String),
}

impl ClipKey<'_> {
    /// With no key, the default clip.
    pub fn find(key: Option<Self>, loaded: &Arc<Loaded>) -> PyResult<ClipId> {
        let count = loaded.model.clips.len();
        match key {
            None => loaded.model.default_clip().ok_or_else(|| PyValueError::new_err("the scene has no animation")),
            Some(Self::Clip(clip)) => own(&clip.get().0, loaded),
            Some(Self::Name(name)) => edit::find_clip(&loaded.model, &name).map_err(EditError::raise),
            Some(Self::Index(index)) => {
                let from_start = if index < 0 { count.checked_add_signed(index) } else { Some(index as usize) };
                let missing = || PyIndexError::new_err(format!("there is no clip {index}: the scene has {count}"));
                from_start.filter(|&index| index < count).map(ClipId::new).ok_or_else(missing)
            }
        }
    }

    /// A clip and a time within it, unless neither is given.
    pub fn moment(key: Option<Self>, time: Option<f32>, loaded: &Arc<Loaded>) -> PyResult<Option<(ClipId, f32)>> {
        if key.is_none() && time.is_none() {
            return Ok(None);
        }
        let clip = Self::find(key, loaded)?;
        Ok(Some((clip, edit::check_time(&loaded.model[clip], time.unwrap_or(0.0)).map_err(EditError::raise)?)))
    }

    /// The pose at that moment, or else the default one.
    pub fn pose(key: Option<Self>, time: Option<f32>, loaded: &Arc<Loaded>) -> PyResult<Pose> {
        let (model, moment) = (&loaded.model, Self::moment(key, time, loaded)?);
        Ok(moment.map_or_else(|| Pose::new(model), |(clip, time)| Pose::at(model, &model[clip], time)))
    }
}

/// The id of `handle`, which means something only in its own scene.
fn own<T>(handle: &Handle<T>, loaded: &Arc<Loaded>) -> PyResult<kugutsu::scene::Id<T>> {
    let is_own = Arc::ptr_eq(&handle.loaded, loaded);
    is_own.then_some(handle.id).ok_or_else(|| PyValueError::new_err("the node or clip belongs to another scene"))
}

/// Row after row, as NumPy indexes a matrix.
pub fn write_matrices(matrices: impl Iterator<Item = Mat4>, out: &mut [f32]) {
    out.as_chunks_mut().0.iter_mut().zip(matrices).for_each(|(out, matrix)| *out = matrix.transpose().to_cols_array());
}

impl Clip {
    fn frame_times(&self, rate: Option<f64>) -> PyResult<Vec<f32>> {
        match rate.unwrap_or(self.0.frame_rate().into()) {
            rate if rate > 0.0 && rate.is_finite() => {
                self.0.frame_times(rate, &self.0.loaded.limits).map_err(Raise::raise)
            }
            rate => Err(PyValueError::new_err(format!("the rate must be a positive number, not {rate}"))),
        }
    }

    fn node_ids(&self, nodes: Option<Vec<Bound<'_, Node>>>) -> PyResult<Vec<NodeId>> {
        match nodes {
            Some(nodes) => nodes.iter().map(|node| own(&node.get().0, &self.0.loaded)).collect(),
            None => Ok((0..self.0.loaded.model.nodes.len()).map(NodeId::new).collect()),
        }
    }

    /// An array with one entry of `shape` for each frame.
    fn sample<'py>(
        &self,
        py: Python<'py>,
        rate: Option<f64>,
        shape: &[usize],
        write: impl Fn(&Pose, &mut [f32]) + Send + Sync,
    ) -> PyResult<Array<'py>> {
        let times = self.frame_times(rate)?;
        filled(py, &[&[times.len()], shape].concat(), |out| {
            self.0.loaded.model.sample_poses(&self.0, &times, out, write)
        })
    }
}

#[pymethods]
impl Clip {
    /// Its position in `Scene.clips`.
    #[getter]
    fn index(&self) -> usize {
        self.0.id.index()
    }

    /// Exactly as in the file.
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    /// In seconds.
    #[getter]
    fn duration(&self) -> f32 {
        self.0.duration()
    }

    /// Frames per second in the authoring tool.
    #[getter]
    fn frame_rate(&self) -> f32 {
        self.0.frame_rate()
    }

    /// The time of each frame, in seconds: (frames,).
    #[pyo3(signature = (*, rate=None))]
    fn times<'py>(&self, py: Python<'py>, rate: Option<f64>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        Ok(PyArray1::from_vec(py, self.frame_times(rate)?))
    }

    /// The world matrices of `nodes`, or of all nodes: (frames, nodes, 4, 4). Positions are `[..., :3, 3]`.
    #[pyo3(signature = (nodes=None, *, rate=None))]
    fn world_matrices<'py>(
        &self,
        py: Python<'py>,
        nodes: Option<Vec<Bound<'_, Node>>>,
        rate: Option<f64>,
    ) -> PyResult<Array<'py>> {
        let nodes = self.node_ids(nodes)?;
        self.sample(py, rate, &[nodes.len(), 4, 4], |pose, out| {
            write_matrices(nodes.iter().map(|&node| pose.world(node)), out);
        })
    }

    /// Their transforms in their parents: (frames, nodes, 10), as translation, quaternion (x, y, z, w) and scale.
    #[pyo3(signature = (nodes=None, *, rate=None))]
    fn local_transforms<'py>(
        &self,
        py: Python<'py>,
        nodes: Option<Vec<Bound<'_, Node>>>,
        rate: Option<f64>,
    ) -> PyResult<Array<'py>> {
        let nodes = self.node_ids(nodes)?;
        self.sample(py, rate, &[nodes.len(), 10], |pose, out| {
            for (out, local) in out.chunks_exact_mut(10).zip(nodes.iter().map(|&node| pose.local(node))) {
                local.translation.write_to_slice(out);
                local.rotation.write_to_slice(&mut out[3..]);
                local.scale.write_to_slice(&mut out[7..]);
            }
        })
    }

    /// The weight of each of `Scene.morphs`: (frames, morphs).
    #[pyo3(signature = (*, rate=None))]
    fn morph_weights<'py>(&self, py: Python<'py>, rate: Option<f64>) -> PyResult<Array<'py>> {
        let count = self.0.loaded.model.morphs.len();
        self.sample(py, rate, &[count], |pose, out| out.copy_from_slice(pose.morph_weights()))
    }

    /// The `Mesh.vertices` of the mesh on `node`, morphed, skinned and in world space: (frames, vertices, 3).
    #[pyo3(signature = (node, *, rate=None))]
    fn vertices<'py>(&self, py: Python<'py>, node: &Node, rate: Option<f64>) -> PyResult<Array<'py>> {
        let (model, id, times) = (&self.0.loaded.model, own(&node.0, &self.0.loaded)?, self.frame_times(rate)?);
        let no_mesh = || PyValueError::new_err(format!("the node \"{}\" has no mesh", node.0.name));
        let count = model.draw_mesh(node.0.mesh.as_ref().ok_or_else(no_mesh)?.mesh).vertices.len();
        filled(py, &[times.len(), count, 3], |out| {
            model.sample_vertices(&self.0, &times, id, out.as_chunks_mut().0, |vertices, out| {
                out.iter_mut().zip(vertices).for_each(|(out, vertex)| *out = vertex.position.to_array());
            });
        })
    }

    fn __repr__(&self) -> String {
        format!("<Clip {} {:?} {} s at {} fps>", self.index(), self.name(), self.duration(), self.frame_rate())
    }
}
