//! Takes a mesh's vertices to where a pose puts them: blend shapes first, then the skin or the node.

use super::lanes::LANES;
use super::skin::{Palette, VertexRows};
use super::{DualJoint, Pose};
use crate::Model;
use crate::geometry::Vertex;
use crate::scene::{MeshInstance, NodeId, Skinning};
use glam::Vec4;

/// Poses the vertices of any mesh on the CPU. It holds working memory, which grows to fit and is then reused.
#[derive(Clone, Debug, Default)]
pub struct Deformer {
    palette: Palette,
    morphed: Vec<VertexRows>,
}

impl Deformer {
    /// Writes the draw vertices of the mesh on `node` into `out`, in world space. `pose` must be up to date.
    ///
    /// `out` is resized to fit, and emptied if the node has no mesh.
    pub fn deform(&mut self, model: &Model, pose: &Pose, node: NodeId, out: &mut Vec<Vertex>) {
        let count = model[node].mesh.as_ref().map_or(0, |instance| model.draw_mesh(instance.mesh).vertices.len());
        out.resize(count, Vertex::default());
        self.deform_into(model, pose, node, out);
    }

    /// The same into a slice, such as a mapped vertex buffer. Vertices that do not fit are left out.
    pub fn deform_into(&mut self, model: &Model, pose: &Pose, node: NodeId, out: &mut [Vertex]) {
        let Some(instance) = &model[node].mesh else { return };
        let batches = model.batches(instance.mesh);
        self.fill_palette(model, pose, node, instance);
        let vertices = if self.morph(model, pose, instance) { &self.morphed } else { &batches.vertices };
        batches.skin(vertices, &self.palette, out);
    }

    /// Writes the tangents of the mesh on `node` into `out`, in world space. It is emptied if the mesh has none.
    pub fn deform_tangents(&mut self, model: &Model, pose: &Pose, node: NodeId, out: &mut Vec<Vec4>) {
        out.clear();
        let Some(instance) = &model[node].mesh else { return };
        out.extend(&model.draw_mesh(instance.mesh).tangents);
        if !out.is_empty() {
            self.fill_palette(model, pose, node, instance);
            model.batches(instance.mesh).skin_tangents(&self.palette, out);
        }
    }

    fn fill_palette(&mut self, model: &Model, pose: &Pose, node: NodeId, instance: &MeshInstance) {
        let Palette { matrices, duals } = &mut self.palette;
        matrices.clear();
        match instance.skin {
            Some(skin) => matrices.extend(pose.palette(&model[skin])),
            None => matrices.push(pose.world(node)),
        }
        duals.clear();
        if model[instance.mesh].weights.as_ref().is_some_and(|weights| weights.skinning != Skinning::Linear) {
            duals.extend(matrices.iter().map(DualJoint::new));
        }
    }

    /// Fills `morphed`, unless no shape shows.
    fn morph(&mut self, model: &Model, pose: &Pose, instance: &MeshInstance) -> bool {
        let (mesh, batches) = (&model[instance.mesh], model.batches(instance.mesh));
        self.morphed.clear();
        for (index, shape) in model.draw_shapes(instance.mesh).iter().enumerate() {
            let weight = mesh.shape_weight(index, pose.morph_weights()[mesh.shapes[index].morph.index()]);
            // Reserving whatever the weight keeps a later frame from allocating.
            self.morphed.reserve(batches.vertices.len() - self.morphed.len());
            if weight == 0.0 {
                continue;
            }
            if self.morphed.is_empty() {
                self.morphed.extend_from_slice(&batches.vertices);
            }
            for ((&vertex, position), normal) in shape.vertices.iter().zip(&shape.positions).zip(&shape.normals) {
                let place = batches.places[vertex as usize] as usize;
                let offsets = [position.x, position.y, position.z, normal.x, normal.y, normal.z];
                for (row, offset) in self.morphed[place / LANES].iter_mut().zip(offsets) {
                    row.0[place % LANES] += offset * weight;
                }
            }
        }
        !self.morphed.is_empty()
    }
}
