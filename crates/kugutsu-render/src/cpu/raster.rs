//! Which samples a triangle covers. Coordinates are whole numbers, so neighbours leave no gap and never overlap.

use glam::{Vec2, Vec4};
use std::ops::Range;

/// Steps of position in one pixel.
pub const STEPS: i32 = 256;

/// Where in its pixel each sample lies, across and down: the standard pattern of Direct3D and Vulkan.
const SAMPLE_X: [i32; 4] = [96, 224, 32, 160];
const SAMPLE_Y: [i32; 4] = [32, 96, 160, 224];

/// The bits of all samples of a pixel.
pub const ALL: u32 = 15;

/// Narrower triangles are quicker to test all over than to find the ends of their rows.
const WIDE: i32 = 8;

/// A vertex on the screen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Corner {
    /// In [`STEPS`], from the top left.
    pub x: i32,
    pub y: i32,
    pub depth: f32,
    /// One over clip-space W. Zero for a vertex that has to be clipped first.
    pub nearness: f32,
}

impl Corner {
    /// The way to `other`, in [`STEPS`].
    #[inline]
    pub fn towards(&self, other: &Self) -> Vec2 {
        Vec2::new((other.x - self.x) as f32, (other.y - self.y) as f32)
    }
}

/// Twice the area, positive if the corners run clockwise as the screen shows them.
#[inline]
pub fn doubled_area([a, b, c]: &[Corner; 3]) -> i64 {
    i64::from(b.x - a.x) * i64::from(c.y - a.y) - i64::from(b.y - a.y) * i64::from(c.x - a.x)
}

/// The columns and the rows of the pixels that have a sample level with the box around `corners`.
#[inline]
pub fn pixel_box([a, b, c]: &[Corner; 3]) -> [Range<i32>; 2] {
    const BITS: u32 = STEPS.ilog2();
    // No sample is nearer to the side of its pixel.
    const MARGIN: i32 = SAMPLE_Y[0];
    let span =
        |a: i32, b: i32, c: i32| (a.min(b).min(c) + MARGIN - 1) >> BITS..((a.max(b).max(c) - MARGIN) >> BITS) + 1;
    [span(a.x, b.x, c.x), span(a.y, b.y, c.y)]
}

pub fn overlap(a: &Range<i32>, b: &Range<i32>) -> Range<i32> {
    a.start.max(b.start)..a.end.min(b.end)
}

/// A function of position that is not negative on the inner side of an edge.
struct Edge {
    across: i64,
    down: i64,
    at_origin: i64,
}

impl Edge {
    /// For a clockwise triangle. A sample exactly on the edge is inside if this is a top or a left edge.
    #[inline]
    fn new(from: Corner, to: Corner) -> Self {
        let (across, down) = (i64::from(from.y - to.y), i64::from(to.x - from.x));
        let is_top_or_left = across > 0 || (across == 0 && down > 0);
        let at_origin = -across * i64::from(from.x) - down * i64::from(from.y) - i64::from(!is_top_or_left);
        Self { across, down, at_origin }
    }

    /// Its value at the top left of a pixel.
    #[inline]
    fn at(&self, x: i32, y: i32) -> i64 {
        self.at_origin + self.across * i64::from(x * STEPS) + self.down * i64::from(y * STEPS)
    }

    /// What it gains from there to each sample.
    #[inline]
    fn gains(&self) -> [i64; 4] {
        std::array::from_fn(|it| self.across * i64::from(SAMPLE_X[it]) + self.down * i64::from(SAMPLE_Y[it]))
    }

    /// Those of `columns` in which row `y` can reach the inner side.
    #[inline]
    fn narrow(&self, y: i32, columns: Range<i32>) -> Range<i32> {
        let best = self.at_origin + self.down * i64::from((y + i32::from(self.down > 0)) * STEPS);
        let crossing = (-best as f64 / (self.across * i64::from(STEPS)) as f64) as i32;
        match self.across.signum() {
            1 => columns.start.max(crossing.saturating_sub(1))..columns.end,
            -1 => columns.start..columns.end.min(crossing.saturating_add(1)),
            _ => columns,
        }
    }
}

/// Calls `visit(x, y, covered, depths)` for each pixel of `area` in which the triangle covers a sample.
///
/// `covered` has one bit for each sample.
#[inline]
pub fn rasterize(corners: &[Corner; 3], area: &[Range<i32>; 2], mut visit: impl FnMut(i32, i32, u32, Vec4)) {
    let size = doubled_area(corners);
    let [a, b, c] = if size > 0 { *corners } else { [corners[0], corners[2], corners[1]] };
    let edges = [Edge::new(a, b), Edge::new(b, c), Edge::new(c, a)];
    let [columns, rows] = pixel_box(corners);
    let (columns, rows) = (overlap(&columns, &area[0]), overlap(&rows, &area[1]));

    // The edges that meet at `a` measure how much of `c` and of `b` a point has.
    let (to_b, to_c) = (f64::from(b.depth - a.depth), f64::from(c.depth - a.depth));
    let per_area = 1.0 / size.abs() as f64;
    let slope_x = (edges[2].across as f64 * to_b + edges[0].across as f64 * to_c) * per_area;
    let slope_y = (edges[2].down as f64 * to_b + edges[0].down as f64 * to_c) * per_area;
    let in_pixel = Vec4::from(SAMPLE_X.map(|it| it as f32)) * slope_x as f32
        + Vec4::from(SAMPLE_Y.map(|it| it as f32)) * slope_y as f32;

    let gains = edges.each_ref().map(Edge::gains);
    let least = gains.map(|[a, b, c, d]| a.min(b).min(c).min(d));
    for y in rows {
        let mut span = columns.clone();
        if span.end - span.start > WIDE {
            span = edges.iter().fold(span, |span, edge| edge.narrow(y, span));
            if span.is_empty() {
                continue;
            }
        }
        let mut values = edges.each_ref().map(|edge| edge.at(span.start, y));
        let row_depth = f64::from(a.depth) + slope_y * f64::from(y * STEPS - a.y);
        for x in span {
            let is_inside =
                |gain: [i64; 3]| ((values[0] + gain[0]) | (values[1] + gain[1]) | (values[2] + gain[2])) >= 0;
            let bit = |it: usize| u32::from(is_inside([gains[0][it], gains[1][it], gains[2][it]])) << it;
            let covered = if is_inside(least) { ALL } else { bit(0) | bit(1) | bit(2) | bit(3) };
            if covered != 0 {
                visit(x, y, covered, in_pixel + (row_depth + slope_x * f64::from(x * STEPS - a.x)) as f32);
            }
            values = std::array::from_fn(|edge| values[edge] + edges[edge].across * i64::from(STEPS));
        }
    }
}

/// The middle of the `covered` samples of a pixel. Shading there never strays outside the triangle.
#[inline]
pub fn centroid(x: i32, y: i32, covered: u32) -> Vec2 {
    const MIDDLES: [Vec2; 16] = {
        let mut middles = [Vec2::ZERO; 16];
        let mut bit = 4_usize;
        while bit < 64 {
            let (mask, sample) = (bit / 4, bit % 4);
            let share = (mask >> sample & 1) as f32 / (mask.count_ones() as i32 * STEPS) as f32;
            middles[mask].x += SAMPLE_X[sample] as f32 * share;
            middles[mask].y += SAMPLE_Y[sample] as f32 * share;
            bit += 1;
        }
        middles
    };
    Vec2::new(x as f32, y as f32) + MIDDLES[(covered & ALL) as usize]
}
