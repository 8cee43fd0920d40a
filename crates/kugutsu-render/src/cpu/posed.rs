//! A mesh where an instance puts it.

use super::project::Viewport;
use super::raster::Corner;
use crate::{Instance, View, has_reversed_normals};
use glam::{DMat3, Mat3A, Mat4, Vec4};
use kugutsu_core::Model;
use kugutsu_core::animation::Deformer;
use kugutsu_core::geometry::{DrawMesh, Vertex};
use kugutsu_core::scene::{Mesh, NodeId};
use rayon::prelude::*;
use std::borrow::Cow;

/// Vertices that are worth a task of their own.
const TASK_VERTICES: usize = 16_384;

/// The mesh on one node of one instance. Only what is seen of it is ever taken to world space.
pub struct Posed<'a> {
    pub mesh: &'a Mesh,
    pub draw: &'a DrawMesh,
    /// Skinned and morphed, or else the mesh's own.
    pub vertices: Cow<'a, [Vertex]>,
    pub tangents: Cow<'a, [Vec4]>,
    /// Turns directions from the space of `vertices` to the world. It does not keep lengths.
    pub turn: Mat3A,
    /// The same for normals.
    pub turn_normal: Mat3A,
    /// -1 if `turn` mirrors, else 1.
    pub handedness: f32,
    to_clip: Mat4,
    pub corners: Vec<Corner>,
}

impl<'a> Posed<'a> {
    pub fn new(model: &'a Model, instance: &Instance<'_>, node: NodeId, view: &View, viewport: &Viewport) -> Self {
        let shown = model[node].mesh.as_ref().expect("only nodes with a mesh are drawn");
        let (mesh, draw) = (&model[shown.mesh], model.draw_mesh(shown.mesh));
        let (mut vertices, mut tangents) = (Cow::from(&draw.vertices), Cow::from(&draw.tangents));
        // In double precision, the distance of a far-away model cancels against the camera's without loss.
        let mut to_world = instance.placement.as_dmat4();
        if shown.skin.is_some() || !mesh.shapes.is_empty() {
            (vertices, tangents) = Default::default();
            let mut deformer = Deformer::default();
            deformer.deform(model, instance.pose, node, vertices.to_mut());
            deformer.deform_tangents(model, instance.pose, node, tangents.to_mut());
        } else {
            to_world *= instance.pose.world(node).as_dmat4();
        }
        let to_clip = (view.projection.as_dmat4() * view.from_world.as_dmat4() * to_world).as_mat4();
        let project = |vertex: &Vertex| viewport.corner(to_clip * vertex.position.extend(1.0));
        let corners = vertices.par_iter().with_min_len(TASK_VERTICES).map(project).collect();

        let linear @ DMat3 { x_axis: x, y_axis: y, z_axis: z } = DMat3::from_mat4(to_world);
        let handedness = linear.determinant().signum();
        let side = if has_reversed_normals(draw) { -handedness } else { handedness };
        let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * side;
        let (turn, turn_normal) = (near_unit_size(linear), near_unit_size(cofactors));
        Self { mesh, draw, vertices, tangents, turn, turn_normal, handedness: handedness as f32, to_clip, corners }
    }

    /// A vertex in clip space.
    pub fn clip(&self, vertex: u32) -> Vec4 {
        self.to_clip * self.vertices[vertex as usize].position.extend(1.0)
    }
}

/// Keeps the directions that a huge or tiny matrix gives within the range of `f32`.
fn near_unit_size(matrix: DMat3) -> Mat3A {
    let largest = matrix.to_cols_array().iter().fold(f64::MIN_POSITIVE, |largest, it| it.abs().max(largest));
    (matrix / largest).as_mat3().into()
}
