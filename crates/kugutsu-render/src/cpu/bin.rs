//! Sorts triangles and lines into the bands of rows that they touch, and drops those that cannot be seen.

use super::fragment::Batch;
use super::project::{Piece, Viewport};
use super::raster::{Corner, STEPS, doubled_area, overlap, pixel_box};
use crate::{Faces, Line};
use glam::{Mat4, Vec4};
use rayon::prelude::*;
use std::ops::Range;

/// The rows of one band, which one thread draws from start to finish.
pub const BAND_ROWS: usize = 16;

/// Triangles or lines that are worth a task of their own.
const TASK_ITEMS: usize = 8192;

/// A triangle that may be seen.
#[derive(Clone, Debug)]
pub struct Triangle {
    /// Its index among the frame's [`Batch`]es.
    pub batch: u32,
    pub vertices: [u32; 3],
    /// Set if this is only what clipping left of it.
    pub piece: Option<Box<Piece>>,
}

impl Triangle {
    #[inline]
    pub fn corners(&self, batch: &Batch<'_>) -> [Corner; 3] {
        match &self.piece {
            Some(piece) => piece.corners,
            None => self.vertices.map(|vertex| batch.posed.corners[vertex as usize]),
        }
    }
}

/// A line as a strip one pixel wide, in one colour.
#[derive(Clone, Debug)]
pub struct Stroke {
    corners: [Corner; 4],
    pub color: Vec4,
}

impl Stroke {
    pub fn halves(&self) -> [[Corner; 3]; 2] {
        let [a, b, c, d] = self.corners;
        [[a, b, c], [a, c, d]]
    }
}

/// What one task found for one band.
#[derive(Clone)]
struct Bin<T> {
    items: Vec<T>,
    columns: Range<i32>,
}

/// The bins that one task fills: one for each band.
struct Sorter<T> {
    bins: Vec<Bin<T>>,
    picture: [Range<i32>; 2],
}

impl<T: Clone> Sorter<T> {
    fn new([width, height]: [u32; 2]) -> Self {
        let bins = vec![Bin { items: Vec::new(), columns: NO_COLUMNS }; (height as usize).div_ceil(BAND_ROWS)];
        Self { bins, picture: [0..width as i32, 0..height as i32] }
    }

    #[inline]
    fn add(&mut self, [columns, rows]: [Range<i32>; 2], item: &T) {
        let (columns, rows) = (overlap(&columns, &self.picture[0]), overlap(&rows, &self.picture[1]));
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        for bin in &mut self.bins[rows.start as usize / BAND_ROWS..=(rows.end as usize - 1) / BAND_ROWS] {
            bin.items.push(item.clone());
            bin.columns = hull(bin.columns.clone(), columns.clone());
        }
    }
}

const NO_COLUMNS: Range<i32> = Range { start: i32::MAX, end: i32::MIN };

/// The smallest range around both.
pub fn hull(a: Range<i32>, b: Range<i32>) -> Range<i32> {
    a.start.min(b.start)..a.end.max(b.end)
}

/// For each band, its triangles or lines in the order of drawing, however the work was shared out.
pub struct Bins<T>(Vec<Sorter<T>>);

impl<T> Bins<T> {
    pub fn items(&self, band: usize) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(move |task| &task.bins[band].items)
    }

    /// The columns that the items of `band` can touch.
    pub fn columns(&self, band: usize) -> Range<i32> {
        self.0.iter().map(|task| task.bins[band].columns.clone()).fold(NO_COLUMNS, hull)
    }
}

impl Bins<Triangle> {
    /// The triangles of the batches in `range`.
    pub fn of_batches(batches: &[Batch<'_>], range: Range<usize>, size: [u32; 2]) -> Self {
        let viewport = Viewport::new(size);
        let runs = range.flat_map(|index| batches[index].triangles.chunks(TASK_ITEMS).map(move |run| (index, run)));
        let sort = |mut sorter: Sorter<Triangle>, (index, run): (usize, &[[u32; 3]])| {
            let batch = &batches[index];
            let mut add = |corners: [Corner; 3], vertices, piece| {
                let area = doubled_area(&corners);
                let is_wanted = match batch.draw.pass.faces {
                    Faces::Front => batch.is_front(area),
                    Faces::Back => !batch.is_front(area),
                    Faces::Both => true,
                };
                if area != 0 && is_wanted {
                    sorter.add(pixel_box(&corners), &Triangle { batch: index as u32, vertices, piece });
                }
            };
            for &vertices in run {
                let corners = vertices.map(|vertex| batch.posed.corners[vertex as usize]);
                if corners.iter().all(|corner| corner.nearness > 0.0) {
                    add(corners, vertices, None);
                } else {
                    let clip = vertices.map(|vertex| batch.posed.clip(vertex));
                    viewport.clip_triangle(clip, |piece| add(piece.corners, vertices, Some(Box::new(piece))));
                }
            }
            sorter
        };
        Self(runs.collect::<Vec<_>>().into_par_iter().fold(|| Sorter::new(size), sort).collect())
    }
}

impl Bins<Stroke> {
    pub fn of_lines(lines: &[Line], to_clip: Mat4, size: [u32; 2]) -> Self {
        let viewport = Viewport::new(size);
        let sort = |mut sorter: Sorter<Stroke>, line: &Line| {
            if let Some(([a, b], along)) = viewport.clip_line(line.map(|end| to_clip * end.position.extend(1.0))) {
                let side = a.towards(&b).perp().normalize_or_zero() * (STEPS / 2) as f32;
                let corners = [(a, side), (b, side), (b, -side), (a, -side)].map(|(end, by)| Corner {
                    x: end.x + by.x as i32,
                    y: end.y + by.y as i32,
                    ..end
                });
                let color = Vec4::from(line[0].color).lerp(line[1].color.into(), (along[0] + along[1]) * 0.5);
                let stroke = Stroke { corners, color };
                let [[left, top], [right, bottom]] = stroke.halves().each_ref().map(pixel_box);
                if doubled_area(&stroke.halves()[0]) != 0 {
                    sorter.add([hull(left, right), hull(top, bottom)], &stroke);
                }
            }
            sorter
        };
        Self(lines.par_iter().with_min_len(TASK_ITEMS).fold(|| Sorter::new(size), sort).collect())
    }
}
