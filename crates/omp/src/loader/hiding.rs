//! We report a bad `OMP_*` value in one line. So that every displaced copy of libgomp does not report it again, the
//! variable is out of the environment while the copy's constructor runs.

use std::ffi::{CStr, c_char};

use trimtab_pool::Guarded;

use crate::process::startup;

static STAND_IN: &CStr = c"TRIMTAB_HIDDEN=";
/// The entries that were taken out, last first.
static HIDDEN: Guarded<Vec<usize>> = Guarded::new(Vec::new());

unsafe extern "C" {
    static environ: *mut *const c_char;
}

fn each_entry(mut visit: impl FnMut(&mut *const c_char)) {
    // SAFETY: the C library's array, which ends with null. Swapping one pointer for another cannot hurt a reader.
    unsafe {
        let mut entry = environ;
        while !entry.is_null() && !(*entry).is_null() {
            visit(&mut *entry);
            entry = entry.add(1);
        }
    }
}

pub fn hide_bad_values() {
    each_entry(|entry| {
        // SAFETY: an entry is a C string.
        let name = unsafe { CStr::from_ptr(*entry) }.to_bytes().split(|&byte| byte == b'=').next();
        if startup().complaints.iter().any(|complaint| name == Some(complaint.variable.as_bytes())) {
            HIDDEN.with(|hidden| hidden.insert(0, std::mem::replace(entry, STAND_IN.as_ptr()) as usize));
        }
    });
}

pub fn restore() {
    let mut hidden = HIDDEN.with(std::mem::take);
    if !hidden.is_empty() {
        each_entry(|entry| {
            if *entry == STAND_IN.as_ptr() {
                *entry = hidden.pop().map_or(*entry, |original| original as *const c_char);
            }
        });
    }
}
