//! Merging, tried on every kind of rig that real files have.

use kugutsu::animation::{Clip, Pose};
use kugutsu::edit::{self, Space, Up};
use kugutsu::glam::{Quat, Vec3};
use kugutsu::scene::{Bounds, Node, NodeId, Transform};
use kugutsu::{LoadOptions, Scene};
use std::path::PathBuf;

/// The clips of `scene` as another tool would save them: in centimetres, Z up, in a namespace, below a group.
fn disguised(mut scene: Scene) -> Scene {
    edit::change_space(&mut scene, Space { unit: 0.01, up: Up::Z, ..Space::default() }).unwrap();
    let rotation = Quat::from_rotation_x(-90_f32.to_radians());
    let transform = Transform { rotation, scale: Vec3::splat(0.01), ..Transform::IDENTITY };
    let shifted = |node: NodeId| NodeId::new(node.index() + 1);
    let nodes = scene.nodes.iter().map(|node| Node {
        name: format!("rig:{}", node.name),
        parent: Some(node.parent.map_or(NodeId::new(0), shifted)),
        mesh: None,
        lod: None,
        ..node.clone()
    });
    let clips = scene.clips.iter().enumerate().map(|(index, clip)| {
        let mut tracks = clip.tracks();
        tracks.nodes.iter_mut().for_each(|it| it.node = shifted(it.node));
        Clip::new(&tracks).renamed(index.to_string())
    });
    let group = Node { name: "the group".into(), transform, ..Node::default() };
    Scene { nodes: [group].into_iter().chain(nodes).collect(), clips: clips.collect(), ..scene }
}

/// How far the model's corners are from where they should be, as a share of its size.
fn worst_error(own: &Scene, merged: &Scene) -> f32 {
    let boxes = own.moved_bounds();
    let points = |pose: Pose| {
        let placed = boxes.iter().zip(pose.world_matrices().to_vec());
        let corners = |it: &Bounds| if it.is_empty() { [Vec3::ZERO; 2] } else { [it.min, it.max] };
        placed.flat_map(|(it, world)| corners(it).map(|point| world.transform_point3(point))).collect::<Vec<Vec3>>()
    };
    let size = Bounds::of(points(Pose::new(own))).size().length().max(0.01);
    let moments = merged.clips.iter().flat_map(|clip| [0.0, 0.37, 0.81].map(|share| (clip, clip.duration() * share)));
    let errors = moments.flat_map(|(clip, time)| {
        let expected = points(Pose::at(own, &own.clips[clip.name().parse::<usize>().unwrap()], time));
        expected.into_iter().zip(points(Pose::at(merged, clip, time))).map(|(a, b)| a.distance(b) / size)
    });
    errors.fold(0.0, f32::max)
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn every_real_model_takes_its_clips_back_from_another_space() {
    let models = PathBuf::from(std::env::var_os("KUGUTSU_MODELS").expect("KUGUTSU_MODELS is not set"));
    let options = LoadOptions { find_textures: false, ..LoadOptions::default() };
    let (mut tried, mut faults) = (0, Vec::new());
    for path in kugutsu::find_models(models.join("fbx")).map(Result::unwrap) {
        let Some(own) = options.load_scene(&path).ok().filter(|it| it.clips.iter().any(Clip::moves)) else { continue };
        let mut merged = Scene { clips: Vec::new(), warnings: Vec::new(), ..own.clone() };
        let result = edit::merge_clips(&mut merged, &disguised(own.clone()), "clips");
        merged.check().unwrap();
        let error = worst_error(&own, &merged);
        if result.is_err() || error > 1e-3 || !merged.warnings.is_empty() {
            faults.push(format!("{}: off by {error}, {:?}, {:?}", path.display(), result.err(), merged.warnings));
        }
        tried += 1;
    }
    println!("{tried} animated models");
    assert!(tried > 30 && faults.is_empty(), "{}", faults.join("\n"));
}
