//! Skin weights for points that are averages of other points.

use crate::scene::{Influence, Weights};

/// A mixed point keeps this many joints. Without a bound, one polygon could hand thousands to each of its corners.
const MOST_INFLUENCES: usize = 64;

/// Builds [`Weights`] point by point.
#[derive(Clone, Debug, Default)]
pub struct WeightMixer {
    /// The points so far.
    pub weights: Weights,
    /// Where each joint's influence was last put.
    places: Vec<usize>,
}

impl WeightMixer {
    /// Adds a point that mixes points of `source`, each by its share. If no share is positive, it follows joint 0.
    #[inline]
    pub fn push(&mut self, source: &Weights, shares: impl Iterator<Item = (usize, f32)>) {
        let (all, places) = (&mut self.weights.influences, &mut self.places);
        let start = all.len();
        for (point, share) in shares {
            for it in source.of(point).iter().filter(|it| it.weight * share > 0.0) {
                let joint = it.joint as usize;
                places.resize(places.len().max(joint + 1), 0);
                if places[joint] < start || all.get(places[joint]).is_none_or(|known| known.joint != it.joint) {
                    places[joint] = all.len();
                    all.push(Influence { joint: it.joint, weight: 0.0 });
                }
                all[places[joint]].weight += it.weight * share;
            }
        }
        all.extend((all.len() == start).then_some(Influence { joint: 0, weight: 1.0 }));
        Influence::sort_strongest_first(&mut all[start..]);
        all.truncate(start + MOST_INFLUENCES);
        let sum: f32 = all[start..].iter().map(|it| it.weight).sum();
        all[start..].iter_mut().for_each(|it| it.weight /= sum);
        self.weights.ends.push(all.len() as u32);
    }
}
