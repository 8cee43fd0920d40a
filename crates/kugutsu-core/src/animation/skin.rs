//! Linear skinning, eight vertices at a time.
//!
//! Vertices are sorted so that the eight of a batch mostly share their joints. A batch then needs each joint's matrix
//! once, with no gather, and any number of weights is the same loop.

use super::lanes::{LANES, Row};
use crate::geometry::{DrawMesh, Vertex};
use crate::scene::{Influence, Mesh};
use fearless_simd::{Level, dispatch, f32x4, f32x8, prelude::*};
use glam::Mat4;

/// Vertices are sorted within windows of this many, so that the scattered results stay in the cache.
const WINDOW: usize = 4096;

/// The eight numbers of [`Vertex`], for eight vertices.
pub(super) type VertexRows = [Row; 8];

/// A mesh's vertices and weights, rearranged for skinning.
#[derive(Debug, Default)]
pub(crate) struct Batches {
    pub(super) vertices: Vec<VertexRows>,
    /// For each draw vertex, its batch times eight plus its lane.
    pub(super) places: Vec<u32>,
    /// For each batch, its draw vertices. Spare lanes of the last batch are out of range.
    targets: Vec<[u32; LANES]>,
    /// For each batch, how many of `joints` and `weights` are its own.
    joint_counts: Vec<u32>,
    joints: Vec<u16>,
    weights: Vec<Row>,
}

impl Batches {
    pub fn new(mesh: &Mesh, draw: &DrawMesh) -> Self {
        let influences = |vertex: u32| match &mesh.weights {
            Some(weights) => weights.of(draw.source[vertex as usize] as usize),
            None => &[Influence { joint: 0, weight: 1.0 }],
        };
        let mut order: Vec<u32> = (0..draw.vertices.len() as u32).collect();
        if mesh.weights.is_some() {
            for window in order.chunks_mut(WINDOW) {
                window.sort_by_cached_key(|&vertex| {
                    let (mut joints, count) = (draw.joints[vertex as usize], influences(vertex).len().min(4));
                    joints[..count].sort_unstable();
                    joints.iter().fold(0, |key, &joint| key << 16 | u64::from(joint))
                });
            }
        }

        let mut batches = Self { places: vec![0; order.len()], ..Self::default() };
        let mut pulls = Vec::new();
        for members in order.chunks(LANES) {
            let mut rows = VertexRows::default();
            pulls.clear();
            for (lane, &vertex) in members.iter().enumerate() {
                let numbers: [f32; 8] = bytemuck::cast(draw.vertices[vertex as usize]);
                rows.iter_mut().zip(numbers).for_each(|(row, number)| row.0[lane] = number);
                batches.places[vertex as usize] = (batches.vertices.len() * LANES + lane) as u32;
                pulls.extend(influences(vertex).iter().map(|it| (it.joint as u16, lane as u16, it.weight)));
            }
            pulls.sort_unstable_by_key(|pull| pull.0);
            let before = batches.joints.len();
            for same in pulls.chunk_by(|a, b| a.0 == b.0) {
                let mut weights = Row::default();
                same.iter().for_each(|&(_, lane, weight)| weights.0[usize::from(lane)] += weight);
                batches.joints.push(same[0].0);
                batches.weights.push(weights);
            }
            batches.joint_counts.push((batches.joints.len() - before) as u32);
            batches.targets.push(std::array::from_fn(|lane| members.get(lane).copied().unwrap_or(u32::MAX)));
            batches.vertices.push(rows);
        }
        batches
    }

    /// Skins `vertices`, which are this mesh's or a morphed copy of them.
    pub(super) fn skin(&self, vertices: &[VertexRows], palette: &[Mat4], out: &mut [Vertex]) {
        let keeps_angles = palette.iter().all(keeps_angles);
        let (palette, out) = (bytemuck::cast_slice(palette), bytemuck::cast_slice_mut(out));
        dispatch!(Level::new(), simd => self.run(simd, vertices, palette, keeps_angles, out));
    }

