//! The arrays of one primitive.
//!
//! Each primitive has only the vertices that it uses. Sharing a mesh's would make many engines copy them all for each
//! material, and would need 32-bit indices more often.

use super::buffer::Array;
use glam::{Vec3, Vec4};
use kugutsu_core::geometry::{DrawMesh, DrawShape};
use kugutsu_core::scene::{Bounds, Influence, Mesh, Weights};
use std::ops::Range;

/// A primitive with its data as arrays, or once those are in the buffer, as accessors.
pub(super) struct Primitive<T> {
    /// The material slot of its triangles. Lines have none.
    pub slot: Option<u32>,
    pub indices: T,
    pub attributes: Vec<(String, T)>,
    pub colors: Vec<T>,
    pub tangents: Option<T>,
    /// For each blend shape, the offsets of positions and normals. Players go wrong if only some shapes have the latter.
    pub targets: Vec<(T, Option<T>)>,
}

/// Cuts primitives out of a mesh.
pub(super) struct Cutter<'a> {
    mesh: &'a Mesh,
    draw: &'a DrawMesh,
    shapes: &'a [DrawShape],
    max_influences: usize,
    /// For each draw vertex, its place in the primitive that is being cut.
    places: Vec<u32>,
}

const UNUSED: u32 = u32::MAX;

impl<'a> Cutter<'a> {
    pub fn new(mesh: &'a Mesh, draw: &'a DrawMesh, shapes: &'a [DrawShape], max_influences: usize) -> Self {
        Self { mesh, draw, shapes, max_influences, places: vec![UNUSED; draw.vertices.len()] }
    }

    pub fn cut(&mut self, slot: Option<u32>, range: Range<u32>) -> Primitive<Array> {
        let (draw, mut used) = (self.draw, Vec::<usize>::new());
        let indices = &draw.indices[range.start as usize..range.end as usize];
        for &index in indices {
            if self.places[index as usize] == UNUSED {
                self.places[index as usize] = used.len() as u32;
                used.push(index as usize);
            }
        }

        let vertices = || used.iter().map(|&vertex| &draw.vertices[vertex]);
        let positions = || vertices().map(|vertex| vertex.position);
        let mut attributes = vec![("POSITION".to_owned(), bounded(Array::new(positions()), Bounds::of(positions())))];
        if slot.is_some() {
            attributes.push(("NORMAL".to_owned(), Array::new(vertices().map(|vertex| vertex.normal))));
        }
        let first_uvs = self.mesh.uv_sets.first().map(|_| Array::new(vertices().map(|vertex| vertex.uv)));
        let extra_uvs = draw.extra_uvs.iter().map(|uvs| Array::new(used.iter().map(|&vertex| uvs[vertex])));
        attributes.extend((0..).map(|set| format!("TEXCOORD_{set}")).zip(first_uvs.into_iter().chain(extra_uvs)));
        if let Some(weights) = &self.mesh.weights {
            self.add_weights(weights, &used, &mut attributes);
        }

        let to_shorts = |color: Vec4| color.to_array().map(|it| (it * f32::from(u16::MAX) + 0.5) as u16);
        let colors = |set: &Vec<Vec4>| Array::new(used.iter().map(|&vertex| to_shorts(set[vertex]))).normalized();
        let has_tangents = slot.is_some() && !draw.tangents.is_empty();
        let primitive = Primitive {
            slot,
            indices: Array::indices(indices.iter().map(|&index| self.places[index as usize]), used.len()),
            attributes,
            colors: draw.colors.iter().map(colors).collect(),
            tangents: has_tangents.then(|| Array::new(used.iter().map(|&vertex| draw.tangents[vertex]))),
            targets: self.shapes.iter().map(|shape| self.target(shape, used.len(), slot.is_some())).collect(),
        };
        used.into_iter().for_each(|vertex| self.places[vertex] = UNUSED);
        primitive
    }

    /// The strongest four come first, for players that read no more.
    fn add_weights(&self, weights: &Weights, used: &[usize], attributes: &mut Vec<(String, Array)>) {
        let kept = |&vertex: &usize| {
            let all = weights.of(self.draw.source[vertex] as usize);
            let kept = &all[..all.iter().take(self.max_influences).take_while(|it| it.weight > 0.0).count()];
            (kept, kept.iter().map(|it| f64::from(it.weight)).sum::<f64>().recip())
        };
        let kept: Vec<(&[Influence], f64)> = used.iter().map(kept).collect();
        let fit_in_bytes = kept.iter().all(|(own, _)| own.iter().all(|it| it.joint <= u8::MAX.into()));
        for set in 0..kept.iter().map(|(own, _)| own.len().div_ceil(4)).max().unwrap_or(0) {
            let four =
                |own: &[Influence]| [0, 1, 2, 3].map(|rank| own.get(set * 4 + rank).copied().unwrap_or_default());
            let joints = match fit_in_bytes {
                true => Array::new(kept.iter().map(|(own, _)| four(own).map(|it| it.joint as u8))),
                false => Array::new(kept.iter().map(|(own, _)| four(own).map(|it| it.joint as u16))),
            };
            let shares = |(own, scale): &(&[Influence], f64)| {
                Vec4::from(four(own).map(|it| (f64::from(it.weight) * scale) as f32))
            };
            attributes.push((format!("JOINTS_{set}"), joints));
            attributes.push((format!("WEIGHTS_{set}"), Array::new(kept.iter().map(shares))));
        }
    }

    fn target(&self, shape: &DrawShape, count: usize, has_normals: bool) -> (Array, Option<Array>) {
        let entries = |offsets: &[Vec3]| {
            let placed = shape.vertices.iter().map(|&vertex| self.places[vertex as usize]).zip(offsets.iter().copied());
            let mut entries: Vec<_> =
                placed.filter(|&(place, offset)| place != UNUSED && offset != Vec3::ZERO).collect();
            entries.sort_unstable_by_key(|entry| entry.0);
            entries
        };
        let positions = entries(&shape.positions);
        let zero = (positions.len() < count).then_some(Vec3::ZERO);
        let bounds = Bounds::of(positions.iter().map(|entry| entry.1).chain(zero));
        let normals = has_normals.then(|| Array::sparse(count, &entries(&shape.normals)));
        (bounded(Array::sparse(count, &positions), bounds), normals)
    }
}

fn bounded(array: Array, bounds: Bounds) -> Array {
    array.bounded(bounds.min.to_array(), bounds.max.to_array())
}
