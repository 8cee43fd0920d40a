//! Loads the files of [`LoadOptions::clips`].

use crate::edit::{self, EditError};
use crate::{Cause, Error, LoadOptions, Scene, Warning, WarningKind, find_models};
use rayon::prelude::*;
use std::borrow::Cow;
use std::path::{Path, PathBuf};

/// Adds their clips to `scene`, which came from the file `model` if it has one.
pub fn add_clips(scene: &mut Scene, model: Option<&Path>, options: &LoadOptions) -> Result<(), Error> {
    if options.clips.is_empty() {
        return Ok(());
    }
    if let Some(model) = model {
        edit::name_stock_clips(scene, &stem(model));
    }
    let model = model.and_then(|model| model.canonicalize().ok());
    for named in &options.clips {
        let mut files: Vec<PathBuf> = match named.is_dir() {
            true => find_models(named).collect::<Result<_, _>>()?,
            false => vec![named.clone()],
        };
        if files.is_empty() {
            return Err(Error::from(Cause::NotAModel("a folder with no models in it")).in_file(named));
        }
        // `*.fbx` takes in the model itself.
        files.retain(|file| model.is_none() || file.canonicalize().ok() != model);
        // A clip's file often holds the whole character too, so only a few are in memory at once.
        for files in files.chunks(rayon::current_num_threads()) {
            let scenes: Vec<_> = files.par_iter().map(|file| options.read_file(file)).collect();
            for (file, other) in files.iter().zip(scenes) {
                add(scene, other?, file, file != named)?;
            }
        }
    }
    Ok(())
}

fn add(scene: &mut Scene, other: Scene, file: &Path, is_from_folder: bool) -> Result<(), Error> {
    let name = stem(file);
    match edit::merge_clips(scene, &other, &name) {
        Ok(_) => scene.warnings.extend(other.warnings.iter().map(|it| Warning::new(it.kind, &*name, it.to_string()))),
        Err(why @ EditError::NoClips) if is_from_folder => {
            scene.warnings.push(Warning::new(WarningKind::Unmatched, name, why.to_string()));
        }
        Err(why) => return Err(Error::from(Cause::Unsupported(why.to_string())).in_file(file)),
    }
    Ok(())
}

fn stem(file: &Path) -> Cow<'_, str> {
    file.file_stem().unwrap_or_default().to_string_lossy()
}
