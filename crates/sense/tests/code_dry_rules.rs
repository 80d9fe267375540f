//! Each reason for a dry run to give up, beside the nearest code that it accepts.
#![cfg(all(feature = "code", target_arch = "x86_64"))]

mod code_fixtures;

use code_fixtures::dry::{assemble, query};
use trimtab_sense::code::DryRun;

/// In the bodies, `ASK` calls a query and `USE` branches on the flags.
fn assert_all(idle: bool, bodies: &[&str]) {
    let expand = |body: &&str| body.replace("ASK", "call omp_get_thread_num@PLT").replace("USE", "jz 9f; 9:") + "; ret";
    let entries = assemble(&bodies.iter().map(expand).collect::<Vec<_>>());
    for (body, entry) in bodies.iter().zip(entries) {
        let (mut dry_run, mut memory) = (DryRun::new(entry, code_fixtures::snapshot(), query), [0u64; 8]);
        // The second run shows that the first left nothing behind.
        for _ in 0..2 {
            // SAFETY: the bodies read only their argument, and stay loaded.
            assert_eq!(unsafe { dry_run.is_idle(&raw mut memory as usize, 1, 2) }, idle, "{body}");
        }
        assert_eq!(memory, [0; 8], "{body}");
    }
}

#[test]
fn accepts_what_nobody_can_observe() {
    assert_all(
        true,
        &[
            "push rbx; mov rbx, rdi; ASK; cmp eax, [rbx]; USE; pop rbx",
            "push rax; ASK; lea ecx, [rax + 1]; test ecx, ecx; USE; pop rax",
            "mov [rsp - 8], rdi; mov rax, [rsp - 8]; mov rax, [rax]",
            "mov dword ptr [rsp - 4], 1; mov dword ptr [rsp - 8], 2; cmp qword ptr [rsp - 8], 0; USE",
            "cmp edi, 1; sete al; setg dl; or eax, edx; test al, al; USE",
            "mov rax, fs:0x28; xor rax, fs:0x28; USE",
            "movups xmm0, [rdi]; pxor xmm1, xmm1; vbroadcastsd ymm2, [rdi]; vmovups [rsp - 40], ymm2; vzeroupper",
            "push rbp; mov rbp, rsp; and rsp, -32; push rdi; pop rax; mov rax, [rax]; leave",
            "mov ecx, 50; 1: dec ecx; jnz 1b",
        ],
    );
}

#[test]
fn refuses_effects() {
    assert_all(
        false,
        &[
            "mov byte ptr [rdi], 1",
            "add qword ptr [rdi], 0",
            "movups [rdi], xmm0",
            "mov [rsp], rdi",
            "mov [rsp + 8], rdi",
            "movups [rsp - 8], xmm0",
            "mov [rsp - 8192], rdi",
            "lock or qword ptr [rsp - 8], 0",
            "xchg [rdi], rax",
            "mov rsi, rdi; movsd",
            "addsd xmm0, xmm1",
            "cvtsi2sd xmm0, rdi",
            "movq mm0, rdi",
            "mov rax, fs:0x10",
            "mov fs:0x28, rdi",
            "mov rax, gs:0x28",
            "xor ebx, ebx",
            "push rdi",
            "call getpid@PLT",
            "call 1f; 1: pop rax",
            "call [rdi]",
            "jmp rdi",
            "syscall",
            "1: jmp 1b",
            "jmp . + 0x100000",
        ],
    );
}

#[test]
fn refuses_what_depends_on_an_unknown() {
    assert_all(
        false,
        &[
            "USE",
            "test rbx, rbx; USE",
            "mov rax, [rsi]",
            "movups xmm0, [rsi]",
            "cmp rsp, rdi; USE",
            "mov eax, esp; mov rax, [rax]",
            "cmp qword ptr [rsp - 8], 0; USE",
            "mov [rsp - 8], edi; cmp qword ptr [rsp - 8], 0; USE",
            "mov [rsp - 8], rdi; movups [rsp - 20], xmm0; cmp qword ptr [rsp - 8], 0; USE",
            "push rax; ASK; test rax, rax; USE; pop rax",
            "push rax; ASK; test rdi, rdi; USE; pop rax",
            "push rax; test edi, edi; ASK; USE; pop rax",
            "push rax; mov [rsp - 16], rdi; ASK; cmp qword ptr [rsp - 16], 0; USE; pop rax",
            "xor eax, eax; movq rax, xmm0; test eax, eax; USE",
            "mov rax, fs:0x28; test rax, rax; USE",
            "push rbp; mov rbp, rsp; and rsp, -32; push rdi; mov rax, [rbp - 8]; leave",
            "push rbp; mov rbp, rsp; and rsp, -32; mov rax, [rsp]; leave",
            "xor edx, edx; mov eax, 1; div esi",
        ],
    );
}

#[test]
fn refuses_what_would_fault() {
    assert_all(
        false,
        &[
            "xor eax, eax; mov rax, [rax + 8]",
            "xor edx, edx; mov eax, 1; div qword ptr [rdi]",
            "mov eax, 0x80000000; cdq; mov ecx, -1; idiv ecx",
            "mov eax, 1; shl rax, 63; cqo; mov rcx, -1; idiv rcx",
            "mov edx, 1; mov eax, 1; div eax",
            "ud2",
        ],
    );
}

#[test]
fn refuses_what_is_not_code_even_on_another_thread() {
    static RETURN: u8 = 0xc3;
    let mut dry_run = DryRun::new(&raw const RETURN as usize, code_fixtures::snapshot(), query);
    // SAFETY: nothing is read outside a module's code.
    assert!(!std::thread::spawn(move || unsafe { dry_run.is_idle(0, 1, 2) }).join().unwrap());
}
