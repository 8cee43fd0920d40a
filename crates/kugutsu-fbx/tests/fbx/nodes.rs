use crate::file::*;
use kugutsu_core::animation::Pose;
use kugutsu_core::glam::{Quat, Vec3};
use kugutsu_core::scene::{LightKind, Projection, Role, Transform, Value};

/// Where a lone mesh with these properties puts its vertices (1, 0, 0) and (0, 1, 0).
fn placed(list: &str) -> [Vec3; 2] {
    let mut file = File::new();
    file.mesh(0, "m", list, TRIANGLE);
    let model = file.load();
    assert_eq!(model.nodes.len(), 1, "pivots leak no nodes");
    let points = posed(&model, &Pose::new(&model), "m");
    [points[1], points[2]]
}

#[test]
fn pivots_and_offsets_fold_into_one_node() {
    assert_near(placed("Lcl Rotation=0,0,90; RotationPivot=1,1,0")[0], [2.0, 1.0, 0.0]);
    assert_near(placed("Lcl Scaling=3,3,3; ScalingPivot=1,0,0")[1], [-2.0, 3.0, 0.0]);
    // The scaling offset is turned, and the rotation offset is not.
    assert_near(placed("Lcl Rotation=0,0,90; ScalingOffset=1,0,0; RotationOffset=5,0,0")[0], [5.0, 2.0, 0.0]);
}

#[test]
fn the_post_rotation_is_inverted_and_both_need_the_rotation_space() {
    assert_near(placed("PreRotation=0,0,90; Lcl Rotation=90,0,0")[0], [0.0, 1.0, 0.0]);
    assert_near(placed("PostRotation=0,0,90")[0], [0.0, -1.0, 0.0]);
    assert_near(placed("PreRotation=0,0,90; RotationActive=0")[0], [1.0, 0.0, 0.0]);
}

#[test]
fn each_rotation_order_applies_its_axes_in_turn() {
    for (number, order) in ["xyz", "xzy", "yzx", "yxz", "zxy", "zyx"].into_iter().enumerate() {
        let expected = order.chars().fold(Vec3::X, |point, axis| match axis {
            'x' => point.rotate_x(20_f32.to_radians()),
            'y' => point.rotate_y(-130_f32.to_radians()),
            _ => point.rotate_z(435_f32.to_radians()),
        });
        assert_near(placed(&format!("RotationOrder={number}; Lcl Rotation=20,-130,435"))[0], expected.into());
    }
}

#[test]
fn a_geometric_transform_moves_the_mesh_but_not_the_children() {
    let mut file = File::new();
    let (parent, _) = file.mesh(0, "m", "GeometricTranslation=0,0,5; GeometricScaling=-2,1,1", TRIANGLE);
    file.node(parent, "child", "");
    let model = file.load();
    let pose = Pose::new(&model);
    assert_near(posed(&model, &pose, "m")[1], [-2.0, 0.0, 5.0]);
    assert_near(pose.world(node(&model, "child")).w_axis.truncate(), [0.0; 3]);
    let [a, b, c] =
        model.draw_meshes()[0].triangles()[0].map(|it| model.draw_meshes()[0].vertices[it as usize].position);
    assert!((b - a).cross(c - a).z > 0.0, "the mirrored face still shows its front to +Z");
}

#[test]
fn instances_with_different_geometric_transforms_share_their_mesh() {
    let mut file = File::new();
    let (_, geometry) = file.mesh(0, "a", "", TRIANGLE);
    let other = file.member(0, "Model", "b", "Mesh", &properties("GeometricTranslation=0,0,7"));
    file.link(geometry, other);
    let model = file.load();
    assert_eq!(model.meshes.len(), 1);
    assert_eq!(model[node(&model, "b (geometry)")].role, Role::Helper);
    assert_near(posed(&model, &Pose::new(&model), "b (geometry)")[1], [1.0, 0.0, 7.0]);
}

#[test]
fn the_three_kinds_of_scale_inheritance_differ() {
    // The parent doubles X. The child sits at X = 1, turned so that its own X points up.
    for (mode, along_x, along_y) in
        [(0, [2.0, 2.0, 0.0], [1.0, 0.0, 0.0]), (1, [2.0, 1.0, 0.0], [0.0; 3]), (2, [2.0, 1.0, 0.0], [1.0, 0.0, 0.0])]
    {
        let mut file = File::new();
        let parent = file.node(0, "parent", "Lcl Scaling=2,1,1");
        file.mesh(parent, "m", &format!("InheritType={mode}; Lcl Translation=1,0,0; Lcl Rotation=0,0,90"), TRIANGLE);
        let model = file.load();
        let points = posed(&model, &Pose::new(&model), "m");
        assert_near(points[1], along_x);
        assert_near(points[2], along_y);
    }
}

