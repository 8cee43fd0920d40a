//! Scenes to test on.

use glam::{Quat, Vec3, vec3};
use kugutsu_core::Scene;
use kugutsu_core::animation::{Clip, NodeTracks, Pose, Track, Tracks};
use kugutsu_core::scene::{Camera, CameraId, Node, NodeId, Projection, Role, Transform};

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.distance(expected) < 1e-3 * expected.length().max(1.0), "{actual} is not {expected}");
}

pub fn degrees(axis: Vec3, angle: f32) -> Quat {
    Quat::from_axis_angle(axis, angle.to_radians())
}

pub fn add(scene: &mut Scene, name: &str, parent: Option<NodeId>, role: Role, transform: Transform) -> NodeId {
    NodeId::push(&mut scene.nodes, Node { name: name.into(), parent, role, transform, ..Node::default() })
}

/// It sees 4 m of height, from 0.5 m away.
pub fn add_camera(scene: &mut Scene, node: NodeId) {
    let projection = Projection::Orthographic { height: 4.0 };
    let camera = Camera { name: String::new(), projection, aspect: 1.0, near: 0.5, far: 9.0 };
    scene[node].camera = Some(CameraId::push(&mut scene.cameras, camera));
}

/// The node whose name ends in `name`.
pub fn node(scene: &Scene, name: &str) -> NodeId {
    NodeId::new(scene.nodes.iter().position(|node| node.name.ends_with(name)).expect(name))
}

pub fn clip(name: &str, duration: f32, nodes: impl IntoIterator<Item = NodeTracks>) -> Clip {
    Clip::new(&Tracks { nodes: nodes.into_iter().collect(), ..Tracks::new(name, duration) })
}

pub fn moving(node: NodeId, keys: impl IntoIterator<Item = (f32, Vec3)>) -> NodeTracks {
    NodeTracks { translation: keys.into_iter().collect(), ..NodeTracks::new(node) }
}

pub fn turning(node: NodeId, keys: impl IntoIterator<Item = (f32, Quat)>) -> NodeTracks {
    NodeTracks { rotation: keys.into_iter().collect(), ..NodeTracks::new(node) }
}

/// Where the joint `name` is at `time` in the scene's last clip.
pub fn place(scene: &Scene, name: &str, time: f32) -> Vec3 {
    Pose::at(scene, scene.clips.last().unwrap(), time).world(node(scene, name)).w_axis.truncate()
}

/// Each joint with its parent and its offset from it, in metres. The hips are 1 m above the feet.
pub const BODY: [(&str, &str, Vec3); 11] = [
    ("Hips", "", vec3(0.0, 1.0, 0.0)),
    ("Spine", "Hips", vec3(0.0, 0.3, 0.0)),
    ("Head", "Spine", vec3(0.0, 0.3, 0.05)),
    ("LeftArm", "Spine", vec3(0.2, 0.2, 0.0)),
    ("LeftHand", "LeftArm", vec3(0.5, 0.0, 0.0)),
    ("LeftUpLeg", "Hips", vec3(0.1, 0.0, 0.0)),
    ("LeftKnee", "LeftUpLeg", vec3(0.0, -0.5, 0.0)),
    ("LeftFoot", "LeftKnee", vec3(0.0, -0.5, 0.0)),
    ("RightUpLeg", "Hips", vec3(-0.1, 0.0, 0.0)),
    ("RightKnee", "RightUpLeg", vec3(0.0, -0.5, 0.0)),
    ("RightFoot", "RightKnee", vec3(0.0, -0.5, 0.0)),
];

/// How a file stores the [`BODY`].
#[derive(Clone, Copy)]
pub struct Build {
    pub prefix: &'static str,
    /// Times as long as in [`BODY`].
    pub legs: f32,
    /// A group above the hips, which the joints' own numbers make up for.
    pub group: Option<(Quat, f32)>,
    /// From the axes of the joint with this index to the world's, in the standing pose.
    pub axes: fn(usize) -> Quat,
}

impl Build {
    pub const PLAIN: Self = Self { prefix: "", legs: 1.0, group: None, axes: |_| Quat::IDENTITY };

    fn parent(joint: usize) -> Option<usize> {
        BODY.iter().position(|it| it.0 == BODY[joint].1)
    }

    /// The stored transform of a joint that has `offset` and `turn` in the plain build.
    fn stored(&self, joint: usize, offset: Vec3, turn: Quat) -> Transform {
        let (group_turn, group_scale) = self.group.unwrap_or((Quat::IDENTITY, 1.0));
        let outer = Self::parent(joint).map_or(group_turn, self.axes).inverse();
        Transform {
            translation: outer * offset / group_scale,
            rotation: outer * turn * (self.axes)(joint),
            scale: Vec3::ONE,
        }
    }

    fn offset(&self, joint: usize) -> Vec3 {
        let (name, _, offset) = BODY[joint];
        if ["Hips", "Knee", "Foot"].iter().any(|end| name.ends_with(end)) { offset * self.legs } else { offset }
    }

    pub fn standing(&self) -> Scene {
        let mut scene = Scene::default();
        let group = self.group.map(|(rotation, scale)| {
            let transform = Transform { rotation, scale: Vec3::splat(scale), ..Transform::IDENTITY };
            add(&mut scene, "Armature", None, Role::Object, transform)
        });
        for (joint, (name, parent, _)) in BODY.into_iter().enumerate() {
            let parent = Self::parent(joint).map(|_| node(&scene, parent)).or(group);
            let transform = self.stored(joint, self.offset(joint), Quat::IDENTITY);
            add(&mut scene, &format!("{}{name}", self.prefix), parent, Role::Joint, transform);
        }
        scene
    }

    /// With a take of one second, in which the hips go 2 m forward, the left leg swings forward to the horizontal and
    /// the left arm rises to the vertical.
    pub fn walking(&self, take: &str) -> Scene {
        let mut scene = self.standing();
        let acts = [
            (0, Vec3::Z * 2.0, Quat::IDENTITY),
            (5, Vec3::ZERO, degrees(Vec3::X, -90.0)),
            (3, Vec3::ZERO, degrees(Vec3::Z, 90.0)),
        ];
        let tracks = acts.map(|(joint, travel, turn)| {
            let ends = [(0.0, Vec3::ZERO, Quat::IDENTITY), (1.0, travel, turn)];
            let ends = ends.map(|(time, travel, turn)| (time, self.stored(joint, self.offset(joint) + travel, turn)));
            let rotation = Track::from_iter(ends.map(|(time, it)| (time, it.rotation)));
            NodeTracks {
                rotation,
                ..moving(node(&scene, BODY[joint].0), ends.map(|(time, it)| (time, it.translation)))
            }
        });
        scene.clips.push(clip(take, 1.0, tracks));
        scene
    }
}
