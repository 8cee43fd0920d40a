//! These tests need a graphics driver, and Mesa's software one will do: `bash .ci/steps/60-gpu.sh`.

mod agreement;
mod embedding;
mod features;
mod models;

use kugutsu_wgpu::{Canvas, Renderer};
use std::sync::LazyLock;

/// One device for all tests, so that each pipeline is compiled once.
static RENDERER: LazyLock<Renderer> = LazyLock::new(|| {
    let (device, queue) = kugutsu_wgpu::headless().unwrap();
    Renderer::new(&device, &queue, Canvas::TARGET)
});

fn puppet() -> kugutsu::Scene {
    kugutsu::load(concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/puppet.fbx")).unwrap().into_scene()
}
