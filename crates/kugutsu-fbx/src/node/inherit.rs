//! Rewrites the nodes that do not simply multiply their parent's matrix into nodes that do.
//!
//! Every node applies a scale of its own in its own axes: its local scale, times a part of its parent's applied scale
//! that its mode selects. With `P` for the parent's applied scale and `A` for its own, a node in one of the special
//! modes stands at `T P⁻¹ R A` in its parent. Where `P` commutes with `R` that is still a translation, a rotation and
//! a scale. Elsewhere a helper node takes `T P⁻¹`.

use super::Hierarchy;
use glam::{Mat3, Quat, Vec3};
use kugutsu_core::animation::{NodeTracks, Track, Tracks};
use kugutsu_core::scene::{Id, Node, NodeId, Role, Scene, Transform};

/// A parent's scale has to be divided out again, so it cannot quite be zero.
const LEAST_SCALE: f32 = 1e-6;
/// The share by which a derived scale may stray.
const SCALE_TOLERANCE: f32 = 5e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inheritance {
    /// `RrSs`: the parent's scale applies along the child's own axes, so nothing shears.
    AlongOwnAxes,
    /// `RSrs`: the parent's matrix applies as it is.
    Matrix,
    /// `Rrs`, Maya's segment scale compensation: the parent's local scale moves the child, but does not scale it.
    WithoutLocalScale,
}

impl Inheritance {
    pub fn numbered(number: i64) -> Self {
        match number {
            0 => Self::AlongOwnAxes,
            2 => Self::WithoutLocalScale,
            _ => Self::Matrix,
        }
    }
}

/// The scales of one node, in the default pose or over one clip. An empty track is 1.
#[derive(Clone, Default)]
struct Scales {
    local: Track<Vec3>,
    inherited: Track<Vec3>,
    applied: Track<Vec3>,
}

pub fn resolve_scale_inheritance(hierarchy: &Hierarchy<'_>, scene: &mut Scene, clips: &mut [Tracks]) {
    let mut modes = vec![Inheritance::Matrix; scene.nodes.len()];
    let mut is_divided_out = vec![false; scene.nodes.len()];
    for (mode, member) in modes.iter_mut().zip(&hierarchy.members) {
        if let Some(parent) = member.parent.filter(|_| member.inheritance != Inheritance::Matrix) {
            (*mode, is_divided_out[parent]) = (member.inheritance, true);
        }
    }
    let is_scaled =
        |node: NodeId, scales: &[Vec3]| is_divided_out[node.index()] && !scales.iter().all(|it| is_one(*it));
    let scaled_at_rest = (0..modes.len()).any(|node| is_scaled(Id::new(node), &[scene.nodes[node].transform.scale]));
    if !scaled_at_rest && !clips.iter().flat_map(|clip| &clip.nodes).any(|it| is_scaled(it.node, &it.scale.values)) {
        return;
    }

    // The default pose goes through the same steps as a clip that animates nothing.
    let mut poses: Vec<Vec<NodeTracks>> = clips.iter_mut().map(|clip| std::mem::take(&mut clip.nodes)).collect();
    poses.push(Vec::new());
    let mut needs_helper = vec![false; modes.len()];
    for pose in &mut poses {
        let (tracks, scales) = accumulate(scene, &modes, &is_divided_out, std::mem::take(pose));
        for (index, node) in scene.nodes.iter().enumerate().filter(|(index, _)| modes[*index] != Inheritance::Matrix) {
            let rest = [node.transform.rotation];
            let rotations =
                if tracks[index].rotation.is_empty() { &rest } else { tracks[index].rotation.values.as_slice() };
            needs_helper[index] |=
                node.parent.is_some_and(|parent| shears(&scales[parent.index()].applied.values, rotations));
        }
        *pose = tracks;
    }
    let mut moved_to = Vec::with_capacity(modes.len());
    for &helped in &needs_helper {
        moved_to.push(moved_to.last().map_or(0, |last| last + 1) + usize::from(helped));
    }
    for pose in &mut poses {
        let (tracks, scales) = accumulate(scene, &modes, &is_divided_out, std::mem::take(pose));
        for (index, mut own) in tracks.into_iter().enumerate() {
            own.node = Id::new(moved_to[index]);
            let Scales { local, applied, .. } = &scales[index];
            match scene.nodes[index]
                .parent
                .filter(|_| modes[index] != Inheritance::Matrix)
                .map(|it| &scales[it.index()])
            {
                Some(parent) if needs_helper[index] => {
                    let (translation, scale) =
                        (std::mem::take(&mut own.translation), quotient(&Track::EMPTY, &parent.applied));
                    pose.push(NodeTracks { translation, scale, ..NodeTracks::new(Id::new(moved_to[index] - 1)) });
                    own.scale = applied.clone();
                }
                Some(parent) if modes[index] == Inheritance::WithoutLocalScale => {
                    own.scale = quotient(local, &parent.local)
                }
                _ => own.scale = local.clone(),
            }
            pose.push(own);
        }
    }

    insert_helpers(scene, &needs_helper, &moved_to);
    for tracks in poses.pop().into_iter().flatten() {
        scene[tracks.node].transform.scale = tracks.scale.sample(0.0).unwrap_or(Vec3::ONE);
    }
    for (clip, mut pose) in clips.iter_mut().zip(poses) {
        for tracks in pose.iter_mut().filter(|it| it.scale.values == [scene[it.node].transform.scale]) {
            tracks.scale = Track::EMPTY;
        }
        clip.nodes = pose.into_iter().filter(|tracks| !tracks.is_empty()).collect();
    }
}

