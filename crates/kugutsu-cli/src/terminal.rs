//! All that the program prints. Results go to standard output, and the rest to standard error.

use anyhow::{Result, bail, ensure};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use kugutsu::{Progress, Warning};
use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::OnceLock;

const ERROR: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// More warnings than this about one file would scroll the rest away.
const SHOWN_WARNINGS: usize = 12;

/// A file of more bytes takes long enough to want a progress bar.
const LARGE_FILE: u64 = 1 << 25;

pub struct Terminal {
    quiet: bool,
    bar: OnceLock<ProgressBar>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, bar: OnceLock::new() }
    }

    /// Prints a result, in which names have been made [`printable`]. A reader that has had enough is no error.
    pub fn print(&self, text: &str) -> Result<()> {
        self.send(text.as_bytes())
    }

    /// Writes a file's contents to standard output, unless that is a terminal.
    pub fn pipe(&self, bytes: &[u8]) -> Result<()> {
        ensure!(!io::stdout().is_terminal(), "-o - needs a pipe or a redirection");
        self.send(bytes)
    }

    fn send(&self, bytes: &[u8]) -> Result<()> {
        self.end_progress();
        let mut out = io::stdout().lock();
        match out.write_all(bytes).and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => bail!("cannot write the result: {}", error.kind()),
            _ => Ok(()),
        }
    }

    pub fn print_json(&self, json: &serde_json::Value) -> Result<()> {
        // JSON escapes the ASCII controls itself. The others can only be inside strings.
        let mut text = String::new();
        for character in format!("{json:#}\n").chars() {
            match is_control(character) && character > ' ' {
                true => text += &format!("\\u{:04x}", character as u32),
                false => text.push(character),
            }
        }
        self.print(&text)
    }

    pub fn error(&self, error: &anyhow::Error) {
        self.message(ERROR, "error", error);
    }

    pub fn warn(&self, message: impl Display) {
        if !self.quiet {
            self.message(WARNING, "warning", message);
        }
    }

    /// Prints the warnings about `file`: the first few, unless `all`.
    pub fn warnings(&self, file: &Path, warnings: &[Warning], all: bool) {
        let shown = if all || warnings.len() <= SHOWN_WARNINGS + 1 { warnings.len() } else { SHOWN_WARNINGS };
        warnings[..shown].iter().for_each(|warning| self.warn(format_args!("{}: {warning}", file.display())));
        if shown < warnings.len() {
            self.warn(format_args!("{}: {} more, which `kugutsu check` lists", file.display(), warnings.len() - shown));
        }
    }

    /// Shows a bar for `count` things, if there is a terminal and it has none yet. The function counts one as done.
    pub fn count_up(&self, count: usize, things: &str) -> impl Fn() + Sync + use<> {
        let bar = self.start_bar(count as u64, &format!("{{wide_bar}} {{pos}}/{{len}} {things}, {{eta}} left"));
        move || bar.iter().for_each(|bar| bar.inc(1))
    }

    /// Shows how far the import of `file` has come, if that will take a while.
    pub fn import_progress(&self, file: &Path) -> Progress {
        let is_large = file.metadata().is_ok_and(|it| it.len() > LARGE_FILE);
        let bar = is_large.then(|| self.start_bar(100, "{wide_bar} {pos}% read")).flatten();
        bar.map_or_else(Progress::default, |bar| {
            Progress::new(move |done| {
                bar.set_position((done * 100.0) as u64);
                ControlFlow::Continue(())
            })
        })
    }

    fn end_progress(&self) {
        self.bar.get().into_iter().for_each(ProgressBar::finish_and_clear);
    }

    fn start_bar(&self, length: u64, template: &str) -> Option<ProgressBar> {
        let style =
            ProgressStyle::with_template(template).ok().filter(|_| !self.quiet && io::stderr().is_terminal())?;
        self.bar.set(ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)).ok()?;
        self.bar.get().cloned()
    }

    fn message(&self, style: Style, label: &str, text: impl Display) {
        let line = format!("{style}{label}:{style:#} {}\n", printable(text));
        // If standard error is closed, there is nobody left to tell.
        let write = || _ = anstream::stderr().write_all(line.as_bytes());
        self.bar.get().map_or_else(write, |bar| bar.suspend(write));
    }
}

/// `text` with escapes for the characters that would drive a terminal, or break or reorder a line.
pub fn printable(text: impl Display) -> String {
    let mut printable = String::new();
    for character in text.to_string().chars() {
        match is_control(character) {
            true => printable.extend(character.escape_default()),
            false => printable.push(character),
        }
    }
    printable
}

fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `1 mesh`, `12,345 vertices`.
pub fn counted(count: usize, one: &str) -> String {
    let word = match one {
        _ if count == 1 => one.into(),
        "vertex" => "vertices".into(),
        "mesh" => "meshes".into(),
        _ => format!("{one}s"),
    };
    format!("{} {word}", indicatif::HumanCount(count as u64))
}
