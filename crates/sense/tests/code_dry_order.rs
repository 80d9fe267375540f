//! Dry runs read in the program's order, so a thread that publishes a pointer and then a flag cannot mislead them.
//!
//! A fault handler plays that thread, at the worst moment: the flag's page is unreadable until the flag is first read.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use code_fixtures::dry::{assemble, query};
use trimtab_sense::code::DryRun;

static OLD: u64 = 1;
static NEW: u64 = 100;
/// The bodies' argument: the pointer, and the address of the flag.
static SHARED: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

fn protect_flag(protection: i32) {
    // SAFETY: the page is the test's own.
    unsafe { libc::mprotect(SHARED[1].load(SeqCst) as *mut _, 1, protection) };
}

extern "C" fn publish(_: i32) {
    SHARED[0].store(&raw const NEW as usize, SeqCst);
    protect_flag(libc::PROT_READ);
}

fn withdraw() {
    SHARED[0].store(&raw const OLD as usize, SeqCst);
    protect_flag(libc::PROT_NONE);
    // SAFETY: a zeroed action is valid, and the handler is safe in a signal. It is reset so that a real fault is fatal.
    unsafe {
        let action = libc::sigaction {
            sa_sigaction: publish as *const () as usize,
            sa_flags: libc::SA_RESETHAND,
            ..std::mem::zeroed()
        };
        assert_eq!(libc::sigaction(libc::SIGSEGV, &action, null_mut()), 0);
    }
}

#[test]
fn a_new_flag_is_never_paired_with_an_old_pointer() {
    // SAFETY: a fresh mapping. The flag is set when it is 0.
    let page = unsafe { libc::mmap(null_mut(), 1, libc::PROT_NONE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0) };
    SHARED[1].store(page as usize, SeqCst);
    // The flag is in `rcx` and the pointer in `rdx`. Each way needs the pointer first.
    let ways = [
        "test rdx, rdx; jz 9f; test rcx, rcx; jnz 9f; mov rbx, [rdx]",
        "push rcx; xor ecx, ecx; test rdx, rdx; pop rcx; jz 9f; test rcx, rcx; jnz 9f; mov rbx, [rdx]",
        "mov [rsp - 8], rcx; xor ecx, ecx; test rdx, rdx; jz 9f; cmp qword ptr [rsp - 8], 0; jnz 9f; mov rbx, [rdx]",
        "inc rcx; test rdx, rdx; jz 9f; mov rbx, [rdx]; imul rbx, rcx",
        "mov rbx, [rdx + rcx]",
        "mov rbx, [rdx]; add rbx, rcx",
    ];
    let share = "call omp_get_num_threads@PLT; mov ecx, eax; mov rax, rbx; cqo; idiv rcx";
    let ends = [share, "cmp rbx, 100; je 9f; ud2"];
    let body = |way, end| {
        format!("push rbx; mov rax, [rdi + 8]; mov rcx, [rax]; mov rdx, [rdi]; {way}; {end}; 9: pop rbx; ret")
    };
    let bodies: Vec<_> = ways.iter().flat_map(|way| ends.map(|end| body(way, end))).collect();
    for (way, entries) in ways.iter().zip(assemble(&bodies).chunks(2)) {
        let [mut counted, mut idle] = [0, 1].map(|end| DryRun::new(entries[end], code_fixtures::snapshot(), query));
        // A plan starts again whenever it grows, so only later launches show its order.
        for _ in 0..3 {
            withdraw();
            // SAFETY: the bodies stay loaded, and all that they read is there once the handler has run.
            assert_eq!(unsafe { counted.iterations(SHARED.as_ptr() as usize, 4) }, Some(NEW), "{way}");
            withdraw();
            // SAFETY: as above.
            assert!(unsafe { idle.is_idle(SHARED.as_ptr() as usize, 1, 4) }, "{way}");
        }
    }
}
