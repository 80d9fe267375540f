//! Checks pointers from C. Each function needs its pointer to be null, or valid for as long as the result is used.

use crate::status::{Failure, trimtab_status::*};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

#[cold]
fn null(what: &str) -> Failure {
    Failure(TRIMTAB_NULL, format!("`{what}` is null"))
}

pub unsafe fn shared<'a, T>(pointer: *const T, what: &str) -> Result<&'a T, Failure> {
    // SAFETY: the caller's promise.
    unsafe { pointer.as_ref() }.ok_or_else(|| null(what))
}

/// Somewhere to put a result.
pub unsafe fn output<'a, T>(pointer: *mut T, what: &str) -> Result<&'a mut MaybeUninit<T>, Failure> {
    // SAFETY: the caller's promise. Nothing is assumed of the contents.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }.ok_or_else(|| null(what))
}

/// An empty array may be null.
pub unsafe fn array<'a, T>(pointer: *const T, count: usize, what: &str) -> Result<&'a [T], Failure> {
    if count == 0 {
        return Ok(&[]);
    }
    if pointer.is_null() {
        return Err(null(what));
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(Failure(TRIMTAB_INVALID, format!("the count of `{what}` is negative or too large")));
    }
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

pub unsafe fn text<'a>(pointer: *const c_char, what: &str) -> Result<&'a str, Failure> {
    if pointer.is_null() {
        return Err(null(what));
    }
    // SAFETY: the caller's promise, which for text includes its terminator.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Failure(TRIMTAB_INVALID, format!("`{what}` is not UTF-8")))
}
