//! What every method promises.

use std::collections::BTreeSet;

use trimtab_search::{Ask, Method, Setup, importance, pareto_front};
use trimtab_space::params::{Config, Domain, Outcome, Parameter, Space};

/// Parameters `p0`, `p1` and so on from 0 to `high`. The last has the condition.
fn setup(count: usize, high: i64, when: Option<&str>, constraint: &str) -> Setup {
    let parameter = |index| Parameter {
        name: format!("p{index}"),
        domain: Domain::Integers { low: 0, high, step: 1, log: false },
        default: None,
        when: when.filter(|_| index == count - 1).map(Into::into),
    };
    let space = Space::new((0..count).map(parameter).collect(), vec![constraint.into()]).unwrap();
    Setup { space, seed: 1, objectives: 1, start: None, history: Vec::new() }
}

fn bowl(config: &Config) -> f64 {
    1.0 + config.values().map(|value| (value.number().unwrap() - 30.0).powi(2)).sum::<f64>()
}

/// Keeps several asks open, answers the newest first and checks each. Gives the configs seen, and whether it ended.
fn run(
    method: Method,
    setup: &Setup,
    budget: usize,
    outcome: impl Fn(usize, &Config) -> Outcome,
) -> (Vec<Config>, bool) {
    let mut search = method.start(setup.clone());
    let (mut seen, mut open) = (vec![setup.space.example().clone()], Vec::new());
    search.tell(&seen[0], &Outcome::Failed);
    search.tell(&seen[0], &outcome(0, &seen[0]));
    search.tell(&Config::new(), &Outcome::Failed);
    while seen.len() < budget {
        match search.ask() {
            Ask::Done => return (seen, true),
            Ask::Wait => assert!(!open.is_empty(), "{method} waits for nothing"),
            Ask::Try(config) => {
                assert!(setup.space.allows(&config) && !seen.contains(&config), "{method} asks for {config:?}");
                open.push(seen.len());
                seen.push(config);
                if open.len() < 3 {
                    continue;
                }
            }
        }
        open.drain(..).rev().for_each(|index| search.tell(&seen[index], &outcome(index, &seen[index])));
    }
    (seen, false)
}

fn measured(_: usize, config: &Config) -> Outcome {
    Outcome::Costs(vec![bowl(config)])
}

#[test]
fn every_method_keeps_the_contract() {
    let mixed = |index: usize, config: &Config| match index % 7 {
        1 => Outcome::Failed,
        3 => Outcome::Excluded,
        5 => Outcome::AtLeast(bowl(config)),
        _ => measured(index, config),
    };
    let sum = (0..30).map(|index| format!("p{index}")).collect::<Vec<_>>().join(" + ");
    let finite = [
        (setup(1, 0, None, "true"), 1),
        (setup(3, 3, Some("p0 > 1"), "p1 != p2"), 2 * 4 + 2 * 12),
        (setup(30, 1, None, &format!("{sum} <= 1")), 31),
    ];
    let huge = setup(6, 999, None, "p0 == p5");
    for &method in Method::ALL {
        assert_eq!(method.to_string().to_uppercase().parse(), Ok(method));
        let is_one_pass = matches!(method, Method::Individual { .. });
        for (setup, size) in &finite {
            for (seen, has_ended) in [run(method, setup, 99, mixed), run(method, setup, 99, |_, _| Outcome::Failed)] {
                assert!(has_ended && (is_one_pass || seen.len() == *size), "{method}: {} of {size}", seen.len());
            }
        }
        let (seen, has_ended) = run(method, &huge, 30, mixed);
        assert!(!has_ended, "{method}");
        assert_eq!(seen, run(method, &huge, 30, mixed).0, "{method} does not repeat");
    }
}

#[test]
fn guided_methods_beat_random_search() {
    let mut setup = setup(4, 63, None, "true");
    let (past, _) = run(Method::Random, &Setup { seed: 99, ..setup.clone() }, 1000, measured);
    setup.history = vec![past.into_iter().map(|config| (config.clone(), measured(0, &config))).collect()];
    let total = |method| -> f64 {
        let seen = |seed| run(method, &Setup { seed, ..setup.clone() }, 400, measured).0;
        (0..5).map(|seed| seen(seed).iter().map(bowl).fold(f64::MAX, f64::min)).sum()
    };
    let random = total(Method::Random);
    for method in [Method::Individual { keep: 1 }, Method::Probabilistic, Method::NelderMead, Method::Gde3] {
        assert!(total(method) < random / 2.0, "{method}: {} against {random}", total(method));
    }
}

#[test]
fn the_front_keeps_ties_and_drops_the_dominated() {
    let costs = [[3.0, 3.0], [1.0, 4.0], [2.0, 2.0], [2.0, 2.0], [f64::NAN, 0.0], [1.0, 5.0]].map(Vec::from);
    assert_eq!(pareto_front(&costs), [1, 2, 3]);
}

#[test]
fn importance_names_only_what_matters() {
    let setup = setup(6, 3, None, "true");
    let configs = BTreeSet::from_iter(run(Method::Random, &setup, 80, measured).0);
    let trial = |(index, config): (usize, Config)| {
        let noise = (index * 7919 % 13) as f64 / 40.0;
        let cost = 20.0 + 3.0 * config["p4"].number().unwrap() + config["p1"].number().unwrap() + noise;
        (config, Outcome::Costs(vec![cost]))
    };
    let trials: Vec<_> = configs.into_iter().enumerate().map(trial).collect();
    let shares = importance(&setup.space, &trials);
    assert_eq!(shares.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["p4", "p1"]);
    assert!((0.85..0.95).contains(&shares[0].1), "{shares:?}");
    assert!(importance(&setup.space, &trials[..4]).is_empty());
}

/// The parameters that are named after a random search in which the cost is one more than `p0`.
fn named(setup: &Setup, budget: usize) -> Vec<String> {
    let outcome = |config: &Config| Outcome::Costs(vec![1.0 + config["p0"].number().unwrap()]);
    let configs = run(Method::Random, setup, budget, measured).0;
    let trials: Vec<_> = configs.iter().map(|config| (config.clone(), outcome(config))).collect();
    importance(&setup.space, &trials).into_iter().map(|(name, _)| name).collect()
}

#[test]
fn importance_needs_more_trials_for_more_parameters() {
    for seed in 0..20 {
        let setup = Setup { seed, ..setup(10, 1, None, "true") };
        assert_eq!(named(&setup, 8), [""; 0]);
        assert_eq!(named(&setup, 30), ["p0"]);
    }
}

#[test]
fn importance_does_not_choose_between_parameters_that_moved_together() {
    assert_eq!(named(&setup(4, 3, None, "p0 == p1"), 40), [""; 0]);
    assert_eq!(named(&setup(4, 3, None, "p2 == p1"), 40), ["p0"]);
}

#[test]
fn individual_search_carries_the_kept_values_on() {
    let mut setup = setup(3, 4, None, "true");
    setup.start = setup.space.config_of(&[0, 1, 2].map(|_| setup.space.parameters()[0].domain.nth(0)));
    let tried = |keep| {
        let mut search = Method::Individual { keep }.start(setup.clone());
        let mut count = 0;
        while let Ask::Try(config) = search.ask() {
            search.tell(&config, &measured(0, &config));
            count += 1;
        }
        count
    };
    assert_eq!([tried(1), tried(2)], [5 + 4 + 4, 5 + 2 * 4 + 4 * 4]);
}
