//! Binds the bones and morphs of a `.mqx` file to the document's objects.

use super::mqx::{Sidecar, Weight};
use super::skeleton::Joint;
use super::{Morphs, Skeleton, first_of_each};
use crate::object::Object;
use foldhash::HashMap;
use kugutsu_core::scene::{Influence, Role, Weights};
use kugutsu_core::{Scene, Warning, WarningKind};

impl Sidecar {
    /// `skeleton` must still be empty.
    pub fn apply(&self, objects: &mut [Object], skeleton: &mut Skeleton, scene: &mut Scene) {
        self.add_joints(skeleton, &mut scene.warnings);
        self.add_weights(objects, skeleton, &mut scene.warnings);
        if !self.morphs.is_empty() {
            self.add_morphs(objects, scene);
        }
    }

    fn add_joints(&self, skeleton: &mut Skeleton, warnings: &mut Vec<Warning>) {
        let by_id = first_of_each(self.bones.iter().map(|bone| bone.id));
        for bone in &self.bones {
            let wanted = bone.parent.filter(|&id| id != 0);
            let parent = wanted.and_then(|id| by_id.get(&Some(id))).map(|&index| index as u32);
            if wanted.is_some() && parent.is_none() {
                warnings.push(Warning::new(WarningKind::Repaired, &bone.name, "the bone's parent does not exist"));
            }
            skeleton.joints.push(Joint { name: bone.name.clone(), position: bone.position, parent });
        }
    }

    fn add_weights(&self, objects: &mut [Object], skeleton: &mut Skeleton, warnings: &mut Vec<Warning>) {
        let mut by_object = HashMap::<i64, Vec<&Weight>>::default();
        self.weights.iter().for_each(|weight| by_object.entry(weight.object).or_default().push(weight));
        // Where no object has a uid, they count from 1, as vertices do.
        let numbered = objects.iter().all(|object| object.uid.is_none());
        for (object, number) in objects.iter_mut().zip(1..) {
            let uid = if numbered { Some(number) } else { object.uid };
            if let Some(weights) = uid.and_then(|uid| by_object.remove(&uid)) {
                skin(object, &weights, skeleton);
            }
        }
        if !by_object.is_empty() {
            let message = format!("bone weights are left out for {} objects that do not exist", by_object.len());
            warnings.push(Warning::new(WarningKind::Repaired, "", message));
        }
    }

    fn add_morphs(&self, objects: &mut [Object], scene: &mut Scene) {
        let by_name = first_of_each(objects.iter().map(|object| object.name.clone()));
        // Names repeat, as when two faces each have a smile. A base takes the first unused one that follows it.
        let mut unused = std::collections::BTreeSet::new();
        unused.extend(objects.iter().enumerate().map(|(index, object)| (by_name[&object.name], index)));
        let mut morphs = Morphs::new(&mut scene.morphs);
        for (base, name) in self.morphs.iter().flat_map(|(base, names)| names.iter().map(move |name| (base, name))) {
            let pair = by_name.get(base).zip(by_name.get(name)).and_then(|(&base, &first)| {
                let between = |from, to| unused.range((first, from)..(first, to)).next().copied();
                Some((base, between(base + 1, usize::MAX).or_else(|| between(0, base))?))
            });
            let Some((base, target)) = pair else {
                let message = format!("the morph is left out: the document lacks this object or its base, {base}");
                scene.warnings.push(Warning::new(WarningKind::Repaired, name, message));
                continue;
            };
            unused.remove(&target);
            // One that Keynote's naming has claimed becomes a shape there.
            if objects[target.1].role != Role::RigControl {
                morphs.add(objects, base, target.1, name);
            }
        }
    }
}

fn skin(object: &mut Object, weights: &[&Weight], skeleton: &mut Skeleton) {
    let count = object.mesh.positions.len();
    let by_uid = first_of_each(vertex_uids(object, weights).into_iter().take(count));
    let resolve =
        |it: &&Weight| Some((*by_uid.get(&it.vertex)? as u32, Influence { joint: it.bone, weight: it.percent }));
    let mut pairs: Vec<_> = weights.iter().filter_map(resolve).collect();
    if pairs.len() < weights.len() {
        let message = format!("{} bone weights are for vertices that do not exist", weights.len() - pairs.len());
        object.warn(WarningKind::Repaired, message);
    }
    pairs.retain(|(_, influence)| influence.weight > 0.0);
    if !pairs.is_empty() {
        let mut weighted = vec![false; count];
        pairs.iter().for_each(|&(vertex, _)| weighted[vertex as usize] = true);
        let fallback = if weighted.contains(&false) { skeleton.still_joint() } else { 0 };
        object.mesh.weights = Some(Weights::gather(count, pairs.into_iter(), fallback));
    }
}

/// The uid of each vertex. A document with binary vertices does not list them, though they can have gaps.
fn vertex_uids(object: &mut Object, weights: &[&Weight]) -> Vec<i64> {
    if !object.vertex_uids.is_empty() {
        return std::mem::take(&mut object.vertex_uids);
    }
    let mut used: Vec<i64> = weights.iter().map(|weight| weight.vertex).collect();
    used.sort_unstable();
    used.dedup();
    let count = object.mesh.positions.len();
    if used.len() == count { used } else { (1..=count as i64).collect() }
}
