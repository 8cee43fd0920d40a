//! Blend shapes over draw vertices, with the change of normals that they cause.

use super::{Adjacency, DrawMesh};
use crate::scene::{BlendShape, Mesh};
use foldhash::HashMap;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

/// Normals that turn less than this, in radians, count as unchanged.
const LEAST_TURN: f32 = 1e-3;

/// A [`BlendShape`] for the vertices of a [`DrawMesh`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawShape {
    /// The draw vertices that move or turn, ascending.
    pub vertices: Vec<u32>,
    /// What is added to each one's position.
    pub positions: Vec<Vec3>,
    /// What is added to each one's normal.
    pub normals: Vec<Vec3>,
}

impl DrawMesh {
    /// One [`DrawShape`] for each of the shapes of `mesh`, which this was built from.
    ///
    /// The normal offsets are computed from the faces, since files mostly store zeros. Hard edges stay hard.
    pub fn shapes(&self, mesh: &Mesh) -> Vec<DrawShape> {
        if mesh.shapes.is_empty() {
            return Vec::new();
        }
        let surface = Surface::new(self, mesh);
        mesh.shapes.par_iter().map(|shape| surface.shape(shape)).collect()
    }
}

/// Draw vertices with one source and one normal are smooth with each other, and form a fan.
struct Surface<'a> {
    draw: &'a DrawMesh,
    /// For each draw vertex, the first one of its fan.
    fans: Vec<u32>,
    /// At each fan's first vertex, the sum of the area vectors of the fan's triangles.
    areas: Vec<DVec3>,
    copies: Adjacency,
    members: Adjacency,
    uses: Adjacency,
}

impl<'a> Surface<'a> {
    fn new(draw: &'a DrawMesh, mesh: &Mesh) -> Self {
        let count = draw.vertices.len();
        let mut firsts = HashMap::default();
        let fans: Vec<u32> = (draw.vertices.iter().zip(&draw.source).zip(0..))
            .map(|((vertex, source), index)| {
                *firsts.entry((source, (vertex.normal + 0.0).to_array().map(f32::to_bits))).or_insert(index)
            })
            .collect();
        let mut areas = vec![DVec3::ZERO; count];
        for triangle in draw.triangles() {
            let area = area_vector(triangle.map(|vertex| draw.vertices[vertex as usize].position));
            triangle.iter().for_each(|&vertex| areas[fans[vertex as usize] as usize] += area);
        }
        let copies = Adjacency::new(mesh.positions.len(), &draw.source);
        let uses = Adjacency::new(count, draw.triangles().as_flattened());
        Self { draw, members: Adjacency::new(count, &fans), fans, areas, copies, uses }
    }

    fn shape(&self, shape: &BlendShape) -> DrawShape {
        let mut changes = HashMap::<u32, (Vec3, Vec3)>::default();
        let mut triangles = Vec::new();
        for (&source, &offset) in shape.vertices.iter().zip(&shape.offsets).filter(|(_, it)| **it != Vec3::ZERO) {
            for &vertex in self.copies.of(source) {
                changes.insert(vertex, (offset, Vec3::ZERO));
                triangles.extend(self.uses.of(vertex).iter().map(|corner| corner / 3));
            }
        }
        triangles.sort_unstable();
        triangles.dedup();

        let mut areas = HashMap::<u32, DVec3>::default();
        for triangle in triangles.into_iter().map(|index| self.draw.triangles()[index as usize]) {
            let rest = |vertex: u32| self.draw.vertices[vertex as usize].position;
            let moved = |vertex: u32| rest(vertex) + changes.get(&vertex).map_or(Vec3::ZERO, |change| change.0);
            let gain = area_vector(triangle.map(moved)) - area_vector(triangle.map(rest));
            for fan in triangle.map(|vertex| self.fans[vertex as usize]) {
                *areas.entry(fan).or_insert(self.areas[fan as usize]) += gain;
            }
        }
        for (fan, area) in areas {
            let directions = area.try_normalize().zip(self.areas[fan as usize].try_normalize());
            let turn = directions.map_or(Vec3::ZERO, |(after, before)| (after - before).as_vec3());
            if turn.length() > LEAST_TURN {
                self.members.of(fan).iter().for_each(|&vertex| changes.entry(vertex).or_default().1 = turn);
            }
        }

        let mut changes: Vec<_> = changes.into_iter().collect();
        changes.sort_unstable_by_key(|change| change.0);
        let (vertices, (positions, normals)) = changes.into_iter().unzip();
        DrawShape { vertices, positions, normals }
    }
}

fn area_vector([a, b, c]: [Vec3; 3]) -> DVec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3())
}
