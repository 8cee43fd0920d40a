//! From clip space to the screen.

use super::raster::{Corner, STEPS};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

/// Geometry is clipped this many pixels outside the picture, where whole-number coordinates still have room.
const GUARD: f32 = 16_384.0;

/// The picture's place in clip space.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    /// Half the size in [`STEPS`].
    half: Vec2,
    /// The guard band's reach, where the picture's is 1.
    guard: Vec2,
}

/// A piece of a clipped triangle.
#[derive(Clone, Debug)]
pub struct Piece {
    pub corners: [Corner; 3],
    /// For each corner, its share of each vertex of the whole triangle.
    pub shares: [Vec3; 3],
}

impl Viewport {
    pub fn new([width, height]: [u32; 2]) -> Self {
        let half = Vec2::new(width as f32, height as f32) * 0.5;
        Self { half: half * STEPS as f32, guard: 1.0 + GUARD / half }
    }

    /// A vertex on the screen, with no `nearness` if it is outside the clipping planes or not finite.
    #[inline]
    pub fn corner(&self, clip: Vec4) -> Corner {
        let is_inside = (clip.xy().abs().cmple(self.guard * clip.w)).all() && clip.z >= 0.0;
        if is_inside && clip.is_finite() && clip.w > 0.0 { self.divide(clip) } else { Corner::default() }
    }

    #[inline]
    fn divide(&self, clip: Vec4) -> Corner {
        let nearness = clip.w.recip();
        let seen = clip * nearness;
        let at = (Vec2::new(seen.x, -seen.y).clamp(-self.guard, self.guard) + 1.0) * self.half;
        // The bias makes a cast, which truncates, round negative positions as it does positive ones.
        const BIAS: i32 = 1 << 24;
        let round = |value: f32| (f64::from(value) + (f64::from(BIAS) + 0.5)) as i32 - BIAS;
        Corner { x: round(at.x), y: round(at.y), depth: seen.z, nearness }
    }

    /// The near plane and the guard band. A point is inside if its dot product with each is not negative.
    fn planes(&self) -> [Vec4; 5] {
        let (x, y) = (Vec4::W * self.guard.x, Vec4::W * self.guard.y);
        [Vec4::Z, x + Vec4::X, x - Vec4::X, y + Vec4::Y, y - Vec4::Y]
    }

    /// Calls `emit` with the triangles that are left of one that reaches outside.
    pub fn clip_triangle(&self, clip: [Vec4; 3], mut emit: impl FnMut(Piece)) {
        let is_outside = |plane: &Vec4| clip.iter().all(|vertex| plane.dot(*vertex) < 0.0);
        if !clip.iter().all(|vertex| vertex.is_finite()) || self.planes().iter().any(is_outside) {
            return;
        }
        let mut polygon: Vec<(Vec4, Vec3)> = clip.into_iter().zip(Vec3::AXES).collect();
        for plane in self.planes() {
            let mut kept = Vec::with_capacity(polygon.len() + 1);
            for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
                let from_is_inside = plane.dot(from.0) >= 0.0;
                kept.extend(from_is_inside.then_some(from));
                if from_is_inside != (plane.dot(to.0) >= 0.0) {
                    // Always from the inner end, so that the triangle across this edge gets the very same point.
                    let (inner, outer) = if from_is_inside { (from, to) } else { (to, from) };
                    let along = crossing(plane, inner.0, outer.0);
                    kept.push((inner.0.lerp(outer.0, along), inner.1.lerp(outer.1, along)));
                }
            }
            polygon = kept;
        }
        for pair in polygon.windows(2).skip(1) {
            let fan = [polygon[0], pair[0], pair[1]];
            if fan.iter().all(|(clip, _)| clip.w > 0.0) {
                emit(Piece { corners: fan.map(|it| self.divide(it.0)), shares: fan.map(|it| it.1) });
            }
        }
    }

    /// What is left of a line, and how far along the whole each of its ends lies.
    pub fn clip_line(&self, [start, end]: [Vec4; 2]) -> Option<([Corner; 2], [f32; 2])> {
        let mut along = [0.0_f32, 1.0];
        for plane in self.planes() {
            match (plane.dot(start) >= 0.0, plane.dot(end) >= 0.0) {
                (true, true) => {}
                (true, false) => along[1] = along[1].min(crossing(plane, start, end)),
                (false, true) => along[0] = along[0].max(crossing(plane, start, end)),
                (false, false) => return None,
            }
        }
        let ends = along.map(|along| start.lerp(end, along));
        let is_left = along[0] < along[1] && ends.iter().all(|end| end.is_finite() && end.w > 0.0);
        is_left.then(|| (ends.map(|end| self.divide(end)), along))
    }
}

/// How far from `from` to `to` the plane lies.
fn crossing(plane: Vec4, from: Vec4, to: Vec4) -> f32 {
    plane.dot(from) / (plane.dot(from) - plane.dot(to))
}
