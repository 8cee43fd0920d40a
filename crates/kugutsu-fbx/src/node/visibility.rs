//! Hands visibility down the hierarchy, and hides the lower levels of detail.

use super::{Hierarchy, spend_inherited_keys};
use crate::import::Import;
use crate::property::Properties;
use foldhash::HashMap;
use kugutsu_core::animation::{NodeTracks, Track, Tracks};
use kugutsu_core::scene::{Id, Lod, Node, Role, Scene};

pub fn resolve_visibility(import: &Import<'_>, hierarchy: &Hierarchy<'_>, scene: &mut Scene, clips: &mut [Tracks]) {
    assign_levels(import, hierarchy, scene);
    // Helper nodes come after the members, and show when their parent does.
    let members = &hierarchy.members;
    let source = |(index, node): (usize, &Node)| {
        node.parent.filter(|_| members.get(index).is_none_or(|it| it.inherits_visibility)).map(Id::index)
    };
    let sources: Vec<Option<usize>> = scene.nodes.iter().enumerate().map(source).collect();
    let can_show = |scene: &Scene, index: usize| {
        let node = &scene.nodes[index];
        node.role != Role::RigControl
            && node.lod.is_none_or(|lod| lod.level == 0)
            && members.get(index).is_none_or(|it| it.shown)
    };

    let blinks = |clip: &Tracks| clip.nodes.iter().any(|tracks| !tracks.visibility.is_empty());
    if !spend_inherited_keys(import, clips.iter().filter(|clip| blinks(clip)), &sources, |it| &it.visibility.times) {
        return;
    }
    for clip in clips.iter_mut().filter(|clip| blinks(clip)) {
        let places: HashMap<usize, usize> =
            clip.nodes.iter().enumerate().map(|(place, it)| (it.node.index(), place)).collect();
        let mut resolved = Vec::<Track<f32>>::with_capacity(scene.nodes.len());
        let mut is_animated = vec![false; scene.nodes.len()];
        for (index, node) in scene.nodes.iter().enumerate() {
            let keyed = places.get(&index).map(|&place| std::mem::take(&mut clip.nodes[place].visibility));
            let keyed = keyed.filter(|track| !track.is_empty());
            is_animated[index] = keyed.is_some() || sources[index].is_some_and(|parent| is_animated[parent]);
            let own = keyed.unwrap_or_else(|| Track::constant(f32::from(node.visible)));
            resolved.push(sources[index].map_or_else(|| own.clone(), |parent| both(&own, &resolved[parent])));
        }
        for (index, visibility) in
            resolved.into_iter().enumerate().filter(|(it, _)| is_animated[*it] && can_show(scene, *it))
        {
            match places.get(&index) {
                Some(&place) => clip.nodes[place].visibility = visibility,
                None => clip.nodes.push(NodeTracks { visibility, ..NodeTracks::new(Id::new(index)) }),
            }
        }
    }
    for (index, source) in sources.into_iter().enumerate() {
        scene.nodes[index].visible &= source.is_none_or(|parent| scene.nodes[parent].visible);
    }
    for index in 0..scene.nodes.len() {
        scene.nodes[index].visible &= can_show(scene, index);
    }
}

fn both(a: &Track<f32>, b: &Track<f32>) -> Track<f32> {
    let shows = |time| a.sample(time).unwrap_or(1.0).min(b.sample(time).unwrap_or(1.0));
    Track::derived(&[&a.times, &b.times], f32::INFINITY, shows)
}

/// The children of a LOD group are its levels, in order. All below a level belongs to it.
fn assign_levels(import: &Import<'_>, hierarchy: &Hierarchy<'_>, scene: &mut Scene) {
    let mut groups = HashMap::<usize, (Properties<'_>, u32)>::default();
    for index in 0..scene.nodes.len() {
        let Some(parent) = scene.nodes[index].parent else { continue };
        let inherited = scene[parent].lod;
        let group = hierarchy.members.get(parent.index()).filter(|member| member.kind == b"LodGroup");
        let group = group.filter(|_| inherited.is_none_or(|lod| lod.level == 0));
        scene.nodes[index].lod = group.map_or(inherited, |group| {
            let (properties, count) =
                groups.entry(parent.index()).or_insert_with(|| (group.attribute_properties(import, &[]), 0));
            let level = std::mem::replace(count, *count + 1);
            let relative = properties.integer("ThresholdsUsedAsPercentage") == Some(1);
            let stored =
                level.checked_sub(1).and_then(|previous| properties.number(&format!("Thresholds|Level{previous}")));
            let threshold = match stored {
                Some(stored) if relative => stored / 100.0,
                Some(stored) => stored * import.settings.basis.scale,
                None => f64::from(relative),
            };
            Some(Lod { group: parent, level, threshold: threshold as f32, relative })
        });
    }
}
