//! The `Material` and `MaterialEx2` chunks.

use crate::syntax::{Chunk, lines};
use crate::words::{Reader, Words};
use foldhash::HashMap;
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::{
    AlphaMode, Channel, Classic, Factors, Filter, Id, Image, ImageId, Map, MapKind, Material, Pbr, Texture, Wrap,
    srgb_to_linear,
};
use kugutsu_core::{Error, Scene, Warning, WarningKind};

const CONSTANT_SHADER: u32 = 1;
const LAMBERT_SHADER: u32 = 2;
/// The `dif` of a new material.
const USUAL_DIFFUSE: f32 = 0.8;

/// The light that a display colour stands for.
pub(crate) fn linear(color: Vec3) -> Vec3 {
    color.clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear).min(Vec3::ONE)
}

/// One line of the `Material` chunk.
struct Line {
    shader: u32,
    color: Vec3,
    factors: Factors,
    power: f32,
    /// The ambient, emitted and specular colours, where they are given separately.
    separate: [Option<Vec3>; 3],
    paths: Vec<(MapKind, String)>,
    wrap: [Wrap; 2],
    filter: Filter,
    projected: bool,
    reflective: bool,
}

impl Line {
    /// What needs no further work goes straight into `material`.
    fn parse(words: &mut Words, material: &mut Material) -> Result<Self, Error> {
        let mut line = Self {
            shader: 0,
            color: Vec3::ONE,
            factors: Factors { diffuse: USUAL_DIFFUSE, ambient: 0.6, emissive: 0.0, specular: 0.0 },
            power: 5.0,
            separate: [None; 3],
            paths: Vec::new(),
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            projected: false,
            reflective: false,
        };
        let wrap = |mode| *[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp].get(mode as usize).unwrap_or(&Wrap::Repeat);
        while let Some(name) = words.parameter() {
            match name.to_ascii_lowercase().as_slice() {
                b"shader" => line.shader = words.setting()?,
                b"vcol" => material.vertex_colors = words.setting()? != 0,
                b"dbls" => material.double_sided = words.setting()? != 0,
                b"col" => {
                    line.color = words.vector()?;
                    material.opacity = if words.has_value() { words.number()?.clamp(0.0, 1.0) } else { 1.0 };
                }
                b"dif" => line.factors.diffuse = words.number()?,
                b"amb" => line.factors.ambient = words.number()?,
                b"emi" => line.factors.emissive = words.number()?,
                b"spc" => line.factors.specular = words.number()?,
                b"power" => line.power = words.number()?,
                b"amb_col" => line.separate[0] = Some(words.vector()?),
                b"emi_col" => line.separate[1] = Some(words.vector()?),
                b"spc_col" => line.separate[2] = Some(words.vector()?),
                b"tex" => line.paths.push((MapKind::BaseColor, words.string())),
                b"aplane" => line.paths.push((MapKind::Opacity, words.string())),
                b"bump" => line.paths.push((MapKind::Bump, words.string())),
                b"wrap" => {
                    let across = wrap(words.setting()?);
                    line.wrap = [across, if words.has_value() { wrap(words.setting()?) } else { across }];
                }
                b"filter" => line.filter = if words.setting()? == 0 { Filter::Nearest } else { Filter::Linear },
                b"proj_type" => line.projected = words.setting()? != 0,
                b"reflect" => line.reflective = words.number()? > 0.0,
                _ => {}
            }
            words.close()?;
        }
        line.paths.retain(|(_, path)| !path.is_empty());
        Ok(line)
    }

    fn classic(&self) -> Classic {
        let term = |index: usize, factor: f32| self.separate[index].unwrap_or(self.color * factor);
        Classic {
            diffuse: self.color * self.factors.diffuse,
            ambient: term(0, self.factors.ambient),
            emissive: term(1, self.factors.emissive),
            specular: term(2, self.factors.specular),
            power: self.power,
            base_color: self.color,
            factors: self.factors,
        }
    }

