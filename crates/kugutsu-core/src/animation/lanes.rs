//! Eight nodes or vertices side by side, and the arithmetic on them that several kernels share.

use super::track::ARC_BEND;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{f32x8, prelude::*};

pub(super) const LANES: usize = 8;

/// One number of eight nodes or vertices.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Row(pub [f32; LANES]);

impl Row {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// The x, y, z and w of eight quaternions.
pub(super) type Quats<S> = [f32x8<S>; 4];

#[inline(always)]
pub(super) fn load_quats<S: Simd>(simd: S, rows: &[Row]) -> Quats<S> {
    [rows[0].load(simd), rows[1].load(simd), rows[2].load(simd), rows[3].load(simd)]
}

#[inline(always)]
pub(super) fn dot<S: Simd>(a: Quats<S>, b: Quats<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1] * b[1]) + a[2].mul_add(b[2], a[3] * b[3])
}

#[inline(always)]
pub(super) fn lerp<S: Simd>(from: f32x8<S>, to: f32x8<S>, t: f32x8<S>) -> f32x8<S> {
    (to - from).mul_add(t, from)
}

/// Goes a share `t` along the arc between quaternions whose dot product, `cosine`, is not negative.
#[inline(always)]
pub(super) fn arc<S: Simd>(simd: S, from: Quats<S>, to: Quats<S>, cosine: f32x8<S>, t: f32x8<S>) -> Quats<S> {
    let one = f32x8::splat(simd, 1.0);
    let gap = one - cosine;
    let ([a, b, c, d], s) = (ARC_BEND, t - 0.5);
    let square = s * s;
    let bend = gap * gap.mul_add(gap.mul_add(square.mul_add(d, c), square.mul_add(b, a)), 2.0 / 3.0);
    let t = (s * (square - 0.25)).mul_add(bend, t);
    // The mix's squared length follows from the cosine, which spares a second dot product.
    let scale = one / ((t + t) * (t - 1.0)).mul_add(gap, one).sqrt();
    [
        lerp(from[0], to[0], t) * scale,
        lerp(from[1], to[1], t) * scale,
        lerp(from[2], to[2], t) * scale,
        lerp(from[3], to[3], t) * scale,
    ]
}

/// The x, y and z of eight vectors.
pub(super) type Vectors<S> = [f32x8<S>; 3];

#[inline(always)]
pub(super) fn cross<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

/// The columns of the rotation matrices of unit quaternions.
#[inline(always)]
pub(super) fn rotation_axes<S: Simd>(simd: S, [x, y, z, w]: Quats<S>) -> [Vectors<S>; 3] {
    let (x2, y2, z2) = (x + x, y + y, z + z);
    let (xx, yy, zz, wx, wy, wz) = (x * x2, y * y2, z * z2, w * x2, w * y2, w * z2);
    let one = f32x8::splat(simd, 1.0);
    [
        [one - yy - zz, x.mul_add(y2, wz), x.mul_sub(z2, wy)],
        [x.mul_sub(y2, wz), one - xx - zz, y.mul_add(z2, wx)],
        [x.mul_add(z2, wy), y.mul_sub(z2, wx), one - xx - yy],
    ]
}
