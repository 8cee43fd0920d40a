//! Edits on small scenes, with the right values worked out by hand.

mod blend;
mod clips;
mod merge;
mod rigs;
mod root_motion;
mod space;
mod visibility;
