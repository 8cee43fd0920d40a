//! All that a frame uploads of a pose: its joints and the weights of its blend shapes.

use kugutsu_core::Model;
use kugutsu_core::animation::DualJoint;
use kugutsu_core::glam::{Mat4, Vec3A, Vec4};
use kugutsu_core::scene::{MeshId, NodeId, SkinId, Skinning};
use kugutsu_render::Instance;
use std::collections::HashMap;

/// The vectors that a matrix takes, and those that a joint of a dual-quaternion skin takes.
const MATRIX: usize = 3;
const MATRIX_AND_DUAL: usize = 6;

/// The matrices that place a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Palette {
    Rigid(NodeId),
    Linear(SkinId),
    Dual(SkinId),
}

/// Where a node that shows a mesh finds its data in an instance's block.
pub(crate) struct Anchor {
    pub node: NodeId,
    pub joints: u32,
    pub shapes: u32,
    palette: usize,
}

/// The block of vectors that every instance of a model takes: its placement, then palettes and weights.
///
/// Nodes with the same skin share a palette, and those with the same mesh share weights.
pub(crate) struct PoseLayout {
    pub anchors: Vec<Anchor>,
    pub len: usize,
    palettes: Vec<(Palette, usize)>,
    shapes: Vec<(MeshId, usize)>,
}

/// One instance's block, and working memory that is kept between frames.
#[derive(Default)]
pub(crate) struct Block {
    pub vectors: Vec<Vec4>,
    /// For each palette, whether its matrices mirror, if they all agree.
    sides: Vec<Option<bool>>,
    placement_mirrors: bool,
}

impl PoseLayout {
    pub fn new(model: &Model) -> Self {
        let mut layout = Self { anchors: Vec::new(), len: MATRIX, palettes: Vec::new(), shapes: Vec::new() };
        let (mut known_palettes, mut known_shapes) = (HashMap::new(), HashMap::new());
        for (node, instance) in model.instances().filter(|(_, it)| !model.draw_mesh(it.mesh).parts.is_empty()) {
            let mesh = &model[instance.mesh];
            let (palette, len) = match instance.skin.zip(mesh.weights.as_ref().map(|it| &it.skinning)) {
                None => (Palette::Rigid(node), MATRIX),
                Some((skin, Skinning::Linear)) => (Palette::Linear(skin), model[skin].joints.len() * MATRIX),
                Some((skin, _)) => (Palette::Dual(skin), model[skin].joints.len() * MATRIX_AND_DUAL),
            };
            let palette = *known_palettes.entry(palette).or_insert_with(|| {
                layout.palettes.push((palette, layout.len));
                layout.len += len;
                layout.palettes.len() - 1
            });
            let shapes = *known_shapes.entry(instance.mesh).or_insert_with(|| {
                let start = layout.len;
                if !mesh.shapes.is_empty() {
                    layout.shapes.push((instance.mesh, start));
                    layout.len += mesh.shapes.len().div_ceil(4);
                }
                start as u32
            });
            layout.anchors.push(Anchor { node, joints: layout.palettes[palette].1 as u32, shapes, palette });
        }
        layout
    }

    pub fn fill(&self, model: &Model, instance: &Instance<'_>, block: &mut Block) {
        let pose = instance.pose;
        block.vectors.resize(self.len, Vec4::ZERO);
        block.placement_mirrors = write_rows::<MATRIX>([instance.placement], &mut block.vectors) == Some(true);
        block.sides.clear();
        for &(palette, start) in &self.palettes {
            let out = &mut block.vectors[start..];
            block.sides.push(match palette {
                Palette::Rigid(node) => write_rows::<MATRIX>([pose.world(node)], out),
                Palette::Linear(skin) => write_rows::<MATRIX>(pose.palette(&model[skin]), out),
                Palette::Dual(skin) => write_rows::<MATRIX_AND_DUAL>(pose.palette(&model[skin]), out),
            });
        }
        for &(mesh, start) in &self.shapes {
            let weights: &mut [f32] = bytemuck::cast_slice_mut(&mut block.vectors[start..]);
            for (index, (shape, weight)) in model[mesh].shapes.iter().zip(weights).enumerate() {
                *weight = model[mesh].shape_weight(index, pose.morph_weights()[shape.morph.index()]);
            }
        }
    }
}

impl Block {
    /// Whether the front faces of the mesh at `anchor` come out clockwise.
    #[inline]
    pub fn is_mirrored(&self, model: &Model, instance: &Instance<'_>, anchor: &Anchor) -> bool {
        let by_pose = self.sides[anchor.palette].unwrap_or_else(|| model.is_mirrored(instance.pose, anchor.node));
        by_pose != self.placement_mirrors
    }
}

/// Returns whether the matrices mirror, if they all agree.
#[inline]
fn write_rows<const STRIDE: usize>(matrices: impl IntoIterator<Item = Mat4>, out: &mut [Vec4]) -> Option<bool> {
    let (mut count, mut mirrored) = (0, 0);
    for (matrix, out) in matrices.into_iter().zip(out.as_chunks_mut::<STRIDE>().0) {
        let Mat4 { x_axis: x, y_axis: y, z_axis: z, .. } = matrix.transpose();
        (out[0], out[1], out[2]) = (x, y, z);
        if let [_, _, _, real, dual, scale] = &mut out[..] {
            DualJoint { real: *real, dual: *dual, scale: *scale } = DualJoint::new(&matrix);
        }
        count += 1;
        mirrored += u32::from(Vec3A::from_vec4(x).cross(Vec3A::from_vec4(y)).dot(Vec3A::from_vec4(z)) < 0.0);
    }
    (mirrored == 0 || mirrored == count).then_some(mirrored > 0)
}
