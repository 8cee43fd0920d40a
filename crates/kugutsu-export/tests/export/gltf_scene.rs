use crate::glb::{self, Glb, index, items};
use crate::*;
use glam::Vec4;
use kugutsu_core::{Limits, Model};
use kugutsu_export::gltf::{self, Options};
use kugutsu_texture::Surfaces;
use serde_json::json;

#[test]
fn an_empty_scene_has_no_empty_lists() {
    let json = Glb::of(&Scene::default()).json;
    assert_eq!(json.as_object().unwrap().keys().collect::<Vec<_>>(), ["asset", "scene", "scenes"]);
}

#[test]
fn a_square_keeps_its_corners_and_its_front() {
    let glb = Glb::of(&tile());
    let (positions, uvs) = (glb.attribute("POSITION"), glb.attribute("TEXCOORD_0"));
    let corners: Vec<Vec3> = positions.chunks(3).map(Vec3::from_slice).collect();
    assert!(corners.iter().zip(uvs.chunks(2)).all(|(corner, uv)| uv == [corner.x, 1.0 - corner.y]));
    let indices = &glb.primitive()["indices"];
    assert_eq!(glb.get("accessors", indices)["componentType"], 5123);
    let area = |triangle: &[f32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[triangle[corner] as usize]);
        (b - a).cross(c - a) / 2.0
    };
    assert_eq!(glb.numbers(indices).chunks(3).map(area).sum::<Vec3>(), Vec3::Z);
    let accessor = glb.get("accessors", &glb.primitive()["attributes"]["POSITION"]);
    assert_eq!((&accessor["min"], &accessor["max"]), (&json!([0.0, 0.0, 0.0]), &json!([1.0, 1.0, 0.0])));
}

#[test]
fn indices_widen_before_they_reach_the_restart_value() {
    for (vertices, component) in [(65_535, 5123), (65_536, 5125)] {
        let mut scene = tile();
        let faces = (0..vertices - 2).map(|first| [first, first + 1, first + 2]);
        scene.meshes[0] = Mesh {
            positions: (0..vertices).map(|it| Vec3::new(it as f32, (it % 2) as f32, 0.0)).collect(),
            corners: faces.flatten().collect(),
            face_ends: (1..vertices - 1).map(|face| face * 3).collect(),
            normals: Attribute { values: vec![Vec3::Z; vertices as usize], mapping: Mapping::PerVertex },
            ..Mesh::default()
        };
        let glb = Glb::of(&scene);
        assert_eq!(glb.get("accessors", &glb.primitive()["indices"])["componentType"], component);
    }
}

#[test]
fn instances_share_a_mesh_or_at_least_its_data() {
    let mut scene = tile();
    scene.nodes.extend([showing("Twin", Some(0)), showing("Bare", None)]);
    scene.nodes[2].mesh.as_mut().unwrap().materials.clear();
    let glb = Glb::of(&scene);
    let [tile, twin, bare] = [0, 1, 2].map(|node| glb.get("meshes", &glb.json["nodes"][node]["mesh"]));
    assert!(std::ptr::eq(tile, twin));
    assert_eq!(tile["primitives"][0]["attributes"], bare["primitives"][0]["attributes"]);
    let material = |mesh: &serde_json::Value| glb.get("materials", &mesh["primitives"][0]["material"]).clone();
    assert_eq!(material(tile)["name"], "Paint");
    assert_eq!(material(bare)["pbrMetallicRoughness"]["metallicFactor"], 0.0, "glTF's own default is metal");
    assert_eq!((&glb.json["scenes"][0]["nodes"], &glb.json["nodes"][0]["children"]), (&json!([0, 2]), &json!([1])));
}

#[test]
fn lines_and_colours_are_written() {
    let mut scene = tile();
    let mesh = &mut scene.meshes[0];
    (mesh.face_ends, mesh.uv_sets) = (vec![2, 4], Vec::new());
    mesh.color_sets
        .push(ColorSet { name: "Tint".into(), colors: Attribute::per_corner(vec![Vec4::new(2.0, 0.0, 0.2, 1.0); 4]) });
    let glb = Glb::of(&scene);
    assert_eq!((&glb.primitive()["mode"], glb.numbers(&glb.primitive()["indices"]).len()), (&json!(1), 4));
    assert_eq!(glb.attribute("COLOR_0")[..4], [65535.0, 0.0, 13107.0, 65535.0]);

    scene.meshes[0].face_ends = vec![4];
    scene.materials[0].vertex_colors = false;
    let glb = Glb::of(&scene);
    assert!(glb.primitive()["attributes"]["COLOR_0"].is_null() && !glb.attribute("_COLOR_0").is_empty());
}

