//! The viewer's state, and what each command does to it.

use crate::command::{Command, Switch};
use crate::document::Document;
use crate::files::{self, Playlist, Watch};
use crate::loading::{Loading, Request, Task};
use crate::panels::Tab;
use crate::playback::Playback;
use crate::viewport::{Fit, Viewport};
use crate::{Options, glyphs, theme};
use eframe::egui::{self, ViewportCommand};
use eframe::egui_wgpu::RenderState;
use kugutsu::render::{Angle, Camera};
use kugutsu::scene::ClipId;
use kugutsu_wgpu::{Canvas, Renderer};
use std::path::PathBuf;

/// A message over the model. A failure stays until it is dismissed, and any other fades by itself.
pub(crate) enum Notice {
    Done { text: String, at: f64 },
    Failure(String),
}

/// The whole interface: menus, panels and the model.
pub struct Viewer {
    pub(crate) document: Option<Document>,
    pub(crate) playback: Playback,
    pub(crate) playlist: Playlist,
    pub(crate) loading: Loading,
    pub(crate) viewport: Viewport,
    pub(crate) notice: Option<Notice>,
    pub(crate) tab: Tab,
    pub(crate) filter: String,
    pub(crate) panel: bool,
    pub(crate) help: bool,
    pub(crate) adapter: String,
    context: egui::Context,
    screenshots: PathBuf,
    watch: Option<Watch>,
    /// An open file dialog, and the command that opened it.
    dialog: Option<(Command, Task<Vec<PathBuf>>)>,
}

impl Viewer {
    /// Styles `context`, and starts to load the first model.
    pub fn new(context: &egui::Context, graphics: RenderState, options: Options) -> Self {
        theme::apply(context);
        context.add_glyph_rasterizer(glyphs::last_resort());
        let renderer = Renderer::new(&graphics.device, &graphics.queue, Canvas::TARGET);
        let mut viewer = Self {
            document: None,
            playback: Playback::default(),
            playlist: Playlist::default(),
            loading: Loading::new(options.clone(), renderer.fork()),
            notice: None,
            tab: Tab::Clips,
            filter: String::new(),
            panel: true,
            help: false,
            adapter: graphics.adapter.get_info().name,
            viewport: Viewport::new(graphics, renderer),
            context: context.clone(),
            screenshots: options.screenshots,
            watch: None,
            dialog: None,
        };
        viewer.open(&options.paths);
        viewer
    }

    /// Whether a model is being loaded.
    pub fn is_loading(&self) -> bool {
        self.loading.pending().is_some()
    }

    /// The camera.
    pub fn camera(&self) -> &Camera {
        &self.viewport.camera
    }

