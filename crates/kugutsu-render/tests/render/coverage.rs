//! Which pixels a triangle gets: edges, depth, sides, clipping and hidden nodes.

use crate::stage::*;
use glam::{Mat4, Vec3};
use kugutsu_core::animation::Pose;
use kugutsu_core::instance::MaterialState;
use kugutsu_core::scene::*;
use kugutsu_render::*;

#[test]
fn a_rectangle_on_pixel_borders_fills_exactly_its_pixels() {
    let picture = draw(scene_of([(rectangle([3.0, 5.0], [20.0, 30.0], 0.0), unlit([1.0; 3]))]));
    let inside = |x, y| (3..20).contains(&x) && (2..27).contains(&y);
    assert!(picture == Bitmap::from_fn(SIDE, SIDE, |x, y| if inside(x, y) { WHITE } else { BLACK }));
}

#[test]
fn an_edge_pixel_gets_its_share_of_the_light() {
    for (right, expected) in [(10.25, QUARTER), (10.5, HALF), (10.75, THREE_QUARTERS)] {
        let picture = draw(scene_of([(rectangle([0.0; 2], [right, 32.0], 0.0), unlit([1.0; 3]))]));
        assert_near(picture.at(10, 7), grey(expected));
    }
}

#[test]
fn triangles_that_share_edges_cover_every_sample_once() {
    // The hub is on a sample, and so are some edges all along their length.
    let rim =
        [[-8.0, -8.0], [16.375, -9.0], [40.0, -7.75], [41.0, 15.875], [40.375, 39.875], [3.3, 44.0], [-9.0, 40.0]];
    let sector = |at: usize| [[16.375, 15.875], rim[at], rim[(at + 1) % rim.len()]].map(|[x, y]| [x, y, 0.0]);
    let glass = Material { opacity: 0.5, ..unlit([1.0; 3]) };
    assert_all(&draw(scene_of((0..rim.len()).map(|at| (polygon(&sector(at)), glass.clone())))), grey(HALF));
}

#[test]
fn a_slanted_triangle_has_its_area() {
    let picture = draw(scene_of([(polygon(&[[1.3, 2.1, 0.0], [30.2, 7.7, 0.0], [11.9, 29.4, 0.0]]), unlit([1.0; 3]))]));
    let light: f32 = picture.pixels.iter().map(|pixel| srgb_to_linear(f32::from(pixel[0]) / 255.0)).sum();
    assert!((light - (28.9 * 27.3 - 5.6 * 10.6) / 2.0).abs() < 2.0, "{light}");
}

#[test]
fn the_nearer_surface_wins_in_any_order() {
    let ramp = polygon(&[[0.0, 0.0, -4.0], [32.0, 0.0, 4.0], [32.0, 32.0, 4.0], [0.0, 32.0, -4.0]]);
    let (ramp, level) = ((ramp, unlit([1.0, 0.0, 0.0])), (wall(1.0), unlit([0.0, 1.0, 0.0])));
    for items in [[ramp.clone(), level.clone()], [level, ramp]] {
        // The ramp rises through 1 at five eighths of its length.
        assert!(draw(scene_of(items)) == Bitmap::from_fn(SIDE, SIDE, |x, _| if x < 20 { GREEN } else { RED }));
    }
}

#[test]
fn back_faces_show_only_on_double_sided_materials() {
    let mut away = wall(0.0);
    away.corners.reverse();
    assert_all(&draw(scene_of([(away.clone(), unlit([1.0; 3]))])), BLACK);
    assert_all(&draw(scene_of([(away, Material { double_sided: true, ..unlit([1.0; 3]) })])), WHITE);
}

#[test]
fn mirroring_keeps_the_front_in_front() {
    let mirror = Transform { translation: Vec3::X * 32.0, scale: Vec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY };
    let mut scene = scene_of([(wall(0.0), lit([0.5; 3]))]);
    let plain = draw(scene.clone());
    scene.nodes[0].transform = mirror;
    assert!(draw(scene.clone()) == plain);

    let pose = Pose::new(&scene);
    let placement = Mat4::from_translation(mirror.translation) * Mat4::from_scale(mirror.scale);
    let twice = Instance { placement, ..Instance::new(&pose) };
    assert!(with_renderer(scene, |cpu| draw_instances(cpu, flat_view(), &[twice], &Lines::default())) == plain);
}

