//! The runtime is really in charge, so the cases mean something, and it reads the environment as libgomp does.

use crate::launch::{directly, under_trimtab};
use crate::program::{Program, Source};

#[test]
fn regions_come_to_us_unless_trimtab_is_off() {
    let program = Program::from_file("probes/provider.c");
    let stock = directly(&program, &[]).quiet_output();
    assert_ne!(under_trimtab(&program, &[]).quiet_output(), stock);
    assert_eq!(under_trimtab(&program, &[("TRIMTAB", "off")]).quiet_output(), stock);
}

#[test]
fn forcing_decides_whether_members_are_carried() {
    let program = Program::from_file("probes/carrier.c");
    assert_eq!(under_trimtab(&program, &[("TRIMTAB_FORCE", "threads=1")]).quiet_output(), "carried\n");
    assert_eq!(under_trimtab(&program, &[("TRIMTAB_FORCE", "own,sleep,gathered")]).quiet_output(), "own\n");
}

#[test]
fn an_opened_library_is_carried_only_if_the_hook_saw_it() {
    let program = Program::empty();
    // With libgomp loaded beforehand, the `dlopen` brings no other module that would call the hook.
    program.build_executable(Source::new("probes/opener.c").with(&["-Wl,--no-as-needed", "-lgomp"]));
    program.build_library("seen.so", Source::new("probes/carrier.c"));
    program.build_library("unseen.so", Source::new("probes/carrier.c").with(&["-nostartfiles"]));
    for (library, expected) in [("./seen.so", "carried\n"), ("./unseen.so", "own\n")] {
        let variables = [("PROBE", library), ("TRIMTAB_FORCE", "threads=1")];
        assert_eq!(under_trimtab(&program, &variables).quiet_output(), expected, "{library}");
    }
}

#[test]
fn good_values_mean_what_they_mean_to_libgomp() {
    let program = Program::from_file("probes/settings.c");
    for variables in [
        &[("OMP_NUM_THREADS", "3,2"), ("OMP_SCHEDULE", " Static , 4 ")][..],
        &[("OMP_NUM_THREADS", "9"), ("OMP_THREAD_LIMIT", "4")],
        &[("OMP_NUM_THREADS", "3"), ("OMP_PROC_BIND", "spread,close"), ("OMP_MAX_ACTIVE_LEVELS", "2")],
        &[("OMP_NUM_THREADS", "3"), ("OMP_PLACES", "cores"), ("OMP_SCHEDULE", "monotonic:guided")],
    ] {
        let stock = directly(&program, variables).quiet_output();
        assert_eq!(under_trimtab(&program, variables).quiet_output(), stock, "{variables:?}");
    }
}

#[test]
fn a_bad_value_gets_one_line_and_the_default() {
    let program = Program::from_file("probes/settings.c");
    let default = under_trimtab(&program, &[]).quiet_output();
    for (name, value) in
        [("OMP_NUM_THREADS", "many"), ("OMP_SCHEDULE", "fast\nest"), ("OMP_PLACES", "{0"), ("OMP_STACKSIZE", "8X")]
    {
        let outcome = under_trimtab(&program, &[(name, value)]);
        assert!(outcome.status.success() && outcome.stdout == default, "{outcome:#?}");
        assert!(outcome.stderr.lines().count() == 1 && outcome.stderr.contains(name), "{outcome:#?}");
    }
}
