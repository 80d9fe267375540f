//! The library's loops. There is no timer and no file: the load is sensed by a launch that is timed anyway.

mod launch;
mod lookout;
mod permit;
mod sites;

pub use launch::{Launch, Loop};
pub use lookout::{max_threads, set_max_threads};
pub use permit::is_serial;
pub use sites::{Settled, settled};
pub use trimtab_decide::pace::{Grain, Pace, Plan};
pub use trimtab_pool::loops::{Body, MOST_THREADS, has_room};
