//! The rigs of Keynote and Mikoto, which are ordinary objects with special names.

use super::anchor::{self, Volume};
use super::bones::{self, Bone};
use super::{Morphs, Skeleton};
use crate::frames::Frame;
use crate::object::Object;
use foldhash::HashMap;
use kugutsu_core::scene::{Bounds, Influence, Material, Morph, Role, Skinning, Weights};
use kugutsu_core::{Cause, Progress, WarningKind};
use std::ops::Range;

/// A name is tried as two names at this many of its hyphens.
const MOST_HYPHENS: usize = 8;

/// What an object's name makes it.
enum Part {
    /// `bone:NAME`
    Bones(String),
    /// `anchor…|TARGET`
    Anchor(String),
    /// `elem:MORPH-TARGET`, and its parent.
    Element(String, Option<usize>),
    /// `NAME`, or `bdef:NAME` and `sdef:NAME`, which also say how it is skinned.
    Model(String, Option<Skinning>),
}

impl Part {
    fn new(name: &str, parent: Option<usize>) -> Self {
        let after = |prefix: &str| {
            let (start, rest) = name.split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some(rest)
        };
        if let Some(rest) = after("bone:") {
            Self::Bones(rest.into())
        } else if let Some((_, target)) = after("anchor").and_then(|rest| rest.split_once('|')) {
            Self::Anchor(target.into())
        } else if let Some(rest) = after("elem:") {
            Self::Element(rest.into(), parent)
        } else if let Some(rest) = after("bdef:") {
            Self::Model(rest.into(), Some(Skinning::Linear))
        } else if let Some(rest) = after("sdef:") {
            // Spherical blending keeps volume at a joint, as dual quaternions do.
            Self::Model(rest.into(), Some(Skinning::DualQuaternion))
        } else {
            Self::Model(name.into(), None)
        }
    }
}

/// The ways to read `name` as `LEFT-RIGHT`.
fn halves(name: &str) -> impl Iterator<Item = (&str, &str)> {
    name.match_indices('-').take(MOST_HYPHENS).map(|(at, _)| (&name[..at], &name[at + 1..]))
}

pub(crate) struct Keynote {
    /// One for each object, or none if the document has no such rig.
    parts: Vec<Part>,
    /// The models that a name can mean: with its prefix, without it, or also without the `-BONE`.
    models: HashMap<String, usize>,
}

/// The bones of all `bone:` objects.
#[derive(Default)]
struct Bones<'a> {
    all: Vec<Bone>,
    by_skeleton: HashMap<&'a str, Range<usize>>,
}

impl Keynote {
    /// Recognises the parts of a rig, and marks its helper objects.
    pub fn find(objects: &mut [Object], frames: &[Frame]) -> Self {
        let mut parts: Vec<_> =
            objects.iter().zip(frames).map(|(it, frame)| Part::new(&it.name, frame.parent)).collect();
        if parts.iter().all(|part| matches!(part, Part::Model(..))) {
            parts.clear();
        }
        let (mut models, mut stems) = (HashMap::default(), Vec::new());
        for (index, (part, object)) in parts.iter().zip(objects).enumerate() {
            let Part::Model(name, _) = part else {
                object.role = Role::RigControl;
                continue;
            };
            [name, &object.name].into_iter().for_each(|name| _ = models.entry(name.clone()).or_insert(index));
            stems.extend(halves(name).map(|(stem, _)| (stem, index)));
        }
        stems.into_iter().for_each(|(stem, index)| _ = models.entry(stem.to_owned()).or_insert(index));
        Self { parts, models }
    }

    pub fn add_morphs(&self, objects: &mut [Object], morphs: &mut Vec<Morph>) {
        let mut morphs = Morphs::new(morphs);
        for (index, part) in self.parts.iter().enumerate() {
            let Part::Element(name, parent) = part else { continue };
            let parent = parent.and_then(|parent| match &self.parts[parent] {
                Part::Model(name, _) => Some((parent, name)),
                _ => None,
            });
            let under_parent = parent.and_then(|(base, own)| Some((name.strip_suffix(own)?.strip_suffix('-')?, base)));
            let named = || halves(name).find_map(|(morph, base)| Some((morph, *self.models.get(base)?)));
            match under_parent.or_else(named).or(parent.map(|(base, _)| (name.as_str(), base))) {
                Some((name, base)) => morphs.add(objects, base, index, name),
                None => objects[index].warn(WarningKind::Repaired, "not a morph: the object that it names is missing"),
            }
        }
    }

