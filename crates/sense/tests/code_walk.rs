//! Each rule of the walk, on code from the compilers and on hand-written shapes.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::sync::LazyLock;

use code_fixtures::{Library, global_symbol};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use trimtab_sense::code::{Known, Proof, Refusal, Walker};

/// Every way of reaching another module through a PLT.
const WITH_PLT: [&str; 4] = ["-O0", "-O2", "-O2 -Wl,-z,now", "-O3 -fcf-protection -Wl,-z,ibtplt"];

static CALLEE: LazyLock<Library> = LazyLock::new(|| Library::build("callee.c", "-O2 -ftls-model=initial-exec"));
static REGIONS: LazyLock<Vec<Library>> = LazyLock::new(|| WITH_PLT.map(regions).into());
static SHAPES: LazyLock<Library> = LazyLock::new(|| Library::build("shapes.S", ""));

fn regions(flags: &str) -> Library {
    Library::build("regions.c", &format!("{flags} -fstack-protector-explicit {} -lm", CALLEE.path.display()))
}

extern "C" fn thunk() {}

fn known(address: usize) -> Known {
    static BARRIER: LazyLock<usize> = LazyLock::new(|| CALLEE.symbol("runtime_barrier"));
    match address {
        _ if address == *BARRIER => Known::EntryPoint,
        _ if address == thunk as *const () as usize => Known::Gate { target: global_symbol(c"printf") },
        _ => Known::No,
    }
}

fn prove_with(walker: &mut Walker, library: &Library, name: &str) -> Proof {
    // SAFETY: these tests unload nothing.
    unsafe { walker.prove(library.symbol(name), &code_fixtures::snapshot()) }
}

fn prove(library: &Library, name: &str) -> Proof {
    prove_with(&mut Walker::new(known), library, name)
}

/// The names of the gates, or the refusal.
fn outcome(proof: Proof) -> Result<String, Refusal> {
    let mut names: Vec<_> = proof.gates.iter().map(|gate| gate.name.as_str()).collect();
    names.sort_unstable();
    proof.verdict.map(|()| names.join(" "))
}

/// Checks each function in `names`, with a fresh walker and with one that has seen the others.
#[track_caller]
fn expect<'a>(libraries: impl IntoIterator<Item = &'a Library>, names: &str, expected: Result<&str, Refusal>) {
    let expected = expected.map(String::from);
    for (variant, library) in libraries.into_iter().enumerate() {
        let mut shared = Walker::new(known);
        for name in names.split_whitespace() {
            assert_eq!(outcome(prove(library, name)), expected, "{name}, variant {variant}");
            assert_eq!(outcome(prove_with(&mut shared, library, name)), expected, "{name} cached, variant {variant}");
        }
    }
}

#[test]
fn computation_and_trusted_callees_pass() {
    expect(&*REGIONS, "triad atomic extended maths memory canary barrier aborts calls_clean calls_cloned", Ok(""));
}

#[test]
fn thread_local_storage_is_refused() {
    let names = "thread_local_fast after_barrier after_returning_callee calls_cloned_dirty";
    expect(&*REGIONS, names, Err(Refusal::ThreadLocal));
    expect([&*SHAPES], "fs_base gs_access canary_write canary_indexed string_prefix", Err(Refusal::ThreadLocal));
}

#[test]
fn calls_to_unknown_places_are_refused() {
    expect(&*REGIONS, "indirect through_variable", Err(Refusal::IndirectCall));
    expect(&*REGIONS, "missing", Err(Refusal::UnknownCallee("nowhere".into())));
    expect([&*SHAPES], "retpoline", Err(Refusal::IndirectJump));
}

#[test]
fn a_gate_ends_its_path() {
    expect(&*REGIONS, "prints after_gated_callee", Ok("printf"));
    expect(&*REGIONS, "tail_gate", Ok("puts"));
    expect(&*REGIONS, "reads_errno", Ok("__errno_location"));
    expect(&*REGIONS, "thread_local_dynamic", Ok("__tls_get_addr"));
    assert_eq!(["prints", "tail_gate"].map(|name| prove(&REGIONS[1], name).always_gated), [false, true]);
}

