use crate::rigs::*;
use glam::{Quat, Vec3, vec3};
use kugutsu_core::animation::{Clip, Pose, Track, Tracks};
use kugutsu_core::scene::{Morph, MorphId, Node, NodeId, Role, Transform};
use kugutsu_core::{Scene, WarningKind};
use kugutsu_edit::{EditError, freeze, merge_clips, name_stock_clips};
use std::f32::consts::FRAC_1_SQRT_2;

/// In centimetres below a group that makes metres of them, with Z up in every joint.
fn z_up_centimetres() -> Build {
    let group = Some((degrees(Vec3::X, -90.0), 0.01));
    Build { prefix: "mixamorig:", group, axes: |_| degrees(Vec3::X, -90.0), ..Build::PLAIN }
}

fn merged(mut hero: Scene, other: &Scene) -> Scene {
    merge_clips(&mut hero, other, "walk").unwrap();
    hero.check().unwrap();
    hero
}

fn names(scene: &Scene) -> Vec<&str> {
    scene.clips.iter().map(Clip::name).collect()
}

fn messages(scene: &Scene) -> Vec<&str> {
    scene.warnings.iter().map(|warning| &*warning.message).collect()
}

/// Checks the walk of a body with `legs`, whose hips travel `distance`.
#[track_caller]
fn assert_walks(scene: &Scene, legs: f32, distance: f32) {
    assert_near(place(scene, "LeftFoot", 0.0), vec3(0.1, 0.0, 0.0));
    let swung = legs * FRAC_1_SQRT_2;
    assert_near(place(scene, "LeftFoot", 0.5), vec3(0.1, legs - swung, distance / 2.0 + swung));
    assert_near(place(scene, "LeftFoot", 1.0), vec3(0.1, legs, distance + legs));
    assert_near(place(scene, "RightFoot", 1.0), vec3(-0.1, 0.0, distance));
    assert_near(place(scene, "LeftHand", 1.0), vec3(0.2, legs + 1.0, distance));
    assert_near(place(scene, "Head", 1.0), vec3(0.0, legs + 0.6, distance + 0.05));
}

#[test]
fn joints_move_alike_whatever_the_unit_axes_and_prefix() {
    let bones_along_x = Build { prefix: "rig:ns:", axes: |_| degrees(Vec3::Z, 90.0), ..Build::PLAIN };
    let inches = Build { prefix: "mixamorig1_", group: Some((Quat::IDENTITY, 0.0254)), ..Build::PLAIN };
    let builds = [Build::PLAIN, z_up_centimetres(), bones_along_x, inches];
    for (hero, other) in builds.iter().flat_map(|hero| builds.iter().map(move |other| (hero, other))) {
        let scene = merged(hero.standing(), &other.walking("mixamo.com"));
        assert_walks(&scene, 1.0, 2.0);
        assert_eq!(messages(&scene), [""; 0]);
    }
}

#[test]
fn a_mixamo_download_drives_a_character_of_other_proportions() {
    let mut download = z_up_centimetres().walking("mixamo.com");
    download.clips.insert(0, clip("Take 001", 3.3, []));
    let scene = merged(Build { prefix: "mixamorig5:", legs: 0.6, ..Build::PLAIN }.standing(), &download);
    assert_eq!(names(&scene), ["walk"]);
    assert_walks(&scene, 0.6, 1.2);
    assert_eq!(scene.warnings[0].kind, WarningKind::Approximated);
    assert!(
        messages(&scene)[0].ends_with("mixamorig5:RightFoot") && messages(&scene)[0].contains("0.600"),
        "{:?}",
        scene.warnings
    );
}

#[test]
fn a_file_that_declares_the_wrong_unit_still_fits() {
    let mut giant = Build { group: Some((Quat::IDENTITY, 0.01)), ..Build::PLAIN }.walking("Take 001");
    giant.nodes[0].transform.scale = Vec3::ONE;
    let scene = merged(Build::PLAIN.standing(), &giant);
    assert_walks(&scene, 1.0, 2.0);
}

