//! Judgements about a model that a sample of its triangles is enough for.

use crate::{Angle, Shown};
use glam::{DVec3, Vec3};
use kugutsu_core::Model;
use kugutsu_core::animation::Pose;
use kugutsu_core::geometry::DrawMesh;
use kugutsu_core::scene::{Bounds, NodeId};

/// About this many triangles are looked at, and at least one of each mesh.
const SAMPLES: usize = 2048;

/// A piece is a stray if it is this many times as far out as all that is nearer, which has most of the surface.
const STRAY_RATIO: f32 = 25.0;

/// A triangle that stands for those around it.
struct Sample {
    corners: [Vec3; 3],
    /// Along its normal, and as long as the area that it stands for.
    outward: DVec3,
}

/// Some of the triangles that show in a pose, in world space.
pub(crate) struct Survey(Vec<Sample>);

impl Survey {
    pub fn new(model: &Model, pose: &Pose, shown: &Shown) -> Self {
        let meshes = || shown.meshes(model, pose).map(|(node, it)| (node, model.draw_mesh(it.mesh).triangles()));
        let step = meshes().map(|(_, triangles)| triangles.len()).sum::<usize>() / SAMPLES + 1;
        let mut samples = Vec::new();
        for (node, triangles) in meshes() {
            let side = if model.is_mirrored(pose, node) { -0.5 } else { 0.5 };
            samples.extend(triangles.chunks(step).map(|run| {
                let corners = run[0].map(|vertex| rough_position(model, pose, node, vertex));
                let [a, b, c] = corners.map(Vec3::as_dvec3);
                Sample { corners, outward: (b - a).cross(c - a) * (run.len() as f64 * side) }
            }));
        }
        Self(samples)
    }

    fn area(&self) -> f64 {
        self.0.iter().map(|sample| sample.outward.length()).sum()
    }

    /// The middle and radius of a ball that leaves out only strays, if there are any.
    ///
    /// Animators park props far out of sight, and a picture that held those too would show two specks.
    pub fn without_strays(&self) -> Option<(Vec3, f32)> {
        let area = self.area();
        let median = |axis: usize| self.sorted_from(area * 0.5, |it| it.corners[0][axis]).next();
        let middle = Vec3::new(median(0)?, median(1)?, median(2)?);
        let farthest = |it: &Sample| it.corners.iter().map(|corner| corner.distance(middle)).fold(0.0, f32::max);
        let outer: Vec<f32> = self.sorted_from(area * 0.7, farthest).collect();
        let gap = outer.windows(2).find(|pair| pair[0] > 0.0 && pair[1] > pair[0] * STRAY_RATIO)?;
        Some((middle, gap[1] * 0.5))
    }

    /// The samples' keys in ascending order, from the one at which their areas add up to `area`.
    fn sorted_from(&self, area: f64, key: impl Fn(&Sample) -> f32) -> impl Iterator<Item = f32> {
        let mut keyed: Vec<_> = self.0.iter().map(|sample| (key(sample), sample.outward.length())).collect();
        keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut passed = 0.0;
        keyed.into_iter().filter_map(move |(key, own)| {
            passed += own;
            (passed >= area).then_some(key)
        })
    }
}

impl Angle {
    /// The three-quarter view, moved round where it would show a flat model edge on, or a sheet from behind.
    pub fn suiting(model: &Model, pose: &Pose, shown: &Shown) -> Self {
        let mut survey = Survey::new(model, pose, shown);
        if let Some((middle, radius)) = survey.without_strays() {
            survey.0.retain(|sample| sample.corners[0].distance(middle) < radius);
        }
        let size = Bounds::of(survey.0.iter().flat_map(|sample| sample.corners)).size();
        let mut angle = Self::THREE_QUARTER;
        if size.y < 0.25 * size.x.min(size.z) {
            angle.pitch = 40.0;
        } else if size.x < 0.25 * size.z {
            angle.yaw = 60.0;
        }
        // Only if nearly all of the surface faces one way.
        let facing = (survey.0.iter().map(|sample| sample.outward).sum::<DVec3>() / survey.area()).as_vec3();
        if facing.length() > 0.7 && facing.dot(angle.rotation() * Vec3::Z) < 0.25 {
            let lean = facing.normalize() + Vec3::new(0.3, 0.25, 0.3);
            angle = Self::new(lean.x.atan2(lean.z).to_degrees(), lean.normalize().y.asin().to_degrees());
        }
        angle
    }
}

/// Whether the normals of `mesh` point out of the backs of its faces, as some files have them.
///
/// Back ends reverse such normals, or the mesh would be lit from inside.
pub fn has_reversed_normals(mesh: &DrawMesh) -> bool {
    const VOTERS: usize = 16;
    let voters = mesh.triangles().iter().step_by(mesh.triangles().len() / VOTERS + 1);
    let agreement = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|vertex| mesh.vertices[vertex as usize]);
        let face = (b.position - a.position).cross(c.position - a.position).normalize_or_zero();
        face.dot(a.normal + b.normal + c.normal) / 3.0
    };
    voters.clone().map(agreement).sum::<f32>() < -0.5 * voters.len() as f32
}

/// Where a draw vertex of the mesh on `node` would be in `pose` with plain linear skinning and no blend shapes.
pub(crate) fn rough_position(model: &Model, pose: &Pose, node: NodeId, vertex: u32) -> Vec3 {
    let Some(instance) = &model[node].mesh else { return Vec3::ZERO };
    let mesh = model.draw_mesh(instance.mesh);
    let position = mesh.vertices[vertex as usize].position;
    let Some(skin) = instance.skin.map(|skin| &model[skin]) else {
        return pose.world(node).transform_point3(position);
    };
    let pulls = mesh.joints[vertex as usize].map(usize::from).into_iter().zip(mesh.weights[vertex as usize]);
    let placed = |joint: usize| pose.world(skin.joints[joint]) * (skin.inverse_binds[joint] * position.extend(1.0));
    pulls.map(|(joint, weight)| placed(joint).truncate() * weight).sum()
}
