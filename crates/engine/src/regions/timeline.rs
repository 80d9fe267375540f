//! The load and the open region over time, as the sentinel sees them. A launch does nothing for it.
//!
//! Each look stands for the time until the next. Looks are summed in buckets of equal length, and when those run out
//! neighbours are merged, so a run of any length fits.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ptr;

use trimtab_space::record::{RegionRecord, Seen, Span, Timeline};
use trimtab_space::{Config, Context};

use super::stats::Stats;
use super::watch::{Open, Watch};

const FIRST_STEP_NS: u64 = 5_000_000;
const MOST_BUCKETS: usize = 256;
/// How many entries a bucket keeps, and how many it may have while it fills.
const KEPT: usize = 8;
const FILLING: usize = 64;

#[derive(Clone)]
pub struct Sampler {
    began: u64,
    step: u64,
    buckets: Vec<Bucket>,
    last: Option<Look>,
    /// The opener that was sampled last. Those with an open region take turns, one at each look.
    turn: usize,
}

#[derive(Clone, Copy)]
struct Look {
    at: u64,
    /// Unknown while the sentinel dozes.
    load: Option<Context>,
    region: Option<Sighting>,
}

#[derive(Clone, Copy)]
struct Sighting {
    open: Open,
    config: Config,
    /// When the launch was first seen, and the time that its region had taken by then.
    first: (u64, u64),
}

#[derive(Clone, Default)]
struct Bucket {
    sensed_ns: f64,
    core_ns: f64,
    free_ns: f64,
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    /// None for the regions that found no room.
    stats: Option<&'static Stats>,
    config: Config,
    ns: u64,
}

impl Sampler {
    pub fn new(began: u64) -> Sampler {
        Sampler { began, step: FIRST_STEP_NS, buckets: Vec::new(), last: None, turn: 0 }
    }

    /// Takes one sample from what the watches have just seen.
    pub fn look(&mut self, now: u64, watches: &[Watch], load: Option<Context>) {
        let mut turns = (1..=watches.len()).map(|ahead| (self.turn + ahead) % watches.len());
        let (turn, open) = turns.find_map(|turn| Some((turn, watches[turn].launch?))).unzip();
        self.turn = turn.unwrap_or(self.turn);
        self.note(now, open, load);
    }

    fn note(&mut self, now: u64, open: Option<Open>, load: Option<Context>) {
        let same = self.last.and_then(|last| last.region).filter(|seen| Some(seen.open) == open);
        self.account(now, same.is_some());
        let region = open.and_then(|open @ Open(stats, _)| {
            let first = same.map_or((now, stats.estimated_ns.get()), |seen| seen.first);
            Some(Sighting { open, config: stats.details.with(|details| details.config())?, first })
        });
        self.last = Some(Look { at: now, load, region });
    }

    /// Counts the time since the last look.
    fn account(&mut self, now: u64, is_still_open: bool) {
        let Some(Look { at, load, region }) = self.last.take() else { return };
        self.spread(at, now, |bucket, ns| {
            if let Some(Context { cores, free, .. }) = load {
                bucket.sensed_ns += ns as f64;
                bucket.core_ns += ns as f64 * f64::from(cores);
                bucket.free_ns += ns as f64 * f64::from(free);
            }
        });
        let Some(Sighting { open: Open(stats, _), config, first }) = region else { return };
        // A doze is too long to guess at, but a launch that lasted into one has timed itself.
        let timed_end = first.0.saturating_add(stats.estimated_ns.get().wrapping_sub(first.1));
        let until = if load.is_some() || is_still_open { now } else { timed_end.min(now) };
        self.spread(at, until, |bucket, ns| {
            bucket.add(Entry { stats: Some(stats), config, ns });
            if bucket.entries.len() > FILLING {
                bucket.trim(FILLING / 2);
            }
        });
    }

    /// Gives each bucket its part of a stretch of time.
    fn spread(&mut self, from: u64, until: u64, mut add: impl FnMut(&mut Bucket, u64)) {
        let (mut from, until) = (from.saturating_sub(self.began), until.saturating_sub(self.began));
        while until.div_ceil(self.step) > MOST_BUCKETS as u64 {
            self.buckets = self.buckets.chunks(2).map(Bucket::merged).collect();
            self.step *= 2;
        }
        while from < until {
            let index = (from / self.step) as usize;
            if index >= self.buckets.len() {
                self.buckets.resize_with(index + 1, Bucket::default);
            }
            let end = until.min((index as u64 + 1) * self.step);
            add(&mut self.buckets[index], end - from);
            from = end;
        }
    }

    /// The timeline up to `now`, for a record with these regions.
    pub fn into_timeline(mut self, now: u64, regions: &[RegionRecord]) -> Timeline {
        self.account(now, false);
        let places: BTreeMap<_, u32> = regions.iter().map(|region| (&region.site, region.members)).zip(0..).collect();
        let mut timeline = Timeline { step: self.step as f64 / 1e9, ..Timeline::default() };
        for mut bucket in self.buckets {
            bucket.trim(KEPT);
            let mean = |sum: f64| (sum / bucket.sensed_ns * 100.0).round() as f32 / 100.0;
            let load = (bucket.sensed_ns > 0.0).then(|| (mean(bucket.core_ns), mean(bucket.free_ns)));
            let mut seen = Vec::new();
            for Entry { stats, config, ns } in bucket.entries {
                let known = timeline.configs.iter().position(|&other| other == config);
                let index = known.unwrap_or(timeline.configs.len());
                timeline.configs.extend(known.is_none().then_some(config));
                let region = stats.and_then(|stats| places.get(&(&stats.info.site, stats.members)).copied());
                let share = (ns as f64 / self.step as f64 * f64::from(Seen::WHOLE)).round() as u16;
                seen.extend((share > 0).then_some(Seen(region, index as u32, share)));
            }
            timeline.spans.push(Span { load, seen });
        }
        timeline
    }
}