    /// Fills `ui` with one frame of the viewer.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        if !ui.egui_wants_keyboard_input() {
            ui.input_mut(Command::pressed).into_iter().for_each(|command| self.run(command));
        }
        self.receive_files();
        if let Some((request, result)) = self.loading.poll(&self.context) {
            self.finish(&request, result);
        }
        if let Some(clip) = self.document.as_ref().and_then(|document| document.clip(&self.playback)) {
            self.playback.advance(clip, ui.input(|input| input.stable_dt));
        }
        self.panels(ui);
        let clip = self.document.as_ref().and_then(|document| document.clip(&self.playback));
        if clip.is_some_and(|clip| self.playback.is_running(clip)) || self.is_loading() {
            ui.request_repaint();
        }
    }

    pub(crate) fn switch(&mut self, switch: Switch) -> &mut bool {
        let Viewport { camera, overlays, checker, light, .. } = &mut self.viewport;
        match switch {
            Switch::Loop => &mut self.playback.looping,
            Switch::Orthographic => &mut camera.orthographic,
            Switch::Skeleton => &mut overlays.skeleton,
            Switch::Wireframe => &mut overlays.wireframe,
            Switch::Normals => &mut overlays.normals,
            Switch::Checker => checker,
            Switch::Grid => &mut overlays.grid,
            Switch::Axes => &mut overlays.axes,
            Switch::Light => light,
            Switch::Panel => &mut self.panel,
            Switch::Help => &mut self.help,
        }
    }

    pub(crate) fn run(&mut self, command: Command) {
        let playback = &mut self.playback;
        let model = self.document.as_ref().map(Document::model);
        let clip = self.document.as_ref().and_then(|document| document.clip(playback));
        match (command, model, clip) {
            (Command::Open, ..) | (Command::AddClips, Some(_), _) => self.ask_for_files(command),
            (Command::Reload, ..) => self.reload(),
            (Command::PreviousFile, ..) => self.step_file(-1),
            (Command::NextFile, ..) => self.step_file(1),
            (Command::Screenshot, ..) => self.save_screenshot(),
            (Command::Quit, ..) => self.context.send_viewport_cmd(ViewportCommand::Close),
            (Command::PlayPause, _, Some(clip)) => playback.play_or_pause(clip),
            (Command::Rewind, ..) => playback.time = 0.0,
            (Command::PreviousFrame, _, Some(clip)) => playback.step(clip, -1),
            (Command::NextFrame, _, Some(clip)) => playback.step(clip, 1),
            (Command::PreviousClip, Some(model), _) => playback.select_next(model, -1),
            (Command::NextClip, Some(model), _) => playback.select_next(model, 1),
            (Command::Slower, ..) => playback.change_speed(-1),
            (Command::Faster, ..) => playback.change_speed(1),
            (Command::FrameAll, ..) => self.viewport.fit(Fit::Clip),
            (Command::FramePose, ..) => self.viewport.fit(Fit::Pose),
            (Command::Preset(index), ..) => self.viewport.look_from(Angle::PRESETS[index].1),
            (Command::Toggle(switch), ..) => *self.switch(switch) ^= true,
            // The rest need a model or a clip.
            _ => {}
        }
        self.context.request_repaint();
    }

    fn open(&mut self, paths: &[PathBuf]) {
        let Some(first) = paths.first() else { return };
        let playlist = Playlist::new(paths);
        match playlist.current() {
            Some(path) => {
                self.loading.request(Request::Open(path.clone()));
                self.playlist = playlist;
            }
            None => self.notice = Some(Notice::Failure(format!("{} has no FBX or MQO file", first.display()))),
        }
    }

    fn step_file(&mut self, by: isize) {
        if let (true, Some(path)) = (self.playlist.step(by), self.playlist.current()) {
            self.loading.request(Request::Open(path.clone()));
        }
    }

    fn reload(&mut self) {
        let again = self.document.as_ref().map(|document| Request::Reload(document.source.clone()));
        let first = self.playlist.current().cloned().map(Request::Open);
        if let Some(request) = self.loading.pending().cloned().or(again).or(first) {
            self.loading.request(request);
        }
    }

    fn ask_for_files(&mut self, command: Command) {
        if self.dialog.is_some() {
            return;
        }
        let extensions = ["fbx", "mqo", "mqoz"].into_iter().flat_map(|it| [it.to_owned(), it.to_uppercase()]);
        let mut dialog = rfd::AsyncFileDialog::new().add_filter("Models", &extensions.collect::<Vec<_>>());
        if let Some(folder) = self.playlist.current().and_then(|path| path.parent()) {
            dialog = dialog.set_directory(folder);
        }
        // macOS wants the dialog made on this thread. Waiting for it here would freeze the window.
        let picking = dialog.set_title(command.label()).pick_files();
        let wait = move || pollster::block_on(picking).iter().flatten().map(|it| it.path().to_owned()).collect();
        self.dialog = Some((command, Task::spawn(&self.context, wait)));
    }

    /// Acts on what was dropped, picked in the dialog, or changed on disk.
    fn receive_files(&mut self) {
        if self.watch.as_mut().is_some_and(|watch| watch.has_changed(&self.context)) {
            self.reload();
        }
        let source = self.document.as_ref().map(|document| document.source.clone());
        let dropped: Vec<_> = self.context.input(|it| it.raw.dropped_files.iter().map(|it| it.path().into()).collect());
        match source.clone().filter(|_| dropped.first().is_some_and(|it: &PathBuf| !it.is_dir())) {
            Some(source) => self.loading.request(Request::Drop(source, dropped)),
            None => self.open(&dropped),
        }
        if let Some((command, Ok(picked))) = self.dialog.as_ref().map(|(command, task)| (*command, task.poll())) {
            self.dialog = None;
            match source.filter(|_| command == Command::AddClips && !picked.is_empty()) {
                Some(source) => self.loading.request(Request::Join(source, picked)),
                None => self.open(&picked),
            }
        }
    }

    fn finish(&mut self, request: &Request, result: Result<Document, String>) {
        self.notice = None;
        match result {
            Ok(mut document) => {
                let is_same = |old: &Document| old.source.model == document.source.model;
                match self.document.take().filter(|old| is_same(old) && !matches!(request, Request::Open(_))) {
                    Some(old) => self.carry_on(&old, &mut document),
                    None => self.start(&document),
                }
                if let Request::Drop(_, dropped) = request
                    && dropped.contains(&document.source.model)
                {
                    self.playlist = Playlist::new(dropped);
                }
                self.document = Some(document);
            }
            Err(failure) => {
                // The model on show must be the one that the title names.
                self.document.take_if(|_| matches!(request, Request::Open(_)));
                self.notice = Some(Notice::Failure(failure));
            }
        }
        if let Some(path) = self.playlist.current() {
            self.context.send_viewport_cmd(ViewportCommand::Title(format!("{} - Kugutsu", files::name_of(path))));
            let files = self.document.iter().flat_map(Document::files).chain([path.clone()]);
            match Watch::new(&self.context, files) {
                Ok(watch) => self.watch = Some(watch.succeeding(self.watch.take())),
                Err(error) => self.tell(format!("Changes on disk will go unnoticed: {error}")),
            }
        }
    }

    /// Sets the clip, camera and panel for a model that has just been opened.
    fn start(&mut self, document: &Document) {
        let (clip, time) = document.start;
        self.playback = Playback { clip, time: time.unwrap_or(0.0), playing: time.is_none(), ..self.playback };
        self.viewport.look_from(Angle::suiting(document.model(), &document.pose, &document.shown));
        self.filter.clear();
    }

    /// Keeps the user's place in a model that was read again, or goes to the first clip that joined it.
    fn carry_on(&mut self, old: &Document, new: &mut Document) {
        new.inherit(old);
        let (before, now) = (&old.model().clips, &new.model().clips);
        if new.source != old.source && now.len() > before.len() {
            self.playback.select(Some(ClipId::new(before.len())));
            (self.playback.playing, self.tab) = (true, Tab::Clips);
            let names: Vec<_> = now[before.len()..].iter().map(|clip| clip.name()).collect();
            self.tell(format!("Added {}", names.join(", ")));
        } else {
            let same = |id: ClipId| match now.get(id.index()) {
                Some(clip) if clip.name() == before[id.index()].name() => Some(id),
                _ => new.model().find_clip(before[id.index()].name()).or(new.model().default_clip()),
            };
            self.playback.clip = self.playback.clip.and_then(same);
            self.playback.time = new.clip(&self.playback).map_or(0.0, |clip| self.playback.time.min(clip.duration()));
            self.tell(if new.source == old.source { "Reloaded" } else { "No new clips" }.to_owned());
        }
        self.viewport.refresh();
    }

    fn save_screenshot(&mut self) {
        let Some(document) = &self.document else { return };
        let save = || -> Result<PathBuf, kugutsu::render::RenderError> {
            let png = self.viewport.screenshot()?.to_png();
            Ok(files::save_numbered(&self.screenshots, &document.source.model, &png)?)
        };
        match save() {
            Ok(path) => self.tell(format!("Saved {}", path.display())),
            Err(error) => self.notice = Some(Notice::Failure(format!("The screenshot was not saved: {error}"))),
        }
    }

    fn tell(&mut self, text: String) {
        self.notice.take_if(|notice| matches!(notice, Notice::Done { .. }));
        self.notice.get_or_insert(Notice::Done { text, at: self.context.input(|input| input.time) });
    }
}

impl eframe::App for Viewer {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        self.ui(ui);
    }
}
