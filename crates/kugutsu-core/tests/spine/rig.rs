//! A random skinned, morphing, animated scene.

use kugutsu_core::animation::{Clip, Key, NodeTracks, Track, Tracks};
use kugutsu_core::glam::{Quat, Vec3, Vec4};
use kugutsu_core::scene::*;

pub const JOINTS: usize = 21;

pub struct Dice(pub u64);

impl Dice {
    /// From 0 to 1.
    pub fn share(&mut self) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.share() * count as f32) as usize
    }

    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.share(), self.share(), self.share()) * 2.0 - 1.0
    }

    pub fn rotation(&mut self) -> Quat {
        Quat::from_vec4(Vec4::from((self.vector(), self.share() - 0.5)).normalize())
    }

    /// Up to eight keys on a coarse grid, so that steps and shared times both occur.
    fn track<T: Key>(&mut self, value: impl Fn(&mut Self) -> T) -> Track<T> {
        let mut times: Vec<f32> = (0..self.below(9)).map(|_| self.below(17) as f32 / 16.0).collect();
        times.sort_by(f32::total_cmp);
        times.into_iter().map(|time| (time, value(self))).collect()
    }
}

pub fn rig(seed: u64, is_stretchy: bool) -> (Scene, Tracks) {
    let dice = &mut Dice(seed);
    let scale = |dice: &mut Dice| if is_stretchy { dice.vector() * 0.3 + 1.0 } else { Vec3::ONE };
    let (mut scene, mut tracks) = (Scene::default(), Tracks::new("random", 1.0));
    for index in 0..JOINTS {
        let transform = Transform { translation: dice.vector(), rotation: dice.rotation(), scale: scale(dice) };
        let parent = (index > 0).then(|| Id::new(dice.below(index)));
        let node = Id::push(&mut scene.nodes, Node { parent, transform, ..Node::default() });
        let (translation, rotation, scale) = (dice.track(Dice::vector), dice.track(Dice::rotation), dice.track(scale));
        tracks.nodes.push(NodeTracks { translation, rotation, scale, ..NodeTracks::new(node) });
    }
    let morph = Id::push(&mut scene.morphs, Morph::default());
    tracks.morphs.push((morph, Track { times: vec![0.5, 1.0], values: vec![0.0, 1.0] }));

    let vertices = 99;
    let pulls: Vec<_> = (0..400)
        .map(|_| (dice.below(vertices) as u32, Influence { joint: dice.below(JOINTS) as u32, weight: dice.share() }))
        .collect();
    let mesh = Mesh {
        positions: (0..vertices).map(|_| dice.vector()).collect(),
        corners: (0..vertices as u32).collect(),
        face_ends: (3..=vertices as u32).step_by(3).collect(),
        normals: Attribute::per_corner((0..vertices).map(|_| dice.rotation() * Vec3::X).collect()),
        weights: Some(Weights::gather(vertices, pulls.into_iter(), 0)),
        shapes: vec![BlendShape {
            name: String::new(),
            morph,
            full_weight: 1.0,
            vertices: vec![4],
            offsets: vec![Vec3::Y],
        }],
        ..Mesh::default()
    };
    let inverse_binds = (0..JOINTS).map(|_| Transform::from_translation(dice.vector()).matrix()).collect();
    let skin = Id::push(&mut scene.skins, Skin { joints: (0..JOINTS).map(Id::new).collect(), inverse_binds });
    scene.nodes[0].mesh =
        Some(MeshInstance { mesh: Id::push(&mut scene.meshes, mesh), materials: Vec::new(), skin: Some(skin) });
    scene.clips.push(Clip::new(&tracks));
    scene.check().unwrap();
    (scene, tracks)
}
