//! The routines that list places or format a member's affinity.

use std::ffi::{CStr, c_char};
use std::slice;

use super::{entry_points, narrow};
use crate::member::Member;
use crate::places;
use crate::process::settings;

unsafe fn list<T: From<i32>>(numbers: impl Iterator<Item = u32>, array: *mut T) {
    // SAFETY: the program has asked how many there are.
    numbers.enumerate().for_each(|(index, number)| unsafe { array.add(index).write((number as i32).into()) });
}

fn cpus_of(place: i32) -> impl Iterator<Item = u32> {
    settings().places.get(place as usize).into_iter().flat_map(|cpus| cpus.iter())
}

fn partition() -> impl Iterator<Item = u32> {
    Member::current().assigned_place().into_iter().flat_map(|(_, places)| places.first..places.first + places.len)
}

unsafe fn from_c<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the program's own string.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}

unsafe fn from_fortran<'a>(text: *const u8, length: usize) -> &'a [u8] {
    // SAFETY: the program's own string.
    if length == 0 { &[] } else { unsafe { slice::from_raw_parts(text, length) } }
}

/// Copies what fits, ends it with a zero byte, and returns the whole length.
unsafe fn to_c(text: &[u8], buffer: *mut u8, size: usize) -> usize {
    if size > 0 && !buffer.is_null() {
        let kept = text.len().min(size - 1);
        // SAFETY: the buffer has `size` bytes.
        unsafe {
            buffer.copy_from_nonoverlapping(text.as_ptr(), kept);
            *buffer.add(kept) = 0;
        }
    }
    text.len()
}

/// Copies what fits, pads it with blanks, and returns the whole length.
unsafe fn to_fortran(text: &[u8], buffer: *mut u8, size: usize) -> i32 {
    let padded = text.iter().copied().chain(std::iter::repeat(b' '));
    // SAFETY: the buffer has `size` bytes.
    padded.take(size).enumerate().for_each(|(index, byte)| unsafe { *buffer.add(index) = byte });
    text.len() as i32
}

entry_points! {
    fn omp_get_place_proc_ids(place: i32, ids: *mut i32) { list(cpus_of(place), ids) }
    fn omp_get_place_proc_ids_(place: &i32, ids: *mut i32) { list(cpus_of(*place), ids) }
    fn omp_get_place_proc_ids_8_(place: &i64, ids: *mut i64) { list(cpus_of(narrow(place)), ids) }
    fn omp_get_partition_place_nums(places: *mut i32) { list(partition(), places) }
    fn omp_get_partition_place_nums_(places: *mut i32) { list(partition(), places) }
    fn omp_get_partition_place_nums_8_(places: *mut i64) { list(partition(), places) }

    fn omp_set_affinity_format(format: *const c_char) { places::set_format(from_c(format)) }
    fn omp_set_affinity_format_(format: *const u8, length: usize) { places::set_format(from_fortran(format, length)) }
    fn omp_get_affinity_format(buffer: *mut u8, size: usize) -> usize { to_c(&places::format(), buffer, size) }
    fn omp_get_affinity_format_(buffer: *mut u8, size: usize) -> i32 { to_fortran(&places::format(), buffer, size) }
    fn omp_display_affinity(format: *const c_char) { places::display(from_c(format)) }
    fn omp_display_affinity_(format: *const u8, length: usize) { places::display(from_fortran(format, length)) }
    fn omp_capture_affinity(buffer: *mut u8, size: usize, format: *const c_char) -> usize {
        to_c(&places::capture(from_c(format)), buffer, size)
    }
    fn omp_capture_affinity_(buffer: *mut u8, format: *const u8, size: usize, length: usize) -> i32 {
        to_fortran(&places::capture(from_fortran(format, length)), buffer, size)
    }
}
