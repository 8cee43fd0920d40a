//! `info`, help and completions.

use crate::fixtures::{mqo, png, square, tile, walker};
use crate::sandbox::Sandbox;
use serde_json::json;

#[test]
fn info_states_size_unit_textures_and_clips() {
    let sandbox = Sandbox::new().with("a.mqo", tile("t.png")).with("t.png", png([0; 3])).with("walk.fbx", walker());
    let text = sandbox.ok("info a.mqo").out + &sandbox.ok("info walk.fbx --tree").out;
    for words in [
        "centimetres (assumed",
        "1 m wide, 1 m high, 0 m deep",
        "4 vertices, 2 triangles, 1 UV set",
        "t.png  2x2 PNG",
        "8 joints, from mixamorig:Hips",
        "\n        mixamorig:LeftFoot ",
        "1 mixamo.com  1.000 s, frames 0 to 30 at 30 fps, default",
    ] {
        assert!(text.contains(words), "{words:?} is not in\n{text}");
    }
    let info = sandbox.ok("info a.mqo --json --source-unit mm").json();
    assert_eq!((&info["source_unit"], &info["source_unit_assumed"]), (&json!(0.001), &json!(false)));
    assert!((info["size"][1].as_f64().unwrap() - 0.1).abs() < 1e-6);
    assert_eq!(info["materials"][0]["maps"], json!({ "base-color": [0] }));
}

#[test]
fn control_characters_in_names_never_reach_the_terminal() {
    let name = "a\x1b]0;title\x07\u{9b}2J\u{202e}\x7f";
    let model = mqo(&format!("Material 1 {{\n\"{name}\" tex(\"{name}.png\")\n}}\n{}", square(name, "")));
    let sandbox = Sandbox::new().with("a.mqo", model).with("walk.fbx", walker().replace("mixamo.com", name));
    for line in [
        "info a.mqo --tree",
        "info a.mqo --json",
        "check a.mqo",
        "check a.mqo --json",
        "render walk.fbx --clip x -o a.png",
    ] {
        let ran = sandbox.run(line);
        let text = ran.out + &ran.err;
        assert!(
            text.contains("]0;title") && !text.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}', '\x7f']),
            "{text:?}"
        );
    }
    assert_eq!(sandbox.ok("info a.mqo --json").json()["nodes"][0]["name"], name);
}

#[test]
fn every_shell_gets_completions_for_the_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(Sandbox::new().ok(&format!("completions {shell}")).out.contains("max-influences"));
    }
}

#[test]
fn the_manual_names_every_option() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/cli.md")).unwrap();
    for command in ["info", "check", "render", "convert", "view"] {
        let help = Sandbox::new().ok(&format!("{command} --help")).out;
        let options = help.split(|it: char| !(it.is_alphanumeric() || it == '-')).filter(|word| word.starts_with("--"));
        let missing: Vec<&str> = options.filter(|option| !manual.contains(option)).collect();
        assert!(help.contains("--clips") && missing.is_empty(), "{command}: {missing:?}");
    }
}
