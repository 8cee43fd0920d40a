//! Lines: those of a model's own meshes, and the overlays that explain it.

use crate::Instance;
use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec4};
use kugutsu_core::Model;
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::geometry::Vertex;
use kugutsu_core::scene::{Bounds, Id, MeshId, Role};

const MESH_LINE: Vec4 = Vec4::new(0.45, 0.47, 0.5, 1.0);
const WIRE: Vec4 = Vec4::new(0.01, 0.012, 0.018, 0.75);
const NORMAL: Vec4 = Vec4::new(0.05, 0.55, 1.0, 0.9);
const BONE: Vec4 = Vec4::new(1.0, 0.36, 0.03, 1.0);
const GRID: Vec4 = Vec4::new(0.25, 0.26, 0.28, 0.6);
const AXES: [Vec4; 3] =
    [Vec4::new(0.85, 0.06, 0.07, 1.0), Vec4::new(0.15, 0.65, 0.04, 1.0), Vec4::new(0.05, 0.2, 0.95, 1.0)];

/// Which overlays to draw. The default is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Overlays {
    /// The bones, over everything.
    pub skeleton: bool,
    /// The edges of the artist's polygons.
    pub wireframe: bool,
    /// A short line along each vertex normal.
    pub normals: bool,
    /// A floor grid whose cells are a power of ten.
    pub grid: bool,
    /// X, Y and Z from the origin, in red, green and blue.
    pub axes: bool,
}

/// One end of a [`Line`], in 28 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LineVertex {
    /// In world space.
    pub position: Vec3,
    /// Linear colour, and alpha.
    pub color: [f32; 4],
}

/// A line one pixel wide: unlit, blended over the picture, and placed by
/// [`View::line_clip_from_world`](crate::View::line_clip_from_world). It writes no depth.
pub type Line = [LineVertex; 2];

/// The lines of a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines {
    /// Those that surfaces hide.
    pub in_scene: Vec<Line>,
    /// Those that are drawn last, with no depth test.
    pub on_top: Vec<Line>,
}

fn line(ends: [Vec3; 2], color: Vec4) -> Line {
    ends.map(|position| LineVertex { position, color: color.into() })
}

impl Lines {
    /// Removes every line.
    pub fn clear(&mut self) {
        self.in_scene.clear();
        self.on_top.clear();
    }

    /// Adds the lines of the meshes that `instance` shows, and `overlays`, sized to suit `bounds`.
    ///
    /// A model with no mesh gets its skeleton, asked for or not.
    pub fn add(&mut self, model: &Model, instance: &Instance<'_>, overlays: Overlays, bounds: &Bounds) {
        let size = if bounds.is_empty() { 1.0 } else { bounds.size().max_element().max(f32::MIN_POSITIVE) };
        if overlays.grid {
            self.add_grid(bounds, size);
        }
        if overlays.axes {
            self.in_scene.extend((0..3).map(|axis| line([Vec3::ZERO, Vec3::AXES[axis] * size * 0.6], AXES[axis])));
        }
        let place = |point| instance.placement.transform_point3(point);
        let (mut deformer, mut vertices) = (Deformer::default(), Vec::new());
        for (node, shown) in instance.shown.meshes(model, instance.pose) {
            let segments = model.draw_mesh(shown.mesh).line_segments();
            if segments.is_empty() && !overlays.wireframe && !overlays.normals {
                continue;
            }
            deformer.deform(model, instance.pose, node, &mut vertices);
            let between = |ends: &[u32; 2], color| line(ends.map(|end| place(vertices[end as usize].position)), color);
            self.in_scene.extend(segments.iter().map(|ends| between(ends, MESH_LINE)));
            if overlays.wireframe {
                self.in_scene.extend(polygon_edges(model, shown.mesh).iter().map(|ends| between(ends, WIRE)));
            }
            if overlays.normals {
                let along = |it: &Vertex| [it.position, it.position + it.normal * size * 0.02].map(place);
                self.in_scene.extend(vertices.iter().map(|vertex| line(along(vertex), NORMAL)));
            }
        }
        if overlays.skeleton || instance.shown.is_skeleton_only(model) {
            bones(model, instance.pose).for_each(|ends| self.add_bone(ends.map(place), size));
        }
    }

