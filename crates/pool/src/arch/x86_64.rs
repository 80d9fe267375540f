//! The System V x86-64 back end.

use std::arch::{asm, global_asm, naked_asm};

use crate::gate;

// Two words of initial-exec storage: the adapter's word, and the member that a gate would have to send home.
// They are read by `asm!` each time because a compiler would keep a thread-local's address across a switch.
global_asm!(
    ".pushsection .tbss,\"awT\",@nobits",
    ".p2align 3",
    ".globl trimtab_pool_words",
    ".hidden trimtab_pool_words",
    ".type trimtab_pool_words,@object",
    "trimtab_pool_words: .zero 16",
    ".popsection",
);

#[inline(always)]
fn read<const OFFSET: usize>() -> *mut () {
    let value;
    // SAFETY: reads this thread's own words.
    unsafe {
        asm!("mov {0}, [rip + trimtab_pool_words@gottpoff]", "mov {0}, fs:[{0} + {offset}]",
            out(reg) value, offset = const OFFSET, options(nostack, preserves_flags, readonly));
    }
    value
}

#[inline(always)]
fn write<const OFFSET: usize>(value: *mut ()) {
    // SAFETY: writes this thread's own words.
    unsafe {
        asm!("mov {0}, [rip + trimtab_pool_words@gottpoff]", "mov fs:[{0} + {offset}], {1}",
            out(reg) _, in(reg) value, offset = const OFFSET, options(nostack, preserves_flags));
    }
}

/// A word of the adapter's that follows the running member from thread to thread. It starts null.
#[inline(always)]
pub fn word() -> *mut () {
    read::<0>()
}

/// Sets [`word`].
#[inline(always)]
pub fn set_word(value: *mut ()) {
    write::<0>(value);
}

/// The running member's fiber while it may still change threads; otherwise null.
#[inline(always)]
pub fn movable() -> *mut () {
    read::<8>()
}

#[inline(always)]
pub fn set_movable(value: *mut ()) {
    write::<8>(value);
}

/// Saves this stack in `*from` and goes on with the stack `to`.
///
/// # Safety
/// `to` comes from [`prepare`] or from an earlier `switch`, and is resumed once.
#[inline(always)]
pub unsafe fn switch(from: *mut usize, to: usize) {
    // SAFETY: every register is saved here or declared lost. A jump keeps the return predictor in step.
    unsafe {
        asm!(
            "push rbx", "push rbp", "lea rax, [rip + 2f]", "push rax",
            "mov [rdi], rsp", "mov rsp, rsi", "pop rax", "jmp rax",
            "2:", "pop rbp", "pop rbx",
            in("rdi") from, in("rsi") to,
            lateout("r12") _, lateout("r13") _, lateout("r14") _, lateout("r15") _, clobber_abi("C"),
        );
    }
}

/// Lays out a stack below `top` whose first resumption calls `entry(argument)`.
///
/// # Safety
/// The memory below `top` is an unused stack.
pub unsafe fn prepare(top: usize, entry: extern "C" fn(*const ()) -> !, argument: *const ()) -> usize {
    let frame = [begin as *const () as usize, entry as usize, argument as usize];
    let stack = (top & !15) - size_of_val(&frame);
    // SAFETY: the caller gives us this memory.
    unsafe { (stack as *mut [usize; 3]).write(frame) };
    stack
}

/// The outermost frame of a fiber. Unwinders stop here.
#[unsafe(naked)]
extern "C" fn begin() {
    naked_asm!(
        ".cfi_startproc",
        ".cfi_undefined rip",
        "xor ebp, ebp",
        "pop rax",
        "pop rdi",
        "call rax",
        "ud2",
        ".cfi_endproc"
    )
}

/// Rounding modes, exception masks and sticky flags.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct FloatEnv {
    sse: u32,
    /// The control word, and above it the status word's exception flags.
    x87: u32,
}

