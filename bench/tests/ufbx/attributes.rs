//! Per-corner data, and tessellated NURBS.

use crate::pair::{Pair, place, require, vector};
use kugutsu::animation::{Deformer, Pose};
use kugutsu::glam::{Vec2, Vec3, Vec4};
use kugutsu::scene::{Bounds, linear_to_srgb};

pub fn compare(pair: &Pair) -> Result<usize, String> {
    let mut compared = 0;
    for &(id, partner) in &pair.nodes {
        let Some(theirs) = pair.theirs.nodes[partner].mesh.as_ref().filter(|mesh| mesh.num_indices > 0) else {
            continue;
        };
        let shower = pair.shower(id).ok_or(format!("{} has no mesh", pair.ours[id].name))?;
        let ours = &pair.ours[pair.ours[shower].mesh.as_ref().unwrap().mesh];
        let differs = |what: &str| format!("{what} of {} differ", ours.name);
        // A mirroring geometric transform reverses each face.
        let is_reversed = !ours.corners.iter().eq(theirs.vertex_indices.iter());
        let corners = ours.faces().flat_map(|face| {
            face.clone()
                .map(move |corner| (corner, if is_reversed { face.start + face.end - 1 - corner } else { corner }))
        });
        let corners: Vec<(usize, usize)> = corners.collect();
        require(corners.iter().all(|&(a, b)| Some(&ours.corners[a]) == theirs.vertex_indices.get(b)), || {
            differs("the faces")
        })?;

        let uv_sets: Vec<_> = theirs.uv_sets.iter().filter(|set| set.vertex_uv.exists).collect();
        require(uv_sets.len() <= ours.uv_sets.len(), || differs("the UV sets"))?;
        for (set, expected) in ours.uv_sets.iter().zip(uv_sets) {
            let agrees = |&(a, b): &(usize, usize)| {
                let uv = Vec2::new(expected.vertex_uv[b].x as f32, 1.0 - expected.vertex_uv[b].y as f32);
                !uv.is_finite() || set.uvs.at(a, ours.corners[a]).distance(uv) <= 1e-5 * (1.0 + uv.length())
            };
            require(set.name == *expected.name || set.name.contains('\u{fffd}'), || {
                differs("the names of the UV sets")
            })?;
            require(corners.iter().all(agrees), || differs(&format!("the UVs {}", set.name)))?;
            compared += 1;
        }
        let color_sets: Vec<_> = theirs.color_sets.iter().filter(|set| set.vertex_color.exists).collect();
        require(color_sets.len() == ours.color_sets.len(), || differs("the colour sets"))?;
        for (set, expected) in ours.color_sets.iter().zip(color_sets) {
            let agrees = |encode: fn(f32) -> f32| {
                corners.iter().all(|&(a, b)| {
                    let (color, c) = (set.colors.at(a, ours.corners[a]), expected.vertex_color[b]);
                    let stored = Vec4::new(c.x as f32, c.y as f32, c.z as f32, c.w as f32);
                    color.truncate().map(encode).extend(color.w).abs_diff_eq(stored, 1e-4)
                })
            };
            // ufbx gives the stored numbers, which some exporters encode for the screen.
            require(agrees(|linear| linear) || agrees(linear_to_srgb), || {
                differs(&format!("the colours {}", set.name))
            })?;
            compared += 1;
        }
    }
    Ok(compared)
}

pub fn nurbs(pair: &Pair) -> Result<usize, String> {
    let (pose, mut compared, mut vertices) = (Pose::new(&pair.ours), 0, Vec::new());
    for &(id, partner) in &pair.nodes {
        let node = &pair.theirs.nodes[partner];
        let Some(attribute) = &node.attrib else { continue };
        let along = |basis: &ufbx::NurbsBasis, share: f32| basis.t_min + (basis.t_max - basis.t_min) * f64::from(share);
        let (curve, surface) = (ufbx::as_nurbs_curve(attribute), ufbx::as_nurbs_surface(attribute));
        if curve.is_none() && surface.is_none() {
            continue;
        }
        Deformer::default().deform(
            &pair.ours,
            &pose,
            pair.shower(id).ok_or("a NURBS object is missing")?,
            &mut vertices,
        );
        let size = Bounds::of(vertices.iter().map(|vertex| vertex.position)).size().length();
        let differs = |what: &str| format!("{what} of {} differ", pair.ours[id].name);
        if let Some(curve) = curve {
            let point =
                |step: usize| ufbx::evaluate_nurbs_curve(curve, along(&curve.basis, step as f32 / 4000.0)).position;
            let dense: Vec<Vec3> = (0..=4000).map(|step| place(&node.geometry_to_world, point(step))).collect();
            let is_on_curve = |position: Vec3| dense.iter().any(|point| point.distance(position) < 5e-3 * size);
            require(vertices.iter().all(|vertex| is_on_curve(vertex.position)), || differs("the points"))?;
            require(Bounds::of(dense).size().length() < size * 1.05, || differs("the extents"))?;
        } else if let Some(surface) = surface {
            for vertex in &vertices {
                let (u, v) = (along(&surface.basis_u, vertex.uv.x), along(&surface.basis_v, 1.0 - vertex.uv.y));
                let point = ufbx::evaluate_nurbs_surface(surface, u, v);
                require(
                    place(&node.geometry_to_world, point.position).distance(vertex.position) < 1e-4 * size,
                    || differs("the points"),
                )?;
                let direction = |it| vector(ufbx::transform_direction(&node.geometry_to_world, it));
                let normal = direction(point.derivative_u).cross(direction(point.derivative_v));
                let is_pole = normal.length() < 1e-6 * size * size;
                require(is_pole || surface.flip_normals || normal.normalize().dot(vertex.normal) > 0.9, || {
                    differs("the normals")
                })?;
            }
        }
        compared += 1;
    }
    Ok(compared)
}
