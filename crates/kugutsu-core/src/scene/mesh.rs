//! Polygon meshes as the artist made them.

use super::MorphId;
use glam::{Vec2, Vec3, Vec4};
use std::ops::Range;

/// Polygons and lines over shared vertices. [`DrawMesh`](crate::geometry::DrawMesh) is the triangulated form.
///
/// A *corner* is one use of a vertex by a face. A face with two corners is a line, and one with fewer is not drawn.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// As the artist wrote it. Not unique.
    pub name: String,
    /// The position of each vertex.
    pub positions: Vec<Vec3>,
    /// The vertex of each corner, face after face, counter-clockwise.
    pub corners: Vec<u32>,
    /// For each face, the index in `corners` just past its last corner.
    pub face_ends: Vec<u32>,
    /// The material slot of each face. Empty if all use slot 0.
    pub face_slots: Vec<u32>,
    /// Faces that are hidden: they shape a subdivision surface, but are not drawn. Ascending.
    pub holes: Vec<u32>,
    /// Unit normals. Zero where the file's is degenerate: drawing then uses the face's.
    pub normals: Attribute<Vec3>,
    /// Tangents that the file stores, for the first UV set. The bitangent is `normal × xyz * w`, as in glTF.
    pub tangents: Option<Attribute<Vec4>>,
    /// Texture coordinates.
    pub uv_sets: Vec<UvSet>,
    /// Vertex colours.
    pub color_sets: Vec<ColorSet>,
    /// How the mesh behaves when subdivided.
    pub subdivision: Subdivision,
    /// Skin weights.
    pub weights: Option<Weights>,
    /// Blend shapes. Those of one morph are adjacent, by ascending `full_weight`.
    pub shapes: Vec<BlendShape>,
}

/// A value at every corner of a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute<T> {
    /// The values, which corners may share.
    pub values: Vec<T>,
    /// Which value each corner has.
    pub mapping: Mapping,
}

/// How the corners of a mesh find their value in an [`Attribute`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Mapping {
    /// One value for each corner.
    #[default]
    PerCorner,
    /// One value for each vertex.
    PerVertex,
    /// For each corner, the index of its value.
    Indexed(Vec<u32>),
}

impl<T: Copy> Attribute<T> {
    /// One value for each corner.
    pub fn per_corner(values: Vec<T>) -> Self {
        Self { values, mapping: Mapping::PerCorner }
    }

    /// The index in `values` for `corner`, which uses `vertex`.
    #[inline]
    pub fn index(&self, corner: usize, vertex: u32) -> usize {
        match &self.mapping {
            Mapping::PerCorner => corner,
            Mapping::PerVertex => vertex as usize,
            Mapping::Indexed(indices) => indices[corner] as usize,
        }
    }

    /// The value at `corner`, which uses `vertex`.
    #[inline]
    pub fn at(&self, corner: usize, vertex: u32) -> T {
        self.values[self.index(corner, vertex)]
    }
}

/// Texture coordinates, with the origin at the top left of the image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct UvSet {
    /// The name by which a [`Texture`](super::Texture) asks for it.
    pub name: String,
    /// The coordinates.
    pub uvs: Attribute<Vec2>,
}

/// Vertex colours: linear RGB, and alpha.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColorSet {
    /// As the artist wrote it.
    pub name: String,
    /// The colours.
    pub colors: Attribute<Vec4>,
}

/// What Catmull-Clark subdivision needs to know besides the polygons.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subdivision {
    /// The levels that the authoring tool previews. They are not applied.
    pub preview_levels: u32,
    /// Sharp edges.
    pub creases: Vec<Crease>,
    /// Sharp vertices, each with its sharpness.
    pub sharp_vertices: Vec<(u32, f32)>,
    /// What happens at open edges.
    pub boundary: Boundary,
    /// What happens at UV seams.
    pub uv_boundary: UvBoundary,
}

/// An edge that resists smoothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crease {
    /// Its two vertices, in any order.
    pub vertices: [u32; 2],
    /// For how many levels it stays sharp. 10 or more means for ever.
    pub sharpness: f32,
}

/// How the open edges of a mesh are subdivided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Boundary {
    /// Open edges become smooth curves.
    #[default]
    SmoothCorners,
    /// The same, but a vertex of only one face stays where it is.
    SharpCorners,
}

/// How UVs are subdivided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UvBoundary {
    /// Smoothed, with the outline of each island kept in place.
    #[default]
    Fixed,
    /// Smoothed, outlines too, with the corners of islands kept in place.
    SharpCorners,
    /// Smoothed everywhere.
    Smooth,
    /// Not smoothed.
    Linear,
}

/// The joints that move each vertex. Every vertex has at least one, strongest first, and its weights sum to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Weights {
    /// For each vertex, the index in `influences` just past its last one.
    pub ends: Vec<u32>,
    /// The influences, vertex after vertex.
    pub influences: Vec<Influence>,
    /// How the joints' transforms are mixed.
    pub skinning: Skinning,
}

/// One joint's pull on a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// An index into [`Skin::joints`](super::Skin::joints).
    pub joint: u32,
    /// Its share.
    pub weight: f32,
}

impl Influence {
    #[inline]
    pub(crate) fn sort_strongest_first(influences: &mut [Self]) {
        // Positive floats order as their bits do.
        influences.sort_unstable_by_key(|it| u64::from(!it.weight.to_bits()) << 32 | u64::from(it.joint));
    }
}

/// How the transforms of a vertex's joints are mixed.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Skinning {
    /// As matrices.
    #[default]
    Linear,
    /// As dual quaternions, which keeps volume in twists.
    DualQuaternion,
    /// Both ways, with the dual quaternion's share given for each vertex.
    Blended(Vec<f32>),
}

