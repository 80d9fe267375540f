//! The one clock.

/// Nanoseconds on the monotonic clock.
#[cfg(target_os = "linux")]
#[inline]
pub fn now_ns() -> u64 {
    // SAFETY: a `timespec` is plain numbers, and the call writes one. The C library knows when the vDSO cannot be
    // used, as under valgrind.
    let now = unsafe {
        let mut now = std::mem::zeroed::<libc::timespec>();
        libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut now);
        now
    };
    now.tv_sec as u64 * 1_000_000_000 + now.tv_nsec as u64
}

/// Nanoseconds on the monotonic clock. Bare WebAssembly has none, and there it is always zero.
#[cfg(not(target_os = "linux"))]
pub fn now_ns() -> u64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    if cfg!(all(target_family = "wasm", target_os = "unknown")) { 0 } else { START.elapsed().as_nanos() as u64 }
}
