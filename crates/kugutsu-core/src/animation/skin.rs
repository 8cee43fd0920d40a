//! Skinning, eight vertices at a time.
//!
//! Vertices are sorted so that the eight of a batch mostly share their joints. A batch then needs each joint's matrix
//! once, with no gather, and any number of weights is the same loop.

use super::DualJoint;
use super::dual::blend_duals;
use super::lanes::{LANES, Row, Vectors, cross, lerp};
use crate::geometry::{DrawMesh, Vertex};
use crate::scene::{Influence, Mesh, Skinning};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use glam::{Mat4, Vec3, Vec4};

/// Vertices are sorted within windows of this many, so that the scattered results stay in the cache.
const WINDOW: usize = 4096;

/// Batches are moved this many at a time, and then written out.
const STAGE: usize = 16;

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
    /// For each batch, the share of dual quaternions. Empty unless the mesh blends both ways of skinning.
    dual_shares: Vec<Row>,
}

/// A skin's joints in one pose.
#[derive(Clone, Debug, Default)]
pub(super) struct Palette {
    pub matrices: Vec<Mat4>,
    /// The same again, unless the skinning is linear.
    pub duals: Vec<DualJoint>,
}

/// Gives the matrices of one batch after another.
struct Blender<'a> {
    joints: &'a [u16],
    weights: &'a [Row],
    dual_shares: &'a [Row],
    matrices: &'a [[[f32; 4]; 4]],
    duals: &'a [DualJoint],
}

impl Blender<'_> {
    #[inline(always)]
    fn next<S: Simd, const HAS_DUALS: bool>(&mut self, simd: S, joint_count: u32) -> [Vectors<S>; 4] {
        let (joints, weights);
        (joints, self.joints) = self.joints.split_at(joint_count as usize);
        (weights, self.weights) = self.weights.split_at(joint_count as usize);
        if !HAS_DUALS {
            return blend_matrices(simd, joints, weights, self.matrices);
        }
        let mut columns = blend_duals(simd, joints, weights, self.duals);
        if let Some(shares) = self.dual_shares.split_off_first() {
            let linear = blend_matrices(simd, joints, weights, self.matrices);
            for (dual, &linear) in columns.as_flattened_mut().iter_mut().zip(linear.as_flattened()) {
                *dual = lerp(linear, *dual, shares.load(simd));
            }
        }
        columns
    }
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
            if let Some(Skinning::Blended(shares)) = mesh.weights.as_ref().map(|weights| &weights.skinning) {
                let share = |lane| members.get(lane).map_or(0.0, |&it| shares[draw.source[it as usize] as usize]);
                batches.dual_shares.push(Row(std::array::from_fn(share)));
            }
        }
        batches
    }

    fn blender<'a>(&'a self, palette: &'a Palette) -> Blender<'a> {
        let (Self { joints, weights, dual_shares, .. }, Palette { matrices, duals }) = (self, palette);
        Blender { joints, weights, dual_shares, matrices: bytemuck::cast_slice(matrices), duals }
    }

    /// Skins `vertices`, which are this mesh's or a morphed copy of them.
    pub(super) fn skin(&self, vertices: &[VertexRows], palette: &Palette, out: &mut [Vertex]) {
        let keeps_angles = self.dual_shares.is_empty() && palette.matrices.iter().all(keeps_angles);
        let (blender, out) = (self.blender(palette), bytemuck::cast_slice_mut(out));
        match palette.duals.is_empty() {
            true => dispatch!(level(), simd => self.run::<_, false>(simd, vertices, blender, keeps_angles, out)),
            false => dispatch!(level(), simd => self.run::<_, true>(simd, vertices, blender, keeps_angles, out)),
        }
    }

    /// Skins a copy of the mesh's tangents in place.
    pub(super) fn skin_tangents(&self, palette: &Palette, tangents: &mut [Vec4]) {
        dispatch!(level(), simd => self.turn_tangents(simd, self.blender(palette), tangents));
    }

    #[inline(always)]
    fn turn_tangents<S: Simd>(&self, simd: S, mut blender: Blender<'_>, tangents: &mut [Vec4]) {
        for (targets, &count) in self.targets.iter().zip(&self.joint_counts) {
            let [x, y, z, _] = match blender.duals.is_empty() {
                true => blender.next::<S, false>(simd, count),
                false => blender.next::<S, true>(simd, count),
            };
            let determinants = dot(x, cross(y, z));
            for (lane, &target) in targets.iter().enumerate() {
                let Some(tangent) = tangents.get_mut(target as usize) else { break };
                let axis = |axis: &Vectors<S>| Vec3::new(axis[0][lane], axis[1][lane], axis[2][lane]);
                let along = axis(&x) * tangent.x + axis(&y) * tangent.y + axis(&z) * tangent.z;
                *tangent = along.normalize_or(Vec3::X).extend(tangent.w * determinants[lane].signum());
            }
        }
    }

    #[inline(always)]
    fn run<S: Simd, const HAS_DUALS: bool>(
        &self,
        simd: S,
        vertices: &[VertexRows],
        mut blender: Blender<'_>,
        keeps_angles: bool,
        out: &mut [[f32; 8]],
    ) {
        // Two short loops keep more work in flight than one long one.
        let mut moved = [[Row::default(); 6]; STAGE];
        let stages = vertices.chunks(STAGE).zip(self.targets.chunks(STAGE)).zip(self.joint_counts.chunks(STAGE));
        for ((vertices, targets), counts) in stages {
            for ((rows, &count), moved) in vertices.iter().zip(counts).zip(&mut moved) {
                apply(simd, blender.next::<S, HAS_DUALS>(simd, count), rows, keeps_angles, moved);
            }
            for ((rows, targets), moved) in vertices.iter().zip(targets).zip(&moved) {
                scatter(simd, moved, rows, targets, out);
            }
        }
    }
}

