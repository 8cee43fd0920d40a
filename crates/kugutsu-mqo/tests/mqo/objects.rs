//! The hierarchy, faces and normals.

use crate::*;
use kugutsu_core::Model;
use kugutsu_core::animation::Pose;
use kugutsu_core::geometry::{DrawMesh, polygon_area_vector};
use kugutsu_core::scene::Id;

const TRIANGLE: &str = "10 0 0;10 1 0;11 0 0";

#[test]
fn clockwise_fronts_become_counter_clockwise() {
    let mesh = mesh("", "0 0 0;0 1 0;1 1 0;1 0 0;2 5e-1 0", "5 V(0 1 2 4 3) UV(0 1 0 0 1 0 2 0.5 1 1);2 V(0 4);1 V(2)");
    assert_eq!(faces(&mesh), [&[0, 3, 4, 2, 1][..], &[0, 4], &[2]]);
    assert_eq!(mesh.uv_sets[0].uvs.values[2].to_array(), [2.0, 0.5]);
    assert_near(normal(&mesh, 0, 4), Vec3::Z);
    let draw = DrawMesh::new(&mesh);
    assert_eq!((draw.triangles().len(), draw.line_segments().len()), (3, 1));
}

#[test]
fn a_quad_splits_on_its_shorter_diagonal() {
    let draw = DrawMesh::new(&mesh("", "-3 0 0;0 1 0;3 0 0;0 -1 0", "4 V(0 1 2 3)"));
    for triangle in draw.triangles() {
        let sources = triangle.map(|vertex| draw.source[vertex as usize]);
        assert!(sources.contains(&1) && sources.contains(&3));
    }
}

#[test]
fn the_parent_is_the_nearest_shallower_object() {
    let chunks = [0, 2, 2, 1, 2, 0].map(|depth| format!("Object \"a\" {{\ndepth {depth}\nvisible {depth}\n}}\n"));
    let scene = read(document(&chunks.concat()));
    let parents: Vec<_> = scene.nodes.iter().map(|node| node.parent.map(Id::index)).collect();
    assert_eq!(parents, [None, Some(0), Some(0), Some(0), Some(3), None]);
    assert!(!scene.nodes[0].visible && scene.nodes[1].visible && scene.meshes.is_empty());
}

#[test]
fn a_local_frame_is_a_pivot_that_moves_nothing() {
    let parent = object("parent", "translation 10 0 0;rotation 90 90 0;scale 2 2 2", TRIANGLE, "3 V(0 1 2)");
    let child = object("child", "depth 1;translation 0 1 0;rotation 10 20 30;scale -1 2 3", TRIANGLE, "3 V(0 1 2)");
    let flat = object("flat", "depth 2;scale 1 0 1", TRIANGLE, "3 V(0 1 2)");
    let model = Model::new(read(document(&[parent, child, flat].concat())));
    let pose = Pose::new(&model);
    // The pitch takes Y to Z, then the head takes Z to X.
    assert_near(pose.world(Id::new(1)).w_axis.truncate(), [12.0, 0.0, 0.0]);
    assert_near(model.meshes[0].positions[2], [0.0, 0.5, 0.0]);
    for (node, instance) in model.instances() {
        let (mesh, world) = (&model[instance.mesh], pose.world(node));
        let placed: Vec<_> = mesh.positions.iter().map(|&it| world.transform_point3(it)).collect();
        assert_near(placed[1], [10.0, 1.0, 0.0]);
        assert_near(world.inverse().transpose().transform_vector3(normal(mesh, 0, 0)).normalize(), Vec3::Z);
        let side = if model.is_mirrored(&pose, node) { -1.0 } else { 1.0 };
        assert_near(polygon_area_vector(&placed, &mesh.corners) * side, Vec3::Z);
    }
    assert_eq!(warnings(&model), [(WarningKind::Repaired, "flat")]);
}

#[test]
fn faces_find_their_materials() {
    let faces = "3 V(0 1 2) M(2);3 V(0 1 2);3 V(0 1 2) M(0);3 V(0 1 2) M(-1);3 V(0 1 2) M(3)";
    let scene =
        read(document(&("Material 3 {\n\"a\"\n\"b\"\n\"c\"\n}\n".to_owned() + &object("it", "", TRIANGLE, faces))));
    let material = |face| scene.nodes[0].mesh.as_ref().unwrap().material(scene.meshes[0].slot(face)).map(Id::index);
    assert_eq!([0, 1, 2, 3, 4].map(material), [Some(2), None, Some(0), None, None]);
    assert_eq!(warnings(&scene), [(WarningKind::Repaired, "it")]);
}

