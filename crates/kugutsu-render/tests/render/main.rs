//! Small scenes whose pictures can be worked out by hand.

mod blending;
mod coverage;
mod framing;
mod lighting;
mod lines;
mod motion;
mod stage;
mod textures;
