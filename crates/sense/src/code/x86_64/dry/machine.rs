//! The registers and memory that a dry run sees. `None` always ends the run.

use std::arch::asm;

use super::flags::Flags;
use super::op::{Address, NO_REGISTER, Op, Operand, RAX, RDI, RSP};
use super::stack::{Stack, TOP};
use super::word::Word;

const CALLEE_SAVED: [usize; 6] = [3, 5, 12, 13, 14, 15];
pub(super) const CALLER_SAVED: [usize; 9] = [0, 1, 2, 6, 7, 8, 9, 10, 11];
/// Nothing is mapped below this, so the fault is left to the real call.
pub(super) const FIRST_PAGE: u64 = 4096;

pub(super) struct Machine {
    /// Longer than needed, so that masking an index replaces checking it.
    registers: [Word; 32],
    pub flags: Flags,
    pub stack: Stack,
}

impl Machine {
    pub fn new() -> Self {
        let mut registers = [Word::UNKNOWN; 32];
        registers[usize::from(NO_REGISTER)] = Word::number(0);
        Self { registers, flags: Flags::UNKNOWN, stack: Stack::new() }
    }

    pub fn enter(&mut self, argument: usize) {
        self.clobber();
        CALLEE_SAVED.into_iter().for_each(|number| self.registers[number] = Word::opaque(number as u64));
        self.set(RDI, 8, Word::number(argument as u64));
        self.set(RSP, 8, Word::frame(TOP));
        self.stack.reset();
    }

    /// Whether `ret` would go back to the caller, with its registers as it left them.
    pub fn can_return(&self) -> bool {
        self.get(RSP) == Word::frame(TOP)
            && CALLEE_SAVED.into_iter().all(|number| self.registers[number] == Word::opaque(number as u64))
    }

    /// The effect of calling a function that only returns this `int`.
    pub fn answer(&mut self, result: u32) -> Option<()> {
        self.stack.call(self.get(RSP))?;
        self.clobber();
        self.set(RAX, 8, Word::UNKNOWN.with(0, 4, Word::number(result.into())));
        Some(())
    }

    fn clobber(&mut self) {
        CALLER_SAVED.into_iter().for_each(|number| self.registers[number] = Word::UNKNOWN);
        self.flags = Flags::UNKNOWN;
    }

    #[inline(always)]
    pub fn get(&self, register: u8) -> Word {
        self.registers[usize::from(register % 32)]
    }

    #[inline(always)]
    pub fn set(&mut self, register: u8, size: u8, value: Word) {
        let register = &mut self.registers[usize::from(register % 32)];
        *register = match size {
            8 => value,
            4 => Word::number(0).with(0, 4, value),
            _ => register.with(0, size, value),
        };
    }

    /// The low `size` bytes of an address: a number, a place in the stack, or unknown.
    #[inline(always)]
    pub fn address(&self, address: &Address, size: u8) -> Word {
        let Some(index) = self.get(address.index).low(size) else { return Word::UNKNOWN };
        let distance = index.wrapping_mul(address.scale.into()).wrapping_add(address.displacement);
        let base = self.get(address.base);
        if base.is_stack() { base.plus(distance) } else { Word::maybe(base.low(size)).plus(distance) }
    }

    /// A word whose low `size` bytes are the operand.
    ///
    /// # Safety
    /// The real call must be valid, and must reach this op in this state.
    #[inline(always)]
    pub unsafe fn read(&self, op: &Op, operand: Operand, size: u8) -> Option<Word> {
        if let Operand::Register(register) = operand {
            return Some(self.get(register));
        }
        if operand != Operand::Memory {
            return Some(match operand {
                Operand::Constant => Word::number(op.constant),
                Operand::Canary => Word::CANARY,
                _ => Word::UNKNOWN,
            });
        }
        let address = self.address(&op.address, 8);
        if address.is_stack() {
            return self.stack.load(address, size);
        }
        // SAFETY: the real call would read just these bytes.
        Some(Word::number(unsafe { load(real(address)?, size) }))
    }

    /// Writes the op's target.
    #[inline(always)]
    pub fn write(&mut self, op: &Op, value: Word) -> Option<()> {
        match op.target {
            Operand::Register(register) => self.set(register, op.size, value),
            Operand::Memory => self.stack.store(self.stack_address(op)?, op.size, value)?,
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub fn stack_address(&self, op: &Op) -> Option<Word> {
        Some(self.address(&op.address, 8)).filter(|address| address.is_stack())
    }

    /// Requires a known address of a load whose value does not matter.
    pub fn skip_load(&self, op: &Op) -> Option<()> {
        let address = self.address(&op.address, 8);
        (address.is_stack() || real(address).is_some()).then_some(())
    }

    #[inline(always)]
    pub fn push(&mut self, value: Word) -> Option<()> {
        let pointer = Some(self.get(RSP)).filter(|pointer| pointer.is_stack())?.plus(8u64.wrapping_neg());
        self.set(RSP, 8, pointer);
        self.stack.store(pointer, 8, value)
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<Word> {
        let pointer = Some(self.get(RSP)).filter(|pointer| pointer.is_stack())?;
        self.set(RSP, 8, pointer.plus(8));
        self.stack.load(pointer, 8)
    }
}

fn real(address: Word) -> Option<u64> {
    address.low(8).filter(|&address| address >= FIRST_PAGE)
}

/// Reads as the program does, with one instruction that the compiler cannot repeat, split or reorder. Rust has no
/// volatile or atomic read for an address that may be unaligned and that other threads may write.
///
/// # Safety
/// The `size` bytes at `address` must be readable.
#[inline(always)]
pub(super) unsafe fn load(address: u64, size: u8) -> u64 {
    let bits;
    macro_rules! read {
        ($instruction:literal) => {
            asm!($instruction, lateout(reg) bits, in(reg) address, options(readonly, nostack, preserves_flags))
        };
    }
    // SAFETY: by the caller's promise.
    unsafe {
        match size {
            8 => read!("mov {}, qword ptr [{}]"),
            4 => read!("mov {:e}, dword ptr [{}]"),
            2 => read!("movzx {:e}, word ptr [{}]"),
            _ => read!("movzx {:e}, byte ptr [{}]"),
        }
    }
    bits
}
