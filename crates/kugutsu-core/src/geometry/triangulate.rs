//! Cuts a polygon of n corners into exactly n - 2 triangles.

use super::polygon_area_vector;
use glam::{Vec3, Vec3A};

/// Triangulates polygons, reusing its buffers from one to the next.
#[derive(Default)]
pub struct Triangulator {
    earcut: Option<earcut::Earcut<f64>>,
    flat: Vec<[f64; 2]>,
    ears: Vec<u32>,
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
            [point.dot(right), point.dot(up)]
        }));
        if fan_covers(&self.flat) {
            return (2..corners.len() as u32).for_each(|corner| emit([0, corner - 1, corner]));
        }

        self.ears.clear();
        self.earcut.get_or_insert_with(earcut::Earcut::new).earcut(self.flat.iter().copied(), &[], &mut self.ears);
        let ears = self.ears.as_chunks_mut::<3>().0;
        // Corners in ascending order wind as the polygon does.
        ears.iter_mut().for_each(|ear| ear.sort_unstable());
        if ears.len() == corners.len() - 2 {
            ears.iter().for_each(|&ear| emit(ear));
        } else {
            complete(ears, corners.len() as u32, emit);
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
fn fan_covers(points: &[[f64; 2]]) -> bool {
    let turns_left = |[ax, ay]: [f64; 2], [bx, by]: [f64; 2]| ax * by - ay * bx > 1e-6 * (ax * bx + ay * by).abs();
    points[1..].windows(2).all(|pair| turns_left(pair[0], pair[1]) && turns_left(points[1], pair[1]))
}

/// Emits `ears`, and fans over what they leave open: earcut drops corners that are collinear, doubled or crossing.
fn complete(ears: &mut [[u32; 3]], corners: u32, emit: &mut dyn FnMut([u32; 3])) {
    ears.sort_unstable_by_key(|ear| (ear[0], ear[2]));
    let widest_ear = |from: u32, limit: u32| {
        let after = ears.partition_point(|ear| (ear[0], ear[2]) <= (from, limit));
        ears[..after].last().filter(|ear| ear[0] == from && ear[0] < ear[1] && ear[1] < ear[2])
    };
    // Each entry is a chord, with the corners between its ends still to cover.
    let mut open = vec![(0, corners - 1)];
    while let Some((first, last)) = open.pop() {
        if last - first < 2 {
            continue;
        }
        if let Some(&ear) = widest_ear(first, last).filter(|ear| ear[2] == last) {
            emit(ear);
            open.extend([(first, ear[1]), (ear[1], last)]);
            continue;
        }
        let mut corner = first;
        while corner < last {
            let next = widest_ear(corner, last).map_or(corner + 1, |ear| ear[2]);
            if corner != first {
                emit([first, corner, next]);
            }
            open.push((corner, next));
            corner = next;
        }
    }
}
