use super::*;
use crate::Scene;
use crate::scene::{BlendShape, Id, Influence, Morph, Skinning, Weights};
use glam::{Vec2, Vec3, vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn mesh(positions: Vec<Vec3>, faces: &[&[u32]]) -> Mesh {
    let face_ends = (1..=faces.len()).map(|count| faces[..count].concat().len() as u32).collect();
    let mut mesh = Mesh { positions, corners: faces.concat(), face_ends, ..Mesh::default() };
    mesh.normals = smooth_normals(&mesh, Mapping::PerVertex);
    mesh
}

/// From -36 to 36, which keeps the results whole. Vertex 7 is the positive corner, and 6, 5 and 3 are next to it.
fn cube() -> Mesh {
    let positions = (0..8).map(|bits| Vec3::from([4, 2, 1].map(|bit| if bits & bit == 0 { -36.0 } else { 36.0 })));
    mesh(
        positions.collect(),
        &[&[0, 1, 3, 2], &[4, 6, 7, 5], &[0, 4, 5, 1], &[2, 3, 7, 6], &[0, 2, 6, 4], &[1, 5, 7, 3]],
    )
}

fn square() -> Mesh {
    mesh(vec![Vec3::ZERO, Vec3::X * 8.0, vec3(8.0, 8.0, 0.0), Vec3::Y * 8.0], &[&[0, 1, 2, 3]])
}

fn levels(mesh: &Mesh, levels: u32) -> Mesh {
    let meshes = vec![subdivide(mesh, levels, &Limits::default()).unwrap()];
    let mut scene = Scene { meshes, morphs: vec![Morph::default()], ..Scene::default() };
    scene.check().unwrap();
    scene.meshes.remove(0)
}

fn creased(ends: &[u32], sharpness: f32) -> Mesh {
    let mut cube = cube();
    cube.subdivision.creases = ends.iter().map(|&end| Crease { vertices: [7, end], sharpness }).collect();
    cube
}

fn has(mesh: &Mesh, point: [f32; 3]) -> bool {
    mesh.positions.iter().any(|position| position.abs_diff_eq(point.into(), 1e-4))
}

#[test]
fn a_cube_follows_the_rules_of_catmull_and_clark() {
    let smooth = levels(&cube(), 1);
    assert_eq!((smooth.positions.len(), smooth.face_ends.len()), (26, 24));
    // Corners go to 5/9, and the middles of edges to 3/4.
    assert!(has(&smooth, [20.0; 3]) && has(&smooth, [27.0, 27.0, 0.0]) && has(&smooth, [36.0, 0.0, 0.0]));
    assert!(smooth.normals.values[7].abs_diff_eq(Vec3::ONE.normalize(), 1e-6));
}

#[test]
fn creases_and_sharp_vertices_resist_by_their_sharpness() {
    assert!(has(&levels(&creased(&[6], 1.0), 1), [36.0, 36.0, 0.0]));
    assert!(has(&levels(&creased(&[6], 0.5), 1), [31.5, 31.5, 0.0]));
    assert!(has(&levels(&creased(&[6], 1.0), 1), [20.0; 3]), "one crease does not hold a vertex");
    assert!(has(&levels(&creased(&[6, 5], 1.0), 1), [36.0, 27.0, 27.0]));
    assert!(has(&levels(&creased(&[6, 5], 0.5), 1), [28.0, 23.5, 23.5]));
    assert!(has(&levels(&creased(&[6, 5, 3], 2.0), 2), [36.0; 3]));
    assert!(!has(&levels(&creased(&[6, 5, 3], 2.0), 3), [36.0; 3]));
    let mut pointed = cube();
    pointed.subdivision.sharp_vertices = vec![(7, 0.25)];
    assert!(has(&levels(&pointed, 1), [24.0; 3]));
}

#[test]
fn what_is_still_sharp_splits_normals_and_carries_on() {
    let mut cube = creased(&[6, 5, 3], 10.0);
    cube.subdivision.sharp_vertices = vec![(0, 1.5)];
    let once = levels(&cube, 1);
    let at_corner = (0..once.corners.len()).filter(|&corner| once.corners[corner] == 7);
    let axes: Vec<_> = at_corner.map(|corner| once.normals.at(corner, 7).max_position()).collect();
    assert_eq!(axes, [0, 1, 2]);
    assert_eq!(levels(&once, 1).positions, levels(&cube, 2).positions);
}

#[test]
fn open_edges_become_curves() {
    let mut square = square();
    assert!(has(&levels(&square, 1), [1.0, 1.0, 0.0]) && has(&levels(&square, 1), [4.0, 0.0, 0.0]));
    square.subdivision.boundary = Boundary::SharpCorners;
    assert!(has(&levels(&square, 3), [0.0; 3]));
}

#[test]
fn an_edge_of_three_faces_stays_sharp() {
    let positions = vec![Vec3::ZERO, Vec3::Y * 2.0, Vec3::X, Vec3::Z, Vec3::ONE];
    let fins = levels(&mesh(positions, &[&[0, 1, 2], &[1, 0, 3], &[0, 1, 4]]), 1);
    assert!(has(&fins, [0.0; 3]) && has(&fins, [0.0, 1.0, 0.0]));
}

#[test]
fn slots_holes_and_lines_are_carried() {
    let mut mixed = mesh(square().positions, &[&[0, 1, 2], &[1, 3], &[0, 2, 3]]);
    (mixed.face_slots, mixed.holes) = (vec![4, 5, 6], vec![2]);
    let fine = levels(&mixed, 1);
    assert_eq!((&*fine.face_slots, &*fine.holes), (&[4, 4, 4, 5, 6, 6, 6][..], &[4, 5, 6][..]));
    assert_eq!(fine.corners[fine.face(3)], [1, 3]);
}

#[test]
fn the_outline_of_a_uv_island_follows_its_rule() {
    let first_uv = |uv_boundary| {
        let mut square = square();
        let uvs = Attribute::per_corner(square.positions.iter().map(|it| it.truncate()).collect());
        (square.uv_sets, square.subdivision.uv_boundary) = (vec![UvSet { name: String::new(), uvs }], uv_boundary);
        levels(&square, 1).uv_sets[0].uvs.at(0, 0)
    };
    let rules = [UvBoundary::Fixed, UvBoundary::SharpCorners, UvBoundary::Linear, UvBoundary::Smooth];
    assert_eq!(rules.map(first_uv), [Vec2::ZERO, Vec2::ZERO, Vec2::ZERO, Vec2::ONE]);
}

#[test]
fn too_many_levels_are_refused() {
    assert!(subdivide(&cube(), 1, &Limits::default().with(Limit::Generated, 96)).is_ok());
    assert!(subdivide(&cube(), 1, &Limits::default().with(Limit::Generated, 95)).is_err());
    assert!(subdivide(&cube(), u32::MAX, &Limits::default().with(Limit::Generated, u64::MAX)).is_err());
}

/// Any faces at all over eight vertices within the unit cube, with some creases.
fn tangles() -> impl Strategy<Value = Mesh> {
    let positions = prop::collection::vec([0_f32..1.0, 0_f32..1.0, 0_f32..1.0].prop_map(Vec3::from), 8);
    let faces = prop::collection::vec(prop::collection::vec(0_u32..8, 0..7), 0..9);
    let crease = ([0_u32..8, 0_u32..8], -1_f32..3.0).prop_map(|(vertices, sharpness)| Crease { vertices, sharpness });
    (positions, faces, prop::collection::vec(crease, 0..6)).prop_map(|(positions, faces, creases)| {
        let mut mesh = mesh(positions, &faces.iter().map(Vec::as_slice).collect::<Vec<_>>());
        mesh.subdivision = Subdivision { creases, uv_boundary: UvBoundary::Smooth, ..Subdivision::default() };
        mesh
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Subdivision is linear, so whatever equals a coordinate before it must equal that coordinate after it.
    #[test]
    fn everything_moves_with_the_positions(mut mesh in tangles(), count in 1_u32..3) {
        let points = mesh.positions.clone();
        let colors = Attribute { values: points.iter().map(|it| it.extend(1.0)).collect(), mapping: Mapping::PerVertex };
        mesh.color_sets.push(ColorSet { name: String::new(), colors });
        let pairs = (0..).zip(&points).flat_map(|(vertex, point)| {
            [(0, point.x), (1, 1.0 - point.x)].map(|(joint, weight)| (vertex, Influence { joint, weight }))
        });
        let skinning = Skinning::Blended(points.iter().map(|it| it.y).collect());
        mesh.weights = Some(Weights { skinning, ..Weights::gather(8, pairs, 0) });
        let (vertices, offsets) = ((0..8).collect(), points.clone());
        mesh.shapes.push(BlendShape { name: String::new(), morph: Id::new(0), full_weight: 1.0, vertices, offsets });

        let fine = levels(&mesh, count);
        let weights = fine.weights.as_ref().unwrap();
        prop_assert_eq!(fine.shapes[0].offsets.len(), fine.positions.len());
        for (vertex, &point) in fine.positions.iter().enumerate() {
            prop_assert!(point.min_element() >= 0.0 && point.max_element() < 1.0 + 1e-5);
            prop_assert!(fine.shapes[0].offsets[vertex].abs_diff_eq(point, 1e-5));
            let first: f32 = weights.of(vertex).iter().filter(|it| it.joint == 0).map(|it| it.weight).sum();
            prop_assert!(Vec2::new(first, weights.skinning.dual_share(vertex)).abs_diff_eq(point.truncate(), 1e-5));
        }
        for (corner, &vertex) in fine.corners.iter().enumerate() {
            let color = fine.color_sets[0].colors.at(corner, vertex);
            prop_assert!(color.abs_diff_eq(fine.positions[vertex as usize].extend(1.0), 1e-5));
        }
    }
}
