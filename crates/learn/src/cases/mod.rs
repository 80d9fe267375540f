//! Turns recordings into cases: what each setting cost for launches that are alike.

mod merge;
mod table;

use std::collections::BTreeMap;
use std::sync::Arc;

use trimtab_space::home::Recording;
use trimtab_space::model::{Door, Feature, Features, Mode, Objective, Setting};

use merge::{Key, Sum};

/// What one setting cost in a case.
#[derive(Clone, Copy, Debug)]
pub struct Cost {
    /// The setting.
    pub setting: Setting,
    /// The nanoseconds of one launch of the case's mean size.
    pub ns: f64,
    /// How many launches that rests on.
    pub launches: f64,
}

/// The launches of one site of one program, with one size class, team, load and set of application features.
#[derive(Clone, Debug)]
pub struct Case {
    /// The program's name.
    pub program: Arc<str>,
    /// The kind of site.
    pub door: Door,
    /// The site's identity.
    pub site: Arc<str>,
    /// The path of the file that holds a region.
    pub module: Arc<str>,
    /// How many busy loops ran beside it.
    pub beside: Option<u32>,
    /// The means of the built-in features, with the work filled in.
    pub features: Features,
    /// The application features and counters.
    pub extras: Vec<(Arc<str>, f32)>,
    /// How many launches there were.
    pub launches: f64,
    /// Their share of the launches that differ only in the moment's conditions, such as the free cores.
    pub prevalence: f64,
    /// The settings that were measured. There is at least one.
    pub costs: Vec<Cost>,
}

impl Case {
    /// Whether settings can be compared.
    pub fn has_choice(&self) -> bool {
        self.costs.len() > 1
    }

    /// Each measured setting, with what `objective` makes of its time.
    pub fn prices(&self, objective: Objective) -> impl Iterator<Item = (Setting, f64)> {
        let alone_ns = f64::from(self.features[Feature::WorkNs]) * merge::phases(&self.features);
        self.costs.iter().map(move |&Cost { setting, ns, .. }| match objective {
            Objective::Time => (setting, ns),
            Objective::Efficiency => (setting, f64::from(setting.config.threads) * ns * ns / alone_ns),
        })
    }

    /// The price of `setting`, or that of the worst if it was not measured.
    pub fn price(&self, setting: Setting, objective: Objective) -> f64 {
        let measured = self.prices(objective).find(|(other, _)| *other == setting).map(|(_, price)| price);
        measured.unwrap_or_else(|| self.prices(objective).map(|(_, price)| price).fold(0.0, f64::max))
    }

    /// The lowest price.
    pub fn best(&self, objective: Objective) -> f64 {
        self.prices(objective).map(|(_, price)| price).fold(f64::INFINITY, f64::min)
    }

    /// An application feature or counter, or NaN.
    pub fn extra(&self, name: &str) -> f32 {
        self.extras.iter().find(|extra| *extra.0 == *name).map_or(f32::NAN, |extra| extra.1)
    }

    /// The features as a model with these extras sees them.
    pub fn features_with(&self, extras: &[String]) -> Features {
        let mut features = self.features;
        features.extras_mut().iter_mut().zip(extras).for_each(|(slot, name)| *slot = self.extra(name));
        features
    }
}

/// Launches that a frozen or tuned run gave one setting.
#[derive(Clone, Debug)]
pub struct Choice {
    /// The program's name.
    pub program: Arc<str>,
    /// How many busy loops ran beside it.
    pub beside: Option<u32>,
    /// The run's mode.
    pub mode: Mode,
    /// What was chosen.
    pub setting: Setting,
    /// How many launches there were.
    pub launches: f64,
    /// What they took together.
    pub total_ns: f64,
    /// The case that tells what they would have cost otherwise, and how many of its launches they amount to.
    pub like: Option<(Case, f64)>,
}

