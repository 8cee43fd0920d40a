//! Which nodes and morphs of two scenes are the same.

use super::names::{bare, some_of};
use crate::EditError;
use crate::motion::{leads_to, lies_below, node_ids};
use crate::space::looks;
use foldhash::HashMap;
use kugutsu_core::animation::Tracks;
use kugutsu_core::scene::{MorphId, Node, NodeId, Role};
use kugutsu_core::{Scene, WarningKind};
use std::collections::VecDeque;

/// "Ours" is the model, and "theirs" the scene that has the clips.
pub struct Pairs {
    /// For each of our nodes, the one of theirs that drives it.
    nodes: Vec<Option<NodeId>>,
    /// For each of their morphs, those of ours that it drives.
    pub morphs: Vec<Vec<MorphId>>,
    /// For each of their nodes, whether it has keys in some take.
    keyed: Vec<bool>,
    /// For each of their nodes, whether it drives a part of the model, or carries a node that does.
    carries: Vec<bool>,
    /// For each of their morphs, whether it changes in some take.
    morph_moves: Vec<bool>,
}

impl Pairs {
    pub fn new(ours: &Scene, theirs: &Scene, takes: &[Tracks]) -> Result<Self, EditError> {
        let (mut keyed, mut moves) = (vec![false; theirs.nodes.len()], vec![false; theirs.nodes.len()]);
        for it in takes.iter().flat_map(|take| &take.nodes) {
            keyed[it.node.index()] = true;
            let keys = [&it.translation.times, &it.rotation.times, &it.scale.times, &it.visibility.times];
            moves[it.node.index()] |= keys.iter().any(|times| times.len() > 1);
        }
        let mut morph_moves = vec![false; theirs.morphs.len()];
        for (morph, track) in takes.iter().flat_map(|take| &take.morphs) {
            morph_moves[morph.index()] |= track.values.iter().any(|&weight| weight != 0.0);
        }

        // Still groups above a skeleton hold each file's own conventions, and mean nothing to the other.
        let leads_to_joint = leads_to(theirs, |node| is_joint(&theirs[node]));
        let in_skeleton = lies_below(theirs, |node| matches!(theirs[node].role, Role::Joint | Role::Helper));
        let is_wanted = |node: NodeId| match leads_to_joint[node.index()] {
            true => in_skeleton[node.index()] || moves[node.index()],
            false => keyed[node.index()],
        };
        let nodes: Vec<Option<NodeId>> = (match_nodes(ours, theirs).into_iter().zip(&ours.nodes))
            .map(|(pair, own)| pair.filter(|&it| is_wanted(it) || is_joint(own)))
            .collect();
        let mut drives = vec![false; theirs.nodes.len()];
        nodes.iter().flatten().for_each(|&node| drives[node.index()] = !looks(&theirs[node]));

        let carries = leads_to(theirs, |node| drives[node.index()]);
        let pairs = Self { nodes, morphs: match_morphs(ours, theirs), keyed, carries, morph_moves };
        // Two skeletons can have a group's name in common and nothing else.
        let mut joints = node_ids(theirs).filter(|&node| is_joint(&theirs[node])).peekable();
        let skeleton_matches = joints.peek().is_none() || joints.any(|node| drives[node.index()]);
        let morph_matches = pairs.morphs.iter().zip(&pairs.morph_moves).any(|(own, &moves)| moves && !own.is_empty());
        if morph_matches || (skeleton_matches && takes.iter().any(|take| pairs.plays(take))) {
            return Ok(pairs);
        }
        Err(EditError::NoMatch { theirs: typical_names(theirs), ours: typical_names(ours) })
    }

    /// The node of theirs that drives our `node`.
    pub fn of(&self, node: NodeId) -> Option<NodeId> {
        self.nodes[node.index()]
    }

