//! The schedule of `schedule(runtime)` loops, as `OMP_SCHEDULE` writes it.

use std::fmt;

use crate::values::{keyword, natural};

/// A way to hand out iterations, numbered as `omp_sched_t`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u32)]
pub enum ScheduleKind {
    /// Chunks go to the members in turn.
    Static = 1,
    /// Each chunk goes to whoever asks next.
    Dynamic,
    /// As dynamic, with chunks that shrink.
    Guided,
    /// The runtime's choice.
    Auto,
}

/// A schedule, as `omp_get_schedule` reports it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Schedule {
    /// How iterations are handed out.
    pub kind: ScheduleKind,
    /// Whether each member must get its chunks in order. Static schedules are so unless the user says otherwise.
    pub monotonic: bool,
    /// Iterations per chunk. If none was given: 0 for static, which means one block per member, and otherwise 1.
    pub chunk: i32,
}

const KINDS: [(&str, ScheduleKind); 4] = [
    ("STATIC", ScheduleKind::Static),
    ("DYNAMIC", ScheduleKind::Dynamic),
    ("GUIDED", ScheduleKind::Guided),
    ("AUTO", ScheduleKind::Auto),
];

impl Schedule {
    fn plain(kind: ScheduleKind) -> Schedule {
        let is_static = kind == ScheduleKind::Static;
        Schedule { kind, monotonic: is_static, chunk: i32::from(!is_static) }
    }

    pub(crate) fn parse(text: &str) -> Option<Schedule> {
        let (monotonic, text) = match text.split_once(':') {
            Some((modifier, rest)) => (Some(keyword(modifier, &[("monotonic", true), ("nonmonotonic", false)])?), rest),
            None => (None, text),
        };
        let (kind, chunk) = text.split_once(',').unwrap_or((text, "0"));
        let plain = Schedule::plain(keyword(kind, &KINDS)?);
        let chunk = natural(chunk)?.max(plain.chunk);
        Some(Schedule { monotonic: monotonic.unwrap_or(plain.monotonic), chunk, ..plain })
    }
}

/// What programs are told when nothing is set: dynamic, in chunks of 1.
impl Default for Schedule {
    fn default() -> Schedule {
        Schedule::plain(ScheduleKind::Dynamic)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plain = Schedule::plain(self.kind);
        if self.monotonic != plain.monotonic {
            f.write_str(if self.monotonic { "MONOTONIC:" } else { "NONMONOTONIC:" })?;
        }
        f.write_str(KINDS[self.kind as usize - 1].0)?;
        if self.chunk != plain.chunk && self.kind != ScheduleKind::Auto {
            write!(f, ",{}", self.chunk)?;
        }
        Ok(())
    }
}
