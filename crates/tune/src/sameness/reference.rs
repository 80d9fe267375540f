//! The baseline's output, against which each trial's is checked.

use std::path::PathBuf;

use trimtab_space::params::Config;

use super::leeway::Leeway;
use super::pattern::{Misfit, Pattern, is_reordering, lines};
use crate::job::{Output, Ran};
use crate::recorder::{TEXT_BYTES, excerpt};

/// What the baseline prints, and writes to its output files.
///
/// A few runs cannot show all that varies. Learn it again whenever there are more, and ask again about the
/// trials that it rejected.
pub struct Reference {
    config: Config,
    tolerance: f64,
    /// Standard output, and then each file.
    streams: Vec<(String, Expected)>,
}

enum Expected {
    Text {
        first: String,
        pattern: Pattern,
    },
    Digest(String),
    Missing,
    /// For this reason.
    Unknown(String),
}

impl Reference {
    /// Learns from finished runs of the baseline, whose values are `config`. `tolerance` is relative.
    pub fn learn(config: &Config, baseline: &[&Ran], tolerance: f64) -> Reference {
        let count = baseline.iter().map(|ran| 1 + ran.files.len()).max().unwrap_or(0);
        let streams = (0..count).map(|index| {
            let name = if index == 0 { "standard output".into() } else { format!("output file {index}") };
            (name, Expected::learn(&baseline.iter().map(|ran| stream(ran, index)).collect::<Vec<_>>()))
        });
        Reference { config: config.clone(), tolerance, streams: streams.collect() }
    }

    /// Gives the job's output files their names in messages.
    pub fn naming(mut self, files: &[PathBuf]) -> Reference {
        self.streams.iter_mut().skip(1).zip(files).for_each(|((name, _), file)| *name = file.display().to_string());
        self
    }

    /// The first way in which a finished run of `config` differs.
    pub fn difference(&self, config: &Config, ran: &Ran) -> Option<String> {
        let leeway = Leeway::new(self.tolerance, &self.config, config);
        self.streams.iter().enumerate().find_map(|(index, (name, expected))| {
            Some(format!("{name} {}", expected.difference(stream(ran, index), &leeway)?))
        })
    }

    /// What is left out, in clauses that can follow `not checked: `.
    pub fn ignored(&self) -> Option<String> {
        let clauses = self.streams.iter().filter_map(|(name, expected)| match expected {
            Expected::Unknown(why) => Some(format!("{name}, since {why}")),
            Expected::Missing => Some(format!("{name}, which the baseline does not write")),
            Expected::Digest(_) => None,
            Expected::Text { pattern, .. } => match pattern.varying() + pattern.timed() {
                0 => None,
                1 => Some(format!("timings or other varying words in 1 line of {name}")),
                count => Some(format!("timings or other varying words in {count} lines of {name}")),
            },
        });
        clauses.reduce(|all, clause| format!("{all}; {clause}"))
    }

    /// Whether the baseline leaves nothing to compare, so that a wrong result would go unseen.
    pub fn is_blind(&self) -> bool {
        self.streams.iter().all(|(_, expected)| match expected {
            Expected::Text { pattern, .. } => pattern.compared() == 0,
            Expected::Digest(_) => false,
            Expected::Missing | Expected::Unknown(_) => true,
        })
    }
}

fn stream(ran: &Ran, index: usize) -> Option<&Output> {
    index.checked_sub(1).map_or(Some(&ran.stdout), |index| ran.files.get(index)?.as_ref())
}

fn not_text() -> String {
    format!("binary or over {} MiB", TEXT_BYTES >> 20)
}

impl Expected {
    fn learn(runs: &[Option<&Output>]) -> Expected {
        if runs.iter().all(Option::is_none) {
            return Expected::Missing;
        }
        let Some(runs) = runs.iter().copied().collect::<Option<Vec<_>>>() else {
            return Expected::Unknown("the baseline does not always write it".into());
        };
        match runs.iter().map(|run| run.text.as_deref()).collect::<Option<Vec<_>>>() {
            Some(texts) => {
                let pattern = Pattern::learn(&texts.iter().map(|text| lines(text)).collect::<Vec<_>>(), true);
                Expected::Text { first: texts[0].into(), pattern }
            }
            None if runs.iter().all(|run| run.digest == runs[0].digest) => Expected::Digest(runs[0].digest.clone()),
            None => Expected::Unknown(format!("it is {} and varies between baseline runs", not_text())),
        }
    }

    fn difference(&self, output: Option<&Output>, leeway: &Leeway) -> Option<String> {
        match (self, output) {
            (Expected::Unknown(_) | Expected::Missing, _) => None,
            (_, None) => Some("was not written".into()),
            (Expected::Digest(digest), Some(output)) => (*digest != output.digest)
                .then(|| format!("differs from the baseline's (it is {}, so every byte counts)", not_text())),
            (Expected::Text { first, pattern }, Some(output)) => {
                let Some(text) = &output.text else {
                    return Some(format!("is {}, and the baseline's is not", not_text()));
                };
                let found = lines(text);
                let misfit = pattern.misfit(&found, leeway)?;
                let note = if is_reordering(&lines(first), &found) { " (the same lines in another order)" } else { "" };
                Some(format!("{}{note}", describe(&misfit)))
            }
        }
    }
}

