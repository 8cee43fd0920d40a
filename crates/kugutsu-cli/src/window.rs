//! What needs a GPU: `kugutsu view`, and `kugutsu render --gpu`.

use crate::clips::Clips;
use crate::loader::{Objects, Reading};
use anyhow::{Result, anyhow};
use clap::Args;
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct View {
    /// Models, or folders of them
    #[arg(value_name = "MODEL")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    clips: Clips,
    #[command(flatten)]
    objects: Objects,
    #[command(flatten)]
    reading: Reading,
}

impl View {
    pub fn run(self) -> Result<ExitCode> {
        Err(not_built("`kugutsu view`"))
    }
}

pub fn not_built(what: &str) -> anyhow::Error {
    anyhow!(
        "{what} needs the viewer, which this build leaves out; install the whole program with \
         `cargo install --locked --path crates/kugutsu-cli --features viewer`"
    )
}
