use crate::file::*;
use kugutsu_core::Model;
use kugutsu_core::glam::{Vec2, Vec3};
use kugutsu_core::scene::{BlendMode, MapKind, Wrap};

fn material(creator: &'static str, list: &str, add: impl FnOnce(&mut File, u32)) -> Model {
    let mut file = File::new();
    file.creator = creator;
    let (model, _) = file.mesh(0, "m", "", TRIANGLE);
    let material = file.member(model, "Material", "paint", "", &properties(list));
    add(&mut file, material);
    file.load()
}

fn texture(file: &mut File, path: &str, list: &str) -> u32 {
    file.object(
        "Texture",
        "file1",
        "",
        &format!("FileName: \"C:\\art\\{path}\"\nRelativeFilename: \"maps\\{path}\"\n{}", properties(list)),
    )
}

#[test]
fn opacity_is_read_as_each_exporter_means_it() {
    let cases = [
        ("Maya", "TransparencyFactor=1; TransparentColor=0,0,0", 1.0),
        ("Maya", "TransparencyFactor=1; TransparentColor=0.75,0.75,0.75", 0.25),
        ("3ds Max", "TransparencyFactor=0.25; TransparentColor=1,1,1", 0.75),
        ("3ds Max", "TransparencyFactor=0.25", 0.75),
        ("Blender - 4.0", "TransparencyFactor=0.5; TransparentColor=0.1,0,0", 0.5),
        ("other", "TransparencyFactor=1; TransparentColor=1,1,1; Opacity=0.5", 0.5),
        ("other", "TransparencyFactor=1; TransparentColor=1,1,1", 1.0),
    ];
    for (creator, list, opacity) in cases {
        assert_eq!(material(creator, list, |_, _| {}).materials[0].opacity, opacity, "{creator}: {list}");
    }
}

#[test]
fn a_texture_replaces_the_colour_except_from_unity() {
    for (creator, diffuse) in [("Maya", [0.5; 3]), ("Unity", [0.5, 0.0, 0.0])] {
        let model = material(creator, "DiffuseColor=1,0,0; DiffuseFactor=0.5", |file, material| {
            let texture = texture(file, "wood.png", "");
            file.link_to(texture, material, "DiffuseColor");
        });
        assert_near(model.materials[0].classic.diffuse, diffuse);
        assert_eq!(model.materials[0].classic.base_color, Vec3::X);
        assert_eq!(
            (model.images[0].name.as_str(), &model.images[0].stored_paths[0][..]),
            ("wood.png", "maps\\wood.png")
        );
    }
}

#[test]
fn layers_with_one_name_stay_apart_and_keep_their_modes() {
    let model = material("Maya", "", |file, material| {
        let layered = file.object("LayeredTexture", "", "", "BlendModes: 5,2\nAlphas: 1,0.5");
        for path in ["wall.png", "dirt.png"] {
            let texture = texture(file, path, "UVSet=\"second\"");
            file.link(texture, layered);
        }
        file.link_to(layered, material, "DiffuseColor");
    });
    let layers = &model.materials[0].map(MapKind::BaseColor).unwrap().layers;
    let seen: Vec<_> =
        layers.iter().map(|it| (model[it.image].name.as_str(), it.blend, it.alpha, it.uv_set.as_str())).collect();
    assert_eq!(seen, [("wall.png", BlendMode::Over, 1.0, "second"), ("dirt.png", BlendMode::Multiply, 0.5, "second")]);
}

#[test]
fn an_embedded_image_is_taken_once() {
    let model = material("Maya", "", |file, material| {
        for (property, content) in [("DiffuseColor", ""), ("NormalMap", "Content: , \"AQID\", \"BAU=\"")] {
            let texture = texture(file, "skin.tga", "");
            file.member(
                texture,
                "Video",
                "",
                "Clip",
                &format!("Filename: \"C:\\art\\skin.tga\"\nRelativeFilename: \"maps\\skin.tga\"\n{content}"),
            );
            file.link_to(texture, material, property);
        }
    });
    assert_eq!(model.images.len(), 1);
    assert_eq!(*model.images[0].data.as_ref().unwrap().bytes, [1, 2, 3, 4, 5]);
}

