//! A model on the GPU.

use crate::buffer::filled;
use crate::maps::Maps;
use crate::mesh::{ABSENT, GpuMesh, Layout};
use crate::pipelines::bind;
use crate::poses::PoseLayout;
use crate::{Error, Renderer};
use bytemuck::{Pod, Zeroable};
use kugutsu_core::Model;
use kugutsu_core::geometry::Part;
use kugutsu_core::scene::{MaterialId, Mesh, UvTransform};
use kugutsu_render::Look;
use kugutsu_texture::{SurfaceMap, Surfaces};
use std::collections::hash_map::{Entry, HashMap};
use std::sync::Arc;

/// A model's buffers and textures, from [`Renderer::upload`]. Clones share them.
#[derive(Clone)]
pub struct GpuModel(pub(crate) Arc<Uploaded>);

impl GpuModel {
    /// The model, which is what poses are made from.
    pub fn model(&self) -> &Arc<Model> {
        &self.0.model
    }

    /// Its materials. Their warnings name the images that could not be decoded.
    pub fn surfaces(&self) -> &Surfaces {
        &self.0.maps.surfaces
    }
}

pub(crate) struct Uploaded {
    pub model: Arc<Model>,
    pub poses: PoseLayout,
    pub maps: Maps,
    /// Each material that is used, as its file has it.
    pub looks: Vec<(Option<MaterialId>, Look)>,
    /// Each pairing of a mesh's part with a material once, however many nodes show it.
    pub parts: Vec<GpuPart>,
    /// For each of the layout's anchors, its parts.
    pub anchor_parts: Vec<Vec<usize>>,
}

pub(crate) struct GpuPart {
    pub part: Part,
    /// An index into `looks`.
    pub look: usize,
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub group: wgpu::BindGroup,
}

/// Where a map lies on a mesh.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MapPlace {
    transform: [f32; 6],
    /// Where its UVs start among the mesh's words. The first set is in the vertices instead.
    uvs: u32,
    is_present: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PartData {
    maps: [MapPlace; 5],
    arrays: Layout,
}

impl Uploaded {
    pub fn new(renderer: &Renderer, model: Arc<Model>, surfaces: Arc<Surfaces>) -> Result<Self, Error> {
        let (device, poses) = (renderer.device(), PoseLayout::new(&model));
        let shown = || poses.anchors.iter().filter_map(|anchor| model[anchor.node].mesh.as_ref());
        let mut materials: Vec<_> =
            shown().flat_map(|it| model.draw_mesh(it.mesh).parts.iter().map(|part| it.material(part.slot))).collect();
        materials.sort_unstable();
        materials.dedup();
        let maps = Maps::new(renderer, surfaces, &materials)?;

        let (mut meshes, mut known) = (HashMap::new(), HashMap::new());
        let (mut parts, mut anchor_parts) = (Vec::new(), Vec::new());
        for instance in shown() {
            let mesh = match meshes.entry(instance.mesh) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => entry.insert(GpuMesh::new(device, &model, instance.mesh)?),
            };
            let mut own = Vec::new();
            for part in &model.draw_mesh(instance.mesh).parts {
                let material = instance.material(part.slot);
                own.push(*known.entry((instance.mesh, part.slot, material)).or_insert(parts.len()));
                if own.last() == Some(&parts.len()) {
                    let look = materials.partition_point(|&it| it < material);
                    let data = PartData::new(&model[instance.mesh], mesh, maps.of((material, None)));
                    let data = filled(device, "a part", wgpu::BufferUsages::UNIFORM, &[data])?;
                    let resources = [&data, &mesh.words].map(wgpu::Buffer::as_entire_binding);
                    let group = bind(device, &renderer.pipelines.part_layout, resources);
                    let (vertices, indices) = (mesh.vertices.clone(), mesh.indices.clone());
                    parts.push(GpuPart { part: part.clone(), look, vertices, indices, group });
                }
            }
            anchor_parts.push(own);
        }
        let looks = materials.into_iter().map(|material| (material, Look::new(maps.surfaces.get(material)))).collect();
        Ok(Self { model, poses, maps, looks, parts, anchor_parts })
    }
}

impl PartData {
    fn new(mesh: &Mesh, uploaded: &GpuMesh, maps: [Option<SurfaceMap>; 5]) -> Self {
        let mut maps = maps.map(|map| {
            let named = map.as_ref().filter(|map| !map.uv_set.is_empty());
            let extra = named.and_then(|map| mesh.uv_set(&map.uv_set).checked_sub(1));
            MapPlace {
                transform: map.as_ref().map_or(UvTransform::IDENTITY, |map| map.transform).matrix().to_cols_array(),
                uvs: extra.map_or(ABSENT, |extra| uploaded.extra_uvs[extra]),
                is_present: map.is_some_and(|map| map.picture.pixels().is_some()).into(),
            }
        });
        // An instance can add a base-colour map, so that one is always read.
        maps[0].is_present = 1;
        Self { maps, arrays: uploaded.layout }
    }
}
