//! Axis-aligned boxes.

use super::{Mesh, NodeId, Scene};
use glam::{Mat4, Vec3, Vec3A};

/// An axis-aligned box, which may be empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Contains nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn of(points: impl IntoIterator<Item = Vec3>) -> Self {
        let grow = |(min, max): (Vec3A, Vec3A), point: Vec3| (min.min(point.into()), max.max(point.into()));
        let (min, max) = points.into_iter().fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), grow);
        Self { min: min.into(), max: max.into() }
    }

    /// Whether it contains nothing.
    pub fn is_empty(&self) -> bool {
        self.min.x > self.max.x
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle, or the origin if empty.
    pub fn center(&self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.min * 0.5 + self.max * 0.5 }
    }

    /// Width, height and depth. Zero if empty.
    pub fn size(&self) -> Vec3 {
        (self.max - self.min).max(Vec3::ZERO)
    }

    /// The smallest box around this one as `matrix` moves it.
    #[must_use]
    pub fn transformed(&self, matrix: &Mat4) -> Self {
        if self.is_empty() {
            return *self;
        }
        let (center, reach) =
            (matrix.transform_point3(self.center()), matrix.abs().transform_vector3(self.size() * 0.5));
        Self { min: center - reach, max: center + reach }
    }
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Scene {
    /// For each node, a box in its own space around all that it moves: its mesh, or the vertices that it skins.
    ///
    /// Blend shapes are included up to their full weight. Placed by a pose, the boxes together contain the model.
    pub fn moved_bounds(&self) -> Vec<Bounds> {
        self.moved_bounds_of(|_| true)
    }

    /// The same, for the meshes of the nodes that `include` accepts.
    pub fn moved_bounds_of(&self, include: impl Fn(NodeId) -> bool) -> Vec<Bounds> {
        let mut of_meshes = vec![None; self.meshes.len()];
        let mut moved = vec![Bounds::EMPTY; self.nodes.len()];
        for (node, instance) in self.instances().filter(|(node, _)| include(*node)) {
            let boxes = of_meshes[instance.mesh.index()].get_or_insert_with(|| joint_bounds(&self[instance.mesh]));
            let mut add = |node: NodeId, bounds: Bounds| moved[node.index()] = moved[node.index()].union(bounds);
            match instance.skin.map(|skin| &self[skin]) {
                Some(skin) => (skin.joints.iter().zip(&skin.inverse_binds).zip(boxes))
                    .for_each(|((&joint, bind), bounds)| add(joint, bounds.transformed(bind))),
                None => add(node, boxes[0]),
            }
        }
        moved
    }
}

/// In the mesh's space, a box for each joint, or one for the whole of a mesh that has no weights.
fn joint_bounds(mesh: &Mesh) -> Vec<Bounds> {
    let mut morphed = Vec::new();
    if !mesh.shapes.is_empty() {
        morphed.extend(mesh.positions.iter().map(|&it| Bounds { min: it, max: it }));
    }
    for (&vertex, offset) in mesh.shapes.iter().flat_map(|shape| shape.vertices.iter().zip(&shape.offsets)) {
        morphed[vertex as usize].min += offset.min(Vec3::ZERO);
        morphed[vertex as usize].max += offset.max(Vec3::ZERO);
    }
    let Some(weights) = &mesh.weights else {
        return vec![morphed.into_iter().fold(Bounds::of(mesh.positions.iter().copied()), Bounds::union)];
    };
    let mut boxes = Vec::new();
    for (vertex, &position) in mesh.positions.iter().enumerate() {
        let own = morphed.get(vertex).copied().unwrap_or(Bounds { min: position, max: position });
        for joint in weights.of(vertex).iter().map(|influence| influence.joint as usize) {
            if boxes.len() <= joint {
                boxes.resize(joint + 1, Bounds::EMPTY);
            }
            boxes[joint] = boxes[joint].union(own);
        }
    }
    boxes
}
