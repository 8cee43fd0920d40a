//! The automatic camera, and requests that are refused.

use crate::stage::*;
use glam::{Mat4, Quat, Vec3};
use kugutsu_core::animation::Pose;
use kugutsu_core::scene::{Id, Influence, Scene, Skin, Transform, Weights};
use kugutsu_core::{Limit, Limits};
use kugutsu_render::*;

fn front(size: [u32; 2]) -> Shot {
    Shot { size, angle: Some(Angle::FRONT), ..Shot::default() }
}

fn card(size: f32, at: Vec3) -> Scene {
    let mut scene = scene_of([(rectangle([0.0; 2], [2.0 * size, size], 0.0), lit([0.8; 3]))]);
    scene.nodes[0].transform.translation = at;
    scene
}

#[test]
fn a_model_of_any_size_and_place_fills_92_percent_of_the_picture() {
    for (size, at) in [(1.0, 0.0), (1e-12, 0.0), (1e15, 0.0), (1.0, 65_536.0), (1e-3, -64.0)] {
        for orthographic in [false, true] {
            let picture = still(card(size, Vec3::splat(at)), &Shot { orthographic, ..front([100; 2]) });
            let found = extent(&picture);
            assert!(found.iter().zip([4, 27, 96, 73]).all(|(a, b)| a.abs_diff(b) <= 1), "{size} at {at}: {found:?}");
            assert!(picture.at(50, 50)[0] > 150);
        }
    }
}

#[test]
fn the_tighter_side_decides_and_zoom_magnifies() {
    assert_eq!(extent(&still(card(1.0, Vec3::ZERO), &front([400, 100]))), [108, 4, 292, 96]);
    assert_eq!(extent(&still(card(1.0, Vec3::ZERO), &Shot { zoom: 0.5, ..front([400, 100]) })), [154, 27, 246, 73]);
}

#[test]
fn presets_look_from_where_they_say() {
    let axes = [("front", Vec3::Z), ("back", -Vec3::Z), ("right", Vec3::X), ("left", -Vec3::X), ("top", Vec3::Y)];
    for (name, axis) in axes.into_iter().chain([("Bottom", -Vec3::Y), ("isometric", Vec3::ONE.normalize())]) {
        let camera = Camera { angle: Angle::preset(name).unwrap(), distance: 1.0, ..Camera::default() };
        assert!(camera.eye().abs_diff_eq(axis, 1e-5), "{name}");
    }
}

#[test]
fn a_one_sided_sheet_is_seen_whichever_way_it_faces() {
    for facing in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let mut scene = scene_of([(wall(0.0), lit([0.8; 3]))]);
        scene.nodes[0].transform.rotation = Quat::from_rotation_arc(Vec3::Z, facing);
        let picture = still(scene, &Shot { size: [40; 2], ..Shot::default() });
        assert!(picture.pixels.iter().filter(|&&it| it != Shot::BACKGROUND).count() > 400, "{facing}");
    }
}

#[test]
fn a_scene_with_nothing_to_see_is_all_background() {
    let overflowing = Transform { scale: Vec3::splat(1e30), ..Transform::IDENTITY };
    let mut beyond_numbers = card(1e30, Vec3::ZERO);
    beyond_numbers.nodes[0].transform = overflowing;
    for scene in [Scene::default(), card(0.0, Vec3::ONE), beyond_numbers] {
        assert_all(&still(scene, &front([9, 7])), Shot::BACKGROUND);
    }
}

#[test]
fn impossible_pictures_are_refused_with_the_reason() {
    let refusal = |shot: Shot| {
        let pose = Pose::new(&Scene::default());
        with_renderer(Scene::default(), |cpu| shot.still(cpu, &pose).unwrap_err().to_string())
    };
    assert!(refusal(front([100_000; 2])).contains("--limit picture-pixels"));
    assert!(
        refusal(Shot { limits: Limits::default().with(Limit::PicturePixels, 99), ..front([10; 2]) })
            .contains("100 pixels")
    );
    assert!(refusal(front([0, 5])).contains("0x5"));
    assert!(refusal(front([40_000, 1])).contains("32768"));
    assert!(refusal(Shot { zoom: f32::NAN, ..front([5; 2]) }).contains("zoom"));
}

#[test]
fn a_prop_parked_far_away_is_left_out() {
    let with_prop = |size: f32, at: f32| {
        let mut scene = card(1.0, Vec3::ZERO);
        add(&mut scene, rectangle([at; 2], [at + size; 2], 0.0), lit([0.8; 3]));
        extent(&still(scene, &front([400, 100])))
    };
    assert_eq!(with_prop(0.5, 300.0), [108, 4, 292, 96]);
    // One that is not so far away, or is as large as the rest, is part of the model.
    assert_eq!(with_prop(0.5, 9.5), [154, 4, 246, 96]);
    assert_eq!(with_prop(1.5, 90.5), [154, 4, 246, 96]);
}

#[test]
fn a_prop_is_found_where_all_its_joints_put_it() {
    let mut prop = rectangle([0.0; 2], [0.5; 2], 0.0);
    let pulls = |vertex| [(0, 0.6), (1, 0.4)].map(|(joint, weight)| (vertex, Influence { joint, weight }));
    prop.weights = Some(Weights::gather(4, (0..4).flat_map(pulls), 0));
    let mut scene = card(1.0, Vec3::ZERO);
    let node = add(&mut scene, prop, lit([0.8; 3]));
    scene[node].transform.translation.y = -1000.0;
    scene.skins.push(Skin { joints: vec![Id::new(0), node], inverse_binds: vec![Mat4::IDENTITY; 2] });
    scene[node].mesh.as_mut().unwrap().skin = Some(Id::new(0));
    assert_eq!(extent(&still(scene, &front([400, 100]))), [108, 4, 292, 96]);
}
