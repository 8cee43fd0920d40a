//! Materials and lights.

use crate::*;
use kugutsu_core::scene::{AlphaMode, Channel, Filter, MapKind, Material, Wrap};

fn images<'a>(scene: &'a Scene, material: &Material) -> Vec<(MapKind, &'a str)> {
    let mut images: Vec<_> = material.maps.iter().map(|map| (map.kind, &*scene[map.layers[0].image].name)).collect();
    images.sort();
    images
}

#[test]
fn classic_colours_are_the_base_colour_times_their_factors() {
    let scene = read(FEATURES);
    let (material, classic) = (&scene.materials[0], scene.materials[0].classic);
    assert_near(classic.base_color, [1.0, 0.5, 0.25]);
    assert_near(classic.diffuse, [0.8, 0.4, 0.2]);
    assert_near(classic.ambient, [0.6, 0.3, 0.15]);
    assert_near(classic.emissive, [0.2, 0.1, 0.05]);
    assert_near(classic.specular, [0.4, 0.2, 0.1]);
    assert_eq!((classic.power, classic.factors.specular, material.opacity), (30.0, 0.4, 0.75));
    assert_near(material.pbr.base_color, [1.0, 0.21404, 0.05088]);
    assert_eq!([material.double_sided, material.unlit, material.vertex_colors], [true, false, false]);

    let sign = &scene.materials[1];
    assert_near(sign.classic.ambient, [0.1, 0.2, 0.3]);
    assert_eq!([sign.double_sided, sign.unlit, sign.vertex_colors], [false, true, true]);
}

#[test]
fn a_glow_does_not_wash_out_the_colours() {
    let pbr = |line: &str| {
        let pbr = read(document(&format!("Material 1 {{\n\"it\" col(1 1 1 1) {line}\n}}\n"))).materials[0].pbr;
        [pbr.base_color.x, pbr.emissive.x]
    };
    assert_eq!(pbr("dif(0.2)"), [1.0, 0.0]);
    assert_eq!(pbr("dif(0.2) emi(1)"), [0.25, 1.0]);
    assert_eq!(pbr("dif(0.2) emi(1) vcol(1)"), [1.0, 0.0]);
}

#[test]
fn textures_share_their_images() {
    use MapKind::*;
    let scene = read(FEATURES);
    let expected = [(BaseColor, "ソ (1).png"), (Bump, "height.png"), (Emissive, "ソ (1).png"), (Opacity, "mask.png")];
    assert_eq!(images(&scene, &scene.materials[0]), expected);
    let [first, second] = [0, 1].map(|index| &scene.materials[index].map(BaseColor).unwrap().layers[0]);
    assert_eq!((first.wrap, first.filter), ([Wrap::Mirror, Wrap::Clamp], Filter::Nearest));
    assert_eq!((second.image, second.wrap, second.filter), (first.image, [Wrap::Repeat; 2], Filter::Linear));
    assert_eq!(scene[first.image].stored_paths, ["図\\ソ (1).png"]);
}

#[test]
fn the_gltf_shader_fills_the_metallic_roughness_view() {
    use MapKind::*;
    let scene = read(FEATURES);
    let gold = &scene.materials[2];
    assert_eq!((gold.pbr.metallic, gold.pbr.roughness, gold.alpha_mode), (0.9, 0.3, Some(AlphaMode::Mask(0.4))));
    let expected =
        [(Normal, "normal.png"), (Occlusion, "shade.png"), (Roughness, "metal.png"), (Metallic, "metal.png")];
    assert_eq!(images(&scene, gold), expected);
    let channels = [Occlusion, Roughness, Metallic].map(|kind| gold.map(kind).unwrap().channel);
    assert_eq!((channels, gold.map(Normal).unwrap().strength), ([Channel::Red, Channel::Green, Channel::Blue], 2.0));
}

#[test]
fn what_is_not_evaluated_is_named() {
    assert_eq!(read(FEATURES).warnings, []);
    assert_eq!(warnings(&read(FEATURES.replace("dbls(1)", "proj_type(2)"))), [(WarningKind::Approximated, "表紙")]);
    assert_eq!(warnings(&read(FEATURES.replace("glTF", "pmd"))), [(WarningKind::Unsupported, "pmd")]);
}

#[test]
fn a_light_shines_from_its_direction() {
    let scene = read(FEATURES);
    assert_near(scene.ambient, [0.25, 0.125, 0.5]);
    let lamp = node(&scene, "Light 1");
    assert_near(lamp.transform.rotation * Vec3::NEG_Z, [0.0, -0.6, -0.8]);
    assert_near(scene[lamp.light.unwrap()].color, [1.0, 0.21404, 0.0]);
}
