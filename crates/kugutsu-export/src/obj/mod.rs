//! Wavefront OBJ: the artist's polygons and lines in one pose, in world space, with an MTL file and its images.

mod mtl;

use crate::images::file_stem;
use crate::text::{UniqueNames, push_numbers, word};
use crate::{ExportError, Exported};
use foldhash::HashMap;
use glam::Vec3;
use kugutsu_core::Model;
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::geometry::{DrawMesh, Vertex};
use kugutsu_core::scene::{MeshInstance, NodeId, Role, linear_to_srgb};
use kugutsu_texture::Surfaces;
use mtl::Library;
use rayon::prelude::*;
use std::io::{self, BufWriter, Write};

/// The lines that one thread formats at a time, and the lines that wait in memory.
const CHUNK: usize = 1 << 12;
const BATCH: usize = 1 << 18;

/// What to put in an OBJ file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// Also write the objects that the pose hides. Rig controls still stay out.
    pub include_hidden: bool,
}

/// Writes `model` in `pose`, which must be up to date, for a file called `stem.obj`.
///
/// Its companions are `stem.mtl` and the images.
pub fn write(
    model: &Model,
    surfaces: &Surfaces,
    pose: &Pose,
    options: &Options,
    stem: &str,
    out: &mut impl Write,
) -> Result<Exported, ExportError> {
    let shown = |(node, instance): &(NodeId, &MeshInstance)| {
        let is_visible = options.include_hidden || pose.is_visible(*node);
        is_visible && model[*node].role != Role::RigControl && !model.draw_mesh(instance.mesh).indices.is_empty()
    };
    let instances: Vec<(NodeId, &MeshInstance)> = model.instances().filter(shown).collect();
    let (library, stem) = (Library::new(model, &instances), file_stem(stem));
    let out = BufWriter::with_capacity(1 << 16, out);
    let mut writer = Writer { model, library: &library, out, written: Counts::default() };
    writeln!(writer.out, "# Kugutsu {}\nmtllib {stem}.mtl", env!("CARGO_PKG_VERSION"))?;

    let (mut deformer, mut posed, mut names) = (Deformer::default(), Vec::new(), UniqueNames::default());
    for (node, instance) in instances {
        deformer.deform(model, pose, node, &mut posed);
        writeln!(writer.out, "o {}", names.claim(&word(&model[node].name), "Object"))?;
        writer.object(instance, &posed, model.is_mirrored(pose, node))?;
    }
    writer.out.flush()?;
    Ok(library.write(model, surfaces, &stem))
}

#[derive(Clone, Copy, Default)]
struct Counts {
    positions: usize,
    uvs: usize,
    normals: usize,
}

struct Writer<'a, W: Write> {
    model: &'a Model,
    library: &'a Library,
    out: BufWriter<W>,
    written: Counts,
}

/// The distinct positions and normals of a mesh. OBJ indexes them apart, so seams do not split the surface.
#[derive(Default)]
struct Shared {
    /// The draw vertex that has each one.
    positions: Vec<usize>,
    normals: Vec<usize>,
    /// For each of the mesh's vertices, its position, and the normal that it has at its first corner.
    of_vertex: Vec<Option<(u32, u32)>>,
    /// Its other normals, by their direction before posing.
    further_normals: HashMap<(u32, [u32; 3]), u32>,
}

fn bits(normal: Vec3) -> [u32; 3] {
    (normal + 0.0).to_array().map(f32::to_bits)
}

impl Shared {
    fn new(draw: &DrawMesh, vertices: usize) -> Self {
        let mut shared = Self { of_vertex: vec![None; vertices], ..Self::default() };
        for (index, (vertex, &source)) in draw.vertices.iter().zip(&draw.source).enumerate() {
            let next = shared.normals.len() as u32;
            let (position, mut normal) =
                *shared.of_vertex[source as usize].get_or_insert((shared.positions.len() as u32, next));
            if position as usize == shared.positions.len() {
                shared.positions.push(index);
            } else if draw.vertices[shared.normals[normal as usize]].normal != vertex.normal {
                normal = *shared.further_normals.entry((source, bits(vertex.normal))).or_insert(next);
            }
            if normal == next {
                shared.normals.push(index);
            }
        }
        shared
    }

