//! Finds the hips of a skeleton from its shape, whatever its joints are called.

use crate::motion::{ancestry, lies_below, node_ids};
use crate::space::looks;
use kugutsu_core::Scene;
use kugutsu_core::animation::Pose;
use kugutsu_core::scene::{Bounds, NodeId, Role};

/// A joint no higher than this share of the skeleton's size stands on the ground.
const GROUND: f32 = 0.1;

pub struct Rig {
    /// The first joint off the ground on the way down the largest branch.
    pub hips: NodeId,
    /// The lowest joint at or below the hips in the hierarchy.
    pub foot: NodeId,
    /// The diagonal of the box around the joints.
    pub size: f32,
}

impl Rig {
    /// Looks at the joints that `accept` takes. If it takes none, the model is taken to be made of rigid parts.
    pub fn new(scene: &Scene, rest: &Pose, accept: impl Fn(NodeId) -> bool) -> Option<Self> {
        let candidates = node_ids(scene).filter(|&node| accept(node) && !looks(&scene[node]));
        let has_joints = candidates.clone().any(|node| scene[node].role == Role::Joint);
        let mut is_member = vec![false; scene.nodes.len()];
        candidates.for_each(|node| is_member[node.index()] = !has_joints || scene[node].role == Role::Joint);
        let members = node_ids(scene).filter(|node| is_member[node.index()]);

        // For the world at 0 and each node after it: the members in its branch, and its largest child.
        let slot = |node: Option<NodeId>| node.map_or(0, |it| it.index() + 1);
        let mut branches = vec![(0_usize, None); scene.nodes.len() + 1];
        for node in node_ids(scene).rev() {
            branches[slot(Some(node))].0 += usize::from(is_member[node.index()]);
            let (count, parent) = (branches[slot(Some(node))].0, slot(scene[node].parent));
            branches[parent].0 += count;
            if count > 0 && branches[parent].1.is_none_or(|rival| count >= branches[slot(Some(rival))].0) {
                branches[parent].1 = Some(node);
            }
        }
        let trunk = std::iter::successors(branches[0].1, |&node| branches[slot(Some(node))].1);
        let trunk: Vec<NodeId> = trunk.filter(|node| is_member[node.index()]).collect();

        let place = |node: NodeId| rest.world(node).w_axis.truncate();
        let bounds = Bounds::of(members.clone().map(place));
        let size = bounds.size().length();
        let lowest_below = |top: NodeId| {
            let is_below = lies_below(scene, |node| node == top);
            members.clone().filter(|node| is_below[node.index()]).min_by(|&a, &b| place(a).y.total_cmp(&place(b).y))
        };
        let raised = trunk.iter().copied().find(|&node| place(node).y > bounds.min.y + GROUND * size);
        // A raised joint that is lower than all its descendants is part of a tail or a stalk: no legs carry it.
        let standing = raised.and_then(|hips| Some((hips, lowest_below(hips).filter(|&foot| foot != hips)?)));
        let (hips, foot) = standing.or(trunk.first().map(|&top| (top, top)))?;
        Some(Self { hips, foot, size })
    }

    /// The joints from the foot up to just below the hips.
    pub fn leg<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = NodeId> + 'a {
        ancestry(scene, Some(self.foot)).take_while(|&node| node != self.hips)
    }
}
