//! Catmull-Clark subdivision.
//!
//! A [`Cage`] holds only connectivity. Refining it gives [`Stencils`], which say how each new point mixes the old ones,
//! and so carry positions, weights and blend shapes alike. A UV or colour set is a cage of its own, torn at its seams.

mod cage;
mod edges;
mod stencils;
#[cfg(test)]
mod tests;

use super::{DisjointSets, smooth_normals};
use crate::scene::{Attribute, Boundary, ColorSet, Crease, Mapping, Mesh, Subdivision, UvBoundary, UvSet};
use crate::{Cause, Limit, Limits};
use cage::{Cage, Pinned};
use foldhash::HashMap;
use rayon::prelude::*;
use stencils::{Mix, Stencils};

/// Whatever the limit says, every index must fit in 32 bits.
const MOST_CORNERS: u64 = 1 << 31;

/// Smooths `mesh` by `levels` steps of Catmull-Clark subdivision, each of which cuts an n-gon into n quads.
///
/// It honours [`Mesh::subdivision`], and carries along UVs, colours, material slots, holes, skin weights and blend
/// shapes. Edges that do not join exactly two faces of one winding stay sharp. Normals are computed afresh, and stored
/// tangents are dropped. The old vertices keep their indices, and lines stay attached to them.
///
/// # Errors
/// The result would have more corners, or blend-shape offsets, than [`Limit::Generated`] allows. Nothing has been
/// allocated by then.
pub fn subdivide(mesh: &Mesh, levels: u32, limits: &Limits) -> Result<Mesh, Cause> {
    let corners: usize = mesh.faces().map(|face| face.len()).filter(|&corners| corners > 2).sum();
    if levels == 0 || corners == 0 {
        return Ok(mesh.clone());
    }
    let offsets: usize = mesh.shapes.iter().map(|shape| shape.offsets.len()).sum();
    let needed = (corners.max(offsets) as u64).saturating_mul(4_u64.saturating_pow(levels));
    limits.with(Limit::Generated, limits.get(Limit::Generated).min(MOST_CORNERS)).check(Limit::Generated, needed)?;

    let pinned = match mesh.subdivision.boundary {
        Boundary::SmoothCorners => Pinned::Nothing,
        Boundary::SharpCorners => Pinned::Corners,
    };
    let cage = Cage::new(mesh, pinned);
    let uv_set = |set: &UvSet| UvSet { name: set.name.clone(), uvs: attribute(mesh, &cage, &set.uvs, levels) };
    let color_set =
        |set: &ColorSet| ColorSet { name: set.name.clone(), colors: attribute(mesh, &cage, &set.colors, levels) };
    let (surface, (uv_sets, color_sets)) = rayon::join(
        || surface(mesh, &cage, levels),
        || (mesh.uv_sets.par_iter().map(uv_set).collect(), mesh.color_sets.par_iter().map(color_set).collect()),
    );
    Ok(Mesh { uv_sets, color_sets, ..surface })
}

/// Everything but the UV and colour sets.
fn surface(mesh: &Mesh, cage: &Cage, levels: u32) -> Mesh {
    let (mut cage, mut out) = step(mesh, cage);
    for _ in 1..levels {
        (cage, out) = step(&out, &cage);
    }
    let fans = if cage.has_folds() { Mapping::Indexed(fans(&cage)) } else { Mapping::PerVertex };
    out.subdivision = Subdivision {
        preview_levels: mesh.subdivision.preview_levels.saturating_sub(levels),
        creases: creases(&cage),
        sharp_vertices: (0..).zip(cage.vertex_sharpness).filter(|&(_, sharpness)| sharpness > 0.0).collect(),
        ..mesh.subdivision
    };
    (out.name, out.corners, out.face_ends) = (mesh.name.clone(), cage.corners, cage.face_ends);
    out.normals = smooth_normals(&out, fans);
    out
}

/// One level of what vertices and faces carry. The faces themselves are in the cages.
fn step(mesh: &Mesh, cage: &Cage) -> (Cage, Mesh) {
    let (finer, stencils): (Cage, Stencils) = cage.refine();
    let mut out = Mesh {
        positions: stencils.apply(&mesh.positions),
        weights: mesh.weights.as_ref().map(|weights| stencils.weights(weights)),
        shapes: stencils.shapes(&mesh.shapes),
        ..Mesh::default()
    };
    let (mut holes, mut first) = (mesh.holes.iter().peekable(), 0);
    for (index, face) in cage.faces().enumerate() {
        let children = if face.len() > 2 { face.len() } else { 1 };
        if let Some(&slot) = mesh.face_slots.get(index) {
            out.face_slots.extend(std::iter::repeat_n(slot, children));
        }
        if holes.next_if(|&&hole| hole as usize == index).is_some() {
            out.holes.extend(first..first + children as u32);
        }
        first += children as u32;
    }
    (finer, out)
}

fn attribute<T: Mix>(mesh: &Mesh, cage: &Cage, attribute: &Attribute<T>, levels: u32) -> Attribute<T> {
    let pinned = match mesh.subdivision.uv_boundary {
        UvBoundary::Fixed => Pinned::Outline,
        UvBoundary::SharpCorners => Pinned::Corners,
        UvBoundary::Smooth => Pinned::Nothing,
        UvBoundary::Linear => Pinned::Everything,
    };
    // Corners share a point where they have one vertex and one value, however the file indexed them.
    let (mut first_points, mut points) = (vec![None; mesh.positions.len()], HashMap::default());
    let mut values = Vec::<T>::new();
    let corners = mesh.corners.iter().enumerate().map(|(corner, &vertex)| {
        let (value, next) = (attribute.at(corner, vertex), values.len() as u32);
        let mut point = *first_points[vertex as usize].get_or_insert(next);
        if values.get(point as usize).is_some_and(|first| first.bits() != value.bits()) {
            point = *points.entry((vertex, value.bits())).or_insert(next);
        }
        values.extend((point == next).then_some(value));
        point
    });
    let mut cage = cage.torn(corners.collect(), values.len(), pinned);
    for _ in 0..levels {
        let (finer, stencils) = cage.refine();
        (cage, values) = (finer, stencils.apply(&values));
    }
    Attribute { values, mapping: Mapping::Indexed(cage.corners) }
}

/// For each corner, its set of corners that reach each other without crossing a sharp edge.
fn fans(cage: &Cage) -> Vec<u32> {
    let (edges, mut sets) = (edges::Edges::new(cage), DisjointSets::new(cage.corners.len()));
    for edge in edges.all.iter().filter(|edge| edge.sharpness < 1.0) {
        let [one, other] = edge.corners;
        sets.join(one, edges.next[other as usize]);
        sets.join(other, edges.next[one as usize]);
    }
    sets.into_labels().1
}

fn creases(cage: &Cage) -> Vec<Crease> {
    if cage.edge_sharpness.is_empty() {
        return Vec::new();
    }
    let crease = |(corner, next): (usize, usize)| {
        let (a, b) = (cage.corners[corner], cage.corners[next]);
        Crease { vertices: [a.min(b), a.max(b)], sharpness: cage.edge_sharpness[corner] }
    };
    let mut creases: Vec<_> = cage.sides().map(crease).filter(|it| it.sharpness > 0.0).collect();
    creases.sort_unstable_by_key(|it| it.vertices);
    creases.dedup_by_key(|it| it.vertices);
    creases
}
