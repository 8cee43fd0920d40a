//! Keys in their plain, editable form. A [`Clip`](super::Clip) is built from them and gives them back.

use crate::scene::{MorphId, NodeId};
use glam::{Quat, Vec3, Vec4};
use std::cell::Cell;

/// A value that a [`Track`] can hold: `f32`, `Vec3` or `Quat`.
pub trait Key: Copy + PartialEq + Send + Sync {
    /// How many numbers it is.
    const WIDTH: usize;

    /// The value a share `t` of the way to `next`: on a line, or on the shortest arc.
    fn mix(self, next: Self, t: f32) -> Self;

    /// How far it is from `other`. For rotations, about the angle in radians.
    fn distance(self, other: Self) -> f32;

    /// Its numbers, padded with zeros.
    fn to_numbers(self) -> [f32; 4];

    /// The inverse of [`Key::to_numbers`].
    fn from_numbers(numbers: [f32; 4]) -> Self;
}

impl Key for f32 {
    const WIDTH: usize = 1;

    #[inline]
    fn mix(self, next: Self, t: f32) -> Self {
        self + (next - self) * t
    }

    #[inline]
    fn distance(self, other: Self) -> f32 {
        (self - other).abs()
    }

    #[inline]
    fn to_numbers(self) -> [f32; 4] {
        [self, 0.0, 0.0, 0.0]
    }

    #[inline]
    fn from_numbers(numbers: [f32; 4]) -> Self {
        numbers[0]
    }
}

impl Key for Vec3 {
    const WIDTH: usize = 3;

    #[inline]
    fn mix(self, next: Self, t: f32) -> Self {
        self + (next - self) * t
    }

    #[inline]
    fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }

    #[inline]
    fn to_numbers(self) -> [f32; 4] {
        self.extend(0.0).to_array()
    }

    #[inline]
    fn from_numbers(numbers: [f32; 4]) -> Self {
        Self::from_slice(&numbers)
    }
}

/// How far to bend the parameter of a normalised linear mix so that it follows the arc at constant speed.
///
/// With `gap` = 1 - cos(half the angle) and `s` = t - 1/2, the parameter becomes `t + s (s² - 1/4) bend`, where
/// `bend = gap (2/3 + gap (a + b s² + gap (c + d s²)))`. These are a least-squares fit of a, b, c and d. The error is
/// 0.00001 rad for keys a quarter turn apart, and 0.001 rad for a half turn.
pub(super) const ARC_BEND: [f32; 4] = [0.1288, 0.4646, 0.053, 0.5361];

impl Key for Quat {
    const WIDTH: usize = 4;

    #[inline]
    fn mix(self, next: Self, t: f32) -> Self {
        let (from, to) = (Vec4::from(self), Vec4::from(next));
        let cosine = from.dot(to);
        let gap = 1.0 - cosine.abs();
        let ([a, b, c, d], s) = (ARC_BEND, t - 0.5);
        let bend = gap * (2.0 / 3.0 + gap * (a + b * s * s + gap * (c + d * s * s)));
        let t = t + s * (s * s - 0.25) * bend;
        Self::from_vec4((from * (1.0 - t) + to * t.copysign(cosine)).normalize())
    }

    #[inline]
    fn distance(self, other: Self) -> f32 {
        let (a, b) = (Vec4::from(self), Vec4::from(other));
        2.0 * (a - b * 1.0_f32.copysign(a.dot(b))).length()
    }

    #[inline]
    fn to_numbers(self) -> [f32; 4] {
        self.to_array()
    }

    #[inline]
    fn from_numbers(numbers: [f32; 4]) -> Self {
        Self::from_array(numbers)
    }
}

/// Keys joined by lines, or for rotations by shortest arcs. Two keys at one time are a step.
///
/// The first value holds before the first key and the last after the last. A track with no keys animates nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Track<T> {
    /// Seconds, never decreasing.
    pub times: Vec<f32>,
    /// One for each time.
    pub values: Vec<T>,
}

impl<T: Key> Track<T> {
    /// A track with no keys.
    pub const EMPTY: Self = Self { times: Vec::new(), values: Vec::new() };

    /// A track that always has `value`.
    pub fn constant(value: T) -> Self {
        Self { times: vec![0.0], values: vec![value] }
    }

