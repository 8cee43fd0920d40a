//! The folders in which one model's images may lie, and the choice among the files there.

use super::index::{EXTENSIONS, Tree, fold, split_extension};
use crate::Format;
use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

/// The folders beside a model's own that are searched too.
const SIBLINGS: [&str; 7] = ["textures", "texture", "tex", "images", "maps", "materials", "sourceimages"];

/// How many files and folders are looked at below each folder that nobody asked us to search.
const MOST_ENTRIES: usize = 20_000;

/// How far above a model's folder the root of its asset pack can be: `Pack/Models/FBX`.
const PACK_DEPTH: usize = 2;

/// A model's folder, then its siblings with the usual names.
#[derive(Debug)]
pub(super) struct Home(Vec<Tree>);

impl Home {
    pub fn new(folder: PathBuf) -> Self {
        let beside = folder.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten().flatten();
        let usual = |entry: &fs::DirEntry| {
            SIBLINGS.iter().any(|name| entry.file_name().eq_ignore_ascii_case(name))
                && entry.file_type().is_ok_and(|kind| kind.is_dir())
        };
        let mut siblings: Vec<_> = beside.filter(usual).map(|entry| entry.path()).filter(|it| *it != folder).collect();
        siblings.sort();
        Self([folder].into_iter().chain(siblings).map(|root| Tree::new(root, MOST_ENTRIES)).collect())
    }

    pub fn folder(&self) -> &Path {
        &self.0[0].root
    }
}

pub(super) struct Reach<'a> {
    pub home: Option<Arc<Home>>,
    /// The model's file name without its extension, folded.
    pub model_stem: String,
    /// The trees that the caller has opened.
    pub opened: &'a [Arc<Tree>],
}

impl Reach<'_> {
    /// The model's own surroundings come first, so opening a tree changes no image that is found without it.
    fn tiers(&self) -> [Vec<&Tree>; 2] {
        [self.home.iter().flat_map(|home| &home.0).collect(), self.opened.iter().map(Arc::as_ref).collect()]
    }

    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.tiers().into_iter().flatten()
    }

    fn contains(&self, path: &Path) -> bool {
        self.trees().any(|tree| path.starts_with(&tree.root))
    }

    /// Where `path` really is, if that is in reach and holds an image.
    fn admit(&self, path: &Path) -> Option<PathBuf> {
        // Asking first by name alone keeps a stored path from touching a network share.
        let real = self.contains(path).then(|| path.canonicalize().ok())??;
        let mut start = Vec::new();
        let file = (self.contains(&real) && real.is_file()).then(|| File::open(&real).ok())??;
        file.take(Format::SIGNATURE_BYTES).read_to_end(&mut start).ok()?;
        Format::of(&start).map(|_| real)
    }

    /// The image file that a model means by `stored_paths`.
    pub fn locate(&self, stored_paths: &[String]) -> Option<PathBuf> {
        let paths: Vec<String> = stored_paths.iter().map(|path| path.trim().replace('\\', "/")).collect();
        let bases = self.home.iter().map(|home| home.folder()).chain(self.opened.iter().map(|tree| &*tree.root));
        let mut as_stored = bases.flat_map(|base| paths.iter().map(move |path| join(base, path)));
        as_stored.find_map(|path| self.admit(&path)).or_else(|| {
            let by_name = |trees: &Vec<&Tree>| paths.iter().find_map(|path| self.best_match(trees, &fold(path)));
            self.tiers().iter().find_map(by_name)
        })
    }

    fn best_match(&self, trees: &[&Tree], wanted: &str) -> Option<PathBuf> {
        let name = wanted.rsplit('/').next()?;
        let (stem, extension) = split_extension(name);
        // Converters also append their extension: `skin.psd.png`.
        let mut files: Vec<&PathBuf> = trees.iter().flat_map(|it| [it.named(stem), it.named(name)]).flatten().collect();
        files.sort_by_cached_key(|&file| {
            let parts: Vec<String> = file.iter().rev().map(|part| fold(&part.to_string_lossy())).collect();
            let found_extension = split_extension(&parts[0]).1;
            let same_folders = wanted.rsplit('/').zip(&parts).skip(1).take_while(|(a, b)| a == b).count();
            // The FBX SDK unpacks a model's embedded images into such a folder.
            let is_own_media = parts.get(1).and_then(|it| it.strip_suffix(".fbm")) == Some(&self.model_stem);
            let preference = EXTENSIONS.iter().position(|known| *known == found_extension);
            // A folder with a usual name beats, say, one of thumbnails that are named after their models.
            let (up, down) = self.distance(file);
            let is_usual_place = down <= 1 || parts.get(1).is_some_and(|folder| SIBLINGS.contains(&folder.as_str()));
            let nearness = (up, !is_usual_place, down);
            (found_extension != extension, Reverse(same_folders), !is_own_media, nearness, preference, file)
        });
        files.into_iter().find_map(|file| self.admit(file))
    }

    /// The steps up from the model's folder, then the steps down, to `file`.
    fn distance(&self, file: &Path) -> (usize, usize) {
        let folder = self.home.as_ref().map_or(Path::new(""), |home| home.folder());
        let shared = folder.iter().zip(file).take_while(|(a, b)| a == b).count();
        (folder.iter().count() - shared, file.iter().count() - shared)
    }

    /// The image whose name, less its extension, is `name`, if there is just one.
    pub fn only_image_named(&self, name: &str) -> Option<PathBuf> {
        let stem = fold(name);
        let in_tier = |trees: Vec<&Tree>| -> Vec<PathBuf> {
            let near =
                trees.iter().flat_map(|tree| tree.named(&stem).iter().filter(|file| self.is_same_pack(tree, file)));
            near.filter_map(|file| self.admit(file)).collect()
        };
        let mut files = self.tiers().into_iter().map(in_tier).find(|files| !files.is_empty())?;
        files.pop().filter(|last| files.iter().all(|other| other == last))
    }

    /// A tree that holds the model may hold many unrelated ones, each with its own `Texture` or `Black`.
    fn is_same_pack(&self, tree: &Tree, file: &Path) -> bool {
        let holds_model = self.home.as_ref().is_some_and(|home| home.folder().starts_with(&tree.root));
        !holds_model || self.distance(file).0 <= PACK_DEPTH
    }

    /// A file that has the name in `stored_path`, and was passed over.
    pub fn refused(&self, stored_path: &str) -> Option<&PathBuf> {
        let name = fold(stored_path.rsplit(['/', '\\']).next()?);
        self.trees().flat_map(|tree| tree.named(split_extension(&name).0)).min()
    }
}

/// `base` followed by `path`, with `..` resolved by name.
fn join(base: &Path, path: &str) -> PathBuf {
    let mut joined = base.to_owned();
    for component in Path::new(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            other => joined.push(other),
        }
    }
    joined
}
