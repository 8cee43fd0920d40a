//! The window behind `kugutsu view`.
//!
//! [`run`] opens it. [`Viewer`] is the same interface as a widget, for a window of your own.

#![forbid(unsafe_code)]

mod command;
mod document;
mod files;
mod glyphs;
mod loading;
mod panels;
mod playback;
mod theme;
mod viewer;
mod viewport;

pub use eframe;
pub use viewer::Viewer;

use eframe::egui_wgpu::{WgpuConfiguration, WgpuSetup, WgpuSetupCreateNew};
use kugutsu::scene::ClipId;
use kugutsu::{Limits, Model};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Reads a model, or says why it cannot. It is called on a background thread.
pub type Loader = Arc<dyn Fn(&Path) -> Result<Loaded, String> + Send + Sync>;

/// A model, and where to start in it.
#[derive(Debug)]
pub struct Loaded {
    /// With tangents, if its normal maps are to look their best.
    pub model: Model,
    /// `None` for the model's default clip.
    pub clip: Option<ClipId>,
    /// It starts paused, this many seconds into the clip. With `None` it plays.
    pub time: Option<f32>,
}

impl From<Model> for Loaded {
    fn from(model: Model) -> Self {
        Self { model, clip: None, time: None }
    }
}

/// What the viewer starts with.
#[derive(Clone)]
pub struct Options {
    /// Models, and folders of them. The first opens; after a single file come the others of its folder.
    pub paths: Vec<PathBuf>,
    /// Reads each model.
    pub load: Loader,
    /// Images past these are not decoded.
    pub limits: Limits,
    /// Where screenshots go. Empty for the current folder.
    pub screenshots: PathBuf,
}

impl Default for Options {
    fn default() -> Self {
        let options = kugutsu::LoadOptions { tangents: true, ..Default::default() };
        let load = Arc::new(move |path: &Path| options.load(path).map(Loaded::from).map_err(|error| error.to_string()));
        Self { paths: Vec::new(), load, limits: Limits::default(), screenshots: PathBuf::new() }
    }
}

/// Why there is no window.
#[derive(Debug, thiserror::Error)]
#[error("cannot open a window: {0}; `kugutsu render MODEL -o picture.png` needs no display and no graphics driver")]
pub struct Error(String);

impl From<eframe::Error> for Error {
    fn from(error: eframe::Error) -> Self {
        Self(match error {
            // The text of this one leads with a path into winit's source.
            eframe::Error::WinitEventLoop(_) => "there is no display to connect to".to_owned(),
            eframe::Error::Wgpu(_) => "no graphics adapter can draw in it".to_owned(),
            other => other.to_string(),
        })
    }
}

/// Opens the window, and returns when it is closed. Call it on the main thread.
pub fn run(options: Options) -> Result<(), Error> {
    let setup = WgpuSetupCreateNew {
        device_descriptor: Arc::new(kugutsu_wgpu::device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    };
    let window = eframe::egui::ViewportBuilder::default()
        .with_app_id("kugutsu")
        .with_icon(eframe::egui::IconData::default())
        .with_inner_size([1200.0, 780.0])
        .with_min_inner_size([640.0, 400.0]);
    let native = eframe::NativeOptions {
        viewport: window,
        wgpu_options: WgpuConfiguration { wgpu_setup: WgpuSetup::CreateNew(setup), ..Default::default() },
        ..Default::default()
    };
    let create = |context: &eframe::CreationContext<'_>| {
        let graphics = context.wgpu_render_state.clone().ok_or("the window does not draw with wgpu")?;
        Ok(Box::new(Viewer::new(&context.egui_ctx, graphics, options)) as Box<dyn eframe::App>)
    };
    Ok(eframe::run_native("Kugutsu", native, Box::new(create))?)
}
