//! The contents of a line: numbers, strings and `name(...)` parameters.

use encoding_rs::Encoding;
use kugutsu_core::glam::Vec3;
use kugutsu_core::{Cause, Error, Place, ReadOptions, Warning, WarningKind};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// Larger numbers count as damage. The square of this one is still finite.
pub(crate) const LARGEST: f32 = 1e15;
/// The share of the whole import that parsing takes.
pub(crate) const PARSING: f32 = 0.7;
/// How much of a line a message quotes.
const QUOTED_BYTES: usize = 48;

/// What the parsers of one object, or of the rest of the document, share.
pub(crate) struct Reader<'a> {
    pub file: &'a [u8],
    pub options: &'a ReadOptions,
    pub encoding: &'static Encoding,
    /// Lines end in a carriage return alone.
    pub bare_returns: bool,
    /// Bytes of the file that have been parsed.
    pub done: &'a AtomicUsize,
    pub faults: Faults,
}

/// Damage that was repaired on the way.
#[derive(Default)]
pub(crate) struct Faults {
    number: AtomicBool,
    text: AtomicBool,
}

impl<'a> Reader<'a> {
    /// A reader of the same file that notes its own faults.
    pub fn fork(&self) -> Self {
        Self { faults: Faults::default(), ..*self }
    }

    pub fn words(&'a self, line: &'a [u8]) -> Words<'a> {
        Words { reader: self, rest: line }
    }

    /// An error at `part` of the file. Its place is a byte: only the error that is returned has its line counted.
    pub fn error(&self, part: &[u8], cause: Cause) -> Error {
        cause.at(Place::Byte((part.as_ptr().addr() - self.file.as_ptr().addr()) as u64))
    }

    pub fn malformed(&self, part: &[u8], message: String) -> Error {
        self.error(part, Cause::Malformed(message))
    }

    /// The start of `part`, fit for a message.
    pub fn quote(&self, part: &[u8]) -> String {
        let (text, _) = self.encoding.decode_without_bom_handling(&part[..part.len().min(QUOTED_BYTES)]);
        format!("`{}`", text.trim().replace(char::is_control, " "))
    }

    /// Counts `bytes` as parsed, and lets the caller cancel.
    pub fn advance(&self, bytes: usize) -> Result<(), Cause> {
        let done = self.done.fetch_add(bytes, Relaxed) + bytes;
        self.options.progress.report(PARSING * (done as f32 / self.file.len() as f32))
    }

    /// `number` if it is sound, or else 0.
    pub fn mend(&self, number: f32) -> f32 {
        if number.abs() <= LARGEST {
            return number;
        }
        self.faults.number.store(true, Relaxed);
        0.0
    }

    /// Warns of the faults so far, as those of `object`, and forgets them.
    pub fn report(&self, object: &str, warnings: &mut Vec<Warning>) {
        if self.faults.number.swap(false, Relaxed) {
            let message = "numbers that are infinite, undefined or absurdly large were read as 0";
            warnings.push(Warning::new(WarningKind::Repaired, object, message));
        }
        if self.faults.text.swap(false, Relaxed) {
            let message =
                format!("a name or path is not valid {}; choose another with --encoding", self.encoding.name());
            warnings.push(Warning::new(WarningKind::Encoding, object, message));
        }
    }
}

/// A cursor on one line.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    reader: &'a Reader<'a>,
    rest: &'a [u8],
}

#[inline]
fn ends_word(byte: u8) -> bool {
    byte <= b' ' || byte == b')' || byte == b'('
}

