//! Another unit, up axis or handedness for a whole scene.

use crate::EditError;
use crate::clips::edit_clips;
use glam::{DMat3, DMat4, DVec3, Quat, Vec3};
use kugutsu_core::Scene;
use kugutsu_core::animation::NodeTracks;
use kugutsu_core::scene::{Basis, Mesh, Node, NodeId, Projection, Role, Transform};
use rayon::prelude::*;

/// Coordinates to express a scene in. The default is the space that scenes are loaded in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// Metres per unit: 0.01 for centimetres.
    pub unit: f64,
    /// Makes the model this many times as large.
    pub scale: f64,
    /// The axis that points up.
    pub up: Up,
    /// Negates the axis that points at the viewer, as Direct3D does. Front faces are then clockwise on the screen.
    pub left_handed: bool,
}

/// The axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// X is up, and what was X becomes -Y.
    X,
    /// As in glTF, Maya and Unity.
    #[default]
    Y,
    /// As in Blender, 3ds Max and Unreal. What was Z becomes -Y.
    Z,
}

impl Default for Space {
    fn default() -> Self {
        Self { unit: 1.0, scale: 1.0, up: Up::Y, left_handed: false }
    }
}

impl Space {
    /// The change of coordinates from a loaded scene to this space.
    pub fn basis(&self) -> Basis {
        let (x, y, z) = match self.up {
            Up::X => (DVec3::NEG_Y, DVec3::X, DVec3::Z),
            Up::Y => (DVec3::X, DVec3::Y, DVec3::Z),
            Up::Z => (DVec3::X, DVec3::Z, DVec3::NEG_Y),
        };
        Basis { axes: DMat3::from_cols(x, y, if self.left_handed { -z } else { z }), scale: self.scale / self.unit }
    }
}

/// Expresses a loaded scene in `space`. See [`change_basis`].
pub fn change_space(scene: &mut Scene, space: Space) -> Result<(), EditError> {
    change_basis(scene, space.basis())
}

/// Bakes `basis` into vertices, transforms, bind matrices and clips, so that no node gains a scale or a turn.
///
/// Cameras and lights still look along their node's -Z. A mirroring basis reverses each face, so that its winding
/// still agrees with its normals.
pub fn change_basis(scene: &mut Scene, basis: Basis) -> Result<(), EditError> {
    if basis == Basis::IDENTITY {
        return Ok(());
    }
    if !(basis.scale > 0.0 && (basis.scale as f32).is_normal()) || overflows(scene, basis.scale) {
        return Err(EditError::BadScale(basis.scale));
    }
    let viewing = Basis { axes: DMat3::from_diagonal(DVec3::new(basis.axes.determinant(), 1.0, 1.0)), ..basis };
    if viewing != basis {
        separate_cameras_and_lights(scene);
    }
    let inner: Vec<Basis> = scene.nodes.iter().map(|node| if looks(node) { viewing } else { basis }).collect();
    let changes = scene.nodes.iter().zip(&inner);
    let changes: Vec<NodeChange> =
        changes.map(|(node, &own)| NodeChange(node.parent.map_or(basis, |it| inner[it.index()]), own)).collect();

    for (node, change) in scene.nodes.iter_mut().zip(&changes) {
        let Transform { translation, rotation, scale } = node.transform;
        node.transform = Transform {
            translation: change.translation(translation),
            rotation: change.rotation(rotation),
            scale: change.scale(scale),
        };
        node.lod.iter_mut().filter(|lod| !lod.relative).for_each(|lod| lod.threshold *= basis.scale as f32);
    }
    edit_clips(scene, |tracks| {
        for node in &mut tracks.nodes {
            let change = &changes[node.node.index()];
            node.translation.values.iter_mut().for_each(|it| *it = change.translation(*it));
            node.rotation.values.iter_mut().for_each(|it| *it = change.rotation(*it));
            node.scale.values.iter_mut().for_each(|it| *it = change.scale(*it));
        }
    });
    let to_old = basis.matrix().inverse();
    for (joint, bind) in scene.skins.iter_mut().flat_map(|skin| skin.joints.iter().zip(&mut skin.inverse_binds)) {
        *bind = (DMat4::from(inner[joint.index()].matrix()) * bind.as_dmat4() * DMat4::from(to_old)).as_mat4();
        // glTF demands exactly this, and the scale times its inverse may be off by a rounding.
        bind.w_axis.w = 1.0;
    }
    scene.meshes.par_iter_mut().for_each(|mesh| mesh.transform(&DMat4::from(basis.matrix()).as_mat4()));
    let resize = |length: f32| (length * basis.scale as f32).clamp(f32::MIN_POSITIVE, f32::MAX / 2.0);
    for camera in &mut scene.cameras {
        camera.near = resize(camera.near);
        camera.far = resize(camera.far).max(camera.near * 1.001);
        if let Projection::Orthographic { height } = &mut camera.projection {
            *height = resize(*height);
        }
    }
    Ok(())
}

/// Whether a length in the scene would no longer be finite.
fn overflows(scene: &Scene, scale: f64) -> bool {
    let too_long = |length: &Vec3| !(*length * scale as f32).is_finite();
    let in_mesh =
        |mesh: &Mesh| mesh.positions.iter().chain(mesh.shapes.iter().flat_map(|it| &it.offsets)).any(too_long);
    let mut binds = scene.skins.iter().flat_map(|skin| &skin.inverse_binds);
    let mut animated = scene.clips.iter().flat_map(|clip| clip.tracks().nodes);
    scale > 1.0
        && (scene.meshes.iter().any(in_mesh)
            || scene.nodes.iter().any(|node| too_long(&node.transform.translation))
            || binds.any(|bind| too_long(&bind.w_axis.truncate()))
            || animated.any(|node| node.translation.values.iter().any(too_long)))
}

/// The bases of a node's parent and of the node itself.
struct NodeChange(Basis, Basis);

impl NodeChange {
    fn translation(&self, translation: Vec3) -> Vec3 {
        self.0.point(translation.as_dvec3()).as_vec3()
    }

    fn rotation(&self, rotation: Quat) -> Quat {
        self.0.node_rotation(rotation.as_dquat(), &self.1).as_quat()
    }

    fn scale(&self, scale: Vec3) -> Vec3 {
        self.0.node_scale(scale.as_dvec3(), &self.1).as_vec3()
    }
}

/// Whether the node's own axes have a meaning, which must not change.
pub(crate) fn looks(node: &Node) -> bool {
    node.camera.is_some() || node.light.is_some()
}

/// A mesh turns with the scene and a camera does not, so the two cannot share a node.
fn separate_cameras_and_lights(scene: &mut Scene) {
    let mut helpers = foldhash::HashMap::default();
    for index in 0..scene.nodes.len() {
        let (node, parent) = (&mut scene.nodes[index], NodeId::new(index));
        if looks(node) && node.mesh.is_some() {
            let (name, visible, camera, light) =
                (node.name.clone(), node.visible, node.camera.take(), node.light.take());
            let role = Role::Helper;
            let helper = Node { name, parent: Some(parent), role, visible, camera, light, ..Node::default() };
            helpers.insert(parent, NodeId::push(&mut scene.nodes, helper));
        }
    }
    if !helpers.is_empty() {
        edit_clips(scene, |tracks| {
            let shown_alike = |node: &NodeTracks| {
                Some(NodeTracks { visibility: node.visibility.clone(), ..NodeTracks::new(*helpers.get(&node.node)?) })
            };
            let added: Vec<NodeTracks> = tracks.nodes.iter().filter_map(shown_alike).collect();
            tracks.nodes.extend(added);
        });
    }
}
