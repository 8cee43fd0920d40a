//! Clips, poses and skinning.
//!
//! A frame is three steps, none of which allocates: [`Pose::sample`] reads a [`Clip`], [`Pose::update`] takes the
//! pose to world space, and a [`Deformer`] moves the vertices. [`Player`] does all three.

mod bake;
mod blend;
mod clip;
mod deform;
mod dual;
mod lanes;
mod pack;
mod player;
mod pose;
mod series;
mod skin;
mod tolerance;
mod track;

pub use blend::Mask;
pub use clip::Clip;
pub use deform::Deformer;
pub use dual::DualJoint;
pub use player::{Player, Repeat};
pub use pose::Pose;
pub use tolerance::{Tolerance, Tolerances};
pub use track::{Key, NodeTracks, Track, Tracks};

pub(crate) use skin::Batches;
