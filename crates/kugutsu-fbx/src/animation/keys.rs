//! Decodes a curve's keys: parallel arrays in version 7, one mixed list before it.

use crate::document::Document;
use crate::record::{Bits, Element, Record};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// The bits of `KeyAttrFlags`.
pub mod flag {
    pub const CONSTANT: u32 = 1 << 1;
    pub const LINEAR: u32 = 1 << 2;
    pub const CUBIC: u32 = 1 << 3;
    /// On a constant key: the next key's value holds, not this one's.
    pub const TAKES_NEXT: u32 = 1 << 8;
    pub const TCB: u32 = 1 << 9;
    pub const USER: u32 = 1 << 10;
    pub const CLAMP: u32 = 1 << 12;
    pub const TIME_INDEPENDENT: u32 = 1 << 13;
    pub const NO_OVERSHOOT: u32 = 1 << 14;
    pub const WEIGHTED_OUT: u32 = 1 << 24;
    pub const WEIGHTED_IN: u32 = 1 << 25;
}

/// A handle's length as a share of its span, unless it is weighted.
pub const PLAIN_WEIGHT: f32 = 1.0 / 3.0;

/// The numbers that shape the span after a cubic key.
#[derive(Clone, Copy)]
pub struct Handles {
    /// The slope out of this key and into the next, per second. Automatic keys keep their bias here, and TCB keys
    /// their tension, continuity and bias.
    pub numbers: [f32; 3],
    /// The length of the handle out of this key and into the next.
    pub weights: [f32; 2],
}

const FLAT: Handles = Handles { numbers: [0.0; 3], weights: [PLAIN_WEIGHT; 2] };

/// At least one key. Neighbouring keys with the same flags and handles form a run.
pub struct Keys<'a> {
    /// In ticks, ascending.
    pub times: Arc<Vec<f64>>,
    pub values: Arc<Vec<f32>>,
    /// For each run.
    pub run_flags: Vec<u32>,
    record: Record<'a>,
    has_bit_patterns: bool,
    // Most curves are baked or still, and never need these.
    run_of_key: OnceCell<Vec<u32>>,
    run_handles: OnceCell<Vec<Handles>>,
}

/// Decodes equal arrays once. In baked animation most curves have the same times, and many the same values.
#[derive(Default)]
pub struct Decoder {
    times: Shared<f64>,
    values: Shared<f32>,
    pub has_repaired: AtomicBool,
}

/// By the hash of their stored form: where that lies in the file, and the numbers.
#[derive(Default)]
struct Shared<T>(Mutex<HashMap<u64, Known<T>>>, RandomState);
type Known<T> = (Range<usize>, Arc<Vec<T>>);

fn shared<T: Element>(Shared(known, hasher): &Shared<T>, array: Record<'_>, repair: impl Fn(&mut [T])) -> Arc<Vec<T>> {
    let (holder, lock) = (array.number_holder(), || known.lock().unwrap_or_else(PoisonError::into_inner));
    let decode = || {
        let mut numbers = holder.numbers();
        repair(&mut numbers);
        Arc::new(numbers)
    };
    if holder.stored_values().len() < 24 {
        return decode();
    }
    // The long passes over the bytes stay outside the lock.
    let hash = hasher.hash_one(holder.stored_values());
    let found = lock().get(&hash).cloned();
    match found {
        Some((place, numbers)) if holder.has_values_of(place.clone()) => numbers,
        _ => {
            let numbers = decode();
            lock().insert(hash, (holder.place_of_values(), numbers.clone()));
            numbers
        }
    }
}

/// A key that is out of order, or not a number, takes the time of the one before it.
fn repair_times(times: &mut [f64]) {
    if !times.is_sorted() || times.first().zip(times.last()).is_some_and(|(a, b)| (a.abs() + b.abs()).min(2e19) == 2e19)
    {
        let mut latest = -9e18_f64;
        for time in times {
            latest = latest.max(*time).min(9e18);
            *time = latest;
        }
    }
}

