use crate::glb::{Glb, items};
use crate::*;
use glam::Quat;
use kugutsu_core::animation::Track;
use kugutsu_export::gltf::Options;
use serde_json::json;

fn along_x(keys: &[(f32, f32)]) -> Track<Vec3> {
    keys.iter().map(|&(time, x)| (time, Vec3::X * x)).collect()
}

/// The times of the first clip's translation, its X at each, and whether it steps.
fn written(keys: &[(f32, f32)]) -> (Vec<f32>, Vec<f32>, bool) {
    let mut scene = tile();
    add_clip(&mut scene, "Move", 0, |it| it.translation = along_x(keys));
    let (times, values, steps) = Glb::of(&scene).keys(0, "translation");
    (times, values.into_iter().step_by(3).collect(), steps)
}

/// The tile with a morph `Smile` that lifts its first vertex, through an in-between at a quarter.
fn smiling() -> Scene {
    let mut scene = tile();
    let morph = Id::push(&mut scene.morphs, Morph { name: "Smile".into(), weight: 0.125 });
    let shape = |name: &str, full_weight, lift| BlendShape {
        name: name.into(),
        morph,
        full_weight,
        vertices: vec![0],
        offsets: vec![Vec3::Z * lift],
    };
    scene.meshes[0].shapes = vec![shape("Slight", 0.25, 0.5), shape("SmileShape", 1.0, 0.75)];
    scene
}

#[test]
fn keys_on_a_line_are_dropped() {
    let keys: Vec<(f32, f32)> = (0..=60).map(|frame| (frame as f32 / 30.0, frame.min(30) as f32)).collect();
    assert_eq!(written(&keys), (vec![0.0, 1.0, 2.0], vec![0.0, 30.0, 30.0], false));
}

#[test]
fn steps_stay_sharp_with_times_that_increase() {
    assert_eq!(
        written(&[(0.0, 0.0), (1.0, 0.0), (1.0, 5.0), (2.0, 5.0)]),
        (vec![0.0, 1.0, 2.0], vec![0.0, 5.0, 5.0], true)
    );
    let (times, values, steps) = written(&[(0.0, 9.0), (0.0, 0.0), (1.0, 1.0), (1.0, 5.0), (2.0, 6.0)]);
    assert_near(&times, &[0.0, 1.0, 1.0, 2.0]);
    assert!(times.is_sorted_by(|a, b| a < b) && times[2] == 1.0);
    assert_eq!((values, steps), (vec![0.0, 1.0, 5.0, 6.0], false));
}

#[test]
fn a_clip_keeps_its_length() {
    assert_eq!(written(&[(0.0, 0.0), (0.5, 1.0)]), (vec![0.0, 0.5, 2.0], vec![0.0, 1.0, 1.0], false));
}

#[test]
fn a_still_pose_is_a_clip_and_an_empty_take_is_not() {
    let mut scene = tile();
    scene.clips.push(Clip::new(&Tracks::new("Take 001", 1.0)));
    add_clip(&mut scene, "Rig|Rest", 0, |it| it.scale = Track::constant(Vec3::ONE));
    let glb = Glb::of(&scene);
    assert_eq!(items(&glb.json["animations"]).iter().map(|it| &it["name"]).collect::<Vec<_>>(), ["Rig|Rest"]);
    assert_eq!(written(&[(0.0, 3.0), (1.0, 3.0)]), (vec![0.0, 2.0], vec![3.0, 3.0], false));
}

#[test]
fn no_pose_leaks_into_the_next_clip() {
    let mut scene = tile();
    add_clip(&mut scene, "Slide", 0, |it| {
        (it.translation, it.scale) = (along_x(&[(0.0, 0.0), (2.0, 1.0)]), Track::constant(Vec3::ONE))
    });
    add_clip(&mut scene, "Turn", 0, |it| {
        it.rotation = [(0.0, Quat::IDENTITY), (2.0, Quat::from_rotation_y(1.0))].into_iter().collect()
    });
    let glb = Glb::of(&scene);
    assert_eq!(glb.keys(0, "rotation").1, [0.0, 0.0, 0.0, 1.0]);
    assert_eq!(glb.keys(1, "translation").1, [0.0; 3]);
    assert_eq!(items(&glb.json["animations"][0]["channels"]).len(), 2, "no clip changes the scale");
}

#[test]
fn a_full_turn_survives_reduction() {
    let mut scene = tile();
    let turn = |frame: u8| (f32::from(frame) / 30.0, Quat::from_rotation_y(f32::from(frame) * 6_f32.to_radians()));
    add_clip(&mut scene, "Spin", 0, |it| it.rotation = (0..=60).map(turn).collect());
    let keys: Vec<Quat> = Glb::of(&scene).keys(0, "rotation").1.chunks(4).map(Quat::from_slice).collect();
    assert!(keys.windows(2).all(|pair| pair[0].dot(pair[1]) > 0.0));
    assert_near(&[keys.windows(2).map(|pair| pair[0].angle_between(pair[1])).sum()], &[std::f32::consts::TAU]);
}

#[test]
fn shapes_are_named_sparse_targets() {
    let glb = Glb::of(&smiling());
    let mesh = &glb.json["meshes"][0];
    assert_eq!((&mesh["extras"]["targetNames"], &mesh["weights"]), (&json!(["Slight", "Smile"]), &json!([0.5, 0.0])));
    let target = &glb.primitive()["targets"][1]["POSITION"];
    assert_eq!(glb.get("accessors", target)["sparse"]["count"], 1);
    for (offset, position) in glb.numbers(target).chunks(3).zip(glb.attribute("POSITION").chunks(3)) {
        assert_eq!(offset, [0.0, 0.0, if position == [0.0; 3] { 0.75 } else { 0.0 }]);
    }
}

#[test]
fn in_betweens_get_a_key_where_the_morph_passes_them() {
    let mut scene = smiling();
    let morphs = vec![(Id::new(0), [(0.0, 0.0), (2.0, 1.0)].into_iter().collect())];
    scene.clips.push(Clip::new(&Tracks { morphs, ..Tracks::new("Smile", 2.0) }));
    assert_eq!(Glb::of(&scene).keys(0, "weights"), (vec![0.0, 0.5, 2.0], vec![0.0, 0.0, 1.0, 0.0, 0.0, 1.0], false));
}

#[test]
fn visibility_is_animated_without_hiding_children() {
    let mut scene = tile();
    scene.nodes[0].visible = false;
    scene.nodes.push(showing("Child", Some(0)));
    add_clip(&mut scene, "Appear", 0, |it| it.visibility = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0)].into_iter().collect());
    let glb = Glb::of(&scene);
    assert_eq!(glb.node_names(), ["Tile", "Child", "Tile_shape"]);
    assert_eq!(glb.json["nodes"][2]["extensions"], json!({"KHR_node_visibility": {"visible": false}}));
    let targets = items(&glb.json["animations"][0]["channels"]).iter().map(|it| &it["target"]["extensions"]);
    let pointers: Vec<_> = targets.filter_map(|it| it["KHR_animation_pointer"]["pointer"].as_str()).collect();
    assert_eq!(pointers, ["/nodes/2/extensions/KHR_node_visibility/visible"]);
    assert_eq!(glb.keys(0, "pointer"), (vec![0.0, 1.0], vec![0.0, 1.0], true));
    assert_eq!(glb.keys(0, "translation").0, [0.0, 2.0], "players without the extension still get a clip");

    let glb = Glb::with(&scene, Options { include_hidden: true, ..Options::default() });
    assert!(glb.json["extensionsUsed"].is_null() && glb.json["nodes"][0]["mesh"] == 0);
}
