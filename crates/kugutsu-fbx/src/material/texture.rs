//! Textures, layered or plain, and the images behind them.

use crate::document::{Class, ObjectId};
use crate::import::Import;
use crate::property::Properties;
use crate::record::{Record, Value};
use base64::Engine;
use foldhash::HashMap;
use glam::{DAffine2, DVec2};
use kugutsu_core::WarningKind;
use kugutsu_core::scene::{BlendMode, Id, Image, ImageData, ImageId, Map, MapKind, Scene, Texture, UvTransform, Wrap};

/// Layers and shader nodes are followed this many links deep, and this many textures are visited for one map.
const DEEPEST: usize = 8;
const MOST_VISITS: usize = 64;

/// The modes by their number in the file. Dissolve, the seventh, is a noisy form of covering.
const BLEND_MODES: [BlendMode; 31] = {
    use BlendMode::*;
    [
        Over,
        Add,
        Multiply,
        Multiply2x,
        Over,
        Replace,
        Over,
        Darken,
        ColorBurn,
        LinearBurn,
        DarkerColor,
        Lighten,
        Screen,
        ColorDodge,
        Add,
        LighterColor,
        SoftLight,
        HardLight,
        VividLight,
        LinearLight,
        PinLight,
        HardMix,
        Difference,
        Exclusion,
        Subtract,
        Divide,
        Hue,
        Saturation,
        Color,
        Luminosity,
        Overlay,
    ]
};

pub fn blend_named(name: &[u8]) -> BlendMode {
    match name {
        b"Add" => BlendMode::Add,
        b"Modulate" => BlendMode::Multiply,
        b"Modulate2" => BlendMode::Multiply2x,
        b"Normal" => BlendMode::Replace,
        _ => BlendMode::Over,
    }
}

/// A texture on a property of a material.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binding<'a> {
    pub property: &'a [u8],
    pub texture: ObjectId,
    /// Set for the layers of a version 6 mesh, which stack up on one property.
    pub blend: Option<BlendMode>,
}

