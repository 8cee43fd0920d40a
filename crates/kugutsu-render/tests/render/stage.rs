//! Builds scenes, and draws them with cameras that make the arithmetic easy.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::{Mat4, Vec2, Vec3, Vec4};
use kugutsu_core::animation::Pose;
use kugutsu_core::instance::{Appearance, MaterialState};
use kugutsu_core::scene::*;
use kugutsu_core::{Limits, Model};
use kugutsu_render::*;
use kugutsu_texture::Surfaces;

pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const WHITE: [u8; 4] = [255; 4];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

/// The sRGB values of a quarter, a half and three quarters of full light: 1.055 x^(1/2.4) - 0.055.
pub const QUARTER: u8 = 137;
pub const HALF: u8 = 188;
pub const THREE_QUARTERS: u8 = 225;

/// The side of the test pictures, which is more than one band of rows.
pub const SIDE: u32 = 32;

pub fn polygon(points: &[[f32; 3]]) -> Mesh {
    let count = points.len() as u32;
    Mesh {
        positions: points.iter().map(|&point| point.into()).collect(),
        corners: (0..count).collect(),
        face_ends: vec![count],
        normals: Attribute::per_corner(vec![Vec3::Z; points.len()]),
        ..Mesh::default()
    }
}

/// Gives a quad the whole image, with the bottom left at its first corner.
pub fn mapped(mut quad: Mesh) -> Mesh {
    let uvs = Attribute::per_corner(vec![Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    quad.uv_sets.push(UvSet { name: String::new(), uvs });
    quad
}

/// Faces +Z.
pub fn rectangle([left, bottom]: [f32; 2], [right, top]: [f32; 2], z: f32) -> Mesh {
    mapped(polygon(&[[left, bottom, z], [right, bottom, z], [right, top, z], [left, top, z]]))
}

/// Fills the picture of [`flat_view`].
pub fn wall(z: f32) -> Mesh {
    rectangle([0.0; 2], [SIDE as f32; 2], z)
}

pub fn lit(color: [f32; 3]) -> Material {
    Material { pbr: Pbr { base_color: color.into(), roughness: 1.0, ..Pbr::default() }, ..Material::default() }
}

pub fn unlit(color: [f32; 3]) -> Material {
    Material { unlit: true, ..lit(color) }
}

pub fn add(scene: &mut Scene, mesh: Mesh, material: Material) -> NodeId {
    let materials = vec![Some(Id::push(&mut scene.materials, material))];
    let mesh = Some(MeshInstance { mesh: Id::push(&mut scene.meshes, mesh), materials, skin: None });
    Id::push(&mut scene.nodes, Node { mesh, ..Node::default() })
}

pub fn add_image(scene: &mut Scene, width: u32, pixels: &[[u8; 4]]) -> ImageId {
    let bytes = Bitmap { width, height: pixels.len() as u32 / width, pixels: pixels.to_vec() }.to_png().into();
    Id::push(&mut scene.images, Image { data: Some(ImageData { bytes, file: None }), ..Image::default() })
}

pub fn scene_of(items: impl IntoIterator<Item = (Mesh, Material)>) -> Scene {
    let mut scene = Scene::default();
    items.into_iter().for_each(|(mesh, material)| _ = add(&mut scene, mesh, material));
    scene
}

/// One unit is one pixel, with the origin at the bottom left, and Z from -10 to 10 is seen.
pub fn flat_view() -> View {
    View { from_world: Mat4::IDENTITY, projection: orthographic(0.0, SIDE as f32, 0.0, SIDE as f32, -10.0, 10.0) }
}

/// From the origin, 90 degrees wide: `(x, y, -d)` shows in column `16 + 16 x / d` and row `16 - 16 y / d`.
pub fn deep_view() -> View {
    View { from_world: Mat4::IDENTITY, projection: perspective(90_f32.to_radians(), 1.0, 0.5, 100.0) }
}

pub fn with_renderer<T>(scene: Scene, job: impl FnOnce(&mut CpuRenderer<'_>) -> T) -> T {
    let model = Model::new(scene);
    job(&mut CpuRenderer::new(&model, &Surfaces::new(&model, &Limits::default())))
}

/// On black.
pub fn draw_instances(cpu: &mut CpuRenderer<'_>, view: View, instances: &[Instance<'_>], lines: &Lines) -> Bitmap {
    cpu.draw(&Frame { size: [SIDE; 2], view, background: Vec4::W, instances, lines }).unwrap()
}

pub fn draw_in(scene: Scene, view: View, state: MaterialState) -> Bitmap {
    let (pose, appearance) = (Pose::new(&scene), Appearance::from(state));
    let instance = Instance { appearance: &appearance, ..Instance::new(&pose) };
    with_renderer(scene, |cpu| draw_instances(cpu, view, &[instance], &Lines::default()))
}

pub fn draw(scene: Scene) -> Bitmap {
    draw_in(scene, flat_view(), MaterialState::default())
}

pub fn still(scene: Scene, shot: &Shot) -> Bitmap {
    let pose = Pose::new(&scene);
    with_renderer(scene, |cpu| shot.still(cpu, &pose).unwrap())
}

/// The left, top, right and bottom of all that is not the default background.
pub fn extent(picture: &Bitmap) -> [u32; 4] {
    let places = (0..picture.height).flat_map(|y| (0..picture.width).map(move |x| (x, y)));
    let drawn = places.filter(|&(x, y)| picture.at(x, y) != Shot::BACKGROUND);
    drawn.fold([u32::MAX, u32::MAX, 0, 0], |[l, t, r, b], (x, y)| [l.min(x), t.min(y), r.max(x + 1), b.max(y + 1)])
}

pub fn grey(value: u8) -> [u8; 4] {
    [value, value, value, 255]
}

#[track_caller]
pub fn assert_near(found: [u8; 4], expected: [u8; 4]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_all(picture: &Bitmap, expected: [u8; 4]) {
    picture.pixels.iter().for_each(|&pixel| assert_near(pixel, expected));
}
