//! Materials, and the images that they use.

use super::ImageId;
use glam::{Affine2, Vec2, Vec3};
use std::path::PathBuf;
use std::sync::Arc;

/// How a surface looks, in two views: [`Classic`] for fixed-function renderers, and [`Pbr`].
///
/// In both, a map *multiplies* the value that it belongs to. Where the authoring tool lets a texture replace the
/// colour under it, the reader has made that colour white.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// As the artist wrote it. Not unique.
    pub name: String,
    /// The fixed-function view.
    pub classic: Classic,
    /// The metallic-roughness view.
    pub pbr: Pbr,
    /// From 0 (invisible) to 1.
    pub opacity: f32,
    /// How alpha is used, if the file says. Otherwise the pixels of the maps decide.
    pub alpha_mode: Option<AlphaMode>,
    /// The base colour shows as it is, whatever the light.
    pub unlit: bool,
    /// Back faces are drawn too.
    pub double_sided: bool,
    /// The mesh's first colour set multiplies the base colour.
    pub vertex_colors: bool,
    /// At most one map of each kind.
    pub maps: Vec<Map>,
}

impl Default for Material {
    /// The light grey that a face with no material has.
    fn default() -> Self {
        Self {
            name: String::new(),
            classic: Classic::default(),
            pbr: Pbr::default(),
            opacity: 1.0,
            alpha_mode: None,
            unlit: false,
            double_sided: false,
            vertex_colors: true,
            maps: Vec::new(),
        }
    }
}

impl Material {
    /// The map of `kind`, if there is one.
    pub fn map(&self, kind: MapKind) -> Option<&Map> {
        self.maps.iter().find(|map| map.kind == kind)
    }
}

/// The terms of fixed-function lighting, with the numbers that the file stores and each factor multiplied in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Classic {
    /// Diffuse colour.
    pub diffuse: Vec3,
    /// Ambient colour.
    pub ambient: Vec3,
    /// Emitted colour.
    pub emissive: Vec3,
    /// Specular colour.
    pub specular: Vec3,
    /// Specular exponent.
    pub power: f32,
    /// The colour that the file stores, before any factor, and also where a texture replaces it.
    pub base_color: Vec3,
    /// The factors that went into the four colours.
    pub factors: Factors,
}

impl Default for Classic {
    fn default() -> Self {
        let grey = Vec3::splat(0.8);
        Self {
            diffuse: grey,
            ambient: grey,
            emissive: Vec3::ZERO,
            specular: Vec3::ZERO,
            power: 0.0,
            base_color: grey,
            factors: Factors { diffuse: 1.0, ambient: 1.0, emissive: 0.0, specular: 0.0 },
        }
    }
}

/// The strength of each [`Classic`] term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factors {
    /// Of the diffuse colour.
    pub diffuse: f32,
    /// Of the ambient colour.
    pub ambient: f32,
    /// Of the emitted colour.
    pub emissive: f32,
    /// Of the specular colour.
    pub specular: f32,
}

/// The metallic-roughness terms, as glTF defines them. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pbr {
    /// Each channel from 0 to 1.
    pub base_color: Vec3,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Emitted light. May exceed 1.
    pub emissive: Vec3,
}

impl Default for Pbr {
    fn default() -> Self {
        Self { base_color: Vec3::splat(0.6), metallic: 0.0, roughness: 0.8, emissive: Vec3::ZERO }
    }
}

impl Pbr {
    /// The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
    pub fn roughness_from_power(power: f32) -> f32 {
        (2.0 / (power.max(0.0) + 2.0)).powf(0.25)
    }

    /// The Blinn-Phong exponent whose highlight is as wide as that of `roughness`.
    pub fn power_from_roughness(roughness: f32) -> f32 {
        2.0 / roughness.clamp(0.2, 1.0).powi(4) - 2.0
    }
}

/// How alpha is used.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// It is ignored.
    Opaque,
    /// Pixels whose alpha is below this cut-off are not drawn.
    Mask(f32),
    /// The surface is blended over what is behind it.
    Blend,
}

/// The textures that vary one property of a material.
#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    /// The property.
    pub kind: MapKind,
    /// At least one texture, bottom layer first.
    pub layers: Vec<Texture>,
    /// For a property that is one number: which part of the pixel holds it.
    pub channel: Channel,
    /// For a property that is one number: the image holds 1 minus it (gloss for roughness, transparency for opacity).
    pub inverted: bool,
    /// The strength of a normal, bump or occlusion map.
    pub strength: f32,
}

impl Map {
    /// A map with one texture, and the usual reading of it.
    pub fn new(kind: MapKind, texture: Texture) -> Self {
        let channel = if kind == MapKind::Opacity { Channel::AlphaOrBrightness } else { Channel::Brightness };
        Self { kind, layers: vec![texture], channel, inverted: false, strength: 1.0 }
    }
}

