//! Tangents in the MikkTSpace convention, which normal maps are baked for.
//!
//! A corner's tangent is the direction of U, averaged by angle over its *fan*: the corners with the same position,
//! normal and UV that can be reached across shared edges without the map turning over.

use super::weld::{Welded, weld_by_value};
use super::{Adjacency, DisjointSets, Triangulator, Vertex};
use crate::scene::{Attribute, Mapping, Mesh};
use glam::{Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use std::ops::Range;

/// The faces that one thread takes at a time.
const CHUNK: usize = 2048;

/// What one corner brings to its fan.
#[derive(Clone, Copy)]
struct Wedge {
    /// The direction of U, times the corner's angle.
    pull: Vec3,
    /// 1, or -1 if the face's map is mirrored, or 0 if it has no area.
    side: i8,
    /// The welded vertices at the far ends of its edges.
    before: u32,
    after: u32,
}

/// The MikkTSpace tangent at every corner, for the UV set at `uv_set`. Zero where the UVs give none.
pub fn generate_tangents(mesh: &Mesh, uv_set: usize) -> Attribute<Vec4> {
    let Some(set) = mesh.uv_sets.get(uv_set) else { return Attribute::per_corner(vec![Vec4::W; mesh.corners.len()]) };
    let (welded, faces) = (weld_by_value(mesh, &set.uvs), mesh.face_ends.len());
    let chunk = |chunk: usize| wedges(mesh, &welded, chunk * CHUNK..faces.min((chunk + 1) * CHUNK));
    let wedges = (0..faces.div_ceil(CHUNK)).into_par_iter().map(chunk).collect::<Vec<_>>().concat();
    let (count, mut fans) = find_fans(&welded, &wedges);

    let mut values = vec![Vec4::ZERO; count];
    for (wedge, &fan) in wedges.iter().zip(&fans) {
        values[fan as usize] += wedge.pull.extend(wedge.side.into());
    }
    values.iter_mut().for_each(|sum| *sum = sum.truncate().normalize_or_zero().extend(1.0_f32.copysign(sum.w)));
    if wedges.iter().any(|wedge| wedge.pull == Vec3::ZERO) {
        lend_to_collapsed(mesh, &welded, &wedges, &mut fans, |fan| values[fan as usize].truncate() != Vec3::ZERO);
    }
    Attribute { values, mapping: Mapping::Indexed(fans) }
}

fn wedges(mesh: &Mesh, welded: &Welded, faces: Range<usize>) -> Vec<Wedge> {
    let mut wedges = Vec::with_capacity(mesh.face(faces.end - 1).end - mesh.face(faces.start).start);
    let (mut triangulator, mut triangles) = (Triangulator::default(), Vec::new());
    for face in faces.map(|face| mesh.face(face)) {
        let (ids, start) = (&welded.of_corner[face.clone()], wedges.len());
        let ends = ids.last().into_iter().chain(ids).zip(ids.iter().skip(1).chain(ids.first()));
        wedges.extend(ends.map(|(&before, &after)| Wedge { pull: Vec3::ZERO, side: 0, before, after }));

        let (own, vertex) = (&mut wedges[start..], |corner: u32| &welded.vertices[ids[corner as usize] as usize]);
        triangles.clear();
        match ids.len() {
            4 => triangles.extend(split_quad([0, 1, 2, 3].map(vertex))),
            _ => triangulator.polygon(&mesh.positions, &mesh.corners[face], |triangle| triangles.push(triangle)),
        }
        triangles.retain(|it| (0..3).all(|side| vertex(it[side]).position != vertex(it[(side + 1) % 3]).position));
        // Collapsed triangles join no fans, so a quad that has one counts as its other triangle.
        if triangles.len() < 2 && triangles.len() + 2 != ids.len() {
            own.iter_mut().zip(ids).for_each(|(wedge, &id)| (wedge.before, wedge.after) = (id, id));
            for [before, corner, after] in triangles.iter().flat_map(|&[a, b, c]| [[c, a, b], [a, b, c], [b, c, a]]) {
                let wedge = &mut own[corner as usize];
                (wedge.before, wedge.after) = (ids[before as usize], ids[after as usize]);
            }
        }
        let mut area = 0.0;
        for &triangle in &triangles {
            let Some((pulls, signed_area)) = pulls(triangle.map(vertex)) else { continue };
            triangle.into_iter().zip(pulls).for_each(|(corner, pull)| own[corner as usize].pull += pull);
            area += signed_area;
        }
        own.iter_mut().for_each(|wedge| wedge.side = i8::from(area > 0.0) - i8::from(area < 0.0));
    }
    wedges
}

/// The convention splits a quad where that is shorter in the map, however the quad is drawn.
fn split_quad([a, b, c, d]: [&Vertex; 4]) -> [[u32; 3]; 2] {
    let length = |a: &Vertex, b: &Vertex| (a.uv.distance_squared(b.uv), a.position.distance_squared(b.position));
    if length(a, c) <= length(b, d) { [[0, 1, 2], [0, 2, 3]] } else { [[0, 1, 3], [1, 2, 3]] }
}

/// The pull at each corner of a triangle and its signed area in the map, unless it has none.
#[inline]
fn pulls(corners: [&Vertex; 3]) -> Option<([Vec3; 3], f32)> {
    let edges = [0, 1, 2].map(|from| Vec3A::from(corners[(from + 1) % 3].position - corners[from].position));
    // The bitangent points up the image, against our V.
    let [first, second] = [1, 2].map(|to| (corners[to].uv - corners[0].uv) * Vec2::new(1.0, -1.0));
    let area = first.perp_dot(second);
    if !area.is_normal() {
        return None;
    }
    let along_u = ((edges[0] * second.y + edges[2] * first.y) * area.signum()).try_normalize()?;
    let pull = |corner: usize| {
        let flat = |vector: Vec3A| vector.reject_from_normalized(corners[corner].normal.into()).normalize_or_zero();
        let angle = flat(edges[corner]).angle_between(-flat(edges[(corner + 2) % 3]));
        Vec3::from(flat(along_u) * if angle.is_finite() { angle } else { std::f32::consts::FRAC_PI_2 })
    };
    Some(([pull(0), pull(1), pull(2)], area))
}

/// The number of fans, and the fan of each corner.
fn find_fans(welded: &Welded, wedges: &[Wedge]) -> (usize, Vec<u32>) {
    let (corners_at, mut fans) =
        (Adjacency::new(welded.vertices.len(), &welded.of_corner), DisjointSets::new(wedges.len()));
    let mut edges = Vec::<(u64, u32)>::new();
    for corners in (0..welded.vertices.len() as u32).map(|it| corners_at.of(it)).filter(|corners| corners.len() > 1) {
        let usual = corners.iter().map(|&corner| wedges[corner as usize].side).find(|&side| side != 0).unwrap_or(0);
        // Faces that share an edge run along it in opposite directions, which the lowest bit tells apart.
        edges.clear();
        for &corner in corners {
            let Wedge { side, before, after, .. } = wedges[corner as usize];
            let is_mirrored = u64::from(if side == 0 { usual } else { side } < 0) << 1;
            edges.extend([
                (u64::from(before) << 2 | is_mirrored, corner),
                (u64::from(after) << 2 | is_mirrored | 1, corner),
            ]);
        }
        edges.sort_unstable_by_key(|&(edge, corner)| u128::from(edge) << 32 | u128::from(corner));
        for shared in edges.chunk_by(|a, b| a.0 >> 1 == b.0 >> 1) {
            let (arriving, leaving) = shared.split_at(shared.partition_point(|it| it.0 & 1 == 0));
            arriving.iter().zip(leaving).for_each(|(a, b)| fans.join(a.1, b.1));
        }
    }
    fans.into_labels()
}

/// A corner with no pull takes the fan of a neighbour in the same place, or failing that, any usable one of its vertex.
fn lend_to_collapsed(
    mesh: &Mesh,
    welded: &Welded,
    wedges: &[Wedge],
    fans: &mut [u32],
    is_usable: impl Fn(u32) -> bool,
) {
    let mut of_vertex = vec![None; welded.vertices.len()];
    for (&vertex, &fan) in welded.of_corner.iter().zip(&*fans).filter(|&(_, &fan)| is_usable(fan)) {
        of_vertex[vertex as usize].get_or_insert(fan);
    }
    let (pulls, position) =
        (|it: usize| wedges[it].pull != Vec3::ZERO, |it: usize| mesh.positions[mesh.corners[it] as usize]);
    for face in mesh.faces() {
        for corner in face.clone().filter(|&corner| !pulls(corner)) {
            let neighbours = [1, face.len() - 1].map(|step| face.start + (corner - face.start + step) % face.len());
            let twin = neighbours.into_iter().find(|&other| pulls(other) && position(other) == position(corner));
            let mut choices =
                [twin.map(|twin| fans[twin]), Some(fans[corner]), of_vertex[welded.of_corner[corner] as usize]]
                    .into_iter()
                    .flatten();
            fans[corner] = choices.find(|&fan| is_usable(fan)).unwrap_or(fans[corner]);
        }
    }
}
