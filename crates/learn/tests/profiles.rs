//! Advice from the counters of a generated kernel.

use trimtab_learn::profiles::{Profiles, Run, apply, cross_validate};

const NAMES: [&str; 3] = ["tile", "layout", "variant"];

/// Each variant is bound by memory or not, which only the counter `misses` shows. Then the small tile is the fast one,
/// else the large one. Layout `rows` always wins.
fn runs(variants: std::ops::Range<u32>) -> Vec<Run> {
    let run = |index: u32| {
        let (variant, is_small, is_rows) = (index / 4, index.is_multiple_of(2), index % 4 < 2);
        let is_bound = variant.count_ones() % 2 == 0;
        let (tile, layout) = (if is_small { "8" } else { "64" }, if is_rows { "rows" } else { "columns" });
        Run {
            config: vec![tile.into(), layout.into(), format!("v{variant}")],
            counts: vec![(index * 7 % 5) as f32, if is_bound { 1e6 } else { 1e3 } + (index % 3) as f32],
            time: Some(if is_small == is_bound { 1.0 } else { 2.0 } * if is_rows { 1.0 } else { 4.0 }),
        }
    };
    (4 * variants.start..4 * variants.end).map(run).collect()
}

fn profiles(parameters: [&str; 3], counters: [&str; 2], runs: Vec<Run>) -> anyhow::Result<Profiles> {
    Profiles::new(parameters.map(String::from).into(), counters.map(String::from).into(), runs)
}

#[test]
fn the_counter_that_decides_is_found_and_scored_on_held_out_runs() {
    let verdict = cross_validate(&profiles(NAMES, ["noise", "misses"], runs(0..12)).unwrap()).unwrap();
    let [tile, layout, _] = &verdict.parameters[..] else { panic!("{verdict:?}") };
    assert_eq!((&tile.counters[..], tile.accuracy), (&["misses".to_owned()][..], Some(1.0)));
    assert!(tile.usual_accuracy.unwrap() <= 0.5, "{tile:?}");
    assert_eq!((layout.counters.len(), layout.accuracy), (0, Some(1.0)));
    let speeds = verdict.speeds.unwrap();
    assert_eq!((verdict.runs, speeds.fastest_in_training), (48, 1.0));
    assert_eq!(speeds.unchanged, (1.0 + 0.5 + 0.25 + 0.125) / 4.0);
    // Tile and variant are advised apart, so their values may not suit each other.
    assert!(speeds.advised > speeds.unchanged, "{speeds:?}");
}

#[test]
fn one_run_on_another_device_gets_advice_but_no_score() {
    let training = profiles(NAMES, ["noise", "misses"], runs(0..6)).unwrap();
    let run = Run { config: ["columns", "v0", "64"].map(String::from).into(), counts: vec![1e6, 0.0], time: Some(3.0) };
    let target = profiles(["layout", "variant", "tile"], ["l2_misses", "other"], vec![run]).unwrap();
    let refusal = apply(&training, &target, &[]).unwrap_err().to_string();
    assert!(refusal.contains("no counter alike"), "{refusal}");
    let verdict = apply(&training, &target, &[("l2_misses".into(), "misses".into())]).unwrap();
    assert_eq!(verdict.advice[..2], ["8", "rows"]);
    assert_eq!((verdict.speeds, verdict.parameters[0].accuracy), (None, None));
}

#[test]
fn a_table_that_cannot_teach_is_refused() {
    let refusal = |spoil: fn(&mut Vec<Run>)| {
        let mut runs = runs(0..4);
        spoil(&mut runs);
        profiles(NAMES, ["a", "b"], runs).and_then(|profiles| cross_validate(&profiles)).unwrap_err().to_string()
    };
    assert_eq!(refusal(|runs| runs[0].time = Some(0.0)), "the time of (8, rows, v0) is 0, but must be above 0");
    assert_eq!(
        refusal(|runs| runs.iter_mut().for_each(|run| run.time = None)),
        "no config has both a time and a count"
    );
    // Repeats are one config, so none is scored on its own twin.
    let twice = refusal(|runs| *runs = [&runs[..8], &runs[..8]].concat());
    assert_eq!(twice, "learning takes 12 profiled configs, and there are 8");
}
