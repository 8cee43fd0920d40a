//! Where single nodes are during a clip, and tracks made from that.

use glam::DAffine3;
use kugutsu_core::Scene;
use kugutsu_core::animation::{Key, NodeTracks, Track};
use kugutsu_core::scene::{NodeId, Transform};
use std::iter::successors;

/// A scene's nodes, each with its tracks in one clip.
pub struct Motion<'a> {
    scene: &'a Scene,
    pub tracks: Vec<NodeTracks>,
}

impl<'a> Motion<'a> {
    pub fn new(scene: &'a Scene, animated: impl IntoIterator<Item = NodeTracks>) -> Self {
        let mut tracks: Vec<NodeTracks> = node_ids(scene).map(NodeTracks::new).collect();
        for own in animated {
            let index = own.node.index();
            tracks[index] = own;
        }
        Self { scene, tracks }
    }

    pub fn local(&self, node: NodeId, time: f32) -> Transform {
        let (tracks, default) = (&self.tracks[node.index()], self.scene[node].transform);
        Transform {
            translation: tracks.translation.sample(time).unwrap_or(default.translation),
            rotation: tracks.rotation.sample(time).unwrap_or(default.rotation),
            scale: tracks.scale.sample(time).unwrap_or(default.scale),
        }
    }

    /// The world matrix of `node`, or for `None` the identity.
    pub fn world(&self, node: Option<NodeId>, time: f32) -> DAffine3 {
        let chain = ancestry(self.scene, node);
        chain.fold(DAffine3::IDENTITY, |below, node| self.local(node, time).precise_matrix() * below)
    }

    /// The key times of every track that moves `node` in the world.
    pub fn key_times(&self, node: Option<NodeId>) -> Vec<&[f32]> {
        let chain = ancestry(self.scene, node).map(|node| &self.tracks[node.index()]);
        chain.flat_map(|it| [&*it.translation.times, &it.rotation.times, &it.scale.times]).collect()
    }
}

/// [`Track::derived`], with a single key if it turns out still.
pub fn bake<T: Key>(sources: &[&[f32]], tolerance: f32, curve: impl Fn(f32) -> T) -> Track<T> {
    let track = Track::derived(sources, tolerance, curve);
    if track.is_still(tolerance) { Track::constant(track.values[0]) } else { track }
}

pub fn node_ids(scene: &Scene) -> impl DoubleEndedIterator<Item = NodeId> + Clone + use<> {
    (0..scene.nodes.len()).map(NodeId::new)
}

/// `node`, its parent, and so on up.
pub fn ancestry(scene: &Scene, node: Option<NodeId>) -> impl Iterator<Item = NodeId> {
    successors(node, |&node| scene[node].parent)
}

/// For each node, whether `accept` takes it or a node below it.
pub fn leads_to(scene: &Scene, accept: impl Fn(NodeId) -> bool) -> Vec<bool> {
    let mut leads: Vec<bool> = node_ids(scene).map(accept).collect();
    for node in node_ids(scene).rev() {
        if let Some(parent) = scene[node].parent {
            leads[parent.index()] |= leads[node.index()];
        }
    }
    leads
}

/// For each node, whether `accept` takes it or a node above it.
pub fn lies_below(scene: &Scene, accept: impl Fn(NodeId) -> bool) -> Vec<bool> {
    let mut below: Vec<bool> = Vec::with_capacity(scene.nodes.len());
    for node in node_ids(scene) {
        below.push(scene[node].parent.is_some_and(|parent| below[parent.index()]) || accept(node));
    }
    below
}

/// Whether every number of a baked track is finite. Inverting a parent that is scaled to nothing spoils them.
pub fn is_finite<T: Key>(track: &Track<T>) -> bool {
    track.values.iter().flat_map(|value| value.to_numbers()).all(f32::is_finite)
}
