//! The model-based search on made-up functions.

use std::collections::HashSet;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use trimtab_search::{Ask, Method, Past, Search, Setup};
use trimtab_space::params::{Config, Domain, Outcome, Parameter, Space, Value};

fn parameter(name: &str, domain: Domain) -> Parameter {
    Parameter { name: name.into(), domain, default: None, when: None }
}

fn integers(name: &str, low: i64, high: i64) -> Parameter {
    parameter(name, Domain::Integers { low, high, step: 1, log: false })
}

fn reals(name: &str, low: f64, high: f64, log: bool) -> Parameter {
    parameter(name, Domain::Reals { low, high, log })
}

fn categories(name: &str, values: &[&str]) -> Parameter {
    parameter(name, Domain::Categories(values.iter().map(|value| Value::parse(value)).collect()))
}

fn setup(parameters: Vec<Parameter>, constraints: &[&str]) -> Setup {
    let space = Space::new(parameters, constraints.iter().map(|&text| text.into()).collect()).unwrap();
    Setup { space, seed: 1, objectives: 1, start: None, history: Vec::new() }
}

/// Four parameters from 0 to 19.
fn cube() -> Setup {
    setup(["a", "b", "c", "d"].map(|name| integers(name, 0, 19)).into(), &[])
}

fn numbers(config: &Config) -> Vec<f64> {
    config.values().filter_map(Value::number).collect()
}

/// A random search of the cube needs about 1,800 trials to bring this down to 4.
fn bowl(config: &Config) -> f64 {
    numbers(config).iter().zip([13.0, 5.0, 11.0, 6.0]).map(|(x, centre)| (x - centre).powi(2)).sum()
}

fn cost(cost: f64) -> Outcome {
    Outcome::Costs(vec![cost])
}

fn ask(search: &mut Box<dyn Search>) -> Config {
    match search.ask() {
        Ask::Try(config) => config,
        other => panic!("{other:?}"),
    }
}

/// Runs until so many trials were not excluded, and checks that every config is allowed and new.
fn run(setup: Setup, budget: usize, mut evaluate: impl FnMut(&Config) -> Outcome) -> Past {
    let space = setup.space.clone();
    let mut search = Method::Model.start(setup);
    let (mut trials, mut seen, mut spent) = (Past::new(), HashSet::new(), 0);
    while spent < budget && trials.len() < 1000 {
        let Ask::Try(config) = search.ask() else { break };
        assert!(space.allows(&config) && seen.insert(config.clone()), "{config:?}");
        let outcome = evaluate(&config);
        search.tell(&config, &outcome);
        spent += usize::from(outcome != Outcome::Excluded);
        trials.push((config, outcome));
    }
    trials
}

fn least(trials: &Past, of: impl Fn(&Config) -> f64) -> f64 {
    let measured = trials.iter().filter(|(_, outcome)| matches!(outcome, Outcome::Costs(_)));
    measured.map(|(config, _)| of(config)).fold(f64::INFINITY, f64::min)
}

/// Checks the median of three searches, as any one may be unlucky.
fn assert_usually_below(bound: f64, setup: Setup, search: impl Fn(Setup) -> f64) {
    let found = [1, 2, 3].map(|seed| search(Setup { seed, ..setup.clone() }));
    assert!(found.iter().filter(|&&found| found < bound).count() >= 2, "{found:?}");
}

fn sample_of_cube(count: usize, evaluate: impl Fn(&Config) -> f64) -> Past {
    let mut rng = SmallRng::seed_from_u64(7);
    let mut draw = || ["a", "b", "c", "d"].map(|name| (name.to_owned(), Value::Int(rng.random_range(0..20)))).into();
    (0..count).map(|_| draw()).map(|config: Config| (config.clone(), cost(evaluate(&config)))).collect()
}

#[test]
fn most_searches_reach_the_bottom_of_a_bowl_in_45_trials() {
    let found = (0..5).map(|seed| least(&run(Setup { seed, ..cube() }, 45, |config| cost(bowl(config))), bowl));
    assert!(found.filter(|&least| least <= 4.0).count() >= 3);
}

#[test]
fn the_unit_of_costs_does_not_matter() {
    let configs = |scale: f64| -> Vec<Config> {
        let trials = run(cube(), 40, |config| cost(scale * (bowl(config) - 100.0)));
        trials.into_iter().map(|(config, _)| config).collect()
    };
    assert_eq!(configs(1.0), configs(2f64.powi(1000)));
}