impl<'a> Words<'a> {
    /// Passes over blanks, and says whether a value follows before the end of the line or of the parameter.
    #[inline]
    pub fn has_value(&mut self) -> bool {
        while let [..=b' ', rest @ ..] = self.rest {
            self.rest = rest;
        }
        !matches!(self.rest, [] | [b')', ..])
    }

    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.has_value();
        let length = self.rest.iter().position(|&byte| ends_word(byte) || byte == b'"').unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(length);
        word
    }

    /// The next word or string, in lower case.
    pub fn keyword(&mut self) -> String {
        String::from_utf8_lossy(self.raw_string()).to_ascii_lowercase()
    }

    fn raw_string(&mut self) -> &'a [u8] {
        self.has_value();
        let Some(inside) = self.rest.strip_prefix(b"\"") else { return self.word() };
        // No encoding that Metasequoia uses has a quote as a second byte.
        let (string, rest) = inside.split_at(memchr::memchr(b'"', inside).unwrap_or(inside.len()));
        self.rest = &rest[rest.len().min(1)..];
        string
    }

    /// The next string, or word, decoded.
    pub fn string(&mut self) -> String {
        let (text, garbled) = self.reader.encoding.decode_without_bom_handling(self.raw_string());
        self.reader.faults.text.fetch_or(garbled, Relaxed);
        text.into_owned()
    }

    /// Moves on to just inside the next `name(`, and gives the name.
    #[inline]
    pub fn parameter(&mut self) -> Option<&'a [u8]> {
        loop {
            let name = self.word();
            self.has_value();
            match self.rest {
                [] => return None,
                [b'(', rest @ ..] => {
                    self.rest = rest;
                    return Some(name);
                }
                [b')', rest @ ..] => self.rest = rest,
                [b'"', ..] => _ = self.raw_string(),
                _ => {}
            }
        }
    }

    /// Moves past the end of the parameter, whatever is left in it.
    #[inline]
    pub fn close(&mut self) -> Result<(), Error> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.rest {
                [] => return Err(self.reader.malformed(self.rest, "a ( has no ) on its line".into())),
                [b'"', ..] => _ = self.raw_string(),
                [byte, rest @ ..] => {
                    depth = depth + usize::from(*byte == b'(') - usize::from(*byte == b')');
                    self.rest = rest;
                }
            }
        }
        Ok(())
    }

    #[inline]
    pub fn number(&mut self) -> Result<f32, Error> {
        self.has_value();
        if let Ok((number, length)) = fast_float2::parse_partial::<f32, _>(self.rest)
            && number.abs() <= LARGEST
            && self.rest.get(length).is_none_or(|&byte| ends_word(byte))
        {
            self.rest = &self.rest[length..];
            return Ok(number);
        }
        self.odd_number()
    }

    #[cold]
    fn odd_number(&mut self) -> Result<f32, Error> {
        let word = self.word();
        // Microsoft's C library writes `-1.#IND00`, `1.#INF00` and `-nan(ind)`.
        if !word.contains(&b'#') && fast_float2::parse::<f32, _>(word).is_err() {
            return Err(self.unexpected(word, "a number"));
        }
        if let Some(rest) = self.rest.strip_prefix(b"(") {
            self.rest = rest;
            self.close()?;
        }
        Ok(self.reader.mend(f32::NAN))
    }

    /// A whole number. One that is too long becomes the largest.
    #[inline]
    pub fn integer(&mut self) -> Result<i64, Error> {
        self.has_value();
        let digits = self.rest.strip_prefix(b"-").unwrap_or(self.rest);
        let (mut value, mut rest) = (0_i64, digits);
        while let [digit @ b'0'..=b'9', after @ ..] = rest {
            (value, rest) = ((value * 10 + i64::from(digit - b'0')).min(1 << 40), after);
        }
        if rest.len() == digits.len() || rest.first().is_some_and(|&byte| !ends_word(byte)) {
            let word = self.word();
            return Err(self.unexpected(word, "a whole number"));
        }
        let negative = digits.len() < self.rest.len();
        self.rest = rest;
        Ok(if negative { -value } else { value })
    }

    /// A switch, mode or count, which some exporters write with decimals. A negative one is 0.
    pub fn setting(&mut self) -> Result<u32, Error> {
        Ok(self.number()? as u32)
    }

    #[inline]
    pub fn vector(&mut self) -> Result<Vec3, Error> {
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }

    #[cold]
    fn unexpected(&self, word: &[u8], wanted: &str) -> Error {
        let found = if word.is_empty() { "nothing".into() } else { self.reader.quote(word) };
        self.reader.malformed(word, format!("expected {wanted}, but found {found}"))
    }
}
