//! The corners that can keep an ear from being clipped, in a k-d tree whose boxes shrink as they go.

use super::STRAIGHT;
use glam::DVec2;

/// The most corners in a leaf.
const LEAF: usize = 32;

#[derive(Clone, Copy, Debug)]
struct Entry {
    point: DVec2,
    corner: u32,
    blocks: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Extent {
    min: DVec2,
    max: DVec2,
}

impl Extent {
    const EMPTY: Self = Self { min: DVec2::MAX, max: DVec2::MIN };

    fn of(points: impl IntoIterator<Item = DVec2>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }
}

struct Ear {
    triangle: [DVec2; 3],
    around: Extent,
}

impl Ear {
    #[inline(always)]
    fn reaches(&self, Extent { min, max }: Extent) -> bool {
        let Self { triangle: [a, b, c], around } = *self;
        let is_inside = |from: DVec2, to: DVec2| {
            let along = to - from;
            let innermost = DVec2::select(along.perp().cmpgt(DVec2::ZERO), max, min) - from;
            along.perp_dot(innermost) >= -STRAIGHT * along.dot(innermost).abs()
        };
        (min.cmple(around.max) & max.cmpge(around.min)).all()
            && is_inside(c, a) & is_inside(a, b) & is_inside(b, c)
            && !(min == max && self.triangle.contains(&min))
    }
}

#[derive(Debug, Default)]
pub(super) struct Blockers {
    /// All corners, leaf after leaf.
    entries: Vec<Entry>,
    /// For each corner, its place in `entries`.
    places: Vec<u32>,
    /// The box around the blockers of each node. Node 1 is the root, and the children of node n are 2n and 2n + 1.
    extents: Vec<Extent>,
}

impl Blockers {
    pub fn reset(&mut self, points: &[DVec2], blocking: impl Iterator<Item = bool>) {
        self.entries.clear();
        let entries = points.iter().zip(blocking).zip(0..);
        self.entries.extend(entries.map(|((&point, blocks), corner)| Entry { point, corner, blocks }));
        let leaves = points.len().div_ceil(LEAF).next_power_of_two();
        partition(&mut self.entries, leaves * LEAF);
        self.places.resize(points.len(), 0);
        self.entries.iter().zip(0..).for_each(|(entry, place)| self.places[entry.corner as usize] = place);
        self.extents.resize(2 * leaves, Extent::EMPTY);
        (1..2 * leaves).rev().for_each(|node| self.extents[node] = self.measure(node));
    }

    pub fn set(&mut self, corner: u32, blocks: bool) {
        let place = self.places[corner as usize] as usize;
        if std::mem::replace(&mut self.entries[place].blocks, blocks) == blocks || self.entries.len() <= LEAF {
            return;
        }
        let mut node = self.extents.len() / 2 + place / LEAF;
        while let Some(extent) = (node > 0).then(|| self.measure(node)).filter(|it| *it != self.extents[node]) {
            self.extents[node] = extent;
            node /= 2;
        }
    }

    /// Whether a blocker lies in or on `triangle`, other than at its corners, where a hole's bridge doubles them.
    pub fn any_in(&self, triangle: [DVec2; 3]) -> bool {
        self.search(1, &Ear { triangle, around: Extent::of(triangle) })
    }

    fn search(&self, node: usize, ear: &Ear) -> bool {
        match self.leaf(node) {
            Some(mut points) => points.any(|point| ear.reaches(Extent { min: point, max: point })),
            None => {
                [2 * node, 2 * node + 1].into_iter().any(|it| ear.reaches(self.extents[it]) && self.search(it, ear))
            }
        }
    }

    /// The blockers of `node`, if it is a leaf.
    fn leaf(&self, node: usize) -> Option<impl Iterator<Item = DVec2>> {
        let entries = self.entries.chunks(LEAF).nth(node.checked_sub(self.extents.len() / 2)?).unwrap_or_default();
        Some(entries.iter().filter(|entry| entry.blocks).map(|entry| entry.point))
    }

    fn measure(&self, node: usize) -> Extent {
        self.leaf(node).map_or_else(|| self.extents[2 * node].union(self.extents[2 * node + 1]), Extent::of)
    }
}

/// Orders `entries` for a subtree with room for `capacity`, which fills from the left.
fn partition(entries: &mut [Entry], capacity: usize) {
    if entries.len() <= LEAF {
        return;
    }
    let half = capacity / 2;
    if entries.len() > half {
        let Extent { min, max } = Extent::of(entries.iter().map(|entry| entry.point));
        let axis = (max - min).max_position();
        entries.select_nth_unstable_by(half, |a, b| a.point[axis].total_cmp(&b.point[axis]));
    }
    entries.chunks_mut(half).for_each(|side| partition(side, half));
}
