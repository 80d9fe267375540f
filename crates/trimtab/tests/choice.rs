//! Named choices through the public API. Costs are reported, so that no result depends on real time.

use std::time::Duration;
use trimtab::Feature;
use trimtab::choice::{Choice, Choices, Parameter};

fn teach(choice: &Choice<u32>, features: &[Feature], best: u32) {
    for _ in 0..60 {
        let scope = choice.begin(features);
        let cost = if *scope.value() == best { 1.0 } else { 2.0 };
        scope.report(cost).unwrap();
    }
}

const KNOBS: &[Parameter] = &[
    Parameter::variants("order", &["ijk", "ikj", "kij"]),
    Parameter::range("tile", -8..=8000, 8),
    Parameter::integers("unroll", &[1, 2, 4, 8]),
    Parameter::reals("omega", &[0.1, 1.5]),
];

fn tune(choices: &Choices) -> Vec<String> {
    let run = |_| {
        let scope = choices.begin(&[]);
        let config = scope.value();
        let cost = if config.variant("order") == "ikj" { 0.0 } else { 300.0 }
            + (config.integer("tile").abs_diff(1000) / 8 + 20 * config.integer("unroll").abs_diff(4)) as f64
            + 20.0 / config.real("omega");
        scope.report(cost).unwrap();
        config.to_string()
    };
    (0..500).map(run).collect()
}

#[test]
fn several_parameters_are_tuned_together() {
    static GEMM: Choices = Choices::new("gemm", KNOBS);
    assert_eq!(tune(&GEMM)[0], "order=ijk,tile=-8,unroll=1,omega=0.1");
    assert_eq!(GEMM.best(&[]).to_string(), "order=ikj,tile=1000,unroll=4,omega=1.5");
}

#[test]
fn pins_hold_while_the_rest_is_tuned() {
    let gemm = Choices::try_new("gemm", KNOBS).unwrap();
    gemm.pin(" order = kij, tile=64 ").unwrap();
    assert!(tune(&gemm).iter().all(|config| config.starts_with("order=kij,tile=64,")));
    let best = gemm.best(&[]).to_string();
    assert_eq!(best, "order=kij,tile=64,unroll=4,omega=1.5");

    gemm.pin(&best).unwrap();
    assert!(gemm.pin("order=ijk,tile=65").is_err());
    assert!(tune(&gemm).iter().all(|config| *config == best));
    assert!((0..3000).all(|id| gemm.begin(&[(&id.to_string()).into()]).to_string() == best));

    gemm.unpin();
    let has_moved = |_| tune(&gemm).iter().any(|config| config.starts_with("order=ikj"));
    assert!((0..100).any(has_moved));
}

#[test]
fn a_new_context_starts_from_the_most_similar() {
    let choice = Choice::among("method", &[0, 1, 2, 3]);
    teach(&choice, &[8.into(), "sod".into()], 1);
    teach(&choice, &[100_000.into(), "sod".into()], 2);
    teach(&choice, &[100_000.into(), "noh".into()], 3);
    for (size, problem, best) in [(8, "sod", 1), (3, "sod", 1), (40, "sod", 1), (9000, "sod", 2), (1 << 30, "noh", 3)] {
        let features = [size.into(), problem.into()];
        assert_eq!(*choice.best(&features), best, "{size} {problem}");
    }
    assert_eq!(*choice.begin(&[9000.into(), "sod".into()]).value(), 2);
    teach(&choice, &[9000.into(), "sod".into()], 0);
    assert_eq!(*choice.best(&[9000.into(), "sod".into()]), 0);
}

#[test]
fn threads_share_a_choice_and_scopes_nest() {
    static METHOD: Choice<u32> = Choice::among("method", &[0, 1, 2, 3]);
    fn descend(depth: u32) {
        let scope = METHOD.begin(&[(depth % 4).into()]);
        if depth > 0 {
            descend(depth - 1);
        }
        let cost = if *scope.value() == depth % 4 { 1.0 } else { 2.0 };
        scope.report(cost).unwrap();
    }
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| (0..1000).for_each(|_| descend(11)));
        }
        let moved = METHOD.begin(&[0.into()]);
        threads.spawn(|| moved.cancel());
    });
    assert!((0..4).all(|depth| *METHOD.best(&[depth.into()]) == depth));
}

