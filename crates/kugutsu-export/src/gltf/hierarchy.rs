//! Which nodes a glTF file gets: the scene's own, less the hidden ones, and the few more that glTF's rules demand.

use glam::Mat3;
use kugutsu_core::Model;
use kugutsu_core::animation::{Pose, Tracks};
use kugutsu_core::scene::{MeshInstance, Node, NodeId, Role, SkinId};
use std::collections::BTreeMap;

/// A node of the glTF file.
#[derive(Default)]
pub(super) struct Slot {
    pub name: String,
    pub parent: Option<usize>,
    /// The scene's node whose transform and properties it has.
    pub node: Option<NodeId>,
    /// The scene's node whose mesh, camera and light it has.
    pub content: Option<NodeId>,
    /// It has no transform but a mirror.
    pub mirrors: bool,
}

pub(super) struct Hierarchy {
    pub slots: Vec<Slot>,
    /// For each of the scene's nodes, the slot that moves as it does.
    pub of_node: Vec<Option<usize>>,
    /// For each of the scene's nodes, the slot that shows its content.
    pub of_content: Vec<Option<usize>>,
    /// For each of the scene's nodes, whether its content shows only at times.
    pub blinks: Vec<bool>,
    /// For each skin in use, the slots of its joints.
    pub skins: BTreeMap<SkinId, Vec<usize>>,
    /// The joints of each skeleton, if there is no skin to make them known as joints.
    pub bare_skeletons: Vec<Vec<usize>>,
}

fn has_content(node: &Node) -> bool {
    node.mesh.is_some() || node.camera.is_some() || node.light.is_some()
}

impl Hierarchy {
    pub fn new(model: &Model, clips: &[Tracks], include_hidden: bool) -> Self {
        let mut blinks = vec![false; model.nodes.len()];
        for tracks in clips.iter().flat_map(|clip| &clip.nodes).filter(|_| !include_hidden) {
            let differs = |value: &f32| (*value >= 0.5) != model[tracks.node].visible;
            blinks[tracks.node.index()] |= tracks.visibility.values.iter().any(differs);
        }
        let shows = |(node, &blinks): (&Node, &bool)| {
            has_content(node) && node.role != Role::RigControl && (node.visible || blinks || include_hidden)
        };
        let shown: Vec<bool> = model.nodes.iter().zip(&blinks).map(shows).collect();
        blinks.iter_mut().zip(&shown).for_each(|(blinks, shown)| *blinks &= shown);
        let drawn = model.instances().filter(|(node, it)| shown[node.index()] && is_drawn(model, it));
        let skins = drawn.filter_map(|(_, instance)| Some((instance.skin?, Vec::new()))).collect();

        let unset = vec![None; model.nodes.len()];
        let (slots, bare_skeletons) = Default::default();
        let mut hierarchy = Self { slots, of_node: unset.clone(), of_content: unset, blinks, skins, bare_skeletons };
        hierarchy.place_nodes(model, &shown);
        hierarchy.place_joints(model);
        hierarchy.place_content(model, &shown);
        hierarchy
    }

    /// The nodes whose mesh is written, each with its slot.
    pub fn instances<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = (usize, &'a MeshInstance)> + Clone {
        let mesh = |(slot, node): (&Option<usize>, &'a Node)| Some(((*slot)?, node.mesh.as_ref()?));
        self.of_content.iter().zip(&model.nodes).filter_map(mesh).filter(|(_, it)| is_drawn(model, it))
    }

    fn push(&mut self, slot: Slot) -> usize {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    fn place_nodes(&mut self, model: &Model, shown: &[bool]) {
        let stands_alone = |(node, &shown): (&Node, &bool)| {
            shown || node.role == Role::Joint || !has_content(node) && node.role != Role::RigControl
        };
        let mut kept: Vec<bool> = model.nodes.iter().zip(shown).map(stands_alone).collect();
        self.skins.keys().flat_map(|&skin| &model[skin].joints).for_each(|joint| kept[joint.index()] = true);
        for (index, node) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                kept[parent.index()] |= kept[index];
            }
        }
        for (index, node) in model.nodes.iter().enumerate().filter(|(index, _)| kept[*index]) {
            let parent = node.parent.and_then(|parent| self.of_node[parent.index()]);
            let slot = Slot { name: node.name.clone(), parent, node: Some(NodeId::new(index)), ..Slot::default() };
            self.of_node[index] = Some(self.push(slot));
        }
    }

