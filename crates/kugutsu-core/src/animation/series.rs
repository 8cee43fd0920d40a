//! Many moments of a clip at once, as flat arrays.

use super::{Clip, Deformer, Pose};
use crate::geometry::Vertex;
use crate::scene::NodeId;
use crate::{Cause, Limit, Limits, Model};
use rayon::prelude::*;

/// A task samples about this many nodes or vertices, which pays for its pose.
const TASK_ITEMS: usize = 1 << 14;

impl Clip {
    /// Every multiple of `1 / rate` seconds from 0 to the clip's end, which counts if it is within rounding of one.
    pub fn frame_times(&self, rate: f64, limits: &Limits) -> Result<Vec<f32>, Cause> {
        let frames = f64::from(self.duration()) * rate;
        let count = ((frames * (1.0 + 1e-6) + 1e-3) as u64).saturating_add(1);
        limits.check(Limit::Keys, count)?;
        Ok((0..count).map(|frame| ((frame as f64 / rate) as f32).min(self.duration()).max(0.0)).collect())
    }
}

impl Model {
    /// Splits `out` evenly among `times`, and has `write` fill each share from the pose at its time, in parallel.
    pub fn sample_poses<T: Send>(
        &self,
        clip: &Clip,
        times: &[f32],
        out: &mut [T],
        write: impl Fn(&Pose, &mut [T]) + Sync,
    ) {
        self.sample_with(clip, times, out, |(): &mut (), pose, out| write(pose, out));
    }

    /// The same with the draw vertices of the mesh on `node`, posed and in world space.
    pub fn sample_vertices<T: Send>(
        &self,
        clip: &Clip,
        times: &[f32],
        node: NodeId,
        out: &mut [T],
        write: impl Fn(&[Vertex], &mut [T]) + Sync,
    ) {
        // Built here, since a task that waited for it could be handed the work of building it.
        self[node].mesh.iter().for_each(|instance| _ = self.draw_shapes(instance.mesh));
        self.sample_with(clip, times, out, |(deformer, vertices): &mut (Deformer, Vec<Vertex>), pose, out| {
            deformer.deform(self, pose, node, vertices);
            write(vertices, out);
        });
    }

    fn sample_with<T: Send, Scratch: Default>(
        &self,
        clip: &Clip,
        times: &[f32],
        out: &mut [T],
        write: impl Fn(&mut Scratch, &Pose, &mut [T]) + Sync,
    ) {
        let Some(share) = out.len().checked_div(times.len()).filter(|&share| share > 0) else { return };
        let rest = Pose::new(self);
        let frames = out.par_chunks_mut(share).zip(times).with_min_len(TASK_ITEMS / share.max(self.nodes.len()));
        frames.for_each_init(
            || (rest.clone(), Scratch::default()),
            |(pose, scratch), (out, &time)| {
                pose.sample(clip, time);
                pose.update();
                write(scratch, pose, out);
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Scene;
    use crate::animation::{NodeTracks, Track, Tracks};
    use crate::scene::Node;
    use glam::Vec3;

    #[test]
    fn frames_reach_an_end_that_rounding_has_shortened() {
        let times = |duration, rate| Clip::new(&Tracks::new("", duration)).frame_times(rate, &Limits::default());
        assert_eq!(times(0.7, 10.0).unwrap(), [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]);
        assert_eq!(times(0.7, 4.0).unwrap(), [0.0, 0.25, 0.5]);
        assert_eq!(times(0.0, 30.0).unwrap(), [0.0]);
        assert!(matches!(times(1e30, 30.0), Err(Cause::PastLimit { .. })));
    }

    #[test]
    fn each_time_fills_its_own_share() {
        let node = NodeId::new(0);
        let translation = Track { times: vec![0.0, 2.0], values: vec![Vec3::ZERO, Vec3::X * 8.0] };
        let nodes = vec![NodeTracks { translation, ..NodeTracks::new(node) }];
        let clip = Clip::new(&Tracks { nodes, ..Tracks::new("", 2.0) });
        let model = Model::new(Scene { nodes: vec![Node::default()], ..Scene::default() });
        let mut out = [-1.0; 6];
        model.sample_poses(&clip, &[1.0, 0.0, 2.0], &mut out, |pose, out| out.fill(pose.world(node).w_axis.x));
        assert_eq!(out, [4.0, 4.0, 0.0, 0.0, 8.0, 8.0]);
    }
}
