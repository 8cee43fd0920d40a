//! The ASCII syntax. One pass finds the records, and leaves their values as text.
//!
//! Line ends mean nothing except to comments: a record's values run to the next brace or the next `Name:`.

use super::{File, Record, Value};
use kugutsu_core::{Cause, Error, Limit, Limits, Place};
use memchr::{memchr, memchr2, memmem};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

pub struct Entry {
    name_start: usize,
    values_start: usize,
    values_end: usize,
    name_size: u32,
    /// How many entries it spans, with all below it.
    size: u32,
}

impl Entry {
    #[inline]
    pub fn record<'a>(&self, file: &'a File<'a>, index: usize) -> Record<'a> {
        let name = &file.bytes[self.name_start..][..self.name_size as usize];
        let values = &file.bytes[self.values_start..self.values_end];
        Record { file, name, values, children: (index + 1, index + self.size as usize) }
    }
}

pub fn recognizes(bytes: &[u8]) -> bool {
    let text = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let first = skip_separators(text);
    let opens_with =
        |name: &&str| first.strip_prefix(name.as_bytes()).is_some_and(|it| it.trim_ascii_start().starts_with(b":"));
    text.trim_ascii_start().starts_with(b"; FBX")
        || ["FBXHeaderExtension", "Definitions", "Objects"].iter().any(opens_with)
}

/// Reads `; FBX 6.1.0 project file`.
pub fn version_in_comment(bytes: &[u8]) -> Option<u32> {
    let start = memmem::find(&bytes[..bytes.len().min(64)], b"; FBX ")?;
    let &[major @ b'1'..=b'9', b'.', minor @ b'0'..=b'9'] = bytes[start + 6..].first_chunk()? else { return None };
    Some(u32::from(major - b'0') * 1000 + u32::from(minor - b'0') * 100)
}

pub fn line_at(bytes: &[u8], offset: usize) -> Place {
    Place::Line(memchr::memchr_iter(b'\n', &bytes[..offset]).count() as u64 + 1)
}

/// The offset of the next byte that gives the file its structure.
#[inline]
fn next_mark(bytes: &[u8], from: usize) -> Option<usize> {
    let is_mark = |byte: u8| (byte == b'"') | (byte | 1 == b';') | (byte == b'{') | (byte == b'}');
    // Long lists of numbers are passed in blocks, whose test the compiler does with vector instructions.
    let near = &bytes[from..bytes.len().min(from + 8)];
    if let Some(at) = near.iter().position(|&byte| is_mark(byte)) {
        return Some(from + at);
    }
    let is_plain = |block: &[u8]| block.iter().fold(0, |any, &byte| any | u8::from(is_mark(byte))) == 0;
    let skip = |from: usize, size: usize, most: usize| {
        from + size * bytes[from..].chunks_exact(size).take(most).take_while(|block| is_plain(block)).count()
    };
    let near = skip(from, 16, 8);
    let from = if near < from + 128 { near } else { skip(skip(near, 128, usize::MAX), 16, 8) };
    bytes[from..].iter().position(|&byte| is_mark(byte)).map(|at| from + at)
}

