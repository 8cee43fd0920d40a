//! Vertex and index buffers.

use super::weld::weld;
use super::{Triangulator, generate_tangents};
use crate::scene::{Attribute, Bounds, Influence, Mesh};
use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4};
use std::collections::BTreeMap;
use std::ops::Range;

/// Meshes with fewer corners are not worth a second thread.
pub(crate) const PARALLEL_CORNERS: usize = 4000;

/// What every draw vertex has, in 32 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    /// In metres.
    pub position: Vec3,
    /// Of unit length.
    pub normal: Vec3,
    /// The first UV set, or zero.
    pub uv: Vec2,
}

/// The triangles of one material slot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// The slot, for [`MeshInstance::material`](crate::scene::MeshInstance::material).
    pub slot: u32,
    /// Its triangle list, as a range of [`DrawMesh::indices`].
    pub indices: Range<u32>,
}

/// A [`Mesh`] as indexed triangles. Vertices are split where any attribute differs, and shared elsewhere.
///
/// Each per-vertex array is as long as `vertices`, or empty if the mesh has no such data. All cast with `bytemuck`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawMesh {
    /// Positions, normals and first UVs, in the mesh's own space.
    pub vertices: Vec<Vertex>,
    /// The UV sets after the first.
    pub extra_uvs: Vec<Vec<Vec2>>,
    /// The colour sets.
    pub colors: Vec<Vec<Vec4>>,
    /// Only from [`DrawMesh::with_tangents`]. The bitangent is `normal × xyz * w`.
    pub tangents: Vec<Vec4>,
    /// The four strongest joints. All of them are in [`Mesh::weights`], through `source`.
    pub joints: Vec<[u16; 4]>,
    /// The weights of `joints`, scaled to sum to 1.
    pub weights: Vec<[f32; 4]>,
    /// The vertex of the [`Mesh`] that each one comes from.
    pub source: Vec<u32>,
    /// The triangle lists of all parts, then the line list.
    pub indices: Vec<u32>,
    /// One for each material slot that has triangles, by ascending slot.
    pub parts: Vec<Part>,
    /// The line list, as a range of `indices`.
    pub lines: Range<u32>,
}

impl DrawMesh {
    /// Triangulates and indexes `mesh`.
    pub fn new(mesh: &Mesh) -> Self {
        Self::build(mesh, None)
    }

    /// The same with tangents for the UV set at `uv_set`: the file's own, or else MikkTSpace's.
    pub fn with_tangents(mesh: &Mesh, uv_set: usize) -> Self {
        match mesh.tangents.as_ref().filter(|_| uv_set == 0) {
            Some(stored) => Self::build(mesh, Some(stored)),
            None => Self::build(mesh, Some(&generate_tangents(mesh, uv_set))),
        }
    }

    fn build(mesh: &Mesh, tangents: Option<&Attribute<Vec4>>) -> Self {
        let (welded, mut draw) = if mesh.corners.len() < PARALLEL_CORNERS {
            (weld(mesh, tangents), Self::of_corners(mesh))
        } else {
            rayon::join(|| weld(mesh, tangents), || Self::of_corners(mesh))
        };
        draw.indices.iter_mut().for_each(|index| *index = welded.of_corner[*index as usize]);
        drop(welded.of_corner);

        fn gather<T: Copy>(mesh: &Mesh, corners: &[u32], attribute: &Attribute<T>) -> Vec<T> {
            corners.iter().map(|&corner| attribute.at(corner as usize, mesh.corners[corner as usize])).collect()
        }
        let corners = welded.first_corners;
        draw.vertices = welded.vertices;
        draw.extra_uvs = mesh.uv_sets.iter().skip(1).map(|set| gather(mesh, &corners, &set.uvs)).collect();
        draw.colors = mesh.color_sets.iter().map(|set| gather(mesh, &corners, &set.colors)).collect();
        if let Some(tangents) = tangents {
            let gathered = gather(mesh, &corners, tangents).into_iter().zip(&draw.vertices);
            draw.tangents = gathered.map(|(tangent, vertex)| unit_tangent(tangent, vertex.normal)).collect();
        }
        draw.source = corners.into_iter().map(|corner| mesh.corners[corner as usize]).collect();
        if let Some(weights) = &mesh.weights {
            (draw.joints, draw.weights) = draw.source.iter().map(|&it| strongest_four(weights.of(it as usize))).unzip();
        }
        draw
    }

