//! What one run of a program leaves for the next.

use serde::{Deserialize, Serialize};

use crate::Site;

/// The learned state of one program on one kind of machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// One entry for each site, team size and size class.
    pub sites: Vec<Learned>,
}

/// What is known of one site at one team size and size class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learned {
    /// The site.
    pub site: Site,
    /// The team size.
    pub members: u32,
    /// One more than the base-2 logarithm of the launches' iterations, or zero if those are not known.
    #[serde(default)]
    pub size_class: u8,
    /// Nanoseconds that one thread needs for one launch.
    pub work_ns: f64,
    /// The number of threads that was fastest on an idle machine.
    pub idle_threads: u32,
}
