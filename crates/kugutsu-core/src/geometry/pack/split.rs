//! Cuts a mesh into pieces with few enough vertices and joints for one draw call.

use super::PackError;
use crate::geometry::DrawMesh;
use std::ops::Range;

/// One draw call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawRange {
    /// What is drawn.
    pub primitive: Primitive,
    /// Its part of the index buffer.
    pub indices: Range<u32>,
    /// The part of the vertex buffer that it draws from. The start is the draw call's base vertex.
    pub vertices: Range<u32>,
    pub(super) palette: Range<u32>,
}

/// What a [`DrawRange`] draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// A triangle list.
    Triangles {
        /// The slot, for [`MeshInstance::material`](crate::scene::MeshInstance::material).
        slot: u32,
    },
    /// A line list.
    Lines,
}

#[derive(Default)]
pub(super) struct Split {
    pub is_split: bool,
    /// The draw vertex of each packed one.
    pub sources: Vec<u32>,
    /// The joints of each packed vertex, numbered within its palette. Empty unless split.
    pub joints: Vec<[u16; 4]>,
    pub indices: Vec<u32>,
    pub ranges: Vec<DrawRange>,
    /// The palettes of all pieces, end to end.
    pub palettes: Vec<u16>,
}

impl Split {
    pub fn new(draw: &DrawMesh, max_vertices: usize, max_joints: usize) -> Result<Self, PackError> {
        let joint_count = draw.joints.as_flattened().iter().max().map_or(0, |&last| usize::from(last) + 1);
        let parts = draw.parts.iter().map(|part| (Primitive::Triangles { slot: part.slot }, part.indices.clone()));
        let lists = parts.chain([(Primitive::Lines, draw.lines.clone())]).filter(|(_, indices)| !indices.is_empty());
        if draw.vertices.len() <= max_vertices && joint_count <= max_joints {
            let (vertices, palette) = (0..draw.vertices.len() as u32, 0..joint_count as u32);
            let range = |(primitive, indices)| DrawRange {
                primitive,
                indices,
                vertices: vertices.clone(),
                palette: palette.clone(),
            };
            return Ok(Self {
                ranges: lists.map(range).collect(),
                sources: vertices.collect(),
                indices: draw.indices.clone(),
                palettes: palette.map(|joint| joint as u16).collect(),
                ..Self::default()
            });
        }

        let mut cutter = Cutter {
            draw,
            max_vertices,
            max_joints,
            vertex_places: vec![None; draw.vertices.len()],
            joint_places: vec![None; joint_count],
            piece: Piece::default(),
            split: Self { is_split: true, ..Self::default() },
        };
        for (primitive, indices) in lists {
            let corners = if primitive == Primitive::Lines { 2 } else { 3 };
            let indices = &draw.indices[indices.start as usize..indices.end as usize];
            let mut shapes: Vec<&[u32]> = indices.chunks_exact(corners).collect();
            if joint_count > max_joints {
                // Joints with near numbers mostly lie on one limb, so this order fills a palette with few seams.
                shapes.sort_by_cached_key(|shape| joints_of(draw, shape).min());
            }
            shapes.into_iter().try_for_each(|shape| cutter.add(primitive, shape))?;
        }
        cutter.close_piece();
        Ok(cutter.split)
    }
}

/// The joints that move `vertices`, with repeats.
fn joints_of<'a>(draw: &'a DrawMesh, vertices: &'a [u32]) -> impl Iterator<Item = u16> + Clone + 'a {
    let skinned = vertices.iter().filter_map(|&at| draw.joints.get(at as usize).zip(draw.weights.get(at as usize)));
    skinned.flat_map(|(joints, weights)| joints.iter().zip(weights)).filter(|it| *it.1 > 0.0).map(|it| *it.0)
}

/// Where the piece that is being filled starts in each of the arrays of a [`Split`].
#[derive(Default)]
struct Piece {
    vertex: u32,
    joint: u32,
    range: usize,
}

struct Cutter<'a> {
    draw: &'a DrawMesh,
    max_vertices: usize,
    max_joints: usize,
    /// Where each draw vertex was last put. A place before the piece's start belongs to an earlier piece.
    vertex_places: Vec<Option<u32>>,
    /// The same for each joint.
    joint_places: Vec<Option<u32>>,
    piece: Piece,
    split: Split,
}

impl Cutter<'_> {
    /// Appends a triangle or a line.
    fn add(&mut self, primitive: Primitive, shape: &[u32]) -> Result<(), PackError> {
        if !self.fits(shape) {
            self.close_piece();
            if !self.fits(shape) {
                return Err(PackError::Palette { needed: self.new_joints(shape), size: self.max_joints });
            }
        }
        let start = self.split.indices.len() as u32;
        for &vertex in shape {
            let index = self.vertex_index(vertex).unwrap_or_else(|| self.add_vertex(vertex));
            self.split.indices.push(index);
        }
        let end = self.split.indices.len() as u32;
        match self.split.ranges[self.piece.range..].last_mut() {
            Some(range) if range.primitive == primitive => range.indices.end = end,
            _ => self.split.ranges.push(DrawRange { primitive, indices: start..end, vertices: 0..0, palette: 0..0 }),
        }
        Ok(())
    }

    fn fits(&self, shape: &[u32]) -> bool {
        let new_vertices = shape.iter().filter(|&&vertex| self.vertex_index(vertex).is_none()).count();
        let vertices = self.split.sources.len() - self.piece.vertex as usize + new_vertices;
        let joints = self.split.palettes.len() - self.piece.joint as usize + self.new_joints(shape);
        vertices <= self.max_vertices && joints <= self.max_joints
    }

    fn new_joints(&self, shape: &[u32]) -> usize {
        let new = joints_of(self.draw, shape).filter(|&joint| self.joint_index(joint).is_none());
        new.clone().enumerate().filter(|&(at, joint)| new.clone().take(at).all(|earlier| earlier != joint)).count()
    }

    fn vertex_index(&self, vertex: u32) -> Option<u32> {
        self.vertex_places[vertex as usize]?.checked_sub(self.piece.vertex)
    }

    fn joint_index(&self, joint: u16) -> Option<u32> {
        self.joint_places[usize::from(joint)]?.checked_sub(self.piece.joint)
    }

    fn add_vertex(&mut self, vertex: u32) -> u32 {
        for joint in joints_of(self.draw, &[vertex]) {
            if self.joint_index(joint).is_none() {
                self.joint_places[usize::from(joint)] = Some(self.split.palettes.len() as u32);
                self.split.palettes.push(joint);
            }
        }
        if let Some(joints) = self.draw.joints.get(vertex as usize) {
            self.split.joints.push(joints.map(|joint| self.joint_index(joint).unwrap_or(0) as u16));
        }
        let place = self.split.sources.len() as u32;
        self.vertex_places[vertex as usize] = Some(place);
        self.split.sources.push(vertex);
        place - self.piece.vertex
    }

    fn close_piece(&mut self) {
        let Split { sources, palettes, ranges, .. } = &mut self.split;
        let next = Piece { vertex: sources.len() as u32, joint: palettes.len() as u32, range: ranges.len() };
        for range in &mut ranges[self.piece.range..] {
            (range.vertices, range.palette) = (self.piece.vertex..next.vertex, self.piece.joint..next.joint);
        }
        self.piece = next;
    }
}