fn describe(misfit: &Misfit) -> String {
    let line = misfit.index + 1;
    match [misfit.found, misfit.expected].map(|text| text.map(|text| excerpt(text, misfit.byte))) {
        [Some(found), Some(expected)] if found == expected => format!("differs in how line {line} ends"),
        [Some(found), Some(expected)] => {
            format!("differs at line {line}: `{found}` where the baseline has `{expected}`")
        }
        [Some(found), None] => format!("has an extra line {line}: `{found}`"),
        [None, expected] => format!("lacks the baseline's line {line}: `{}`", expected.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use trimtab_space::params::Value;

    use super::*;
    use crate::job::End;
    use crate::recorder::record;

    fn printed(text: impl AsRef<[u8]>) -> Ran {
        Ran { stdout: record(text), ..Ran::unmeasured(End::Finished) }
    }

    /// From `name=value;name=value`.
    fn config(text: &str) -> Config {
        let pairs = text.split(';').filter_map(|pair| pair.split_once('='));
        pairs.map(|(name, value)| (name.into(), Value::Text(value.into()))).collect()
    }

    fn learn(values: &str, baseline: &[&str], tolerance: f64) -> Reference {
        let runs: Vec<_> = baseline.iter().map(printed).collect();
        Reference::learn(&config(values), &runs.iter().collect::<Vec<_>>(), tolerance)
    }

    /// Each case is the baseline's runs, a trial that is the same, and one that is not.
    fn judge(tolerance: f64, cases: &[(&[&str], &str, &str)]) {
        for (baseline, right, wrong) in cases {
            let reference = learn("", baseline, tolerance);
            assert_eq!(reference.difference(&config(""), &printed(right)), None, "{baseline:?}");
            assert!(reference.difference(&config(""), &printed(wrong)).is_some(), "{baseline:?} {wrong:?}");
        }
    }

    #[test]
    fn what_varies_in_the_baseline_is_left_out() {
        judge(
            0.0,
            &[
                (&["job 17 sum=7\n", "job 981 sum=7\n"], "job 5 sum=7\n", "job 5 sum=8\n"),
                (&["a,b\n", "a,b\n"], "a,b\n", "a;b\n"),
                (&["a\nb\n", "b\na\n"], "b\na\n", "b\na\na\n"),
                (&["a\nb\na\n", "b\na\na\n"], "a\na\nb\n", "b\na\n"),
                (&["a 1\nb 2 ok\n", "b 3 ok\na 4\n"], "b 5 ok\na 6\n", "b 5 bad\na 6\n"),
                (&["9%\nsum 7 job 1\n", "5%\n8%\nsum 7 job 2\n"], "sum 7 job 3\n", "9%\nsum 8 job 3\n"),
                (&["a\nb\na\n", "b\na\na\n"], "a\na\nb\n", "b\na\nb\n"),
                (&["9%\rsum 7\r\n", "5%\r8%\rsum 7\r\n"], "sum 7\r\n", "9%\rsum 8\r\n"),
                (&["e 1.00000001\n", "e 1.00000002\n"], "e 1.0000003\n", "e 1.5\n"),
                (&["at 1799075341.1 ok\n", "at 1799075341.9 ok\n"], "at 1899075341.5 ok\n", "at 1799075341.1 no\n"),
            ],
        );
    }

    #[test]
    fn timings_that_happened_to_repeat_are_left_out_and_results_are_not() {
        judge(
            0.0,
            &[
                (&["7 found in 0.01 s\n"; 2], "7 found in 9 ms\n", "8 found in 0.01 s\n"),
                (&["real 0m0.010s ok\n"; 2], "real 1m2.500s ok\n", "real 0m0.010s no\n"),
                (&["Time (s) = 3\nn = 3\n"; 2], "Time (s) = 2\nn = 3\n", "Time (s) = 3\nn = 2\n"),
                (&["12 MB/s, 12 m/s\n"; 2], "1.1 GB/s, 12 m/s\n", "12 MB/s, 13 m/s\n"),
                (&["2027-01-04 23:59:59 x 1\n"; 2], "2027-01-04 23:58:01 x 1\n", "2027-01-05 23:59:59 x 1\n"),
                (&["time 0.5 dt 1.23456 s\n"; 2], "time 0.6 dt 1.23456 s\n", "time 0.5 dt 1.23457 s\n"),
                (&["took 2 s\n"; 2], "took 1 s\n", "took nan s\n"),
                (&["max 9 min 2 in 1 s\n"; 2], "max 9 min 2 in 2 s\n", "max 8 min 2 in 1 s\n"),
                (&["n=3 s=5 in 1 s\n"; 2], "n=3 s=5 in 2 s\n", "n=4 s=5 in 1 s\n"),
            ],
        );
        let log: String = (1..30).map(|number| format!("served in {number} ms\n")).collect();
        judge(0.0, &[(&[&log, &log], &log, &log.replace("17", "18"))]);
    }

    #[test]
    fn numbers_may_differ_within_the_tolerance() {
        judge(
            1e-3,
            &[
                (&["x=1.0000 y:-2.0e3\n"; 2], "x=1.0009 y:-2001\n", "x=1.002 y:-2.0e3\n"),
                (&["1.0000D+02\n"; 2], "9.9999D+01\n", "1.0000D+03\n"),
                (&["err 5.000%\n"; 2], "err 5.001%\n", "err NaN%\n"),
                (&["1.0\n2.0\n", "2.0\n1.0\n"], "2.0001\n0.9999\n", "2.0001\n2.0\n"),
            ],
        );
    }

    #[test]
    fn echoes_of_the_config_are_no_difference() {
        for (old, baseline, new, trial, is_same) in [
            ("block=16", "block=16 sum=9", "block=32", "block=32 sum=9", true),
            ("block=16", "block=16 sum=9", "block=32", "block=32 sum=32", false),
            ("block=16", "block=16 sum=9", "block=32", "block=64 sum=9", false),
            ("x=4;y=8", "tile:4x8 out-4.txt", "x=16;y=2", "tile:16x2 out-16.txt", true),
            ("w=0.5", "w is 0.500", "w=0.12345", "w is 0.123", true),
            ("how=fast", "mode:FAST.", "how=slow", "mode:SLOW.", true),
            ("f=-O2", "cc -O2 a.c", "f=-O3 -g", "cc -O3 -g a.c", true),
            ("f=-O2", "cc -O2 a.c", "f=-O2 -g", "cc -O2 -g a.c", true),
            ("f=", "cc a.c", "f=-g", "cc -g a.c", true),
            ("f=-O2", "cc -O2 a.c", "f=-O3 -g", "cc -O3 -g b.c", false),
            ("", "threads: 2", "OMP_NUM_THREADS=8", "threads: 8", true),
            ("", "errors: 0", "OMP_NUM_THREADS=1", "errors: 1", false),
            ("fuse=false", "fuse 0", "fuse=true", "fuse 1", true),
            ("fuse=0", "errors 0", "fuse=1", "errors 1", false),
        ] {
            let found = learn(old, &[baseline; 2], 0.0).difference(&config(new), &printed(trial));
            assert_eq!(found.is_none(), is_same, "{baseline:?} {trial:?}: {found:?}");
        }
    }

    #[test]
    fn a_labelled_rate_is_left_out() {
        for (baseline, trial, is_same) in [
            ("GFLOPS: 3.3", "GFLOPS: 4.1", true),
            ("n=8 fps=60", "n=8 fps=75", true),
            ("3.3 GFLOPS 7", "3.3 GFLOPS 8", false),
        ] {
            let difference = learn("", &[baseline; 2], 0.0).difference(&config(""), &printed(trial));
            assert_eq!(difference.is_none(), is_same, "{trial}");
        }
    }

    #[test]
    fn the_first_difference_is_shown() {
        let reference = learn("", &["a\nsum 7\n"; 2], 0.0);
        let message = |text| reference.difference(&config(""), &printed(text)).unwrap();
        assert_eq!(message("a\nsum 8\n"), "standard output differs at line 2: `sum 8` where the baseline has `sum 7`");
        assert_eq!(message("a\n"), "standard output lacks the baseline's line 2: `sum 7`");
        assert_eq!(message("a\nsum 7\n\x1b!\n"), "standard output has an extra line 3: `\\u{1b}!`");
        assert!(message("sum 7\na\n").ends_with("(the same lines in another order)"));

        let long = |middle| format!("{0} {middle} {0}\n", "é ".repeat(500));
        let message = learn("", &[&long("right")], 0.0).difference(&config(""), &printed(long("wrong"))).unwrap();
        assert!(message.contains("wrong") && message.contains("right") && message.len() < 700);
    }

    #[test]
    fn files_are_compared_and_what_cannot_be_is_named() {
        let wrote = |files: [Option<&[u8]>; 2]| Ran { files: files.map(|f| f.map(record)).into(), ..printed("") };
        let baseline = [wrote([Some(b"\0a"), Some(b"\0x")]), wrote([Some(b"\0a"), Some(b"\0y")])];
        let reference = Reference::learn(&config(""), &baseline.each_ref(), 0.0).naming(&["a".into(), "b".into()]);
        let difference = |files| reference.difference(&config(""), &wrote(files));
        assert_eq!(difference([Some(b"\0a"), Some(b"\0z")]), None);
        assert!(difference([Some(b"\0b"), Some(b"\0x")]).unwrap().starts_with("a differs"));
        assert_eq!(difference([None, Some(b"\0x")]).unwrap(), "a was not written");
        assert_eq!(
            reference.ignored().unwrap(),
            "b, since it is binary or over 4 MiB and varies between baseline runs"
        );
        assert!(!reference.is_blind() && learn("", &["1\n", "2\n"], 0.0).is_blind());
    }
}
