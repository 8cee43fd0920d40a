//! MikkTSpace tangents.

use super::Triangulator;
use crate::scene::{Attribute, Mesh};
use bevy_mikktspace::{Geometry, TangentSpace};
use glam::{Vec2, Vec4};

/// The MikkTSpace tangent at every corner, for the UV set at `uv_set`. Zero where the UVs give none.
pub fn generate_tangents(mesh: &Mesh, uv_set: usize) -> Attribute<Vec4> {
    let mut tangents = vec![Vec4::W; mesh.corners.len()];
    if let Some(set) = mesh.uv_sets.get(uv_set) {
        // MikkTSpace takes triangles and quads, and bakers hand it quads whole.
        let mut faces = Vec::with_capacity(mesh.face_ends.len());
        let mut triangulator = Triangulator::default();
        for face in mesh.faces() {
            let start = face.start as u32;
            if face.len() == 4 {
                faces.push([start, start + 1, start + 2, start + 3]);
            } else {
                let emit = |[a, b, c]: [u32; 3]| faces.push([start + a, start + b, start + c, NO_CORNER]);
                triangulator.polygon(&mesh.positions, &mesh.corners[face], emit);
            }
        }
        // Its error type has no values.
        let _ = bevy_mikktspace::generate_tangents(&mut Faces { mesh, uvs: &set.uvs, faces, tangents: &mut tangents });
    }
    Attribute::per_corner(tangents)
}

const NO_CORNER: u32 = u32::MAX;

struct Faces<'a> {
    mesh: &'a Mesh,
    uvs: &'a Attribute<Vec2>,
    faces: Vec<[u32; 4]>,
    tangents: &'a mut [Vec4],
}

impl Faces<'_> {
    fn value<T: Copy>(&self, attribute: &Attribute<T>, face: usize, corner: usize) -> T {
        let corner = self.faces[face][corner] as usize;
        attribute.at(corner, self.mesh.corners[corner])
    }
}

impl Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, face: usize) -> usize {
        if self.faces[face][3] == NO_CORNER { 3 } else { 4 }
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.positions[self.mesh.corners[self.faces[face][corner] as usize] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.value(&self.mesh.normals, face, corner).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // The bitangent points up the image, against our V.
        let uv = self.value(self.uvs, face, corner);
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(tangent) = space.map(|it| Vec4::from(it.tangent_encoded())).filter(|it| it.is_finite()) {
            self.tangents[self.faces[face][corner] as usize] = tangent;
        }
    }
}
