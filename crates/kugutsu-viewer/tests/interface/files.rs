//! Opening, browsing, dropping, reloading and saving.

use crate::{PUPPET, Session};
use eframe::egui::{self, Key, Modifiers};
use kugutsu::{Limits, Model, edit, texture};
use kugutsu_viewer::Options;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// One triangle, with a texture that is not there.
const TRIANGLE: &str = r#"Metasequoia Document
Format Text Ver 1.0
Material 1 {
	"paint" col(1 1 1 1) tex("gone.png")
}
Object "triangle" {
	vertex 3 {
		0 0 0
		0 100 0
		100 0 0
	}
	face 1 {
		3 V(0 1 2) M(0) UV(0 0 0 1 1 0)
	}
}
Eof
"#;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

fn drop_file(session: &mut Session, path: PathBuf) {
    session.window.input_mut().dropped_files.push(Arc::new(Dropped(path)));
    session.settle();
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_arrows_go_through_the_folder_and_past_a_broken_file() {
    let mut session = Session::new();
    for (name, text) in [("Quirk.fbx", "<html></html>"), ("readme.txt", ""), ("triangle.MQO", TRIANGLE)] {
        std::fs::write(session.path(name), text).unwrap();
    }
    session.press(Key::ArrowRight);
    session.assert_shows("2 of 3");
    session.assert_shows("Quirk.fbx: not an FBX or Metasequoia model");
    session.click("Next file");
    session.click("⚠ 1 warning");
    session.assert_shows("gone.png");
    session.press(Key::ArrowRight);
    session.assert_shows("1 of 3");
    session.assert_shows("binary FBX");
}

/// The harness has none of the system's fonts, and panics on a glyph that cannot be drawn.
#[test]
#[ignore = "needs a graphics driver"]
fn japanese_names_need_no_installed_font() {
    let mut session = Session::with(|_| Options::default());
    let path = session.path("操り人形.fbx");
    std::fs::copy(PUPPET, &path).unwrap();
    drop_file(&mut session, path);
    session.assert_shows("操り人形.fbx");
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_dropped_model_opens_and_a_dropped_clip_joins_it() {
    // This loader reads `jog.fbx` as a file of animation alone: the start of the sample's walk.
    let load = Arc::new(|path: &Path| {
        let mut scene = kugutsu::load(path).map_err(|error| error.to_string())?.into_scene();
        if path.ends_with("jog.fbx") {
            let walk = &scene[scene.find_clip("walk").unwrap()];
            scene.clips = vec![edit::trim_frames(walk, 3..=13).unwrap().renamed("Jog")];
            scene.nodes.iter_mut().for_each(|node| node.mesh = None);
        }
        Ok(Model::new(scene).into())
    });
    let mut session = Session::with(|_| Options { load, ..Options::default() });
    session.assert_shows("Drop an FBX or Metasequoia model here");
    drop_file(&mut session, PUPPET.into());
    let (jog, triangle) = (session.path("jog.fbx"), session.path("triangle.mqo"));
    std::fs::copy(PUPPET, &jog).unwrap();
    drop_file(&mut session, jog);
    for text in ["puppet.fbx", "Added Jog", "Dance", " of 10"] {
        session.assert_shows(text);
    }

    drop_file(&mut session, triangle.clone());
    session.assert_shows("triangle.mqo: ");
    session.assert_shows("Dance");
    std::fs::write(&triangle, TRIANGLE).unwrap();
    drop_file(&mut session, triangle);
    session.assert_shows("2 of 2");
    assert!(!session.shows("Dance"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_changed_file_is_read_again_in_the_same_view() {
    let mut session = Session::paused();
    [Key::ArrowDown, Key::Period, Key::Num2].into_iter().for_each(|key| session.press(key));
    let (camera, path) = (*session.viewer().camera(), session.path("puppet.fbx"));

    std::fs::write(&path, &std::fs::read(PUPPET).unwrap()[..5000]).unwrap();
    session.wait_for(|session| session.shows("Dismiss"));
    session.assert_shows("frame 1 of 24");

    std::fs::copy(PUPPET, session.path("saving.tmp")).unwrap();
    std::fs::rename(session.path("saving.tmp"), &path).unwrap();
    session.wait_for(|session| session.shows("Reloaded"));
    session.assert_shows("frame 1 of 24");
    assert_eq!(session.viewer().camera().angle, camera.angle);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_screenshot_is_the_picture_and_replaces_no_file() {
    let mut session = Session::paused();
    std::fs::write(session.path("puppet-1.png"), "mine").unwrap();
    let on_screen = session.picture();
    session.window.key_press_modifiers(Modifiers::COMMAND, Key::S);
    session.settle();
    session.assert_shows("puppet-2.png");
    assert_eq!(std::fs::read(session.path("puppet-1.png")).unwrap(), b"mine");

    let saved = texture::decode(&std::fs::read(session.path("puppet-2.png")).unwrap(), &Limits::default()).unwrap();
    let bright = |pixels: &[[u8; 4]]| pixels.iter().filter(|pixel| pixel[0] > 150).count();
    assert!(bright(&on_screen) > 2000);
    assert_eq!(bright(&saved.pixels), bright(&on_screen));
}
