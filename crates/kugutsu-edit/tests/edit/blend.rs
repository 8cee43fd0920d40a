//! Blending at run time: cross-fades, weighted and additive layers, masks, and props.

use crate::rigs::*;
use glam::{Quat, Vec3, vec3};
use kugutsu_core::animation::{Mask, Player, Pose, Repeat};
use kugutsu_core::scene::{ClipId, Morph, MorphId, NodeId, Transform};
use kugutsu_core::{Model, Scene};
use std::f32::consts::FRAC_1_SQRT_2;

fn body() -> Scene {
    Scene { morphs: vec![Morph { name: "smile".into(), weight: 0.2 }], ..Build::PLAIN.walking("walk") }
}

fn with(scene: &Scene, joint: &str, change: impl Fn(Transform) -> Transform) -> Pose {
    let mut pose = Pose::new(scene);
    pose.set_local(node(scene, joint), change(pose.local(node(scene, joint))));
    pose
}

fn at(pose: &mut Pose, joint: NodeId) -> Vec3 {
    pose.update()[joint.index()].w_axis.truncate()
}

#[test]
fn a_blend_takes_its_share_of_the_shortest_arc() {
    let scene = body();
    for (angle, side) in [(90.0_f32, 1.0), (90.0, -1.0), (170.0, 1.0)] {
        let mut raised = with(&scene, "LeftArm", |it| Transform { rotation: degrees(Vec3::Z, angle) * side, ..it });
        raised.set_morph_weight(MorphId::new(0), 0.8);
        let mut pose = Pose::new(&scene);
        pose.blend(&raised, 1.0 / 3.0, None);
        let (sin, cos) = (angle / 3.0).to_radians().sin_cos();
        assert_near(at(&mut pose, node(&scene, "LeftHand")), vec3(0.2 + 0.5 * cos, 1.5 + 0.5 * sin, 0.0));
        assert!((pose.morph_weights()[0] - 0.4).abs() < 1e-6);
    }
}

#[test]
fn three_poses_mix_by_their_weights() {
    let scene = body();
    let shifted = |by: Vec3| with(&scene, "Hips", |_| Transform::from_translation(by));
    let mut pose = shifted(Vec3::X);
    pose.blend(&shifted(Vec3::Y), 0.3 / (0.2 + 0.3), None);
    pose.blend(&shifted(Vec3::Z), 0.5, None);
    assert_near(at(&mut pose, node(&scene, "Hips")), vec3(0.2, 0.3, 0.5));
}

#[test]
fn a_mask_confines_a_layer_to_its_joints() {
    let scene = body();
    let mut walked = Pose::at(&scene, &scene.clips[0], 1.0);
    walked.set_morph_weight(MorphId::new(0), 1.0);
    let mut pose = Pose::new(&scene);
    let mut mask = Mask::subtree(&scene, node(&scene, "Spine"));
    mask.set(node(&scene, "LeftUpLeg"), 0.5);
    pose.blend(&walked, 1.0, Some(&mask));
    assert_near(at(&mut pose, node(&scene, "LeftHand")), vec3(0.2, 2.0, 0.0));
    assert_near(at(&mut pose, node(&scene, "LeftFoot")), vec3(0.1, 1.0 - FRAC_1_SQRT_2, FRAC_1_SQRT_2));
    assert_near(at(&mut pose, node(&scene, "RightFoot")), vec3(-0.1, 0.0, 0.0));
    assert_eq!(pose.morph_weights(), [0.2]);
}

#[test]
fn an_additive_layer_adds_its_difference_in_the_joints_own_axes() {
    let scene = body();
    let arm = |rotation: Quat, lift: f32, scale: f32| {
        with(&scene, "LeftArm", |it| Transform {
            translation: it.translation + Vec3::Y * lift,
            rotation,
            scale: Vec3::splat(scale),
        })
    };
    let (reference, layer) = (arm(degrees(Vec3::Z, 20.0), 0.1, 2.0), arm(degrees(Vec3::Z, 80.0), 0.5, 6.0));
    // The arm points back. Half the layer raises it by 30°, lifts it 20 cm and doubles it.
    let mut pose = arm(degrees(Vec3::Y, 90.0), 0.0, 1.0);
    pose.add(&layer, &reference, 0.5, None);
    assert_near(at(&mut pose, node(&scene, "LeftHand")), vec3(0.2, 1.7 + 0.5, -0.866));
    pose.add(&layer, &reference, 1.0, Some(&Mask::subtree(&scene, node(&scene, "Head"))));
    assert_near(at(&mut pose, node(&scene, "LeftHand")), vec3(0.2, 1.7 + 0.5, -0.866));
}

/// Clip 0 walks forward at 2 m/s, and clip 1 goes right at 4 m/s.
fn player() -> (Player, NodeId) {
    let mut scene = body();
    let hips = node(&scene, "Hips");
    scene.clips.push(clip("dodge", 1.0, [moving(hips, [(0.0, Vec3::Y), (1.0, vec3(4.0, 1.0, 0.0))])]));
    (Player::new(Model::new(scene)), hips)
}

#[test]
fn both_clips_play_on_through_a_cross_fade() {
    let (mut player, hips) = player();
    player.advance(0.2);
    player.cross_fade(ClipId::new(1), Repeat::Once, 0.4);
    for (step, expected) in [
        (0.0, vec3(0.0, 1.0, 0.4)),
        (0.1, vec3(0.1, 1.0, 0.45)),
        (0.4, vec3(2.0, 1.0, 0.0)),
        (9.0, vec3(4.0, 1.0, 0.0)),
    ] {
        player.advance(step);
        assert_near(player.pose().world(hips).w_axis.truncate(), expected);
    }
    assert!(player.is_finished());
}

#[test]
fn a_fade_that_interrupts_another_does_not_jump() {
    let (mut player, hips) = player();
    player.cross_fade(ClipId::new(1), Repeat::Loop, 1.0);
    player.advance(0.5);
    player.cross_fade(ClipId::new(0), Repeat::Loop, 1.0);
    assert_near(player.pose().world(hips).w_axis.truncate(), vec3(1.0, 1.0, 0.5));
    player.advance(0.5);
    assert_near(player.pose().world(hips).w_axis.truncate(), vec3(0.5, 1.0, 0.75));
}

#[test]
fn a_prop_follows_the_world_transform_of_its_joint() {
    let (mut player, _) = player();
    player.seek(1.0);
    let hand = player.pose().world(node(player.model(), "LeftHand"));
    assert_near(hand.transform_point3(Vec3::X), vec3(0.2, 3.0, 2.0));
}
