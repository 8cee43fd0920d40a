use crate::rigs::*;
use glam::Vec3;
use kugutsu_core::Scene;
use kugutsu_core::animation::{Clip, Pose, Tracks};
use kugutsu_core::scene::{ClipId, NodeId, Role, Transform};
use kugutsu_edit::*;

/// Frames 30 to 120 of one take: X goes from 0 to 1, jumps to 10 at frame 60, and goes on to 12.
fn one_take() -> Scene {
    let mut scene = Scene::default();
    let ball = add(&mut scene, "ball", None, Role::Object, Transform::IDENTITY);
    let keys = [(0.0, 0.0), (1.0, 1.0), (1.0, 10.0), (3.0, 12.0)].map(|(time, x)| (time, Vec3::X * x));
    scene.clips.push(Clip::new(&Tracks {
        start: 1.0,
        nodes: vec![moving(ball, keys)],
        ..Tracks::new("Take 001", 3.0)
    }));
    scene
}

fn x_at(scene: &Scene, clip: &Clip, time: f32) -> f32 {
    (Pose::at(scene, clip, time).world(NodeId::new(0)).w_axis.x * 1e3).round() / 1e3
}

fn named(names: &[&str]) -> Scene {
    Scene { clips: names.iter().map(|name| clip(name, 1.0, [])).collect(), ..Scene::default() }
}

#[test]
fn a_clip_is_found_by_exact_name_then_index_then_loosely() {
    let scene = named(&["Root|Run", "0", "idle"]);
    let found = ["0", "2", "run", "IDLE"].map(|wanted| find_clip(&scene, wanted).unwrap().index());
    assert_eq!(found, [1, 2, 0, 2]);
    let error = find_clip(&scene, "3").unwrap_err().to_string();
    assert_eq!(error, r#"there is no clip "3": the clips are 0 "Root|Run", 1 "0", 2 "idle""#);
}

#[test]
fn a_time_clamps_only_within_a_millisecond() {
    let clip = &one_take().clips[0];
    assert_eq!([check_time(clip, 3.0009), check_time(clip, 0.5)], [Ok(3.0), Ok(0.5)]);
    assert!([3.002, -0.1, f32::NAN].iter().all(|&time| check_time(clip, time).is_err()));
}

#[test]
fn frames_count_as_in_the_authoring_tool() {
    let scene = one_take();
    assert_eq!(frames(&scene.clips[0]), 30..=120);
    let part = trim_frames(&scene.clips[0], 45..=75).unwrap();
    assert_eq!((part.duration(), frames(&part)), (1.0, 45..=75));
    assert_eq!([0.0, 0.49, 0.5, 1.0, 2.0].map(|time| x_at(&scene, &part, time)), [0.5, 0.99, 10.0, 10.5, 10.5]);
    assert!(matches!(trim_frames(&scene.clips[0], 0..=40), Err(EditError::FramesOutside { .. })));
}

#[test]
fn cuts_replace_their_take() {
    let mut scene = one_take();
    let cuts = [("rise", 30..=60), ("drift", 60..=120), ("pose", 90..=90)];
    split_clip(&mut scene, ClipId::new(0), &cuts.map(|(name, frames)| Cut { name: name.into(), frames })).unwrap();
    scene.check().unwrap();
    let facts =
        |clip: &Clip| (clip.name().to_owned(), clip.duration(), x_at(&scene, clip, 0.0), x_at(&scene, clip, 0.9));
    let expected =
        [("rise".into(), 1.0, 0.0, 0.9), ("drift".into(), 2.0, 10.0, 10.9), ("pose".into(), 0.0, 11.0, 11.0)];
    assert_eq!(scene.clips.iter().map(facts).collect::<Vec<_>>(), expected);
}

#[test]
fn selecting_and_renaming_keep_names_apart() {
    let mut scene = named(&["a", "b", "c"]);
    select_clips(&mut scene, &[2, 0, 2].map(ClipId::new));
    assert_eq!(rename_clip(&mut scene, ClipId::new(0), "a"), Err(EditError::NameTaken("a".into())));
    rename_clip(&mut scene, ClipId::new(0), "b").unwrap();
    assert_eq!(scene.clips.iter().map(Clip::name).collect::<Vec<_>>(), ["b", "a"]);
}

#[test]
fn a_frozen_pose_is_the_default() {
    let mut scene = one_take();
    let pose = Pose::at(&scene, &scene.clips[0], 2.0);
    freeze(&mut scene, &pose);
    assert_eq!((scene.nodes[0].transform.translation, scene.clips.len()), (Vec3::X * 11.0, 0));
}