    /// The parts and lines, with indices that still count the mesh's corners.
    fn of_corners(mesh: &Mesh) -> Self {
        let mut holes = mesh.holes.iter().peekable();
        let mut runs: Vec<(u32, Range<usize>)> = Vec::new();
        let mut sizes = BTreeMap::<u32, u32>::new();
        for face in 0..mesh.face_ends.len() {
            match runs.last_mut() {
                _ if holes.next_if(|&&hole| hole as usize == face).is_some() => {}
                Some((slot, run)) if run.end == face && *slot == mesh.slot(face) => run.end += 1,
                _ => runs.push((mesh.slot(face), face..face + 1)),
            }
        }
        runs.sort_by_key(|(slot, _)| *slot);

        let mut triangles = Vec::<[u32; 3]>::with_capacity(mesh.triangle_count());
        let mut lines = Vec::new();
        let mut triangulator = Triangulator::default();
        for (slot, run) in runs {
            let before = triangles.len();
            for face in run.map(|face| mesh.face(face)) {
                let start = face.start as u32;
                if face.len() == 2 {
                    lines.extend([start, start + 1]);
                }
                let emit = |triangle: [u32; 3]| triangles.push(triangle.map(|corner| start + corner));
                triangulator.polygon(&mesh.positions, &mesh.corners[face], emit);
            }
            *sizes.entry(slot).or_default() += 3 * (triangles.len() - before) as u32;
        }

        let mut end = 0;
        let parts = sizes.into_iter().filter(|&(_, size)| size > 0).map(|(slot, size)| {
            end += size;
            Part { slot, indices: end - size..end }
        });
        let parts = parts.collect();
        let mut indices = triangles.into_flattened();
        indices.extend(lines);
        Self { parts, lines: end..indices.len() as u32, indices, ..Self::default() }
    }

    /// The triangles of all parts.
    pub fn triangles(&self) -> &[[u32; 3]] {
        self.indices[..self.lines.start as usize].as_chunks().0
    }

    /// The triangles of `part`.
    pub fn part_triangles(&self, part: &Part) -> &[[u32; 3]] {
        self.indices[part.indices.start as usize..part.indices.end as usize].as_chunks().0
    }

    /// The lines.
    pub fn line_segments(&self) -> &[[u32; 2]] {
        self.indices[self.lines.start as usize..].as_chunks().0
    }

    /// The box around the vertices, in the mesh's own space.
    pub fn bounds(&self) -> Bounds {
        Bounds::of(self.vertices.iter().map(|vertex| vertex.position))
    }
}

fn unit_tangent(tangent: Vec4, normal: Vec3) -> Vec4 {
    // A file's own tangent, or one that a collapsed corner has borrowed, can lean out of the surface.
    let along = tangent.truncate().normalize_or_zero().reject_from_normalized(normal);
    let along = if along.length_squared() > 1e-6 { along.normalize() } else { normal.any_orthonormal_vector() };
    along.extend(1.0_f32.copysign(tangent.w))
}

fn strongest_four(influences: &[Influence]) -> ([u16; 4], [f32; 4]) {
    let four: [Influence; 4] = std::array::from_fn(|rank| influences.get(rank).copied().unwrap_or_default());
    let scale = if influences.len() > 4 { four.iter().map(|it| it.weight).sum::<f32>().recip() } else { 1.0 };
    (four.map(|it| it.joint as u16), four.map(|it| it.weight * scale))
}
