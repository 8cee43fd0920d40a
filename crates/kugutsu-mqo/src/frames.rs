//! The objects' hierarchy and pivots.
//!
//! Vertices are stored in world space, so a local frame moves nothing: it only says where the object turns.

use crate::object::Object;
use kugutsu_core::WarningKind;
use kugutsu_core::glam::{DAffine3, DMat4, DVec3, EulerRot, Quat};
use kugutsu_core::scene::{Mesh, Transform};

/// A frame that scales by more than this, or less than its inverse, would cost the vertices their precision.
const MOST_SCALE: f64 = 1e6;

pub(crate) struct Frame {
    /// An earlier object.
    pub parent: Option<usize>,
    pub local: Transform,
    pub world: DAffine3,
}

/// The frame of each object, in the file's unit.
pub(crate) fn resolve(objects: &mut [Object]) -> Vec<Frame> {
    let (mut frames, mut ancestors) = (Vec::<Frame>::with_capacity(objects.len()), Vec::<(u32, usize)>::new());
    for (index, object) in objects.iter_mut().enumerate() {
        ancestors.truncate(ancestors.partition_point(|&(depth, _)| depth < object.depth));
        let parent = ancestors.last().map(|&(_, parent)| parent);
        ancestors.push((object.depth, index));

        let [head, pitch, bank] = object.rotation.to_array().map(f32::to_radians);
        let rotation = Quat::from_euler(EulerRot::YXZ, head, pitch, bank);
        let mut local = Transform { translation: object.translation, rotation, scale: object.scale };
        let above = parent.map_or(DAffine3::IDENTITY, |parent| frames[parent].world);
        if !is_reversible(above * local.precise_matrix()) {
            object.warn(WarningKind::Repaired, "the local frame's scale is zero or extreme, and was reset");
            local.scale = Transform::IDENTITY.scale;
        }
        frames.push(Frame { parent, local, world: above * local.precise_matrix() });
    }
    frames
}

fn is_reversible(frame: DAffine3) -> bool {
    let moderate = |numbers: [f64; 9]| numbers.iter().all(|it| it.abs() <= MOST_SCALE);
    let inverse = frame.matrix3.try_inverse();
    moderate(frame.matrix3.to_cols_array()) && inverse.is_some_and(|inverse| moderate(inverse.to_cols_array()))
}

/// Takes `mesh` from world space into `frame`, and from the file's unit to metres.
pub(crate) fn localize(mesh: &mut Mesh, frame: DAffine3, metres: f64) {
    let to_local = DAffine3::from_scale(DVec3::splat(metres)) * frame.inverse();
    mesh.transform(&DMat4::from(to_local).as_mat4());
}
