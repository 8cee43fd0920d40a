//! glTF 2.0: the whole scene, as one GLB file or as JSON with its buffer and images beside it.
//!
//! Build the model with [`Model::with_tangents`], so that meshes with a normal map get their tangents.

mod animation;
mod buffer;
mod hierarchy;
mod json;
mod keys;
mod material;
mod mesh;
mod node;
mod primitive;

use crate::images::{ImageFiles, file_stem};
use crate::{Companion, ExportError, Exported};
use buffer::Buffer;
use hierarchy::Hierarchy;
use json::{Json, List, Object};
use kugutsu_core::animation::{Clip, Tracks};
use kugutsu_core::{Model, Warning};
use kugutsu_texture::{Format, Surfaces};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::io::{BufWriter, Write};

/// What to put in a glTF file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Also write the objects that are never visible, and ignore visibility tracks. Rig controls still stay out.
    pub include_hidden: bool,
    /// Keep only this many of each vertex's largest skin weights, scaled to sum to 1. `None` keeps all.
    pub max_influences: Option<usize>,
}

/// Writes `model` as one binary file. It has no companions.
pub fn write_glb(
    model: &Model,
    surfaces: &Surfaces,
    options: &Options,
    out: &mut impl Write,
) -> Result<Exported, ExportError> {
    let (mut document, images) = Document::build(model, surfaces, options);
    let embed = |file: &'_ crate::images::ImageFile<'_>, view: usize| {
        let media_type = if file.format == Format::Jpeg { "image/jpeg" } else { "image/png" };
        Object::named(file.name).with("mimeType", media_type).with("bufferView", view)
    };
    let mut buffer: Buffer<'_> = std::mem::take(&mut document.buffer);
    let embedded = images.files.iter().map(|file| embed(file, buffer.add_image(&file.bytes))).collect();
    let mut json = document.json(&buffer, None, embedded);
    json.resize(json.len().next_multiple_of(4), b' ');

    let binary = buffer.length();
    let total = 20 + json.len() as u64 + if binary > 0 { 8 + binary as u64 } else { 0 };
    let total = u32::try_from(total).map_err(|_| ExportError::TooLargeForGlb(total))?;
    let mut out = BufWriter::with_capacity(1 << 16, out);
    let header = [*b"glTF", 2_u32.to_le_bytes(), total.to_le_bytes(), (json.len() as u32).to_le_bytes(), *b"JSON"];
    out.write_all(header.as_flattened())?;
    out.write_all(&json)?;
    if binary > 0 {
        out.write_all([(binary as u32).to_le_bytes(), *b"BIN\0"].as_flattened())?;
        buffer.write(&mut out)?;
    }
    out.flush()?;
    Ok(Exported { companions: Vec::new(), warnings: document.warnings })
}

/// Writes `model` as JSON, for a file called `stem.gltf`. Its companions are `stem.bin` and the images.
pub fn write_gltf(
    model: &Model,
    surfaces: &Surfaces,
    options: &Options,
    stem: &str,
    out: &mut impl Write,
) -> Result<Exported, ExportError> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let uri = |name: &str| utf8_percent_encode(name, RESERVED).to_string();
    let ((document, images), stem) = (Document::build(model, surfaces, options), file_stem(stem));
    let mut companions = images.to_companions(&stem);
    let linked =
        images.files.iter().zip(&companions).map(|(it, file)| Object::named(it.name).with("uri", &*uri(&file.name)));
    let mut binary = Companion { name: stem + ".bin", bytes: Vec::with_capacity(document.buffer.length()) };
    out.write_all(&document.json(&document.buffer, Some(&uri(&binary.name)), linked.collect()))?;
    document.buffer.write(&mut binary.bytes)?;
    companions.extend((!binary.bytes.is_empty()).then_some(binary));
    Ok(Exported { companions, warnings: document.warnings })
}

/// A glTF file in the making.
#[derive(Default)]
struct Document {
    /// The top-level members that are finished.
    root: Object,
    buffer: Buffer<'static>,
    extensions: BTreeSet<&'static str>,
    warnings: Vec<Warning>,
}

impl Document {
    /// All but the place of the images, on which the two containers differ.
    fn build<'a>(model: &Model, surfaces: &'a Surfaces, options: &Options) -> (Self, ImageFiles<'a>) {
        let clips: Vec<Tracks> = model.clips.par_iter().filter(|clip| !clip.is_empty()).map(Clip::tracks).collect();
        let hierarchy = Hierarchy::new(model, &clips, options.include_hidden);
        let (images, (geometry, animations)) = rayon::join(
            || material::encode_images(model, surfaces, &hierarchy),
            || {
                let geometry = || mesh::encode_geometry(model, &hierarchy, options.max_influences);
                rayon::join(geometry, || animation::encode(model, &hierarchy, clips))
            },
        );

        let mut document = Self::default();
        let generator = concat!("Kugutsu ", env!("CARGO_PKG_VERSION"));
        document.set("asset", Object::of("version", "2.0").with("generator", generator));
        let mut materials = material::Materials::new(model, surfaces, &images);
        let meshes = mesh::write(&mut document, model, &hierarchy, geometry, &mut materials);
        materials.write(&mut document);
        node::write(&mut document, model, &hierarchy, &meshes);
        animation::write(&mut document, &hierarchy, animations);
        (document, images)
    }

    fn set(&mut self, key: &str, value: impl Json) {
        self.root = std::mem::take(&mut self.root).with(key, value);
    }

    fn json(&self, buffer: &Buffer<'_>, uri: Option<&str>, images: List) -> Vec<u8> {
        let buffers = (buffer.length() > 0).then(|| [Object::of("byteLength", buffer.length()).with("uri", uri)]);
        let root = (self.root.clone().with("images", images).with("accessors", &buffer.accessors))
            .with("bufferViews", buffer.views())
            .with("buffers", buffers)
            .with("extensionsUsed", self.extensions.iter().collect::<List>());
        let mut json = Vec::new();
        root.write(&mut json);
        json
    }
}
