//! From a function of time to keys, and from many keys to few.

use super::{Key, Track};

/// A span is halved at most this often, which bounds the keys that a jump or a NaN can cause.
const DEEPEST: u32 = 12;
/// A derived track is refined until it has this many keys, and this many more for each that its sources have. Only
/// rounding noise, as from a damaged transform, bends a curve that often.
const SPARE_KEYS: usize = 1 << 14;
const KEYS_PER_SOURCE_KEY: usize = 16;

impl<T: Key> Track<T> {
    /// Extends the track from its last key, at `start`, to `end`, adding keys where `curve` strays from a line.
    ///
    /// The curve must be smooth in between, and bend no more often than a cubic does.
    pub fn follow(&mut self, curve: &impl Fn(f64) -> T, start: f64, (end, end_value): (f64, T), tolerance: f32) {
        self.follow_span(curve, (start, end), [curve(start.midpoint(end)), end_value], tolerance, DEEPEST);
    }

    fn follow_span(&mut self, curve: &impl Fn(f64) -> T, span: (f64, f64), values: [T; 2], tolerance: f32, depth: u32) {
        let ((start, end), [middle, last]) = (span, values);
        let (first, half) = (self.values.last().copied().unwrap_or(last), start.midpoint(end));
        let (early, late) = (curve(start.midpoint(half)), curve(half.midpoint(end)));
        // Rounding alone moves a large value this far.
        let allowed = tolerance.max(4.0 * f32::EPSILON * glam::Vec4::from(last.to_numbers()).length());
        // The worst error can lie between the probes, so they get a little less than all.
        let strays = |(t, value): (f32, T)| first.mix(last, t).distance(value) > 0.9 * allowed;
        let divisible = depth > 0 && (start as f32) < half as f32 && (half as f32) < end as f32;
        if divisible && [(0.5, middle), (0.25, early), (0.75, late)].into_iter().any(strays) {
            // Halves of a cubic that are this straight at their middles are straight enough all along.
            let is_straight = |from: T, to: T, middle: T| from.mix(to, 0.5).distance(middle) <= 0.6 * allowed;
            if is_straight(first, middle, early) && is_straight(middle, last, late) {
                self.push(half as f32, middle);
                return self.push(end as f32, last);
            }
            self.follow_span(curve, (start, half), [early, middle], tolerance, depth - 1);
            self.follow_span(curve, (half, end), [late, last], tolerance, depth - 1);
        } else {
            self.push(end as f32, last);
        }
    }

    /// A track that follows `curve`, which is a smooth function of other tracks. `sources` are their key times.
    ///
    /// It has a key wherever one of them has, a step wherever one steps, and more keys as `tolerance` needs.
    pub fn derived(sources: &[&[f32]], tolerance: f32, curve: impl Fn(f32) -> T) -> Self {
        let times = sources.iter().fold([0.0].as_slice().into(), |all, times| super::pack::unite(all, times));
        let (mut track, most) = (Self::EMPTY, SPARE_KEYS + KEYS_PER_SOURCE_KEY * times.len());
        for same in times.chunk_by(|a, b| a == b) {
            let (time, value) = (same[0], curve(same[0]));
            let arriving = if same.len() > 1 { curve(time.next_down()) } else { value };
            match track.times.last().filter(|_| track.times.len() < most) {
                Some(&start) => track.follow(&|at| curve(at as f32), start.into(), (time.into(), arriving), tolerance),
                None => track.push(time, arriving),
            }
            if arriving != value {
                track.push(time, value);
            }
        }
        track
    }

    /// The same curve within `tolerance`, with fewer keys. Steps stay sharp, and a still track has one key.
    #[must_use]
    pub fn reduced(&self, tolerance: f32) -> Self {
        if self.is_still(tolerance) {
            return self.values.first().map_or(Self::EMPTY, |&value| Self::constant(value));
        }
        let spans = |from: usize, to: usize| {
            let (start, length) = (self.times[from], self.times[to] - self.times[from]);
            let on_line = |key: usize| {
                let expected = self.values[from].mix(self.values[to], (self.times[key] - start) / length);
                expected.distance(self.values[key]) <= tolerance
            };
            // Near a half turn, players disagree on which way is shorter.
            let short_enough = T::WIDTH < 4 || self.values[from].distance(self.values[to]) < 1.5;
            length > 0.0 && short_enough && (from + 1..to).all(on_line)
        };
        let (mut from, last) = (0, self.times.len() - 1);
        let mut out = Self { times: vec![self.times[0]], values: vec![self.values[0]] };
        while from < last {
            // Gallop, then bisect: a long straight run costs n log n, not n squared.
            let (mut to, mut step) = (from + 1, 1);
            while to + step <= last && spans(from, to + step) {
                (to, step) = (to + step, step * 2);
            }
            while step > 1 {
                step /= 2;
                if to + step <= last && spans(from, to + step) {
                    to += step;
                }
            }
            out.push(self.times[to], self.values[to]);
            from = to;
        }
        out
    }
}
