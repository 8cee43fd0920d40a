//! Carries a take from the skeleton in its own file over to the model's.
//!
//! Each driven node keeps `our world = their world * link`, where the link is a fixed turn and scale. If both nodes
//! hang from paired parents, keys convert one for one. Otherwise the node is baked from world space.

use super::frames;
use super::names::some_of;
use super::pairs::Pairs;
use crate::motion::{Motion, ancestry, bake, is_finite, lies_below, node_ids};
use crate::rig::Rig;
use crate::space::looks;
use glam::{DAffine3, DVec3, Mat3, Quat, Vec3};
use kugutsu_core::animation::{Clip, Key, NodeTracks, Pose, Tolerance, Tolerances, Track, Tracks};
use kugutsu_core::scene::{Bounds, NodeId};
use kugutsu_core::{Scene, WarningKind};
use std::f32::consts::FRAC_1_SQRT_2;

/// Bones that differ by less than this share of their length are the same.
const SAME_LENGTH: f32 = 0.01;

/// One of the two scenes, in its default pose.
pub struct Side<'a> {
    pub scene: &'a Scene,
    rest: Pose,
}

impl Side<'_> {
    pub fn rotation(&self, node: NodeId) -> Quat {
        Some(self.rest.world(node).to_scale_rotation_translation().1.normalize())
            .filter(|it| it.is_finite())
            .unwrap_or_default()
    }

    /// `offset`, given in the parent of `node`, in the world.
    pub fn bone(&self, node: NodeId, offset: Vec3) -> Vec3 {
        self.scene[node].parent.map_or(offset, |parent| self.rest.world(parent).transform_vector3(offset))
    }

    /// Whether the parent of our `node` has no driver.
    pub fn is_top(&self, node: NodeId, pairs: &Pairs) -> bool {
        self.scene[node].parent.and_then(|parent| pairs.of(parent)).is_none()
    }

    fn scale(&self, node: Option<NodeId>) -> f32 {
        node.map_or(1.0, |node| Mat3::from_mat4(self.rest.world(node)).determinant().abs().cbrt())
    }
}

#[derive(Clone, Copy)]
struct Link {
    turn: Quat,
    scale: f32,
}

/// Where a driven node's translation comes from.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// The take, as it is.
    Theirs,
    /// The take, scaled to our legs.
    Travel,
    /// Our own bone, plus whatever the take adds to theirs.
    Own,
}

/// How the offset of one of our nodes from its parent compares with its driver's.
struct Bone {
    node: NodeId,
    /// Their length over ours.
    ratio: f32,
    same_length: bool,
    same_place: bool,
    /// Theirs points at least 45° away from ours.
    askew: bool,
    /// Theirs changes in the takes.
    slides: bool,
}

pub struct Retarget<'a> {
    ours: Side<'a>,
    theirs: Side<'a>,
    pairs: &'a Pairs,
    /// These two have an entry for each of our nodes.
    links: Vec<Link>,
    places: Vec<Place>,
    /// How much longer our legs are than theirs.
    stride: f32,
    /// What could only be approximated.
    pub notes: Vec<(WarningKind, String)>,
}

impl<'a> Retarget<'a> {
    pub fn new(ours: &'a Scene, theirs: &'a Scene, pairs: &'a Pairs, takes: &[Tracks]) -> Self {
        let [ours, theirs] = [ours, theirs].map(|scene| Side { scene, rest: Pose::new(scene) });
        let places = vec![Place::Theirs; ours.scene.nodes.len()];
        let mut retarget = Self { ours, theirs, pairs, links: Vec::new(), places, stride: 1.0, notes: Vec::new() };
        let rig = Rig::new(retarget.ours.scene, &retarget.ours.rest, |node| pairs.of(node).is_some());
        retarget.find_travellers(rig.as_ref());

        let is_bone =
            |&(own, _): &(NodeId, NodeId)| retarget.places[own.index()] != Place::Travel && retarget.is_direct(own);
        let bones: Vec<(NodeId, NodeId)> = pairs.iter().filter(is_bone).collect();
        retarget.link(&frames::turns(&retarget.ours, &retarget.theirs, pairs, &bones), takes);
        if let Some(rig) = rig {
            retarget.compare_bones(&bones, &rig, takes);
        }
        retarget
    }

