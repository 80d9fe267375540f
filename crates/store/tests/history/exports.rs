//! What is exported comes back the same.

use proptest::prelude::*;
use proptest::test_runner::{Config as Runs, RngSeed};
use serde_json::json;
use trimtab_space::params::{Outcome, Value};
use trimtab_store::{Owner, Role, Trial, t4};

use crate::fixture::{History, assert_refused, config, key, trial};

const AWKWARD: [&str; 22] = [
    "",
    "=1+1",
    "+x",
    "-O2",
    "@SUM(A1)",
    "\t=1",
    "\r=1",
    " =1",
    "'",
    "'=1",
    "007",
    "1.50",
    "1e5",
    "TRUE",
    "-1",
    "0,1",
    "a;=b",
    "a\r\n\"b\"",
    "x ",
    "x'",
    "NaN",
    "é＝",
];

fn text() -> impl Strategy<Value = String> {
    prop_oneof![prop::sample::select(&AWKWARD[..]).prop_map(String::from), "[ -~\n\té]{0,6}"]
}

fn real() -> impl Strategy<Value = f64> {
    prop_oneof![prop::num::f64::NORMAL, -1e3..1e3, (-3..3).prop_map(f64::from)]
}

fn any_trial() -> impl Strategy<Value = Trial> {
    let value = prop_oneof![
        any::<bool>().prop_map(Value::Bool),
        any::<i64>().prop_map(Value::Int),
        real().prop_map(Value::Real),
        text().prop_map(Value::Text)
    ];
    let outcome = prop_oneof![
        [real(), real()].prop_map(|costs| Outcome::Costs(costs.into())),
        real().prop_map(Outcome::AtLeast),
        Just(Outcome::Failed),
        Just(Outcome::Excluded)
    ];
    let role = prop::sample::select(&[Role::Baseline, Role::Search, Role::Confirm][..]);
    let details = prop_oneof![Just(json!(null)), real().prop_map(|x| json!(x)), text().prop_map(|x| json!({ "x": x }))];
    let config = prop::collection::btree_map(text(), value, 0..5);
    (config, role, text(), outcome, prop::option::of(text()), 0.0..1e4, 0..1_u64 << 42, details).prop_map(
        |(config, role, input, outcome, note, seconds, at, details)| Trial {
            config,
            role,
            input,
            outcome,
            note,
            seconds,
            at,
            details,
        },
    )
}

fn exports(history: &History) -> [Vec<u8>; 2] {
    [trimtab_store::csv::export, trimtab_store::json::export].map(|export| {
        let mut bytes = Vec::new();
        export(&history.store, &history.store.studies().unwrap(), &mut bytes).unwrap();
        bytes
    })
}

proptest! {
    #![proptest_config(Runs { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Runs::default() })]

    #[test]
    fn any_history_comes_back_and_holds_no_formula(
        trials in prop::collection::vec(any_trial(), 1..12), program in text(), objective in text(),
    ) {
        let history = History::new();
        let study = history.study(&key(&program, "here"), &["time", &objective], &trials);
        history.study(&key("other", &program), &[&objective], &[trial(1, 0.1), trial(1, 0.1)]);
        prop_assert_eq!(&history.store.trials(study).unwrap(), &trials);
        let [csv, json] = exports(&history);
        for bytes in [&csv, &json] {
            let copy = History::new();
            copy.import("export", bytes, &Owner::default()).unwrap();
            prop_assert_eq!(copy.contents(), history.contents());
            prop_assert_eq!(history.import("export", bytes, &Owner::default()).unwrap(), 0);
        }
        for row in csv::ReaderBuilder::new().has_headers(false).from_reader(&csv[..]).records() {
            for cell in &row.unwrap() {
                let is_number = cell.parse().is_ok_and(f64::is_finite);
                prop_assert!(is_number || !cell.trim_start().starts_with(['=', '+', '-', '@']), "{:?}", cell);
            }
        }
    }

    #[test]
    fn t4_keeps_all_but_the_details(mut trials in prop::collection::vec(any_trial(), 1..12)) {
        trials.iter_mut().for_each(|trial| trial.details = json!(null));
        let history = History::new();
        let text = t4::write(&trials, &["memory".into(), "time".into()]).to_string();
        history.import("results.json", text, &Owner::default()).unwrap();
        let (_, about, imported) = history.contents().remove(0);
        prop_assert_eq!(about.objectives, ["memory", "time"]);
        prop_assert_eq!(imported, trials);
    }
}

#[test]
fn t4_has_what_its_schema_requires() {
    let trials =
        [Trial { at: 1_700_000_000_123, seconds: 2.0, ..trial(1, 0.5) }, Trial::new(config(2), Outcome::Failed)];
    let history = History::new();
    history.study(&key("app", "here"), &["time"], &trials);
    let mut bytes = Vec::new();
    t4::export(&history.store, &history.store.studies().unwrap()[0], &mut bytes).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(file["results"], t4::write(&trials, &["time".into()])["results"]);
    let expected = json!({
        "timestamp": "2023-11-14T22:13:20.123Z", "configuration": {"n": 1}, "times": {"runtimes": [2.0]},
        "invalidity": "correct", "correctness": 1, "measurements": [{"name": "time", "value": 0.5, "unit": ""}],
    });
    expected.as_object().unwrap().iter().for_each(|(name, value)| assert_eq!(file["results"][0][name], *value));
    assert_eq!((&file["results"][1]["invalidity"], &file["results"][1]["correctness"]), (&json!("runtime"), &json!(0)));
}

#[test]
fn a_trial_whose_cost_was_rounded_is_still_known() {
    let history = History::new();
    history.study(&key("app", "here"), &["time"], &[trial(1, 1.0 / 3.0)]);
    let [csv, _] = exports(&history).map(|bytes| String::from_utf8(bytes).unwrap());
    let import = |cost| history.import("x.csv", csv.replace("0.3333333333333333", cost), &Owner::default()).unwrap();
    assert_eq!([import("0.333333333333333"), import("0.3334")], [0, 1]);
}

#[test]
fn an_export_may_be_sorted_and_renamed_but_not_mixed() {
    let history = History::new();
    history.study(&key("app", "here"), &["time"], &[trial(1, 1.0), trial(2, 2.0)]);
    history.study(&key("app", "there"), &["time"], &[trial(3, 3.0)]);
    let [csv, json] = exports(&history).map(|bytes| String::from_utf8(bytes).unwrap());
    let mut lines: Vec<_> = csv.lines().collect();
    lines[1..].reverse();
    let copy = History::new();
    copy.import("sorted.csv", lines.join("\n"), &Owner { program: Some("new".into()), ..Owner::default() }).unwrap();
    let about = history.contents().remove(0).1;
    assert_eq!(copy.contents()[1], (key("new", "here"), about, vec![trial(2, 2.0), trial(1, 1.0)]));

    let owner = Owner { machine: Some("one".into()), ..Owner::default() };
    assert_refused(copy.import("all.csv", &csv, &owner), "more than one machine");
    assert_refused(copy.import("x.csv", csv.replace("3.0", "fast"), &Owner::default()), "line 4: the cost \"fast\"");
    assert_refused(copy.import("x.json", json.replace("[3.0]", "[3,4]"), &Owner::default()), "2 costs for 1");
    assert_refused(
        copy.import("x.json", json.replace("\"version\":1", "\"version\":2"), &Owner::default()),
        "version 2",
    );
}
