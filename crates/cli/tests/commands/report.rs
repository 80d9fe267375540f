use std::fs;
use std::time::UNIX_EPOCH;

use object::{Object, ObjectSymbol};
use serde_json::json;
use trimtab_space::home::RunId;
use trimtab_space::record::{ChoiceRecord, ProcessRecord, RegionRecord};
use trimtab_space::{Config, Placement, Site, Wait};

use crate::sandbox::{Sandbox, TRIMTAB, assert_says, stderr, stdout};

/// At -O2 the body's line shares the pragma's address.
const SOURCE: &str = "int exported(void) { return 1; }
int main(int argc, char **argv) {
  long sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    sum += argc * argc;
  }
  return !sum;
}
";

pub fn region(offset: u64, seconds: f64) -> RegionRecord {
    let config = Config { threads: 2, wait: Wait::Spin, placement: Placement::Spread };
    RegionRecord {
        site: Site { module: "abcd".into(), offset },
        module_path: "/gone/app".into(),
        members: 2,
        launches: 10,
        seconds,
        choices: vec![ChoiceRecord { config, why: "measured fastest".into(), launches: 10 }],
        ..RegionRecord::default()
    }
}

pub fn process(pid: u32, regions: Vec<RegionRecord>) -> ProcessRecord {
    let host = rustix::system::uname().nodename().to_string_lossy().into();
    let started = UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    ProcessRecord {
        program: "/gone/app".into(),
        host,
        pid,
        started,
        finished: true,
        regions,
        ..ProcessRecord::default()
    }
}

/// Saves the records as a new run, and returns its report.
fn shown(sandbox: &Sandbox, records: &[ProcessRecord]) -> String {
    let run = RunId::fresh();
    records.iter().for_each(|record| sandbox.home().save_record(&run, record).unwrap());
    stdout(&sandbox.trimtab(&["report"]).assert().success().stderr(""))
}

/// Builds the program with these flags, and saves a run of its region.
fn save_real_region(sandbox: &Sandbox, flags: &str) -> u64 {
    sandbox.compile(SOURCE, &format!("-O2 -fopenmp -rdynamic {flags}"));
    let data = fs::read(sandbox.path("app")).unwrap();
    let file = object::File::parse(&data[..]).unwrap();
    let id = file.build_id().unwrap().map(|id| id.iter().map(|byte| format!("{byte:02x}")).collect());
    let offset = file.symbol_by_name("main._omp_fn.0").unwrap().address();
    let site = Site { module: id.unwrap_or("x1".into()), offset };
    let module_path = sandbox.path("app").display().to_string();
    shown(sandbox, &[process(1, vec![RegionRecord { site, module_path, ..region(0, 1.0) }])]);
    offset
}

#[test]
fn no_run_is_an_error() {
    assert_says(&stderr(&Sandbox::new().trimtab(&["report"]).assert().code(1).stdout("")), &["no run", "trimtab run"]);
}

#[test]
fn processes_are_merged_by_site_and_sorted_by_time() {
    let sandbox = Sandbox::new();
    let limits = vec!["OMP_WAIT_POLICY fixes how threads wait.".to_string()];
    let wide =
        RegionRecord { members: 4, imbalance: Some(0.5), not_carried: Some("it calls puts".into()), ..region(16, 3.0) };
    let even = RegionRecord { imbalance: Some(0.0), ..region(16, 1.0) };
    let records = [process(1, vec![region(8, 2.0), even]), process(2, vec![wide])];
    let text = shown(&sandbox, &records.map(|record| ProcessRecord { limits: limits.clone(), ..record }));
    assert_says(
        &text,
        &[
            "1. app+0x10 4.00 s (67%), 20 launches",
            "2 threads, spinning, spread out: measured fastest",
            "not carried it calls puts",
            &limits[0],
        ],
    );

    let report = sandbox.report();
    let first = &report["regions"][0];
    assert_eq!(json!([first["name"], first["launches"], first["seconds"]]), json!(["app+0x10", 20, 4.0]));
    assert_eq!(json!([first["members"], first["imbalance"], first["processes"]]), json!([[2, 4], 0.375, 2]));
    assert_eq!(
        json!([first["choices"][0]["launches"], report["regions"][1]["name"], report["limits"]]),
        json!([20, "app+0x8", limits])
    );
}

