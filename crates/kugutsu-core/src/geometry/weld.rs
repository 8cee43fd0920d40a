//! Finds the corners that can share a draw vertex.

use super::{Vertex, polygon_area_vector};
use crate::scene::{Attribute, Mesh};
use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use std::hash::{BuildHasher, Hasher};

/// A vertex's variants are searched in a list up to this length, and beyond it in a hash map.
const LONGEST_CHAIN: usize = 12;
const NONE: u32 = u32::MAX;

pub(super) struct Welded {
    pub vertices: Vec<Vertex>,
    /// For each draw vertex, the first corner that has it.
    pub first_corners: Vec<u32>,
    /// For each corner, its draw vertex.
    pub of_corner: Vec<u32>,
}

/// The attributes that can split a vertex, but are not in [`Vertex`].
#[derive(Default)]
struct Extras<'a> {
    uvs: Vec<&'a Attribute<Vec2>>,
    vectors: Vec<&'a Attribute<Vec4>>,
}

impl Extras<'_> {
    #[inline]
    fn agree(&self, vertex: u32, a: usize, b: usize) -> bool {
        self.uvs.iter().all(|it| it.at(a, vertex) == it.at(b, vertex))
            && self.vectors.iter().all(|it| it.at(a, vertex) == it.at(b, vertex))
    }

    fn hash(&self, mut hasher: impl Hasher, vertex: u32, corner: usize, main: &Vertex) -> u64 {
        let uvs = self.uvs.iter().flat_map(|it| it.at(corner, vertex).to_array());
        let vectors = self.vectors.iter().flat_map(|it| it.at(corner, vertex).to_array());
        let numbers = main.normal.to_array().into_iter().chain(main.uv.to_array()).chain(uvs).chain(vectors);
        // Adding zero turns -0 into 0.
        numbers.map(|number| (number + 0.0).to_bits()).chain([vertex]).for_each(|word| hasher.write_u32(word));
        hasher.finish()
    }
}

/// Stands in for normals that the file left degenerate. Corners come in order, so one face is remembered.
#[derive(Default)]
struct FaceNormal {
    end: usize,
    normal: Vec3,
}

impl FaceNormal {
    #[cold]
    fn at(&mut self, mesh: &Mesh, corner: usize) -> Vec3 {
        if corner >= self.end {
            let face = mesh.face(mesh.face_ends.partition_point(|&end| end as usize <= corner));
            self.end = face.end;
            let area = polygon_area_vector(&mesh.positions, &mesh.corners[face]).as_dvec3();
            self.normal = area.normalize_or(glam::DVec3::Y).as_vec3();
        }
        self.normal
    }
}

/// Corners share a vertex if they have one source vertex and agree in every attribute.
pub(super) fn weld(mesh: &Mesh, tangents: Option<&Attribute<Vec4>>) -> Welded {
    let extras = Extras {
        uvs: mesh.uv_sets.iter().skip(1).map(|set| &set.uvs).collect(),
        vectors: mesh.color_sets.iter().map(|set| &set.colors).chain(tangents).collect(),
    };
    weld_by(mesh, mesh.uv_sets.first().map(|set| &set.uvs), &extras, |source| source)
}

/// Corners share a vertex if they agree in position, normal and `uvs`, whatever their source vertices.
pub(super) fn weld_by_value(mesh: &Mesh, uvs: &Attribute<Vec2>) -> Welded {
    let mut known = HashMap::with_capacity_and_hasher(mesh.positions.len(), Default::default());
    let first_there = |(position, source): (&Vec3, u32)| {
        *known.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(source)
    };
    let places: Vec<u32> = mesh.positions.iter().zip(0..).map(first_there).collect();
    weld_by(mesh, Some(uvs), &Extras::default(), |source| places[source as usize])
}

/// `place` gives the source vertex that stands for another.
#[inline]
fn weld_by(mesh: &Mesh, uvs: Option<&Attribute<Vec2>>, extras: &Extras<'_>, place: impl Fn(u32) -> u32) -> Welded {
    let has_extras = !(extras.uvs.is_empty() && extras.vectors.is_empty());
    let expected = mesh.corners.len().min(mesh.positions.len() * 2);
    let mut vertices = Vec::<Vertex>::with_capacity(expected);
    let mut first_corners = Vec::<u32>::with_capacity(expected);
    // The variants of each source vertex form a list, newest first.
    let mut newest = vec![NONE; mesh.positions.len()];
    let mut older = Vec::<u32>::with_capacity(expected);
    let mut overflow = HashMap::<u64, u32>::default();
    let mut face_normal = FaceNormal::default();

    let of_corner = mesh.corners.iter().enumerate().map(|(corner, &source)| {
        let mut normal = mesh.normals.at(corner, source);
        if normal == Vec3::ZERO {
            normal = face_normal.at(mesh, corner);
        }
        let uv = uvs.map_or(Vec2::ZERO, |uvs| uvs.at(corner, source));
        let source = place(source);
        let (mut candidate, mut searched) = (newest[source as usize], 0);
        let agrees = |known: &Vertex, index: u32| {
            (known.normal == normal) & (known.uv == uv)
                && (!has_extras || extras.agree(source, corner, first_corners[index as usize] as usize))
        };
        while let Some(known) = vertices.get(candidate as usize) {
            if agrees(known, candidate) {
                return candidate;
            }
            (candidate, searched) = (older[candidate as usize], searched + 1);
        }

        let (vertex, index) = (Vertex { position: mesh.positions[source as usize], normal, uv }, vertices.len() as u32);
        if searched < LONGEST_CHAIN {
            older.push(std::mem::replace(&mut newest[source as usize], index));
        } else {
            // Of two variants with one hash, the later is merely not shared.
            let hash = extras.hash(overflow.hasher().build_hasher(), source, corner, &vertex);
            let known = *overflow.entry(hash).or_insert(index);
            let is_here = || place(mesh.corners[first_corners[known as usize] as usize]) == source;
            if known != index && is_here() && agrees(&vertices[known as usize], known) {
                return known;
            }
            older.push(NONE);
        }
        vertices.push(vertex);
        first_corners.push(corner as u32);
        index
    });
    Welded { of_corner: of_corner.collect(), vertices, first_corners }
}
