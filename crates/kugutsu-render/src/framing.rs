//! Aims a camera so that a model fills the picture.

use crate::survey::Survey;
use crate::{Camera, Shown};
use glam::{Mat3A, Vec2, Vec3, Vec3A, Vec4};
use kugutsu_core::Model;
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::scene::Bounds;

/// The share of the picture that the model may fill.
const FILL: f32 = 0.92;

/// Gathers the points that must be in the picture, and then gives the nearest camera that sees them all.
#[derive(Clone, Copy, Debug)]
pub struct Framing {
    camera: Camera,
    to_camera: Mat3A,
    /// How much the view widens for each unit of depth, across and up.
    spread: Vec2,
    /// How far out the right, top, left and bottom planes must lie, measured at the origin's depth.
    planes: Vec4,
    /// The lowest and highest corner of the points, in the camera's axes.
    corners: [Vec3A; 2],
    /// The same in the world's.
    world: [Vec3A; 2],
}

impl Framing {
    /// Starts with no points. The angle, field of view and projection are those of `camera`.
    pub fn new(camera: &Camera, aspect: f32) -> Self {
        let empty = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
        Self {
            camera: *camera,
            to_camera: Mat3A::from_quat(camera.angle.rotation().inverse()),
            spread: Vec2::new(aspect, 1.0) * (camera.fov.to_radians() * 0.5).tan() * FILL,
            planes: Vec4::NEG_INFINITY,
            corners: empty,
            world: empty,
        }
    }

    /// Adds world-space points.
    pub fn add(&mut self, points: impl IntoIterator<Item = Vec3>) {
        let slope = if self.camera.orthographic { Vec2::ZERO } else { self.spread };
        let slopes = Vec4::new(slope.x, slope.y, slope.x, slope.y);
        for point in points.into_iter().map(Vec3A::from).filter(|point| point.is_finite()) {
            let seen = self.to_camera * point;
            self.planes = self.planes.max(Vec4::new(seen.x, seen.y, -seen.x, -seen.y) + slopes * seen.z);
            self.corners = [self.corners[0].min(seen), self.corners[1].max(seen)];
            self.world = [self.world[0].min(point), self.world[1].max(point)];
        }
    }

    /// Adds all that shows of `model` in `pose`: its vertices, or its skeleton if it has nothing else to show.
    ///
    /// Small pieces that lie very far from the rest are left out.
    pub fn add_pose(&mut self, model: &Model, pose: &Pose, shown: &Shown) {
        let ball = Survey::new(model, pose, shown).without_strays();
        let is_near = |point: &Vec3| ball.is_none_or(|(middle, radius)| point.distance(middle) < radius);
        let (mut deformer, mut vertices) = (Deformer::default(), Vec::new());
        for (node, instance) in shown.meshes(model, pose) {
            if instance.skin.is_some() || !model[instance.mesh].shapes.is_empty() {
                deformer.deform(model, pose, node, &mut vertices);
                self.add(vertices.iter().map(|it| it.position).filter(is_near));
            } else {
                let world = pose.world(node);
                let own = &model.draw_mesh(instance.mesh).vertices;
                self.add(own.iter().map(|it| world.transform_point3(it.position)).filter(is_near));
            }
        }
        if shown.is_skeleton_only(model) {
            self.add(crate::overlay::bones(model, pose).flatten());
        }
    }

    /// The points of both, which must have started alike.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        let both = |a: [Vec3A; 2], b: [Vec3A; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        Self {
            planes: self.planes.max(other.planes),
            corners: both(self.corners, other.corners),
            world: both(self.world, other.world),
            ..self
        }
    }

    /// The world-space box around the points.
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.world[0].into(), max: self.world[1].into() }
    }

    /// The camera. With no points, it is the one that the framing started from.
    pub fn camera(&self) -> Camera {
        let [low, high] = self.corners;
        let middle = low * 0.5 + high * 0.5;
        let diagonal = (high.as_dvec3() - low.as_dvec3()).length() as f32;
        if self.bounds().is_empty() || !diagonal.is_finite() {
            return self.camera;
        }
        // A single point has no size to go by.
        let size = if diagonal > 0.0 { diagonal } else { middle.abs().max_element().max(1.0) * 0.01 };
        let (upper, lower) = (Vec2::new(self.planes.x, self.planes.y), Vec2::new(self.planes.z, self.planes.w));
        let back = ((upper + lower) * 0.5 / self.spread).max_element();
        let distance = if self.camera.orthographic { back } else { back.max(high.z + size * 0.1) - middle.z };
        let target = self.camera.angle.rotation() * ((upper - lower) * 0.5).extend(middle.z);
        Camera { target, distance: distance.max(size * 0.1), reach: size * 2.0, ..self.camera }
    }
}
