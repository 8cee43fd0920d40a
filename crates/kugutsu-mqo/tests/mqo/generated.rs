//! Mirrors, lathes and patches.

use crate::*;
use kugutsu_core::geometry::polygon_area_vector;
use kugutsu_core::scene::Crease;

const CUBE: &str = "-9 -9 -9;-9 -9 9;-9 9 -9;-9 9 9;9 -9 -9;9 -9 9;9 9 -9;9 9 9";
const SIDES: &str = "4 V(0 2 3 1);4 V(4 5 7 6);4 V(0 1 5 4);4 V(2 6 7 3);4 V(0 4 6 2);4 V(1 3 7 5)";
/// One side of a roof whose ridge lies in the plane X = 0.
const ROOF: &str = "0 1 0;4 0 0;4 0 1;0 1 1";

/// Positive for a closed surface whose fronts face outwards.
fn volume(mesh: &Mesh) -> f32 {
    let cone = |face: &&[u32]| polygon_area_vector(&mesh.positions, face).dot(mesh.positions[face[0] as usize]) / 6.0;
    faces(mesh).iter().map(cone).sum()
}

#[test]
fn separate_halves_share_nothing() {
    let mesh = mesh("mirror 1;mirror_axis 1", ROOF, "4 V(0 1 2 3) UV(0 0 1 0 1 1 0 1) CRS(0 2 0 0) N(0 2 0 0 3 4 0)");
    assert_eq!(faces(&mesh), [[0, 3, 2, 1], [4, 5, 6, 7]]);
    assert_eq!(mesh.positions[5].to_array(), [-4.0, 0.0, 0.0]);
    assert_eq!(mesh.uv_sets[0].uvs.values[5].to_array(), [1.0, 0.0]);
    assert_near(normal(&mesh, 1, 4), Vec3::new(-1.0, 4.0, 0.0).normalize());
    assert_near(normal(&mesh, 1, 5), [-0.6, 0.8, 0.0]);
    assert_eq!(mesh.subdivision.creases, [[1, 2], [5, 6]].map(|vertices| Crease { vertices, sharpness: 2.0 }));
}

#[test]
fn joined_halves_are_smooth_across_their_seam() {
    let mesh = mesh("mirror 2;mirror_axis 1;mirror_dis 7.9", ROOF, "4 V(0 1 2 3)");
    assert_eq!(faces(&mesh), [[0, 3, 2, 1], [0, 4, 5, 3]]);
    assert_near(normal(&mesh, 0, 0), Vec3::Y);
}

#[test]
fn open_edges_within_reach_are_bridged() {
    // Two gables and a floor close the roof into a prism, 8 wide, 1 high and 1 long.
    for keys in ["mirror 2", "mirror 2;mirror_dis 8"] {
        let mesh = mesh(keys, ROOF, "4 V(0 1 2 3) UV(0 0 1 0 1 1 0 1)");
        assert_eq!(faces(&mesh)[2..], [&[2, 3, 5][..], &[1, 2, 5, 4], &[0, 1, 4]]);
        let floor: Vec<_> = mesh.face(3).map(|corner| mesh.uv_sets[0].uvs.values[corner].y).collect();
        assert_eq!((floor, volume(&mesh)), (vec![0.0, 1.0, 1.0, 0.0], 4.0));
    }
}

#[test]
fn each_axis_doubles_the_mesh() {
    let with = |keys| mesh(keys, "1 0 0;0 0 1;0 1 0", "3 V(0 1 2)");
    let octahedron = with("mirror 2;mirror_axis 7;mirror_dis 0");
    assert_eq!((octahedron.positions.len(), octahedron.face_ends.len()), (6, 8));
    assert!((volume(&octahedron) - 4.0 / 3.0).abs() < 1e-6);
    assert_eq!(with("mirror 1;mirror_axis 0").face_ends.len(), 1);
    // In the local frame, the vertex at X = 1 is 4 to the left of the plane.
    assert_near(with("mirror 1;mirror_axis 9;translation 5 0 0").positions[3], [4.0, 0.0, 0.0]);
}

