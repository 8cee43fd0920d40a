//! Compares the FBX reader with ufbx on every file under `KUGUTSU_MODELS`.

mod attributes;
mod motion;
mod objects;
mod pair;

use kugutsu_bench::files_under;
use pair::Pair;
use rayon::prelude::*;
use std::path::PathBuf;

/// Runs `compare` on each file. It gives how many things it compared, or the first difference.
fn on_every_file(at_least: usize, compare: impl Fn(&Pair) -> Result<usize, String> + Sync) {
    let models = PathBuf::from(std::env::var_os("KUGUTSU_MODELS").expect("KUGUTSU_MODELS names the folder of models"));
    let only = std::env::var("KUGUTSU_ONLY").unwrap_or_default();
    let mut files = [files_under(&models.join("suite"), "fbx"), files_under(&models.join("fbx"), "fbx")].concat();
    files.retain(|file| file.to_string_lossy().contains(&only));
    let outcome = |file: &PathBuf| {
        if kugutsu_bench::load_with_ufbx(file).is_none() {
            println!("not compared, as ufbx refuses it: {}", file.display());
            return Ok(0);
        }
        let compared = Pair::load(file).and_then(|pair| compare(&pair));
        compared.map_err(|difference| format!("{}: {difference}", file.file_name().unwrap().display()))
    };
    let outcomes: Vec<_> = files.par_iter().map(outcome).collect();
    let compared: usize = outcomes.iter().flatten().sum();
    let failures: Vec<String> = outcomes.into_iter().filter_map(Result::err).collect();
    println!("{compared} comparisons in {} files", files.len());
    assert!(failures.is_empty(), "{} files differ:\n{}", failures.len(), failures.join("\n"));
    assert!(compared >= at_least || !only.is_empty(), "only {compared} comparisons");
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn every_clip_agrees_on_frames_and_between_them() {
    on_every_file(5000, motion::compare);
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn every_uv_and_colour_set_agrees() {
    on_every_file(1000, attributes::compare);
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn materials_agree() {
    on_every_file(500, objects::materials);
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn cameras_and_lights_agree() {
    on_every_file(90, objects::cameras_and_lights);
}

#[test]
#[ignore = "needs KUGUTSU_MODELS"]
fn nurbs_points_lie_on_the_curves_and_surfaces() {
    on_every_file(20, attributes::nurbs);
}
