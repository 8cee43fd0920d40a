//! Whole folders.

use crate::fixtures::{png, tile, walker};
use crate::sandbox::Sandbox;

fn pack() -> Sandbox {
    Sandbox::new()
        .with("pack/a.fbx", walker())
        .with("pack/a.mqo", tile(""))
        .with("pack/broken.fbx", "<html>")
        .with("pack/props/Crate.MQO", tile("wood.png"))
        .with("pack/props/._Crate.MQO", "resource fork")
        .with("pack/art/far/wood.png", png([99, 66, 33]))
        .with("pack/readme.txt", "")
}

#[test]
fn a_folder_keeps_its_tree_and_carries_on_past_a_bad_file() {
    let sandbox = pack();
    let ran = sandbox.run("convert pack -o out");
    assert_eq!((ran.status, &*ran.out), (Some(1), "4 files: 3 converted, 1 failed\n"));
    assert!(ran.err.lines().count() == 1 && ran.err.contains("broken.fbx"), "{ran:?}");
    assert_eq!(sandbox.files("out"), ["a.fbx.glb", "a.mqo.glb", "props/Crate.glb"]);

    sandbox.run("render pack -o pictures --size 16");
    assert_eq!(sandbox.files("pictures"), ["a.fbx.png", "a.mqo.png", "props/Crate.png"]);
    assert_eq!(sandbox.picture("pictures/props/Crate.png").pixels[8 * 16 + 8], [99, 66, 33, 255]);
}

#[test]
fn two_inputs_never_share_an_output() {
    let sandbox = pack().with("more/A.mqo", tile("")).with("more/a.mqo.mqo", tile(""));
    sandbox.ok("convert pack/a.mqo more/A.mqo more/a.mqo.mqo ./pack/a.mqo pack/props --format glb -o out");
    assert_eq!(sandbox.files("out"), ["A.mqo_3.glb", "a.mqo.glb", "a.mqo_2.glb", "props/Crate.glb"]);
}

#[test]
fn the_same_bytes_and_messages_come_on_any_number_of_threads() {
    let sandbox = pack().with("pack/puppet.fbx", Sandbox::with_puppet().read("puppet.fbx"));
    for command in ["convert pack", "render pack --size 64"] {
        let [one, four] = [1, 4].map(|threads| {
            let folder = format!("{}{threads}", &command[..3]);
            let ran = sandbox.run(&format!("{command} -o {folder} --threads {threads}"));
            let files: Vec<_> =
                sandbox.files(&folder).iter().map(|it| sandbox.read(&format!("{folder}/{it}"))).collect();
            (ran.out, ran.err, files)
        });
        assert!(one.2.len() == 4 && one == four, "{command}");
    }
}

#[test]
fn check_reports_each_file_as_json() {
    let sandbox = pack().with("pack/z.mqo", tile("lost.png"));
    let ran = sandbox.run("check pack --json");
    assert_eq!((ran.status, &*ran.err), (Some(1), ""));
    let report = ran.json();
    assert_eq!([&report["checked"], &report["failed"], &report["warned"]], [5, 1, 1]);
    let files = &report["files"];
    assert!(files[1]["ok"] == true && files[1]["triangles"] == 2 && files[1]["error"].is_null());
    assert!(files[2]["ok"] == false && files[2]["error"].as_str().unwrap().contains("HTML"));
    assert_eq!([&files[4]["warnings"][0]["kind"], &files[4]["warnings"][0]["object"]], ["missing-file", "lost.png"]);
}

#[test]
fn warnings_succeed_unless_strict_and_quiet_hides_them() {
    let sandbox =
        Sandbox::new().with("a.mqo", tile("lost.png")).with("b.mqo", tile("b.png")).with("b.png", &png([0; 3])[..45]);
    assert!(sandbox.ok("check a.mqo").err.starts_with("warning: a.mqo: lost.png: "));
    assert!(sandbox.ok("check b.mqo").err.starts_with("warning: b.mqo: b.png: "));
    assert_eq!(sandbox.run("check a.mqo --strict").status, Some(1));
    assert_eq!(sandbox.ok("check a.mqo --quiet").err, "");
    assert_eq!(sandbox.ok("check a.mqo b.mqo --no-textures --strict").out, "2 files: 2 ok, 0 failed\n");
}
