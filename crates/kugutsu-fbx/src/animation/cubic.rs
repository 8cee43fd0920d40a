//! The Bézier span between two cubic keys, and the slopes that the file leaves to be worked out.

use super::keys::{Keys, PLAIN_WEIGHT, flag};

/// A clamped key is flat if a neighbour's value is this close to its own.
const CLAMP_DISTANCE: f64 = 0.05;

#[derive(Clone, Copy, Default)]
pub struct Cubic {
    /// In ticks.
    start: f64,
    end: f64,
    share_per_tick: f64,
    values: Polynomial,
    /// The share of the span's time, unless that is the parameter itself.
    times: Option<Polynomial>,
}

/// A cubic's coefficients, lowest power first.
#[derive(Clone, Copy, Default)]
struct Polynomial([f64; 4]);

impl Polynomial {
    fn of_bezier([a, b, c, d]: [f64; 4]) -> Self {
        Self([a, 3.0 * (b - a), 3.0 * ((a - b) + (c - b)), (d - a) + 3.0 * (b - c)])
    }

    #[inline(always)]
    fn at(&self, t: f64) -> f64 {
        let [a, b, c, d] = self.0;
        (a + b * t) + t * t * (c + d * t)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    In,
    Out,
}

impl Cubic {
    /// The span after `key`.
    pub fn new(keys: &Keys<'_>, key: usize, ticks_per_second: f64) -> Self {
        let seconds = (keys.times[key + 1] - keys.times[key]) / ticks_per_second;
        let weights = keys.handles(key).weights;
        let [out_weight, in_weight] = weights.map(f64::from);
        let (start, end) = (f64::from(keys.values[key]), f64::from(keys.values[key + 1]));
        let leaving = start + slope(keys, key, Side::Out, ticks_per_second) * out_weight * seconds;
        let arriving = end - slope(keys, key + 1, Side::In, ticks_per_second) * in_weight * seconds;
        Self {
            start: keys.times[key],
            end: keys.times[key + 1],
            share_per_tick: (keys.times[key + 1] - keys.times[key]).recip(),
            values: Polynomial::of_bezier([start, leaving, arriving, end]),
            times: (weights != [PLAIN_WEIGHT; 2])
                .then(|| Polynomial::of_bezier([0.0, out_weight, 1.0 - in_weight, 1.0])),
        }
    }

    /// The value at `tick`, if that lies between the span's keys.
    #[inline(always)]
    pub fn inside(&self, tick: f64) -> Option<f64> {
        if self.start < tick && tick < self.end {
            Some(self.at((tick - self.start) * self.share_per_tick))
        } else {
            None
        }
    }

