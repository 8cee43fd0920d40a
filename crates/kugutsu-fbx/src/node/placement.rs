//! The stack of pivots, offsets and rotations that places a model in its parent.

use glam::{DAffine3, DQuat, DVec2, DVec3};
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
    #[inline(always)]
    pub fn rotation(self, degrees: DVec3) -> DQuat {
        let (i, j, k) = (usize::from(self.0[0]), usize::from(self.0[1]), usize::from(self.0[2]));
        let (sin, cos) = half_angle_sin_cos(DVec3::new(degrees[i], degrees[j], degrees[k]));
        let parity = self.parity();
        let (cc, cs, sc, ss) = (cos.x * cos.z, cos.x * sin.z, sin.x * cos.z, sin.x * sin.z);
        let parts =
            [cos.y * sc - parity * sin.y * cs, sin.y * cc + parity * cos.y * ss, cos.y * cs - parity * sin.y * sc];
        let along = |axis: usize| parts[usize::from(axis == j) + 2 * usize::from(axis == k)];
        DQuat::from_xyzw(along(0), along(1), along(2), cos.y * cc + parity * sin.y * ss)
    }

    /// The inverse of [`Order::rotation`]. It goes by the sum and difference of the outer angles, which stay exact in
    /// gimbal lock.
    pub fn degrees(self, rotation: DQuat) -> DVec3 {
        let ([i, j, k], parts, parity) = (self.0.map(usize::from), rotation.to_array(), self.parity());
        let [difference, sum] =
            [1.0, -1.0].map(|side| DVec2::new(parts[3] + side * parts[j], parts[i] - side * parity * parts[k]));
        let mut degrees = DVec3::ZERO;
        degrees[i] = (sum.to_angle() + difference.to_angle()).to_degrees();
        degrees[j] = 2.0 * difference.length().atan2(sum.length()).to_degrees() - 90.0;
        degrees[k] = parity * (sum.to_angle() - difference.to_angle()).to_degrees();
        degrees - (degrees / 360.0).round() * 360.0
    }

    /// Swapping two axes reverses every cross product.
    #[inline]
    fn parity(self) -> f64 {
        if matches!(self.0, [0, 1, _] | [1, 2, _] | [2, 0, _]) { 1.0 } else { -1.0 }
    }
}

/// Up to a common sign, which a quaternion ignores. Three angles side by side take a fifth of the C library's time.
#[inline(always)]
fn half_angle_sin_cos(degrees: DVec3) -> (DVec3, DVec3) {
    // Adding and subtracting this rounds to a whole number.
    const ROUNDER: f64 = 1.5 / f64::EPSILON;
    // The Taylor series in the squared angle, which are good to nine digits within a quarter turn.
    const SINE: [f64; 8] =
        [0.0, 1.0 / 6227020800.0, -1.0 / 39916800.0, 1.0 / 362880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COSINE: [f64; 8] =
        [-1.0 / 87178291200.0, 1.0 / 479001600.0, -1.0 / 3628800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    let turns = degrees.max(DVec3::splat(-1e15)).min(DVec3::splat(1e15)) * (1.0 / 360.0);
    let angle = (turns - ((turns + ROUNDER) - ROUNDER)) * std::f64::consts::PI;
    let square = angle * angle;
    let fourth = square * square;
    // In pairs of terms, which do not wait for each other.
    let series = |[a, b, c, d, e, f, g, h]: [f64; 8]| {
        ((square * a + b) * fourth + (square * c + d)) * (fourth * fourth)
            + (square * e + f) * fourth
            + (square * g + h)
    };
    (series(SINE) * angle, series(COSINE))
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
