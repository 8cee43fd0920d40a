//! Finds models, and the files that belong to them.

use crate::format::plain;
use crate::{Cause, Error};
use std::fs;
use std::path::{Path, PathBuf};
use walkdir::{DirEntry, WalkDir};

/// Whether `path` ends in `.fbx`, `.mqo` or `.mqoz`, in any letter case. Loading goes by contents, not by this.
pub fn is_model_path(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["fbx", "mqo", "mqoz"].iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// The models in and below `folder`, in order of name, with an error for each folder that cannot be listed.
///
/// Names that start with a dot are passed over, and links to folders are not followed.
pub fn find_models(folder: impl AsRef<Path>) -> impl Iterator<Item = Result<PathBuf, Error>> {
    let is_plain = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_plain).filter_map(|entry| match entry {
        // A broken link is listed, so that it fails aloud. A pipe would never open.
        Ok(entry) => {
            let is_file = || entry.file_type().is_file() || entry.path().is_file() || !entry.path().exists();
            (is_model_path(entry.path()) && is_file()).then(|| Ok(entry.into_path()))
        }
        Err(error) => {
            let file = error.path().map(Path::to_owned);
            Some(Err(Error { file, ..Cause::Io(plain(error.into_io_error()?)).into() }))
        }
    })
}

/// The contents of the file called `name`, in any letter case, that lies beside `model`. No link leads elsewhere.
pub fn read_companion(model: &Path, name: &str) -> Option<Vec<u8>> {
    let folder = Path::new(".").join(model).parent()?.canonicalize().ok()?;
    let read = |file: PathBuf| {
        let real = file.canonicalize().ok().filter(|real| real.parent() == Some(&folder) && real.is_file())?;
        fs::read(real).ok()
    };
    let in_any_case = || {
        let (wanted, files) = (name.to_lowercase(), fs::read_dir(&folder).ok()?.flatten());
        files.filter(|file| file.file_name().to_string_lossy().to_lowercase() == wanted).map(|file| file.path()).min()
    };
    read(folder.join(Path::new(name).file_name()?)).or_else(|| read(in_any_case()?))
}
