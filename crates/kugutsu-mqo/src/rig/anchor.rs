//! Anchors: closed volumes that hand the vertices inside them to a bone.

use super::bones::{Bone, distance_squared_to_segment};
use foldhash::HashMap;
use kugutsu_core::geometry::{DisjointSets, Triangulator};
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::{Bounds, Influence, Mesh, Weights};
use kugutsu_core::{Cause, Progress};
use rayon::prelude::*;
use std::f64::consts::PI;

/// At how many points along a bone it is asked whether the bone is inside a volume.
const BONE_SAMPLES: u16 = 8;
const VERTICES_PER_TASK: usize = 1024;

/// A connected piece of an anchor object, of one material.
pub(super) struct Volume {
    slot: u32,
    triangles: Vec<[Vec3; 3]>,
    bounds: Bounds,
}

impl Volume {
    pub fn all_in(mesh: &Mesh) -> Vec<Self> {
        let (mut pieces, mut first_face) = (DisjointSets::new(mesh.face_ends.len()), HashMap::default());
        let polygons = (0..).zip(mesh.faces().zip(&mesh.face_slots)).filter(|(_, (face, _))| face.len() > 2);
        for (index, (face, slot)) in polygons.clone() {
            for vertex in &mesh.corners[face] {
                pieces.join(index, *first_face.entry((vertex, slot)).or_insert(index));
            }
        }
        let (count, piece_of) = pieces.into_labels();
        let empty = |_| Self { slot: 0, triangles: Vec::new(), bounds: Bounds::EMPTY };
        let (mut volumes, mut triangulator) = ((0..count).map(empty).collect::<Vec<_>>(), Triangulator::default());
        for (index, (face, &slot)) in polygons {
            let (volume, corners) = (&mut volumes[piece_of[index as usize] as usize], &mesh.corners[face]);
            volume.slot = slot;
            triangulator.polygon(&mesh.positions, corners, |triangle| {
                volume.triangles.push(triangle.map(|corner| mesh.positions[corners[corner as usize] as usize]));
            });
        }
        volumes.retain(|volume| !volume.triangles.is_empty());
        volumes.iter_mut().for_each(|it| it.bounds = Bounds::of(it.triangles.as_flattened().iter().copied()));
        volumes
    }

    /// The bone that the volume's material names. Of several, as for `arm[]`, it is the one that runs through it.
    pub fn owner(&self, bones: &[Bone], by_slot: &HashMap<u32, Vec<Bone>>) -> Option<Bone> {
        let centre = self.bounds.min.midpoint(self.bounds.max);
        let fit = |bone: &Bone| {
            let point = |sample| bone.head.lerp(bone.tail, (f32::from(sample) + 0.5) / f32::from(BONE_SAMPLES));
            let outside = (0..BONE_SAMPLES).filter(|&sample| !self.contains(point(sample))).count();
            (outside, bone.head.midpoint(bone.tail).distance_squared(centre).to_bits())
        };
        by_slot.get(&self.slot).map_or(bones, Vec::as_slice).iter().copied().min_by_key(fit)
    }

    /// By the solid angle that the surface fills, which forgives holes and either winding.
    fn contains(&self, point: Vec3) -> bool {
        let half_angle = |triangle: &[Vec3; 3]| {
            let [a, b, c] = triangle.map(|corner| (corner - point).as_dvec3().normalize_or_zero());
            a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        point.cmpge(self.bounds.min).all()
            && point.cmple(self.bounds.max).all()
            && self.triangles.iter().map(half_angle).sum::<f64>().abs() > PI
    }

    /// How far `point` is from the surface.
    fn distance(&self, point: Vec3) -> f32 {
        let squared = |&[a, b, c]: &[Vec3; 3]| {
            let (normal, sides) = ((b - a).cross(c - a).normalize_or_zero(), [(a, b), (b, c), (c, a)]);
            if sides.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) > 0.0) {
                return (point - a).dot(normal).powi(2);
            }
            sides.iter().map(|&(from, to)| distance_squared_to_segment(point, from, to)).fold(f32::MAX, f32::min)
        };
        self.triangles.iter().map(squared).fold(f32::MAX, f32::min).sqrt()
    }
}

/// The weights that `anchors` give to `positions`.
///
/// Where volumes overlap, each pulls by how deep the vertex lies in it, so a joint bends smoothly across the overlap.
/// A vertex outside all of them goes with the nearest, or with the nearest of `bones` if there are none.
pub(super) fn weigh(
    positions: &[Vec3],
    anchors: &[(Volume, Bone)],
    bones: &[Bone],
    progress: &Progress,
) -> Result<Weights, Cause> {
    let pulls = |point: Vec3| {
        let around = anchors.iter().filter(|(volume, _)| volume.contains(point));
        let pull = |(volume, bone): &(Volume, Bone)| (bone.joint, volume.distance(point).max(f32::EPSILON));
        let mut pulls: Vec<_> = around.map(pull).collect();
        if pulls.is_empty() {
            let anchored = anchors.iter().min_by_key(|(volume, _)| volume.distance(point).to_bits()).map(|it| &it.1);
            pulls.extend(anchored.or_else(|| nearest(bones, point)).map(|bone| (bone.joint, 1.0)));
        }
        pulls.into_iter().map(|(joint, weight)| Influence { joint, weight })
    };
    let task = |(task, points): (usize, &[Vec3])| {
        progress.report(crate::words::PARSING)?;
        let vertices = ((task * VERTICES_PER_TASK) as u32..).zip(points);
        Ok(vertices.flat_map(|(vertex, &point)| pulls(point).map(move |pull| (vertex, pull))).collect())
    };
    let pairs: Vec<Vec<_>> =
        positions.par_chunks(VERTICES_PER_TASK).enumerate().map(task).collect::<Result<_, Cause>>()?;
    Ok(Weights::gather(positions.len(), pairs.iter().flatten().copied(), 0))
}

pub(super) fn nearest(bones: &[Bone], point: Vec3) -> Option<&Bone> {
    // Floats that are not negative order as their bits do.
    bones.iter().min_by_key(|bone| bone.distance_squared(point).to_bits())
}
