//! Biovision Hierarchy: a skeleton, and one clip sampled at its frame rate.
//!
//! BVH has no scale, and no rotation in its rest pose. So the rest pose is the model's default pose, rotations count from
//! there, and a joint whose distance from its parent changes gets position channels. Every joint keeps its place in the
//! world on every frame.

use crate::ExportError;
use crate::text::{UniqueNames, push_numbers, word};
use glam::{DMat3, DQuat, DVec3, EulerRot, Mat4};
use kugutsu_core::animation::{Clip, Pose};
use kugutsu_core::scene::{Bounds, NodeId, Role};
use kugutsu_core::{Limit, Limits, Scene};
use rayon::prelude::*;
use std::io::Write;

/// A joint that strays from its rest offset by less than this share of the skeleton's size only turns.
const RIGID: f64 = 1e-5;

/// The frames that one thread poses at a time, and the frames that wait in memory.
const CHUNK: usize = 64;
const BATCH: usize = 1024;

/// Deeper joints are indented no further, so that a long chain does not fill the file with tabs.
const DEEPEST_INDENT: usize = 64;

struct Joint {
    /// `None` for a root that joins several skeletons.
    node: Option<NodeId>,
    /// An earlier joint.
    parent: Option<usize>,
    depth: usize,
    /// Undoes its rotation in the default pose.
    from_rest: DQuat,
    offset: DVec3,
    travels: bool,
}

/// Writes the skeleton of `scene` as it moves in `clip`, or with `None`, one frame of the default pose.
///
/// A scene with no joints gives the nodes that the clip moves. [`Limit::Keys`] bounds frames times joints.
pub fn write(scene: &Scene, clip: Option<&Clip>, limits: &Limits, out: &mut impl Write) -> Result<(), ExportError> {
    let rest = Pose::new(scene);
    let mut joints = joints(scene, &members(scene, clip), &rest);
    if joints.is_empty() {
        return Err(ExportError::NoSkeleton);
    }
    let (duration, rate) = clip.map_or((0.0, 30.0), |clip| (clip.duration().into(), f64::from(clip.frame_rate())));
    let frames = (f64::round(duration * rate) as u64).saturating_add(1);
    limits.check(Limit::Keys, frames.saturating_mul(joints.len() as u64))?;
    let frames = frames as usize;
    let locals = |joints: &[Joint], pose: &mut Pose, frame: usize| {
        if let Some(clip) = clip {
            pose.sample(clip, (frame as f64 / rate) as f32);
            pose.update();
        }
        locals(joints, pose)
    };

    let size = Bounds::of(joints.iter().filter_map(|it| Some(rest.world(it.node?).w_axis.truncate()))).size().length();
    let strays = |pose: &mut Pose, frame| -> Vec<bool> {
        let offsets = locals(&joints, pose, frame).into_iter().zip(&joints);
        offsets.map(|((offset, _), joint)| offset.distance(joint.offset) > RIGID * f64::from(size)).collect()
    };
    let either = |a: Vec<bool>, b: Vec<bool>| a.into_iter().zip(b).map(|(a, b)| a || b).collect();
    let travels = (0..frames).into_par_iter().with_min_len(CHUNK).map_init(|| rest.clone(), strays).reduce_with(either);
    joints.iter_mut().zip(travels.into_iter().flatten()).for_each(|(joint, travels)| joint.travels |= travels);

    out.write_all(hierarchy(scene, &joints).as_bytes())?;
    out.write_all(format!("MOTION\nFrames: {frames}\nFrame Time: {:.9}\n", rate.recip()).as_bytes())?;
    let mut previous = vec![DVec3::ZERO; joints.len()];
    for start in (0..frames).step_by(BATCH) {
        let channels = |pose: &mut Pose, frame| -> Vec<(DVec3, DVec3)> {
            let degrees = |turn: DQuat| DVec3::from(turn.to_euler(EulerRot::ZXY)).map(f64::to_degrees);
            locals(&joints, pose, frame).into_iter().map(|(offset, turn)| (offset, degrees(turn))).collect()
        };
        let batch = (start..frames.min(start + BATCH)).into_par_iter().with_min_len(CHUNK);
        let mut batch: Vec<_> = batch.map_init(|| rest.clone(), channels).collect();
        for frame in &mut batch {
            for ((_, angles), previous) in frame.iter_mut().zip(&mut previous) {
                *previous = nearest_angles(*angles, *previous);
                *angles = *previous;
            }
        }
        let lines: Vec<String> = batch.par_iter().map(|frame| line(&joints, frame)).collect();
        out.write_all(lines.concat().as_bytes())?;
    }
    Ok(())
}

/// Which nodes are joints.
fn members(scene: &Scene, clip: Option<&Clip>) -> Vec<bool> {
    let mut members: Vec<bool> = scene.nodes.iter().map(|node| node.role == Role::Joint).collect();
    // A skin lists its own mesh's node for the vertices that nothing pulls.
    let skinning = scene.skins.iter().flat_map(|skin| &skin.joints).filter(|&&joint| scene[joint].mesh.is_none());
    skinning.for_each(|joint| members[joint.index()] = true);
    if let Some(clip) = clip.filter(|_| !members.contains(&true)) {
        clip.tracks().nodes.iter().for_each(|tracks| members[tracks.node.index()] = true);
    }
    members
}

