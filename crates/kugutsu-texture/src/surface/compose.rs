//! Makes one picture of several, which may differ in size and in their place on the surface.

use super::{SurfaceMap, blend};
use crate::Bitmap;
use glam::{Affine2, Vec2, Vec4};
use kugutsu_core::scene::{BlendMode, Channel, Filter, Wrap};
use std::borrow::Cow;

/// A layer that repeats many times makes the result larger, up to this many pixels a side.
const LARGEST_GROWN_SIDE: f32 = 4096.0;

#[derive(Debug)]
pub(super) struct Layer {
    pub map: SurfaceMap,
    pub blend: BlendMode,
    pub alpha: f32,
}

/// One number for each pixel of a map.
#[derive(Clone, Debug)]
pub(super) struct Scalar {
    pub map: SurfaceMap,
    pub channel: Channel,
    pub inverted: bool,
}

impl Scalar {
    #[inline]
    pub fn of(&self, [red, green, blue, alpha]: [u8; 4]) -> u8 {
        let value = match self.channel {
            Channel::Red => red,
            Channel::Green => green,
            Channel::Blue => blue,
            Channel::Alpha => alpha,
            Channel::Brightness | Channel::AlphaOrBrightness => {
                ((54 * u16::from(red) + 183 * u16::from(green) + 19 * u16::from(blue)) >> 8) as u8
            }
        };
        if self.inverted { !value } else { value }
    }
}

/// From the UVs of the picture of `frame` to those of the picture of `map`.
pub(super) fn relative(frame: &SurfaceMap, map: &SurfaceMap) -> Affine2 {
    let from = frame.transform.matrix();
    if frame.transform == map.transform || !from.matrix2.determinant().is_normal() {
        return Affine2::IDENTITY;
    }
    map.transform.matrix() * from.inverse()
}

pub(super) fn layers(frame: &SurfaceMap, layers: &[Layer]) -> Option<Bitmap> {
    let size = size_for(frame, layers.iter().map(|layer| &layer.map))?;
    let mut result = fitted(frame, size, &layers[0].map)?.into_owned();
    for layer in &layers[1..] {
        for (below, &top) in result.pixels.iter_mut().zip(&fitted(frame, size, &layer.map)?.pixels) {
            *below = to_bytes(blend::paint(to_shares(*below), to_shares(top), layer.blend, layer.alpha));
        }
    }
    Some(result)
}

pub(super) fn channels(frame: &SurfaceMap, color: Option<&SurfaceMap>, from: &[Option<Scalar>; 4]) -> Option<Bitmap> {
    let size = size_for(frame, color.into_iter().chain(from.iter().flatten().map(|it| &it.map)))?;
    let mut result = match color {
        Some(color) => fitted(frame, size, color)?.into_owned(),
        None => Bitmap::from_fn(size.x as u32, size.y as u32, |_, _| [u8::MAX; 4]),
    };
    for (channel, scalar) in from.iter().enumerate() {
        let Some(scalar) = scalar else { continue };
        let source = fitted(frame, size, &scalar.map)?;
        result.pixels.iter_mut().zip(&source.pixels).for_each(|(out, &pixel)| out[channel] = scalar.of(pixel));
    }
    Some(result)
}

/// A size that keeps the detail of each of `maps`, with no more pixels than the largest of them or a grown square.
fn size_for<'a>(frame: &SurfaceMap, maps: impl Iterator<Item = &'a SurfaceMap>) -> Option<Vec2> {
    let (mut wanted, mut allowed) = (Vec2::ONE, LARGEST_GROWN_SIDE.powi(2));
    for map in maps {
        let own = map.picture.pixels().map(extent)?;
        let steps = relative(frame, map).matrix2;
        let needed = Vec2::new((steps.x_axis * own).length(), (steps.y_axis * own).length());
        wanted = wanted.max(needed.min(own.max(Vec2::splat(LARGEST_GROWN_SIDE))));
        allowed = allowed.max(own.element_product());
    }
    let shrink = (allowed / wanted.element_product()).sqrt().min(1.0);
    Some((wanted * shrink).round().max(Vec2::ONE))
}

/// The picture of `map` as it looks within `frame`.
fn fitted<'a>(frame: &SurfaceMap, size: Vec2, map: &'a SurfaceMap) -> Option<Cow<'a, Bitmap>> {
    let (bitmap, to_map) = (map.picture.pixels()?, relative(frame, map));
    let own = extent(bitmap);
    if own == size && to_map == Affine2::IDENTITY {
        return Some(Cow::Borrowed(bitmap));
    }
    let to_texels = Affine2::from_scale(own) * to_map * Affine2::from_scale(size.recip());
    let texel =
        |at: Vec2| bitmap.at(wrapped(at.x, bitmap.width, map.wrap[0]), wrapped(at.y, bitmap.height, map.wrap[1]));
    Some(Cow::Owned(Bitmap::from_fn(size.x as u32, size.y as u32, |x, y| {
        let at = to_texels.transform_point2(Vec2::new(x as f32, y as f32) + 0.5);
        if map.filter == Filter::Nearest {
            return texel(at.floor());
        }
        let (corner, share) = ((at - 0.5).floor(), (at - 0.5).fract_gl());
        let row = |start: Vec2| to_shares(texel(start)).lerp(to_shares(texel(start + Vec2::X)), share.x);
        to_bytes(row(corner).lerp(row(corner + Vec2::Y), share.y))
    })))
}

fn extent(bitmap: &Bitmap) -> Vec2 {
    Vec2::new(bitmap.width as f32, bitmap.height as f32)
}

#[inline]
fn wrapped(at: f32, size: u32, wrap: Wrap) -> u32 {
    let (at, size) = (at as i64, i64::from(size));
    let inside = match wrap {
        _ if (0..size).contains(&at) => at,
        Wrap::Repeat => at.rem_euclid(size),
        Wrap::Mirror => at.rem_euclid(2 * size).min((!at).rem_euclid(2 * size)),
        Wrap::Clamp => at.clamp(0, size - 1),
    };
    inside as u32
}

#[inline]
fn to_shares(pixel: [u8; 4]) -> Vec4 {
    Vec4::from_array(pixel.map(f32::from)) / 255.0
}

#[inline]
fn to_bytes(shares: Vec4) -> [u8; 4] {
    (shares * 255.0 + 0.5).to_array().map(|value| value as u8)
}
