//! The studio lights, and the formula that every back end shades with.

use crate::View;
use glam::{Mat3, Mat3A, Vec3, Vec3A};

/// A smoother surface would have highlights smaller than a pixel.
const MIN_ROUGHNESS: f32 = 0.35;

/// Three lamps, a sky and a floor, in world space. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lights {
    /// The unit vector towards each lamp.
    pub directions: [Vec3A; 3],
    /// For each lamp, the unit vector halfway between it and the camera's backward axis.
    pub halfways: [Vec3A; 3],
    /// The colour of each lamp.
    pub colors: [Vec3A; 3],
    /// The unit vector towards the sky.
    pub up: Vec3A,
    /// The ambient light on a surface that faces `up`.
    pub sky: Vec3A,
    /// The ambient light on a surface that faces the other way.
    pub ground: Vec3A,
}

/// A point on a surface, with its maps multiplied in.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// Linear base colour.
    pub base: Vec3A,
    /// The world-space unit normal of the side that is seen.
    pub normal: Vec3A,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The share of the ambient light that reaches it.
    pub occlusion: f32,
}

impl Lights {
    /// A warm key, a cool fill and a rim light that turn with the camera, so that any side of any model is readable.
    pub fn studio(view: &View) -> Self {
        let to_world = Mat3::from_mat4(view.from_world).transpose();
        let turn = |direction: Vec3| Vec3A::from((to_world * direction).normalize());
        let directions = [Vec3::new(-0.5, 0.6, 0.65), Vec3::new(0.75, -0.05, 0.6), Vec3::new(0.6, 0.5, -0.6)].map(turn);
        Self {
            directions,
            halfways: directions.map(|direction| (direction + turn(Vec3::Z)).normalize()),
            colors: [Vec3A::new(0.70, 0.68, 0.64), Vec3A::new(0.17, 0.19, 0.22), Vec3A::new(0.36, 0.38, 0.42)],
            up: turn(Vec3::Y),
            sky: Vec3A::new(0.27, 0.28, 0.30),
            ground: Vec3A::new(0.17, 0.16, 0.15),
        }
    }

    /// The light that `point` reflects. Add what it emits, and clamp to 1.
    ///
    /// This is Lambert's law and a GGX highlight. Metal keeps part of its diffuse light, which stands in for the
    /// room that it would mirror.
    #[inline]
    pub fn shade(&self, point: &Point) -> Vec3A {
        let width = point.roughness.max(MIN_ROUGHNESS).powi(4);
        // Each of these has one number for each lamp.
        let for_lamps = |[a, b, c]: [Vec3A; 3]| Mat3A::from_cols(a, b, c).transpose() * point.normal;
        let (facing, aligned) = (for_lamps(self.directions).max(Vec3A::ZERO), for_lamps(self.halfways));
        let falloff = aligned * aligned * (width - 1.0) + 1.0;
        let colors = Mat3A::from_cols(self.colors[0], self.colors[1], self.colors[2]);
        let (diffuse, highlight) = (colors * facing, colors * (facing * (0.25 * width) / (falloff * falloff)));
        let ambient = self.ground.lerp(self.sky, point.normal.dot(self.up) * 0.5 + 0.5) * point.occlusion;
        let mirror = Vec3A::splat(0.04).lerp(point.base * 0.5, point.metallic);
        point.base * (ambient + diffuse * (1.0 - 0.45 * point.metallic)) + mirror * highlight
    }
}
