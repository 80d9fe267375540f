//! How instructions change what is known of the registers. Whatever is not understood becomes unknown.

use iced_x86::{Code, Instruction, InstructionInfoFactory, Mnemonic, OpAccess, OpKind, Register};

use super::value::{Table, Value};

/// The registers that a call may change.
const SCRATCH: [Register; 9] = {
    use Register::*;
    [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]
};

/// An integer operand.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register { number: usize, size: usize },
    Memory { base: Register, index: Register, scale: u32, offset: u64, size: usize },
}

impl Place {
    fn of(instruction: &Instruction, operand: u32) -> Option<Self> {
        match (operand < instruction.op_count()).then(|| instruction.op_kind(operand))? {
            OpKind::Register => {
                let register = instruction.op_register(operand);
                let high_byte = matches!(register, Register::AH | Register::BH | Register::CH | Register::DH);
                Some(Self::Register { number: number(register).filter(|_| !high_byte)?, size: register.size() })
            }
            OpKind::Memory => {
                let (base, index, offset) = address(instruction)?;
                let (scale, size) = (instruction.memory_index_scale(), instruction.memory_size().size());
                matches!(size, 1 | 2 | 4 | 8).then_some(Self::Memory { base, index, scale, offset, size })
            }
            _ => None,
        }
    }

    fn uses(self, register: usize) -> bool {
        match self {
            Self::Register { number, .. } => number == register,
            Self::Memory { base, index, .. } => number(base) == Some(register) || number(index) == Some(register),
        }
    }

    /// Whether a store to `written`, or to an unknown address, may change this.
    fn may_overlap(self, written: Option<Self>) -> bool {
        match (self, written) {
            (Self::Register { .. }, _) => false,
            (
                Self::Memory { base, index: Register::None, offset, size, .. },
                Some(Self::Memory { base: other, index: Register::None, offset: at, size: length, .. }),
            ) if base == other => at.wrapping_sub(offset) < size as u64 || offset.wrapping_sub(at) < length as u64,
            _ => true,
        }
    }
}

/// What holds at one point of a function, on every path to it.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct State {
    registers: [Value; 16],
    /// The flags are those of comparing this place with this number.
    compared: Option<(Place, u64)>,
    /// This place in memory holds at most this number.
    bounded: Option<(Place, u64)>,
}

impl State {
    pub const UNKNOWN: Self = Self { registers: [Value::UNKNOWN; 16], compared: None, bounded: None };

    /// Keeps what also holds in `other`, and says whether anything was lost.
    pub fn join(&mut self, other: &Self) -> bool {
        let joined = Self {
            registers: std::array::from_fn(|number| self.registers[number].join(other.registers[number])),
            compared: self.compared.filter(|_| self.compared == other.compared),
            bounded: self.bounded.filter(|_| self.bounded == other.bounded),
        };
        std::mem::replace(self, joined) != *self
    }

    /// Passes over a call.
    pub fn call(&mut self) {
        SCRATCH.into_iter().for_each(|register| self.registers[register.number()] = Value::UNKNOWN);
        (self.compared, self.bounded) = (None, None);
    }

    /// Adds what the way that a conditional branch went says.
    pub fn branch(&mut self, instruction: &Instruction, taken: bool) {
        let Some((place, limit)) = self.compared else { return };
        let max = match (instruction.mnemonic(), taken) {
            (Mnemonic::Ja, false) | (Mnemonic::Jbe, true) => limit,
            (Mnemonic::Jae, false) | (Mnemonic::Jb, true) if limit > 0 => limit - 1,
            _ => return,
        };
        match place {
            Place::Register { number, size } => {
                self.registers[number] = Value::Number(self.registers[number].bounds().limited(size, max));
            }
            Place::Memory { .. } => self.bounded = Some((place, max)),
        }
    }

    /// Passes over any instruction but a call.
    pub fn apply(&mut self, instruction: &Instruction, factory: &mut InstructionInfoFactory) {
        let first = Place::of(instruction, 0);
        let info = factory.info(instruction);
        let result = match first {
            Some(Place::Register { number, size: size @ (4 | 8) })
                if matches!(info.op0_access(), OpAccess::Write | OpAccess::ReadWrite) =>
            {
                Some((number, self.result(instruction, size)))
            }
            _ if instruction.code() == Code::Cdqe => Some((0, self.registers[0].sign_extended())),
            _ => None,
        };
        let written = info.used_registers().iter().filter(|used| writes(used.access()));
        for register in written.filter_map(|used| number(used.register())) {
            self.registers[register] = Value::UNKNOWN;
            self.forget(|place| place.uses(register));
        }
        if info.used_memory().iter().any(|used| writes(used.access())) {
            let stored = first.filter(|_| instruction.mnemonic() == Mnemonic::Mov);
            self.forget(|place| place.may_overlap(stored));
        }
        if let Some((number, value)) = result {
            self.registers[number] = value;
        }
        if instruction.mnemonic() == Mnemonic::Cmp {
            self.compared = first.zip(instruction.try_immediate(1).ok());
        } else if instruction.rflags_modified() != 0 {
            self.compared = None;
        }
    }

    /// The value of an integer operand, zero-extended.
    pub fn operand(&self, instruction: &Instruction, operand: u32) -> Value {
        match Place::of(instruction, operand) {
            Some(Place::Register { number, size: 8 }) => self.registers[number],
            Some(Place::Register { number, size }) => match self.registers[number] {
                word @ Value::Word(_) if size == 4 => word,
                value => Value::at_most(value.bounds().low(size)),
            },
            Some(place @ Place::Memory { size, .. }) => match (self.bounded, self.table(instruction, size as u64)) {
                (Some((bounded, max)), _) if bounded == place => {
                    Value::Number(Value::of_size(size).bounds().limited(size, max))
                }
                (_, Some(table)) if size == 4 => Value::Word(table),
                (_, Some(table)) if size == 8 => Value::Absolute(table),
                _ => Value::of_size(size),
            },
            None => Value::UNKNOWN,
        }
    }

