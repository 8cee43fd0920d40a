use crate::rig::{Dice, JOINTS, rig};
use kugutsu_core::Model;
use kugutsu_core::animation::{Clip, Deformer, Key, Player, Pose, Repeat, Track};
use kugutsu_core::glam::{Mat3, Mat4, Quat, Vec2, Vec3, Vec4};
use kugutsu_core::scene::{Attribute, Id, Map, MapKind, Material, Skinning, Texture, UvSet};
use proptest::prelude::*;

/// Sampling by the definition, with `mix` for the way between two keys.
fn by_hand<T: Copy>(track: &Track<T>, time: f32, rest: T, mix: impl Fn(T, T, f32) -> T) -> T {
    match track.times.iter().position(|&key| key > time) {
        None => track.values.last().copied().unwrap_or(rest),
        Some(0) => track.values[0],
        Some(next) => {
            let t = (time - track.times[next - 1]) / (track.times[next] - track.times[next - 1]);
            mix(track.values[next - 1], track.values[next], t)
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn a_packed_clip_plays_its_tracks(seed: u64, time in prop_oneof![-0.2_f32..1.2, (0..17).prop_map(|it| it as f32 / 16.0)]) {
        let (scene, tracks) = rig(seed, true);
        for clip in [&scene.clips[0], &Clip::new(&scene.clips[0].tracks())] {
            let pose = Pose::at(&scene, clip, time);
            for (node, own) in scene.nodes.iter().zip(&tracks.nodes) {
                let (local, rest) = (pose.local(own.node), node.transform);
                prop_assert!(local.translation.distance(by_hand(&own.translation, time, rest.translation, Vec3::lerp)) < 1e-5);
                prop_assert!(local.scale.distance(by_hand(&own.scale, time, rest.scale, Vec3::lerp)) < 1e-5);
                prop_assert!(local.rotation.distance(by_hand(&own.rotation, time, rest.rotation, Quat::slerp)) < 2e-3);
                let parent = node.parent.map_or(Mat4::IDENTITY, |parent| pose.world(parent));
                prop_assert!(pose.world(own.node).abs_diff_eq(parent * local.matrix(), 1e-4));
            }
        }
    }

    #[test]
    fn skinning_is_the_weighted_sum_of_the_palette(seed: u64, is_stretchy: bool, time in 0.0_f32..1.0) {
        let model = Model::new(rig(seed, is_stretchy).0);
        let (pose, mut vertices) = (Pose::at(&model, &model.clips[0], time), Vec::new());
        Deformer::default().deform(&model, &pose, Id::new(0), &mut vertices);
        let (mesh, palette) = (&model.meshes[0], pose.palette(&model.skins[0]).collect::<Vec<_>>());
        let bounds = [model.bounds(&pose), model.clip_bounds(Id::new(0))];
        for (index, vertex) in vertices.iter().enumerate() {
            let matrix: Mat4 = mesh.weights.as_ref().unwrap().of(index).iter().map(|it| palette[it.joint as usize] * it.weight).sum();
            let lift = if index == 4 { (time * 2.0 - 1.0).max(0.0) } else { 0.0 };
            prop_assert!(vertex.position.distance(matrix.transform_point3(mesh.positions[index] + Vec3::Y * lift)) < 1e-4);
            prop_assert!(bounds.iter().all(|it| vertex.position.clamp(it.min, it.max).distance(vertex.position) < 0.01));
            let linear = if is_stretchy { Mat3::from_mat4(matrix).inverse().transpose() } else { Mat3::from_mat4(matrix) };
            if index / 3 != 1 && matrix.determinant().abs() > 1e-3 {
                prop_assert!(vertex.normal.distance((linear * mesh.normals.values[index]).normalize()) < 1e-2);
            }
        }
    }

    #[test]
    fn dual_quaternion_skinning_mixes_rigid_motions(seed: u64, time in 0.0_f32..0.5) {
        let (mut scene, mut dice) = (rig(seed, false).0, Dice(seed));
        let shares: Vec<f32> = scene.meshes[0].positions.iter().map(|_| (dice.share() * 2.0).min(1.0)).collect();
        scene.meshes[0].weights.as_mut().unwrap().skinning = Skinning::Blended(shares.clone());
        scene.meshes[0].tangents = Some(Attribute::per_corner(vec![Vec4::new(0.0, 1.0, 0.0, -1.0); shares.len()]));
        scene.meshes[0].uv_sets.push(UvSet { name: String::new(), uvs: Attribute::per_corner(vec![Vec2::ZERO; shares.len()]) });
        let mut material = Material::default();
        material.maps.push(Map::new(MapKind::Normal, Texture::new(Id::new(0))));
        scene.nodes[0].mesh.as_mut().unwrap().materials.push(Some(Id::push(&mut scene.materials, material)));
        let model = Model::with_tangents(scene);
        let (pose, mut vertices, mut tangents) = (Pose::at(&model, &model.clips[0], time), Vec::new(), Vec::new());
        Deformer::default().deform(&model, &pose, Id::new(0), &mut vertices);
        Deformer::default().deform_tangents(&model, &pose, Id::new(0), &mut tangents);
        let (mesh, palette) = (&model.meshes[0], pose.palette(&model.skins[0]).collect::<Vec<_>>());
        for (index, share) in shares.into_iter().enumerate() {
            let influences = mesh.weights.as_ref().unwrap().of(index);
            let turn = |joint: u32| Quat::from_mat4(&palette[joint as usize]);
            let (mut real, mut dual, mut linear) = (Quat::IDENTITY * 0.0, Quat::IDENTITY * 0.0, Mat4::ZERO);
            for it in influences {
                let weighted = turn(it.joint) * it.weight.copysign(turn(it.joint).dot(turn(influences[0].joint)));
                real += weighted;
                dual += Quat::from_vec4(palette[it.joint as usize].w_axis.with_w(0.0)) * weighted;
                linear += palette[it.joint as usize] * it.weight;
            }
            let rigid = Mat4::from_rotation_translation(real.normalize(), (dual * real.conjugate()).xyz() / real.length_squared());
            let matrix = rigid * share + linear * (1.0 - share);
            prop_assert!(vertices[index].position.distance(matrix.transform_point3(mesh.positions[index])) < 1e-3);
            prop_assert!(tangents[index].truncate().distance(matrix.transform_vector3(Vec3::Y.reject_from(mesh.normals.values[index])).normalize()) < 1e-2);
            let normal = (Mat3::from_mat4(matrix).inverse().transpose() * mesh.normals.values[index]).normalize();
            prop_assert!(matrix.determinant().abs() < 1e-3 || vertices[index].normal.distance(normal) < 1e-2);
            prop_assert_eq!(tangents[index].w, -matrix.determinant().signum());
        }
    }

    #[test]
    fn baking_and_reducing_each_stay_within_their_tolerance(seed: u64, tolerance in 1e-4_f32..1e-2) {
        let [a, b, c] = [0; 3].map({
            let mut dice = Dice(seed);
            move |_| dice.vector()
        });
        let curve = |t: f64| ((a * t as f32 + b) * t as f32 + c) * t as f32;
        let mut baked = Track::constant(Vec3::ZERO);
        baked.follow(&curve, 0.0, (2.0, curve(2.0)), tolerance);
        let reduced = baked.reduced(tolerance * 4.0);
        prop_assert!(reduced.times.len() <= baked.times.len() && baked.times.len() < 600);
        for time in (0..=500).map(|step| step as f32 / 250.0) {
            prop_assert!(baked.sample(time).unwrap().distance(curve(time.into())) <= tolerance * 1.05);
            prop_assert!(reduced.sample(time).unwrap().distance(curve(time.into())) <= tolerance * 5.05);
        }
    }
}

#[test]
fn reducing_keeps_a_step_and_drops_a_straight_run() {
    let track: Track<f32> =
        [(0.0, 0.0), (1.0, 1.0), (2.0, 2.0), (2.0, 7.0), (3.0, 7.0), (4.0, 7.0)].into_iter().collect();
    assert_eq!(track.reduced(1e-3), [(0.0, 0.0), (2.0, 2.0), (2.0, 7.0), (4.0, 7.0)].into_iter().collect());
}

#[test]
fn noise_cannot_make_a_derived_track_grow_without_end() {
    let times: Vec<f32> = (0..1000).map(|key| key as f32).collect();
    let track = Track::derived(&[&times], 1e-6, |time| Dice(u64::from(time.to_bits()).pow(2)).share());
    assert!(track.times.len() < 50_000 && times.iter().all(|time| track.times.contains(time)));
}

#[test]
fn a_player_loops_or_holds() {
    let mut player = Player::new(Model::new(rig(1, false).0));
    player.advance(2.75);
    assert_eq!((player.time(), player.pose().morph_weights()), (0.75, &[0.5][..]));
    player.play(Id::new(0), Repeat::Once);
    player.advance(2.75);
    assert_eq!((player.time(), player.is_finished(), player.pose().world_matrices().len()), (1.0, true, JOINTS));
}
