//! Items that are joined into groups, pair by pair.

/// A partition of the numbers below a count, each alone at first.
#[derive(Clone, Debug)]
pub struct DisjointSets {
    parents: Vec<u32>,
}

impl DisjointSets {
    /// `count` sets of one item.
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// Merges the sets of `a` and `b`.
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.least(a), self.least(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    fn least(&mut self, mut item: u32) -> u32 {
        while self.parents[item as usize] != item {
            let above = self.parents[self.parents[item as usize] as usize];
            self.parents[item as usize] = above;
            item = above;
        }
        item
    }

    /// The number of sets, and the set of each item. Sets count from 0 in the order of their first items.
    pub fn into_labels(self) -> (usize, Vec<u32>) {
        let (mut count, mut labels) = (0, self.parents);
        for item in 0..labels.len() {
            // A parent is never later than its child, so it has its label by now.
            let parent = labels[item] as usize;
            labels[item] = if parent == item { count } else { labels[parent] };
            count += u32::from(parent == item);
        }
        (count as usize, labels)
    }
}
