//! Skins: a cluster for each joint, with its vertices, weights and bind matrices.

use crate::document::{Class, ObjectId};
use crate::import::Import;
use crate::node::Hierarchy;
use crate::record::Record;
use glam::{DAffine3, DMat4, Mat4};
use kugutsu_core::scene::{Id, Influence, NodeId, Role, Scene, Skin, Skinning, Weights};
use kugutsu_core::{Cause, WarningKind};

/// Joints are numbered in 16 bits, and one number is kept for the mesh's own node.
const MOST_CLUSTERS: usize = u16::MAX as usize;

/// A skin's joints, before it is known which instance of the mesh they move.
pub struct Binding {
    joints: Vec<Joint>,
    /// Some vertices have no weight, and follow the mesh's own node as one more joint.
    has_unweighted: bool,
}

struct Joint {
    member: usize,
    /// From the mesh's node to the joint in the bind pose, in the file's space.
    bind: Option<DAffine3>,
    /// The joint's world matrix in the bind pose, in the file's space.
    bind_world: Option<DAffine3>,
}

pub fn read(
    import: &Import<'_>,
    hierarchy: &Hierarchy<'_>,
    geometry: ObjectId,
    name: &str,
    vertices: usize,
) -> Option<(Weights, Binding)> {
    let document = &import.document;
    let mut skins = document.members(geometry, Class::Skin);
    let skin = skins.next()?;
    if skins.any(|other| document.members(other, Class::Cluster).next().is_some()) {
        import.warn(WarningKind::Unsupported, name, "it has several skins, of which only the first is used");
    }
    let with_joint = |cluster: ObjectId| {
        let member = document.members(cluster, Class::Model).find_map(|model| hierarchy.member_of(model));
        let record = import.object(cluster).record;
        if member.is_none() && record.child("Indexes").is_some() {
            import.warn(WarningKind::Repaired, name, "weights for a joint that is not in the file were dropped");
        }
        Some((member?, record))
    };
    let clusters: Vec<(usize, Record<'_>)> = document.members(skin, Class::Cluster).filter_map(with_joint).collect();
    if clusters.len() > MOST_CLUSTERS {
        import
            .object(skin)
            .record
            .fail(Cause::Unsupported(format!("the skin of {name} has more than {MOST_CLUSTERS} joints")));
        return None;
    } else if clusters.is_empty() {
        return None;
    }

    let read = |&(member, record): &(usize, Record<'_>)| {
        let joint = Joint { member, bind: matrix(record, "Transform"), bind_world: matrix(record, "TransformLink") };
        (joint, (record.array::<u32>("Indexes"), record.array::<f32>("Weights")))
    };
    let read: Vec<_> = if vertices < 2000 { clusters.iter().map(read).collect() } else { import.map(&clusters, read) };
    let (joints, pulls): (Vec<Joint>, Vec<_>) = read.into_iter().unzip();
    let is_damaged = |(indices, weights): &(Vec<u32>, Vec<f32>)| {
        indices.len() != weights.len() || indices.iter().max().is_some_and(|&highest| highest as usize >= vertices)
    };
    if pulls.iter().any(is_damaged) {
        import.warn(WarningKind::Repaired, name, "weights for vertices that do not exist were dropped");
    }
    if joints.iter().zip(&pulls).any(|(joint, pulls)| joint.bind.is_none() && !pulls.0.is_empty()) {
        import.warn(
            WarningKind::Repaired,
            name,
            "a bind matrix is missing or degenerate, and was rebuilt from the pose",
        );
    }

    let pairs = (0..).zip(&pulls).flat_map(|(joint, (indices, weights))| {
        indices.iter().zip(weights).map(move |(&vertex, &weight)| (vertex, Influence { joint, weight }))
    });
    let own_node = joints.len() as u32;
    let mut weights = Weights::gather(vertices, pairs, own_node);
    weights.skinning = skinning(import.object(skin).record, vertices);
    let has_unweighted = weights.influences.iter().any(|influence| influence.joint == own_node);
    Some((weights, Binding { joints, has_unweighted }))
}

fn matrix(cluster: Record<'_>, name: &str) -> Option<DAffine3> {
    let matrix = DAffine3::from_mat4(DMat4::from_cols_array(cluster.array::<f64>(name).first_chunk()?));
    (matrix.is_finite() && matrix.matrix3.determinant() != 0.0).then_some(matrix)
}

fn skinning(skin: Record<'_>, vertices: usize) -> Skinning {
    match skin.string("SkinningType") {
        b"DualQuaternion" => Skinning::DualQuaternion,
        b"Blend" => {
            let mut shares = vec![0.0; vertices];
            for (vertex, share) in skin.array::<u32>("Indexes").into_iter().zip(skin.array::<f32>("BlendWeights")) {
                if let Some(slot) = shares.get_mut(vertex as usize).filter(|_| share > 0.0) {
                    *slot = share.min(1.0);
                }
            }
            if shares.iter().all(|&share| share == 0.0) { Skinning::Linear } else { Skinning::Blended(shares) }
        }
        _ => Skinning::Linear,
    }
}

impl Binding {
    /// The skin of the instance on `node`. `to_file` takes the mesh's vertices to the file's space of member `user`.
    pub fn skin(
        &self,
        hierarchy: &Hierarchy<'_>,
        scene: &mut Scene,
        user: usize,
        node: NodeId,
        to_file: DAffine3,
    ) -> Skin {
        let mut skin = Skin::default();
        for joint in &self.joints {
            let rebuilt =
                || joint.bind_world.unwrap_or_else(|| hierarchy.world(joint.member)).inverse() * hierarchy.world(user);
            let bind = hierarchy.members[joint.member].inner.matrix() * joint.bind.unwrap_or_else(rebuilt) * to_file;
            skin.inverse_binds.push(Some(DMat4::from(bind).as_mat4()).filter(Mat4::is_finite).unwrap_or_default());
            skin.joints.push(Id::new(joint.member));
            // Any model can be a joint: 3ds Max rigs are often made of dummies.
            if hierarchy.members[joint.member].geometry.is_none() {
                scene.nodes[joint.member].role = Role::Joint;
            }
        }
        if self.has_unweighted {
            skin.joints.push(node);
            skin.inverse_binds.push(Mat4::IDENTITY);
        }
        skin
    }
}
