//! Draws one band of rows. Solid triangles first only claim samples, so that what is hidden is never shaded.

use super::bin::{BAND_ROWS, Bins, Stroke, Triangle, hull};
use super::fragment::{Batch, Shader};
use super::raster::{ALL, centroid, rasterize};
use crate::color::Srgb;
use crate::{Blending, Lights};
use glam::{Vec4, Vec4Swizzles};
use std::ops::Range;

/// The owner of a sample that shows the background.
const NOBODY: u32 = u32::MAX;

/// A frame, ready for its bands to be drawn in any order.
pub struct Binned<'a> {
    pub batches: &'a [Batch<'a>],
    pub solid: Bins<Triangle>,
    pub lines: Bins<Stroke>,
    pub blended: Bins<Triangle>,
    pub top_lines: Bins<Stroke>,
    pub lights: Lights,
    /// Premultiplied.
    pub background: Vec4,
    pub width: usize,
}

/// The samples of the part of a band in which there is something to draw.
#[derive(Default)]
pub struct Band {
    area: [Range<i32>; 2],
    depths: Vec<Vec4>,
    /// The solid triangle that each sample shows.
    owners: Vec<[u32; 4]>,
    /// Linear and premultiplied. Kept only where something is blended.
    colors: Vec<[Vec4; 4]>,
}

/// The samples whose bits are set.
#[inline]
fn samples(mask: u32) -> impl Iterator<Item = usize> {
    (0..4).filter(move |sample| mask >> sample & 1 == 1)
}

#[inline]
fn place([columns, rows]: &[Range<i32>; 2], x: i32, y: i32) -> usize {
    ((y - rows.start) * (columns.end - columns.start) + x - columns.start) as usize
}

impl Band {
    /// Draws band `index` into `out`, which holds its rows.
    pub fn draw(&mut self, frame: &Binned<'_>, index: usize, out: &mut [[u8; 4]]) {
        let srgb = Srgb::tables();
        out.fill(srgb.encode_premultiplied(frame.background));
        let layered =
            hull(frame.blended.columns(index), hull(frame.lines.columns(index), frame.top_lines.columns(index)));
        let columns = hull(frame.solid.columns(index), layered.clone());
        if columns.is_empty() {
            return;
        }
        let (top, rows) = (index * BAND_ROWS, out.len() / frame.width);
        self.area = [columns.clone(), top as i32..(top + rows) as i32];
        self.depths.clear();
        self.depths.resize(columns.len() * rows, Vec4::ONE);
        self.owners.clear();
        self.owners.resize(columns.len() * rows, [NOBODY; 4]);

        let solid: Vec<&Triangle> = frame.solid.items(index).collect();
        self.claim(frame, &solid);
        let mut store = |x: i32, y: i32, [a, b, c, d]: [Vec4; 4]| {
            out[(y as usize - top) * frame.width + x as usize] = srgb.encode_premultiplied(((a + b) + (c + d)) * 0.25);
        };
        if layered.is_empty() {
            return self.shade(frame, &solid, store);
        }

        let mut colors = std::mem::take(&mut self.colors);
        colors.clear();
        colors.resize(self.depths.len(), [frame.background; 4]);
        self.shade(frame, &solid, |x, y, shaded| colors[place(&self.area, x, y)] = shaded);
        self.colors = colors;
        frame.lines.items(index).for_each(|stroke| self.stroke(stroke, true));
        frame.blended.items(index).for_each(|triangle| self.blend(frame, triangle));
        frame.top_lines.items(index).for_each(|stroke| self.stroke(stroke, false));
        for y in self.area[1].clone() {
            columns.clone().for_each(|x| store(x, y, self.colors[place(&self.area, x, y)]));
        }
    }