#[test]
fn colours_are_linear_and_a_faces_own_come_first() {
    // 0x80ff0080 is half-opaque, fully blue and half red.
    let mesh = mesh("vertexattr {;color {;1 4278255360;};}", TRIANGLE, "3 V(0 1 2) COL(2164195456 0 0);3 V(0 1 2)");
    let colors = &mesh.color_sets[0].colors.values;
    assert!(colors[0].abs_diff_eq([0.21586, 0.0, 1.0, 128.0 / 255.0].into(), 1e-5));
    assert_eq!((colors[3].to_array(), colors[5].to_array()), ([1.0; 4], [0.0, 1.0, 0.0, 1.0]));
}

/// Triangles on the edge from vertex 0 to vertex 1, whose normals lean from +Z towards +X by `degrees`.
fn pages(keys: &str, degrees: &[f32]) -> Mesh {
    let tip = |angle: &f32| format!("{} 0 {};", angle.to_radians().cos(), -angle.to_radians().sin());
    let faces: String = (2..degrees.len() + 2).map(|tip| format!("3 V(0 1 {tip});")).collect();
    mesh(keys, &format!("0 0 0;0 1 0;{}", degrees.iter().map(tip).collect::<String>()), &faces)
}

fn lean(mesh: &Mesh, face: usize) -> f32 {
    let normal = normal(mesh, face, 0);
    normal.x.atan2(normal.z).to_degrees().round()
}

#[test]
fn a_face_joins_the_first_group_whose_running_sum_is_near() {
    let leans = |keys, degrees: [f32; 3]| [0, 1, 2].map(|face| lean(&pages(keys, &degrees), face));
    // 0° and 50° make 25°, which is too far from 100°. In another order, 50° sides with 100°.
    assert_eq!(leans("", [0.0, 50.0, 100.0]), [25.0, 25.0, 100.0]);
    assert_eq!(leans("", [100.0, 0.0, 50.0]), [75.0, 0.0, 75.0]);
    // 80° is too far from 0°, but not from the sum of 0° and 40°.
    assert_eq!(leans("facet 61", [0.0, 40.0, 80.0]), [40.0; 3]);
    assert_eq!(leans("facet 30", [0.0, 40.0, 80.0]), [0.0, 40.0, 80.0]);
    assert_eq!(leans("shading 0", [0.0, 10.0, 20.0]), [0.0, 10.0, 20.0]);
}

#[test]
fn normals_can_be_weighted_by_angle() {
    // At vertex 0, the face towards +Z has 90° and the face towards +X has 45°.
    let with = |keys| normal(&mesh(keys, "0 0 0;0 1 0;1 0 0;0 1 1", "3 V(0 1 2);3 V(0 3 1)"), 0, 0);
    assert_near(with("facet 100"), Vec3::new(1.0, 0.0, 1.0).normalize());
    assert_near(with("facet 100;normal_weight 1"), Vec3::new(1.0, 0.0, 2.0).normalize());
}

#[test]
fn a_bent_quad_takes_the_normal_of_its_flatter_split() {
    // The halves on the diagonal 0-2 are 60° apart, and those on 1-3 are 54.7° apart: (0 0 1) and (-1 -1 1).
    let mesh = mesh("shading 0", "0 0 0;0 1 0;1 1 1;1 0 0", "4 V(0 1 2 3)");
    assert_near(normal(&mesh, 0, 0), (Vec3::Z + Vec3::new(-1.0, -1.0, 1.0).normalize()).normalize());
}

#[test]
fn fixed_and_hard_normals_override_smoothing() {
    let mesh = mesh("facet 100", "0 0 0;0 1 0;1 0 0;0 0 1", "3 V(0 1 2) N(1 2 2 0 3 4 0 0 0);3 V(0 3 1)");
    assert_near(normal(&mesh, 0, 0), Vec3::Z);
    assert_near(normal(&mesh, 0, 1), [0.0, 0.6, 0.8]);
    assert_near(normal(&mesh, 0, 2), Vec3::Z);
}

#[test]
fn a_vertex_can_have_any_number_of_groups() {
    let degrees: Vec<f32> = (0..340).map(|page| (page / 2) as f32).collect();
    let mesh = pages("facet 0.3", &degrees);
    assert!(degrees.iter().enumerate().all(|(face, &angle)| lean(&mesh, face) == angle));
}