impl Decoder {
    /// A value that is not a number takes the one before it.
    fn repair_values(&self, values: &mut [f32]) {
        let is_usable = |value: &f32| value.abs() < 1e30;
        if !values.iter().fold(true, |sound, value| sound & is_usable(value)) {
            self.has_repaired.store(true, Relaxed);
            let mut last = values.iter().copied().find(is_usable).unwrap_or(0.0);
            for value in values {
                last = Some(*value).filter(is_usable).unwrap_or(last);
                *value = last;
            }
        }
    }
}

/// What a curve's record holds.
pub enum Decoded<'a> {
    /// One value throughout, which needs no times.
    Still(f32),
    Keys(Keys<'a>),
}

impl Decoder {
    /// `None` if the curve has no keys. With `needs_times`, a still curve gives its keys too.
    pub fn decode<'a>(&self, record: Record<'a>, document: &Document<'_>, needs_times: bool) -> Option<Decoded<'a>> {
        let (mut times, mut values, mut flags) = (None, None, None);
        for child in record.children() {
            match child.name {
                b"KeyTime" => times = Some(child),
                b"KeyValueFloat" => values = Some(child),
                b"KeyAttrFlags" => flags = Some(child),
                b"Key" => return old_keys(self, record, child, document.version).map(Decoded::Keys),
                _ => {}
            }
            if flags.is_some() && values.is_some() && times.is_some() {
                break;
            }
        }
        let (times, values) = times.zip(values)?;
        let one_flag = flags.and_then(|flags| flags.only_number::<u32>());
        let may_be_still = !needs_times && one_flag.is_some_and(|flags| flags & flag::CUBIC == 0);
        if may_be_still && let Some(value) = values.only_number::<f32>().filter(|value| value.abs() < 1e30) {
            return Some(Decoded::Still(value));
        }
        let mut values = shared(&self.values, values, |values| self.repair_values(values));
        if may_be_still && values.iter().all(|value| *value == values[0]) {
            return values.first().copied().map(Decoded::Still);
        }

        let mut times = shared(&self.times, times, repair_times);
        let count = times.len().min(values.len());
        if times.len() != values.len() {
            self.has_repaired.store(true, Relaxed);
            (times, values) = (Arc::new(times[..count].to_vec()), Arc::new(values[..count].to_vec()));
        }
        if count == 0 {
            return None;
        }
        let run_flags = flags.map_or_else(Vec::new, |flags| flags.numbers());
        let (run_of_key, run_handles) = Default::default();
        let has_bit_patterns = document.is_binary || document.version >= 7200;
        Some(Decoded::Keys(Keys { times, values, run_flags, record, has_bit_patterns, run_of_key, run_handles }))
    }
}

impl Keys<'_> {
    #[inline]
    fn run(&self, key: usize) -> usize {
        if self.run_flags.len() <= 1 {
            return 0;
        }
        let expand = || {
            let lengths = self.record.array::<u32>("KeyAttrRefCount").into_iter().zip(0..);
            lengths.flat_map(|(length, run)| std::iter::repeat_n(run, length as usize)).take(self.times.len()).collect()
        };
        self.run_of_key.get_or_init(expand).get(key).map_or(usize::MAX, |&run| run as usize)
    }

    #[inline]
    pub fn flags(&self, key: usize) -> u32 {
        self.run_flags.get(self.run(key)).copied().unwrap_or(flag::LINEAR)
    }

    pub fn handles(&self, key: usize) -> Handles {
        self.run_handles().get(self.run(key)).copied().unwrap_or(FLAT)
    }

    pub fn run_handles(&self) -> &[Handles] {
        self.run_handles.get_or_init(|| {
            let words: Vec<u32> = match self.has_bit_patterns {
                true => self.record.array::<Bits>("KeyAttrDataFloat").into_iter().map(|bits| bits.0).collect(),
                false => self.record.array::<f32>("KeyAttrDataFloat").into_iter().map(f32::to_bits).collect(),
            };
            let handles = |(&[a, b, c, _], &flags): (&[u32; 4], &u32)| {
                // The third word doubles as two weights, in ten-thousandths.
                let weight = |flag: u32, half: u32| if flags & flag == 0 { PLAIN_WEIGHT } else { half as f32 / 1e4 };
                let weights = [weight(flag::WEIGHTED_OUT, c & 0xFFFF), weight(flag::WEIGHTED_IN, c >> 16)];
                usable(Handles { numbers: [a, b, c].map(f32::from_bits), weights })
            };
            words.as_chunks().0.iter().zip(&self.run_flags).map(handles).collect()
        })
    }
}

