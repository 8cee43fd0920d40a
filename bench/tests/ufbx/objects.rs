//! Materials, cameras and lights.

use crate::pair::{Pair, require, vector};
use kugutsu::animation::Pose;
use kugutsu::glam::Vec3;
use kugutsu::scene::{LightKind, MapKind, Material, Projection};
use ufbx::ShaderType;

fn color(map: &ufbx::MaterialMap) -> Vec3 {
    Vec3::new(map.value_vec4.x as f32, map.value_vec4.y as f32, map.value_vec4.z as f32)
}

fn number(map: &ufbx::MaterialMap) -> f32 {
    map.value_vec4.x as f32
}

fn near(a: f32, b: f64) -> bool {
    (f64::from(a) - b).abs() <= 1e-4 * (1.0 + b.abs())
}

pub fn materials(pair: &Pair) -> Result<usize, String> {
    let mut compared = 0;
    for &(_, partner) in &pair.nodes {
        for theirs in pair.theirs.nodes[partner].materials.iter() {
            // Under each set of textures that an old file lays on it, a material is a copy of its own.
            let namesakes: Vec<&Material> =
                pair.ours.materials.iter().filter(|ours| ours.name == *theirs.element.name).collect();
            let outcomes: Vec<_> = namesakes.iter().map(|ours| material(pair, ours, theirs)).collect();
            if let Some(outcome) = outcomes.iter().find(|it| it.is_ok()).or(outcomes.first()) {
                outcome.map_err(|what| format!("{what} of {} differs", &*theirs.element.name))?;
                compared += 1;
            }
        }
    }
    Ok(compared)
}

fn material(pair: &Pair, ours: &Material, theirs: &ufbx::Material) -> Result<(), &'static str> {
    let check = |holds: bool, what: &'static str| holds.then_some(()).ok_or(what);
    let same = |ours: Vec3, theirs: Vec3| ours.abs_diff_eq(theirs.max(Vec3::ZERO), 1e-4);
    let is_plain = |kind| ours.map(kind).is_none();
    let (fbx, pbr) = (&theirs.fbx, &theirs.pbr);
    let is_classic = matches!(
        theirs.shader_type,
        ShaderType::Unknown | ShaderType::FbxLambert | ShaderType::FbxPhong | ShaderType::BlenderPhong
    );
    let has_image = |kind, map: &ufbx::MaterialMap| {
        let Some(file) =
            map.texture.as_ref().filter(|_| map.texture_enabled).and_then(|it| it.file_textures.iter().next())
        else {
            return true;
        };
        let paths = [&*file.relative_filename, &*file.absolute_filename];
        let mut stored =
            ours.map(kind).into_iter().flat_map(|map| &map.layers).flat_map(|it| &pair.ours[it.image].stored_paths);
        paths == ["", ""] || stored.any(|path| paths.contains(&path.as_str()) || path.contains('\u{fffd}'))
    };
    let vendor_color = ufbx::find_prop(&theirs.element.props, "Maya|baseColor");
    if is_classic && let Some(vendor_color) = vendor_color {
        // MotionBuilder passes a vendor's properties on, but not the mark by which ufbx knows them.
        check(ours.classic.base_color.x == vendor_color.value_vec4.x as f32, "the base colour")
    } else if is_classic {
        let classic = &ours.classic;
        check(
            !fbx.diffuse_color.has_value || same(classic.base_color, color(&fbx.diffuse_color)),
            "the diffuse colour",
        )?;
        let terms = [
            (classic.diffuse, MapKind::BaseColor, &fbx.diffuse_color, &fbx.diffuse_factor, "the diffuse term"),
            (classic.emissive, MapKind::Emissive, &fbx.emission_color, &fbx.emission_factor, "the emissive term"),
            (classic.specular, MapKind::Specular, &fbx.specular_color, &fbx.specular_factor, "the specular term"),
            (classic.ambient, MapKind::Occlusion, &fbx.ambient_color, &fbx.ambient_factor, "the ambient term"),
        ];
        for (term, kind, colour, factor, what) in terms {
            let is_unlit_term = kind == MapKind::Specular && theirs.shading_model_name.eq_ignore_ascii_case("lambert");
            check(
                !is_plain(kind) || !colour.has_value || is_unlit_term || same(term, color(colour) * number(factor)),
                what,
            )?;
        }
        check(
            !fbx.specular_exponent.has_value || near(classic.power, fbx.specular_exponent.value_vec4.x.max(0.0)),
            "the exponent",
        )?;
        check(has_image(MapKind::BaseColor, &fbx.diffuse_color), "the colour map")?;
        check(has_image(MapKind::Normal, &fbx.normal_map) && has_image(MapKind::Bump, &fbx.bump), "the normal map")
    } else {
        let weight = if pbr.base_factor.has_value { number(&pbr.base_factor) } else { 1.0 };
        check(
            !is_plain(MapKind::BaseColor) || same(ours.pbr.base_color, color(&pbr.base_color) * weight),
            "the base colour",
        )?;
        let agrees = |kind, ours: f32, map: &ufbx::MaterialMap| {
            !is_plain(kind) || !map.has_value || near(ours, map.value_vec4.x)
        };
        check(agrees(MapKind::Metallic, ours.pbr.metallic, &pbr.metalness), "the metalness")?;
        check(agrees(MapKind::Roughness, ours.pbr.roughness, &pbr.roughness), "the roughness")?;
        let emitted = color(&pbr.emission_color) * number(&pbr.emission_factor);
        check(!is_plain(MapKind::Emissive) || same(ours.pbr.emissive, emitted), "the emission")?;
        check(
            has_image(MapKind::BaseColor, &pbr.base_color) && has_image(MapKind::Metallic, &pbr.metalness),
            "a colour or metal map",
        )?;
        check(
            has_image(MapKind::Roughness, &pbr.roughness) && has_image(MapKind::Roughness, &pbr.glossiness),
            "the roughness map",
        )?;
        check(
            has_image(MapKind::Normal, &pbr.normal_map) || has_image(MapKind::Bump, &pbr.normal_map),
            "the normal map",
        )?;
        check(
            has_image(MapKind::Occlusion, &pbr.ambient_occlusion) && has_image(MapKind::Opacity, &pbr.opacity),
            "a grey map",
        )
    }
}

