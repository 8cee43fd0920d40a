//! The time of everything else that can be done to a model, on one thread.

use crate::{Outcome, name, pool, seconds};
use kugutsu::animation::{Deformer, Pose};
use kugutsu::geometry::generate_tangents;
use kugutsu::render::{CpuRenderer, Motion, Shot};
use kugutsu::scene::Skinning;
use kugutsu::texture::Surfaces;
use kugutsu::{Limits, LoadOptions, Model, SaveOptions, edit};
use std::path::{Path, PathBuf};

const ROUNDS: usize = 3;

pub fn rows(files: &[PathBuf]) -> Outcome {
    let columns: Vec<_> = files.iter().map(|file| pool(1).install(|| times(file))).collect();
    println!("| Milliseconds |{}", files.iter().map(|file| format!(" {} |", name(file))).collect::<String>());
    println!("|---|{}", "---|".repeat(files.len()));
    for (row, (label, _)) in columns.first().ok_or("no file is named")?.iter().enumerate() {
        let cell = |time: Option<f64>| match time.map(|time| time * 1e3) {
            Some(time) => format!(" {time:.*} |", if time < 1.0 { 4 } else { usize::from(time < 100.0) }),
            None => " |".into(),
        };
        println!("| {label} |{}", columns.iter().map(|column| cell(column[row].1)).collect::<String>());
    }
    Ok(())
}

/// The best time of `work`, or `None` if it does not apply.
fn best<T>(mut work: impl FnMut() -> Option<T>) -> Option<f64> {
    (0..ROUNDS)
        .map(|_| seconds(&mut work))
        .try_fold(f64::INFINITY, |best, (time, result)| result.map(|_| best.min(time)))
}

fn times(file: &Path) -> Vec<(&'static str, Option<f64>)> {
    let (model, limits) = (kugutsu::load(file).expect("the file loads"), Limits::default());
    let clip = model.default_clip();
    let pose =
        clip.map_or_else(|| Pose::new(&model), |clip| Pose::at(&model, &model[clip], model[clip].duration() / 3.0));
    let mut dual = model.scene().clone();
    dual.meshes.iter_mut().flat_map(|mesh| &mut mesh.weights).for_each(|it| it.skinning = Skinning::DualQuaternion);
    let (dual, mut blended, mut deformer, mut vertices) =
        (Model::new(dual), pose.clone(), Deformer::default(), Vec::new());
    let mut deform =
        |model: &Model| model.instances().map(|(node, _)| deformer.deform(model, &pose, node, &mut vertices)).last();
    let export = |path: &str| best(|| SaveOptions::default().encode(&model, path).ok());
    let surfaces = Surfaces::new(&model, &limits);
    let mut renderer = CpuRenderer::new(&model, &surfaces);
    let has_shapes = model.meshes.iter().any(|mesh| !mesh.shapes.is_empty());
    let shapes =
        || model.meshes.iter().zip(model.draw_meshes()).map(|(mesh, draw)| draw.shapes(mesh)).collect::<Vec<_>>();
    let spin = Motion { turntable: true, ..Motion::default() };
    let small = Shot { size: [256, 256], ..Shot::default() };
    vec![
        ("Import", best(|| LoadOptions { find_textures: false, ..LoadOptions::default() }.load(file).ok())),
        ("Import, and find the images", best(|| kugutsu::load(file).ok())),
        (
            "Decode the images",
            best(|| (!model.images.is_empty()).then(|| Surfaces::new(&model, &limits).check_images())),
        ),
        ("Tangents", best(|| Some(model.meshes.iter().map(|mesh| generate_tangents(mesh, 0)).collect::<Vec<_>>()))),
        ("Subdivide once", best(|| edit::subdivide(&mut model.scene().clone(), 1, &limits).ok())),
        ("Normal offsets of the blend shapes", best(|| has_shapes.then(shapes))),
        ("Blend two poses", best(|| clip.map(|_| blended.blend(&pose, 0.5, None)))),
        ("Pose every vertex", best(|| deform(&model))),
        ("The same by dual quaternions", best(|| deform(&dual).filter(|()| !model.skins.is_empty()))),
        ("Merge its clips into a copy", best(|| edit::merge_clips(&mut model.scene().clone(), &model, "copy").ok())),
        ("Export GLB", export("out.glb")),
        ("Export OBJ", export("out.obj")),
        ("Export BVH", export("out.bvh")),
        ("Draw 512x512 to PNG", best(|| Some(Shot::default().still(&mut renderer, &pose).ok()?.to_png()))),
        (
            "Turntable GIF, 256x256",
            best(|| {
                (model.meshes.iter().all(|it| it.corners.len() < 100_000))
                    .then(|| small.gif(&mut renderer, &spin, Vec::new()).ok())?
            }),
        ),
    ]
}
