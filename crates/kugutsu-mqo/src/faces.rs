//! The lines of a `face` block.

use crate::object::append;
use crate::words::Words;
use kugutsu_core::Error;
use kugutsu_core::glam::{Vec2, Vec3, Vec4};
use kugutsu_core::scene::{Crease, srgb_to_linear};
use std::sync::LazyLock;

const HARD_FLAG: i64 = 1;
const FIXED_FLAG: i64 = 2;

/// Where a corner's normal comes from.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum CornerNormal {
    /// The object's shading decides.
    #[default]
    Smooth,
    /// It is the face's.
    Hard,
    /// The artist set it, to this unit vector.
    Fixed(Vec3),
}

/// The faces of part of a block. A per-corner array stops after the last face that has such values.
#[derive(Default)]
pub(crate) struct Faces {
    pub corners: Vec<u32>,
    pub ends: Vec<u32>,
    /// The material plus 1, or 0 for none.
    pub slots: Vec<u32>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub normals: Vec<CornerNormal>,
    pub creases: Vec<Crease>,
    /// Faces that were left out, because they use a vertex that does not exist.
    pub dropped: usize,
    pub miscounted: bool,
    /// The `CRS` values of the face being read.
    sharpness: Vec<f32>,
}

pub(crate) fn unpack_color(packed: i64) -> Vec4 {
    static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|it| srgb_to_linear(it as f32 / 255.0)));
    let [red, green, blue, alpha] = (packed as u32).to_le_bytes();
    Vec3::from([red, green, blue].map(|channel| LINEAR[usize::from(channel)])).extend(f32::from(alpha) / 255.0)
}

/// Turns the corners of one face the other way round. The first stays first, which keeps a quad's diagonals in order.
#[inline]
fn rewind<T>(face: &mut [T]) {
    if let [_, rest @ ..] = face {
        rest.reverse();
    }
}

/// Cuts or pads the values of the face at `start..end`, if it has any, and rewinds them. Says if they fitted as given.
#[inline]
fn finish<T: Copy>(values: &mut Vec<T>, start: usize, end: usize, missing: T) -> bool {
    if values.len() <= start {
        return true;
    }
    let fitted = values.len() == end;
    values.resize(end, missing);
    rewind(&mut values[start..]);
    fitted
}

impl Faces {
    /// Reads one line. `vertex_colors` is empty, or has a colour for each of the object's `vertices`.
    pub fn add(&mut self, mut words: Words, vertices: usize, vertex_colors: &[Vec4]) -> Result<(), Error> {
        let (declared, start) = (words.integer()?, self.corners.len());
        let (mut slot, mut in_range) = (0, true);
        self.sharpness.clear();
        while let Some(name) = words.parameter() {
            match name {
                [b'V' | b'v'] => {
                    while words.has_value() {
                        let vertex = words.integer()?;
                        in_range &= (vertex as u64) < vertices as u64;
                        self.corners.push(vertex as u32);
                    }
                }
                [b'M' | b'm'] => slot = (words.integer()? + 1).clamp(0, u32::MAX.into()) as u32,
                [b'U' | b'u', b'V' | b'v'] => {
                    self.uvs.resize(start, Vec2::ZERO);
                    while words.has_value() {
                        self.uvs.push(Vec2::new(words.number()?, words.number()?));
                    }
                }
                [b'N' | b'n'] => self.read_normals(&mut words, start, declared)?,
                _ if name.eq_ignore_ascii_case(b"COL") => {
                    self.colors.resize(start, Vec4::ONE);
                    while words.has_value() {
                        self.colors.push(unpack_color(words.integer()?));
                    }
                }
                _ if name.eq_ignore_ascii_case(b"CRS") => {
                    while words.has_value() {
                        self.sharpness.push(words.number()?);
                    }
                }
                _ => {}
            }
            words.close()?;
        }

        if !in_range {
            self.dropped += 1;
            self.corners.truncate(start);
            self.uvs.truncate(start);
            self.colors.truncate(start);
            self.normals.truncate(start);
            return Ok(());
        }
        let (face, end) = (&self.corners[start..], self.corners.len());
        for (corner, &sharpness) in self.sharpness.iter().enumerate().take(face.len()).filter(|it| *it.1 > 0.0) {
            self.creases.push(Crease { vertices: [face[corner], face[(corner + 1) % face.len()]], sharpness });
        }
        if !vertex_colors.is_empty() && self.colors.len() == start {
            self.colors.extend(face.iter().map(|&vertex| vertex_colors[vertex as usize]));
        }
        self.miscounted |= !((declared == face.len() as i64)
            & finish(&mut self.uvs, start, end, Vec2::ZERO)
            & finish(&mut self.colors, start, end, Vec4::ONE)
            & finish(&mut self.normals, start, end, CornerNormal::Smooth));
        rewind(&mut self.corners[start..]);
        self.ends.push(end as u32);
        self.slots.push(slot);
        Ok(())
    }

    /// A flag for each corner, then a vector for each corner whose flag says so.
    fn read_normals(&mut self, words: &mut Words, start: usize, corners: i64) -> Result<(), Error> {
        self.normals.resize(start, CornerNormal::Smooth);
        for _ in 0..corners {
            self.normals.push(match words.integer()? {
                flag if flag & FIXED_FLAG != 0 => CornerNormal::Fixed(Vec3::ZERO),
                flag if flag & HARD_FLAG != 0 => CornerNormal::Hard,
                _ => CornerNormal::Smooth,
            });
        }
        for normal in self.normals[start..].iter_mut().filter(|it| matches!(it, CornerNormal::Fixed(_))) {
            let unit = words.vector()?.as_dvec3().try_normalize();
            *normal = unit.map_or(CornerNormal::Smooth, |unit| CornerNormal::Fixed(unit.as_vec3()));
        }
        Ok(())
    }

    /// Adds the faces that follow these in the file.
    pub fn append(&mut self, mut later: Self) {
        fn append_at<T: Copy>(values: &mut Vec<T>, start: usize, later: Vec<T>, missing: T) {
            if !later.is_empty() {
                values.resize(start, missing);
                append(values, later);
            }
        }
        let start = self.corners.len();
        append_at(&mut self.uvs, start, later.uvs, Vec2::ZERO);
        append_at(&mut self.colors, start, later.colors, Vec4::ONE);
        append_at(&mut self.normals, start, later.normals, CornerNormal::Smooth);
        later.ends.iter_mut().for_each(|end| *end += start as u32);
        append(&mut self.corners, later.corners);
        append(&mut self.ends, later.ends);
        append(&mut self.slots, later.slots);
        append(&mut self.creases, later.creases);
        self.dropped += later.dropped;
        self.miscounted |= later.miscounted;
    }

    /// Makes each per-corner array empty or complete.
    pub fn pad(&mut self) {
        fn pad<T: Copy>(values: &mut Vec<T>, corners: usize, missing: T) {
            values.resize(if values.is_empty() { 0 } else { corners }, missing);
        }
        pad(&mut self.uvs, self.corners.len(), Vec2::ZERO);
        pad(&mut self.colors, self.corners.len(), Vec4::ONE);
        pad(&mut self.normals, self.corners.len(), CornerNormal::Smooth);
    }
}
