//! Regret against the best choice with hindsight. `--nocapture` prints the figures.

use crate::world::*;

const SEEDS: u64 = 20;
const RUNS: usize = 20_000;

/// 0 at `best`, and 1 at about three times or a third of it.
fn miss(position: f64, best: f64) -> f64 {
    ((position + 1.0) / best).ln().powi(2)
}

/// Checks the quiet machine, and the means over all seeds on the noisy one, whose histories it returns.
fn check(problem: Problem, most_search_runs: f64, most_regret: f64) -> Vec<History> {
    let histories: Vec<_> = (0..SEEDS).map(|seed| simulate(&problem, NOISY, seed, RUNS)).collect();
    let mean = |figure: &dyn Fn(&History) -> f64| histories.iter().map(figure).sum::<f64>() / SEEDS as f64;
    let (search, regret) = (mean(&|h| h.first_settled as f64), mean(&|h| h.regret(0..RUNS)));
    let worst = histories.iter().map(|h| h.regret(0..RUNS)).fold(0.0, f64::max);
    let quiet = simulate(&problem, QUIET, 0, RUNS);
    let (quiet_gap, quiet_regret) = (quiet.gap(quiet.first_settled), quiet.regret(0..RUNS));
    let percent = |share: f64| format!("{:.1}%", 100.0 * share);
    let figures = [quiet_gap, quiet_regret, mean(&|h| h.gap(h.first_settled)), regret, worst].map(percent);
    let (name, on_quiet, on_noisy) = (problem.name, figures[..2].join(" | "), figures[2..].join(" | "));
    println!("| {name} | {} | {on_quiet} | {search:.0} | {on_noisy} |", quiet.first_settled);
    assert!(quiet_gap < 0.01 && quiet_regret < 0.04, "without noise: gap {quiet_gap}, regret {quiet_regret}");
    assert!(search <= most_search_runs, "searched for {search} runs");
    assert!(regret <= most_regret && worst <= 3.0 * most_regret, "regret {regret}, at worst {worst}");
    histories
}

const FIVE_VARIANTS: Problem = Problem {
    name: "5 variants",
    axes: &[variants(5)],
    cost: |x, _| [2.0, 1.3, 8.0, 1.0, 1.5][x[0] as usize],
    least: |_| 1.0,
};

#[test]
fn a_few_variants() {
    for history in check(FIVE_VARIANTS, 30.0, 0.022) {
        assert!((0..5).all(|variant| history.points[..10].iter().any(|point| point.0 == variant)));
    }
}

#[test]
fn settled_retrials_take_a_hundredth() {
    let regret = simulate(&FIVE_VARIANTS, QUIET, 0, 100_000).regret(1000..100_000);
    assert!((0.008..0.012).contains(&regret), "{regret}");
}

#[test]
fn variants_closer_than_the_noise() {
    let cost = |x: &[f64], _| [1.08, 1.04, 1.0, 1.06][x[0] as usize];
    check(Problem { name: "4 variants within 8%", axes: const { &[variants(4)] }, cost, least: |_| 1.0 }, 110.0, 0.028);
}

#[test]
fn a_long_range() {
    let cost = |x: &[f64], _| 1.0 + 0.3 * miss(x[0], 90.0);
    check(Problem { name: "4,096 ordered values", axes: const { &[range(4096)] }, cost, least: |_| 1.0 }, 120.0, 0.035);
}

#[test]
fn a_cliff_just_past_the_best() {
    let cost = |x: &[f64], _| if x[0] > 2900.0 { 3.0 } else { 2.0 - x[0] / 2900.0 };
    check(
        Problem { name: "The same, with a cliff", axes: const { &[range(4096)] }, cost, least: |_| 1.0 },
        150.0,
        0.065,
    );
}

#[test]
fn many_parameters() {
    let axes = const { &[variants(4), range(1024), range(1024), range(8), variants(3)] };
    let cost = |x: &[f64], _| {
        [1.4, 1.0, 2.0, 1.2][x[0] as usize]
            * (1.0 + 0.1 * miss(x[1], 48.0) + 0.1 * miss(x[2], 300.0) + 0.2 * miss(x[3], 4.0))
            * [1.2, 1.3, 1.0][x[4] as usize]
    };
    check(Problem { name: "5 parameters, 100 million points", axes, cost, least: |_| 1.0 }, 850.0, 0.13);
}

#[test]
fn a_slanting_valley() {
    let cost = |x: &[f64], _| 1.0 + 0.4 * miss(x[0], x[1] + 1.0) + 0.05 * miss((x[0] + x[1]) / 2.0, 64.0);
    let axes = const { &[range(256), range(256)] };
    check(Problem { name: "2 ranges that must move together", axes, cost, least: |_| 1.0 }, 900.0, 0.08);
}

#[test]
fn a_variant_that_needs_other_settings() {
    let cost = |x: &[f64], _| {
        let (base, size) = [(1.4, 8.0), (1.0, 400.0), (1.8, 60.0)][x[0] as usize];
        base * (1.0 + 0.3 * miss(x[1], size))
    };
    let axes = const { &[variants(3), range(1024)] };
    check(Problem { name: "3 variants, each with its own best size", axes, cost, least: |_| 1.0 }, 350.0, 0.09);
}

#[test]
fn the_best_gets_worse() {
    let cost = |x: &[f64], run| [1.5, if run < RUNS / 2 { 1.0 } else { 3.0 }, 2.0][x[0] as usize];
    let least = |run| if run < RUNS / 2 { 1.0 } else { 1.5 };
    for history in
        check(Problem { name: "The best gets worse", axes: const { &[variants(3)] }, cost, least }, 30.0, 0.018)
    {
        assert_eq!(history.gap(RUNS / 2 + 60), 0.0);
    }
}

#[test]
fn a_loser_gets_better_unseen() {
    let cost = |x: &[f64], run| [1.0, if run < RUNS / 2 { 1.5 } else { 0.7 }, 30.0][x[0] as usize];
    let least = |run| if run < RUNS / 2 { 1.0 } else { 0.7 };
    let axes = const { &[variants(3)] };
    for history in check(Problem { name: "A loser gets better, beside a 30x one", axes, cost, least }, 30.0, 0.06) {
        assert_eq!(history.gap(RUNS - 1), 0.0);
    }
}

#[test]
fn the_best_size_drifts() {
    let cost = |x: &[f64], run| 1.0 + 0.3 * miss(x[0], 50.0 + run as f64 / 40.0);
    check(
        Problem { name: "The best size drifts 11-fold", axes: const { &[range(4096)] }, cost, least: |_| 1.0 },
        130.0,
        0.06,
    );
}

#[test]
fn load_that_comes_and_goes_starts_few_searches() {
    fn load(run: usize) -> f64 {
        1.0 + (run / 100 % 2) as f64
    }
    let cost = |x: &[f64], run| (FIVE_VARIANTS.cost)(x, run) * load(run);
    check(
        Problem { name: "5 variants, all halved or doubled every 100 runs", cost, least: load, ..FIVE_VARIANTS },
        30.0,
        0.035,
    );
}
