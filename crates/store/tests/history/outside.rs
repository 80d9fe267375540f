//! Plain tables and other tuners' files.

use std::io::Write;

use anyhow::Result;
use flate2::write::GzEncoder;
use trimtab_space::params::{Outcome, Value};
use trimtab_store::Owner;
use trimtab_store::table::{self, Table};

use crate::fixture::{History, assert_refused, key};

const TABLE: &str = "n,mode,time\n1,-O2,2.5\n2,007,\n4,0.5,1e-3\n";
const CACHE: &str = r#"{"device_name": "Some GPU", "kernel_name": "blur", "tune_params_keys": ["n", "mode"],
"objective": "GFLOP/s", "cache": {
"1,-O2": {"n": 1, "mode": "-O2", "time": 2.5, "GFLOP/s": 1.5e+3, "timestamp": "2023-11-14 23:13:20.5+01:00"},
"3,x": {"n": 3, "mode": "x", "time": "InvalidConfig"},
"2,007": {"n": 2, "mode": "007", "GFLOP/s": "CompilationFailedConfig"},
"4,0.5": {"n": 4.0, "mode": 0.5, "time": 0.001, "times": [-1.0, 2]}}
}"#;
const T4: &str = r#"{"results": [
{"configuration": {"n": 1, "mode": "-O2"}, "times": {}, "invalidity": "correct", "correctness": 1,
 "objectives": ["GFLOP/s"], "measurements": [{"name": "GFLOP/s", "value": 9}, {"name": "time", "value": [2, 3]}]},
{"configuration": {"n": 3, "mode": "x"}, "times": {}, "invalidity": "constraints", "correctness": 0},
{"configuration": {"n": 2, "mode": "007"}, "times": {}, "invalidity": "compile", "correctness": 1},
{"configuration": {"n": 4, "mode": 0.5}, "times": {"runtimes": [0.001]}, "invalidity": "correct", "correctness": 1}
], "schema_version": "1.0.0"}"#;

fn expected() -> Table {
    let rows = vec![
        (vec![Value::Int(1), Value::Text("-O2".into())], Some(2.5)),
        (vec![Value::Int(2), Value::Text("007".into())], None),
        (vec![Value::Int(4), Value::Real(0.5)], Some(0.001)),
    ];
    Table { names: vec!["n".into(), "mode".into()], rows }
}

fn read(bytes: impl AsRef<[u8]>) -> Result<Table> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, bytes)?;
    table::read(&file)
}

