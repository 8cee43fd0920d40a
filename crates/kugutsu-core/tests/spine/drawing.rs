use kugutsu_core::geometry::{DrawMesh, Triangulator};
use kugutsu_core::glam::{Vec2, Vec3};
use kugutsu_core::scene::{Attribute, Mesh, UvSet};
use proptest::prelude::*;
use std::collections::{HashMap, HashSet};

fn triangulate(points: &[Vec3]) -> Vec<[u32; 3]> {
    let (corners, mut triangles) = ((0..points.len() as u32).collect::<Vec<_>>(), Vec::new());
    Triangulator::default().polygon(points, &corners, |triangle| triangles.push(triangle));
    triangles
}

pub fn polygons(positions: Vec<Vec3>, corners: Vec<u32>, sides: usize, uvs: Vec<Vec2>) -> Mesh {
    Mesh {
        face_ends: (sides as u32..=corners.len() as u32).step_by(sides).collect(),
        normals: Attribute::per_corner(vec![Vec3::Z; corners.len()]),
        uv_sets: vec![UvSet { name: String::new(), uvs: Attribute::per_corner(uvs) }],
        positions,
        corners,
        ..Mesh::default()
    }
}

proptest! {
    #![proptest_config(crate::seeded(500))]

    #[test]
    fn a_concave_polygon_is_covered_once(radii in prop::collection::vec(0.1_f32..1.0, 4..200), tilt in 0.0_f32..6.0) {
        let (count, normal) = (radii.len(), Vec3::Z.rotate_x(tilt));
        let step = std::f32::consts::TAU / count as f32;
        let points: Vec<Vec3> = (0..count).map(|it| (Vec3::X * radii[it]).rotate_z(it as f32 * step).rotate_x(tilt)).collect();
        let area: f32 = (0..count).map(|it| radii[it] * radii[(it + 1) % count] * step.sin()).sum();
        let doubled = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(normal);
        let areas: Vec<f32> = triangulate(&points).into_iter().map(|it| doubled(it.map(|corner| points[corner as usize]))).collect();
        prop_assert!(areas.iter().all(|&it| it > -1e-5) && (areas.iter().sum::<f32>() - area).abs() < 1e-4);
    }

    #[test]
    fn any_tangle_gets_all_its_triangles(points in prop::collection::vec([0..4_u8, 0..4_u8, 0..2_u8], 3..30)) {
        let points: Vec<Vec3> = points.into_iter().map(|it| Vec3::from(it.map(f32::from))).collect();
        let (triangles, count) = (triangulate(&points), points.len() as u32);
        prop_assert_eq!(triangles.len(), points.len() - 2);
        // Inner edges cancel, and leave the outline.
        let mut edges = HashMap::<[u32; 2], i32>::new();
        let sides = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        for [a, b] in sides.chain((0..count).map(|it| [(it + 1) % count, it])) {
            *edges.entry([a.min(b), a.max(b)]).or_default() += if a < b { 1 } else { -1 };
        }
        prop_assert!(edges.values().all(|&balance| balance == 0));
    }

    #[test]
    fn indexing_keeps_every_corner_and_shares_all_that_it_can(triangles in prop::collection::vec(([(0..3_u32, 0..40_u8), (0..3, 0..40), (0..3, 0..40)], 0..3_u32), 1..80)) {
        let corners: Vec<(u32, u8)> = triangles.iter().flat_map(|it| it.0).collect();
        let uvs = corners.iter().map(|it| Vec2::splat(it.1.into())).collect();
        let mut mesh = polygons(Vec3::AXES.to_vec(), corners.iter().map(|it| it.0).collect(), 3, uvs);
        mesh.face_slots = triangles.iter().map(|it| it.1).collect();
        let draw = DrawMesh::new(&mesh);
        prop_assert_eq!(draw.vertices.len(), corners.iter().collect::<HashSet<_>>().len());
        let corner = |index: u32| (draw.source[index as usize], draw.vertices[index as usize].uv.x as u8);
        let drawn = draw.parts.iter().flat_map(|part| draw.part_triangles(part).iter().map(|it| (it.map(corner), part.slot)));
        let mut expected = triangles.clone();
        expected.sort_by_key(|it| it.1);
        prop_assert_eq!(drawn.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_quad_splits_on_its_shorter_diagonal_unless_that_lies_outside() {
    let quad = |points: [[f32; 2]; 4]| triangulate(&points.map(|it| Vec2::from(it).extend(0.0)));
    assert_eq!(quad([[-5.0, 0.0], [0.0, -1.0], [5.0, 0.0], [0.0, 1.0]]), [[0, 1, 3], [1, 2, 3]]);
    assert_eq!(quad([[-1.0, 0.0], [9.0, -1.0], [5.0, 0.0], [9.0, 1.0]]), [[0, 1, 2], [0, 2, 3]]);
}

/// Whether the triangles of a counter-clockwise outline all face forwards, and add up to its area.
fn covers_once(outline: &[Vec2]) -> bool {
    let at = |corner: u32| outline[corner as usize].as_dvec2();
    let count = outline.len() as u32;
    let area: f64 = (0..count).map(|it| at(it).perp_dot(at((it + 1) % count))).sum();
    let triangles = triangulate(&outline.iter().map(|it| it.extend(0.0)).collect::<Vec<_>>());
    let unsigned: f64 = triangles.iter().map(|&[a, b, c]| (at(b) - at(a)).perp_dot(at(c) - at(a)).abs()).sum();
    triangles.len() == outline.len() - 2 && (unsigned / area - 1.0).abs() < 1e-9
}

#[test]
fn holes_slits_and_doubled_corners_are_not_covered() {
    let two_holes = [
        [0, 0],
        [1, 1],
        [1, 3],
        [3, 3],
        [3, 1],
        [1, 1],
        [0, 0],
        [8, 0],
        [8, 4],
        [7, 3],
        [7, 1],
        [5, 1],
        [5, 3],
        [7, 3],
        [8, 4],
        [0, 4],
    ];
    let slit_and_spike =
        [[0, 0], [2, 0], [2, 3], [2, 0], [4, 0], [4, 0], [4, 4], [6, 6], [4, 4], [2, 1], [0, 4], [0, 2]];
    let touching = [[0, 0], [4, 0], [4, 4], [2, 0], [0, 4]];
    for outline in [&two_holes[..], &slit_and_spike[..], &touching[..]] {
        let mut outline: Vec<Vec2> = outline.iter().map(|it| Vec2::from(it.map(|number| number as f32))).collect();
        for start in 0..outline.len() {
            assert!(covers_once(&outline), "from corner {start}: {outline:?}");
            outline.rotate_left(1);
        }
    }
}

#[test]
fn a_long_comb_and_a_long_spiral_are_covered_once() {
    let teeth = (0..5000)
        .rev()
        .flat_map(|it| [[1.0, 9.0], [0.5, 9.0], [0.5, 1.0], [0.0, 1.0]].map(|[x, y]| Vec2::new(it as f32 + x, y)));
    assert!(covers_once(&[Vec2::ZERO, Vec2::X * 5000.0].into_iter().chain(teeth).collect::<Vec<_>>()));
    let arm = |width: f32| (0..5000).map(move |it| Vec2::from_angle(it as f32 / 50.0) * (width + it as f32 / 50.0));
    assert!(covers_once(&arm(4.0).chain(arm(1.0).rev()).collect::<Vec<_>>()));
}

#[test]
fn corners_along_a_straight_edge_make_no_empty_triangles() {
    let points = [[0, 0], [1, 0], [2, 0], [3, 0], [3, 1], [3, 2], [0, 2], [0, 1]]
        .map(|[x, y]| Vec3::new(x as f32, y as f32, 0.0));
    for [a, b, c] in triangulate(&points).into_iter().map(|it| it.map(|corner| points[corner as usize])) {
        assert!((b - a).cross(c - a).z >= 1.0);
    }
}