#[test]
fn an_even_parent_scale_is_compensated_without_a_helper_while_it_animates() {
    let mut file = File::new();
    let parent = file.node(0, "parent", "");
    file.mesh(parent, "m", "InheritType=2; Lcl Translation=0,0,1", TRIANGLE);
    let (_, layer) = file.take("grow", 0.0, 1.0);
    file.animate(layer, parent, "Lcl Scaling", "X", &curve(&[(0.0, 1.0), (1.0, 4.0)], LINEAR, [0.0; 3]));
    let model = file.load();
    assert_eq!(model.nodes.len(), 2);
    for time in [0.0, 0.13, 0.5, 1.0] {
        assert_near(posed(&model, &Pose::at(&model, &model.clips[0], time), "m")[1], [1.0, 0.0, 1.0]);
    }
}

#[test]
fn units_and_axes_go_into_the_vertices_and_not_the_nodes() {
    let mut file = File::new();
    file.settings = "UnitScaleFactor=2.54; UpAxis=2; FrontAxis=1; FrontAxisSign=-1; CoordAxis=0";
    file.mesh(0, "m", "Lcl Translation=0,0,100", TRIANGLE);
    let model = file.load();
    assert_eq!(model.nodes[0].transform, Transform::from_translation(Vec3::new(0.0, 2.54, 0.0)));
    assert_near(model.meshes[0].positions[2], [0.0, 0.0, -0.0254]);
}

#[test]
fn a_left_handed_file_keeps_its_fronts() {
    let mut file = File::new();
    file.settings = "UpAxis=1; FrontAxis=2; FrontAxisSign=-1; CoordAxis=0";
    file.mesh(0, "m", "Lcl Rotation=0,90,0", TRIANGLE);
    let model = file.load();
    assert_near(posed(&model, &Pose::new(&model), "m")[1], [0.0, 0.0, 1.0]);
    assert_near(model.draw_meshes()[0].vertices[0].normal, [0.0, 0.0, -1.0]);
    assert_eq!(model.nodes[0].transform.scale, Vec3::ONE);
}

#[test]
fn blenders_quarter_turn_and_hundredfold_scale_are_factored_out() {
    let mut file = File::new();
    (file.creator, file.settings) = ("Blender (stable FBX IO) - 3.6.0", "UnitScaleFactor=1");
    let rig = file.node(0, "rig", "Lcl Rotation=-90,0,0; Lcl Scaling=100,100,100");
    let hips = file.joint(rig, "hips", "Lcl Translation=0,0,1; Lcl Rotation=90,0,0");
    file.joint(hips, "spine", "Lcl Translation=0,0.5,0");
    file.mesh(0, "half", "Lcl Rotation=-90,0,0; Lcl Scaling=50,50,50; Lcl Translation=300,0,0", TRIANGLE);
    let (_, layer) = file.take("hop", 0.0, 1.0);
    file.animate(layer, rig, "Lcl Rotation", "X", &curve(&[(0.0, -90.0), (1.0, -90.0)], LINEAR, [0.0; 3]));
    file.animate(layer, hips, "Lcl Translation", "Z", &curve(&[(0.0, 1.0), (1.0, 2.0)], LINEAR, [0.0; 3]));
    let model = file.load();
    let pose = Pose::at(&model, &model.clips[0], 1.0);
    for (name, translation, scale) in [
        ("rig", [0.0; 3], 1.0),
        ("hips", [0.0, 2.0, 0.0], 1.0),
        ("spine", [0.0, 0.5, 0.0], 1.0),
        ("half", [3.0, 0.0, 0.0], 0.5),
    ] {
        let local = pose.local(node(&model, name));
        assert_near(local.translation, translation);
        assert_near(local.scale, [scale; 3]);
        assert!(local.rotation.angle_between(Quat::IDENTITY) < 1e-3, "{name} is turned");
    }
    assert_near(posed(&model, &pose, "half")[2], [3.0, 0.0, -0.5]);
}