    /// The hips, all above them, and whatever else no driven node carries, go where the take sends them.
    fn find_travellers(&mut self, rig: Option<&Rig>) {
        let scene = self.ours.scene;
        let is_driven = lies_below(scene, |node| self.pairs.of(node).is_some());
        let free = node_ids(scene).filter(|&node| scene[node].parent.is_none_or(|parent| !is_driven[parent.index()]));
        free.chain(ancestry(scene, rig.map(|rig| rig.hips))).for_each(|it| self.places[it.index()] = Place::Travel);
    }

    /// Whether our `node` and its driver hang from paired parents.
    fn is_direct(&self, node: NodeId) -> bool {
        let their_parent = self.pairs.of(node).and_then(|driver| self.theirs.scene[driver].parent);
        their_parent.is_some() && self.ours.scene[node].parent.and_then(|parent| self.pairs.of(parent)) == their_parent
    }

    fn link(&mut self, turns: &[Quat], takes: &[Tracks]) {
        let mut grows = vec![false; self.theirs.scene.nodes.len()];
        takes.iter().flat_map(|take| &take.nodes).for_each(|it| grows[it.node.index()] |= !it.scale.is_still(1e-3));
        self.links = turns.iter().map(|&turn| Link { turn, scale: 1.0 }).collect();
        for (own, driver) in self.pairs.iter() {
            let parents = (self.ours.scene[own].parent, self.theirs.scene[driver].parent);
            let ratio =
                |(ours, theirs)| Some(self.ours.scale(ours) / self.theirs.scale(theirs)).filter(|it| it.is_normal());
            let inherited = parents.0.filter(|_| self.is_direct(own)).map(|parent| self.links[parent.index()].scale);
            // A file may keep its unit as a scale on any node down to the hips, unless that scale is part of the act.
            let holds_unit = self.places[own.index()] == Place::Travel && !grows[driver.index()];
            let measured = ratio((Some(own), Some(driver))).filter(|_| holds_unit);
            self.links[own.index()].scale = measured.or(inherited).or(ratio(parents)).unwrap_or(1.0);
        }
    }

    /// A translation of the driver of our direct `node`, in our parent's space.
    fn offset(&self, node: NodeId, theirs: Vec3) -> Vec3 {
        let link = self.ours.scene[node].parent.map(|parent| self.links[parent.index()]);
        link.map_or(theirs, |link| link.turn.conjugate() * theirs / link.scale)
    }

    /// Sets `stride`, and has bones keep their own length if the skeletons are of different build.
    fn compare_bones(&mut self, bones: &[(NodeId, NodeId)], rig: &Rig, takes: &[Tracks]) {
        let ours = self.ours.scene;
        let mut offsets = vec![Vec::new(); self.theirs.scene.nodes.len()];
        takes.iter().flat_map(|take| &take.nodes).for_each(|it| offsets[it.node.index()].push(&it.translation.values));
        let bones: Vec<Bone> =
            bones.iter().map(|&(own, it)| self.measure(own, it, &offsets[it.index()], rig)).collect();

        let askew: Vec<&Bone> = bones.iter().filter(|bone| bone.askew && !bone.slides).collect();
        if askew.len() * 8 > bones.len() {
            self.note("it is another kind of rig, so limbs may twist; the axes differ at", &askew);
        }
        // On what is otherwise one skeleton, a few joints that slide are props and controls, not bones.
        let differing: Vec<&Bone> = bones.iter().filter(|bone| !bone.same_length).collect();
        if differing.len() * 2 <= bones.len() && differing.iter().all(|bone| bone.slides) {
            return;
        }

        let mut ratios = vec![1.0; ours.nodes.len()];
        differing.iter().for_each(|bone| ratios[bone.node.index()] = bone.ratio);
        let stride = |shares: &mut dyn Iterator<Item = (NodeId, f32)>| {
            let shares = shares.filter(|(_, share)| *share > 0.0);
            let (ours, theirs) = shares.fold((0.0, 0.0), |(a, b), (node, it)| (a + it, b + it * ratios[node.index()]));
            Some(ours / theirs).filter(|stride: &f32| stride.is_normal())
        };
        let in_world = |node: NodeId| self.ours.bone(node, ours[node].transform.translation);
        let mut drops = rig.leg(ours).map(|node| (node, -in_world(node).y));
        let mut lengths = bones.iter().map(|bone| (bone.node, in_world(bone.node).length()));
        self.stride = stride(&mut drops).or_else(|| stride(&mut lengths)).unwrap_or(1.0);
        let travel = format!("the hips' travel is scaled by {:.3}", self.stride);
        self.note(&format!("the model keeps its own bone lengths, and {travel}; they differ at"), &differing);

        self.places.iter_mut().filter(|place| **place == Place::Theirs).for_each(|place| *place = Place::Own);
        bones.iter().filter(|bone| bone.same_place).for_each(|bone| self.places[bone.node.index()] = Place::Theirs);
    }

