//! Finding, selecting, renaming and cutting clips.

use crate::EditError;
use crate::motion::node_ids;
use kugutsu_core::Scene;
use kugutsu_core::animation::{Clip, Key, NodeTracks, Pose, Track, Tracks};
use kugutsu_core::scene::{ClipId, Transform};
use rayon::prelude::*;
use std::ops::RangeInclusive;

/// A time this many seconds past a clip's end still counts as its end: people round what `info` prints.
const TIME_SLACK: f32 = 1e-3;

/// A part of a clip that is to become a clip of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cut {
    /// The new clip's name.
    pub name: String,
    /// Its first and last frame, as [`frames`] counts them.
    pub frames: RangeInclusive<i64>,
}

/// The clip with exactly this name, or else with this index, or else the one that [`Scene::find_clip`] finds.
pub fn find_clip(scene: &Scene, name_or_index: &str) -> Result<ClipId, EditError> {
    let named = scene.clips.iter().position(|clip| clip.name() == name_or_index);
    let numbered = name_or_index.parse().ok().filter(|&index| index < scene.clips.len());
    named.or(numbered).map(ClipId::new).or_else(|| scene.find_clip(name_or_index)).ok_or_else(|| {
        let clips = scene.clips.iter().map(|clip| clip.name().to_owned()).collect();
        EditError::UnknownClip { wanted: name_or_index.into(), clips }
    })
}

/// Gives `time` back if it lies in `clip`. A time within a millisecond of either end is moved inside.
pub fn check_time(clip: &Clip, time: f32) -> Result<f32, EditError> {
    let duration = clip.duration();
    match (-TIME_SLACK..=duration + TIME_SLACK).contains(&time) {
        true => Ok(time.clamp(0.0, duration)),
        false => Err(EditError::TimeOutside { clip: clip.name().into(), time, duration }),
    }
}

/// The first and last frame of `clip`, as the authoring tool's timeline numbers them.
pub fn frames(clip: &Clip) -> RangeInclusive<i64> {
    let frame = |time: f32| ((clip.start() + f64::from(time)) * f64::from(clip.frame_rate())).round() as i64;
    frame(0.0)..=frame(clip.duration())
}

/// Keeps only `clips`, in that order.
pub fn select_clips(scene: &mut Scene, clips: &[ClipId]) {
    let mut seen = foldhash::HashSet::default();
    scene.clips = clips.iter().filter(|&clip| seen.insert(clip)).map(|&clip| scene[clip].clone()).collect();
}

/// Gives `clip` a name that no other clip has.
pub fn rename_clip(scene: &mut Scene, clip: ClipId, name: &str) -> Result<(), EditError> {
    check_names(scene, clip, [name])?;
    scene[clip] = scene[clip].renamed(name);
    Ok(())
}

/// Replaces `clip` with its `cuts`, for files that keep all their moves in one take.
pub fn split_clip(scene: &mut Scene, clip: ClipId, cuts: &[Cut]) -> Result<(), EditError> {
    check_names(scene, clip, cuts.iter().map(|cut| &*cut.name))?;
    let (whole, tracks) = (&scene[clip], scene[clip].tracks());
    let part = |cut: &Cut| Ok(trimmed(&tracks, seconds(whole, &cut.frames)?).renamed(&cut.name));
    let parts = cuts.iter().map(part).collect::<Result<Vec<Clip>, EditError>>()?;
    scene.clips.splice(clip.index()..=clip.index(), parts);
    Ok(())
}

/// The part of `clip` within `seconds`, starting at 0 s. What lies outside the clip is left out.
pub fn trim(clip: &Clip, seconds: RangeInclusive<f32>) -> Clip {
    trimmed(&clip.tracks(), seconds)
}

/// The part of `clip` from one frame to another, as [`frames`] counts them.
pub fn trim_frames(clip: &Clip, frames: RangeInclusive<i64>) -> Result<Clip, EditError> {
    Ok(trim(clip, seconds(clip, &frames)?))
}