    #[inline(always)]
    fn run<S: Simd>(
        &self,
        simd: S,
        vertices: &[VertexRows],
        palette: &[[[f32; 4]; 4]],
        keeps_angles: bool,
        out: &mut [[[f32; 4]; 2]],
    ) {
        let mut pulls = self.joints.iter().zip(&self.weights);
        for ((rows, targets), &count) in vertices.iter().zip(&self.targets).zip(&self.joint_counts) {
            let mut m = [[f32x8::splat(simd, 0.0); 3]; 4];
            for (&joint, weights) in pulls.by_ref().take(count as usize) {
                let (matrix, weights) = (&palette[usize::from(joint)], weights.load(simd));
                for column in 0..4 {
                    for part in 0..3 {
                        m[column][part] = weights.mul_add(matrix[column][part], m[column][part]);
                    }
                }
            }
            let [x, y, z, shift] = m;
            let (px, py, pz) = (rows[0].load(simd), rows[1].load(simd), rows[2].load(simd));
            let position = [
                x[0].mul_add(px, y[0].mul_add(py, z[0].mul_add(pz, shift[0]))),
                x[1].mul_add(px, y[1].mul_add(py, z[1].mul_add(pz, shift[1]))),
                x[2].mul_add(px, y[2].mul_add(py, z[2].mul_add(pz, shift[2]))),
            ];
            let normal = [rows[3].load(simd), rows[4].load(simd), rows[5].load(simd)];
            let [nx, ny, nz] = turn_normals(simd, [x, y, z], normal, keeps_angles);
            let front = transpose([position[0], position[1], position[2], nx]);
            let back = transpose([ny, nz, rows[6].load(simd), rows[7].load(simd)]);
            for lane in 0..LANES {
                if let Some([first, second]) = out.get_mut(targets[lane] as usize) {
                    front[lane].store_array(first);
                    back[lane].store_array(second);
                }
            }
        }
    }
}

/// Whether `matrix` turns normals as it turns any other direction.
fn keeps_angles(matrix: &Mat4) -> bool {
    let (x, y, z) = (matrix.x_axis, matrix.y_axis, matrix.z_axis);
    let size = x.dot(x);
    glam::Vec4::new(y.dot(y) - size, z.dot(z) - size, x.dot(y), x.dot(z)).abs().max_element().max(y.dot(z).abs())
        <= 2e-3 * size
}

type Vectors<S> = [f32x8<S>; 3];

#[inline(always)]
fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn cross<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

#[inline(always)]
fn turn_normals<S: Simd>(simd: S, [x, y, z]: [Vectors<S>; 3], normal: Vectors<S>, keeps_angles: bool) -> Vectors<S> {
    let mut side = f32x8::splat(simd, 1.0);
    let (x, y, z) = if keeps_angles {
        (x, y, z)
    } else {
        // Cofactors are the inverse transpose without the division, so they also work at zero scale.
        side = side.copysign(dot(x, cross(y, z)));
        (cross(y, z), cross(z, x), cross(x, y))
    };
    let turned = [dot([x[0], y[0], z[0]], normal), dot([x[1], y[1], z[1]], normal), dot([x[2], y[2], z[2]], normal)];
    // The nudge gives a collapsed vertex some unit normal, and is lost in rounding for any other.
    let turned = [turned[0], turned[1] + 1e-18, turned[2]];
    let scale = side / dot(turned, turned).sqrt();
    [turned[0] * scale, turned[1] * scale, turned[2] * scale]
}

/// From four numbers of eight vertices to eight vertices of four numbers.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x4<S>; LANES] {
    let ((a0, a1), (b0, b1), (c0, c1), (d0, d1)) = (a.split(), b.split(), c.split(), d.split());
    let (low, high) = (transpose_four(a0, b0, c0, d0), transpose_four(a1, b1, c1, d1));
    [low[0], low[1], low[2], low[3], high[0], high[1], high[2], high[3]]
}

#[inline(always)]
fn transpose_four<S: Simd>(a: f32x4<S>, b: f32x4<S>, c: f32x4<S>, d: f32x4<S>) -> [f32x4<S>; 4] {
    let ((ac0, ac1), (bd0, bd1)) = (a.interleave(c), b.interleave(d));
    let ((first, second), (third, fourth)) = (ac0.interleave(bd0), ac1.interleave(bd1));
    [first, second, third, fourth]
}
