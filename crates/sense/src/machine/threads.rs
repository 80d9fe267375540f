//! What the scheduler says of one of this process's threads.

use std::io::Write;
use std::time::Duration;

use super::files::read_start;

/// A kernel thread id. 0 is the caller.
pub type ThreadId = libc::pid_t;

/// Where a thread's time has gone since it started.
#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub struct ThreadTimes {
    /// On a CPU. For a thread that is running now, this lags by up to a scheduler tick.
    pub running: Duration,
    /// Ready, but waiting for a CPU. A wait is added when it ends.
    pub queued: Duration,
}

/// The times of one of this process's threads. Allocates nothing.
pub fn thread_times(thread: ThreadId) -> Option<ThreadTimes> {
    parse_times(read_thread_file(thread, "schedstat", &mut [0; 128])?)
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

fn parse_times(schedstat: &[u8]) -> Option<ThreadTimes> {
    let fields = str::from_utf8(schedstat).ok()?.split_ascii_whitespace();
    let mut times = fields.map(|field| field.parse().ok().map(Duration::from_nanos));
    Some(ThreadTimes { running: times.next()??, queued: times.next()?? })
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
    fn times_are_nanoseconds() {
        let expected = ThreadTimes { running: Duration::from_nanos(519_081), queued: Duration::from_nanos(41_107) };
        assert_eq!(parse_times(b"519081 41107 2\n"), Some(expected));
        assert_eq!(parse_times(b"519081"), None);
    }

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
        release.send(()).unwrap();
        waiter.join().unwrap();
        assert_eq!(is_blocked(0), Some(false));
        assert_eq!(is_blocked(ThreadId::MIN), None);
    }
}
