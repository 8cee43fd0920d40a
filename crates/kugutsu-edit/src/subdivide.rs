//! Catmull-Clark subdivision of a whole scene.

use kugutsu_core::scene::Mesh;
use kugutsu_core::{Cause, Limit, Limits, Scene, geometry};
use rayon::prelude::*;

/// Subdivides every mesh `levels` times, with its creases, UVs, skin weights and blend shapes.
///
/// Each level has four times the corners of the last. [`Limit::Generated`] bounds their sum over the scene.
pub fn subdivide(scene: &mut Scene, levels: u32, limits: &Limits) -> Result<(), Cause> {
    if levels > 0 {
        let corners: usize =
            scene.meshes.iter().flat_map(Mesh::faces).map(|face| face.len()).filter(|&it| it > 2).sum();
        limits.check(Limit::Generated, 4_u64.saturating_pow(levels).saturating_mul(corners as u64))?;
        let subdivided = scene.meshes.par_iter().map(|mesh| geometry::subdivide(mesh, levels, limits));
        scene.meshes = subdivided.collect::<Result<_, _>>()?;
    }
    Ok(())
}
