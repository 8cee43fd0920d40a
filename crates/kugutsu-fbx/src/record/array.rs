//! Turns a record's numbers into a vector of the type that the caller wants, with no copy in between.

use super::{Record, Value, ascii};
use kugutsu_core::Limit;
use rayon::prelude::*;
use std::cell::RefCell;
use zlib_rs::{Inflate, InflateFlush, Status};

/// Arrays are inflated in pieces that stay in the cache while they are converted.
const INFLATED_PIECE: usize = 256 << 10;
/// Longer text is parsed on several threads.
const TEXT_PIECE: usize = 24 << 10;
/// Deflate cannot shrink data more than this.
const BEST_RATIO: usize = 1032;

thread_local! {
    // Setting up a decoder costs more than inflating a small array.
    static DECODER: RefCell<(Inflate, Vec<u8>)> = RefCell::new((Inflate::new(true, 15), Vec::new()));
}

/// An array in a binary file, as it is stored.
#[derive(Clone, Copy)]
pub struct Packed<'a> {
    pub(super) data: &'a [u8],
    pub(super) count: u32,
    pub(super) kind: u8,
    pub(super) deflated: bool,
    pub(super) big_endian: bool,
}

/// What the numbers of an array can be read as.
pub trait Element: Copy + Send + Sync {
    /// Whether such numbers are seldom whole.
    const IS_FRACTIONAL: bool = false;

    fn from_integer(integer: i64) -> Self;
    fn from_double(double: f64) -> Self;

    #[inline(always)]
    fn from_single(single: f32) -> Self {
        Self::from_double(single.into())
    }
}

macro_rules! casting_elements {
    ($($type:ty: $is_fractional:literal),*) => {$(
        impl Element for $type {
            const IS_FRACTIONAL: bool = $is_fractional;

            #[inline(always)]
            fn from_integer(integer: i64) -> Self {
                integer as Self
            }

            #[inline(always)]
            fn from_double(double: f64) -> Self {
                double as Self
            }

            #[inline(always)]
            fn from_single(single: f32) -> Self {
                single as Self
            }
        }
    )*};
}

// A negative integer keeps its bits as a `u32`. Most that is read as `f64` is key times.
casting_elements!(f32: true, f64: false, u32: false);

/// The bits of an `f32`, which ASCII files spell as an integer where they may not be a number at all.
#[derive(Clone, Copy, Default)]
pub struct Bits(pub u32);

impl Element for Bits {
    fn from_integer(integer: i64) -> Self {
        Self(integer as u32)
    }

    fn from_double(double: f64) -> Self {
        Self::from_single(double as f32)
    }

    fn from_single(single: f32) -> Self {
        Self(single.to_bits())
    }
}

impl<'a> Record<'a> {
    /// The record that holds the numbers: in the ASCII form `Name: *3 { a: 1,2,3 }` it is the child.
    pub fn number_holder(&self) -> Self {
        if self.file.is_binary() || !self.values.trim_ascii_start().starts_with(b"*") {
            return *self;
        }
        self.child("a").unwrap_or(Self { values: &[], ..*self })
    }

    /// The values as numbers, whether they are stored as one array or, in old versions, one by one.
    pub fn numbers<T: Element>(&self) -> Vec<T> {
        if !self.file.is_binary() {
            return parse_text(self.number_holder().values);
        }
        match self.values().next() {
            Some(Value::Array(packed)) => self.unpack(packed),
            _ => self.values().filter_map(element).collect(),
        }
    }

    /// Whether an ASCII array gave more numbers than it declares, none of them with a decimal point.
    pub fn is_split_at_decimal_commas(&self, found: usize) -> bool {
        let declared = self.values.trim_ascii_start().strip_prefix(b"*").filter(|_| !self.file.is_binary());
        let declared = declared.and_then(|mut count| ascii::value(&mut count, false)?.integer());
        declared.is_some_and(|count| found as i64 > count)
            && memchr::memchr(b'.', self.number_holder().values).is_none()
    }

    /// The one number that all the values equal, if that shows without allocating.
    pub fn only_number<T: Element + PartialEq>(&self) -> Option<T> {
        let mut values = self.number_holder().values();
        match values.next()? {
            Value::Array(packed) if packed.deflated || packed.big_endian || packed.element_size() != 4 => None,
            Value::Array(Packed { data, kind, .. }) => {
                let (&first, rest) = data.split_first_chunk()?;
                let number = if kind == b'f' {
                    T::from_single(f32::from_le_bytes(first))
                } else {
                    T::from_integer(i32::from_le_bytes(first).into())
                };
                rest.as_chunks().0.iter().all(|word| *word == first).then_some(number)
            }
            first => element::<T>(first).filter(|&first| values.all(|value| element(value) == Some(first))),
        }
    }

