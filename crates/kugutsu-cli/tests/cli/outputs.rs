//! An output appears whole or not at all, and replaces no model and no texture.

use crate::fixtures::{png, tile};
use crate::sandbox::Sandbox;

#[test]
fn an_unwritable_output_is_named() {
    let sandbox = Sandbox::new().with("a.mqo", tile("")).with("taken.glb/file", "");
    sandbox
        .run("convert a.mqo -o lost/a.glb")
        .assert_refused(1, "lost/a.glb: cannot write it: its folder does not exist");
    sandbox.run("convert a.mqo -o taken.glb").assert_refused(1, "taken.glb: cannot write it: it is a folder");
    sandbox.run("render a.mqo -o taken.glb/file").assert_refused(1, "it is a file, and a folder is needed");
    assert_eq!(sandbox.files("."), ["a.mqo", "taken.glb/file"]);
}

#[test]
fn no_model_or_texture_is_overwritten() {
    let red = png([255, 0, 0]);
    let sandbox = Sandbox::new().with("a.mqo", tile("a.png")).with("a.png", &red).with("model.glb", tile(""));
    for options in ["", " --no-textures"] {
        sandbox.run(&format!("render a.mqo -o ./a.png{options}")).assert_refused(1, "it is a texture");
    }
    sandbox.run("render model.glb --texture a.png -o a.png").assert_refused(1, "it is a texture");
    sandbox.run("convert model.glb -o model.glb").assert_refused(1, "it is a model");
    assert_eq!((sandbox.read("a.png"), sandbox.read("model.glb")), (red, tile("").into_bytes()));
}

#[test]
fn a_batch_spares_the_textures_of_all_its_models() {
    let red = png([255, 0, 0]);
    let sandbox =
        Sandbox::new().with("pack/a.mqo", tile("")).with("pack/z.mqo", tile("a.png")).with("pack/a.png", &red);
    let ran = sandbox.run("render pack -o pack --threads 1 --size 16");
    assert!(ran.status == Some(1) && ran.err.contains("a.png: it is a texture"), "{ran:#?}");
    assert_eq!(sandbox.read("pack/a.png"), red);
    assert_eq!(sandbox.picture("pack/z.png").width, 16);
}

