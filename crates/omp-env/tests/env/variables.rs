use proptest::prelude::*;
use trimtab_omp_env::{DisplayEnv, Schedule, ScheduleKind, Settings, WaitPolicy};

use crate::{accepted, assert_refused, parse, seeded};

#[test]
fn case_and_white_space_do_not_matter() {
    let settings = accepted(&[
        ("OMP_NUM_THREADS", " 4 , +2 "),
        ("OMP_DYNAMIC", "True "),
        ("OMP_WAIT_POLICY", " PASSIVE"),
        ("OMP_DISPLAY_ENV", "Verbose"),
        ("OMP_ALLOCATOR", "omp_cgroup_mem_alloc"),
        ("OMP_TARGET_OFFLOAD", "MANDATORY"),
        ("OMP_THREAD_LIMIT", "6"),
    ]);
    assert_eq!(settings.num_threads, [4, 2]);
    assert!(settings.dynamic && settings.target_offload_mandatory);
    assert_eq!(settings.wait_policy, Some(WaitPolicy::Passive));
    assert_eq!(settings.display_env, DisplayEnv::Verbose);
    assert_eq!((settings.allocator, settings.thread_limit), (6, Some(6)));
}

#[test]
fn schedules_get_their_default_chunk_and_order() {
    use ScheduleKind::*;
    for (text, kind, monotonic, chunk, shown) in [
        ("static", Static, true, 0, "STATIC"),
        ("static,3", Static, true, 3, "STATIC,3"),
        ("nonmonotonic:static", Static, false, 0, "NONMONOTONIC:STATIC"),
        ("dynamic,0", Dynamic, false, 1, "DYNAMIC"),
        ("Monotonic : guided , 2", Guided, true, 2, "MONOTONIC:GUIDED,2"),
        ("auto,3", Auto, false, 3, "AUTO"),
    ] {
        let schedule = accepted(&[("OMP_SCHEDULE", text)]).schedule.unwrap();
        assert_eq!(schedule, Schedule { kind, monotonic, chunk });
        assert_eq!(schedule.to_string(), shown);
    }
}

#[test]
fn nesting_follows_the_most_explicit_variable() {
    let levels = |variables| accepted(variables).max_active_levels;
    assert_eq!(levels(&[]), 1);
    assert_eq!(levels(&[("OMP_NUM_THREADS", "2,2")]), 255);
    assert_eq!(levels(&[("OMP_PROC_BIND", "spread,close")]), 255);
    assert_eq!(levels(&[("OMP_NUM_THREADS", "2,2"), ("OMP_NESTED", "false")]), 1);
    assert_eq!(levels(&[("OMP_NESTED", "false"), ("OMP_MAX_ACTIVE_LEVELS", "3")]), 3);
    assert_eq!(levels(&[("OMP_NESTED", "true"), ("OMP_MAX_ACTIVE_LEVELS", "0")]), 0);
    assert_eq!(levels(&[("OMP_MAX_ACTIVE_LEVELS", "999")]), 255);
}

#[test]
fn sizes_and_counts_take_units() {
    // libgomp knows only the one-letter units.
    for (text, bytes) in [("512", 512 << 10), ("20000b", 20000), (" 10 M ", 10 << 20), ("1GiB", 1 << 30)] {
        assert_eq!(accepted(&[("OMP_STACKSIZE", text), ("GOMP_STACKSIZE", "99")]).stack_size, Some(bytes));
    }
    assert_eq!(accepted(&[("GOMP_STACKSIZE", "99")]).stack_size, Some(99 << 10));
    for (text, spins) in [("0", 0), ("2k", 2000), ("INFINITE", u64::MAX), ("99999999999T", u64::MAX)] {
        assert_eq!(accepted(&[("GOMP_SPINCOUNT", text)]).spin_count, Some(spins));
    }
    assert_eq!(accepted(&[("OMP_THREAD_LIMIT", "99999999999")]).thread_limit, None);
}

#[test]
fn a_bad_value_gets_one_complaint_and_the_default() {
    assert_refused("OMP_NUM_THREADS", &["", "0", "-1", "4,", "4,x", "2.5", "4294967297"]);
    assert_refused("OMP_SCHEDULE", &["", "fast", "dynamic,", "dynamic,-1", "sorted:static", "static,1,2"]);
    assert_refused("OMP_STACKSIZE", &["1", "M", "8X", "99999999999999G"]);
    assert_refused("OMP_PROC_BIND", &["true,close", "near"]);
    assert_refused("OMP_DYNAMIC", &["1"]);
    assert_refused("OMP_THREAD_LIMIT", &["0"]);
    assert_refused("OMP_AFFINITY_FORMAT", &["%z"]);
}

#[test]
fn a_complaint_says_what_to_write_instead() {
    assert_eq!(
        parse(&[("OMP_WAIT_POLICY", "lazy\n")]).1[0].to_string(),
        r#"OMP_WAIT_POLICY="lazy\n" is not valid: expected active or passive; using the default"#
    );
}

#[test]
fn the_display_has_libgomps_layout() {
    let settings =
        accepted(&[("OMP_PLACES", "{0,1,5},1"), ("OMP_PROC_BIND", "primary,close"), ("OMP_STACKSIZE", "4m")]);
    let text = settings.display(false);
    assert!(text.starts_with("\nOPENMP DISPLAY ENVIRONMENT BEGIN\n  _OPENMP = '201511'\n"));
    assert!(text.ends_with("  OMP_TARGET_OFFLOAD = 'DEFAULT'\nOPENMP DISPLAY ENVIRONMENT END\n"));
    assert!(text.contains(
        "  OMP_NESTED = 'TRUE'\n  OMP_NUM_THREADS = '8'\n  OMP_SCHEDULE = 'DYNAMIC'\n  \
         OMP_PROC_BIND = 'MASTER,CLOSE'\n  OMP_PLACES = '{0:2,5},{1}'\n  OMP_STACKSIZE = '4194304'\n"
    ));
    assert!(settings.display(true).contains("  GOMP_SPINCOUNT = '300000'\n"));
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_in_every_variable_gives_short_single_lines(
        text in "(?s).{0,300}|([0-9]{1,21}|[-+,:(){}! %.kMg]|static|cores|close|true){0,8}"
    ) {
        let (settings, complaints) = Settings::parse(|_| Some(text.clone()), &(0..8).collect());
        prop_assert!(settings.display(true).ends_with("END\n"));
        for line in complaints.iter().map(ToString::to_string) {
            prop_assert!(!line.contains(char::is_control) && line.len() < 600, "{}", line);
        }
    }
}