#[test]
fn every_weight_is_kept_strongest_first_unless_limited() {
    let mut scene = tile();
    scene.nodes.extend((1..=6).map(|it| joint(&format!("J{it}"), Some(it - 1), Vec3::ZERO)));
    add_skin(&mut scene, &[(1, 0.05), (2, 0.3), (3, 0.1), (4, 0.25), (5, 0.14), (6, 0.16)]);
    let glb = Glb::of(&scene);
    assert_near(&glb.attribute("WEIGHTS_0")[..4], &[0.3, 0.25, 0.16, 0.14]);
    assert_near(&glb.attribute("JOINTS_0")[..4], &[1.0, 3.0, 5.0, 4.0]);
    assert_near(&glb.attribute("WEIGHTS_1")[..4], &[0.1, 0.05, 0.0, 0.0]);

    let glb = Glb::with(&scene, Options { max_influences: Some(2), ..Options::default() });
    assert_near(&glb.attribute("WEIGHTS_0")[..4], &[0.3 / 0.55, 0.25 / 0.55, 0.0, 0.0]);
    assert!(glb.primitive()["attributes"]["WEIGHTS_1"].is_null());
}

#[test]
fn joints_are_made_unique_and_given_one_root() {
    let mut scene = tile();
    scene.nodes.extend([joint("Left", None, Vec3::X), joint("Right", None, Vec3::Y)]);
    add_skin(&mut scene, &[(1, 0.5), (2, 0.3), (1, 0.2)]);
    let glb = Glb::of(&scene);
    let joints = &glb.json["skins"][0]["joints"];
    assert_eq!((&joints[0], &joints[1]), (&json!(1), &json!(2)));
    assert_eq!(glb.json["nodes"][1]["children"], json!([joints[2]]));
    assert!(glb.get("nodes", &joints[2])["translation"].is_null());
    assert_eq!(glb.get("nodes", &glb.json["scenes"][0]["nodes"][1])["children"], json!([1, 2]));
}

#[test]
fn a_skinned_mesh_leaves_a_node_that_would_turn_it_inside_out() {
    let mut scene = tile();
    scene.nodes[0].transform.scale.x = -1.0;
    scene.nodes.push(joint("Hip", None, Vec3::ZERO));
    add_skin(&mut scene, &[(1, 1.0)]);
    assert_eq!(Glb::of(&scene).json["nodes"][2], json!({"name": "Tile_shape", "mesh": 0, "skin": 0}));
}

#[test]
fn a_skeleton_with_no_mesh_is_still_a_skeleton() {
    let nodes = vec![node("Rig", None), joint("Hip", Some(0), Vec3::Y), joint("Knee", Some(1), Vec3::Y)];
    assert_eq!(Glb::of(&Scene { nodes, ..Scene::default() }).json["skins"], json!([{"joints": [1, 2]}]));
}

#[test]
fn hidden_objects_stay_out_and_rig_controls_always_do() {
    let mut scene = tile();
    scene.nodes[0].visible = false;
    let control = Node { role: Role::RigControl, ..showing("Anchor", None) };
    scene.nodes.extend([showing("Child", Some(0)), Node { visible: false, ..showing("Lod1", None) }, control]);
    let glb = Glb::of(&scene);
    assert_eq!(glb.node_names(), ["Tile", "Child"]);
    assert!(glb.json["nodes"][0]["mesh"].is_null());
    let glb = Glb::with(&scene, Options { include_hidden: true, ..Options::default() });
    assert_eq!(glb.node_names(), ["Tile", "Child", "Lod1"]);
    assert!(items(&glb.json["nodes"]).iter().all(|node| node["mesh"] == 0));
}

#[test]
fn cameras_lights_and_properties_are_written() {
    let mut scene = tile();
    let projection = Projection::Orthographic { height: 4.0 };
    scene.cameras.push(Camera { name: "Top".into(), projection, aspect: 1.5, near: 0.5, far: 9.0 });
    let kind = LightKind::Spot { inner: 0.25, outer: 0.5 };
    scene.lights.push(Light { name: "Key".into(), kind, color: Vec3::new(2.0, 1.0, 0.0), intensity: 3.0 });
    let text = "a \"quote\"\n\\ 傀儡";
    let properties = vec![(text.into(), Value::Text(text.into())), ("hp".into(), Value::Integer(7))];
    scene.nodes.push(Node { camera: Some(Id::new(0)), light: Some(Id::new(0)), properties, ..node(text, None) });
    let json = Glb::of(&scene).json;
    assert_eq!(json["cameras"][0]["orthographic"], json!({"xmag": 3.0, "ymag": 2.0, "znear": 0.5, "zfar": 9.0}));
    let cone = json!({"innerConeAngle": 0.25, "outerConeAngle": 0.5});
    let light = json!({"name": "Key", "type": "spot", "color": [1.0, 0.5, 0.0], "intensity": 6.0, "spot": cone});
    assert_eq!(json["extensions"]["KHR_lights_punctual"]["lights"], json!([light]));
    assert_eq!(json["extensionsUsed"], json!(["KHR_lights_punctual"]));
    assert_eq!((&json["nodes"][1]["name"], &json["nodes"][1]["extras"]), (&json!(text), &json!({text: text, "hp": 7})));
}

