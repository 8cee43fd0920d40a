//! From the paths on the command line to the models that they mean.

use anyhow::{Result, anyhow};
use kugutsu::texture::Search;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// One model to work on.
pub struct Input {
    pub path: PathBuf,
    /// Its place in an output folder, with the model's own extension.
    pub relative: PathBuf,
    /// Where its images may be: a folder that was given is open to all the models in it.
    pub search: Search,
    /// Why a folder gave no models. `path` is then that folder.
    pub fault: Option<String>,
}

impl Input {
    pub fn file(path: &Path, search: &Search) -> Self {
        let relative = path.file_name().unwrap_or_default().into();
        Self { path: path.into(), relative, search: search.clone(), fault: None }
    }

    fn failed(path: &Path, fault: impl ToString) -> Self {
        Self { fault: Some(fault.to_string()), ..Self::file(path, &Search::default()) }
    }

    pub fn check(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |fault| Err(anyhow!("{fault}")))
    }
}

/// Whether `paths` can mean more than one model.
pub fn is_batch(paths: &[PathBuf]) -> bool {
    paths.len() > 1 || paths.iter().any(|path| path.is_dir())
}

/// The files among `paths` and the models in the folders among them, each once.
pub fn list(paths: &[PathBuf], search: &Search) -> Vec<Input> {
    let mut inputs = Vec::new();
    for path in paths {
        match path.is_dir() {
            true => inputs.extend(list_folder(path, paths.len() > 1, search.clone())),
            false => inputs.push(Input::file(path, search)),
        }
    }
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(std::path::absolute(&input.path).unwrap_or_else(|_| input.path.clone())));
    inputs
}

/// Beside other inputs, a folder keeps its own name in the output.
fn list_folder(folder: &Path, keeps_name: bool, mut search: Search) -> Vec<Input> {
    if let Err(error) = search.add_tree(folder) {
        return vec![Input::failed(folder, error)];
    }
    let name = folder.canonicalize().ok().filter(|_| keeps_name).and_then(|real| real.file_name().map(PathBuf::from));
    let input = |found: Result<PathBuf, kugutsu::Error>| match found {
        Ok(path) => {
            let relative = name.clone().unwrap_or_default().join(path.strip_prefix(folder).unwrap_or(&path));
            Input { relative, ..Input::file(&path, &search) }
        }
        Err(error) => Input::failed(error.file.as_deref().unwrap_or(folder), &error.cause),
    };
    let inputs: Vec<Input> = kugutsu::find_models(folder).map(input).collect();
    if inputs.is_empty() { vec![Input::failed(folder, "the folder has no .fbx, .mqo or .mqoz file")] } else { inputs }
}
