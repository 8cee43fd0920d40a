//! The options that choose and edit clips.

use crate::{values, wrong_call};
use anyhow::Result;
use clap::Args;
use kugutsu::Scene;
use kugutsu::animation::Pose;
use kugutsu::edit::{self, Cut, EditError};
use kugutsu::scene::ClipId;
use std::ops::RangeInclusive;

#[derive(Args, Clone)]
#[command(next_help_heading = "Animation")]
pub struct Clips {
    /// The clip, by name or by index from 0. Repeat it to keep several in glTF or on a sheet
    #[arg(long, value_name = "NAME_OR_INDEX")]
    clip: Vec<String>,
    /// The moment of the clip, counted from its start
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = values::finite)]
    pub time: Option<f32>,
    /// Trim the clip to these frames, numbered as `info` lists them
    #[arg(long, value_name = "FIRST-LAST", allow_hyphen_values = true, value_parser = values::frames)]
    trim: Option<RangeInclusive<i64>>,
    /// Cut the clip into named clips. Repeat it, or separate them with commas
    #[arg(long, value_name = "NAME=FIRST-LAST", value_delimiter = ',', value_parser = values::cut)]
    split: Vec<Cut>,
    /// Rename a clip
    #[arg(long, value_name = "OLD=NEW", value_parser = values::pair)]
    rename: Vec<(String, String)>,
    /// Remove the character's horizontal travel, and keep its height and sway
    #[arg(long)]
    in_place: bool,
}

/// What the options have picked in one scene.
#[derive(Clone, Copy)]
pub struct Chosen {
    /// The first clip that they name or act on. `None` stands for the default pose.
    pub clip: Option<ClipId>,
    pub time: f32,
}

impl Chosen {
    pub fn pose(&self, scene: &Scene) -> Pose {
        self.clip.map_or_else(|| Pose::new(scene), |clip| Pose::at(scene, &scene[clip], self.time))
    }
}

impl Clips {
    /// Refuses several `--clip`s where `output` can show only one.
    pub fn require_one(&self, output: &str) -> Result<()> {
        match self.clip.len() {
            0 | 1 => Ok(()),
            _ => wrong_call(format!("{output} takes one --clip")),
        }
    }

    /// Splits, selects, trims and renames, in that order. With `--clip`, the scene keeps only those clips.
    pub fn apply(&self, scene: &mut Scene) -> Result<Chosen> {
        let mut names = &self.clip[..];
        if !self.split.is_empty() {
            // `--clip` names either the take to cut, or some of the cuts.
            let is_cut = |name: &String| self.split.iter().any(|cut| cut.name == *name);
            let take = match names.split_first().filter(|(first, _)| !is_cut(first)) {
                Some((take, cuts)) => {
                    names = cuts;
                    edit::select_clips(scene, &[edit::find_clip(scene, take)?]);
                    ClipId::new(0)
                }
                None => default_clip(scene)?,
            };
            edit::split_clip(scene, take, &self.split)?;
        }
        // Indices count in the file, so all are looked up before any clip goes.
        let find = |name: &String| self.find(scene, name);
        let selected = names.iter().map(find).collect::<Result<Vec<ClipId>, EditError>>()?;
        let renamed = self.rename.iter().map(|(old, _)| edit::find_clip(scene, old)).collect::<Result<Vec<_>, _>>()?;
        for (clip, (_, name)) in renamed.into_iter().zip(&self.rename) {
            edit::rename_clip(scene, clip, name)?;
        }
        if !selected.is_empty() {
            edit::select_clips(scene, &selected);
        }

        let clip = match () {
            () if !self.clip.is_empty() => Some(ClipId::new(0)),
            () if self.trim.is_some() || self.time.is_some_and(|time| time != 0.0) => Some(default_clip(scene)?),
            () => self.time.and(scene.default_clip()),
        };
        if let Some((frames, first)) = self.trim.clone().zip(clip) {
            let count = if selected.is_empty() { 1 } else { scene.clips.len() };
            for clip in &mut scene.clips[first.index()..][..count] {
                *clip = edit::trim_frames(clip, frames.clone())?;
            }
        }
        if self.in_place {
            scene.clips = scene.clips.iter().map(|clip| edit::in_place(scene, clip)).collect();
        }
        let time = clip.zip(self.time).map_or(Ok(0.0), |(clip, time)| edit::check_time(&scene[clip], time))?;
        Ok(Chosen { clip, time })
    }

    /// A clip can also go by the name that `--rename` gives it.
    fn find(&self, scene: &Scene, name: &str) -> Result<ClipId, EditError> {
        edit::find_clip(scene, self.rename.iter().find(|(_, new)| new == name).map_or(name, |(old, _)| old))
    }
}

fn default_clip(scene: &Scene) -> Result<ClipId, EditError> {
    scene.default_clip().ok_or(EditError::NoClips)
}
