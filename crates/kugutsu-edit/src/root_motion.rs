//! Separates where a character goes from how it moves.

use crate::motion::{Motion, ancestry, bake, is_finite, node_ids};
use crate::rig::Rig;
use crate::space::looks;
use glam::Vec3;
use kugutsu_core::Scene;
use kugutsu_core::animation::{Clip, Pose, Tolerances, Track, Tracks};
use kugutsu_core::scene::{Bounds, NodeId};

/// Hips that stray from a straight, steady path by less than this share of the skeleton's size only sway.
const SWAY: f32 = 0.1;

/// How far the character has travelled at each moment of `clip`: a horizontal world-space offset that starts at zero.
///
/// Adding it to the positions that [`in_place`] gives restores the clip.
pub fn root_motion(scene: &Scene, clip: &Clip) -> Track<Vec3> {
    let motion = Motion::new(scene, clip.tracks().nodes);
    let travel = Travel::new(scene, &motion, &Tolerances::new(scene));
    travel.map_or(Track::constant(Vec3::ZERO), |travel| travel.path)
}

/// `clip` without its [`root_motion`]. The character keeps its height, its sway and its turns.
pub fn in_place(scene: &Scene, clip: &Clip) -> Clip {
    let (mut tracks, tolerances) = (clip.tracks(), Tolerances::new(scene));
    let mut motion = Motion::new(scene, std::mem::take(&mut tracks.nodes));
    let Some(Travel { path, movers }) = Travel::new(scene, &motion, &tolerances) else { return clip.clone() };
    for node in movers {
        let held_back = |time| {
            let travelled = path.sample(time).unwrap_or_default().as_dvec3();
            let travelled = motion.world(scene[node].parent, time).inverse().transform_vector3(travelled);
            motion.local(node, time).translation - travelled.as_vec3()
        };
        let times = [motion.key_times(Some(node)), vec![&path.times]].concat();
        let track = bake(&times, tolerances.of(node).translation, held_back);
        if is_finite(&track) {
            motion.tracks[node.index()].translation = track;
        }
    }
    Clip::new(&Tracks { nodes: motion.tracks, ..tracks })
}

struct Travel {
    path: Track<Vec3>,
    /// The node that carries the skeleton, and those beside it that go along: a prop, say, or an IK target.
    movers: Vec<NodeId>,
}

impl Travel {
    fn new(scene: &Scene, motion: &Motion<'_>, tolerances: &Tolerances) -> Option<Self> {
        let rig = Rig::new(scene, &Pose::new(scene), |_| true)?;
        let shifts = |node: &NodeId| motion.tracks[node.index()].translation.times.len() > 1;
        let ground_track = |node: NodeId| {
            let place = |time| motion.world(Some(node), time).translation.as_vec3().with_y(0.0);
            let start = place(0.0);
            bake(&motion.key_times(Some(node)), tolerances.of(node).translation, |time| place(time) - start)
        };
        let reach = |node: NodeId| Bounds::of(ground_track(node).values).size().length();
        let enough = reach(rig.hips) / 2.0;
        let travels = |node: &NodeId| shifts(node) && reach(*node) > enough;

        let carrier = ancestry(scene, Some(rig.hips)).collect::<Vec<_>>().into_iter().rfind(travels)?;
        // A root that is there to carry the travel leaves the sway to the hips.
        let sways = carrier == rig.hips || !shifts(&rig.hips);
        let path = if sways { without_sway(&ground_track(carrier), SWAY * rig.size) } else { ground_track(carrier) };
        let beside =
            node_ids(scene).filter(|&node| scene[node].parent == scene[carrier].parent && !looks(&scene[node]));
        is_finite(&path).then(|| Self { path, movers: beside.filter(travels).collect() })
    }
}

/// A steady line from the start of `track` to its end, bent only where the track strays further than `sway`.
fn without_sway(track: &Track<Vec3>, sway: f32) -> Track<Vec3> {
    let (Some(&end), Some(&goal)) = (track.times.last(), track.values.last()) else { return Track::EMPTY };
    let steady = |time: f32| if end > 0.0 { goal * (time / end) } else { goal };
    let keys = |track: &Track<Vec3>| track.times.clone().into_iter().zip(track.values.clone());
    let strays: Track<Vec3> = keys(track).map(|(time, place)| (time, place - steady(time))).collect();
    match strays.is_still(sway) {
        true => [(0.0, Vec3::ZERO), (end, goal)].into_iter().collect(),
        false => keys(&strays.reduced(sway)).map(|(time, stray)| (time, stray + steady(time))).collect(),
    }
}
