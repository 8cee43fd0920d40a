//! Takes a mesh's vertices to where a pose puts them: blend shapes first, then the skin or the node.

use super::lanes::LANES;
use super::skin::VertexRows;
use super::{DualJoint, Pose};
use crate::Model;
use crate::geometry::Vertex;
use crate::scene::{Mesh, MeshInstance, NodeId, Skinning};
use glam::{Mat3A, Mat4, Vec3, Vec4};

/// Poses the vertices of any mesh on the CPU. It holds working memory, which grows to fit and is then reused.
#[derive(Clone, Debug, Default)]
pub struct Deformer {
    palette: Vec<Mat4>,
    duals: Vec<DualJoint>,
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
        let (mesh, batches) = (&model[instance.mesh], model.batches(instance.mesh));
        self.fill_palette(model, pose, node, instance);
        let is_morphed = self.morph(model, pose, instance);
        let vertices = if is_morphed { &self.morphed } else { &batches.vertices };
        if self.duals.is_empty() {
            return batches.skin(vertices, &self.palette, out);
        }
        let sources = &model.draw_mesh(instance.mesh).source;
        for ((out, &place), &source) in out.iter_mut().zip(&batches.places).zip(sources) {
            let rows = &vertices[place as usize / LANES];
            let rest: Vertex =
                bytemuck::cast::<[f32; 8], _>(std::array::from_fn(|it| rows[it].0[place as usize % LANES]));
            let matrix = self.vertex_matrix(mesh, source);
            let (position, normal) = (matrix.transform_point3(rest.position), turn_normal(&matrix, rest.normal));
            *out = Vertex { position, normal, uv: rest.uv };
        }
    }

    /// Writes the tangents of the mesh on `node` into `out`, in world space. It is emptied if the mesh has none.
    pub fn deform_tangents(&mut self, model: &Model, pose: &Pose, node: NodeId, out: &mut Vec<Vec4>) {
        out.clear();
        let Some(instance) = &model[node].mesh else { return };
        self.fill_palette(model, pose, node, instance);
        let draw = model.draw_mesh(instance.mesh);
        out.extend(draw.tangents.iter().zip(&draw.source).map(|(tangent, &source)| {
            let linear = Mat3A::from_mat4(self.vertex_matrix(&model[instance.mesh], source));
            (linear * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w * linear.determinant().signum())
        }));
    }

    fn fill_palette(&mut self, model: &Model, pose: &Pose, node: NodeId, instance: &MeshInstance) {
        self.palette.clear();
        match instance.skin {
            Some(skin) => self.palette.extend(pose.palette(&model[skin])),
            None => self.palette.push(pose.world(node)),
        }
        self.duals.clear();
        if model[instance.mesh].weights.as_ref().is_some_and(|weights| weights.skinning != Skinning::Linear) {
            self.duals.extend(self.palette.iter().map(DualJoint::new));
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

    fn vertex_matrix(&self, mesh: &Mesh, vertex: u32) -> Mat4 {
        let Some(weights) = &mesh.weights else { return self.palette[0] };
        let (influences, share) = (weights.of(vertex as usize), weights.skinning.dual_share(vertex as usize));
        let mut matrix = if share > 0.0 { DualJoint::mix(&self.duals, influences) * share } else { Mat4::ZERO };
        if share < 1.0 {
            influences.iter().for_each(|it| matrix += self.palette[it.joint as usize] * (it.weight * (1.0 - share)));
        }
        matrix
    }
}

fn turn_normal(matrix: &Mat4, normal: Vec3) -> Vec3 {
    let Mat3A { x_axis: x, y_axis: y, z_axis: z } = Mat3A::from_mat4(*matrix);
    let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
    (cofactors * normal * x.dot(cofactors.x_axis).signum()).normalize_or(Vec3::Y)
}
