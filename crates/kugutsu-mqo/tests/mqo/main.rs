//! The reader, tested on documents small enough to work out on paper.

mod damage;
mod exports;
mod generated;
mod materials;
mod objects;
mod rigs;
mod syntax;

use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::{Mesh, Node};
use kugutsu_core::{Error, ReadOptions, Scene, WarningKind};
use std::io::{Cursor, Write};

const FEATURES: &str = include_str!("../fixtures/features.mqo");
const KEYNOTE: &str = include_str!("../fixtures/keynote.mqo");
const ARM: &str = include_str!("../fixtures/arm.mqo");
const ARM_RIG: &str = include_str!("../fixtures/arm.mqx");
const HEADER: &str = "Metasequoia Document\nFormat Text Ver 1.1\n";

/// Keeps the file's numbers, so that expected values read as the document does.
fn unscaled() -> ReadOptions {
    ReadOptions { source_unit: Some(1.0), ..ReadOptions::default() }
}

fn try_read(bytes: impl AsRef<[u8]>, options: &ReadOptions, rig: Option<&[u8]>) -> Result<Scene, Error> {
    let scene = kugutsu_mqo::read(bytes.as_ref(), options, &|_| rig.map(Vec::from))?;
    scene.check().unwrap();
    Ok(scene)
}

fn read(bytes: impl AsRef<[u8]>) -> Scene {
    try_read(bytes, &unscaled(), None).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    try_read(bytes, &unscaled(), None).unwrap_err().to_string()
}

fn document(chunks: &str) -> String {
    format!("{HEADER}{chunks}Eof\n")
}

/// An `Object` chunk. Semicolons separate the lines of each part.
fn object(name: &str, keys: &str, vertices: &str, faces: &str) -> String {
    let block = |kind, lines: &str| format!("{kind} {} {{;{lines};}}", lines.split_terminator(';').count());
    format!("Object \"{name}\" {{;{keys};{};{};}};", block("vertex", vertices), block("face", faces)).replace(';', "\n")
}

fn mesh(keys: &str, vertices: &str, faces: &str) -> Mesh {
    read(document(&object("it", keys, vertices, faces))).meshes.remove(0)
}

fn archive(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn node<'a>(scene: &'a Scene, name: &str) -> &'a Node {
    &scene[scene.find_node(name).unwrap_or_else(|| panic!("no node {name}"))]
}

fn mesh_of<'a>(scene: &'a Scene, name: &str) -> &'a Mesh {
    &scene[node(scene, name).mesh.as_ref().unwrap().mesh]
}

fn faces(mesh: &Mesh) -> Vec<&[u32]> {
    mesh.faces().map(|face| &mesh.corners[face]).collect()
}

/// The normal that `face` has at `vertex`.
fn normal(mesh: &Mesh, face: usize, vertex: u32) -> Vec3 {
    mesh.normals.at(mesh.face(face).find(|&corner| mesh.corners[corner] == vertex).unwrap(), vertex)
}

fn warnings(scene: &Scene) -> Vec<(WarningKind, &str)> {
    scene.warnings.iter().map(|warning| (warning.kind, warning.object.as_str())).collect()
}

#[track_caller]
fn assert_near(actual: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(actual.distance(expected) <= 1e-4 * expected.length().max(1.0), "{actual} is not {expected}");
}

#[track_caller]
fn assert_same(a: &Scene, b: &Scene) {
    assert_eq!((&a.nodes, &a.meshes, &a.skins, &a.morphs), (&b.nodes, &b.meshes, &b.skins, &b.morphs));
    assert_eq!((&a.materials, &a.images, &a.lights, &a.warnings), (&b.materials, &b.images, &b.lights, &b.warnings));
}
