//! Made-up runs, recordings, models and studies for the page and the trace.

use std::fs;

use serde_json::json;
use trimtab_space::home::{About, Recording, RunId};
use trimtab_space::model::{Door, Feature, Features, Mode, Setting};
use trimtab_space::params::{Outcome, Value};
use trimtab_space::record::{ProcessRecord, RegionRecord, Seen, SizeRecord, Span, Timeline};
use trimtab_space::recording::{Sample, table};
use trimtab_space::{Config, Context, Grain};
use trimtab_store::{Role, Trial};

use crate::report::process;
use crate::sandbox::Sandbox;

pub const TWO: Config = Config { threads: 2, ..Config::ALONE };

/// Iterations, a config and a launch's nanoseconds. One thread is twice as fast at 100 and half as fast at 400.
const COSTS: [(u64, Config, u64); 4] =
    [(100, Config::ALONE, 1000), (100, TWO, 2000), (400, Config::ALONE, 4000), (400, TWO, 2000)];

pub fn sizes() -> Vec<SizeRecord> {
    COSTS.map(|(iterations, config, ns)| SizeRecord { iterations, config, launches: 50, ns: ns as f64 }).into()
}

/// A rank that runs for 2 s. It is in its first region all the time, on two threads until half of its four cores are
/// taken after 1.5 s, and then on one.
pub fn rank(rank: u32, regions: Vec<RegionRecord>) -> ProcessRecord {
    let span = |index| match index < 150 {
        true => Span { load: Some((4.0, 4.0)), seen: vec![Seen(Some(0), 0, Seen::WHOLE)] },
        false => Span { load: Some((4.0, 2.0)), seen: vec![Seen(Some(0), 1, Seen::WHOLE)] },
    };
    let timeline = Timeline { step: 0.01, configs: vec![TWO, Config::ALONE], spans: (0..200).map(span).collect() };
    ProcessRecord { rank: Some(rank), seconds: 2.0, timeline, ..process(rank + 1, regions) }
}

pub fn save_run(sandbox: &Sandbox, records: &[ProcessRecord]) {
    let run = RunId::fresh();
    records.iter().for_each(|record| sandbox.home().save_record(&run, record).unwrap());
}

/// Records a Rust loop that has the costs of [`sizes`], after any run that there is.
pub fn save_recording(sandbox: &Sandbox, program: &str, site: &str) -> Recording {
    let (program, machine, started) = (program.into(), "here".into(), process(1, Vec::new()).started);
    let about = About { program, mode: Mode::Exploring, beside: None, team: None, size: None, machine, started };
    let sample = |(iterations, config, ns): (u64, Config, u64)| {
        let mut features = Features::default();
        features.set_situation(2, true, Context { cores: 2, free: 2, contended: false, starved: false });
        features[Feature::Iterations] = iterations as f32;
        Sample {
            door: Door::Loop,
            site: site.into(),
            module: String::new(),
            setting: Setting { config, grain: Grain::Coarse },
            is_cold: false,
            launches: 50,
            total_ns: 50 * ns,
            calm_ns: 50 * ns,
            features,
            extras: Vec::new(),
        }
    };
    let recording = Recording::create(&sandbox.home().recordings_path(), about).unwrap();
    fs::write(recording.dir.join("1.tsv"), table(Mode::Exploring, &COSTS.map(sample)).unwrap()).unwrap();
    recording
}

/// A study of a number, `size`, that trades the two objectives against each other, and of a text that does nothing.
pub fn save_study(sandbox: &Sandbox, program: &str, text: &str, objectives: [&str; 2], trials: i64, at: u64) {
    let trial = |index: i64| {
        let size = 1 + index * 7919 % trials;
        let config = [("size", Value::Int(size)), (text, Value::Text(format!("{text}{}", index % 3)))];
        let outcome = match size % 10 {
            0 => Outcome::Failed,
            // These are beaten by the size before.
            5 => Outcome::Costs(vec![size as f64, 0.0 - (size - 2) as f64]),
            _ => Outcome::Costs(vec![size as f64, 0.0 - size as f64]),
        };
        let role = if index == 1 { Role::Baseline } else { Role::Search };
        let trial = Trial::new(config.map(|(name, value)| (name.into(), value)).into(), outcome);
        Trial { role, at, ..trial }
    };
    let study = json!({
        "program": program, "machine": text, "plugin": "", "build": "", "setup": "", "command": [program, text],
        "space": {}, "objectives": objectives, "trials": (0..trials).map(trial).collect::<Vec<_>>(),
    });
    fs::write(sandbox.path("study.json"), json!({ "version": 1, "studies": [study] }).to_string()).unwrap();
    sandbox.output("$T history import study.json && rm study.json");
}

/// Writes the page, and returns it.
pub fn page(sandbox: &Sandbox, options: &str) -> String {
    assert_eq!(sandbox.output(&format!("$T report --html page.html {options}")), "");
    fs::read_to_string(sandbox.path("page.html")).unwrap()
}