/// Makes `pose` the scene's default pose, and removes its clips.
pub fn freeze(scene: &mut Scene, pose: &Pose) {
    for id in node_ids(scene) {
        let local = pose.local(id);
        scene[id].transform = Transform { rotation: local.rotation.normalize(), ..local };
        scene[id].visible = pose.is_visible(id);
    }
    scene.morphs.iter_mut().zip(pose.morph_weights()).for_each(|(morph, &weight)| morph.weight = weight);
    scene.clips.clear();
}

/// Rebuilds every clip after `edit` has changed its tracks.
pub(crate) fn edit_clips(scene: &mut Scene, edit: impl Fn(&mut Tracks) + Sync) {
    scene.clips.par_iter_mut().for_each(|clip| {
        let mut tracks = clip.tracks();
        edit(&mut tracks);
        *clip = Clip::new(&tracks);
    });
}

fn check_names<'a>(scene: &'a Scene, going: ClipId, new: impl IntoIterator<Item = &'a str>) -> Result<(), EditError> {
    let staying = scene.clips.iter().enumerate().filter(|(index, _)| *index != going.index());
    let mut taken: foldhash::HashSet<&str> = staying.map(|(_, clip)| clip.name()).collect();
    new.into_iter().find(|name| !taken.insert(name)).map_or(Ok(()), |name| Err(EditError::NameTaken(name.into())))
}

fn seconds(clip: &Clip, wanted: &RangeInclusive<i64>) -> Result<RangeInclusive<f32>, EditError> {
    let frames = frames(clip);
    if wanted.is_empty() || !frames.contains(wanted.start()) || !frames.contains(wanted.end()) {
        return Err(EditError::FramesOutside { clip: clip.name().into(), wanted: wanted.clone(), frames });
    }
    let time = |frame: i64| (frame as f64 / f64::from(clip.frame_rate()) - clip.start()) as f32;
    Ok(time(*wanted.start())..=time(*wanted.end()))
}

fn trimmed(whole: &Tracks, seconds: RangeInclusive<f32>) -> Clip {
    let start = seconds.start().max(0.0).min(whole.duration);
    let end = seconds.end().max(start).min(whole.duration);
    let mut part = Tracks::new(&whole.name, end - start);
    (part.frame_rate, part.start) = (whole.frame_rate, whole.start + f64::from(start));
    part.nodes.extend(whole.nodes.iter().map(|it| NodeTracks {
        node: it.node,
        translation: trim_track(&it.translation, start, end),
        rotation: trim_track(&it.rotation, start, end),
        scale: trim_track(&it.scale, start, end),
        visibility: trim_track(&it.visibility, start, end),
    }));
    part.morphs.extend(whole.morphs.iter().map(|(morph, track)| (*morph, trim_track(track, start, end))));
    Clip::new(&part)
}

fn trim_track<T: Key>(track: &Track<T>, start: f32, end: f32) -> Track<T> {
    // A key that only rounding separates from a cut lies on it. Otherwise a step there would flash the other move.
    let slack = 4.0 * f32::EPSILON * end.max(1.0);
    let keys_before = |time: f32| track.times.partition_point(|&key| key < time);
    let value_at = |time: f32| {
        let on_cut = (keys_before(time - slack)..keys_before(time + slack)).next_back();
        on_cut.map(|key| track.values[key]).or_else(|| track.sample(time))
    };
    let (Some(first), Some(last)) = (value_at(start), value_at(end)) else { return Track::EMPTY };
    if end - start <= 2.0 * slack {
        return Track::constant(first);
    }
    let inside = keys_before(start + slack)..keys_before(end - slack);
    // The earlier side of a step on the last frame ends the motion that leads to it.
    let arriving = (inside.end + 1 < keys_before(end + slack)).then(|| (end - start, track.values[inside.end]));
    let keys = inside.map(|key| (track.times[key] - start, track.values[key]));
    [(0.0, first)].into_iter().chain(keys).chain(arriving).chain([(end - start, last)]).collect()
}
