//! The trip counts that dry runs find in compiled regions, and what they leave unread.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::mem::transmute;

use code_fixtures::dry::{TEAM, assemble, query};
use trimtab_sense::code::DryRun;

const FLAGS: [&str; 5] =
    ["-O0 -fstack-protector-all -fcf-protection", "-O1 -fno-plt", "-O2", "-Os -Wl,-z,now", "-O3 -mavx2 -mforce-drap"];
const COUNTS: [i64; 9] = [7, 0, 1, 2, -3, 48, 1001, 65_536, 300_000_000];

#[derive(Default)]
struct Launch {
    dry_run: Option<DryRun>,
    members: u32,
    found: Option<u64>,
}

unsafe extern "C" fn ask(entry: usize, argument: usize, launch: &mut Launch) {
    let dry_run = launch.dry_run.get_or_insert_with(|| DryRun::new(entry, code_fixtures::snapshot(), query));
    // SAFETY: the region is being launched.
    launch.found = unsafe { dry_run.iterations(argument, launch.members) };
}

fn assert_counts(source: &str, flags: &[&str], regions: &[String]) {
    let mut wrong = Vec::new();
    for flags in flags.iter().filter(|flags| is_x86_feature_detected!("avx2") || !flags.contains("avx2")) {
        let library = TEAM.user(source, &format!("-fopenmp {flags}"));
        for name in regions {
            let (mut launch, mut out) = (Launch::default(), 0.0);
            for (count, members) in COUNTS.into_iter().zip([2, 1, 64].into_iter().cycle()) {
                (launch.members, launch.found) = (members, None);
                // SAFETY: the signatures are the fixtures', and the region's body is not run.
                unsafe {
                    transmute::<usize, extern "C" fn(*const (), *mut Launch)>(TEAM.symbol("set_launch"))(
                        ask as _,
                        &raw mut launch,
                    );
                    transmute::<usize, extern "C" fn(i64, *mut f64)>(library.symbol(name))(count, &raw mut out);
                }
                let expected = if name.starts_with("fixed") { 1000 } else { count.max(0) as u64 };
                if launch.found != Some(expected) {
                    wrong.push(format!("{name} with {flags}: {:?} for {count}", launch.found));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

fn c_regions() -> Vec<String> {
    let mut regions = names("collapsed after_barrier orphaned either after_arithmetic reduced crossed by_hand");
    regions.extend(names("fixed_static fixed_one fixed_chunks"));
    for head in names("int unsigned long size strided downward") {
        regions.extend(names("static one chunks varied dynamic runtime").iter().map(|kind| format!("{head}_{kind}")));
    }
    regions
}

#[test]
fn counts_loops_in_c() {
    assert_counts("trips.c", &FLAGS, &c_regions());
}

#[test]
fn counts_loops_in_cpp() {
    assert_counts("trips.cpp", &["-O0", "-O2"], &c_regions());
}

#[test]
fn counts_loops_in_fortran() {
    assert_counts("trips.f90", &FLAGS, &names("plain chunks guided whole_array"));
}

/// The bodies have their argument in `rbx`, and `SHARE` divides `r12` among the team. The argument holds 100, 0, an
/// address that cannot be read, and its own address.
fn assert_all(expected: Option<u64>, bodies: &[&str]) {
    let expand = |body: &&str| {
        let share = "call omp_get_num_threads@PLT; mov ecx, eax; mov rax, r12; cqo; idiv rcx";
        let body = body.replace("SHARE", share).replace("WHO", "call omp_get_thread_num@PLT");
        format!("push rbx; push r12; push rax; mov rbx, rdi; {body}; 9: pop rax; pop r12; pop rbx; ret")
    };
    for (body, entry) in bodies.iter().zip(assemble(&bodies.iter().map(expand).collect::<Vec<_>>())) {
        let mut memory = [100, 0, 1 << 62, 0];
        memory[3] = &raw const memory as usize;
        let (before, mut dry_run) = (memory, DryRun::new(entry, code_fixtures::snapshot(), query));
        for _ in 0..2 {
            // SAFETY: the bodies stay loaded, and read the bad address only after something that may change it.
            assert_eq!(unsafe { dry_run.iterations(&raw mut memory as usize, 4) }, expected, "{body}");
        }
        assert_eq!(memory, before, "{body}");
    }
}

#[test]
fn what_was_read_in_time_counts() {
    assert_all(
        Some(100),
        &[
            "mov rax, [rbx + 24]; mov r12, [rax]; SHARE",
            "mov r12, [rbx]; call getpid@PLT; SHARE",
            "mov r12, [rbx]; call [rbx + 8]; SHARE",
            "mov r12, [rbx]; mov qword ptr [rbx], 5; lock inc qword ptr [rbx]; SHARE",
            "mov r12, [rbx]; call 1f; SHARE; 1: syscall",
            "mov r12, [rbx]; WHO; call GOMP_barrier@PLT; SHARE",
            "mov rax, [rbx]; mov [rsp], rax; cvtsi2sd xmm0, rax; mov r12d, [rsp]; SHARE",
            "mov r12, [rbx]; cmp qword ptr [rbx + 8], 0; je 1f; mov rax, [rbx + 16]; mov r12, [rax]; 1: SHARE",
            "mov r12d, 0x1ff; mov r12b, [rbx]; sub r12, 0x100; SHARE",
        ],
    );
}

#[test]
fn nothing_is_read_after_what_may_change_memory() {
    let bodies = [
        "mov [rbx + 16], rbx",
        "movups [rbx + 16], xmm0",
        "xchg [rbx + 16], rax",
        "lea rdi, [rbx + 16]; stosq",
        "call getpid@PLT",
        "call [rbx + 8]",
        "WHO; test eax, eax; jz 1f; mov [rbx + 16], rbx; 1: call GOMP_barrier@PLT",
        "call GOMP_barrier@PLT",
        "xor eax, eax; xor ecx, ecx; xor edx, edx; wrpkru",
        "1: cmp qword ptr [rbx + 8], 0; je 1b",
        "1: jmp 1b",
        "1: call 1b",
        "ucomisd xmm0, xmm1; ja 9f",
        "cmp qword ptr [rbx], 0; ptest xmm0, xmm0; jz 9f",
        "popcnt rbx, rbx",
    ];
    let bodies = bodies.map(|body| format!("{body}; mov rax, [rbx + 16]; mov r12, [rax]; SHARE"));
    assert_all(None, &bodies.each_ref().map(String::as_str));
}

#[test]
fn a_loop_that_all_pass_by_is_empty() {
    assert_all(Some(0), &["cmp qword ptr [rbx + 8], 0; je 9f; mov rax, [rbx + 16]; mov r12, [rax]; SHARE"]);
}

#[test]
fn other_code_has_no_count() {
    assert_all(
        None,
        &[
            "nop",
            "WHO; cmp eax, [rbx]; jge 9f",
            "WHO; cmp eax, [rbx]; cmovg eax, [rbx]",
            "mov rax, [rbx]; cqo; idiv qword ptr [rbx]",
            "WHO; test eax, eax; jz 9f; mov r12, [rbx]; SHARE",
            "cmp qword ptr [rbx + 8], 0; jne 1f; call getpid@PLT; jmp 9f; 1: mov r12, [rbx]; SHARE",
            "mov rax, [rbx]; cqo; idiv qword ptr [rbx + 8]; mov r12, rax; SHARE",
            "mov rax, [rbx + 8]; mov r12, [rax]; SHARE",
            "mov rax, [rbx]; mov [rsp], rax; movss [rsp + 4], xmm0; mov r12, [rsp]; SHARE",
        ],
    );
}
