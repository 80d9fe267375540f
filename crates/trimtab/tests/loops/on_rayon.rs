//! With the `rayon` feature, loops run on the caller's pool.

use rayon::ThreadPoolBuilder;
use trimtab::*;

use crate::alone::alone;
use crate::meeting::on_two_threads;
use crate::policies::with_launches;

#[test]
fn bodies_run_on_the_callers_pool_and_no_other_thread_starts() {
    alone(|| {
        let pool = ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        #[cfg(target_os = "linux")]
        let before = crate::alone::thread_count();
        pool.install(|| {
            assert_eq!(max_threads(), 3);
            on_two_threads(|_| assert!(pool.current_thread_index().is_some()));
            with_launches(10, |_| forall(0..5000, |_| assert!(pool.current_thread_index().is_some())));
        });
        #[cfg(target_os = "linux")]
        assert_eq!(crate::alone::thread_count(), before);
    });
}

#[test]
fn a_pool_whose_only_thread_is_the_caller_finishes_its_loops() {
    alone(|| {
        let pool = ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| with_launches(10, |_| assert_eq!(reduce(0..9000, Sum, |i| i), 40_495_500)));
    });
}
