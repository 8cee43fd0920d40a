//! The shading formula, and the normals that go into it.

use crate::stage::*;
use glam::{Vec2, Vec3, Vec3A};
use kugutsu_core::animation::Pose;
use kugutsu_core::scene::*;
use kugutsu_core::{Limits, Model};
use kugutsu_render::*;
use kugutsu_texture::Surfaces;

fn with_normal(normal: Vec3) -> Mesh {
    Mesh { normals: Attribute::per_corner(vec![normal.normalize(); 4]), ..wall(0.0) }
}

fn shade_of(normal: Vec3) -> [u8; 4] {
    draw(scene_of([(with_normal(normal), lit([0.5; 3]))])).at(9, 9)
}

#[test]
fn the_formula_gives_worked_values() {
    let lamp = Vec3A::new(0.6, 0.0, 0.8);
    let lights = Lights {
        directions: [lamp, -Vec3A::Z, -Vec3A::Z],
        halfways: [Vec3A::Z; 3],
        colors: [Vec3A::ONE; 3],
        up: Vec3A::Y,
        sky: Vec3A::splat(0.3),
        ground: Vec3A::splat(0.1),
    };
    let point = Point { base: Vec3A::splat(0.5), normal: Vec3A::Z, metallic: 0.0, roughness: 0.5, occlusion: 0.5 };
    // Ambient is 0.2 × 0.5, the lamp gives 0.8, and the highlight peaks at 0.8 / (4 × 0.5⁴) = 3.2.
    assert!((lights.shade(&point).x - (0.5 * (0.1 + 0.8) + 0.04 * 3.2)).abs() < 1e-5);
    assert!((lights.shade(&Point { metallic: 1.0, ..point }).x - (0.5 * (0.1 + 0.44) + 0.25 * 3.2)).abs() < 1e-5);
}

#[test]
fn no_side_that_can_be_seen_is_dark_or_burnt_out() {
    for (x, y) in (-4..=4).flat_map(|x| (-4..=4).map(move |y| (x, y))) {
        let shade = shade_of(Vec3::new(x as f32, y as f32, 1.0));
        assert!((80..210).contains(&shade[1]), "{x} {y}: {shade:?}");
    }
}

#[test]
fn a_back_face_is_lit_as_its_other_side() {
    let mut away = with_normal(Vec3::new(0.5, -0.3, -1.0));
    away.corners.reverse();
    let picture = draw(scene_of([(away, Material { double_sided: true, ..lit([0.5; 3]) })]));
    assert_all(&picture, shade_of(Vec3::new(-0.5, 0.3, 1.0)));
}

#[test]
fn uneven_scale_tilts_normals_the_other_way() {
    let mut scene = scene_of([(with_normal(Vec3::new(2.0, 0.0, 1.0)), lit([0.5; 3]))]);
    scene.nodes[0].transform.scale.x = 4.0;
    assert_all(&draw(scene), shade_of(Vec3::new(0.5, 0.0, 1.0)));
}

#[test]
fn a_normal_map_tilts_right_with_red_and_up_with_green() {
    let mirrored_uvs = |scene: &mut Scene| {
        scene.meshes[0].uv_sets[0].uvs.values.iter_mut().for_each(|uv| *uv = Vec2::new(1.0 - uv.x, uv.y));
    };
    let mirrored_node = |scene: &mut Scene| {
        let transform = &mut scene.nodes[0].transform;
        (transform.translation.x, transform.scale.x) = (32.0, -1.0);
    };
    type Change<'a> = &'a dyn Fn(&mut Scene);
    let cases: [(Change<'_>, f32); 3] = [(&|_| {}, 0.6), (&mirrored_uvs, -0.6), (&mirrored_node, -0.6)];
    for ((change, x), build) in
        cases.into_iter().flat_map(|case| [Model::new, Model::with_tangents].map(|it| (case, it)))
    {
        let mut scene = Scene::default();
        // This stands for (0.6, 0.2, 0.6).
        let texture = Texture::new(add_image(&mut scene, 1, &[[204, 153, 204, 255]]));
        add(&mut scene, wall(0.0), Material { maps: vec![Map::new(MapKind::Normal, texture)], ..lit([0.5; 3]) });
        change(&mut scene);
        let model: Model = build(scene);
        let (surfaces, pose) = (Surfaces::new(&model, &Limits::default()), Pose::new(&model));
        let mut cpu = CpuRenderer::new(&model, &surfaces);
        let picture = draw_instances(&mut cpu, flat_view(), &[Instance::new(&pose)], &Lines::default());
        assert_all(&picture, shade_of(Vec3::new(x, 0.2, 0.6)));
    }
}

#[test]
fn normals_that_point_inwards_are_reversed() {
    assert_near(shade_of(Vec3::new(0.2, -0.3, -1.0)), shade_of(Vec3::new(-0.2, 0.3, 1.0)));
}
