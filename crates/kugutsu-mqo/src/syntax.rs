//! The block structure: lines, `{ }` blocks and `[N]` binary payloads.

use crate::words::{Reader, Words};
use kugutsu_core::{Cause, Error, Limit};
use memchr::{memchr2, memchr3, memrchr, memrchr2};

/// A line, with the block or payload that it opens.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    /// Without the blanks around it and the opening brace.
    pub line: &'a [u8],
    pub block: Option<&'a [u8]>,
    pub payload: Option<&'a [u8]>,
}

/// The chunks of one level of nesting.
pub(crate) struct Chunks<'a> {
    reader: &'a Reader<'a>,
    rest: &'a [u8],
}

/// Splits off the first line. What remains starts with the line's ending.
#[inline]
pub(crate) fn split_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()))
}

/// The lines that are not blank, without their indentation.
#[inline]
pub(crate) fn lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let line;
        (line, bytes) = split_line(bytes.trim_ascii_start());
        (!line.is_empty()).then_some(line)
    })
}

/// The N of a line that ends in `[N]`.
fn payload_size(line: &[u8]) -> Option<usize> {
    let line = line.strip_suffix(b"]")?;
    str::from_utf8(line[memrchr(b'[', line)? + 1..].trim_ascii()).ok()?.parse().ok()
}

impl<'a> Chunks<'a> {
    pub fn new(reader: &'a Reader<'a>, bytes: &'a [u8]) -> Self {
        Self { reader, rest: bytes }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The next chunk, with its name in lower case and the words after the name.
    pub fn next(&mut self) -> Result<Option<(String, Words<'a>, Chunk<'a>)>, Error> {
        let line;
        (line, self.rest) = split_line(self.rest.trim_ascii_start());
        let mut chunk = Chunk { line: line.trim_ascii_end(), block: None, payload: None };
        if line.is_empty() {
            return Ok(None);
        } else if line.starts_with(b"}") {
            return Err(self.reader.malformed(line, "this } closes no block".into()));
        } else if let Some(opening) = chunk.line.strip_suffix(b"{") {
            chunk.line = opening.trim_ascii_end();
            chunk.block = Some(self.block(chunk.line)?);
        } else if let Some(size) = payload_size(chunk.line) {
            chunk.payload = Some(self.payload(chunk.line, size)?);
        }
        let mut words = self.reader.words(chunk.line);
        Ok(Some((words.keyword(), words, chunk)))
    }

    /// Passes over a block's contents and its closing line. Only lines with a brace or a bracket are looked at.
    fn block(&mut self, opening: &'a [u8]) -> Result<&'a [u8], Error> {
        let (start, mut inner) = (self.rest, Vec::new());
        while let Some(found) = memchr3(b'{', b'}', b']', self.rest) {
            let from_line = &self.rest[memrchr2(b'\n', b'\r', &self.rest[..found]).unwrap_or(0)..];
            let line;
            (line, self.rest) = split_line(from_line.trim_ascii_start());
            let line = line.trim_ascii_end();
            if line.starts_with(b"}") {
                if inner.pop().is_none() {
                    return Ok(&start[..start.len() - from_line.len()]);
                }
            } else if let Some(opening) = line.strip_suffix(b"{") {
                inner.push(opening);
                let depth = self.reader.options.limits.check(Limit::Depth, inner.len() as u64 + 1);
                depth.map_err(|cause| self.reader.error(line, cause))?;
            } else if let Some(size) = payload_size(line) {
                self.payload(line, size)?;
            }
        }
        let opening = inner.pop().unwrap_or(opening);
        let place = format!("inside the block {}, which starts on this line", self.reader.quote(opening));
        Err(self.reader.error(opening, Cause::Truncated(place)))
    }

    fn payload(&mut self, line: &'a [u8], size: usize) -> Result<&'a [u8], Error> {
        // The data may start with a byte that looks like the rest of a line ending, so the first line's is the model.
        let ending = if self.reader.bare_returns || !self.rest.starts_with(b"\r\n") { 1 } else { 2 };
        let data = self.rest.get(ending..).unwrap_or_default();
        let Some((payload, rest)) = data.split_at_checked(size) else {
            let place = format!("after {} of the {size} bytes of binary data that this line declares", data.len());
            return Err(self.reader.error(line, Cause::Truncated(place)));
        };
        self.rest = rest;
        Ok(payload)
    }

    /// Whether the last payload stopped at the end of a line, as one that kept its length does.
    pub fn at_line_end(&self) -> bool {
        matches!(self.rest, [] | [b'\n' | b'\r', ..])
    }
}

impl<'a> Chunk<'a> {
    /// The contents of a chunk that has to be a block.
    pub fn body(&self, reader: &Reader) -> Result<&'a [u8], Error> {
        let braces = memrchr(b'{', self.line).map(|brace| self.line[brace + 1..].trim_ascii());
        match self.block {
            Some(block) => Ok(block),
            None if braces == Some(b"}") => Ok(&self.line[..0]),
            None => Err(reader.malformed(self.line, format!("{} should end in {{", reader.quote(self.line)))),
        }
    }

    /// The chunks inside a chunk that has to be a block.
    pub fn children(&self, reader: &'a Reader<'a>) -> Result<Chunks<'a>, Error> {
        Ok(Chunks::new(reader, self.body(reader)?))
    }
}
