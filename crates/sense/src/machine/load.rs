//! How busy the whole machine is.

use std::time::Duration;

use super::CpuSet;
use super::files::{read_start_text, read_text};

/// How many threads on the machine are running or waiting for a CPU now, the caller included. Allocates nothing.
pub fn runnable_threads() -> Option<u32> {
    parse_runnable(read_start_text("/proc/loadavg", &mut [0; 128])?)
}

/// The load averages over the last minute and the last five. Allocates nothing.
pub fn load_averages() -> Option<[f32; 2]> {
    parse_averages(read_start_text("/proc/loadavg", &mut [0; 128])?)
}

/// The time since boot that `cpus` spent idle or waiting for I/O, summed. It moves in clock ticks, usually 10 ms.
pub fn idle_ticks(cpus: &CpuSet) -> Option<Duration> {
    // SAFETY: `sysconf` has no preconditions.
    let per_second = u32::try_from(unsafe { libc::sysconf(libc::_SC_CLK_TCK) }).ok()?;
    Duration::from_secs(parse_idle(&read_text("/proc/stat")?, cpus)?).checked_div(per_second)
}

fn parse_runnable(loadavg: &str) -> Option<u32> {
    loadavg.split_ascii_whitespace().nth(3)?.split_once('/')?.0.parse().ok()
}

fn parse_averages(loadavg: &str) -> Option<[f32; 2]> {
    let mut fields = loadavg.split_ascii_whitespace().map(str::parse);
    Some([fields.next()?.ok()?, fields.next()?.ok()?])
}

fn parse_idle(stat: &str, cpus: &CpuSet) -> Option<u64> {
    let idle_of_ours = |line: &str| {
        let mut fields = line.split_ascii_whitespace();
        fields.next()?.strip_prefix("cpu")?.parse().ok().filter(|&cpu| cpus.contains(cpu))?;
        let idle: u64 = fields.nth(3)?.parse().ok()?;
        idle.checked_add(fields.next()?.parse().ok()?)
    };
    stat.lines().filter_map(idle_of_ours).reduce(u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_run_queue_is_the_fourth_field() {
        assert_eq!(parse_runnable("0.52 1.10 0.98 3/214 16022\n"), Some(3));
        assert_eq!(parse_runnable("0.52 1.10"), None);
    }

    #[test]
    fn the_averages_come_first() {
        assert_eq!(parse_averages("0.52 1.10 0.98 3/214 16022\n"), Some([0.52, 1.1]));
        assert_eq!(parse_averages("0.52"), None);
    }

    #[test]
    fn idle_time_counts_only_the_cpus_asked_for() {
        let stat = "cpu  0 9 9 999 99 0\ncpu0 1 2 3 100 10 6\ncpu1 1 2 3 200 20 6\ncpu10 1 2 3 400 40 6\nintr 5 0\n";
        assert_eq!(parse_idle(stat, &CpuSet::from_iter([0, 10])), Some(550));
        assert_eq!(parse_idle(stat, &CpuSet::from_iter([5])), None);
    }

    #[test]
    fn this_machine_answers() {
        assert!(runnable_threads().is_some());
        assert!(load_averages().is_some());
        assert!(idle_ticks(&(0..CpuSet::LIMIT).collect()).is_some());
    }
}