/// All that some recordings hold.
#[derive(Debug, Default)]
pub struct Evidence {
    /// From the exploring runs, in order of program, load and site.
    pub cases: Vec<Case>,
    /// From the other runs.
    pub choices: Vec<Choice>,
    /// How many rows were read.
    pub rows: usize,
    /// A sentence for each table that could not be read.
    pub skipped: Vec<String>,
}

impl Evidence {
    /// Reads one table at a time.
    pub fn read(recordings: &[Recording]) -> Evidence {
        let (mut evidence, mut names) = (Evidence::default(), table::Names::default());
        let mut sums = BTreeMap::<Mode, BTreeMap<Key, Box<Sum>>>::new();
        for recording in recordings {
            let program = names.get(&recording.about.program);
            for path in recording.tables() {
                match table::read(&path, &mut names) {
                    Err(error) => evidence.skipped.push(format!("skipped {}: {error:#}", path.display())),
                    Ok((mode, rows)) => {
                        evidence.rows += rows.len();
                        let sums = sums.entry(mode).or_default();
                        for row in rows {
                            let key = Key::new(&program, recording.about.beside, &row);
                            sums.entry(key).or_insert_with(|| Box::new(Sum::new(&row))).add(&row);
                        }
                    }
                }
            }
        }
        let explored = sums.remove(&Mode::Exploring).unwrap_or_default().into_iter();
        let mut explored: Vec<_> = explored.map(|(key, sum)| (sum.case(&key), key)).collect();
        for alike in explored.chunk_by_mut(|(_, a), (_, b)| (&a.subject, a.is_cold) == (&b.subject, b.is_cold)) {
            let launches: f64 = alike.iter().map(|(case, _)| case.launches).sum();
            alike.iter_mut().for_each(|(case, _)| case.prevalence = case.launches / launches);
        }
        for (mode, sums) in sums {
            evidence.choices.extend(sums.iter().flat_map(|(key, sum)| choices(mode, key, sum, &explored)));
        }
        evidence.cases = prefer_warm(explored);
        evidence
    }
}

/// First launches pay for cold caches, so they stand in only for a site whose later ones cannot be compared.
fn prefer_warm(explored: Vec<(Case, Key)>) -> Vec<Case> {
    let site = |case: &Case| (case.program.clone(), case.beside, case.site.clone());
    let mut kept = Vec::with_capacity(explored.len());
    for cases in explored.chunk_by(|(a, _), (b, _)| site(a) == site(b)) {
        let merit =
            |is_cold| cases.iter().filter(|(_, key)| key.is_cold == is_cold).map(|(case, _)| case.has_choice()).max();
        let use_cold = merit(true) > merit(false);
        kept.extend(cases.iter().map(|(_, key)| key.is_cold == use_cold));
    }
    explored.into_iter().zip(kept).filter(|(_, is_kept)| *is_kept).map(|((case, _), _)| case).collect()
}

fn choices(mode: Mode, key: &Key, sum: &Sum, explored: &[(Case, Key)]) -> Vec<Choice> {
    let from = explored.partition_point(|(_, other)| other.subject < key.subject);
    let alike = explored[from..].iter().take_while(|(_, other)| other.subject == key.subject);
    let closeness = |(case, other): &&(Case, Key)| (other.is_cold == key.is_cold, case.launches as u64);
    // Under another load there are other settings, and the chosen one would count as the worst of them.
    let comparable = alike.filter(|(case, other)| case.has_choice() && other.conditions == key.conditions);
    let closest = comparable.max_by_key(closeness).map(|(case, _)| case);
    let choice = |tally: &merge::Tally| Choice {
        program: key.subject.program.clone(),
        beside: key.subject.beside,
        mode,
        setting: tally.setting,
        launches: tally.launches,
        total_ns: tally.total_ns,
        like: closest.map(|case| (case.clone(), tally.size / merge::size(&case.features))),
    };
    sum.tallies.iter().map(choice).collect()
}
