//! Documents beside the files that Metasequoia exported from them.

use crate::*;
use kugutsu_core::geometry::Triangulator;
use kugutsu_core::glam::{Mat4, Vec2};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;

fn shared(path: &str) -> Vec<u8> {
    let models = PathBuf::from(std::env::var_os("KUGUTSU_MODELS").expect("KUGUTSU_MODELS is not set"));
    std::fs::read(models.join("mqo").join(path)).unwrap()
}

/// All that is known at one corner. Positions are in the document's unit.
#[derive(Clone, Debug)]
struct Corner {
    position: Vec3,
    normal: Vec3,
    uv: Option<Vec2>,
    /// By the joint's name: its weight, and where it is in the bind pose.
    joints: BTreeMap<String, (f32, Vec3)>,
}

impl Corner {
    fn agrees(&self, other: &Self) -> bool {
        let same_pull = |(a, b): (&(f32, Vec3), &(f32, Vec3))| (a.0 - b.0).abs() < 1e-4 && a.1.abs_diff_eq(b.1, 1e-2);
        self.position.abs_diff_eq(other.position, 1e-3)
            && self.normal.abs_diff_eq(other.normal, 2e-3)
            && self.uv.zip(other.uv).is_none_or(|(a, b)| a.abs_diff_eq(b, 1e-5))
            && self.joints.keys().eq(other.joints.keys())
            && self.joints.values().zip(other.joints.values()).all(same_pull)
    }
}

fn bind_position(inverse_bind: Mat4) -> Vec3 {
    inverse_bind.inverse().w_axis.truncate()
}

/// The polygons of the scene's only mesh.
fn polygons(scene: &Scene) -> Vec<Vec<Corner>> {
    let ([mesh], [skin]) = (scene.meshes.as_slice(), scene.skins.as_slice()) else { panic!("not one skinned mesh") };
    let corner = |corner: usize| {
        let vertex = mesh.corners[corner];
        let joints = mesh.weights.as_ref().unwrap().of(vertex as usize).iter().map(|it| {
            let joint = it.joint as usize;
            (scene[skin.joints[joint]].name.clone(), (it.weight, bind_position(skin.inverse_binds[joint])))
        });
        Corner {
            position: mesh.positions[vertex as usize],
            normal: mesh.normals.at(corner, vertex),
            uv: Some(mesh.uv_sets[0].uvs.at(corner, vertex)),
            joints: joints.collect(),
        }
    };
    mesh.faces().map(|face| face.map(corner).collect()).collect()
}

/// Each of `theirs` is one of `ours`, with the same winding, from any first corner.
fn assert_same_polygons(mut ours: Vec<Vec<Corner>>, theirs: &[Vec<Corner>]) {
    assert!(!theirs.is_empty() && ours.len() == theirs.len());
    for wanted in theirs {
        let from = |own: &[Corner], first| own.iter().cycle().skip(first).zip(wanted).all(|(a, b)| a.agrees(b));
        let found = ours.iter().position(|own| own.len() == wanted.len() && (0..own.len()).any(|it| from(own, it)));
        ours.remove(found.unwrap_or_else(|| panic!("we have no polygon like {wanted:?}")));
    }
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn a_document_agrees_with_its_fbx_export() {
    let [document, rig, export] =
        ["mqo", "mqx", "fbx"].map(|kind| shared(&format!("anatawa12+anatawa12-simple-bone/test.{kind}")));
    let ours = try_read(document, &unscaled(), Some(&rig)).unwrap();
    let theirs = kugutsu_fbx::read(&export, &unscaled()).unwrap();
    assert_same_polygons(polygons(&ours), &polygons(&theirs));

    let parent = |scene: &Scene, name| node(scene, name).parent.map(|parent| scene[parent].name.clone());
    for name in ours.skins[0].joints.iter().map(|&joint| ours[joint].name.as_str()) {
        assert_eq!(parent(&ours, name), parent(&theirs, name), "{name}");
    }
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn an_archive_agrees_with_its_gltf_export() {
    const EXPORT_SCALE: f32 = 0.001;
    let [archive, glb] = ["mqoz", "glb"]
        .map(|kind| shared(&format!("LuminoEngine+Lumino/lumino/LuminoEngine/test/Assets/Rendering/bone2.{kind}")));
    let (json, binary) = glb[20..].split_at(u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize);
    let json: Value = serde_json::from_slice(json).unwrap();
    let index = |value: &Value| value.as_u64().unwrap() as usize;
    let bytes = |accessor: &Value| {
        let view = &json["bufferViews"][index(&json["accessors"][index(accessor)]["bufferView"])];
        &binary[8 + index(&view["byteOffset"])..][..index(&view["byteLength"])]
    };
    let floats = |accessor| bytes(accessor).as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect::<Vec<_>>();

    let (primitive, skin) = (&json["meshes"][0]["primitives"][0], &json["skins"][0]);
    let [positions, normals, weights] =
        ["POSITION", "NORMAL", "WEIGHTS_0"].map(|it| floats(&primitive["attributes"][it]));
    let (joints, binds) = (bytes(&primitive["attributes"]["JOINTS_0"]), floats(&skin["inverseBindMatrices"]));
    let pull = |at: usize| {
        let joint = usize::from(joints[at]);
        let name = json["nodes"][index(&skin["joints"][joint])]["name"].as_str().unwrap().to_owned();
        (name, (weights[at], bind_position(Mat4::from_cols_slice(&binds[16 * joint..])) / EXPORT_SCALE))
    };
    let corner = |vertex: usize| Corner {
        position: Vec3::from_slice(&positions[3 * vertex..]) / EXPORT_SCALE,
        normal: Vec3::from_slice(&normals[3 * vertex..]),
        uv: None, // The export has none.
        joints: (4 * vertex..4 * vertex + 4).filter(|&at| weights[at] > 0.0).map(pull).collect(),
    };
    let indices = bytes(&primitive["indices"]).as_chunks().0.iter().map(|&it| u16::from_le_bytes(it).into());
    let theirs: Vec<_> = indices.map(corner).collect::<Vec<_>>().chunks(3).map(Vec::from).collect();

    let scene = read(archive);
    let (mesh, mut ours) = (&scene.meshes[0], Vec::new());
    for (face, corners) in faces(mesh).into_iter().zip(polygons(&scene)) {
        let emit = |triangle: [u32; 3]| ours.push(triangle.map(|corner| corners[corner as usize].clone()).into());
        Triangulator::default().polygon(&mesh.positions, face, emit);
    }
    assert_same_polygons(ours, &theirs);
}
