//! Loops whose iterations any thread may run. This part is portable, and one pool serves the whole process.

#[cfg_attr(not(feature = "rayon"), path = "own_pool.rs")]
#[cfg_attr(feature = "rayon", path = "rayon_pool.rs")]
mod helpers;
mod job;
mod order;
#[cfg(not(feature = "rayon"))]
#[cfg_attr(not(target_os = "linux"), path = "nowhere.rs")]
mod whereabouts;

pub use helpers::{census, is_warm, set_size};
pub use job::{Body, Split, run};
pub use order::set_patience;

/// No loop gets more threads than this.
pub const MOST_THREADS: u32 = 1024;

/// The threads that help with loops.
pub enum Census {
    /// Our own workers.
    Own {
        /// How many are using a core, or waiting for one.
        awake: u32,
        /// On Linux, the kernel's ids for all of them.
        ids: Vec<i32>,
    },
    /// Another library's pool.
    Lent {
        /// Its size.
        threads: u32,
    },
}
