//! One file as both readers see it, with their nodes matched up.

use kugutsu::animation::Pose;
use kugutsu::glam::Vec3;
use kugutsu::scene::{NodeId, Role};
use kugutsu::{LoadOptions, Model};
use std::collections::HashMap;
use std::path::Path;

pub struct Pair {
    pub ours: Model,
    pub theirs: ufbx::SceneRoot,
    /// Our node, and the index of theirs.
    pub nodes: Vec<(NodeId, usize)>,
}

pub fn vector(v: ufbx::Vec3) -> Vec3 {
    Vec3::new(v.x as f32, v.y as f32, v.z as f32)
}

pub fn place(matrix: &ufbx::Matrix, point: ufbx::Vec3) -> Vec3 {
    vector(ufbx::transform_position(matrix, point))
}

pub fn require(holds: bool, difference: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(difference()) }
}

impl Pair {
    pub fn load(path: &Path) -> Result<Self, String> {
        let options = LoadOptions { find_textures: false, ..LoadOptions::default() };
        let scene = options.load_scene(path).map_err(|it| it.to_string())?;
        scene.check().map_err(|it| it.to_string())?;
        let theirs = kugutsu_bench::load_with_ufbx(path).ok_or("ufbx refuses it")?;
        // Undecodable bytes are replaced in different ways, so only the ASCII of such a name is compared.
        let key = |name: &str| if name.contains('\u{fffd}') { "?".to_owned() } else { name.to_owned() };
        let mut unmatched = HashMap::<(usize, String), Vec<usize>>::new();
        for (index, node) in theirs.nodes.iter().enumerate() {
            if let Some(parent) = &node.parent {
                unmatched.entry((parent.element.typed_id as usize, key(&node.element.name))).or_default().push(index);
            }
        }
        let (pose, mut partners, mut nodes) = (Pose::new(&scene), Vec::<usize>::new(), Vec::new());
        for (index, node) in scene.nodes.iter().enumerate() {
            let parent = node.parent.map_or(0, |parent| partners[parent.index()]);
            if node.role == Role::Helper {
                partners.push(parent);
                continue;
            }
            let candidates = unmatched.entry((parent, key(&node.name))).or_default();
            let origin = pose.world(NodeId::new(index)).w_axis.truncate();
            let distance =
                |at: &usize| place(&theirs.nodes[candidates[*at]].node_to_world, Default::default()).distance(origin);
            let nearest = (0..candidates.len()).min_by_key(|at| (distance(at) * 1e4) as u64);
            partners.push(candidates.remove(nearest.ok_or(format!("ufbx has no node {}", node.name))?));
            nodes.push((NodeId::new(index), partners[index]));
        }
        let is_viewport = |node: &ufbx::Node| {
            node.element.name.starts_with("Producer ")
                || node.attrib_type == ufbx::ElementType::CameraSwitcher
                || &*node.element.name == "Camera Switcher"
        };
        let lost = unmatched.values().flatten().map(|&index| &theirs.nodes[index]).find(|node| !is_viewport(node));
        require(lost.is_none(), || format!("we lack the node {}", &*lost.unwrap().element.name))?;
        Ok(Self { ours: Model::new(scene), theirs, nodes })
    }

    /// Our node that shows the geometry of `node`: itself, or its helper.
    pub fn shower(&self, node: NodeId) -> Option<NodeId> {
        let is_helper = |it: &NodeId| self.ours[*it].role == Role::Helper && self.ours[*it].parent == Some(node);
        self.ours[node].mesh.as_ref().map(|_| node).or_else(|| self.ours.instances().map(|it| it.0).find(is_helper))
    }
}
