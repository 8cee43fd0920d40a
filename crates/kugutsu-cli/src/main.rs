//! The `kugutsu` program: arguments in, library calls, messages out.

#![forbid(unsafe_code)]

mod batch;
mod check;
mod clips;
mod convert;
mod info;
mod inputs;
mod loader;
mod render;
mod targets;
mod terminal;
mod values;
mod window;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use terminal::Terminal;

/// A file of fewer bytes is read before a second thread has started.
const SMALL_FILE: u64 = 1 << 18;

const EXAMPLES: &str = "\
Examples:
  kugutsu info hero.fbx
  kugutsu render hero.fbx -o hero.png
  kugutsu render hero.fbx --clip run -o run.gif
  kugutsu convert hero.fbx --clips walk.fbx run.fbx -o hero.glb
  kugutsu convert pack/ -o converted/

Exit status: 0 for success, also with warnings; 1 if a file failed; 2 for a wrong call.";

/// Inspects, checks, renders and converts FBX and Metasequoia (MQO, MQOZ) models.
#[derive(Parser)]
#[command(name = "kugutsu", version, after_help = EXAMPLES, max_term_width = 120)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// How many threads to use. Results do not depend on it [default: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = values::threads)]
    threads: Option<NonZeroUsize>,
    /// Print no warnings and no progress
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Show what is in a model: nodes, meshes, materials, textures, skeleton, clips, size
    Info(info::Info),
    /// Import files or folders completely, and report their faults
    Check(check::Check),
    /// Draw a picture (PNG) or an animation (GIF), with no GPU or display
    Render(render::Render),
    /// Write glTF (.glb, .gltf), a posed OBJ, or BVH
    Convert(convert::Convert),
    /// Open models in a window
    View(window::View),
    /// Print the script that completes this program's arguments in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// A mistake in the arguments, as opposed to a file that failed.
#[derive(Debug)]
struct WrongCall(String);

impl std::error::Error for WrongCall {}

impl std::fmt::Display for WrongCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

fn wrong_call<T>(message: impl Into<String>) -> Result<T> {
    Err(WrongCall(message.into()).into())
}

fn main() -> ExitCode {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    // A model alone is enough, as when a file manager opens it with this program.
    if words.get(1).is_some_and(|first| kugutsu::is_model_path(first.as_ref())) {
        words.insert(1, "view".into());
    }
    let arguments = Arguments::parse_from(words);
    let terminal = Terminal::new(arguments.quiet);
    run(arguments, &terminal).unwrap_or_else(|error| {
        terminal.error(&error);
        ExitCode::from(if error.is::<WrongCall>() { 2 } else { 1 })
    })
}

fn run(Arguments { command, threads, .. }: Arguments, terminal: &Terminal) -> Result<ExitCode> {
    start_threads(&command, threads)?;
    match command {
        Command::Info(info) => info.run(terminal),
        Command::Check(check) => check.run(terminal),
        Command::Render(render) => render.run(terminal),
        Command::Convert(convert) => convert.run(terminal),
        Command::View(view) => view.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "kugutsu", &mut script);
            terminal.print(&String::from_utf8(script)?)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

fn start_threads(command: &Command, threads: Option<NonZeroUsize>) -> Result<()> {
    let is_small = |file: &PathBuf| file.metadata().is_ok_and(|it| it.is_file() && it.len() < SMALL_FILE);
    let threads = match command {
        Command::Info(info) if is_small(&info.model) => 1,
        Command::Completions { .. } => 1,
        _ => threads.map_or(0, NonZeroUsize::get),
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    // This thread works too, and hands nothing over, unless it has a window to serve.
    let pool = if matches!(command, Command::View(_)) { pool } else { pool.use_current_thread() };
    Ok(pool.build_global()?)
}
