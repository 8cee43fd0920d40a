//! Physically based materials: Stingray, Arnold and Standard Surface, OpenPBR, and 3ds Max's Physical, PBR and glTF.
//!
//! Each keeps its values in properties such as `Maya|base_color` or `3dsMax|Parameters|roughness`. Their last parts
//! hardly ever mean two things, so one table of synonyms reads them all.

use super::classic::FindMap;
use crate::property::{Properties, Property};
use glam::Vec3;
use kugutsu_core::scene::{AlphaMode, MapKind, Material, Pbr};

const BASE_COLOR: &[&str] = &["base_color", "baseColor"];
const BASE_WEIGHT: &[&str] = &["base_weight", "base"];
const METALLIC: &[&str] = &["metalness", "base_metalness", "metallic"];
const ROUGHNESS: &[&str] = &["roughness", "specularRoughness", "specular_roughness", "glossiness"];
const EMISSIVE: &[&str] = &["emit_color", "emissionColor", "emission_color", "emissive"];
const EMISSIVE_WEIGHT: &[&str] = &["emission", "emission_weight", "emissive_intensity"];
const OPACITY: &[&str] = &["opacity", "geometry_opacity"];
const TRANSMISSION: &[&str] = &["transmission", "transmission_weight", "transparency"];

/// Clear glass is drawn with this opacity, in place of the reflections and refraction that would show it.
const GLASS_OPACITY: f32 = 0.25;

/// The properties that carry each map, without a `TEX_` before them or a `_map` or `Map` after them.
const MAPS: [(MapKind, &[&str]); 9] = [
    (MapKind::BaseColor, &["base_color", "baseColor", "color"]),
    (MapKind::Normal, &["normal", "norm", "geometry_normal"]),
    (MapKind::Bump, &["bump", "normalCamera"]),
    (MapKind::Emissive, &["emit_color", "emissionColor", "emission_color", "emissive", "emission"]),
    (MapKind::Opacity, &["opacity", "cutout", "alpha", "geometry_opacity"]),
    (MapKind::Occlusion, &["ao", "ambientOcclusion"]),
    (MapKind::Roughness, ROUGHNESS),
    (MapKind::Metallic, METALLIC),
    (MapKind::Specular, &["specularColor", "specular_color", "refl_color", "specular"]),
];

/// The last part of a vendor's property name.
fn leaf(name: &[u8]) -> Option<&[u8]> {
    name.iter().rposition(|&byte| byte == b'|').map(|bar| &name[bar + 1..])
}

fn is_map_of(property: &[u8], name: &str) -> bool {
    let Some(leaf) = leaf(property).map(|leaf| leaf.to_ascii_lowercase()) else { return false };
    let stem = leaf.strip_prefix(b"tex_").unwrap_or(&leaf);
    let stem = stem.strip_suffix(b"_map").or(stem.strip_suffix(b"map")).unwrap_or(stem);
    stem.eq_ignore_ascii_case(name.as_bytes())
}

struct Vendor<'a>(Vec<(&'a [u8], Property<'a>)>);

impl Vendor<'_> {
    fn get(&self, names: &[&str]) -> Option<&Property<'_>> {
        let named = |name: &&str| self.0.iter().find(|(leaf, _)| leaf.eq_ignore_ascii_case(name.as_bytes()));
        names.iter().find_map(named).map(|(_, property)| property)
    }

    fn number(&self, names: &[&str]) -> Option<f32> {
        self.get(names)?.number().map(|number| number.clamp(0.0, 1e6) as f32)
    }

    fn share(&self, names: &[&str]) -> Option<f32> {
        self.number(names).map(|number| number.min(1.0))
    }

    fn color(&self, names: &[&str]) -> Option<Vec3> {
        self.get(names)?.vector().map(|color| color.as_vec3().clamp(Vec3::ZERO, Vec3::splat(1e6)))
    }

    fn switch(&self, name: &str) -> Option<bool> {
        self.number(&[name]).map(|number| number != 0.0)
    }
}

