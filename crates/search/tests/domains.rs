//! The methods on every kind of parameter, and with two objectives.

use std::collections::BTreeSet;

use trimtab_search::{Ask, Method, Setup, pareto_front};
use trimtab_space::params::{Config, Domain, Outcome, Parameter, Space, Value};

const WIDEST: Domain = Domain::Integers { low: i64::MIN, high: i64::MAX, step: 1, log: false };

fn reals(low: f64, high: f64) -> Domain {
    Domain::Reals { low, high, log: false }
}

fn stepped(low: i64, high: i64, step: u64) -> Domain {
    Domain::Integers { low, high, step, log: false }
}

fn values(text: &str) -> Vec<Value> {
    text.split(',').map(Value::parse).collect()
}

/// The parameters are `p0`, `p1` and so on. The last has the condition.
fn setup(domains: &[Domain], when: Option<&str>, constraint: &str) -> Setup {
    let parameter = |(index, domain): (usize, &Domain)| Parameter {
        name: format!("p{index}"),
        domain: domain.clone(),
        default: None,
        when: when.filter(|_| index == domains.len() - 1).map(Into::into),
    };
    let space = Space::new(domains.iter().enumerate().map(parameter).collect(), vec![constraint.into()]).unwrap();
    Setup { space, seed: 1, objectives: 1, start: None, history: Vec::new() }
}

fn number(config: &Config, name: &str) -> f64 {
    config[name].number().unwrap()
}

/// Checks each ask, with up to `jobs` of them open at once. It gives fewer than `budget` configs only if it ended.
fn run(method: Method, setup: &Setup, budget: usize, jobs: usize, costs: impl Fn(&Config) -> Vec<f64>) -> Vec<Config> {
    let mut search = method.start(setup.clone());
    let (mut asked, mut told, mut texts) = (Vec::new(), 0, BTreeSet::new());
    while asked.len() < budget {
        match search.ask() {
            Ask::Done => break,
            Ask::Wait => assert!(told < asked.len(), "{method} waits for nothing"),
            Ask::Try(config) => {
                assert!(setup.space.allows(&config), "{method} asks for {config:?}, which is not allowed");
                // A command sees only the text, so 2 and 2.0 are the same to it.
                let text: Vec<String> = config.iter().map(|(name, value)| format!("{name}={value}")).collect();
                assert!(texts.insert(text), "{method} asks for {config:?} again");
                asked.push(config);
                if asked.len() - told < jobs {
                    continue;
                }
            }
        }
        asked[told..].iter().rev().for_each(|config| search.tell(config, &Outcome::Costs(costs(config))));
        told = asked.len();
    }
    asked
}

/// Runs on a bowl that fits any space, with an earlier search for the methods that use one.
fn explore(method: Method, setup: &Setup, budget: usize) -> Vec<Config> {
    let costs = |config: &Config| {
        let units = setup.space.parameters().iter().filter_map(|it| it.domain.unit_of(config.get(&it.name)?));
        let cost = |centre: f64| 1.0 + units.clone().map(|unit| (unit - centre).powi(2)).sum::<f64>();
        [0.3, 0.8][..setup.objectives].iter().map(|&centre| cost(centre)).collect()
    };
    let example = setup.space.example();
    let history = vec![vec![(example.clone(), Outcome::Costs(costs(example)))]];
    run(method, &Setup { history, ..setup.clone() }, budget, 3, costs)
}

fn is_one_pass(method: Method) -> bool {
    matches!(method, Method::Individual { .. })
}

#[test]
fn small_spaces_are_used_up() {
    let (ordered, modes) = (Domain::Ordered(values("auto,1,1.50,8")), Domain::Categories(values("off,on,007")));
    let cases = [
        (setup(&[reals(2.5, 2.5)], None, "true"), 1),
        (setup(&[Domain::Reals { low: 0.1, high: 0.1, log: true }, stepped(-7, 7, 5)], None, "true"), 3),
        (setup(&[0.0, 1.0, -3.0, 1e300, 0.123456789].map(|end| reals(end, end)), None, "true"), 1),
        (setup(&vec![reals(1.0, 1f64.next_up()); 3], None, "true"), 8),
        (setup(&[reals(-0.0, 0.0)], None, "true"), 1),
        (setup(&[Domain::Integers { low: 1, high: 40, step: 3, log: true }], None, "true"), 14),
        (setup(&[stepped(i64::MIN, i64::MAX, u64::MAX), stepped(i64::MIN, i64::MAX, 1 << 62)], None, "true"), 8),
        (setup(&[stepped(i64::MAX - 4, i64::MAX, 1)], None, "p0 % 2 == 1"), 3),
        (setup(&[ordered.clone(), modes.clone()], None, "p0 != 'auto' || p1 == 'on'"), 10),
        (setup(&[modes.clone(), ordered], Some("p0 == 'on'"), "true"), 6),
        (setup(&[modes, reals(0.0, 1.0)], Some("p0 == 'on'"), "p0 != 'on'"), 2),
    ];
    for (setup, size) in cases {
        for &method in Method::ALL {
            let count = explore(method, &setup, size + 1).len();
            assert!(count == size || is_one_pass(method) && count > 0, "{method}: {count} of {:?}", setup.space);
        }
    }
}

