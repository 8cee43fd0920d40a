use crate::*;
use kugutsu_core::animation::Pose;
use kugutsu_core::{Limits, Model};
use kugutsu_export::{Companion, obj};
use kugutsu_texture::Surfaces;

fn write(scene: &Scene, pose: &Pose, include_hidden: bool) -> (String, Vec<Companion>) {
    scene.check().unwrap();
    let (model, surfaces, mut text) = (Model::new(scene.clone()), Surfaces::new(scene, &Limits::default()), Vec::new());
    let exported = obj::write(&model, &surfaces, pose, &obj::Options { include_hidden }, "out", &mut text).unwrap();
    (String::from_utf8(text).unwrap(), exported.companions)
}

fn at_rest(scene: &Scene) -> String {
    write(scene, &Pose::new(scene), false).0
}

fn statements<'a>(text: &'a str, keyword: &str) -> Vec<&'a str> {
    text.lines().filter_map(|line| line.strip_prefix(keyword)?.strip_prefix(' ')).collect()
}

#[test]
fn polygons_stay_whole_and_indices_run_on_between_objects() {
    let mut scene = tile();
    scene.nodes.push(showing("Tile", None));
    let text = at_rest(&scene);
    assert_eq!(statements(&text, "o"), ["Tile", "Tile_2"]);
    assert_eq!(statements(&text, "v")[..4], ["0 0 0", "1 0 0", "1 1 0", "0 1 0"]);
    assert_eq!(statements(&text, "vt")[..4], ["0 0", "1 0", "1 1", "0 1"]);
    assert_eq!(statements(&text, "f"), ["1/1/1 2/2/2 3/3/3 4/4/4", "5/5/5 6/6/6 7/7/7 8/8/8"]);
}

#[test]
fn a_hard_edge_shares_positions_and_lines_are_kept() {
    let mut scene = tile();
    let mesh = &mut scene.meshes[0];
    (mesh.corners, mesh.face_ends, mesh.uv_sets) = (vec![0, 1, 2, 0, 2, 3, 1, 3], vec![3, 6, 8], Vec::new());
    mesh.normals =
        Attribute { values: vec![Vec3::Z, Vec3::Y], mapping: Mapping::Indexed(vec![0, 0, 0, 1, 1, 1, 0, 1]) };
    let text = at_rest(&scene);
    assert_eq!((statements(&text, "v").len(), statements(&text, "l")), (4, vec!["2 4"]));
    let normal =
        |corner: &str| statements(&text, "vn")[corner.split_once("//").unwrap().1.parse::<usize>().unwrap() - 1];
    let normals: Vec<Vec<&str>> =
        statements(&text, "f").iter().map(|face| face.split(' ').map(normal).collect()).collect();
    assert_eq!(normals, [["0 0 1"; 3], ["0 1 0"; 3]]);
}

#[test]
fn a_mirrored_object_is_rewound() {
    let mut scene = tile();
    scene.nodes[0].transform.scale.x = -2.0;
    let text = at_rest(&scene);
    assert_eq!((statements(&text, "v")[1], statements(&text, "vn")[0]), ("-2 0 0", "0 0 1"));
    assert_eq!(statements(&text, "f"), ["1/1/1 4/4/4 3/3/3 2/2/2"]);
}

#[test]
fn the_pose_moves_skins_and_hides_objects() {
    let mut scene = tile();
    scene.nodes.extend([joint("Still", None, Vec3::ZERO), joint("Rising", None, Vec3::ZERO)]);
    add_skin(&mut scene, &[(1, 0.75), (2, 0.25)]);
    add_clip(&mut scene, "Rise", 2, |it| {
        it.translation = [(0.0, Vec3::ZERO), (2.0, Vec3::Z * 8.0)].into_iter().collect()
    });
    let mut pose = Pose::at(&scene, &scene.clips[0], 1.0);
    assert_eq!(statements(&write(&scene, &pose, false).0, "v")[2], "1 1 1");
    pose.set_visible(Id::new(0), false);
    assert_eq!([false, true].map(|hidden| statements(&write(&scene, &pose, hidden).0, "f").len()), [0, 1]);
}

#[test]
fn the_library_names_its_images() {
    let mut scene = tile();
    let file = add_map(&mut scene, MapKind::BaseColor, "wood.png", [9, 8, 7, 255]);
    scene.materials[0].maps[0].layers[0].transform.scale.y = 0.25;
    scene.materials[0].opacity = 0.5;
    let (text, files) = write(&scene, &Pose::new(&scene), false);
    assert_eq!((statements(&text, "mtllib"), statements(&text, "usemtl")), (vec![&*files[0].name], vec!["Paint"]));
    let library = str::from_utf8(&files[0].bytes).unwrap();
    assert_eq!((statements(library, "Kd"), statements(library, "d")), (vec!["0.8 0.8 0.8"], vec!["0.5"]));
    assert_eq!(statements(library, "map_Kd"), ["-s 1 0.25 1 -o 0 0.75 0 out.wood.png"]);
    assert!(statements(library, "map_d").is_empty());
    assert_eq!(files[1], Companion { name: "out.wood.png".into(), bytes: file });
}

#[test]
fn a_name_cannot_add_a_statement() {
    let mut scene = tile();
    scene.nodes[0].name = "a\nv 9 9 9\\".into();
    scene.materials[0].name = "b\r\nmap_Kd /x #".into();
    let (text, files) = write(&scene, &Pose::new(&scene), false);
    assert_eq!((statements(&text, "o"), statements(&text, "v").len()), (vec!["a_v_9_9_9_"], 4));
    assert_eq!(statements(str::from_utf8(&files[0].bytes).unwrap(), "newmtl"), ["b__map_Kd_/x__"]);
}