/// Replaces what the classic properties gave, if the material has a vendor's properties too.
pub fn refine(material: &mut Material, properties: &Properties<'_>, find_map: &mut FindMap<'_>) {
    let vendor = Vendor(properties.own.iter().filter_map(|property| Some((leaf(property.name)?, *property))).collect());
    if vendor.0.is_empty() {
        return;
    }
    let base_color = vendor.color(BASE_COLOR);
    let is_gloss = match vendor.number(&["useGlossiness"]) {
        Some(1.0) => true,
        Some(2.0) => false,
        _ => vendor.switch("roughness_inv").unwrap_or(vendor.get(&["glossiness"]).is_some()),
    };
    for (kind, names) in MAPS {
        let is_on = |name: &&&str| {
            ![format!("use_{name}_map"), format!("{name}_map_on")].iter().any(|it| vendor.switch(it) == Some(false))
        };
        // A material that is not physically based can still name its maps this way, but its classic ones come first.
        let is_wanted = base_color.is_some() || material.map(kind).is_none();
        let found =
            names.iter().filter(|_| is_wanted).filter(is_on).find_map(|name| find_map(kind, &|it| is_map_of(it, name)));
        let Some(mut map) = found else { continue };
        map.inverted = kind == MapKind::Roughness && is_gloss;
        map.strength = match kind {
            MapKind::Normal | MapKind::Bump => vendor.number(&["bump_map_amt", "normal"]),
            MapKind::Occlusion => vendor.share(&["ambientOcclusion"]),
            _ => None,
        }
        .unwrap_or(1.0);
        if kind == MapKind::BaseColor {
            (material.classic.diffuse, material.pbr.base_color) = (Vec3::ONE, Vec3::ONE);
        }
        material.maps.retain(|old| old.kind != kind);
        material.maps.push(map);
    }
    let Some(base_color) = base_color else { return };

    let has = |kind| material.map(kind).is_some();
    let unless_mapped = |kind, value: f32| if has(kind) { 1.0 } else { value };
    let roughness = vendor.share(ROUGHNESS).map_or(0.5, |value| if is_gloss { 1.0 - value } else { value });
    let base_weight = vendor.share(BASE_WEIGHT).unwrap_or(1.0);
    let emissive_weight = vendor.number(EMISSIVE_WEIGHT).unwrap_or(1.0);
    let pbr = Pbr {
        base_color: if has(MapKind::BaseColor) { Vec3::ONE } else { base_color.min(Vec3::ONE) } * base_weight,
        metallic: unless_mapped(MapKind::Metallic, vendor.share(METALLIC).unwrap_or(0.0)),
        roughness: unless_mapped(MapKind::Roughness, roughness),
        emissive: if has(MapKind::Emissive) { Vec3::ONE } else { vendor.color(EMISSIVE).unwrap_or_default() }
            * emissive_weight,
    };
    let transmission = vendor.share(TRANSMISSION).filter(|_| vendor.switch("enableTransmission") != Some(false));
    let cover = vendor.color(OPACITY).map(|color| color.element_sum() / 3.0).or(vendor.number(OPACITY));
    let alpha_mode = match vendor.number(&["alphaMode"]) {
        Some(1.0) => Some(AlphaMode::Opaque),
        Some(2.0) => Some(AlphaMode::Mask(vendor.share(&["alphaCutoff"]).unwrap_or(0.5))),
        Some(3.0) => Some(AlphaMode::Blend),
        _ => None,
    };
    material.opacity = unless_mapped(MapKind::Opacity, cover.unwrap_or(1.0).min(1.0))
        * (1.0 - transmission.unwrap_or(0.0) * (1.0 - GLASS_OPACITY));
    material.alpha_mode = alpha_mode;
    material.unlit = vendor.switch("unlit").unwrap_or(false);
    material.double_sided = vendor.switch("DoubleSided").unwrap_or(true);
    if let Some((offset, scale)) = vendor.get(&["uv_offset"]).zip(vendor.get(&["uv_scale"])) {
        let pair = |property: &Property<'_>| {
            let mut numbers = property.numbers();
            Some(glam::DVec2::new(numbers.next()?, numbers.next()?).as_vec2())
        };
        if let Some((offset, scale)) =
            pair(offset).zip(pair(scale)).filter(|&it| it != (glam::Vec2::ZERO, glam::Vec2::ONE))
        {
            for texture in material.maps.iter_mut().flat_map(|map| &mut map.layers) {
                (texture.transform.offset, texture.transform.scale) = (offset.with_y(1.0 - offset.y - scale.y), scale);
            }
        }
    }

    let classic = &mut material.classic;
    (classic.base_color, classic.factors.diffuse, classic.factors.emissive) =
        (base_color, base_weight, emissive_weight);
    (classic.diffuse, classic.ambient, classic.emissive) = (pbr.base_color, pbr.base_color, pbr.emissive);
    classic.specular = Vec3::splat(0.5).lerp(pbr.base_color, pbr.metallic) * (1.0 - roughness);
    classic.power = Pbr::power_from_roughness(roughness);
    material.pbr = pbr;
}
