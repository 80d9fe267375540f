//! The process's record and profile, and saving them. No failure here reaches the program.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::{SystemTime, UNIX_EPOCH};

use trimtab_decide::Prior;
use trimtab_pool::now_ns;
use trimtab_sense::machine::{self, CpuSet};
use trimtab_space::Site;
use trimtab_space::home::{self, Home, RunId};
use trimtab_space::profile::{Learned, Profile};
use trimtab_space::record::ProcessRecord;

use super::SiteInfo;
use super::shared::lock;
use super::stats::{self, Stats};
use super::timeline::Sampler;

const MOST_NOTES: usize = 32;
const MOST_WITH_SIZES: usize = 32;

/// A site, a team size and a size class.
type Key = (Site, u32, u8);

pub struct Journal {
    home: Option<Home>,
    run: RunId,
    /// The record without its regions.
    heading: ProcessRecord,
    began: u64,
    /// It has a lock of its own, so that no tick waits for the journal.
    pub sampler: Arc<Mutex<Sampler>>,
    /// The stats of every tuner there has been. They are never freed; those of ended threads are handed on.
    regions: BTreeMap<Key, Vec<Arc<Stats>>>,
    enrolments: usize,
    profile_key: u64,
    /// What earlier runs learned, read at the first region.
    remembered: Option<BTreeMap<Key, Prior>>,
}

/// What is to be written, gathered so that writing needs no lock.
pub struct Snapshot {
    home: Home,
    run: RunId,
    record: ProcessRecord,
    profile: (u64, Profile),
}

impl Journal {
    pub fn new() -> Journal {
        let program = std::env::current_exe().unwrap_or_default();
        let mut hasher = DefaultHasher::new();
        (&program, machine::machine_kind()).hash(&mut hasher);
        let heading = ProcessRecord {
            program: program.to_string_lossy().into_owned(),
            host: machine::host_name(),
            pid: std::process::id(),
            rank: home::rank(),
            online_cpus: machine::online_cpus(),
            started: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs_f64(),
            ..ProcessRecord::default()
        };
        let (home, run, regions) = (Home::locate(), RunId::current(), BTreeMap::new());
        Journal {
            home,
            run,
            heading,
            began: now_ns(),
            sampler: Arc::new(Mutex::new(Sampler::new(now_ns()))),
            regions,
            enrolments: 0,
            profile_key: hasher.finish(),
            remembered: None,
        }
    }

    pub fn note(&mut self, note: String) {
        add_once(&mut self.heading.notes, note);
    }

    pub fn limit(&mut self, limit: String) {
        add_once(&mut self.heading.limits, limit);
    }

    pub fn set_cpus(&mut self, cpus: &CpuSet) {
        self.heading.cpus = cpus.iter().collect();
    }

    /// Stats for a new tuner, and the best that is known of its site.
    pub fn enrol(&mut self, info: &Arc<SiteInfo>, members: u32, size_class: u8) -> (Arc<Stats>, Option<Prior>) {
        let key = (info.site.clone(), members, size_class);
        let remembered = self.remembered().get(&key).copied();
        let all = self.regions.entry(key).or_default();
        // A recursion has a tuner at every level, so only a few are looked at, and other ones each time.
        self.enrolments += 1;
        let from = self.enrolments % all.len().saturating_sub(7).max(1);
        let few = &all[from..all.len().min(from + 8)];
        let prior = learned(few).or(remembered);
        if let Some(unused) = few.iter().find(|stats| Arc::strong_count(stats) == 1) {
            return (Arc::clone(unused), prior);
        }
        let stats = Arc::new(Stats { info: Arc::clone(info), members, ..Stats::default() });
        all.push(Arc::clone(&stats));
        (stats, prior)
    }

    fn remembered(&mut self) -> &BTreeMap<Key, Prior> {
        self.remembered.get_or_insert_with(|| {
            let profile = self.home.as_ref().and_then(|home| home.load_profile(self.profile_key)).unwrap_or_default();
            let entry = |Learned { site, members, size_class, work_ns, idle_threads }| {
                ((site, members, size_class), Prior { work_ns, idle_threads })
            };
            profile.sites.into_iter().map(entry).collect()
        })
    }

    pub fn snapshot(&mut self, finished: bool) -> Option<Snapshot> {
        /// An interpreter's profile serves all its scripts, so sites of other runs are kept, up to a point.
        const MOST_SITES: usize = 4096;
        let home = self.home.clone().filter(|_| !self.heading.finished)?;
        self.heading.finished = finished;
        let classes: Vec<_> = self.regions.iter().collect();
        let of_teams = classes.chunk_by(|(a, _), (b, _)| (&a.0, a.1) == (&b.0, b.1));
        let mut regions: Vec<_> = of_teams
            .filter_map(|classes| Some((stats::record(classes.iter().map(|class| &class.1[..]))?, classes)))
            .collect();
        if regions.is_empty() && self.heading.notes.is_empty() {
            return None;
        }
        regions.sort_by(|a, b| b.0.seconds.total_cmp(&a.0.seconds));
        let fresh = regions.iter().flat_map(|(_, classes)| *classes);
        let fresh = fresh.filter_map(|&(key, all)| Some((key.clone(), learned(all)?)));
        let is_stale = |key: &Key| self.regions.get(key).is_none_or(|all| learned(all).is_none());
        let older =
            self.remembered.iter().flatten().filter(|(key, _)| is_stale(key)).map(|(key, prior)| (key.clone(), *prior));
        let entry = |((site, members, size_class), Prior { work_ns, idle_threads })| Learned {
            site,
            members,
            size_class,
            work_ns,
            idle_threads,
        };
        let sites =
            fresh.chain(older).filter(|((_, members, _), _)| *members > 1).take(MOST_SITES).map(entry).collect();

        let mut record = self.heading.clone();
        record.seconds = (now_ns() - self.began) as f64 / 1e9;
        if regions.iter().any(|(region, _)| region.members == 1)
            && regions.iter().all(|(region, _)| region.members == 1)
        {
            record.limits.push("Every team had one member, so there was nothing to choose.".into());
        }
        record.regions = regions.into_iter().map(|(region, _)| region).collect();
        // Sizes are the bulk of a record, and a run has room for thousands of ranks only without them.
        let with_sizes = if record.rank.unwrap_or(0) == 0 { MOST_WITH_SIZES } else { 0 };
        record.regions.iter_mut().skip(with_sizes).for_each(|region| region.sizes.clear());
        let sampler = lock(&self.sampler).clone();
        record.timeline = sampler.into_timeline(now_ns(), &record.regions);
        Some(Snapshot { home, run: self.run, record, profile: (self.profile_key, Profile { sites }) })
    }
}

fn add_once(sentences: &mut Vec<String>, sentence: String) {
    if sentences.len() < MOST_NOTES && !sentences.contains(&sentence) {
        sentences.push(sentence);
    }
}

fn learned(tuners: &[Arc<Stats>]) -> Option<Prior> {
    let busiest = tuners.iter().max_by_key(|stats| stats.launches.get())?;
    busiest.details.with(|details| details.learned)
}

impl Snapshot {
    pub fn save(self, prune: bool) {
        let _ = self.home.save_record(&self.run, &self.record);
        if !self.profile.1.sites.is_empty() {
            let _ = self.home.save_profile(self.profile.0, &self.profile.1);
        }
        if prune {
            self.home.prune();
        }
    }
}