#[test]
fn an_earlier_output_is_replaced() {
    let sandbox = Sandbox::new().with("a.mqo", tile(""));
    for size in [16, 16, 24] {
        sandbox.ok(&format!("render a.mqo -o a.png --size {size}"));
        assert_eq!(sandbox.picture("a.png").width, size);
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use crate::sandbox::{PROGRAM, Ran};
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    #[test]
    fn a_full_disk_leaves_the_old_files_and_nothing_else() {
        let sandbox = Sandbox::with_puppet().with("out/p.obj", "old").with("out/p.mtl", "old");
        let ran = sandbox.shell(r#"trap '' XFSZ; ulimit -f 100; exec "$0" convert puppet.fbx -o out/p.obj"#);
        ran.assert_refused(1, "cannot write it");
        assert_eq!(sandbox.files("out"), ["p.mtl", "p.obj"]);
        assert_eq!([sandbox.read("out/p.obj"), sandbox.read("out/p.mtl")], [b"old"; 2]);
    }

    #[test]
    fn a_process_killed_while_writing_leaves_the_old_file() {
        let sandbox = Sandbox::with_puppet().with("p.glb", "old");
        let ran = sandbox.shell(r#"ulimit -c 0; ulimit -f 100; exec "$0" convert puppet.fbx -o p.glb"#);
        assert_eq!((ran.status, sandbox.read("p.glb")), (None, b"old".into()));
    }

    #[test]
    fn a_closed_pipe_is_no_error() {
        let sandbox = Sandbox::new().with("a.mqo", tile("lost.png"));
        for line in
            ["info a.mqo", "info a.mqo --json", "check a.mqo", "convert a.mqo -o -", "completions bash", "--help"]
        {
            let (reader, writer) = std::io::pipe().unwrap();
            drop(reader);
            let mut command = sandbox.command(PROGRAM);
            command.args(line.split(' ')).stdout(writer.try_clone().unwrap()).stderr(writer);
            assert_eq!(command.status().unwrap().code(), Some(0), "{line}");
        }
    }

    #[test]
    fn a_model_can_come_from_a_pipe_and_go_to_one() {
        let sandbox = Sandbox::new().with("a.mqo", tile(""));
        sandbox.ok("convert a.mqo -o a.glb");
        sandbox.shell(r#"cat a.mqo | "$0" convert /dev/stdin -o - | cat > piped.glb"#);
        assert_eq!(sandbox.read("piped.glb"), sandbox.read("a.glb"));
        sandbox.run("convert a.mqo --format obj -o -").assert_refused(1, "several files");
        assert_eq!(sandbox.files("."), ["a.glb", "a.mqo", "piped.glb"]);
    }

    #[test]
    fn a_link_in_the_output_folder_is_replaced_and_not_followed() {
        let sandbox = Sandbox::new().with("a.mqo", tile("")).with("elsewhere", "precious").with("out/.keep", "");
        std::os::unix::fs::symlink("../elsewhere", sandbox.path("out/a.glb")).unwrap();
        sandbox.ok("convert a.mqo -o out");
        assert_eq!((&*sandbox.read("elsewhere"), &sandbox.read("out/a.glb")[..4]), (&b"precious"[..], &b"glTF"[..]));
    }

    #[test]
    #[cfg_attr(target_os = "macos", ignore = "APFS holds only UTF-8 names")]
    fn paths_may_have_spaces_japanese_and_bytes_that_are_not_utf8() {
        for stem in ["my model".as_bytes(), "傀儡".as_bytes(), b"\x98\xf8\x99\x53"] {
            let name = |parts: &[&[u8]]| OsStr::from_bytes(&parts.concat()).to_owned();
            let model = name(&[stem, b"/", stem, b".mqo"]);
            let sandbox = Sandbox::new().with(&model, tile("t.png")).with(name(&[stem, b"/t.png"]), png([9; 3]));
            let run = |words: &[&str], path: &OsStr| {
                let ran = Ran::from(sandbox.command(PROGRAM).args(words).arg(path).output().unwrap());
                assert!(ran.status == Some(0) && ran.err.is_empty(), "{ran:#?}");
                ran
            };
            assert_eq!(run(&["info", "--json"], &model).json()["textures"][0]["found"], true);
            run(&["check"], &model);
            run(&["convert", "--format", "gltf", "-o", "out"], &name(&[stem]));
            run(&["render", "--size", "8", "-o", "out"], &name(&[stem]));
            assert!([&b".gltf"[..], b".png"].iter().all(|end| sandbox.path(name(&[b"out/", stem, end])).is_file()));
        }
    }

    #[test]
    #[cfg_attr(target_os = "macos", ignore = "APFS holds only UTF-8 names")]
    fn names_that_differ_only_in_bytes_that_are_not_utf8_stay_apart() {
        let name = OsStr::from_bytes;
        let sandbox = Sandbox::new().with(name(b"in/\x90.mqo"), tile("")).with(name(b"in/\x91.mqo"), tile(""));
        sandbox.ok("convert in --format gltf -o out");
        let frames =
            sandbox.shell(r#""$0" render in/"$(printf '\220')".mqo --size 4 --fps 1 -o "$(printf '\220')#1_##.png""#);
        assert_eq!(frames.status, Some(0), "{frames:#?}");
        for file in [
            &b"out/\x90.gltf"[..],
            b"out/_x90.bin",
            b"out/\x91.gltf",
            b"out/_x91.bin",
            b"\x90#1_00.png",
            b"\x90#1_01.png",
        ] {
            assert!(sandbox.path(name(file)).is_file(), "{}", file.escape_ascii());
        }
    }
}
