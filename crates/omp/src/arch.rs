//! What stable Rust cannot write: variadic entry points, one that needs its caller's address, and relays.

#[cfg(target_arch = "x86_64")]
pub use x86_64::{REGISTER_ARGUMENTS, relay};

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::naked_asm;

    use crate::loader::relay;

    pub const REGISTER_ARGUMENTS: usize = 6;

    pub fn relay(index: usize) -> usize {
        (relays as *const () as usize).next_multiple_of(16) + 16 * index
    }

    /// No entry point takes a floating-point argument, so only the integer registers are saved.
    #[unsafe(naked)]
    extern "C" fn relays() {
        naked_asm!(
            ".cfi_startproc",
            ".set trimtab_relay, 0",
            ".rept {count}",
            ".p2align 4", "lea r11, [rip + {table} + 16 * trimtab_relay]", "jmp 2f",
            ".set trimtab_relay, trimtab_relay + 1",
            ".endr",
            "2:",
            ".irp saved, rdi, rsi, rdx, rcx, r8, r9, r11", "push \\saved", ".cfi_adjust_cfa_offset 8", ".endr",
            "mov rdi, [r11 + 8]", "call {enter}",
            ".irp saved, r11, r9, r8, rcx, rdx, rsi, rdi", "pop \\saved", ".cfi_adjust_cfa_offset -8", ".endr",
            "jmp [r11]",
            ".cfi_endproc",
            count = const relay::CAPACITY, table = sym relay::RELAYS, enter = sym relay::enter,
        )
    }

    #[unsafe(no_mangle)]
    #[unsafe(naked)]
    unsafe extern "C" fn GOMP_doacross_wait() {
        naked_asm!(
            ".cfi_startproc",
            "sub rsp, 56", ".cfi_adjust_cfa_offset 56",
            "mov [rsp], rdi", "mov [rsp + 8], rsi", "mov [rsp + 16], rdx",
            "mov [rsp + 24], rcx", "mov [rsp + 32], r8", "mov [rsp + 40], r9",
            "mov rdi, rsp", "lea rsi, [rsp + 64]", "call {wait}",
            "add rsp, 56", ".cfi_adjust_cfa_offset -56", "ret",
            ".cfi_endproc",
            wait = sym crate::abi::loops::doacross_wait,
        )
    }

    #[unsafe(no_mangle)]
    #[unsafe(naked)]
    unsafe extern "C" fn GOMP_doacross_ull_wait() {
        naked_asm!("jmp {}@PLT", sym GOMP_doacross_wait)
    }

    #[unsafe(no_mangle)]
    #[unsafe(naked)]
    unsafe extern "C" fn __gmon_start__() {
        naked_asm!("mov rdi, [rsp]", "jmp {}", sym crate::loader::module_starts)
    }
}
