//! Loops on ForkUnion, in its static and dynamic forms.

use std::ops::Range;
use std::slice;

use forkunion::{CacheAligned, SyncMutPtr, ThreadPool, Topology};

use super::{Grain, Splitter, all_threads};
use crate::kernels::Answer;

pub struct ForkUnion {
    pool: ThreadPool,
    grain: Grain,
    /// One for each thread, kept between launches so that none allocates.
    partials: Vec<CacheAligned<Answer>>,
    _topology: Topology,
}

impl ForkUnion {
    pub fn start(grain: Grain) -> ForkUnion {
        let topology = Topology::new().expect("the topology can be read");
        let mut pool = forkunion::spawn(&topology, all_threads());
        // Returns once all the threads are up.
        pool.broadcast(|_, _| ());
        let partials = vec![CacheAligned(Answer::NONE); pool.threads_count()];
        ForkUnion { pool, grain, partials, _topology: topology }
    }
}

/// Calls `body` with disjoint parts of `0..items` and the number of the thread it is on.
fn dispatch(pool: &mut ThreadPool, grain: Grain, items: usize, body: impl Fn(Range<usize>, usize) + Sync) {
    match grain {
        Grain::Even => forkunion::for_slices(pool, items, |prong, count| {
            body(prong.task_index..prong.task_index + count, prong.thread_index)
        }),
        Grain::Items(count) => forkunion::for_n_dynamic(pool, items.div_ceil(count), |prong| {
            let first = prong.task_index * count;
            body(first..items.min(first + count), prong.thread_index)
        }),
    }
}

impl Splitter for ForkUnion {
    fn for_parts<T: Send>(&mut self, out: &mut [T], item_len: usize, body: impl Fn(usize, &mut [T]) + Sync) {
        let (values, len) = (SyncMutPtr::new(out.as_mut_ptr()), out.len());
        dispatch(&mut self.pool, self.grain, len.div_ceil(item_len), |items, _| {
            let [start, end] = [items.start, items.end].map(|item| len.min(item * item_len));
            // SAFETY: the parts are disjoint and within `out`, which stays borrowed until all are done.
            body(items.start, unsafe { slice::from_raw_parts_mut(values.get(start), end - start) });
        });
    }

    fn reduce(
        &mut self,
        len: usize,
        identity: Answer,
        body: impl Fn(Range<usize>) -> Answer + Sync,
        combine: impl Fn(Answer, Answer) -> Answer + Sync,
    ) -> Answer {
        self.partials.fill(CacheAligned(identity));
        let partials = SyncMutPtr::new(self.partials.as_mut_ptr());
        dispatch(&mut self.pool, self.grain, len, |items, thread| {
            // SAFETY: there is a partial for each thread of the pool, and only that thread touches it.
            let partial = unsafe { &mut (*partials.get(thread)).0 };
            *partial = combine(*partial, body(items));
        });
        self.partials.iter().map(|partial| partial.0).fold(identity, combine)
    }
}
