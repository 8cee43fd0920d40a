use crate::rigs::*;
use glam::{Mat4, Vec3, vec3};
use kugutsu_core::animation::{Deformer, Pose};
use kugutsu_core::scene::*;
use kugutsu_core::{Model, Scene};
use kugutsu_edit::{EditError, Space, Up, change_space};

/// The walking body with a triangle skinned to its left knee, which faces forward and has a shape that is half on.
fn dressed() -> (Scene, NodeId) {
    let mut scene = Build::PLAIN.walking("walk");
    let morph = MorphId::push(&mut scene.morphs, Morph { name: "bulge".into(), weight: 0.5 });
    let mesh = Mesh {
        positions: vec![vec3(0.1, 0.0, 0.0), vec3(0.3, 0.0, 0.0), vec3(0.1, 0.5, 0.0)],
        corners: vec![0, 1, 2],
        face_ends: vec![3],
        normals: Attribute::per_corner(vec![Vec3::Z; 3]),
        weights: Some(Weights::gather(3, [].into_iter(), 0)),
        shapes: vec![BlendShape {
            name: "".into(),
            morph,
            full_weight: 1.0,
            vertices: vec![1],
            offsets: vec![Vec3::X * 0.2],
        }],
        ..Mesh::default()
    };
    let skin = Skin {
        joints: vec![node(&scene, "LeftKnee")],
        inverse_binds: vec![Mat4::from_translation(vec3(-0.1, -0.5, 0.0))],
    };
    let shin = add(&mut scene, "shin", None, Role::Object, Transform::IDENTITY);
    let (mesh, skin) = (MeshId::push(&mut scene.meshes, mesh), Some(SkinId::push(&mut scene.skins, skin)));
    scene[shin].mesh = Some(MeshInstance { mesh, materials: Vec::new(), skin });
    (scene, shin)
}

/// Each space, with where it has the point that is 1 m right, 2 m up and 3 m forward.
fn spaces() -> [(Space, Vec3); 5] {
    [
        (Space { unit: 0.01, ..Space::default() }, vec3(100.0, 200.0, 300.0)),
        (Space { up: Up::Z, scale: 2.0, ..Space::default() }, vec3(2.0, -6.0, 4.0)),
        (Space { up: Up::X, ..Space::default() }, vec3(2.0, -1.0, 3.0)),
        (Space { left_handed: true, ..Space::default() }, vec3(1.0, 2.0, -3.0)),
        (Space { unit: 0.01, up: Up::Z, left_handed: true, scale: 1.0 }, vec3(100.0, 300.0, 200.0)),
    ]
}

#[test]
fn posed_vertices_and_faces_follow_and_no_node_gains_a_scale() {
    for (space, landmark) in spaces() {
        let moved = |point: Vec3| space.basis().point(point.as_dvec3()).as_vec3();
        assert_near(moved(vec3(1.0, 2.0, 3.0)), landmark);
        let (mut scene, shin) = dressed();
        change_space(&mut scene, space).unwrap();
        scene.check().unwrap();
        assert!(
            scene.nodes.iter().all(|it| it.transform.scale == Vec3::ONE && it.transform.rotation.is_near_identity())
        );

        // With the leg swung forward, the triangle faces up.
        let (model, mut vertices) = (Model::new(scene), Vec::new());
        Deformer::default().deform(&model, &Pose::at(&model, &model.clips[0], 1.0), shin, &mut vertices);
        let draw = &model.draw_meshes()[0];
        let expected = [vec3(0.1, 1.0, 3.0), vec3(0.4, 1.0, 3.0), vec3(0.1, 1.0, 2.5)];
        for (vertex, &source) in vertices.iter().zip(&draw.source) {
            assert_near(vertex.position, moved(expected[source as usize]));
            assert_near(vertex.normal, moved(Vec3::Y).normalize());
        }
        let [a, b, c] = draw.triangles()[0].map(|index| vertices[index as usize].position);
        assert_near((b - a).cross(c - a).normalize(), moved(Vec3::Y).normalize());
    }
}

#[test]
fn a_camera_keeps_looking_along_its_minus_z_also_on_a_node_with_a_mesh_and_children() {
    for ((space, _), has_mesh) in spaces().into_iter().flat_map(|space| [(space, false), (space, true)]) {
        let moved = |point: Vec3| space.basis().point(point.as_dvec3()).as_vec3();
        let mut scene = Scene::default();
        let looking_left = Transform { rotation: degrees(Vec3::Y, 90.0), ..Transform::from_translation(Vec3::Y) };
        let eye = add(&mut scene, "eye", None, Role::Object, looking_left);
        let target =
            add(&mut scene, "target", Some(eye), Role::Object, Transform::from_translation(vec3(1.0, 0.0, -5.0)));
        add_camera(&mut scene, eye);
        let mesh = MeshId::push(&mut scene.meshes, Mesh { positions: vec![Vec3::NEG_Z], ..Mesh::default() });
        scene[eye].mesh = has_mesh.then_some(MeshInstance { mesh, materials: Vec::new(), skin: None });

        change_space(&mut scene, space).unwrap();
        scene.check().unwrap();
        let pose = Pose::new(&scene);
        let camera = pose.world(NodeId::new(scene.nodes.iter().position(|it| it.camera.is_some()).unwrap()));
        assert_near(camera.transform_vector3(Vec3::NEG_Z), moved(Vec3::NEG_X).normalize());
        assert_near(camera.transform_vector3(Vec3::Y), moved(Vec3::Y).normalize());
        assert_near(pose.world(target).w_axis.truncate(), moved(vec3(-5.0, 1.0, -1.0)));
        assert!(
            !has_mesh
                || pose
                    .world(eye)
                    .transform_point3(scene[mesh].positions[0])
                    .abs_diff_eq(moved(vec3(-1.0, 1.0, 0.0)), 1e-3)
        );
        let units = moved(Vec3::X).length();
        assert_eq!(
            (scene.cameras[0].near, scene.cameras[0].projection),
            (0.5 * units, Projection::Orthographic { height: 4.0 * units })
        );
    }
}

#[test]
fn a_scale_that_cannot_be_is_refused() {
    for scale in [0.0, -1.0, f64::NAN, 3e38] {
        let result = change_space(&mut dressed().0, Space { scale, ..Space::default() });
        assert!(matches!(result, Err(EditError::BadScale(_))), "{scale}");
    }
}