#[test]
fn the_pose_in_which_the_clip_was_saved_does_not_matter() {
    let mut other = z_up_centimetres().walking("Take 001");
    let (clips, pose) = (other.clips.clone(), Pose::at(&other, &other.clips[0], 0.8));
    freeze(&mut other, &pose);
    other.clips = clips;
    assert_walks(&merged(Build::PLAIN.standing(), &other), 1.0, 2.0);
}

#[test]
fn a_bone_that_keeps_its_length_and_is_posed_by_its_offset_follows_the_clip() {
    let mut other = Build::PLAIN.walking("a");
    let head = node(&other, "Head");
    other[head].transform.translation = vec3(0.05, 0.3, 0.0);
    let scene = merged(Build::PLAIN.standing(), &other);
    assert_near(place(&scene, "Head", 1.0), vec3(0.05, 1.6, 2.0));
    assert_eq!(messages(&scene), [""; 0]);
}

#[test]
fn joints_that_were_each_aimed_anew_are_related_by_the_default_pose() {
    let aimed = Build { axes: |joint| degrees(vec3(0.6, 0.0, 0.8), 50.0 * joint as f32), ..Build::PLAIN };
    assert_walks(&merged(aimed.standing(), &Build::PLAIN.walking("a")), 1.0, 2.0);
    assert_walks(&merged(Build::PLAIN.standing(), &aimed.walking("a")), 1.0, 2.0);
}

#[test]
fn joints_that_nothing_relates_get_a_warning() {
    let aimed = Build { axes: |joint| degrees(vec3(0.6, 0.0, 0.8), 50.0 * joint as f32), ..Build::PLAIN };
    let mut lying = Build::PLAIN.walking("a");
    lying.nodes[0].transform.rotation = degrees(Vec3::Z, 90.0);
    let scene = merged(aimed.standing(), &lying);
    assert!(messages(&scene)[0].contains("limbs may twist"), "{:?}", scene.warnings);
}

#[test]
fn the_motion_of_a_node_above_the_skeleton_goes_to_the_hips() {
    let mut other = Build { group: Some((Quat::IDENTITY, 1.0)), ..Build::PLAIN }.walking("a");
    let mut tracks = other.clips[0].tracks();
    tracks.nodes.push(turning(node(&other, "Armature"), [(0.0, Quat::IDENTITY), (1.0, degrees(Vec3::Y, 90.0))]));
    other.clips[0] = Clip::new(&tracks);
    for hero in [Build::PLAIN, z_up_centimetres()] {
        let scene = merged(hero.standing(), &other);
        assert_near(place(&scene, "Hips", 0.5), vec3(FRAC_1_SQRT_2, 1.0, FRAC_1_SQRT_2));
        assert_near(place(&scene, "LeftFoot", 1.0), vec3(3.0, 1.0, -0.1));
        assert_eq!(messages(&scene), [""; 0]);
    }
}

#[test]
fn a_joint_in_between_passes_its_turn_on_and_is_reported_but_a_camera_is_not() {
    let mut other = Build::PLAIN.walking("a");
    let (hand, arm) = (node(&other, "LeftHand"), node(&other, "LeftArm"));
    other[hand].name = "LeftTwist".into();
    other[hand].transform =
        Transform { rotation: degrees(Vec3::X, 30.0), ..Transform::from_translation(Vec3::X * 0.2) };
    add(&mut other, "LeftHand", Some(hand), Role::Joint, Transform::from_translation(Vec3::X * 0.3));
    let eye = add(&mut other, "Camera", Some(arm), Role::Object, Transform::IDENTITY);
    add_camera(&mut other, eye);

    let scene = merged(Build::PLAIN.standing(), &other);
    assert_walks(&scene, 1.0, 2.0);
    let thumb = Pose::at(&scene, &scene.clips[0], 0.0).world(hand).transform_vector3(Vec3::Y);
    assert_near(thumb, vec3(0.0, 0.866, 0.5));
    assert_eq!(messages(&scene), ["the model has no such joints: LeftTwist"]);
}

