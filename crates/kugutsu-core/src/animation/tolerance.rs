//! Shares a world-space error bound among the tracks of a hierarchy.

use super::Pose;
use crate::scene::{Bounds, NodeId, Scene};
use glam::Mat4;

/// No point may stray from the source animation by more than this share of the model's size.
const ERROR_BOUND: f32 = 5e-4;

/// Below these, `f32` keys cannot follow a curve, and refining only adds keys.
const FINEST: Tolerance = Tolerance { translation: 1e-9, rotation: 2e-6, scale: 1e-6 };

/// How far each track of one node may stray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tolerance {
    /// In the parent's units.
    pub translation: f32,
    /// In radians.
    pub rotation: f32,
    /// As a difference of scale.
    pub scale: f32,
}

/// A [`Tolerance`] for each node, such that clips stay within 0.05% of the model's size.
///
/// Each allows half of that bound, so that baking at import and reducing at export can both spend it.
#[derive(Clone, Debug)]
pub struct Tolerances(Vec<Tolerance>);

impl Tolerances {
    /// How far a morph's weight may stray.
    pub const MORPH: f32 = 2e-4;

    /// Works them out from the default pose. A node that carries a long chain or a large mesh gets a tight one.
    pub fn new(scene: &Scene) -> Self {
        let pose = Pose::new(scene);
        let world = pose.world_matrices();
        let boxes: Vec<Bounds> =
            scene.moved_bounds().iter().zip(world).map(|(it, world)| it.transformed(world)).collect();
        let origin = |index: usize| world[index].w_axis.truncate();
        let mut all = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        if all.is_empty() {
            all = Bounds::of((0..world.len()).map(origin));
        }
        // A default pose can scatter parts that a clip brings together, so the meshes' own size counts too.
        let size = largest_mesh(scene, &pose).map_or(f32::INFINITY, |largest| 2.0 * largest).min(all.size().length());
        let size = Some(size).filter(|size| size.is_normal()).unwrap_or(0.1);

        // How far from each node lies the farthest thing that it moves, and how long a chain hangs from it.
        let own_reach = |(index, own): (usize, &Bounds)| match own.is_empty() {
            true => 0.0,
            false => own.center().distance(origin(index)) + own.size().length() / 2.0,
        };
        let mut reach: Vec<f32> = boxes.iter().enumerate().map(own_reach).collect();
        let mut below = vec![0_u32; world.len()];
        for (index, node) in scene.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.map(NodeId::index) {
                reach[parent] = reach[parent].max(reach[index] + origin(index).distance(origin(parent)));
                below[parent] = below[parent].max(below[index] + 1);
            }
        }

        let mut above = vec![0_u32; world.len()];
        let tolerances = scene.nodes.iter().enumerate().map(|(index, node)| {
            above[index] = node.parent.map_or(0, |parent| above[parent.index()] + 1);
            // Three tracks share the bound on a lone node. Along a chain, errors rarely all point one way.
            let error = ERROR_BOUND / 2.0 * size / (above[index] + below[index] + 3) as f32;
            let turn = error / reach[index].max(size * 0.05);
            let parent_scale = node.parent.map_or(1.0, |parent| largest_scale(&world[parent.index()]));
            Tolerance {
                translation: (error / parent_scale).min(size).max(FINEST.translation),
                rotation: turn.max(FINEST.rotation),
                scale: (turn * node.transform.scale.abs().min_element().max(0.01)).max(FINEST.scale),
            }
        });
        Self(tolerances.collect())
    }

    /// The tolerance of `node`.
    pub fn of(&self, node: NodeId) -> Tolerance {
        self.0[node.index()]
    }
}

/// The diagonal of the largest mesh, as if its skin did not bend.
fn largest_mesh(scene: &Scene, pose: &Pose) -> Option<f32> {
    let diagonals: Vec<f32> =
        scene.meshes.iter().map(|it| Bounds::of(it.positions.iter().copied()).size().length()).collect();
    let sizes = scene.instances().map(|(node, instance)| {
        let matrix = instance.skin.and_then(|skin| pose.palette(&scene[skin]).next()).unwrap_or(pose.world(node));
        diagonals[instance.mesh.index()] * largest_scale(&matrix)
    });
    sizes.filter(|size| size.is_normal()).reduce(f32::max)
}

/// A node that is shrunk away in the default pose is expected to grow in a clip.
fn largest_scale(matrix: &Mat4) -> f32 {
    let largest = matrix.x_axis.length().max(matrix.y_axis.length()).max(matrix.z_axis.length());
    if largest > 1e-4 { largest } else { 1.0 }
}
