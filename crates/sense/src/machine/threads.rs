//! What the scheduler says of one of this process's threads.

use std::io::Write;

use super::files::read_start;

/// A kernel thread id. 0 is the caller.
pub type ThreadId = libc::pid_t;

/// The caller's id.
pub fn thread_id() -> ThreadId {
    // SAFETY: no arguments. Old C libraries have no wrapper.
    unsafe { libc::syscall(libc::SYS_gettid) as ThreadId }
}

/// The nanoseconds that one of this process's threads has run for.
pub fn cpu_time_ns(thread: ThreadId) -> Option<u64> {
    // The kernel's encoding of a thread's scheduler clock, as `pthread_getcpuclockid` makes it.
    let clock = !thread << 3 | 6;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: writes one `timespec`.
    (unsafe { libc::clock_gettime(clock, &mut time) } == 0)
        .then(|| time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64)
}

/// Whether one of this process's threads is neither running nor ready to. Allocates nothing.
pub fn is_blocked(thread: ThreadId) -> Option<bool> {
    parse_blocked(read_thread_file(thread, "stat", &mut [0; 128])?)
}

fn read_thread_file<'a>(thread: ThreadId, name: &str, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut path = [0; 64];
    let mut rest = &mut path[..];
    match thread {
        0 => write!(rest, "/proc/thread-self/{name}").ok()?,
        _ => write!(rest, "/proc/self/task/{thread}/{name}").ok()?,
    }
    let unused = rest.len();
    read_start(str::from_utf8(&path[..path.len() - unused]).ok()?, buffer)
}

fn parse_blocked(stat: &[u8]) -> Option<bool> {
    // The state follows the thread's name, which may itself hold brackets.
    let name_end = stat.iter().rposition(|&byte| byte == b')')?;
    stat.get(name_end + 2).map(|&state| state != b'R')
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_name_cannot_fake_a_state() {
        assert_eq!(parse_blocked(b"7 (a) R \xff) S 1 7"), Some(true));
        assert_eq!(parse_blocked(b"7 (a) S) R 1 7"), Some(false));
        assert_eq!(parse_blocked(b"7 (a)"), None);
    }

    #[test]
    fn a_waiting_thread_is_blocked_and_the_caller_is_not() {
        let (send_id, id) = mpsc::channel();
        let (release, released) = mpsc::channel();
        let waiter = std::thread::spawn(move || {
            // SAFETY: `gettid` has no preconditions.
            send_id.send(unsafe { libc::gettid() }).unwrap();
            released.recv().unwrap()
        });
        let id = id.recv().unwrap();
        while !is_blocked(id).unwrap() {
            std::thread::yield_now();
        }
        let (asleep, own) = (cpu_time_ns(id).unwrap(), cpu_time_ns(0).unwrap());
        while cpu_time_ns(0).unwrap() < own + 20_000_000 {}
        assert!(asleep > 0 && cpu_time_ns(id).unwrap() < asleep + 10_000_000, "each thread has its own clock");
        release.send(()).unwrap();
        waiter.join().unwrap();
        assert_eq!(is_blocked(0), Some(false));
        assert_eq!(is_blocked(ThreadId::MIN), None);
    }
}