fn is_one(scale: Vec3) -> bool {
    scale.abs_diff_eq(Vec3::ONE, 2e-6)
}

/// The tracks and scales of every node, given the tracks of some.
fn accumulate(
    scene: &Scene,
    modes: &[Inheritance],
    is_divided_out: &[bool],
    some: Vec<NodeTracks>,
) -> (Vec<NodeTracks>, Vec<Scales>) {
    let mut tracks: Vec<NodeTracks> = (0..modes.len()).map(|index| NodeTracks::new(Id::new(index))).collect();
    for own in some {
        let index = own.node.index();
        tracks[index] = own;
    }
    let mut scales = Vec::<Scales>::with_capacity(modes.len());
    for (index, node) in scene.nodes.iter().enumerate() {
        let own = &tracks[index].scale;
        let mut local = if own.is_empty() { Track::constant(node.transform.scale) } else { own.clone() };
        if is_divided_out[index] {
            local = local.map(away_from_zero);
        }
        let inherited = match (modes[index], node.parent) {
            (Inheritance::AlongOwnAxes, Some(parent)) => scales[parent.index()].applied.clone(),
            (Inheritance::WithoutLocalScale, Some(parent)) => scales[parent.index()].inherited.clone(),
            _ => Track::EMPTY,
        };
        let applied = combine(&local, &inherited, |local, inherited| local * inherited);
        scales.push(Scales { local, inherited, applied });
    }
    (tracks, scales)
}

fn away_from_zero(scale: Vec3) -> Vec3 {
    scale.abs().max(Vec3::splat(LEAST_SCALE)).copysign(scale)
}

fn quotient(scale: &Track<Vec3>, divisor: &Track<Vec3>) -> Track<Vec3> {
    combine(scale, divisor, |scale, divisor| scale / away_from_zero(divisor))
}

fn combine(a: &Track<Vec3>, b: &Track<Vec3>, operation: impl Fn(Vec3, Vec3) -> Vec3) -> Track<Vec3> {
    if b.values.iter().all(|scale| *scale == Vec3::ONE) {
        return if a.is_empty() { Track::constant(Vec3::ONE) } else { a.clone() };
    }
    let at = |time| {
        let scale = operation(a.sample(time).unwrap_or(Vec3::ONE), b.sample(time).unwrap_or(Vec3::ONE));
        super::finite(scale.as_dvec3())
    };
    let least = a.times.iter().chain(&b.times).map(|&time| at(time).abs().min_element()).fold(f32::INFINITY, f32::min);
    Track::derived(&[&a.times, &b.times], SCALE_TOLERANCE * least.max(0.01), at)
}

/// Whether one of `scales` fails to commute with one of `rotations`.
fn shears(scales: &[Vec3], rotations: &[Quat]) -> bool {
    // For each pair of axes, how unequally they are ever scaled.
    let unevenness = |scale: &Vec3| {
        let next = Vec3::new(scale.y, scale.z, scale.x);
        (*scale - next).abs() / scale.abs().min(next.abs()).max(Vec3::splat(f32::MIN_POSITIVE))
    };
    let uneven = scales.iter().map(unevenness).fold(Vec3::ZERO, Vec3::max);
    let mixes_uneven_axes = |rotation: &Quat| {
        let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_quat(*rotation).abs();
        (Vec3::new(x.y.max(y.x), y.z.max(z.y), z.x.max(x.z)) * uneven).max_element() > SCALE_TOLERANCE
    };
    uneven.max_element() > SCALE_TOLERANCE && rotations.iter().any(mixes_uneven_axes)
}

fn insert_helpers(scene: &mut Scene, needs_helper: &[bool], moved_to: &[usize]) {
    let moved = |node: NodeId| Id::new(moved_to[node.index()]);
    for (mut node, &helped) in std::mem::take(&mut scene.nodes).into_iter().zip(needs_helper) {
        node.parent = node.parent.map(moved);
        node.lod.iter_mut().for_each(|lod| lod.group = moved(lod.group));
        if helped {
            let transform = Transform::from_translation(std::mem::take(&mut node.transform.translation));
            let name = format!("{} (parent scale)", node.name);
            let helper = Node { name, parent: node.parent, transform, role: Role::Helper, ..Node::default() };
            node.parent = Some(Id::push(&mut scene.nodes, helper));
        }
        scene.nodes.push(node);
    }
    scene.skins.iter_mut().flat_map(|skin| &mut skin.joints).for_each(|joint| *joint = moved(*joint));
}
