//! Lights.

use super::Member;
use crate::import::Import;
use kugutsu_core::scene::{Light, LightKind};

const OLD_NAMES: [(&str, &str); 5] = [
    ("LightType", "LightType"),
    ("Color", "Color"),
    ("Intensity", "Intensity"),
    ("ConeAngle", "ConeAngle"),
    ("HotSpot", "HotSpot"),
];

pub fn read(import: &Import<'_>, member: &Member<'_>, name: &str) -> Light {
    let properties = member.attribute_properties(import, &OLD_NAMES);
    // The file has the cone's full angle, in degrees.
    let from_axis =
        |names: &[&str]| properties.any_number(names).map(|it| (it.clamp(0.0, 180.0) / 2.0).to_radians() as f32);
    let kind = match properties.integer("LightType") {
        Some(1) => LightKind::Directional,
        Some(2) => {
            let outer = from_axis(&["OuterAngle", "ConeAngle", "Cone angle"]).unwrap_or(std::f32::consts::FRAC_PI_8);
            LightKind::Spot { inner: from_axis(&["InnerAngle", "HotSpot"]).unwrap_or(0.0).min(outer), outer }
        }
        Some(3 | 4) => LightKind::Area,
        _ => LightKind::Point,
    };
    let percent =
        if properties.integer("CastLight") == Some(0) { 0.0 } else { properties.number("Intensity").unwrap_or(100.0) };
    let color = properties.vector("Color").map_or(glam::Vec3::ONE, |color| color.as_vec3());
    Light { name: name.into(), kind, color, intensity: (percent / 100.0) as f32 }
}
