//! `info` for programs. Items refer to each other by their index in the lists.

use super::{Facts, axis_name, role_name};
use crate::check::warnings_json;
use kugutsu::animation::Clip;
use kugutsu::edit;
use kugutsu::scene::{Id, Image, Material, Mesh, Node, Weights};
use serde_json::{Value, json};
use std::path::Path;

pub fn describe(file: &Path, facts: &Facts<'_>) -> Value {
    let (scene, source, bounds) = (facts.scene, &facts.scene.source, facts.bounds);
    let corners = json!({ "min": numbers(bounds.min.to_array()), "max": numbers(bounds.max.to_array()) });
    json!({
        "path": file.to_string_lossy(),
        "format": source.format.name(),
        "version": source.version,
        "application": source.application,
        "source_unit": source.unit,
        "source_unit_assumed": source.unit_assumed,
        "source_up": axis_name(source.up),
        "size": numbers(bounds.size().to_array()),
        "bounds": (!bounds.is_empty()).then_some(corners),
        "nodes": list(&scene.nodes, node),
        "meshes": Value::from_iter(scene.meshes.iter().zip(&facts.instances).map(mesh)),
        "materials": list(&scene.materials, material),
        "textures": list(&scene.images, |it| image(it, facts)),
        "joints": list(&facts.joints, |joint| joint.index().into()),
        "morphs": list(&scene.morphs, |it| json!({ "name": it.name, "weight": number(it.weight) })),
        "cameras": list(&scene.cameras, |it| json!({ "name": it.name })),
        "lights": list(&scene.lights, |it| json!({ "name": it.name })),
        "clips": list(&scene.clips, clip),
        "default_clip": scene.default_clip().map(Id::index),
        "warnings": warnings_json(&scene.warnings),
    })
}

fn list<T>(items: &[T], describe: impl Fn(&T) -> Value) -> Value {
    items.iter().map(describe).collect()
}

/// With the digits of an `f32`: 0.1, not 0.10000000149011612.
fn number(value: f32) -> Value {
    value.to_string().parse::<f64>().ok().into()
}

fn numbers<const N: usize>(values: [f32; N]) -> Value {
    values.into_iter().map(number).collect()
}

fn node(node: &Node) -> Value {
    json!({
        "name": node.name,
        "parent": node.parent.map(Id::index),
        "role": role_name(node.role),
        "visible": node.visible,
        "translation": numbers(node.transform.translation.to_array()),
        "rotation": numbers(node.transform.rotation.to_array()),
        "scale": numbers(node.transform.scale.to_array()),
        "mesh": node.mesh.as_ref().map(|it| it.mesh.index()),
        "materials": node.mesh.as_ref().map(|it| list(&it.materials, |slot| slot.map(Id::index).into())),
        "camera": node.camera.map(Id::index),
        "light": node.light.map(Id::index),
    })
}

fn mesh((mesh, instances): (&Mesh, &usize)) -> Value {
    json!({
        "name": mesh.name,
        "instances": instances,
        "vertices": mesh.positions.len(),
        "faces": mesh.face_ends.len(),
        "triangles": mesh.triangle_count(),
        "uv_sets": list(&mesh.uv_sets, |set| set.name.as_str().into()),
        "color_sets": list(&mesh.color_sets, |set| set.name.as_str().into()),
        "max_influences": mesh.weights.as_ref().map_or(0, Weights::max_influences),
        "blend_shapes": list(&mesh.shapes, |shape| shape.name.as_str().into()),
    })
}

fn material(material: &Material) -> Value {
    let maps = material.maps.iter().map(|map| (map.kind.name(), list(&map.layers, |it| it.image.index().into())));
    json!({
        "name": material.name,
        "base_color": numbers(material.pbr.base_color.to_array()),
        "opacity": number(material.opacity),
        "metallic": number(material.pbr.metallic),
        "roughness": number(material.pbr.roughness),
        "emissive": numbers(material.pbr.emissive.to_array()),
        "unlit": material.unlit,
        "maps": Value::from_iter(maps),
    })
}

fn image(image: &Image, facts: &Facts<'_>) -> Value {
    let (data, header) = (image.data.as_ref(), facts.header(image).and_then(Result::ok));
    json!({
        "name": image.name,
        "stored_paths": image.stored_paths,
        "found": data.is_some(),
        "embedded": data.is_some_and(|data| data.file.is_none()),
        "file": data.and_then(|data| Some(data.file.as_ref()?.to_string_lossy())),
        "format": header.map(|it| it.format.extension()),
        "width": header.map(|it| it.width),
        "height": header.map(|it| it.height),
    })
}

fn clip(clip: &Clip) -> Value {
    let frames = edit::frames(clip);
    json!({
        "name": clip.name(),
        "duration": number(clip.duration()),
        "frame_rate": number(clip.frame_rate()),
        "first_frame": frames.start(),
        "last_frame": frames.end(),
        "empty": clip.is_empty(),
        "moves": clip.moves(),
    })
}
