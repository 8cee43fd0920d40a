//! The scene, and what is done to a whole one.

use crate::arrays::{Array, filled};
use crate::clip::{Clip, ClipKey};
use crate::error::Raise;
use crate::handle::{Handle, Loaded};
use crate::material::{Image, Material};
use crate::mesh::Mesh;
use crate::node::{Node, Skin};
use crate::picture::{self, View};
use crate::pool;
use kugutsu::render::{Overlays, Shot};
use kugutsu::scene::{Id, Role};
use kugutsu::{Limits, Model, SaveOptions, Warning, edit};
use pyo3::exceptions::PyLookupError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyTuple};
use std::path::PathBuf;
use std::sync::Arc;

/// Everything in a model file. It never changes, so threads can share it.
#[pyclass(frozen, module = "kugutsu")]
pub struct Scene {
    loaded: Arc<Loaded>,
    /// The file that it came from, or None.
    #[pyo3(get)]
    path: Option<PathBuf>,
    // Kept, so that `scene.nodes[i]` in a loop does not make every node each time.
    nodes: Items,
    meshes: Items,
    skins: Items,
    materials: Items,
    images: Items,
    clips: Items,
}

type Items = PyOnceLock<Py<PyTuple>>;

impl Scene {
    pub fn new(model: Model, limits: Limits, path: Option<PathBuf>) -> Self {
        let [nodes, meshes, skins, materials, images, clips] = std::array::from_fn(|_| Items::new());
        Self { loaded: Loaded::new(model, limits), path, nodes, meshes, skins, materials, images, clips }
    }

    fn items<'py, 'a, T, Class: IntoPyObject<'py>>(
        &self,
        py: Python<'py>,
        kept: &'a Items,
        items: &[T],
        class: fn(Handle<T>) -> Class,
    ) -> PyResult<&'a Py<PyTuple>> {
        let objects = (0..items.len()).map(|index| class(self.loaded.handle(Id::new(index))));
        kept.get_or_try_init(py, || Ok(PyTuple::new(py, objects)?.unbind()))
    }

    fn stem(&self) -> Option<std::borrow::Cow<'_, str>> {
        Some(self.path.as_ref()?.file_stem()?.to_string_lossy())
    }
}

#[pymethods]
impl Scene {
    /// The hierarchy. Parents come before their children.
    #[getter]
    fn nodes(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.items(py, &self.nodes, &self.loaded.model.nodes, Node)
    }

    /// The meshes, each shown by any number of nodes.
    #[getter]
    fn meshes(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.items(py, &self.meshes, &self.loaded.model.meshes, Mesh)
    }

    /// The joint lists and bind poses.
    #[getter]
    fn skins(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.items(py, &self.skins, &self.loaded.model.skins, Skin)
    }

    /// The materials.
    #[getter]
    fn materials(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.items(py, &self.materials, &self.loaded.model.materials, Material)
    }

    /// The images that the materials use, each once.
    #[getter]
    fn images(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.items(py, &self.images, &self.loaded.model.images, Image)
    }

    /// The animation clips, in the file's order.
    #[getter]
    fn clips(&self, py: Python<'_>) -> PyResult<&Py<PyTuple>> {
        self.items(py, &self.clips, &self.loaded.model.clips, Clip)
    }

    /// The nodes that are joints of a skeleton.
    #[getter]
    fn joints(&self) -> Vec<Node> {
        let joints = self.loaded.model.nodes.iter().enumerate().filter(|(_, node)| node.role == Role::Joint);
        joints.map(|(index, _)| Node(self.loaded.handle(Id::new(index)))).collect()
    }

    /// The names of the sliders that drive blend shapes.
    #[getter]
    fn morphs(&self) -> Vec<&str> {
        self.loaded.model.morphs.iter().map(|morph| &*morph.name).collect()
    }

    /// What was repaired, guessed or left out. Damaged images join it once they have been read.
    #[getter]
    fn warnings(&self) -> Vec<LoadWarning> {
        self.loaded.model.warnings.iter().cloned().chain(self.loaded.surfaces.warnings()).map(LoadWarning).collect()
    }

    /// Such as "binary FBX" or "MQO".
    #[getter]
    fn format(&self) -> &str {
        self.loaded.model.source.format.name()
    }

    /// The program that saved the file, or "".
    #[getter]
    fn application(&self) -> &str {
        &self.loaded.model.source.application
    }

    /// The first node called `name`.
    fn node(&self, name: &str) -> PyResult<Node> {
        let found = self.loaded.model.find_node(name).map(|node| Node(self.loaded.handle(node)));
        found.ok_or_else(|| PyLookupError::new_err(format!("there is no node \"{name}\"")))
    }

    /// A clip by name or index, or the first that moves. "run" finds "Root|Run" if nothing else matches.
    #[pyo3(signature = (key=None))]
    fn clip(&self, key: Option<ClipKey<'_>>) -> PyResult<Clip> {
        Ok(Clip(self.loaded.handle(ClipKey::find(key, &self.loaded)?)))
    }