impl FloatEnv {
    /// This thread's environment. The x87 half is dear to read, so it is taken from `self` unless asked for.
    #[inline(always)]
    pub fn refreshed(mut self, x87: bool) -> FloatEnv {
        // SAFETY: these only store control registers into locals.
        unsafe {
            asm!("stmxcsr [{}]", in(reg) &raw mut self.sse, options(nostack, preserves_flags));
            if x87 {
                let (mut control, status): (u16, u16);
                control = 0;
                asm!("fnstcw [{}]", "fnstsw ax", in(reg) &raw mut control, out("ax") status,
                    options(nostack, preserves_flags));
                self.x87 = u32::from(control) | u32::from(status & 0xff) << 16;
            }
        }
        self
    }

    /// The same flags, with every exception masked and rounding to nearest.
    #[inline(always)]
    pub fn tamed(self) -> FloatEnv {
        FloatEnv { sse: self.sse & 0x3f | 0x1f80, ..self }
    }

    /// Installs `self` on a thread that now has `present`.
    #[inline(always)]
    pub fn install(self, present: FloatEnv, x87: bool) {
        if self.sse != present.sse {
            // SAFETY: the value was read from this register, and no Rust code that runs under it needs a rounding mode.
            unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const self.sse, options(nostack, readonly)) };
        }
        if x87 && self.x87 != present.x87 {
            self.install_x87();
        }
    }

    #[cold]
    fn install_x87(self) {
        let mut image = [0u32; 7];
        // SAFETY: the image has the 28 bytes these instructions use, and the register stack is empty between calls.
        unsafe {
            asm!("fnstenv [{}]", in(reg) image.as_mut_ptr(), options(nostack));
            image[0] = image[0] & !0xffff | self.x87 & 0xffff;
            image[1] = image[1] & !0xff | self.x87 >> 16;
            asm!("fldenv [{}]", in(reg) image.as_ptr(), options(nostack, readonly));
        }
    }
}

/// The bytes in one thunk.
pub const THUNK_SIZE: usize = 16;

/// Whether the thunks can save the vector registers.
pub fn thunks_work() -> bool {
    is_x86_feature_detected!("xsave")
}

/// `gate::CAPACITY` thunks, the first at the next multiple of `THUNK_SIZE`. Each calls the target with its index.
/// `r11` is the one register that a call through the PLT may lose.
#[unsafe(naked)]
pub extern "C" fn thunks() {
    naked_asm!(
        ".cfi_startproc",
        ".set trimtab_thunk, 0",
        ".rept {count}",
        ".p2align 4",
        "lea r11, [rip + {targets} + 8 * trimtab_thunk]",
        "jmp {pass}",
        ".set trimtab_thunk, trimtab_thunk + 1",
        ".endr",
        ".cfi_endproc",
        count = const gate::CAPACITY, targets = sym gate::TARGETS, pass = sym pass,
    )
}

/// Jumps to `[r11]` with every argument register intact, by way of `gate::trip` if the member is movable.
#[unsafe(naked)]
extern "C" fn pass() {
    naked_asm!(
        ".cfi_startproc",
        // The red zone is free at a function's entry.
        "mov [rsp - 8], rax",
        "mov rax, [rip + trimtab_pool_words@gottpoff]",
        "cmp qword ptr fs:[rax + 8], 0",
        "mov rax, [rsp - 8]",
        "jne 2f",
        "jmp [r11]",
        "2:",
        "push rbp", ".cfi_adjust_cfa_offset 8", ".cfi_offset rbp, -16",
        "mov rbp, rsp", ".cfi_def_cfa_register rbp",
        "push rax", "push rdi", "push rsi", "push rdx", "push rcx", "push r8", "push r9", "push r10", "push r11",
        // The SSE, AVX and AVX-512 halves of the vector arguments end within 2688 bytes. The header must be zero.
        "sub rsp, 2752", "and rsp, -64",
        "xor eax, eax", "lea rdi, [rsp + 512]", "mov ecx, 8", "rep stosq",
        "mov eax, 0x46", "xor edx, edx", "xsave [rsp]",
        "call {trip}",
        "mov eax, 0x46", "xor edx, edx", "xrstor [rsp]",
        "lea rsp, [rbp - 72]",
        "pop r11", "pop r10", "pop r9", "pop r8", "pop rcx", "pop rdx", "pop rsi", "pop rdi", "pop rax",
        "pop rbp", ".cfi_def_cfa rsp, 8", ".cfi_restore rbp",
        "jmp [r11]",
        ".cfi_endproc",
        trip = sym gate::trip,
    )
}
