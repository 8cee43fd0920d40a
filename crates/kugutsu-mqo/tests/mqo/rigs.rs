//! Bones, weights and morphs.

use crate::*;
use kugutsu_core::Model;
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::glam::Quat;
use kugutsu_core::scene::{Role, Transform};

fn rigged(document: &str, rig: &str) -> Scene {
    try_read(document, &unscaled(), Some(rig.as_bytes())).unwrap()
}

/// Reads like `肩 0.75, 肘 0.25`.
fn pulls(scene: &Scene, object: &str, vertex: usize) -> String {
    let own = mesh_of(scene, object).weights.as_ref().unwrap().of(vertex).iter();
    let own = own.map(|it| format!("{} {:.2}", scene[scene.skins[0].joints[it.joint as usize]].name, it.weight));
    own.collect::<Vec<_>>().join(", ")
}

fn parent<'a>(scene: &'a Scene, name: &str) -> Option<&'a str> {
    node(scene, name).parent.map(|parent| scene[parent].name.as_str())
}

/// Where `vertex` of `object` goes when `joint` turns a quarter about Z.
fn bent(scene: Scene, joint: &str, object: &str, vertex: u32) -> Vec3 {
    let (model, mut vertices) = (Model::new(scene), Vec::new());
    let (mut pose, [joint, object]) = (Pose::new(&model), [joint, object].map(|name| model.find_node(name).unwrap()));
    pose.set_local(joint, Transform { rotation: Quat::from_rotation_z(90_f32.to_radians()), ..pose.local(joint) });
    pose.update();
    Deformer::default().deform(&model, &pose, object, &mut vertices);
    let sources = &model.draw_mesh(model[object].mesh.as_ref().unwrap().mesh).source;
    vertices[sources.iter().position(|&source| source == vertex).unwrap()].position
}

#[test]
fn both_kinds_of_bone_set_give_a_skin() {
    for rig in [ARM_RIG, include_str!("../fixtures/arm-old.mqx")] {
        let scene = rigged(ARM, rig);
        assert_eq!(
            (scene.skins[0].joints.len(), parent(&scene, "肘 & 手"), parent(&scene, "肩")),
            (2, Some("肩"), None)
        );
        assert_eq!(pulls(&scene, "腕", 0), "肩 1.00");
        assert_eq!(pulls(&scene, "腕", 2), "肘 & 手 0.75, 肩 0.25");
        assert_eq!(scene.warnings, []);
        // From the elbow at (100 100), the vertex is 80 to the right and 5 up.
        assert_near(bent(scene, "肘 & 手", "腕", 5), [95.0, 180.0, 0.0]);
    }
}

#[test]
fn without_a_list_of_uids_their_order_counts() {
    let unlisted = ARM.replace("uid {", "other {");
    // The uids in use are 3, 7, 9, 40, 41 and 100: one for each vertex.
    assert_eq!(pulls(&rigged(&unlisted, ARM_RIG), "腕", 3), "肘 & 手 0.75, 肩 0.25");
    let scene = rigged(&unlisted, &ARM_RIG.replace("<V v=\"100\" w=\"100\"/>", ""));
    assert_eq!([2, 3].map(|vertex| pulls(&scene, "腕", vertex)), ["肩 1.00", "unweighted 1.00"]);
    assert_eq!(warnings(&scene), [(WarningKind::Repaired, "腕")]);
    assert_near(bent(scene, "肩", "腕", 3), [95.0, 105.0, 0.0]);
}

#[test]
fn a_morph_target_becomes_a_shape_and_is_hidden() {
    let (arm, keynote) = (rigged(ARM, ARM_RIG), read(KEYNOTE));
    let shape = &mesh_of(&arm, "腕").shapes[0];
    assert_eq!((&*arm[shape.morph].name, &*shape.vertices, shape.offsets[0]), ("力こぶ", &[5][..], Vec3::Y * 20.0));
    assert_eq!((node(&arm, "力こぶ").role, node(&arm, "力こぶ").visible), (Role::RigControl, false));
    let shape = &mesh_of(&keynote, "sdef:袖").shapes[0];
    assert_eq!((&*keynote[shape.morph].name, &*shape.vertices), ("膨らみ", &[5, 11][..]));
}

#[test]
fn a_mirrored_half_follows_the_mirrored_bones() {
    let other_side = r#"<Bone id="20" name="右肩" pos="-10,100,0.01"/></BoneSet2>
        <Obj"#;
    let rig = ARM_RIG.replace("</BoneSet2>\n        <Obj", other_side);
    let scene = rigged(&ARM.replace("uid 5", "uid 5\nmirror 1").replace("180 125", "190 125"), &rig);
    assert_eq!(pulls(&scene, "腕", 8), "肘 & 手 0.75, 右肩 0.25");
    assert_eq!(mesh_of(&scene, "腕").shapes[0].offsets, [Vec3::new(10.0, 20.0, 0.0), Vec3::new(-10.0, 20.0, 0.0)]);
}

