//! Keys in the form that a glTF sampler allows.

use super::buffer::Array;
use glam::{Quat, Vec3, Vec4};
use kugutsu_core::animation::{Key, Track};

/// How long a step takes where it must be a steep line, in seconds. Editors merge keys that are much closer.
const STEP_TIME: f32 = 1e-4;

/// About what an accessor adds to the JSON, in bytes.
const ACCESSOR_BYTES: usize = 110;

/// What a channel animates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Path {
    Translation,
    Rotation,
    Scale,
    Weights,
    Visible,
}

/// Keys of any width. As in a [`Track`], two at one time are a step.
#[derive(Clone)]
pub(super) struct Keys {
    pub times: Vec<f32>,
    /// The numbers of each key, one key after another.
    pub numbers: Vec<f32>,
}

pub(super) struct Sampler {
    pub input: Array,
    pub output: Array,
    pub steps: bool,
}

/// `rotation` with no number beyond 1, which rounding can cause and glTF forbids.
pub(super) fn unit(rotation: Quat) -> Vec4 {
    Vec4::from(rotation.normalize()).clamp(Vec4::NEG_ONE, Vec4::ONE)
}

impl Keys {
    pub fn constant(numbers: impl IntoIterator<Item = f32>) -> Self {
        Self { times: vec![0.0], numbers: numbers.into_iter().collect() }
    }

    /// `track` in as few bytes as `tolerance` allows.
    pub fn reduced<T: Key>(track: &Track<T>, tolerance: f32) -> Self {
        let fewer = track.reduced(tolerance);
        // Fewer keys need times of their own, while all of them share theirs with other tracks.
        let own_bytes = fewer.times.len() * (T::WIDTH + 1) * 4 + ACCESSOR_BYTES;
        let best = if fewer.times.len() == 1 || own_bytes < track.times.len() * T::WIDTH * 4 { &fewer } else { track };
        let mut numbers = Vec::with_capacity(best.times.len() * T::WIDTH);
        best.values.iter().for_each(|value| numbers.extend_from_slice(&value.to_numbers()[..T::WIDTH]));
        Self { times: best.times.clone(), numbers }
    }

    fn width(&self) -> usize {
        self.numbers.len() / self.times.len()
    }

    fn value(&self, key: usize) -> &[f32] {
        &self.numbers[key * self.width()..][..self.width()]
    }

    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// Holds the last value until `time`.
    pub fn extend_to(&mut self, time: f32) {
        self.numbers.extend_from_within(self.numbers.len() - self.width()..);
        self.times.push(time);
    }

    pub fn to_sampler(&self, path: Path) -> Sampler {
        let is_step = |key: usize| self.times.get(key + 1) == Some(&self.times[key]);
        let keys = 0..self.times.len();
        let only_steps = keys.clone().skip(1).all(|key| is_step(key - 1) || self.value(key - 1) == self.value(key));
        let steps = path == Path::Visible || only_steps && keys.clone().any(is_step);

        // Times must increase strictly, from 0 or later.
        let mut kept: Vec<(f32, usize)> = Vec::with_capacity(self.times.len());
        for key in keys {
            let (time, previous) = (self.times[key].max(0.0), kept.last().map(|it| it.0));
            if !is_step(key) {
                kept.pop_if(|last| last.0 >= time);
                kept.push((time, key));
            } else if !steps && (key == 0 || !is_step(key - 1)) {
                let floor = previous.unwrap_or(0.0);
                let early = (time - STEP_TIME).max(floor.midpoint(time)).min(time.next_down());
                kept.extend((early > floor).then_some((early, key)));
            }
        }

        let values = kept.iter().map(|&(_, key)| self.value(key));
        let mut previous = Vec4::W;
        let output = match path {
            Path::Translation | Path::Scale => Array::new(values.map(Vec3::from_slice)),
            // Some players do not look for the shorter arc.
            Path::Rotation => Array::new(values.map(|value| {
                let next = unit(Quat::from_slice(value));
                previous = if next.dot(previous) < 0.0 { -next } else { next };
                previous
            })),
            Path::Weights => Array::new(values.flatten().copied().collect::<Vec<_>>()),
            Path::Visible => Array::new(values.map(|value| u8::from(value[0] >= 0.5))),
        };
        let input = Array::new(kept.iter().map(|it| it.0)).bounded([kept[0].0], [kept[kept.len() - 1].0]);
        Sampler { input, output, steps }
    }
}