    /// Finds the nearest triangle at each sample.
    fn claim(&mut self, frame: &Binned<'_>, triangles: &[&Triangle]) {
        for (owner, triangle) in triangles.iter().enumerate() {
            let batch = &frame.batches[triangle.batch as usize];
            let cutoff = batch.draw.pass.cutoff;
            let mut shader = None;
            rasterize(&triangle.corners(batch), &self.area, |x, y, covered, depths| {
                let pixel = place(&self.area, x, y);
                let won = covered & depths.cmplt(self.depths[pixel]).bitmask();
                if won == 0 {
                    return;
                }
                if cutoff > 0.0 {
                    let shader = shader.get_or_insert_with(|| Shader::new(batch, triangle));
                    if shader.base_alpha(centroid(x, y, covered)) < cutoff {
                        return;
                    }
                }
                let (held, owners) = (&mut self.depths[pixel], &mut self.owners[pixel]);
                if won == ALL {
                    (*held, *owners) = (depths, [owner as u32; 4]);
                    return;
                }
                let is_won: [bool; 4] = std::array::from_fn(|sample| won >> sample & 1 == 1);
                *held = Vec4::select(is_won.into(), depths, *held);
                *owners = std::array::from_fn(|sample| if is_won[sample] { owner as u32 } else { owners[sample] });
            });
        }
    }

    /// Gives `store` the samples of each pixel that shows a triangle. Each triangle is shaded once in a pixel.
    fn shade(&self, frame: &Binned<'_>, triangles: &[&Triangle], mut store: impl FnMut(i32, i32, [Vec4; 4])) {
        // A triangle comes up again in the next pixel and the next row, and its neighbours have near indices.
        const RECENT: usize = 64;
        let mut recent: Vec<Option<(u32, Shader<'_>)>> = (0..RECENT).map(|_| None).collect();
        for (y, row) in self.area[1].clone().zip(self.owners.chunks_exact(self.area[0].len())) {
            for (x, owners) in self.area[0].clone().zip(row).filter(|(_, owners)| **owners != [NOBODY; 4]) {
                let mut color = |owner: u32, mask| {
                    let slot = &mut recent[owner as usize % RECENT];
                    if slot.as_ref().is_some_and(|(held, _)| *held != owner) {
                        *slot = None;
                    }
                    let (_, shader) = slot.get_or_insert_with(|| {
                        let triangle = triangles[owner as usize];
                        (owner, Shader::new(&frame.batches[triangle.batch as usize], triangle))
                    });
                    shader.color(centroid(x, y, mask), &frame.lights).with_w(1.0)
                };
                if *owners == [owners[0]; 4] {
                    store(x, y, [color(owners[0], ALL); 4]);
                    continue;
                }
                let owned_by = |owner| (0..4).fold(0, |mask, it| mask | u32::from(owners[it] == owner) << it);
                let (mut colors, mut left) = ([frame.background; 4], ALL ^ owned_by(NOBODY));
                while left != 0 {
                    let owner = owners[left.trailing_zeros() as usize];
                    let mask = owned_by(owner);
                    let color = color(owner, mask);
                    samples(mask).for_each(|sample| colors[sample] = color);
                    left ^= mask;
                }
                store(x, y, colors);
            }
        }
    }

    fn blend(&mut self, frame: &Binned<'_>, triangle: &Triangle) {
        let batch = &frame.batches[triangle.batch as usize];
        let (pass, look) = (batch.draw.pass, &batch.draw.look);
        let mut shader = None;
        rasterize(&triangle.corners(batch), &self.area, |x, y, covered, depths| {
            let pixel = place(&self.area, x, y);
            let seen = covered & depths.cmplt(self.depths[pixel]).bitmask();
            if seen == 0 {
                return;
            }
            let shader = shader.get_or_insert_with(|| Shader::new(batch, triangle));
            let color = shader.color(centroid(x, y, covered), &frame.lights);
            if color.w < pass.cutoff {
                return;
            }
            let alpha = look.opacity * if look.blends() { color.w } else { 1.0 };
            let light = color.with_w(1.0) * alpha;
            for sample in samples(seen) {
                let behind = &mut self.colors[pixel][sample];
                *behind = match pass.blending {
                    Blending::Add => (*behind + light.with_w(light.xyz().max_element())).min(Vec4::ONE),
                    _ => light + *behind * (1.0 - alpha),
                };
            }
        });
    }

    fn stroke(&mut self, stroke: &Stroke, is_depth_tested: bool) {
        let light = stroke.color.with_w(1.0) * stroke.color.w;
        for half in stroke.halves() {
            rasterize(&half, &self.area, |x, y, covered, depths| {
                let pixel = place(&self.area, x, y);
                let in_front = if is_depth_tested { depths.cmplt(self.depths[pixel]).bitmask() } else { ALL };
                for sample in samples(covered & in_front) {
                    self.colors[pixel][sample] = light + self.colors[pixel][sample] * (1.0 - light.w);
                }
            });
        }
    }
}
