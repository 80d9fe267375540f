//! Dry runs of compiled regions, against what each member really does.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::mem::transmute;

use code_fixtures::Library;
use code_fixtures::dry::{TEAM, query};
use trimtab_sense::code::DryRun;

const C_REGIONS: &str = "with_int with_long with_unsigned with_size with_short chunks_of_one chunks_of_three \
                         chunks_by_count strided collapsed first_only with_buffer";
const FLAGS: [&str; 7] = [
    "-O0",
    "-O0 -fstack-protector-all -fcf-protection",
    "-O1 -fno-plt",
    "-O2",
    "-O2 -fstack-protector-all -fcf-protection -Wl,-z,ibtplt",
    "-O3 -mavx2",
    "-O3 -mavx2 -fstack-protector-strong -mforce-drap -fno-plt",
];
const CELLS: usize = 64;

struct Launch {
    dry_run: Option<DryRun>,
    out: *mut [f64; CELLS],
    members: u32,
    /// For each member, whether it was said to be idle and whether it was.
    outcomes: Vec<(bool, bool)>,
}

unsafe extern "C" fn play(entry: usize, argument: usize, launch: *mut Launch) {
    // SAFETY: `outcomes` registered the launch, the region is being launched, and the signatures are the fixture's.
    unsafe {
        let Launch { dry_run, out, members, outcomes } = &mut *launch;
        let dry_run = dry_run.get_or_insert_with(|| DryRun::new(entry, code_fixtures::snapshot(), query));
        for member in 0..*members {
            out.write([0.0; CELLS]);
            let said = dry_run.is_idle(argument, member, *members);
            assert_eq!(out.read(), [0.0; CELLS]);
            transmute::<usize, extern "C" fn(u32, u32)>(TEAM.symbol("set_member"))(member, *members);
            transmute::<usize, extern "C" fn(usize)>(entry)(argument);
            outcomes.push((said, out.read() == [0.0; CELLS]));
        }
    }
}

fn outcomes(region: usize, dry_run: &mut Option<DryRun>, count: i64, members: u32) -> Vec<(bool, bool)> {
    let mut cells = [0.0; CELLS];
    let out = &raw mut cells;
    let mut launch = Launch { dry_run: dry_run.take(), out, members, outcomes: Vec::new() };
    // SAFETY: the signatures are the fixtures', and every count is less than the number of cells.
    unsafe {
        transmute::<usize, extern "C" fn(*const (), *mut Launch)>(TEAM.symbol("set_launch"))(
            play as _,
            &raw mut launch,
        );
        transmute::<usize, extern "C" fn(i64, *mut [f64; CELLS])>(region)(count, out);
    }
    *dry_run = launch.dry_run;
    assert_eq!(launch.outcomes.len(), members as usize);
    launch.outcomes
}

fn build(source: &str, flags: &str) -> Library {
    TEAM.user(source, &format!("-fopenmp {flags}"))
}

fn assert_exact(source: &str, regions: &str) {
    for flags in FLAGS.into_iter().filter(|flags| is_x86_feature_detected!("avx2") || !flags.contains("avx2")) {
        let library = build(source, &format!("{flags} -Wl,-z,now"));
        for name in regions.split_whitespace() {
            let (region, mut dry_run) = (library.symbol(name), None);
            for (count, members) in (0..40).flat_map(|count| [1, 2, 3, 8, 17, 64].map(|members| (count, members))) {
                for (member, (said, was)) in outcomes(region, &mut dry_run, count, members).into_iter().enumerate() {
                    assert_eq!(said, was, "{name} with {flags}: count {count}, member {member} of {members}");
                }
            }
        }
    }
}

#[test]
fn finds_just_the_idle_members_in_c() {
    assert_exact("loops.c", C_REGIONS);
}

#[test]
fn finds_just_the_idle_members_in_cpp() {
    assert_exact("loops.cpp", C_REGIONS);
}

#[test]
fn finds_just_the_idle_members_in_fortran() {
    assert_exact("loops.f90", "with_int first_only");
}

#[test]
fn sees_a_lazy_slot_once_the_program_has_bound_it() {
    let library = build("loops.c", "-O2");
    let seen = outcomes(library.symbol("with_int"), &mut None, 0, 2);
    assert_eq!(seen, [(false, true), (true, true)]);
}
