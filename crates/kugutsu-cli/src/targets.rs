//! Where each model's output goes, and what it must not replace.

use crate::batch::{self, Report, Tally};
use crate::inputs::{self, Input};
use crate::loader::Reading;
use crate::terminal::Terminal;
use crate::wrong_call;
use anyhow::{Result, anyhow, bail};
use kugutsu::{Output, Scene, Warning, texture};
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, OnceLock, PoisonError};

const STANDARD_OUTPUT: &str = "-";

/// Whether `-o output` means a folder. `is_file_name` tells whether it ends as an output file does.
///
/// Several models cannot go into one file, and the error for that ends with `hint`.
pub fn is_folder(paths: &[PathBuf], output: &Path, is_file_name: bool, hint: &str) -> Result<bool> {
    let last = output.as_os_str().as_encoded_bytes().last();
    let ends_in_slash = last.is_some_and(|&byte| std::path::is_separator(byte.into()));
    match (inputs::is_batch(paths), is_stream(output) || (is_file_name && !ends_in_slash)) {
        (true, true) if !output.is_dir() => match paths {
            [folder] => bail!("{}: it is a folder of models, so -o must be a folder too{hint}", folder.display()),
            _ => wrong_call(format!("with several models, -o must be a folder{hint}")),
        },
        (true, _) => Ok(true),
        (false, true) => Ok(false),
        (false, false) => Ok(ends_in_slash || output.is_dir() || output.extension().is_none()),
    }
}

/// Whether `output` is `-`, a pipe or a device: it has no extension to go by, and takes only one file.
pub fn is_stream(output: &Path) -> bool {
    output == STANDARD_OUTPUT || output.metadata().is_ok_and(|it| !it.is_dir() && !it.is_file())
}

/// The models of one call, each with the path of its output.
pub struct Targets<'a> {
    pub inputs: Vec<Input>,
    paths: Vec<PathBuf>,
    makes_folders: bool,
    reading: &'a Reading,
    terminal: &'a Terminal,
    /// Finding these means loading every model, so it waits until an image is about to be replaced.
    textures: OnceLock<HashSet<PathBuf>>,
    /// Each file written so far, with the index of its model.
    written: Mutex<HashMap<String, usize>>,
}

impl<'a> Targets<'a> {
    /// With an `extension`, `output` is a folder in which the tree of the inputs is kept. Otherwise it is the file.
    pub fn new(
        paths: &[PathBuf],
        output: &Path,
        extension: Option<&str>,
        reading: &'a Reading,
        terminal: &'a Terminal,
    ) -> Result<Self> {
        let inputs = inputs::list(paths, &reading.search()?);
        let paths = match extension {
            Some(_) if output.is_file() => bail!("{}: it is a file, and a folder is needed", output.display()),
            Some(extension) => distinct_names(&inputs, extension).iter().map(|name| output.join(name)).collect(),
            None => vec![output.to_owned(); inputs.len()],
        };
        let (textures, written) = Default::default();
        Ok(Self { inputs, paths, makes_folders: extension.is_some(), reading, terminal, textures, written })
    }

    pub fn path(&self, index: usize) -> &Path {
        &self.paths[index]
    }

    pub fn load(&self, index: usize) -> Result<Scene> {
        let input = &self.inputs[index];
        let scene = self.reading.load(input, self.terminal.import_progress(&input.path))?;
        if self.inputs.len() == 1 && self.reading.finds_textures() {
            self.textures.get_or_init(|| kugutsu::texture_files(&scene).collect());
        }
        Ok(scene)
    }

    /// Does `work` for each index, and for more than one model ends with a summary that calls them `done`.
    pub fn run(&self, done: &str, work: impl Fn(usize, &mut Vec<Warning>) -> Result<()> + Sync) -> Result<ExitCode> {
        let tally = Tally::of(&batch::run(&self.inputs, self.terminal, Report::Briefly, work));
        if tally.files > 1 || (self.makes_folders && tally.failed == 0) {
            self.terminal.print(&tally.summary(done))?;
        }
        Ok(tally.status())
    }

    /// Writes what was made of the model at `index`.
    pub fn write(&self, index: usize, output: &Output) -> Result<()> {
        match &*output.files {
            [(file, bytes)] if file == STANDARD_OUTPUT => return self.terminal.pipe(bytes),
            [_, _, ..] if is_stream(&self.paths[index]) => {
                bail!("this format makes several files, and a pipe takes one")
            }
            _ => {}
        }
        for (file, _) in &output.files {
            let owner = *self.written.lock().unwrap_or_else(PoisonError::into_inner).entry(fold(file)).or_insert(index);
            if owner != index {
                bail!("{} is already an output of {}", file.display(), self.inputs[owner].path.display());
            }
        }
        if let Some(folder) = self.paths[index].parent().filter(|_| self.makes_folders) {
            let failed =
                |error: std::io::Error| anyhow!("cannot make the folder {}: {}", folder.display(), error.kind());
            std::fs::create_dir_all(folder).map_err(failed)?;
        }
        let all_textures = || self.inputs.iter().flat_map(|input| self.reading.texture_files(input)).collect();
        Ok(output.write_sparing(|file| holds_image(file) && self.textures.get_or_init(all_textures).contains(file))?)
    }
}

fn holds_image(file: &Path) -> bool {
    use std::io::Read;
    let mut head = [0; 64];
    let read = std::fs::File::open(file).and_then(|mut file| file.read(&mut head));
    read.map_or(true, |count| texture::Format::of(&head[..count]).is_some())
}

/// Names that differ only in letter case are one file on Windows and macOS. `Debug` keeps bytes that are not text.
fn fold(path: &Path) -> String {
    format!("{path:?}").to_lowercase()
}

/// `a.fbx` gives `a.glb`, but beside `a.mqo` it gives `a.fbx.glb`. If that is taken too, it gets a number.
fn distinct_names(inputs: &[Input], extension: &str) -> Vec<PathBuf> {
    let short = |input: &Input| input.relative.with_extension(extension);
    let mut claims = HashMap::<String, usize>::new();
    inputs.iter().for_each(|input| *claims.entry(fold(&short(input))).or_default() += 1);
    let is_clear = |input: &Input| claims[&fold(&short(input))] == 1;

    let mut taken: HashSet<String> = inputs.iter().filter(|it| is_clear(it)).map(|it| fold(&short(it))).collect();
    let mut numbers = HashMap::<String, usize>::new();
    let mut long = |input: &Input| loop {
        let number = numbers.entry(fold(&input.relative)).and_modify(|number| *number += 1).or_insert(1);
        let mut name = OsString::from(&input.relative);
        name.push(if *number == 1 { format!(".{extension}") } else { format!("_{number}.{extension}") });
        if taken.insert(fold(name.as_ref())) {
            break PathBuf::from(name);
        }
    };
    inputs.iter().map(|input| if is_clear(input) { short(input) } else { long(input) }).collect()
}
