//! Normals as Metasequoia computes them.

use crate::faces::CornerNormal;
use kugutsu_core::geometry::polygon_area_vector;
use kugutsu_core::glam::{Vec3, Vec3A};
use kugutsu_core::scene::{Attribute, Mapping, Mesh};
use rayon::prelude::*;

const BY_ANGLE: u32 = 1;
const BY_AREA: u32 = 2;
/// A corner looks at this many of its vertex's groups. Only a very small `facet` makes more.
const MOST_GROUPS: usize = 64;
const FACES_PER_TASK: usize = 4096;
const NONE: u32 = u32::MAX;

/// How an object's faces are smoothed.
#[derive(Clone, Copy)]
pub(crate) struct Shading {
    pub smooth: bool,
    /// The widest angle that is smoothed over, in degrees.
    pub facet: f32,
    /// The bits of `normal_weight`.
    pub weighting: u32,
}

impl Default for Shading {
    fn default() -> Self {
        Self { smooth: true, facet: 59.5, weighting: 0 }
    }
}

/// Running sums of face normals. The groups of one vertex form a list, oldest first.
struct Groups {
    first: Vec<u32>,
    next: Vec<u32>,
    sums: Vec<Vec3>,
}

impl Groups {
    #[inline]
    fn alone(&mut self, sum: Vec3) -> u32 {
        self.sums.push(sum);
        self.next.push(NONE);
        self.sums.len() as u32 - 1
    }

    /// Adds to the first group at `vertex` that `normal` is near enough to, or starts one.
    #[inline]
    fn join(&mut self, vertex: u32, normal: Vec3, weight: f32, least_cosine: f32) -> u32 {
        let (mut group, mut last, mut searched) = (self.first[vertex as usize], NONE, 0);
        while let Some(sum) = self.sums.get_mut(group as usize) {
            if normal.dot(*sum) >= least_cosine * sum.length().max(f32::MIN_POSITIVE) {
                *sum += normal * weight;
                return group;
            }
            searched += 1;
            // The last place in a full list always goes to the newest group, which its neighbours are likely to join.
            if searched == MOST_GROUPS {
                break;
            }
            (last, group) = (group, self.next[group as usize]);
        }
        let group = self.alone(normal * weight);
        *self.next.get_mut(last as usize).unwrap_or(&mut self.first[vertex as usize]) = group;
        group
    }
}

/// The normal of each corner of `mesh`. `overrides` is empty, or has an entry for each corner.
pub(crate) fn normals(mesh: &Mesh, overrides: &[CornerNormal], shading: Shading) -> Attribute<Vec3> {
    let faces = (0..mesh.face_ends.len()).into_par_iter().with_min_len(FACES_PER_TASK);
    let faces = faces.map(|face| &mesh.corners[mesh.face(face)]);
    let face_normals: Vec<Vec3> = faces.clone().map(|face| face_normal(&mesh.positions, face)).collect();
    let weights: Vec<f32> = match shading.weighting & (BY_ANGLE | BY_AREA) {
        bits if bits == 0 || !shading.smooth => Vec::new(),
        bits => faces.flat_map_iter(|face| corner_weights(&mesh.positions, face, bits)).collect(),
    };

    let count = mesh.positions.len();
    let mut groups =
        Groups { first: vec![NONE; count], next: Vec::with_capacity(count), sums: Vec::with_capacity(count) };
    let least_cosine = shading.facet.clamp(0.0, 180.0).to_radians().cos();
    let mut indices = Vec::with_capacity(mesh.corners.len());
    for (face, &normal) in mesh.faces().zip(&face_normals) {
        if !shading.smooth || face.len() < 3 {
            indices.resize(face.end, groups.alone(normal));
            continue;
        }
        indices.extend(face.map(|corner| match overrides.get(corner) {
            Some(CornerNormal::Hard) => groups.alone(normal),
            _ => groups.join(mesh.corners[corner], normal, *weights.get(corner).unwrap_or(&1.0), least_cosine),
        }));
    }
    let mut values = groups.sums;
    values.par_iter_mut().with_min_len(FACES_PER_TASK).for_each(|sum| *sum = unit((*sum).into()).into());
    for (index, own) in indices.iter_mut().zip(overrides) {
        if let CornerNormal::Fixed(normal) = *own {
            *index = values.len() as u32;
            values.push(normal);
        }
    }
    Attribute { values, mapping: Mapping::Indexed(indices) }
}

/// `vector` at length 1, however long or short it is, or else zero.
#[inline]
pub(crate) fn unit(vector: Vec3A) -> Vec3A {
    let squared = vector.length_squared();
    if squared.is_normal() { vector / squared.sqrt() } else { vector.as_dvec3().normalize_or_zero().as_vec3a() }
}

#[inline]
fn face_normal(positions: &[Vec3], face: &[u32]) -> Vec3 {
    let [a, b, c, d] = match *face {
        [a, b, c, d] => [a, b, c, d].map(|vertex| Vec3A::from(positions[vertex as usize])),
        _ => return unit(polygon_area_vector(positions, face).into()).into(),
    };
    // The two halves on either side of the diagonal that folds the quad less.
    let [at_a, at_b, at_c, at_d] = [(d, a, b), (a, b, c), (b, c, d), (c, d, a)]
        .map(|(before, corner, after)| unit((after - corner).cross(before - corner)));
    unit(if at_b.dot(at_d) > at_a.dot(at_c) { at_b + at_d } else { at_a + at_c }).into()
}

fn corner_weights(positions: &[Vec3], face: &[u32], bits: u32) -> impl Iterator<Item = f32> {
    let area = if bits & BY_AREA == 0 { 1.0 } else { polygon_area_vector(positions, face).as_dvec3().length() as f32 };
    let side = move |from: usize| {
        let to = if from + 1 == face.len() { 0 } else { from + 1 };
        unit((positions[face[to] as usize] - positions[face[from] as usize]).into())
    };
    let mut arriving = face.len().checked_sub(1).map_or(Vec3A::ZERO, side);
    (0..face.len()).map(move |corner| {
        let leaving = side(corner);
        let cosine = -std::mem::replace(&mut arriving, leaving).dot(leaving);
        if bits & BY_ANGLE == 0 { area } else { area * cosine.clamp(-1.0, 1.0).acos() }
    })
}