#[test]
fn weights_and_morphs_follow_a_patch() {
    let scene = rigged(&ARM.replace("uid 5", "uid 5\npatch 3\nsegment 1"), ARM_RIG);
    // Vertex 7 is the centre of the second quad, whose corners follow the elbow by 0.75, 0.25, 1 and 1.
    assert_eq!(pulls(&scene, "腕", 7), "肘 & 手 0.75, 肩 0.25");
    let shape = &mesh_of(&scene, "腕").shapes[0];
    assert_near(shape.offsets[shape.vertices.binary_search(&7).unwrap()], [0.0, 5.0, 0.0]);
}

#[test]
fn a_damaged_rig_is_repaired_or_left_out() {
    let looped = rigged(ARM, &ARM_RIG.replace("name=\"肩\"", "name=\"肩\" parent=\"2\""));
    assert_eq!((warnings(&looped), parent(&looped, "肩")), (vec![(WarningKind::Repaired, "肘 & 手")], Some("肘 & 手")));
    let cut = rigged(ARM, &ARM_RIG[..ARM_RIG.find("<Obj").unwrap()]);
    assert_eq!((warnings(&cut), cut.skins.len()), (vec![(WarningKind::Repaired, "arm.mqx")], 0));
    let posed = rigged(ARM, &ARM_RIG.replace("name=\"肩\"", "name=\"肩\" rotate=\"0,0,45\""));
    assert_eq!(warnings(&posed), [(WarningKind::Unsupported, "arm.mqx")]);
}

#[test]
fn keynote_triangles_and_lines_make_a_skeleton() {
    let scene = read(KEYNOTE);
    assert_eq!(scene.nodes.iter().filter(|node| node.role == Role::Joint).count(), 5);
    let parents = ["胴", "腕[L]", "手[L]", "腕[R]", "手[R]"].map(|name| parent(&scene, name));
    assert_eq!(parents, [None, Some("胴"), Some("腕[L]"), Some("胴"), Some("腕[R]")]);
    assert_near(node(&scene, "腕[R]").transform.translation, [-10.0, 100.0, 0.0]);
    let shown: Vec<_> = scene.instances().filter(|it| scene[it.0].visible).map(|it| &scene[it.0].name).collect();
    assert_eq!(shown, ["sdef:袖", "帽子-胴", "羽根-帽子", "床"]);
    assert_eq!(scene.warnings, []);
}

#[test]
fn anchors_pull_by_depth() {
    let scene = read(KEYNOTE);
    assert_eq!(pulls(&scene, "sdef:袖", 0), "腕[L] 1.00");
    // At X = 95, the arm's box ends 15 further on, and the hand's began 5 earlier.
    assert_eq!(pulls(&scene, "sdef:袖", 2), "腕[L] 0.75, 手[L] 0.25");
    assert_eq!(pulls(&scene, "sdef:袖", 8), "腕[R] 0.75, 手[R] 0.25");
    // The last vertices are outside both boxes, and nearer the hand's.
    assert_near(bent(scene, "手[L]", "sdef:袖", 5), [95.0, 180.0, 0.0]);
}

#[test]
fn an_anchor_that_names_no_bone_takes_the_one_inside_it() {
    let (anchors, bones) = KEYNOTE.split_at(KEYNOTE.find("Object \"bone:").unwrap());
    let scene = read(anchors.replace("M(2)", "M(0)").replace("M(3)", "M(0)") + bones);
    assert_eq!(pulls(&scene, "sdef:袖", 8), "腕[R] 0.75, 手[R] 0.25");
}

#[test]
fn a_name_can_tie_an_object_to_a_bone() {
    let scene = read(KEYNOTE);
    assert_eq!([pulls(&scene, "帽子-胴", 0), pulls(&scene, "羽根-帽子", 0)], ["胴 1.00"; 2]);
    assert!(mesh_of(&scene, "床").weights.is_none());
    assert_eq!(pulls(&read(KEYNOTE.replace("羽根-帽子", "羽根-人")), "羽根-人", 0), "手[L] 1.00");
}

#[test]
fn a_ships_anchor_is_no_rig() {
    let scene = read(document(&object("anchor-chain", "", "0 0 0;0 1 0;1 0 0", "3 V(0 1 2)")));
    assert_eq!((scene.nodes[0].role, scene.nodes[0].visible), (Role::Object, true));
}
