//! Reading, decoding and uploading, off the window's thread.

use crate::document::{Document, Source};
use crate::{Loaded, Loader, Options};
use eframe::egui;
use kugutsu::Model;
use kugutsu_wgpu::Renderer;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::Instant;

/// Work on another thread, which wakes the window when it ends.
pub(crate) struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(context: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), context) = (channel(), context.clone());
        std::thread::spawn(move || {
            // The window may have closed meanwhile.
            sender.send(work()).ok();
            context.request_repaint();
        });
        Self(receiver)
    }

    pub fn poll(&self) -> Result<T, TryRecvError> {
        self.0.try_recv()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Request {
    /// Another model.
    Open(PathBuf),
    /// The same model, in the same view.
    Reload(Source),
    /// More clips for the open model.
    Join(Source, Vec<PathBuf>),
    /// Files that join the open model if the first holds only animation, and are opened otherwise.
    Drop(Source, Vec<PathBuf>),
}

impl Request {
    /// The file that the user is waiting for.
    pub fn subject(&self) -> &Path {
        match self {
            Self::Open(path) => path,
            Self::Reload(source) => &source.model,
            Self::Join(source, files) | Self::Drop(source, files) => files.first().unwrap_or(&source.model),
        }
    }

    fn run(&self, Options { load, limits, .. }: &Options, renderer: &Renderer) -> Result<Document, String> {
        let started = Instant::now();
        let alone = |path: &Path| Source { model: path.to_owned(), clips: Vec::new() };
        let (source, loaded) = match self {
            Self::Open(path) => (alone(path), None),
            Self::Reload(source) => (source.clone(), None),
            Self::Join(source, files) => (source.with_clips(files), None),
            Self::Drop(source, files) => match load(self.subject())? {
                dropped if is_animation_only(&dropped.model) => (source.with_clips(files), None),
                dropped => (alone(self.subject()), Some(dropped)),
            },
        };
        let loaded = loaded.map_or_else(|| load_with_clips(load, &source), Ok)?;
        Document::new(source, loaded, renderer, limits, started).map_err(|error| error.to_string())
    }
}

fn is_animation_only(model: &Model) -> bool {
    model.default_clip().is_some() && kugutsu::render::Shown::DEFAULT.is_skeleton_only(model)
}

fn load_with_clips(load: &Loader, source: &Source) -> Result<Loaded, String> {
    let loaded = load(&source.model)?;
    if source.clips.is_empty() {
        return Ok(loaded);
    }
    let mut scene = loaded.model.into_scene();
    for path in &source.clips {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let merged = kugutsu::edit::merge_clips(&mut scene, &load(path)?.model, &stem);
        merged.map_err(|error| format!("{}: {error}", path.display()))?;
    }
    Ok(Loaded { model: Model::with_tangents(scene), ..loaded })
}

/// Runs one request at a time, so that a held arrow key does not load a whole folder at once.
pub(crate) struct Loading {
    options: Options,
    renderer: Renderer,
    running: Option<(Request, Task<Result<Document, String>>)>,
    /// Replaces the running request, whose result is then dropped.
    next: Option<Request>,
}

impl Loading {
    pub fn new(options: Options, renderer: Renderer) -> Self {
        Self { options, renderer, running: None, next: None }
    }

    pub fn request(&mut self, request: Request) {
        self.next = Some(request);
    }

    pub fn pending(&self) -> Option<&Request> {
        self.next.as_ref().or(self.running.as_ref().map(|(request, _)| request))
    }

    /// Starts what has been requested, and returns the latest request once it has ended.
    pub fn poll(&mut self, context: &egui::Context) -> Option<(Request, Result<Document, String>)> {
        let result = match self.running.as_ref().map(|(_, task)| task.poll()) {
            Some(Err(TryRecvError::Empty)) => return None,
            result => result.map(|it| it.unwrap_or_else(|_| Err("loading stopped on an internal error".to_owned()))),
        };
        let ended = self.running.take().map(|(request, _)| request).zip(result);
        let Some(request) = self.next.take() else { return ended };
        let (options, renderer, job) = (self.options.clone(), self.renderer.fork(), request.clone());
        self.running = Some((request, Task::spawn(context, move || job.run(&options, &renderer))));
        None
    }
}
