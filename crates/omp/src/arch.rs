//! The entry points that stable Rust cannot write: variadic ones, and one that needs its caller's address.

#[cfg(target_arch = "x86_64")]
pub use x86_64::REGISTER_ARGUMENTS;

#[cfg(target_arch = "x86_64")]
mod x86_64 {
    use std::arch::naked_asm;

    pub const REGISTER_ARGUMENTS: usize = 6;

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
