//! Version 6 lays textures on polygons rather than on materials. Each combination becomes a material slot.

use super::layer::{Domain, per_face};
use crate::material::{Slot, SlotTexture};
use crate::record::Record;
use foldhash::HashMap;
use kugutsu_core::scene::Mesh;

/// The material property that a texture element stands for.
fn property_of(element: &[u8]) -> Option<&'static str> {
    Some(match element.strip_prefix(b"LayerElement")? {
        b"Texture" => "DiffuseColor",
        b"Emissive_Textures" | b"EmissiveTextures" => "EmissiveColor",
        b"SpecularTextures" => "SpecularColor",
        b"SpecularFactorTextures" => "SpecularFactor",
        b"ShininessTextures" => "ShininessExponent",
        b"TransparentTextures" => "TransparentColor",
        b"TransparencyFactorTextures" => "TransparencyFactor",
        b"BumpTextures" => "Bump",
        b"NormalMapTextures" => "NormalMap",
        _ => return None,
    })
}

/// Renumbers the mesh's slots, and tells what each stands for. Empty if there are no texture layers.
pub fn split_slots(geometry: &[Record<'_>], mesh: &mut Mesh) -> Vec<Slot> {
    let layer = |element: &Record<'_>| {
        let (property, domain) = (property_of(element.name)?, Domain::of(*element)?);
        let ids: Vec<u32> = element.array("TextureId");
        let blend = element.string("BlendMode").to_vec();
        let texture = SlotTexture { property, index: 0, blend };
        (!ids.is_empty()).then(|| (texture, per_face(ids, Some(domain), mesh.face_ends.len())))
    };
    let layers: Vec<(SlotTexture, Vec<u32>)> = geometry.iter().filter_map(layer).collect();
    if layers.is_empty() {
        return Vec::new();
    }
    let (mut slots, mut known, mut key) = (Vec::new(), HashMap::<Vec<u32>, u32>::default(), Vec::new());
    let face_slots = (0..mesh.face_ends.len()).map(|face| {
        key.clear();
        key.extend(layers.iter().map(|(_, ids)| ids.get(face).copied().unwrap_or(0)).chain([mesh.slot(face)]));
        known.get(&key).copied().unwrap_or_else(|| {
            let textures =
                layers.iter().zip(&key).map(|((texture, _), &index)| SlotTexture { index, ..texture.clone() });
            slots.push(Slot { material: mesh.slot(face), textures: textures.collect() });
            *known.entry(key.clone()).or_insert(slots.len() as u32 - 1)
        })
    });
    mesh.face_slots = face_slots.collect();
    slots
}