#[test]
fn a_floor_that_runs_behind_the_camera_is_clipped() {
    let floor = polygon(&[[-1e4, -1.0, 50.0], [1e4, -1.0, 50.0], [1e4, -1.0, -4.0], [-1e4, -1.0, -4.0]]);
    let picture = draw_in(scene_of([(floor, unlit([1.0; 3]))]), deep_view(), MaterialState::default());
    assert!(picture == Bitmap::from_fn(SIDE, SIDE, |_, y| if y >= 20 { WHITE } else { BLACK }));
}

#[test]
fn nothing_shows_before_the_near_plane_or_past_the_far_one() {
    assert_all(&draw(scene_of([(wall(10.5), unlit([1.0; 3])), (wall(-10.5), unlit([1.0; 3]))])), BLACK);
    let through = polygon(&[[0.0, 0.0, 20.0], [32.0, 0.0, -20.0], [32.0, 32.0, -20.0], [0.0, 32.0, 20.0]]);
    let expected = Bitmap::from_fn(SIDE, SIDE, |x, _| if (8..24).contains(&x) { WHITE } else { BLACK });
    assert!(draw(scene_of([(through, unlit([1.0; 3]))])) == expected);
}

#[test]
fn hidden_nodes_and_rig_controls_show_only_when_asked_for() {
    let mut scene = scene_of(
        [RED, GREEN, BLUE]
            .into_iter()
            .zip([0.0, 1.0, 2.0])
            .map(|(color, z)| (wall(z), unlit([color[0], color[1], color[2]].map(|it| f32::from(it) / 255.0)))),
    );
    scene.nodes[1].visible = false;
    scene.nodes[2].role = Role::RigControl;
    let pose = Pose::new(&scene);
    let choosing = |node, show| Shown { chosen: [(Id::new(node), show)].into(), ..Shown::default() };
    let all = Shown { include_hidden: true, ..Shown::default() };
    with_renderer(scene, |cpu| {
        for (shown, expected) in
            [(Shown::default(), RED), (all, GREEN), (choosing(2, true), BLUE), (choosing(0, false), BLACK)]
        {
            let instance = Instance { shown: &shown, ..Instance::new(&pose) };
            assert_all(&draw_instances(cpu, flat_view(), &[instance], &Lines::default()), expected);
        }
    });
}

#[test]
fn skins_and_blend_shapes_move_the_picture() {
    let mut mesh = rectangle([0.0; 2], [4.0, 32.0], 0.0);
    mesh.weights = Some(Weights::gather(4, std::iter::empty(), 0));
    let offsets = vec![Vec3::X * 8.0; 2];
    mesh.shapes.push(BlendShape {
        name: String::new(),
        morph: Id::new(0),
        full_weight: 1.0,
        vertices: vec![1, 2],
        offsets,
    });
    let mut scene = scene_of([(mesh, unlit([1.0; 3]))]);
    scene.morphs.push(Morph { name: String::new(), weight: 0.5 });
    let transform = Transform { translation: Vec3::X * 10.0, ..Transform::IDENTITY };
    let joint = Id::push(&mut scene.nodes, Node { transform, ..Node::default() });
    let skin = Id::push(&mut scene.skins, Skin { joints: vec![joint], inverse_binds: vec![Mat4::IDENTITY] });
    scene.nodes[0].mesh.as_mut().unwrap().skin = Some(skin);
    assert!(draw(scene) == Bitmap::from_fn(SIDE, SIDE, |x, _| if (10..18).contains(&x) { WHITE } else { BLACK }));
}

#[test]
fn the_thread_count_changes_nothing() {
    // Many triangles at a few depths, some blended, so that any change of order would show.
    let mut seed = 1_u32;
    let mut random = |steps: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        ((seed >> 8) % steps) as f32 / steps as f32
    };
    let scene = scene_of((0..600).map(|index| {
        let z = random(3);
        let triangle = polygon(&[(); 3].map(|()| [random(999), random(999), z]));
        let opacity = if index % 2 == 0 { 1.0 } else { 0.4 };
        (triangle, Material { opacity, double_sided: true, ..lit([(); 3].map(|()| random(9))) })
    }));
    let shot =
        Shot { size: [150, 100], overlays: Overlays { wireframe: true, ..Overlays::default() }, ..Shot::default() };
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| still(scene.clone(), &shot))
    };
    assert!(on(1) == on(5));
}
