//! The material library of an OBJ file.

use crate::images::ImageFiles;
use crate::text::{UniqueNames, push_numbers, word};
use crate::{Companion, Exported};
use kugutsu_core::scene::{AlphaMode, Material, MaterialId, MeshInstance, NodeId, Wrap};
use kugutsu_core::{Model, Warning, WarningKind};
use kugutsu_texture::{Surface, SurfaceMap, Surfaces};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// The materials in use, each with a name of its own.
pub(super) struct Library(BTreeMap<Option<MaterialId>, String>);

impl Library {
    pub fn new(model: &Model, instances: &[(NodeId, &MeshInstance)]) -> Self {
        let used: BTreeSet<Option<MaterialId>> = (instances.iter())
            .flat_map(|(_, it)| model.draw_mesh(it.mesh).parts.iter().map(|part| it.material(part.slot)))
            .collect();
        let mut names = UniqueNames::default();
        let mut name =
            |material: Option<MaterialId>| names.claim(&word(material.map_or("", |it| &model[it].name)), "Default");
        Self(used.into_iter().map(|material| (material, name(material))).collect())
    }

    pub fn name(&self, material: Option<MaterialId>) -> &str {
        self.0.get(&material).map_or("Default", String::as_str)
    }

    pub fn write(&self, model: &Model, surfaces: &Surfaces, stem: &str) -> Exported {
        let used: Vec<&Surface> = self.0.par_iter().map(|(&material, _)| surfaces.get(material)).collect();
        let images = ImageFiles::encode(used.iter().flat_map(|surface| maps(surface)).map(|(_, map)| map));
        let (mut companions, mut warnings) = (images.to_companions(stem), Vec::new());
        let (mut text, default) = (String::new(), Material::default());
        for ((material, name), surface) in self.0.iter().zip(used) {
            let material = material.map_or(&default, |it| &model[it]);
            text.extend(["newmtl ", name, "\n"]);
            push_terms(&mut text, material, surface);
            for (statement, map) in maps(surface) {
                let Some(image) = images.index_of(map) else { continue };
                if map.transform.rotation != 0.0 || !map.uv_set.is_empty() {
                    let message =
                        format!("{statement} lies differently: OBJ has one UV set, and cannot turn a texture");
                    warnings.push(Warning::new(WarningKind::Approximated, &material.name, message));
                }
                push_map(&mut text, statement, map, &companions[image].name);
            }
            text.push('\n');
        }
        companions.insert(0, Companion { name: format!("{stem}.mtl"), bytes: text.into() });
        Exported { companions, warnings }
    }
}

fn maps(surface: &Surface) -> impl Iterator<Item = (&'static str, &SurfaceMap)> {
    let color = surface.base_color_map.as_ref();
    let has_alpha = |map: &&SurfaceMap| map.picture.header().is_none_or(|header| header.has_alpha);
    let maps = [
        ("map_Kd", color),
        ("map_d", color.filter(has_alpha).filter(|_| surface.alpha_mode != AlphaMode::Opaque)),
        ("map_Ks", surface.specular_map.as_ref()),
        ("map_Ke", surface.emissive_map.as_ref()),
        // Readers are divided on which of these names a normal map.
        ("map_Bump", surface.normal_map.as_ref()),
        ("norm", surface.normal_map.as_ref()),
    ];
    maps.into_iter().filter_map(|(statement, map)| Some((statement, map?)))
}

fn push_terms(text: &mut String, material: &Material, surface: &Surface) {
    let classic = &material.classic;
    let is_dark = surface.emissive_map.is_none() && surface.emissive == glam::Vec3::ZERO;
    let terms: [(&str, &[f32]); 9] = [
        ("Ka", &classic.ambient.to_array()),
        ("Kd", &classic.diffuse.to_array()),
        ("Ks", &classic.specular.to_array()),
        ("Ke", &if is_dark { [0.0; 3] } else { classic.emissive.to_array() }),
        ("Ns", &[classic.power]),
        ("d", &[material.opacity]),
        ("Pr", &[surface.roughness]),
        ("Pm", &[surface.metallic]),
        ("illum", &[if surface.unlit { 0.0 } else { 2.0 }]),
    ];
    for (statement, numbers) in terms {
        text.push_str(statement);
        push_numbers(text, numbers);
        text.push('\n');
    }
}

fn push_map(text: &mut String, statement: &str, map: &SurfaceMap, file: &str) {
    let (offset, scale) = (map.transform.offset, map.transform.scale);
    text.push_str(statement);
    // OBJ counts V from the bottom.
    let options = [(" -s", [scale.x, scale.y, 1.0], 1.0), (" -o", [offset.x, 1.0 - scale.y - offset.y, 0.0], 0.0)];
    for (option, numbers, _) in options.into_iter().filter(|(_, numbers, default)| *numbers != [*default; 3]) {
        text.push_str(option);
        push_numbers(text, &numbers);
    }
    let clamp = if map.wrap == [Wrap::Clamp; 2] { " -clamp on" } else { "" };
    text.extend([clamp, if file.starts_with('-') { " ./" } else { " " }, file, "\n"]);
}
