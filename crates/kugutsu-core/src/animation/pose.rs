//! The state of a scene's nodes and morphs at one moment.

use super::lanes::{LANES, Row, load_quats, rotation_axes};
use super::{Clip, Key};
use crate::scene::{MorphId, NodeId, Scene, Skin, Transform};
use fearless_simd::{Level, dispatch, f32x4, prelude::*};
use glam::Mat4;
use std::sync::Arc;

/// The rows that eight nodes take: translation, rotation, scale and visibility.
pub(super) const NODE_ROWS: usize = 11;

/// What a track can animate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Visibility,
    Morph,
}

impl Property {
    /// Where its rows start among those of eight nodes.
    #[inline(always)]
    pub const fn row(self) -> usize {
        [0, 3, 7, 10, 0][self as usize]
    }

    #[inline(always)]
    pub const fn width(self) -> usize {
        [3, 4, 3, 1, 1][self as usize]
    }

    /// The first row that holds it for the eight nodes or morphs of `group`.
    pub fn first_row(self, group: usize) -> usize {
        if self == Self::Morph { group } else { group * NODE_ROWS + self.row() }
    }
}

/// World matrices are computed for this many nodes at a time, whose local matrices stay in the fastest cache.
const WINDOW: usize = 256;

/// A local matrix of eight nodes, column after column.
type MatrixRows = [Row; 12];

/// One node's turn to be placed in the world.
#[derive(Clone, Copy, Debug)]
struct Step {
    /// An index into `Pose::world`.
    parent: u32,
    /// The node's place in its window.
    node: u8,
}

/// Every node's transform and visibility, and every morph's weight.
///
/// Changing a pose changes its local values. [`Pose::update`] then brings the world matrices up to date. Only `new`
/// and `clone` allocate.
#[derive(Clone, Debug)]
pub struct Pose {
    rest: Arc<Rest>,
    pub(super) nodes: Vec<Row>,
    pub(super) morphs: Vec<Row>,
    /// The identity, which roots take as their parent, then one matrix for each node.
    world: Vec<Mat4>,
    locals: Vec<MatrixRows>,
}

#[derive(Debug)]
struct Rest {
    steps: Vec<Step>,
    nodes: Vec<Row>,
    morphs: Vec<Row>,
    morph_count: usize,
}

impl Pose {
    /// The default pose of `scene`, with its world matrices up to date.
    pub fn new(scene: &Scene) -> Self {
        let mut nodes = vec![Row::default(); scene.nodes.len().div_ceil(LANES) * NODE_ROWS];
        for (index, node) in scene.nodes.iter().enumerate() {
            write_local(&mut nodes, index, node.transform);
            write(&mut nodes, index, Property::Visibility, f32::from(node.visible));
        }
        let mut morphs = vec![Row::default(); scene.morphs.len().div_ceil(LANES)];
        let weights: &mut [f32] = bytemuck::cast_slice_mut(&mut morphs);
        weights.iter_mut().zip(&scene.morphs).for_each(|(weight, morph)| *weight = morph.weight);
        let rest = Rest {
            steps: schedule(scene),
            nodes: nodes.clone(),
            morphs: morphs.clone(),
            morph_count: scene.morphs.len(),
        };
        let world = vec![Mat4::IDENTITY; scene.nodes.len() + 1];
        let locals = vec![MatrixRows::default(); scene.nodes.len().min(WINDOW).div_ceil(LANES)];
        let mut pose = Self { rest: rest.into(), nodes, morphs, world, locals };
        pose.update();
        pose
    }

    /// The pose of `scene` at `time` in `clip`, with its world matrices up to date.
    pub fn at(scene: &Scene, clip: &Clip, time: f32) -> Self {
        let mut pose = Self::new(scene);
        pose.sample(clip, time);
        pose.update();
        pose
    }

    /// Returns to the default pose.
    #[inline]
    pub fn reset(&mut self) {
        self.nodes.copy_from_slice(&self.rest.nodes);
        self.morphs.copy_from_slice(&self.rest.morphs);
    }

    /// Takes the local values of `other`, which must be a pose of the same scene.
    pub fn copy_from(&mut self, other: &Self) {
        self.nodes.copy_from_slice(&other.nodes);
        self.morphs.copy_from_slice(&other.morphs);
    }

    /// Takes the pose of `clip` at `time`, and the default for all that it does not animate.
    ///
    /// The first and last pose hold outside the clip: pass [`Clip::looped`] to repeat. Times may come in any order.
    pub fn sample(&mut self, clip: &Clip, time: f32) {
        self.reset();
        dispatch!(Level::new(), simd => clip.sample_into(simd, time, &mut self.nodes, &mut self.morphs));
    }

    /// Computes every node's world matrix from the local transforms, and returns them.
    pub fn update(&mut self) -> &[Mat4] {
        let world = bytemuck::cast_slice_mut(&mut self.world);
        dispatch!(Level::new(), simd => to_world(simd, &self.nodes, &self.rest.steps, &mut self.locals, world));
        self.world_matrices()
    }

    /// Each node's matrix from its own space to the world, as of the last [`Pose::update`].
    pub fn world_matrices(&self) -> &[Mat4] {
        &self.world[1..]
    }

