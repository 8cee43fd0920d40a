//! The `Object` chunk.

use crate::faces::{CornerNormal, Faces, unpack_color};
use crate::generate::Modifiers;
use crate::smooth::Shading;
use crate::syntax::{Chunk, lines, split_line};
use crate::words::{Reader, Words};
use kugutsu_core::glam::{Vec3, Vec4};
use kugutsu_core::scene::{Attribute, ColorSet, Mesh, Role, UvSet};
use kugutsu_core::{Error, Warning, WarningKind};
use rayon::prelude::*;

/// Blocks are parsed in stretches of about this many bytes, between which progress is reported.
const STRETCH: usize = 1 << 18;

/// An object as the file has it: in world space and the file's unit, but wound counter-clockwise.
#[derive(Default)]
pub(crate) struct Object {
    pub name: String,
    pub uid: Option<i64>,
    pub depth: u32,
    pub scale: Vec3,
    /// Head, pitch and bank, in degrees.
    pub rotation: Vec3,
    pub translation: Vec3,
    pub visible: bool,
    pub role: Role,
    pub shading: Shading,
    pub modifiers: Modifiers,
    /// It has no normals yet, its attributes are per corner, and a face's slot is its material plus 1.
    pub mesh: Mesh,
    /// For each corner, or empty if all are smooth.
    pub normals: Vec<CornerNormal>,
    /// For each vertex, or empty.
    pub vertex_uids: Vec<i64>,
    pub warnings: Vec<Warning>,
}