    fn pbr(&self, material: &Material) -> Pbr {
        let Classic { emissive, specular, factors, .. } = material.classic;
        // Vertex colours cannot tint emitted light, so a glow that outshines the lit colour would wash them out.
        let drowns_colors = material.vertex_colors && factors.emissive > factors.diffuse;
        let emissive = if material.unlit || drowns_colors { Vec3::ZERO } else { linear(emissive) };
        // Metasequoia's own glTF export ignores `dif`. Beside a glow it counts, or the two would add up past white.
        let lit = if emissive == Vec3::ZERO { 1.0 } else { (factors.diffuse / USUAL_DIFFUSE).clamp(0.0, 1.0) };
        let shines = specular.max_element() > 0.0 && self.shader != LAMBERT_SHADER;
        let roughness = if shines { Pbr::roughness_from_power(self.power) } else { Pbr::default().roughness };
        Pbr { base_color: linear(self.color) * lit, metallic: 0.0, roughness, emissive }
    }
}

/// Adds materials, and the images that they name, to a scene.
pub(crate) struct Materials<'a> {
    reader: &'a Reader<'a>,
    scene: &'a mut Scene,
    images: HashMap<String, ImageId>,
    /// How each material samples its textures.
    samplers: Vec<([Wrap; 2], Filter)>,
}

impl<'a> Materials<'a> {
    pub fn new(reader: &'a Reader<'a>, scene: &'a mut Scene) -> Self {
        Self { reader, scene, images: HashMap::default(), samplers: Vec::new() }
    }

