//! Materials, textures and samplers.

use super::Document;
use super::hierarchy::Hierarchy;
use super::json::{List, Object, Set};
use crate::images::ImageFiles;
use foldhash::HashMap;
use glam::Vec3;
use kugutsu_core::Model;
use kugutsu_core::scene::{AlphaMode, Filter, MaterialId, Mesh, Wrap};
use kugutsu_texture::{Surface, SurfaceMap, Surfaces};
use rayon::prelude::*;
use std::collections::BTreeSet;

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const REPEAT: u32 = 10497;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;

/// Encodes the pictures that the file's triangles show.
pub(super) fn encode_images<'a>(model: &Model, surfaces: &'a Surfaces, hierarchy: &Hierarchy) -> ImageFiles<'a> {
    let with_uvs = hierarchy.instances(model).filter(|(_, it)| !model[it.mesh].uv_sets.is_empty());
    let used: BTreeSet<MaterialId> = with_uvs
        .flat_map(|(_, it)| model.draw_mesh(it.mesh).parts.iter().filter_map(|part| it.material(part.slot)))
        .filter(|&material| !model[material].maps.is_empty())
        .collect();
    let used: Vec<&Surface> = used.into_par_iter().map(|material| surfaces.get(Some(material))).collect();
    ImageFiles::encode(used.into_iter().flat_map(shown_maps))
}

/// The maps that have an effect.
fn shown_maps(surface: &Surface) -> impl Iterator<Item = &SurfaceMap> {
    let is = |map: &SurfaceMap, own: &Option<SurfaceMap>| own.as_ref().is_some_and(|own| std::ptr::eq(own, map));
    surface.maps().filter(move |map| match surface.unlit {
        true => is(map, &surface.base_color_map),
        false => surface.emissive != Vec3::ZERO || !is(map, &surface.emissive_map),
    })
}

pub(super) struct Materials<'a> {
    model: &'a Model,
    pub surfaces: &'a Surfaces,
    images: &'a ImageFiles<'a>,
    /// glTF numbers UV sets, so one material can need a copy for each order in which meshes have them.
    places: HashMap<(Option<MaterialId>, Vec<usize>), usize>,
    materials: List,
    textures: Set,
    samplers: Set,
    extensions: BTreeSet<&'static str>,
}

impl<'a> Materials<'a> {
    pub fn new(model: &'a Model, surfaces: &'a Surfaces, images: &'a ImageFiles<'a>) -> Self {
        let (places, materials, textures, samplers, extensions) = Default::default();
        Self { model, surfaces, images, places, materials, textures, samplers, extensions }
    }

    /// The glTF material that shows `material` on `mesh`.
    pub fn index(&mut self, material: Option<MaterialId>, mesh: &Mesh) -> usize {
        let surface = self.surfaces.get(material);
        let uv_sets = shown_maps(surface).filter(|_| !mesh.uv_sets.is_empty()).map(|map| mesh.uv_set(&map.uv_set));
        let key = (material, uv_sets.collect());
        self.places.get(&key).copied().unwrap_or_else(|| {
            let json = self.material(material.map_or("Default", |it| &self.model[it].name), surface, mesh);
            *self.places.entry(key).or_insert(self.materials.push(json))
        })
    }

    pub fn write(self, document: &mut Document) {
        document.extensions.extend(self.extensions);
        document.set("materials", self.materials);
        document.set("textures", self.textures.list);
        document.set("samplers", self.samplers.list);
    }

    fn material(&mut self, name: &str, surface: &Surface, mesh: &Mesh) -> Object {
        let mut texture = |map: &Option<SurfaceMap>| {
            let map = map.as_ref().filter(|map| shown_maps(surface).any(|shown| std::ptr::eq(shown, *map)))?;
            self.texture(map, mesh)
        };
        let pbr = Object::new()
            .with_unless("baseColorFactor", surface.base_color.to_array(), [1.0; 4])
            .with("baseColorTexture", texture(&surface.base_color_map))
            .with("metallicFactor", surface.metallic)
            .with("roughnessFactor", surface.roughness)
            .with("metallicRoughnessTexture", texture(&surface.metallic_roughness_map));
        let normal = texture(&surface.normal_map).map(|it| it.with_unless("scale", surface.normal_scale, 1.0));
        let occlusion =
            texture(&surface.occlusion_map).map(|it| it.with_unless("strength", surface.occlusion_strength, 1.0));
        let (glow, specular) = (texture(&surface.emissive_map), texture(&surface.specular_map));
        // Without its map, the factor would light the whole surface.
        let is_dark = surface.unlit || glow.is_none() && surface.emissive_map.is_some();
        let emissive = if is_dark { Vec3::ZERO } else { surface.emissive.max(Vec3::ZERO) };
        let strength = emissive.max_element().max(1.0);

        let json = Object::named(name)
            .with("pbrMetallicRoughness", pbr)
            .with("normalTexture", normal)
            .with("occlusionTexture", occlusion)
            .with("emissiveTexture", glow)
            .with_unless("emissiveFactor", (emissive / strength).to_array(), [0.0; 3])
            .with_unless("doubleSided", surface.double_sided, false);
        let json = match surface.alpha_mode {
            AlphaMode::Opaque => json,
            AlphaMode::Mask(cutoff) => json.with("alphaMode", "MASK").with_unless("alphaCutoff", cutoff.max(0.0), 0.5),
            AlphaMode::Blend => json.with("alphaMode", "BLEND"),
        };
        let extensions = [
            ("KHR_materials_unlit", surface.unlit.then(Object::default)),
            ("KHR_materials_emissive_strength", (strength > 1.0).then(|| Object::of("emissiveStrength", strength))),
            ("KHR_materials_specular", specular.map(|map| Object::of("specularColorTexture", map))),
        ];
        self.extended(json, extensions)
    }

    fn texture(&mut self, map: &SurfaceMap, mesh: &Mesh) -> Option<Object> {
        let image = self.images.index_of(map).filter(|_| !mesh.uv_sets.is_empty())?;
        let [wrap_s, wrap_t] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Mirror => MIRRORED_REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
        });
        let sampler = Object::of("magFilter", if map.filter == Filter::Nearest { NEAREST } else { LINEAR })
            .with("minFilter", LINEAR_MIPMAP_LINEAR)
            .with_unless("wrapS", wrap_s, REPEAT)
            .with_unless("wrapT", wrap_t, REPEAT);
        let texture = self.textures.insert(Object::of("source", image).with("sampler", self.samplers.insert(sampler)));
        let transform = Object::default()
            .with_unless("offset", map.transform.offset.to_array(), [0.0; 2])
            .with_unless("rotation", map.transform.rotation, 0.0)
            .with_unless("scale", map.transform.scale.to_array(), [1.0; 2]);
        let json = Object::of("index", texture).with_unless("texCoord", mesh.uv_set(&map.uv_set), 0);
        Some(self.extended(json, [("KHR_texture_transform", Some(transform).filter(|it| *it != Object::default()))]))
    }

    fn extended<const N: usize>(&mut self, json: Object, extensions: [(&'static str, Option<Object>); N]) -> Object {
        let used = extensions.into_iter().filter(|(_, value)| value.is_some());
        let used = used.inspect(|(name, _)| _ = self.extensions.insert(name));
        json.with("extensions", used.fold(Object::default(), |all, (name, value)| all.with(name, value)))
    }
}