pub struct Textures<'a> {
    import: &'a Import<'a>,
    /// An embedded file is stored once, with one of the videos that name it.
    contents: HashMap<[&'a [u8]; 2], Record<'a>>,
    /// By their paths and, where different files are embedded under the same paths, by the texture.
    images: HashMap<([&'a [u8]; 2], Option<ObjectId>), ImageId>,
}

/// The relative and the absolute path.
fn paths(record: Record<'_>) -> [&[u8]; 2] {
    let either =
        |names: [&str; 2]| names.map(|name| record.string(name)).into_iter().find(|it| !it.is_empty()).unwrap_or(&[]);
    [either(["RelativeFilename", "RelativeFileName"]), either(["FileName", "Filename"])]
}

fn content(video: Record<'_>) -> Option<Record<'_>> {
    video.child("Content").filter(|content| content.values().filter_map(Value::bytes).any(|bytes| !bytes.is_empty()))
}

impl<'a> Textures<'a> {
    pub fn new(import: &'a Import<'a>) -> Self {
        let videos = import.document.all(Class::Video).map(|video| import.object(video).record);
        let contents = videos.filter_map(|video| Some((paths(video), content(video)?))).collect();
        Self { import, contents, images: HashMap::default() }
    }

    /// The map made of the textures on the properties that `accepts`.
    pub fn map(
        &mut self,
        kind: MapKind,
        bindings: &[Binding<'a>],
        accepts: &dyn Fn(&[u8]) -> bool,
        scene: &mut Scene,
    ) -> Option<Map> {
        let (mut layers, mut visits) = (Vec::new(), 0);
        for binding in bindings.iter().filter(|binding| accepts(binding.property)) {
            let first = layers.len();
            if first == 0 || binding.blend.is_some() {
                self.collect(binding.texture, 0, &mut visits, &mut layers, scene);
            }
            if let Some((layer, blend)) = layers.get_mut(first).zip(binding.blend).filter(|_| first > 0) {
                layer.blend = blend;
            }
        }
        // The bottom layer has nothing to blend with.
        let bottom = layers.first_mut()?;
        (bottom.blend, bottom.alpha) = (BlendMode::Over, 1.0);
        let map = Map::new(kind, bottom.clone());
        Some(Map { layers, ..map })
    }

    fn collect(
        &mut self,
        texture: ObjectId,
        depth: usize,
        visits: &mut usize,
        layers: &mut Vec<Texture>,
        scene: &mut Scene,
    ) {
        *visits += 1;
        if depth > DEEPEST || *visits > MOST_VISITS {
            return;
        }
        let (import, object) = (self.import, self.import.object(texture));
        let is_texture =
            |input: &ObjectId| matches!(import.object(*input).class, Class::Texture | Class::LayeredTexture);
        let inputs = import.document.links_to(texture).map(|link| link.source).filter(is_texture);
        if object.class == Class::LayeredTexture {
            let (modes, alphas) = (object.record.array::<u32>("BlendModes"), object.record.array::<f32>("Alphas"));
            for (rank, input) in inputs.enumerate() {
                let first = layers.len();
                self.collect(input, depth + 1, visits, layers, scene);
                if let Some(layer) = layers.get_mut(first) {
                    layer.blend = modes
                        .get(rank)
                        .and_then(|&mode| BLEND_MODES.get(mode as usize))
                        .copied()
                        .unwrap_or(layer.blend);
                    layer.alpha =
                        alphas.get(rank).copied().filter(|alpha| (0.0..=1.0).contains(alpha)).unwrap_or(layer.alpha);
                }
            }
            return;
        }

        let properties = import.document.properties(texture);
        if let Some(image) = self.image(texture, &properties, scene) {
            return layers.push(laid_out(import, image, &properties));
        }
        // A node of a shader graph: the first image that feeds it is the best that one texture can do.
        let first = layers.len();
        for input in inputs {
            if layers.len() == first {
                self.collect(input, depth + 1, visits, layers, scene);
            }
        }
        if depth == 0 && layers.len() == first && properties.own.iter().any(|it| it.name.contains(&b'|')) {
            import.warn(WarningKind::Unsupported, &import.name(texture), "this procedural texture is left out");
        }
    }

    fn image(&mut self, texture: ObjectId, properties: &Properties<'a>, scene: &mut Scene) -> Option<ImageId> {
        let (import, record) = (self.import, self.import.object(texture).record);
        let video = import
            .document
            .members(texture, Class::Video)
            .next()
            .or_else(|| import.document.labelled(record.string("Media")));
        let video = video.map(|video| import.object(video).record);
        // The bitmap nodes of 3ds Max keep their file in a property.
        let in_property = properties
            .own
            .iter()
            .filter(|it| it.name.to_ascii_lowercase().ends_with(b"|filename"))
            .find_map(|it| it.string());
        let candidates = [Some(paths(record)), video.map(paths), in_property.map(|path| [&[], path])];
        let embedded = video
            .and_then(content)
            .or_else(|| candidates.iter().flatten().find_map(|it| self.contents.get(it).copied()));
        let named = candidates.into_iter().flatten().find(|paths| paths.iter().any(|path| !path.is_empty()));
        let key = named.or(embedded.map(|_| [import.object(texture).name, &[]]))?;

        let usual = video.and_then(|video| self.contents.get(&paths(video)));
        let is_unusual = usual
            .zip(embedded)
            .is_some_and(|(a, b)| !std::ptr::eq(a.name, b.name) && a.stored_values() != b.stored_values());
        Some(*self.images.entry((key, is_unusual.then_some(texture))).or_insert_with(|| {
            let all = [key].into_iter().chain(video.map(paths)).flatten().filter(|path| !path.is_empty());
            let mut stored_paths = Vec::new();
            for path in all.map(|path| import.text(path)) {
                if !stored_paths.contains(&path) {
                    stored_paths.push(path);
                }
            }
            let mut image = Image::from_paths(stored_paths);
            image.data = embedded.and_then(|content| embedded_file(import, content, &image.name));
            Id::push(&mut scene.images, image)
        }))
    }
}

fn embedded_file(import: &Import<'_>, content: Record<'_>, name: &str) -> Option<ImageData> {
    let mut bytes = Vec::new();
    for piece in content.values().filter_map(Value::bytes) {
        if import.document.is_binary {
            bytes.extend_from_slice(piece);
        } else if base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT.decode_vec(piece, &mut bytes).is_err() {
            import.warn(WarningKind::BadImage, name, "the embedded copy of this image is damaged, and was left out");
            return None;
        }
    }
    Some(ImageData { bytes: bytes.into(), file: None })
}

fn laid_out(import: &Import<'_>, image: ImageId, properties: &Properties<'_>) -> Texture {
    let wrap = |name: &str| if properties.integer(name) == Some(1) { Wrap::Clamp } else { Wrap::Repeat };
    let uv_set = properties.string("UVSet");
    Texture {
        uv_set: if uv_set == b"default" { String::new() } else { import.text(uv_set) },
        transform: uv_transform(properties),
        wrap: [wrap("WrapModeU"), wrap("WrapModeV")],
        alpha: properties.number("Texture alpha").map_or(1.0, |alpha| alpha.clamp(0.0, 1.0) as f32),
        ..Texture::new(image)
    }
}

fn uv_transform(properties: &Properties<'_>) -> UvTransform {
    let pair = |name: &str| properties.vector(name).map(|vector| vector.truncate());
    // Some exporters leave the scale at zero to mean none.
    let scale = pair("Scaling").filter(|scale| scale.x != 0.0 && scale.y != 0.0).unwrap_or(DVec2::ONE);
    let angle = properties.vector("Rotation").map_or(0.0, |angles| angles.z.to_radians());
    let about = |pivot: &str, change: DAffine2| {
        let pivot = pair(pivot).unwrap_or_default();
        DAffine2::from_translation(pivot) * change * DAffine2::from_translation(-pivot)
    };
    let mut matrix = DAffine2::from_translation(pair("Translation").unwrap_or_default())
        * about("TextureRotationPivot", DAffine2::from_angle(angle))
        * about("TextureScalingPivot", DAffine2::from_scale(scale));
    let (mut angle, mut scale) = (angle, scale);
    if properties.integer("UVSwap") == Some(1) {
        // Swapping the results is a mirror and a quarter turn.
        matrix = DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO) * matrix;
        (angle, scale) = (std::f64::consts::FRAC_PI_2 - angle, DVec2::new(scale.x, -scale.y));
    }
    // The file's V points up and ours down, so our origin is its (0, 1).
    let origin = matrix.transform_point2(DVec2::Y);
    let transform = UvTransform {
        offset: DVec2::new(origin.x, 1.0 - origin.y).as_vec2(),
        rotation: angle as f32,
        scale: scale.as_vec2(),
    };
    if transform.matrix().is_finite() { transform } else { UvTransform::IDENTITY }
}