pub fn index(bytes: &[u8], limits: &Limits) -> Result<Vec<Entry>, Error> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let fail = |cause: Cause, at: usize| Err(cause.at(line_at(bytes, at)));
    // Whether the last entry's values are still running on.
    let mut in_values = false;
    let mut at = if bytes.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    while let Some(mark) = next_mark(bytes, at) {
        let from = std::mem::replace(&mut at, mark + 1);
        let mut end_values = |end: usize| {
            if let Some(last) = entries.last_mut().filter(|_| in_values) {
                last.values_end = end;
            }
        };
        match bytes[mark] {
            b';' => at += memchr2(b'\n', b'\r', &bytes[at..]).unwrap_or(bytes.len() - at),
            b'"' => match memchr(b'"', &bytes[at..]) {
                Some(size) => at += size + 1,
                None => return fail(Cause::Truncated("inside a string".into()), mark),
            },
            b':' => {
                let before = bytes[from..mark].trim_ascii_end();
                let name_size = before.iter().rev().take_while(|&&byte| byte > b' ' && byte != b',').count();
                let name_start = from + before.len() - name_size;
                end_values(name_start);
                in_values = true;
                entries.push(Entry {
                    name_start,
                    name_size: name_size as u32,
                    values_start: at,
                    values_end: bytes.len(),
                    size: 1,
                });
            }
            b'{' if in_values => {
                end_values(mark);
                in_values = false;
                open.push(entries.len() - 1);
                if let Err(cause) = limits.check(Limit::Depth, open.len() as u64) {
                    return fail(cause, mark);
                }
            }
            b'}' if let Some(parent) = open.pop() => {
                end_values(mark);
                in_values = false;
                entries[parent].size = (entries.len() - parent) as u32;
            }
            brace => return fail(Cause::Malformed(format!("a stray {}", char::from(brace))), mark),
        }
    }
    // A whole file ends with a closing brace.
    let unclosed = open.last().map(|&entry| &entries[entry]).or(entries.last().filter(|_| in_values));
    match unclosed {
        Some(entry) => {
            let name = bytes[entry.name_start..][..entry.name_size as usize].escape_ascii();
            fail(Cause::Truncated(format!("inside the record {name}")), bytes.len())
        }
        None if !bytes[at..].trim_ascii().iter().all(|&byte| byte < b' ') => {
            fail(Cause::Truncated("inside a name".into()), at)
        }
        None => Ok(entries),
    }
}

#[inline(always)]
fn is_separator(byte: u8) -> bool {
    byte <= b' ' || byte == b','
}

/// Skips commas, white space and comments.
#[inline(always)]
fn skip_separators(mut text: &[u8]) -> &[u8] {
    loop {
        text = match text {
            [byte, rest @ ..] if is_separator(*byte) => rest,
            [b';', rest @ ..] => &rest[memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())..],
            _ => return text,
        };
    }
}

/// [`value`] for the many places that read a few values, and should not each hold a copy of it.
#[inline(never)]
pub fn split_value(mut text: &[u8]) -> (Option<Value<'_>>, &[u8]) {
    (value(&mut text, false), text)
}

/// With `as_float`, a whole number is not told apart from others, which saves a pass over its digits.
#[inline(always)]
pub fn value<'a>(rest: &mut &'a [u8], as_float: bool) -> Option<Value<'a>> {
    let text = skip_separators(rest);
    let sign = usize::from(*text.first()? == b'-');
    let (mut size, mut magnitude) = (sign, 0_i64);
    while !as_float && let Some(digit @ 0..=9) = text.get(size).map(|byte| byte.wrapping_sub(b'0')) {
        (size, magnitude) = (size + 1, magnitude.wrapping_mul(10).wrapping_add(digit.into()));
    }
    let ends_at = |size: usize| text.get(size).is_none_or(|&byte| is_separator(byte) || byte == b';');
    let (value, size) = if size > sign && size <= 20 && ends_at(size) {
        (Value::Integer(if sign == 1 { magnitude.wrapping_neg() } else { magnitude }), size)
    } else if let [b'"', inside @ ..] = text {
        let size = memchr(b'"', inside)?;
        (Value::Bytes(&inside[..size]), size + 2)
    } else if let Some((float, size)) = fast_float2::parse_partial(text).ok().filter(|parsed| ends_at(parsed.1)) {
        (Value::Float(float), size)
    } else {
        word(text)
    };
    *rest = &text[size..];
    Some(value)
}

/// A bare letter, or one of the ways in which C libraries print what is not a number, such as `-1.#IND`.
fn word(text: &[u8]) -> (Value<'_>, usize) {
    let size = text.iter().position(|&byte| is_separator(byte) || byte == b';').unwrap_or(text.len());
    let is_letter = size == 1 && text[0].is_ascii_alphabetic();
    (if is_letter { Value::Integer(text[0].into()) } else { Value::Float(f64::NAN) }, size)
}
