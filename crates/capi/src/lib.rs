//! Named choices for C, C++ and Fortran: a thin adapter of [`trimtab::choice`].
//!
//! `include/trimtab.h` is generated from this crate, comments included. Its preamble, in `cbindgen.toml`, says what
//! callers must guarantee about pointers, which is the safety contract of every function here.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

mod arguments;
mod choice;
mod feature;
mod scope;
mod status;

use std::ffi::c_char;

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn trimtab_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
