//! Meshes. glTF ties materials to the mesh, so instances that differ in them get a mesh each, over the same accessors.

use super::Document;
use super::buffer::{Array, Buffer};
use super::hierarchy::Hierarchy;
use super::json::{List, Object};
use super::material::Materials;
use super::primitive::{Cutter, Primitive};
use crate::text::UniqueNames;
use foldhash::HashMap;
use kugutsu_core::scene::{Mesh, MeshId, MeshInstance, Skinning};
use kugutsu_core::{Model, Warning, WarningKind};
use rayon::prelude::*;

const LINES: u32 = 1;

/// The primitives of each of the scene's meshes. One that is not written has none.
pub(super) fn encode_geometry(
    model: &Model,
    hierarchy: &Hierarchy,
    max_influences: Option<usize>,
) -> Vec<Vec<Primitive<Array>>> {
    let mut used = vec![false; model.meshes.len()];
    hierarchy.instances(model).for_each(|(_, instance)| used[instance.mesh.index()] = true);
    let cut = |mesh: MeshId| {
        let (draw, influences) = (model.draw_mesh(mesh), max_influences.unwrap_or(usize::MAX).max(1));
        let mut cutter = Cutter::new(&model[mesh], draw, model.draw_shapes(mesh), influences);
        let parts = draw.parts.iter().map(|part| (Some(part.slot), part.indices.clone()));
        let lines = (!draw.lines.is_empty()).then(|| (None, draw.lines.clone()));
        parts.chain(lines).map(|(slot, range)| cutter.cut(slot, range)).collect()
    };
    used.par_iter().enumerate().map(|(mesh, &used)| if used { cut(MeshId::new(mesh)) } else { Vec::new() }).collect()
}

/// Gives the glTF mesh of each slot of the hierarchy.
pub(super) fn write(
    document: &mut Document,
    model: &Model,
    hierarchy: &Hierarchy,
    geometry: Vec<Vec<Primitive<Array>>>,
    materials: &mut Materials<'_>,
) -> Vec<Option<usize>> {
    let mut has_normal_map = vec![false; model.meshes.len()];
    for (_, instance) in hierarchy.instances(model) {
        let mut surfaces =
            geometry[instance.mesh.index()].iter().map(|it| materials.surfaces.get(material_of(instance, it)));
        has_normal_map[instance.mesh.index()] |= surfaces.any(|surface| surface.normal_map.is_some() && !surface.unlit);
    }
    let mut stored = Vec::with_capacity(geometry.len());
    for ((primitives, mesh), tangents) in geometry.into_iter().zip(&model.meshes).zip(has_normal_map) {
        if !primitives.is_empty() && mesh.weights.as_ref().is_some_and(|it| it.skinning != Skinning::Linear) {
            let message = "glTF has no dual-quaternion skinning, so twisted joints will lose some volume";
            document.warnings.push(Warning::new(WarningKind::Approximated, &mesh.name, message));
        }
        stored.push(primitives.into_iter().map(|it| store(&mut document.buffer, it, tangents)).collect::<Vec<_>>());
    }

    let (mut meshes, mut known, mut of_slots) =
        (List::default(), HashMap::default(), vec![None; hierarchy.slots.len()]);
    for (slot, instance) in hierarchy.instances(model) {
        let add = || {
            let mesh = &model[instance.mesh];
            let primitives = stored[instance.mesh.index()].iter().map(|it| primitive(it, mesh, instance, materials));
            meshes.push(with_shapes(
                Object::named(&mesh.name).with("primitives", primitives.collect::<List>()),
                model,
                mesh,
            ))
        };
        of_slots[slot] = Some(*known.entry((instance.mesh, &instance.materials)).or_insert_with(add));
    }
    document.set("meshes", meshes);
    of_slots
}

fn material_of<T>(instance: &MeshInstance, primitive: &Primitive<T>) -> Option<kugutsu_core::scene::MaterialId> {
    instance.material(primitive.slot?)
}

fn store(buffer: &mut Buffer<'_>, primitive: Primitive<Array>, with_tangents: bool) -> Primitive<usize> {
    let Primitive { slot, indices, attributes, colors, tangents, targets } = primitive;
    let indices = buffer.add_indices(indices);
    let mut add = |array| buffer.add_vertices(array);
    Primitive {
        slot,
        indices,
        attributes: attributes.into_iter().map(|(name, array)| (name, add(array))).collect(),
        colors: colors.into_iter().map(&mut add).collect(),
        tangents: tangents.filter(|_| with_tangents).map(&mut add),
        targets: targets.into_iter().map(|(positions, normals)| (add(positions), normals.map(&mut add))).collect(),
    }
}

fn primitive(stored: &Primitive<usize>, mesh: &Mesh, instance: &MeshInstance, materials: &mut Materials<'_>) -> Object {
    let material = material_of(instance, stored);
    // Players always multiply by COLOR_0, so colours that the material ignores go under names of our own.
    let prefix = if materials.surfaces.get(material).vertex_colors { "COLOR" } else { "_COLOR" };
    let attributes = stored.attributes.iter().fold(Object::new(), |json, (name, accessor)| json.with(name, accessor));
    let attributes =
        stored.colors.iter().zip(0..).fold(attributes, |json, (it, set)| json.with(&format!("{prefix}_{set}"), it));
    let targets =
        stored.targets.iter().map(|(positions, normals)| Object::of("POSITION", positions).with("NORMAL", normals));
    Object::of("attributes", attributes.with("TANGENT", stored.tangents))
        .with("indices", stored.indices)
        .with("material", materials.index(material, mesh))
        .with("mode", stored.slot.is_none().then_some(LINES))
        .with("targets", targets.collect::<List>())
}

/// The weight of each of the shapes of `mesh` in the default pose.
pub(super) fn rest_weights<'a>(model: &'a Model, mesh: &'a Mesh) -> impl Iterator<Item = f32> + 'a {
    mesh.shapes.iter().enumerate().map(|(index, shape)| mesh.shape_weight(index, model[shape.morph].weight))
}

fn with_shapes(json: Object, model: &Model, mesh: &Mesh) -> Object {
    let (mut unique, mut names) = (UniqueNames::default(), List::default());
    for shapes in mesh.shapes.chunk_by(|a, b| a.morph == b.morph) {
        // The last shape is the one that the slider is named for, and the others are its in-betweens.
        for (index, shape) in shapes.iter().enumerate() {
            let name = if index + 1 == shapes.len() { &model[shape.morph].name } else { &shape.name };
            names.push(&*unique.claim(name, "Shape"));
        }
    }
    json.with("weights", rest_weights(model, mesh).collect::<List>())
        .with("extras", Object::default().with("targetNames", names))
}