fn level() -> Level {
    // AVX-512 adds nothing to eight lanes, and its code for `scatter` measures a tenth slower.
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    if let Some(avx2) = Level::new().as_avx2() {
        return Level::Avx2(avx2);
    }
    Level::new()
}

/// The columns of eight vertices' matrices.
#[inline(always)]
fn blend_matrices<S: Simd>(simd: S, joints: &[u16], weights: &[Row], palette: &[[[f32; 4]; 4]]) -> [Vectors<S>; 4] {
    let mut sum = [[f32x8::splat(simd, 0.0); 3]; 4];
    for (&joint, weights) in joints.iter().zip(weights) {
        let (matrix, weights) = (&palette[usize::from(joint)], weights.load(simd));
        for column in 0..4 {
            for part in 0..3 {
                sum[column][part] = weights.mul_add(matrix[column][part], sum[column][part]);
            }
        }
    }
    sum
}

/// Writes the positions, and the normals at whatever length they come out.
#[inline(always)]
fn apply<S: Simd>(
    simd: S,
    [x, y, z, shift]: [Vectors<S>; 4],
    rows: &VertexRows,
    keeps_angles: bool,
    out: &mut [Row; 6],
) {
    for part in 0..3 {
        let position = z[part].mul_add(rows[2].load(simd), shift[part]);
        out[part].store(x[part].mul_add(rows[0].load(simd), y[part].mul_add(rows[1].load(simd), position)));
    }
    let mut normal = [rows[3].load(simd), rows[4].load(simd), rows[5].load(simd)];
    let (x, y, z) = if keeps_angles {
        (x, y, z)
    } else {
        // Cofactors are the inverse transpose without the division, so they also work at zero scale.
        let side = f32x8::splat(simd, 1.0).copysign(dot(x, cross(y, z)));
        normal = [normal[0] * side, normal[1] * side, normal[2] * side];
        (cross(y, z), cross(z, x), cross(x, y))
    };
    for part in 0..3 {
        out[3 + part].store(dot([x[part], y[part], z[part]], normal));
    }
}

#[inline(always)]
fn scatter<S: Simd>(simd: S, moved: &[Row; 6], rows: &VertexRows, targets: &[u32; LANES], out: &mut [[f32; 8]]) {
    // The nudge gives a collapsed vertex some unit normal, and is lost in rounding for any other.
    let normal = [moved[3].load(simd), moved[4].load(simd) + 1e-18, moved[5].load(simd)];
    let scale = f32x8::splat(simd, 1.0) / dot(normal, normal).sqrt();
    let front = [moved[0].load(simd), moved[1].load(simd), moved[2].load(simd), normal[0] * scale];
    let back = [normal[1] * scale, normal[2] * scale, rows[6].load(simd), rows[7].load(simd)];
    let (mut early, mut late) = (front, back);
    for row in 0..4 {
        [early[row], late[row]] = swap_halves(front[row], back[row]);
    }
    let vertices = [transpose_halves(early), transpose_halves(late)];
    for (vertex, &target) in vertices.as_flattened().iter().zip(targets) {
        if let Some(out) = out.get_mut(target as usize) {
            vertex.store_array(out);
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

#[inline(always)]
fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

/// Transposes the two 4x4 matrices that lie side by side in four vectors.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ([ac0, ac1], [bd0, bd1]) = (zip_halves(a, c), zip_halves(b, d));
    let ([first, second], [third, fourth]) = (zip_halves(ac0, bd0), zip_halves(ac1, bd1));
    [first, second, third, fourth]
}

/// Interleaves within each half. Written this way, it compiles to one full-width instruction for each result.
#[inline(always)]
fn zip_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let (low, high) = a.interleave(b);
    swap_halves(low, high)
}

/// The first halves of both, and their second halves.
#[inline(always)]
fn swap_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> [f32x8<S>; 2] {
    let (a, b) = (a.split(), b.split());
    [a.0.combine(b.0), a.1.combine(b.1)]
}