fn usable(mut handles: Handles) -> Handles {
    crate::mesh::zero_unless_finite(&mut handles.numbers);
    Handles {
        weights: handles.weights.map(|weight| if weight >= 0.0 { weight.min(1.0) } else { PLAIN_WEIGHT }),
        ..handles
    }
}

/// Each key is a time, a value, and a letter for its interpolation, which more letters and numbers may follow.
fn old_keys<'a>(decoder: &Decoder, record: Record<'a>, list: Record<'a>, version: u32) -> Option<Keys<'a>> {
    let usual = if version < 5000 {
        4003
    } else if version < 6000 {
        4004
    } else {
        4005
    };
    let layout = record.integer("KeyVer").filter(|&layout| layout > 0).unwrap_or(usual);
    let numbers = list.numbers::<f64>();
    let mut rest = numbers.as_slice();
    let (mut times, mut values, mut run_flags, mut run_handles) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    while let [time, value, after @ ..] = rest {
        rest = after;
        let Some((flags, handles)) = old_interpolation(&mut rest, layout) else {
            list.malformed(&format!("has an unknown kind of key after {} good ones", times.len()));
            return None;
        };
        times.push(*time);
        values.push(*value as f32);
        run_flags.push(flags);
        run_handles.push(usable(handles));
    }
    repair_times(&mut times);
    decoder.repair_values(&mut values);
    let (run_of_key, run_handles) = (OnceCell::from((0..times.len() as u32).collect::<Vec<_>>()), run_handles.into());
    let (times, values) = (Arc::new(times), Arc::new(values));
    (!times.is_empty()).then_some(Keys {
        times,
        values,
        run_flags,
        record,
        has_bit_patterns: false,
        run_of_key,
        run_handles,
    })
}

fn old_interpolation(rest: &mut &[f64], layout: i64) -> Option<(u32, Handles)> {
    const AUTOMATIC: u32 = flag::CUBIC | flag::NO_OVERSHOOT | flag::TIME_INDEPENDENT;
    let mut next = || rest.split_off_first().map(|&number| number as f32);
    match next()? as u8 {
        b'L' => return Some((flag::LINEAR, FLAT)),
        b'C' if layout >= 4004 && next()? as u8 == b'n' => return Some((flag::CONSTANT | flag::TAKES_NEXT, FLAT)),
        b'C' => return Some((flag::CONSTANT, FLAT)),
        b'U' => {}
        _ => return None,
    }
    // The kind of tangent decides how many numbers follow, and then how many groups of weights.
    let is_late = usize::from(layout >= 4005);
    let (flags, numbers, groups) = match next()? as u8 {
        b's' | b'b' => (flag::CUBIC | flag::USER, 2, usize::from(layout != 4003)),
        b'a' => (AUTOMATIC, 0, is_late),
        b'd' => (AUTOMATIC, 1, 1),
        b'p' | b'q' => (AUTOMATIC, 2, 1 + is_late),
        b't' => (AUTOMATIC, 3, 0),
        _ => return None,
    };
    let mut handles = FLAT;
    for index in 0..numbers {
        let number = next()?;
        handles.numbers[index] = if flags == AUTOMATIC { 0.0 } else { number };
    }
    for _ in 0..groups {
        match next()? as u8 {
            b'a' => handles.weights = [next()?, next()?],
            b'r' => handles.weights[0] = next()?,
            b'l' => handles.weights[1] = next()?,
            b'n' | b'c' => {}
            _ => return None,
        }
    }
    Some((flags, handles))
}