    /// Their default pose may be any moment of a take, so a bone fits if it does there or at one of its `keys`.
    fn measure(&self, node: NodeId, driver: NodeId, keys: &[&Vec<Vec3>], rig: &Rig) -> Bone {
        let ours = self.ours.bone(node, self.ours.scene[node].transform.translation);
        let default = &self.theirs.scene[driver].transform.translation;
        let in_world = |offset: &Vec3| self.ours.bone(node, self.offset(node, *offset));
        let keys = keys.iter().copied().flatten().map(in_world);
        let mut theirs = [in_world(default)].into_iter().chain(keys.clone());
        let slack = SAME_LENGTH * ours.length().max(SAME_LENGTH * rig.size);
        Bone {
            node,
            ratio: in_world(default).length() / ours.length(),
            same_length: theirs.clone().any(|it| (it.length() - ours.length()).abs() <= slack),
            askew: theirs.clone().all(|it| it.dot(ours) < FRAC_1_SQRT_2 * it.length() * ours.length() - slack * slack),
            same_place: theirs.any(|it| it.distance(ours) <= slack),
            slides: Bounds::of(keys).size().length() > slack,
        }
    }

    fn note(&mut self, text: &str, bones: &[&Bone]) {
        let names = some_of(bones.iter().map(|bone| &*self.ours.scene[bone.node].name));
        self.notes.push((WarningKind::Approximated, format!("{text} {names}")));
    }

    pub fn clip(&self, mut take: Tracks, tolerances: &Tolerances) -> Clip {
        let source = Motion::new(self.theirs.scene, std::mem::take(&mut take.nodes));
        let mut result = Motion::new(self.ours.scene, []);
        for (own, driver) in self.pairs.iter() {
            let tolerance = tolerances.of(own);
            let mut tracks = match self.is_direct(own) {
                true => self.convert(own, &source.tracks[driver.index()]),
                false => self.bake(own, driver, &source, &result, tolerance),
            };
            let default = self.ours.scene[own].transform;
            drop_if_idle(&mut tracks.translation, default.translation, tolerance.translation);
            drop_if_idle(&mut tracks.rotation, default.rotation, tolerance.rotation);
            drop_if_idle(&mut tracks.scale, default.scale, tolerance.scale);
            if self.ours.scene[own].mesh.is_some() || looks(&self.ours.scene[own]) {
                tracks.visibility = source.tracks[driver.index()].visibility.clone();
            }
            result.tracks[own.index()] = tracks;
        }
        let morphs = take.morphs.iter();
        let morphs =
            morphs.flat_map(|(it, track)| self.pairs.morphs[it.index()].iter().map(|&own| (own, track.clone())));
        let morphs: Vec<_> = morphs.collect();
        // A take that holds the default pose is still a pose, not an empty take.
        if let Some((own, _)) = self.pairs.iter().next().filter(|_| result.tracks.iter().all(NodeTracks::is_empty)) {
            result.tracks[own.index()].rotation = Track::constant(self.ours.scene[own].transform.rotation);
        }
        Clip::new(&Tracks { nodes: result.tracks, morphs, ..take })
    }