#[test]
fn large_spaces_do_not_run_dry() {
    let ratios = Domain::Reals { low: 1e-300, high: 1e300, log: true };
    let sizes = Domain::Integers { low: 1, high: i64::MAX, step: 1, log: true };
    let modes = Domain::Categories(values("off,on,auto"));
    let mixed = [modes, Domain::Ordered(values("1,2,4")), stepped(-64, 64, 16), reals(3.0, 3.0), reals(-1.0, 1.0)];
    let cases = [
        setup(&[reals(-8e307, 8e307), reals(0.0, 1e-310)], None, "true"),
        setup(&[reals(0.0, 1.0), reals(0.0, 1.0)], None, "p0 + p1 <= 1"),
        setup(&[ratios, sizes], None, "true"),
        setup(&[WIDEST, WIDEST], None, "p0 <= p1"),
        setup(&mixed, Some("p0 == 'on'"), "p2 % (p1 * 16) == 0"),
        Setup { objectives: 2, ..setup(&mixed, Some("p0 != 'off'"), "p4 * p1 < 2") },
    ];
    for setup in cases {
        for &method in Method::ALL {
            let (count, least) = (explore(method, &setup, 25).len(), if is_one_pass(method) { 5 } else { 25 });
            assert!(count >= least, "{method}: {count} of {:?}", setup.space.parameters());
        }
    }
}

#[test]
fn exhaustive_search_goes_on_where_counting_up_finds_nothing() {
    let setup = setup(&[reals(0.0, 1.0), WIDEST], None, "p1 > 0");
    assert_eq!(explore(Method::Exhaustive, &setup, 5).len(), 5);
}

#[test]
fn nelder_mead_finds_the_bottom_of_a_tilted_bowl() {
    let setup =
        setup(&[reals(-5.0, 5.0), reals(0.0, 100.0), Domain::Reals { low: 1e-6, high: 1.0, log: true }], None, "true");
    let bowl = |config: &Config| {
        let [x, y, z] =
            [number(config, "p0") - 1.234, (number(config, "p1") - 71.0) / 10.0, number(config, "p2").log10() + 4.0];
        x * x + 3.0 * (x + y).powi(2) + z * z
    };
    for seed in 0..10 {
        let asked = run(Method::NelderMead, &Setup { seed, ..setup.clone() }, 300, 1, |config| vec![bowl(config)]);
        let best = asked.iter().map(bowl).fold(f64::MAX, f64::min);
        assert!(best < 1e-3, "seed {seed}: {best}");
    }
}

/// How far a point of the true front lies from the nearest that was found, on average over the front and the seeds.
/// The problem is ZDT1, whose front is `(x, 1 - sqrt(x))` where every parameter but the first is 0.
fn distance_from_front(method: Method, budget: usize) -> f64 {
    let setup = Setup { objectives: 2, ..setup(&vec![reals(0.0, 1.0); 4], None, "true") };
    let costs = |config: &Config| {
        let x = number(config, "p0");
        let height = 1.0 + 3.0 * ["p1", "p2", "p3"].iter().map(|name| number(config, name)).sum::<f64>();
        vec![x, height - (x * height).sqrt()]
    };
    let distance = |seed| {
        let rows: Vec<_> = run(method, &Setup { seed, ..setup.clone() }, budget, 1, costs).iter().map(costs).collect();
        let front = pareto_front(&rows);
        let nearest = |x: f64| {
            front.iter().map(|&at| (rows[at][0] - x).hypot(rows[at][1] - 1.0 + x.sqrt())).fold(f64::MAX, f64::min)
        };
        (0..=20).map(|step| nearest(f64::from(step) / 20.0)).sum::<f64>() / 21.0
    };
    (0..3).map(distance).sum::<f64>() / 3.0
}

#[test]
fn two_objectives_are_spread_along_the_front() {
    // Any single point of the front, however exact, is further than this from the rest.
    const SPREAD: f64 = 0.2;
    for (method, budget) in [(Method::Gde3, 400), (Method::default(), 40)] {
        let [guided, random] = [method, Method::Random].map(|method| distance_from_front(method, budget));
        assert!(guided < SPREAD.min(random / 2.0), "{method}: {guided} against {random}");
    }
}

#[test]
fn individual_search_keeps_as_many_values_as_it_is_told() {
    let mut setup = setup(&[Domain::Categories(values("5,2,4,1,3")), reals(0.0, 1.0)], None, "true");
    setup.start = setup.space.config_of(&[Value::Int(5), Value::Real(0.0)]);
    for keep in [1, 2, 3, 5, usize::MAX] {
        let method = format!("individual:{keep}").parse().unwrap();
        let asked = run(method, &setup, 999, 3, |config| vec![number(config, "p0") + number(config, "p1")]);
        let carried = asked.iter().filter(|config| number(config, "p1") > 0.0).map(|config| config["p0"].clone());
        assert_eq!(BTreeSet::from_iter(carried), (1..=5).take(keep).map(Value::Int).collect());
    }
}