impl Bucket {
    fn merged(parts: &[Bucket]) -> Bucket {
        let mut whole = Bucket::default();
        for part in parts {
            whole.sensed_ns += part.sensed_ns;
            whole.core_ns += part.core_ns;
            whole.free_ns += part.free_ns;
            part.entries.iter().for_each(|&entry| whole.add(entry));
        }
        whole.trim(2 * KEPT);
        whole
    }

    fn add(&mut self, entry: Entry) {
        let key = |entry: &Entry| (entry.stats.map(ptr::from_ref), entry.config);
        match self.entries.iter_mut().find(|other| key(other) == key(&entry)) {
            Some(other) => other.ns += entry.ns,
            None => self.entries.push(entry),
        }
    }

    /// The regions that were seen least lose their names, and keep their time and config. Only if there are more
    /// configs than room is the rarest counted as the next.
    fn trim(&mut self, most: usize) {
        while self.entries.len() > most {
            self.entries.sort_by_key(|entry| (entry.stats.is_some(), Reverse(entry.ns)));
            let Some(least) = self.entries.pop() else { return };
            let config = self.entries.last().filter(|_| least.stats.is_none()).map_or(least.config, |next| next.config);
            self.add(Entry { stats: None, config, ..least });
        }
    }
}

#[cfg(test)]
mod tests {
    use trimtab_space::Why;

    use super::*;

    const MS: u64 = 1_000_000;

    /// A region that is known by the size of its team, and runs on this many threads.
    fn region(members: u32, threads: u32) -> &'static Stats {
        let stats = Box::leak(Box::new(Stats { members, ..Stats::default() }));
        stats.details.with(|details| details.switch_to(Config { threads, ..Config::ALONE }, Why::Measured, 0));
        stats
    }

    fn load(free: u32) -> Option<Context> {
        Some(Context { cores: 4, free, contended: free < 4, starved: false })
    }

    fn finish(sampler: Sampler, now: u64, regions: u32) -> Timeline {
        let regions: Vec<_> = (0..regions).map(|members| RegionRecord { members, ..RegionRecord::default() }).collect();
        sampler.into_timeline(now, &regions)
    }

    fn seconds(timeline: &Timeline, counts: impl Fn(Option<u32>, u32) -> bool) -> f64 {
        let all = timeline.spans.iter().flat_map(|span| &span.seen);
        let counted = all.filter(|seen| counts(seen.0, timeline.configs[seen.1 as usize].threads));
        counted.map(|seen| f64::from(seen.2) / f64::from(Seen::WHOLE) * timeline.step).sum()
    }

    #[test]
    fn a_long_run_of_many_regions_stays_small_and_keeps_its_time() {
        let regions: Vec<_> = (0..3000).map(|index| region(index, 1 + u32::from(index == 0))).collect();
        let (mut sampler, ticks) = (Sampler::new(0), 40_000);
        for tick in 0..ticks {
            let stats = regions[if tick % 4 == 0 { 0 } else { 1 + tick as usize % 2999 }];
            sampler.note(5 * MS * tick, Some(Open(stats, tick)), load(if tick < ticks / 2 { 4 } else { 1 }));
        }
        assert!(sampler.buckets.iter().all(|bucket| bucket.entries.len() <= FILLING));
        let timeline = finish(sampler, 5 * MS * ticks, 3000);
        assert!((MOST_BUCKETS / 2..=MOST_BUCKETS).contains(&timeline.spans.len()));
        assert!(timeline.spans.iter().all(|span| span.seen.len() <= KEPT));
        assert!((seconds(&timeline, |region, _| region == Some(0)) - 50.0).abs() < 0.5);
        assert!((seconds(&timeline, |_, threads| threads == 1) - 150.0).abs() < 0.5);
        let load_at = |seconds: f64| timeline.spans[(seconds / timeline.step) as usize].load;
        assert_eq!([load_at(98.0), load_at(102.0)], [Some((4.0, 4.0)), Some((4.0, 1.0))]);
    }

    #[test]
    fn more_configs_than_room_lose_no_time() {
        let mut sampler = Sampler::new(0);
        (0..100).for_each(|tick| sampler.note(tick * MS / 20, Some(Open(region(0, tick as u32), 1)), load(4)));
        let timeline = finish(sampler, 5 * MS, 1);
        assert_eq!(timeline.spans[0].seen.len(), KEPT);
        assert!((seconds(&timeline, |_, _| true) - 0.005).abs() < 1e-9);
    }

    #[test]
    fn a_launch_that_ends_in_a_doze_counts_for_what_it_took() {
        let (mut sampler, stats) = (Sampler::new(0), region(0, 2));
        for (ms, load) in [(0, load(4)), (250, None), (2250, None)] {
            sampler.note(ms * MS, Some(Open(stats, 1)), load);
        }
        stats.estimated_ns.add(3000 * MS);
        let timeline = finish(sampler, 4000 * MS, 1);
        assert!((seconds(&timeline, |_, _| true) - 3.0).abs() < 0.01);
        assert_eq!(timeline.spans.last(), Some(&Span::default()));
    }

    #[test]
    fn a_year_between_looks_takes_no_more_room() {
        let (mut sampler, year) = (Sampler::new(0), 365 * 86_400_000 * MS);
        sampler.note(0, None, load(4));
        assert!((MOST_BUCKETS / 2..=MOST_BUCKETS).contains(&finish(sampler, year, 0).spans.len()));
    }
}
