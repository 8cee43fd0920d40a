//! Rewrites the nodes that do not simply multiply their parent's matrix into nodes that do.
//!
//! Every node applies a scale of its own in its own axes: its local scale, times a part of its parent's applied scale
//! that its mode selects. With `P` for the parent's applied scale and `A` for its own, a node in one of the special
//! modes stands at `T P⁻¹ R A` in its parent. Where `P` commutes with `R` that is still a translation, a rotation and
//! a scale. Elsewhere a helper node takes `T P⁻¹`.

use super::{Hierarchy, spend_inherited_keys};
use crate::import::Import;
use glam::{Mat3, Quat, Vec3};
use kugutsu_core::Limit;
use kugutsu_core::animation::{Key, NodeTracks, Track, Tracks};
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

/// How each node of a scene inherits.
struct Chains<'a> {
    import: &'a Import<'a>,
    modes: Vec<Inheritance>,
    /// For each node in a special mode, its parent.
    sources: Vec<Option<usize>>,
    is_divided_out: Vec<bool>,
}

pub fn resolve_scale_inheritance(
    import: &Import<'_>,
    hierarchy: &Hierarchy<'_>,
    scene: &mut Scene,
    clips: &mut [Tracks],
) {
    let chains = Chains::new(import, hierarchy, scene.nodes.len());
    let is_scaled = |node: usize, scales: &[Vec3]| chains.is_divided_out[node] && !scales.iter().all(|it| is_one(*it));
    let is_needed = (scene.nodes.iter().enumerate()).any(|(index, node)| is_scaled(index, &[node.transform.scale]))
        || clips.iter().flat_map(|clip| &clip.nodes).any(|it| is_scaled(it.node.index(), &it.scale.values));
    if !is_needed || !spend_inherited_keys(import, clips.iter(), &chains.sources, |it| &it.scale.times) {
        return;
    }

    // The default pose goes through the same steps as a clip that animates nothing.
    let mut needs_helper = vec![false; scene.nodes.len()];
    for pose in clips.iter().map(|clip| clip.nodes.as_slice()).chain([[].as_slice()]) {
        let Some(scales) = chains.scales(scene, pose) else { return };
        let turned = of_each_node(scene, pose, |own| &own.rotation);
        for (index, source) in chains.sources.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?))) {
            let rest = [scene.nodes[index].transform.rotation];
            let rotations = turned[index].map_or(rest.as_slice(), |track| &track.values);
            needs_helper[index] |= shears(&scales[source].applied.values, rotations);
        }
    }
    let mut moved_to = Vec::with_capacity(scene.nodes.len());
    for &helped in &needs_helper {
        moved_to.push(moved_to.last().map_or(0, |last| last + 1) + usize::from(helped));
    }

    let rest = chains.rewrite(scene, Vec::new(), &needs_helper, &moved_to);
    for clip in clips {
        let mut nodes = chains.rewrite(scene, std::mem::take(&mut clip.nodes), &needs_helper, &moved_to);
        for (own, _) in nodes.iter_mut().zip(&rest).filter(|(own, rest)| own.scale.values == rest.scale.values) {
            own.scale = Track::EMPTY;
        }
        clip.nodes.extend(nodes.into_iter().filter(|own| !own.is_empty()));
    }
    insert_helpers(scene, &needs_helper, &moved_to);
    for (node, rest) in scene.nodes.iter_mut().zip(rest) {
        node.transform.scale = rest.scale.sample(0.0).unwrap_or(Vec3::ONE);
    }
}

fn is_one(scale: Vec3) -> bool {
    scale.abs_diff_eq(Vec3::ONE, 2e-6)
}

/// For each node of `scene`, one of its tracks in `pose`, if that has keys.
fn of_each_node<'a, T: Key>(
    scene: &Scene,
    pose: &'a [NodeTracks],
    track: fn(&NodeTracks) -> &Track<T>,
) -> Vec<Option<&'a Track<T>>> {
    let mut tracks = vec![None; scene.nodes.len()];
    pose.iter().for_each(|own| tracks[own.node.index()] = Some(track(own)).filter(|it| !it.is_empty()));
    tracks
}

impl<'a> Chains<'a> {
    fn new(import: &'a Import<'a>, hierarchy: &Hierarchy<'_>, nodes: usize) -> Self {
        let (modes, sources) = (vec![Inheritance::Matrix; nodes], vec![None; nodes]);
        let mut chains = Self { import, modes, sources, is_divided_out: vec![false; nodes] };
        for (index, member) in hierarchy.members.iter().enumerate() {
            if let Some(parent) = member.parent.filter(|_| member.inheritance != Inheritance::Matrix) {
                (chains.modes[index], chains.sources[index]) = (member.inheritance, Some(parent));
                chains.is_divided_out[parent] = true;
            }
        }
        chains
    }

    /// The scales of every node in `pose`, or `None` if the file has run past its limit.
    fn scales(&self, scene: &Scene, pose: &[NodeTracks]) -> Option<Vec<Scales>> {
        let mut scales = Vec::<Scales>::with_capacity(scene.nodes.len());
        for (index, own) in of_each_node(scene, pose, |own| &own.scale).into_iter().enumerate() {
            let mut local = own.map_or_else(|| Track::constant(scene.nodes[index].transform.scale), Track::clone);
            if self.is_divided_out[index] {
                local = local.map(away_from_zero);
            }
            let inherited = self.sources[index].map_or(Track::EMPTY, |parent| match self.modes[index] {
                Inheritance::AlongOwnAxes => scales[parent].applied.clone(),
                _ => scales[parent].inherited.clone(),
            });
            let applied = combine(&local, &inherited, |local, inherited| local * inherited);
            let added = applied.times.len().saturating_sub(local.times.len().max(inherited.times.len()));
            self.import.spend(Limit::Keys, added as f64).then_some(())?;
            scales.push(Scales { local, inherited, applied });
        }
        Some(scales)
    }

    /// The tracks of every node and helper, in their new order, given the tracks of some nodes.
    fn rewrite(
        &self,
        scene: &Scene,
        pose: Vec<NodeTracks>,
        needs_helper: &[bool],
        moved_to: &[usize],
    ) -> Vec<NodeTracks> {
        let Some(scales) = self.scales(scene, &pose) else { return Vec::new() };
        let count = moved_to.last().map_or(0, |last| last + 1);
        let mut tracks: Vec<NodeTracks> = (0..count).map(|index| NodeTracks::new(Id::new(index))).collect();
        for own in pose {
            let index = moved_to[own.node.index()];
            tracks[index] = NodeTracks { node: Id::new(index), ..own };
        }
        for (index, Scales { local, applied, .. }) in scales.iter().enumerate() {
            let own = moved_to[index];
            tracks[own].scale = match self.sources[index].map(|parent| &scales[parent]) {
                Some(parent) if needs_helper[index] => {
                    tracks[own - 1].translation = std::mem::take(&mut tracks[own].translation);
                    tracks[own - 1].scale = quotient(&Track::EMPTY, &parent.applied);
                    applied.clone()
                }
                Some(parent) if self.modes[index] == Inheritance::WithoutLocalScale => quotient(local, &parent.local),
                _ => local.clone(),
            };
        }
        tracks
    }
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
