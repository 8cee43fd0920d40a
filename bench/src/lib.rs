//! What the benchmarks and the comparisons with ufbx share.

use std::path::{Path, PathBuf};

/// The files under `folder` that end in `extension`, in a fixed order.
///
/// # Panics
/// If the folder cannot be read.
pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display())).flatten() {
        let path = entry.path();
        if path.is_dir() {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension)) {
            files.push(path);
        }
    }
    files.sort();
    files
}

/// Loads `path` with ufbx into Kugutsu's space: right-handed, Y up, in metres.
pub fn load_with_ufbx(path: &Path) -> Option<ufbx::SceneRoot> {
    let options = ufbx::LoadOpts {
        target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        target_unit_meters: 1.0,
        generate_missing_normals: true,
        ..Default::default()
    };
    ufbx::load_file(path.to_str()?, options).ok()
}
