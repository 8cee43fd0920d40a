//! One number as a function of time.

use super::cubic::{Cubic, Side, slope};
use super::keys::{Keys, flag};
use crate::record::Record;
use std::borrow::Cow;
use std::cell::{Cell, RefCell};

/// What a curve does beyond its first or last key.
#[derive(Clone, Copy, PartialEq)]
enum Beyond {
    Hold,
    KeepSlope,
    /// It plays again, up to `count` times.
    Repeat {
        count: f64,
        mirrored: bool,
        cumulative: bool,
    },
}

impl Beyond {
    fn read(curve: Record<'_>, name: &str) -> Self {
        let Some(record) = curve.child(name) else { return Self::Hold };
        let count = record
            .integer("Repetition")
            .map(|count| count as i32)
            .filter(|&count| count >= 0)
            .map_or(f64::INFINITY, f64::from);
        match record.array::<u32>("Type").first().map(|&letter| letter as u8) {
            Some(b'K') => Self::KeepSlope,
            Some(letter @ (b'R' | b'M' | b'A')) if count > 0.0 => {
                Self::Repeat { count, mirrored: letter == b'M', cumulative: letter == b'A' }
            }
            _ => Self::Hold,
        }
    }
}

pub struct Curve<'a> {
    pub keys: Keys<'a>,
    pub has_jumps: bool,
    pub has_cubics: bool,
    is_polyline: bool,
    /// Before the first key, and after the last.
    beyond: [Beyond; 2],
    ticks_per_second: f64,
    /// Baking moves forwards, so the key last used is the best guess for the next.
    cursor: Cell<usize>,
    /// The cubic span last used.
    cubic: RefCell<Cubic>,
}

impl<'a> Curve<'a> {
    pub fn new(keys: Keys<'a>, record: Record<'a>, (begin, end): (f64, f64), ticks_per_second: f64) -> Self {
        let (first, last) = (keys.times[0], keys.times[keys.times.len() - 1]);
        let beyond = [(begin < first, "Pre-Extrapolation"), (end > last, "Post-Extrapolation")];
        let beyond =
            beyond.map(
                |(is_reached, name)| {
                    if is_reached && last - first >= 1.0 { Beyond::read(record, name) } else { Beyond::Hold }
                },
            );
        let flags = keys.run_flags.iter().fold(0, |all, flags| all | flags);
        let has_jumps = flags & flag::CONSTANT != 0
            || beyond.iter().any(|it| matches!(it, Beyond::Repeat { .. }))
            || keys.times.array_windows().fold(false, |found, [a, b]| found | (a == b));
        let (cursor, cubic) = (Cell::new(0), RefCell::default());
        let has_cubics = flags & flag::CUBIC != 0;
        Self {
            keys,
            has_jumps,
            has_cubics,
            is_polyline: !has_jumps && !has_cubics,
            beyond,
            ticks_per_second,
            cursor,
            cubic,
        }
    }

    fn extent(&self) -> (f64, f64) {
        (self.keys.times[0], self.keys.times[self.keys.times.len() - 1])
    }

    /// A bound on how far the curve gets from its first value, or infinity once that is past `limit`.
    pub fn wander(&self, limit: f32) -> f32 {
        let first = self.keys.values[0];
        let mut farthest = 0.0_f32;
        for values in self.keys.values.chunks(64) {
            farthest = values.iter().fold(farthest, |farthest, value| farthest.max((value - first).abs()));
            if farthest > limit || (farthest > 0.0 && self.beyond != [Beyond::Hold; 2]) {
                return f32::INFINITY;
            }
        }
        if !self.has_cubics {
            return farthest;
        }
        // Handles can bend a span whose ends are level.
        let steepest = self
            .keys
            .run_handles()
            .iter()
            .fold(0.0_f32, |steepest, it| steepest.max(it.numbers[0].abs()).max(it.numbers[1].abs()));
        if steepest == 0.0 {
            return farthest;
        }
        let longest = self.keys.times.array_windows().fold(0.0_f64, |longest, [a, b]| longest.max(b - a));
        farthest + steepest * (longest / self.ticks_per_second) as f32
    }

    /// About how many [`Curve::knots`] there are.
    pub fn knot_count(&self, (begin, end): (f64, f64)) -> f64 {
        let cycles = self.cycles(begin, end);
        self.keys.times.len() as f64 * (cycles.1 - cycles.0 + 1.0).max(1.0)
    }

    /// The first and last repetition that the range touches. The keys themselves are number 0.
    fn cycles(&self, begin: f64, end: f64) -> (f64, f64) {
        let (first, last) = self.extent();
        let most = self.beyond.map(|beyond| if let Beyond::Repeat { count, .. } = beyond { count } else { 0.0 });
        let cycle = |time: f64| ((time - first) / (last - first)).floor().max(-most[0]).min(most[1]);
        (cycle(begin), cycle(end))
    }