#[test]
fn a_callee_in_another_module_is_walked_or_gated() {
    expect(&*REGIONS, "calls_dirty", Ok("dirty"));
    expect(&*REGIONS, "calls_impostor", Ok("j0"));
    expect(&*REGIONS, "calls_huge", Ok("huge"));
    expect(&*REGIONS, "calls_fatal", Ok("fatal"));
    expect(&*REGIONS, "calls_exiting", Ok("exit"));
    assert_eq!(prove(&REGIONS[1], "calls_exiting").gates[0].module, CALLEE.module());
}

#[test]
fn an_installed_gate_is_reported_with_its_real_target() {
    let library = regions("-O2");
    let gate = prove(&library, "prints").gates.remove(0);
    assert_eq!(gate.target, global_symbol(c"printf"));
    // SAFETY: the fixture is never run.
    unsafe { gate.module.redirect(gate.slot, thunk as *const () as usize) }.unwrap();
    let again = prove(&library, "prints").gates.remove(0);
    assert_eq!((again.slot, again.target), (gate.slot, gate.target));
}

#[test]
fn without_a_plt_nothing_can_be_gated() {
    let library = regions("-O2 -fno-plt");
    expect([&library], "maths memory canary barrier aborts calls_clean", Ok(""));
    expect([&library], "prints", Err(Refusal::UnknownCallee("printf".into())));
    expect([&library], "calls_dirty", Err(Refusal::ThreadLocal));
    expect([&library], "through_variable", Err(Refusal::IndirectCall));
    expect([&library], "calls_exiting", Ok("exit"));
}

#[test]
fn recursion_reaches_a_fixed_point() {
    expect(&*REGIONS, "recursive", Ok(""));
    expect(&*REGIONS, "recursive_dirty recursive_dirty_inside", Err(Refusal::ThreadLocal));
    expect(&*REGIONS, "recursive_dirty_inside recursive_dirty", Err(Refusal::ThreadLocal));
    expect(&*REGIONS, "recursive_gated", Ok("puts"));
}

#[test]
fn jump_tables_are_followed_to_their_last_entry() {
    expect(&*REGIONS, "table table_byte table_masked table_loop", Ok(""));
    expect(&*REGIONS, "table_dirty", Err(Refusal::ThreadLocal));
    expect([&*SHAPES], "table_checked table_below table_in_memory table_of_addresses", Ok(""));
    expect([&*SHAPES], "table_last_entry", Err(Refusal::SystemCall));
}

#[test]
fn doubtful_jump_tables_are_refused() {
    let names = "unchecked only_a_byte other_register upper_half signed_check stale_flags stale_index stale_memory \
        lost_in_call check_bypassed writable_table base_changed_by_case";
    expect([&*SHAPES], names, Err(Refusal::IndirectJump));
}

#[test]
fn instructions_that_see_the_thread_are_refused() {
    expect([&*SHAPES], "system_call interrupt", Err(Refusal::SystemCall));
    for (name, word) in [
        ("cpuid", "cpuid"),
        ("rdpid", "rdpid"),
        ("rdtscp", "rdtscp"),
        ("pkru", "keys"),
        ("xsave", "xsave"),
        ("amx", "AMX"),
    ] {
        let reason = prove(&SHAPES, &format!("uses_{name}")).verdict.unwrap_err().to_string();
        assert!(reason.contains(word), "{name}: {reason}");
    }
}

#[test]
fn the_walk_stays_within_code_and_budget() {
    expect([&*SHAPES], "traps", Ok(""));
    expect([&*SHAPES], "undecodable", Err(Refusal::Undecodable));
    expect([&*SHAPES], "into_data", Err(Refusal::OutsideCode));
    expect([&*SHAPES], "too_large", Err(Refusal::TooLarge));
}

