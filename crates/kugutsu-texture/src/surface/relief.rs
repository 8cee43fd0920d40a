//! Height maps and normal maps.

use super::compose::Scalar;
use crate::Bitmap;
use glam::Vec3;
use kugutsu_core::scene::Wrap;

/// The rise from black to white, as a share of the image's longer side. Files do not say.
const DEPTH: f32 = 1.0 / 128.0;

/// Whether most pixels are unit vectors that point out of the surface, which no grey is.
pub(super) fn is_normal_map(bitmap: &Bitmap) -> bool {
    let sample = bitmap.pixels.iter().step_by((bitmap.pixels.len() / 4096) | 1);
    let is_normal = |&&[r, g, b, _]: &&[u8; 4]| {
        let vector = Vec3::new(r.into(), g.into(), b.into()) / 127.5 - 1.0;
        b > r.min(g).saturating_add(32) && vector.z > 0.0 && (0.7..1.3).contains(&vector.length())
    };
    // Bakers leave the space between UV islands black.
    let painted = sample.filter(|pixel| pixel[..3] != [0; 3]);
    2 * painted.clone().filter(is_normal).count() > painted.count()
}

pub(super) fn normals(height: &Scalar) -> Option<Bitmap> {
    let bitmap = height.map.picture.pixels()?;
    let heights: Vec<u8> = bitmap.pixels.iter().map(|&pixel| height.of(pixel)).collect();
    let at = |x: u32, y: u32| f32::from(heights[y as usize * bitmap.width as usize + x as usize]);
    let neighbours = |at: u32, size: u32, wrap: Wrap| match wrap {
        Wrap::Repeat => [(at + size - 1) % size, (at + 1) % size],
        Wrap::Mirror | Wrap::Clamp => [at.saturating_sub(1), (at + 1).min(size - 1)],
    };
    // A small image is given the slopes that it would have at a usual size.
    let slope = DEPTH * bitmap.width.max(bitmap.height).max(256) as f32 / 255.0 / 2.0;
    Some(Bitmap::from_fn(bitmap.width, bitmap.height, |x, y| {
        let [left, right] = neighbours(x, bitmap.width, height.map.wrap[0]);
        let [above, below] = neighbours(y, bitmap.height, height.map.wrap[1]);
        let normal = Vec3::new((at(left, y) - at(right, y)) * slope, (at(x, below) - at(x, above)) * slope, 1.0);
        (normal.normalize() * 127.5 + 128.0).extend(255.0).to_array().map(|value| value as u8)
    }))
}
