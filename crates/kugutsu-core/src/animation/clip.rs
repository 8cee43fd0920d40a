//! Clips in the form that plays fastest.
//!
//! The moving tracks of eight neighbouring nodes share their key times, and form a *block* that is sampled with
//! single SIMD operations. Blocks with equal times share a *timeline*, which is searched once. Dense motion capture
//! thus has one timeline, while a sparse clip stores no more times than its tracks have.

use super::lanes::{LANES, Row, arc, dot, lerp, load_quats};
use super::pose::Property;
use super::{Tracks, pack};
use fearless_simd::{f32x8, mask32x8, prelude::*};
use std::sync::Arc;

/// An immutable animation that starts at 0 s. Clones share their keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Clip {
    name: String,
    duration: f32,
    frame_rate: f32,
    start: f64,
    timelines: Arc<[Timeline]>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Timeline {
    pub times: Vec<f32>,
    pub blocks: Vec<Block>,
    /// The rows of all blocks, key after key.
    pub rows: Vec<Row>,
    /// Rows per key.
    pub stride: usize,
    /// For equal slices of time, the number of keys before each. Narrows a search to a key or two.
    buckets: Vec<u32>,
    buckets_per_second: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Block {
    /// All bits are set in the lanes that have a track.
    pub lanes: [i32; LANES],
    /// Which eight nodes or morphs.
    pub group: u32,
    /// The first of their rows in a pose.
    pub row: u32,
    pub property: Property,
}

impl Timeline {
    pub fn new(times: Vec<f32>, blocks: Vec<Block>, rows: Vec<Row>) -> Self {
        let buckets_per_second = times.len() as f32 / times[times.len() - 1].max(f32::MIN_POSITIVE.sqrt());
        let (stride, buckets) = (rows.len() / times.len(), vec![0; times.len() + 2]);
        let mut timeline = Self { times, blocks, rows, stride, buckets, buckets_per_second };
        for key in 0..timeline.times.len() {
            let bucket = timeline.bucket(timeline.times[key]);
            timeline.buckets[bucket + 1] += 1;
        }
        for bucket in 1..timeline.buckets.len() {
            timeline.buckets[bucket] += timeline.buckets[bucket - 1];
        }
        timeline
    }

    #[inline(always)]
    fn bucket(&self, time: f32) -> usize {
        ((time * self.buckets_per_second) as u32 as usize).min(self.times.len())
    }

    /// The keys on either side of `time`, and how far it lies from the first to the second.
    #[inline(always)]
    fn locate(&self, time: f32) -> (usize, usize, f32) {
        if self.times.len() == 1 {
            return (0, 0, 0.0);
        }
        let bucket = self.bucket(time);
        let (first, end) = (self.buckets[bucket] as usize, self.buckets[bucket + 1] as usize);
        let next = first + self.times[first..end].partition_point(|&key| key <= time);
        match self.times.get(next) {
            Some(&after) if next > 0 => {
                (next - 1, next, (time - self.times[next - 1]) / (after - self.times[next - 1]))
            }
            _ => (next.saturating_sub(1), next.saturating_sub(1), 0.0),
        }
    }
}

impl Clip {
    /// Packs `tracks` for playback.
    pub fn new(tracks: &Tracks) -> Self {
        let Tracks { duration, frame_rate, start, .. } = *tracks;
        Self { name: tracks.name.clone(), duration, frame_rate, start, timelines: pack::pack(tracks).into() }
    }

    /// The clip in editable form. A track can have more keys than it was given, on the same curve.
    pub fn tracks(&self) -> Tracks {
        let mut tracks =
            Tracks { frame_rate: self.frame_rate, start: self.start, ..Tracks::new(&self.name, self.duration) };
        pack::unpack(&self.timelines, &mut tracks);
        tracks
    }

    /// The same motion under another name.
    #[must_use]
    pub fn renamed(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The name, exactly as in the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The length in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Frames per second in the authoring tool.
    pub fn frame_rate(&self) -> f32 {
        self.frame_rate
    }

    /// Where the clip's 0 s lay on the authoring tool's timeline, in seconds.
    pub fn start(&self) -> f64 {
        self.start
    }

    /// Whether it has no keys at all.
    pub fn is_empty(&self) -> bool {
        self.timelines.is_empty()
    }

    /// Whether anything changes while it plays. A clip that does not move can still hold a pose.
    pub fn moves(&self) -> bool {
        self.timelines.iter().any(|timeline| timeline.times.len() > 1)
    }

    /// `time` taken into the clip as if it repeated for ever, in both directions.
    pub fn looped(&self, time: f32) -> f32 {
        if self.duration > 0.0 { time.rem_euclid(self.duration) } else { 0.0 }
    }

    /// Every time at which some track has a key, ascending.
    pub fn key_times(&self) -> Vec<f32> {
        let mut times: Vec<f32> = self.timelines.iter().flat_map(|timeline| &timeline.times).copied().collect();
        times.sort_by(f32::total_cmp);
        times.dedup();
        times
    }

    /// The bytes that its keys take.
    pub fn memory(&self) -> usize {
        let bytes = |it: &Timeline| size_of_val(&*it.rows) + size_of_val(&*it.blocks) + 2 * size_of_val(&*it.times);
        self.timelines.iter().map(bytes).sum()
    }

    /// Overwrites the animated lanes of a pose's rows. Blocks that the pose is too small for are passed over.
    #[inline(always)]
    pub(super) fn sample_into<S: Simd>(&self, simd: S, time: f32, nodes: &mut [Row], morphs: &mut [Row]) {
        for timeline in &*self.timelines {
            let (key, next, t) = timeline.locate(time);
            let t = f32x8::splat(simd, t);
            let mut from = &timeline.rows[key * timeline.stride..][..timeline.stride];
            let mut to = &timeline.rows[next * timeline.stride..][..timeline.stride];
            for block in &timeline.blocks {
                let (lanes, row) = (mask32x8::from_slice(simd, &block.lanes), block.row as usize);
                match block.property {
                    Property::Rotation if key == next => {
                        mix(simd, next_rows::<4>(&mut from, &mut to, nodes, row), t, lanes)
                    }
                    Property::Rotation => {
                        if let Some((from, to, out)) = next_rows::<4>(&mut from, &mut to, nodes, row) {
                            let (from, to) = (load_quats(simd, from), load_quats(simd, to));
                            for (out, value) in out.iter_mut().zip(arc(simd, from, to, dot(from, to), t)) {
                                out.store(lanes.select(value, out.load(simd)));
                            }
                        }
                    }
                    Property::Translation | Property::Scale => {
                        mix(simd, next_rows::<3>(&mut from, &mut to, nodes, row), t, lanes)
                    }
                    Property::Visibility => mix(simd, next_rows::<1>(&mut from, &mut to, nodes, row), t, lanes),
                    Property::Morph => mix(simd, next_rows::<1>(&mut from, &mut to, morphs, row), t, lanes),
                }
            }
        }
    }
}

/// A block's rows at the earlier key, at the later key, and in the pose.
type BlockRows<'a, 'b, const N: usize> = (&'a [Row; N], &'a [Row; N], &'b mut [Row; N]);

#[inline(always)]
fn next_rows<'a, 'b, const N: usize>(
    from: &mut &'a [Row],
    to: &mut &'a [Row],
    pose: &'b mut [Row],
    row: usize,
) -> Option<BlockRows<'a, 'b, N>> {
    let (first, second);
    ((first, *from), (second, *to)) = (from.split_first_chunk()?, to.split_first_chunk()?);
    Some((first, second, pose.get_mut(row..row + N)?.first_chunk_mut()?))
}

#[inline(always)]
fn mix<S: Simd, const N: usize>(simd: S, rows: Option<BlockRows<'_, '_, N>>, t: f32x8<S>, lanes: mask32x8<S>) {
    if let Some((from, to, out)) = rows {
        for ((out, from), to) in out.iter_mut().zip(from).zip(to) {
            out.store(lanes.select(lerp(from.load(simd), to.load(simd), t), out.load(simd)));
        }
    }
}
