//! Posed vertices, written into a buffer of the caller's.

use super::layout::MAX_STRIDE;
use super::{Column, Layout, PackError, PackedMesh, Semantic};
use crate::Model;
use crate::animation::{Deformer, Pose};
use crate::geometry::Vertex;
use crate::scene::NodeId;
use glam::Vec4;

/// Vertices are put together in this many words, which fit the first-level cache, before they are copied out.
const STAGE_WORDS: usize = 4 * MAX_STRIDE as usize / size_of::<u32>();

/// Poses packed meshes on the CPU. It holds working memory, which grows to fit and is then reused.
#[derive(Clone, Debug, Default)]
pub struct VertexWriter {
    deformer: Deformer,
    vertices: Vec<Vertex>,
    tangents: Vec<Vec4>,
    stage: Vec<u32>,
}

impl VertexWriter {
    /// Writes the vertices of `packed`, which is the mesh on `node`, as `pose` places them in the world.
    ///
    /// `out` may be a locked or mapped vertex buffer: it is never read, every element is written, and bytes that no
    /// element covers are left alone. Where [`Model::is_mirrored`] holds, front faces wind the other way.
    pub fn write(
        &mut self,
        model: &Model,
        pose: &Pose,
        node: NodeId,
        packed: &PackedMesh,
        out: &mut [u8],
    ) -> Result<(), PackError> {
        let (layout, count) = (&packed.layout, packed.source_count);
        if model[node].mesh.as_ref().is_none_or(|instance| model.draw_mesh(instance.mesh).vertices.len() != count) {
            return Err(PackError::WrongMesh);
        }
        let (needed, actual) = (packed.vertices().len(), out.len());
        let out = out.get_mut(..needed).ok_or(PackError::Buffer { needed, actual })?;
        if layout.is_native()
            && !packed.is_split
            && let Ok(out) = bytemuck::try_cast_slice_mut(out)
        {
            self.deformer.deform_into(model, pose, node, out);
            return Ok(());
        }

        self.vertices.resize(self.vertices.len().max(count), Vertex::default());
        self.deformer.deform_into(model, pose, node, &mut self.vertices[..count]);
        if layout.has(Semantic::Tangent) {
            self.deformer.deform_tangents(model, pose, node, &mut self.tangents);
        }
        self.stage.resize(STAGE_WORDS, 0);
        let stride = layout.stride as usize / 4;
        let run = STAGE_WORDS / stride;
        let rest = packed.words.chunks(run * stride).zip(packed.sources.chunks(run));
        for ((rest, sources), out) in rest.zip(out.chunks_mut(run * stride * 4)) {
            let words = &mut self.stage[..rest.len()];
            words.copy_from_slice(rest);
            for element in &layout.elements {
                Column { layout, element, sources, words }.place(&self.vertices, &self.tangents);
            }
            copy_elements(layout, bytemuck::cast_slice(words), out);
        }
        Ok(())
    }
}

fn copy_elements(layout: &Layout, from: &[u8], to: &mut [u8]) {
    if layout.elements.iter().map(|element| element.format.size()).sum::<u32>() == layout.stride {
        return to.copy_from_slice(from);
    }
    let stride = layout.stride as usize;
    for (from, to) in from.chunks_exact(stride).zip(to.chunks_exact_mut(stride)) {
        layout.elements.iter().for_each(|element| to[element.bytes()].copy_from_slice(&from[element.bytes()]));
    }
}
