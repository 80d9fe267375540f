//! `trimtab train --table`.

use std::fs;

use serde_json::json;

use crate::sandbox::{Sandbox, assert_says, json, stderr};

/// The best tile follows the block, which shows in the counter `misses`.
fn sandbox() -> Sandbox {
    let mut table = String::from("block,tile,counter:misses,counter:idle,time\n");
    for block in 1..=8 {
        for tile in [8, 64] {
            let time = f64::from(block) * if (block <= 4) == (tile == 8) { 1.0 } else { 3.0 };
            table += &format!("{block},{tile},{},NA,{time}\n", if block <= 4 { 900 } else { 5 });
        }
    }
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("card.csv"), table + "9,8,,,failed\n").unwrap();
    sandbox
}

#[test]
fn a_table_is_cross_validated() {
    let text = sandbox().output("$T train --table card.csv");
    assert_says(&text, &["16 profiled runs", "tile from misses", "Fastest in training: block=1 tile=8", "best speed"]);
}

#[test]
fn a_run_on_another_card_is_advised() {
    let sandbox = sandbox();
    fs::write(sandbox.path("other.csv"), "tile;block;Counter:l2;time\r\n64;3;870;2.5\r\n").unwrap();
    let arguments = ["train", "--json", "--table", "card.csv", "--apply", "other.csv", "--same", "misses=l2"];
    let verdict = json(&sandbox.trimtab(&arguments).assert().success());
    assert_eq!((&verdict["advice"], &verdict["speeds"]), (&json!(["1", "8"]), &json!(null)));
}

#[test]
fn a_bad_table_is_refused_with_its_fault() {
    let sandbox = sandbox();
    for (table, fault) in [
        ("block,tile,time\n1,8,2\n", "no column named counter:NAME"),
        ("block,tile,counter:misses\n1,8,2\n", "the last column must be the time"),
        ("block,tile,counter:misses,time\n1,8,many,2\n", "line 2: the count \"many\" is not a number"),
        ("block,counter:misses,time\n1,5,2\n", "only one of the tables has the parameter \"tile\""),
    ] {
        fs::write(sandbox.path("bad.csv"), table).unwrap();
        let result = sandbox.trimtab(&["train", "--table", "card.csv", "--apply", "bad.csv"]).assert().code(1);
        assert_says(&stderr(&result), &[fault]);
    }
}