impl Object {
    pub fn parse<'a>(reader: &'a Reader<'a>, chunk: &Chunk<'a>) -> Result<Self, Error> {
        let mut words = reader.words(chunk.line);
        words.word();
        let mut object = Self { name: words.string(), scale: Vec3::ONE, visible: true, ..Self::default() };
        let (mut keys, mut face_blocks, mut colors) = (chunk.children(reader)?, Vec::new(), Vec::new());
        while let Some((key, mut words, chunk)) = keys.next()? {
            match key.as_str() {
                "uid" => object.uid = Some(words.integer()?),
                "depth" => object.depth = words.setting()?,
                "scale" => object.scale = words.vector()?,
                "rotation" => object.rotation = words.vector()?,
                "translation" => object.translation = words.vector()?,
                "visible" => object.visible = words.setting()? != 0,
                "shading" => object.shading.smooth = words.setting()? != 0,
                "facet" => object.shading.facet = words.number()?,
                "normal_weight" => object.shading.weighting = words.setting()?,
                "vertex" => object.read_vertices(reader, words.integer()?, chunk.body(reader)?)?,
                "bvertex" | "vertexattr" => object.read_vertex_data(reader, &chunk, &mut colors)?,
                "face" => face_blocks.push((words.integer()?, chunk.body(reader)?)),
                _ => object.modifiers.read(&key, &mut words)?,
            }
        }
        object.read_faces(reader, &face_blocks, &colors)?;
        reader.report(&object.name, &mut object.warnings);
        Ok(object)
    }

    pub fn warn(&mut self, kind: WarningKind, message: impl Into<String>) {
        self.warnings.push(Warning::new(kind, &self.name, message));
    }

    fn check_count(&mut self, items: &str, declared: i64, found: usize) {
        if declared != found as i64 {
            self.warn(WarningKind::Repaired, format!("{declared} {items} are declared, but {found} are there"));
        }
    }

    fn read_vertices(&mut self, reader: &Reader, declared: i64, block: &[u8]) -> Result<(), Error> {
        let vertex = |positions: &mut Vec<Vec3>, mut words: Words| words.vector().map(|it| positions.push(it));
        let pieces = parse_lines(reader, block, vertex)?;
        self.check_count("vertices", declared, pieces.iter().map(Vec::len).sum());
        pieces.into_iter().for_each(|piece| append(&mut self.mesh.positions, piece));
        Ok(())
    }

    /// `BVertex` and `vertexattr` have the same sub-chunks.
    fn read_vertex_data<'a>(
        &mut self,
        reader: &'a Reader<'a>,
        chunk: &Chunk<'a>,
        colors: &mut Vec<(i64, Vec4)>,
    ) -> Result<(), Error> {
        let mut keys = chunk.children(reader)?;
        while let Some((key, mut words, chunk)) = keys.next()? {
            let mut entries = lines(chunk.block.unwrap_or_default()).map(|line| reader.words(line));
            match (key.as_str(), chunk.payload) {
                ("vector", Some(payload)) => {
                    let (records, partial) = payload.as_chunks::<12>();
                    if !partial.is_empty() || !keys.at_line_end() {
                        let message = "the binary vertices are not of their declared length; were the file's line \
                            endings or encoding converted?";
                        return Err(reader.malformed(chunk.line, message.into()));
                    }
                    self.check_count("vertices", words.integer()?, records.len());
                    self.mesh.positions.extend(records.iter().map(|record| {
                        let axis = |index: usize| reader.mend(f32::from_le_bytes(record.as_chunks().0[index]));
                        Vec3::new(axis(0), axis(1), axis(2))
                    }));
                }
                ("uid", None) => self.vertex_uids = entries.map(|mut it| it.integer()).collect::<Result<_, _>>()?,
                ("weit", _) => self.modifiers.has_vertex_weights |= entries.next().is_some(),
                ("color", None) => {
                    for mut entry in entries {
                        colors.push((entry.integer()?, unpack_color(entry.integer()?)));
                    }
                }
                ("color", Some(_)) => self.warn(WarningKind::Unsupported, "binary vertex colours are left out"),
                _ => {}
            }
        }
        Ok(())
    }

    fn read_faces(&mut self, reader: &Reader, blocks: &[(i64, &[u8])], colors: &[(i64, Vec4)]) -> Result<(), Error> {
        let mut by_vertex = vec![Vec4::ONE; if colors.is_empty() { 0 } else { self.mesh.positions.len() }];
        for &(vertex, color) in colors {
            if let Some(known) = usize::try_from(vertex).ok().and_then(|vertex| by_vertex.get_mut(vertex)) {
                *known = color;
            }
        }
        let (vertices, mut faces) = (self.mesh.positions.len(), Faces::default());
        for &(declared, block) in blocks {
            let pieces = parse_lines(reader, block, |faces: &mut Faces, words| faces.add(words, vertices, &by_vertex))?;
            self.check_count("faces", declared, pieces.iter().map(|piece| piece.ends.len() + piece.dropped).sum());
            pieces.into_iter().for_each(|piece| faces.append(piece));
        }
        faces.pad();
        if faces.dropped > 0 {
            self.warn(WarningKind::Repaired, format!("{} faces use missing vertices, and are left out", faces.dropped));
        }
        if faces.miscounted {
            self.warn(WarningKind::Repaired, "some faces have more or fewer values than corners");
        }

        let mesh = &mut self.mesh;
        if !faces.uvs.is_empty() {
            mesh.uv_sets.push(UvSet { name: String::new(), uvs: Attribute::per_corner(faces.uvs) });
        }
        if !faces.colors.is_empty() {
            mesh.color_sets.push(ColorSet { name: String::new(), colors: Attribute::per_corner(faces.colors) });
        }
        (mesh.corners, mesh.face_ends, mesh.face_slots) = (faces.corners, faces.ends, faces.slots);
        (mesh.subdivision.creases, self.normals) = (faces.creases, faces.normals);
        Ok(())
    }
}

/// Like `extend`, but the first piece is moved and not copied.
pub(crate) fn append<T>(all: &mut Vec<T>, piece: Vec<T>) {
    if all.is_empty() { *all = piece } else { all.extend(piece) }
}

/// Cuts `bytes` at line ends into pieces of a little over `size`.
fn stretches(mut bytes: &[u8], size: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let rest = split_line(&bytes[size.min(bytes.len())..]).1;
        bytes.split_off(..bytes.len() - rest.len()).filter(|piece| !piece.is_empty())
    })
}

/// Adds each line of `block` to a `T`. A large block is shared out, and gives one `T` for each thread, in order.
fn parse_lines<T: Default + Send>(
    reader: &Reader,
    block: &[u8],
    add: impl Fn(&mut T, Words) -> Result<(), Error> + Sync,
) -> Result<Vec<T>, Error> {
    let parse = |piece| {
        let mut out = T::default();
        for stretch in stretches(piece, STRETCH) {
            lines(stretch).try_for_each(|line| add(&mut out, reader.words(line)))?;
            reader.advance(stretch.len())?;
        }
        Ok(out)
    };
    let pieces: Vec<_> = stretches(block, STRETCH.max(block.len() / rayon::current_num_threads())).collect();
    pieces.into_par_iter().map(parse).collect::<Vec<_>>().into_iter().collect()
}
