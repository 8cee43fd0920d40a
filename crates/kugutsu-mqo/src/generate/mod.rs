//! The geometry that Metasequoia shows but does not store: lathe, then mirror, then subdivision.

mod extension;
mod lathe;
mod mirror;
mod patch;

pub(crate) use patch::patch;

use crate::object::Object;
use crate::rig::Twins;
use crate::words::Words;
use kugutsu_core::glam::DAffine3;
use kugutsu_core::scene::Role;
use kugutsu_core::{Cause, Error, Limit, ReadOptions};
use lathe::Lathe;
use mirror::Mirror;
use patch::Patch;

/// Whatever the limit says, every index must fit in 32 bits, with room for a mirror's bridges.
const MOST_CORNERS: u64 = 1 << 29;
/// A vertex this near to a mirror's plane or a lathe's axis lies on it. Older files have four decimals.
const TOUCHING: f64 = 1e-4;

/// An object's settings for generated geometry.
#[derive(Default)]
pub(crate) struct Modifiers {
    lathe: Lathe,
    mirror: Mirror,
    patch: Patch,
    /// The object has `weit` values, which pull a patch towards its control points.
    pub has_vertex_weights: bool,
}

impl Modifiers {
    /// Reads the object's `key`, if it is one of ours.
    pub fn read(&mut self, key: &str, words: &mut Words) -> Result<(), Error> {
        match key {
            "lathe" => self.lathe.sides = words.setting()?,
            "lathe_axis" => self.lathe.axis = words.setting()?,
            "lathe_seg" => self.lathe.steps = Some(words.setting()?),
            "mirror" => self.mirror.mode = words.setting()?,
            "mirror_axis" => self.mirror.axes = Some(words.setting()?),
            "mirror_dis" => self.mirror.reach = Some(words.number()?),
            "patch" => self.patch.kind = words.setting()?,
            "segment" => self.patch.segments = Some(words.setting()?),
            "patchtri" | "patchsmoothtri" => self.patch.special_triangles |= words.setting()? != 0,
            "patchlimitsurface" => self.patch.on_limit_surface = words.setting()? != 0,
            "patchmeshinterp" => self.patch.boundary = words.setting()?,
            "patchuvinterp" => self.patch.uv_rule = words.setting()?,
            _ => {}
        }
        Ok(())
    }
}

/// Turns off what is not wanted, and refuses the rest if all objects together would be past the limit.
pub(crate) fn plan(objects: &mut [Object], options: &ReadOptions) -> Result<(), Cause> {
    let mut generated = 0_u64;
    for Object { modifiers, mesh, role, .. } in objects {
        mesh.subdivision = modifiers.patch.settings(std::mem::take(&mut mesh.subdivision.creases));
        if *role == Role::RigControl {
            // A rig needs both halves of its bones and anchors, and nothing needs them smooth.
            modifiers.patch = Patch::default();
        } else if options.control_mesh {
            *modifiers = Modifiers::default();
        }
        let copies = 1 << modifiers.mirror.planes().count();
        let (swept, levels) = (modifiers.lathe.corners(mesh), modifiers.patch.levels());
        if copies > 1 || swept > 0 || levels > 0 {
            // Blend shapes grow as the corners do, and there can be far more of their offsets.
            let offsets: u64 = mesh.shapes.iter().map(|shape| shape.offsets.len() as u64).sum();
            let offsets = offsets.saturating_mul(if swept > 0 { modifiers.lathe.steps().into() } else { 1 });
            let corners = swept.saturating_add(mesh.corners.len() as u64).max(offsets).saturating_mul(copies);
            generated = generated.saturating_add(corners.saturating_mul(4_u64.saturating_pow(levels)));
        }
    }
    let allowed = options.limits.get(Limit::Generated).min(MOST_CORNERS);
    options.limits.with(Limit::Generated, allowed).check(Limit::Generated, generated)
}

/// `frame` is the object's own, in world space.
pub(crate) fn lathe_and_mirror(object: &mut Object, frame: DAffine3, twins: &Twins) {
    let Modifiers { lathe, mirror, .. } = object.modifiers;
    lathe.apply(object);
    mirror.apply(object, frame, twins);
}