    /// The value a share `t` of the way through the span's time.
    #[inline(always)]
    pub fn at(&self, t: f64) -> f64 {
        self.values.at(match &self.times {
            None => t,
            // Weights are stored to four digits, so plain handles come out a little off a third. One correction does.
            Some(times) if (times.0[1] - 1.0).abs() + times.0[3].abs() < 2e-3 => 2.0 * t - times.at(t),
            Some(times) => parameter_at(times, t),
        })
    }
}

/// Inverts the time curve, which never falls. Newton's steps are kept inside a shrinking bracket.
fn parameter_at(times @ Polynomial([_, b, c, d]): &Polynomial, time: f64) -> f64 {
    let (mut low, mut high, mut t) = (0.0, 1.0, time);
    for _ in 0..50 {
        let error = times.at(t) - time;
        if error.abs() < 1e-9 {
            break;
        }
        (low, high) = if error < 0.0 { (t, high) } else { (low, t) };
        let rate = b + t * (2.0 * c + 3.0 * d * t);
        t = Some(t - error / rate).filter(|&next| low < next && next < high).unwrap_or(low.midpoint(high));
    }
    t
}

/// The straight line from a key to one of its neighbours.
#[derive(Clone, Copy)]
struct Chord {
    seconds: f64,
    rise: f64,
    /// The length of the key's handle along it.
    weight: f64,
}

impl Chord {
    fn slope(self) -> f64 {
        self.rise / self.seconds
    }
}

/// The curve's slope per second on one side of `key`.
pub fn slope(keys: &Keys<'_>, key: usize, side: Side, ticks_per_second: f64) -> f64 {
    let chord = |first: usize, end: Side| {
        let seconds = (keys.times.get(first.checked_add(1)?)? - keys.times[first]) / ticks_per_second;
        let weight = keys.handles(first).weights[usize::from(end == Side::In)].into();
        Some(Chord { seconds, rise: f64::from(keys.values[first + 1]) - f64::from(keys.values[first]), weight })
            .filter(|_| seconds > 0.0)
    };
    let span = if side == Side::In { key.wrapping_sub(1) } else { key };
    let (span_flags, flags) = (keys.flags(span), keys.flags(key));
    if span_flags & flag::CONSTANT != 0 {
        return 0.0;
    } else if span_flags & flag::CUBIC == 0 {
        return chord(span, side).map_or(0.0, Chord::slope);
    }
    // Both of a span's slopes are stored with its first key.
    let stored = match span_flags & flag::TCB {
        0 => f64::from(keys.handles(span).numbers[usize::from(side == Side::In)]),
        _ => 0.0,
    };
    let chords = || (chord(key.wrapping_sub(1), Side::In), chord(key, Side::Out));
    match flags {
        _ if flags & (flag::CONSTANT | flag::CUBIC) != flag::CUBIC => stored,
        _ if flags & flag::TCB != 0 => kochanek_bartels(chords(), keys.handles(key).numbers.map(f64::from), side),
        _ if flags & flag::USER != 0 => stored,
        _ => automatic(chords(), flags, if side == Side::In { -stored } else { stored } / 100.0),
    }
}

fn kochanek_bartels(chords: (Option<Chord>, Option<Chord>), [tension, continuity, bias]: [f64; 3], side: Side) -> f64 {
    let continuity = if side == Side::In { -continuity } else { continuity };
    let shares = [(chords.0, (1.0 + bias) * (1.0 + continuity)), (chords.1, (1.0 - bias) * (1.0 - continuity))];
    let (sum, count) = shares.into_iter().fold((0.0, 0.0_f64), |(sum, count), (chord, share)| {
        chord.map_or((sum, count), |chord| (sum + chord.slope() * share, count + 1.0))
    });
    (1.0 - tension) * sum / count.max(1.0)
}

/// `bias` leans the slope towards the chord after the key (at 1) or before it (at -1).
fn automatic(chords: (Option<Chord>, Option<Chord>), flags: u32, bias: f64) -> f64 {
    let has = |flag: u32| flags & flag != 0;
    if has(flag::CLAMP) && [chords.0, chords.1].iter().flatten().any(|chord| chord.rise.abs() <= CLAMP_DISTANCE) {
        return 0.0;
    }
    let bias = if has(flag::TIME_INDEPENDENT) { 0.0 } else { bias };
    // MotionBuilder lets a bias beyond 5 steepen the slope outright.
    let boost = 40.0 * (bias.abs() - 5.0).max(0.0).powi(2);
    let (before, after) = match chords {
        (Some(before), Some(after)) => (before, after),
        (Some(only), None) | (None, Some(only)) if !has(flag::NO_OVERSHOOT) => {
            return only.slope() + boost.copysign(bias);
        }
        _ => return 0.0,
    };

    let seconds = before.seconds + after.seconds;
    let mut slope = (before.rise + after.rise) / seconds;
    if !has(flag::TIME_INDEPENDENT) {
        let of_parabola = (before.slope() * after.seconds + after.slope() * before.seconds) / seconds;
        slope = slope.midpoint(of_parabola);
        let lean = if bias > 0.0 { after.slope() } else { before.slope() } - slope;
        slope += lean * bias.abs() + boost.copysign(if lean.abs() > 1e-5 { lean } else { bias });
    }
    if has(flag::NO_OVERSHOOT) {
        // Neither handle may reach past its neighbour's value.
        let steepest = |chord: Chord| {
            if chord.weight > 0.0 { (chord.slope() * slope.signum() / chord.weight).max(0.0) } else { 0.0 }
        };
        slope = slope.abs().min(steepest(before)).min(steepest(after)).copysign(slope);
    }
    slope
}
