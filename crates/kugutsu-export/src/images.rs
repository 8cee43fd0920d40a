//! The pictures of a model as PNG and JPEG files, each once.

use crate::Companion;
use crate::text::UniqueNames;
use foldhash::HashMap;
use kugutsu_texture::{Format, Picture, SurfaceMap};
use rayon::prelude::*;
use std::borrow::Cow;

/// Leaves room for a stem within the 255 bytes that file systems allow.
const LONGEST_NAME: usize = 96;

pub(crate) struct ImageFile<'a> {
    pub name: &'a str,
    pub format: Format,
    pub bytes: Cow<'a, [u8]>,
}

/// In the order of their first use.
pub(crate) struct ImageFiles<'a> {
    pub files: Vec<ImageFile<'a>>,
    /// By picture, the index in `files`. A damaged picture has none.
    places: HashMap<usize, usize>,
}

impl<'a> ImageFiles<'a> {
    pub fn encode(maps: impl Iterator<Item = &'a SurfaceMap>) -> Self {
        let mut seen = foldhash::HashSet::default();
        let pictures: Vec<&Picture> = maps.map(|map| &*map.picture).filter(|it| seen.insert(it.id())).collect();
        let encode = |picture: &'a Picture| {
            let (format, bytes) = picture.to_png_or_jpeg()?;
            Some((picture.id(), ImageFile { name: picture.name(), format, bytes }))
        };
        let (ids, files): (Vec<usize>, _) = pictures.into_par_iter().filter_map(encode).unzip();
        Self { files, places: ids.into_iter().zip(0..).collect() }
    }

    pub fn index_of(&self, map: &SurfaceMap) -> Option<usize> {
        self.places.get(&map.picture.id()).copied()
    }

    /// One for each of `files`. No dot follows the stem's, so the files of two models never share a name.
    pub fn to_companions(&self, stem: &str) -> Vec<Companion> {
        let mut names = UniqueNames::default();
        let companion = |file: &ImageFile<'_>| {
            let name = &file.name[..file.name.floor_char_boundary(LONGEST_NAME)];
            let name = names.claim(&name.replace(|it: char| !it.is_alphanumeric() && it != '-', "_"), "image");
            Companion { name: format!("{stem}.{name}.{}", file.format.extension()), bytes: file.bytes.to_vec() }
        };
        self.files.iter().map(companion).collect()
    }
}

/// `stem` as part of one file name, on one line.
pub(crate) fn file_stem(stem: &str) -> String {
    stem.replace(|it: char| it.is_control() || it == '/' || it == '\\', "_")
}
