//! Dual-quaternion skinning.

use super::lanes::{Row, Vectors, cross, dot, rotation_axes};
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};
use glam::{Mat3A, Mat4, Quat, Vec3A, Vec4};

/// A palette matrix as dual-quaternion skinning takes it: a rigid motion, after a scale that is mixed linearly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DualJoint {
    /// The rotation, as x, y, z, w.
    pub real: Vec4,
    /// Half the translation times the rotation.
    pub dual: Vec4,
    /// The scale along x, y and z.
    pub scale: Vec4,
}

impl DualJoint {
    /// Splits `matrix`, dropping any shear.
    pub fn new(matrix: &Mat4) -> Self {
        let linear = Mat3A::from_mat4(*matrix);
        let side = if linear.determinant() < 0.0 { -1.0 } else { 1.0 };
        let scale = Vec3A::new(linear.x_axis.length() * side, linear.y_axis.length(), linear.z_axis.length());
        let unscaled = Quat::from_mat3a(&(linear * Mat3A::from_diagonal(scale.recip().into())));
        let real = Vec4::from(unscaled).normalize_or(Vec4::W);
        let dual = Quat::from_vec4(matrix.w_axis.with_w(0.0) * 0.5) * Quat::from_vec4(real);
        Self { real, dual: dual.into(), scale: scale.extend(0.0) }
    }
}

/// The columns of eight vertices' matrices, given the `weights` with which each of `joints` pulls them.
#[inline(always)]
pub(super) fn blend_duals<S: Simd>(simd: S, joints: &[u16], weights: &[Row], duals: &[DualJoint]) -> [Vectors<S>; 4] {
    let zero = f32x8::splat(simd, 0.0);
    // Each rotation is taken on the side of the sphere where that of the vertex's strongest joint lies.
    let (mut strongest, mut lead) = (zero, [zero; 4]);
    for (&joint, weights) in joints.iter().zip(weights) {
        let (real, weights) = (duals[usize::from(joint)].real, weights.load(simd));
        let is_stronger = weights.simd_gt(strongest);
        strongest = strongest.max(weights);
        for part in 0..4 {
            lead[part] = is_stronger.select(f32x8::splat(simd, real[part]), lead[part]);
        }
    }
    let (mut real, mut dual, mut scale) = ([zero; 4], [zero; 4], [zero; 3]);
    for (&joint, weights) in joints.iter().zip(weights) {
        let (joint, weights) = (&duals[usize::from(joint)], weights.load(simd));
        let mut own = [zero; 4];
        for (part, own) in own.iter_mut().enumerate() {
            *own = f32x8::splat(simd, joint.real[part]);
        }
        let signed = weights.copysign(dot(own, lead));
        for part in 0..4 {
            real[part] = signed.mul_add(own[part], real[part]);
            dual[part] = signed.mul_add(joint.dual[part], dual[part]);
        }
        for (part, scale) in scale.iter_mut().enumerate() {
            *scale = weights.mul_add(joint.scale[part], *scale);
        }
    }

    let unit = f32x8::splat(simd, 1.0) / dot(real, real).sqrt();
    let real = [real[0] * unit, real[1] * unit, real[2] * unit, real[3] * unit];
    let (axes, twist) = (rotation_axes(simd, real), cross([real[0], real[1], real[2]], [dual[0], dual[1], dual[2]]));
    let mut columns = [[zero; 3]; 4];
    for part in 0..3 {
        for axis in 0..3 {
            columns[axis][part] = axes[axis][part] * scale[axis];
        }
        columns[3][part] = (real[3].mul_sub(dual[part], dual[3] * real[part]) + twist[part]) * (unit + unit);
    }
    columns
}
