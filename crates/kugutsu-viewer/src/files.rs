//! The files that the arrow keys go through, and those whose change reloads the model.

use eframe::egui;
use notify::{RecursiveMode, Watcher};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

/// Programs save in several writes. A change counts once the files have been quiet for this long.
const QUIET: Duration = Duration::from_millis(250);

/// The name of a file, for people.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

#[derive(Default)]
pub(crate) struct Playlist {
    pub files: Vec<PathBuf>,
    pub index: usize,
    /// The list is that of one folder, and is read again at each step.
    follows_folder: bool,
}

impl Playlist {
    /// One file stands for its folder, starting at it. Several files and folders stand for themselves.
    pub fn new(paths: &[PathBuf]) -> Self {
        let paths: Vec<_> = paths.iter().map(|path| std::path::absolute(path).unwrap_or(path.clone())).collect();
        match &paths[..] {
            [file] if !file.is_dir() => Self::around(file),
            _ => {
                let expand = |path: PathBuf| {
                    if path.is_dir() { kugutsu::find_models(path).flatten().collect() } else { vec![path] }
                };
                Self { files: paths.into_iter().flat_map(expand).collect(), ..Self::default() }
            }
        }
    }

    fn around(file: &Path) -> Self {
        let files = neighbours(file);
        Self { index: files.iter().position(|it| it == file).unwrap_or(0), files, follows_folder: true }
    }

    pub fn current(&self) -> Option<&PathBuf> {
        self.files.get(self.index)
    }

    /// Moves on, from the last file to the first. Returns whether there was another file.
    pub fn step(&mut self, by: isize) -> bool {
        if let Some(file) = self.current().filter(|_| self.follows_folder) {
            *self = Self::around(file);
        }
        self.index = (self.index as isize + by).rem_euclid(self.files.len().max(1) as isize) as usize;
        self.files.len() > 1
    }
}

/// The models in the folder of `file`, by name. It is among them, whatever its name and even if it is gone.
fn neighbours(file: &Path) -> Vec<PathBuf> {
    let entries = file
        .parent()
        .and_then(|folder| folder.read_dir().ok())
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let models = entries.filter(|path| kugutsu::is_model_path(path) && path.is_file() && path != file);
    let mut files: Vec<_> = models.chain([file.to_owned()]).collect();
    files.sort_by_cached_key(|path| (name_of(path).to_lowercase(), path.clone()));
    files
}

/// Wakes the window when a file changes. Nothing is polled.
pub(crate) struct Watch {
    _watcher: notify::RecommendedWatcher,
    changes: Receiver<Instant>,
    latest: Option<Instant>,
}

impl Watch {
    pub fn new(context: &egui::Context, files: impl Iterator<Item = PathBuf>) -> notify::Result<Self> {
        // Some systems report the real path. A file that is missing for now has only its folder's.
        let real = |file: PathBuf| {
            file.canonicalize().ok().or_else(|| Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)))
        };
        let files: BTreeSet<PathBuf> = files.filter_map(real).collect();
        // Folders are watched, because many programs save by putting a new file in the old one's place.
        let folders: BTreeSet<PathBuf> = files.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        let ((sender, changes), context) = (channel(), context.clone());
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            let matters = event.is_ok_and(|it| !it.kind.is_access() && it.paths.iter().any(|it| files.contains(it)));
            if matters && sender.send(Instant::now()).is_ok() {
                context.request_repaint_after(QUIET);
            }
        })?;
        folders.iter().try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive))?;
        Ok(Self { _watcher: watcher, changes, latest: None })
    }

    /// Takes over from `old`, with any change that it has yet to report.
    pub fn succeeding(self, old: Option<Self>) -> Self {
        Self { latest: old.and_then(|old| old.changes.try_iter().last().or(old.latest)), ..self }
    }

    /// True once after each burst of changes.
    pub fn has_changed(&mut self, context: &egui::Context) -> bool {
        self.latest = self.changes.try_iter().last().or(self.latest);
        if let Some(left) = self.latest.and_then(|latest| QUIET.checked_sub(latest.elapsed())) {
            context.request_repaint_after(left);
            return false;
        }
        self.latest.take().is_some()
    }
}

/// Writes `bytes` as the first of `STEM-1.png`, `STEM-2.png` and so on that does not exist yet.
pub(crate) fn save_numbered(folder: &Path, model: &Path, bytes: &[u8]) -> std::io::Result<PathBuf> {
    let stem = model.file_stem().unwrap_or_default().to_string_lossy();
    let mut number = 1;
    loop {
        let path = std::path::absolute(folder.join(format!("{stem}-{number}.png")))?;
        match std::fs::File::create_new(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => number += 1,
            file => return std::io::Write::write_all(&mut file?, bytes).map(|()| path),
        }
    }
}
