//! Runs the library's work with the interpreter released, on threads that exist in this process.
//!
//! A forked child has none of its parent's threads, so work that it gave to the global pool would wait for ever.

use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use std::sync::{Mutex, OnceLock, PoisonError};

/// The process that the global pool belongs to.
static FIRST_PROCESS: OnceLock<u32> = OnceLock::new();
/// A forked process and its pool. The pool is never dropped, since its threads may have been a parent's.
static FORKED: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);

pub fn run<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    let process = std::process::id();
    if *FIRST_PROCESS.get_or_init(|| process) == process {
        return py.detach(work);
    }
    let start = || &*Box::leak(Box::new(ThreadPoolBuilder::new().build().expect("threads can be started")));
    let pool = {
        let mut forked = FORKED.lock().unwrap_or_else(PoisonError::into_inner);
        forked.take_if(|(owner, _)| *owner != process);
        forked.get_or_insert_with(|| (process, start())).1
    };
    py.detach(|| pool.install(work))
}
