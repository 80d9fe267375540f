//! Which CPUs exist, and which of them a thread may run on.

use std::ffi::c_ulong;
use std::io;

use super::{CpuSet, ThreadId};

/// The CPUs that `thread` may run on.
pub fn affinity(thread: ThreadId) -> io::Result<CpuSet> {
    let mut bits = 1024;
    loop {
        let mut words: Vec<c_ulong> = vec![0; (bits / c_ulong::BITS) as usize];
        // SAFETY: the pointer and the size describe `words`, which is aligned as a CPU mask.
        if unsafe { libc::sched_getaffinity(thread, size_of_val(&*words), words.as_mut_ptr().cast()) } == 0 {
            return Ok(CpuSet::from_words(words));
        }
        // The kernel refuses a mask smaller than its own, and does not say how large that is.
        let error = io::Error::last_os_error();
        if error.raw_os_error() != Some(libc::EINVAL) || bits >= CpuSet::LIMIT {
            return Err(error);
        }
        bits *= 2;
    }
}

/// Confines `thread` to `cpus`. Fails if it may use none of them.
pub fn set_affinity(thread: ThreadId, cpus: &CpuSet) -> io::Result<()> {
    let words = cpus.words();
    // SAFETY: the pointer and the size describe `words`; the kernel takes a short mask's missing bits as zero.
    match unsafe { libc::sched_setaffinity(thread, size_of_val(words), words.as_ptr().cast()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// How many CPUs the machine has online; at least 1.
pub fn online_cpus() -> u32 {
    // SAFETY: `sysconf` has no preconditions.
    let count = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) };
    u32::try_from(count).unwrap_or(1).max(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_is_pinned_and_released() {
        let all = affinity(0).unwrap();
        assert!(all.len() <= online_cpus() as usize);
        let one: CpuSet = all.iter().last().into_iter().collect();
        for cpus in [one, all] {
            set_affinity(0, &cpus).unwrap();
            assert_eq!(affinity(0).unwrap(), cpus);
        }
    }

    #[test]
    fn impossible_requests_are_errors() {
        assert!(set_affinity(0, &CpuSet::default()).is_err());
        assert!(affinity(ThreadId::MAX).is_err());
    }
}