pub fn cameras_and_lights(pair: &Pair) -> Result<usize, String> {
    let (pose, mut compared) = (Pose::new(&pair.ours), 0);
    for &(id, partner) in &pair.nodes {
        let (ours, theirs) = (&pair.ours[id], &pair.theirs.nodes[partner]);
        let check = |holds: bool, what: &str| require(holds, || format!("{what} of {} differs", ours.name));
        let points_alike = |our_axis: Vec3, [x, y, z]: [f64; 3]| {
            let expected = vector(ufbx::transform_direction(&theirs.node_to_world, ufbx::Vec3 { x, y, z }));
            pose.world(id)
                .transform_vector3(our_axis)
                .normalize_or_zero()
                .abs_diff_eq(expected.normalize_or_zero(), 1e-4)
        };
        if let Some(expected) = &theirs.camera {
            let camera = &pair.ours[ours.camera.ok_or("a camera is missing")?];
            check(points_alike(Vec3::NEG_Z, [1.0, 0.0, 0.0]) && points_alike(Vec3::Y, [0.0, 1.0, 0.0]), "the aim")?;
            check(near(camera.aspect, expected.aspect_ratio), "the aspect")?;
            let metres = pair.ours.source.unit;
            check(expected.near_plane <= 0.0 || near(camera.near, expected.near_plane * metres), "the near plane")?;
            check(
                expected.far_plane <= expected.near_plane || near(camera.far, expected.far_plane * metres),
                "the far plane",
            )?;
            match camera.projection {
                Projection::Perspective { fov_y } => {
                    check(expected.projection_mode == ufbx::ProjectionMode::Perspective, "the projection")?;
                    check(
                        expected.field_of_view_deg.y == 0.0 || near(fov_y.to_degrees(), expected.field_of_view_deg.y),
                        "the angle",
                    )?;
                }
                Projection::Orthographic { height } => {
                    let up =
                        vector(ufbx::transform_direction(&theirs.node_to_world, ufbx::Vec3 { x: 0.0, y: 1.0, z: 0.0 }));
                    let in_world = height * pose.world(id).y_axis.length();
                    check(near(in_world, expected.orthographic_size.y * f64::from(up.length())), "the height")?;
                }
            }
            compared += 1;
        }
        if let Some(expected) = &theirs.light {
            let light = &pair.ours[ours.light.ok_or("a light is missing")?];
            check(points_alike(Vec3::NEG_Z, [0.0, -1.0, 0.0]), "the aim")?;
            check(light.color.abs_diff_eq(vector(expected.color), 1e-5), "the colour")?;
            check(near(light.intensity, if expected.cast_light { expected.intensity } else { 0.0 }), "the intensity")?;
            let is_same_kind = match (light.kind, expected.type_) {
                (LightKind::Spot { outer, .. }, ufbx::LightType::Spot) => {
                    expected.outer_angle == 0.0 || near(2.0 * outer.to_degrees(), expected.outer_angle)
                }
                (LightKind::Point, ufbx::LightType::Point) | (LightKind::Directional, ufbx::LightType::Directional) => {
                    true
                }
                (kind, other) => {
                    kind == LightKind::Area && matches!(other, ufbx::LightType::Area | ufbx::LightType::Volume)
                }
            };
            check(is_same_kind, "the kind")?;
            compared += 1;
        }
    }
    Ok(compared)
}
