//! The image files in a tree of folders, by name.

use foldhash::HashMap;
use std::collections::VecDeque;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use unicode_normalization::UnicodeNormalization;

/// What a file must be called to be found by name. Where several fit equally, the earlier one is taken.
pub(super) const EXTENSIONS: [&str; 11] =
    ["png", "tga", "jpg", "jpeg", "tif", "tiff", "bmp", "dds", "webp", "gif", "psd"];

/// `name` without the differences that file systems and their users ignore.
pub(super) fn fold(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { name.nfkc().flat_map(char::to_lowercase).collect() }
}

/// A file name's stem and extension.
pub(super) fn split_extension(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// A folder and all below it, listed on first use.
#[derive(Debug)]
pub(super) struct Tree {
    /// Has no links in it.
    pub root: PathBuf,
    most_entries: usize,
    listing: OnceLock<Listing>,
}

#[derive(Debug, Default)]
struct Listing {
    by_stem: HashMap<String, Vec<PathBuf>>,
    cut_short: bool,
}

impl Tree {
    pub fn new(root: PathBuf, most_entries: usize) -> Self {
        Self { root, most_entries, listing: OnceLock::new() }
    }

    /// The image files whose folded name, less its extension, is `stem`.
    pub fn named(&self, stem: &str) -> &[PathBuf] {
        self.listing.get_or_init(|| list(&self.root, self.most_entries)).by_stem.get(stem).map_or(&[], Vec::as_slice)
    }

    /// Whether a search has had to leave out the deepest folders.
    pub fn is_cut_short(&self) -> bool {
        self.listing.get().is_some_and(|listing| listing.cut_short)
    }
}

/// Lists whole folders, nearest first, until it has seen `most_entries`. Links to folders are not followed.
fn list(root: &Path, most_entries: usize) -> Listing {
    let (mut listing, mut seen) = (Listing::default(), 0);
    let mut pending = VecDeque::from([root.to_owned()]);
    while let Some(folder) = pending.pop_front() {
        if seen >= most_entries {
            listing.cut_short = true;
            break;
        }
        let mut folders = Vec::new();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            seen += 1;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            let (stem, extension) = split_extension(&name);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((!name.starts_with('.')).then(|| entry.path()));
            } else if EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension)) {
                listing.by_stem.entry(fold(stem)).or_default().push(entry.path());
            }
        }
        folders.sort();
        pending.extend(folders);
    }
    listing
}
