//! Clips from other files, played by this model.

mod frames;
mod names;
mod pairs;
mod retarget;

use crate::EditError;
use crate::motion::node_ids;
use kugutsu_core::animation::{Clip, Key, Pose, Tolerances, Tracks};
use kugutsu_core::scene::ClipId;
use kugutsu_core::{Scene, Warning, WarningKind};
use names::{Names, is_stock, last_part};
use pairs::Pairs;
use rayon::prelude::*;
use retarget::Retarget;

/// Adds the clips of `other` to `scene`, and returns their ids. `file_name` is that of `other`, without its extension.
///
/// - Nodes and morphs match by name, whatever the namespace (`mixamorig:Hips` is `Hips`).
/// - Matched joints move in the world as they do in `other`, whatever each file's unit, axes and nodes above the
///   skeleton. Where bone lengths differ, `scene` keeps its own, and the hips' travel is scaled to its legs.
/// - A clip with a stock name (`Take 001`, `mixamo.com`) is called `file_name`, and a name in use gets a number.
/// - Empty takes, and takes that repeat a clip of `scene`, are dropped.
///
/// What did not match or had to be scaled is added to [`Scene::warnings`].
pub fn merge_clips(scene: &mut Scene, other: &Scene, file_name: &str) -> Result<Vec<ClipId>, EditError> {
    // Exporters put a still take of the bind pose beside the real one.
    let any_moves = other.clips.iter().any(Clip::moves);
    let is_filler = |clip: &Clip| clip.is_empty() || (any_moves && !clip.moves() && is_stock(clip.name()));
    let takes: Vec<Tracks> = other.clips.iter().filter(|clip| !is_filler(clip)).map(Clip::tracks).collect();
    if takes.is_empty() {
        return Err(EditError::NoClips);
    }
    let pairs = Pairs::new(scene, other, &takes)?;
    let tolerances = Tolerances::new(scene);
    let retarget = Retarget::new(scene, other, &pairs, &takes);
    let mut notes: Vec<(WarningKind, String)> = pairs.unmatched(scene, other).chain(retarget.notes.clone()).collect();
    let (takes, foreign): (Vec<Tracks>, _) = takes.into_iter().partition(|take| pairs.plays(take));
    let dropped =
        |name: &str, why: &str| (WarningKind::Unmatched, format!("the take \"{name}\" {why}, and is left out"));
    notes.extend(foreign.iter().map(|take| dropped(&take.name, "moves nothing that the model has")));
    let clips: Vec<Clip> = takes.into_par_iter().map(|take| retarget.clip(take, &tolerances)).collect();

    let (mut names, mut added) = (Names::of(scene), Vec::new());
    for clip in clips {
        let stock = is_stock(clip.name());
        let mut rivals = scene.clips.iter().filter(|it| stock || last_part(it.name()) == last_part(clip.name()));
        if let Some(first) = rivals.find(|rival| play_alike(scene, &tolerances, rival, &clip)) {
            notes.push(dropped(clip.name(), &format!("repeats the clip \"{}\"", first.name())));
            continue;
        }
        let name = names.claim(if stock { file_name } else { clip.name() });
        added.push(ClipId::push(&mut scene.clips, clip.renamed(name)));
    }
    scene.warnings.extend(notes.into_iter().map(|(kind, message)| Warning::new(kind, file_name, message)));
    Ok(added)
}

/// Calls the scene's own clips `file_name` where they have a stock name, as [`merge_clips`] does with those it adds.
pub fn name_stock_clips(scene: &mut Scene, file_name: &str) {
    let mut names = Names::of(scene);
    for clip in scene.clips.iter_mut().filter(|clip| !clip.is_empty() && is_stock(clip.name())) {
        *clip = clip.renamed(names.claim(file_name));
    }
}

fn play_alike(scene: &Scene, tolerances: &Tolerances, a: &Clip, b: &Clip) -> bool {
    // How long a pose is held does not make it another pose.
    if a.is_empty() || ((a.moves() || b.moves()) && (a.duration() - b.duration()).abs() > 1e-4) {
        return false;
    }
    let (mut pose_a, mut pose_b) = (Pose::new(scene), Pose::new(scene));
    a.key_times().into_iter().chain(b.key_times()).all(|time| {
        pose_a.sample(a, time);
        pose_b.sample(b, time);
        let mut morphs = pose_a.morph_weights().iter().zip(pose_b.morph_weights());
        // Each was baked within the tolerance, and one was carried over within it again.
        morphs.all(|(a, b)| a.distance(*b) <= 3.0 * Tolerances::MORPH)
            && node_ids(scene).all(|node| {
                let (a, b, within) = (pose_a.local(node), pose_b.local(node), tolerances.of(node));
                a.translation.distance(b.translation) <= 3.0 * within.translation
                    && Key::distance(a.rotation, b.rotation) <= 3.0 * within.rotation
                    && a.scale.distance(b.scale) <= 3.0 * within.scale
                    && pose_a.is_visible(node) == pose_b.is_visible(node)
            })
    })
}
