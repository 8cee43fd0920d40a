//! The skeleton that the triangles and lines of a `bone:` object stand for.

use super::Skeleton;
use super::skeleton::Joint;
use foldhash::{HashMap, HashSet};
use kugutsu_core::geometry::Adjacency;
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::{Material, Mesh};
use std::collections::VecDeque;

/// A bone of a Keynote rig.
#[derive(Clone, Copy)]
pub(super) struct Bone {
    pub joint: u32,
    /// The slot of its triangle, whose material names it and its anchors.
    pub slot: u32,
    pub head: Vec3,
    pub tail: Vec3,
}

impl Bone {
    pub fn distance_squared(&self, point: Vec3) -> f32 {
        distance_squared_to_segment(point, self.head, self.tail)
    }
}

pub(super) fn distance_squared_to_segment(point: Vec3, from: Vec3, to: Vec3) -> f32 {
    let along = to - from;
    let share = (point - from).dot(along) / along.length_squared().max(f32::MIN_POSITIVE);
    point.distance_squared(from + along * share.clamp(0.0, 1.0))
}

/// Adds a joint for each triangle of `mesh`.
pub(super) fn read(mesh: &Mesh, materials: &[Material], skeleton: &mut Skeleton) -> Vec<Bone> {
    // Bones meet where their corners coincide: the halves of a mirror need not share vertices.
    let mut places = HashMap::default();
    let place = |(vertex, position): (u32, &Vec3)| {
        *places.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(vertex)
    };
    let places: Vec<u32> = (0..).zip(&mesh.positions).map(place).collect();
    let at = |vertex: u32| mesh.positions[vertex as usize];

    let (mut ends, mut slots, mut links, mut seen) = (Vec::new(), Vec::new(), Vec::new(), HashSet::default());
    for (face, &slot) in mesh.faces().zip(&mesh.face_slots) {
        match mesh.corners[face] {
            [a, b] => links.extend([a, b].map(|vertex| places[vertex as usize])),
            [a, b, c] => {
                // The head is opposite the longest side, and the tail opposite the shortest.
                let mut corners = [(a, b, c), (b, c, a), (c, a, b)].map(|(own, p, q)| (at(p).distance(at(q)), own));
                corners.sort_by(|a, b| a.0.total_cmp(&b.0));
                let [head, tail] = [corners[2].1, corners[0].1].map(|vertex| places[vertex as usize]);
                // A mirror doubles the bones that lie in its plane.
                if head != tail && seen.insert((head, tail)) {
                    ends.push([head, tail]);
                    slots.push(slot);
                }
            }
            _ => {}
        }
    }

    let (first, nearest_tail) = (skeleton.joints.len() as u32, nearest_tails(places.len(), &ends, &links));
    let mut namesakes = HashMap::<String, u32>::default();
    let add = |(joint, (&[head, tail], slot)): (u32, (&[u32; 2], u32))| {
        let material = (slot as usize).checked_sub(1).and_then(|index| materials.get(index));
        let mut name = material.map_or("bone", |material| &material.name).to_owned();
        if let Some(stem) = name.strip_suffix("[]") {
            name = format!("{stem}[{}]", if at(head).x + at(tail).x >= 0.0 { 'L' } else { 'R' });
        }
        let count = *namesakes.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        let name = if count > 1 { format!("{name}.{count}") } else { name };
        let parent = nearest_tail[head as usize].map(|bone| first + bone).filter(|&parent| parent != joint);
        skeleton.joints.push(Joint { name, position: at(head), parent });
        Bone { joint, slot, head: at(head), tail: at(tail) }
    };
    (first..).zip(ends.iter().zip(slots)).map(add).collect()
}

/// For each vertex, the bone whose tail is there, or the fewest lines away. `links` holds both ends of each line.
fn nearest_tails(vertices: usize, ends: &[[u32; 2]], links: &[u32]) -> Vec<Option<u32>> {
    let (mut bones, links_at) = (vec![None; vertices], Adjacency::new(vertices, links));
    let mut pending: VecDeque<(u32, u32)> = ends.iter().map(|&[_, tail]| tail).zip(0..).collect();
    while let Some((vertex, bone)) = pending.pop_front() {
        if bones[vertex as usize].is_none() {
            bones[vertex as usize] = Some(bone);
            pending.extend(links_at.of(vertex).iter().map(|&end| (links[end as usize ^ 1], bone)));
        }
    }
    bones
}
