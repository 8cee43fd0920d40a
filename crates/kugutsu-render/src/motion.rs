//! Moving pictures: a clip, a turntable or both, seen by one camera that holds all of it.

use crate::shot::Aim;
use crate::{Angle, Backend, Camera, Framing, RenderError, Shot};
use glam::{Quat, Vec3, Vec3Swizzles};
use kugutsu_core::Model;
use kugutsu_core::animation::{Clip, Pose};
use kugutsu_core::scene::ClipId;
use kugutsu_texture::Bitmap;
use rayon::prelude::*;

/// About how long a turntable takes to go round.
const TURN_SECONDS: f32 = 4.0;

/// A looping picture's frames per second, unless that would make more than [`LOOP_FRAMES`].
const LOOP_RATE: f32 = 25.0;
const LOOP_FRAMES: f32 = 750.0;

/// More frames than this can only be a mistake.
const MAX_FRAMES: f32 = 1e6;

/// What moves. The default is nothing, which makes one frame of the default pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The clip that plays.
    pub clip: Option<ClipId>,
    /// Holds the clip still at this time, in seconds.
    pub time: Option<f32>,
    /// The camera goes once round the model, while the clip repeats.
    pub turntable: bool,
    /// Frames per second. `None` is the clip's own rate for a sequence, and 25 for a GIF of up to 30 seconds.
    pub fps: Option<f32>,
}

/// A [`Motion`] divided into frames, with its camera.
pub(crate) struct Film<'a> {
    shot: &'a Shot,
    motion: Motion,
    clip: Option<Clip>,
    pose: Pose,
    pub frames: usize,
    /// From one frame to the next, in seconds.
    pub interval: f32,
    aim: Aim,
}

impl<'a> Film<'a> {
    /// A film that `loops` leaves out its last moment, which its first takes the place of.
    pub fn new(shot: &'a Shot, model: &Model, motion: &Motion, loops: bool) -> Result<Self, RenderError> {
        shot.check()?;
        let clip = motion.clip.map(|clip| model[clip].clone());
        let playing = clip.as_ref().filter(|clip| motion.time.is_none() && clip.duration() > 0.0);
        let duration = match (playing.map(Clip::duration), motion.turntable) {
            (Some(once), true) => once * (TURN_SECONDS / once).round().max(1.0),
            (None, true) => TURN_SECONDS,
            (once, false) => once.unwrap_or(0.0),
        };
        let own_rate = playing.filter(|_| !loops).map(Clip::frame_rate);
        let rate = motion.fps.or(own_rate).unwrap_or(LOOP_RATE.min(LOOP_FRAMES / duration));
        let steps = (duration * rate).round();
        if !(rate > 0.0 && steps <= MAX_FRAMES) {
            let why = format!(
                "{duration} s cannot be drawn at {rate} frames a second: the rate must be positive, and give at most {MAX_FRAMES} frames"
            );
            return Err(RenderError::Impossible(why));
        }
        let mut film = Self {
            shot,
            motion: *motion,
            clip,
            pose: Pose::new(model),
            frames: (steps as usize + usize::from(!loops && !motion.turntable)).max(1),
            interval: duration / steps.max(1.0),
            aim: shot.aim(&shot.framing(Angle::default())),
        };
        film.aim = film.aim_at_all(model);
        Ok(film)
    }

    fn pose(&self, frame: usize) -> Pose {
        let mut pose = self.pose.clone();
        if let Some(clip) = &self.clip {
            let played = frame as f32 * self.interval;
            pose.sample(
                clip,
                self.motion.time.unwrap_or(if self.motion.turntable { clip.looped(played) } else { played }),
            );
            pose.update();
        }
        pose
    }

    /// `start`, with the points of every frame added.
    fn gather(&self, model: &Model, start: Framing) -> Framing {
        let poses = if self.clip.is_some() && self.motion.time.is_none() { self.frames } else { 1 };
        let of_frame = |frame| {
            let mut framing = start;
            self.shot.include(&mut framing, model, &self.pose(frame));
            framing
        };
        (0..poses).into_par_iter().map(of_frame).reduce(|| start, Framing::union)
    }

    fn aim_at_all(&self, model: &Model) -> Aim {
        const SIDES: usize = 32;
        let angle = self.shot.angle_for(model, &self.pose(0));
        let all = self.gather(model, self.shot.framing(angle));
        let bounds = all.bounds();
        if !self.motion.turntable || bounds.is_empty() {
            return self.shot.aim(&all);
        }
        // The model sweeps out a cylinder around the vertical axis.
        let (middle, radius) = (bounds.center(), bounds.size().xz().length() * 0.5);
        let rim =
            (0..SIDES).map(|side| Quat::from_rotation_y(side as f32 * std::f32::consts::TAU / SIDES as f32) * Vec3::X);
        let mut swept = self.shot.framing(angle);
        swept.add(rim.flat_map(|out| [bounds.min.y, bounds.max.y].map(|y| middle.with_y(y) + out * radius)));
        Aim { bounds, ..self.shot.aim(&swept) }
    }

    pub fn draw(&self, backend: &mut (impl Backend + ?Sized), frame: usize) -> Result<Bitmap, RenderError> {
        let Aim { mut camera, bounds } = self.aim;
        if self.motion.turntable {
            let turn = -360.0 * frame as f32 / self.frames as f32;
            let target = bounds.center() + Quat::from_rotation_y(turn.to_radians()) * (camera.target - bounds.center());
            camera = Camera { target, angle: Angle { yaw: camera.angle.yaw + turn, ..camera.angle }, ..camera };
        }
        self.shot.draw(backend, &self.pose(frame), &Aim { camera, bounds })
    }
}

impl Shot {
    /// The frames of `motion`, each drawn when it is asked for. A clip's first and last moments are both among them.
    pub fn frames<'a, B: Backend + ?Sized>(
        &'a self,
        backend: &'a mut B,
        motion: &Motion,
    ) -> Result<impl ExactSizeIterator<Item = Result<Bitmap, RenderError>> + use<'a, B>, RenderError> {
        let film = Film::new(self, backend.model(), motion, false)?;
        Ok((0..film.frames).map(move |frame| film.draw(backend, frame)))
    }
}
