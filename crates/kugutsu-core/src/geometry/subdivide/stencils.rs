//! How the points of one level mix those of the level before.

use crate::geometry::{Adjacency, WeightMixer};
use crate::scene::{BlendShape, Skinning, Weights};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use std::ops::{Add, Mul, Range};

/// Fewer rows are not worth a task of their own.
const ROWS_PER_TASK: usize = 4096;

/// A value that can be averaged.
pub(super) trait Mix: Copy + Default + Send + Sync + Add<Output = Self> + Mul<f32, Output = Self> {
    /// Equal for equal values.
    fn bits(self) -> [u32; 4];

    /// Rounding can carry an average of the largest numbers to infinity.
    fn finite(self) -> Self;
}

macro_rules! mix {
    ($($value:ty: $widen:expr, $largest:expr;)*) => {$(
        impl Mix for $value {
            fn bits(self) -> [u32; 4] {
                // Adding zero turns -0 into 0.
                ($widen(self) + 0.0).to_array().map(f32::to_bits)
            }

            fn finite(self) -> Self {
                self.clamp(-$largest, $largest)
            }
        }
    )*};
}

mix! {
    f32: Vec4::splat, f32::MAX;
    Vec2: |it: Vec2| it.extend(0.0).extend(0.0), Vec2::MAX;
    Vec3: |it: Vec3| it.extend(0.0), Vec3::MAX;
    Vec4: Vec4::from, Vec4::MAX;
}

/// A sparse matrix, whose rows each sum to 1.
#[derive(Default)]
pub(super) struct Rows {
    ends: Vec<u32>,
    points: Vec<u32>,
    shares: Vec<f32>,
}

impl Rows {
    #[inline]
    pub fn add(&mut self, point: u32, share: f32) {
        if share > 0.0 {
            self.points.push(point);
            self.shares.push(share);
        }
    }

    #[inline]
    pub fn end_row(&mut self) {
        self.ends.push(self.points.len() as u32);
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    fn entries(&self, row: usize) -> Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[row] as usize
    }

    fn row(&self, row: usize) -> impl Iterator<Item = (usize, f32)> {
        let entries = self.entries(row);
        self.points[entries.clone()].iter().map(|&point| point as usize).zip(self.shares[entries].iter().copied())
    }

    fn apply<T: Mix>(&self, values: &[T]) -> Vec<T> {
        let mix = |row| self.row(row).fold(T::default(), |sum, (point, share)| sum + values[point] * share).finite();
        (0..self.len()).into_par_iter().with_min_len(ROWS_PER_TASK).map(mix).collect()
    }
}

/// Sorts `pairs` by key, and sums the values of each key.
fn add_up<T: Mix>(pairs: &mut Vec<(u32, T)>) {
    pairs.sort_by_key(|pair| pair.0);
    pairs.dedup_by(|later, kept| {
        if later.0 == kept.0 {
            kept.1 = (kept.1 + later.1).finite();
        }
        later.0 == kept.0
    });
}

/// [`Rows`] by column, so that a blend shape costs only as much as it moves.
struct Columns<'a> {
    shares: &'a [f32],
    entries: Adjacency,
    row_of_entry: Vec<u32>,
}

impl<'a> Columns<'a> {
    fn new(rows: &'a Rows, points: usize) -> Self {
        let row_of_entry = (0..rows.len()).flat_map(|row| rows.entries(row).map(move |_| row as u32)).collect();
        Self { shares: &rows.shares, entries: Adjacency::new(points, &rows.points), row_of_entry }
    }

    fn apply(&self, offsets: impl Iterator<Item = (u32, Vec3)>) -> Vec<(u32, Vec3)> {
        let mut moved = Vec::new();
        for (point, offset) in offsets {
            let entries = self.entries.of(point).iter().map(|&entry| entry as usize);
            moved.extend(entries.map(|entry| (self.row_of_entry[entry], offset * self.shares[entry])));
        }
        add_up(&mut moved);
        moved
    }
}

/// One level of subdivision, in two stages, which keeps the rows short beside a polygon of many corners.
pub(super) struct Stencils {
    /// How many points the coarser level has.
    pub points: usize,
    /// The centre of each polygon, from the old points.
    pub centres: Rows,
    /// Each new point, from the old points followed by the centres.
    pub rows: Rows,
}

impl Stencils {
    pub fn apply<T: Mix>(&self, values: &[T]) -> Vec<T> {
        self.rows.apply(&[values, &self.centres.apply(values)].concat())
    }

    pub fn weights(&self, weights: &Weights) -> Weights {
        let (mut with_centres, mut finer) = (WeightMixer::default(), WeightMixer::default());
        with_centres.weights = weights.clone();
        (0..self.centres.len()).for_each(|row| with_centres.push(weights, self.centres.row(row)));
        (0..self.rows.len()).for_each(|row| finer.push(&with_centres.weights, self.rows.row(row)));
        let skinning = match &weights.skinning {
            Skinning::Blended(shares) => Skinning::Blended(self.apply(shares).iter().map(|it| it.min(1.0)).collect()),
            uniform => uniform.clone(),
        };
        Weights { skinning, ..finer.weights }
    }

    pub fn shapes(&self, shapes: &[BlendShape]) -> Vec<BlendShape> {
        if shapes.is_empty() {
            return Vec::new();
        }
        let centres = Columns::new(&self.centres, self.points);
        let rows = Columns::new(&self.rows, self.points + self.centres.len());
        let refine = |shape: &BlendShape| {
            let own = shape.vertices.iter().copied().zip(shape.offsets.iter().copied());
            let centres =
                centres.apply(own.clone()).into_iter().map(|(row, offset)| (self.points as u32 + row, offset));
            let (vertices, offsets) = rows.apply(own.chain(centres)).into_iter().unzip();
            BlendShape { name: shape.name.clone(), vertices, offsets, ..*shape }
        };
        shapes.par_iter().map(refine).collect()
    }
}