    /// One node's world matrix, as of the last [`Pose::update`]: the place to attach a prop to a joint.
    pub fn world(&self, node: NodeId) -> Mat4 {
        self.world[node.index() + 1]
    }

    /// For each joint of `skin`, the matrix from the mesh's space to the world: what a skinning shader needs.
    pub fn palette<'a>(&'a self, skin: &'a Skin) -> impl ExactSizeIterator<Item = Mat4> + 'a {
        skin.joints.iter().zip(&skin.inverse_binds).map(|(&joint, bind)| self.world(joint) * *bind)
    }

    /// A node's transform in its parent.
    pub fn local(&self, node: NodeId) -> Transform {
        Transform {
            translation: self.read(node, Property::Translation),
            rotation: self.read(node, Property::Rotation),
            scale: self.read(node, Property::Scale),
        }
    }

    /// Sets a node's transform in its parent.
    pub fn set_local(&mut self, node: NodeId, transform: Transform) {
        write_local(&mut self.nodes, node.index(), transform);
    }

    /// Whether a node's own content shows.
    pub fn is_visible(&self, node: NodeId) -> bool {
        self.read::<f32>(node, Property::Visibility) >= 0.5
    }

    /// Shows or hides a node's own content.
    pub fn set_visible(&mut self, node: NodeId, visible: bool) {
        write(&mut self.nodes, node.index(), Property::Visibility, f32::from(visible));
    }

    /// The weight of each of the scene's morphs.
    pub fn morph_weights(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.morphs)[..self.rest.morph_count]
    }

    /// Sets a morph's weight.
    pub fn set_morph_weight(&mut self, morph: MorphId, weight: f32) {
        self.morphs[morph.index() / LANES].0[morph.index() % LANES] = weight;
    }

    fn read<T: Key>(&self, node: NodeId, property: Property) -> T {
        let rows = &self.nodes[property.first_row(node.index() / LANES)..][..T::WIDTH];
        T::from_numbers(std::array::from_fn(|number| rows.get(number).map_or(0.0, |row| row.0[node.index() % LANES])))
    }
}

fn write<T: Key>(nodes: &mut [Row], node: usize, property: Property, value: T) {
    let rows = &mut nodes[property.first_row(node / LANES)..][..T::WIDTH];
    rows.iter_mut().zip(value.to_numbers()).for_each(|(row, number)| row.0[node % LANES] = number);
}

fn write_local(nodes: &mut [Row], node: usize, transform: Transform) {
    write(nodes, node, Property::Translation, transform.translation);
    write(nodes, node, Property::Rotation, transform.rotation);
    write(nodes, node, Property::Scale, transform.scale);
}

/// Orders each window by depth. Down a chain each node would wait for the last, whereas cousins overlap.
fn schedule(scene: &Scene) -> Vec<Step> {
    let mut depths = vec![0_u32; scene.nodes.len() + 1];
    let mut steps = Vec::with_capacity(scene.nodes.len());
    for (index, node) in scene.nodes.iter().enumerate() {
        let parent = node.parent.map_or(0, |parent| parent.index() + 1);
        depths[index + 1] = depths[parent] + 1;
        steps.push(Step { parent: parent as u32, node: (index % WINDOW) as u8 });
    }
    steps.chunks_mut(WINDOW).for_each(|window| window.sort_by_key(|step| depths[step.parent as usize]));
    steps
}

#[inline(always)]
fn to_world<S: Simd>(simd: S, nodes: &[Row], steps: &[Step], locals: &mut [MatrixRows], world: &mut [[[f32; 4]; 4]]) {
    let windows = nodes.as_chunks::<NODE_ROWS>().0.chunks(WINDOW / LANES).zip(steps.chunks(WINDOW));
    for (window, (groups, steps)) in windows.enumerate() {
        for (rows, local) in groups.iter().zip(locals.iter_mut()) {
            local_matrices(simd, rows, local);
        }
        for &Step { parent, node } in steps {
            let (local, lane) = (&locals[usize::from(node) / LANES], usize::from(node) % LANES);
            let [x, y, z, w] = &world[parent as usize];
            let (x, y) = (f32x4::load_array_ref(simd, x), f32x4::load_array_ref(simd, y));
            let (z, w) = (f32x4::load_array_ref(simd, z), f32x4::load_array_ref(simd, w));
            let out = &mut world[window * WINDOW + usize::from(node) + 1];
            for (column, (out, [a, b, c])) in out.iter_mut().zip(local.as_chunks::<3>().0).enumerate() {
                let first = if column == 3 { x.mul_add(a.0[lane], w) } else { x * a.0[lane] };
                z.mul_add(c.0[lane], y.mul_add(b.0[lane], first)).store_array(out);
            }
        }
    }
}

#[inline(always)]
fn local_matrices<S: Simd>(simd: S, rows: &[Row; NODE_ROWS], out: &mut MatrixRows) {
    let rotation = rotation_axes(simd, load_quats(simd, &rows[Property::Rotation.row()..]));
    for axis in 0..3 {
        let scale = rows[Property::Scale.row() + axis].load(simd);
        for part in 0..3 {
            out[axis * 3 + part].store(rotation[axis][part] * scale);
        }
        out[9 + axis] = rows[axis];
    }
}
