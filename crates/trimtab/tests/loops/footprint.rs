//! What tuned loops take from the process. `alone` also checks that they leave no file.

use trimtab::*;

use crate::alone::alone;
use crate::meeting::threads_of_a_slow_loop;

#[test]
fn slow_items_get_threads_on_their_first_launch_and_no_file_is_written() {
    alone(|| {
        for len in [7, 100] {
            assert_eq!(threads_of_a_slow_loop(len) > 1, max_threads() > 1, "{len} items");
        }
    });
}

#[cfg(all(target_os = "linux", not(feature = "rayon")))]
#[test]
fn a_tiny_loop_starts_no_thread() {
    use crate::alone::{attempt, thread_count};
    let test = || {
        let before = thread_count();
        (0..3).for_each(|_| forall(0..32, |_| ()));
        assert_eq!(thread_count(), before);
    };
    // A loop that loses its core in a timed launch does look long, so one clean process in several is enough.
    assert!((0..20).any(|_| attempt(&[], test).is_ok()));
}

#[cfg(all(target_os = "linux", not(feature = "rayon")))]
#[test]
fn loops_finish_where_no_thread_can_be_started() {
    alone(|| {
        let sizes = std::fs::read_to_string("/proc/self/statm").unwrap();
        let pages: libc::rlim_t = sizes.split(' ').next().unwrap().parse().unwrap();
        let before = crate::alone::thread_count();
        // SAFETY: plain calls, with a valid pointer.
        unsafe {
            // Room for allocations, and none for a worker's stack.
            let bytes = pages * libc::sysconf(libc::_SC_PAGESIZE) as libc::rlim_t + (4 << 20);
            assert_eq!(libc::setrlimit(libc::RLIMIT_AS, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes }), 0);
        }
        crate::policies::under_every_policy(|_| {
            assert_eq!(join(|| reduce(0..9000, Sum, |i| i), || 1), (40_495_500, 1));
        });
        assert_eq!(crate::alone::thread_count(), before);
    });
}
