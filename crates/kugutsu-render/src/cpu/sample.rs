//! Reads maps, with trilinear filtering.

use super::posed::Posed;
use crate::color::{Srgb, rounded};
use crate::{LOD_BIAS, half_size};
use glam::{Affine2, Vec2, Vec3A, Vec4, Vec4Swizzles};
use kugutsu_core::scene::{Filter, Wrap};
use kugutsu_texture::{Bitmap, Picture, SurfaceMap};
use std::sync::{Arc, OnceLock};

/// A picture's mipmap levels, each made when a pixel first needs it.
#[derive(Debug)]
pub struct Mipmaps {
    picture: Arc<Picture>,
    is_srgb: bool,
    smaller: [OnceLock<Bitmap>; u32::BITS as usize],
}

impl Mipmaps {
    pub fn new(picture: Arc<Picture>, is_srgb: bool) -> Self {
        Self { picture, is_srgb, smaller: Default::default() }
    }

    /// The picture itself, which the first call decodes.
    pub fn full_size(&self) -> Option<&Bitmap> {
        self.picture.pixels()
    }
}

/// A map on one mesh.
pub struct Sampler<'a> {
    mipmaps: &'a Mipmaps,
    full_size: &'a Bitmap,
    last_level: u32,
    srgb: Option<&'static Srgb>,
    /// `None` for the first UV set, which is in the vertices.
    uvs: Option<&'a [Vec2]>,
    transform: Affine2,
    wrap: [Wrap; 2],
    filter: Filter,
}

/// Where on its triangle a pixel lies.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// The share of each vertex.
    pub shares: Vec3A,
    /// How the shares of the second and third vertices change by the pixel: across, across, down and down.
    pub changes: [Vec4; 2],
}

/// Where a triangle lies on a map: its first corner, and the ways to the other two. Each is U, V, U and V.
#[derive(Clone, Copy, Default)]
pub struct Patch([Vec4; 3]);

impl<'a> Sampler<'a> {
    /// `None` if the image is damaged.
    pub fn new(map: &SurfaceMap, mipmaps: &'a Mipmaps, posed: &Posed<'a>, offset: Vec2) -> Option<Self> {
        let full_size = mipmaps.full_size()?;
        let uv_set = if map.uv_set.is_empty() { 0 } else { posed.mesh.uv_set(&map.uv_set) };
        Some(Self {
            mipmaps,
            full_size,
            last_level: full_size.width.max(full_size.height).ilog2(),
            srgb: mipmaps.is_srgb.then(Srgb::tables),
            uvs: uv_set.checked_sub(1).map(|extra| &posed.draw.extra_uvs[extra][..]),
            transform: Affine2::from_translation(offset) * map.transform.matrix(),
            wrap: map.wrap,
            filter: map.filter,
        })
    }

    /// The mesh's own UV at `vertex`.
    #[inline]
    pub fn uv(&self, posed: &Posed<'_>, vertex: u32) -> Vec2 {
        self.uvs.map_or_else(|| posed.vertices[vertex as usize].uv, |uvs| uvs[vertex as usize])
    }

    pub fn patch(&self, posed: &Posed<'_>, vertices: [u32; 3]) -> Patch {
        let [a, b, c] = vertices.map(|vertex| self.transform.transform_point2(self.uv(posed, vertex)));
        Patch([a, b - a, c - a].map(|uv| Vec4::new(uv.x, uv.y, uv.x, uv.y)))
    }

    /// The map's linear value.
    pub fn sample(&self, &Patch([first, to_second, to_third]): &Patch, at: &Footprint) -> Vec4 {
        let uv = self.wrapped(first + to_second * at.shares.y + to_third * at.shares.z);
        let texels = (to_second * at.changes[0] + to_third * at.changes[1]) * sides(self.full_size);
        let squares = texels * texels * (2.0 * LOD_BIAS).exp2();
        let stretch = (squares + squares.yxwz()).max_element();
        if stretch > 1.0 {
            // The level is half the logarithm of `stretch`, and the bits of a float are its logarithm, near enough.
            const LEVEL: u32 = 1 << 24;
            let level = (stretch.to_bits() - 1_f32.to_bits()).min(self.last_level * LEVEL);
            let (finer, rest) = (level / LEVEL, (level % LEVEL) as f32 / LEVEL as f32);
            let value = self.bilinear(self.level(finer), uv);
            if rest > 0.0 { value.lerp(self.bilinear(self.level(finer + 1), uv), rest) } else { value }
        } else if self.filter == Filter::Nearest {
            let (image, texel) = (self.full_size, uv * sides(self.full_size));
            self.decode(image.at((texel.x as u32).min(image.width - 1), (texel.y as u32).min(image.height - 1)))
        } else {
            self.bilinear(self.full_size, uv)
        }
    }

    #[inline]
    fn level(&self, level: u32) -> &Bitmap {
        let Some(above) = level.checked_sub(1) else { return self.full_size };
        self.mipmaps.smaller[above as usize].get_or_init(|| half_size(self.level(above), self.mipmaps.is_srgb))
    }

    /// Takes `uv` into the range from 0 to 1.
    #[inline]
    fn wrapped(&self, uv: Vec4) -> Vec4 {
        let by = |wrap| match wrap {
            Wrap::Repeat => uv.fract_gl(),
            Wrap::Mirror => 1.0 - (1.0 - 2.0 * (uv * 0.5).fract_gl()).abs(),
            Wrap::Clamp => uv.clamp(Vec4::ZERO, Vec4::ONE),
        };
        if self.wrap[0] == self.wrap[1] { by(self.wrap[0]) } else { by(self.wrap[0]).with_y(by(self.wrap[1]).y) }
    }

    #[inline(always)]
    fn bilinear(&self, bitmap: &Bitmap, uv: Vec4) -> Vec4 {
        let position = uv * sides(bitmap);
        let [column, row, ..] = rounded(position);
        let around = |border: u32, size: u32, wrap: Wrap| match wrap {
            _ if border > 0 && border < size => [border - 1, border],
            Wrap::Repeat => [size - 1, 0],
            _ => [border.min(size - 1); 2],
        };
        let [left, right] = around(column, bitmap.width, self.wrap[0]);
        let [top, bottom] = around(row, bitmap.height, self.wrap[1]);
        let four = [bitmap.at(left, top), bitmap.at(right, top), bitmap.at(left, bottom), bitmap.at(right, bottom)];
        if four == [four[0]; 4] {
            return self.decode(four[0]);
        }
        let (across, down) = (position.x - column as f32 + 0.5, position.y - row as f32 + 0.5);
        let upper = self.decode(four[0]).lerp(self.decode(four[1]), across);
        upper.lerp(self.decode(four[2]).lerp(self.decode(four[3]), across), down)
    }

    #[inline(always)]
    fn decode(&self, texel: [u8; 4]) -> Vec4 {
        match self.srgb {
            Some(srgb) => srgb.decode(texel),
            None => Vec4::from(texel.map(f32::from)) * (1.0 / 255.0),
        }
    }
}

/// Width, height, width and height.
#[inline]
fn sides(bitmap: &Bitmap) -> Vec4 {
    Vec4::new(bitmap.width as f32, bitmap.height as f32, 0.0, 0.0).xyxy()
}