    /// Adds the bones to `skeleton`, and weights to each model of the rig that has none yet.
    pub fn add_skins(
        &self,
        objects: &mut [Object],
        materials: &[Material],
        skeleton: &mut Skeleton,
        progress: &Progress,
    ) -> Result<(), Cause> {
        let mut bones = Bones::default();
        for (part, object) in self.parts.iter().zip(&*objects) {
            if let Part::Bones(name) = part {
                let first = bones.all.len();
                bones.all.extend(bones::read(&object.mesh, materials, skeleton));
                bones.by_skeleton.entry(name).or_insert(first..bones.all.len());
            }
        }
        skeleton.check_size()?;
        if bones.all.is_empty() {
            return Ok(());
        }

        let anchors = self.anchors(objects, &bones.all);
        let leaders = self.leaders(objects, &bones, skeleton);
        for (index, (part, object)) in self.parts.iter().zip(objects).enumerate() {
            let (Part::Model(_, skinning), positions) = (part, &object.mesh.positions) else { continue };
            if object.mesh.weights.is_some() || object.role == Role::RigControl || positions.is_empty() {
                continue;
            }
            let weights = match (anchors[index].as_slice(), leaders[index]) {
                ([], None) if skinning.is_none() => continue,
                ([], Some(joint)) => Weights::gather(positions.len(), std::iter::empty::<(_, Influence)>(), joint),
                (anchors, _) => {
                    let weights = anchor::weigh(positions, anchors, &bones.all, progress)?;
                    if anchors.is_empty() {
                        object.warn(WarningKind::Guessed, "it has no anchors, so each vertex follows the nearest bone");
                    }
                    Weights { skinning: skinning.clone().unwrap_or_default(), ..weights }
                }
            };
            // Rigs are saved in the middle of the work, with only the part in hand showing.
            (object.mesh.weights, object.visible) = (Some(weights), true);
        }
        Ok(())
    }

    /// For each object, the volumes that name it, each with its bone.
    fn anchors(&self, objects: &mut [Object], bones: &[Bone]) -> Vec<Vec<(Volume, Bone)>> {
        let mut by_slot = HashMap::<u32, Vec<Bone>>::default();
        bones.iter().for_each(|bone| by_slot.entry(bone.slot).or_default().push(*bone));
        let owned = |volume: Volume| volume.owner(bones, &by_slot).map(|bone| (volume, bone));
        let mut anchors: Vec<_> = objects.iter().map(|_| Vec::new()).collect();
        for (part, object) in self.parts.iter().zip(objects) {
            let Part::Anchor(target) = part else { continue };
            match self.models.get(target) {
                Some(&model) => anchors[model].extend(Volume::all_in(&object.mesh).into_iter().filter_map(owned)),
                None => object.warn(WarningKind::Repaired, "the object that this anchor names is missing"),
            }
        }
        anchors
    }

    /// For each `NAME-LEADER` object, the joint that it follows.
    ///
    /// The leader is a bone, or else another object that follows one, or else a skeleton, whose nearest bone is taken.
    fn leaders(&self, objects: &mut [Object], bones: &Bones, skeleton: &Skeleton) -> Vec<Option<u32>> {
        let mut by_name = HashMap::<&str, Vec<Bone>>::default();
        for bone in &bones.all {
            let name = skeleton.joints[bone.joint as usize].name.as_str();
            let stem = name.strip_suffix("[L]").or(name.strip_suffix("[R]"));
            [name].into_iter().chain(stem).for_each(|name| by_name.entry(name).or_default().push(*bone));
        }
        let (mut joints, mut followers, mut settled) = (Vec::new(), vec![Vec::new(); objects.len()], Vec::new());
        for (index, (part, object)) in self.parts.iter().zip(objects).enumerate() {
            let name = if let Part::Model(name, _) = part { name.as_str() } else { "" };
            let leaders = || halves(name).map(|(_, leader)| leader);
            let own = leaders().find_map(|leader| by_name.get(leader.trim_end_matches("[]")).map(Vec::as_slice));
            let whole = || leaders().find_map(|leader| Some(&bones.all[bones.by_skeleton.get(leader)?.clone()]));
            let bone = own.or_else(whole).and_then(|candidates| {
                let bounds = Bounds::of(object.mesh.positions.iter().copied());
                anchor::nearest(candidates, bounds.min.midpoint(bounds.max))
            });
            if let Some(bone) = bone {
                if own.is_none() {
                    let name = &skeleton.joints[bone.joint as usize].name;
                    object.warn(
                        WarningKind::Guessed,
                        format!("it names a skeleton, and follows the nearest bone, {name}"),
                    );
                }
                settled.push(index);
            } else if let Some(&leader) = leaders().find_map(|leader| self.models.get(leader)) {
                followers[leader].push(index);
            }
            joints.push(bone.map(|bone| bone.joint));
        }
        while let Some(leader) = settled.pop() {
            followers[leader].iter().for_each(|&follower| joints[follower] = joints[leader]);
            settled.append(&mut followers[leader]);
        }
        joints
    }
}
