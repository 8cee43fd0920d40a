//! Each feature, on the sample: the back ends agree on it, and it changes the picture by more than they may differ.

use crate::agreement::{assert_agree, assert_differ, on_cpu, on_gpu};
use crate::puppet;
use kugutsu::animation::Pose;
use kugutsu::glam::{Mat4, Quat, Vec2, Vec3, Vec4};
use kugutsu::instance::{Appearance, MaterialState};
use kugutsu::render::{Backend, Bitmap, Camera, Frame, Instance, Lines, Overlays, RenderError, uv_checker};
use kugutsu::scene::{
    AlphaMode, Attribute, ColorSet, Filter, Image, ImageData, ImageId, Map, MapKind, Mapping, Material, MorphId,
    Skinning, Texture, UvSet, UvTransform, Weights, Wrap,
};
use kugutsu::{Model, Scene};
use std::sync::Arc;

/// The same view for every case, so that their pictures can be compared.
fn draw(backend: &mut dyn Backend, instances: &[Instance<'_>], overlays: Overlays) -> Result<Bitmap, RenderError> {
    let camera = Camera { target: Vec3::Y * 0.52, distance: 2.4, ..Camera::default() };
    let (model, mut lines) = (backend.model(), Lines::default());
    lines.add(model, &instances[0], overlays, &model.bounds(instances[0].pose));
    let background = Vec4::new(0.05, 0.06, 0.08, 1.0);
    backend.draw(&Frame { size: [320, 320], view: camera.view(1.0), background, instances, lines: &lines })
}

fn moving(scene: &Scene, time: f32) -> Pose {
    Pose::at(scene, &scene[scene.find_clip("walk").unwrap()], time)
}

fn posed(pose: &Pose) -> impl Fn(&mut dyn Backend) -> Result<Bitmap, RenderError> {
    |backend| draw(backend, &[Instance::new(pose)], Overlays::default())
}

fn picture_of(scene: Scene) -> Bitmap {
    let pose = moving(&scene, 0.2);
    on_gpu(&Arc::new(Model::new(scene)), &posed(&pose))
}

fn agreed(name: &str, model: Model) -> Bitmap {
    let pose = moving(&model, 0.2);
    assert_agree(name, &Arc::new(model), &posed(&pose))
}

fn add_image(scene: &mut Scene, bitmap: &Bitmap) -> ImageId {
    let data = Some(ImageData { bytes: bitmap.to_png().into(), file: None });
    ImageId::push(&mut scene.images, Image { data, ..Image::default() })
}

/// Holes, half-clear bands and solid ones.
fn lattice() -> Bitmap {
    Bitmap::from_fn(64, 64, |x, y| [230, (y * 4) as u8, 40, [0, 100, 255, 255][x as usize / 4 % 4]])
}

fn with_map(kind: MapKind, bitmap: &Bitmap, change: impl Fn(&mut Material)) -> Scene {
    let mut scene = puppet();
    let image = add_image(&mut scene, bitmap);
    for material in &mut scene.materials {
        material.maps.retain(|map| map.kind != kind);
        material.maps.insert(0, Map::new(kind, Texture::new(image)));
        material.alpha_mode = None;
        change(material);
    }
    scene
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_tolerance_refuses_a_wrong_pose_and_a_lost_texture() {
    let model = Model::new(puppet());
    let (pose, frame) = (moving(&model, 0.2), 1.0 / model.clips[0].frame_rate());
    let right = on_cpu(&model, &posed(&pose));
    let late = moving(&model, 0.2 + frame);
    assert_differ("one frame late", &right, &on_gpu(&Arc::new(model), &posed(&late)));
    let mut bare = puppet();
    bare.images[0].data = None;
    assert_differ("lost texture", &right, &picture_of(bare));
}

#[test]
#[ignore = "needs a graphics driver"]
fn maps_and_alpha() {
    let plain = agreed("puppet", Model::new(puppet()));
    let wave = |at: u32| (128.0 + 100.0 * (at as f32 * std::f32::consts::FRAC_PI_8).sin()) as u8;
    let bumps = Bitmap::from_fn(128, 128, |x, y| [wave(x), wave(y), 215, 255]);
    let stripes = Bitmap::from_fn(64, 64, |x, _| [wave(x), wave(x), wave(x), 255]);
    let tiles = Bitmap::from_fn(4, 4, |x, y| [x as u8 * 80, y as u8 * 80, 128, 255]);
    let placed = |material: &mut Material| {
        let texture = &mut material.maps[0].layers[0];
        texture.transform = UvTransform { offset: Vec2::new(-0.4, 0.2), rotation: 0.5, scale: Vec2::new(3.0, 2.0) };
        (texture.wrap, texture.filter) = ([Wrap::Mirror, Wrap::Clamp], Filter::Nearest);
    };
    let mut second_uvs = with_map(MapKind::BaseColor, &uv_checker(), |it| it.maps[0].layers[0].uv_set = "front".into());
    let mut colored = puppet();
    colored.materials.iter_mut().for_each(|material| material.vertex_colors = true);
    for (mesh, other) in second_uvs.meshes.iter_mut().zip(&mut colored.meshes) {
        let bounds = kugutsu::scene::Bounds::of(mesh.positions.iter().copied());
        let across = || mesh.positions.iter().map(|&position| (position - bounds.min) / bounds.size());
        let colors = Attribute { values: across().map(|it| it.extend(1.0)).collect(), mapping: Mapping::PerVertex };
        let uvs = Attribute {
            values: across().map(|it| Vec2::new(it.x, it.y + it.z)).collect(),
            mapping: Mapping::PerVertex,
        };
        other.color_sets = vec![ColorSet { name: String::new(), colors }];
        mesh.uv_sets.push(UvSet { name: "front".into(), uvs });
    }
    let cases = [
        ("normal-map-without-tangents", Model::new(with_map(MapKind::Normal, &bumps, |_| {}))),
        ("normal-map", Model::with_tangents(with_map(MapKind::Normal, &bumps, |_| {}))),
        ("emissive", Model::new(with_map(MapKind::Emissive, &stripes, |it| it.pbr.emissive = Vec3::X))),
        ("occlusion", Model::new(with_map(MapKind::Occlusion, &stripes, |_| {}))),
        ("metal", Model::new(with_map(MapKind::Metallic, &stripes, |it| it.pbr.metallic = 1.0))),
        ("unlit", Model::new(with_map(MapKind::BaseColor, &tiles, |it| it.unlit = true))),
        ("placed-map", Model::new(with_map(MapKind::BaseColor, &tiles, placed))),
        ("second-uv-set", Model::new(second_uvs)),
        ("vertex-colors", Model::new(colored)),
        ("blended", Model::new(with_map(MapKind::BaseColor, &lattice(), |it| it.double_sided = true))),
        (
            "masked",
            Model::new(with_map(MapKind::BaseColor, &lattice(), |it| it.alpha_mode = Some(AlphaMode::Mask(0.5)))),
        ),
    ];
    for (name, model) in cases {
        assert_differ(name, &agreed(name, model), &plain);
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn per_instance_state() {
    let mut scene = with_map(MapKind::Emissive, &lattice(), |it| it.pbr.emissive = Vec3::splat(0.1));
    let texture = Some(add_image(&mut scene, &lattice()));
    let (pose, model, same) = (moving(&scene, 0.2), Arc::new(Model::new(scene)), MaterialState::UNCHANGED);
    let swapped = MaterialState { texture, ..same };
    let picture = |name, state: MaterialState| {
        let appearance = Appearance::from(state);
        let changed = Instance { appearance: &appearance, ..Instance::new(&pose) };
        // An unchanged neighbour shows whether the state leaks from one instance to the next.
        let behind = Instance { placement: Mat4::from_translation(Vec3::new(-0.1, 0.0, -0.8)), ..Instance::new(&pose) };
        assert_agree(name, &model, &|backend| draw(backend, &[changed, behind], Overlays::default()))
    };
    let (plain, textured) = (picture("unchanged", same), picture("texture", swapped));
    assert_differ("texture", &textured, &plain);
    assert_differ("cut-off", &picture("cut-off", MaterialState { alpha_cutoff: Some(0.7), ..swapped }), &textured);
    for (name, state) in [
        ("tint", MaterialState { tint: Vec3::new(0.2, 1.0, 0.4), ..same }),
        ("opacity", MaterialState { opacity: 0.4, ..same }),
        ("scroll", MaterialState { uv_offset: Vec2::new(0.3, 0.2), ..same }),
        ("additive", MaterialState { additive: true, ..same }),
        ("emissive-strength", MaterialState { emissive_strength: 6.0, ..same }),
    ] {
        assert_differ(name, &picture(name, state), &plain);
    }
}

/// Twists every joint, which is where the two kinds of skinning part ways.
#[test]
#[ignore = "needs a graphics driver"]
fn dual_quaternions() {
    let twisted = |skinning: fn(usize) -> Skinning| {
        let mut scene = puppet();
        let mut pose = Pose::new(&scene);
        let joints = scene.skins[0].joints.len() as u32;
        for mesh in scene.meshes.iter_mut().filter(|mesh| mesh.weights.is_some()) {
            // Each vertex is shared evenly between its own joint and the next.
            let own = mesh.weights.take().unwrap();
            let pairs = (0..mesh.positions.len()).flat_map(|vertex| {
                let first = own.of(vertex)[0];
                [0, 1].map(|next| {
                    (vertex as u32, kugutsu::scene::Influence { joint: (first.joint + next) % joints, ..first })
                })
            });
            let skinning = skinning(mesh.positions.len());
            mesh.weights = Some(Weights { skinning, ..Weights::gather(mesh.positions.len(), pairs, 0) });
        }
        for &joint in &scene.skins[0].joints {
            let mut local = pose.local(joint);
            local.rotation *= Quat::from_rotation_y(1.1);
            local.scale *= 1.02;
            pose.set_local(joint, local);
        }
        pose.update();
        (Arc::new(Model::new(scene)), pose)
    };
    let picture = |name, (model, pose)| assert_agree(name, &model, &posed(&pose));
    let linear = picture("linear", twisted(|vertices| Skinning::Blended(vec![0.0; vertices])));
    let dual = picture("dual", twisted(|_| Skinning::DualQuaternion));
    let half = picture("half-dual", twisted(|vertices| Skinning::Blended(vec![0.5; vertices])));
    assert_differ("dual", &dual, &linear);
    assert_differ("half-dual", &half, &dual);
}

/// Splits each influence over nine copies of its joint, far past number 256. That must change nothing.
#[test]
#[ignore = "needs a graphics driver"]
fn many_joints_and_influences() {
    const COPIES: u32 = 80;
    let mut scene = puppet();
    let joints = scene.skins[0].joints.len() as u32;
    for skin in &mut scene.skins {
        assert_eq!(skin.joints.len() as u32, joints);
        skin.joints = skin.joints.repeat(COPIES as usize);
        skin.inverse_binds = skin.inverse_binds.repeat(COPIES as usize);
        // A joint number that is cut to eight bits lands on one of these.
        skin.inverse_binds[..256].fill(Mat4::ZERO);
    }
    for weights in scene.meshes.iter_mut().filter_map(|mesh| mesh.weights.as_mut()) {
        let own =
            (0..weights.ends.len()).flat_map(|vertex| weights.of(vertex).iter().map(move |it| (vertex as u32, *it)));
        let pairs = own.flat_map(|(vertex, it)| {
            (COPIES - 9..COPIES)
                .map(move |copy| (vertex, kugutsu::scene::Influence { joint: it.joint + copy * joints, ..it }))
        });
        *weights = Weights::gather(weights.ends.len(), pairs, 0);
        assert!(weights.max_influences() >= 9);
    }
    let split = agreed("many-joints", Model::new(scene));
    assert!(crate::agreement::Difference::new(&split, &picture_of(puppet())).is_tolerated());
}

#[test]
#[ignore = "needs a graphics driver"]
fn blend_shapes() {
    let model = Arc::new(Model::new(puppet()));
    let (rest, mut shaped) = (Pose::new(&model), Pose::new(&model));
    (0..model.morphs.len()).for_each(|morph| shaped.set_morph_weight(MorphId::new(morph), 3.0 - morph as f32 * 0.5));
    assert_differ("shapes", &assert_agree("shapes", &model, &posed(&shaped)), &on_gpu(&model, &posed(&rest)));
}

#[test]
#[ignore = "needs a graphics driver"]
fn mirrors_and_placements() {
    let mut scene = puppet();
    scene.materials.iter_mut().for_each(|material| material.double_sided = false);
    let model = Arc::new(Model::new(scene));
    let (pose, mut mirrored) = (moving(&model, 0.2), moving(&model, 0.6));
    for root in (0..model.nodes.len()).map(kugutsu::scene::NodeId::new).filter(|&it| model[it].parent.is_none()) {
        let local = mirrored.local(root);
        mirrored.set_local(root, kugutsu::scene::Transform { scale: local.scale * Vec3::new(-1.0, 1.0, 1.0), ..local });
    }
    mirrored.update();
    let placed = |pose, stretch: f32, x: f32| {
        let (scale, turn) = (Vec3::new(stretch, 0.8, 0.5), Quat::from_rotation_y(x));
        Instance { placement: Mat4::from_scale_rotation_translation(scale, turn, Vec3::X * x), ..Instance::new(pose) }
    };
    let instances = [
        placed(&pose, 0.7, -0.5),
        placed(&pose, -0.7, -0.17),
        placed(&mirrored, 0.7, 0.17),
        placed(&mirrored, -0.7, 0.5),
    ];
    assert_agree("mirrors", &model, &|backend| draw(backend, &instances, Overlays::default()));
}

#[test]
#[ignore = "needs a graphics driver"]
fn overlays_and_a_clear_background() {
    let model = Arc::new(Model::new(puppet()));
    let pose = moving(&model, 0.2);
    let (plain, none) = (on_gpu(&model, &posed(&pose)), Overlays::default());
    for (name, overlays) in [
        ("skeleton", Overlays { skeleton: true, ..none }),
        ("wireframe", Overlays { wireframe: true, ..none }),
        ("grid", Overlays { grid: true, axes: true, ..none }),
    ] {
        let picture = assert_agree(name, &model, &|backend| draw(backend, &[Instance::new(&pose)], overlays));
        assert_differ(name, &picture, &plain);
    }
    let appearance = MaterialState { opacity: 0.5, ..MaterialState::UNCHANGED }.into();
    let shot = kugutsu::render::Shot { background: [0; 4], appearance, ..Default::default() };
    assert_eq!(assert_agree("clear", &model, &|backend| shot.still(backend, &pose)).at(0, 0)[3], 0);
}
