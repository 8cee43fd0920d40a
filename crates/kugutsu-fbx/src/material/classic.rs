//! Lambert and Phong materials, and what each exporter means by their properties.

use crate::import::Import;
use crate::property::Properties;
use crate::settings::Exporter;
use glam::Vec3;
use kugutsu_core::WarningKind;
use kugutsu_core::scene::{Classic, Factors, Map, MapKind, Material, Pbr, srgb_to_linear};

/// Finds the map of a kind on the properties whose names a test accepts.
pub type FindMap<'a> = dyn FnMut(MapKind, &dyn Fn(&[u8]) -> bool) -> Option<Map> + 'a;

pub const OLD_NAMES: [(&str, &str); 6] = [
    ("Diffuse", "DiffuseColor"),
    ("Ambient", "AmbientColor"),
    ("Specular", "SpecularColor"),
    ("Emissive", "EmissiveColor"),
    ("Shininess", "Shininess"),
    ("Alpha", "Opacity"),
];

/// The properties that can carry each map, best first. A texture on no property is the colour.
const MAPS: [(MapKind, &[&str]); 6] = [
    (MapKind::BaseColor, &["DiffuseColor", "Diffuse", ""]),
    (MapKind::Normal, &["NormalMap"]),
    (MapKind::Bump, &["Bump"]),
    (MapKind::Emissive, &["EmissiveColor", "Emissive", "EmissiveFactor"]),
    (MapKind::Opacity, &["TransparentColor", "TransparencyFactor", "Opacity"]),
    (MapKind::Specular, &["SpecularColor", "Specular", "SpecularFactor"]),
];

