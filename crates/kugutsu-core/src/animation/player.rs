//! Playback in three lines.

use super::{Deformer, Pose};
use crate::Model;
use crate::geometry::Vertex;
use crate::scene::{ClipId, NodeId};
use std::sync::Arc;

/// What a clip does when it reaches its end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Repeat {
    /// It starts again.
    #[default]
    Loop,
    /// It holds its last pose.
    Once,
}

#[derive(Clone, Copy, Debug)]
struct Playhead {
    clip: ClipId,
    time: f32,
    repeat: Repeat,
}

impl Playhead {
    fn seek(&mut self, model: &Model, time: f32) {
        let clip = &model[self.clip];
        if time.is_finite() {
            self.time = match self.repeat {
                Repeat::Loop if time != clip.duration() => clip.looped(time),
                _ => time.clamp(0.0, clip.duration()),
            };
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Fade {
    /// The clip that fades out while it plays on. With none, the pose at the fade's start is held.
    from: Option<Playhead>,
    left: f32,
    length: f32,
}

/// One animated copy of a [`Model`]. It owns the buffers that a frame needs, and its pose is always up to date.
#[derive(Clone, Debug)]
pub struct Player {
    model: Arc<Model>,
    playing: Option<Playhead>,
    fade: Option<Fade>,
    pose: Pose,
    fading: Pose,
    deformer: Deformer,
    vertices: Vec<Vertex>,
}

impl Player {
    /// Starts the model's default clip, looping, or holds its default pose if it has none.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        let pose = Pose::new(&model);
        let playing = model.default_clip().map(|clip| Playhead { clip, time: 0.0, repeat: Repeat::Loop });
        let (deformer, vertices) = Default::default();
        let mut player = Self { model, playing, fade: None, fading: pose.clone(), pose, deformer, vertices };
        player.refresh();
        player
    }

    /// The model that it plays.
    pub fn model(&self) -> &Arc<Model> {
        &self.model
    }

    /// Starts `clip` from its beginning.
    pub fn play(&mut self, clip: ClipId, repeat: Repeat) {
        self.cross_fade(clip, repeat, 0.0);
    }

    /// Starts `clip`, and fades over to it in `seconds`.
    pub fn cross_fade(&mut self, clip: ClipId, repeat: Repeat, seconds: f32) {
        // A fade that interrupts another starts from the mixed pose, so that nothing jumps.
        self.fading.copy_from(&self.pose);
        let from = self.playing.filter(|_| self.fade.is_none());
        self.fade = (seconds > 0.0 && seconds.is_finite()).then_some(Fade { from, left: seconds, length: seconds });
        self.playing = Some(Playhead { clip, time: 0.0, repeat });
        self.refresh();
    }

    /// Returns to the default pose.
    pub fn stop(&mut self) {
        (self.playing, self.fade) = (None, None);
        self.refresh();
    }

    /// Lets `seconds` pass. Negative values play backwards.
    pub fn advance(&mut self, seconds: f32) {
        self.fade =
            self.fade.map(|fade| Fade { left: fade.left - seconds.abs(), ..fade }).filter(|fade| fade.left > 0.0);
        let fading = self.fade.as_mut().and_then(|fade| fade.from.as_mut());
        for playhead in self.playing.iter_mut().chain(fading) {
            playhead.seek(&self.model, playhead.time + seconds);
        }
        self.refresh();
    }

    /// Jumps to `time` in the current clip.
    pub fn seek(&mut self, time: f32) {
        if let Some(playhead) = &mut self.playing {
            playhead.seek(&self.model, time);
        }
        self.refresh();
    }

    /// The current clip.
    pub fn clip(&self) -> Option<ClipId> {
        self.playing.map(|playhead| playhead.clip)
    }

    /// The time in the current clip.
    pub fn time(&self) -> f32 {
        self.playing.map_or(0.0, |playhead| playhead.time)
    }

    /// Whether a clip that plays once has reached its end.
    pub fn is_finished(&self) -> bool {
        self.playing.is_some_and(|it| it.repeat == Repeat::Once && it.time >= self.model[it.clip].duration())
    }

    /// The current pose.
    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// Changes the current pose until time next moves: to aim a head, set a morph, or add a layer.
    pub fn adjust(&mut self, change: impl FnOnce(&mut Pose)) {
        change(&mut self.pose);
        self.pose.update();
    }

    /// The draw vertices of the mesh on `node`, posed and in world space. Empty if it has no mesh.
    pub fn vertices(&mut self, node: NodeId) -> &[Vertex] {
        let count = self.model[node].mesh.as_ref().map_or(0, |it| self.model.draw_mesh(it.mesh).vertices.len());
        if self.vertices.len() < count {
            self.vertices.resize(count, Vertex::default());
        }
        self.deformer.deform_into(&self.model, &self.pose, node, &mut self.vertices[..count]);
        &self.vertices[..count]
    }

    fn refresh(&mut self) {
        match self.playing {
            Some(playhead) => self.pose.sample(&self.model[playhead.clip], playhead.time),
            None => self.pose.reset(),
        }
        if let Some(fade) = self.fade {
            if let Some(from) = fade.from {
                self.fading.sample(&self.model[from.clip], from.time);
            }
            self.pose.blend(&self.fading, fade.left / fade.length, None);
        }
        self.pose.update();
    }
}
