//! Tells what a file is from its contents.

use crate::{Cause, Error, ReadOptions, Scene, texture};
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Every format shows itself within this many bytes.
const HEAD: u64 = 1 << 16;

const ZIP: &[u8] = b"PK\x03\x04";

/// What people mistake for a model, by how it starts. Letter case and leading space are ignored.
const MISTAKES: [(&[u8], &str); 17] = [
    (b"version https://git-lfs", "a Git LFS pointer; fetch the file itself with `git lfs pull`"),
    (b"/annex/objects/", "a git-annex pointer; fetch the file itself with `git annex get`"),
    (b"<!doctype html", HTML),
    (b"<html", HTML),
    (b"<head", HTML),
    (b"<?xml", "an XML document"),
    (ZIP, "a zip archive; unpack it first"),
    (b"Rar!", "a RAR archive; unpack it first"),
    (b"7z\xbc\xaf", "a 7-Zip archive; unpack it first"),
    (b"\x1f\x8b", "compressed with gzip; unpack it first"),
    (b"glTF", "a GLB file, which Kugutsu writes but does not read"),
    (b"BLENDER", "a Blender file; export it as FBX"),
    (b"//Maya ASCII", "a Maya scene; export it as FBX"),
    (b"%YAML", "a YAML document, such as a Unity asset"),
    (b"HIERARCHY", "a BVH file, which Kugutsu writes but does not read"),
    (b"{", "a JSON document"),
    (b"\0\x05\x16\x07", "a macOS resource fork; the model is the file without `._` in its name"),
];
const HTML: &str = "an HTML page; the download was probably of the page about the file";

/// Reads the model in `bytes`, whichever format it is in.
pub fn read(bytes: &[u8], options: &ReadOptions, companion: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<Scene, Error> {
    if kugutsu_fbx::recognizes(bytes) {
        kugutsu_fbx::read(bytes, options)
    } else if kugutsu_mqo::recognizes(bytes) {
        kugutsu_mqo::read(bytes, options, companion)
    } else {
        Err(Cause::NotAModel(describe(bytes)).into())
    }
}

/// The contents of the file at `path`, or only their start if that shows it to be no model.
pub fn read_file(path: &Path) -> Result<Vec<u8>, Cause> {
    if path.is_dir() {
        return Err(Cause::NotAModel("a folder"));
    }
    let (mut file, mut bytes) = open(path).map_err(plain)?;
    if is_model(&bytes) || bytes.starts_with(ZIP) {
        file.read_to_end(&mut bytes).map_err(plain)?;
    }
    Ok(bytes)
}

/// Whether the file at `path` starts as a model does.
pub fn holds_model(path: &Path) -> bool {
    open(path).is_ok_and(|(_, head)| is_model(&head))
}

/// The same error without the system's number for it, which tells a reader nothing.
pub fn plain(error: io::Error) -> io::Error {
    match error.to_string().split_once(" (os error") {
        Some((text, _)) => io::Error::new(error.kind(), text.to_lowercase()),
        None => error,
    }
}

fn open(path: &Path) -> io::Result<(File, Vec<u8>)> {
    let (file, mut head) = (File::open(path)?, Vec::with_capacity(HEAD as usize));
    (&file).take(HEAD).read_to_end(&mut head)?;
    Ok((file, head))
}

fn is_model(head: &[u8]) -> bool {
    kugutsu_fbx::recognizes(head) || kugutsu_mqo::recognizes(head)
}

fn describe(bytes: &[u8]) -> &'static str {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    let starts = |start: &[u8]| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    let is_cut = |signature: &[u8]| signature.starts_with(bytes);
    match MISTAKES.iter().find(|(start, _)| starts(start)) {
        Some((_, what)) => what,
        None if text.is_empty() => "empty",
        None if is_cut(b"Kaydara FBX Binary  \0\x1a\0") || is_cut(b"Metasequoia Document") => "cut off in its header",
        None if texture::Format::of(bytes).is_some() => "an image",
        None if bytes.iter().take(HEAD as usize).all(|&byte| byte == 0) => "all zeros, as an unfinished download is",
        None => "in some other format",
    }
}