    /// Each of our driven nodes with its driver, parents first.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, NodeId)> + Clone {
        self.nodes.iter().enumerate().filter_map(|(index, pair)| Some((NodeId::new(index), (*pair)?)))
    }

    /// Whether `take` does anything to the model.
    pub fn plays(&self, take: &Tracks) -> bool {
        take.nodes.iter().any(|it| self.carries[it.node.index()])
            || take.morphs.iter().any(|(morph, _)| !self.morphs[morph.index()].is_empty())
    }

    /// A message for each kind of thing that found no partner.
    pub fn unmatched(&self, ours: &Scene, theirs: &Scene) -> impl Iterator<Item = (WarningKind, String)> + use<> {
        let matters = |(index, node): &(usize, &Node)| {
            !looks(node)
                && (is_joint(node) || (node.mesh.as_ref().is_some_and(|it| it.skin.is_none()) && self.keyed[*index]))
        };
        let mut is_paired = vec![false; theirs.nodes.len()];
        self.iter().for_each(|(_, node)| is_paired[node.index()] = true);
        // The motion of what lies above the whole skeleton is not lost: it goes to the topmost joint that matches.
        let mut is_above = self.carries.clone();
        for (index, node) in theirs.nodes.iter().enumerate() {
            is_above[index] &= !is_paired[index] && node.parent.is_none_or(|parent| is_above[parent.index()]);
        }
        let lost = theirs.nodes.iter().enumerate().filter(matters).filter(|(at, _)| !is_paired[*at] && !is_above[*at]);
        let lost_morphs = (theirs.morphs.iter().zip(&self.morphs).zip(&self.morph_moves))
            .filter(|((_, own), moves)| own.is_empty() && **moves);
        let has_skeleton = theirs.nodes.iter().any(is_joint);
        let idle =
            ours.nodes.iter().zip(&self.nodes).filter(|(it, pair)| has_skeleton && is_joint(it) && pair.is_none());

        let note = |what: &str, names: Vec<&str>| {
            (!names.is_empty()).then(|| (WarningKind::Unmatched, format!("{what}: {}", some_of(names))))
        };
        let notes = [
            note("the model has no such joints", lost.map(|(_, node)| &*node.name).collect()),
            note("the model has no such morphs", lost_morphs.map(|((morph, _), _)| &*morph.name).collect()),
            note("it lacks these joints of the model, which hold still", idle.map(|(it, _)| &*it.name).collect()),
        ];
        notes.into_iter().flatten()
    }
}

pub fn is_joint(node: &Node) -> bool {
    node.role == Role::Joint
}

fn typical_names(scene: &Scene) -> String {
    let has_joints = scene.nodes.iter().any(is_joint);
    some_of(scene.nodes.iter().filter(|node| is_joint(node) == has_joints).map(|node| &*node.name))
}

/// Pairs the closest names first, since a mesh and a joint often share one. Namesakes pair up in order.
fn match_nodes(ours: &Scene, theirs: &Scene) -> Vec<Option<NodeId>> {
    type Identity = fn(&Node) -> (String, u8);
    let keys: [Identity; 3] = [
        |node| (node.name.clone(), node.role as u8),
        |node| (bare(&node.name), node.role as u8),
        |node| (bare(&node.name), u8::from(node.role == Role::Helper)),
    ];
    let (mut pairs, mut is_taken) = (vec![None; ours.nodes.len()], vec![false; theirs.nodes.len()]);
    for key in keys {
        let mut free = HashMap::<_, VecDeque<NodeId>>::default();
        for node in node_ids(theirs).filter(|node| !is_taken[node.index()]) {
            free.entry((key(&theirs[node]), looks(&theirs[node]))).or_default().push_back(node);
        }
        for (pair, node) in pairs.iter_mut().zip(&ours.nodes).filter(|(pair, _)| pair.is_none()) {
            *pair = free.get_mut(&(key(node), looks(node))).and_then(VecDeque::pop_front);
            pair.inspect(|it| is_taken[it.index()] = true);
        }
    }
    pairs
}

/// Namesakes pair up in order, and any that we have over follow their last: a face and its lashes both smile.
fn match_morphs(ours: &Scene, theirs: &Scene) -> Vec<Vec<MorphId>> {
    let mut named = HashMap::<String, VecDeque<usize>>::default();
    for (index, morph) in theirs.morphs.iter().enumerate() {
        named.entry(bare(&morph.name)).or_default().push_back(index);
    }
    let mut driven = vec![Vec::new(); theirs.morphs.len()];
    for (index, morph) in ours.morphs.iter().enumerate() {
        if let Some(drivers) = named.get_mut(&bare(&morph.name)) {
            driven[drivers[0]].push(MorphId::new(index));
            drivers.drain(..usize::from(drivers.len() > 1));
        }
    }
    driven
}