impl Skinning {
    /// The share of dual-quaternion skinning at `vertex`.
    pub fn dual_share(&self, vertex: usize) -> f32 {
        match self {
            Self::Linear => 0.0,
            Self::DualQuaternion => 1.0,
            Self::Blended(shares) => shares[vertex],
        }
    }
}

impl Weights {
    /// Gathers `(vertex, influence)` pairs that come in any order, and sorts and normalises them.
    ///
    /// Pairs whose vertex is out of range or whose weight is not positive are dropped, and repeated joints are added
    /// up. A vertex that is left with none follows the joint `fallback`.
    pub fn gather(vertices: usize, pairs: impl Iterator<Item = (u32, Influence)> + Clone, fallback: u32) -> Self {
        let pairs = pairs.filter(|(vertex, it)| (*vertex as usize) < vertices && it.weight > 0.0 && it.weight < 1e30);
        let mut ends = vec![0_u32; vertices];
        pairs.clone().for_each(|(vertex, _)| ends[vertex as usize] += 1);
        let mut total = 0;
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut unsorted = vec![Influence::default(); total as usize];
        pairs.for_each(|(vertex, influence)| {
            let next = &mut ends[vertex as usize];
            unsorted[*next as usize] = influence;
            *next += 1;
        });

        let mut influences = Vec::with_capacity(unsorted.len());
        let mut start = 0;
        for end in &mut ends {
            match &mut unsorted[start..*end as usize] {
                [] => influences.push(Influence { joint: fallback, weight: 1.0 }),
                [only] => influences.push(Influence { joint: only.joint, weight: 1.0 }),
                own => push_normalised(own, &mut influences),
            }
            start = std::mem::replace(end, influences.len() as u32) as usize;
        }
        Self { ends, influences, skinning: Skinning::Linear }
    }

    /// The influences on `vertex`, strongest first.
    #[inline]
    pub fn of(&self, vertex: usize) -> &[Influence] {
        &self.influences[span(&self.ends, vertex)]
    }

    /// The most influences that any vertex has.
    pub fn max_influences(&self) -> usize {
        (0..self.ends.len()).map(|vertex| self.of(vertex).len()).max().unwrap_or(0)
    }
}

fn push_normalised(own: &mut [Influence], out: &mut Vec<Influence>) {
    let (start, sum) = (out.len(), own.iter().map(|it| it.weight).sum::<f32>());
    own.sort_unstable_by_key(|it| it.joint);
    out.extend(
        own.chunk_by(|a, b| a.joint == b.joint)
            .map(|same| Influence { joint: same[0].joint, weight: same.iter().map(|it| it.weight).sum::<f32>() / sum }),
    );
    Influence::sort_strongest_first(&mut out[start..]);
}

/// Offsets that a morph adds to some vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct BlendShape {
    /// As the artist wrote it.
    pub name: String,
    /// The slider that drives it.
    pub morph: MorphId,
    /// The morph's weight at which this shape shows fully: 1, or another value for an in-between. Never 0.
    pub full_weight: f32,
    /// The vertices that move, ascending.
    pub vertices: Vec<u32>,
    /// How far each of `vertices` moves.
    pub offsets: Vec<Vec3>,
}

#[inline]
fn span(ends: &[u32], index: usize) -> Range<usize> {
    index.checked_sub(1).map_or(0, |before| ends[before] as usize)..ends[index] as usize
}

impl Mesh {
    /// The corners of face `index`.
    #[inline]
    pub fn face(&self, index: usize) -> Range<usize> {
        span(&self.face_ends, index)
    }

    /// The corners of each face.
    pub fn faces(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.face_ends.len()).map(|index| self.face(index))
    }

    /// The material slot of face `index`.
    #[inline]
    pub fn slot(&self, index: usize) -> u32 {
        self.face_slots.get(index).copied().unwrap_or(0)
    }

    /// The number of triangles that the polygons make.
    pub fn triangle_count(&self) -> usize {
        self.faces().map(|face| face.len().saturating_sub(2)).sum()
    }

    /// The index of the UV set called `name`, or else 0: exporters often name a set one way and ask for it another.
    pub fn uv_set(&self, name: &str) -> usize {
        self.uv_sets.iter().position(|set| set.name == name).unwrap_or(0)
    }

    /// How strongly `shapes[index]` shows when its morph has `weight`.
    ///
    /// A morph passes from the plain mesh at 0 through each of its shapes in turn, and carries on past the outermost.
    pub fn shape_weight(&self, index: usize, weight: f32) -> f32 {
        let shape = &self.shapes[index];
        let sibling = |at: usize| self.shapes.get(at).filter(|it| it.morph == shape.morph).map(|it| it.full_weight);
        // A shape at a negative weight is the mirror image of one at a positive weight.
        let side = shape.full_weight.signum();
        let (below, above) = (sibling(index.wrapping_sub(1)), sibling(index + 1));
        let (inward, outward) = if side > 0.0 { (below, above) } else { (above, below) };
        let (weight, peak) = (weight * side, shape.full_weight * side);
        match outward {
            Some(next) if weight > peak => {
                let fading = (next * side - weight) / (next * side - peak);
                let next_is_last = sibling(index.wrapping_add_signed(2 * side as isize)).is_none();
                if next_is_last { fading } else { fading.max(0.0) }
            }
            _ => match inward.map(|previous| (previous * side).max(0.0)) {
                Some(start) => ((weight - start) / (peak - start)).max(0.0),
                None => weight / peak,
            },
        }
    }
}
