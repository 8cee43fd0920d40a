//! Decides which pictures a material needs, and leaves an image untouched wherever it can.

use super::alpha::Coverage;
use super::compose::{Layer, Scalar};
use super::picture::Recipe;
use super::{Resolved, Surface, SurfaceMap, Surfaces};
use crate::Format;
use glam::Vec3;
use kugutsu_core::scene::{AlphaMode, Channel, MapKind, Material, Texture};
use kugutsu_core::{Warning, WarningKind};
use std::sync::Arc;

struct Resolver<'a> {
    surfaces: &'a Surfaces,
    material: &'a Material,
    warnings: Vec<Warning>,
}

pub(super) fn resolve(surfaces: &Surfaces, material: &Material) -> Resolved {
    let mut resolver = Resolver { surfaces, material, warnings: Vec::new() };
    let base_color_map = resolver.base_color();
    let (normal_map, normal_scale) = resolver.normals().unzip();
    let emissive_map = resolver.flattened(MapKind::Emissive);
    let [occlusion, roughness, metallic] =
        [MapKind::Occlusion, MapKind::Roughness, MapKind::Metallic].map(|kind| resolver.scalar(kind));

    // A factor that waits for a lost map would make the whole surface glow, or turn it to metal.
    let is_lost = |kind, found: bool| !found && material.map(kind).is_some();
    let emissive = if is_lost(MapKind::Emissive, emissive_map.is_some()) { Vec3::ZERO } else { material.pbr.emissive };
    let metalness = if is_lost(MapKind::Metallic, metallic.is_some()) { 0.0 } else { material.pbr.metallic };
    let is_bare = is_lost(MapKind::BaseColor, base_color_map.is_some());
    let color = if is_bare { color_under_texture(material) } else { material.pbr.base_color };
    let (occlusion_map, metallic_roughness_map) = resolver.pack(occlusion, roughness, metallic, metalness);

    let surface = Surface {
        base_color: color.extend(material.opacity),
        metallic: metalness,
        roughness: material.pbr.roughness,
        emissive,
        alpha_mode: material.alpha_mode.unwrap_or_else(|| resolver.alpha_mode(base_color_map.as_ref())),
        unlit: material.unlit,
        double_sided: material.double_sided,
        vertex_colors: material.vertex_colors,
        base_color_map,
        normal_map,
        normal_scale: normal_scale.unwrap_or(1.0),
        emissive_map,
        metallic_roughness_map,
        occlusion_map,
        occlusion_strength: material.map(MapKind::Occlusion).map_or(1.0, |map| map.strength.clamp(0.0, 1.0)),
        specular_map: resolver.flattened(MapKind::Specular),
    };
    Resolved { surface, warnings: resolver.warnings }
}

/// The colour that the lost texture replaced, unless the authoring tool left black there.
fn color_under_texture(material: &Material) -> Vec3 {
    let classic = &material.classic;
    let was_replaced = classic.diffuse == Vec3::splat(classic.factors.diffuse);
    let stored = Some(classic.base_color).filter(|color| was_replaced && color.max_element() > 0.05);
    material.pbr.base_color * stored.unwrap_or(Vec3::ONE).clamp(Vec3::ZERO, Vec3::ONE)
}

/// The map that repeats least, since a picture of one repeat of it also holds all of the others.
fn widest<'a>(first: &'a SurfaceMap, others: impl IntoIterator<Item = &'a SurfaceMap>) -> SurfaceMap {
    let repeats = |map: &SurfaceMap| map.transform.scale.element_product().abs();
    others.into_iter().fold(first, |best, map| if repeats(map) < repeats(best) { map } else { best }).clone()
}

fn lie_alike(a: &SurfaceMap, b: &SurfaceMap) -> bool {
    (&a.uv_set, a.transform, a.wrap) == (&b.uv_set, b.transform, b.wrap)
}

