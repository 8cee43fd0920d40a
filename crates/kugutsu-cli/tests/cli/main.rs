//! The program, run as a user runs it.

mod fixtures;
mod folders;
mod glb;
mod inspect;
mod limits;
mod merge;
mod mistakes;
mod options;
mod outputs;
mod pictures;
mod sandbox;
