//! Exporters fill a colour set that was never painted with black, which must not turn the mesh black.

use foldhash::HashMap;
use glam::Vec4;
use kugutsu_core::scene::{Id, Material, Scene};

/// Switches vertex colours off in the materials of such meshes. One that a painted mesh shares is copied first.
pub fn ignore_unpainted_colors(scene: &mut Scene) {
    let is_blank = |color: &Vec4| color.truncate().max_element() <= 0.0 || color.w <= 0.0;
    let is_painted: Vec<Option<bool>> =
        scene.meshes.iter().map(|mesh| Some(!mesh.color_sets.first()?.colors.values.iter().all(is_blank))).collect();
    let mut shows_paint = vec![false; scene.materials.len()];
    for (_, instance) in scene.instances().filter(|(_, instance)| is_painted[instance.mesh.index()] == Some(true)) {
        instance.materials.iter().flatten().for_each(|material| shows_paint[material.index()] = true);
    }

    let (materials, mut copies) = (&mut scene.materials, HashMap::default());
    let instances = scene.nodes.iter_mut().flat_map(|node| &mut node.mesh);
    for instance in instances.filter(|instance| is_painted[instance.mesh.index()] == Some(false)) {
        for material in instance.materials.iter_mut().flatten() {
            let index = material.index();
            if shows_paint[index] && materials[index].vertex_colors {
                *material = *copies.entry(index).or_insert_with(|| {
                    let copy = Material { vertex_colors: false, ..materials[index].clone() };
                    Id::push(materials, copy)
                });
            } else {
                materials[index].vertex_colors = false;
            }
        }
    }
}
