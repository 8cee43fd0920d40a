use crate::rigs::*;
use kugutsu_core::Scene;
use kugutsu_core::animation::{NodeTracks, Pose, Track};
use kugutsu_core::scene::{NodeId, Role, Transform};
use kugutsu_edit::{hide, show, show_hidden};

/// A hat with a feather that a clip hides, a hidden cape, and a rig's anchor.
fn wardrobe() -> Scene {
    let mut scene = Scene::default();
    let hat = add(&mut scene, "Hat [red]", None, Role::Object, Transform::IDENTITY);
    let feather = add(&mut scene, "feather", Some(hat), Role::Object, Transform::IDENTITY);
    for (name, role) in [("cape", Role::Object), ("anchor|体", Role::RigControl)] {
        let hidden = add(&mut scene, name, None, role, Transform::IDENTITY);
        scene[hidden].visible = false;
    }
    let visibility = Track::from_iter([(0.0, 1.0), (0.5, 1.0), (0.5, 0.0)]);
    scene.clips.push(clip("moult", 1.0, [NodeTracks { visibility, ..NodeTracks::new(feather) }]));
    scene
}

fn shown_at(scene: &Scene, time: f32) -> [bool; 4] {
    let pose = Pose::at(scene, &scene.clips[0], time);
    std::array::from_fn(|index| pose.is_visible(NodeId::new(index)))
}

#[test]
fn hiding_a_group_hides_all_below_it_in_every_clip() {
    let mut scene = wardrobe();
    assert!(hide(&mut scene, "hat [*]") && !hide(&mut scene, "boots"));
    assert_eq!(shown_at(&scene, 0.0), [false; 4]);
}

#[test]
fn only_its_name_shows_a_rig_control() {
    let mut scene = wardrobe();
    show_hidden(&mut scene);
    assert_eq!(shown_at(&scene, 1.0), [true, true, true, false]);
    assert!(show(&mut scene, "anchor|?"));
    assert_eq!((shown_at(&scene, 1.0), scene.nodes[3].role), ([true; 4], Role::Object));
}
