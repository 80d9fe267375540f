//! What launches of like size cost on one thread and on several, from an ordinary run or from recordings.

use std::collections::BTreeMap;

use trimtab_learn::cases::Evidence;
use trimtab_space::Config;
use trimtab_space::home::Recording;
use trimtab_space::model::{Door, Feature};
use trimtab_space::record::SizeRecord;

use crate::record::site_names;
use crate::report::html::parts::LONGEST_NAME;
use crate::report::sampled::Places;
use crate::report::{LastRun, names, wording};
use crate::words::{count, shortened};

/// Launches of one site that have about the same size.
pub struct Class {
    /// Zero if they are not known.
    pub iterations: f64,
    pub launches: f64,
    /// The seconds of one launch on one thread.
    pub serial: Option<f64>,
    /// Those of the fastest way with more threads, and that way.
    pub parallel: Option<(f64, String)>,
}

pub struct Measured {
    pub name: String,
    pub classes: Vec<Class>,
}

/// Sites whose costs can be compared, by the source, team and load that they share.
pub type Situations = BTreeMap<String, Vec<Measured>>;

impl Class {
    /// From nanoseconds.
    fn new(iterations: f64, launches: f64, costs: impl Iterator<Item = (Config, f64)>, door: Door) -> Class {
        let costs: Vec<_> = costs.filter(|(_, ns)| *ns > 0.0).map(|(config, ns)| (config, ns / 1e9)).collect();
        let least = |is_serial: bool| {
            costs.iter().filter(|(config, _)| (config.threads == 1) == is_serial).min_by(|a, b| a.1.total_cmp(&b.1))
        };
        let way = |config: Config| match door {
            Door::Region => wording::config(config),
            Door::Loop => count(config.threads, "thread"),
        };
        let parallel = least(false).map(|&(config, seconds)| (seconds, way(config)));
        Class { iterations, launches, serial: least(true).map(|cost| cost.1), parallel }
    }

    /// How many times as fast threads were.
    pub fn speedup(&self) -> Option<f64> {
        Some(self.serial? / self.parallel.as_ref()?.0)
    }

    /// What its launches take at best.
    pub fn seconds(&self) -> f64 {
        let costs = self.serial.into_iter().chain(self.parallel.as_ref().map(|cost| cost.0));
        self.launches * costs.reduce(f64::min).unwrap_or(0.0)
    }
}

pub fn of_run(run: &LastRun) -> Situations {
    let places = Places::of(&run.summary.regions);
    let mut sites = BTreeMap::<_, BTreeMap<_, Vec<&SizeRecord>>>::new();
    for region in run.records.iter().flat_map(|record| &record.regions).filter(|region| region.members > 1) {
        let Some(place) = places.find(&region.site) else { continue };
        for size in region.sizes.iter().filter(|size| size.launches > 0) {
            let classes = sites.entry((region.members, place)).or_default();
            classes.entry(size.iterations.checked_ilog2()).or_default().push(size);
        }
    }
    let mut situations = Situations::new();
    for ((members, place), classes) in sites {
        let name = shortened(&run.summary.regions[place].name, LONGEST_NAME);
        let measured = Measured { name, classes: classes.values().map(|sizes| merge(sizes)).collect() };
        situations.entry(format!("last run, team of {members}")).or_default().push(measured);
    }
    situations
}

/// Sizes within an octave differ, so configs are compared by their time for an iteration.
fn merge(sizes: &[&SizeRecord]) -> Class {
    let launches: f64 = sizes.iter().map(|size| size.launches as f64).sum();
    let mean = sizes.iter().map(|size| size.iterations as f64 * size.launches as f64).sum::<f64>() / launches;
    let mut sums = BTreeMap::<Config, (f64, f64)>::new();
    for size in sizes {
        let (ns, iterations) = sums.entry(size.config).or_default();
        *ns += size.ns * size.launches as f64;
        *iterations += size.iterations.max(1) as f64 * size.launches as f64;
    }
    let costs = sums.into_iter().map(|(config, (ns, iterations))| (config, ns / iterations * mean.max(1.0)));
    Class::new(mean, launches, costs, Door::Region)
}

/// Also returns a sentence for each table that could not be read.
pub fn of_recordings(recordings: &[Recording]) -> (Situations, Vec<String>) {
    let evidence = Evidence::read(recordings);
    let names = site_names(&evidence, recordings);
    let mut sites = BTreeMap::<_, Vec<Class>>::new();
    for case in &evidence.cases {
        let features = &case.features;
        let situation = (&*case.program, features[Feature::Members] as u32, features.context().contended);
        let costs = case.costs.iter().map(|cost| (cost.setting.config, cost.ns));
        let class = Class::new(f64::from(features[Feature::Iterations]).max(0.0), case.launches, costs, case.door);
        sites.entry((situation, &*case.site)).or_default().push(class);
    }
    let mut situations = Situations::new();
    for (((program, members, is_contended), site), classes) in sites {
        let load = if is_contended { "beside other work" } else { "idle cores" };
        let situation = format!("{} recorded, team of {members}, {load}", shortened(program, LONGEST_NAME / 4));
        let name = shortened(names.get(site).map_or(names::file_name(site), String::as_str), LONGEST_NAME);
        situations.entry(situation).or_default().push(Measured { name, classes });
    }
    (situations, evidence.skipped)
}
