//! Carrying is suspended after an incident, for twice as long each time.

use trimtab_pool::Incidents;

#[derive(Default)]
pub struct Suspension {
    pub until: u64,
    strikes: u32,
    /// The number of launches when carrying last went on again.
    resumed_at: u64,
}

impl Suspension {
    /// Suspends carrying, and returns the reason as a report words it.
    pub fn strike(&mut self, incidents: Incidents, now: u64, launches: u64) -> &'static str {
        // A trip home loses microseconds, and is forgiven after a while. A stall loses milliseconds.
        let (first_ns, forgiven_after, reason) = match incidents {
            Incidents { stalled: true, .. } => {
                (200_000_000, u64::MAX, "at times its members wait for each other, or run long")
            }
            Incidents { summoned: true, .. } => (2_000_000, 256, "at times its members wait for each other"),
            _ => (1_000_000, 256, "at times its members call functions that need their own threads"),
        };
        if launches - self.resumed_at > forgiven_after {
            self.strikes = 0;
        }
        self.until = now + (first_ns << self.strikes);
        self.strikes = (self.strikes + 1).min(10);
        reason
    }

    pub fn is_on(&mut self, now: u64, launches: u64) -> bool {
        if now < self.until {
            self.resumed_at = launches;
        }
        now < self.until
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repeated_trips_double_the_suspension_and_a_clean_spell_resets_it() {
        let (mut suspension, trip) = (Suspension::default(), Incidents { sent_home: true, ..Incidents::default() });
        let mut length = |now, launches| {
            suspension.strike(trip, now, launches);
            assert!(suspension.is_on(now, launches) && !suspension.is_on(suspension.until, launches));
            (suspension.until - now) / 1_000_000
        };
        assert_eq!([length(0, 1), length(1 << 30, 2), length(2 << 30, 3), length(3 << 30, 1000)], [1, 2, 4, 1]);
    }
}
