//! Bakes a channel into a track: a key at each of its own keys, and more where it bends.

use super::Baker;
use super::channel::{Channel, Quantity};
use glam::DVec3;
use kugutsu_core::Limit;
use kugutsu_core::animation::{Key, Track};
use std::borrow::Cow;
use std::cell::OnceCell;

/// Rotation keys at most this many frames apart are samples, which the shortest arc joins.
const CONSECUTIVE: f64 = 1.01;
/// Between keys further apart, the Euler angles are followed in pieces of at most this many degrees.
const WIDEST_TURN: f64 = 60.0;
/// Mixed layers can bend more often than one cubic does, so a span is looked at frame by frame, up to this many times.
const LAYERED_PIECES: f64 = 64.0;
/// Exporters bake noise into channels that stand still. One that wanders more than this is never taken for still.
const LOUDEST_NOISE: f32 = 1e-3;

impl Baker<'_> {
    /// `convert` turns the file's numbers into a key. `tolerance` is costly, and is called only when it is needed.
    #[inline]
    pub fn track<T: Key>(
        &self,
        channel: &Channel<'_>,
        convert: impl Fn(DVec3) -> T,
        tolerance: impl Fn() -> f32,
    ) -> Track<T> {
        let first = channel.at(self.range.0);
        if channel.is_constant() {
            return Track::constant(convert(first));
        }
        let wander = f64::from(channel.curves().fold(0.0_f32, |most, curve| most.max(curve.wander(LOUDEST_NOISE))));
        let is_noise =
            || !channel.is_layered() && convert(first).distance(convert(first + wander)) <= tolerance() / 4.0;
        if wander == 0.0 || (wander <= LOUDEST_NOISE.into() && is_noise()) {
            return Track::constant(convert(first));
        }
        let Some(knots) = self.knots(channel) else { return Track::EMPTY };

        let known_tolerance = OnceCell::new();
        let tolerance = || *known_tolerance.get_or_init(&tolerance);
        let (has_jumps, is_rotation) =
            (channel.curves().any(|it| it.has_jumps), matches!(channel.quantity, Quantity::Rotation(_)));
        let is_linear = !channel.is_layered() && channel.curves().all(|curve| !curve.has_cubics);
        let frame = CONSECUTIVE * self.import.settings.ticks_per_second / self.import.settings.frame_rate;
        let are_own_keys = matches!(knots, Cow::Borrowed(_));
        let are_samples = |start: f64, end: f64| {
            end - start <= frame
                && (are_own_keys || channel.curves().any(|it| it.key_spacing(start.midpoint(end)) <= frame))
        };
        let curve = |seconds: f64| convert(channel.at(self.range.0 + seconds * self.import.settings.ticks_per_second));

        let mut track = Track { times: Vec::with_capacity(knots.len()), values: Vec::with_capacity(knots.len()) };
        let mut previous: Option<(f64, DVec3)> = None;
        for &knot in knots.iter() {
            let beside = |side: f64| channel.at(knot + side * (knot.abs() * 4.0 * f64::EPSILON).max(0.25));
            let before = (has_jumps && knot > self.range.0).then(|| beside(-1.0));
            let exact = channel.at(knot);
            let is_jump = |other: &DVec3| !other.abs_diff_eq(exact, 1e-6 * (1.0 + exact.abs().max_element()));
            let before = before.filter(is_jump);
            let (seconds, arriving) = (self.seconds(knot), before.unwrap_or(exact));
            let known = track.times.len();
            match previous {
                Some((start, from)) if (is_rotation && !are_samples(start, knot)) || (!is_rotation && !is_linear) => {
                    let turn = if is_rotation { (arriving - from).abs() } else { DVec3::ZERO };
                    let mut pieces = turn.element_sum() / WIDEST_TURN;
                    if is_linear {
                        pieces = self.on_frames(pieces.max(pieces_for_euler_line(turn, tolerance)), knot - start);
                    } else if channel.is_layered() {
                        pieces = pieces.max(((knot - start) / frame).min(LAYERED_PIECES));
                    }
                    if pieces > 1e3 && !self.import.spend(Limit::Keys, pieces * 16.0) {
                        return Track::EMPTY;
                    }
                    let (pieces, start) = (whole(pieces), self.seconds(start));
                    let moment = |piece: u32| start + (seconds - start) * f64::from(piece) / f64::from(pieces);
                    for piece in 1..=pieces {
                        let value = match piece == pieces {
                            true => convert(arriving),
                            false if is_linear => convert(from.lerp(arriving, f64::from(piece) / f64::from(pieces))),
                            false => curve(moment(piece)),
                        };
                        let end = if piece == pieces { seconds } else { moment(piece) };
                        if is_linear {
                            track.push(end as f32, value);
                        } else {
                            track.follow(&curve, moment(piece - 1), (end, value), tolerance());
                        }
                    }
                }
                _ => track.push(seconds as f32, convert(arriving)),
            }
            let added = track.times.len() - known;
            if added > 16 && !self.import.spend(Limit::Keys, added as f64) {
                return Track::EMPTY;
            }
            if before.is_some() {
                track.push(seconds as f32, convert(exact));
            }
            let after = (has_jumps && knot < self.range.1).then(|| beside(1.0)).filter(is_jump);
            if let Some(after) = after {
                // The key's own moment still has its own value.
                let just_after = (seconds as f32).next_up().max(f32::MIN_POSITIVE.sqrt());
                track.push(just_after, convert(exact));
                track.push(just_after, convert(after));
            }
            previous = Some((knot, after.unwrap_or(exact)));
        }
        if has_jumps {
            (1..track.times.len()).for_each(|key| track.times[key] = track.times[key].max(track.times[key - 1]));
        }
        track
    }

    #[inline]
    fn seconds(&self, tick: f64) -> f64 {
        (tick - self.range.0) * self.seconds_per_tick
    }

    /// At least `pieces`. Where it costs little, one for each frame, so that the keys share their times with others.
    fn on_frames(&self, pieces: f64, ticks: f64) -> f64 {
        let frames = f64::from((ticks * self.seconds_per_tick * self.import.settings.frame_rate + 0.5) as u32);
        if pieces > 1.0 && pieces <= frames && frames <= 4.0 * pieces { frames } else { pieces }
    }

    /// The knots of all the channel's curves, or `None` if the file has run past its limit.
    fn knots<'a>(&self, channel: &'a Channel<'_>) -> Option<Cow<'a, [f64]>> {
        if !self.spend_knots(channel) {
            return None;
        }
        channel.curves().map(|curve| curve.knots(self.range)).reduce(|all, more| {
            if std::ptr::eq(&*all, &*more) || all == more {
                return all;
            }
            let (mut merged, mut i, mut j) = (Vec::with_capacity(all.len() + more.len()), 0, 0);
            while let (Some(&a), Some(&b)) = (all.get(i), more.get(j)) {
                merged.push(if a < b { a } else { b });
                (i, j) = (i + usize::from(a <= b), j + usize::from(b <= a));
            }
            merged.extend(all[i..].iter().chain(&more[j..]));
            merged.dedup();
            merged.into()
        })
    }
}