    /// Each node's world matrix in the default pose or at one moment of a clip: (nodes, 4, 4).
    #[pyo3(signature = (clip=None, time=None))]
    fn world_matrices<'py>(
        &self,
        py: Python<'py>,
        clip: Option<ClipKey<'_>>,
        time: Option<f32>,
    ) -> PyResult<Array<'py>> {
        let pose = ClipKey::pose(clip, time, &self.loaded)?;
        filled(py, &[pose.world_matrices().len(), 4, 4], |out| {
            crate::clip::write_matrices(pose.world_matrices().iter().copied(), out);
        })
    }

    /// A new scene that also has the clips of `others`, matched to this one's joints by name.
    #[pyo3(signature = (*others))]
    fn merge(&self, py: Python<'_>, others: Vec<Bound<'_, Self>>) -> PyResult<Self> {
        let others: Vec<&Self> = others.iter().map(Bound::get).collect();
        pool::run(py, || {
            let mut scene = self.loaded.model.scene().clone();
            self.stem().inspect(|stem| edit::name_stock_clips(&mut scene, stem));
            for other in others {
                let name = other.stem().unwrap_or("clip".into());
                edit::merge_clips(&mut scene, &other.loaded.model, &name).map_err(Raise::raise)?;
            }
            Ok(Self::new(Model::new(scene), self.loaded.limits, self.path.clone()))
        })
    }

    /// Writes a .glb, .gltf, .obj or .bvh file, whole or not at all, and returns what the format could not hold.
    ///
    /// With `clip` the file has only that clip, and with `time` only the pose at that moment. An OBJ is always a pose.
    #[pyo3(signature = (path, *, clip=None, time=None))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        clip: Option<ClipKey<'_>>,
        time: Option<f32>,
    ) -> PyResult<Vec<LoadWarning>> {
        let (clip, moment) = ClipKey::moment(clip, time, &self.loaded)?.unzip();
        let options = SaveOptions { clip, time: time.and(moment), limits: self.loaded.limits, ..Default::default() };
        let warnings = pool::run(py, || options.save(&self.loaded.model, path)).map_err(Raise::raise)?;
        Ok(warnings.into_iter().map(LoadWarning).collect())
    }

    /// Draws the scene on the CPU, and returns sRGB pixels with alpha: (height, width, 4). `path` also gets them as PNG.
    ///
    /// With neither `clip` nor `time` it shows the default pose. `size` is width and height. `view` is a name such as
    /// "front" or "top", or yaw and pitch in degrees. `background` is red, green, blue and alpha from 0 to 255.
    #[pyo3(signature = (
        path=None, *, clip=None, time=None, size=[512, 512], view=None, zoom=1.0, orthographic=false, background=None,
        skeleton=false, wireframe=false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn render<'py>(
        &self,
        py: Python<'py>,
        path: Option<PathBuf>,
        clip: Option<ClipKey<'_>>,
        time: Option<f32>,
        size: [u32; 2],
        view: Option<View>,
        zoom: f32,
        orthographic: bool,
        background: Option<[u8; 4]>,
        skeleton: bool,
        wireframe: bool,
    ) -> PyResult<Array<'py>> {
        let (angle, background) = (view.map(View::angle).transpose()?, background.unwrap_or(Shot::BACKGROUND));
        let (overlays, limits) = (Overlays { skeleton, wireframe, ..Overlays::default() }, self.loaded.limits);
        let shot = Shot { size, angle, zoom, orthographic, background, overlays, limits, ..Shot::default() };
        let pose = ClipKey::pose(clip, time, &self.loaded)?;
        let bitmap = pool::run(py, || picture::draw(&self.loaded, &shot, &pose, path.as_deref()))?;
        picture::into_array(py, bitmap)
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let (shot, pose) = (Shot { size: [384, 384], ..Shot::default() }, ClipKey::pose(None, None, &self.loaded)?);
        let png = pool::run(py, || picture::draw(&self.loaded, &shot, &pose, None).map(|bitmap| bitmap.to_png()))?;
        Ok(PyBytes::new(py, &png))
    }

    fn __repr__(&self) -> String {
        let model = &self.loaded.model;
        let name = self.path.as_ref().and_then(|path| path.file_name()).map(|name| format!(" {name:?}"));
        let triangles: usize = model.draw_meshes().iter().map(|mesh| mesh.triangles().len()).sum();
        let clips: Vec<&str> = model.clips.iter().map(|clip| clip.name()).collect();
        let clips = if clips.len() <= 8 { format!("{clips:?}") } else { clips.len().to_string() };
        format!(
            "<Scene{} ({}) nodes={} joints={} meshes={} triangles={triangles} materials={} clips={clips} warnings={}>",
            name.unwrap_or_default(),
            self.format(),
            model.nodes.len(),
            self.joints().len(),
            model.meshes.len(),
            model.materials.len(),
            self.warnings().len(),
        )
    }
}

/// Something that was repaired, guessed or left out.
#[pyclass(frozen, module = "kugutsu")]
pub struct LoadWarning(Warning);

#[pymethods]
impl LoadWarning {
    /// A stable name for programs, such as "missing-file".
    #[getter]
    fn kind(&self) -> &str {
        self.0.kind.name()
    }

    /// The name of the node, mesh, material, image or clip, or "" for the whole file.
    #[getter]
    fn object(&self) -> &str {
        &self.0.object
    }

    /// What happened, for people.
    #[getter]
    fn message(&self) -> &str {
        &self.0.message
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<LoadWarning {} {:?}>", self.kind(), self.0.to_string())
    }
}