    /// Whether it has no keys.
    pub fn is_empty(&self) -> bool {
        self.times.is_empty()
    }

    /// Appends a key.
    #[inline]
    pub fn push(&mut self, time: f32, value: T) {
        self.times.push(time);
        self.values.push(value);
    }

    /// The value at `time`, which at a step is the later one. `None` if there are no keys.
    pub fn sample(&self, time: f32) -> Option<T> {
        (!self.is_empty()).then(|| self.value_before_key(self.times.partition_point(|&key| key <= time), time))
    }

    /// [`Track::sample`] as a function, which is quicker for times that mostly move forwards in small steps.
    pub fn sampler(&self) -> impl Fn(f32) -> Option<T> {
        let guess = Cell::new(0_usize);
        move |time| {
            let is_next = |&next: &usize| {
                self.times.get(next).is_none_or(|&end| time < end)
                    && next.checked_sub(1).is_none_or(|key| self.times.get(key).is_some_and(|&start| start <= time))
            };
            let nearby = [guess.get(), guess.get() + 1, guess.get().saturating_sub(1)].into_iter().find(is_next);
            guess.set(nearby.unwrap_or_else(|| self.times.partition_point(|&key| key <= time)));
            (!self.is_empty()).then(|| self.value_before_key(guess.get(), time))
        }
    }

    /// The value at `time`, which lies between key `next` and the one before it.
    #[inline]
    pub(super) fn value_before_key(&self, next: usize, time: f32) -> T {
        let Some(key) = next.checked_sub(1) else { return self.values[0] };
        match self.times.get(next) {
            Some(&end) if time > self.times[key] => {
                self.values[key].mix(self.values[next], (time - self.times[key]) / (end - self.times[key]))
            }
            _ => self.values[key],
        }
    }

    /// Whether every key is within `tolerance` of the first.
    pub fn is_still(&self, tolerance: f32) -> bool {
        self.values.iter().all(|value| value.distance(self.values[0]) <= tolerance)
    }

    /// The same times, with `change` applied to each value.
    pub fn map<U>(&self, change: impl FnMut(T) -> U) -> Track<U> {
        Track { times: self.times.clone(), values: self.values.iter().copied().map(change).collect() }
    }
}

impl<T: Key> FromIterator<(f32, T)> for Track<T> {
    fn from_iter<I: IntoIterator<Item = (f32, T)>>(keys: I) -> Self {
        let (times, values) = keys.into_iter().unzip();
        Self { times, values }
    }
}

/// The tracks of one node. Where a track is empty, the node keeps its default.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeTracks {
    /// The node.
    pub node: NodeId,
    /// Its translation.
    pub translation: Track<Vec3>,
    /// Its rotation.
    pub rotation: Track<Quat>,
    /// Its scale.
    pub scale: Track<Vec3>,
    /// 1 while it shows and 0 while it does not, changing by steps.
    pub visibility: Track<f32>,
}

impl NodeTracks {
    /// No keys yet for `node`.
    pub fn new(node: NodeId) -> Self {
        Self { node, translation: Track::EMPTY, rotation: Track::EMPTY, scale: Track::EMPTY, visibility: Track::EMPTY }
    }

    /// Whether no track has keys.
    pub fn is_empty(&self) -> bool {
        self.translation.is_empty() && self.rotation.is_empty() && self.scale.is_empty() && self.visibility.is_empty()
    }
}

/// A whole clip in editable form.
#[derive(Clone, Debug, PartialEq)]
pub struct Tracks {
    /// The clip's name.
    pub name: String,
    /// Its length in seconds. Keys lie between 0 and this.
    pub duration: f32,
    /// Frames per second in the authoring tool.
    pub frame_rate: f32,
    /// Where the clip's 0 s lay on the authoring tool's timeline, in seconds.
    pub start: f64,
    /// The animated nodes, each once.
    pub nodes: Vec<NodeTracks>,
    /// The animated morphs, each once, with their weights.
    pub morphs: Vec<(MorphId, Track<f32>)>,
}

impl Tracks {
    /// A clip with no tracks yet, at 30 frames per second.
    pub fn new(name: impl Into<String>, duration: f32) -> Self {
        Self { name: name.into(), duration, frame_rate: 30.0, start: 0.0, nodes: Vec::new(), morphs: Vec::new() }
    }
}
