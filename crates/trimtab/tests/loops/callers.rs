//! Loops may be called from anywhere.

use std::sync::Mutex;
use std::sync::mpsc::{Sender, channel};
use std::thread;

use rayon::prelude::*;
use trimtab::*;

use crate::alone::alone;
use crate::policies::{under_every_policy, with_launches};

fn sum_below(len: usize) -> usize {
    reduce(0..len, Sum, |i| i)
}

#[test]
fn loops_nest_three_deep() {
    alone(|| {
        under_every_policy(|policy| {
            let sums = collect(0..5, |i| reduce(0..7, Sum, |j| 100 * i + j + sum_below(40)));
            assert!(sums.into_iter().eq((0..5).map(|i| 700 * i + 21 + 7 * 780)), "{policy:?}");
        });
    });
}

#[test]
fn many_threads_launch_at_once() {
    alone(|| {
        thread::scope(|scope| {
            for len in (1..=12).map(|caller| 777 * caller) {
                scope.spawn(move || under_every_policy(|_| assert_eq!(sum_below(len), len * (len - 1) / 2)));
            }
        });
    });
}

#[test]
fn loops_run_inside_rayon_and_rayon_inside_loops() {
    alone(|| {
        with_launches(10, |policy| {
            let outer_rayon: usize = (0..8).into_par_iter().map(|_| sum_below(3000)).sum();
            let inner_rayon = reduce(0..8, Sum, |_| (0..3000usize).into_par_iter().sum::<usize>());
            assert_eq!([outer_rayon, inner_rayon], [8 * 4_498_500; 2], "{policy:?}");
        });
    });
}

#[test]
fn a_thread_that_holds_a_lock_is_never_given_an_item_that_needs_it() {
    alone(|| {
        with_launches(10, |policy| {
            let total = Mutex::new(0);
            forall(0..12, |_| {
                let mut total = total.lock().unwrap();
                *total += collect(0..16, |_| thread::yield_now()).len();
            });
            assert_eq!(total.into_inner().unwrap(), 12 * 16, "{policy:?}");
        });
    });
}

#[test]
fn loops_run_in_thread_local_destructors() {
    struct Parting(Sender<[usize; 3]>);
    impl Drop for Parting {
        fn drop(&mut self) {
            let pinned = reduce(Policy::threads(3).on(0..9000), Sum, |i| i);
            let (left, right) = join(|| sum_below(9000), || Scratch::new(|| 9000).with(|len| sum_below(*len)));
            self.0.send([pinned, left, right]).unwrap();
        }
    }
    thread_local!(static PARTING: Mutex<Option<Parting>> = const { Mutex::new(None) });
    alone(|| {
        // The library's own thread-locals are destroyed before this one in one order, and after it in the other.
        for loops_come_first in [true, false] {
            let (sender, receiver) = channel();
            let launch = || with_launches(2, |_| _ = sum_below(100));
            let ending = thread::spawn(move || {
                loops_come_first.then(launch);
                PARTING.with(|parting| *parting.lock().unwrap() = Some(Parting(sender)));
                launch();
            });
            assert_eq!(receiver.recv().unwrap(), [40_495_500; 3]);
            ending.join().unwrap();
        }
    });
}
