//! Times Kugutsu beside ufbx, in one run. `bench/run.sh` prepares the inputs and calls it.
//!
//! ```text
//! kugutsu-bench import LABEL PATH...   files, or the FBX files under folders; an MQO is set against the OBJ beside it
//! kugutsu-bench memory FILE...         peak memory, each side in a process of its own
//! kugutsu-bench pose FILE              sample the first clip and reach world space
//! kugutsu-bench skin FILE              skin the largest mesh
//! kugutsu-bench scaling                the cost of ten times the input, in each direction
//! kugutsu-bench once FILE              one import and export, for `scaling`
//! kugutsu-bench features FILE...       the time of everything else that can be done to a model
//! kugutsu-bench only kugutsu|ufbx N PATH...   import N times on one thread, for a profiler
//! ```

mod features;
mod peer;
mod scaling;

use kugutsu::animation::{Deformer, Pose};
use kugutsu::scene::Format;
use kugutsu::{LoadOptions, Model};
use kugutsu_bench::{files_under, load_with_ufbx};
use rayon::ThreadPool;
use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

type Outcome = Result<(), Box<dyn Error>>;

const IMPORT_ROUNDS: usize = 5;
const FRAME_ROUNDS: usize = 40;

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["import", label, paths @ ..] => import_rows(label, &files(paths)),
        ["memory", paths @ ..] => paths.iter().try_for_each(|path| memory_row(path)),
        ["pose", path] => pose_rows(Path::new(path)),
        ["skin", path] => skin_row(Path::new(path)),
        ["scaling"] => scaling::rows(),
        ["once", path] => scaling::once(path),
        ["features", paths @ ..] => features::rows(&files(paths)),
        ["only", side, rounds, paths @ ..] => only(side, rounds.parse()?, &files(paths)),
        _ => Err("unknown call: see the top of bench/src/main.rs".into()),
    }
}

fn files(paths: &[&str]) -> Vec<PathBuf> {
    paths
        .iter()
        .map(Path::new)
        .flat_map(|it| if it.is_dir() { files_under(it, "fbx") } else { vec![it.into()] })
        .collect()
}

/// From a file to draw-ready buffers and baked clips.
fn import(path: &Path) -> Option<Model> {
    LoadOptions { find_textures: false, ..LoadOptions::default() }.load(path).ok()
}

fn peer_import(path: &Path) -> Option<ufbx::SceneRoot> {
    peer::import(&if path.extension().is_some_and(|it| it == "mqo") { path.with_extension("obj") } else { path.into() })
}

/// Freeing the result is not counted, on either side.
fn seconds<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed().as_secs_f64(), result)
}

fn pool(threads: usize) -> ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started")
}

fn name(path: &Path) -> impl std::fmt::Display {
    path.file_name().unwrap_or_default().display()
}

fn import_rows(label: &str, files: &[PathBuf]) -> Outcome {
    let pools = [pool(1), pool(2)];
    // For each file: ufbx, one thread, two threads. The sides take turns, and each keeps its best time.
    let mut best = vec![[f64::INFINITY; 3]; files.len()];
    for _ in 0..IMPORT_ROUNDS {
        for side in 0..3 {
            let mut run = || {
                for (file, best) in files.iter().zip(&mut best) {
                    let time = match side {
                        0 => Some(seconds(|| peer_import(file))).and_then(|(time, scene)| scene.map(|_| time)),
                        _ => Some(seconds(|| import(file))).and_then(|(time, model)| model.map(|_| time)),
                    };
                    best[side] = best[side].min(time.unwrap_or(f64::INFINITY));
                }
            };
            if side == 0 { run() } else { pools[side - 1].install(run) }
        }
    }

    let is_ascii = |file: &Path| import(file).is_some_and(|model| model.source.format == Format::FbxAscii);
    let mut groups = [("", Vec::new()), (", ASCII", Vec::new())];
    for (file, times) in files.iter().zip(best) {
        match times.map(f64::is_finite) {
            [true, true, true] => groups[usize::from(is_ascii(file))].1.push((file, times)),
            [false, ..] => eprintln!("left out, as ufbx refuses it: {}", name(file)),
            _ => return Err(format!("we fail on {}", file.display()).into()),
        }
    }
    for (syntax, group) in groups.iter().filter(|(_, group)| !group.is_empty()) {
        let [peer, one, two] = [0, 1, 2].map(|side| group.iter().map(|(_, times)| times[side] * 1e3).sum::<f64>());
        let count = if group.len() > 1 { format!(" ({})", group.len()) } else { String::new() };
        println!(
            "| Import {label}{syntax}{count} | ufbx {peer:.0} ms | {one:.0} ms, {:.1}x | {two:.0} ms, {:.1}x |",
            peer / one,
            peer / two
        );
        let large = group.iter().filter(|(file, _)| file.metadata().is_ok_and(|it| it.len() > 100_000));
        let worst = large.min_by(|(_, a), (_, b)| (a[0] / a[1]).total_cmp(&(b[0] / b[1])));
        if let Some((file, times)) = worst.filter(|_| group.len() > 1) {
            let [peer, one, two] = times.map(|time| time * 1e3);
            println!(
                "| Worst of those over 100 kB: {} | ufbx {peer:.2} ms | {one:.2} ms, {:.1}x | {two:.2} ms, {:.1}x |",
                name(file),
                peer / one,
                peer / two
            );
        }
    }
    Ok(())
}

