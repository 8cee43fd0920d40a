//! The joints of a document, whichever kind of rig they come from.

use foldhash::HashMap;
use kugutsu_core::geometry::Adjacency;
use kugutsu_core::glam::{DAffine3, Mat4, Vec3};
use kugutsu_core::scene::{Bounds, Id, Node, Role, Skin, Transform};
use kugutsu_core::{Cause, Scene, Warning, WarningKind};
use std::sync::{Arc, Mutex, PoisonError};

const MOST_JOINTS: usize = 1 << 16;
/// A joint's mirror image is another joint if they are within this share of the skeleton's size.
const SYMMETRY: f32 = 1e-3;
/// How many joints with nearly the same X are tried as a joint's twin.
const MOST_CANDIDATES: usize = 256;

/// A joint at rest, in world space and the file's unit. Its axes are the world's.
pub(super) struct Joint {
    pub name: String,
    pub position: Vec3,
    /// Any other joint: the file's order is kept until the nodes are made.
    pub parent: Option<u32>,
}

/// The joints that all weights count.
#[derive(Default)]
pub(crate) struct Skeleton {
    pub(super) joints: Vec<Joint>,
    /// The joint that holds unweighted vertices in place.
    still: Option<u32>,
}

impl Skeleton {
    pub(super) fn still_joint(&mut self) -> u32 {
        *self.still.get_or_insert_with(|| {
            self.joints.push(Joint { name: "unweighted".into(), position: Vec3::ZERO, parent: None });
            self.joints.len() as u32 - 1
        })
    }

    pub fn check_size(&self) -> Result<(), Cause> {
        match self.joints.len() {
            ..=MOST_JOINTS => Ok(()),
            count => Err(Cause::Unsupported(format!("{count} bones are more than the {MOST_JOINTS} of one skin"))),
        }
    }

    pub fn twins(&self) -> Twins {
        let mut joints: Vec<_> = (0..).zip(&self.joints).map(|(index, joint)| (index, joint.position)).collect();
        joints.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        let bounds = Bounds::of(joints.iter().map(|joint| joint.1));
        let parents = self.joints.iter().map(|joint| joint.parent.map(|it| self.joints[it as usize].position));
        let tolerance = bounds.min.distance(bounds.max) * SYMMETRY;
        Twins { joints, parents: parents.collect(), tolerance, known: Mutex::default() }
    }

    /// Adds a node for each joint, parents first, and the skin that all skinned meshes share.
    pub fn add_to(mut self, scene: &mut Scene) {
        let count = self.joints.len();
        let parents: Vec<u32> = self.joints.iter().map(|joint| joint.parent.unwrap_or(count as u32)).collect();
        let children = Adjacency::new(count + 1, &parents);
        let unit = scene.source.unit;
        let metres = |position: Vec3| (position.as_dvec3() * unit).as_vec3();
        let (mut nodes, mut pending) = (vec![None; count], Vec::new());

        // Whatever the true roots do not reach hangs on a loop of parents.
        for top in children.of(count as u32).iter().map(|&root| root as usize).chain(0..count) {
            if nodes[top].is_some() {
                continue;
            }
            if self.joints[top].parent.take().is_some() {
                let message = "the bone's parents form a loop, so it was made a root";
                scene.warnings.push(Warning::new(WarningKind::Repaired, &self.joints[top].name, message));
            }
            pending.push(top);
            while let Some(index) = pending.pop() {
                let joint = &self.joints[index];
                let origin = joint.parent.map_or(Vec3::ZERO, |parent| self.joints[parent as usize].position);
                let node = Node {
                    name: joint.name.clone(),
                    parent: joint.parent.and_then(|parent| nodes[parent as usize]),
                    transform: Transform::from_translation(metres(joint.position) - metres(origin)),
                    role: if self.still == Some(index as u32) { Role::Helper } else { Role::Joint },
                    ..Node::default()
                };
                nodes[index] = Some(Id::push(&mut scene.nodes, node));
                let below = children.of(index as u32).iter().rev().map(|&child| child as usize);
                pending.extend(below.filter(|&child| nodes[child].is_none()));
            }
        }
        if scene.meshes.iter().any(|mesh| mesh.weights.is_some()) {
            let inverse_binds = self.joints.iter().map(|it| Mat4::from_translation(-metres(it.position))).collect();
            scene.skins.push(Skin { joints: nodes.into_iter().flatten().collect(), inverse_binds });
        }
    }
}

/// Finds the joint that moves the mirror image of what a joint moves: the right hand for the left.
pub(crate) struct Twins {
    /// Each joint's index and position, by ascending X.
    joints: Vec<(u32, Vec3)>,
    /// The position of each joint's parent.
    parents: Vec<Option<Vec3>>,
    tolerance: f32,
    /// Most objects have the same mirror.
    known: Mutex<HashMap<[u64; 12], Arc<[u32]>>>,
}

impl Twins {
    /// For each joint, the one at its image under `reflection`, or else itself.
    pub fn under(&self, reflection: DAffine3) -> Arc<[u32]> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(reflection.to_cols_array().map(f64::to_bits)).or_insert_with(|| self.search(reflection)).clone()
    }

    fn search(&self, reflection: DAffine3) -> Arc<[u32]> {
        let image = |position: Vec3| reflection.transform_point3(position.as_dvec3()).as_vec3();
        let mut twins = vec![0; self.joints.len()];
        for &(joint, position) in &self.joints {
            let (wanted, parent) = (image(position), self.parents[joint as usize].map(image));
            let is_there = |position: Vec3| position.distance(wanted) <= self.tolerance;
            // Of several joints in one place, the twin is the one whose parent is in the right place too.
            let misfit = |other: u32| parent.zip(self.parents[other as usize]).map_or(0.0, |(a, b)| a.distance(b));
            let from = self.joints.partition_point(|other| other.1.x < wanted.x - self.tolerance);
            let candidates = self.joints[from..].iter().take(MOST_CANDIDATES).filter(|other| is_there(other.1));
            let twin = candidates.map(|other| other.0).min_by(|&a, &b| misfit(a).total_cmp(&misfit(b)));
            twins[joint as usize] = twin.filter(|_| !is_there(position)).unwrap_or(joint);
        }
        twins.into()
    }
}
