//! A mesh on the GPU.
//!
//! Positions, normals and first UVs are a vertex buffer. All else is optional or of any length, so the shader reads it
//! by vertex index from one array of words. Every mesh then fits the same pipelines, and pays only for what it has.

use crate::Error;
use crate::buffer::filled;
use bytemuck::{Pod, Zeroable};
use kugutsu_core::Model;
use kugutsu_core::geometry::DrawShape;
use kugutsu_core::scene::{MeshId, Skinning};
use kugutsu_render::has_reversed_normals;
use wgpu::BufferUsages;

/// Stands for the start of an array that a mesh does not have.
pub(crate) const ABSENT: u32 = u32::MAX;

/// Where each array starts among the words.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Layout {
    tangents: u32,
    colors: u32,
    /// For each vertex and one more, where its pairs of joint and weight start.
    influences: u32,
    dual_shares: u32,
    /// For each vertex and one more, where its entries start: a shape, then offsets of position and normal.
    shapes: u32,
    /// Multiplies the normals: -1 if the file has them pointing inwards.
    normal_side: f32,
    padding: [u32; 2],
}

pub(crate) struct GpuMesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub words: wgpu::Buffer,
    pub layout: Layout,
    /// Where each UV set after the first starts among the words.
    pub extra_uvs: Vec<u32>,
}

impl GpuMesh {
    pub fn new(device: &wgpu::Device, model: &Model, id: MeshId) -> Result<Self, Error> {
        let (mesh, draw) = (&model[id], model.draw_mesh(id));
        // A binding cannot be empty.
        let mut words = Words(vec![0]);
        let weights = mesh.weights.as_ref();
        let sources = || draw.source.iter().map(|&source| source as usize);
        let dual_shares: Vec<f32> = (weights.iter().filter(|it| it.skinning != Skinning::Linear))
            .flat_map(|weights| sources().map(|source| weights.skinning.dual_share(source)))
            .collect();
        let layout = Layout {
            tangents: words.array(&draw.tangents),
            colors: draw.colors.first().map_or(ABSENT, |colors| words.array(colors)),
            influences: weights.map_or(ABSENT, |weights| {
                let pairs = sources().enumerate().flat_map(|(vertex, source)| {
                    weights.of(source).iter().map(move |it| (vertex as u32, [it.joint, it.weight.to_bits()]))
                });
                words.lists(draw.vertices.len(), pairs)
            }),
            dual_shares: words.array(&dual_shares),
            shapes: match model.draw_shapes(id) {
                [] => ABSENT,
                shapes => words.lists(draw.vertices.len(), shapes.iter().zip(0..).flat_map(shape_entries)),
            },
            normal_side: if has_reversed_normals(draw) { -1.0 } else { 1.0 },
            padding: [0; 2],
        };
        let extra_uvs = draw.extra_uvs.iter().map(|uvs| words.array(uvs)).collect();
        let label = format!("the mesh {}", mesh.name);
        Ok(Self {
            vertices: filled(device, &label, BufferUsages::VERTEX, &draw.vertices)?,
            indices: filled(device, &label, BufferUsages::INDEX, draw.triangles())?,
            words: filled(device, &label, BufferUsages::STORAGE, &words.0)?,
            layout,
            extra_uvs,
        })
    }
}

fn shape_entries((shape, index): (&DrawShape, u32)) -> impl Iterator<Item = (u32, [u32; 7])> + Clone {
    shape.vertices.iter().zip(&shape.positions).zip(&shape.normals).map(move |((&vertex, &position), &normal)| {
        let [x, y, z, nx, ny, nz] = bytemuck::cast([position, normal]);
        (vertex, [index, x, y, z, nx, ny, nz])
    })
}

struct Words(Vec<u32>);

impl Words {
    /// Appends `values`, and returns where they start.
    fn array<T: Pod>(&mut self, values: &[T]) -> u32 {
        let start = self.0.len() as u32;
        self.0.extend_from_slice(bytemuck::cast_slice(values));
        if values.is_empty() { ABSENT } else { start }
    }

    /// Appends a table of where each vertex's entries start, then the entries. Those of one vertex keep their order.
    fn lists<const N: usize>(
        &mut self,
        vertices: usize,
        entries: impl Iterator<Item = (u32, [u32; N])> + Clone,
    ) -> u32 {
        let table = self.0.len();
        let mut next = vec![0; vertices + 1];
        entries.clone().for_each(|(vertex, _)| next[vertex as usize] += N);
        let mut end = table + next.len();
        for start in &mut next {
            end += std::mem::replace(start, end);
        }
        self.0.extend(next.iter().map(|&start| start as u32));
        self.0.resize(end, 0);
        for (vertex, entry) in entries {
            self.0[next[vertex as usize]..][..N].copy_from_slice(&entry);
            next[vertex as usize] += N;
        }
        table as u32
    }
}
