//! Files as users write them, and the jobs and keys that come of them.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use tempfile::TempDir;
use trimtab_space::params::{Domain, Value};

use super::pattern::Pattern;
use super::*;
use crate::job::Output;

struct Project(TempDir);

impl Project {
    fn new() -> Project {
        let project = Project(TempDir::new().unwrap());
        project.write("app", "#!/bin/sh\n");
        fs::set_permissions(project.0.path().join("app"), PermissionsExt::from_mode(0o755)).unwrap();
        project
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, toml: &str) -> anyhow::Result<Spec> {
        self.write("trimtab.toml", toml);
        Draft::read(&self.0.path().join("trimtab.toml"))?.finish()
    }

    fn spec(&self, toml: &str) -> Spec {
        self.read(toml).unwrap()
    }

    fn key(&self, toml: &str) -> trimtab_store::Key {
        self.spec(toml).key()
    }
}

fn config(pairs: &[(&str, &str)]) -> Config {
    pairs.iter().map(|(name, value)| (name.to_string(), Value::parse(value))).collect()
}

fn printing(text: &str) -> Ran {
    let stdout = Output { digest: text.into(), text: Some(text.into()), tail: text.into() };
    Ran { stdout, seconds: 3.0, peak_bytes: 1 << 21, joules: Some(5.0), ..Ran::unmeasured(End::Finished) }
}

