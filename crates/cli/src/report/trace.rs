//! `--trace`: the run's timelines in Chrome's JSON trace event format, which Perfetto reads.

use std::io::Write;

use anyhow::Result;
use serde_json::{Value, json};
use trimtab_space::record::ProcessRecord;

use super::sampled::{self, Column, Grid, Places};
use super::summary::Summary;
use super::{LastRun, wording};
use crate::words::{shortened, time};

/// With more samples than this, neighbouring spans are merged.
const MOST_SAMPLES: usize = 100_000;
const LONGEST_NAME: usize = 200;
const NOTE: &str = "Slices are sampled, and are not launches. Within each span of a track, a slice is as long as the \
                    share of samples that saw it, and the order of slices means nothing.";

/// The tracks of a process, by their thread ids.
#[derive(Clone, Copy)]
enum Track {
    Process = 1,
    Regions,
    Choices,
}

pub fn write(out: &mut dyn Write, LastRun { summary, records }: &LastRun) -> Result<()> {
    let places = Places::of(&summary.regions);
    let samples: usize = records.iter().flat_map(|record| &record.timeline.spans).map(|span| 1 + span.seen.len()).sum();
    let merged = samples.div_ceil(MOST_SAMPLES).max(1);
    let mut separator = "";
    write!(out, r#"{{"displayTimeUnit":"ms","otherData":{},"traceEvents":["#, json!({ "note": NOTE }))?;
    for (index, record) in records.iter().enumerate() {
        // Ids are ours, since two hosts may give out the same. Viewers take a thread for one in every process.
        let pid = 4 * (index + 1);
        let mut process = Process { pid, start: record.started - summary.started.unwrap_or(0.0), events: Vec::new() };
        process.introduce(record);
        if sampled::has_timeline(record) {
            let (width, columns) = (record.timeline.step * merged as f64, record.timeline.spans.len().div_ceil(merged));
            let columns = sampled::columns(&[record], &places, Grid { origin: record.started, width, columns });
            process.add_samples(summary, &columns, width);
            process.add_load(&columns, width);
        }
        for event in process.events {
            write!(out, "{}\n{event}", std::mem::replace(&mut separator, ","))?;
        }
    }
    Ok(writeln!(out, "\n]}}")?)
}

struct Process {
    pid: usize,
    /// In seconds since the run's.
    start: f64,
    events: Vec<Value>,
}

impl Process {
    fn micros(&self, seconds: f64) -> u64 {
        ((self.start + seconds) * 1e6).round() as u64
    }

    fn event(&mut self, phase: &str, track: Track, name: &str, at: f64, args: Value) -> &mut Value {
        let (pid, tid, ts) = (self.pid, self.pid + track as usize, self.micros(at));
        self.events.push(json!({ "ph": phase, "pid": pid, "tid": tid, "ts": ts, "name": name, "args": args }));
        let last = self.events.len() - 1;
        &mut self.events[last]
    }

    fn slice(&mut self, track: Track, name: &str, (from, until): (f64, f64), args: Value) {
        let duration = self.micros(until).saturating_sub(self.micros(from));
        if duration > 0 {
            let event = self.event("X", track, &shortened(name, LONGEST_NAME), from, args);
            event["dur"] = duration.into();
            event["cat"] = if matches!(track, Track::Process) { "process" } else { "sampled" }.into();
        }
    }

    fn introduce(&mut self, record: &ProcessRecord) {
        let name = wording::process(record);
        self.event("M", Track::Process, "process_name", 0.0, json!({ "name": name }));
        self.event("M", Track::Process, "process_sort_index", 0.0, json!({ "sort_index": self.pid }));
        self.event("M", Track::Process, "thread_name", 0.0, json!({ "name": "process" }));
        let facts = json!({ "program": record.program, "host": record.host, "pid": record.pid, "rank": record.rank });
        self.slice(Track::Process, &name, (0.0, record.seconds), facts);
    }

    fn add_samples(&mut self, summary: &Summary, columns: &[Column], width: f64) {
        for (track, what) in [(Track::Regions, "regions"), (Track::Choices, "choices")] {
            let name = format!("{what} (sampled, in spans of {})", time(width));
            self.event("M", track, "thread_name", 0.0, json!({ "name": name }));
        }
        let (mut regions, mut choices) = (Vec::new(), Vec::new());
        for (index, column) in columns.iter().enumerate() {
            let mut seen: Vec<_> = column.seen.iter().collect();
            // Regions with one config then lie under one slice of it.
            seen.sort_by_key(|((region, config), _)| (config, region.is_none(), region));
            let mut from = index as f64 * width;
            for (&(region, config), seconds) in seen {
                let stretch = (from, from + seconds);
                join(&mut regions, (region, config), stretch);
                join(&mut choices, config, stretch);
                from = stretch.1;
            }
        }
        for ((region, config), stretch) in regions {
            let region = region.map(|place| &summary.regions[place]);
            let args = json!({ "choice": wording::config(config), "source": region.and_then(wording::position) });
            self.slice(Track::Regions, region.map_or("other regions", |region| &region.name), stretch, args);
        }
        for (config, stretch) in choices {
            self.slice(Track::Choices, &wording::config(config), stretch, json!(config));
        }
    }

    /// A counter keeps its value until the next, so only changes are written.
    fn add_load(&mut self, columns: &[Column], width: f64) {
        let mut last = None;
        for (index, column) in columns.iter().enumerate() {
            let Some(load) = column.load().map(|load| <[f64; 2]>::from(load).map(|it| (it * 100.0).round() / 100.0))
            else {
                continue;
            };
            if last.replace(load) != Some(load) || index + 1 == columns.len() {
                let args = json!({ "usable": load[0], "free": load[1] });
                self.event("C", Track::Process, "cores", index as f64 * width, args);
            }
        }
    }
}

/// Adds a stretch, or lengthens the last if that is of the same thing and ends where this begins.
fn join<T: PartialEq>(slices: &mut Vec<(T, (f64, f64))>, what: T, (from, until): (f64, f64)) {
    match slices.last_mut() {
        Some((last, (_, end))) if *last == what && from - *end < 1e-6 => *end = until,
        Some((_, (_, end))) => {
            // Sums of shares can pass a span's end by a rounding error, and slices of a track must not overlap.
            let from = from.max(*end);
            slices.push((what, (from, until.max(from))));
        }
        None => slices.push((what, (from, until))),
    }
}
