//! The caller's coordinates.

use crate::scene::Bounds;
use glam::{Affine2, Mat4, Vec2, Vec3, Vec4};

/// The coordinates that a renderer works in. Y is always up. The default is the scene's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// Which way Z points, and with it the winding of front faces.
    pub handedness: Handedness,
    /// Where V is 0.
    pub uv_origin: UvOrigin,
    /// 1 for metres, 100 for centimetres.
    pub units_per_metre: f32,
}

/// Which way Z points when X is to the right and Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Handedness {
    /// Towards the viewer. Front faces are counter-clockwise.
    #[default]
    Right,
    /// Away from the viewer. Front faces are clockwise, as Direct3D expects.
    Left,
}

/// The corner of an image at which U and V are 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvOrigin {
    /// For images that are uploaded top row first.
    #[default]
    TopLeft,
    /// For images that are uploaded bottom row first, as is the custom in OpenGL.
    BottomLeft,
}

impl Default for Space {
    fn default() -> Self {
        Self { handedness: Handedness::Right, uv_origin: UvOrigin::TopLeft, units_per_metre: 1.0 }
    }
}

impl Space {
    #[inline]
    fn signs(&self) -> Vec3 {
        Vec3::new(1.0, 1.0, if self.handedness == Handedness::Left { -1.0 } else { 1.0 })
    }

    /// A point or offset of the scene, in this space.
    #[inline]
    pub fn point(&self, point: Vec3) -> Vec3 {
        point * (self.signs() * self.units_per_metre)
    }

    /// A direction of the scene, in this space.
    #[inline]
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        direction * self.signs()
    }

    /// A tangent of the scene, in this space. The bitangent `normal × xyz * w` still points up the image.
    #[inline]
    pub fn tangent(&self, tangent: Vec4) -> Vec4 {
        tangent * self.signs().extend(self.signs().z)
    }

    /// A box of the scene, in this space.
    pub fn bounds(&self, bounds: Bounds) -> Bounds {
        if bounds.is_empty() { bounds } else { Bounds::of([self.point(bounds.min), self.point(bounds.max)]) }
    }

    /// A node's or a palette's matrix, for points of this space.
    ///
    /// Its sixteen numbers lie column after column, for column vectors. The same numbers are row after row for row
    /// vectors, so they are a `D3DMATRIX` as they stand.
    #[inline]
    pub fn matrix(&self, matrix: Mat4) -> Mat4 {
        let (signs, unit) = (self.signs().extend(1.0), self.units_per_metre);
        Mat4::from_cols(
            matrix.x_axis * signs,
            matrix.y_axis * signs,
            matrix.z_axis * signs * signs.z,
            matrix.w_axis * signs * Vec4::new(unit, unit, unit, 1.0),
        )
    }

    /// Texture coordinates of the scene, in this space.
    #[inline]
    pub fn uv(&self, uv: Vec2) -> Vec2 {
        if self.uv_origin == UvOrigin::TopLeft { uv } else { Vec2::new(uv.x, 1.0 - uv.y) }
    }

    /// A texture's transform, for the texture coordinates of this space.
    pub fn uv_matrix(&self, matrix: Affine2) -> Affine2 {
        let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
        if self.uv_origin == UvOrigin::TopLeft { matrix } else { flip * matrix * flip }
    }
}
