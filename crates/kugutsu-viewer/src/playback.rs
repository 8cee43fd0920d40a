//! The playhead.

use kugutsu::Model;
use kugutsu::animation::Clip;
use kugutsu::scene::ClipId;

pub(crate) const SPEEDS: [f32; 7] = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Playback {
    /// `None` shows the default pose.
    pub clip: Option<ClipId>,
    pub time: f32,
    pub playing: bool,
    pub looping: bool,
    pub speed: f32,
}

impl Default for Playback {
    fn default() -> Self {
        Self { clip: None, time: 0.0, playing: true, looping: true, speed: 1.0 }
    }
}

impl Playback {
    pub fn select(&mut self, clip: Option<ClipId>) {
        (self.clip, self.time) = (clip, 0.0);
    }

    /// Moves through the default pose and the clips, and stops at either end.
    pub fn select_next(&mut self, model: &Model, by: isize) {
        let row = self.clip.map_or(0, |clip| clip.index() + 1).saturating_add_signed(by).min(model.clips.len());
        self.select(row.checked_sub(1).map(ClipId::new));
    }

    /// Whether time passing changes the picture.
    pub fn is_running(&self, clip: &Clip) -> bool {
        self.playing && clip.moves() && clip.duration() > 0.0
    }

    pub fn advance(&mut self, clip: &Clip, seconds: f32) {
        if self.is_running(clip) {
            let time = self.time + seconds * self.speed;
            self.playing = self.looping || time < clip.duration();
            self.time = if self.looping { clip.looped(time) } else { time.min(clip.duration()) };
        }
    }

    pub fn play_or_pause(&mut self, clip: &Clip) {
        self.playing = !self.playing;
        if self.playing && self.time >= clip.duration() {
            self.time = 0.0;
        }
    }

    /// The nearest frame.
    pub fn frame(&self, clip: &Clip) -> u32 {
        (self.time * clip.frame_rate()).round() as u32
    }

    /// Pauses on a whole frame.
    pub fn step(&mut self, clip: &Clip, by: i64) {
        let (frame, last) = (i64::from(self.frame(clip)) + by, i64::from(last_frame(clip)));
        let frame = if self.looping { frame.rem_euclid(last + 1) } else { frame.clamp(0, last) };
        self.time = (frame as f32 / clip.frame_rate()).min(clip.duration());
        self.playing = false;
    }

    pub fn change_speed(&mut self, by: isize) {
        let index = SPEEDS.partition_point(|&speed| speed < self.speed);
        self.speed = SPEEDS[index.saturating_add_signed(by).min(SPEEDS.len() - 1)];
    }
}

pub(crate) fn last_frame(clip: &Clip) -> u32 {
    (clip.duration() * clip.frame_rate()).round() as u32
}
