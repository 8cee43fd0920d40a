//! A file that has been written in full, and has not yet taken its place.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use tempfile::{NamedTempFile, TempPath};

/// A file with no name has to be kept open, and a process may have only so many.
const MOST_OPEN: usize = 32;

pub struct Staged<'a> {
    place: &'a Path,
    bytes: &'a [u8],
    held: Held,
}

enum Held {
    /// It vanishes with the process, however that ends.
    Unnamed(File),
    Named(TempPath),
}

impl<'a> Staged<'a> {
    /// Writes `bytes` in the folder of `place`. `waiting` counts the files that are staged already.
    pub fn new(place: &'a Path, bytes: &'a [u8], waiting: usize) -> io::Result<Self> {
        let held = match (waiting < MOST_OPEN).then(|| unnamed::create(folder(place))) {
            Some(Ok(mut file)) => file.write_all(bytes).map(|()| Held::Unnamed(file))?,
            _ => Held::Named(write_named(place, bytes)?),
        };
        Ok(Self { place, bytes, held })
    }

    /// Replaces whatever is in its place, in one step.
    pub fn publish(self) -> io::Result<()> {
        let named = match self.held {
            Held::Named(named) => named,
            Held::Unnamed(file) => match beside(self.place, |name| unnamed::link(&file, name)) {
                Ok(linked) => linked.into_temp_path(),
                Err(_) => write_named(self.place, self.bytes)?,
            },
        };
        named.persist(self.place).map_err(|failure| failure.error)
    }
}

fn folder(place: &Path) -> &Path {
    place.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn beside<T>(place: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<NamedTempFile<T>> {
    tempfile::Builder::new().prefix(".kugutsu-").make_in(folder(place), make).map_err(|error| match error.kind() {
        ErrorKind::NotFound if !folder(place).exists() => io::Error::new(error.kind(), "its folder does not exist"),
        _ => error,
    })
}

fn write_named(place: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // Opening it ourselves gives it the permissions of an ordinary file.
    let (mut file, name) = beside(place, |name| File::create_new(name))?.into_parts();
    file.write_all(bytes).map(|()| name)
}

#[cfg(target_os = "linux")]
mod unnamed {
    use super::{File, Path, io};
    use rustix::fs::{AtFlags, CWD, OFlags};
    use std::os::fd::AsRawFd;

    pub fn create(folder: &Path) -> io::Result<File> {
        Ok(rustix::fs::open(folder, OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC, 0o666.into())?.into())
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, format!("/proc/self/fd/{}", file.as_raw_fd()), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use super::{ErrorKind, File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}