#[test]
fn a_lathe_sweeps_lines_and_keeps_polygons() {
    // In four steps, this profile makes a square prism of height 3 whose diagonal is 4.
    let with = |keys| mesh(keys, "0 0 0;2 0 0;2 3 0;0 3 0", "2 V(0 1);2 V(1 2);2 V(2 3)");
    let prism = with("lathe 1;lathe_axis 1;lathe_seg 4");
    assert_eq!(faces(&prism).iter().map(|face| face.len()).collect::<Vec<_>>(), [[3; 4], [4; 4], [3; 4]].concat());
    assert_eq!(prism.positions.len(), 10);
    assert_near(prism.positions[4], [0.0, 0.0, -2.0]);
    assert!((volume(&prism) - 24.0).abs() < 1e-4);
    assert!((volume(&with("lathe 2;lathe_axis 1;lathe_seg 4")) + 24.0).abs() < 1e-4);
    assert_eq!(with("lathe 3;lathe_axis 1;lathe_seg 4").face_ends.len(), 24);
    assert_near(with("lathe 1;lathe_axis 0;lathe_seg 4").positions[4], [2.0, 0.0, 3.0]);

    let mixed = mesh("lathe 1;lathe_axis 2;lathe_seg 5", ROOF, "2 V(1 2);3 V(0 1 2) UV(0.5 0 0 0 0 0)");
    assert_eq!((faces(&mixed)[0], mixed.face_ends.len(), mixed.uv_sets[0].uvs.values[0].x), (&[0, 2, 1][..], 6, 0.5));
}

#[test]
fn patches_subdivide() {
    for kind in ["patch 3;segment 1", "patch 4;segment 1"] {
        let mesh = mesh(kind, CUBE, SIDES);
        assert_eq!((mesh.face_ends.len(), mesh.subdivision.preview_levels), (24, 0));
        assert_near(mesh.positions[7], [5.0; 3]);
        assert_near(normal(&mesh, 6, 7), Vec3::ONE.normalize());
    }
    assert_eq!(mesh("patch 3;segment 3", CUBE, SIDES).face_ends.len(), 6 * 64);
    assert_eq!(mesh("patch 0;segment 3", CUBE, SIDES).face_ends.len(), 6);
    let creased = mesh("patch 4;segment 1", CUBE, &SIDES.replace(')', ") CRS(1 1 1 1)"));
    assert_near(creased.positions[7], [9.0; 3]);
}

#[test]
fn a_patch_keeps_its_texture_on_the_mirrors_seam() {
    let mesh = mesh("patch 3;mirror 2;mirror_dis 0", ROOF, "4 V(0 1 2 3) UV(0 0 1 0 1 1 0 1)");
    let seam = (0..mesh.corners.len()).filter(|&corner| mesh.positions[mesh.corners[corner] as usize].x.abs() < 1e-6);
    assert_eq!(seam.map(|corner| mesh.uv_sets[0].uvs.at(corner, 0).x).collect::<Vec<_>>(), [0.0; 16]);
}

#[test]
fn a_spline_patch_stays_near_its_control_points() {
    let scene = read(document(&object("it", "patch 1;segment 4", CUBE, SIDES)));
    assert_eq!(scene.meshes[0].face_ends.len(), 6 * 16);
    assert!(scene.meshes[0].positions[7].abs_diff_eq(Vec3::splat(9.0), 0.6));
    assert_eq!(warnings(&scene), [(WarningKind::Approximated, "it")]);
}

#[test]
fn the_control_mesh_is_an_option() {
    let scene = try_read(FEATURES, &ReadOptions { control_mesh: true, ..unscaled() }, None).unwrap();
    assert_eq!(scene.meshes.iter().map(|mesh| mesh.face_ends.len()).collect::<Vec<_>>(), [3, 2, 6]);
    assert_eq!(scene.meshes[2].subdivision.preview_levels, 1);
}