#[test]
fn a_region_is_named_as_well_as_its_module_allows() {
    let sandbox = Sandbox::new();
    let offset = save_real_region(&sandbox, "-g -gz -Wl,--build-id");
    let bare = format!("1. app+{offset:#x} 1.00 s");
    for (change, name) in [
        (":", "1. main #0 at app.c:4"),
        ("objcopy --only-keep-debug app app.debug; strip -g app", "1. main #0 in app"),
        ("strip app", &bare),
        ("objcopy --add-gnu-debuglink=app.debug app", "1. main #0 at app.c:4"),
        ("rm app; gcc -g -O2 -fopenmp -rdynamic -Wl,--build-id=0x1234 app.c -o app", &bare),
        ("rm app; mkfifo app", "has changed or gone"),
    ] {
        assert_says(&sandbox.output(&format!(r#"{change}; "$T" report"#)), &[name]);
    }
}

#[test]
fn a_module_without_a_build_id_is_trusted_until_it_is_written() {
    let sandbox = Sandbox::new();
    save_real_region(&sandbox, "-gdwarf-4 -Wl,--build-id=none");
    let region = &sandbox.report()["regions"][0];
    assert_eq!(json!([region["file"], region["line"]]), json!([sandbox.path("app.c"), 4]));
    assert_says(&sandbox.output(r#"touch -d '1 minute' app; "$T" report"#), &["has changed or gone"]);
}

#[test]
fn a_run_without_regions_hides_older_ones_and_says_why() {
    let sandbox = Sandbox::new();
    shown(&sandbox, &[process(1, vec![region(8, 1.0)])]);
    for (source, flags, why) in [
        ("int main() {}", "", "seem not to use OpenMP"),
        ("int main() {}", "-Wl,--no-as-needed -lgomp", "opened no parallel region"),
        (SOURCE, "-fopenmp -static", "is statically linked"),
        (SOURCE, "-s -fopenmp -Wl,-Bstatic -lgomp -Wl,-Bdynamic,--as-needed", "statically linked in"),
    ] {
        sandbox.compile(source, flags);
        let text = sandbox.output(r#""$T" run ./app; "$T" run "$T" report"#);
        assert_says(&text, &["Last run: app", "No OpenMP region was seen", why]);
        assert_eq!(sandbox.report()["regions"], json!([]));
    }
}

#[test]
fn a_job_that_asks_sees_itself() {
    let sandbox = Sandbox::new();
    let script = r#""$T" run sh -c 'env -u TRIMTAB_RUN "$T" run true; "$T" report'"#;
    assert_says(&sandbox.output(script), &["Last run: sh"]);
}

#[test]
fn unfinished_processes_are_told_apart() {
    let sandbox = Sandbox::new();
    let unfinished = |pid| ProcessRecord { finished: false, ..process(pid, vec![region(8, 1.0)]) };
    let reused = ProcessRecord { started: 1000.0, ..unfinished(std::process::id()) };
    let remote = ProcessRecord { host: "another".into(), ..unfinished(1) };
    let text = shown(&sandbox, &[unfinished(std::process::id()), unfinished(u32::MAX), reused, remote]);
    assert_says(
        &text,
        &["1 process still running", "2 processes killed", "1 process unfinished on another host", "40 launches"],
    );
}

#[test]
fn ranks_on_the_same_cores_are_pointed_out() {
    let sandbox = Sandbox::new();
    let rank = |rank, cpus: &[u32]| ProcessRecord {
        rank: Some(rank),
        cpus: cpus.into(),
        online_cpus: 4,
        ..process(rank, vec![region(8, 1.0)])
    };
    let all = [0, 1, 2, 3];
    assert_says(
        &shown(&sandbox, &[rank(0, &[0, 1]), rank(1, &[1]), rank(2, &[3])]),
        &["Ranks 0-1 on", "bound to the same cores"],
    );
    assert_says(&shown(&sandbox, &[rank(0, &all), rank(1, &all), rank(2, &all)]), &["6 team members on 4 CPUs"]);
    for fine in [
        [rank(0, &[0, 1]), rank(1, &[2, 3])],
        [rank(0, &all), rank(1, &all)],
        [rank(0, &[0]), ProcessRecord { host: "another".into(), ..rank(1, &[0]) }],
        [rank(0, &[0]), ProcessRecord { pid: 9, ..rank(0, &[0]) }],
    ] {
        assert!(!shown(&sandbox, &fine).contains("same cores"));
    }
}

#[test]
fn damaged_files_are_skipped() {
    let sandbox = Sandbox::new();
    shown(&sandbox, &[process(1, vec![region(8, 1.0)])]);
    let text = sandbox.output(r#"(cd state/runs/*; echo '{' > a.json; mkfifo b.json; mkdir c.json); "$T" report"#);
    assert_says(&text, &["Skipped 3 damaged files", "10 launches"]);
}

#[test]
fn long_and_odd_text_is_fit_for_a_terminal() {
    let sandbox = Sandbox::new();
    let odd = |offset| RegionRecord { module_path: format!("/\x1b[2J\r{}", "x".repeat(300)), ..region(offset, 1.0) };
    let text = shown(&sandbox, &[process(1, (0..25).map(odd).collect())]);
    assert!(text.lines().all(|line| line.chars().count() <= 100 && !line.contains(char::is_control)), "{text}");
    assert_says(&text, &["15 more regions"]);
    assert_eq!(sandbox.output(r#""$T" report --all"#).matches("team of 2").count(), 25);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let sandbox = Sandbox::new();
    shown(&sandbox, &[process(1, vec![region(8, 1.0)])]);
    let (_, writer) = std::io::pipe().unwrap();
    let output = sandbox.process(TRIMTAB).arg("report").stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
