//! Changes of unit and axes that keep a node a translation, a rotation and a scale.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A change of coordinates: axes swapped or negated, and one scale for all three.
///
/// When a node's parent is re-expressed by `outer`, and its own content and children by `inner`, the node's matrix
/// becomes `outer * matrix * inner⁻¹`. Both must mirror, or neither.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Basis {
    /// Takes old directions to new ones. Each column is a coordinate axis or its negation.
    pub axes: DMat3,
    /// New units per old unit.
    pub scale: f64,
}

impl Basis {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { axes: DMat3::IDENTITY, scale: 1.0 };

    /// This change, applied after `first`.
    #[must_use]
    pub fn after(self, first: Self) -> Self {
        Self { axes: self.axes * first.axes, scale: self.scale * first.scale }
    }

    /// Whether handedness changes.
    pub fn mirrors(&self) -> bool {
        self.axes.determinant() < 0.0
    }

    /// Takes old points to new ones.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_mat3(self.axes * self.scale)
    }

    /// A point or offset in the new coordinates.
    #[inline]
    pub fn point(&self, point: DVec3) -> DVec3 {
        self.axes * point * self.scale
    }

    /// The axes as a rotation. Mirroring axes are negated first, which cancels between `outer` and `inner`.
    pub fn turn(&self) -> DQuat {
        DQuat::from_mat3(&(self.axes * self.axes.determinant()))
    }

    /// A node's rotation, with `self` as the outer change.
    pub fn node_rotation(&self, rotation: DQuat, inner: &Self) -> DQuat {
        self.turn() * rotation * inner.turn().conjugate()
    }

    /// A node's scale, with `self` as the outer change.
    #[inline]
    pub fn node_scale(&self, scale: DVec3, inner: &Self) -> DVec3 {
        inner.axes.abs() * scale * (self.scale / inner.scale)
    }
}