#[test]
fn lists_and_ranges_give_their_values_as_typed() {
    for (text, expected) in [
        ("64, 16,32", "16|32|64"),
        ("-1..2", "-1|0|1|2"),
        ("0..25:10", "0|10|20"),
        ("1..20:x2", "1|2|4|8|16"),
        ("-0.3..0.3:0.1", "-0.3|-0.2|-0.1|0|0.1|0.2|0.3"),
        ("1..3,8", "1|2|3|8"),
        ("007,1e3,1.50", "1.50|007|1e3"),
        (r#"a b,"c",d\,e,,../f"#, r#"a b|"c"|d,e||../f"#),
    ] {
        let domain = Declared::parse("p", text).unwrap().parameter.domain;
        let values: Vec<_> = (0..domain.count().unwrap()).map(|index| domain.nth(index).to_string()).collect();
        assert_eq!(values.join("|"), expected);
    }
    let domain = Declared::parse("p", "1e-6..1:log").unwrap().parameter.domain;
    assert_eq!(domain, Domain::Reals { low: 1e-6, high: 1.0, log: true });
    for text in ["", "1..", "..4", "9..1", "1...5", "1..x", "0..8:log", "1..8:0", "1..8:x1", "01..10", "0..1:1e-9"] {
        assert!(Declared::parse("p", text).is_err(), "{text}");
    }
}

#[test]
fn only_a_name_in_single_braces_is_a_placeholder() {
    for (text, expected) in [
        (r#"{"a":{"b":{n}}}"#, r#"{"a":{"b":{m}}}"#),
        ("{print $1} ${n} {} {1,2}", "{print $1} ${n} {} {1,2}"),
        ("{{n}} {{{n}}} {off:-0}", "{n} {{m}} 0"),
    ] {
        assert_eq!(Pattern::new(text).fill(|name| (name == "n").then(|| "{m}".into())).unwrap(), expected);
    }
}

#[test]
fn budgets_are_runs_or_time() {
    let budget = |text: &str| text.parse::<Budget>().ok().map(|it| (it.runs, it.time.map(|time| time.as_secs())));
    assert_eq!(budget("40"), Some((Some(40), None)));
    assert_eq!(budget("10M"), Some((None, Some(600))));
    assert_eq!(budget("7, 1.5h"), Some((Some(7), Some(5400))));
    assert_eq!(["0", "-3", "1.5", "1,000", "0s", "soon", "1m,2m", ""].map(budget), [None; 8]);
}

#[test]
fn what_names_an_inactive_parameter_is_left_out() {
    let project = Project::new();
    project.write("deck.tpl", "mode {mode}\r\nchunk {chunk}\r\n");
    let spec = project.spec(
        r#"command = "./app {fast} --chunk {chunk} -v --c={chunk} {chunk:-0} deck"
        env = { CHUNK = "{chunk}" }
        templates = { deck = "deck.tpl" }
        [parameters]
        mode = ["off", "on"]
        fast = ["", "--fast"]
        chunk = { values = [1e3, 2], when = 'mode == "on"' }"#,
    );
    let off = spec.baseline_job(0, 1).unwrap();
    assert_eq!(off.run[1..], ["-v", "0", "deck"]);
    assert_eq!((off.environment.len(), &*off.files[0].1), (0, "mode off\r\n"));
    let on = spec.job(&config(&[("mode", "on"), ("fast", "--fast"), ("chunk", "1e3")]), 0, 2).unwrap();
    assert_eq!(on.run[1..], ["--fast", "--chunk", "1e3", "-v", "--c=1e3", "1e3", "deck"]);
    assert!(on.owns_directory && on.directory != off.directory && fs::exists(&on.run[0]).unwrap());
}

#[test]
fn mistakes_are_named_before_any_run() {
    let project = Project::new();
    project.write("data", "");
    for (toml, expected) in [
        ("command = './app {size}'\nbugdet = 4", "line 3: unknown key `bugdet`; did you mean `budget`?"),
        ("command = './app {sise}'", "did you mean `size`?"),
        ("command = './app'", "nothing uses the parameter `size`"),
        ("command = './gone {size}'", "cannot find the program `./gone`"),
        ("command = './app {size} > log'", "no shell runs this command"),
        ("command = './app {size}'\nconstraints = 'sizes > 1'", "sizes"),
        ("command = './app {size}'\ninputs = ['a']", "nothing uses the inputs"),
        ("command = './app {size} data'\ntrial_directory = true", "write {here}/data"),
        ("command = './app {size}'\njobs = 2\noutputs = '../out'", "would share the output"),
        ("command = './app {size}'\njobs = 2\nbuild = 'true'\ntrial_directory = false", "cannot build"),
        ("command = './app {size}'\ntemplates = { '../deck' = 'data' }", "inside the trial's directory"),
        ("command = './app {size}'\nobjective = 'edp'\njobs = 2", "trials cannot run at once"),
        ("command = './app {size}'\nobjective = 'efficiency'", "name the parameter that counts threads"),
        ("command = './app {size}'\nparameters.k = { values = '1..4', default = 9 }", "`9` is not a value of `k`"),
        ("command = 'sh -c \"./app {k}\" {size}'\nparameters.k = { values = '1..4', when = 'size > 1' }", "{k:-TEXT}"),
    ] {
        let toml = format!("parameters.size = '1..4'\n{toml}");
        let error = format!("{:#}", project.read(&toml).err().expect(&toml));
        assert!(error.contains(expected), "{toml}: {error}");
    }
}

#[test]
fn a_chosen_baseline_meets_the_constraints_and_is_told() {
    let spec = Project::new().spec(
        "\u{feff}command = './app {a} {b} {c}'\r\nconstraints = ['a * b <= 12']\r\n[parameters]\r\n\
         a = { values = '1..8', default = 4 }\r\nb = '1..9'\r\nc = ['y z', 'x']\r\n",
    );
    assert_eq!(spec.baseline, config(&[("a", "4"), ("b", "3"), ("c", "y z")]));
    assert!(spec.notes[0].contains("b=3 c=y z"));
    assert!(spec.command_line(&spec.baseline).ends_with("&& ./app 4 3 'y z'"));
}

#[test]
fn a_baseline_command_gets_no_tuned_setting() {
    let spec = Project::new().spec(
        "command = './app {input}'\nbaseline = './app {input}'\nranks = 'np'\nlauncher = 'env N={ranks}'\n\
         inputs = ['a', 'b']\nenv = { T = '{np}', U = 1 }\nparameters.np = [2, 4]",
    );
    let (tuned, untuned) = (spec.job(&config(&[("np", "4")]), 1, 0).unwrap(), spec.baseline_job(0, 1).unwrap());
    assert_eq!((tuned.run.join(" "), tuned.ranks, tuned.environment.len()), ("env N=4 ./app b".into(), Some(4), 2));
    assert_eq!((untuned.run.join(" "), untuned.ranks, untuned.environment.len()), ("./app a".into(), None, 1));
}

#[test]
fn objectives_give_costs_or_reasons() {
    let project = Project::new();
    let spec = |objective: &str| {
        project.spec(&format!("command = './app {{n}}'\nobjective = '{objective}'\nparameters.n = [4]"))
    };
    let costs = |spec: &Spec, text: &str| spec.costs(&spec.baseline, &printing(text));
    assert_eq!(costs(&spec("time,memory,energy,edp,efficiency:n"), ""), Ok(vec![3.0, 2.0, 5.0, 15.0, 36.0]));
    let last = spec("min");
    for (text, number) in [("1 then -2.5e1 on x86\ninfo\n", -25.0), ("t=1.5D+01s", 15.0), ("done...7.", 7.0)] {
        assert_eq!(costs(&last, text), Ok(vec![number]));
    }
    for (text, reason) in [("3 of -nan", "finite"), ("none", "no number"), ("1,234,567.5", "comma")] {
        assert!(costs(&last, text).unwrap_err().contains(reason), "{text}");
    }
    for spec in [&last, &spec("min:real.*"), &spec(r"min:real\s+([0-9.]+)")] {
        assert!(costs(spec, "real\t0m1.5s\n").unwrap_err().contains("time -p"));
    }
    assert_eq!((costs(&last, "15ms"), costs(&spec("min:0m(.*)s"), "0m1.5s")), (Ok(vec![15.0]), Ok(vec![1.5])));
    let rate = spec(r"max:^rate (\S+)$");
    assert_eq!(costs(&rate, "rate 1\r\nrate 8\r\nsum 3\r\n"), Ok(vec![-8.0]));
    let rest = |text| rate.without_scores(&printing(text)).stdout.digest;
    assert_eq!(rest("rate 1\nsum 3\n"), rest("rate 2\nsum 3\n"));
    let rest_of_line = |text| last.without_scores(&printing(text)).stdout.digest;
    assert_eq!(rest_of_line("sum 3 in  9 ms"), rest_of_line("sum 3 in 10 ms"));
    assert_ne!(rest_of_line("sum 3 in 9 ms"), rest_of_line("sum 4 in 9 ms"));
    assert_ne!(rest("rate 1\nsum 3\n"), rest("rate 1\nsum 4\n"));
}

#[test]
fn the_key_follows_what_is_read_and_not_the_search() {
    let project = Project::new();
    let toml = "command = ['sh', '-c', './app {n} <data']\nbuild = 'true'\nstdin = 'in'\nparameters.n = '1..4'\n";
    let files = ["data", "in", "main.c"];
    files.iter().for_each(|name| project.write(name, "1"));
    let mut key = project.key(toml);
    assert_eq!(key.program, "app");
    assert_eq!(key, project.key(&format!("{toml}budget = 9\nseed = 2\nmethod = 'random'")));
    assert_ne!(key, project.key(&format!("{toml}env.A = 1")));
    for name in files.into_iter().chain(["app"]) {
        project.write(name, "2");
        assert_ne!(std::mem::replace(&mut key, project.key(toml)), key, "{name}");
    }
}

#[test]
fn the_key_follows_what_scripts_run_and_import_but_not_their_logs() {
    let project = Project::new();
    fs::create_dir_all(project.0.path().join("kit/sub")).unwrap();
    project.write("run.sh", "echo $1 >> ./log\n\"$(dirname $0)\"/app $1\npython3 main.py\n");
    project.write("main.py", "import os, helper\nfrom kit.sub import fast as f\n");
    project.write("kit/sub/fast.py", "from ..common import *\n");
    ["helper.py", "kit/common.py", "unused.py"].iter().for_each(|name| project.write(name, ""));
    let toml = "command = 'sh run.sh {n}'\nparameters.n = '1..4'";
    let mut key = project.key(toml);
    ["log", "unused.py"].iter().for_each(|name| project.write(name, "1"));
    assert_eq!(project.key(toml), key);
    for name in ["app", "kit/common.py", "kit/sub/fast.py", "helper.py", "main.py"] {
        project.write(name, "# changed");
        assert_ne!(std::mem::replace(&mut key, project.key(toml)), key, "{name}");
    }
}

#[test]
fn a_command_line_is_quoted_only_where_it_must_be() {
    let spec = Project::new().spec("command = ['./app', '--a={n},b', '', 'x=$y', \"it's\"]\nparameters.n = [4]");
    assert!(spec.baseline_line().ends_with(r#"./app --a=4,b '' 'x=$y' "it's""#), "{}", spec.baseline_line());
}

#[test]
fn a_program_built_by_hand_gives_way_to_the_trials_own() {
    let project = Project::new();
    let toml = |build| format!("command = './app'\nbuild = '{build}'\njobs = 2\nparameters.o = ['-O1', '-O2']");
    for (old, build) in [
        ("#!/bin/sh\n", "env cc {o} -o app"),
        ("\x7fELF", "env cc {o} -o app {here}/s.c"),
        ("\x7fELF", "env cc {o} -o {dir}/app"),
        ("\x7fELF", "env make CFLAGS={o} app"),
    ] {
        project.write("app", old);
        let job = project.spec(&toml(build)).baseline_job(0, 0).unwrap();
        assert_eq!(job.run, ["./app"], "{build}");
        assert!(!job.build.unwrap().contains(&project.0.path().join("app").display().to_string()), "{build}");
    }
    assert!(project.read(&toml("env cc {o} -o {here}/app")).is_err());
}

#[test]
fn results_may_not_replace_a_file_that_is_read() {
    let project = Project::new();
    ["form", "data", "old.json"].iter().for_each(|name| project.write(name, "{n}"));
    std::os::unix::fs::symlink("form", project.0.path().join("link")).unwrap();
    let spec = project.spec("command = './app deck'\nstdin = 'data'\ntemplates.deck = 'form'\nparameters.n = '1..4'");
    let is_free = |name| spec.check_unused(&project.0.path().join(name)).is_ok();
    assert_eq!(["form", "link", "data", "app", "trimtab.toml"].map(is_free), [false; 5]);
    assert_eq!(["old.json", "new.json"].map(is_free), [true; 2]);
}

#[test]
fn a_huge_input_is_only_sampled() {
    let project = Project::new();
    let toml = "command = './app {n} huge'\nparameters.n = '1..4'";
    let file = fs::File::create(project.0.path().join("huge")).unwrap();
    file.set_len(1 << 36).unwrap();
    let key = project.key(toml);
    assert_eq!(project.key(toml), key);
    file.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_ne!(project.key(toml), key);
}

#[test]
fn a_t1_file_gives_parameters_that_others_may_depend_on() {
    let project = Project::new();
    let t1 = r#"{"ConfigurationSpace": {"TuningParameters": [
        {"Name": "x", "Type": "int", "Values": "[1, 2, 4]", "Default": 2},
        {"Name": "unused", "Type": "int", "Values": "[7]"}]}}"#;
    project.write("space.t1.json", t1);
    let toml = "command = './app {x} {y}'\nparameters.y = { values = [5, 6], when = 'x > 1' }\nspace = 'space.t1.json'";
    assert_eq!(project.spec(toml).baseline_job(0, 0).unwrap().run, ["./app", "2", "5"]);
}
