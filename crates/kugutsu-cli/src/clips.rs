//! The options that choose and edit clips.

use crate::{values, wrong_call};
use anyhow::Result;
use clap::Args;
use kugutsu::Scene;
use kugutsu::animation::Pose;
use kugutsu::edit::{self, Cut, EditError};
use kugutsu::scene::ClipId;
use rayon::prelude::*;
use std::collections::HashSet;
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

    /// Edits the scene's clips as the options say. With `--clip`, it keeps only those.
    pub fn apply(&self, scene: &mut Scene) -> Result<Chosen> {
        let selected = self.split_and_find(scene)?;
        // Indices count in the file, so all are looked up before any clip goes.
        let mut renamed = self.find_renamed(scene)?;
        if !selected.is_empty() {
            edit::select_clips(scene, &selected);
            renamed
                .iter_mut()
                .for_each(|clip| *clip = selected.iter().position(|it| Some(*it) == *clip).map(ClipId::new));
        }
        self.edit(scene, (0..selected.len()).map(ClipId::new).collect(), renamed)
    }

    /// The same, but `--clip` only says where to start.
    #[cfg(feature = "viewer")]
    pub fn apply_keeping_all(&self, scene: &mut Scene) -> Result<Chosen> {
        let (selected, renamed) = (self.split_and_find(scene)?, self.find_renamed(scene)?);
        self.edit(scene, selected, renamed)
    }

    /// The clips that `--clip` names, each once. With `--split`, it can name the take to cut, some cuts, or both.
    fn split_and_find(&self, scene: &mut Scene) -> Result<Vec<ClipId>, EditError> {
        let mut names = &self.clip[..];
        if !self.split.is_empty() {
            let named = names.first().filter(|name| self.split.iter().all(|cut| cut.name != **name));
            let take = named.map_or_else(|| default_clip(scene), |name| edit::find_clip(scene, name))?;
            edit::split_clip(scene, take, &self.split)?;
            match names {
                [_] if named.is_some() => {
                    return Ok((take.index()..).take(self.split.len()).map(ClipId::new).collect());
                }
                _ => names = &names[usize::from(named.is_some())..],
            }
        }
        let mut found = names.iter().map(|name| self.find(scene, name)).collect::<Result<Vec<ClipId>, _>>()?;
        let mut seen = HashSet::new();
        found.retain(|&clip| seen.insert(clip));
        Ok(found)
    }

    fn find_renamed(&self, scene: &Scene) -> Result<Vec<Option<ClipId>>, EditError> {
        self.rename.iter().map(|(old, _)| edit::find_clip(scene, old).map(Some)).collect()
    }

    fn edit(&self, scene: &mut Scene, mut selected: Vec<ClipId>, renamed: Vec<Option<ClipId>>) -> Result<Chosen> {
        for (clip, (_, name)) in renamed.into_iter().zip(&self.rename) {
            clip.map_or(Ok(()), |clip| edit::rename_clip(scene, clip, name))?;
        }
        if selected.is_empty() && (self.trim.is_some() || self.time.is_some()) {
            match default_clip(scene) {
                Ok(clip) => selected.push(clip),
                // Every model has a pose at 0 s, which lets one call serve a whole folder.
                Err(_) if self.trim.is_none() && self.time == Some(0.0) => {}
                Err(error) => return Err(error.into()),
            }
        }
        if let Some(frames) = &self.trim {
            for &clip in &selected {
                scene[clip] = edit::trim_frames(&scene[clip], frames.clone())?;
            }
        }
        if self.in_place {
            scene.clips = scene.clips.par_iter().map(|clip| edit::in_place(scene, clip)).collect();
        }
        let clip = selected.first().copied();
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