#[test]
fn a_png_is_embedded_once_and_untouched() {
    let mut scene = tile();
    let file = add_map(&mut scene, MapKind::BaseColor, "paint.png", [9, 8, 7, 255]);
    let mut glow = Map { kind: MapKind::Emissive, ..scene.materials[0].maps[0].clone() };
    (glow.layers[0].transform.scale.x, glow.layers[0].wrap[1]) = (2.0, Wrap::Clamp);
    scene.materials[0].maps.push(glow);
    scene.materials[0].pbr.emissive = Vec3::new(4.0, 2.0, 0.0);
    let glb = Glb::of(&scene);
    assert_eq!((items(&glb.json["images"]).len(), glb.view(&glb.json["images"][0])), (1, &*file));
    let material = &glb.json["materials"][0];
    assert_eq!(material["emissiveFactor"], json!([1.0, 0.5, 0.0]));
    assert_eq!(material["extensions"]["KHR_materials_emissive_strength"]["emissiveStrength"], 4.0);
    assert_eq!(material["emissiveTexture"]["extensions"]["KHR_texture_transform"], json!({"scale": [2.0, 1.0]}));
    let texture = glb.get("textures", &material["emissiveTexture"]["index"]);
    assert_eq!(glb.get("samplers", &texture["sampler"])["wrapT"], 33071);
    assert!(material["alphaMode"].is_null() && glb.primitive()["attributes"]["TANGENT"].is_null());
}

#[test]
fn a_normal_map_brings_tangents_and_a_texture_finds_its_uv_set() {
    let mut scene = tile();
    let second = UvSet { name: "Detail".into(), ..scene.meshes[0].uv_sets[0].clone() };
    scene.meshes[0].uv_sets.push(second);
    add_map(&mut scene, MapKind::Normal, "normal.png", [128, 128, 255, 255]);
    scene.materials[0].maps[0].layers[0].uv_set = "Detail".into();
    let glb = Glb::of(&scene);
    assert_near(&glb.attribute("TANGENT")[..4], &[1.0, 0.0, 0.0, 1.0]);
    assert_eq!(index(&glb.json["materials"][0]["normalTexture"]["texCoord"]), 1);

    scene.meshes[0].uv_sets.clear();
    let json = Glb::of(&scene).json;
    assert!(json["materials"][0]["normalTexture"].is_null() && json["images"].is_null());
}

#[test]
fn gltf_names_its_companions_safely() {
    let mut scene = tile();
    let file = add_map(&mut scene, MapKind::BaseColor, "../木 1.png", [9, 8, 7, 255]);
    add_map(&mut scene, MapKind::Normal, "../木 1.tga", [128, 128, 255, 255]);
    let (mut text, surfaces) = (Vec::new(), Surfaces::new(&scene, &Limits::default()));
    let model = Model::with_tangents(scene.clone());
    let files = gltf::write_gltf(&model, &surfaces, &Options::default(), "my hero", &mut text).unwrap().companions;
    let names: Vec<&str> = files.iter().map(|file| &*file.name).collect();
    assert_eq!(names, ["my hero.___木_1.png", "my hero.___木_1_2.png", "my hero.bin"]);
    assert_eq!(files[0].bytes, file);
    let parts = Glb { json: serde_json::from_slice(&text).unwrap(), binary: files[2].bytes.clone() };
    assert_eq!(parts.json["images"][0]["uri"], "my%20hero.___%E6%9C%A8_1.png");
    assert_eq!(parts.json["buffers"], json!([{"uri": "my%20hero.bin", "byteLength": parts.binary.len()}]));
    assert_eq!(parts.attribute("POSITION"), Glb::of(&scene).attribute("POSITION"));
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let mut scene = tile();
    add_map(&mut scene, MapKind::Opacity, "mask.png", [90, 90, 90, 255]);
    for copy in 1..40 {
        scene.materials.push(scene.materials[0].clone());
        add_map(&mut scene, MapKind::Bump, "bump.png", [copy as u8; 4]);
        let bump = scene.materials[0].maps.pop();
        scene.materials[copy].maps.extend(bump);
        scene.nodes.push(showing("Copy", None));
        scene.nodes[copy].mesh.as_mut().unwrap().materials = vec![Some(Id::new(copy))];
        add_clip(&mut scene, "Move", copy, |it| it.scale = [(0.0, Vec3::ONE), (1.0, Vec3::ZERO)].into_iter().collect());
    }
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| glb::bytes(&scene, Options::default()))
    };
    assert!(on(1) == on(4));
}
