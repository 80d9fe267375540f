//! The events that can be counted, and where each comes from.

use perf_event_open_sys::bindings as perf;

/// How the kernel is asked for an event.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// `perf_event_open`, with this type and config.
    Perf(u32, u64),
    /// `getrusage`. Perf's software events would do worse: kept to user space, its context switches always read zero,
    /// and containers often forbid the call.
    Usage(fn(&libc::rusage) -> libc::c_long),
}

const fn generic(config: u32) -> Source {
    Source::Perf(perf::PERF_TYPE_HARDWARE, config as u64)
}

const fn reads(cache: u32, result: u32) -> Source {
    Source::Perf(perf::PERF_TYPE_HW_CACHE, (cache | perf::PERF_COUNT_HW_CACHE_OP_READ << 8 | result << 16) as u64)
}

const ALL: u32 = perf::PERF_COUNT_HW_CACHE_RESULT_ACCESS;
const MISSES: u32 = perf::PERF_COUNT_HW_CACHE_RESULT_MISS;

macro_rules! events {
    ($($(#[$doc:meta])* $event:ident $name:literal $source:expr;)*) => {
        /// Something that a thread does and the kernel counts. Hardware events are counted in user space only.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Event {
            $($(#[$doc])* $event,)*
        }

        impl Event {
            /// Every event, whether or not this machine has it.
            pub const ALL: &[Self] = &[$(Self::$event),*];

            /// The name that files use.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$event => $name,)*
                }
            }

            pub(super) fn source(self) -> Source {
                match self {
                    $(Self::$event => $source,)*
                }
            }
        }
    };
}

events! {
    /// Cycles of the core.
    Cycles "cycles" generic(perf::PERF_COUNT_HW_CPU_CYCLES);
    /// Instructions retired.
    Instructions "instructions" generic(perf::PERF_COUNT_HW_INSTRUCTIONS);
    /// Branches retired.
    Branches "branches" generic(perf::PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
    /// Branches mispredicted.
    BranchMisses "branch_misses" generic(perf::PERF_COUNT_HW_BRANCH_MISSES);
    /// Accesses to a cache that the processor's maker chose, usually the last level.
    CacheReferences "cache_references" generic(perf::PERF_COUNT_HW_CACHE_REFERENCES);
    /// Misses in that cache.
    CacheMisses "cache_misses" generic(perf::PERF_COUNT_HW_CACHE_MISSES);
    /// Cycles in which no instruction was issued.
    FrontendStalls "frontend_stalls" generic(perf::PERF_COUNT_HW_STALLED_CYCLES_FRONTEND);
    /// Cycles in which none was retired.
    BackendStalls "backend_stalls" generic(perf::PERF_COUNT_HW_STALLED_CYCLES_BACKEND);
    /// Reads of the first-level data cache.
    L1Loads "l1_loads" reads(perf::PERF_COUNT_HW_CACHE_L1D, ALL);
    /// Those that missed.
    L1LoadMisses "l1_load_misses" reads(perf::PERF_COUNT_HW_CACHE_L1D, MISSES);
    /// Reads of the last-level cache.
    LlcLoads "llc_loads" reads(perf::PERF_COUNT_HW_CACHE_LL, ALL);
    /// Those that missed.
    LlcLoadMisses "llc_load_misses" reads(perf::PERF_COUNT_HW_CACHE_LL, MISSES);
    /// Misses in the first-level instruction cache.
    IcacheMisses "icache_misses" reads(perf::PERF_COUNT_HW_CACHE_L1I, MISSES);
    /// Reads that missed the data TLB.
    DtlbLoadMisses "dtlb_load_misses" reads(perf::PERF_COUNT_HW_CACHE_DTLB, MISSES);
    /// Misses in the instruction TLB.
    ItlbMisses "itlb_misses" reads(perf::PERF_COUNT_HW_CACHE_ITLB, MISSES);
    /// Page faults, minor and major.
    PageFaults "page_faults" Source::Usage(|usage| usage.ru_minflt + usage.ru_majflt);
    /// Times that the thread left its CPU, willingly or not.
    ContextSwitches "context_switches" Source::Usage(|usage| usage.ru_nvcsw + usage.ru_nivcsw);
}

impl Event {
    /// The event that has this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|event| event.name() == name)
    }

    /// Whether it takes one of the processor's counters.
    pub fn is_hardware(self) -> bool {
        matches!(self.source(), Source::Perf(..))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_leads_back_to_its_event() {
        assert!(Event::ALL.iter().all(|&event| Event::from_name(event.name()) == Some(event)));
        assert_eq!(Event::from_name("Cycles"), None);
    }

    /// The numbers are those of perf_event_open(2) and `linux/perf_event.h`.
    #[test]
    fn events_are_encoded_as_the_kernel_expects() {
        let code =
            |event: Event| if let Source::Perf(kind, config) = event.source() { Some((kind, config)) } else { None };
        assert_eq!(code(Event::BranchMisses), Some((0, 5)));
        assert_eq!(code(Event::LlcLoads), Some((3, 2)));
        assert_eq!(code(Event::DtlbLoadMisses), Some((3, 0x1_0003)));
        assert_eq!(code(Event::PageFaults), None);
    }
}
