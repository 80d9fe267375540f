//! OpenMP's regions.
//!
//! Each thread that opens regions has an [`Opener`], and for each site a [`Tuner`]; neither is shared, so launches
//! write no common cache line. One sentinel thread senses the load, rescues stalled teams and saves the records.

mod counting;
mod force;
mod journal;
mod opener;
mod sentinel;
mod shared;
mod stats;
mod study;
mod suspension;
mod timeline;
mod tuner;
mod watch;

use trimtab_sense::machine::CpuSet;
use trimtab_space::Site;
use trimtab_space::model::Features;

pub use opener::Opener;
pub use shared::{finish, forget_parent, note};
pub use tuner::Tuner;

/// What the user's settings have fixed.
#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// How long threads stay awake when they wait, and the variable that says so.
    pub awake_ns: Option<(&'static str, u64)>,
    /// Members are bound to places among these CPUs.
    pub bound_to: Option<CpuSet>,
}

/// What is known of a site's code.
#[derive(Clone, Debug, Default)]
pub struct SiteInfo {
    /// The site.
    pub site: Site,
    /// The file that holds it.
    pub module_path: String,
    /// Why its members must stay on their own threads, unless they are proved safe to carry.
    pub not_carried: Option<String>,
    /// Whether carried members may touch the x87 unit.
    pub x87: bool,
    /// What models may ask of its code.
    pub features: Features,
}

/// The iterations of a launch's first loop, if they can be told beforehand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size(pub Option<u64>);

impl Size {
    /// Each octave is a class, and so are the sizes that are not known.
    #[inline]
    pub fn class(self) -> u8 {
        self.0.map_or(0, |iterations| 1 + (iterations | 1).ilog2() as u8)
    }

    /// As models have it.
    fn feature(self) -> f32 {
        // An unsigned conversion branches. The compiler makes it even for an absent value, which valgrind would report.
        self.0.map_or(f32::NAN, |iterations| iterations.min(i64::MAX as u64) as i64 as f32)
    }
}

impl SiteInfo {
    /// Whether its members are proved safe to carry.
    #[inline]
    pub fn is_carriable(&self) -> bool {
        self.not_carried.is_none()
    }
}

/// The grain of a loop that is to be dealt in one block for each member.
pub const IN_BLOCKS: u64 = u64::MAX;

/// What a launch did with loops whose schedule the standard leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dealt {
    /// Chunks were handed out in batches and stolen.
    pub stolen: bool,
    /// A `schedule(runtime)` loop followed the user's setting.
    pub by_user: bool,
    /// The iterations of loops whose chunk size was ours to choose.
    pub open_iterations: u64,
}
