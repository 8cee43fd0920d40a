//! Showing and hiding objects by name.

use crate::clips::edit_clips;
use crate::motion::lies_below;
use kugutsu_core::Scene;
use kugutsu_core::animation::Track;
use kugutsu_core::scene::Role;
use wildmatch::WildMatch;

/// Shows, in every clip, the nodes whose name matches `glob` and all below them. Rig controls become objects.
///
/// `*` stands for any text and `?` for one character, and letter case is ignored. Returns whether any name matched.
pub fn show(scene: &mut Scene, glob: &str) -> bool {
    let picked = pick(scene, glob);
    let controls =
        scene.nodes.iter_mut().zip(&picked).filter(|(node, picked)| **picked && node.role == Role::RigControl);
    controls.for_each(|(node, _)| node.role = Role::Object);
    set_visible(scene, &picked, true)
}

/// The opposite of [`show`].
pub fn hide(scene: &mut Scene, glob: &str) -> bool {
    set_visible(scene, &pick(scene, glob), false)
}

/// Shows every hidden object, every hole face and every level of detail, in every clip. Rig controls stay as they are.
pub fn show_hidden(scene: &mut Scene) {
    let picked: Vec<bool> = scene.nodes.iter().map(|node| node.role != Role::RigControl).collect();
    set_visible(scene, &picked, true);
    scene.meshes.iter_mut().for_each(|mesh| mesh.holes.clear());
}

fn pick(scene: &Scene, glob: &str) -> Vec<bool> {
    let glob = WildMatch::new_case_insensitive(glob);
    lies_below(scene, |node| glob.matches(&scene[node].name))
}

fn set_visible(scene: &mut Scene, picked: &[bool], visible: bool) -> bool {
    scene.nodes.iter_mut().zip(picked).filter(|(_, picked)| **picked).for_each(|(node, _)| node.visible = visible);
    edit_clips(scene, |tracks| {
        tracks.nodes.iter_mut().filter(|it| picked[it.node.index()]).for_each(|it| it.visibility = Track::EMPTY);
    });
    picked.contains(&true)
}