#[test]
fn most_searches_leave_a_wide_plateau_for_a_narrow_valley() {
    let names = ["flat", "poor", "bad", "worse", "fussy"];
    let mut parameters: Vec<Parameter> = ["a", "b", "c", "d", "e"].map(|name| integers(name, 0, 9)).into();
    parameters.push(categories("method", &names));
    let time = |config: &Config| {
        let x = numbers(config);
        let ripple = 1.0 + 0.004 * (x[0] + 3.0 * x[1] + 7.0 * x[2] + 11.0 * x[3] + 13.0 * x[4]).sin();
        let times = [2.0, 3.0, 4.0, 5.0, if x[1] > 5.0 && x[2] > 2.0 { 1.0 } else { 6.0 }];
        let method = names.iter().position(|&name| config["method"] == Value::parse(name)).unwrap();
        times[method] * ripple * if x[0] > 4.0 { 8.0 } else { 1.0 }
    };
    let search = |seed| run(Setup { seed, ..setup(parameters.clone(), &[]) }, 80, |config| cost(time(config)));
    // One random draw in 36 lies in the valley.
    let escapes = (0..20).filter(|&seed| least(&search(seed), time) < 1.5).count();
    assert!(escapes >= 16, "{escapes}");
}

#[test]
fn values_count_however_they_are_spelt() {
    let as_reals = |config: &Config| -> Config {
        config.iter().map(|(name, value)| (name.clone(), Value::Real(value.number().unwrap()))).collect()
    };
    let past = sample_of_cube(50, bowl);
    let start = past[0].0.clone();
    assert_eq!(ask(&mut Method::Model.start(Setup { start: Some(as_reals(&start)), ..cube() })), start);
    let respelt = past.iter().map(|(config, outcome)| (as_reals(config), outcome.clone())).collect();
    let given = |past| run(Setup { history: vec![past], ..cube() }, 3, |config| cost(bowl(config)));
    assert_eq!(given(respelt), given(past));
}

#[test]
fn configs_that_the_space_does_not_allow_teach_it_nothing() {
    let mut told = Method::Model.start(cube());
    told.tell(&[("a".to_owned(), Value::Int(3))].into(), &cost(1.0));
    assert_eq!(ask(&mut told), ask(&mut Method::Model.start(cube())));
}

#[test]
fn seeds_differ() {
    assert_ne!(run(cube(), 3, |_| cost(0.0)), run(Setup { seed: 2, ..cube() }, 3, |_| cost(0.0)));
}

#[test]
fn searches_real_logarithmic_and_huge_ranges() {
    let huge = parameter("size", Domain::Integers { low: 1, high: i64::MAX, step: 1, log: true });
    let parameters = vec![reals("rate", 1e-9, 1.0, true), huge, integers("whole", i64::MIN, i64::MAX)];
    let distance = |config: &Config| {
        let x = numbers(config);
        ((x[0].log10() + 6.0) / 9.0).hypot((x[1].log10() - 5.0) / 19.0).hypot((x[2] - 3e18) / 1.8e19)
    };
    // A random search comes this near one time in twenty.
    assert_usually_below(0.06, setup(parameters, &[]), |setup| least(&run(setup, 50, |c| cost(distance(c))), distance));
}

#[test]
fn searches_conditional_parameters() {
    let only = |kind: &str, parameter| Parameter { when: Some(format!("kind == '{kind}'")), ..parameter };
    let parameters = vec![
        categories("kind", &["plain", "tiled", "split"]),
        only("tiled", integers("tile", 1, 1000)),
        only("split", reals("share", 0.0, 1.0, false)),
    ];
    let time = |config: &Config| match (config.get("tile"), config.get("share")) {
        (Some(tile), _) => (tile.number().unwrap() - 700.0).abs() / 100.0,
        (_, Some(share)) => 3.0 + share.number().unwrap(),
        _ => 5.0,
    };
    assert_usually_below(0.05, setup(parameters, &[]), |setup| least(&run(setup, 30, |c| cost(time(c))), time));
}

#[test]
fn searches_within_constraints_that_one_config_in_a_billion_meets() {
    let parameters = ["a", "b", "c", "d", "e", "f"].map(|name| integers(name, 1, 1000)).into();
    let distance = |config: &Config| numbers(config).iter().map(|x| (x - 300.0).powi(2)).sum::<f64>().sqrt();
    // Forty even draws from the allowed configs come within 190 as often as not.
    assert_usually_below(120.0, setup(parameters, &["a == b", "c == d", "e + f == 600"]), |setup| {
        let trials = run(setup, 40, |config| cost(distance(config)));
        assert_eq!(trials.len(), 40);
        least(&trials, distance)
    });
}

#[test]
fn tries_all_of_a_small_space_whatever_the_outcomes() {
    for outcome in [cost(0.0), cost(f64::NAN), Outcome::AtLeast(1.0), Outcome::Failed, Outcome::Excluded] {
        let extra = Parameter { when: Some("a == 1".into()), ..categories("c", &["x", "y", "z"]) };
        let parameters = vec![integers("a", 1, 4), integers("b", 1, 200), extra, reals("fixed", 2.0, 2.0, false)];
        assert_eq!(run(setup(parameters, &["b % 50 == a"]), 100, |_| outcome.clone()).len(), 4 * 3 + 3 * 4);
    }
}

