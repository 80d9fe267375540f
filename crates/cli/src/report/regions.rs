//! Merges the regions of many processes by site.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use trimtab_space::record::{ProcessRecord, RegionRecord};
use trimtab_space::{Config, Site};

use super::names;
use super::symbols::{self, Source};

#[derive(Serialize)]
pub struct Region {
    pub name: String,
    #[serde(flatten)]
    pub source: Source,
    pub module: String,
    pub site: Site,
    pub launches: u64,
    /// Summed over processes.
    pub seconds: f64,
    pub processes: usize,
    /// The team sizes.
    pub members: Vec<u32>,
    /// The mean over processes and team sizes, weighted by time.
    pub imbalance: Option<f64>,
    pub choices: Vec<Choice>,
    pub not_carried: Vec<String>,
    pub schedules: Vec<String>,
}

#[derive(Serialize)]
pub struct Choice {
    #[serde(flatten)]
    pub config: Config,
    pub why: String,
    pub launches: u64,
}

type Part<'a> = (&'a ProcessRecord, &'a RegionRecord);

/// Returns the regions, dearest first, and a sentence for each module that can no longer give their names.
pub fn merge(records: &[ProcessRecord]) -> (Vec<Region>, Vec<String>) {
    let mut parts: Vec<Part> =
        records.iter().flat_map(|record| record.regions.iter().map(move |region| (record, region))).collect();
    parts.sort_by_key(|(_, region)| &region.site);

    let (mut regions, mut notes) = (Vec::new(), Vec::new());
    for module in parts.chunk_by(|a, b| a.1.site.module == b.1.site.module) {
        let (first, region) = module[0];
        let offsets = module.iter().map(|(_, region)| region.site.offset).collect();
        let paths: BTreeSet<_> = module.iter().map(|(_, region)| region.module_path.as_str()).collect();
        let found = paths.iter().find_map(|path| symbols::look_up(path, &region.site.module, first.started, &offsets));
        if found.is_none() {
            notes.push(format!(
                "{} has changed or gone since the run, so its regions have no names.",
                region.module_path
            ));
        }
        let mut sources = found.unwrap_or_default();
        for site in module.chunk_by(|a, b| a.1.site == b.1.site) {
            regions.push(merge_site(site, sources.remove(&site[0].1.site.offset).unwrap_or_default()));
        }
    }
    regions.sort_by(|a, b| b.seconds.total_cmp(&a.seconds).then(b.launches.cmp(&a.launches)));
    (regions, notes)
}

fn merge_site(parts: &[Part], source: Source) -> Region {
    let all = || parts.iter().map(|&(_, region)| region);
    let (site, module) = (parts[0].1.site.clone(), parts[0].1.module_path.clone());

    let mut counts = BTreeMap::<_, u64>::new();
    for choice in all().flat_map(|region| &region.choices) {
        let launches = counts.entry((choice.config, &choice.why)).or_default();
        *launches = launches.saturating_add(choice.launches);
    }
    let mut choices: Vec<_> =
        counts.into_iter().map(|((config, why), launches)| Choice { config, why: why.clone(), launches }).collect();
    choices.sort_by_key(|choice| Reverse(choice.launches));

    let sampled = all().filter_map(|region| Some((region.imbalance?, region.seconds.max(1e-9))));
    let (sum, weight) =
        sampled.fold((0.0, 0.0), |(sum, total), (value, weight)| (sum + value * weight, total + weight));
    Region {
        name: names::region(&source, &module, site.offset),
        source,
        module,
        site,
        launches: all().fold(0, |sum, region| sum.saturating_add(region.launches)),
        seconds: all().map(|region| region.seconds).sum(),
        processes: parts.chunk_by(|a, b| std::ptr::eq(a.0, b.0)).count(),
        members: distinct(all().map(|region| region.members)),
        imbalance: (weight > 0.0).then(|| sum / weight),
        choices,
        not_carried: distinct(all().filter_map(|region| region.not_carried.clone())),
        schedules: distinct(all().filter_map(|region| region.schedule.clone())),
    }
}

/// The values in order, each once.
pub fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    values.collect::<BTreeSet<_>>().into_iter().collect()
}
