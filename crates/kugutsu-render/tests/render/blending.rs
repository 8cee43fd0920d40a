//! Transparency, its order, and the state of instances.

use crate::stage::*;
use glam::{Mat4, Vec3};
use kugutsu_core::animation::Pose;
use kugutsu_core::instance::{Appearance, MaterialState};
use kugutsu_core::scene::*;
use kugutsu_render::*;

fn glass(color: [f32; 3]) -> Material {
    Material { opacity: 0.5, ..unlit(color) }
}

#[test]
fn blended_parts_are_drawn_from_far_to_near() {
    let (near, far) = ((wall(2.0), glass([1.0, 0.0, 0.0])), (wall(1.0), glass([0.0, 1.0, 0.0])));
    let (solid, hidden) = ((wall(0.0), unlit([0.0, 0.0, 1.0])), (wall(-1.0), glass([1.0; 3])));
    let mut items = [near, far, solid, hidden];
    for _ in 0..items.len() {
        assert_all(&draw(scene_of(items.clone())), [HALF, QUARTER, QUARTER, 255]);
        items.rotate_left(1);
    }
}

#[test]
fn instances_are_sorted_too() {
    let scene = scene_of([(wall(0.0), unlit([1.0; 3]))]);
    let pose = Pose::new(&scene);
    let looks =
        [Vec3::X, Vec3::Y].map(|tint| Appearance::from(MaterialState { tint, opacity: 0.5, ..Default::default() }));
    let placed =
        |appearance, z| Instance { appearance, placement: Mat4::from_translation(Vec3::Z * z), ..Instance::new(&pose) };
    let instances = [placed(&looks[0], 2.0), placed(&looks[1], 1.0)];
    let picture = with_renderer(scene, |cpu| draw_instances(cpu, flat_view(), &instances, &Lines::default()));
    assert_all(&picture, [HALF, QUARTER, 0, 255]);
}

#[test]
fn the_solid_pixels_of_a_blended_material_need_no_sorting() {
    // The ramp's middle is nearer than the wall, but its left end is behind it.
    let ramp = polygon(&[[0.0, 0.0, -4.0], [32.0, 0.0, 4.0], [32.0, 32.0, 4.0], [0.0, 32.0, -4.0]]);
    let blended = |color| Material { alpha_mode: Some(AlphaMode::Blend), ..unlit(color) };
    let picture = draw(scene_of([(ramp, blended([1.0, 0.0, 0.0])), (wall(-1.0), blended([0.0, 1.0, 0.0]))]));
    assert_eq!([picture.at(11, 4), picture.at(12, 4)], [GREEN, RED]);
}

#[test]
fn additive_surfaces_sum() {
    let scene = scene_of([(wall(0.0), unlit([0.25, 0.5, 1.0])), (wall(1.0), unlit([0.25, 0.25, 1.0]))]);
    let picture = draw_in(scene, flat_view(), MaterialState { additive: true, ..MaterialState::default() });
    assert_all(&picture, [HALF, THREE_QUARTERS, 255, 255]);
}

#[test]
fn emission_is_scaled_by_the_instance() {
    let mut material = unlit([0.0; 3]);
    material.pbr.emissive = Vec3::new(0.125, 0.25, 2.0);
    let state = MaterialState { emissive_strength: 2.0, ..MaterialState::default() };
    assert_all(&draw_in(scene_of([(wall(0.0), material)]), flat_view(), state), [QUARTER, HALF, 255, 255]);
}

#[test]
fn a_clear_background_leaves_no_fringe() {
    let shot = Shot { size: [64, 64], background: [0, 255, 0, 0], ..Shot::default() };
    let picture = still(scene_of([(wall(0.0), glass([1.0, 0.25, 0.0]))]), &shot);
    assert_near(picture.at(32, 32), [255, QUARTER, 0, 128]);
    assert_eq!(picture.at(0, 0)[3], 0);
    let edge: Vec<_> = picture.pixels.iter().filter(|pixel| (1..120).contains(&pixel[3])).collect();
    assert!(edge.len() > 20);
    edge.into_iter().for_each(|&pixel| assert_near(pixel, [255, QUARTER, 0, pixel[3]]));
}
