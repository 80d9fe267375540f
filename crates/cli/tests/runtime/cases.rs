//! The list of cases. Each source file opens with what it checks.

use std::collections::BTreeSet;
use std::fs;

use crate::case::{Case, case};
use crate::program::{Source, sources};

/// A test for each entry. A bare name is the C file of that name.
macro_rules! cases {
    ($($name:ident $(: $case:expr)?,)*) => {
        $(
            #[test]
            fn $name() {
                cases!(@case $name $($case)?).check();
            }
        )*

        fn all() -> Vec<Case> {
            vec![$(cases!(@case $name $($case)?)),*]
        }
    };
    (@case $name:ident) => { case(concat!(stringify!($name), ".c")) };
    (@case $name:ident $case:expr) => { $case };
}

const COUNTER: Source = Source::new("libs/counter.c");
const OFFLOAD: Source = Source::new("libs/offload.c");
const WHEEL: Source = Source::new("libs/wheel.c");

fn with_few_threads(file: &'static str, allowed: &'static str) -> Case {
    case(file)
        .library("few_threads.so", Source::new("libs/few_threads.c"))
        .env("LD_PRELOAD", "./few_threads.so")
        .env("THREADS_ALLOWED", allowed)
        .may_give_notice()
        .beyond_libgomp()
}

cases! {
    // Members wait for each other.
    block_on_condition,
    block_on_mutex,
    block_on_pipe,
    block_on_semaphore,
    lock_across_barrier,
    poll_after_barrier,
    spin_each_way,
    spin_on_peer,

    // A pointer is valid only once another thread has said so.
    pointer_after_barrier,
    pointer_after_flag: case("pointer_after_flag.c").with(&["-O0"]),

    // A member has a thread's state.
    bad_alloc: case("bad_alloc.cpp"),
    big_stack,
    exceptions: case("exceptions.cpp"),
    float_flags,
    flush_to_zero,
    hidden_thread_state: case("hidden_thread_state.c")
        .library("libstate.so", Source::new("libs/thread_local.c"))
        .with(&["libstate.so"]),
    kernel_identity,
    own_libm_name: case("own_libm_name.c").library("libuser.so", Source::new("libs/calls_j0.c")).with(&["libuser.so"]),
    rounding_modes,
    signal_masks,
    signal_member,
    signal_timer,
    signal_wait,
    stack_size: case("stack_size.c").env("OMP_STACKSIZE", "40M"),
    thread_state,

    // The life of a process.
    close_descriptors,
    exit_from_first_member: case("exit_in_region.cpp").env("EXITS", "first"),
    exit_from_last_member: case("exit_in_region.cpp").env("EXITS", "last"),
    fork_beside_regions: case("fork_beside_regions.c").beyond_libgomp(),
    fork_child: case("fork_child.c").beyond_libgomp(),
    fork_in_region,
    host_thread_churn,
    host_threads,
    cancel_pending,
    exit_from_handler,
    main_thread_exits,
    no_descriptors,
    no_early_thread,
    no_thread_can_start: with_few_threads("threads_run_out.c", "0"),
    outside_main: case("outside_main.c")
        .library("libearly.so", Source::new("libs/outside_main.c"))
        .with(&["libearly.so"]),
    threadless_waits: with_few_threads("threadless_waits.c", "0"),
    two_threads_can_start: with_few_threads("threads_run_out.c", "2"),

    // Another thread holds a lock of the loader's.
    fork_under_list_lock,
    list_lock_held,
    list_lock_held_with_protected_slots: case("list_lock_held.c").with(&["-Wl,-z,now,-z,relro"]),
    load_lock_held: case("load_lock_held.c")
        .library("constructor.so", Source::new("libs/constructor.c"))
        .with(&["-rdynamic"]),

    // Other libraries, runtimes and compilers.
    address_sanitizer: case("other_builds.c").with(&["-fsanitize=address"]).may_give_notice(),
    clang: case("other_builds.c").by("clang").may_give_notice(),
    late_clang: case("late_clang.c").library("clang.so", COUNTER.by("clang")).may_give_notice(),
    late_offload: case("late_offload.c").library("offload.so", OFFLOAD).may_give_notice(),
    library_replaced: case("library_replaced.c")
        .library("harmless.so", COUNTER.with(&["-falign-functions=1024"]))
        .library("thread_local.so", COUNTER.with(&["-falign-functions=1024", "-DTHREAD_LOCAL"])),
    library_replaced_unseen: case("library_replaced.c")
        .library("harmless.so", COUNTER.with(&["-falign-functions=1024"]))
        .library("thread_local.so", COUNTER.with(&["-falign-functions=1024", "-DTHREAD_LOCAL", "-nostartfiles"])),
    offload: case("offload.c").library("liboffload.so", OFFLOAD).with(&["liboffload.so"]).may_give_notice(),
    private_runtimes: case("private_runtimes.c")
        .bundling(&["libgomp-a.so", "libgomp-b.so"])
        .library("wheel_a.so", WHEEL.with(&["libgomp-a.so"]))
        .library("wheel_b.so", WHEEL.with(&["libgomp-b.so"])),
    runtime_calls_runtime: case("runtime_calls_runtime.c")
        .bundling(&["libgomp-a.so", "libgomp-b.so"])
        .library("caller.so", Source::new("libs/calls_back.c").with(&["libgomp-a.so"]))
        .library("callee.so", Source::new("libs/called_back.c").with(&["libgomp-b.so"])),
    thread_sanitizer: case("other_builds.c").with(&["-fsanitize=thread"]).may_give_notice(),

    // Teams, loops and memory.
    allocators: case("allocators.c").env("OMP_ALLOCATOR", "omp_large_cap_mem_alloc"),
    cancellation: case("cancellation.c").env("OMP_CANCELLATION", "true"),
    changing_teams,
    doacross,
    host_teams,
    idle_members,
    idle_members_take_tasks,
    lastprivate_dynamic,
    loop_bounds,
    many_phases,
    nested_teams,
    nowait_loops,
    ordered,
    per_thread_slots,
    places: case("places.c").env("OMP_PLACES", "threads"),
    schedules,
    worksharing,

    // Tasks.
    task_chain,
    task_copies: case("task_copies.cpp"),
    task_dependences,
    task_detach,
    task_queued_late,
    task_reductions,
    task_spinning,

    // Fortran.
    fortran_internal: case("fortran_internal.f90"),
    fortran_library: case("fortran_library.f90"),
    fortran_names: case("fortran_names.f90"),
}

#[test]
fn every_program_is_listed() {
    let files = fs::read_dir(sources()).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let programs: BTreeSet<_> =
        files.filter(|name| [".c", ".cpp", ".f90"].iter().any(|end| name.ends_with(end))).collect();
    assert_eq!(programs, all().iter().map(|case| case.file().to_owned()).collect());
}