    fn corner(&self, vertex: u32, normal: Vec3) -> (usize, usize) {
        let (position, first) = self.of_vertex[vertex as usize].unwrap_or_default();
        (position as usize, self.further_normals.get(&(vertex, bits(normal))).copied().unwrap_or(first) as usize)
    }
}

impl<W: Write> Writer<'_, W> {
    fn object(&mut self, instance: &MeshInstance, posed: &[Vertex], mirrored: bool) -> io::Result<()> {
        let (model, library, before) = (self.model, self.library, self.written);
        let (mesh, draw) = (&model[instance.mesh], model.draw_mesh(instance.mesh));
        let (shared, uvs) = (Shared::new(draw, mesh.positions.len()), mesh.uv_sets.first().map(|set| &set.uvs));
        let uses_colors =
            draw.parts.iter().any(|it| instance.material(it.slot).is_none_or(|it| model[it].vertex_colors));
        let colors = draw.colors.first().filter(|_| uses_colors);
        self.written.positions += self.lines(&shared.positions, |text, &vertex| {
            text.push('v');
            push_numbers(text, &posed[vertex].position.to_array());
            if let Some(colors) = colors {
                push_numbers(text, &colors[vertex].truncate().map(linear_to_srgb).to_array());
            }
        })?;
        self.written.uvs += self.lines(uvs.map_or(&[], |uvs| &uvs.values), |text, uv| {
            text.push_str("vt");
            push_numbers(text, &[uv.x, 1.0 - uv.y]);
        })?;
        self.written.normals += self.lines(&shared.normals, |text, &vertex| {
            text.push_str("vn");
            push_numbers(text, &((posed[vertex].normal * 1e6).round() / 1e6).to_array());
        })?;

        let push_face = |text: &mut String, &face: &usize| {
            let (corners, mut digits) = (mesh.face(face), itoa::Buffer::new());
            text.push(if corners.len() == 2 { 'l' } else { 'f' });
            for step in 0..corners.len() {
                let corner = corners.start + if mirrored && step > 0 { corners.len() - step } else { step };
                let vertex = mesh.corners[corner];
                let (position, normal) = shared.corner(vertex, mesh.normals.at(corner, vertex));
                text.push(' ');
                text.push_str(digits.format(before.positions + position + 1));
                if corners.len() > 2 {
                    text.push('/');
                    text.push_str(uvs.map_or("", |uvs| digits.format(before.uvs + uvs.index(corner, vertex) + 1)));
                    text.push('/');
                    text.push_str(digits.format(before.normals + normal + 1));
                }
            }
        };
        let is_drawn = |&face: &usize| mesh.face(face).len() > 1 && mesh.holes.binary_search(&(face as u32)).is_err();
        let group = |&face: &usize| (mesh.face(face).len() > 2).then(|| mesh.slot(face));
        let mut faces: Vec<usize> = (0..mesh.face_ends.len()).filter(is_drawn).collect();
        faces.sort_by_key(group);
        for faces in faces.chunk_by(|a, b| group(a) == group(b)) {
            if let Some(slot) = group(&faces[0]) {
                writeln!(self.out, "usemtl {}", library.name(instance.material(slot)))?;
            }
            self.lines(faces, push_face)?;
        }
        Ok(())
    }

    /// Writes a line for each of `items`, and gives their number.
    fn lines<T: Sync>(&mut self, items: &[T], line: impl Fn(&mut String, &T) + Sync) -> io::Result<usize> {
        let format = |chunk: &[T]| {
            let mut text = String::with_capacity(chunk.len() * 40);
            for item in chunk {
                line(&mut text, item);
                text.push('\n');
            }
            text
        };
        for batch in items.chunks(BATCH) {
            let texts: Vec<String> = batch.par_chunks(CHUNK).map(format).collect();
            texts.iter().try_for_each(|text| self.out.write_all(text.as_bytes()))?;
        }
        Ok(items.len())
    }
}
