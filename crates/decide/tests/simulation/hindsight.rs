//! How much longer programs take than with the best config for every site, size and load.

use std::ops::Range;

use crate::run::{Score, run};
use crate::scenario::{Level, Scenario};

const LOADS: [&str; 5] = ["idle", "one", "some", "all", "quota"];

fn column(level: Level, cores: u32) -> usize {
    match level.hogs {
        _ if level.quota.is_some() => 4,
        hogs if hogs == cores => 3,
        hogs => hogs.min(2) as usize,
    }
}

/// Prints a row for each machine size. Returns each row's whole score, and its score while idle.
fn table(title: &str, seeds: Range<u64>) -> [(Score, Score); 5] {
    let heads: String = LOADS.iter().map(|load| format!("{load:>7}")).collect();
    let mut text = format!("\nsimulated % over the best with hindsight, {title} {seeds:?}\n");
    text += &format!(
        "      | of all configs | of those the engine allows\ncores | overall  worst | overall  worst{heads}\n"
    );
    let rows = [2, 4, 16, 64, 256].map(|cores| {
        let (mut whole, mut by_load, mut worst) = (Score::default(), [Score::default(); 5], (0.0_f64, 0.0_f64));
        for seed in seeds.clone() {
            // Every other team is wider than the machine.
            let scenario = Scenario::new(cores, cores * if seed % 2 == 0 { 1 } else { 4 }, seed);
            let mut this = Score::default();
            for (score, &(level, _)) in run(&scenario).into_iter().zip(&scenario.levels) {
                this.add(score);
                by_load[column(level, cores)].add(score);
            }
            whole.add(this);
            worst = (worst.0.max(this.over_best()), worst.1.max(this.over_allowed()));
        }
        let cell = |score: &Score| if score.best > 0.0 { format!("{:.1}", score.over_allowed()) } else { "-".into() };
        let cells: String = by_load.iter().map(|score| format!("{:>7}", cell(score))).collect();
        let (all, allowed) = (whole.over_best(), whole.over_allowed());
        text += &format!("{cores:>5} |{all:>8.1}{:>7.1} |{allowed:>8.1}{:>7.1}{cells}\n", worst.0, worst.1);
        (whole, by_load[0])
    });
    print!("{text}");
    rows
}

/// The aim is 5% over the best of all configs, and it is not met. These bounds keep what has been reached.
fn hold(rows: [(Score, Score); 5]) {
    for (whole, idle) in rows {
        assert!(whole.over_best() < 15.0, "simulated: {:.1}% over the best config", whole.over_best());
        assert!(whole.over_allowed() < 7.0, "simulated: {:.1}% over the best allowed", whole.over_allowed());
        assert!(idle.over_allowed() < 8.0, "simulated: {:.1}% over the best allowed when idle", idle.over_allowed());
    }
}

#[test]
fn tuned_machines_stay_near_hindsight() {
    hold(table("seeds used in tuning", 0..16));
}

/// Do not tune on these seeds.
#[test]
fn unseen_machines_stay_near_hindsight() {
    hold(table("seeds never tuned on", 100..116));
}
