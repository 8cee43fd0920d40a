//! How the numbers of a vertex element are stored.

use glam::{Vec4, Vec4Swizzles};
use half::f16;

/// How an [`Element`](super::Element) is stored. Where it has room to spare, the rest of `(x, y, 0, 1)` fills it.
///
/// `Unorm` is a fraction from 0 to 1, `Snorm` one from -1 to 1, and `Uint` a whole number. Normals and tangents in an
/// unsigned fraction are stored as `value / 2 + 1 / 2`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of the graphics interfaces")]
pub enum Format {
    Float32x2,
    Float32x3,
    Float32x4,
    Float16x2,
    Float16x4,
    Unorm8x4,
    Snorm8x4,
    Uint8x4,
    Unorm16x4,
    Snorm16x4,
    Uint16x4,
    /// Four unsigned fractions in one 32-bit number, as `0xAARRGGBB`.
    D3dColor,
}

impl Format {
    /// Its size in bytes.
    pub const fn size(self) -> u32 {
        match self {
            Self::Float16x2 | Self::Unorm8x4 | Self::Snorm8x4 | Self::Uint8x4 | Self::D3dColor => 4,
            Self::Float32x2 | Self::Float16x4 | Self::Unorm16x4 | Self::Snorm16x4 | Self::Uint16x4 => 8,
            Self::Float32x3 => 12,
            Self::Float32x4 => 16,
        }
    }

    pub(super) fn is_unsigned_fraction(self) -> bool {
        matches!(self, Self::Unorm8x4 | Self::Unorm16x4 | Self::D3dColor)
    }

    /// Skin weights that still sum to 1 once stored as fractions. The strongest takes up the rounding.
    pub(super) fn weights(self, weights: Vec4) -> Vec4 {
        let steps = match self {
            Self::Unorm8x4 | Self::D3dColor => 255.0,
            Self::Unorm16x4 => 65535.0,
            _ => return weights,
        };
        let rounded = (weights * steps).round();
        rounded.with_x(steps - rounded.yzw().element_sum()) / steps
    }

    /// Stores each value in its vertex, `offset` words in.
    #[inline]
    pub(super) fn store<'a>(self, vertices: impl Iterator<Item = (&'a mut [u32], Vec4)>, offset: usize) {
        macro_rules! each {
            ($encode:expr) => {
                for (vertex, value) in vertices {
                    let encoded = $encode(value);
                    let bytes = bytemuck::bytes_of(&encoded);
                    bytemuck::cast_slice_mut(&mut vertex[offset..offset + bytes.len() / 4]).copy_from_slice(bytes);
                }
            };
        }
        let half = |number| f16::from_f32(number).to_bits();
        let unorm = |value: Vec4, steps: f32| value.clamp(Vec4::ZERO, Vec4::ONE) * steps + 0.5;
        let snorm = |value: Vec4, steps: f32| (value.clamp(Vec4::NEG_ONE, Vec4::ONE) * steps).round();
        let bytes = |value: Vec4| value.to_array().map(|number| number as u8);
        let shorts = |value: Vec4| value.to_array().map(|number| number as u16);
        match self {
            Self::Float32x2 => each!(|value: Vec4| value.xy()),
            Self::Float32x3 => each!(|value: Vec4| value.xyz()),
            Self::Float32x4 => each!(|value: Vec4| value),
            Self::Float16x2 => each!(|value: Vec4| [value.x, value.y].map(half)),
            Self::Float16x4 => each!(|value: Vec4| value.to_array().map(half)),
            Self::Unorm8x4 => each!(|value| bytes(unorm(value, 255.0))),
            Self::Snorm8x4 => each!(|value| snorm(value, 127.0).to_array().map(|number| number as i8)),
            Self::Uint8x4 => each!(bytes),
            Self::Unorm16x4 => each!(|value| shorts(unorm(value, 65535.0))),
            Self::Snorm16x4 => each!(|value| snorm(value, 32767.0).to_array().map(|number| number as i16)),
            Self::Uint16x4 => each!(shorts),
            Self::D3dColor => each!(|value: Vec4| u32::from_le_bytes(bytes(unorm(value.zyxw(), 255.0)))),
        }
    }
}
