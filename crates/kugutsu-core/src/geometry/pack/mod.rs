//! Draw meshes in the vertex layout and the coordinates of the caller's renderer.
//!
//! ```
//! # use kugutsu_core::{Model, animation::Pose, geometry::pack::*};
//! # fn draw(model: &Model, pose: &Pose) -> Result<(), PackError> {
//! let mut writer = VertexWriter::default();
//! for (node, instance) in model.instances() {
//!     let packed = PackedMesh::new(model.draw_mesh(instance.mesh), &Layout::direct3d9())?;
//!     let mut locked = vec![0; packed.vertices().len()];
//!     writer.write(model, pose, node, &packed, &mut locked)?;
//! }
//! # Ok(())
//! # }
//! ```

mod format;
mod layout;
mod posed;
mod space;
mod split;
#[cfg(test)]
mod tests;

pub use format::Format;
pub use layout::{Element, IndexFormat, Layout, PackError, Semantic};
pub use posed::VertexWriter;
pub use space::{Handedness, Space, UvOrigin};
pub use split::{DrawRange, Primitive};

use super::{DrawMesh, Vertex};
use crate::Scene;
use crate::animation::Pose;
use crate::scene::{NodeId, linear_to_srgb};
use glam::{Mat4, Vec2, Vec4};
use rayon::prelude::*;
use split::Split;

/// Vertices are packed this many at a time, so that they stay in the cache from one element to the next.
const BLOCK: usize = 2048;

/// A [`DrawMesh`] as one vertex buffer and one index buffer, ready to upload.
///
/// A mesh with more vertices or joints than the layout allows is split into pieces. Each piece is a run of the vertex
/// buffer with a palette of its own, and vertices on the seams are repeated.
#[derive(Clone, Debug)]
pub struct PackedMesh {
    layout: Layout,
    words: Vec<u32>,
    indices: Indices,
    ranges: Vec<DrawRange>,
    palettes: Vec<u16>,
    sources: Vec<u32>,
    /// How many vertices the draw mesh has.
    source_count: usize,
    is_split: bool,
}

/// An index buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Indices {
    /// Each at most 65,534, so that none is taken for a strip restart.
    U16(Vec<u16>),
    /// Of any size.
    U32(Vec<u32>),
}

impl Indices {
    /// The buffer's bytes.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::U16(indices) => bytemuck::cast_slice(indices),
            Self::U32(indices) => bytemuck::cast_slice(indices),
        }
    }
}

impl PackedMesh {
    /// Packs `draw` in its own space, unposed. Bytes that no element covers are zero.
    pub fn new(draw: &DrawMesh, layout: &Layout) -> Result<Self, PackError> {
        layout.check()?;
        let split = Split::new(draw, layout.indices.max_vertices(), layout.palette_size())?;
        let words = if layout.is_native() && !split.is_split {
            bytemuck::cast_slice(&draw.vertices).to_vec()
        } else {
            pack_vertices(draw, layout, &split)
        };
        let Split { mut indices, ranges, palettes, sources, is_split, .. } = split;
        if layout.space.handedness == Handedness::Left {
            let triangles = indices[..draw.lines.start as usize].as_chunks_mut::<3>().0;
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let indices = match layout.indices {
            IndexFormat::U16 => Indices::U16(indices.iter().map(|&index| index as u16).collect()),
            IndexFormat::U32 => Indices::U32(indices),
        };
        let (layout, source_count) = (layout.clone(), draw.vertices.len());
        Ok(Self { layout, words, indices, ranges, palettes, sources, source_count, is_split })
    }

    /// The layout that it was packed in.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The vertex buffer, aligned to four bytes.
    pub fn vertices(&self) -> &[u8] {
        bytemuck::cast_slice(&self.words)
    }

    /// The index buffer. Each index counts from the start of its range's [`vertices`](DrawRange::vertices).
    pub fn indices(&self) -> &Indices {
        &self.indices
    }

    /// The draw calls: triangles by ascending material slot, then lines.
    pub fn ranges(&self) -> &[DrawRange] {
        &self.ranges
    }

    /// The indices into [`Skin::joints`](crate::scene::Skin::joints) that the vertices of `range` number from 0.
    pub fn palette(&self, range: &DrawRange) -> &[u16] {
        &self.palettes[range.palette.start as usize..range.palette.end as usize]
    }

    /// What a shader needs to draw `range` of the mesh on `node`: a matrix to the world for each joint of its palette.
    ///
    /// A mesh with no skin has one, the node's, and all its vertices follow it.
    ///
    /// # Panics
    /// If `node` shows another mesh, whose skin has fewer joints.
    pub fn matrices<'a>(
        &'a self,
        scene: &'a Scene,
        pose: &'a Pose,
        node: NodeId,
        range: &DrawRange,
    ) -> impl ExactSizeIterator<Item = Mat4> + 'a {
        let skin = scene[node].mesh.as_ref().and_then(|instance| instance.skin).map(|skin| &scene[skin]);
        let joints = if skin.is_some() { self.palette(range) } else { &[0] };
        joints.iter().map(|&joint| usize::from(joint)).map(move |joint| {
            let matrix = skin.map_or(pose.world(node), |it| pose.world(it.joints[joint]) * it.inverse_binds[joint]);
            self.layout.space.matrix(matrix)
        })
    }

    /// For each vertex, the one of the [`DrawMesh`] that it comes from.
    pub fn sources(&self) -> &[u32] {
        &self.sources
    }
}

