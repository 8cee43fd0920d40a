use crate::file::*;
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::glam::{DMat4, DVec3};
use kugutsu_core::scene::Id;

/// Adds a cluster whose bind matrix moves the mesh by `shift` into the joint's space.
fn cluster(file: &mut File, skin: u32, joint: u32, pulls: &[(u32, f64)], shift: [f64; 3]) {
    let body = array("Indexes", pulls.iter().map(|it| it.0))
        + &array("Weights", pulls.iter().map(|it| it.1))
        + &array("Transform", DMat4::from_translation(DVec3::from(shift)).to_cols_array());
    let cluster = file.member(skin, "Deformer", "", "Cluster", &body);
    file.link(joint, cluster);
}

#[test]
fn the_cluster_binds_and_unweighted_vertices_follow_the_mesh() {
    let mut file = File::new();
    let (_, geometry) = file.mesh(0, "m", "Lcl Translation=50,0,0; GeometricTranslation=0,0,3", TRIANGLE);
    let joint = file.joint(0, "j", "Lcl Rotation=90,0,0");
    let skin = file.member(geometry, "Deformer", "", "Skin", "");
    cluster(&mut file, skin, joint, &[(0, 0.2), (1, 7.0)], [10.0, 0.0, 0.0]);
    let model = file.load();
    let (pose, mut vertices) = (Pose::new(&model), Vec::new());
    let points = posed(&model, &pose, "m");
    assert_near(points[0], [10.0, -3.0, 0.0]);
    assert_near(points[1], [11.0, -3.0, 0.0]);
    assert_near(points[2], [50.0, 1.0, 3.0]);
    Deformer::default().deform(&model, &pose, node(&model, "m"), &mut vertices);
    assert_near(vertices[0].normal, [0.0, -1.0, 0.0]);
}

#[test]
fn every_one_of_six_weights_counts() {
    let mut file = File::new();
    let (_, geometry) = file.mesh(0, "m", "", TRIANGLE);
    let skin = file.member(geometry, "Deformer", "", "Skin", "");
    for number in 1..=6 {
        let joint = file.joint(0, "j", &format!("Lcl Translation=0,0,{}", 21 * number));
        cluster(&mut file, skin, joint, &[(0, f64::from(number))], [0.0; 3]);
    }
    let model = file.load();
    // The sum of n/21 * 21n.
    assert_near(posed(&model, &Pose::new(&model), "m")[0], [0.0, 0.0, 91.0]);
    assert_eq!(model.draw_meshes()[0].joints[0], [5, 4, 3, 2]);
}

#[test]
fn dual_quaternions_keep_the_radius_of_a_twist() {
    let blended = "SkinningType: \"Blend\"\nIndexes: *1 { a: 2 }\nBlendWeights: *1 { a: 0.5 }";
    for (body, radius) in [("", 0.5), ("SkinningType: \"DualQuaternion\"", 1.0), (blended, 0.75)] {
        let mut file = File::new();
        let (_, geometry) = file.mesh(0, "m", "", TRIANGLE);
        let skin = file.member(geometry, "Deformer", "", "Skin", body);
        for angle in [60, -60] {
            let joint = file.joint(0, "j", &format!("Lcl Rotation={angle},0,0"));
            cluster(&mut file, skin, joint, &[(2, 0.5)], [0.0; 3]);
        }
        let model = file.load();
        assert_near(posed(&model, &Pose::new(&model), "m")[2], [0.0, radius, 0.0]);
    }
}

#[test]
fn a_morph_passes_through_its_in_between_and_turns_the_normals() {
    let mut file = File::new();
    let (_, geometry) = file.mesh(0, "m", "", TRIANGLE);
    let deformer = file.member(geometry, "Deformer", "", "BlendShape", "");
    let channel = file.member(
        deformer,
        "Deformer",
        "lift",
        "BlendShapeChannel",
        "DeformPercent: 25\nFullWeights: *2 { a: 50,100 }",
    );
    for offset in ["4,0,0", "0,0,1"] {
        file.member(
            channel,
            "Geometry",
            "",
            "Shape",
            &format!("Indexes: *1 {{ a: 2 }}\nVertices: *3 {{ a: {offset} }}"),
        );
    }
    let (_, layer) = file.take("lift", 0.0, 1.0);
    file.animate(
        layer,
        channel,
        "DeformPercent",
        "DeformPercent",
        &curve(&[(0.0, 50.0), (1.0, 100.0)], LINEAR, [0.0; 3]),
    );
    let model = file.load();
    assert_near(posed(&model, &Pose::new(&model), "m")[2], [2.0, 1.0, 0.0]);
    assert_near(posed(&model, &Pose::at(&model, &model.clips[0], 0.5), "m")[2], [2.0, 1.0, 0.5]);
    let mut vertices = Vec::new();
    Deformer::default().deform(&model, &Pose::at(&model, &model.clips[0], 1.0), Id::new(0), &mut vertices);
    assert_near(vertices[0].normal, [0.0, -0.5_f32.sqrt(), 0.5_f32.sqrt()]);
}

#[test]
fn a_skinned_patch_follows_its_control_points() {
    let mut file = File::new();
    let model = file.member(0, "Model", "m", "Patch", "");
    let points = array("Points", (0..8).flat_map(|point| [point % 4, point / 4, 0, 1]));
    let geometry = file.member(
        model,
        "Geometry",
        "",
        "Patch",
        &format!("PatchType: \"Bezier\", \"Linear\"\nDimensions: 4,2\n{points}"),
    );
    let (skin, joint) =
        (file.member(geometry, "Deformer", "", "Skin", ""), file.joint(0, "j", "Lcl Translation=0,0,8"));
    cluster(&mut file, skin, joint, &[(3, 1.0), (7, 1.0)], [0.0; 3]);
    let model = file.load();
    let points = posed(&model, &Pose::new(&model), "m");
    assert_eq!(points.iter().map(|point| point.x).fold(0.0, f32::max), 3.0);
    // The last control point of a cubic Bézier curve has the weight t³.
    points.iter().for_each(|point| assert_near(*point, [point.x, point.y, 8.0 * (point.x / 3.0).powi(3)]));
}
