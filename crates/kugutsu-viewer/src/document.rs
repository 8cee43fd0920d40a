//! An open model, and what the user has changed in how it shows.

use crate::Loaded;
use crate::playback::Playback;
use kugutsu::animation::{Clip, Pose};
use kugutsu::instance::{Appearance, MaterialState};
use kugutsu::render::{Camera, Framing, Shown, uv_checker};
use kugutsu::scene::{Bounds, ClipId, Image, ImageData, ImageId, Material, MorphId, NodeId};
use kugutsu::texture::Surfaces;
use kugutsu::{Limits, Model, Scene, Warning};
use kugutsu_wgpu::{GpuModel, Renderer};
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// A clip is framed at up to this many moments, and at fewer if that would pose more vertices than this.
const FRAMED_MOMENTS: usize = 16;
const FRAMED_VERTICES: usize = 2_000_000;

/// The files that a document was read from.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source {
    pub model: PathBuf,
    pub clips: Vec<PathBuf>,
}

impl Source {
    pub fn with_clips(&self, files: &[PathBuf]) -> Self {
        let new = files.iter().filter(|file| !self.clips.contains(file));
        Self { model: self.model.clone(), clips: self.clips.iter().chain(new).cloned().collect() }
    }
}

pub(crate) struct Document {
    pub source: Source,
    pub gpu: GpuModel,
    pub warnings: Vec<Warning>,
    /// The clip that it opens on, and the time at which it opens paused.
    pub start: (Option<ClipId>, Option<f32>),
    pub load_time: Duration,
    /// Around what shows in the default pose.
    pub bounds: Bounds,
    pub children: Vec<Vec<NodeId>>,
    pub pose: Pose,
    pub shown: Shown,
    /// Weights set by sliders, which win over the clip's.
    pub morphs: BTreeMap<MorphId, f32>,
    /// The nodes whose children the tree does not list.
    pub folded: BTreeSet<NodeId>,
    pub thumbnails: crate::panels::Thumbnails,
    checkered: OnceCell<GpuModel>,
}

impl Document {
    pub fn new(
        source: Source,
        Loaded { model, clip, time }: Loaded,
        renderer: &Renderer,
        limits: &Limits,
        started: Instant,
    ) -> Result<Self, kugutsu_wgpu::Error> {
        let surfaces = Surfaces::new(&model, limits);
        let gpu = renderer.upload_with(model, surfaces)?;
        let model = gpu.model();
        let mut children = vec![Vec::new(); model.nodes.len()];
        for (index, node) in model.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                children[parent.index()].push(NodeId::new(index));
            }
        }
        let (pose, mut framing) = (Pose::new(model), Framing::new(&Camera::default(), 1.0));
        framing.add_pose(model, &pose, Shown::DEFAULT);
        Ok(Self {
            source,
            warnings: [model.warnings.clone(), gpu.surfaces().warnings()].concat(),
            start: (clip.or(model.default_clip()), time),
            load_time: started.elapsed(),
            bounds: framing.bounds(),
            children,
            pose,
            shown: Shown::default(),
            morphs: BTreeMap::new(),
            folded: crate::panels::folded_at_first(model),
            thumbnails: Default::default(),
            checkered: OnceCell::new(),
            gpu,
        })
    }

    pub fn model(&self) -> &Model {
        self.gpu.model()
    }

    pub fn clip(&self, playback: &Playback) -> Option<&Clip> {
        playback.clip.map(|clip| &self.model()[clip])
    }

    /// The model with plain materials, and the appearance that lays the UV checker on them.
    pub fn checkered(&self, renderer: &Renderer) -> Result<(&GpuModel, Appearance), kugutsu_wgpu::Error> {
        let appearance = MaterialState { texture: Some(ImageId::new(0)), ..MaterialState::UNCHANGED }.into();
        if let Some(gpu) = self.checkered.get() {
            return Ok((gpu, appearance));
        }
        let plain =
            |own: &Material| Material { double_sided: own.double_sided, vertex_colors: false, ..Material::default() };
        let checker = ImageData { bytes: uv_checker().to_png().into(), file: None };
        let stand_in = Scene {
            materials: self.model().materials.iter().map(plain).collect(),
            images: vec![Image { data: Some(checker), ..Image::default() }],
            ..Scene::default()
        };
        let gpu = renderer.upload_with(self.gpu.model().clone(), Surfaces::new(&stand_in, &Limits::default()))?;
        Ok((self.checkered.get_or_init(|| gpu), appearance))
    }

    /// The model, its clip files, its sidecar and its textures.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let images = self.model().images.iter().filter_map(|image| image.data.as_ref()?.file.clone());
        let own = [self.source.model.clone(), self.source.model.with_extension("mqx")];
        own.into_iter().chain(self.source.clips.iter().cloned()).chain(images)
    }

    /// Takes over what the user changed in an earlier version of the same model.
    pub fn inherit(&mut self, old: &Self) {
        let (before, now) = (old.model(), self.gpu.model());
        // Names are not unique, so the same index has the first claim.
        let node = |id: NodeId| match now.nodes.get(id.index()) {
            Some(same) if same.name == before[id].name => Some(id),
            _ => now.find_node(&before[id].name),
        };
        let morph = |id: MorphId| match now.morphs.get(id.index()) {
            Some(same) if same.name == before[id].name => Some(id),
            _ => now.find_morph(&before[id].name),
        };
        self.shown.chosen = old.shown.chosen.iter().filter_map(|(&id, &shown)| Some((node(id)?, shown))).collect();
        self.folded = old.folded.iter().filter_map(|&id| node(id)).collect();
        self.morphs = old.morphs.iter().filter_map(|(&id, &weight)| Some((morph(id)?, weight))).collect();
    }

    pub fn set_pose(&mut self, playback: &Playback) {
        match playback.clip {
            Some(clip) => self.pose.sample(&self.gpu.model()[clip], playback.time),
            None => self.pose.reset(),
        }
        self.morphs.iter().for_each(|(&morph, &weight)| self.pose.set_morph_weight(morph, weight));
        self.pose.update();
    }

    /// Frames the current pose, and the whole of `clip`.
    pub fn framing(&self, clip: Option<&Clip>, camera: &Camera, aspect: f32) -> Framing {
        let (model, mut framing) = (self.model(), Framing::new(camera, aspect));
        framing.add_pose(model, &self.pose, &self.shown);
        if let Some(clip) = clip.filter(|clip| clip.moves()) {
            let vertices: usize = model.instances().map(|(_, it)| model.draw_mesh(it.mesh).vertices.len()).sum();
            let steps = (FRAMED_VERTICES / vertices.max(1)).clamp(1, FRAMED_MOMENTS);
            for time in (0..=steps).map(|step| clip.duration() * step as f32 / steps as f32) {
                framing.add_pose(model, &Pose::at(model, clip, time), &self.shown);
            }
        }
        framing
    }
}
