//! Real processes that write at once, and that are killed. `TRIMTAB_TEST_KILLS` sets how many kills there are.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use trimtab_store::{Batch, Owner, Store, Trial};

use crate::fixture::{about, key, trial};

const TABLE_ROWS: usize = 300;

/// Its details fill several pages, so that a kill can fall between two writes of one trial.
fn nth_trial(writer: usize, n: usize) -> Trial {
    Trial { input: writer.to_string(), details: "x".repeat(n % 3 * 5000).into(), ..trial(n as i64, n as f64 / 7.0) }
}

#[test]
#[ignore = "the child of the other tests"]
fn writer() {
    let Some(path) = env::var_os("WRITER_HISTORY") else { return };
    let [name, count] = ["WRITER_NAME", "WRITER_COUNT"].map(|name| env::var(name).unwrap().parse::<usize>().unwrap());
    eprintln!("ready");
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    let store = Store::open(&path).unwrap();
    let study = store.study(&key("app", "here"), about(&["time"])).unwrap();
    for n in 0..count {
        store.add(study, &nth_trial(name, n)).unwrap();
        eprintln!("added");
        if let Some(table) = env::var_os("WRITER_TABLE").filter(|_| n % 5 == 4) {
            let owner = Owner { machine: Some(format!("{name}-{n}")), ..Owner::default() };
            store.absorb(&[Batch::from_file(table, &owner).unwrap()]).unwrap();
        }
    }
}

struct Writer {
    child: Child,
    lines: BufReader<ChildStderr>,
}

impl Writer {
    /// It then waits until its input is closed.
    fn ready(history: &Path, name: usize, count: usize, table: Option<&Path>) -> Writer {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["processes::writer", "--exact", "--ignored", "--nocapture"]).env("WRITER_HISTORY", history);
        command.env("WRITER_NAME", name.to_string()).env("WRITER_COUNT", count.to_string());
        command.envs(table.map(|table| ("WRITER_TABLE", table)));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut writer = Writer { lines: BufReader::new(child.stderr.take().unwrap()), child };
        assert_eq!(writer.line(), "ready\n");
        writer
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.lines.read_line(&mut line).unwrap();
        line
    }

    fn go(&mut self) {
        self.child.stdin.take();
    }

    /// How many more trials it said it had added.
    fn finish(mut self) -> usize {
        let mut said = String::new();
        self.lines.read_to_string(&mut said).unwrap();
        self.child.wait().unwrap();
        assert!(said.lines().all(|line| line == "added"), "{said}");
        said.lines().count()
    }
}

/// Checks that a writer's trials are whole and in order, and counts them.
fn stored(trials: &[Trial], writer: usize) -> usize {
    let own: Vec<_> = trials.iter().filter(|trial| trial.input == writer.to_string()).collect();
    assert!(own.iter().enumerate().all(|(n, trial)| **trial == nth_trial(writer, n)), "writer {writer}");
    own.len()
}

#[test]
fn sixteen_writers_make_one_history_at_once() {
    for count in [1, 1, 20] {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("not/yet/history.sqlite");
        let mut writers: Vec<_> = (0..16).map(|name| Writer::ready(&path, name, count, None)).collect();
        writers.iter_mut().for_each(Writer::go);
        writers.into_iter().for_each(|writer| assert_eq!(writer.finish(), count));
        let store = Store::open(&path).unwrap();
        let [study] = &store.studies().unwrap()[..] else { panic!("not one study") };
        let trials = store.trials(study.id).unwrap();
        (0..16).for_each(|writer| assert_eq!(stored(&trials, writer), count));
    }
}

#[test]
fn kills_lose_no_finished_trial_and_leave_no_half_import() {
    let kills = env::var("TRIMTAB_TEST_KILLS").map_or(30, |count| count.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let directory = tempfile::tempdir().unwrap();
    let table = directory.path().join("table.csv");
    fs::write(&table, (0..TABLE_ROWS).fold("n,time\n".to_owned(), |text, n| text + &format!("{n},1\n"))).unwrap();
    let (mut finished, mut journals, mut in_all) = (Vec::new(), 0, 0);
    for round in 0..kills {
        // Every fifth writer has to make the history, and is killed early.
        let path = directory.path().join(format!("{}.sqlite", round / 5));
        let is_first = round % 5 == 0;
        if is_first {
            finished.clear();
        }
        let mut writer = Writer::ready(&path, finished.len(), 100_000, Some(&table));
        writer.go();
        let awaited = if is_first { 0 } else { random.next_u32() as usize % 8 };
        (0..awaited).for_each(|_| assert_eq!(writer.line(), "added\n"));
        thread::sleep(Duration::from_micros(random.next_u64() % if is_first { 4_000 } else { 20_000 }));
        writer.child.kill().unwrap();
        finished.push(awaited + writer.finish());
        in_all += finished.last().unwrap();
        journals += usize::from(path.with_extension("sqlite-journal").exists());

        let store = Store::open(&path).unwrap();
        let trials = store.trials(store.study(&key("app", "here"), about(&["time"])).unwrap()).unwrap();
        for (writer, &count) in finished.iter().enumerate() {
            // It may have been killed between adding one and saying so.
            assert!((count..=count + 1).contains(&stored(&trials, writer)), "round {round}, writer {writer}");
        }
        for study in store.studies().unwrap().into_iter().filter(|study| study.key.program == "table") {
            assert_eq!(store.summary(study).unwrap().trial_count, TABLE_ROWS as u64);
        }
    }
    println!("{kills} kills, of which {journals} left a journal; none of {in_all} finished trials was lost");
}
