//! What needs a GPU: `kugutsu view`, and `kugutsu render --gpu`.

use crate::clips::Clips;
use crate::loader::{Objects, Reading};
use anyhow::{Result, anyhow};
use clap::Args;
use kugutsu::Model;
use kugutsu::render::Backend;
use kugutsu::texture::Surfaces;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

#[derive(Args)]
pub struct View {
    /// Models, or folders of them
    #[arg(value_name = "MODEL")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    clips: Clips,
    #[command(flatten)]
    objects: Objects,
    #[command(flatten)]
    reading: Reading,
}

#[cfg(feature = "viewer")]
impl View {
    pub fn run(self) -> Result<ExitCode> {
        self.clips.require_one("the viewer")?;
        self.reading.search()?;
        let (paths, limits) = (self.paths.clone(), self.reading.limits());
        let load = Arc::new(move |path: &_| self.load(path).map_err(|error| format!("{error:#}")));
        kugutsu_viewer::run(kugutsu_viewer::Options { paths, load, limits, screenshots: PathBuf::new() })?;
        Ok(ExitCode::SUCCESS)
    }

    /// Options that name clips and materials apply to the paths that were given, and not to what the user opens later.
    fn load(&self, path: &std::path::Path) -> Result<kugutsu_viewer::Loaded> {
        let given = self.paths.iter().find(|given| std::path::absolute(given).is_ok_and(|it| path.starts_with(it)));
        let mut search = self.reading.search()?;
        if let Some(folder) = given.filter(|given| given.is_dir()) {
            search.add_tree(folder)?;
        }
        let reading = if given.is_some() { &self.reading } else { &self.reading.without_additions() };
        let mut scene = reading.load(&crate::inputs::Input::file(path, &search), Default::default())?;
        let (mut clip, mut time) = (None, None);
        if given.is_some() {
            self.objects.apply_for_picture(&mut scene);
            match self.clips.apply_keeping_all(&mut scene) {
                Ok(chosen) => (clip, time) = (chosen.clip, self.clips.time.and(Some(chosen.time))),
                // The model is still worth a look, and shows which clips it has.
                Err(error) => scene
                    .warnings
                    .insert(0, kugutsu::Warning::new(kugutsu::WarningKind::Unmatched, "", error.to_string())),
            }
        }
        Ok(kugutsu_viewer::Loaded { model: Model::with_tangents(scene), clip, time })
    }
}

/// A back end on the GPU. All share one device.
#[cfg(feature = "viewer")]
pub fn gpu_backend(model: &Arc<Model>, surfaces: &Arc<Surfaces>) -> Result<Box<dyn Backend>> {
    use kugutsu_wgpu::{Canvas, Error, Offscreen, Renderer, headless};
    static RENDERER: std::sync::LazyLock<Result<Renderer, Error>> =
        std::sync::LazyLock::new(|| headless().map(|(device, queue)| Renderer::new(&device, &queue, Canvas::TARGET)));
    let renderer = RENDERER.as_ref().map_err(|error| anyhow!("{error}; without --gpu, none is needed"))?;
    Ok(Box::new(Offscreen::new(renderer, renderer.upload_with(model.clone(), surfaces.clone())?)))
}

#[cfg(not(feature = "viewer"))]
impl View {
    pub fn run(self) -> Result<ExitCode> {
        Err(not_built("`kugutsu view`"))
    }
}

#[cfg(not(feature = "viewer"))]
pub fn gpu_backend(_: &Arc<Model>, _: &Arc<Surfaces>) -> Result<Box<dyn Backend>> {
    Err(not_built("--gpu"))
}

#[cfg(not(feature = "viewer"))]
fn not_built(what: &str) -> anyhow::Error {
    anyhow!(
        "{what} needs the viewer, which this build leaves out; install the whole program with \
         `cargo install --locked --path crates/kugutsu-cli --features viewer`"
    )
}
