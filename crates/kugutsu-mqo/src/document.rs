//! The top level of a document: its header, its encoding and its chunks.

use crate::material::Materials;
use crate::object::Object;
use crate::syntax::{Chunk, Chunks, lines, split_line};
use crate::words::{Faults, Reader};
use crate::{archive, lights};
use encoding_rs::Encoding;
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::{Format, Source};
use kugutsu_core::{Cause, Error, Place, ReadOptions, Scene, Warning, WarningKind};
use rayon::prelude::*;
use std::sync::atomic::AtomicUsize;

const CENTIMETRE: f64 = 0.01;
/// The signature lies within this many bytes of the start.
const HEAD: usize = 512;
/// The byte that ends a text file under DOS.
const END_OF_TEXT: u8 = 0x1a;
const TRIAL_NOISE: &str = "the document was saved by a Metasequoia without an activated licence, which scrambles the \
    geometry (TrialNoise); save it again from a licensed copy";

pub(crate) struct Document {
    /// All but the objects, the rig and the lights' nodes.
    pub scene: Scene,
    pub objects: Vec<Object>,
    /// For each of the scene's lights, the direction towards it.
    pub light_directions: Vec<Vec3>,
    /// The file name of the `.mqx`.
    pub sidecar: Option<String>,
}

pub(crate) fn has_signature(bytes: &[u8]) -> bool {
    let (head, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(HEAD)]);
    head.to_ascii_lowercase().split_ascii_whitespace().take(2).eq(["metasequoia", "document"])
}

impl Document {
    pub fn parse(bytes: &[u8], options: &ReadOptions) -> Result<Self, Error> {
        if !has_signature(bytes) {
            return Err(Cause::NotAModel(if bytes.is_empty() { "empty" } else { "some other kind of file" }).into());
        }
        let wide;
        let (file, marked) = match Encoding::for_bom(bytes) {
            Some((encoding, length)) if encoding.is_ascii_compatible() => (&bytes[length..], Some(encoding)),
            Some((encoding, _)) => {
                wide = encoding.decode(bytes).0;
                (wide.as_bytes(), Some(encoding_rs::UTF_8))
            }
            None => (bytes, None),
        };
        let ending = split_line(file.trim_ascii_start()).1;
        let reader = Reader {
            file,
            options,
            encoding: options.encoding.or(marked).unwrap_or(encoding_rs::SHIFT_JIS),
            bare_returns: ending.starts_with(b"\r") && !ending.starts_with(b"\r\n"),
            done: &AtomicUsize::new(0),
            faults: Faults::default(),
        };
        Self::from_chunks(&reader, options.encoding.or(marked).is_some()).map_err(|error| with_line(error, &reader))
    }

    fn from_chunks(reader: &Reader, encoding_settled: bool) -> Result<Self, Error> {
        let mut scene = Scene { source: header(reader)?, ..Scene::default() };
        let (sections, encoding) = sections(reader, encoding_settled, &mut scene.warnings)?;
        let reader = &Reader { encoding, ..reader.fork() };
        let named = |wanted: &'static str| sections.iter().filter(move |it| it.0 == wanted).map(|it| &it.1);

        let mut materials = Materials::new(reader, &mut scene);
        named("material").try_for_each(|chunk| materials.read(chunk))?;
        named("materialex2").try_for_each(|chunk| materials.read_shaders(chunk))?;
        let mut light_directions = Vec::new();
        named("scene").try_for_each(|chunk| lights::read(reader, chunk, &mut scene, &mut light_directions))?;
        let sidecar = named("includexml").next().map(|chunk| {
            let mut words = reader.words(chunk.line);
            words.word();
            archive::file_name(&words.string()).to_owned()
        });
        reader.report("", &mut scene.warnings);

        let objects: Vec<_> = named("object").collect();
        let objects: Vec<_> = objects.par_iter().map(|chunk| Object::parse(&reader.fork(), chunk)).collect();
        let objects = objects.into_iter().collect::<Result<_, _>>()?;
        let sidecar = sidecar.filter(|name| !matches!(name.as_str(), "" | "." | ".."));
        Ok(Self { scene, objects, light_directions, sidecar })
    }
}

