//! Who takes part, and how each is set up and timed.

use std::hint::black_box;

use clap::ValueEnum;
use trimtab::Policy;

use crate::kernels::{Answer, Kernel};
use crate::measure::batch::{Batch, Timing};
use crate::peers::{Chili, ForkUnion, Grain, all_threads, start_rayon};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Contestant {
    Serial,
    Rayon,
    RayonTuned,
    Chili,
    Forkunion,
    Trimtab,
    TrimtabSerial,
    TrimtabThreads,
}

impl Contestant {
    pub fn is_pinned(self) -> bool {
        matches!(self, Self::TrimtabSerial | Self::TrimtabThreads)
    }

    pub fn is_peer(self) -> bool {
        self != Self::Trimtab && !self.is_pinned()
    }

    pub fn is_tuned_by_pilot(self) -> bool {
        matches!(self, Self::RayonTuned | Self::Chili | Self::Forkunion)
    }

    /// Peers start their threads before the clock does, and trimtab after. Call this only in a child process.
    pub fn time<K: Kernel>(self, kernel: &K, out: &mut [K::Value], grain: Grain, batch: Batch) -> (Timing, Answer) {
        let mut time_trimtab = || batch.time(|| black_box(kernel).trimtab(black_box(out)));
        match self {
            Self::Trimtab => time_trimtab(),
            Self::TrimtabSerial => Policy::serial().scope(time_trimtab),
            Self::TrimtabThreads => Policy::threads(all_threads()).scope(time_trimtab),
            Self::Serial => batch.time(|| black_box(kernel).serial(black_box(out))),
            Self::Rayon | Self::RayonTuned => {
                start_rayon();
                let min_len = if self == Self::Rayon { 1 } else { grain.items_per_part(kernel.items(), all_threads()) };
                batch.time(|| black_box(kernel).rayon(black_box(out), min_len))
            }
            Self::Chili => {
                let mut chili = Chili::start(grain);
                batch.time(|| black_box(kernel).split(black_box(out), &mut chili))
            }
            Self::Forkunion => {
                let mut forkunion = ForkUnion::start(grain);
                batch.time(|| black_box(kernel).split(black_box(out), &mut forkunion))
            }
        }
    }
}
