//! Vertex and index buffers, their ranges, and skins.

use crate::model::{KgModel, Loaded, read};
use crate::status::{Failure, KgStatus};
use crate::{KgBounds, KgMatrix, given, id, index, text};
use kugutsu::geometry::pack::{DrawRange, PackedMesh, Primitive};
use kugutsu::scene::{MeshInstance, NodeId};
use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

impl Loaded {
    /// The mesh that `node` shows.
    pub fn shown(&self, node: u32) -> Result<(NodeId, &MeshInstance, &PackedMesh), Failure> {
        let id = id(&self.model.nodes, node, "node")?;
        let shown =
            self.model[id].mesh.as_ref().ok_or_else(|| Failure::argument(format!("node {node} has no mesh")))?;
        Ok((id, shown, self.packed(shown.mesh)?))
    }
}

pub(crate) fn range_of(packed: &PackedMesh, range: u32) -> Result<&DrawRange, Failure> {
    Ok(&packed.ranges()[id(packed.ranges(), range, "range")?.index()])
}

/// A mesh in the model's layout, ready to upload: unposed, and in its own space.
#[repr(C)]
pub struct KgMesh {
    name: *const c_char,
    /// `vertex_count * stride` bytes.
    vertices: *const c_void,
    /// `index_count * index_size` bytes.
    indices: *const c_void,
    vertex_count: u32,
    stride: u32,
    index_count: u32,
    index_size: u32,
    /// How many draw calls it takes.
    range_count: u32,
    uv_set_count: u32,
    color_set_count: u32,
}

/// Gives a mesh's buffers. The first call for a mesh packs it.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_mesh(model: Option<&KgModel>, mesh: u32, out: Option<&mut MaybeUninit<KgMesh>>) -> KgStatus {
    read(model, out, |loaded, model| {
        let mesh = id(&model.meshes, mesh, "mesh")?;
        let packed = loaded.packed(mesh)?;
        Ok(KgMesh {
            name: loaded.string(&model[mesh].name),
            vertices: packed.vertices().as_ptr().cast(),
            indices: packed.indices().bytes().as_ptr().cast(),
            vertex_count: packed.sources().len() as u32,
            stride: loaded.layout.stride,
            index_count: model.draw_mesh(mesh).indices.len() as u32,
            index_size: loaded.layout.indices.size(),
            range_count: packed.ranges().len() as u32,
            uv_set_count: model[mesh].uv_sets.len() as u32,
            color_set_count: model[mesh].color_sets.len() as u32,
        })
    })
}

/// Gives the box around a mesh's unposed vertices.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_mesh_bounds(
    model: Option<&KgModel>,
    mesh: u32,
    out: Option<&mut MaybeUninit<KgBounds>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        Ok(loaded.layout.space.bounds(model.draw_mesh(id(&model.meshes, mesh, "mesh")?).bounds()).into())
    })
}

/// Gives the number of the UV set that a `KgMap` calls `name`. It is 0 if the mesh has none of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_model_find_uv_set(
    model: Option<&KgModel>,
    mesh: u32,
    name: *const c_char,
    out: Option<&mut MaybeUninit<u32>>,
) -> KgStatus {
    read(model, out, |_, model| {
        // SAFETY: the header's rules for pointers.
        let name = given(unsafe { text(name, "name") }?, "name")?;
        Ok(model[id(&model.meshes, mesh, "mesh")?].uv_set(name) as u32)
    })
}

/// One draw call.
#[repr(C)]
pub struct KgRange {
    /// `KG_NONE` for lines and for faces with no material, which the material functions accept.
    material: u32,
    first_index: u32,
    index_count: u32,
    /// Added to each index.
    base_vertex: u32,
    /// Every index of the range is below this.
    vertex_count: u32,
    /// How many matrices `kg_instance_palette` writes.
    palette_size: u32,
    /// The skin's joint for each of those matrices. Null if the mesh has no skin.
    joints: *const u16,
    /// It is a line list, not a triangle list.
    lines: bool,
}

/// Describes a range of the mesh that `node` shows. It takes the node because the materials are the node's.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_range(
    model: Option<&KgModel>,
    node: u32,
    range: u32,
    out: Option<&mut MaybeUninit<KgRange>>,
) -> KgStatus {
    read(model, out, |loaded, _| {
        let (_, shown, packed) = loaded.shown(node)?;
        let range = range_of(packed, range)?;
        let palette = shown.skin.map(|_| packed.palette(range));
        let material = match range.primitive {
            Primitive::Triangles { slot } => shown.material(slot),
            Primitive::Lines => None,
        };
        Ok(KgRange {
            material: index(material),
            first_index: range.indices.start,
            index_count: range.indices.len() as u32,
            base_vertex: range.vertices.start,
            vertex_count: range.vertices.len() as u32,
            palette_size: palette.map_or(1, |joints| joints.len() as u32),
            joints: palette.map_or(std::ptr::null(), <[u16]>::as_ptr),
            lines: range.primitive == Primitive::Lines,
        })
    })
}

/// A joint of a skin.
#[repr(C)]
pub struct KgJoint {
    node: u32,
    /// From the mesh's space to the joint's, in the bind pose.
    inverse_bind: KgMatrix,
}

/// Describes a joint of the skin of the mesh that `node` shows.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_joint(
    model: Option<&KgModel>,
    node: u32,
    joint: u32,
    out: Option<&mut MaybeUninit<KgJoint>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        let skin = model[id(&model.nodes, node, "node")?].mesh.as_ref().and_then(|shown| shown.skin);
        let skin = &model[skin.ok_or_else(|| Failure::argument(format!("node {node} has no skin")))?];
        let joint = id(&skin.joints, joint, "joint")?.index();
        let inverse_bind = loaded.layout.space.matrix(skin.inverse_binds[joint]).into();
        Ok(KgJoint { node: skin.joints[joint].index() as u32, inverse_bind })
    })
}