#[test]
fn names_may_repeat_and_need_not_be_utf8() {
    let mut file = File::new();
    let first = file.node(0, "@@", "Lcl Translation=1,0,0");
    file.node(first, "@@", "Lcl Translation=2,0,0");
    let bytes = file.text().as_bytes().split(|&byte| byte == b'@').collect::<Vec<_>>().join(&b"\x93\xAA"[..]);
    let scene = read(&bytes);
    assert!(scene.warnings[0].message.contains("--encoding"));
    let options = kugutsu_core::ReadOptions { encoding: Some(encoding_rs::SHIFT_JIS), ..Default::default() };
    let scene = kugutsu_fbx::read(&bytes, &options).unwrap();
    let seen: Vec<_> = scene.nodes.iter().map(|node| (node.name.as_str(), node.transform.translation.x)).collect();
    assert_eq!(seen, [("頭頭", 1.0), ("頭頭", 2.0)]);
}

#[test]
fn visibility_is_inherited_and_lower_levels_of_detail_are_hidden() {
    let mut file = File::new();
    let hidden = file.node(0, "hidden", "Visibility=0");
    file.node(hidden, "heir", "");
    file.node(hidden, "rebel", "Visibility Inheritance=0");
    let group = file.member(0, "Model", "group", "LodGroup", "");
    file.member(group, "NodeAttribute", "", "LodGroup", &properties("Thresholds|Level0=12"));
    file.node(group, "near", "");
    let far = file.node(group, "far", "");
    file.node(far, "part", "");
    let model = file.load();
    let shown: Vec<&str> = model.nodes.iter().filter(|node| node.visible).map(|node| node.name.as_str()).collect();
    assert_eq!(shown, ["rebel", "group", "near"]);
    assert_eq!(model[node(&model, "part")].lod.map(|lod| (lod.level, lod.threshold)), Some((1, 12.0)));
}

#[test]
fn user_properties_keep_their_types() {
    let mut file = File::new();
    file.node(
        0,
        "n",
        "Bool/solid+=1; int/lives+=3; Number/mass+=2.5,0,10; KString/tag+=\"door\"; Vector/wind+=1,2,3; Size=4",
    );
    let values: Vec<Value> = file.load().nodes[0].properties.iter().map(|(_, value)| value.clone()).collect();
    let expected = [
        Value::Bool(true),
        Value::Integer(3),
        Value::Number(2.5),
        Value::Text("door".into()),
        Value::Vector(vec![1.0, 2.0, 3.0]),
    ];
    assert_eq!(values, expected);
}

#[test]
fn cameras_and_lights_point_along_minus_z() {
    let mut file = File::new();
    let camera = file.member(0, "Model", "camera", "Camera", "");
    file.member(
        camera,
        "NodeAttribute",
        "",
        "Camera",
        &properties("ApertureMode=3; FilmHeight=1; FilmWidth=2; FocalLength=12.7"),
    );
    let light = file.member(0, "Model", "light", "Light", "");
    file.member(light, "NodeAttribute", "", "Light", &properties("LightType=2; OuterAngle=90; Intensity=250"));
    let model = file.load();
    let aim = |name| Pose::new(&model).world(node(&model, name)).transform_vector3(Vec3::NEG_Z);
    assert_near(aim("camera"), [1.0, 0.0, 0.0]);
    assert_near(aim("light"), [0.0, -1.0, 0.0]);
    assert_eq!(
        (model.cameras[0].projection, model.cameras[0].aspect),
        (Projection::Perspective { fov_y: 90_f32.to_radians() }, 2.0)
    );
    assert_eq!(
        (model.lights[0].kind, model.lights[0].intensity),
        (LightKind::Spot { inner: 0.0, outer: 45_f32.to_radians() }, 2.5)
    );
}

#[test]
fn a_conversion_left_by_an_unnamed_program_is_factored_out_too() {
    let mut file = File::new();
    file.mesh(0, "m", "PreRotation=-90,0,0; Lcl Scaling=0.01,0.01,0.01", TRIANGLE);
    let model = file.load();
    assert!(model.nodes[0].transform.matrix().abs_diff_eq(Transform::IDENTITY.matrix(), 1e-6));
    assert_near(model.meshes[0].positions[2] * 100.0, [0.0, 0.0, -1.0]);
}
