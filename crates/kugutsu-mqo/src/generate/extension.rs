//! New vertices and faces, described by the old ones that they copy.

use crate::faces::CornerNormal;
use crate::object::Object;
use crate::smooth::unit;
use kugutsu_core::geometry::Adjacency;
use kugutsu_core::glam::{DAffine3, DMat3};
use kugutsu_core::scene::{Influence, Mesh};

/// What a lathe or a mirror adds to an object.
pub(super) struct Extension {
    /// The first vertex that is new.
    first: u32,
    /// The old vertex and the motion behind each new one.
    sources: Vec<u32>,
    motion_of: Vec<u32>,
    motions: Vec<DAffine3>,
    corners: Vec<Corner>,
    /// Each new face's end in `corners`, and its slot.
    faces: Vec<(usize, u32)>,
}

/// A corner of a new face.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub vertex: u32,
    /// The old corner whose UV and colour it repeats.
    pub like: usize,
    pub normal: CornerNormal,
}

impl Corner {
    pub fn new(vertex: u32, like: usize) -> Self {
        Self { vertex, like, normal: CornerNormal::Smooth }
    }
}

impl CornerNormal {
    /// `turn` is the transposed inverse of the motion.
    pub(super) fn turned(self, turn: DMat3) -> Self {
        match self {
            Self::Fixed(normal) => Self::Fixed(unit((turn * normal.as_dvec3()).as_vec3a()).into()),
            other => other,
        }
    }
}

impl Extension {
    pub fn new(mesh: &Mesh, motions: Vec<DAffine3>) -> Self {
        let first = mesh.positions.len() as u32;
        Self { first, sources: Vec::new(), motion_of: Vec::new(), motions, corners: Vec::new(), faces: Vec::new() }
    }

    /// A new vertex: `source`, moved by the motion at `motion`.
    pub fn vertex(&mut self, source: u32, motion: u32) -> u32 {
        self.sources.push(source);
        self.motion_of.push(motion);
        self.first + self.sources.len() as u32 - 1
    }

    pub fn face(&mut self, slot: u32, corners: impl IntoIterator<Item = Corner>) {
        self.corners.extend(corners);
        self.faces.push((self.corners.len(), slot));
    }

    /// A quad, or the triangle that is left of it where two neighbouring corners have one vertex.
    pub fn quad(&mut self, slot: u32, corners: [Corner; 4]) {
        let distinct = (0..4).filter(|&at| corners[at].vertex != corners[(at + 1) % 4].vertex).map(|at| corners[at]);
        if distinct.clone().count() > 2 {
            self.face(slot, distinct);
        }
    }

    /// Adds everything to `object`. A new vertex follows `joint(j)` where its source follows `j`.
    pub fn add_to(self, object: &mut Object, joint: impl Fn(u32) -> u32) {
        let mesh = &mut object.mesh;
        let motion = |new: usize| &self.motions[self.motion_of[new] as usize];
        for (new, &source) in self.sources.iter().enumerate() {
            mesh.positions.push(motion(new).transform_point3(mesh.positions[source as usize].as_dvec3()).as_vec3());
        }
        if let Some(weights) = &mut mesh.weights {
            for &source in &self.sources {
                let own = weights.of(source as usize).iter().map(|it| Influence { joint: joint(it.joint), ..*it });
                weights.influences.extend(own.collect::<Vec<_>>());
                weights.ends.push(weights.influences.len() as u32);
            }
        }
        if !mesh.shapes.is_empty() {
            let copies = Adjacency::new(self.first as usize, &self.sources);
            for shape in &mut mesh.shapes {
                let own = shape.vertices.iter().zip(&shape.offsets);
                let copied = own.flat_map(|(&source, &offset)| copies.of(source).iter().map(move |&new| (new, offset)));
                let mut copied: Vec<_> = copied.collect();
                copied.sort_unstable_by_key(|it| it.0);
                for (new, offset) in copied {
                    shape.vertices.push(self.first + new);
                    shape.offsets.push(motion(new as usize).transform_vector3(offset.as_dvec3()).as_vec3());
                }
            }
        }

        let start = mesh.corners.len();
        mesh.corners.extend(self.corners.iter().map(|corner| corner.vertex));
        mesh.face_ends.extend(self.faces.iter().map(|&(end, _)| (start + end) as u32));
        mesh.face_slots.extend(self.faces.iter().map(|&(_, slot)| slot));
        mesh.uv_sets.iter_mut().for_each(|set| self.repeat(&mut set.uvs.values));
        mesh.color_sets.iter_mut().for_each(|set| self.repeat(&mut set.colors.values));
        if !object.normals.is_empty() {
            object.normals.extend(self.corners.iter().map(|corner| corner.normal));
        }
    }

    fn repeat<T: Copy>(&self, values: &mut Vec<T>) {
        values.reserve(self.corners.len());
        self.corners.iter().for_each(|corner| values.push(values[corner.like]));
    }
}
