//! `render`.

use crate::fixtures::{mqo, png, square, tile, walker};
use crate::sandbox::Sandbox;

#[test]
fn size_background_and_textures_are_as_asked() {
    let sandbox = Sandbox::new()
        .with("m/a.mqo", tile("t.png"))
        .with("art/t.png", png([0, 200, 0]))
        .with("red.png", png([200, 0, 0]));
    for (options, corner, middle) in [
        ("--background 102030", [16, 32, 48, 255], [255; 4]),
        ("--background white --textures art", [255; 4], [0, 200, 0, 255]),
        ("--background transparent --texture paint=red.png", [0; 4], [200, 0, 0, 255]),
    ] {
        sandbox.ok(&format!("render m/a.mqo -o a.png --size 64x32 --angle front {options}"));
        let picture = sandbox.picture("a.png");
        assert_eq!(
            (picture.width, picture.height, picture.pixels[0], picture.pixels[16 * 64 + 32]),
            (64, 32, corner, middle)
        );
    }
}

#[test]
fn each_option_changes_the_picture() {
    let sandbox = Sandbox::with_puppet();
    let options = [
        "-q",
        "--clip walk --time 0.3",
        "--clip dance --time 0.3",
        "--angle -90,10",
        "--zoom 2",
        "--orthographic",
        "--skeleton",
        "--wireframe",
        "--normals",
        "--grid",
    ];
    let pictures = options.map(|options| {
        assert_eq!(sandbox.ok(&format!("render puppet.fbx -o a.png --size 96 {options}")).err, "");
        sandbox.read("a.png")
    });
    assert_eq!(std::collections::HashSet::from(pictures).len(), options.len());
}

#[test]
fn a_clip_becomes_numbered_frames_or_a_gif() {
    let sandbox = Sandbox::new().with("walk.fbx", walker()).with("frames/.keep", "");
    sandbox.ok("render walk.fbx -o frames/f_###.png --fps 2 --size 32");
    assert_eq!(sandbox.files("frames"), [".keep", "f_000.png", "f_001.png", "f_002.png"]);
    assert_ne!(sandbox.read("frames/f_000.png"), sandbox.read("frames/f_002.png"));

    sandbox.ok("render walk.fbx -o a.gif --fps 5 --size 32");
    let frame_controls = sandbox.read("a.gif").windows(3).filter(|bytes| bytes == b"\x21\xf9\x04").count();
    assert_eq!(frame_controls, 5);
}

#[test]
fn a_sheet_shows_a_folder_or_a_models_clips() {
    let sandbox =
        Sandbox::new().with("m/a.mqo", tile("")).with("m/b.mqo", tile("t.png")).with("m/t.png", png([0, 200, 0]));
    assert_eq!(sandbox.ok("render m --sheet --size 40 -o all.png").out, "2 files: 2 drawn, 0 failed\n");
    let sheet = sandbox.picture("all.png");
    let at = |x: usize| sheet.pixels[22 * sheet.width as usize + x];
    assert_eq!([at(22), at(64)], [[255; 4], [0, 200, 0, 255]]);

    let sandbox = Sandbox::with_puppet();
    sandbox.ok("render puppet.fbx --sheet --size 100 --clip wave --clip walk -o clips.png");
    let sheet = sandbox.picture("clips.png");
    assert_eq!([sheet.width / 100, sheet.height / 100], [2, 1]);
}

#[test]
fn a_picture_is_blank_only_on_request() {
    let sandbox = Sandbox::new().with("a.mqo", mqo(&square("cape", "visible 0")));
    for (options, warning, alpha) in [("--zoom 1", "so they are drawn", 255), ("--hide cape", "--include-hidden", 0)] {
        let ran = sandbox.ok(&format!("render a.mqo -o a.png --size 8 --background transparent {options}"));
        assert!(ran.err.contains(warning) && sandbox.picture("a.png").pixels[36][3] == alpha, "{ran:?}");
    }
}