fn zipped(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let texts = [
        TABLE.into(),
        format!("\u{feff}{}", TABLE.replace('\n', "\r\n")),
        TABLE.replace('\n', "\r"),
        format!("sep=;\n{}", TABLE.replace(',', ";")),
        TABLE.replace(',', "\t"),
        TABLE.replace(',', " , "),
        format!("Timings,,\n# by me, today\n\n{}", TABLE.replace('\n', ",\n,,,\n")),
        TABLE.replace("007,", "007,NaN").replace("\n4", "\nn,mode,time\n4"),
        "n,mode,counter:loads,time\n1,-O2,7,2.5\n2,007,,\n4,0.5,9,1e-3".into(),
    ];
    for text in texts {
        assert_eq!(read(&text).unwrap(), expected(), "{text:?}");
    }
    let wide: Vec<_> = format!("\u{feff}{TABLE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!([read(wide).unwrap(), read(zipped(TABLE)).unwrap()], [expected(), expected()]);
}

#[test]
fn numbers_may_be_spelled_any_way_unless_that_tells_them_apart() {
    let table = read("n,x,version,time\n2.0,5.0E-01,3.1,1\n4.0,0.250,3.10,1\n").unwrap();
    assert_eq!(table.rows[0].0, [Value::Int(2), Value::Real(0.5), Value::Real(3.1)]);
    assert_eq!(table.rows[1].0, [Value::Int(4), Value::Real(0.25), Value::Text("3.10".into())]);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases = [
        (" \n", "it is empty"),
        ("n,time\n", "no measurements"),
        ("time\n1\n", "two or more columns"),
        ("1,2.5\n2,3.5\n", "no header"),
        ("n,n,time\n1,2,3\n", "two columns are named \"n\""),
        ("n,time\r\n1,2\r\n\r\n2,fast\r\n", "line 4: the cost in the last column \"fast\" is not a number"),
        ("a,b,time\n1,2,3\n1,2\n", "line 3: the header has 3 columns, but this row has 2"),
        ("time,n\n2.5,1\n", "move \"time\" there"),
        ("n,time\n-,-\n1,2\n", "line 2"),
        ("// mine\n{}", "starts with //"),
        ("n,time\n1,2\n1,2,5\n", "line 3: column 3 holds \"5\" but has no name"),
        ("n;time\n1;2,5\n", "decimal point"),
        ("n;time\n0,5;2\n", "decimal point"),
        ("{\"other\": 1}", "no `studies`"),
        (&T4[..T4.len() / 2], "JSON is not valid"),
        (&T4.replace("1.0.0", "2.0.0"), "version \"2.0.0\""),
        (&T4.replace("[0.001]", "[]"), "entry 4: it is correct but has no number"),
        (&CACHE.replace("\"n\": 3,", ""), "entry 2: it has no \"n\""),
        (&CACHE.replace("\"n\": 3,", "\"n\": 3;"), "line 4"),
    ];
    cases.into_iter().for_each(|(text, cause)| assert_refused(read(text), cause));
    assert_refused(read(format!("{TABLE}{}", "\n".repeat(5_000_000))), "more than 5000000 lines");
    assert_refused(read(b"n,time\n\xe9,1\n"), "not UTF-8");
    assert_refused(read(&zipped(TABLE)[..30]), "cannot be unzipped");
}

#[test]
fn caches_and_t4_results_are_tables() {
    assert_eq!([read(CACHE).unwrap(), read(zipped(CACHE)).unwrap()], [expected(), expected()]);
    let mut t4 = read(T4).unwrap();
    t4.names.reverse();
    t4.rows.iter_mut().for_each(|(values, _)| values.reverse());
    assert_eq!(t4, expected());
}

#[test]
fn a_cache_that_breaks_off_anywhere_gives_its_whole_entries() {
    let ends: Vec<_> = ["01:00\"}", "FailedConfig\"}", "2]}"].map(|end| CACHE.find(end).unwrap() + end.len()).into();
    for length in ends[0]..CACHE.len() {
        let whole = ends.iter().filter(|&&end| end <= length).count();
        assert_eq!(read(&CACHE[..length]).unwrap().rows, expected().rows[..whole], "{}", &CACHE[..length]);
    }
}

#[test]
fn a_cache_that_has_grown_adds_only_what_is_new() {
    let history = History::new();
    let unclosed = &CACHE[..CACHE.find("\"2,007").unwrap()];
    assert_eq!(history.import("killed.json", unclosed, &Owner::default()).unwrap(), 2);
    assert_eq!(history.import("whole.json.gz", zipped(CACHE), &Owner::default()).unwrap(), 2);
    let [(key, _, trials)] = &history.contents()[..] else { panic!("not one study") };
    assert_eq!((key.program.as_str(), key.machine.as_str()), ("blur", "Some GPU"));
    assert_eq!((trials[0].at, &trials[1].outcome), (1_700_000_000_500, &Outcome::Excluded));
}

#[test]
fn tables_warm_the_program_that_they_are_given_to() {
    let history = History::new();
    let owner = Owner { program: Some("app".into()), objective: Some("time".into()), ..Owner::default() };
    let import = |text: &str| history.import("results.csv", text, &owner).unwrap();
    let (small, large) = ("n,m,ms\n0,,\n1,,2\n1,,2\n", "n,m,ms\n0,,\n1,,200\n");
    history.import("app.csv", small, &Owner::default()).unwrap();
    assert_eq!([import(small), import(large), import(small)], [3, 2, 0]);
    let related = history.store.related(&key("app", "here"), &["time".into()]).unwrap();
    assert_eq!(related.iter().map(Vec::len).collect::<Vec<_>>(), [2, 3]);
    assert_eq!(related[0][1], crate::fixture::trial(1, 200.0));
}