fn are_same(a: &SurfaceMap, b: &SurfaceMap) -> bool {
    Arc::ptr_eq(&a.picture, &b.picture) && lie_alike(a, b)
}

/// Whether `scalar` can be read from `channel` as it is. Any colour channel of a grey map holds its brightness.
fn is_in(scalar: &Scalar, channel: Channel) -> bool {
    !scalar.inverted && [channel, Channel::Brightness].contains(&scalar.channel)
}

impl Resolver<'_> {
    fn placed(&self, texture: &Texture) -> Option<SurfaceMap> {
        let picture = self.surfaces.image(texture.image);
        picture.header().map(|_| SurfaceMap {
            picture: Arc::clone(picture),
            uv_set: self.surfaces.further_uv_sets.get(&texture.uv_set).cloned().unwrap_or_default(),
            transform: texture.transform,
            wrap: texture.wrap,
            filter: texture.filter,
        })
    }

    fn shares_uvs(&mut self, kept: &SurfaceMap, other: &SurfaceMap) -> bool {
        if kept.uv_set != other.uv_set {
            let (left_out, kept) = (other.picture.name(), kept.picture.name());
            let message = format!("{left_out} is left out: it cannot be merged with {kept}, which has other UVs");
            self.warnings.push(Warning::new(WarningKind::Approximated, &self.material.name, message));
        }
        kept.uv_set == other.uv_set
    }

    /// The layers of a map as one picture.
    fn flattened(&mut self, kind: MapKind) -> Option<SurfaceMap> {
        let textures = &self.material.map(kind)?.layers;
        let mut layers: Vec<Layer> = Vec::new();
        for texture in textures {
            let Some(map) = self.placed(texture) else { continue };
            let is_readable = textures.len() == 1 || map.picture.pixels().is_some();
            if is_readable && layers.first().is_none_or(|bottom| self.shares_uvs(&bottom.map, &map)) {
                layers.push(Layer { map, blend: texture.blend, alpha: texture.alpha.clamp(0.0, 1.0) });
            }
        }
        if layers.len() < 2 {
            return layers.pop().map(|layer| layer.map);
        }
        let frame = widest(&layers[0].map, layers.iter().map(|layer| &layer.map));
        Some(SurfaceMap { picture: self.surfaces.derive(Recipe::Layers { frame: frame.clone(), layers }), ..frame })
    }

    fn scalar(&mut self, kind: MapKind) -> Option<Scalar> {
        let (map, source) = (self.flattened(kind)?, self.material.map(kind)?);
        let channel = match source.channel {
            Channel::AlphaOrBrightness if map.picture.coverage().is_shaped() => Channel::Alpha,
            Channel::AlphaOrBrightness => Channel::Brightness,
            channel => channel,
        };
        Some(Scalar { map, channel, inverted: source.inverted })
    }

    fn combined(
        &self,
        color: Option<SurfaceMap>,
        from: [Option<Scalar>; 4],
        suffix: &'static str,
    ) -> Option<SurfaceMap> {
        let mut maps = color.iter().chain(from.iter().flatten().map(|it| &it.map));
        let frame = widest(maps.next()?, maps);
        let recipe = Recipe::Channels { frame: frame.clone(), color, channels: from.into(), suffix };
        Some(SurfaceMap { picture: self.surfaces.derive(recipe), ..frame })
    }

    fn base_color(&mut self) -> Option<SurfaceMap> {
        let color = self.flattened(MapKind::BaseColor);
        if self.material.alpha_mode == Some(AlphaMode::Opaque) {
            return color;
        }
        let opacity = self.opacity(color.as_ref()).or_else(|| {
            // Inverting an alpha channel that was left blank makes it opaque.
            let blank = color.clone().filter(|color| color.picture.coverage() == Coverage::Blank)?;
            Some(Scalar { map: blank, channel: Channel::Alpha, inverted: true })
        });
        let Some(opacity) = opacity else { return color };
        let color = color.filter(|color| color.picture.pixels().is_some());
        self.combined(color, [None, None, None, Some(opacity)], "alpha")
    }

    fn alpha_mode(&self, color: Option<&SurfaceMap>) -> AlphaMode {
        // Games keep gloss and reflection masks in the fourth channel of these formats.
        let may_be_mask = || {
            let format = color.and_then(|map| map.picture.header()).map(|header| header.format);
            matches!(format, Some(Format::Tga | Format::Dds | Format::Tiff | Format::Bmp))
                && !self.surfaces.alpha_is_opacity
                && self.material.map(MapKind::Opacity).is_none()
        };
        if self.material.opacity < 254.5 / 255.0 {
            return AlphaMode::Blend;
        }
        match color.map_or(Coverage::Full, |map| map.picture.coverage()) {
            Coverage::Full => AlphaMode::Opaque,
            Coverage::Hazy if may_be_mask() => AlphaMode::Opaque,
            Coverage::Cutout => AlphaMode::Mask(0.5),
            Coverage::Soft | Coverage::Hazy | Coverage::Blank => AlphaMode::Blend,
        }
    }

    /// The opacity map, unless the colour's own alpha says the same.
    fn opacity(&mut self, color: Option<&SurfaceMap>) -> Option<Scalar> {
        let opacity = self.scalar(MapKind::Opacity)?;
        if let Some(color) = color {
            let asked = self.material.map(MapKind::Opacity)?.channel;
            let own_alpha = Arc::ptr_eq(&color.picture, &opacity.map.picture)
                && [Channel::Alpha, Channel::AlphaOrBrightness].contains(&asked)
                && !(opacity.inverted && color.picture.coverage().is_shaped());
            if own_alpha || !self.shares_uvs(color, &opacity.map) {
                return None;
            }
        }
        opacity.map.picture.pixels().is_some().then_some(opacity)
    }

    fn normals(&mut self) -> Option<(SurfaceMap, f32)> {
        [MapKind::Normal, MapKind::Bump].into_iter().find_map(|kind| {
            let height = self.scalar(kind)?;
            let is_normal_map = match kind {
                MapKind::Normal => height.map.picture.header().is_none_or(|header| header.has_color),
                _ => height.map.picture.is_normal_map(),
            };
            let mut map = height.map.clone();
            if !is_normal_map {
                map.picture = self.surfaces.derive(Recipe::Normals { height });
            }
            Some((map, self.material.map(kind)?.strength))
        })
    }

    /// The occlusion map, and the map of roughness and metalness.
    fn pack(
        &mut self,
        occlusion: Option<Scalar>,
        roughness: Option<Scalar>,
        metallic: Option<Scalar>,
        metalness: f32,
    ) -> (Option<SurfaceMap>, Option<SurfaceMap>) {
        let metallic =
            metallic.filter(|it| roughness.as_ref().is_none_or(|rough| self.shares_uvs(&rough.map, &it.map)));
        let ready = roughness.as_ref().filter(|rough| {
            let blue_fits = match &metallic {
                Some(metallic) => are_same(&metallic.map, &rough.map) && is_in(metallic, Channel::Blue),
                None => metalness == 0.0,
            };
            blue_fits && is_in(rough, Channel::Green)
        });
        let to_pack = roughness.as_ref().or(metallic.as_ref()).filter(|_| ready.is_none());
        if occlusion.as_ref().zip(to_pack).is_some_and(|(a, b)| lie_alike(&a.map, &b.map)) {
            let packed = self.combined(None, [occlusion, roughness, metallic, None], "orm");
            return (packed.clone(), packed);
        }
        let occlusion = occlusion.and_then(|it| match is_in(&it, Channel::Red) {
            true => Some(it.map),
            false => self.combined(None, [Some(it), None, None, None], "occlusion"),
        });
        let ready = ready.map(|it| it.map.clone());
        (occlusion, ready.or_else(|| self.combined(None, [None, roughness, metallic, None], "orm")))
    }
}
