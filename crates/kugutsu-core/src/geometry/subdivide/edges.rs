//! The edges of a cage, and the faces on their two sides.

use super::cage::{Cage, FOREVER};
use crate::geometry::Adjacency;

pub(super) struct Edge {
    pub vertices: [u32; 2],
    /// The corners that it starts at in its two faces. Both mean something only if `kind` is `Inner`.
    pub corners: [u32; 2],
    pub kind: Kind,
    /// [`FOREVER`] unless `kind` is `Inner`.
    pub sharpness: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// Between two faces that wind the same way.
    Inner,
    /// Of one face only.
    Open,
    /// Anything else.
    NonManifold,
}

pub(super) struct Edges {
    pub all: Vec<Edge>,
    /// For each corner of a polygon, the edge that starts there.
    pub of_corner: Vec<u32>,
    /// For each corner of a polygon, the one after it.
    pub next: Vec<u32>,
}

impl Edges {
    pub fn new(cage: &Cage) -> Self {
        let count = cage.corners.len();
        // The corners of lines go under a key past the last vertex, which is never visited.
        let (mut lower_ends, mut next) = (vec![cage.points as u32; count], vec![0; count]);
        for (corner, after) in cage.sides() {
            (lower_ends[corner], next[corner]) = (cage.corners[corner].min(cage.corners[after]), after as u32);
        }
        let by_lower_end = Adjacency::new(cage.points + 1, &lower_ends);
        let start = |corner: u32| cage.corners[corner as usize];
        let upper_end = |corner: u32| start(corner).max(start(next[corner as usize]));

        let (mut all, mut of_corner, mut sides) = (Vec::with_capacity(count / 2), lower_ends, Vec::new());
        for lower in 0..cage.points as u32 {
            sides.clear();
            sides.extend(by_lower_end.of(lower).iter().map(|&corner| (upper_end(corner), corner)));
            sides.sort_unstable();
            for same in sides.chunk_by(|a, b| a.0 == b.0) {
                let (upper, first) = same[0];
                let (kind, second) = match *same {
                    [_] => (Kind::Open, first),
                    [_, (_, second)] if start(first) != start(second) => (Kind::Inner, second),
                    _ => (Kind::NonManifold, first),
                };
                let stored = || cage.edge_sharpness.get(first as usize).copied().unwrap_or(0.0);
                let sharpness = if kind == Kind::Inner { stored() } else { FOREVER };
                same.iter().for_each(|&(_, corner)| of_corner[corner as usize] = all.len() as u32);
                all.push(Edge { vertices: [lower, upper], corners: [first, second], kind, sharpness });
            }
        }
        Self { all, of_corner, next }
    }
}