/// The joints in the order of the file, which is depth first.
fn joints(scene: &Scene, members: &[bool], rest: &Pose) -> Vec<Joint> {
    let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); members.len()]);
    let mut nearest_member: Vec<Option<usize>> = Vec::with_capacity(members.len());
    for (index, node) in scene.nodes.iter().enumerate() {
        let above = node.parent.and_then(|parent| nearest_member[parent.index()]);
        nearest_member.push(if members[index] { Some(index) } else { above });
        above.map_or(&mut roots, |above| &mut children[above]).extend(members[index].then_some(Some(index)));
    }

    let mut joints: Vec<Joint> = Vec::new();
    let mut pending: Vec<(Option<usize>, Option<usize>)> = match roots[..] {
        [] => Vec::new(),
        [only] => vec![(only, None)],
        _ => vec![(None, None)],
    };
    while let Some((index, parent)) = pending.pop() {
        let node = index.map(NodeId::new);
        let (position, turn) = place(rest, node);
        // Readers differ on whether a root's position is added to its offset, so it has none.
        let offset = parent.map_or(DVec3::ZERO, |parent| position - place(rest, joints[parent].node).0);
        let depth = parent.map_or(0, |parent| joints[parent].depth + 1);
        pending.extend(index.map_or(&roots, |it| &children[it]).iter().rev().map(|&it| (it, Some(joints.len()))));
        joints.push(Joint { node, parent, depth, from_rest: turn.inverse(), offset, travels: parent.is_none() });
    }
    joints
}

/// A node's position and rotation in the world.
fn place(pose: &Pose, node: Option<NodeId>) -> (DVec3, DQuat) {
    let matrix = node.map_or(Mat4::IDENTITY, |node| pose.world(node)).as_dmat4();
    let x = matrix.x_axis.truncate().try_normalize().unwrap_or(DVec3::X);
    let y = matrix.y_axis.truncate().reject_from_normalized(x).try_normalize();
    let y = y.unwrap_or_else(|| x.any_orthonormal_vector());
    (matrix.w_axis.truncate(), DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize())
}

/// Each joint's position and rotation in its parent.
fn locals(joints: &[Joint], pose: &Pose) -> Vec<(DVec3, DQuat)> {
    let since_rest = |joint: &Joint| {
        let (position, turn) = place(pose, joint.node);
        (position, turn * joint.from_rest)
    };
    let world: Vec<(DVec3, DQuat)> = joints.iter().map(since_rest).collect();
    let local = |(joint, &(position, turn)): (&Joint, &(DVec3, DQuat))| {
        let (origin, frame) = joint.parent.map_or((DVec3::ZERO, DQuat::IDENTITY), |parent| world[parent]);
        (frame.inverse() * (position - origin), frame.inverse() * turn)
    };
    joints.iter().zip(&world).map(local).collect()
}

/// Of all Z, X and Y angles for one rotation, those nearest to `previous`, so that curves do not jump between frames.
fn nearest_angles(angles: DVec3, previous: DVec3) -> DVec3 {
    let flipped = DVec3::new(angles.x + 180.0, 180.0 - angles.y, angles.z + 180.0);
    let [plain, flipped] = [angles, flipped].map(|it| it - ((it - previous) / 360.0).round() * 360.0);
    if flipped.distance_squared(previous) < plain.distance_squared(previous) { flipped } else { plain }
}

fn hierarchy(scene: &Scene, joints: &[Joint]) -> String {
    let (mut text, mut names) = (String::from("HIERARCHY\n"), UniqueNames::default());
    let mut push = |depth: usize, words: &str, numbers: &[f32]| {
        text.extend(std::iter::repeat_n('\t', depth.min(DEEPEST_INDENT)).chain(words.chars()));
        push_numbers(&mut text, numbers);
        text.push('\n');
    };
    for (index, joint) in joints.iter().enumerate() {
        let (depth, offset) = (joint.depth, joint.offset.as_vec3());
        let name = names.claim(&word(joint.node.map_or("Root", |node| &scene[node].name)), "Joint");
        push(depth, &format!("{} {name}", if depth == 0 { "ROOT" } else { "JOINT" }), &[]);
        push(depth, "{", &[]);
        push(depth + 1, "OFFSET", &offset.to_array());
        let positions = if joint.travels { "6 Xposition Yposition Zposition" } else { "3" };
        push(depth + 1, &format!("CHANNELS {positions} Zrotation Xrotation Yrotation"), &[]);
        let next_depth = joints.get(index + 1).map_or(0, |next| next.depth);
        if next_depth <= depth {
            push(depth + 1, "End Site", &[]);
            push(depth + 1, "{", &[]);
            push(depth + 2, "OFFSET", &(offset * 0.5).to_array());
            (next_depth..=depth + 1).rev().for_each(|depth| push(depth, "}", &[]));
        }
    }
    text
}

fn line(joints: &[Joint], frame: &[(DVec3, DVec3)]) -> String {
    let mut text = String::new();
    for (joint, (position, angles)) in joints.iter().zip(frame) {
        if joint.travels {
            push_numbers(&mut text, &position.as_vec3().to_array());
        }
        push_numbers(&mut text, &((*angles * 1e5).round() / 1e5).as_vec3().to_array());
    }
    text.trim_start().to_owned() + "\n"
}
