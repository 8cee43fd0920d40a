//! The stack of pivots, offsets and rotations that places a model in its parent.

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use kugutsu_core::scene::{Basis, Transform};
use std::ops::{Index, IndexMut};

/// The vectors of the stack. For column vectors, and with `Post` inverted, the matrix is
///
/// `Translation RotationOffset RotationPivot Pre Rotation Post RotationPivot⁻¹ ScalingOffset ScalingPivot Scaling ScalingPivot⁻¹`.
///
/// The geometric terms then place the model's own geometry, but not its children.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Translation,
    Rotation,
    Scaling,
    Pre,
    Post,
    RotationOffset,
    RotationPivot,
    ScalingOffset,
    ScalingPivot,
    GeometricTranslation,
    GeometricRotation,
    GeometricScaling,
}

impl Term {
    pub const PIVOTS: [Self; 4] = [Self::RotationOffset, Self::RotationPivot, Self::ScalingOffset, Self::ScalingPivot];

    #[inline]
    pub fn named(property: &[u8]) -> Option<Self> {
        Some(match property {
            b"Lcl Translation" => Self::Translation,
            b"Lcl Rotation" => Self::Rotation,
            b"Lcl Scaling" => Self::Scaling,
            b"PreRotation" => Self::Pre,
            b"PostRotation" => Self::Post,
            b"RotationOffset" => Self::RotationOffset,
            b"RotationPivot" => Self::RotationPivot,
            b"ScalingOffset" => Self::ScalingOffset,
            b"ScalingPivot" => Self::ScalingPivot,
            b"GeometricTranslation" => Self::GeometricTranslation,
            b"GeometricRotation" => Self::GeometricRotation,
            b"GeometricScaling" => Self::GeometricScaling,
            _ => return None,
        })
    }
}

/// The order in which Euler angles apply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order([u8; 3]);

impl Order {
    pub const XYZ: Self = Self([0, 1, 2]);

    /// From `RotationOrder`. The seventh order, spheric XYZ, has the same poses as XYZ.
    pub fn numbered(number: i64) -> Self {
        let orders = [[0, 1, 2], [0, 2, 1], [1, 2, 0], [1, 0, 2], [2, 0, 1], [2, 1, 0]];
        orders.get(number as usize).copied().map_or(Self::XYZ, Self)
    }

    /// The rotation by `degrees` about X, Y and Z.
    #[inline]
    pub fn rotation(self, degrees: DVec3) -> DQuat {
        let [i, j, k] = self.0.map(usize::from);
        let (sin, cos) = half_angle_sin_cos(degrees);
        let (sin, cos) = (sin.to_array(), cos.to_array());
        // Swapping two axes reverses every cross product.
        let parity = if (i + 1) % 3 == j { 1.0 } else { -1.0 };
        let (cc, cs, sc, ss) = (cos[i] * cos[k], cos[i] * sin[k], sin[i] * cos[k], sin[i] * sin[k]);
        let mut parts = [0.0, 0.0, 0.0, cos[j] * cc + parity * sin[j] * ss];
        parts[i] = cos[j] * sc - parity * sin[j] * cs;
        parts[j] = sin[j] * cc + parity * cos[j] * ss;
        parts[k] = cos[j] * cs - parity * sin[j] * sc;
        DQuat::from_array(parts)
    }

    /// The inverse of [`Order::rotation`].
    pub fn degrees(self, rotation: DQuat) -> DVec3 {
        let order = match self.0 {
            [0, 1, _] => EulerRot::XYZEx,
            [0, _, _] => EulerRot::XZYEx,
            [1, 2, _] => EulerRot::YZXEx,
            [1, _, _] => EulerRot::YXZEx,
            [_, 0, _] => EulerRot::ZXYEx,
            _ => EulerRot::ZYXEx,
        };
        let (angles, mut degrees) = (<[f64; 3]>::from(rotation.normalize().to_euler(order)), DVec3::ZERO);
        self.0.into_iter().zip(angles).for_each(|(axis, angle)| degrees[axis.into()] = angle.to_degrees());
        degrees
    }
}

#[inline]
fn half_angle_sin_cos(degrees: DVec3) -> (DVec3, DVec3) {
    let [x, y, z] = degrees.to_array().map(|angle| (angle.to_radians() / 2.0).sin_cos());
    (DVec3::new(x.0, y.0, z.0), DVec3::new(x.1, y.1, z.1))
}

#[derive(Clone, Copy)]
pub struct Placement {
    terms: [DVec3; 12],
    pub order: Order,
    /// `RotationActive`: without it the order is XYZ, and the pre- and post-rotation are ignored.
    pub has_rotation_space: bool,
}

impl Default for Placement {
    fn default() -> Self {
        let mut placement = Self { terms: [DVec3::ZERO; 12], order: Order::XYZ, has_rotation_space: true };
        (placement[Term::Scaling], placement[Term::GeometricScaling]) = (DVec3::ONE, DVec3::ONE);
        placement
    }
}

impl Index<Term> for Placement {
    type Output = DVec3;

    fn index(&self, term: Term) -> &DVec3 {
        &self.terms[term as usize]
    }
}

impl IndexMut<Term> for Placement {
    fn index_mut(&mut self, term: Term) -> &mut DVec3 {
        &mut self.terms[term as usize]
    }
}

impl Placement {
    pub fn effective_order(&self) -> Order {
        if self.has_rotation_space { self.order } else { Order::XYZ }
    }

    /// What stands to the left and to the right of the rotation.
    pub fn around_rotation(&self) -> (DQuat, DQuat) {
        let turn = |term| match self[term] {
            degrees if self.has_rotation_space && degrees != DVec3::ZERO => Order::XYZ.rotation(degrees),
            _ => DQuat::IDENTITY,
        };
        (turn(Term::Pre), turn(Term::Post).conjugate())
    }

    /// The whole rotation, in the file's space.
    pub fn rotation(&self) -> DQuat {
        let (before, after) = self.around_rotation();
        before * self.effective_order().rotation(self[Term::Rotation]) * after
    }

    /// The translation that stands for the whole stack, given its whole `rotation`, in the file's space.
    pub fn translation(&self, rotation: DQuat) -> DVec3 {
        let scaled = self[Term::ScalingOffset] + self[Term::ScalingPivot] * (1.0 - self[Term::Scaling]);
        let pivot = self[Term::RotationPivot];
        self[Term::Translation] + self[Term::RotationOffset] + pivot + rotation * (scaled - pivot)
    }

    pub fn transform(&self, outer: &Basis, inner: &Basis) -> Transform {
        let rotation = self.rotation();
        Transform {
            translation: finite(outer.point(self.translation(rotation))),
            rotation: outer.node_rotation(rotation, inner).normalize().as_quat(),
            scale: finite(outer.node_scale(self[Term::Scaling], inner)),
        }
    }

    /// The geometric terms, as a placement of their own.
    pub fn geometric(&self) -> Self {
        let mut placement = Self::default();
        placement[Term::Translation] = self[Term::GeometricTranslation];
        placement[Term::Rotation] = self[Term::GeometricRotation];
        placement[Term::Scaling] = self[Term::GeometricScaling];
        placement
    }

    pub fn matrix(&self) -> DAffine3 {
        let rotation = self.rotation();
        DAffine3::from_scale_rotation_translation(self[Term::Scaling], rotation, self.translation(rotation))
    }
}

/// Narrows to `f32`, within a range whose differences are finite too.
#[inline]
pub fn finite(vector: DVec3) -> glam::Vec3 {
    vector.min(DVec3::splat(1e30)).max(DVec3::splat(-1e30)).as_vec3()
}
