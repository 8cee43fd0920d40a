//! The work of `through.c` and `through.py`, done in Rust.

use kugutsu::animation::{Deformer, Player};
use kugutsu::geometry::pack::{Layout, PackedMesh, VertexWriter};
use kugutsu::glam::{Mat4, Vec3};
use kugutsu::{Limits, load};
use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

fn report(name: &str, repeats: u32, mut work: impl FnMut()) {
    let (start, mut best) = (Instant::now(), f64::INFINITY);
    while start.elapsed().as_secs() < 1 {
        let before = Instant::now();
        (0..repeats).for_each(|_| work());
        best = best.min(before.elapsed().as_secs_f64());
    }
    println!("{name} {}", best * 1e6 / f64::from(repeats));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: direct MODEL")?;
    report("load", 1, || drop(load(&path)));

    let model = Arc::new(load(&path)?);
    let mut player = Player::new(Arc::clone(&model));
    report("frame-sample", 100, || player.advance(black_box(0.013)));

    let (node, shown) = model.instances().find(|(_, it)| it.skin.is_some()).ok_or("the model has no skin")?;
    let (mut deformer, mut vertices) = (Deformer::default(), Vec::new());
    report("frame-skin", 10, || deformer.deform(&model, player.pose(), node, black_box(&mut vertices)));
    let packed = PackedMesh::new(model.draw_mesh(shown.mesh), &Layout::direct3d9())?;
    let (mut writer, mut locked) = (VertexWriter::default(), packed.vertices().to_vec());
    report("frame-d3d9", 10, || _ = writer.write(&model, player.pose(), node, &packed, black_box(&mut locked)));

    let clip = &model[model.default_clip().ok_or("the model has no animation")?];
    let times = clip.frame_times(clip.frame_rate().into(), &Limits::default())?;
    report("clip-sample", 1, || {
        let mut out: Vec<Mat4> = bytemuck::zeroed_vec(times.len() * model.nodes.len());
        model.sample_poses(clip, &times, black_box(&mut out), |pose, out| out.copy_from_slice(pose.world_matrices()));
    });
    let times = clip.frame_times(30.0 / f64::from(clip.duration()), &Limits::default())?;
    report("clip-skin", 1, || {
        let mut out: Vec<Vec3> = bytemuck::zeroed_vec(times.len() * vertices.len());
        model.sample_vertices(clip, &times, node, black_box(&mut out), |vertices, out| {
            out.iter_mut().zip(vertices).for_each(|(out, vertex)| *out = vertex.position);
        });
    });
    Ok(())
}