#[test]
fn a_deep_call_chain_needs_no_deep_stack() {
    let (library, mut walker) = (&*SHAPES, Walker::new(known));
    // The decoder builds its tables on first use, with large frames in a debug build.
    prove(library, "traps");
    let thread = std::thread::Builder::new().stack_size(64 << 10);
    let proof = thread.spawn(move || prove_with(&mut walker, library, "deep")).unwrap().join().unwrap();
    assert_eq!((proof.verdict, proof.mix.calls), (Ok(()), 10_000));
}

#[test]
fn a_proof_describes_the_code() {
    let [scalar, vector] = [0, 3].map(|variant| prove(&REGIONS[variant], "triad").mix);
    assert!(scalar.float >= 2 && scalar.loads >= 2 && scalar.stores >= 1 && scalar.branches == 1, "{scalar:?}");
    assert!(scalar.vector == 0 && vector.vector >= 2, "{scalar:?} {vector:?}");
    assert!(scalar.loops == 1 && (1..vector.branches).contains(&vector.loops), "{scalar:?} {vector:?}");
    assert_eq!(prove(&REGIONS[1], "atomic").mix.atomics, 1);
    assert_eq!(prove(&REGIONS[1], "barrier").entry_points, ["runtime_barrier"]);
    let touches_x87 = |name| prove(&REGIONS[1], name).touches_x87;
    assert_eq!(["triad", "memory", "barrier", "extended", "maths"].map(touches_x87), [false, false, false, true, true]);
    assert!(prove(&SHAPES, "uses_mmx").touches_x87);
}

#[test]
fn cpp_allocates_freely_and_throws_through_gates() {
    for flags in ["-O0", "-O2"] {
        let library = Library::build("regions.cpp", flags);
        expect([&library], "allocates", Ok("_ZSt15get_new_handlerv"));
        expect([&library], "throws", Ok("__cxa_allocate_exception"));
        expect([&library], "dispatches", Err(Refusal::IndirectCall));
        let grows = prove(&library, "grows");
        assert!(grows.verdict.is_ok() && !grows.always_gated, "{grows:?}");
    }
}

#[test]
fn fortran_computes_freely_and_gates_the_rest() {
    let library = Library::build("regions.f90", "-O2 -finline-matmul-limit=0");
    expect([&library], "multiplies_", Ok(""));
    expect([&library], "writes_", Ok("_gfortran_st_write"));
    expect([&library], "draws_", Ok("_gfortran_random_r8"));
}

#[test]
fn random_bytes_never_panic_the_walker() {
    // Pieces of a jump table among the noise take the walk into its analysis.
    const PIECES: [&[u8]; 5] = [
        &[0x83, 0xf8, 0x03, 0x77, 0x08],             // cmp eax, 3; ja
        &[0x48, 0x8d, 0x15, 0x10, 0, 0, 0],          // lea rdx, [rip + 16]
        &[0x48, 0x63, 0x04, 0x82, 0x48, 0x01, 0xd0], // movsxd rax, [rdx + rax * 4]; add rax, rdx
        &[0xff, 0xe0],                               // jmp rax
        &[0xe8, 0x02, 0, 0, 0],                      // call
    ];
    let page = Library::build("shapes.S", "").symbol("scratch");
    let piece =
        prop_oneof![prop::collection::vec(any::<u8>(), 1..8), prop::sample::select(&PIECES[..]).prop_map(Vec::from)];
    let config = Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    // SAFETY: the page holds only `scratch`, which is never run.
    assert_eq!(unsafe { libc::mprotect(page as *mut _, 4096, libc::PROT_READ | libc::PROT_WRITE) }, 0);
    let result = TestRunner::new(config).run(&prop::collection::vec(piece, 1..40), |pieces| {
        let bytes = pieces.concat();
        // SAFETY: the bytes fit in the page, which only this test uses, and nothing is unloaded.
        let proof = unsafe {
            std::ptr::write_bytes(page as *mut u8, 0xc3, 4096);
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), page as *mut u8, bytes.len());
            Walker::new(known).prove(page, &code_fixtures::snapshot())
        };
        prop_assert!(proof.verdict.is_err() || proof.mix.instructions > 0);
        Ok(())
    });
    result.unwrap();
}
