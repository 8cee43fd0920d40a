//! Mirrors: separate halves, or halves that share their seam and are bridged where they are open.

use super::TOUCHING;
use super::extension::{Corner, Extension};
use crate::object::Object;
use crate::rig::Twins;
use foldhash::HashMap;
use kugutsu_core::glam::{DAffine3, DMat3, DVec3};
use kugutsu_core::scene::{Crease, Mesh};

const JOINED: u32 = 2;
const IN_LOCAL_FRAME: u32 = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Mirror {
    pub mode: u32,
    /// A bit for each of X, Y and Z.
    pub axes: Option<u32>,
    /// How far apart a vertex and its image can be, and still be bridged.
    pub reach: Option<f32>,
}

impl Mirror {
    /// The axes that are negated, one after another.
    pub fn planes(self) -> impl Iterator<Item = usize> {
        (0..3).filter(move |axis| self.mode != 0 && self.axes.unwrap_or(1) >> axis & 1 != 0)
    }

    pub fn apply(self, object: &mut Object, own_frame: DAffine3, twins: &Twins) {
        let frame = if self.axes.unwrap_or(0) & IN_LOCAL_FRAME != 0 { own_frame } else { DAffine3::IDENTITY };
        for axis in self.planes() {
            let normal = frame.inverse().matrix3.row(axis).normalize_or(DVec3::AXES[axis]);
            let reflect = |axis: DVec3| axis.reflect(normal);
            let matrix3 = DMat3::from_cols(reflect(DVec3::X), reflect(DVec3::Y), reflect(DVec3::Z));
            let reflection = DAffine3 { matrix3, translation: normal * 2.0 * normal.dot(frame.translation) };
            self.reflect(object, reflection, twins);
        }
    }

    fn reflect(self, object: &mut Object, reflection: DAffine3, twins: &Twins) {
        let mesh = &mut object.mesh;
        let mut added = Extension::new(mesh, vec![reflection]);
        let gap = |position: DVec3| position.distance(reflection.transform_point3(position));
        let gaps: Vec<f64> = mesh.positions.iter().map(|position| gap(position.as_dvec3())).collect();
        let shared = |gap: f64| self.mode == JOINED && gap <= 2.0 * TOUCHING;
        let image = |(vertex, &gap): (u32, &f64)| if shared(gap) { vertex } else { added.vertex(vertex, 0) };
        let images: Vec<u32> = (0..).zip(&gaps).map(image).collect();
        let image = |corner: usize| Corner::new(images[mesh.corners[corner] as usize], corner);

        for (face, &slot) in mesh.faces().zip(&mesh.face_slots) {
            let normal = |corner| object.normals.get(corner).copied().unwrap_or_default();
            let rewound = face.clone().take(1).chain(face.skip(1).rev());
            added.face(slot, rewound.map(|it| Corner { normal: normal(it).turned(reflection.matrix3), ..image(it) }));
        }
        if self.mode == JOINED {
            let own = |corner: usize| Corner::new(mesh.corners[corner], corner);
            let near = |corner| self.reach.is_none_or(|reach| gaps[own(corner).vertex as usize] <= reach.into());
            for (slot, from, to) in open_sides(mesh).filter(|&(_, from, to)| near(from) && near(to)) {
                added.quad(slot, [own(to), own(from), image(from), image(to)]);
            }
        }
        let mirrored = |crease: &Crease| Crease { vertices: crease.vertices.map(|it| images[it as usize]), ..*crease };
        let creases: Vec<_> = mesh.subdivision.creases.iter().map(mirrored).collect();
        mesh.subdivision.creases.extend(creases);

        let joints = mesh.weights.is_some().then(|| twins.under(reflection));
        added.add_to(object, |joint| joints.as_ref().map_or(joint, |joints| joints[joint as usize]));
    }
}

/// The slot and the two corners of each polygon's side that no other polygon has.
fn open_sides(mesh: &Mesh) -> impl Iterator<Item = (u32, usize, usize)> {
    let polygons = mesh.faces().zip(&mesh.face_slots).filter(|(face, _)| face.len() > 2);
    let sides = polygons.flat_map(|(face, &slot)| {
        face.clone().map(move |from| (slot, from, if from + 1 == face.end { face.start } else { from + 1 }))
    });
    let edge = |from: usize, to: usize| {
        let (a, b) = (mesh.corners[from], mesh.corners[to]);
        (a.min(b), a.max(b))
    };
    let mut uses = HashMap::<_, u32>::default();
    sides.clone().for_each(|(_, from, to)| *uses.entry(edge(from, to)).or_default() += 1);
    sides.filter(move |&(_, from, to)| uses[&edge(from, to)] == 1)
}
