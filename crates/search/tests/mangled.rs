//! Mistyped constraints give a message, or a space that can be searched.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use trimtab_search::{Ask, Method, Setup};
use trimtab_space::params::{Domain, Parameter, Space, Value};

const SOUND: [&str; 6] = [
    "a * a <= 4 && x > 0.25",
    "not a == 1 and mode == \"fast\" or a % 2 == 0",
    "a not in [1, 2] || mode in ['slow']",
    "(a > 0 ? x : -x) >= min(a, 0, 1e-3)",
    "pow(a, 2) / mod(a, 3) != abs(floor(x))",
    "!(int(a > 0) + 9223372036854775807 < 0x10)",
];
/// Separated by spaces.
const SLIPS: &str = "( ) [ ] { } ' \" ''' \\ \\u \\x ` . , ? : ! - % * / < = & not in or a mode x 0 1u 1e999 .5 null r' b' \
                     -9223372036854775808 has( .all( .? é “ ≤ \u{feff} \0 \t \r\n";

fn mangled(rng: &mut SmallRng) -> String {
    let slips: Vec<&str> = SLIPS.split(' ').collect();
    let mut text: Vec<char> = SOUND.choose(rng).unwrap().chars().collect();
    for _ in 0..rng.random_range(1..=2) {
        let start = rng.random_range(0..=text.len());
        let end = text.len().min(start + rng.random_range(0..4));
        let replacement = match rng.random_range(0..4) {
            0 => Vec::new(),
            1 => text[start..end].repeat(2),
            _ => slips.choose(rng).unwrap().chars().collect(),
        };
        text.splice(start..end, replacement);
    }
    text.into_iter().collect()
}

fn space(constraint: &str) -> Result<Space, String> {
    let domains = [
        ("a", Domain::Integers { low: -2, high: 3, step: 1, log: false }),
        ("mode", Domain::Categories(["fast", "slow"].map(Value::parse).into())),
        ("x", Domain::Ordered(["0", "0.5", "1.50"].map(Value::parse).into())),
    ];
    let parameters = domains.map(|(name, domain)| Parameter { name: name.into(), domain, default: None, when: None });
    Space::new(parameters.into(), vec![constraint.into()]).map_err(|error| error.to_string())
}

#[test]
fn mangled_constraints_never_panic() {
    let (mut rng, mut accepted) = (SmallRng::seed_from_u64(1), 0);
    let cases = 1000;
    for _ in 0..cases {
        let text = mangled(&mut rng);
        match space(&text) {
            Ok(space) => {
                let setup = Setup { space: space.clone(), seed: 1, objectives: 1, start: None, history: Vec::new() };
                let ask = Method::Exhaustive.start(setup).ask();
                assert!(matches!(ask, Ask::Try(config) if space.allows(&config)), "{text:?}");
                accepted += 1;
            }
            // A panic in the parser's own thread comes out as a syntax error with no cause.
            Err(why) => assert!(why.contains(&text) && !why.ends_with("syntax error"), "{text:?}: {why}"),
        }
    }
    assert!(accepted > cases / 20, "only {accepted} got past the checks");
}

#[test]
fn long_and_deep_constraints_do_not_overflow_the_stack() {
    for count in [100, 1000] {
        let nested = |open: &str, close: &str| format!("{}a{} > 0", open.repeat(count), close.repeat(count));
        let pairs = [("(", ")"), ("abs(", ")"), ("not ", ""), ("-", ""), ("a+", ""), ("a>0||", ""), ("", ".a")];
        for (open, close) in pairs {
            if let Err(why) = space(&nested(open, close)) {
                assert!(why.starts_with("constraint `") && !why.ends_with("syntax error"), "{why}");
            }
        }
    }
}
