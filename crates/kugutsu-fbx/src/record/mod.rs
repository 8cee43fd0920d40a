//! The tree of named records that both syntaxes spell. Nothing is decoded until it is asked for.
//!
//! Damage is therefore found late, on any thread. It is noted in the [`File`], the accessor gives what it could read,
//! and [`File::check`] turns the note into the import's error.

mod array;
mod ascii;
mod binary;

pub use array::{Bits, Element};

use kugutsu_core::{Cause, Error, Limits, Place};
use std::ops::Range;
use std::sync::OnceLock;

pub const DECIMAL_COMMAS: &str =
    "has too many numbers: the file was saved with decimal commas, so its numbers cannot be told apart";

/// An FBX file in either syntax.
pub struct File<'a> {
    bytes: &'a [u8],
    syntax: Syntax,
    limits: Limits,
    fault: OnceLock<Error>,
}

enum Syntax {
    Binary(binary::Layout),
    Ascii(Vec<ascii::Entry>),
}

pub fn recognizes(bytes: &[u8]) -> bool {
    binary::recognizes(bytes) || ascii::recognizes(bytes)
}

impl<'a> File<'a> {
    pub fn open(bytes: &'a [u8], limits: Limits) -> Result<Self, Error> {
        let syntax = if binary::recognizes(bytes) {
            Syntax::Binary(binary::Layout::read(bytes)?)
        } else if ascii::recognizes(bytes) {
            Syntax::Ascii(ascii::index(bytes, &limits)?)
        } else {
            return Err(Cause::NotAModel("in some other format").into());
        };
        Ok(Self { bytes, syntax, limits, fault: OnceLock::new() })
    }

    pub fn is_binary(&self) -> bool {
        matches!(self.syntax, Syntax::Binary(_))
    }

    /// The version, such as 7400.
    pub fn version(&self) -> u32 {
        if let Syntax::Binary(layout) = &self.syntax {
            return layout.version;
        }
        let stated = self.root().child("FBXHeaderExtension").and_then(|header| header.integer("FBXVersion"));
        let unstated = || ascii::version_in_comment(self.bytes).unwrap_or(7400);
        stated.map_or_else(unstated, |version| version as u32)
    }

    /// A nameless record whose children are the top level.
    pub fn root(&self) -> Record<'_> {
        let children = match &self.syntax {
            Syntax::Binary(_) => (binary::HEADER_SIZE, self.bytes.len()),
            Syntax::Ascii(entries) => (0, entries.len()),
        };
        Record { file: self, name: &self.bytes[..0], values: &[], children }
    }

    /// Fails if damage has been found.
    pub fn check(self) -> Result<(), Error> {
        self.fault.into_inner().map_or(Ok(()), Err)
    }

    #[cold]
    fn fail_at_value(&self, value: &[u8]) {
        let offset = value.as_ptr().addr() - self.bytes.as_ptr().addr();
        self.fail(offset, Cause::Malformed("a value has an unknown type or overruns its record".into()));
    }

    #[cold]
    fn fail(&self, offset: usize, cause: Cause) {
        let place = || if self.is_binary() { Place::Byte(offset as u64) } else { ascii::line_at(self.bytes, offset) };
        self.fault.get_or_init(|| cause.at(place()));
    }
}

/// A name, a list of values, and child records.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    file: &'a File<'a>,
    pub name: &'a [u8],
    values: &'a [u8],
    /// Byte offsets in a binary file, entry indices in an ASCII one.
    children: (usize, usize),
}

/// One value of a record.
#[derive(Clone, Copy)]
pub enum Value<'a> {
    /// Also a bare letter, such as the `Y` of `Shading: Y`.
    Integer(i64),
    Float(f64),
    /// A string, or raw data.
    Bytes(&'a [u8]),
    Array(array::Packed<'a>),
}

impl<'a> Value<'a> {
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    #[inline]
    pub fn integer(self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(integer),
            Self::Float(float) => Some(float as i64),
            _ => None,
        }
    }

    #[inline]
    pub fn bytes(self) -> Option<&'a [u8]> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }
}

