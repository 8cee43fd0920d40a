//! Mixing poses: cross-fades, weighted layers and additive layers.

use super::Pose;
use super::lanes::{LANES, Quats, Row, arc, dot, lerp, load_quats};
use super::pose::{NODE_ROWS, Property};
use crate::scene::{NodeId, Scene};
use fearless_simd::{Level, dispatch, f32x8, prelude::*};

const ROTATION: usize = Property::Rotation.row();
const SCALE: usize = Property::Scale.row();

/// How much a layer affects each node, from 0 to 1. A masked layer leaves morphs alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Mask(Vec<Row>);

impl Mask {
    /// `weight` for every node of `scene`.
    pub fn uniform(scene: &Scene, weight: f32) -> Self {
        Self(vec![Row([weight; LANES]); scene.nodes.len().div_ceil(LANES)])
    }

    /// 1 for `root` and all below it, and 0 elsewhere: the upper body, say.
    pub fn subtree(scene: &Scene, root: NodeId) -> Self {
        let mut mask = Self::uniform(scene, 0.0);
        mask.set(root, 1.0);
        for (index, node) in scene.nodes.iter().enumerate().skip(root.index() + 1) {
            mask.set(NodeId::new(index), node.parent.map_or(0.0, |parent| mask.get(parent)));
        }
        mask
    }

    /// The weight of `node`.
    pub fn get(&self, node: NodeId) -> f32 {
        self.0[node.index() / LANES].0[node.index() % LANES]
    }

    /// Sets the weight of `node`.
    pub fn set(&mut self, node: NodeId, weight: f32) {
        self.0[node.index() / LANES].0[node.index() % LANES] = weight;
    }
}

impl Pose {
    /// Moves a share `weight` of the way to `other`, a pose of the same scene.
    ///
    /// To mix several poses, blend each in turn with its weight divided by the sum of the weights so far.
    pub fn blend(&mut self, other: &Self, weight: f32, mask: Option<&Mask>) {
        dispatch!(Level::new(), simd => blend(simd, self, other, weight, mask));
    }

    /// Adds `weight` times the way in which `layer` differs from `reference`, which is often its clip's first frame.
    pub fn add(&mut self, layer: &Self, reference: &Self, weight: f32, mask: Option<&Mask>) {
        dispatch!(Level::new(), simd => add(simd, self, layer, reference, weight, mask));
    }

    fn groups(&self) -> &[[Row; NODE_ROWS]] {
        self.nodes.as_chunks().0
    }
}

#[inline(always)]
fn weights<S: Simd>(simd: S, weight: f32, mask: Option<&Mask>, group: usize) -> f32x8<S> {
    mask.map_or(Row([1.0; LANES]), |mask| mask.0.get(group).copied().unwrap_or_default()).load(simd) * weight
}

#[inline(always)]
fn shortest_arc<S: Simd>(simd: S, from: Quats<S>, to: Quats<S>, t: f32x8<S>) -> Quats<S> {
    let cosine = dot(from, to);
    let side = f32x8::splat(simd, 1.0).copysign(cosine);
    arc(simd, from, [to[0] * side, to[1] * side, to[2] * side, to[3] * side], cosine.abs(), t)
}

#[inline(always)]
fn product<S: Simd>([ax, ay, az, aw]: Quats<S>, [bx, by, bz, bw]: Quats<S>) -> Quats<S> {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by + ay * bw + az * bx - ax * bz,
        aw * bz + az * bw + ax * by - ay * bx,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

#[inline(always)]
fn store_rotation<S: Simd>(rows: &mut [Row; NODE_ROWS], rotation: Quats<S>) {
    // Normalising stops rounding errors from growing when a pose is blended frame after frame.
    let length = dot(rotation, rotation).sqrt();
    for (row, part) in rows[ROTATION..].iter_mut().zip(rotation) {
        row.store(part / length);
    }
}

#[inline(always)]
fn blend<S: Simd>(simd: S, pose: &mut Pose, other: &Pose, weight: f32, mask: Option<&Mask>) {
    for (group, (rows, other)) in pose.nodes.as_chunks_mut::<NODE_ROWS>().0.iter_mut().zip(other.groups()).enumerate() {
        let t = weights(simd, weight, mask, group);
        let rotation = shortest_arc(simd, load_quats(simd, &rows[ROTATION..]), load_quats(simd, &other[ROTATION..]), t);
        for (row, other) in rows.iter_mut().zip(other) {
            row.store(lerp(row.load(simd), other.load(simd), t));
        }
        store_rotation(rows, rotation);
    }
    if mask.is_none() {
        for (row, other) in pose.morphs.iter_mut().zip(&other.morphs) {
            row.store(lerp(row.load(simd), other.load(simd), f32x8::splat(simd, weight)));
        }
    }
}

#[inline(always)]
fn add<S: Simd>(simd: S, pose: &mut Pose, layer: &Pose, reference: &Pose, weight: f32, mask: Option<&Mask>) {
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    let groups = pose.nodes.as_chunks_mut::<NODE_ROWS>().0.iter_mut().zip(layer.groups()).zip(reference.groups());
    for (group, ((rows, layer), reference)) in groups.enumerate() {
        let t = weights(simd, weight, mask, group);
        for axis in 0..3 {
            let shift = layer[axis].load(simd) - reference[axis].load(simd);
            rows[axis].store(shift.mul_add(t, rows[axis].load(simd)));
            let base = reference[SCALE + axis].load(simd);
            let growth = base.simd_eq(zero).select(one, layer[SCALE + axis].load(simd) / base);
            rows[SCALE + axis].store(rows[SCALE + axis].load(simd) * lerp(one, growth, t));
        }
        let [x, y, z, w] = load_quats(simd, &reference[ROTATION..]);
        let turn = product([-x, -y, -z, w], load_quats(simd, &layer[ROTATION..]));
        let turn = shortest_arc(simd, [zero, zero, zero, one], turn, t);
        store_rotation(rows, product(load_quats(simd, &rows[ROTATION..]), turn));
    }
    if mask.is_none() {
        for ((row, layer), reference) in pose.morphs.iter_mut().zip(&layer.morphs).zip(&reference.morphs) {
            row.store((layer.load(simd) - reference.load(simd)).mul_add(weight, row.load(simd)));
        }
    }
}
