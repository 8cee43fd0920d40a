//! What the fuzz targets share.

pub mod records;

use kugutsu::animation::Pose;
use kugutsu::edit::{self, Space, Up};
use kugutsu::export::{bvh, gltf, obj};
use kugutsu::render::{CpuRenderer, Shot};
use kugutsu::texture::Surfaces;
use kugutsu::{Limit, Limits, LoadOptions, Model, Resolver, Scene};
use std::io::sink;
use std::sync::LazyLock;

/// The document that the `mqx` target's input belongs to.
pub const RIGGED_DOCUMENT: &str = include_str!("../../crates/kugutsu-mqo/tests/fixtures/arm.mqo");
/// Its rig.
pub const RIG: &str = include_str!("../../crates/kugutsu-mqo/tests/fixtures/arm.mqx");

/// Loads `bytes`, with `rig` as its `.mqx` file. Whatever loads must be valid, and survive posing, drawing and export.
pub fn exercise(bytes: &[u8], rig: &[u8]) {
    // On the fuzzer's own thread alone, an input's coverage is the same every time.
    static POOL: LazyLock<()> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap());
    LazyLock::force(&POOL);

    // Low limits keep inputs quick, and make any slow or large one a finding.
    let limits = [Limit::Inflated, Limit::ImagePixels, Limit::Generated, Limit::Keys]
        .into_iter()
        .fold(Limits::default(), |limits, limit| limits.with(limit, 1 << 15));
    let rig = rig.to_vec();
    let resolver = Some(Resolver::new(move |name| name.ends_with(".mqx").then(|| rig.clone())));
    let mut options =
        LoadOptions { resolver, subdivide: u32::from(bytes.len().is_multiple_of(8)), ..Default::default() };
    options.read.limits = limits;
    let Ok(scene) = options.load_scene_bytes(bytes) else { return };
    scene.check().unwrap();
    if bytes.len() % 8 == 1 {
        edit(scene.clone());
    }

    let model = Model::with_tangents(scene);
    let surfaces = Surfaces::new(&model, &limits);
    let mut pose = Pose::new(&model);
    for clip in &model.clips {
        pose.sample(clip, clip.duration() * 0.4);
    }
    pose.update();
    // An error is a proper answer from each of these. Only a panic is not.
    _ = Shot { size: [12, 12], ..Shot::default() }.still(&mut CpuRenderer::new(&model, &surfaces), &pose);
    _ = gltf::write_glb(&model, &surfaces, &gltf::Options { include_hidden: true, ..Default::default() }, &mut sink());
    _ = obj::write(&model, &surfaces, &pose, &obj::Options { include_hidden: true }, "model", &mut sink());
    _ = bvh::write(&model, model.clips.first(), &limits, &mut sink());
}

/// Every edit must leave a valid scene, whether it succeeds or not.
fn edit(mut scene: Scene) {
    let original = scene.clone();
    scene.clips = (original.clips.iter().take(2))
        .map(|clip| edit::trim(&edit::in_place(&original, clip), 0.1..=clip.duration() * 0.9))
        .collect();
    scene.check().unwrap();
    _ = edit::merge_clips(&mut scene, &original, "other");
    scene.check().unwrap();
    edit::show_hidden(&mut scene);
    _ = edit::change_space(&mut scene, Space { unit: 0.01, up: Up::Z, left_handed: true, ..Space::default() });
    scene.check().unwrap();
}
