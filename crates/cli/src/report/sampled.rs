//! Lays the timelines of any number of processes over one row of equal columns.

use std::collections::BTreeMap;

use trimtab_space::record::{ProcessRecord, Seen};
use trimtab_space::{Config, Site};

use super::regions::Region;

pub const WHY_NONE: &str = "The last run has no samples: it was over within a few milliseconds, no team had a second \
                            thread, or an earlier release recorded it.";

/// Equal stretches of time.
#[derive(Clone, Copy)]
pub struct Grid {
    /// When the first begins, in seconds since 1970.
    pub origin: f64,
    /// The seconds in each.
    pub width: f64,
    pub columns: usize,
}

/// What was sampled in one stretch. All figures are seconds, summed over processes.
#[derive(Clone, Default)]
pub struct Column {
    /// The time that the timelines cover.
    pub covered: f64,
    /// The time that was seen in each region, where its place among the merged ones is known, with each config.
    pub seen: BTreeMap<(Option<usize>, Config), f64>,
    sensed: f64,
    cores: f64,
    free: f64,
}

impl Column {
    /// The mean cores and free cores of a process.
    pub fn load(&self) -> Option<(f64, f64)> {
        (self.sensed > 0.0).then(|| (self.cores / self.sensed, self.free / self.sensed))
    }

    /// The time with each config, in the regions that count.
    pub fn by_config(&self, counts: impl Fn(Option<usize>) -> bool) -> BTreeMap<Config, f64> {
        let mut sums = BTreeMap::new();
        for (&(_, config), seconds) in self.seen.iter().filter(|((region, _), _)| counts(*region)) {
            *sums.entry(config).or_default() += seconds;
        }
        sums
    }
}

/// The place of each site among the merged regions.
pub struct Places<'a>(BTreeMap<&'a Site, usize>);

impl<'a> Places<'a> {
    pub fn of(regions: &'a [Region]) -> Places<'a> {
        Places(regions.iter().map(|region| &region.site).zip(0..).collect())
    }

    pub fn find(&self, site: &Site) -> Option<usize> {
        self.0.get(site).copied()
    }
}

pub fn has_timeline(record: &ProcessRecord) -> bool {
    record.timeline.step > 0.0 && !record.timeline.spans.is_empty()
}

pub fn columns(records: &[&ProcessRecord], places: &Places, grid: Grid) -> Vec<Column> {
    /// Less of a span than this is what rounding leaves in the next column.
    const SLIVER: f64 = 1e-6;
    let mut columns = vec![Column::default(); grid.columns];
    for record in records {
        let (timeline, offset) = (&record.timeline, record.started - grid.origin);
        let places: Vec<_> = record.regions.iter().map(|region| places.find(&region.site)).collect();
        for (index, span) in timeline.spans.iter().enumerate() {
            let from = offset + index as f64 * timeline.step;
            let until = (from + timeline.step).min(offset + record.seconds);
            let seconds = |seen: &Seen| f64::from(seen.2) / f64::from(Seen::WHOLE) * timeline.step;
            // Shares are rounded, and may come to a little more than the span.
            let whole = span.seen.iter().map(seconds).sum::<f64>().max(until - from);
            for (at, column) in columns.iter_mut().enumerate().skip((from / grid.width) as usize) {
                let begins = at as f64 * grid.width;
                let overlap = until.min(begins + grid.width) - from.max(begins);
                if begins >= until {
                    break;
                } else if overlap <= SLIVER * timeline.step {
                    continue;
                }
                column.covered += overlap;
                if let Some((cores, free)) = span.load {
                    column.sensed += overlap;
                    column.cores += overlap * f64::from(cores);
                    column.free += overlap * f64::from(free);
                }
                for seen @ &Seen(region, config, _) in &span.seen {
                    let Some(&config) = timeline.configs.get(config as usize) else { continue };
                    let place = region.and_then(|region| *places.get(region as usize)?);
                    *column.seen.entry((place, config)).or_default() += overlap * seconds(seen) / whole;
                }
            }
        }
    }
    columns
}
