//! The work that ufbx is given: the same that Kugutsu does, through its public API.

use kugutsu_bench::load_with_ufbx;
use std::hint::black_box;
use std::path::Path;

/// What a skinned, textured draw vertex holds.
#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Corner {
    numbers: [f32; 8],
    joints: [u16; 4],
    weights: [f32; 4],
}

fn bake(scene: &ufbx::Scene, stack: &ufbx::AnimStack) -> Option<ufbx::BakedAnimRoot> {
    ufbx::bake_anim(scene, &stack.anim, ufbx::BakeOpts { trim_start_time: true, ..Default::default() }).ok()
}

/// From a file to an indexed triangle list for each material of each mesh, and every clip baked.
pub fn import(path: &Path) -> Option<ufbx::SceneRoot> {
    let scene = load_with_ufbx(path)?;
    for mesh in &scene.meshes {
        let mut triangles = vec![0; mesh.max_face_triangles * 3];
        for part in mesh.material_parts.iter().filter(|part| part.num_triangles > 0) {
            let mut corners = Vec::with_capacity(part.num_triangles * 3);
            for &face in part.face_indices.iter() {
                let count = ufbx::triangulate_face(&mut triangles, mesh, mesh.faces[face as usize]) as usize;
                corners.extend(triangles[..count * 3].iter().map(|&index| corner(mesh, index as usize)));
            }
            let mut indices = vec![0; corners.len()];
            ufbx::generate_indices(&mut [ufbx::VertexStream::new(&mut corners)], &mut indices, Default::default())
                .ok()?;
            black_box((corners, indices));
        }
    }
    scene.anim_stacks.iter().for_each(|stack| drop(black_box(bake(&scene, stack))));
    Some(scene)
}

#[inline]
fn corner(mesh: &ufbx::Mesh, index: usize) -> Corner {
    let (p, n) = (mesh.vertex_position[index], mesh.vertex_normal[index]);
    let uv = if mesh.vertex_uv.exists { mesh.vertex_uv[index] } else { Default::default() };
    let mut corner =
        Corner { numbers: [p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y].map(|it| it as f32), ..Corner::default() };
    if mesh.skin_deformers.count > 0 {
        let skin = &mesh.skin_deformers[0];
        let own = &skin.vertices[mesh.vertex_indices[index] as usize];
        for rank in 0..own.num_weights.min(4) as usize {
            let weight = &skin.weights[own.weight_begin as usize + rank];
            (corner.joints[rank], corner.weights[rank]) = (weight.cluster_index as u16, weight.weight as f32);
        }
    }
    corner
}

/// A function that samples the first clip and reaches world space, and the number of joints that it does so for.
pub fn poser(scene: &ufbx::Scene) -> Option<(impl FnMut(f32), usize)> {
    let clip = bake(scene, scene.anim_stacks.iter().next()?)?;
    let parent = |node: u32| scene.nodes[node as usize].parent.as_ref().map_or(0, |it| it.element.typed_id as usize);
    let parents: Vec<usize> = clip.nodes.iter().map(|node| parent(node.typed_id)).collect();
    let (joints, mut world) = (parents.len(), vec![ufbx::identity_matrix(); scene.nodes.count]);
    let pose = move |time: f32| {
        for (node, &parent) in clip.nodes.iter().zip(&parents) {
            let transform = ufbx::Transform {
                translation: ufbx::evaluate_baked_vec3(&node.translation_keys, time.into()),
                rotation: ufbx::evaluate_baked_quat(&node.rotation_keys, time.into()),
                scale: ufbx::evaluate_baked_vec3(&node.scale_keys, time.into()),
            };
            world[node.typed_id as usize] = ufbx::matrix_mul(&world[parent], &ufbx::transform_to_matrix(&transform));
        }
        black_box(&world);
    };
    Some((pose, joints))
}

/// A function that skins a position and a normal for each vertex of the largest skinned mesh, and their number.
pub fn skinner(scene: &ufbx::Scene) -> Option<(impl FnMut(), usize)> {
    let mesh = scene.meshes.iter().filter(|mesh| mesh.skin_deformers.count > 0).max_by_key(|mesh| mesh.num_vertices)?;
    let (up, identity) = (ufbx::Vec3 { x: 0.0, y: 1.0, z: 0.0 }, ufbx::identity_matrix());
    let mut posed = vec![(up, up); mesh.num_vertices];
    let skin = move || {
        for (vertex, out) in posed.iter_mut().enumerate() {
            let matrix = ufbx::get_skin_vertex_matrix(&mesh.skin_deformers[0], vertex, &identity);
            *out = (ufbx::transform_position(&matrix, mesh.vertices[vertex]), ufbx::transform_direction(&matrix, up));
        }
        black_box(&posed);
    };
    Some((skin, mesh.num_vertices))
}
