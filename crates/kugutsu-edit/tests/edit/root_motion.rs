use crate::rigs::*;
use glam::{Vec3, vec3};
use kugutsu_core::Scene;
use kugutsu_core::scene::{Role, Transform};
use kugutsu_edit::{in_place, root_motion};

/// Three metres forward in a second, with a bob of 5 cm and a sway of 4 cm.
const STRIDE: [(f32, Vec3); 5] = [
    (0.0, vec3(0.0, 1.0, 0.0)),
    (0.25, vec3(0.04, 1.05, 0.75)),
    (0.5, vec3(0.0, 1.0, 1.53)),
    (0.75, vec3(-0.04, 1.05, 2.25)),
    (1.0, vec3(0.0, 1.0, 3.0)),
];

fn held_in_place(mut scene: Scene) -> Scene {
    scene.clips.push(in_place(&scene, &scene.clips[0]));
    scene.check().unwrap();
    scene
}

#[test]
fn travel_goes_while_height_and_sway_stay() {
    let turn = degrees(Vec3::X, -90.0);
    for (turn, scale) in [(Default::default(), 1.0), (turn, 0.01)] {
        let mut scene = Build { group: Some((turn, scale)), ..Build::PLAIN }.standing();
        let keys = STRIDE.map(|(time, place)| (time, turn.inverse() * place / scale));
        scene.clips.push(clip("run", 1.0, [moving(node(&scene, "Hips"), keys)]));
        assert_near(root_motion(&scene, &scene.clips[0]).sample(0.5).unwrap(), vec3(0.0, 0.0, 1.5));
        let scene = held_in_place(scene);
        assert_near(place(&scene, "Hips", 0.25), vec3(0.04, 1.05, 0.0));
        assert_near(place(&scene, "Hips", 0.5), vec3(0.0, 1.0, 0.03));
        assert_near(place(&scene, "Hips", 1.0), vec3(0.0, 1.0, 0.0));
    }
}

#[test]
fn a_walk_out_and_back_stays_in_place_too() {
    let mut scene = Build::PLAIN.standing();
    let keys = [(0.0, Vec3::Y), (1.0, vec3(4.0, 1.0, 3.0)), (2.0, Vec3::Y)];
    scene.clips.push(clip("patrol", 2.0, [moving(node(&scene, "Hips"), keys)]));
    assert_near(root_motion(&scene, &scene.clips[0]).sample(1.0).unwrap(), vec3(4.0, 0.0, 3.0));
    assert_near(place(&held_in_place(scene), "Hips", 1.0), Vec3::Y);
}

#[test]
fn a_root_that_carries_the_travel_stops_dead_and_a_prop_beside_it_too() {
    let mut scene = Build { group: Some((Default::default(), 1.0)), ..Build::PLAIN }.standing();
    scene.nodes[0].role = Role::Joint;
    let sword = add(&mut scene, "Sword", None, Role::Joint, Transform::IDENTITY);
    let dash = [(0.0, Vec3::ZERO), (0.5, Vec3::Z * 0.9), (1.0, Vec3::Z * 2.0)];
    let sway = [(0.0, Vec3::Y), (0.5, vec3(0.04, 1.0, 0.0)), (1.0, Vec3::Y)];
    let carried = moving(sword, dash.map(|(time, place)| (time, place + Vec3::X)));
    scene.clips.push(clip(
        "dash",
        1.0,
        [moving(node(&scene, "Armature"), dash), moving(node(&scene, "Hips"), sway), carried],
    ));
    let scene = held_in_place(scene);
    assert_near(place(&scene, "Armature", 0.5), Vec3::ZERO);
    assert_near(place(&scene, "Hips", 0.5), vec3(0.04, 1.0, 0.0));
    assert_near(place(&scene, "Sword", 1.0), Vec3::X);
}

#[test]
fn a_jump_on_the_spot_is_left_alone() {
    let mut scene = Build::PLAIN.standing();
    scene.clips.push(clip("jump", 1.0, [moving(node(&scene, "Hips"), [(0.0, Vec3::Y), (1.0, Vec3::Y * 2.0)])]));
    assert_eq!(root_motion(&scene, &scene.clips[0]).sample(1.0), Some(Vec3::ZERO));
    assert_eq!(in_place(&scene, &scene.clips[0]), scene.clips[0]);
}
