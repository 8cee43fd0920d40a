//! Small files written for the purpose, each with values worked out on paper. Every file is read in both syntaxes.

mod animation;
mod binary;
mod damage;
mod deformers;
mod file;
mod materials;
mod meshes;
mod nodes;
mod old_versions;
