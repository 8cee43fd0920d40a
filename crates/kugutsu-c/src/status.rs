//! Failures, and the boundary that no panic crosses.

use kugutsu::Cause;
use kugutsu::geometry::pack::PackError;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call went. After any but `KG_STATUS_OK`, `kg_last_error` says why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum KgStatus {
    /// Success. It is 0.
    Ok = 0,
    /// A null pointer, an index out of range, a buffer that is too small, or an option that makes no sense.
    BadArgument,
    /// Nothing has that name.
    NotFound,
    /// A file could not be opened or read.
    Io,
    /// The input is not an FBX or Metasequoia model, or is a kind that cannot be read.
    Unsupported,
    /// The file or image is cut short or damaged beyond repair.
    Damaged,
    /// The file asks for more than `KgLimits` allow.
    PastLimit,
    /// The progress callback asked to stop.
    Cancelled,
    /// A fault in Kugutsu. The handles can still be freed.
    Internal,
}

pub struct Failure {
    pub status: KgStatus,
    pub message: String,
}

impl Failure {
    pub fn argument(message: impl Into<String>) -> Self {
        Self { status: KgStatus::BadArgument, message: message.into() }
    }
}

impl From<kugutsu::Error> for Failure {
    fn from(error: kugutsu::Error) -> Self {
        let status = match error.cause {
            Cause::Io(_) => KgStatus::Io,
            Cause::NotAModel(_) | Cause::Unsupported(_) => KgStatus::Unsupported,
            Cause::PastLimit { .. } => KgStatus::PastLimit,
            Cause::Cancelled => KgStatus::Cancelled,
            _ => KgStatus::Damaged,
        };
        Self { status, message: error.to_string() }
    }
}

impl From<PackError> for Failure {
    fn from(error: PackError) -> Self {
        Self::argument(error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// Why the last failed call on this thread failed, or "" if none has. It lasts until the next failure on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn kg_last_error() -> *const c_char {
    // The thread's storage is gone while the destructors of a program's globals run.
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// `text` with a terminator. A zero within it would cut it short, so it is replaced.
pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// Runs the body of an exported function.
pub fn call(body: impl FnOnce() -> Result<(), Failure>) -> KgStatus {
    let failure = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return KgStatus::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let reason = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Failure { status: KgStatus::Internal, message: format!("internal fault: {}", reason.unwrap_or("unknown")) }
        }
    };
    _ = LAST_ERROR.try_with(|message| message.replace(c_string(&failure.message)));
    failure.status
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(call(|| panic!("out of\0order")), KgStatus::Internal);
        LAST_ERROR.with_borrow(|message| assert_eq!(message.to_str(), Ok("internal fault: out of\u{fffd}order")));
    }
}
