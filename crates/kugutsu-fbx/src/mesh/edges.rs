//! What the file says about edges: which are smooth, and which are creased.

use super::layer::{Domain, per_face, zero_unless_finite};
use crate::record::Record;
use foldhash::{HashMap, HashSet};
use kugutsu_core::geometry::{DisjointSets, smooth_normals};
use kugutsu_core::scene::{Attribute, Boundary, Crease, Mapping, Mesh, Subdivision};

/// The file's creases run from 0 to 1, which stands for this many levels.
const FULL_CREASE: f32 = 10.0;

/// For each corner, the one that follows it in its face.
fn next_corners(mesh: &Mesh) -> Vec<u32> {
    mesh.faces().flat_map(|face| (face.start + 1..face.end).chain(face.take(1))).map(|corner| corner as u32).collect()
}

/// The vertices of the edge that starts at `corner`, the lower first.
fn edge_at(mesh: &Mesh, next: &[u32], corner: u32) -> Option<[u32; 2]> {
    let (a, b) = (*mesh.corners.get(corner as usize)?, mesh.corners[next[corner as usize] as usize]);
    Some([a.min(b), a.max(b)])
}

/// Normals that are smooth across soft edges and within smoothing groups. With neither stored, faces are flat.
pub fn normals_from_smoothing(geometry: Record<'_>, mesh: &Mesh) -> Attribute<glam::Vec3> {
    let face_of: Vec<u32> = (0..).zip(mesh.faces()).flat_map(|(face, corners)| corners.map(move |_| face)).collect();
    let Some(element) = geometry.child("LayerElementSmoothing") else {
        return smooth_normals(mesh, Mapping::Indexed(face_of));
    };
    let (next, smoothing) = (next_corners(mesh), element.array::<u32>("Smoothing"));
    let (mut soft_edges, mut groups) = (HashSet::default(), Vec::new());
    match Domain::of(element) {
        Some(Domain::Edge) => {
            let edges = geometry.array::<u32>("Edges").into_iter().zip(smoothing).filter(|&(_, soft)| soft != 0);
            soft_edges.extend(edges.filter_map(|(corner, _)| edge_at(mesh, &next, corner)));
        }
        domain => groups = per_face(smoothing, domain, mesh.face_ends.len()),
    }

    let mut fans = DisjointSets::new(mesh.corners.len());
    let mut first_use = HashMap::with_capacity_and_hasher(mesh.corners.len(), Default::default());
    for (corner, edge) in (0..).map_while(|corner| Some((corner, edge_at(mesh, &next, corner)?))) {
        let other = *first_use.entry(edge).or_insert(corner);
        let group = |corner: u32| groups.get(face_of[corner as usize] as usize).copied().unwrap_or(0);
        if other != corner && (group(corner) & group(other) != 0 || soft_edges.contains(&edge)) {
            let (ends, mut other_ends) = ([corner, next[corner as usize]], [other, next[other as usize]]);
            if mesh.corners[corner as usize] != mesh.corners[other as usize] {
                other_ends.reverse();
            }
            ends.into_iter().zip(other_ends).for_each(|(a, b)| fans.join(a, b));
        }
    }
    smooth_normals(mesh, Mapping::Indexed(fans.into_labels().1))
}

pub fn subdivision(geometry: Record<'_>, children: &[Record<'_>], mesh: &Mesh) -> Subdivision {
    let child = |name: &str| children.iter().find(|child| child.is(name));
    let integer = |name: &str| child(name).and_then(|child| child.values().next()?.integer());
    let sharp = |element: &str, array: &str| {
        let mut creases: Vec<f32> = child(element).map_or_else(Vec::new, |element| element.array(array));
        zero_unless_finite(&mut creases);
        let creased = (0_u32..).zip(creases).filter(|&(_, crease)| crease > 0.0);
        creased.map(|(index, crease)| (index, crease * FULL_CREASE)).collect::<Vec<_>>()
    };
    let mut subdivision = Subdivision {
        preview_levels: integer("PreviewDivisionLevels").filter(|_| integer("Smoothness") >= Some(2)).unwrap_or(0)
            as u32,
        boundary: if integer("BoundaryRule") == Some(1) { Boundary::SharpCorners } else { Boundary::SmoothCorners },
        sharp_vertices: sharp("LayerElementVertexCrease", "VertexCrease"),
        ..Subdivision::default()
    };
    subdivision.sharp_vertices.retain(|&(vertex, _)| (vertex as usize) < mesh.positions.len());
    let sharp_edges = sharp("LayerElementEdgeCrease", "EdgeCrease");
    if !sharp_edges.is_empty() {
        let (next, edges) = (next_corners(mesh), geometry.array::<u32>("Edges"));
        let crease = |(edge, sharpness): (u32, f32)| {
            Some(Crease { vertices: edge_at(mesh, &next, *edges.get(edge as usize)?)?, sharpness })
        };
        subdivision.creases = sharp_edges.into_iter().filter_map(crease).collect();
    }
    subdivision
}
