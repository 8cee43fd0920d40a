//! Normals for meshes that store none.

use crate::scene::{Attribute, Mapping, Mesh};
use glam::{Vec3, Vec3A};

/// A polygon's normal times twice its area. It may be concave or bent.
#[inline]
pub fn polygon_area_vector(positions: &[Vec3], corners: &[u32]) -> Vec3 {
    let at = |vertex: u32| Vec3A::from(positions[vertex as usize]);
    let Some((&first, rest)) = corners.split_first() else { return Vec3::ZERO };
    let origin = at(first);
    rest.windows(2).map(|pair| (at(pair[0]) - origin).cross(at(pair[1]) - origin)).sum::<Vec3A>().into()
}

/// Normals that average the faces, by area, over each set of corners that `mapping` sends to one value.
pub fn smooth_normals(mesh: &Mesh, mapping: Mapping) -> Attribute<Vec3> {
    let count = match &mapping {
        Mapping::PerCorner => mesh.corners.len(),
        Mapping::PerVertex => mesh.positions.len(),
        Mapping::Indexed(indices) => indices.iter().max().map_or(0, |&last| last as usize + 1),
    };
    let mut normals = Attribute { values: vec![Vec3::ZERO; count], mapping };
    for face in mesh.faces() {
        let area = polygon_area_vector(&mesh.positions, &mesh.corners[face.clone()]);
        for corner in face {
            let index = normals.index(corner, mesh.corners[corner]);
            normals.values[index] += area;
        }
    }
    // Double precision, because the squared area of a tiny face underflows.
    normals.values.iter_mut().for_each(|normal| *normal = normal.as_dvec3().normalize_or_zero().as_vec3());
    normals
}
