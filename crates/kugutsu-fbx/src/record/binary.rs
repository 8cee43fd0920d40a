//! The binary syntax. Each record states where it ends, so the file is its own index.

use super::array::Packed;
use super::{File, Record, Value};
use kugutsu_core::{Cause, Error, Place};

const MAGIC: &[u8] = b"Kaydara FBX Binary";
pub const HEADER_SIZE: usize = 27;

/// A list of records is closed by an empty one of at most this size.
const CLOSING_RECORD: usize = 25;
const LONGEST_FOOTER: usize = 256;

fn blanked() -> Cause {
    Cause::Truncated("in zeros where records belong, as an unfinished download does".into())
}

pub fn recognizes(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

#[derive(Clone, Copy)]
pub struct Layout {
    pub version: u32,
    big_endian: bool,
}

struct Header {
    end: u64,
    values_size: u64,
    name_start: usize,
    name_size: usize,
}

impl Header {
    #[inline(always)]
    fn closes_list(&self) -> bool {
        self.end == 0 && self.name_size == 0
    }

    #[inline(always)]
    fn values_end(&self) -> u64 {
        ((self.name_start + self.name_size) as u64).saturating_add(self.values_size)
    }

    /// Some exporters miscount a record's end, or leave it at zero. The record then ends with its values.
    #[inline(always)]
    fn record_end(&self) -> u64 {
        self.end.max(self.values_end())
    }
}

impl Layout {
    /// Reads the file's header, and checks that the top-level records are all there.
    pub fn read(bytes: &[u8]) -> Result<Self, Error> {
        let truncated = |place: String| Cause::Truncated(place).at(Place::Byte(bytes.len() as u64));
        let Some(&[.., order, a, b, c, d]) = bytes.first_chunk::<HEADER_SIZE>() else {
            return Err(truncated("inside its header".into()));
        };
        let big_endian = order != 0;
        let version = if big_endian { u32::from_be_bytes([a, b, c, d]) } else { u32::from_le_bytes([a, b, c, d]) };
        if !(1000..100_000).contains(&version) {
            return Err(Cause::Malformed("the header is damaged: it has no FBX version".into()).at(Place::Byte(23)));
        }
        let layout = Self { version, big_endian };
        let mut offset = HEADER_SIZE;
        loop {
            let header = layout.header(bytes, offset).ok_or_else(|| truncated("before its last record".into()))?;
            if header.closes_list() {
                // The footer after the last record is short, and opens with a code that is not zero.
                let rest = &bytes[header.name_start..];
                let is_blank = rest.len() > LONGEST_FOOTER && rest[..16] == [0; 16];
                return if is_blank { Err(blanked().at(Place::Byte(offset as u64))) } else { Ok(layout) };
            } else if header.record_end() > bytes.len() as u64 {
                let name = bytes.get(header.name_start..header.name_start + header.name_size).unwrap_or(b"header");
                return Err(truncated(format!("inside the record {}", name.escape_ascii())));
            }
            offset = header.record_end() as usize;
        }
    }

    /// Takes `N` bytes, and gives them least significant first.
    #[inline(always)]
    fn take<const N: usize>(&self, rest: &mut &[u8]) -> Option<[u8; N]> {
        let (&(mut bytes), after) = rest.split_first_chunk::<N>()?;
        *rest = after;
        if self.big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    #[inline(always)]
    fn word(&self, rest: &mut &[u8]) -> Option<u32> {
        self.take(rest).map(u32::from_le_bytes)
    }

    #[inline(always)]
    fn header(&self, bytes: &[u8], offset: usize) -> Option<Header> {
        let mut rest = bytes.get(offset..)?;
        // Between the two sizes stands the number of values, which their size makes redundant.
        let (end, values_size) = if self.version >= 7500 {
            let (end, _, size) = (self.take(&mut rest)?, self.take::<8>(&mut rest)?, self.take(&mut rest)?);
            (u64::from_le_bytes(end), u64::from_le_bytes(size))
        } else {
            let (end, _, size) = (self.word(&mut rest)?, self.word(&mut rest)?, self.word(&mut rest)?);
            (end.into(), size.into())
        };
        let name_size = usize::from(*rest.first()?);
        Some(Header { end, values_size, name_start: bytes.len() - rest.len() + 1, name_size })
    }

    /// The record at `offset`, or `None` at the empty record that closes a list.
    #[inline(always)]
    pub fn record<'a>(&self, file: &'a File<'a>, offset: usize, parent_end: usize) -> Option<Record<'a>> {
        let header = self.header(file.bytes, offset).filter(|it| it.name_start <= parent_end)?;
        if header.closes_list() {
            // The top level is followed by the footer, and was checked when the file was opened.
            if parent_end - header.name_start > CLOSING_RECORD && parent_end != file.bytes.len() {
                file.fail(offset, blanked());
            }
            return None;
        }
        let (values_end, end) = (header.values_end(), header.record_end());
        if end > parent_end as u64 {
            file.fail(offset, Cause::Malformed("a record reaches past the one that holds it".into()));
            return None;
        }
        let (name, values) = file.bytes[header.name_start..values_end as usize].split_at(header.name_size);
        Some(Record { file, name, values, children: (values_end as usize, end as usize) })
    }

    #[inline(always)]
    pub fn value<'a>(&self, rest: &mut &'a [u8]) -> Option<Value<'a>> {
        let [kind] = self.take(rest)?;
        Some(match kind {
            b'S' | b'R' => {
                let size = self.word(rest)? as usize;
                Value::Bytes(rest.split_off(..size)?)
            }
            b'D' => Value::Float(f64::from_le_bytes(self.take(rest)?)),
            b'F' => Value::Float(f32::from_le_bytes(self.take(rest)?).into()),
            b'L' => Value::Integer(i64::from_le_bytes(self.take(rest)?)),
            b'I' => Value::Integer(i32::from_le_bytes(self.take(rest)?).into()),
            b'Y' => Value::Integer(i16::from_le_bytes(self.take(rest)?).into()),
            b'C' | b'B' | b'Z' => Value::Integer(u8::from_le_bytes(self.take(rest)?).into()),
            b'd' | b'f' | b'l' | b'i' | b'b' | b'c' => {
                let (count, encoding, size) = (self.word(rest)?, self.word(rest)?, self.word(rest)? as usize);
                let (data, big_endian) = (rest.split_off(..size)?, self.big_endian);
                Value::Array(Packed { data, count, kind, deflated: encoding != 0, big_endian })
            }
            _ => return None,
        })
    }
}
