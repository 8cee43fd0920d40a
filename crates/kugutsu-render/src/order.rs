//! Which parts are drawn, and in which order.

use crate::survey::rough_position;
use crate::{Blending, Instance, Look, Pass, View};
use glam::Vec3;
use kugutsu_core::Model;
use kugutsu_core::animation::Pose;
use kugutsu_core::geometry::Part;
use kugutsu_core::scene::{Bounds, MaterialId, MeshInstance, NodeId, Role};
use kugutsu_texture::Surfaces;
use std::collections::BTreeMap;

/// Which nodes are drawn. The default is those that the pose shows, except rig controls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shown {
    /// Draw hidden objects and lower levels of detail too, whatever the pose says.
    pub include_hidden: bool,
    /// Nodes that are drawn (`true`) or not (`false`) whatever else holds.
    pub chosen: BTreeMap<NodeId, bool>,
}

impl Shown {
    /// What the pose shows, except rig controls.
    pub const DEFAULT: &Self = &Self { include_hidden: false, chosen: BTreeMap::new() };

    /// Whether the content of `node` is drawn in `pose`.
    pub fn includes(&self, model: &Model, pose: &Pose, node: NodeId) -> bool {
        self.decide(model, node, pose.is_visible(node))
    }

    fn decide(&self, model: &Model, node: NodeId, is_visible: bool) -> bool {
        let by_rule = || model[node].role != Role::RigControl && (is_visible || self.include_hidden);
        self.chosen.get(&node).copied().unwrap_or_else(by_rule)
    }

    /// The nodes whose mesh is drawn in `pose`.
    pub fn meshes<'a>(&self, model: &'a Model, pose: &Pose) -> impl Iterator<Item = (NodeId, &'a MeshInstance)> {
        model.instances().filter(move |&(node, _)| self.includes(model, pose, node))
    }

    /// Whether no pose could show a face or line, so that the skeleton should be drawn in their place.
    pub fn is_skeleton_only(&self, model: &Model) -> bool {
        let has_content = |instance: &MeshInstance| !model.draw_mesh(instance.mesh).indices.is_empty();
        !model.instances().any(|(node, instance)| self.decide(model, node, true) && has_content(instance))
    }
}

/// One pass over one part of one instance.
#[derive(Clone, Debug, PartialEq)]
pub struct Draw {
    /// Which of the instances.
    pub instance: usize,
    /// The node that shows the mesh.
    pub node: NodeId,
    /// The triangles.
    pub part: Part,
    /// Their material, if they have one.
    pub material: Option<MaterialId>,
    /// The material as the instance shows it.
    pub look: Look,
    /// How to draw them.
    pub pass: Pass,
    /// Front faces are clockwise.
    pub mirrored: bool,
    /// For a blended pass, the depth of the part's middle.
    pub depth: f32,
}

/// The draws of a frame: solid ones in the scene's order, then blended ones from far to near.
///
/// Lines belong between the two, except those that are [`on_top`](crate::Lines::on_top).
#[derive(Clone, Debug, Default)]
pub struct DrawList {
    /// The passes that write depth.
    pub solid: Vec<Draw>,
    /// The others.
    pub blended: Vec<Draw>,
}

impl DrawList {
    /// Replaces the draws.
    pub fn fill(&mut self, model: &Model, instances: &[Instance<'_>], view: &View, surfaces: &Surfaces) {
        self.solid.clear();
        self.blended.clear();
        for (index, instance) in instances.iter().enumerate() {
            let flipped = instance.placement.determinant() < 0.0;
            for (node, mesh) in instance.shown.meshes(model, instance.pose) {
                let mirrored = model.is_mirrored(instance.pose, node) != flipped;
                for part in &model.draw_mesh(mesh.mesh).parts {
                    let material = mesh.material(part.slot);
                    let look = Look::new(surfaces.get(material)).with_state(instance.appearance.state(material));
                    let mut middle = None;
                    for pass in look.passes() {
                        let part = part.clone();
                        let draw = Draw { instance: index, node, part, material, look, pass, mirrored, depth: 0.0 };
                        if pass.blending == Blending::Solid {
                            self.solid.push(draw);
                        } else {
                            let middle =
                                middle.get_or_insert_with(|| Draw::middle(model, instance.pose, node, &draw.part));
                            let depth = view.depth(instance.placement.transform_point3(*middle));
                            self.blended.push(Draw { depth, ..draw });
                        }
                    }
                }
            }
        }
        self.blended.sort_by(|a, b| b.depth.total_cmp(&a.depth));
    }
}

impl Draw {
    /// About the middle of a part of the mesh on `node`, in `pose`: blended parts are sorted by its depth.
    pub fn middle(model: &Model, pose: &Pose, node: NodeId, part: &Part) -> Vec3 {
        const SAMPLES: usize = 16;
        let Some(instance) = &model[node].mesh else { return Vec3::ZERO };
        let indices = model.draw_mesh(instance.mesh).part_triangles(part).as_flattened();
        let some = indices.iter().step_by(indices.len() / SAMPLES + 1);
        Bounds::of(some.map(|&vertex| rough_position(model, pose, node, vertex))).center()
    }
}
