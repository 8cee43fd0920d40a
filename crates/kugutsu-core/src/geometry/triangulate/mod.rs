//! Cuts a polygon of n corners into exactly n - 2 triangles.

mod blockers;
mod ears;

use super::polygon_area_vector;
use ears::Clipper;
use glam::{DVec2, Vec3, Vec3A};

/// Edges that meet at less than this angle, in radians, lie on one line as far as `f32` positions can tell.
const STRAIGHT: f64 = 1e-6;

/// Triangulates polygons, reusing its buffers from one to the next.
#[derive(Debug, Default)]
pub struct Triangulator {
    flat: Vec<DVec2>,
    clipper: Clipper,
}

impl Triangulator {
    /// Calls `emit` with n - 2 triangles that keep the polygon's winding, as indices into `corners`.
    ///
    /// The polygon may be concave, bent or self-crossing. A quad splits on its shorter diagonal where both lie inside.
    #[inline]
    pub fn polygon(&mut self, positions: &[Vec3], corners: &[u32], mut emit: impl FnMut([u32; 3])) {
        match *corners {
            [] | [_] | [_, _] => {}
            [_, _, _] => emit([0, 1, 2]),
            [a, b, c, d] => {
                let at = |vertex: u32| Vec3A::from(positions[vertex as usize]);
                let first = splits_on_first_diagonal(at(a), at(b), at(c), at(d));
                emit([0, 1, 3 - u32::from(first)]);
                emit([u32::from(!first), 2, 3]);
            }
            _ => self.many_sided(positions, corners, &mut emit),
        }
    }

    fn many_sided(&mut self, positions: &[Vec3], corners: &[u32], emit: &mut dyn FnMut([u32; 3])) {
        let normal = polygon_area_vector(positions, corners).as_dvec3().normalize_or(glam::DVec3::Z);
        let (right, up) = normal.any_orthonormal_pair();
        let origin = positions[corners[0] as usize].as_dvec3();
        self.flat.clear();
        self.flat.extend(corners.iter().map(|&vertex| {
            let point = positions[vertex as usize].as_dvec3() - origin;
            DVec2::new(point.dot(right), point.dot(up))
        }));
        if fan_covers(&self.flat) {
            (2..corners.len() as u32).for_each(|corner| emit([0, corner - 1, corner]));
        } else {
            self.clipper.run(&self.flat, emit);
        }
    }
}

#[inline]
fn splits_on_first_diagonal(a: Vec3A, b: Vec3A, c: Vec3A, d: Vec3A) -> bool {
    let (first, second) = (c - a, d - b);
    // A diagonal lies inside when the triangles on its two sides face the same way.
    let first_inside = (b - a).cross(first).dot(first.cross(d - a)) > 0.0;
    let second_inside = (c - b).cross(second).dot(second.cross(a - b)) > 0.0;
    if first_inside == second_inside { first.length_squared() <= second.length_squared() } else { first_inside }
}

/// Whether the triangles around the first point, which is the origin, sweep less than a half turn, all one way.
fn fan_covers(points: &[DVec2]) -> bool {
    points[1..].windows(2).all(|pair| turns_left(pair[0], pair[1]) && turns_left(points[1], pair[1]))
}

#[inline]
fn turns_left(from: DVec2, to: DVec2) -> bool {
    from.perp_dot(to) > STRAIGHT * from.dot(to).abs()
}