fn pack_vertices(draw: &DrawMesh, layout: &Layout, split: &Split) -> Vec<u32> {
    let stride = layout.stride as usize / 4;
    let mut words = vec![0; split.sources.len() * stride];
    words.par_chunks_mut(BLOCK * stride).zip(split.sources.par_chunks(BLOCK)).enumerate().for_each(
        |(block, (words, sources))| {
            let joints = if split.is_split { &split.joints } else { &draw.joints };
            let joints = joints.get(block * BLOCK..).unwrap_or_default();
            for element in &layout.elements {
                let column = Column { layout, element, sources, words };
                column.fill(draw, joints);
            }
        },
    );
    words
}

/// One element of a run of packed vertices.
struct Column<'a> {
    layout: &'a Layout,
    element: &'a Element,
    sources: &'a [u32],
    words: &'a mut [u32],
}

impl Column<'_> {
    /// `joints` start at the run's first vertex. What the mesh lacks gets the value that changes nothing.
    fn fill(self, draw: &DrawMesh, joints: &[[u16; 4]]) {
        let (layout, format) = (self.layout, self.element.format);
        match self.element.semantic {
            Semantic::Position | Semantic::Normal | Semantic::Tangent => self.place(&draw.vertices, &draw.tangents),
            Semantic::Uv(0) => self.gather(|at| layout.space.uv(draw.vertices[at].uv).extend(0.0).extend(1.0)),
            Semantic::Uv(set) => {
                let uvs = draw.extra_uvs.get(usize::from(set) - 1);
                self.gather(|at| layout.space.uv(uvs.map_or(Vec2::ZERO, |uvs| uvs[at])).extend(0.0).extend(1.0));
            }
            Semantic::Color(set) => match draw.colors.get(usize::from(set)) {
                Some(colors) if layout.srgb_colors => {
                    self.gather(|at| colors[at].truncate().map(linear_to_srgb).extend(colors[at].w));
                }
                colors => self.gather(|at| colors.map_or(Vec4::ONE, |colors| colors[at])),
            },
            Semantic::Joints => self.store(joints.iter().map(|four| four.map(f32::from).into())),
            Semantic::Weights => {
                self.gather(|at| format.weights(draw.weights.get(at).map_or(Vec4::X, |&four| four.into())));
            }
        }
    }

    /// Writes the element if a pose can move it.
    fn place(self, vertices: &[Vertex], tangents: &[Vec4]) {
        let space = self.layout.space;
        let (scale, bias) = if self.element.format.is_unsigned_fraction() { (0.5, 0.5) } else { (1.0, 0.0) };
        match self.element.semantic {
            Semantic::Position => self.gather(|at| space.point(vertices[at].position).extend(1.0)),
            Semantic::Normal => self.gather(|at| space.direction(vertices[at].normal).extend(0.0) * scale + bias),
            Semantic::Tangent => self.gather(|at| {
                let any = || vertices[at].normal.any_orthonormal_vector().extend(1.0);
                space.tangent(tangents.get(at).copied().unwrap_or_else(any)) * scale + bias
            }),
            _ => {}
        }
    }

    fn gather(self, value: impl Fn(usize) -> Vec4) {
        let sources = self.sources;
        self.store(sources.iter().map(|&source| value(source as usize)));
    }

    fn store(self, values: impl Iterator<Item = Vec4>) {
        let vertices = self.words.chunks_exact_mut(self.layout.stride as usize / 4);
        self.element.format.store(vertices.zip(values), self.element.offset as usize / 4);
    }
}
