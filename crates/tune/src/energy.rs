//! The energy that the processors and memory use, from RAPL's counters in Linux's powercap interface.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

const POWERCAP: &str = "/sys/class/powercap";
/// Well under the minute or so in which a counter can go all the way round.
const READ_EVERY: Duration = Duration::from_secs(5);

/// Fails, with the cause, if energy cannot be measured on this machine.
pub fn check() -> anyhow::Result<()> {
    counters(Path::new(POWERCAP)).map(drop)
}

/// Counts from when it is started.
pub(crate) struct Meter {
    stop: Sender<()>,
    reader: JoinHandle<anyhow::Result<u64>>,
}

impl Meter {
    pub fn start() -> anyhow::Result<Meter> {
        Meter::start_at(Path::new(POWERCAP))
    }

    fn start_at(root: &Path) -> anyhow::Result<Meter> {
        let mut counters = counters(root)?;
        let (stop, stopped) = channel();
        let reader = thread::Builder::new().spawn(move || {
            let mut microjoules = 0;
            loop {
                let is_last = stopped.recv_timeout(READ_EVERY) != Err(RecvTimeoutError::Timeout);
                microjoules += counters.iter_mut().map(Counter::advance).sum::<anyhow::Result<u64>>()?;
                if is_last {
                    return Ok(microjoules);
                }
            }
        })?;
        Ok(Meter { stop, reader })
    }

    pub fn joules(self) -> anyhow::Result<f64> {
        drop(self.stop);
        Ok(self.reader.join().map_err(|_| anyhow!("the energy meter failed"))?? as f64 / 1e6)
    }
}

struct Counter {
    file: PathBuf,
    /// Where it starts again from 0.
    range: u64,
    last: u64,
}

impl Counter {
    fn open(zone: &Path) -> anyhow::Result<Counter> {
        let file = zone.join("energy_uj");
        Ok(Counter { last: number(&file)?, range: number(&zone.join("max_energy_range_uj"))?, file })
    }

    /// Microjoules since the last reading.
    fn advance(&mut self) -> anyhow::Result<u64> {
        let before = std::mem::replace(&mut self.last, number(&self.file)?);
        Ok(self.last.checked_sub(before).unwrap_or_else(|| self.range.saturating_sub(before) + self.last))
    }
}

/// Packages and their memory. `core` and `uncore` are parts of a package, but `dram` is not, though it is listed
/// under one. `psys` covers them all, and `intel-rapl-mmio` zones repeat the packages.
fn counters(root: &Path) -> anyhow::Result<Vec<Counter>> {
    let zones: Vec<_> = (fs::read_dir(root).into_iter().flatten().flatten())
        .filter(|entry| entry.file_name().to_string_lossy().starts_with("intel-rapl:"))
        .filter_map(|entry| Some((fs::read_to_string(entry.path().join("name")).ok()?, entry.path())))
        .collect();
    let has_packages = zones.iter().any(|(name, _)| name.starts_with("package"));
    let is_counted = |name: &str| match has_packages {
        true => name.starts_with("package") || name == "dram",
        false => name == "psys",
    };
    let counted = zones.iter().filter(|(name, _)| is_counted(name.trim()));
    let counters = counted.map(|(_, zone)| Counter::open(zone)).collect::<anyhow::Result<Vec<_>>>();
    let counters = counters.context("energy cannot be measured")?;
    ensure!(
        !counters.is_empty(),
        "energy cannot be measured: this machine has no RAPL counters under {}; virtual machines seldom do",
        root.display()
    );
    ensure!(counters.iter().any(|counter| counter.last > 0), "energy cannot be measured: the RAPL counters stay at 0");
    Ok(counters)
}

fn number(file: &Path) -> anyhow::Result<u64> {
    let text = fs::read_to_string(file).map_err(|error| unreadable(file, &error))?;
    text.trim().parse().map_err(|_| anyhow!("{} does not hold a number", file.display()))
}

fn unreadable(file: &Path, error: &io::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::PermissionDenied => {
            anyhow!("only root may read {}; an administrator can make it readable", file.display())
        }
        _ => anyhow!("cannot read {}: {error}", file.display()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The joules counted while each zone goes from one reading to another. Each wraps at 100 J.
    fn measured(zones: &[(&str, &str, &str, &str)]) -> anyhow::Result<f64> {
        let root = tempfile::tempdir()?;
        let set = |zone: &str, file: &str, text: &str| {
            fs::create_dir_all(root.path().join(zone))?;
            fs::write(root.path().join("new"), format!("{text}\n"))?;
            fs::rename(root.path().join("new"), root.path().join(zone).join(file))
        };
        for (zone, name, before, _) in zones {
            set(zone, "name", name)?;
            set(zone, "max_energy_range_uj", "100000000")?;
            set(zone, "energy_uj", &format!("{before}000000"))?;
        }
        let meter = Meter::start_at(root.path())?;
        zones.iter().try_for_each(|(zone, .., after)| set(zone, "energy_uj", &format!("{after}000000")))?;
        meter.joules()
    }

    #[test]
    fn each_joule_is_counted_once() {
        let psys = ("intel-rapl:2", "psys", "1", "90");
        let zones = [
            ("intel-rapl:0", "package-0", "10", "30"),
            ("intel-rapl:0:0", "core", "5", "20"),
            ("intel-rapl:0:1", "uncore", "5", "6"),
            ("intel-rapl:0:2", "dram", "1", "4"),
            ("intel-rapl:1", "package-1", "95", "5"),
            ("intel-rapl-mmio:0", "package-0", "10", "30"),
            psys,
        ];
        assert_eq!(measured(&zones).unwrap(), 20.0 + 3.0 + 10.0);
        assert_eq!(measured(&[psys]).unwrap(), 89.0);
    }

    #[test]
    fn a_refusal_names_its_cause() {
        let refusal = |zones| format!("{:#}", measured(zones).unwrap_err());
        assert!(refusal(&[]).contains("no RAPL counters"));
        assert!(refusal(&[("intel-rapl:0", "package-0", "0", "0")]).contains("stay at 0"));
        assert!(refusal(&[("intel-rapl:0", "package-0", "x", "0")]).contains("energy_uj does not hold a number"));
        assert!(unreadable(Path::new("f"), &ErrorKind::PermissionDenied.into()).to_string().contains("only root"));
    }
}