#[test]
fn a_uv_transform_is_carried_over_to_a_downward_v() {
    // The file takes (1, 0.5) to (2, 1.5), then a quarter turn on to (-1.5, 2), and then to (-1.25, 2).
    for (swap, expected) in [(0, Vec2::new(-1.25, 1.0 - 2.0)), (1, Vec2::new(2.0, 1.0 + 1.25))] {
        let model = material("Maya", "", |file, material| {
            let texture = texture(
                file,
                "a.png",
                &format!("Scaling=2,3,1; Rotation=0,0,90; Translation=0.25,0,0; WrapModeV=1; UVSwap={swap}"),
            );
            file.link_to(texture, material, "DiffuseColor");
        });
        let texture = &model.materials[0].maps[0].layers[0];
        assert!(texture.transform.matrix().transform_point2(Vec2::new(1.0, 0.5)).abs_diff_eq(expected, 1e-5));
        assert_eq!(texture.wrap, [Wrap::Repeat, Wrap::Clamp]);
    }
}

#[test]
fn each_vendor_gives_the_same_metal() {
    let cases = [
        ("Maya", "Maya|base_color=0.5,0.25,0; Maya|metallic=0.75; Maya|roughness=0.25"),
        ("Maya", "Maya|base=0.5; Maya|baseColor=1,0.5,0; Maya|metalness=0.75; Maya|specularRoughness=0.25"),
        (
            "3ds Max",
            "3dsMax|P|base_color=0.5,0.25,0,1; 3dsMax|P|metalness=0.75; 3dsMax|P|roughness=0.75; 3dsMax|P|roughness_inv=1",
        ),
        ("3ds Max", "3dsMax|P|base_color=0.5,0.25,0,1; 3dsMax|P|base_metalness=0.75; 3dsMax|P|specular_roughness=0.25"),
        (
            "3ds Max",
            "3dsMax|main|basecolor=0.5,0.25,0,1; 3dsMax|main|metalness=0.75; 3dsMax|main|roughness=0.75; 3dsMax|main|useGlossiness=1",
        ),
        ("Blender - 3.6", "DiffuseColor=0.5,0.25,0; ReflectionFactor=0.75; Shininess=56.25"),
    ];
    for (creator, list) in cases {
        let pbr = material(creator, list, |_, _| {}).materials[0].pbr;
        assert_eq!((pbr.base_color, pbr.metallic, pbr.roughness), (Vec3::new(0.5, 0.25, 0.0), 0.75, 0.25), "{list}");
    }
}

#[test]
fn a_vendors_map_obeys_its_switch() {
    let model =
        material("Maya", "Maya|base_color=1,1,1; Maya|use_ao_map=1; Maya|use_normal_map=0", |file, material| {
            for property in ["Maya|TEX_ao_map", "Maya|TEX_normal_map"] {
                let texture = texture(file, "a.png", "");
                file.link_to(texture, material, property);
            }
        });
    assert_eq!(model.materials[0].maps.iter().map(|map| map.kind).collect::<Vec<_>>(), [MapKind::Occlusion]);
}

#[test]
fn different_files_embedded_under_one_path_stay_apart() {
    let model = material("Foo Community Edition", "", |file, material| {
        for (property, content) in [("DiffuseColor", "AQ=="), ("NormalMap", "Ag==")] {
            let texture = texture(file, "a.png", "");
            file.member(texture, "Video", "", "Clip", &format!("Filename: \"a.png\"\nContent: \"{content}\""));
            file.link_to(texture, material, property);
        }
    });
    assert_eq!(model.images.iter().map(|it| it.data.as_ref().unwrap().bytes[0]).collect::<Vec<_>>(), [1, 2]);
    assert_eq!(model.materials[0].classic.diffuse, Vec3::ONE, "this exporter is not Unity");
}

#[test]
fn an_unpainted_mesh_does_not_hide_the_paint_of_another() {
    let mut file = File::new();
    let material = file.object("Material", "shared", "", "");
    for color in ["0,0,0,1", "1,0,0,1"] {
        let (model, _) = file.mesh(
            0,
            "m",
            "",
            &(TRIANGLE.to_owned() + &layer("Color", "", "AllSame", &array("Colors", color.split(',')))),
        );
        file.link(material, model);
    }
    let model = file.load();
    assert_eq!(
        model.instances().map(|(_, it)| model[it.material(0).unwrap()].vertex_colors).collect::<Vec<_>>(),
        [false, true]
    );
}
