//! The library's loops. There is no timer, and no file unless a variable names one: the load is sensed by a launch that is timed anyway.

mod launch;
mod lookout;
mod permit;
mod sites;
mod study;

pub use launch::{Launch, Loop};
pub use lookout::{max_threads, set_max_threads};
pub use permit::plain_form;
pub use sites::{Settled, settled};
pub use study::name_feature;
pub use trimtab_decide::pace::{Form, Grain, Pace, Plan, Variants};
pub use trimtab_pool::loops::{Body, MOST_THREADS};
pub use trimtab_space::model::{app_number, app_text};
