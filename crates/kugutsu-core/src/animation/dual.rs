//! Dual-quaternion skinning.

use crate::scene::Influence;
use bytemuck::{Pod, Zeroable};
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

    /// The matrix of a vertex with `influences`, of which the first is the strongest.
    pub fn mix(joints: &[Self], influences: &[Influence]) -> Mat4 {
        let lead = joints[influences[0].joint as usize].real;
        let mut sum = Self::default();
        for influence in influences {
            let joint = &joints[influence.joint as usize];
            let weight = influence.weight.copysign(joint.real.dot(lead));
            sum.real += joint.real * weight;
            sum.dual += joint.dual * weight;
            sum.scale += joint.scale * influence.weight;
        }
        let unit = sum.real.length_recip();
        let rotation = Quat::from_vec4(sum.real * unit);
        let translation = Quat::from_vec4(sum.dual * (2.0 * unit)) * rotation.conjugate();
        Mat4::from_scale_rotation_translation(sum.scale.truncate(), rotation, translation.xyz())
    }
}
