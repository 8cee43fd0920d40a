//! The data model: flat arrays that refer to each other by typed index.
//!
//! A [`Scene`] is right-handed and Y up, in metres and seconds, with counter-clockwise front faces, linear vertex
//! colours and the UV origin at the top left. [`Scene::check`] states what else always holds.

mod basis;
mod bounds;
mod check;
mod color;
mod id;
mod material;
mod mesh;
mod node;
mod transform;

pub use basis::Basis;
pub use bounds::Bounds;
pub use check::Violation;
pub use color::{linear_to_srgb, srgb_to_linear};
pub use id::{CameraId, ClipId, Id, ImageId, LightId, MaterialId, MeshId, MorphId, NodeId, SkinId};
pub use material::{
    AlphaMode, BlendMode, Channel, Classic, Factors, Filter, Image, ImageData, Map, MapKind, Material, Pbr, Texture,
    UvTransform, Wrap,
};
pub use mesh::{
    Attribute, BlendShape, Boundary, ColorSet, Crease, Influence, Mapping, Mesh, Skinning, Subdivision, UvBoundary,
    UvSet, Weights,
};
pub use node::{Camera, Light, LightKind, Lod, MeshInstance, Morph, Node, Projection, Role, Skin, Value};
pub use transform::Transform;

use crate::Warning;
use crate::animation::Clip;
use glam::Vec3;

/// Everything in a model file, with all that is peculiar to its format resolved.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// What the file says about itself.
    pub source: Source,
    /// The hierarchy. Parents come before their children.
    pub nodes: Vec<Node>,
    /// Polygon meshes, each shown by any number of nodes.
    pub meshes: Vec<Mesh>,
    /// Joint lists and bind poses.
    pub skins: Vec<Skin>,
    /// The sliders that drive blend shapes.
    pub morphs: Vec<Morph>,
    /// Materials.
    pub materials: Vec<Material>,
    /// The images that materials use, each once.
    pub images: Vec<Image>,
    /// Cameras.
    pub cameras: Vec<Camera>,
    /// Lights.
    pub lights: Vec<Light>,
    /// The colour of the ambient light.
    pub ambient: Vec3,
    /// Animation clips, in the file's order.
    pub clips: Vec<Clip>,
    /// What was repaired, guessed or left out.
    pub warnings: Vec<Warning>,
}

/// What a model file says about itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// The file format.
    pub format: Format,
    /// The format's version as the format writes it: `7400`, `1.1`.
    pub version: String,
    /// The program that saved the file, if it says.
    pub application: String,
    /// Metres per unit of the file.
    pub unit: f64,
    /// The file states no unit, so `unit` is an assumption.
    pub unit_assumed: bool,
    /// The direction that was up in the file.
    pub up: Vec3,
}

/// The formats that a [`Scene`] can come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// Built by a program.
    #[default]
    Generated,
    /// Binary FBX.
    FbxBinary,
    /// ASCII FBX.
    FbxAscii,
    /// A Metasequoia document.
    Mqo,
    /// A Metasequoia archive.
    Mqoz,
}

impl Format {
    /// The format's name, for people.
    pub fn name(self) -> &'static str {
        match self {
            Self::Generated => "generated",
            Self::FbxBinary => "binary FBX",
            Self::FbxAscii => "ASCII FBX",
            Self::Mqo => "MQO",
            Self::Mqoz => "MQOZ",
        }
    }
}

impl Scene {
    /// The first node called `name`.
    pub fn find_node(&self, name: &str) -> Option<NodeId> {
        self.nodes.iter().position(|node| node.name == name).map(Id::new)
    }

    /// The first material called `name`.
    pub fn find_material(&self, name: &str) -> Option<MaterialId> {
        self.materials.iter().position(|material| material.name == name).map(Id::new)
    }

    /// The first morph called `name`.
    pub fn find_morph(&self, name: &str) -> Option<MorphId> {
        self.morphs.iter().position(|morph| morph.name == name).map(Id::new)
    }

    /// The clip called `name`. Failing that, letter case and a prefix are forgiven: `run` finds `Root|Run`.
    pub fn find_clip(&self, name: &str) -> Option<ClipId> {
        let find = |accept: &dyn Fn(&str) -> bool| self.clips.iter().position(|clip| accept(clip.name()));
        let wanted = name.to_lowercase();
        find(&|clip| clip == name)
            .or_else(|| find(&|clip| clip.to_lowercase() == wanted))
            .or_else(|| find(&|clip| clip.rsplit('|').next().is_some_and(|last| last.to_lowercase() == wanted)))
            .or_else(|| find(&|clip| clip.split('|').any(|part| part.to_lowercase() == wanted)))
            .map(Id::new)
    }

    /// The clip to play when none is named: the first that moves for more than two frames, or else the first with keys.
    pub fn default_clip(&self) -> Option<ClipId> {
        let plays = |clip: &Clip| clip.moves() && clip.duration() * clip.frame_rate() > 2.5;
        let first = |accept: &dyn Fn(&Clip) -> bool| self.clips.iter().position(accept);
        first(&plays).or_else(|| first(&|clip| !clip.is_empty())).map(Id::new)
    }

    /// The nodes that show a mesh, hidden ones included.
    pub fn instances(&self) -> impl Iterator<Item = (NodeId, &MeshInstance)> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| Some((Id::new(index), node.mesh.as_ref()?)))
    }
}