/// The properties that a [`Map`] can vary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MapKind {
    /// Base or diffuse colour, in sRGB. Its alpha is opacity, unless there is an opacity map.
    BaseColor,
    /// Tangent-space normals, with green pointing up the image.
    Normal,
    /// Height. Artists often put a normal map here, which the pixels reveal.
    Bump,
    /// Emitted colour, in sRGB.
    Emissive,
    /// Opacity.
    Opacity,
    /// Ambient occlusion.
    Occlusion,
    /// Roughness.
    Roughness,
    /// Metalness.
    Metallic,
    /// Specular colour, in sRGB.
    Specular,
}

impl MapKind {
    /// A stable name for scripts, such as `base-color`.
    pub fn name(self) -> &'static str {
        match self {
            Self::BaseColor => "base-color",
            Self::Normal => "normal",
            Self::Bump => "bump",
            Self::Emissive => "emissive",
            Self::Opacity => "opacity",
            Self::Occlusion => "occlusion",
            Self::Roughness => "roughness",
            Self::Metallic => "metallic",
            Self::Specular => "specular",
        }
    }
}

/// The part of a pixel that holds a single number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// The grey value.
    Brightness,
    /// Alpha if it varies, else the grey value. An image that is also the base colour gives only its alpha.
    AlphaOrBrightness,
    /// Red.
    Red,
    /// Green.
    Green,
    /// Blue.
    Blue,
    /// Alpha.
    Alpha,
}

/// An image as it is laid on a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    /// The image.
    pub image: ImageId,
    /// The UV set, for [`Mesh::uv_set`](super::Mesh::uv_set).
    pub uv_set: String,
    /// From the mesh's UVs to the image's.
    pub transform: UvTransform,
    /// What lies outside 0 to 1, along U and V.
    pub wrap: [Wrap; 2],
    /// How pixels are magnified.
    pub filter: Filter,
    /// How it combines with the layers below it.
    pub blend: BlendMode,
    /// Its opacity over the layers below it.
    pub alpha: f32,
}

impl Texture {
    /// `image` on the first UV set, repeating.
    pub fn new(image: ImageId) -> Self {
        Self {
            image,
            uv_set: String::new(),
            transform: UvTransform::IDENTITY,
            wrap: [Wrap::Repeat; 2],
            filter: Filter::Linear,
            blend: BlendMode::Over,
            alpha: 1.0,
        }
    }
}

/// Scale, then rotation, then offset of UVs, as `KHR_texture_transform` defines them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UvTransform {
    /// Added last.
    pub offset: Vec2,
    /// In radians, counter-clockwise as the image is seen.
    pub rotation: f32,
    /// Applied first.
    pub scale: Vec2,
}

impl UvTransform {
    /// Changes nothing.
    pub const IDENTITY: Self = Self { offset: Vec2::ZERO, rotation: 0.0, scale: Vec2::ONE };

    /// The same transform as a matrix.
    pub fn matrix(&self) -> Affine2 {
        // V points down, which reverses the sense of rotation.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    Repeat,
    /// The image again, flipped every other time.
    Mirror,
    /// The image's edge.
    Clamp,
}

/// How a texture's pixels are magnified.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// Smoothly.
    Linear,
    /// As squares.
    Nearest,
}

/// How a texture layer combines with those below it. The names have their usual meaning in painting programs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are the field's own")]
pub enum BlendMode {
    /// Covers what is below as far as its alpha says.
    Over,
    /// Covers what is below, whatever its alpha.
    Replace,
    Add,
    Subtract,
    Multiply,
    /// Multiplies, then doubles.
    Multiply2x,
    Divide,
    Darken,
    Lighten,
    DarkerColor,
    LighterColor,
    ColorBurn,
    ColorDodge,
    LinearBurn,
    Screen,
    Overlay,
    SoftLight,
    HardLight,
    VividLight,
    LinearLight,
    PinLight,
    HardMix,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
}

/// An image file that the model names or embeds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    /// The file name, without folders.
    pub name: String,
    /// The paths that the model stores for it, as written, relative ones first.
    pub stored_paths: Vec<String>,
    /// The image file, once it has been found or if it is embedded.
    pub data: Option<ImageData>,
}

impl Image {
    /// An image known by `stored_paths`, and named after the first.
    pub fn from_paths(stored_paths: Vec<String>) -> Self {
        let name = stored_paths.first().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default().to_owned();
        Self { name, stored_paths, data: None }
    }
}

/// The contents of an image file, still encoded.
#[derive(Clone, Debug, PartialEq)]
pub struct ImageData {
    /// The file's bytes.
    pub bytes: Arc<Vec<u8>>,
    /// Where it was found. `None` if it is embedded, or came from the caller's resolver.
    pub file: Option<PathBuf>,
}
