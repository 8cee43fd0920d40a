//! What every stage of an import shares.

use crate::document::{Document, Object, ObjectId};
use crate::settings::Settings;
use kugutsu_core::{Cause, Limit, ReadOptions, Warning, WarningKind};
use rayon::prelude::*;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

/// Below this many bytes of file, waking another thread takes longer than the work.
const PARALLEL_FILE_SIZE: usize = 48 << 10;

pub struct Import<'a> {
    pub document: Document<'a>,
    pub settings: Settings<'a>,
    pub options: &'a ReadOptions,
    is_parallel: bool,
    warnings: Mutex<Vec<Warning>>,
    has_bad_text: AtomicBool,
    spent: [AtomicU64; Limit::ALL.len()],
}

impl<'a> Import<'a> {
    pub fn new(document: Document<'a>, options: &'a ReadOptions, file_size: usize) -> Self {
        let settings = Settings::read(&document, options.source_unit);
        let (warnings, has_bad_text, spent) = Default::default();
        Self {
            document,
            settings,
            options,
            is_parallel: file_size >= PARALLEL_FILE_SIZE,
            warnings,
            has_bad_text,
            spent,
        }
    }

    pub fn object(&self, id: ObjectId) -> &Object<'a> {
        &self.document.objects[id]
    }

    pub fn name(&self, id: ObjectId) -> String {
        self.text(self.object(id).name)
    }

    pub fn text(&self, bytes: &[u8]) -> String {
        let (text, is_damaged) = self.options.encoding.unwrap_or(encoding_rs::UTF_8).decode_without_bom_handling(bytes);
        if is_damaged {
            self.has_bad_text.store(true, Relaxed);
        }
        if self.document.is_binary || !text.contains('&') {
            return text.into_owned();
        }
        text.replace("&quot;", "\"").replace("&cr;", "\r").replace("&lf;", "\n")
    }

    pub fn warn(&self, kind: WarningKind, object: &str, message: impl Into<String>) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(Warning::new(kind, object, message));
    }

    /// The warnings, in an order that does not depend on the threads.
    pub fn into_warnings(self) -> Vec<Warning> {
        if self.has_bad_text.load(Relaxed) {
            let encoding = self.options.encoding.unwrap_or(encoding_rs::UTF_8).name();
            let message =
                format!("some names are not {encoding}; name their encoding with --encoding, such as shift_jis");
            self.warn(WarningKind::Encoding, "", message);
        }
        let mut warnings = self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner);
        warnings.sort_by(|a, b| (a.kind, &a.object, &a.message).cmp(&(b.kind, &b.object, &b.message)));
        warnings.dedup();
        warnings
    }

    /// Counts `amount` against `limit` for the whole file. Past it, the import fails and this gives `false`.
    pub fn spend(&self, limit: Limit, amount: f64) -> bool {
        // Capped so that the sum cannot wrap.
        let amount = amount.min(1e15) as u64;
        let total = self.spent[limit as usize].fetch_add(amount, Relaxed).saturating_add(amount);
        self.proceed(self.options.limits.check(limit, total))
    }

    /// How much has been counted against `limit`.
    pub fn spent(&self, limit: Limit) -> u64 {
        self.spent[limit as usize].load(Relaxed)
    }

    /// Fails the import now if `total` will be past `limit`, and then gives `false`.
    pub fn foresee(&self, limit: Limit, total: f64) -> bool {
        self.proceed(self.options.limits.check(limit, total as u64))
    }

    /// Reports progress. If the caller cancels, the import fails and this gives `false`.
    pub fn report(&self, done: f32) -> bool {
        self.proceed(Ok(())) && self.proceed(self.options.progress.report(done))
    }

    fn proceed(&self, outcome: Result<(), Cause>) -> bool {
        outcome.map_err(|cause| self.document.root.abort(cause)).is_ok() && !self.document.root.has_failed()
    }

    /// Maps `items` in order, on several threads if the file is large enough to gain from them.
    pub fn map<T: Sync, U: Send>(&self, items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
        if self.is_parallel && items.len() > 1 {
            items.par_iter().map(work).collect()
        } else {
            items.iter().map(work).collect()
        }
    }

    pub fn join<A: Send, B: Send>(&self, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
        if self.is_parallel { rayon::join(a, b) } else { (a(), b()) }
    }
}
