//! Exported source is compiled, and must answer as the model does.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use trimtab_learn::{Language, export};
use trimtab_space::model::{
    Action, Advice, Bound, Door, Feature, Features, Known, Model, Objective, Rule, Stage, Tree,
};

const NAME: &str = "app:\"; */ ??/ \\ é\u{202e}1 {x} %s @advise";
const SLOTS: usize = Feature::ALL.len() + 1;
/// Few, so that features often equal thresholds.
const VALUES: [f32; 8] = [f32::NAN, f32::NEG_INFINITY, -1.5, 0.0, 1e-7, 0.1, 3e20, f32::INFINITY];

const RUST_MAIN: &str = r#"mod model;
fn main() {
    println!("{} {} {:?} {:?}", model::FEATURES[model::FEATURES.len() - 1], model::KNOWN[1], model::find(model::KNOWN[1]).map_or(-1, |k| k as i32), model::find("").map_or(-1, |k| k as i32));
    for line in std::io::stdin().lines() {
        let all: Vec<f32> = line.unwrap().split(' ').map(|word| word.parse().unwrap()).collect();
        let (door, f) = (if all[0] == 0.0 { model::Door::Region } else { model::Door::Loop }, all[1..].try_into().unwrap());
        let known = model::recognise(f);
        let advice = model::advise(door, known, f).map(|a| format!("{} {} {} {} {:.2}", a.threads, a.wait, a.placement, a.grain, a.confidence));
        println!("{} {}", known.map_or(-1, |k| k as i32), advice.unwrap_or("none".into()));
    }
}"#;

const C_MAIN: &str = r#"#include <stdio.h>
#include "model.h"
int main(void) {
    const char *name = trimtab_model_name(1);
    printf("%s %s %d %d\n", trimtab_model_features[TRIMTAB_MODEL_FEATURES - 1], name, trimtab_model_find(name), trimtab_model_find(""));
    float f[TRIMTAB_MODEL_FEATURES];
    for (int door; scanf("%d", &door) == 1;) {
        for (int at = 0; at < TRIMTAB_MODEL_FEATURES; at++) if (scanf("%f", f + at) != 1) return 1;
        int known = trimtab_model_recognise(f);
        trimtab_model_advice a = trimtab_model_advise((trimtab_model_door)door, known, f);
        if (a.threads) printf("%d %s %s %s %s %.2f\n", known, a.threads, a.wait, a.placement, a.grain, a.confidence);
        else printf("%d none\n", known);
    }
}"#;

fn tree<L>(random: &mut SmallRng, depth: u32, leaf: &impl Fn(&mut SmallRng) -> L) -> Tree<L> {
    if depth == 0 {
        return Tree::of(leaf(random));
    }
    let (slot, threshold) = (random.random_range(0..SLOTS as u8), *VALUES.choose(random).unwrap());
    Tree::split(slot, threshold, tree(random, depth - 1, leaf), tree(random, depth / 2, leaf))
}

fn bounds(random: &mut SmallRng) -> Vec<Bound> {
    let bound = |least| Bound { slot: SLOTS as u8 - random.random_range(1..4), least, most: 3e20 };
    [f32::NEG_INFINITY, 0.0].map(bound)[..random.random_range(0..3)].into()
}

fn rules(random: &mut SmallRng) -> Vec<Rule> {
    let actions: Vec<_> = Action::all(Door::Region, 16).collect();
    let advice =
        |random: &mut SmallRng| Advice { action: *actions.choose(random).unwrap(), confidence: 0.25, cases: 1 };
    let kinds = [(Door::Region, Stage::First), (Door::Region, Stage::Timed), (Door::Loop, Stage::Timed)];
    kinds.map(|(door, stage)| Rule { door, stage, covers: bounds(random), tree: tree(random, 4, &advice) }).into()
}

fn run(files: &[(&str, &str)], script: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(dir.path().join(name), text).unwrap());
    let output = Command::new("sh").args(["-c", script]).env("D", dir.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn both_languages_answer_as_the_model_does() {
    let random = &mut SmallRng::seed_from_u64(3);
    let mut known = |name: &str| Known {
        name: name.into(),
        sites: vec![name.into()],
        likeness: bounds(random),
        rules: rules(random),
    };
    let model = Model {
        extras: vec![NAME.into()],
        known: vec![known("plain"), known(NAME), known("third")],
        rules: rules(random),
        recogniser: Some(tree(random, 4, &|random| random.random_range(0..3))),
        ..Model::empty(Objective::Time, 16)
    };
    let (mut input, mut expected) = (String::new(), format!("{NAME} {NAME} 1 -1\n"));
    for door in (0..2).cycle().take(2000) {
        let features = Features(std::array::from_fn(|_| *VALUES.choose(random).unwrap()));
        writeln!(input, "{door} {}", features.0.map(|value| format!("{value:e}"))[..SLOTS].join(" ")).unwrap();
        let known = model.recognise(&features);
        let advice = model.advise(Door::ALL[door], known, &features).map_or("none".into(), |advice| {
            let Action { share, wait, placement, grain } = advice.action;
            format!("{share} {wait} {placement} {grain} {}", advice.confidence)
        });
        writeln!(expected, "{} {advice}", known.map_or(-1, |index| index as i32)).unwrap();
    }
    assert!(["-1 none", "\n2 free/2", "\n0 one"].iter().all(|answer| expected.contains(answer)));

    let rust = [("model.rs", &*export(&model, Language::Rust)), ("main.rs", RUST_MAIN), ("in", &input)];
    assert_eq!(run(&rust, r#"rustc -Dwarnings --edition 2021 "$D/main.rs" -o "$D/a" && "$D/a" <"$D/in""#), expected);
    let c = [("model.h", &*export(&model, Language::C)), ("main.c", C_MAIN), ("in", &input)];
    assert_eq!(run(&c, r#"cd "$D" && cc -std=c99 -pedantic -Wall -Wextra -Werror main.c && ./a.out <in"#), expected);
}

#[test]
fn a_model_without_rules_compiles() {
    let sources = Language::ALL.map(|language| export(&Model::empty(Objective::Time, 2), language));
    let script = r#"rustc -Dwarnings --crate-type lib --emit metadata --out-dir "$D" "$D/a.rs" &&
        cc -std=c99 -pedantic -Wall -Werror -fsyntax-only "$D/a.c" && echo compiled"#;
    assert_eq!(run(&[("a.rs", &sources[0]), ("a.c", &sources[1])], script), "compiled\n");
}