    pub fn read(&mut self, chunk: &Chunk) -> Result<(), Error> {
        let mut entries = chunk.children(self.reader)?;
        while let Some((.., entry)) = entries.next()? {
            if entry.block.is_none() && entry.payload.is_none() {
                self.add(self.reader.words(entry.line))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, mut words: Words) -> Result<(), Error> {
        let mut material = Material { name: words.string(), vertex_colors: false, ..Material::default() };
        let line = Line::parse(&mut words, &mut material)?;
        material.classic = line.classic();
        material.unlit = line.shader == CONSTANT_SHADER;
        material.pbr = line.pbr(&material);
        let glows = material.pbr.emissive != Vec3::ZERO;
        self.reader.report(&material.name, &mut self.scene.warnings);
        let index = Id::push(&mut self.scene.materials, material).index();
        self.samplers.push((line.wrap, line.filter));

        for (kind, path) in &line.paths {
            self.set_map(index, *kind, path);
            // The texture multiplies all the light that leaves the surface, its own included.
            if *kind == MapKind::BaseColor && glows {
                self.set_map(index, MapKind::Emissive, path);
            }
        }
        if line.projected && !line.paths.is_empty() {
            self.warn(index, WarningKind::Approximated, "the texture is projected; the stored UVs are used instead");
        }
        if line.reflective {
            self.warn(index, WarningKind::Unsupported, "ray-traced reflection is left out");
        }
        Ok(())
    }

    fn warn(&mut self, index: usize, kind: WarningKind, message: impl Into<String>) {
        self.scene.warnings.push(Warning::new(kind, &self.scene.materials[index].name, message));
    }

    fn set_map(&mut self, index: usize, kind: MapKind, path: &str) -> &mut Map {
        let add = || Id::push(&mut self.scene.images, Image::from_paths(vec![path.to_owned()]));
        let image = *self.images.entry(path.replace('\\', "/")).or_insert_with(add);
        let (wrap, filter) = self.samplers[index];
        let maps = &mut self.scene.materials[index].maps;
        maps.retain(|map| map.kind != kind);
        maps.push_mut(Map::new(kind, Texture { wrap, filter, ..Texture::new(image) }))
    }

    pub fn read_shaders(&mut self, chunk: &Chunk) -> Result<(), Error> {
        let (mut entries, mut unknown) = (chunk.children(self.reader)?, Vec::new());
        while let Some((key, mut words, chunk)) = entries.next()? {
            if key != "material" {
                continue;
            }
            let (index, shader) = (words.setting()? as usize, Shader::parse(self.reader, &chunk)?);
            if index >= self.scene.materials.len() {
                let message = format!("a shader is left out: it is for material {index}, which does not exist");
                self.scene.warnings.push(Warning::new(WarningKind::Repaired, "", message));
            } else if shader.name.eq_ignore_ascii_case("glTF") {
                self.apply_gltf(index, &shader)?;
            } else if !shader.name.is_empty() {
                unknown.push(shader.name);
            }
        }
        unknown.sort_unstable();
        unknown.dedup();
        self.scene.warnings.extend(unknown.into_iter().map(|name| {
            let message = "this shader is not run; its materials keep their plain colours and textures";
            Warning::new(WarningKind::Unsupported, name, message)
        }));
        Ok(())
    }

    fn apply_gltf(&mut self, index: usize, shader: &Shader) -> Result<(), Error> {
        let value = |name: &str| shader.parameters.get(name).copied();
        let number = |name: &str| value(name).map(|mut words| words.number()).transpose();
        let material = &mut self.scene.materials[index];
        material.pbr.metallic = number("metallic")?.unwrap_or(0.0).clamp(0.0, 1.0);
        material.pbr.roughness = number("roughness")?.unwrap_or(0.5).clamp(0.0, 1.0);
        material.alpha_mode = match number("alphamode")? {
            Some(1.0) => Some(AlphaMode::Opaque),
            Some(2.0) => Some(AlphaMode::Mask(number("alphacutoff")?.unwrap_or(0.5).clamp(0.0, 1.0))),
            Some(3.0) => Some(AlphaMode::Blend),
            _ => None,
        };
        // This shader reads its bump slot as glTF's normal texture.
        if material.map(MapKind::Normal).is_none() {
            material.maps.iter_mut().filter(|map| map.kind == MapKind::Bump).for_each(|map| map.kind = MapKind::Normal);
        }
        for (slot, path) in &shader.mappings {
            match slot.as_str() {
                "metallicroughness" => {
                    self.set_map(index, MapKind::Roughness, path).channel = Channel::Green;
                    self.set_map(index, MapKind::Metallic, path).channel = Channel::Blue;
                }
                "occlusion" => self.set_map(index, MapKind::Occlusion, path).channel = Channel::Red,
                "emissive" => _ = self.set_map(index, MapKind::Emissive, path),
                "bump" | "normal" => _ = self.set_map(index, MapKind::Normal, path),
                _ => self.warn(index, WarningKind::Unsupported, format!("the {slot} texture is left out")),
            }
        }
        for map in &mut self.scene.materials[index].maps {
            map.strength = match map.kind {
                MapKind::Normal => number("normalscale")?.unwrap_or(1.0),
                MapKind::Occlusion => number("strength")?.unwrap_or(1.0),
                _ => 1.0,
            };
        }
        Ok(())
    }
}

/// One entry of `MaterialEx2`, with its keys in lower case.
#[derive(Default)]
struct Shader<'a> {
    name: String,
    /// The values of the shader's parameters, and of its texture slots'.
    parameters: HashMap<String, Words<'a>>,
    /// Slots and paths.
    mappings: Vec<(String, String)>,
}

impl<'a> Shader<'a> {
    fn parse(reader: &'a Reader<'a>, chunk: &Chunk<'a>) -> Result<Self, Error> {
        let (mut shader, mut keys) = (Self::default(), chunk.children(reader)?);
        while let Some((key, mut words, chunk)) = keys.next()? {
            let entries = lines(chunk.block.unwrap_or_default()).map(|line| reader.words(line));
            match key.as_str() {
                "shadername" => shader.name = words.string(),
                "shaderparam" | "shadermappingparam" => shader.parameters.extend(entries.map(|mut words| {
                    let (name, _type) = (words.keyword(), words.word());
                    (name, words)
                })),
                "shadermapping" => shader.mappings.extend(entries.map(|mut words| (words.keyword(), words.string()))),
                _ => {}
            }
        }
        shader.mappings.retain(|(_, path)| !path.is_empty());
        Ok(shader)
    }
}