    /// The times in the range between which the curve is smooth. Outside them it holds still.
    pub fn knots(&self, (begin, end): (f64, f64)) -> Cow<'_, [f64]> {
        let ((first, last), times) = (self.extent(), self.keys.times.as_slice());
        if self.beyond == [Beyond::Hold; 2] && begin <= first && last <= end {
            return times.into();
        }
        let mut knots = vec![begin];
        let (from, to) = self.cycles(begin, end);
        for cycle in from as i64..=to as i64 {
            let shift = cycle as f64 * (last - first);
            let is_backwards =
                cycle % 2 != 0 && matches!(self.beyond[usize::from(cycle > 0)], Beyond::Repeat { mirrored: true, .. });
            let time = |key: usize| {
                shift + if is_backwards { first + last - times[times.len() - 1 - key] } else { times[key] }
            };
            knots.extend((0..times.len()).map(time).filter(|&time| begin < time && time < end));
        }
        knots.push(end);
        knots.dedup();
        knots.into()
    }

    /// The ticks between the two keys around `time`, or infinity outside the keys.
    pub fn key_spacing(&self, time: f64) -> f64 {
        let time = self.folded(time).0;
        let (times, key) = (&self.keys.times, self.locate(time));
        times.get(key + 1).filter(|_| time >= times[key]).map_or(f64::INFINITY, |next| next - times[key])
    }

    #[inline(always)]
    pub fn at(&self, time: f64) -> f64 {
        if self.is_polyline {
            // Stepping to the next key is nearly always enough, and landing on it needs no special case.
            let (times, values) = (self.keys.times.as_slice(), self.keys.values.as_slice());
            let key = self.cursor.get();
            let key = key + usize::from(times.get(key + 1).is_some_and(|&next| next < time));
            if let (Some(&[start, end]), Some(&[from, to])) = (times[key..].first_chunk(), values[key..].first_chunk())
                && start <= time
                && time <= end
            {
                self.cursor.set(key);
                let t = (time - start) / (end - start);
                return f64::from(from) * (1.0 - t) + f64::from(to) * t;
            }
        } else if let Some(value) = self.cubic.borrow().inside(time) {
            return value;
        } else if !self.has_jumps && self.keys.times.get(self.cursor.get() + 1) == Some(&time) {
            self.cursor.set(self.cursor.get() + 1);
            return self.keys.values[self.cursor.get()].into();
        }
        self.anywhere(time)
    }

    fn anywhere(&self, time: f64) -> f64 {
        let (time, offset) = self.folded(time);
        self.between_keys(time) + offset
    }

    /// The time among the keys that `time` repeats, and what extrapolation adds to the value there.
    fn folded(&self, time: f64) -> (f64, f64) {
        let ((first, last), values) = (self.extent(), &self.keys.values);
        let is_after = time > last;
        match self.beyond[usize::from(is_after)] {
            _ if first <= time && time <= last => (time, 0.0),
            Beyond::Hold => (time, 0.0),
            Beyond::KeepSlope => {
                let (key, side, edge) =
                    if is_after { (values.len() - 1, Side::In, last) } else { (0, Side::Out, first) };
                (time, slope(&self.keys, key, side, self.ticks_per_second) * (time - edge) / self.ticks_per_second)
            }
            Beyond::Repeat { count, mirrored, cumulative } => {
                let (length, distance) = (last - first, if is_after { time - last } else { first - time });
                let cycle = (distance / length).floor().min(count - 1.0);
                let into = (distance - cycle * length).min(length);
                let runs_forwards = is_after != (mirrored && cycle % 2.0 == 0.0);
                let rise = if cumulative { f64::from(values[values.len() - 1]) - f64::from(values[0]) } else { 0.0 };
                (
                    if runs_forwards { first + into } else { last - into },
                    rise * (cycle + 1.0) * if is_after { 1.0 } else { -1.0 },
                )
            }
        }
    }

    /// The last key at or before `time`, or else the first.
    #[inline]
    fn locate(&self, time: f64) -> usize {
        let times = self.keys.times.as_slice();
        let holds = |key: &usize| {
            times.get(*key).is_some_and(|&start| start <= time) && times.get(key + 1).is_none_or(|&end| time < end)
        };
        let guess = self.cursor.get();
        let nearby = [guess, guess + 1, guess.wrapping_sub(1)].into_iter().find(holds);
        let key = nearby.unwrap_or_else(|| times.partition_point(|&key| key <= time).saturating_sub(1));
        self.cursor.set(key);
        key
    }

    fn between_keys(&self, time: f64) -> f64 {
        let (keys, key) = (&self.keys, self.locate(time));
        let (start, value) = (keys.times[key], f64::from(keys.values[key]));
        let Some(&end) = keys.times.get(key + 1).filter(|_| time > start) else { return value };
        let (t, next) = ((time - start) / (end - start), f64::from(keys.values[key + 1]));
        match keys.flags(key) {
            flags if flags & flag::CONSTANT != 0 => {
                if flags & flag::TAKES_NEXT != 0 {
                    next
                } else {
                    value
                }
            }
            flags if flags & flag::CUBIC != 0 => {
                let cubic = &mut *self.cubic.borrow_mut();
                cubic.inside(time).unwrap_or_else(|| {
                    *cubic = Cubic::new(keys, key, self.ticks_per_second);
                    cubic.at(t)
                })
            }
            _ => value + (next - value) * t,
        }
    }
}
