//! Turns errors and panics into a status and a message.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How a call ended. After a failure, `trimtab_last_error` says why.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum trimtab_status {
    /// It succeeded.
    TRIMTAB_OK = 0,
    /// A pointer was null.
    TRIMTAB_NULL = 1,
    /// A declaration, name, number or text was not valid.
    TRIMTAB_INVALID = 2,
    /// The call came at the wrong time, such as a declaration after the first use, or ending a scope twice.
    TRIMTAB_STATE = 3,
    /// There is a bug in trimtab.
    TRIMTAB_INTERNAL = 4,
}

pub struct Failure(pub trimtab_status, pub String);

impl From<trimtab::choice::Error> for Failure {
    fn from(error: trimtab::choice::Error) -> Failure {
        Failure(trimtab_status::TRIMTAB_INVALID, error.to_string())
    }
}

thread_local!(static MESSAGE: RefCell<CString> = RefCell::default());

/// Runs the body of an entry point.
#[inline]
pub fn guarded(body: impl FnOnce() -> Result<(), Failure>) -> trimtab_status {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => trimtab_status::TRIMTAB_OK,
        Ok(Err(failure)) => record(failure),
        Err(panic) => {
            let why = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            record(Failure(trimtab_status::TRIMTAB_INTERNAL, format!("internal error: {}", why.unwrap_or("a panic"))))
        }
    }
}

#[cold]
fn record(Failure(status, message): Failure) -> trimtab_status {
    // A thread that is exiting may have no storage left for the message.
    _ = MESSAGE.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

/// Why the latest failed call on this thread failed, or "". The text lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn trimtab_last_error() -> *const c_char {
    MESSAGE.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status() {
        assert_eq!(guarded(|| panic!("lost")), trimtab_status::TRIMTAB_INTERNAL);
        MESSAGE.with_borrow(|message| assert_eq!(message.as_c_str(), c"internal error: lost"));
    }
}
