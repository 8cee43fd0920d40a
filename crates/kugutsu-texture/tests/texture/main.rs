//! Finding, decoding and resolving textures, on images and scenes that the tests build.

mod decode;
mod find;
mod surface;

use glam::{Vec2, Vec3};
use kugutsu_core::Scene;
use kugutsu_core::scene::{Attribute, Id, Image, Map, MapKind, Material, Mesh, MeshInstance, Node, Texture, UvSet};
use kugutsu_texture::Bitmap;

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const WHITE: [u8; 4] = [255; 4];

fn plain(color: [u8; 4]) -> Bitmap {
    Bitmap::from_fn(2, 2, |_, _| color)
}

/// A triangle with two UV sets, whose material `Skin` has one map for each of `images`.
fn scene_with(images: Vec<(MapKind, Image)>) -> Scene {
    let set = |name: &str| UvSet { name: name.into(), uvs: Attribute::per_corner(vec![Vec2::ZERO; 3]) };
    let mesh = Mesh {
        positions: vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        corners: vec![0, 1, 2],
        face_ends: vec![3],
        normals: Attribute::per_corner(vec![Vec3::Z; 3]),
        uv_sets: vec![set("UVMap"), set("Lightmap")],
        ..Mesh::default()
    };
    let maps = images.iter().enumerate().map(|(index, (kind, _))| Map::new(*kind, Texture::new(Id::new(index))));
    let instance = MeshInstance { mesh: Id::new(0), materials: vec![Some(Id::new(0))], skin: None };
    Scene {
        nodes: vec![Node { mesh: Some(instance), ..Node::default() }],
        meshes: vec![mesh],
        materials: vec![Material { name: "Skin".into(), maps: maps.collect(), ..Material::default() }],
        images: images.into_iter().map(|(_, image)| image).collect(),
        ..Scene::default()
    }
}
