use super::*;

fn parameter(name: &str, domain: Domain, when: Option<&str>) -> Parameter {
    Parameter { name: name.into(), domain, default: None, when: when.map(Into::into) }
}

fn space(constraint: &str) -> Result<Space, SpaceError> {
    let integers = |low, high| Domain::Integers { low, high, step: 1, log: false };
    let list = |text: &str| Domain::Categories(text.split(',').map(Value::parse).collect());
    let parameters = vec![
        parameter("a", integers(-2, 3), None),
        parameter("mode", list("fast,slow"), None),
        parameter("level", list("0.5,1.0"), Some("mode == 'slow'")),
        parameter("b", integers(0, 3), None),
    ];
    Space::new(parameters, vec![constraint.into()])
}

fn all(space: &Space) -> Vec<Config> {
    let mut walk = space.walk(Order::Rising { reals: 2 });
    std::iter::from_fn(|| if let Step::Found(it) = walk.advance(&mut { u64::MAX }) { Some(it) } else { None }).collect()
}

#[test]
fn constraints_allow_what_they_say() {
    type Rule = fn(i64, i64, Option<f64>) -> bool;
    let cases: [(&str, Rule); 8] = [
        ("a * b <= 2", |a, b, _| a * b <= 2),
        ("a % b == 0", |a, b, _| b != 0 && a % b == 0),
        ("a / b == 1 || b == 0", |a, b, _| b == 0 || a / b == 1),
        ("a < 0.5 * b", |a, b, _| 2 * a < b),
        ("not a == b and mode == \"fast\" or b == 3", |a, b, level| a != b && level.is_none() || b == 3),
        ("level * 2 > b", |_, b, level| level.is_none_or(|level| level * 2.0 > b as f64)),
        ("a not in [1, 2] && abs(a - b) < pow(2, 1)", |a, b, _| a != 1 && a != 2 && (a - b).abs() < 2),
        ("(a > 0 ? b : -b) >= max(a, 0)", |a, b, _| (if a > 0 { b } else { -b }) >= a.max(0)),
    ];
    let every = all(&space("true").unwrap());
    assert_eq!(every.len(), 6 * 3 * 4);
    for (source, rule) in cases {
        let space = space(source).unwrap();
        let number = |config: &Config, name: &str| config.get(name).map(|it| it.to_string().parse::<f64>().unwrap());
        let holds =
            |it: &Config| rule(number(it, "a").unwrap() as i64, number(it, "b").unwrap() as i64, number(it, "level"));
        assert!(every.iter().all(|config| space.allows(config) == holds(config)), "{source}");
        assert_eq!(all(&space), every.iter().filter(|it| holds(it)).cloned().collect::<Vec<_>>(), "{source}");
        assert_eq!(serde_json::from_str::<Space>(&serde_json::to_string(&space).unwrap()).unwrap(), space);
    }
}

#[test]
fn mistakes_are_named() {
    let deep = format!("{}a{} > 0", "(".repeat(2000), ")".repeat(2000));
    for (source, words) in [
        ("levl > 0", "did you mean `level`"),
        ("mode == fast", "in quotes"),
        ("mode == 'fsat'", "no value"),
        ("mode > 1", "needs a number"),
        ("a + b", "not true or false"),
        ("0 < a < 3", "a < b && b < c"),
        ("a > b // 2", "no `//`"),
        ("a = 1", "`==`"),
        ("a >", "syntax error"),
        ("mode == 'é", "syntax error"),
        ("a ≤ 2", "not ASCII"),
        ("a + b > 6", "the space is empty"),
        ("1 > 2", "the space is empty"),
        (&deep, "syntax error"),
    ] {
        let message = space(source).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn values_keep_their_text_and_their_place() {
    for text in ["007", "1.50", "-0", "1e3", "inf", "True", "12", "0.25", ""] {
        assert_eq!(Value::parse(text).to_string(), text);
    }
    for log in [false, true] {
        let domain = Domain::Integers { low: 3, high: 1000, step: 7, log };
        for value in (0..domain.count().unwrap()).map(|index| domain.nth(index)) {
            assert_eq!(domain.at(domain.unit_of(&value).unwrap()), value);
        }
    }
    assert_eq!(Domain::Reals { low: 1e-4, high: 1.0, log: true }.at(0.375), Value::Real(0.003162));
}

#[test]
fn t1_means_what_python_means() {
    let read = |values: &str, condition: &str| {
        let space = serde_json::json!({"TuningParameters": [{"Name": "x", "Type": "int", "Values": values, "Default": 1}],
            "Conditions": [{"Expression": condition, "Parameters": ["x"]}]});
        let space = t1::read(&format!("\u{feff}{{\"ConfigurationSpace\": {space}}}"))?;
        Ok::<_, SpaceError>(all(&space).iter().map(|config| config["x"].to_string()).collect::<Vec<_>>().join(" "))
    };
    for (values, condition, expected) in [
        ("[1, 2] + list(range(32, 96+1, 32))", "1 < x <= 64", "2 32 64"),
        ("[2**i for i in range(5) if i != 1]", "not x / 8 == 0.5", "1 8 16"),
        ("range(3, -4, -1)", "x % 3 == 2 or x // 2 == -2", "-3 -1 2"),
        ("[0, 1e-1, 2]", "x and x not in (2,)", "0.1"),
        ("['a b', 'c']", "x != 'c'", "a b"),
        ("[True, False]", "x + 1 == 2", "true"),
    ] {
        assert_eq!(read(values, condition).unwrap(), expected);
    }
    for (values, condition, words) in [
        ("np.arange(4)", "True", "`np.arange`"),
        ("range(10**12)", "True", "more than 100000"),
        ("[1]", "x << 1 > 0", "`<<`"),
        (&"(".repeat(5000), "True", "nests"),
    ] {
        let message = read(values, condition).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