#[test]
fn learns_one_hot_groups_from_exclusions() {
    // One combination in 280 has exactly one switch on in each group.
    let switches = (0..15).map(|index| integers(&format!("s{index:02}"), 0, 1)).collect();
    let time = |config: &Config| numbers(config).iter().zip(0..).map(|(on, i)| on * f64::from(i * 3 % 5)).sum();
    assert_usually_below(0.5, setup(switches, &[]), |setup| {
        let trials = run(setup, 40, |config| {
            let is_allowed = numbers(config).chunks(5).all(|group| group.iter().sum::<f64>() == 1.0);
            if is_allowed { cost(time(config)) } else { Outcome::Excluded }
        });
        assert!(trials.len() < 1000);
        least(&trials, time)
    });
}

#[test]
fn copes_with_noise_failures_and_trials_cut_short() {
    let mut rng = SmallRng::seed_from_u64(3);
    let trials = run(cube(), 60, |config| match (100.0 + bowl(config)) * rng.random_range(0.97..1.03) {
        _ if numbers(config)[0] < 8.0 => Outcome::Failed,
        time if time > 220.0 => Outcome::AtLeast(220.0),
        time => cost(time),
    });
    assert!(least(&trials, bowl) <= 6.0);
    assert!(trials.iter().filter(|(_, outcome)| *outcome == Outcome::Failed).count() < 12);
}

#[test]
fn searches_in_batches_told_out_of_order() {
    let mut search = Method::Model.start(cube());
    let mut seen = HashSet::new();
    for _ in 0..8 {
        let batch: Vec<Config> = (0..8).map(|_| ask(&mut search)).collect();
        for config in batch.into_iter().rev() {
            search.tell(&config, &cost(bowl(&config)));
            assert!(seen.insert(config));
        }
    }
    assert!(seen.iter().any(|config| bowl(config) <= 4.0));
}

#[test]
fn resumes_from_the_latest_outcomes_that_it_is_told() {
    let mut search = Method::Model.start(cube());
    for (config, _) in sample_of_cube(300, bowl) {
        search.tell(&config, &cost(-bowl(&config)));
    }
    for (config, outcome) in sample_of_cube(300, bowl) {
        search.tell(&config, &outcome);
    }
    search.tell(&[("a".to_owned(), Value::Int(99))].into(), &cost(-1.0));
    assert!(bowl(&ask(&mut search)) <= 10.0);
}

#[test]
fn starts_at_the_start_unless_it_is_known_or_forbidden() {
    let (start, outcome) = sample_of_cube(1, bowl).remove(0);
    let from = |start: &Config| Method::Model.start(Setup { start: Some(start.clone()), ..cube() });
    assert_eq!(ask(&mut from(&start)), start);
    let mut resumed = from(&start);
    resumed.tell(&start, &outcome);
    assert_ne!(ask(&mut resumed), start);
    assert_eq!(ask(&mut from(&Config::new())).len(), 4);
}

#[test]
fn spreads_over_the_pareto_front() {
    let parameters = ["trade", "waste1", "waste2"].map(|name| reals(name, 0.0, 1.0, false)).into();
    let waste = |x: &[f64]| (x[1] - 0.3).abs() + (x[2] - 0.6).abs();
    let trials = run(Setup { objectives: 2, ..setup(parameters, &[]) }, 70, |config| {
        let x = numbers(config);
        Outcome::Costs(vec![x[0] + waste(&x), 1000.0 * (1.0 - x[0] + waste(&x))])
    });
    let near_front = trials.iter().map(|(config, _)| numbers(config)).filter(|x| waste(x) < 0.06);
    assert_eq!(near_front.map(|x| (x[0] * 2.999) as u8).collect::<HashSet<_>>().len(), 3);
}

#[test]
fn history_on_another_scale_warms_the_start() {
    let foreign = vec![([("other".to_owned(), Value::Int(1))].into(), cost(1.0))];
    let history = vec![sample_of_cube(3000, |config| 1e6 * bowl(config).sqrt()), foreign, Past::new()];
    assert!(least(&run(Setup { history, ..cube() }, 3, |config| cost(bowl(config))), bowl) <= 6.0);
}

#[test]
fn history_that_misleads_is_overruled() {
    let elsewhere = |config: &Config| numbers(config).iter().map(|x| (x - 19.0).powi(2)).sum();
    let history = vec![sample_of_cube(300, |config| -bowl(config)), sample_of_cube(300, elsewhere)];
    assert!(least(&run(Setup { history, ..cube() }, 50, |config| cost(bowl(config))), bowl) <= 4.0);
}
