//! How the axes of each joint differ between two files of one skeleton.
//!
//! Another up axis or exporter turns the axes of all joints alike. Default poses cannot reveal that turn, because a
//! clip's file is often saved in mid-stride, but the direction from each joint to its children can.

use super::pairs::{Pairs, is_joint};
use super::retarget::Side;
use crate::motion::{leads_to, node_ids};
use crate::space::looks;
use glam::{Mat3, Quat, Vec3};
use kugutsu_core::animation::Key;
use kugutsu_core::scene::NodeId;

/// Bones whose directions differ by more than this on average (as 1 - cosine, about 25°) are laid out differently.
const ALIKE: f32 = 0.1;

/// For each of our nodes, the turn that takes its driver's axes to its own: `ours = theirs * turn`.
pub fn turns(ours: &Side<'_>, theirs: &Side<'_>, pairs: &Pairs, bones: &[(NodeId, NodeId)]) -> Vec<Quat> {
    let in_parent = |side: &Side<'_>, node: NodeId| side.scene[node].transform.translation;
    let in_world = |side: &Side<'_>, node: NodeId| side.bone(node, in_parent(side, node));
    let disagreement = |ours: &dyn Fn(NodeId) -> Vec3, theirs: &dyn Fn(NodeId) -> Vec3| {
        let cosines = bones.iter().filter_map(|&(a, b)| Some(ours(a).try_normalize()?.dot(theirs(b).try_normalize()?)));
        cosines.map(|cosine| 1.0 - cosine).sum::<f32>() / bones.len().max(1) as f32
    };
    let misfit = |turn: Quat| disagreement(&|node| turn * in_parent(ours, node), &|node| in_parent(theirs, node));

    let mut by_pose = vec![Quat::IDENTITY; ours.scene.nodes.len()];
    for (own, driver) in pairs.iter() {
        by_pose[own.index()] = theirs.rotation(driver).conjugate() * ours.rotation(own);
    }
    // A straight chain fits four turns equally. The default poses then decide, and failing that no turn is best.
    let cost = |turn: Quat| {
        let dissent = pairs.iter().filter(|(own, _)| Key::distance(by_pose[own.index()], turn) > 0.1).count();
        misfit(turn) + 1e-3 * dissent as f32 / pairs.iter().count().max(1) as f32 + 1e-5 * (1.0 - turn.w.abs())
    };
    let common = quarter_turns().map(|turn| (cost(turn), turn)).min_by(|a, b| a.0.total_cmp(&b.0));
    let common = common.map_or(Quat::IDENTITY, |(_, turn)| turn);

    // Some importers aim each joint anew. Then only a pose that both files share can relate them.
    let posed_apart = disagreement(&|node| in_world(ours, node), &|node| in_world(theirs, node));
    let each_differs = misfit(common) > ALIKE && posed_apart < misfit(common) / 2.0;
    let leads_to_joint = leads_to(ours.scene, |node| is_joint(&ours.scene[node]));
    let turn_of = |node: NodeId| {
        let is_joint_in_both =
            is_joint(&ours.scene[node]) && pairs.of(node).is_some_and(|it| is_joint(&theirs.scene[it]));
        let is_group = leads_to_joint[node.index()] && !is_joint_in_both && ours.is_top(node, pairs);
        match () {
            () if looks(&ours.scene[node]) => Quat::IDENTITY,
            () if each_differs || is_group => by_pose[node.index()],
            () => common,
        }
    };
    node_ids(ours.scene).map(turn_of).collect()
}

/// The 24 rotations that take axes to axes.
fn quarter_turns() -> impl Iterator<Item = Quat> {
    let axes = || Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let pairs = axes().flat_map(move |x| axes().map(move |y| (x, y))).filter(|(x, y)| x.dot(*y) == 0.0);
    pairs.map(|(x, y)| Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))))
}
