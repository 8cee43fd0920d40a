//! Lines of meshes, and overlays.

use crate::stage::*;
use glam::Vec3;
use kugutsu_core::Model;
use kugutsu_core::animation::Pose;
use kugutsu_core::scene::*;
use kugutsu_render::*;

fn level(y: f32, z: f32) -> Line {
    [-1e6, 40.0].map(|x| LineVertex { position: Vec3::new(x, y, z), color: [1.0; 4] })
}

fn lines_of(scene: Scene, overlays: Overlays) -> Lines {
    let (model, mut lines) = (Model::new(scene), Lines::default());
    let pose = Pose::new(&model);
    lines.add(&model, &Instance::new(&pose), overlays, &model.bounds(&pose));
    lines
}

#[test]
fn lines_are_one_pixel_wide_and_hidden_unless_on_top() {
    let scene = scene_of([(wall(0.0), unlit([1.0, 0.0, 0.0]))]);
    let pose = Pose::new(&scene);
    let lines = Lines { in_scene: vec![level(29.5, 0.0), level(20.5, -1.0)], on_top: vec![level(10.5, -1.0)] };
    let picture = with_renderer(scene, |cpu| draw_instances(cpu, flat_view(), &[Instance::new(&pose)], &lines));
    assert!(picture == Bitmap::from_fn(SIDE, SIDE, |_, y| if y == 2 || y == 21 { WHITE } else { RED }));
}

#[test]
fn the_wireframe_has_each_polygon_edge_once() {
    let mut mesh = wall(0.0);
    mesh.positions.push(Vec3::new(40.0, 9.0, 0.0));
    mesh.corners.extend([1, 4, 2]);
    mesh.face_ends.push(7);
    (mesh.uv_sets, mesh.normals) = (Vec::new(), Attribute::per_corner(vec![Vec3::Z; 7]));
    let lines = lines_of(scene_of([(mesh, lit([1.0; 3]))]), Overlays { wireframe: true, ..Overlays::default() });
    assert_eq!(lines.in_scene.len(), 6);
}

#[test]
fn a_mesh_of_lines_is_drawn() {
    let scene = scene_of([(polygon(&[[0.0; 3], [0.0, 2.0, 0.0]]), lit([1.0; 3]))]);
    let [left, top, right, bottom] = extent(&still(scene, &Shot { size: [100; 2], ..Shot::default() }));
    assert!(right - left <= 2 && (91..=93).contains(&(bottom - top)), "{left} {top} {right} {bottom}");
}

#[test]
fn a_skeleton_shows_by_itself_only_where_there_is_no_mesh() {
    let mut scene = Scene::default();
    let root = Id::push(&mut scene.nodes, Node { role: Role::Joint, ..Node::default() });
    let transform = Transform { translation: Vec3::Y, ..Transform::IDENTITY };
    scene.nodes.push(Node { role: Role::Joint, parent: Some(root), transform, ..Node::default() });
    let [_, top, _, bottom] = extent(&still(scene.clone(), &Shot { size: [100; 2], ..Shot::default() }));
    assert!((91..=94).contains(&(bottom - top)), "{top} {bottom}");

    add(&mut scene, wall(0.0), lit([1.0; 3]));
    assert!(lines_of(scene.clone(), Overlays::default()).on_top.is_empty());
    assert!(!lines_of(scene, Overlays { skeleton: true, ..Overlays::default() }).on_top.is_empty());
}
