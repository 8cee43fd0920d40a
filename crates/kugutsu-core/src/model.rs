//! A scene together with all that drawing derives from it.

use crate::animation::{Batches, Pose};
use crate::geometry::{DrawMesh, DrawShape, PARALLEL_CORNERS};
use crate::scene::{Bounds, ClipId, MapKind, MeshId, NodeId, Scene};
use glam::Mat3;
use rayon::prelude::*;
use std::ops::Deref;
use std::sync::OnceLock;

/// A clip's bounds are taken at its keys and between them, at about this many moments if it has fewer keys.
const BOUNDS_SAMPLES: usize = 256;

/// An immutable [`Scene`] with a [`DrawMesh`] for each mesh. Share it between threads and players with an `Arc`.
///
/// It dereferences to its scene, so `model.clips` and `model[node]` work.
#[derive(Debug)]
pub struct Model {
    scene: Scene,
    draw_meshes: Vec<DrawMesh>,
    // Few programs need all of these, so each is made on first use.
    shapes: Vec<OnceLock<Vec<DrawShape>>>,
    batches: Vec<OnceLock<Box<Batches>>>,
    clip_bounds: Vec<OnceLock<Bounds>>,
    moved_bounds: OnceLock<Vec<Bounds>>,
}

fn unset<T>(count: usize) -> Vec<OnceLock<T>> {
    (0..count).map(|_| OnceLock::new()).collect()
}

impl Model {
    /// Triangulates and indexes every mesh, in parallel.
    pub fn new(scene: Scene) -> Self {
        Self::build(scene, &[])
    }

    /// The same, with tangents on the meshes that have a normal or bump map.
    pub fn with_tangents(scene: Scene) -> Self {
        let uv_sets = scene.tangent_uv_sets();
        Self::build(scene, &uv_sets)
    }

    fn build(scene: Scene, tangent_uv_sets: &[Option<usize>]) -> Self {
        let draw = |(index, mesh)| match tangent_uv_sets.get(index) {
            Some(&Some(uv_set)) => DrawMesh::with_tangents(mesh, uv_set),
            _ => DrawMesh::new(mesh),
        };
        let is_large = scene.meshes.len() > 1
            && scene.meshes.iter().map(|mesh| mesh.corners.len()).sum::<usize>() > PARALLEL_CORNERS;
        Self {
            draw_meshes: match is_large {
                true => scene.meshes.par_iter().enumerate().map(draw).collect(),
                false => scene.meshes.iter().enumerate().map(draw).collect(),
            },
            shapes: unset(scene.meshes.len()),
            batches: unset(scene.meshes.len()),
            clip_bounds: unset(scene.clips.len()),
            moved_bounds: OnceLock::new(),
            scene,
        }
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Gives the scene back, to be edited.
    pub fn into_scene(self) -> Scene {
        self.scene
    }

    /// The draw-ready form of each of the scene's meshes.
    pub fn draw_meshes(&self) -> &[DrawMesh] {
        &self.draw_meshes
    }

    /// The draw-ready form of `mesh`.
    pub fn draw_mesh(&self, mesh: MeshId) -> &DrawMesh {
        &self.draw_meshes[mesh.index()]
    }

    /// The draw-ready form of each of the blend shapes of `mesh`.
    pub fn draw_shapes(&self, mesh: MeshId) -> &[DrawShape] {
        let cell = &self.shapes[mesh.index()];
        cell.get().unwrap_or_else(|| {
            // Not inside the cell's lock: while it waits for other threads, this one may pick up a job that asks again.
            let shapes = self.draw_mesh(mesh).shapes(&self[mesh]);
            cell.get_or_init(|| shapes)
        })
    }

    pub(crate) fn batches(&self, mesh: MeshId) -> &Batches {
        self.batches[mesh.index()].get_or_init(|| Box::new(Batches::new(&self[mesh], self.draw_mesh(mesh))))
    }

    /// Whether `pose` mirrors the mesh on `node`, so that its front faces come out clockwise in world space.
    pub fn is_mirrored(&self, pose: &Pose, node: NodeId) -> bool {
        let side = |matrix| Mat3::from_mat4(matrix).determinant().signum();
        let Some(instance) = &self[node].mesh else { return false };
        let Some((skin, weights)) = instance.skin.zip(self[instance.mesh].weights.as_ref()) else {
            return side(pose.world(node)) < 0.0;
        };
        // A few vertices vote, because a skin can list joints that hardly move it.
        let voters = weights.influences.iter().step_by(weights.influences.len() / 16 + 1);
        let joint_side =
            |joint: usize| side(pose.world(self[skin].joints[joint])) * side(self[skin].inverse_binds[joint]);
        voters.map(|it| it.weight * joint_side(it.joint as usize)).sum::<f32>() < 0.0
    }

    /// A world-space box that contains every mesh in `pose`, hidden ones too, without skinning a vertex.
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let moved = self.moved_bounds.get_or_init(|| self.scene.moved_bounds());
        moved
            .iter()
            .zip(pose.world_matrices())
            .fold(Bounds::EMPTY, |all, (own, world)| all.union(own.transformed(world)))
    }

    /// A world-space box that contains every mesh all through `clip`, for culling.
    pub fn clip_bounds(&self, clip: ClipId) -> Bounds {
        *self.clip_bounds[clip.index()].get_or_init(|| {
            let (clip, mut pose) = (&self[clip], Pose::new(self));
            let keys = clip.key_times();
            let steps = (BOUNDS_SAMPLES / keys.len().max(1)).max(2);
            let between = keys.windows(2).flat_map(|pair| {
                (1..steps).map(move |step| pair[0] + (pair[1] - pair[0]) * (step as f32 / steps as f32))
            });
            // The moment before a key shows the earlier side of a step.
            let times = keys.iter().flat_map(|key| [key.next_down(), *key]).chain(between).chain([0.0]);
            times.fold(Bounds::EMPTY, |all, time| {
                pose.sample(clip, time);
                pose.update();
                all.union(self.bounds(&pose))
            })
        })
    }
}

impl Scene {
    /// For each mesh, the UV set of the first normal or bump map that it is shown with.
    pub fn tangent_uv_sets(&self) -> Vec<Option<usize>> {
        let mut uv_sets = vec![None; self.meshes.len()];
        for (_, instance) in self.instances().filter(|(_, instance)| !self[instance.mesh].uv_sets.is_empty()) {
            let mut materials = instance.materials.iter().flatten().map(|&material| &self[material]);
            if let Some(map) = materials.find_map(|it| it.map(MapKind::Normal).or(it.map(MapKind::Bump))) {
                uv_sets[instance.mesh.index()].get_or_insert(self[instance.mesh].uv_set(&map.layers[0].uv_set));
            }
        }
        uv_sets
    }
}

impl Deref for Model {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.scene
    }
}

impl From<Scene> for Model {
    fn from(scene: Scene) -> Self {
        Self::new(scene)
    }
}