pub fn read(
    import: &Import<'_>,
    name: String,
    shading: &[u8],
    properties: &Properties<'_>,
    find_map: &mut FindMap<'_>,
) -> Material {
    let exporter = import.settings.exporter;
    let is_principled = matches!(exporter, Exporter::Blender(version) if version >= 2.795);
    let mut find =
        |kind, names: &[&str]| names.iter().find_map(|name| find_map(kind, &|property| property == name.as_bytes()));
    let mut maps: Vec<Map> = MAPS.iter().filter_map(|&(kind, names)| find(kind, names)).collect();
    // Blender puts its roughness map where others put glossiness, and its metalness where they put reflection.
    maps.extend(
        find(MapKind::Roughness, &["ShininessExponent", "Shininess"])
            .map(|map| Map { inverted: !is_principled, ..map }),
    );
    if is_principled {
        maps.extend(find(MapKind::Metallic, &["ReflectionFactor"]));
    }
    for map in maps.iter_mut().filter(|map| matches!(map.kind, MapKind::Normal | MapKind::Bump)) {
        map.strength =
            properties.number("BumpFactor").filter(|&it| it != 0.0).map_or(1.0, |it| it.clamp(-100.0, 100.0) as f32);
    }
    let has = |kind| maps.iter().any(|map| map.kind == kind);

    let term = |term: &str, usual: f32| {
        let stated = properties.stated(&format!("{term}Color")).and_then(|color| color.vector());
        // The short name holds the colour with its factor already multiplied in.
        let (color, factor) =
            match properties.stated(term).and_then(|color| color.vector()).filter(|_| stated.is_none()) {
                Some(product) => {
                    let factor =
                        properties.stated(&format!("{term}Factor")).and_then(|it| it.number()).filter(|&it| it > 0.0);
                    (Some(product / factor.unwrap_or(1.0)), factor)
                }
                None => (properties.vector(&format!("{term}Color")), properties.number(&format!("{term}Factor"))),
            };
        let color = color.map_or(Vec3::splat(usual), |color| color.as_vec3().clamp(Vec3::ZERO, Vec3::splat(1e6)));
        (color, factor.map_or(1.0, |factor| factor.clamp(0.0, 1e6) as f32))
    };
    let ((base_color, mut diffuse), (ambient_color, ambient)) = (term("Diffuse", 0.8), term("Ambient", 0.2));
    let ((mut emissive_color, mut emissive), (mut specular_color, mut specular)) =
        (term("Emissive", 0.0), term("Specular", 0.0));
    if shading.eq_ignore_ascii_case(b"lambert") {
        specular = 0.0;
    }
    // A texture takes the place of the colour under it. Only Unity tints it instead.
    let mut diffuse_color = base_color;
    if exporter != Exporter::Unity {
        let replaced = [
            (MapKind::BaseColor, &mut diffuse_color, &mut diffuse),
            (MapKind::Emissive, &mut emissive_color, &mut emissive),
        ];
        for (_, color, factor) in replaced.into_iter().filter(|term| has(term.0)) {
            (*color, *factor) = (Vec3::ONE, if *factor > 0.0 { *factor } else { 1.0 });
        }
        if has(MapKind::Specular) {
            specular_color = Vec3::ONE;
        }
    }

    let power =
        properties.any_number(&["ShininessExponent", "Shininess"]).map_or(20.0, |power| power.clamp(0.0, 1e6) as f32);
    let classic = Classic {
        diffuse: diffuse_color * diffuse,
        ambient: ambient_color * ambient,
        emissive: emissive_color * emissive,
        specular: specular_color * specular,
        power,
        base_color,
        factors: Factors { diffuse, ambient, emissive, specular },
    };
    let linear = |color: Vec3| if exporter == Exporter::Unity { color.map(srgb_to_linear) } else { color };
    let (roughness, metallic) = if is_principled {
        (1.0 - power.sqrt() / 10.0, properties.number("ReflectionFactor").unwrap_or(0.0) as f32)
    } else {
        // A faint highlight reads as a rough surface, however tight it is.
        let shine = (classic.specular.max_element() * 4.0).min(1.0);
        (1.0 + (Pbr::roughness_from_power(power) - 1.0) * shine, 0.0)
    };
    let pbr = Pbr {
        base_color: linear(classic.diffuse).min(Vec3::ONE),
        metallic: if has(MapKind::Metallic) { 1.0 } else { metallic.clamp(0.0, 1.0) },
        roughness: if has(MapKind::Roughness) { 1.0 } else { roughness.clamp(0.0, 1.0) },
        emissive: linear(classic.emissive),
    };
    let opacity = if has(MapKind::Opacity) { 1.0 } else { opacity(import, &name, properties) };
    // Fixed-function lighting multiplies all its terms by the texture. The node-based programs add emission after it.
    if classic.emissive != Vec3::ZERO && !has(MapKind::Emissive) && matches!(exporter, Exporter::Max | Exporter::Other)
    {
        let color_map = maps.iter().find(|map| map.kind == MapKind::BaseColor).cloned();
        maps.extend(color_map.map(|map| Map { kind: MapKind::Emissive, ..map }));
    }
    // Every authoring tool shows both sides, and its files say `CullingOff`.
    Material {
        name,
        classic,
        pbr,
        opacity,
        double_sided: true,
        unlit: shading.eq_ignore_ascii_case(b"flat"),
        maps,
        ..Material::default()
    }
}

fn opacity(import: &Import<'_>, name: &str, properties: &Properties<'_>) -> f32 {
    let stated = |name: &str| properties.stated(name).and_then(|property| property.number());
    let factor = properties.number("TransparencyFactor");
    let color = properties.vector("TransparentColor").map(|color| color.element_sum() / 3.0);
    let opacity = match (stated("Opacity"), factor) {
        // Blender fills the transparent colour with the base colour, which means nothing.
        (_, Some(factor)) if import.settings.is_blender() && stated("TransparencyFactor").is_some() => 1.0 - factor,
        (Some(opacity), _) => opacity,
        // Maya leaves the factor at 1 and varies the colour. 3ds Max does the opposite, and often omits the colour.
        (None, Some(factor)) if factor < 1.0 && stated("TransparentColor").is_none() => 1.0 - factor,
        (None, factor) => 1.0 - factor.unwrap_or(0.0) * color.unwrap_or(0.0),
    };
    if opacity <= 0.0 {
        import.warn(
            WarningKind::Guessed,
            name,
            "this material is wholly transparent, which exporters also write for opaque; it is shown",
        );
        return 1.0;
    }
    opacity.min(1.0) as f32
}
