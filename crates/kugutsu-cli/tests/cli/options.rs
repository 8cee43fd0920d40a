//! The options that change a model on its way through.

use crate::fixtures::{mqo, square, tile};
use crate::glb::Glb;
use crate::sandbox::{Sandbox, assert_near};
use kugutsu::glam::vec3;
use kugutsu::scene::Bounds;

#[test]
fn unit_scale_and_axes_apply_to_the_output() {
    let sandbox = Sandbox::new().with("a.mqo", tile(""));
    for (options, min, max) in [
        ("--unit m", vec3(1.0, 0.0, 0.0), vec3(2.0, 1.0, 0.0)),
        ("--unit cm --up Z", vec3(100.0, 0.0, 0.0), vec3(200.0, 0.0, 100.0)),
        ("--source-unit inch --scale 2", vec3(5.08, 0.0, 0.0), vec3(10.16, 5.08, 0.0)),
    ] {
        sandbox.ok(&format!("convert a.mqo -o a.obj {options}"));
        let bounds = Bounds::of(sandbox.vertices("a.obj"));
        assert_near(bounds.min, min);
        assert_near(bounds.max, max);
    }
}

#[test]
fn hidden_objects_stay_out_unless_asked_for() {
    let objects = [square("body", ""), square("hat", "depth 1"), square("cape", "visible 0")].concat();
    let sandbox = Sandbox::new().with("a.mqo", mqo(&objects));
    for (options, expected) in [
        ("-q", &["body", "hat"][..]),
        ("--include-hidden", &["body", "hat", "cape"]),
        ("--include-hidden --hide B*", &["cape"]),
        ("--hide * --show ca?e --show hat", &["hat", "cape"]),
    ] {
        sandbox.ok(&format!("convert a.mqo -o a.glb {options}"));
        assert_eq!(Glb::new(&sandbox.read("a.glb")).names("meshes"), expected, "{options}");
    }
    assert!(sandbox.ok("convert a.mqo -o a.glb --hide boots").err.contains("boots: no object has such a name"));
}

#[test]
fn generated_geometry_is_added_or_left_out() {
    let sandbox = Sandbox::new().with("a.mqo", mqo(&square("half", "mirror 1\nmirror_axis 1")));
    for (options, triangles) in [("-q", 4), ("--control-mesh", 2), ("--subdivide 2", 64)] {
        assert_eq!(sandbox.ok(&format!("check a.mqo --json {options}")).json()["files"][0]["triangles"], triangles);
    }
}

#[test]
fn the_encoding_can_be_given() {
    let model = tile("").replace("CodePage utf8\n", "").replace("tile", "人形");
    let info = Sandbox::new().with("a.mqo", model).ok("info a.mqo --json --encoding utf-8").json();
    assert_eq!(info["nodes"][0]["name"], "人形");
}

#[test]
fn each_format_comes_with_its_companions() {
    let sandbox = Sandbox::with_puppet();
    for (format, start, files) in [("glb", "glTF", 1), ("gltf", "{", 3), ("obj", "", 3), ("bvh", "HIERARCHY", 1)] {
        sandbox.ok(&format!("convert puppet.fbx --format {format} -o {format}"));
        assert!(sandbox.read(&format!("{format}/puppet.{format}")).starts_with(start.as_bytes()));
        assert_eq!(sandbox.files(format).len(), files, "{:?}", sandbox.files(format));
    }
}