#[test]
fn a_file_that_matches_nothing_is_an_error_and_changes_nothing() {
    let mut other = z_up_centimetres().walking("a");
    other.nodes.iter_mut().skip(1).for_each(|node| node.name += "_other");
    let mut hero = z_up_centimetres().standing();
    let error = merge_clips(&mut hero, &other, "walk").unwrap_err();
    assert!(matches!(error, EditError::NoMatch { .. }) && error.to_string().contains("Hips_other"), "{error}");
    assert_eq!(merge_clips(&mut hero, &Build::PLAIN.standing(), "walk"), Err(EditError::NoClips));
    assert!(hero.clips.is_empty() && hero.warnings.is_empty());
}

#[test]
fn names_stay_unique_and_repeats_are_dropped() {
    let mut scene = Build::PLAIN.walking("Armature|mixamo.com|Layer0");
    name_stock_clips(&mut scene, "hero");
    let slower = |take: &str, duration: f32| {
        let mut other = z_up_centimetres().walking(take);
        other.clips[0] = Clip::new(&Tracks { duration, ..other.clips[0].tracks() });
        other
    };
    for (take, duration) in
        [("Take 001", 1.0), ("Take 001", 2.0), ("Scene", 3.0), ("Run", 4.0), ("Run", 4.0), ("Run", 5.0), ("Jog", 4.0)]
    {
        merge_clips(&mut scene, &slower(take, duration), "walk").unwrap();
    }
    assert_eq!(names(&scene), ["hero", "walk", "walk_2", "Run", "Run_2", "Jog"]);
    assert_eq!(messages(&scene)[0], "the take \"Take 001\" repeats the clip \"hero\", and is left out");
    assert_eq!(scene.warnings.len(), 2);
}

#[test]
fn a_mesh_does_not_take_the_motion_of_the_joint_with_its_name() {
    let mut hero = Build::PLAIN.standing();
    hero.nodes.iter_mut().for_each(|node| node.parent = node.parent.map(|it| NodeId::new(it.index() + 1)));
    hero.nodes.insert(0, Node { name: "LeftArm".into(), ..Default::default() });
    let scene = merged(hero, &Build::PLAIN.walking("a"));
    assert_near(place(&scene, "LeftHand", 1.0), vec3(0.2, 2.0, 2.0));
    assert_near(place(&scene, "LeftArm", 1.0), Vec3::ZERO);
}

#[test]
fn morphs_match_by_name() {
    let morphs = |names: &[&str]| names.iter().map(|&name| Morph { name: name.into(), weight: 0.0 }).collect();
    let hero = Scene { morphs: morphs(&["blink", "smile", "smile"]), ..Scene::default() };
    let mut other = Scene { morphs: morphs(&["face:smile", "frown"]), ..Scene::default() };
    let rising = Track::from_iter([(0.0, 0.0), (1.0, 1.0)]);
    let tracks = vec![(MorphId::new(0), rising.clone()), (MorphId::new(1), rising)];
    other.clips.push(Clip::new(&Tracks { morphs: tracks, ..Tracks::new("talk", 1.0) }));
    let scene = merged(hero, &other);
    assert_eq!(Pose::at(&scene, &scene.clips[0], 0.25).morph_weights(), [0.0, 0.25, 0.25]);
    assert_eq!(messages(&scene), ["the model has no such morphs: frown"]);
}

#[test]
fn rigid_parts_merge_without_a_skeleton() {
    let [mut hero, mut other] = [Build::PLAIN.standing(), z_up_centimetres().walking("a")];
    hero.nodes.iter_mut().chain(&mut other.nodes).for_each(|node| node.role = Role::Object);
    assert_walks(&merged(hero, &other), 1.0, 2.0);
}
