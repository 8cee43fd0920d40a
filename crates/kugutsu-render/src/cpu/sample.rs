//! Reads maps, with trilinear filtering.

use super::posed::Posed;
use crate::color::Srgb;
use crate::{LOD_BIAS, half_size};
use glam::{Affine2, Mat3A, Vec2, Vec3A, Vec3Swizzles, Vec4};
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
    last_level: f32,
    srgb: Option<&'static Srgb>,
    /// `None` for the first UV set, which is in the vertices.
    uvs: Option<&'a [Vec2]>,
    transform: Affine2,
    wrap: [Wrap; 2],
    filter: Filter,
}

/// The shares of a triangle's vertices at a pixel, and how they change by the pixel across and down.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub shares: Vec3A,
    pub across: Vec3A,
    pub down: Vec3A,
}

impl<'a> Sampler<'a> {
    /// `None` if the image is damaged.
    pub fn new(map: &SurfaceMap, mipmaps: &'a Mipmaps, posed: &Posed<'a>, offset: Vec2) -> Option<Self> {
        let full_size = mipmaps.full_size()?;
        let uv_set = if map.uv_set.is_empty() { 0 } else { posed.mesh.uv_set(&map.uv_set) };
        Some(Self {
            mipmaps,
            full_size,
            last_level: full_size.width.max(full_size.height).ilog2() as f32,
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

    /// The map's linear value on the triangle of `vertices`.
    #[inline]
    pub fn sample(&self, posed: &Posed<'_>, vertices: [u32; 3], at: &Footprint) -> Vec4 {
        let [a, b, c] = vertices.map(|vertex| self.uv(posed, vertex));
        let sides = Mat3A::from_cols(Vec3A::ZERO, (b - a).extend(0.0).into(), (c - a).extend(0.0).into());
        let size = Vec2::new(self.full_size.width as f32, self.full_size.height as f32);
        let texels = |step: Vec3A| (self.transform.matrix2 * (sides * step).xy() * size).length_squared();
        let stretch = texels(at.across).max(texels(at.down)) * (2.0 * LOD_BIAS).exp2();
        let uv = self.wrapped(self.transform.transform_point2(a + (sides * at.shares).xy()));
        if stretch > 1.0 {
            let level = (0.5 * stretch.log2()).min(self.last_level);
            let (finer, rest) = (level as u32, level - (level as u32) as f32);
            let value = self.bilinear(self.level(finer), uv);
            if rest > 0.0 { value.lerp(self.bilinear(self.level(finer + 1), uv), rest) } else { value }
        } else if self.filter == Filter::Nearest {
            self.texel(self.full_size, (uv.x * size.x) as u32, (uv.y * size.y) as u32)
        } else {
            self.bilinear(self.full_size, uv)
        }
    }

    fn level(&self, level: u32) -> &Bitmap {
        let Some(above) = level.checked_sub(1) else { return self.full_size };
        self.mipmaps.smaller[above as usize].get_or_init(|| half_size(self.level(above), self.mipmaps.is_srgb))
    }

    /// Takes `uv` into the range from 0 to 1.
    #[inline]
    fn wrapped(&self, uv: Vec2) -> Vec2 {
        let fractions = Vec4::new(uv.x, uv.y, uv.x * 0.5, uv.y * 0.5).fract_gl();
        let along = |axis: usize| match self.wrap[axis] {
            Wrap::Repeat => fractions[axis],
            Wrap::Mirror => 1.0 - (1.0 - 2.0 * fractions[axis + 2]).abs(),
            Wrap::Clamp => uv[axis],
        };
        // This order also turns NaN into 0.
        Vec2::new(along(0).max(0.0), along(1).max(0.0)).min(Vec2::ONE)
    }

    #[inline]
    fn bilinear(&self, bitmap: &Bitmap, uv: Vec2) -> Vec4 {
        let pair = |axis: usize, size: u32| {
            let position = uv[axis] * size as f32 + 0.5;
            let after = (position as u32).min(size);
            let repeats = self.wrap[axis] == Wrap::Repeat;
            let first = if after > 0 {
                after - 1
            } else if repeats {
                size - 1
            } else {
                0
            };
            let second = if after < size {
                after
            } else if repeats {
                0
            } else {
                size - 1
            };
            (first, second, position - after as f32)
        };
        let ((left, right, across), (top, bottom, down)) = (pair(0, bitmap.width), pair(1, bitmap.height));
        let row = |y| self.texel(bitmap, left, y).lerp(self.texel(bitmap, right, y), across);
        row(top).lerp(row(bottom), down)
    }

    #[inline]
    fn texel(&self, bitmap: &Bitmap, x: u32, y: u32) -> Vec4 {
        let bytes = bitmap.at(x.min(bitmap.width - 1), y.min(bitmap.height - 1));
        match self.srgb {
            Some(srgb) => srgb.decode(bytes),
            None => Vec4::from(bytes.map(f32::from)) * (1.0 / 255.0),
        }
    }
}
