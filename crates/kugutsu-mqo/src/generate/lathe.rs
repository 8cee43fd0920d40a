//! Lathes: an object's lines, swept about a world axis.

use super::TOUCHING;
use super::extension::{Corner, Extension};
use crate::object::Object;
use foldhash::HashMap;
use kugutsu_core::glam::{DAffine3, DVec3};
use kugutsu_core::scene::Mesh;
use std::f64::consts::TAU;

const FRONT: u32 = 1;
const BACK: u32 = 2;

#[derive(Clone, Copy, Default)]
pub(super) struct Lathe {
    /// A bit for the front and one for the back.
    pub sides: u32,
    pub axis: u32,
    pub steps: Option<u32>,
}

impl Lathe {
    pub fn steps(self) -> u32 {
        self.steps.unwrap_or(12).max(3)
    }

    fn sides(self) -> impl Iterator<Item = u32> {
        [FRONT, BACK].into_iter().filter(move |side| self.sides & side != 0)
    }

    /// How many corners the sweep makes, at most.
    pub fn corners(self, mesh: &Mesh) -> u64 {
        let lines = self.sides().map(|_| mesh.faces().filter(|face| face.len() == 2).count() as u64);
        lines.sum::<u64>().saturating_mul(4 * u64::from(self.steps()))
    }

    /// Replaces the lines by the surface. Its front faces away from the axis where a line runs along the axis.
    pub fn apply(self, object: &mut Object) {
        let mesh = &object.mesh;
        if self.corners(mesh) == 0 {
            return;
        }
        let (axis, steps) = (DVec3::AXES[self.axis.min(2) as usize], self.steps());
        let turn = |step: u32| DAffine3::from_axis_angle(axis, TAU * f64::from(step) / f64::from(steps));
        let mut added = Extension::new(mesh, (0..steps).map(turn).collect());
        let on_axis = |vertex: u32| mesh.positions[vertex as usize].as_dvec3().cross(axis).length() <= TOUCHING;

        for (pass, side) in self.sides().enumerate() {
            // The second side has vertices of its own, so that each is a surface that can be subdivided.
            let mut rings = HashMap::<u32, Vec<u32>>::default();
            for (line, &slot) in mesh.faces().zip(&mesh.face_slots).filter(|(face, _)| face.len() == 2) {
                for &vertex in &mesh.corners[line.clone()] {
                    rings.entry(vertex).or_insert_with(|| {
                        let own = |step| if pass == 0 && step == 0 { vertex } else { added.vertex(vertex, step) };
                        (0..if on_axis(vertex) { 1 } else { steps }).map(own).collect()
                    });
                }
                let (from, to) =
                    if side == FRONT { (line.start, line.start + 1) } else { (line.start + 1, line.start) };
                let [from, to] = [from, to].map(|corner| {
                    let ring = &rings[&mesh.corners[corner]];
                    move |step: usize| Corner::new(ring[step % ring.len()], corner)
                });
                for step in 0..steps as usize {
                    added.quad(slot, [from(step), from(step + 1), to(step + 1), to(step)]);
                }
            }
        }
        added.add_to(object, |joint| joint);
        remove_lines(object);
    }
}

fn remove_lines(object: &mut Object) {
    fn keep<T>(values: &mut Vec<T>, kept: &[bool]) {
        let mut kept = kept.iter();
        values.retain(|_| kept.next() == Some(&true));
    }
    let mesh = &mut object.mesh;
    let faces: Vec<bool> = mesh.faces().map(|face| face.len() != 2).collect();
    let corners: Vec<bool> = mesh.faces().flat_map(|face| std::iter::repeat_n(face.len() != 2, face.len())).collect();
    let sizes = mesh.faces().map(|face| face.len() as u32).filter(|&size| size != 2);
    let ends = sizes.scan(0, |end, size| {
        *end += size;
        Some(*end)
    });
    mesh.face_ends = ends.collect();
    keep(&mut mesh.face_slots, &faces);
    keep(&mut mesh.corners, &corners);
    keep(&mut object.normals, &corners);
    mesh.uv_sets.iter_mut().for_each(|set| keep(&mut set.uvs.values, &corners));
    mesh.color_sets.iter_mut().for_each(|set| keep(&mut set.colors.values, &corners));
}
