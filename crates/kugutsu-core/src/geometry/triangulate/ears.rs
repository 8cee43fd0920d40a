//! Ear clipping that always finishes, in about n log n steps.
//!
//! A clipped corner's neighbours go to the back of the queue. So each round takes every other corner, and triangles
//! stay small for as long as there are many corners that could lie in them.

use super::blockers::Blockers;
use super::turns_left;
use glam::DVec2;
use std::collections::VecDeque;

/// Why a corner waits to be clipped. One is taken only when none of an earlier kind is left.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    /// A doubled corner, or the tip of a spike.
    NoArea,
    Convex,
    /// Another corner lay in its triangle, and may have gone since.
    WasBlocked,
    /// Only a polygon that crosses itself gets this far.
    Blocked,
    NotConvex,
}

#[derive(Clone, Copy, Debug)]
struct Corner {
    before: u32,
    after: u32,
    /// Changes with its neighbours, which voids its earlier places in the queues.
    ticket: u32,
}

#[derive(Debug, Default)]
pub(super) struct Clipper {
    ring: Vec<Corner>,
    /// For each [`Claim`], corners with their tickets.
    queues: [VecDeque<(u32, u32)>; Claim::ALL.len()],
    blockers: Blockers,
}

impl Claim {
    const ALL: [Self; 5] = [Self::NoArea, Self::Convex, Self::WasBlocked, Self::Blocked, Self::NotConvex];

    fn of([before, own, after]: [DVec2; 3]) -> Self {
        let (arriving, leaving) = (own - before, after - own);
        if turns_left(arriving, leaving) {
            Self::Convex
        } else if turns_left(leaving, arriving) || arriving.dot(leaving) > 0.0 {
            Self::NotConvex
        } else {
            Self::NoArea
        }
    }
}

impl Clipper {
    /// Cuts up `points`, which run counter-clockwise.
    pub fn run(&mut self, points: &[DVec2], emit: &mut dyn FnMut([u32; 3])) {
        let (count, at) = (points.len() as u32, |corner: u32| points[corner as usize]);
        let linked = |own| Corner { before: (own + count - 1) % count, after: (own + 1) % count, ticket: 0 };
        self.ring.clear();
        self.ring.extend((0..count).map(linked));
        self.queues.iter_mut().for_each(VecDeque::clear);
        let blocking = (0..count).map(|corner| {
            let Corner { before, after, .. } = self.ring[corner as usize];
            let claim = Claim::of([before, corner, after].map(at));
            self.queues[claim as usize].push_back((corner, 0));
            claim != Claim::Convex
        });
        self.blockers.reset(points, blocking);

        let mut left = count;
        while let Some((claim, corner)) = self.next().filter(|_| left > 2) {
            let Corner { before, after, .. } = self.ring[corner as usize];
            let triangle = [before, corner, after];
            if left > 3 && matches!(claim, Claim::Convex | Claim::WasBlocked) && self.blockers.any_in(triangle.map(at))
            {
                self.enqueue(corner, if claim == Claim::Convex { Claim::WasBlocked } else { Claim::Blocked });
                continue;
            }
            emit(triangle);
            left -= 1;
            (self.ring[before as usize].after, self.ring[after as usize].before) = (after, before);
            self.blockers.set(corner, false);
            for own in [before, after] {
                let claim = Claim::of([self.ring[own as usize].before, own, self.ring[own as usize].after].map(at));
                self.blockers.set(own, claim != Claim::Convex);
                self.enqueue(own, claim);
            }
        }
    }

    fn enqueue(&mut self, corner: u32, claim: Claim) {
        let ticket = &mut self.ring[corner as usize].ticket;
        *ticket += 1;
        self.queues[claim as usize].push_back((corner, *ticket));
    }

    fn next(&mut self) -> Option<(Claim, u32)> {
        Claim::ALL.into_iter().zip(&mut self.queues).find_map(|(claim, queue)| {
            let mut waiting = std::iter::from_fn(|| queue.pop_front());
            waiting.find(|&(corner, ticket)| self.ring[corner as usize].ticket == ticket).map(|it| (claim, it.0))
        })
    }
}
