//! From a function of time to keys, and from many keys to few.

use super::{Key, Track};

/// A span is halved at most this often, which bounds the keys that a jump or a NaN can cause.
const DEEPEST: u32 = 11;
/// A derived track is refined until it has this many keys, and this many more for each that its sources have. Only
/// rounding noise, as from a damaged transform, bends a curve that often.
const SPARE_KEYS: usize = 1 << 14;
const KEYS_PER_SOURCE_KEY: usize = 16;

#[inline(always)]
fn quarters<T>(curve: &impl Fn(f64) -> T, (start, end): (f64, f64)) -> [T; 2] {
    [curve(0.75 * start + 0.25 * end), curve(0.25 * start + 0.75 * end)]
}

/// Whether a key time can lie between the ends of a span.
#[inline]
fn is_divisible((start, end): (f64, f64)) -> bool {
    let middle = start.midpoint(end) as f32;
    (start as f32) < middle && middle < end as f32
}

impl<T: Key> Track<T> {
    /// Extends the track from its last key, at `start`, to `end`, adding keys where `curve` strays from a line.
    ///
    /// The curve must be smooth in between, and bend no more often than a cubic does.
    pub fn follow(&mut self, curve: &impl Fn(f64) -> T, start: f64, (end, end_value): (f64, T), tolerance: f32) {
        let (span, first) = ((start, end), self.values.last().copied().unwrap_or(end_value));
        let (middle, [early, late]) = (curve(start.midpoint(end)), quarters(curve, span));
        // Rounding alone moves a large value this far.
        let rounding = 4.0 * f32::EPSILON * glam::Vec4::from(end_value.to_numbers()).length();
        // The worst error can lie between the probes, so they get a little less than all.
        let allowed = 0.9 * tolerance.max(rounding);
        let strays = |(t, value): (f32, T)| first.mix(end_value, t).distance(value) > allowed;
        if [(0.5, middle), (0.25, early), (0.75, late)].into_iter().any(strays) {
            self.halve(curve, span, [first, early, middle, late, end_value], allowed, DEEPEST);
        } else {
            self.push(end as f32, end_value);
        }
    }

    /// Follows a span that is known to bend too much, given five evenly spaced `values` from its start to its end.
    fn halve(&mut self, curve: &impl Fn(f64) -> T, (start, end): (f64, f64), values: [T; 5], allowed: f32, depth: u32) {
        let bends = [0, 2].map(|at| values[at].mix(values[at + 2], 0.5).distance(values[at + 1]));
        let middle = start.midpoint(end);
        if !is_divisible((start, end)) {
            return self.push(end as f32, values[4]);
        }
        for (half, span) in [(start, middle), (middle, end)].into_iter().enumerate() {
            // A cubic's bend changes steadily, so the bends of the two halves bound the error of any piece of them.
            let (own, other) = (bends[half], bends[1 - half]);
            let (whole, halved) = (1.065 * own + 0.065 * other, 0.32 * own + 0.07 * other);
            let [first, center, last] = [0, 1, 2].map(|at| values[2 * half + at]);
            if halved > allowed && depth > 1 {
                let [early, late] = quarters(curve, span);
                self.halve(curve, span, [first, early, center, late, last], allowed, depth - 1);
                continue;
            } else if whole > allowed && is_divisible(span) {
                self.push(span.0.midpoint(span.1) as f32, center);
            }
            self.push(span.1 as f32, last);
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
