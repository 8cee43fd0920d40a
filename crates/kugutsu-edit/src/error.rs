//! Why an edit was refused.

use std::ops::RangeInclusive;

/// Why an edit was refused. The scene is then as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// No clip has the name or index.
    #[error("there is no clip \"{wanted}\": {}", list_clips(clips))]
    UnknownClip {
        /// What was asked for.
        wanted: String,
        /// The names of the clips that there are.
        clips: Vec<String>,
    },
    /// The edit needs a clip.
    #[error("it has no animation")]
    NoClips,
    /// A time lies before a clip's start or after its end.
    #[error("{time} s is outside the clip \"{clip}\", which runs from 0 to {duration} s")]
    TimeOutside {
        /// The clip's name.
        clip: String,
        /// What was asked for.
        time: f32,
        /// The clip's length.
        duration: f32,
    },
    /// A range of frames is reversed, or reaches outside a clip.
    #[error("frames {} are not within the clip \"{clip}\", which has frames {}", span(wanted), span(frames))]
    FramesOutside {
        /// The clip's name.
        clip: String,
        /// What was asked for.
        wanted: RangeInclusive<i64>,
        /// The clip's first and last frame.
        frames: RangeInclusive<i64>,
    },
    /// Two clips would have this name.
    #[error("there is already a clip called \"{0}\"")]
    NameTaken(String),
    /// The clips to merge move nothing that the model has.
    #[error("nothing that it animates is in the model: it has {theirs}, and the model has {ours}")]
    NoMatch {
        /// Some of the names in the clips' file.
        theirs: String,
        /// Some of the names in the model.
        ours: String,
    },
    /// A change of scale is not positive, or takes the model past what `f32` holds.
    #[error("the model cannot be scaled by {0:e}")]
    BadScale(f64),
}

fn span(frames: &RangeInclusive<i64>) -> String {
    format!("{} to {}", frames.start(), frames.end())
}

fn list_clips(clips: &[String]) -> String {
    let numbered: Vec<String> = clips.iter().enumerate().map(|(index, name)| format!("{index} \"{name}\"")).collect();
    if clips.is_empty() { "the model has none".into() } else { format!("the clips are {}", numbered.join(", ")) }
}
