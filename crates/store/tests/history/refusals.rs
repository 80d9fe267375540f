//! Files that are not a sound history of this version.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use rusqlite::Connection;
use trimtab_store::{Batch, Owner, Store};

use crate::fixture::{History, assert_refused, key, trial};

#[track_caller]
fn assert_left_alone(path: &Path, phrase: &str) {
    let files = || {
        let paths = fs::read_dir(path.parent().unwrap()).unwrap().map(|entry| entry.unwrap().path());
        paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect::<std::collections::BTreeMap<_, _>>()
    };
    let before = files();
    assert_refused(Store::open(path), phrase);
    assert_refused(Batch::from_history(path), phrase);
    assert!(before == files());
}

#[test]
fn a_new_history_is_private_and_has_no_write_ahead_log() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("state/history.sqlite");
    assert!(Store::existing(&path).unwrap().is_none() && !path.exists());
    Store::open(&path).unwrap();
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&path), mode(path.parent().unwrap())), (0o600, 0o700));
    assert_eq!(fs::read(path).unwrap()[18..20], [1, 1]);
}

#[test]
fn a_newer_history() {
    let history = History::new();
    Connection::open(history.path()).unwrap().pragma_update(None, "user_version", 2).unwrap();
    assert_left_alone(&history.path(), "a newer trimtab wrote it (schema version 2");
}

#[test]
fn another_programs_database_with_a_log_to_replay() {
    let history = History::new();
    let live = history.file("live.db", "");
    let other = Connection::open(&live).unwrap();
    other.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)").unwrap();
    let copy = history.file("copy.db", fs::read(&live).unwrap());
    history.file("copy.db-wal", fs::read(live.with_extension("db-wal")).unwrap());
    assert_left_alone(&copy, "another program's database");
}

#[test]
fn damaged_files() {
    let history = History::new();
    let table = (0..2000).fold("n,time\n".to_owned(), |text, n| text + &format!("{n},1\n"));
    history.import("app.csv", &table, &Owner::default()).unwrap();
    let whole = fs::read(history.path()).unwrap();
    let mut holed = whole.clone();
    holed[whole.len() / 2..][..8192].fill(0xff);
    for bytes in [table.as_bytes(), &whole[..50], &whole[..whole.len() / 2], &holed, &[0; 4096], b"x"] {
        assert_left_alone(&history.file("damaged.sqlite", bytes), "damaged");
    }
    assert_refused(Store::open(history.path().parent().unwrap()), "not a regular file");
}

#[test]
fn a_merge_with_one_bad_trial_adds_nothing() {
    let other = History::new();
    other.study(&key("app", "there"), &["time"], &[trial(1, 1.0), trial(2, 2.0)]);
    Connection::open(other.path()).unwrap().execute("UPDATE trial SET config = '{' WHERE id = 2", []).unwrap();
    assert_refused(Batch::from_history(other.path()), "trial 2 of the history is damaged");
}

#[test]
fn a_trial_that_could_not_be_read_back() {
    let history = History::new();
    let study = history.study(&key("app", "here"), &["time"], &[]);
    assert_refused(history.store.add(study, &trial(1, f64::NAN)), "not finite");
    history.store.forget(study).unwrap();
    assert_ne!(history.study(&key("other", "here"), &["time"], &[]), study);
    assert_refused(history.store.add(study, &trial(1, 1.0)), "has been removed");
}