    fn convert(&self, own: NodeId, source: &NodeTracks) -> NodeTracks {
        let (ours, theirs) = (&self.ours.scene[own], self.theirs.scene[source.node].transform);
        let (link, outer) = (self.links[own.index()], self.links[ours.parent.unwrap_or(own).index()]);
        let translation = or_default(&source.translation, theirs.translation);
        let translation = match self.places[own.index()] {
            Place::Theirs => translation.map(|it| self.offset(own, it)),
            Place::Travel => translation.map(|it| self.offset(own, it) * self.stride),
            Place::Own if translation.is_still(SAME_LENGTH * theirs.translation.length()) => Track::EMPTY,
            Place::Own => translation
                .map(|it| ours.transform.translation + self.offset(own, it - theirs.translation) * self.stride),
        };
        // Squares mix the axes exactly for a quarter turn, and keep a uniform scale uniform for any other.
        let mixing = Mat3::from_cols_array(&Mat3::from_quat(link.turn.conjugate()).to_cols_array().map(|it| it * it));
        NodeTracks {
            translation,
            rotation: or_default(&source.rotation, theirs.rotation)
                .map(|it| (outer.turn.conjugate() * it * link.turn).normalize()),
            scale: or_default(&source.scale, theirs.scale).map(|it| mixing * it * (link.scale / outer.scale)),
            ..NodeTracks::new(own)
        }
    }

    fn bake(
        &self,
        own: NodeId,
        driver: NodeId,
        source: &Motion<'_>,
        result: &Motion<'_>,
        within: Tolerance,
    ) -> NodeTracks {
        let (Link { turn, scale }, place) = (self.links[own.index()], self.places[own.index()]);
        let link = DAffine3::from_scale_rotation_translation(DVec3::splat(scale.into()), turn.as_dquat(), DVec3::ZERO);
        let parent = self.ours.scene[own].parent;
        let local = |time: f32| {
            let mut world = source.world(Some(driver), time) * link;
            world.translation *= f64::from(self.stride);
            result.world(parent, time).inverse() * world
        };
        let default = self.ours.scene[own].transform;
        // Of the ways to mirror, the model's own is kept. A node that is scaled to nothing has no direction.
        let split = |time: f32| {
            let linear = local(time).matrix3.as_mat3();
            let mut signs = default.scale.signum();
            signs.x *= (linear.determinant() * signs.element_product()).signum();
            let scale = Vec3::new(linear.x_axis.length(), linear.y_axis.length(), linear.z_axis.length()) * signs;
            let rotation = Quat::from_mat3(&(linear * Mat3::from_diagonal(scale.recip()))).normalize();
            (scale, if rotation.is_finite() { rotation } else { default.rotation })
        };
        let times = [source.key_times(Some(driver)), result.key_times(parent)].concat();
        let translation = || bake(&times, within.translation, |time| local(time).translation.as_vec3());
        NodeTracks {
            translation: if place == Place::Own { Track::EMPTY } else { translation() },
            rotation: bake(&times, within.rotation, |time| split(time).1),
            scale: bake(&times, within.scale, |time| split(time).0),
            ..NodeTracks::new(own)
        }
    }
}

/// The two files' default poses can differ, so a node without keys still gets its driver's.
fn or_default<T: Key>(track: &Track<T>, default: T) -> Track<T> {
    if track.is_empty() { Track::constant(default) } else { track.clone() }
}

fn drop_if_idle<T: Key>(track: &mut Track<T>, default: T, tolerance: f32) {
    if !is_finite(track) || track.values.iter().all(|value| value.distance(default) <= tolerance) {
        *track = Track::EMPTY;
    }
}