    fn unpack<T: Element>(&self, packed: Packed<'a>) -> Vec<T> {
        let size = u64::from(packed.count) * packed.element_size();
        let most = packed.data.len() as u64 * if packed.deflated { BEST_RATIO as u64 } else { 1 };
        if size > most {
            self.malformed(&format!("declares {} numbers, but holds fewer", packed.count));
        } else if packed.deflated
            && let Err(cause) = self.file.limits.check(Limit::Inflated, size)
        {
            self.fail(cause);
        }
        if size == 0 || self.has_failed() {
            return Vec::new();
        }
        // Real arrays shrink less than this. One that claims more gets its memory as its bytes turn up.
        let mut out = Vec::with_capacity((packed.count as usize).min(packed.data.len().saturating_mul(64)));
        if !packed.deflated {
            packed.convert(&packed.data[..size as usize], &mut out);
        } else if DECODER.with_borrow_mut(|(decoder, piece)| packed.inflate(decoder, piece, size, &mut out)).is_none() {
            self.malformed("has damaged compressed data");
            out.clear();
        }
        out
    }
}

impl Packed<'_> {
    fn element_size(&self) -> u64 {
        match self.kind {
            b'd' | b'l' => 8,
            b'f' | b'i' => 4,
            _ => 1,
        }
    }

    fn inflate<T: Element>(
        &self,
        decoder: &mut Inflate,
        piece: &mut Vec<u8>,
        size: u64,
        out: &mut Vec<T>,
    ) -> Option<()> {
        decoder.reset(true);
        // Room to spare keeps the decoder in its fast loop to the end of a small array.
        let room = (size.next_multiple_of(8) + 512).min(INFLATED_PIECE as u64) as usize;
        if piece.len() < room {
            piece.resize(room, 0);
        }
        loop {
            let before = decoder.total_out();
            let input = &self.data[decoder.total_in() as usize..];
            let status = decoder.decompress(input, &mut piece[..room], InflateFlush::NoFlush).ok()?;
            let gained = (decoder.total_out().min(size) - before) as usize;
            self.convert(&piece[..gained], out);
            if decoder.total_out() >= size {
                return Some(());
            } else if status == Status::StreamEnd || gained < room {
                return None;
            }
        }
    }

    fn convert<T: Element>(&self, bytes: &[u8], out: &mut Vec<T>) {
        match self.kind {
            b'd' => self.extend(out, bytes, |it| T::from_double(f64::from_le_bytes(it))),
            b'f' => self.extend(out, bytes, |it| T::from_single(f32::from_le_bytes(it))),
            b'l' => self.extend(out, bytes, |it| T::from_integer(i64::from_le_bytes(it))),
            b'i' => self.extend(out, bytes, |it| T::from_integer(i32::from_le_bytes(it).into())),
            _ => self.extend(out, bytes, |[byte]| T::from_integer(byte.into())),
        }
    }

    #[inline(always)]
    fn extend<T, const N: usize>(&self, out: &mut Vec<T>, bytes: &[u8], read: impl Fn([u8; N]) -> T) {
        let elements = bytes.as_chunks::<N>().0.iter();
        if self.big_endian {
            out.extend(elements.map(|element| read(std::array::from_fn(|byte| element[N - 1 - byte]))));
        } else {
            out.extend(elements.map(|&element| read(element)));
        }
    }
}

#[inline(always)]
fn element<T: Element>(value: Value<'_>) -> Option<T> {
    match value {
        Value::Integer(integer) => Some(T::from_integer(integer)),
        Value::Float(float) => Some(T::from_double(float)),
        Value::Bytes(&[letter]) => Some(T::from_integer(letter.into())),
        _ => None,
    }
}

fn parse_text<T: Element>(mut text: &[u8]) -> Vec<T> {
    let parse = |mut text: &[u8]| {
        let mut out = Vec::with_capacity(memchr::memchr_iter(b',', text).count() + 1);
        while let Some(value) = ascii::value(&mut text, T::IS_FRACTIONAL) {
            out.extend(element::<T>(value));
        }
        out
    };
    // A comma inside a comment is no place to cut.
    if text.len() < 2 * TEXT_PIECE || memchr::memchr(b';', text).is_some() {
        return parse(text);
    }
    let mut pieces = Vec::new();
    while let Some(comma) = text.get(TEXT_PIECE..).and_then(|rest| memchr::memchr(b',', rest)) {
        pieces.extend(text.split_off(..TEXT_PIECE + comma));
    }
    pieces.push(text);
    pieces.into_par_iter().map(parse).collect::<Vec<_>>().concat()
}
