//! Cameras. FBX describes a film back and a lens, of which a renderer needs only the angle that they give.

use super::Member;
use crate::import::Import;
use glam::DVec2;
use kugutsu_core::scene::{Camera, Projection};

const MILLIMETRES_PER_INCH: f64 = 25.4;
/// Autodesk's programs count the size of a parallel view in steps of this many units.
const UNITS_PER_ORTHO_ZOOM: f64 = 30.0;

const OLD_NAMES: [(&str, &str); 8] = [
    ("Aperture", "FieldOfView"),
    ("ApertureMode", "ApertureMode"),
    ("AspectType", "AspectRatioMode"),
    ("AspectW", "AspectW"),
    ("AspectH", "AspectH"),
    ("FocalLength", "FocalLength"),
    ("NearPlane", "NearPlane"),
    ("FarPlane", "FarPlane"),
];

pub fn read(import: &Import<'_>, member: &Member<'_>, name: &str) -> Camera {
    let properties = member.attribute_properties(import, &OLD_NAMES);
    let positive = |names: &[&str]| properties.any_number(names).filter(|number| (1e-9..1e15).contains(number));
    let film = DVec2::new(positive(&["FilmWidth"]).unwrap_or(1.0), positive(&["FilmHeight"]).unwrap_or(1.0));
    let old_film = import.object(member.attribute).record.array::<f64>("CameraAperture");
    let old_film =
        old_film.first_chunk().map(|&size| DVec2::from(size)).filter(|it| it.min_element() > 1e-9 && it.is_finite());
    let film = old_film.filter(|_| import.document.version < 6000).unwrap_or(film)
        * DVec2::new(1.0, positive(&["FilmSqueezeRatio"]).unwrap_or(1.0));
    let film_aspect = film.x / film.y;
    let (width, height) = (positive(&["AspectWidth", "AspectW"]), positive(&["AspectHeight", "AspectH"]));
    let aspect = match (properties.integer("AspectRatioMode"), width, height) {
        // With one side fixed, the other property holds a ratio.
        (Some(3), _, Some(ratio)) => 1.0 / ratio,
        (Some(4), Some(ratio), _) => ratio,
        (_, Some(width), Some(height)) => width / height,
        _ => film_aspect,
    };
    let fits_width = match properties.integer("GateFit") {
        Some(2) => true,
        Some(3) => aspect > film_aspect,
        Some(4) => aspect < film_aspect,
        _ => false,
    };

    let unit = member.inner.scale;
    let projection = if properties.integer("CameraProjectionType") == Some(1) {
        let step = if import.settings.is_blender() { 1.0 } else { UNITS_PER_ORTHO_ZOOM };
        let extent = positive(&["OrthoZoom"]).unwrap_or(1.0) * step * unit;
        Projection::Orthographic {
            height: (if fits_width { extent / aspect } else { extent }).clamp(1e-9, 1e20) as f32,
        }
    } else {
        let half_tangent = |name: &str| (positive(&[name]).unwrap_or(40.0).min(179.0).to_radians() / 2.0).tan();
        let half_height = match properties.integer("ApertureMode") {
            Some(0) => half_tangent("FieldOfViewY"),
            Some(1) => half_tangent("FieldOfView") / aspect,
            Some(3) => {
                let gate = if fits_width { film.x / aspect } else { film.y };
                gate * MILLIMETRES_PER_INCH / positive(&["FocalLength"]).unwrap_or(35.0) / 2.0
            }
            _ => half_tangent("FieldOfView"),
        };
        Projection::Perspective { fov_y: (2.0 * half_height.atan()).clamp(1e-4, 3.13) as f32 }
    };
    // The clipping planes are distances in the world, which no node's scale changes.
    let distance = |name: &str, usual: f64| (positive(&[name]).unwrap_or(usual) * import.settings.basis.scale) as f32;
    let near = distance("NearPlane", 10.0);
    let far = distance("FarPlane", 4000.0).max(near * 1.01);
    Camera { name: name.into(), projection, aspect: aspect.clamp(1e-6, 1e6) as f32, near, far }
}
