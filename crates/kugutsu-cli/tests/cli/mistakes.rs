//! Each mistake gets one clear line, and the right exit status.

use crate::fixtures::{png, tile, walker};
use crate::sandbox::Sandbox;

#[test]
fn what_is_not_a_model_is_named() {
    let puppet = Sandbox::with_puppet().read("puppet.fbx");
    let (text, mqo) = (walker(), tile(""));
    let files: [(&[u8], &str); 11] = [
        (b"", "it is empty"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "git lfs pull"),
        (b"\xef\xbb\xbf\r\n<!DOCTYPE HTML><html></html>", "an HTML page"),
        (b"PK\x03\x04\x14\0\0\0hero.fbx", "a zip archive"),
        (&png([0; 3]), "it is an image"),
        (&[0; 5000], "all zeros"),
        (b"v 0 0 0\n", "not an FBX or Metasequoia model"),
        (&puppet[..9], "cut off"),
        (&puppet[..puppet.len() / 2], "the file ends"),
        (&text.as_bytes()[..text.len() / 2], "the file ends"),
        (&mqo.as_bytes()[..mqo.len() - 30], "the file ends"),
    ];
    for (contents, words) in files {
        let sandbox = Sandbox::new().with("hero.fbx", contents);
        for command in ["info hero.fbx", "check hero.fbx", "convert hero.fbx -o a.glb", "render hero.fbx -o a.png"] {
            let ran = sandbox.run(command);
            ran.assert_refused(1, words);
            assert!(ran.err.starts_with("error: hero.fbx: "), "{ran:?}");
        }
        assert_eq!(sandbox.files("."), ["hero.fbx"]);
    }
}

#[test]
fn a_missing_file_and_a_folder_are_named() {
    let sandbox = Sandbox::new().with("pack/notes.txt", "");
    sandbox.run("info lost.fbx").assert_refused(1, "lost.fbx: ");
    sandbox.run("info pack").assert_refused(1, "pack: not an FBX or Metasequoia model: it is a folder");
    sandbox.run("check pack").assert_refused(1, "pack: the folder has no .fbx, .mqo or .mqoz file");
    sandbox.run("convert pack -o a.glb").assert_refused(1, "-o must be a folder too");
    sandbox.run("render pack -o a.png").assert_refused(1, "--sheet");
}

#[test]
fn an_unknown_clip_lists_the_clips_and_a_wrong_time_gives_the_length() {
    let sandbox = Sandbox::new().with("walk.fbx", walker()).with("tile.mqo", tile(""));
    let refused = |line: &str, words| sandbox.run(&format!("convert {line} -o a.obj")).assert_refused(1, words);
    refused("walk.fbx --clip fly", r#"walk.fbx: there is no clip "fly": the clips are 0 "Take 001", 1 "mixamo.com""#);
    refused("walk.fbx --clip 2", "there is no clip \"2\"");
    refused("walk.fbx --time 1.01", "1.01 s is outside the clip \"mixamo.com\", which runs from 0 to 1 s");
    refused("walk.fbx --time -1", "-1 s is outside");
    refused("walk.fbx --trim 20-40", "which has frames 0 to 30");
    refused("tile.mqo --time 1", "it has no animation");
    refused("tile.mqo --texture lost.png", "lost.png");
    sandbox.ok("convert walk.fbx --time 1.0009 -o a.obj");
}

#[test]
fn a_wrong_call_exits_with_2_and_writes_nothing() {
    let sandbox = Sandbox::new().with("a.mqo", tile("")).with("b.mqo", tile(""));
    for (line, words) in [
        ("convert a.mqo -o a.stl", "does not end in .glb"),
        ("convert a.mqo -o a.glb --format obj", "does not suit"),
        ("convert a.mqo b.mqo -o a.glb", "-o must be a folder"),
        ("convert a.mqo -o a.obj --clip 0 --clip 1", "takes one --clip"),
        ("convert a.mqo -o a.glb --unit furlong", "mm, cm"),
        ("convert a.mqo -o a.glb --scale -1", "above 0"),
        ("convert a.mqo -o a.glb --max-influences 0", "--max-influences"),
        ("convert a.mqo -o a.glb --split walk", "NAME=FIRST-LAST"),
        ("convert a.mqo", "--output"),
        ("render a.mqo -o a.jpg", "does not end in .png or .gif"),
        ("render a.mqo -o a.png --size 0x5", "WIDTHxHEIGHT"),
        ("render a.mqo -o a.png --time nan", "a number"),
        ("render a.mqo -o a.png --turntable", "needs a .gif"),
        ("render a.mqo -o a.png --angle sideways", "front"),
        ("check a.mqo --limit speed=1", "image-pixels"),
        ("check a.mqo --encoding klingon", "shift_jis"),
        ("check a.mqo --textures lost", "no such folder"),
        ("check a.mqo --threads 0", "1 to"),
        ("paint a.mqo", "subcommand"),
    ] {
        let ran = sandbox.run(line);
        assert!(ran.status == Some(2) && ran.out.is_empty() && ran.err.contains(words), "{line}: {ran:#?}");
    }
    assert_eq!(sandbox.files("."), ["a.mqo", "b.mqo"]);
}
