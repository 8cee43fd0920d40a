//! The writers, on scenes that the tests build.

mod bvh;
mod glb;
mod gltf_animation;
mod gltf_scene;
mod obj;

use glam::{Mat4, Vec2, Vec3};
use kugutsu_core::Scene;
use kugutsu_core::animation::{Clip, NodeTracks, Tracks};
use kugutsu_core::scene::*;
use kugutsu_texture::Bitmap;

/// A unit square in the XY plane, facing +Z.
fn square() -> Mesh {
    let uvs = Attribute::per_corner(vec![Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    Mesh {
        name: "Square".into(),
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y],
        corners: vec![0, 1, 2, 3],
        face_ends: vec![4],
        normals: Attribute::per_corner(vec![Vec3::Z; 4]),
        uv_sets: vec![UvSet { name: "UVMap".into(), uvs }],
        ..Mesh::default()
    }
}

fn node(name: &str, parent: Option<usize>) -> Node {
    Node { name: name.into(), parent: parent.map(Id::new), ..Node::default() }
}

/// A node that shows the first mesh in the first material.
fn showing(name: &str, parent: Option<usize>) -> Node {
    let instance = MeshInstance { mesh: Id::new(0), materials: vec![Some(Id::new(0))], skin: None };
    Node { mesh: Some(instance), ..node(name, parent) }
}

fn joint(name: &str, parent: Option<usize>, translation: Vec3) -> Node {
    Node { role: Role::Joint, transform: Transform::from_translation(translation), ..node(name, parent) }
}

/// The square on the node `Tile`, in the material `Paint`.
fn tile() -> Scene {
    let materials = vec![Material { name: "Paint".into(), ..Material::default() }];
    Scene { nodes: vec![showing("Tile", None)], meshes: vec![square()], materials, ..Scene::default() }
}

/// Gives the first material a map, and returns the image file.
fn add_map(scene: &mut Scene, kind: MapKind, name: &str, color: [u8; 4]) -> Vec<u8> {
    let file = Bitmap::from_fn(2, 2, |_, _| color).to_png();
    let data = Some(ImageData { bytes: file.clone().into(), file: None });
    let image = Id::push(&mut scene.images, Image { name: name.into(), stored_paths: Vec::new(), data });
    scene.materials[0].maps.push(Map::new(kind, Texture::new(image)));
    file
}

/// Binds every vertex of the tile to `joints`, which are nodes with their weights.
fn add_skin(scene: &mut Scene, joints: &[(usize, f32)]) {
    let pairs = |vertex| joints.iter().zip(0..).map(move |(it, joint)| (vertex, Influence { joint, weight: it.1 }));
    scene.meshes[0].weights = Some(Weights::gather(4, (0..4).flat_map(pairs), 0));
    let (joints, inverse_binds) = joints.iter().map(|it| (Id::new(it.0), Mat4::IDENTITY)).unzip();
    scene.nodes[0].mesh.as_mut().unwrap().skin = Some(Id::push(&mut scene.skins, Skin { joints, inverse_binds }));
}

/// Adds a clip of two seconds that animates one node.
fn add_clip(scene: &mut Scene, name: &str, node: usize, fill: impl FnOnce(&mut NodeTracks)) {
    let mut tracks = NodeTracks::new(Id::new(node));
    fill(&mut tracks);
    scene.clips.push(Clip::new(&Tracks { nodes: vec![tracks], ..Tracks::new(name, 2.0) }));
}

#[track_caller]
fn assert_near(actual: &[f32], expected: &[f32]) {
    let near = actual.len() == expected.len() && actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-3);
    assert!(near, "{actual:?} is not {expected:?}");
}
