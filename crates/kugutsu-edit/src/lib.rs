//! Edits to a whole [`Scene`](kugutsu_core::Scene): its unit and axes, its clips, and what shows.
//!
//! Each takes a valid scene and leaves a valid one. Make [`change_space`] the last: the others expect Y to be up.

#![forbid(unsafe_code)]

mod clips;
mod error;
mod merge;
mod motion;
mod rig;
mod root_motion;
mod space;
mod subdivide;
mod visibility;

pub use clips::{Cut, check_time, find_clip, frames, freeze, rename_clip, select_clips, split_clip, trim, trim_frames};
pub use error::EditError;
pub use merge::{merge_clips, name_stock_clips};
pub use root_motion::{in_place, root_motion};
pub use space::{Space, Up, change_basis, change_space};
pub use subdivide::subdivide;
pub use visibility::{hide, show, show_hidden};
