//! Workers move between CPUs, and a body must never be able to tell.
#![cfg(all(target_os = "linux", not(feature = "rayon")))]

use std::thread;
use std::time::Duration;

use trimtab::*;
use trimtab_sense::machine::{affinity, set_affinity};

use crate::alone::alone;

#[test]
fn bodies_see_every_cpu_though_a_confined_thread_started_the_worker_and_it_sleeps_between_loops() {
    alone(|| {
        let all = affinity(0).unwrap();
        thread::scope(|scope| {
            scope.spawn(|| {
                set_affinity(0, &all.iter().take(1).collect()).unwrap();
                forall(Policy::threads(2).on(0..2), |_| ());
            });
        });
        for _ in 0..100 {
            thread::sleep(Duration::from_millis(1));
            forall(Policy::threads(2).on(0..8), |_| {
                assert_eq!(affinity(0).unwrap(), all);
                thread::sleep(Duration::from_micros(50));
            });
        }
    });
}