    /// The joints of a skin must all differ, and descend from one node.
    fn place_joints(&mut self, model: &Model) {
        let mut tops: Vec<usize> = Vec::with_capacity(self.slots.len());
        for (index, slot) in self.slots.iter().enumerate() {
            tops.push(slot.parent.map_or(index, |parent| tops[parent]));
        }
        if self.skins.is_empty() {
            let mut skeletons = BTreeMap::<usize, Vec<usize>>::new();
            let joints = model.nodes.iter().zip(&self.of_node).filter(|(node, _)| node.role == Role::Joint);
            joints.filter_map(|(_, slot)| *slot).for_each(|slot| skeletons.entry(tops[slot]).or_default().push(slot));
            self.bare_skeletons = skeletons.into_values().collect();
        }

        let (mut last_user, mut apart) = (vec![None; tops.len()], Vec::new());
        let mut skins = std::mem::take(&mut self.skins);
        for (&skin, joints) in &mut skins {
            joints.extend(model[skin].joints.iter().filter_map(|joint| self.of_node[joint.index()]));
            if joints.iter().any(|&joint| tops[joint] != tops[joints[0]]) {
                apart.extend(joints.iter().map(|&joint| tops[joint]));
            }
            for joint in joints.iter_mut().filter(|joint| last_user[**joint].replace(skin) == Some(skin)) {
                let name = format!("{}_bind", self.slots[*joint].name);
                *joint = self.push(Slot { name, parent: Some(*joint), ..Slot::default() });
            }
        }
        self.skins = skins;
        if !apart.is_empty() {
            let root = self.push(Slot { name: "Skeleton".into(), ..Slot::default() });
            apart.into_iter().for_each(|top| self.slots[top].parent = Some(root));
        }
    }

    fn place_content(&mut self, model: &Model, shown: &[bool]) {
        let mut has_children = vec![false; self.slots.len()];
        self.slots.iter().filter_map(|slot| slot.parent).for_each(|parent| has_children[parent] = true);
        let pose = (!self.skins.is_empty()).then(|| Pose::new(model));
        for (index, node) in model.nodes.iter().enumerate().filter(|(index, _)| shown[*index]) {
            let (id, Some(own)) = (NodeId::new(index), self.of_node[index]) else { continue };
            let apart =
                |parent, mirrors| Slot { name: format!("{}_shape", node.name), parent, mirrors, ..Slot::default() };
            // Joints alone place a skinned mesh, but players still invert its node's matrix and take the winding from it.
            let skinned = pose.as_ref().filter(|_| node.mesh.as_ref().is_some_and(|it| it.skin.is_some()));
            let misleading = skinned.map(|pose| (pose, model.is_mirrored(pose, id))).filter(|&(pose, mirrored)| {
                let side = Mat3::from_mat4(pose.world(id)).determinant();
                !side.is_normal() || (side < 0.0) != mirrored
            });
            let slot = match misleading {
                Some((_, mirrored)) if node.camera.is_none() && node.light.is_none() => {
                    self.push(apart(None, mirrored))
                }
                // glTF's visibility is inherited, and ours is not.
                _ if self.blinks[index] && has_children[own] => self.push(apart(Some(own), false)),
                _ => own,
            };
            self.slots[slot].content = Some(id);
            self.of_content[index] = Some(slot);
        }
    }
}

/// glTF has no mesh without a primitive.
fn is_drawn(model: &Model, instance: &MeshInstance) -> bool {
    !model.draw_mesh(instance.mesh).indices.is_empty()
}
