//! Between plain tracks and the blocks of a clip.

use super::clip::{Block, Timeline};
use super::lanes::{LANES, Row};
use super::pose::Property;
use super::{Key, NodeTracks, Track, Tracks};
use crate::scene::Id;
use foldhash::HashMap;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A track of any kind of value.
trait Lane {
    /// The key times, or just 0 s if the value never changes.
    fn times(&self) -> &[f32];

    /// Writes its value at each of `times` into `lane` of the rows that start every `stride`.
    fn write(&self, times: &[f32], lane: usize, rows: &mut [Row], stride: usize);
}

impl<T: Key> Lane for Track<T> {
    fn times(&self) -> &[f32] {
        if self.values.iter().all(|value| *value == self.values[0]) { &[0.0] } else { &self.times }
    }

    fn write(&self, times: &[f32], lane: usize, rows: &mut [Row], stride: usize) {
        let (mut next, mut previous) = (0, glam::Vec4::ZERO);
        for (&time, rows) in times.iter().zip(rows.chunks_mut(stride)) {
            let value = if self.times.get(next).is_some_and(|&key| key <= time) {
                next += 1;
                self.values[next - 1]
            } else {
                self.value_before_key(next, time)
            };
            let mut numbers = glam::Vec4::from(value.to_numbers());
            // Neighbouring quaternions on one side of the sphere let sampling skip the test.
            if T::WIDTH == 4 && numbers.dot(previous) < 0.0 {
                numbers = -numbers;
            }
            previous = numbers;
            rows[..T::WIDTH].iter_mut().zip(numbers.to_array()).for_each(|(row, number)| row.0[lane] = number);
        }
    }
}

struct Member<'a> {
    /// Members with equal keys share a block. Constants stay apart, so that they take one key.
    block: (bool, Property, u32),
    lane: usize,
    times: &'a [f32],
    track: &'a dyn Lane,
}

fn member<T: Key>(index: usize, property: Property, track: &Track<T>) -> Option<Member<'_>> {
    let times = (!track.is_empty()).then(|| Lane::times(track))?;
    Some(Member { block: (times.len() > 1, property, (index / LANES) as u32), lane: index % LANES, times, track })
}

pub(super) fn pack(tracks: &Tracks) -> Vec<Timeline> {
    let of_nodes = tracks.nodes.iter().flat_map(|node| {
        let index = node.node.index();
        [
            member(index, Property::Translation, &node.translation),
            member(index, Property::Rotation, &node.rotation),
            member(index, Property::Scale, &node.scale),
            member(index, Property::Visibility, &node.visibility),
        ]
    });
    let of_morphs = tracks.morphs.iter().map(|(morph, track)| member(morph.index(), Property::Morph, track));
    let mut members: Vec<Member<'_>> = of_nodes.chain(of_morphs).flatten().collect();
    members.sort_by_key(|member| member.block);

    let blocks: Vec<(Cow<'_, [f32]>, &[Member<'_>])> = (members.chunk_by(|a, b| a.block == b.block))
        .map(|block| (block[1..].iter().fold(block[0].times.into(), |all, it| unite(all, it.times)), block))
        .collect();
    let mut known = HashMap::<&[u8], usize>::default();
    let mut timelines: Vec<(&[f32], Vec<&[Member<'_>]>)> = Vec::new();
    for (times, block) in &blocks {
        let index = *known.entry(bytemuck::cast_slice(times)).or_insert(timelines.len());
        if index == timelines.len() {
            timelines.push((times, Vec::new()));
        }
        timelines[index].1.push(block);
    }
    timelines.into_iter().map(|(times, blocks)| fill(times, &blocks)).collect()
}

/// The times of both, with a step's two keys kept.
pub(super) fn unite<'a>(a: Cow<'a, [f32]>, b: &[f32]) -> Cow<'a, [f32]> {
    if bytemuck::cast_slice::<f32, u8>(&a) == bytemuck::cast_slice::<f32, u8>(b) {
        return a;
    }
    let mut all = Vec::with_capacity(a.len() + b.len());
    let (mut i, mut j) = (0, 0);
    while let (Some(&x), Some(&y)) = (a.get(i), b.get(j)) {
        let later = x > y;
        all.push(if later { y } else { x });
        (i, j) = (i + usize::from(!later), j + usize::from(x >= y));
    }
    all.extend_from_slice(&a[i..]);
    all.extend_from_slice(&b[j..]);
    all.into()
}

fn fill(times: &[f32], members: &[&[Member<'_>]]) -> Timeline {
    let stride: usize = members.iter().map(|block| block[0].block.1.width()).sum();
    let mut rows = vec![Row::default(); stride * times.len()];
    let mut offset = 0;
    let blocks = members.iter().map(|members| {
        let (_, property, group) = members[0].block;
        let mut block = Block { lanes: [0; LANES], group, row: property.first_row(group as usize) as u32, property };
        for member in *members {
            block.lanes[member.lane] = -1;
            member.track.write(times, member.lane, &mut rows[offset..], stride);
        }
        offset += property.width();
        block
    });
    let blocks = blocks.collect();
    Timeline::new(times.to_vec(), blocks, rows)
}

pub(super) fn unpack(timelines: &[Timeline], tracks: &mut Tracks) {
    let mut nodes = BTreeMap::new();
    for timeline in timelines {
        let mut offset = 0;
        for block in &timeline.blocks {
            for lane in (0..LANES).filter(|&lane| block.lanes[lane] != 0) {
                let index = block.group as usize * LANES + lane;
                if block.property == Property::Morph {
                    tracks.morphs.push((Id::new(index), read(timeline, offset, lane)));
                    continue;
                }
                let node = nodes.entry(index).or_insert_with(|| NodeTracks::new(Id::new(index)));
                match block.property {
                    Property::Translation => node.translation = read(timeline, offset, lane),
                    Property::Rotation => node.rotation = read(timeline, offset, lane),
                    Property::Scale => node.scale = read(timeline, offset, lane),
                    _ => node.visibility = read(timeline, offset, lane),
                }
            }
            offset += block.property.width();
        }
    }
    tracks.nodes = nodes.into_values().collect();
    tracks.morphs.sort_by_key(|(morph, _)| *morph);
}

fn read<T: Key>(timeline: &Timeline, offset: usize, lane: usize) -> Track<T> {
    let value = |rows: &[Row]| {
        T::from_numbers(std::array::from_fn(
            |number| if number < T::WIDTH { rows[offset + number].0[lane] } else { 0.0 },
        ))
    };
    Track { times: timeline.times.clone(), values: timeline.rows.chunks(timeline.stride).map(value).collect() }
}
