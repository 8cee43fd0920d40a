//! The hierarchy, and what hangs on it.

use super::{CameraId, LightId, MaterialId, MeshId, NodeId, SkinId, Transform};
use glam::{Mat4, Vec3};

/// A place in the hierarchy.
#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// As the artist wrote it. Not unique.
    pub name: String,
    /// An earlier node, or `None` for a root.
    pub parent: Option<NodeId>,
    /// The default pose, relative to the parent.
    pub transform: Transform,
    /// What the node is for.
    pub role: Role,
    /// Whether the node's own content shows in the default pose. Readers have already applied inherited visibility.
    pub visible: bool,
    /// Set for a node in a level-of-detail group. Levels after the first are not `visible`.
    pub lod: Option<Lod>,
    /// The mesh that it shows.
    pub mesh: Option<MeshInstance>,
    /// A camera that looks along the node's -Z, with +Y up.
    pub camera: Option<CameraId>,
    /// A light that shines along the node's -Z.
    pub light: Option<LightId>,
    /// The artist's own properties, in the file's order.
    pub properties: Vec<(String, Value)>,
}

impl Default for Node {
    fn default() -> Self {
        Self {
            name: String::new(),
            parent: None,
            transform: Transform::IDENTITY,
            role: Role::Object,
            visible: true,
            lod: None,
            mesh: None,
            camera: None,
            light: None,
            properties: Vec::new(),
        }
    }
}

/// What a [`Node`] is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// An ordinary object or group.
    #[default]
    Object,
    /// A joint of a skeleton.
    Joint,
    /// Not in the file: added because one translation, rotation and scale cannot express what the file says.
    Helper,
    /// Part of a rig's controls, such as a Keynote anchor or a NURBS curve. Drawn only when asked for by name.
    RigControl,
}

/// A node's place in a level-of-detail group.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lod {
    /// The node whose children are the levels.
    pub group: NodeId,
    /// 0 is the most detailed.
    pub level: u32,
    /// Where this level takes over: a distance from the camera in metres, or a share of the screen.
    pub threshold: f32,
    /// `threshold` is a share of the screen, from 0 to 1.
    pub relative: bool,
}

/// One showing of a mesh.
#[derive(Clone, Debug, PartialEq)]
pub struct MeshInstance {
    /// The mesh.
    pub mesh: MeshId,
    /// The material of each slot of the mesh. A slot past the end has none.
    pub materials: Vec<Option<MaterialId>>,
    /// Present exactly when the mesh has weights. The joints then place the mesh in the world, and the node does not.
    pub skin: Option<SkinId>,
}

impl MeshInstance {
    /// The material of `slot`, if it has one.
    pub fn material(&self, slot: u32) -> Option<MaterialId> {
        self.materials.get(slot as usize).copied().flatten()
    }
}

/// The joints that a mesh's [`Weights`](super::Weights) count.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// At most 65,536 nodes. One node can occur more than once, with different bind matrices.
    pub joints: Vec<NodeId>,
    /// For each joint, from the mesh's space to the joint's space in the bind pose.
    pub inverse_binds: Vec<Mat4>,
}

/// A slider that drives [`BlendShape`](super::BlendShape)s.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// As the artist wrote it. Not unique.
    pub name: String,
    /// The default pose's weight: 0 is off and 1 is full.
    pub weight: f32,
}

/// The value of a user property.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// On or off.
    Bool(bool),
    /// A whole number.
    Integer(i64),
    /// A number.
    Number(f64),
    /// A vector or colour, as stored.
    Vector(Vec<f64>),
    /// Text.
    Text(String),
}

/// A camera.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// As the artist wrote it.
    pub name: String,
    /// Perspective or parallel.
    pub projection: Projection,
    /// Width over height.
    pub aspect: f32,
    /// The distance of the near clipping plane. Positive.
    pub near: f32,
    /// The distance of the far clipping plane. Greater than `near`.
    pub far: f32,
}

/// How a [`Camera`] projects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Things shrink with distance.
    Perspective {
        /// The full vertical field of view, in radians.
        fov_y: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The full height of the view.
        height: f32,
    },
}

/// A light.
#[derive(Clone, Debug, PartialEq)]
pub struct Light {
    /// As the artist wrote it.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// Linear colour.
    pub color: Vec3,
    /// Multiplies the colour. 1 is the authoring tool's usual light.
    pub intensity: f32,
}

/// The shape of a [`Light`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Shines every way from one point.
    Point,
    /// Parallel rays.
    Directional,
    /// A cone.
    Spot {
        /// Radians from the axis at which the light starts to fade.
        inner: f32,
        /// Radians from the axis at which it ends.
        outer: f32,
    },
    /// A glowing surface or volume.
    Area,
}