/// Rounded up, and at least 1. `ceil` is a library call on the processors that a plain build targets.
#[inline]
fn whole(pieces: f64) -> u32 {
    (pieces - 1e-6).min(4e9) as u32 + 1
}

/// How many arcs follow Euler angles that change steadily by `degrees`.
///
/// Two angles that change together bend the path by at most their product, and a bend strays by an eighth of itself.
#[inline]
fn pieces_for_euler_line(degrees: DVec3, tolerance: impl Fn() -> f32) -> f64 {
    let DVec3 { x, y, z } = degrees * 1_f64.to_radians();
    let stray = (x * y + y * z + z * x) / 8.0;
    if stray < 1e-6 { 1.0 } else { (stray / f64::from(tolerance())).sqrt() }
}

/// 1 or 0 for each key, switching halfway between keys that differ.
pub fn as_switch(track: &Track<f32>) -> Track<f32> {
    let mut switch = Track::EMPTY;
    let mut last: Option<(f32, f32)> = None;
    for (&time, value) in track.times.iter().zip(&track.values) {
        let state = f32::from(*value > 1e-3);
        match last {
            None => switch.push(0.0, state),
            Some((start, old)) if old != state => {
                [old, state].into_iter().for_each(|it| switch.push(start.midpoint(time), it))
            }
            _ => {}
        }
        last = Some((time, state));
    }
    switch
}