impl<'a> Record<'a> {
    #[inline]
    pub fn children(&self) -> Children<'a> {
        Children { file: self.file, next: self.children.0, end: self.children.1 }
    }

    #[inline]
    pub fn is(&self, name: &str) -> bool {
        self.name == name.as_bytes()
    }

    /// The children called `name`.
    #[inline]
    pub fn all(&self, name: &'static str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        self.children().filter(move |child| child.is(name))
    }

    #[inline]
    pub fn child(&self, name: &str) -> Option<Record<'a>> {
        self.children().find(|child| child.is(name))
    }

    #[inline]
    pub fn values(&self) -> Values<'a> {
        Values { file: self.file, rest: self.values }
    }

    /// About how many children there are, at most, if none takes fewer than `bytes` in a binary file.
    pub fn children_hint(&self, bytes: usize) -> usize {
        (self.children.1 - self.children.0) / if self.file.is_binary() { bytes } else { 1 }
    }

    /// The values as they are stored. Equal bytes mean equal values.
    pub fn stored_values(&self) -> &'a [u8] {
        self.values
    }

    /// Where in the file its stored values lie, which must not be empty.
    pub fn place_of_values(&self) -> Range<usize> {
        let start = self.values.as_ptr().addr() - self.file.bytes.as_ptr().addr();
        start..start + self.values.len()
    }

    /// Whether its stored values equal those at `place`.
    pub fn has_values_of(&self, place: Range<usize>) -> bool {
        self.file.bytes[place] == *self.values
    }

    /// The first value, if it is a string.
    #[inline]
    pub fn label(&self) -> &'a [u8] {
        self.values().next().and_then(Value::bytes).unwrap_or_default()
    }

    /// The string in the child called `name`, or nothing.
    pub fn string(&self, name: &str) -> &'a [u8] {
        self.child(name).map_or(&[], |child| child.label())
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.child(name)?.values().next()?.integer()
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.child(name)?.values().next()?.number().filter(|number| number.is_finite())
    }

    /// The numbers in the child called `name`, or none.
    pub fn array<T: Element>(&self, name: &str) -> Vec<T> {
        self.child(name).map_or_else(Vec::new, |child| child.numbers())
    }

    /// Makes the import fail at this record.
    #[cold]
    pub fn fail(&self, cause: Cause) {
        self.file.fail(self.name.as_ptr().addr() - self.file.bytes.as_ptr().addr(), cause);
    }

    /// Makes the import fail for a cause that has no place in the file.
    pub fn abort(&self, cause: Cause) {
        self.file.fault.get_or_init(|| cause.into());
    }

    /// Whether the import has failed, so that further work is wasted.
    pub fn has_failed(&self) -> bool {
        self.file.fault.get().is_some()
    }

    #[cold]
    pub fn malformed(&self, problem: &str) {
        self.fail(Cause::Malformed(format!("the record {} {problem}", self.name.escape_ascii())));
    }
}

#[derive(Clone)]
pub struct Children<'a> {
    file: &'a File<'a>,
    next: usize,
    end: usize,
}

impl<'a> Iterator for Children<'a> {
    type Item = Record<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Record<'a>> {
        if self.next >= self.end {
            return None;
        }
        let record = match &self.file.syntax {
            Syntax::Binary(layout) => layout.record(self.file, self.next, self.end),
            Syntax::Ascii(entries) => Some(entries[self.next].record(self.file, self.next)),
        };
        self.next = record.map_or(self.end, |record| record.children.1);
        record
    }
}

#[derive(Clone)]
pub struct Values<'a> {
    file: &'a File<'a>,
    rest: &'a [u8],
}

impl<'a> Iterator for Values<'a> {
    type Item = Value<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Value<'a>> {
        match &self.file.syntax {
            _ if self.rest.is_empty() => None,
            Syntax::Binary(layout) => {
                let start = self.rest;
                let value = layout.value(&mut self.rest);
                if value.is_none() {
                    self.rest = &[];
                    self.file.fail_at_value(start);
                }
                value
            }
            Syntax::Ascii(_) => {
                let (value, rest) = ascii::split_value(self.rest);
                self.rest = rest;
                value
            }
        }
    }
}