fn header(reader: &Reader) -> Result<Source, Error> {
    let Some(line) = lines(reader.file).nth(1) else {
        return Err(Cause::Truncated("before its second line, which states the format".into()).into());
    };
    let mut words = reader.words(line);
    let [format, kind, ver, version] = [(); 4].map(|()| words.keyword());
    if format != "format" || ver != "ver" {
        let message = format!("expected a line like `Format Text Ver 1.1`, but found {}", reader.quote(line));
        return Err(reader.malformed(line, message));
    }
    let minor = version.strip_prefix("1.").filter(|minor| minor.bytes().all(|byte| byte.is_ascii_digit()));
    if kind != "text" || minor.is_none() {
        let message = format!("{} cannot be read, only text documents of version 1.x", reader.quote(line));
        return Err(reader.error(line, Cause::Unsupported(message)));
    }
    let unit = reader.options.source_unit;
    Ok(Source {
        format: Format::Mqo,
        version,
        application: String::new(),
        unit: unit.unwrap_or(CENTIMETRE),
        unit_assumed: unit.is_none(),
        up: Vec3::Y,
    })
}

type Section<'a> = (String, Chunk<'a>);

/// The top-level chunks, and the encoding of the text in them.
fn sections<'a>(
    reader: &'a Reader,
    encoding_settled: bool,
    warnings: &mut Vec<Warning>,
) -> Result<(Vec<Section<'a>>, &'static Encoding), Error> {
    let mut chunks = Chunks::new(reader, reader.file.strip_suffix(&[END_OF_TEXT]).unwrap_or(reader.file));
    let (mut sections, mut encoding) = (Vec::new(), reader.encoding);
    let mut warn = |kind, message: &str| warnings.push(Warning::new(kind, "", message));
    loop {
        let before = chunks.rest();
        let next = chunks.next().map_err(|error| {
            // The same fault again, with the names in it decoded as the document has said by now.
            Chunks::new(&Reader { encoding, ..reader.fork() }, before).next().err().unwrap_or(error)
        });
        let Some((name, mut words, chunk)) = next? else { break };
        match name.as_str() {
            "eof" => return Ok((sections, encoding)),
            "trialnoise" => return Err(reader.error(chunk.line, Cause::Unsupported(TRIAL_NOISE.into()))),
            "blob" => warn(WarningKind::Unsupported, "metaballs (Blob) are left out; freeze them into polygons"),
            "codepage" if !encoding_settled => match code_page(&words.keyword()) {
                Some(named) => encoding = named,
                None => {
                    let message = format!("{} is unknown; name the encoding with --encoding", reader.quote(chunk.line));
                    warn(WarningKind::Encoding, &message);
                }
            },
            "object" | "material" | "materialex2" | "scene" | "includexml" => sections.push((name, chunk)),
            _ => {}
        }
    }
    warn(WarningKind::Repaired, "the document has no Eof line, so it may have been cut short");
    Ok((sections, encoding))
}

/// The encoding that Windows knows by `name`.
fn code_page(name: &str) -> Option<&'static Encoding> {
    let label = match name {
        "932" => "shift_jis",
        "936" => "gbk",
        "949" => "euc-kr",
        "950" => "big5",
        "65001" => "utf-8",
        _ if name.starts_with(|it: char| it.is_ascii_digit()) => &format!("windows-{name}"),
        _ => name,
    };
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}

fn with_line(error: Error, reader: &Reader) -> Error {
    let Some(Place::Byte(offset)) = error.place else { return error };
    let ending = if reader.bare_returns { b'\r' } else { b'\n' };
    let before = memchr::memchr_iter(ending, &reader.file[..offset as usize]).count();
    error.cause.at(Place::Line(before as u64 + 1))
}
