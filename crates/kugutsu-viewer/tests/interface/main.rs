//! Drives the viewer as a user does. It needs a graphics driver, and Mesa's will do: `bash .ci/steps/60-gpu.sh`.

mod files;
mod looking;
mod playing;

use eframe::egui::{self, Key};
use egui_kittest::kittest::Queryable;
use egui_kittest::wgpu::{WgpuTestRenderer, create_render_state, default_wgpu_setup};
use kugutsu_viewer::{Options, Viewer};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tempfile::TempDir;

const PUPPET: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/puppet.fbx");
const PATIENCE: Duration = Duration::from_secs(120);

/// The viewer in a window with no screen, and a folder of its own.
struct Session {
    window: egui_kittest::Harness<'static, Option<Viewer>>,
    folder: TempDir,
}

impl Session {
    /// On a copy of the sample.
    fn new() -> Self {
        Self::with(|folder| {
            std::fs::copy(PUPPET, folder.join("puppet.fbx")).unwrap();
            Options { paths: vec![folder.join("puppet.fbx")], ..Options::default() }
        })
    }

    /// The same, paused on the first frame.
    fn paused() -> Self {
        let mut session = Self::new();
        session.press(Key::Space);
        session.press(Key::Home);
        session
    }

    fn with(prepare: impl FnOnce(&Path) -> Options) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options = Options { screenshots: folder.path().to_owned(), ..prepare(folder.path()) };
        let graphics = create_render_state(default_wgpu_setup(), eframe::egui_wgpu::RendererOptions::PREDICTABLE);
        let renderer = WgpuTestRenderer::from_render_state(graphics.clone());
        let frame = move |ui: &mut egui::Ui, viewer: &mut Option<Viewer>| {
            viewer.get_or_insert_with(|| Viewer::new(ui.ctx(), graphics.clone(), options.clone())).ui(ui);
        };
        let builder = egui_kittest::Harness::builder().with_size([960.0, 420.0]).with_step_dt(0.05);
        let window = builder.with_render_cursor(false).renderer(renderer).build_ui_state(frame, None);
        let mut session = Self { window, folder };
        session.settle();
        session
    }

    fn viewer(&self) -> &Viewer {
        self.window.state().as_ref().unwrap()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn wait_for(&mut self, is_done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.window.step();
        while !is_done(self) {
            assert!(started.elapsed() < PATIENCE, "gave up waiting, at {:#?}", self.window.root());
            std::thread::sleep(Duration::from_millis(20));
            self.window.step();
        }
        // A new popup takes a frame to measure itself.
        self.window.run_steps(2);
    }

    fn settle(&mut self) {
        self.wait_for(|session| !session.viewer().is_loading());
    }

    fn press(&mut self, key: Key) {
        self.window.key_press(key);
        self.settle();
    }

    fn click(&mut self, label: &str) {
        self.window.get_by_label(label).click();
        self.settle();
    }

    fn shows(&self, text: &str) -> bool {
        self.window.query_all_by_label_contains(text).next().is_some()
    }

    #[track_caller]
    fn assert_shows(&self, text: &str) {
        assert!(self.shows(text), "{text:?} is not in {:#?}", self.window.root());
    }

    /// The pixels of the model's part of the window.
    fn picture(&mut self) -> Vec<[u8; 4]> {
        let rect = self.window.get_by_label("Model").rect().shrink(2.0);
        let window = self.window.render().unwrap();
        let inside = window.enumerate_pixels().filter(|&(x, y, _)| rect.contains(egui::pos2(x as f32, y as f32)));
        inside.map(|(.., pixel)| pixel.0).collect()
    }
}

fn changed_pixels(before: &[[u8; 4]], after: &[[u8; 4]]) -> usize {
    assert_eq!(before.len(), after.len());
    before.iter().zip(after).filter(|(before, after)| before != after).count()
}