fn only(side: &str, rounds: usize, files: &[PathBuf]) -> Outcome {
    pool(1).install(|| {
        for file in std::iter::repeat_n(files, rounds).flatten() {
            black_box(if side == "ufbx" { peer_import(file).is_some() } else { import(file).is_some() });
        }
    });
    println!("{}", peak_megabytes()?);
    Ok(())
}

fn peak_megabytes() -> Result<f64, Box<dyn Error>> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak memory is reported")?;
    Ok(peak.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn memory_row(path: &str) -> Outcome {
    let megabytes = |side: &str| -> Result<f64, Box<dyn Error>> {
        let output = Command::new(std::env::current_exe()?).args(["only", side, "1", path]).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse()?)
    };
    let (peer, ours) = (megabytes("ufbx")?, megabytes("kugutsu")?);
    println!(
        "| Peak memory, {} | ufbx {peer:.0} MB | {ours:.0} MB, {:.1}x less | |",
        name(Path::new(path)),
        peer / ours
    );
    Ok(())
}

/// Prints the best time of each side, which take turns, for one of its `units`.
fn frame_row(label: &str, units: [usize; 2], mut theirs: impl FnMut(), mut ours: impl FnMut()) {
    let mut best = [f64::INFINITY; 2];
    for _ in 0..FRAME_ROUNDS {
        for _ in 0..3 {
            best[0] = best[0].min(seconds(&mut theirs).0 * 1e9 / units[0] as f64);
        }
        for _ in 0..3 {
            best[1] = best[1].min(seconds(&mut ours).0 * 1e9 / units[1] as f64);
        }
    }
    println!("| {label} | ufbx {:.1} ns | {:.2} ns, {:.1}x | |", best[0], best[1], best[0] / best[1]);
}

fn pose_rows(path: &Path) -> Outcome {
    const FRAMES: usize = 2000;
    let (model, scene) = import(path).zip(load_with_ufbx(path)).ok_or("the file does not load")?;
    let (clip, mut pose) = (model.clips.first().ok_or("the file has no clip")?, Pose::new(&model));
    let (mut theirs, joints) = peer::poser(&scene).ok_or("ufbx bakes no clip")?;
    let forwards = (0..FRAMES).map(|frame| clip.looped(frame as f32 / 60.0));
    let scattered = (0..FRAMES as u32)
        .map(|frame| (frame * frame).wrapping_mul(2_654_435_761) as f32 / 2_f32.powi(32) * clip.duration());
    for (order, times) in [("forwards", forwards.collect::<Vec<_>>()), ("at random times", scattered.collect())] {
        let ours = || {
            for &time in &times {
                pose.sample(clip, time);
                black_box(pose.update());
            }
        };
        // We pose every node, but both sides are divided by those that the clip moves.
        let label = format!("Sample and reach world space {order}, per joint, {}", name(path));
        frame_row(&label, [FRAMES * joints; 2], || times.iter().for_each(|&time| theirs(time)), ours);
    }
    Ok(())
}

fn skin_row(path: &Path) -> Outcome {
    let (model, scene) = import(path).zip(load_with_ufbx(path)).ok_or("the file does not load")?;
    let (theirs, their_count) = peer::skinner(&scene).ok_or("the file has no skin")?;
    let skinned = model.instances().filter(|(_, instance)| instance.skin.is_some());
    let sizes = skinned.map(|(node, instance)| (model.draw_mesh(instance.mesh).vertices.len(), node));
    let (count, node) = sizes.max().ok_or("the file has no skin")?;
    let pose =
        model.clips.first().map_or_else(|| Pose::new(&model), |clip| Pose::at(&model, clip, clip.duration() / 2.0));
    let (mut deformer, mut vertices) = (Deformer::default(), Vec::new());
    let ours = || deformer.deform(&model, &pose, node, black_box(&mut vertices));
    frame_row(&format!("Skin position and normal, per vertex, {}", name(path)), [their_count, count], theirs, ours);
    Ok(())
}
