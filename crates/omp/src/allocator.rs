//! OpenMP allocators, all on ordinary memory.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::icv::icvs;
use crate::message::fatal;

const NULL_ALLOCATOR: usize = 0;
pub const DEFAULT_ALLOCATOR: usize = 1;
/// Handles above this one point to an `Allocator`.
const LAST_PREDEFINED: usize = 8;

/// `omp_alloctrait_t`.
#[repr(C)]
pub struct Trait {
    key: u32,
    value: usize,
}

#[derive(Clone, Copy)]
enum Fallback {
    Null,
    Abort,
    To(usize),
}

struct Allocator {
    alignment: usize,
    pool_size: usize,
    used: AtomicUsize,
    fallback: Fallback,
}

/// Stored just before what the program gets.
#[derive(Clone, Copy)]
struct Header {
    block: *mut c_void,
    size: usize,
    /// What was taken from the allocator's pool.
    charged: usize,
    allocator: usize,
}

/// Returns the null allocator for traits that are invalid, or that ordinary memory cannot have.
pub fn create(memspace: usize, traits: &[Trait]) -> usize {
    const HIGH_BANDWIDTH: usize = 3;
    const LAST_MEMSPACE: usize = 4;
    const DEFAULT: usize = usize::MAX;
    let (mut alignment, mut pool_size, mut fallback, mut other) = (1, usize::MAX, DEFAULT, NULL_ALLOCATOR);
    for &Trait { key, value } in traits {
        // The numbers are those of `omp_alloctrait_key_t` and `omp_alloctrait_value_t`.
        match (key, value) {
            (1, DEFAULT | 3..=6) | (3, DEFAULT | 7..=10) | (7, DEFAULT | 0) | (8, DEFAULT | 15..=18) => {}
            (2, DEFAULT) => alignment = 1,
            (2, _) if value.is_power_of_two() => alignment = value,
            (4, _) => pool_size = value,
            (5, DEFAULT | 11..=14) => fallback = value,
            (6, _) => other = value,
            _ => return NULL_ALLOCATOR,
        }
    }
    if memspace == HIGH_BANDWIDTH || memspace > LAST_MEMSPACE {
        return NULL_ALLOCATOR;
    }
    let fallback = match fallback {
        12 => Fallback::Null,
        13 => Fallback::Abort,
        14 => Fallback::To(other),
        _ => Fallback::To(DEFAULT_ALLOCATOR),
    };
    Box::into_raw(Box::new(Allocator { alignment, pool_size, used: AtomicUsize::new(0), fallback })) as usize
}

pub unsafe fn destroy(handle: usize) {
    if handle > LAST_PREDEFINED {
        // SAFETY: the handle came from `create`.
        drop(unsafe { Box::from_raw(handle as *mut Allocator) });
    }
}

unsafe fn custom<'a>(handle: usize) -> Option<&'a Allocator> {
    // SAFETY: the program passes live handles.
    (handle > LAST_PREDEFINED).then(|| unsafe { &*(handle as *const Allocator) })
}

/// What the program asks for.
#[derive(Clone, Copy)]
pub struct Wanted {
    pub size: usize,
    pub alignment: usize,
    pub zeroed: bool,
}

pub unsafe fn allocate(wanted: Wanted, handle: usize) -> *mut c_void {
    // SAFETY: passed on from the caller.
    unsafe { allocate_replacing(wanted, handle, None) }
}

/// The share of the pool that `replaced` holds counts as free.
unsafe fn allocate_replacing(mut wanted: Wanted, mut handle: usize, replaced: Option<Header>) -> *mut c_void {
    while wanted.size != 0 {
        if handle == NULL_ALLOCATOR {
            handle = icvs().allocator;
        }
        // SAFETY: the program passes live handles.
        let allocator = unsafe { custom(handle) };
        wanted.alignment = wanted.alignment.max(allocator.map_or(1, |allocator| allocator.alignment));
        let credit = replaced.filter(|old| old.allocator == handle).map_or(0, |old| old.charged);
        if let Some(memory) = attempt(wanted, handle, allocator, credit) {
            return memory;
        }
        match allocator.map_or(Fallback::Null, |allocator| allocator.fallback) {
            Fallback::Null => break,
            Fallback::Abort => fatal(format_args!("out of memory allocating {} bytes", wanted.size)),
            Fallback::To(other) => handle = other,
        }
    }
    ptr::null_mut()
}

fn attempt(wanted: Wanted, handle: usize, allocator: Option<&Allocator>, credit: usize) -> Option<*mut c_void> {
    const MALLOC_ALIGNMENT: usize = 16;
    let alignment = wanted.alignment.max(MALLOC_ALIGNMENT).checked_next_power_of_two()?;
    let total = wanted.size.checked_add(size_of::<Header>() + alignment - MALLOC_ALIGNMENT)?;
    let pool = allocator.filter(|allocator| allocator.pool_size != usize::MAX);
    if let Some(pool) = pool {
        let charge = |used: usize| used.checked_add(total).filter(|after| after - credit <= pool.pool_size);
        pool.used.fetch_update(Relaxed, Relaxed, charge).ok()?;
    }
    // SAFETY: the block has room for the header and the padding before the program's part.
    unsafe {
        let block = if wanted.zeroed { libc::calloc(1, total) } else { libc::malloc(total) };
        if block.is_null() {
            pool.inspect(|pool| _ = pool.used.fetch_sub(total, Relaxed));
            return None;
        }
        let memory = block.map_addr(|block| (block + size_of::<Header>()).next_multiple_of(alignment));
        let header = Header { block, size: wanted.size, charged: pool.map_or(0, |_| total), allocator: handle };
        memory.cast::<Header>().sub(1).write(header);
        Some(memory)
    }
}

pub unsafe fn free(memory: *mut c_void) {
    if memory.is_null() {
        return;
    }
    // SAFETY: the memory came from `allocate`, and a pool outlives what was taken from it.
    unsafe {
        let header = memory.cast::<Header>().sub(1).read();
        if header.charged != 0 {
            custom(header.allocator).inspect(|pool| _ = pool.used.fetch_sub(header.charged, Relaxed));
        }
        libc::free(header.block);
    }
}

pub unsafe fn reallocate(memory: *mut c_void, size: usize, handle: usize) -> *mut c_void {
    let wanted = Wanted { size, alignment: 1, zeroed: false };
    // SAFETY: the memory is null or came from `allocate`.
    unsafe {
        if memory.is_null() {
            return allocate(wanted, handle);
        }
        let old = memory.cast::<Header>().sub(1).read();
        let new = allocate_replacing(wanted, if handle == NULL_ALLOCATOR { old.allocator } else { handle }, Some(old));
        if !new.is_null() {
            ptr::copy_nonoverlapping(memory.cast::<u8>(), new.cast(), size.min(old.size));
        }
        if !new.is_null() || size == 0 {
            free(memory);
        }
        new
    }
}
