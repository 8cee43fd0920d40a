//! Tangents, against a line-for-line port of the reference MikkTSpace.

use crate::drawing::polygons;
use crate::rig::Dice;
use bevy_mikktspace::{Geometry, TangentSpace};
use kugutsu_core::geometry::{DrawMesh, generate_tangents};
use kugutsu_core::glam::{Vec2, Vec3, Vec4};
use kugutsu_core::scene::{Attribute, Mesh, UvSet};
use proptest::prelude::*;
use std::f32::consts::{PI, TAU};

fn ours(mesh: &Mesh) -> Vec<Vec4> {
    let tangents = generate_tangents(mesh, 0);
    mesh.corners.iter().enumerate().map(|(corner, &vertex)| tangents.at(corner, vertex)).collect()
}

struct Reference<'a>(&'a Mesh, Vec<Option<Vec4>>);

impl Geometry for Reference<'_> {
    fn num_faces(&self) -> usize {
        self.0.face_ends.len()
    }

    fn num_vertices_of_face(&self, face: usize) -> usize {
        self.0.face(face).len()
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.positions[self.0.corners[self.0.face(face).start + corner] as usize].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.0.normals.values[self.0.face(face).start + corner].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.0.uv_sets[0].uvs.values[self.0.face(face).start + corner];
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, _: usize, _: usize) {
        self.1.push(space.map(|it| it.tangent_encoded().into()));
    }
}

/// A lumpy ball of loose quads and triangles. It has collapsed poles, flat faces, UV islands and a mirrored half.
fn ball(dice: &mut Dice) -> Mesh {
    const SIDE: usize = 8;
    let bumps: Vec<Vec3> = (0..(SIDE + 1) * SIDE).map(|_| dice.vector() * 0.03).collect();
    let (mut mesh, mut uvs) = (Mesh::default(), Vec::new());
    for (row, column) in (0..SIDE * SIDE).map(|cell| (cell / SIDE, cell % SIDE)) {
        let (is_flat, shift) = (dice.below(6) == 0, f32::from(dice.below(6) == 0));
        let cuts: [&[&[usize]]; 3] = [&[&[0, 1, 2, 3]], &[&[0, 1, 2], &[0, 2, 3]], &[&[0, 1, 3], &[1, 2, 3]]];
        for face in cuts[dice.below(3)] {
            for (row, column) in face.iter().map(|&it| (row + [0, 1, 1, 0][it], column + [0, 0, 1, 1][it])) {
                let (bump, is_pole) = (bumps[row * SIDE + column % SIDE], row % SIDE == 0);
                let round = Vec3::Y
                    .rotate_x(row as f32 / SIDE as f32 * PI)
                    .rotate_y((column % SIDE) as f32 / SIDE as f32 * TAU);
                let position = if is_pole { Vec3::Y * round.y.signum() } else { round + bump };
                mesh.positions.push(position);
                mesh.normals.values.push((position + if is_flat { Vec3::splat(0.1) } else { Vec3::ZERO }).normalize());
                uvs.push(
                    Vec2::new(column.abs_diff(SIDE / 2) as f32, row as f32) / SIDE as f32 + bump.truncate() + shift,
                );
            }
            mesh.face_ends.push(mesh.positions.len() as u32);
        }
    }
    mesh.corners = (0..mesh.positions.len() as u32).collect();
    Mesh { uv_sets: vec![UvSet { name: String::new(), uvs: Attribute::per_corner(uvs) }], ..mesh }
}

proptest! {
    #![proptest_config(crate::seeded(100))]

    #[test]
    fn tangents_are_those_of_the_reference(seed: u64) {
        let mesh = ball(&mut Dice(seed));
        let mut reference = Reference(&mesh, Vec::new());
        bevy_mikktspace::generate_tangents(&mut reference).unwrap();
        prop_assert!(reference.1.iter().flatten().count() > mesh.corners.len() * 9 / 10);
        for (corner, (ours, expected)) in ours(&mesh).into_iter().zip(reference.1).enumerate() {
            prop_assert!(expected.is_none_or(|it| it.abs_diff_eq(ours, 1e-4)), "corner {corner}: {ours}, not {expected:?}");
        }
    }
}

#[test]
fn tangents_follow_u_and_know_a_mirrored_map() {
    let square = vec![Vec3::ZERO, Vec3::X, Vec3::new(1.0, 1.0, 0.0), Vec3::Y];
    for side in [1.0, -1.0] {
        let uvs = square.iter().map(|point| Vec2::new(point.x * side, 1.0 - point.y)).collect();
        assert_eq!(ours(&polygons(square.clone(), vec![0, 1, 2, 3], 4, uvs)), [Vec4::new(side, 0.0, 0.0, side); 4]);
    }
}

#[test]
fn a_collapsed_corner_with_a_normal_of_its_own_gets_a_tangent_in_its_surface() {
    let positions = vec![Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Y];
    let mut mesh = polygons(positions, vec![0, 1, 2, 3], 4, vec![Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    mesh.normals.values[3] = Vec3::new(0.6, 0.0, 0.8);
    let tangent = DrawMesh::with_tangents(&mesh, 0).tangents[3];
    assert!(tangent.abs_diff_eq(Vec4::new(0.8, 0.0, -0.6, 1.0), 1e-6), "{tangent}");
}

#[test]
fn a_vertex_can_have_very_many_faces() {
    let rim = (0..100_000).map(|it| Vec3::X.rotate_z(it as f32 * 5e-5));
    let positions: Vec<Vec3> = [Vec3::ZERO].into_iter().chain(rim).collect();
    let corners: Vec<u32> = (1..100_000).flat_map(|it| [0, it, it + 1]).collect();
    let uvs = corners.iter().map(|&it| positions[it as usize].truncate() * Vec2::new(1.0, -1.0)).collect();
    assert!(
        ours(&polygons(positions, corners, 3, uvs))
            .iter()
            .all(|it| it.abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, 1.0), 0.01))
    );
}
