//! Nodes, with their skins, cameras, lights and user properties.

use super::Document;
use super::buffer::Array;
use super::hierarchy::{Hierarchy, Slot};
use super::json::{List, Object};
use foldhash::{HashMap, HashSet};
use glam::{Mat4, Vec3};
use kugutsu_core::scene::{Camera, Light, LightKind, Projection, SkinId, Transform, Value};
use kugutsu_core::{Model, Warning, WarningKind};
use std::f32::consts::FRAC_PI_2;

const LIGHTS: &str = "KHR_lights_punctual";
pub(super) const VISIBILITY: &str = "KHR_node_visibility";

/// `meshes` has the glTF mesh of each slot.
pub(super) fn write(document: &mut Document, model: &Model, hierarchy: &Hierarchy, meshes: &[Option<usize>]) {
    let skins = write_skins(document, model, hierarchy);
    let (mut children, mut roots) = (vec![Vec::new(); hierarchy.slots.len()], List::default());
    for (index, slot) in hierarchy.slots.iter().enumerate() {
        match slot.parent {
            Some(parent) => children[parent].push(index),
            None => _ = roots.push(index),
        }
    }

    let (mut nodes, mut cameras, mut lights) = (List::default(), List::default(), List::default());
    for ((slot, children), mesh) in hierarchy.slots.iter().zip(&children).zip(meshes) {
        let mut json = placed(model, slot).with("children", children.as_slice()).with("mesh", mesh);
        if let Some(id) = slot.content {
            let node = &model[id];
            let skin = mesh.and(node.mesh.as_ref()).and_then(|instance| skins.get(&instance.skin?));
            let light =
                node.light.map(|it| Object::of("light", lights.push(light(&model[it], &mut document.warnings))));
            let visibility = hierarchy.blinks[id.index()].then(|| Object::of("visible", node.visible));
            document.extensions.extend(light.iter().map(|_| LIGHTS).chain(visibility.iter().map(|_| VISIBILITY)));
            json = (json.with("skin", skin).with("camera", node.camera.map(|it| cameras.push(camera(&model[it])))))
                .with("extensions", Object::default().with(LIGHTS, light).with(VISIBILITY, visibility));
        }
        nodes.push(json.with("extras", extras(slot.node.map_or(&[], |node| &model[node].properties))));
    }
    document.set("scene", 0_u32);
    document.set("scenes", [Object::of("nodes", roots)]);
    document.set("nodes", nodes);
    document.set("cameras", cameras);
    document.set("extensions", Object::of(LIGHTS, Object::of("lights", lights)));
}

fn placed(model: &Model, slot: &Slot) -> Object {
    let scale = if slot.mirrors { Vec3::NEG_ONE } else { Vec3::ONE };
    let transform = slot.node.map_or(Transform { scale, ..Transform::IDENTITY }, |node| model[node].transform);
    Object::named(&slot.name)
        .with_unless("translation", transform.translation.to_array(), [0.0; 3])
        .with_unless("rotation", super::keys::unit(transform.rotation).to_array(), [0.0, 0.0, 0.0, 1.0])
        .with_unless("scale", transform.scale.to_array(), [1.0; 3])
}

/// Gives the glTF skin of each skin in use. Meshes that are bound alike share one.
fn write_skins(document: &mut Document, model: &Model, hierarchy: &Hierarchy) -> HashMap<SkinId, usize> {
    let mut skins = super::json::Set::default();
    let affine = |matrix: &Mat4| {
        let column = |index: usize| matrix.col(index).with_w(f32::from(index == 3));
        Mat4::from_cols(column(0), column(1), column(2), column(3))
    };
    let places = hierarchy.skins.iter().map(|(&skin, joints)| {
        let binds = document.buffer.add_shared(Array::new(model[skin].inverse_binds.iter().map(affine)));
        (skin, skins.insert(Object::of("joints", joints.as_slice()).with("inverseBindMatrices", binds)))
    });
    let places = places.collect();
    for joints in &hierarchy.bare_skeletons {
        skins.insert(Object::of("joints", joints.as_slice()));
    }
    document.set("skins", skins.list);
    places
}

fn camera(camera: &Camera) -> Object {
    let (kind, view) = match camera.projection {
        Projection::Perspective { fov_y } => {
            ("perspective", Object::of("yfov", fov_y).with("aspectRatio", camera.aspect))
        }
        Projection::Orthographic { height } => {
            ("orthographic", Object::of("xmag", height / 2.0 * camera.aspect).with("ymag", height / 2.0))
        }
    };
    Object::named(&camera.name).with("type", kind).with(kind, view.with("znear", camera.near).with("zfar", camera.far))
}

fn light(light: &Light, warnings: &mut Vec<Warning>) -> Object {
    let color = light.color.max(Vec3::ZERO);
    let excess = color.max_element().max(1.0);
    let json = Object::named(&light.name).with_unless("color", (color / excess).to_array(), [1.0; 3]).with_unless(
        "intensity",
        light.intensity.max(0.0) * excess,
        1.0,
    );
    match light.kind {
        LightKind::Point => json.with("type", "point"),
        LightKind::Directional => json.with("type", "directional"),
        LightKind::Spot { inner, outer } => {
            // The nearest `f32` to a quarter turn is just over it.
            let outer = outer.max(1e-3).min(FRAC_PI_2.next_down());
            let cone = Object::of("innerConeAngle", inner.max(0.0).min(outer * 0.999)).with("outerConeAngle", outer);
            json.with("type", "spot").with("spot", cone)
        }
        LightKind::Area => {
            let message = "glTF has no area lights, so this is written as a point light";
            warnings.push(Warning::new(WarningKind::Approximated, &light.name, message));
            json.with("type", "point")
        }
    }
}

fn extras(properties: &[(String, Value)]) -> Object {
    let mut seen = HashSet::default();
    properties.iter().filter(|(name, _)| seen.insert(name)).fold(Object::default(), |json, (name, value)| match value {
        Value::Bool(value) => json.with(name, value),
        Value::Integer(value) => json.with(name, value),
        Value::Number(value) => json.with(name, value),
        Value::Vector(value) => json.with(name, Some(value.as_slice())),
        Value::Text(value) => json.with(name, value.as_str()),
    })
}