    /// The new value of the register of `size` bytes that the instruction writes as its first operand.
    fn result(&self, instruction: &Instruction, size: usize) -> Value {
        let source = || self.operand(instruction, 1);
        let immediate =
            || instruction.try_immediate(1).ok().map(|value| if size == 4 { value & 0xffff_ffff } else { value });
        let value = match instruction.mnemonic() {
            Mnemonic::Mov => immediate().map_or_else(source, Value::Constant),
            Mnemonic::Movzx => source(),
            Mnemonic::Movsxd if size == 8 => source().sign_extended(),
            Mnemonic::Add if size == 8 => self.operand(instruction, 0).plus(source()),
            Mnemonic::Lea if size == 8 => self.effective_address(instruction),
            Mnemonic::And => immediate().map_or(Value::UNKNOWN, Value::at_most),
            Mnemonic::Xor if Place::of(instruction, 0) == Place::of(instruction, 1) => Value::Constant(0),
            // These may leave the whole register as it was.
            Mnemonic::Bsf | Mnemonic::Bsr | Mnemonic::Tzcnt | Mnemonic::Lzcnt => return Value::UNKNOWN,
            _ => Value::UNKNOWN,
        };
        if value == Value::UNKNOWN { Value::of_size(size) } else { value }
    }

    fn effective_address(&self, instruction: &Instruction) -> Value {
        let scale = instruction.memory_index_scale().into();
        match address(instruction) {
            Some((Register::None, Register::None, offset)) => Value::Constant(offset),
            Some((Register::None, index, 0)) => Value::Scaled { last: self.value(index).bounds().low(8), scale },
            Some((base, index, 0)) if scale == 1 => self.value(base).plus(self.value(index)),
            _ => Value::UNKNOWN,
        }
    }

    /// The table of `size`-byte entries that the memory operand is sure to be in.
    fn table(&self, instruction: &Instruction, size: u64) -> Option<Table> {
        let (base, index, offset) = address(instruction)?;
        let (start, last) = match (self.value(base), self.value(index), u64::from(instruction.memory_index_scale())) {
            (Value::Constant(start), Value::Scaled { last, scale }, 1)
            | (Value::Scaled { last, scale }, Value::Constant(start), 1) => (scale == size).then_some((start, last))?,
            (Value::Constant(start), index, scale) if scale == size => (start, index.bounds().low(8)),
            _ => return None,
        };
        Some(Table { address: start.wrapping_add(offset), last })
    }

    /// The value of a register in an address, where none counts as zero.
    fn value(&self, register: Register) -> Value {
        number(register).map_or(Value::Constant(0), |number| self.registers[number])
    }

    fn forget(&mut self, changed: impl Fn(Place) -> bool) {
        self.compared.take_if(|(place, _)| changed(*place));
        self.bounded.take_if(|(place, _)| changed(*place));
    }
}

/// The base, index and offset of a plain 64-bit memory operand. The offset of a relative one is its whole address.
fn address(instruction: &Instruction) -> Option<(Register, Register, u64)> {
    let base = Some(instruction.memory_base()).filter(|&base| base != Register::RIP).unwrap_or(Register::None);
    let index = instruction.memory_index();
    let plain = [base, index].iter().all(|&register| register == Register::None || register.is_gpr64())
        && !matches!(instruction.segment_prefix(), Register::FS | Register::GS);
    plain.then_some((base, index, instruction.memory_displacement64()))
}

fn number(register: Register) -> Option<usize> {
    register.is_gpr().then(|| register.full_register().number()).filter(|&number| number < 16)
}

pub(super) fn writes(access: OpAccess) -> bool {
    !matches!(access, OpAccess::None | OpAccess::Read | OpAccess::CondRead | OpAccess::NoMemAccess)
}

#[cfg(test)]
mod tests {
    use iced_x86::{Decoder, DecoderOptions};

    use super::*;

    /// The operand of the last instruction, when no branch before it is taken.
    fn jump_operand(code: &[&[u8]]) -> Value {
        let instructions: Vec<_> = Decoder::new(64, &code.concat(), DecoderOptions::NONE).into_iter().collect();
        let (jump, before) = instructions.split_last().unwrap();
        let mut state = State::UNKNOWN;
        for instruction in before {
            state.apply(instruction, &mut InstructionInfoFactory::new());
            state.branch(instruction, false);
        }
        state.operand(jump, 0)
    }

    // Position-dependent code cannot be loaded as a library, so the fixtures do not cover these forms.
    #[test]
    fn tables_at_absolute_addresses_are_found() {
        let check: &[u8] = &[0x83, 0xff, 0x05, 0x77, 0x40, 0x89, 0xf8]; // cmp edi, 5; ja; mov eax, edi
        let jump: &[u8] = &[0xff, 0x24, 0xc5, 0, 0x20, 0x40, 0]; // jmp [0x402000 + rax * 8]
        let load_and_jump: &[u8] = &[0x48, 0x8b, 0x04, 0xc5, 0, 0x20, 0x40, 0, 0xff, 0xe0];
        let table = Value::Absolute(Table { address: 0x40_2000, last: 5 });
        assert!(jump_operand(&[check, jump]) == table);
        assert!(jump_operand(&[check, load_and_jump]) == table);
        assert!(jump_operand(&[jump]) == Value::Absolute(Table { address: 0x40_2000, last: u64::MAX }));
    }
}
