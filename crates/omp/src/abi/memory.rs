//! The allocator routines, and the `allocate` clause.

use std::ffi::c_void;

use super::{entry_points, narrow};
use crate::allocator::{self, Trait, Wanted};
use crate::message::fatal;

entry_points! {
    fn omp_init_allocator(memspace: usize, count: i32, traits: *const Trait) -> usize {
        allocator::create(memspace, if count > 0 { std::slice::from_raw_parts(traits, count as usize) } else { &[] })
    }
    fn omp_init_allocator_(memspace: &usize, count: &i32, traits: *const Trait) -> usize {
        omp_init_allocator(*memspace, *count, traits)
    }
    fn omp_init_allocator_8_(memspace: &usize, count: &i64, traits: *const Trait) -> usize {
        omp_init_allocator(*memspace, narrow(count), traits)
    }
    fn omp_destroy_allocator(handle: usize) {
        allocator::destroy(handle);
    }
    fn omp_destroy_allocator_(handle: &usize) {
        allocator::destroy(*handle);
    }
    fn omp_alloc(size: usize, handle: usize) -> *mut c_void {
        omp_aligned_alloc(1, size, handle)
    }
    fn omp_aligned_alloc(alignment: usize, size: usize, handle: usize) -> *mut c_void {
        allocator::allocate(Wanted { size, alignment, zeroed: false }, handle)
    }
    fn omp_calloc(count: usize, size: usize, handle: usize) -> *mut c_void {
        omp_aligned_calloc(1, count, size, handle)
    }
    fn omp_aligned_calloc(alignment: usize, count: usize, size: usize, handle: usize) -> *mut c_void {
        allocator::allocate(Wanted { size: count.saturating_mul(size), alignment, zeroed: true }, handle)
    }
    fn omp_realloc(memory: *mut c_void, size: usize, handle: usize, _freeing_handle: usize) -> *mut c_void {
        allocator::reallocate(memory, size, handle)
    }
    fn omp_free(memory: *mut c_void, _handle: usize) {
        allocator::free(memory);
    }
    fn GOMP_alloc(alignment: usize, size: usize, handle: usize) -> *mut c_void {
        let memory = omp_aligned_alloc(alignment, size, handle);
        if memory.is_null() && size != 0 {
            fatal(format_args!("out of memory allocating {size} bytes"));
        }
        memory
    }
    fn GOMP_free(memory: *mut c_void, _handle: usize) {
        allocator::free(memory);
    }
}
