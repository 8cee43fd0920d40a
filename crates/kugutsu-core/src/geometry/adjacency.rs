//! Lists of items grouped by a small integer key.

/// For each key, the items that have it: the corners at each vertex, say.
#[derive(Clone, Debug, Default)]
pub struct Adjacency {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Adjacency {
    /// Groups the positions in `keys` by the key found there. Every key must be below `key_count`.
    pub fn new(key_count: usize, keys: &[u32]) -> Self {
        let mut starts = vec![0_u32; key_count + 1];
        keys.iter().for_each(|&key| starts[key as usize] += 1);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = vec![0; keys.len()];
        for (item, &key) in keys.iter().enumerate().rev() {
            starts[key as usize] -= 1;
            items[starts[key as usize] as usize] = item as u32;
        }
        Self { starts, items }
    }

    /// The items with `key`, ascending.
    #[inline]
    pub fn of(&self, key: u32) -> &[u32] {
        &self.items[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
