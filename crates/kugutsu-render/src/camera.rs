//! Where a model is seen from.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::{Mat4, Quat, Vec2, Vec3};

/// A direction to look from, in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angle {
    /// Around the vertical axis: 0 is from the front (+Z), and 90 from the right (+X).
    pub yaw: f32,
    /// Above the horizon: 90 is from straight above.
    pub pitch: f32,
}

impl Angle {
    /// From the front, a little to the right and above: the default.
    pub const THREE_QUARTER: Self = Self::new(30.0, 15.0);
    /// From +Z.
    pub const FRONT: Self = Self::new(0.0, 0.0);

    /// The usual views, by name.
    pub const PRESETS: [(&str, Self); 8] = [
        ("three-quarter", Self::THREE_QUARTER),
        ("front", Self::FRONT),
        ("back", Self::new(180.0, 0.0)),
        ("left", Self::new(-90.0, 0.0)),
        ("right", Self::new(90.0, 0.0)),
        ("top", Self::new(0.0, 90.0)),
        ("bottom", Self::new(0.0, -90.0)),
        ("isometric", Self::new(45.0, 35.264_39)),
    ];

    /// An angle in degrees.
    pub const fn new(yaw: f32, pitch: f32) -> Self {
        Self { yaw, pitch }
    }

    /// The preset called `name`.
    pub fn preset(name: &str) -> Option<Self> {
        Self::PRESETS.iter().find(|(it, _)| it.eq_ignore_ascii_case(name)).map(|&(_, angle)| angle)
    }

    /// From the camera's space (X right, Y up, Z towards the viewer) to the world.
    pub fn rotation(self) -> Quat {
        Quat::from_rotation_y(self.yaw.to_radians()) * Quat::from_rotation_x(-self.pitch.to_radians())
    }
}

impl Default for Angle {
    fn default() -> Self {
        Self::THREE_QUARTER
    }
}

/// A camera that orbits a point. [`Framing`](crate::Framing) aims one at a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The point in the middle of the picture.
    pub target: Vec3,
    /// The direction that it looks from.
    pub angle: Angle,
    /// From the target to the eye.
    pub distance: f32,
    /// The full vertical field of view, in degrees.
    pub fov: f32,
    /// Rays are parallel, and the picture shows as much at the target as it would in perspective.
    pub orthographic: bool,
    /// How far from the target there can be something to draw. It places the clipping planes.
    pub reach: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self { target: Vec3::ZERO, angle: Angle::default(), distance: 4.0, fov: 30.0, orthographic: false, reach: 2.0 }
    }
}

impl Camera {
    /// Where it is.
    pub fn eye(&self) -> Vec3 {
        self.target + self.angle.rotation() * Vec3::Z * self.distance
    }

    /// The height of the picture at the target, in the model's units.
    pub fn height(&self) -> f32 {
        2.0 * self.distance * (self.fov.to_radians() * 0.5).tan()
    }

    /// Turns around the target by so many degrees, and stops at the poles.
    pub fn orbit(&mut self, yaw: f32, pitch: f32) {
        self.angle = Angle::new(self.angle.yaw + yaw, (self.angle.pitch + pitch).clamp(-90.0, 90.0));
    }

    /// Moves right and up, in picture heights.
    pub fn pan(&mut self, by: Vec2) {
        let shift = by * self.height();
        self.target += self.angle.rotation() * shift.extend(0.0);
        self.reach += shift.length();
    }

    /// Makes things `factor` times as large.
    pub fn zoom(&mut self, factor: f32) {
        self.distance = (self.distance / factor).clamp(self.reach * 1e-4, self.reach * 1e3);
    }

    /// The distances of the near and far clipping planes.
    pub fn depth_range(&self) -> [f32; 2] {
        let near = self.distance - self.reach;
        [if self.orthographic { near } else { near.max(self.distance * 0.02) }, self.distance + self.reach]
    }

    /// The matrices for a picture whose width over height is `aspect`.
    pub fn view(&self, aspect: f32) -> View {
        let [near, far] = self.depth_range();
        let projection = if self.orthographic {
            let half = Vec2::new(aspect, 1.0) * self.height() * 0.5;
            orthographic(-half.x, half.x, -half.y, half.y, near, far)
        } else {
            perspective(self.fov.to_radians(), aspect, near, far)
        };
        let turn = Mat4::from_quat(self.angle.rotation().inverse());
        View { from_world: turn * Mat4::from_translation(-self.eye()), projection }
    }
}

/// A camera as matrices. Any camera of your own will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// From the world to the camera's space, which looks along -Z with +Y up.
    pub from_world: Mat4,
    /// From there to clip space, with Y up and depth from 0 at the near plane to 1 at the far one, as in wgpu.
    pub projection: Mat4,
}

impl View {
    /// From the world to clip space.
    pub fn clip_from_world(&self) -> Mat4 {
        self.projection * self.from_world
    }

    /// The same for lines, which come a little forward so that the surface they lie on does not hide them.
    pub fn line_clip_from_world(&self) -> Mat4 {
        const LIFT: f32 = 0.003;
        let is_parallel = self.projection.z_axis.w == 0.0;
        let lift = if is_parallel {
            Mat4::from_translation(Vec3::Z * (LIFT * 7.5 / self.projection.y_axis.y.abs()))
        } else {
            Mat4::from_scale(Vec3::splat(1.0 - LIFT))
        };
        self.projection * lift * self.from_world
    }

    /// How far in front of the camera `point` is.
    pub fn depth(&self, point: Vec3) -> f32 {
        -self.from_world.transform_point3(point).z
    }
}
