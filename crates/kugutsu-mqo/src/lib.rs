//! Reads Metasequoia documents (`.mqo`, `.mqoz`, and the `.mqx` beside or inside them) into a [`Scene`].
//!
//! Most programs depend on the `kugutsu` crate, which also opens files and finds textures.
//!
//! ```
//! let document = br#"Metasequoia Document
//! Format Text Ver 1.1
//! Object "triangle" {
//!     vertex 3 {
//!         0 0 0
//!         0 100 0
//!         100 0 0
//!     }
//!     face 1 {
//!         3 V(0 1 2)
//!     }
//! }
//! Eof"#;
//! let scene = kugutsu_mqo::read(document, &Default::default(), &|_| None)?;
//! assert_eq!(scene.meshes[0].positions[1].y, 1.0);
//! # Ok::<(), kugutsu_core::Error>(())
//! ```

#![forbid(unsafe_code)]

mod archive;
mod assemble;
mod document;
mod faces;
mod frames;
mod generate;
mod lights;
mod material;
mod object;
mod rig;
mod smooth;
mod syntax;
mod words;

use archive::Archive;
use document::Document;
use kugutsu_core::scene::Format;
use kugutsu_core::{Error, ReadOptions, Scene, Warning, WarningKind};
use rig::Sidecar;

/// Whether `bytes` are a Metasequoia document, or a zip archive with one inside.
pub fn recognizes(bytes: &[u8]) -> bool {
    document::has_signature(bytes) || archive::holds_document(bytes)
}

/// Reads a document or archive.
///
/// `companion` is asked for the `.mqx` file that holds the bones and morphs, by its bare file name, unless the archive
/// has it. Textures are only named, in [`Image::stored_paths`](kugutsu_core::scene::Image::stored_paths).
///
/// # Errors
/// The input is not a document, ends inside a block, is damaged beyond repair, was saved by an unlicensed Metasequoia
/// (`TrialNoise`), or is past a limit; or the progress callback cancelled the import.
pub fn read(bytes: &[u8], options: &ReadOptions, companion: &dyn Fn(&str) -> Option<Vec<u8>>) -> Result<Scene, Error> {
    options.progress.report(0.0)?;
    let mut archive = archive::is_zip(bytes).then(|| Archive::open(bytes, options.limits)).transpose()?;
    let mut document = match &mut archive {
        Some(archive) => {
            let mut warnings = Vec::new();
            let mut document = Document::parse(&archive.document(&mut warnings)?, options)?;
            document.scene.source.format = Format::Mqoz;
            document.scene.warnings.extend(warnings);
            document
        }
        None => Document::parse(bytes, options)?,
    };

    let name = document.sidecar.as_deref();
    let inside = archive.map(|mut archive| archive.sidecar(name)).transpose()?.flatten();
    // A fault inside an archive is the archive's.
    let file = name.filter(|_| inside.is_none()).map(Into::into);
    let warnings = &mut document.scene.warnings;
    let sidecar = match (inside.or_else(|| name.and_then(companion)), name) {
        (Some(xml), _) => Sidecar::parse(&xml, name.unwrap_or_default(), &options.limits, warnings)
            .map_err(|cause| Error { file, ..cause.into() })?,
        (None, Some(name)) => {
            let message = "not found beside the document, so any bones and morphs in it are missing";
            warnings.push(Warning::new(WarningKind::MissingFile, name, message));
            Sidecar::default()
        }
        (None, None) => Sidecar::default(),
    };
    Ok(assemble::scene(document, &sidecar, options)?)
}
