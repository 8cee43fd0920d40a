//! `.mqoz`: a zip archive of the document, its `.mqx` and a thumbnail.

use kugutsu_core::{Cause, Limit, Limits, Warning, WarningKind};
use std::io::{Cursor, Read};
use zip::ZipArchive;
use zip::result::ZipError;

/// Room is reserved for an entry that is at most this many times as large as the archive.
const LIKELY_RATIO: u64 = 32;
const DAMAGED: &str = "the archive is damaged or cut short";

pub(crate) fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

pub(crate) fn holds_document(bytes: &[u8]) -> bool {
    is_zip(bytes)
        && match Archive::open(bytes, Limits::default()) {
            Ok(archive) => archive.entries(".mqo").next().is_some(),
            // An archive that was cut short has lost its directory, but still deserves our explanation.
            Err(_) => [b".mqo", b".mqx"].iter().any(|name| memchr::memmem::find(bytes, *name).is_some()),
        }
}

pub(crate) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    size: u64,
    limits: Limits,
}

fn damaged(error: impl Into<ZipError>) -> Cause {
    match error.into() {
        ZipError::InvalidArchive(_) | ZipError::Io(_) => Cause::Malformed(DAMAGED.into()),
        other => Cause::Unsupported(format!("the archive cannot be read: {other}")),
    }
}

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8], limits: Limits) -> Result<Self, Cause> {
        Ok(Self { zip: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, size: bytes.len() as u64, limits })
    }

    /// The index and file name of each entry with `extension`, apart from the metadata that macOS adds.
    fn entries(&self, extension: &str) -> impl Iterator<Item = (usize, String)> {
        let names = self.zip.file_names().enumerate();
        let names = names.filter_map(|(index, path)| Some((index, file_name(&path.ok()?).to_owned())));
        names.filter(move |(_, name)| name.to_ascii_lowercase().ends_with(extension) && !name.starts_with("._"))
    }

    pub fn document(&mut self, warnings: &mut Vec<Warning>) -> Result<Vec<u8>, Cause> {
        let mut documents = self.entries(".mqo");
        let (index, _) = documents.next().ok_or(Cause::NotAModel("a zip archive with no .mqo document inside"))?;
        let message = "left out: only the archive's first document is read";
        warnings.extend(documents.map(|(_, name)| Warning::new(WarningKind::Unsupported, name, message)));
        self.inflate(index)
    }

    /// The `.mqx` called `name`, or else the first.
    pub fn sidecar(&mut self, name: Option<&str>) -> Result<Option<Vec<u8>>, Cause> {
        let found = self.entries(".mqx").min_by_key(|(_, own)| Some(own.as_str()) != name);
        found.map(|(index, _)| self.inflate(index)).transpose()
    }

    fn inflate(&mut self, index: usize) -> Result<Vec<u8>, Cause> {
        let entry = self.zip.by_index(index).map_err(damaged)?;
        let declared = entry.size();
        self.limits.check(Limit::Inflated, declared)?;
        let mut bytes = Vec::with_capacity(declared.min(self.size * LIKELY_RATIO) as usize);
        // Asking for one byte more reaches the checksum, and shows an entry that is longer than it claims.
        entry.take(declared.saturating_add(1)).read_to_end(&mut bytes).map_err(damaged)?;
        if bytes.len() as u64 == declared { Ok(bytes) } else { Err(Cause::Malformed(DAMAGED.into())) }
    }
}

/// The last part of a path in any system's style. A drive letter counts as a folder.
pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\', ':']).next().unwrap_or_default()
}
