//! `train` and `explain`, on recordings of a made-up machine.

#[path = "../../../learn/tests/training/world.rs"]
mod world;

use std::fs;

use trimtab_space::model::{Action, Door, Mode};
use trimtab_space::recording::Sample;

use crate::sandbox::{Sandbox, assert_says, json, stderr};
use world::{Kernel, record, record_corpus, sizes};

#[test]
fn the_trained_model_is_the_one_in_use_and_is_explained() {
    let sandbox = Sandbox::new();
    assert_says(&sandbox.output("$T explain"), &["The built-in model"]);
    record_corpus(&sandbox.home().recordings_path());
    let said = sandbox.output("$T train --method lost-time");
    assert_says(&said, &["6 recordings of 3 programs", "whole programs", "lost-time (kept)", "beside 1 busy loop"]);

    let explained = sandbox.output("$T explain");
    assert_says(
        &explained,
        &["state/model.txt", "if the work is at most", "µs: one thread", "only code features", "app+0x"],
    );
    let model = json(&sandbox.trimtab(&["explain", "--json"]).assert().success());
    assert_eq!((&model["about"]["method"], model["known"].as_array().unwrap().len()), (&"lost-time".into(), 9));
    assert_says(&sandbox.output("TRIMTAB_MODEL=default $T explain"), &["The built-in model"]);
    sandbox.output("$T explain --export c >model.c && cc -fsyntax-only model.c");
}

#[test]
fn a_model_is_scored_beside_what_a_frozen_run_chose() {
    let (sandbox, kernel) = (Sandbox::new(), Kernel::new("dd", 1));
    record_corpus(&sandbox.path("corpus"));
    sandbox.output("$T train corpus --general --method apollo -o general.txt");
    assert!(!sandbox.home().path().join("model.txt").exists());

    let serial = Action::SERIAL.resolve(Door::Region, &kernel.features(1.0, 0));
    record(&sandbox.path("unseen"), "app", 0, Mode::Exploring, &kernel.explore(&sizes(), 0));
    record(&sandbox.path("unseen"), "app", 0, Mode::Frozen, &[kernel.sample(sizes()[11], 0, serial)]);
    let scores =
        json(&sandbox.trimtab(&["train", "--score", "general.txt", "unseen", "unseen", "--json"]).assert().success());
    assert_eq!(scores["read"]["recordings"], 2);
    assert!(scores["assessment"]["model"]["overall"]["timed"]["speed"].as_f64().unwrap() > 0.99);
    assert_says(&sandbox.output("$T train --score default unseen"), &["app beside 0, frozen 50.0% 0.0% 100.0% 50.0%"]);
}

#[test]
fn regions_are_named_by_their_functions() {
    let sandbox = Sandbox::new();
    sandbox.compile("void solve(void) {} int main(void) {}", "-Wl,--build-id=0xabcd1234");
    let offset = u32::from_str_radix(sandbox.output("nm app | grep ' solve$' | cut -d' ' -f1").trim(), 16).unwrap();
    let place = |sample| Sample { module: sandbox.path("app").display().to_string(), ..sample };
    let samples: Vec<_> = Kernel::new("abcd1234", offset).explore(&sizes(), 0).into_iter().map(place).collect();
    record(&sandbox.home().recordings_path(), "app", 0, Mode::Exploring, &samples);
    assert_says(
        &sandbox.output("$T train --method lost-time && $T explain"),
        &["only one site", "solve in app An OpenMP region"],
    );
}

#[test]
fn bad_input_is_named_and_loses_no_model() {
    let (sandbox, kernel) = (Sandbox::new(), Kernel::new("aa", 0));
    let refused = |script: &str, phrase| assert_says(&stderr(&sandbox.shell(script).assert().code(1)), &[phrase]);
    refused("$T train", "make some with `trimtab record -- CMD`");
    refused("$T train missing", "cannot read the directory missing");
    refused("$T train tmp", "tmp is no recording");

    let dir = sandbox.home().recordings_path();
    let damaged = record(&dir, "app", 0, Mode::Exploring, &[]).tables().remove(0);
    fs::write(&damaged, "nonsense").unwrap();
    record(&dir, "app", 0, Mode::Exploring, &kernel.explore(&sizes(), 0));
    assert_says(&stderr(&sandbox.shell("$T train --method apollo").assert().success()), &["skipped", "1.tsv"]);
    let model = sandbox.output("cat state/model.txt");
    refused(&format!("$T train {}", damaged.parent().unwrap().display()), "no launch from an exploring run");
    refused("$T train -o nowhere/model.txt", "no such directory");
    refused("$T train -o tmp", "not a regular file");
    assert_eq!(sandbox.output("cat state/model.txt"), model);

    refused("head -n 5 state/model.txt >cut; $T explain cut", "cut short or changed");
    refused("$T explain $T", "cannot use the model");
    refused("echo text >other; $T train --score other", "not a trimtab model");
    refused("TRIMTAB_MODEL=none $T explain", "no model is in use");
}

#[test]
fn only_a_model_or_an_empty_file_is_replaced() {
    let sandbox = Sandbox::new();
    record(&sandbox.home().recordings_path(), "app", 0, Mode::Exploring, &Kernel::new("aa", 0).explore(&sizes(), 0));
    sandbox.output("echo precious >notes; head -c 5000000 /dev/zero >large; : >empty; echo trimtab model 9 >newer");
    let foreign = "is not a trimtab model";
    for (name, why) in [("notes", foreign), ("large", foreign), ("-", "standard output"), ("new/", "no such directory")]
    {
        assert_says(&stderr(&sandbox.trimtab(&["train", "-o", name]).assert().code(1)), &[why]);
    }
    assert_eq!(sandbox.output("cat notes"), "precious\n");
    sandbox
        .output("for file in empty empty newer; do $T train --method apollo -o $file || exit; done; cmp empty newer");
}

#[test]
fn a_trained_model_is_said_to_be_in_use_only_if_it_is_and_can_be_forgotten() {
    let sandbox = Sandbox::new();
    record(&sandbox.home().recordings_path(), "app", 0, Mode::Exploring, &Kernel::new("aa", 0).explore(&sizes(), 0));
    assert_says(&sandbox.output("$T train --method apollo"), &["Later runs"]);
    assert_says(&sandbox.output("TRIMTAB_MODEL=default $T train --method apollo"), &["Name it in TRIMTAB_MODEL"]);
    assert_says(&sandbox.output("$T train --forget 2>&1 && $T explain"), &["The built-in model"]);
    assert_says(&stderr(&sandbox.trimtab(&["train", "--forget"]).assert().code(1)), &["no trained model"]);
    assert_eq!(sandbox.home().recordings().len(), 1);
}
