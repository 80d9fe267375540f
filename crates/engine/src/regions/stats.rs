//! What one tuner has seen. Its opener writes; whoever saves the record reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use trimtab_decide::Prior;
use trimtab_pool::Guarded;
use trimtab_space::record::{ChoiceRecord, RegionRecord, SizeRecord};
use trimtab_space::{Config, Why};

use super::{Dealt, IN_BLOCKS, SiteInfo};

/// A counter with one writer, which therefore needs no locked instruction.
#[derive(Default)]
pub struct Count(AtomicU64);

impl Count {
    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn add(&self, more: u64) {
        self.0.store(self.get().wrapping_add(more), Relaxed);
    }
}

#[derive(Default)]
#[repr(align(128))]
pub struct Stats {
    pub launches: Count,
    /// Observed time, scaled up for the launches that were not observed.
    pub estimated_ns: Count,
    /// Time in launches that the sentinel saw last from one tick to the next. It writes this.
    pub witnessed_ns: Count,
    pub details: Guarded<Details>,
    pub info: Arc<SiteInfo>,
    pub members: u32,
}

/// What changes seldom.
#[derive(Default)]
pub struct Details {
    /// Launches under each choice, up to the last change.
    choices: Vec<(Config, Why, u64)>,
    /// The present choice, and the number of launches before it.
    present: Option<(Config, Why, u64)>,
    /// Sums, over the timed launches, of the members' mean and longest running times.
    pub busy_ns: (u64, u64),
    pub dealt: Dealt,
    pub grain: u64,
    /// Why carrying was suspended or not allowed, though the code is proved.
    pub held_back: Option<&'static str>,
    pub learned: Option<Prior>,
    timed: Vec<Timed>,
}

/// Sums over some timed launches with one config.
#[derive(Clone, Copy)]
pub struct Timed {
    pub config: Config,
    pub launches: u64,
    pub iterations: u64,
    pub ns: u64,
}

impl Timed {
    pub fn none(config: Config) -> Timed {
        Timed { config, launches: 0, iterations: 0, ns: 0 }
    }

    pub fn add(&mut self, more: Timed) {
        self.launches += more.launches;
        self.iterations = self.iterations.saturating_add(more.iterations);
        self.ns += more.ns;
    }

    fn add_to(self, all: &mut Vec<Timed>) {
        match all.iter_mut().find(|other| other.config == self.config) {
            Some(other) => other.add(self),
            None => all.extend((self.launches > 0).then_some(self)),
        }
    }

    fn record(self) -> SizeRecord {
        let Timed { config, launches, iterations, ns } = self;
        SizeRecord { iterations: iterations / launches, config, launches, ns: (ns / launches) as f64 }
    }
}

impl Details {
    pub fn switch_to(&mut self, config: Config, why: Why, launches: u64) {
        if let Some((config, why, since)) = self.present.replace((config, why, launches)) {
            match self.choices.iter_mut().find(|choice| (choice.0, choice.1) == (config, why)) {
                Some(choice) => choice.2 += launches - since,
                None => self.choices.push((config, why, launches - since)),
            }
        }
    }

    pub fn config(&self) -> Option<Config> {
        self.present.map(|present| present.0)
    }

    /// Takes over what `timed` has gathered.
    pub fn take(&mut self, timed: &mut Timed) {
        std::mem::replace(timed, Timed::none(timed.config)).add_to(&mut self.timed);
    }

    fn schedule(&self) -> Option<String> {
        let stolen = self.dealt.stolen.then(|| "dynamic chunks in batches that idle members split".to_owned());
        let chosen = (self.dealt.open_iterations > 0).then(|| match self.grain {
            0 => "schedule(runtime) as dynamic".to_owned(),
            IN_BLOCKS => "schedule(runtime) as static".to_owned(),
            grain => format!("schedule(runtime) as dynamic, in chunks of up to {grain}"),
        });
        let parts: Vec<String> = chosen.into_iter().chain(stolen).collect();
        (!parts.is_empty()).then(|| parts.join("; "))
    }
}

/// One region's record, from the tuners that all the threads that opened it have for each size class.
pub fn record<'a>(classes: impl Iterator<Item = &'a [Arc<Stats>]> + Clone) -> Option<RegionRecord> {
    let tuners = classes.clone().flatten();
    let first = tuners.clone().next()?;
    let mut region = RegionRecord {
        site: first.info.site.clone(),
        module_path: first.info.module_path.clone(),
        members: first.members,
        not_carried: first.info.not_carried.clone(),
        ..RegionRecord::default()
    };
    let (mut mean, mut longest) = (0, 0);
    for stats in tuners {
        region.seconds += stats.estimated_ns.get().max(stats.witnessed_ns.get()) as f64 / 1e9;
        stats.details.with(|details| {
            let launches = stats.launches.get();
            region.launches += launches;
            if let Some((config, why, _)) = details.present {
                details.switch_to(config, why, launches);
            }
            for &(config, why, launches) in details.choices.iter().filter(|choice| choice.2 > 0) {
                match region.choices.iter_mut().find(|other| other.config == config && other.why == why.phrase()) {
                    Some(other) => other.launches += launches,
                    None => region.choices.push(ChoiceRecord { config, why: why.phrase().into(), launches }),
                }
            }
            (mean, longest) = (mean + details.busy_ns.0, longest + details.busy_ns.1);
            region.not_carried = region.not_carried.take().or(details.held_back.map(String::from));
            region.schedule = region.schedule.take().or_else(|| details.schedule());
        });
    }
    for class in classes {
        let mut sums = Vec::new();
        for stats in class {
            stats.details.with(|details| details.timed.iter().for_each(|timed| timed.add_to(&mut sums)));
        }
        region.sizes.extend(sums.into_iter().map(Timed::record));
    }
    region.imbalance = (longest > 0).then(|| 1.0 - mean as f64 / longest as f64);
    (region.launches > 0).then_some(region)
}
