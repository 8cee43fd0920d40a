//! Bakes a matrix into a mesh.

use crate::scene::{Attribute, Mapping, Mesh};
use glam::{Mat3A, Mat4, Vec3, Vec3A};

impl Mesh {
    /// Moves the vertices, normals, tangents and blend shapes by `matrix`, and leaves the normals of unit length.
    ///
    /// If it mirrors, the faces are rewound, so that their fronts stay counter-clockwise.
    pub fn transform(&mut self, matrix: &Mat4) {
        let linear = Mat3A::from_mat4(*matrix);
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        self.shapes.iter_mut().flat_map(|shape| &mut shape.offsets).for_each(|offset| *offset = linear * *offset);

        // Directions do not depend on the overall scale, and leaving it out keeps their squares in range.
        let largest = linear.x_axis.abs().max(linear.y_axis.abs()).max(linear.z_axis.abs()).max_element();
        let turn @ Mat3A { x_axis: x, y_axis: y, z_axis: z } = linear * largest.recip();
        let side = if turn.determinant() < 0.0 { -1.0 } else { 1.0 };
        let cofactors = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * side;
        for normal in &mut self.normals.values {
            let turned = cofactors * Vec3A::from(*normal);
            let squared = turned.length_squared();
            *normal = if squared > 1e-30 && squared < 1e30 { (turned / squared.sqrt()).into() } else { Vec3::ZERO };
        }
        for tangent in self.tangents.iter_mut().flat_map(|tangents| &mut tangents.values) {
            *tangent = (turn * tangent.truncate()).normalize_or_zero().extend(tangent.w * side);
        }
        if side < 0.0 {
            self.reverse_faces();
        }
    }

    /// Reverses the order of each face's corners, which swaps its front and back. The normals stay as they are.
    pub fn reverse_faces(&mut self) {
        reverse(&self.face_ends, &mut self.corners);
        reverse_attribute(&self.face_ends, &mut self.normals);
        self.uv_sets.iter_mut().for_each(|set| reverse_attribute(&self.face_ends, &mut set.uvs));
        let colors = self.color_sets.iter_mut().map(|set| &mut set.colors);
        colors.chain(&mut self.tangents).for_each(|attribute| reverse_attribute(&self.face_ends, attribute));
    }
}

fn reverse_attribute<T>(face_ends: &[u32], attribute: &mut Attribute<T>) {
    match &mut attribute.mapping {
        Mapping::PerCorner if !attribute.values.is_empty() => reverse(face_ends, &mut attribute.values),
        Mapping::Indexed(indices) => reverse(face_ends, indices),
        _ => {}
    }
}

fn reverse<T>(face_ends: &[u32], per_corner: &mut [T]) {
    let mut start = 0;
    for &end in face_ends {
        per_corner[std::mem::replace(&mut start, end as usize)..end as usize].reverse();
    }
}