    /// An elongated octahedron, thick near its root.
    fn add_bone(&mut self, [root, tip]: [Vec3; 2], size: f32) {
        let Some(along) = ((tip - root) / size).try_normalize() else { return };
        let (length, (u, v)) = ((tip - root).dot(along), along.any_orthonormal_pair());
        let girth = (length * 0.1).min(size * 0.015);
        let ring = [u, v, -u, -v].map(|side| root + along * (girth * 1.5) + side * girth);
        for (index, &corner) in ring.iter().enumerate() {
            self.on_top.extend([root, tip, ring[(index + 1) % 4]].map(|other| line([corner, other], BONE)));
        }
    }

    /// Fades out towards its edge.
    fn add_grid(&mut self, bounds: &Bounds, size: f32) {
        let cell = 10_f32.powf((size * 0.4).log10().floor());
        let cells = (size * 1.2 / cell).ceil().min(64.0) as i32;
        let floor = if bounds.is_empty() || bounds.min.y.abs() < size * 0.05 { 0.0 } else { bounds.min.y };
        let middle = ((bounds.center() / cell).round() * cell).with_y(floor);
        let vertex = |x: i32, z: i32| {
            let offset = Vec3::new(x as f32, 0.0, z as f32);
            let fade = (1.0 - offset.length_squared() / (cells * cells) as f32).max(0.0);
            LineVertex { position: middle + offset * cell, color: GRID.with_w(GRID.w * fade).into() }
        };
        for across in -cells..=cells {
            for along in -cells..cells {
                self.in_scene.push([vertex(along, across), vertex(along + 1, across)]);
                self.in_scene.push([vertex(across, along), vertex(across, along + 1)]);
            }
        }
    }
}

/// Each edge of a mesh's polygons once, as draw vertices. The diagonals of triangulation are not among them.
fn polygon_edges(model: &Model, id: MeshId) -> Vec<[u32; 2]> {
    let mesh = &model[id];
    let mut drawn = vec![None; mesh.positions.len()];
    for (vertex, &source) in model.draw_mesh(id).source.iter().enumerate() {
        drawn[source as usize] = Some(vertex as u32);
    }
    let mut edges = Vec::with_capacity(mesh.corners.len());
    for corners in mesh.faces().map(|face| &mesh.corners[face]).filter(|corners| corners.len() > 2) {
        let pairs = corners.iter().zip(corners.iter().cycle().skip(1));
        let ends = pairs.filter_map(|(&a, &b)| drawn[a as usize].zip(drawn[b as usize]));
        edges.extend(ends.map(|(a, b)| [a.min(b), a.max(b)]));
    }
    edges.sort_unstable();
    edges.dedup();
    edges
}

/// From each joint's parent joint to the joint. Where no node is a joint, as in some clip files, every node counts.
pub(crate) fn bones<'a>(model: &'a Model, pose: &'a Pose) -> impl Iterator<Item = [Vec3; 2]> + 'a {
    let mut is_joint: Vec<bool> = model.nodes.iter().map(|node| node.role == Role::Joint).collect();
    model.skins.iter().flat_map(|skin| &skin.joints).for_each(|joint| is_joint[joint.index()] = true);
    if !is_joint.contains(&true) && model.meshes.is_empty() {
        is_joint.fill(true);
    }
    let mut nearest_joint = vec![None; model.nodes.len()];
    model.nodes.iter().enumerate().filter_map(move |(index, node)| {
        let above = node.parent.and_then(|parent| nearest_joint[parent.index()]);
        nearest_joint[index] = if is_joint[index] { Some(Id::new(index)) } else { above };
        let ends = [above.filter(|_| is_joint[index])?, Id::new(index)];
        Some(ends.map(|joint| pose.world(joint).w_axis.truncate()))
    })
}