#[test]
fn the_real_clock_sees_a_gross_difference() {
    let nap = Choice::among("nap", &[30, 0, 20]);
    for _ in 0..30 {
        nap.run(&[], |&ms| std::thread::sleep(Duration::from_millis(ms)));
    }
    assert_eq!(*nap.best(&[]), 0);
}

#[test]
fn the_widest_range_reaches_both_ends() {
    let wide = Choices::try_new("wide", &[Parameter::range("n", i64::MIN..=i64::MAX, 3)]).unwrap();
    for end in [i64::MIN, i64::MAX] {
        wide.pin(&format!("n={end}")).unwrap();
        assert_eq!(wide.best(&[]).integer("n"), end);
    }
}

#[test]
fn bad_declarations_say_what_is_wrong() {
    let tile = Parameter::integers("tile", &[8]);
    let huge = |name| Parameter::range(name, 0..=1 << 32, 1);
    let (first, last) = (2, 1);
    let cases: [(&[Parameter], &str); 12] = [
        (&[], "it has no parameters"),
        (&[tile, tile], "`tile` is declared twice"),
        (&[Parameter::variants("v", &[])], "`v` has no values"),
        (&[Parameter::range("r", first..=last, 1)], "`r` has no values"),
        (&[Parameter::range("r", 1..=2, 0)], "the step of `r` must be 1 or more, but is 0"),
        (&[Parameter::range("r", i64::MIN..=i64::MAX, 1)], "`r` has too many values"),
        (&[Parameter::variants("v", &["a", "b", "a"])], "`v` has the value `a` twice"),
        (&[Parameter::integers("i", &[4, 4])], "`i` has the value `4` twice"),
        (&[Parameter::reals("x", &[f64::NAN])], "`x` has a value that is NaN"),
        (&[Parameter::integers("", &[1])], "the name `` is empty"),
        (&[Parameter::variants("v", &["a,b"])], "the name `a,b` is"),
        (&[huge("a"), huge("b")], "it has 2^64 combinations or more"),
    ];
    for (parameters, problem) in cases {
        let message = Choices::try_new("c", parameters).unwrap_err().to_string();
        assert!(message.starts_with(&format!("choice `c`: {problem}")), "{message}");
    }
}

#[test]
fn bad_uses_say_what_is_wrong() {
    let gemm = Choices::try_new("gemm", KNOBS).unwrap();
    let cases = [
        (gemm.pin("tile"), "`tile` is not of the form name=value"),
        (gemm.pin("tyle=8"), "there is no parameter `tyle`, only `order`, `tile`, `unroll`, `omega`"),
        (gemm.pin("tile=8008"), "`8008` is not a value of `tile`"),
        (gemm.pin("tile=-16"), "`-16` is not a value of `tile`"),
        (gemm.pin("order=jik"), "`jik` is not a value of `order`"),
        (gemm.pin("unroll=2,unroll=4"), "`unroll` is pinned twice"),
        (gemm.begin(&[]).report(f64::NAN), "a cost must be zero or more, but is NaN"),
        (gemm.begin(&[]).report(-1.0), "a cost must be zero or more, but is -1"),
        (gemm.begin(&[]).set_work(-1.0), "work must be finite and not negative, but is -1"),
        (Choice::among("gemm", &[1, 2]).pin(2), "cannot pin index 2 of 2 values"),
    ];
    for (result, problem) in cases {
        assert_eq!(result.unwrap_err().to_string(), format!("choice `gemm`: {problem}"));
    }
}

#[test]
#[should_panic(expected = "choice `gemm`: `order` does not hold integers")]
fn reading_the_wrong_kind_panics() {
    Choices::new("gemm", KNOBS).best(&[]).integer("order");
}

#[test]
#[should_panic(expected = "choice `bad`: `tile` has no values")]
fn a_bad_static_panics_when_first_used() {
    static BAD: Choices = Choices::new("bad", &[Parameter::integers("tile", &[])]);
    BAD.best(&[]);
}
