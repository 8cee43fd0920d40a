//! Works through models in parallel, carries on past a bad one, and reports in their order.

use crate::inputs::Input;
use crate::terminal::{Terminal, counted};
use anyhow::{Result, anyhow};
use kugutsu::Warning;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

/// What came of one model.
pub struct Outcome<T> {
    pub result: Result<T>,
    pub warnings: Vec<Warning>,
}

/// How much [`run`] prints about each model.
#[derive(Clone, Copy, PartialEq)]
pub enum Report {
    Nothing,
    Briefly,
    Fully,
}

/// Does `work` on each input. Each thread holds one model at a time, and helps the others once none is left.
pub fn run<T: Send>(
    inputs: &[Input],
    terminal: &Terminal,
    report: Report,
    work: impl Fn(usize, &mut Vec<Warning>) -> Result<T> + Sync,
) -> Vec<Outcome<T>> {
    let count_one = (inputs.len() > 1).then(|| terminal.count_up(inputs.len(), "files"));
    let next = AtomicUsize::new(0);
    let finished = Mutex::new((Vec::new(), BTreeMap::new()));
    let take_turns = || {
        while let Some(index) = Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&index| index < inputs.len()) {
            let outcome = attempt(&inputs[index], |warnings| work(index, warnings));
            let (reported, waiting) = &mut *finished.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(index, outcome);
            while let Some(outcome) = waiting.remove(&reported.len()) {
                outcome.report(&inputs[reported.len()].path, terminal, report);
                reported.push(outcome);
            }
            count_one.iter().for_each(|count_one| count_one());
        }
    };
    if inputs.len() > 1 {
        rayon::broadcast(|_| take_turns());
    } else {
        take_turns();
    }
    finished.into_inner().unwrap_or_else(PoisonError::into_inner).0
}

fn attempt<T>(input: &Input, work: impl FnOnce(&mut Vec<Warning>) -> Result<T>) -> Outcome<T> {
    let mut warnings = Vec::new();
    let result = catch_unwind(AssertUnwindSafe(|| input.check().and_then(|()| work(&mut warnings))));
    let result = result.unwrap_or_else(|_| Err(anyhow!("a fault in Kugutsu stopped work on this file")));
    Outcome { result: result.map_err(|error| naming(&input.path, error)), warnings }
}

/// `error` with the file that it is about in front, unless it starts with a file already.
pub fn naming(file: &Path, error: anyhow::Error) -> anyhow::Error {
    let is_about_output = error.downcast_ref().is_some_and(|it| !matches!(it, kugutsu::SaveError::Export(_)));
    match is_about_output || error.downcast_ref::<kugutsu::Error>().is_some_and(|it| it.file.is_some()) {
        true => error,
        false => anyhow!("{}: {error}", file.display()),
    }
}

impl<T> Outcome<T> {
    fn report(&self, file: &Path, terminal: &Terminal, report: Report) {
        match &self.result {
            _ if report == Report::Nothing => {}
            Ok(_) => terminal.warnings(file, &self.warnings, report == Report::Fully),
            Err(error) => terminal.error(error),
        }
    }
}

/// How many models ended which way.
pub struct Tally {
    pub files: usize,
    pub failed: usize,
    /// Those that succeeded with warnings.
    pub warned: usize,
}

impl Tally {
    pub fn of<T>(outcomes: &[Outcome<T>]) -> Self {
        let failed = outcomes.iter().filter(|it| it.result.is_err()).count();
        let warned = outcomes.iter().filter(|it| it.result.is_ok() && !it.warnings.is_empty()).count();
        Self { files: outcomes.len(), failed, warned }
    }

    /// Reads: `12 files: 11 converted (2 with warnings), 1 failed`.
    pub fn summary(&self, done: &str) -> String {
        let Self { files, failed, warned } = *self;
        let warned = if warned > 0 { format!(" ({warned} with warnings)") } else { String::new() };
        format!("{}: {} {done}{warned}, {failed} failed\n", counted(files, "file"), files - failed)
    }

    pub fn status(&self) -> ExitCode {
        if self.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}
