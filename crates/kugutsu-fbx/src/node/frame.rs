//! Chooses how each node's own space is re-expressed. World positions do not depend on the choice.
//!
//! Most nodes take the file's change of unit and axes. But a program with Z up, asked for a file with Y up, leaves its
//! data alone and turns the top nodes, and Blender also scales them by 100. Giving those nodes' contents the program's
//! own axes and unit makes the turn and the scale vanish.

use super::hierarchy::Member;
use super::inherit::Inheritance;
use super::placement::Term;
use crate::import::Import;
use foldhash::HashMap;
use glam::{DMat3, DVec3};
use kugutsu_core::scene::Basis;

const Z_UP: DMat3 = DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y);
const Z_UP_FACING_BACK: DMat3 = DMat3::from_cols(DVec3::NEG_X, DVec3::Z, DVec3::Y);
/// FBX cameras look along +X and its lights shine along -Y. Ours both point along -Z.
const CAMERA: DMat3 = DMat3::from_cols(DVec3::NEG_Z, DVec3::Y, DVec3::X);
const LIGHT: DMat3 = DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y);

pub fn choose_bases(import: &Import<'_>, members: &mut [Member<'_>]) {
    let (settings, file) = (&import.settings, import.settings.basis);
    let is_blender = settings.is_blender();
    let has_plain_scales = members.iter().all(|it| it.parent.is_none() || it.inheritance == Inheritance::Matrix);
    // The candidates that the exporter makes likely come first. The others count only where they fit a node exactly.
    let (axes, likely_axes) = match (file.mirrors(), settings.authored_z_up) {
        (true, _) => (vec![file.axes], 1),
        (false, true) => (vec![Z_UP, file.axes, Z_UP_FACING_BACK], 3),
        (false, false) => (vec![file.axes, Z_UP], 1),
    };
    let (units, likely_units) = match (has_plain_scales, is_blender) {
        (false, _) => (vec![file.scale], 1),
        (true, true) => (vec![1.0, file.scale, 0.01, 100.0], 2),
        (true, false) => (vec![file.scale, file.scale * 100.0, file.scale / 100.0], 1),
    };

    let removes_turn = |member: &Member<'_>, axes: DMat3| {
        let left = member.outer.node_rotation(member.placement.rotation(), &Basis { axes, scale: 1.0 });
        left.w.abs() > 1.0 - 1e-9
    };
    let removes_scale = |member: &Member<'_>, unit: f64| {
        (member.placement[Term::Scaling] * member.outer.scale / unit).abs_diff_eq(DVec3::ONE, 1e-5)
    };
    // Top nodes that the artist turned or scaled go with the majority of those that were left alone.
    let tops = || members.iter().filter(|member| member.parent.is_none());
    let usual = Basis {
        axes: most_votes(&axes[..likely_axes], |axes| tops().filter(|top| removes_turn(top, axes)).count()),
        scale: most_votes(&units[..likely_units], |unit| tops().filter(|top| removes_scale(top, unit)).count()),
    };

    let has_instances = subtrees_with_instances(members);
    // For each node, the basis that its ordinary descendants get.
    let mut handed_down = Vec::<Basis>::with_capacity(members.len());
    for index in 0..members.len() {
        let parent = members[index].parent;
        members[index].outer = parent.map_or(file, |parent| members[parent].inner);
        let member = &mut members[index];
        let mut basis = parent.map_or(usual, |parent| handed_down[parent]);
        // Instances can share a mesh only while they share a basis.
        if !has_instances[index] {
            if parent.is_none() && axes.len() > 1 {
                basis.axes = axes.iter().copied().find(|&axes| removes_turn(member, axes)).unwrap_or(basis.axes);
            }
            basis.scale = units.iter().copied().find(|&unit| removes_scale(member, unit)).unwrap_or(basis.scale);
        }
        handed_down.push(basis);

        let own_axes = match member.kind {
            b"Camera" => Some(CAMERA),
            b"Light" => Some(LIGHT),
            // Blender's bones run along their own Y, whichever way is up.
            _ => (is_blender && member.is_joint()).then_some(DMat3::IDENTITY),
        };
        let handedness = DMat3::from_diagonal(DVec3::new(file.axes.determinant(), 1.0, 1.0));
        member.inner = Basis { axes: own_axes.map_or(basis.axes, |axes| handedness * axes), scale: basis.scale };
    }
}

/// The first of the candidates with the most votes.
fn most_votes<T: Copy>(candidates: &[T], votes: impl Fn(T) -> usize) -> T {
    match candidates {
        [only] => *only,
        _ => candidates.iter().rev().copied().max_by_key(|&candidate| votes(candidate)).unwrap_or(candidates[0]),
    }
}

fn subtrees_with_instances(members: &[Member<'_>]) -> Vec<bool> {
    let mut uses = HashMap::<_, u32>::default();
    members.iter().filter_map(|member| member.geometry).for_each(|geometry| *uses.entry(geometry).or_default() += 1);
    let mut found: Vec<bool> = members.iter().map(|member| member.geometry.is_some_and(|it| uses[&it] > 1)).collect();
    for (index, member) in members.iter().enumerate().rev() {
        if let Some(parent) = member.parent {
            found[parent] |= found[index];
        }
    }
    found
}
